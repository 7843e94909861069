//! The state as a tree of files, and a cursor that moves it through time.

mod complete;
mod cursor;
mod grep;
mod java;
mod kafka_tree;
pub mod line;
mod list;
mod node;
mod own_tree;
mod path;
mod print;
mod scope;
#[cfg(test)]
mod tests;
mod tree;

pub use complete::Completion;
pub use cursor::{Cursor, Direction};
pub use grep::{Needle, Search};
pub use list::Layout;
pub use node::{Body, Node};
pub use path::{Glob, Path};
pub use print::Printer;
pub use scope::Scope;
pub use tree::{Dialect, PathError, Tree};

/// Drives the parsers of command lines and globs on arbitrary bytes.
#[cfg(any(test, fuzzing))]
pub fn fuzz(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    assert!(text.is_char_boundary(line::unfinished(&text).start));
    for word in line::commands(&text).unwrap_or_default().iter().flatten() {
        Path::default().glob(word).patterns().iter().for_each(|pattern| _ = pattern.matches(&text));
    }
    // Any name, once encoded and quoted, reads back as one word that names it and nothing else.
    let name = path::encode(&text);
    assert_eq!(line::commands(&line::quote(&name, None)), Ok(vec![vec![name.to_string()]]));
    assert!(matches!(Path::default().glob(&name).patterns(), [only] if only.literal() == Some(&name)));
}
