//! Questions about a cluster that take more than looking up its state.

pub mod authorizer;
pub mod configs;
pub mod replicas;
