//! The commands that talk to a cluster, against mock nodes on loopback. tests/interop holds them against real Kafka.
#![cfg(feature = "network")]

mod connections;
mod fetch;
mod mock;
mod quorum;
mod source;
