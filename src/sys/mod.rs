//! Every call that differs by operating system.

pub mod mapping;
pub mod memory;
