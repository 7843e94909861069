//! Every call that differs by operating system.

pub mod durable;
pub mod file;
pub mod host;
pub mod lock;
pub mod mapping;
pub mod memory;
mod ownership;
pub mod terminal;

pub use durable::WriteError;
pub use ownership::Ownership;
