//! From a record's fields in JSON to its bytes. The rows of `produce` and the text of kafka-dump-log both come this way.

pub mod encode;
pub mod fault;
pub mod value;
