//! Bounds on what a file can make us do, each far above what a real cluster brings. `docs/limits.md` lists them.

use std::io;

/// Kafka's Raft writer stops at 8 MiB.
pub const BATCH_BYTES: usize = 256 << 20;
/// The records of one compressed batch, once unpacked.
pub const DECOMPRESSED_BYTES: usize = 256 << 20;
/// All that is unpacked into memory from one archive or gzipped file.
pub const UNPACKED_BYTES: u64 = 8 << 30;
/// The topics' messages that are kept in memory from one archive. More are read through, but cannot be salvaged.
pub const MESSAGE_BYTES: u64 = 64 << 20;
pub const ARCHIVE_ENTRIES: usize = 2_000_000;
/// The path of one entry. Zip allows no more either.
pub const ENTRY_NAME_BYTES: usize = 65_535;
/// A properties file, `quorum-state` or another side file.
pub const TEXT_FILE_BYTES: u64 = 16 << 20;
/// How far below a folder nodes are looked for.
pub const SEARCH_DEPTH: usize = 12;
pub const SEARCH_FOLDERS: usize = 100_000;

/// Carries a refusal through a reader's I/O errors, to become [`PastLimit`](super::ReadError::PastLimit).
pub fn exceeded(limit: String) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, limit)
}
