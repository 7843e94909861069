//! A running node can delete a file between our listing it and opening it.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use super::names::LogFile;
use crate::files::ReadError;

/// The pauses double, so they add up to eight seconds.
const RETRIES: u32 = 13;

/// Lists and opens `source` anew while files vanish from it.
pub fn retrying<T>(source: &Path, mut attempt: impl FnMut() -> Result<T, ReadError>) -> Result<T, ReadError> {
    for retry in 0..RETRIES {
        match attempt() {
            Err(ReadError::Io { path, source: error }) if error.kind() == ErrorKind::NotFound && path != source => {
                // Kafka drops old segments one after another, and every attempt during that sweep fails.
                if path.file_name().and_then(|name| LogFile::parse_loosely(name.to_str()?)).is_some() {
                    std::thread::sleep(Duration::from_millis(1 << retry));
                }
            }
            outcome => return outcome,
        }
    }
    attempt()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether it succeeds, and after how many attempts, if `missing` is not found the first seven times.
    fn outcome(source: &str, missing: &str) -> (bool, u32) {
        let mut attempts = 0;
        let outcome = retrying(Path::new(source), || {
            attempts += 1;
            if attempts > 7 { Ok(()) } else { Err(ReadError::reading(Path::new(missing))(ErrorKind::NotFound.into())) }
        });
        (outcome.is_ok(), attempts)
    }

    #[test]
    fn a_sweep_is_waited_out_but_a_wrong_path_is_not() {
        const SEGMENT: &str = "node/00000000000000001823.log";
        assert_eq!(outcome("node", SEGMENT), (true, 8));
        assert_eq!(outcome(SEGMENT, SEGMENT), (false, 1));
    }
}
