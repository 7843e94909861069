//! Bounds on what a file can make us do, each far above what a real cluster brings. `docs/limits.md` lists them.

use std::io;

/// Kafka's Raft writer stops at 8 MiB.
pub const BATCH_BYTES: usize = 256 << 20;
/// The records of one compressed batch, once unpacked.
pub const DECOMPRESSED_BYTES: usize = 256 << 20;
/// One file that is unpacked, and also the memory that all such files take.
pub const UNPACKED_BYTES: u64 = 8 << 30;
/// The topics' messages that are kept in memory from one archive. More are read through, but cannot be salvaged.
pub const MESSAGE_BYTES: u64 = 64 << 20;
pub const ARCHIVE_ENTRIES: usize = 2_000_000;
/// The path of one entry. Zip allows no more either.
pub const ENTRY_NAME_BYTES: usize = 65_535;
/// All that a tar says of one entry before its content.
pub const ENTRY_HEADER_BYTES: u64 = 4 << 20;
/// The memory for the names of an archive's folders and of Kafka's files in them.
pub const LISTING_BYTES: u64 = 512 << 20;
/// Archives and compressions around one file. A tar.gz is two.
pub const PACKING_LAYERS: usize = 8;
/// What xz or zstd may ask to remember. `xz -9` takes 64 MiB, and `zstd --long` 128.
pub const DICTIONARY_BYTES: u32 = 128 << 20;
/// A zip that is not a file on disk is held whole, since its list of entries comes last.
pub const STREAMED_ZIP_BYTES: u64 = 2 << 30;
/// A line of kafka-dump-log's text. Kafka's own records take a few kilobytes.
pub const DUMP_LINE_BYTES: u64 = 4 << 20;
/// The segments and snapshots that one text shows.
pub const DUMPED_FILES: usize = 20_000;
/// A batch that is rebuilt from that text.
pub const TEXT_BATCH_BYTES: usize = 64 << 20;
/// A properties file, `quorum-state` or another side file.
pub const TEXT_FILE_BYTES: u64 = 16 << 20;
/// How far below a folder nodes are looked for.
pub const SEARCH_DEPTH: usize = 12;
pub const SEARCH_FOLDERS: usize = 100_000;

/// Carries a refusal through a reader's I/O errors, to become [`PastLimit`](super::ReadError::PastLimit).
pub fn exceeded(limit: String) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, limit)
}
