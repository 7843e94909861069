//! Buffers whose size a file decides. Running out of memory for one is an error, where a `Vec` would abort.

use std::io::{self, Read};

pub fn append(bytes: &mut Vec<u8>, more: &[u8]) -> io::Result<()> {
    bytes.try_reserve(more.len())?;
    bytes.extend_from_slice(more);
    Ok(())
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
