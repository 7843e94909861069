//! Questions about a cluster that take more than looking up its state.

pub mod access;
pub mod authorizer;
pub mod configs;
pub mod effective;
pub mod replicas;
pub mod spread;
pub mod what_if;
