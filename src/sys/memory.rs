//! Buffers whose size a file decides. Running out of memory for one is an error, where a `Vec` would abort.

use std::io::{self, Read};

pub fn append(bytes: &mut Vec<u8>, more: &[u8]) -> io::Result<()> {
    bytes.try_reserve(more.len())?;
    bytes.extend_from_slice(more);
    Ok(())
}

/// Whether the system would still grant so much. Asking touches none of it.
pub fn is_available(bytes: usize) -> bool {
    let mut probe = Vec::<u8>::new();
    let is_granted = probe.try_reserve_exact(bytes).is_ok();
    // The compiler may leave out an allocation that nothing uses.
    std::hint::black_box(&probe);
    is_granted
}

/// Appends all that `reader` has. What came before an error stays.
pub fn append_all(bytes: &mut Vec<u8>, mut reader: impl Read) -> io::Result<()> {
    let mut chunk = [0; 64 << 10];
    loop {
        match reader.read(&mut chunk) {
            Ok(0) => return Ok(()),
            Ok(count) => append(bytes, &chunk[..count])?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}
