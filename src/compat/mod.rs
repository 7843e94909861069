//! What imitates Kafka's tools byte for byte.

pub mod dump_log;
