//! What a dump is asked to print.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decoder {
    Text,
    ClusterMetadata,
    Offsets,
    TransactionLog,
    RemoteLogMetadata,
    ShareGroupState,
}

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// Whether each record gets a line, and not only each batch.
    pub is_deep: bool,
    /// `None` leaves keys and values out.
    pub decoder: Option<Decoder>,
    pub skips_record_metadata: bool,
    /// How much of a segment or checkpoint is read.
    pub max_bytes: Option<u64>,
    /// How far past an index entry's position its batch may end.
    pub max_message_bytes: u64,
    pub only_verifies_index: bool,
    pub only_checks_index_sanity: bool,
}
