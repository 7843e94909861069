//! The network client.
