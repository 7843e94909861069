//! A node's files with stand-ins for all names, and without secrets. `docs/anonymizing.md` has the promise.
//!
//! Nothing is copied unread. Every file is decoded and written anew, and text for which there is no rule gets a
//! stand-in too. So a field or a file that is new to us cannot pass a name on.

mod batches;
mod cipher;
mod files;
mod key;
mod properties;
mod records;
mod settings;
mod side_files;
mod stand_ins;
#[cfg(test)]
mod tests;
mod vocabulary;

pub use files::{Anonymizer, LeftOut};
pub use key::KeyFile;
pub use stand_ins::StandIns;

/// Writes any bytes anew as a segment. The size that is announced for the result must be its size.
#[cfg(any(test, fuzzing))]
pub fn fuzz(data: &[u8]) {
    use std::io;

    let original = crate::files::file::Contents::Held(data.to_vec().into());
    let mut stand_ins = StandIns::new(cipher::Cipher([7; 32]));
    let announced = batches::Rewriter::new(original.clone(), usize::MAX, &mut stand_ins).measure().unwrap().size;
    let written = io::copy(&mut batches::Rewriter::new(original, usize::MAX, &mut stand_ins), &mut io::sink());
    assert_eq!(written.unwrap(), announced);
}

/// The name of an empty file in each folder of an anonymized bundle that Kafka or an edit could be pointed at.
pub const MARKER: &str = "kraftlog-anonymized";
