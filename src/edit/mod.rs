//! Everything that writes: each edit is planned first, and then applied.
