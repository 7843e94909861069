//! `metadata-quorum` and `fetch`, against mock nodes on loopback. tests/interop holds them against real Kafka.
#![cfg(feature = "network")]

mod connections;
mod fetch;
mod mock;
mod quorum;
