//! Tests that need the library.
