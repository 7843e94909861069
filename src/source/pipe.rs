//! A SOURCE that can be read only once.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use crate::files::ReadError;
use crate::sys::file::{STANDARD_INPUT, is_pipe, is_standard_input};

type Pipe = Box<dyn Read>;

/// The pipe and its name, or `None` if the source is something else.
pub(super) fn open(source: &Path) -> Result<Option<(Pipe, &Path)>, ReadError> {
    if is_standard_input(source) {
        if io::stdin().is_terminal() {
            return Err(ReadError::NoPipe);
        }
        return Ok(Some((Box::new(io::stdin()), Path::new(STANDARD_INPUT))));
    }
    if !is_pipe(source) {
        return Ok(None);
    }
    Ok(Some((Box::new(File::open(source).map_err(ReadError::reading(source))?), source)))
}

/// The file or pipe that `path` lies inside, or is. `None` for a folder on disk.
pub fn container_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|outer| is_standard_input(outer) || outer.metadata().is_ok_and(|found| !found.is_dir()))
}
