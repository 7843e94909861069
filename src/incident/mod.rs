//! Changes grouped into incidents with causes and effects.
