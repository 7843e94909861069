//! The standard streams, and the signals that a user sends.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustix::fs::FileType;
use signal_hook::consts::SIGINT;

/// Either is 0 where the terminal does not know it.
#[derive(Debug, Clone, Copy)]
pub struct Size {
    pub rows: u16,
    pub columns: u16,
}

/// `None` if the stream is no terminal.
pub fn size(stream: impl AsFd) -> Option<Size> {
    rustix::termios::tcgetwinsize(stream).ok().map(|size| Size { rows: size.ws_row, columns: size.ws_col })
}

pub fn is_pipe(stream: impl AsFd) -> bool {
    rustix::fs::fstat(stream).is_ok_and(|status| FileType::from_raw_mode(status.st_mode) == FileType::Fifo)
}

pub fn unbuffered_stdout() -> io::Result<File> {
    io::stdout().as_fd().try_clone_to_owned().map(File::from)
}

/// Ctrl-C sets the flag, and does not end the process.
pub fn flag_interrupts(flag: &Arc<AtomicBool>) -> io::Result<()> {
    signal_hook::flag::register(SIGINT, flag.clone()).map(drop)
}

/// The first Ctrl-C or SIGTERM sets the flag, so that the run can end in good order. A second ends it at once.
#[cfg(feature = "network")]
pub fn flag_first_stop(flag: &Arc<AtomicBool>) -> io::Result<()> {
    for signal in [SIGINT, signal_hook::consts::SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, flag.clone())?;
        signal_hook::flag::register(signal, flag.clone())?;
    }
    Ok(())
}
