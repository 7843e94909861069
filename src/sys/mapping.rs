//! Memory mapping, and with it all of the crate's `unsafe`.
//!
//! Touching a page of a mapped file that has since been truncated raises SIGBUS. So only files at rest are
//! mapped, and [`exit_on_lost_mapping`] covers the node that is started in the middle of a read.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;

pub use memmap2::Mmap;

pub fn map(file: &File) -> io::Result<Mmap> {
    // SAFETY: the mapping is read-only, and all parsing is bounds-checked against its fixed length, so bytes that
    // change underneath give a CRC failure and nothing worse.
    unsafe { Mmap::map(file) }
}

/// Turns SIGBUS into `message` on stderr and exit status `status`.
pub fn exit_on_lost_mapping(message: &'static str, status: i32) -> io::Result<()> {
    // SAFETY: the handler calls only write(2) and _exit(2), which are async-signal-safe.
    unsafe {
        signal_hook::low_level::register(signal_hook::consts::SIGBUS, move || {
            let _ = rustix::io::write(std::os::fd::BorrowedFd::borrow_raw(2), message.as_bytes());
            signal_hook::low_level::exit(status);
        })
    }
    .map(drop)
}
