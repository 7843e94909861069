//! Formatting a node's directories, as kafka-storage does.

pub mod meta;
pub mod random;
pub mod releases;
pub mod scram;
