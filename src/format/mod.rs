//! Formatting a node's directories, as kafka-storage does.
