//! Tells how a file is packed, by its first bytes and by its name.

use std::path::Path;

use crate::files::compression::{Compression, plain_name};

/// Enough for [`Packaging::of`].
pub const HEAD_BYTES: usize = 512;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Packaging {
    Tar,
    Zip,
    Compressed(Compression),
    /// One that is only named, such as `a RAR archive`.
    Other(&'static str),
}

const OTHERS: [(&[u8], &str); 17] = [
    (b"7z\xbc\xaf\x27\x1c", "a 7-Zip archive"),
    (b"Rar!\x1a\x07", "a RAR archive"),
    (b"PK\x07\x08", "the first part of a split zip"),
    (b"070701", "a cpio archive"),
    (b"070707", "a cpio archive"),
    (b"\xc7\x71", "a cpio archive"),
    (b"MSCF\0\0\0\0", "a Windows cabinet"),
    (b"hsqs", "a SquashFS image"),
    (b"\x04\x22\x4d\x18", "compressed with lz4"),
    (b"LZIP", "compressed with lzip"),
    (b"\x89LZO", "compressed with lzop"),
    (b"\x5d\0\0", "compressed with lzma"),
    (b"\x1f\x9d", "compressed with Unix compress"),
    (b"-----BEGIN PGP MESSAGE", "encrypted with PGP"),
    (b"age-encryption.org/", "encrypted with age"),
    (b"Salted__", "encrypted with OpenSSL"),
    // People pass a binary file through a terminal in this way.
    (b"H4sI", "a gzipped file in base64"),
];

impl Packaging {
    pub fn of(head: &[u8]) -> Option<Self> {
        const TAR_MAGIC_POSITION: usize = 257;
        // A tar begins with a file's name, which could look like anything.
        let tar_magic = head.get(TAR_MAGIC_POSITION..).filter(|_| head.len() >= HEAD_BYTES);
        if head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06") {
            Some(Self::Zip)
        } else if tar_magic.is_some_and(|magic| magic.starts_with(b"ustar\0") || magic.starts_with(b"ustar ")) {
            Some(Self::Tar)
        } else if let Some(compression) = Compression::of(head) {
            Some(Self::Compressed(compression))
        } else {
            OTHERS.iter().find(|(magic, _)| head.starts_with(magic)).map(|(_, what)| Self::Other(what))
        }
    }
}

/// A search opens the files that are named so. A jar is a zip too, but no node was ever sent in one.
pub fn has_archive_name(path: &Path) -> bool {
    const ENDINGS: [&str; 10] = ["tar", "tgz", "tzst", "txz", "tbz", "tbz2", "zip", "7z", "rar", "cpio"];
    const UNREAD_ENDINGS: [&str; 6] = [".lz4", ".lz", ".lzma", ".z", ".gpg", ".age"];
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = UNREAD_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name);
    plain_name(name).rsplit_once('.').is_some_and(|(_, ending)| ENDINGS.contains(&ending))
}
