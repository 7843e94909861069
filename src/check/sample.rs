//! The first few names of a list that can have millions.

use std::fmt;

use crate::words;

pub const SHOWN: usize = 5;

/// Prints as `a, b, c, d, e and 7 more`.
#[derive(Debug, Default)]
pub struct Sample {
    first: Vec<String>,
    pub count: usize,
}

impl Sample {
    /// The name is only made if it will be shown.
    pub fn add(&mut self, name: impl FnOnce() -> String) {
        self.count += 1;
        if self.first.len() < SHOWN {
            self.first.push(name());
        }
    }

    pub fn first(&self) -> &str {
        self.first.first().map_or("", String::as_str)
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.first.join(", "))?;
        match self.count - self.first.len() {
            0 => Ok(()),
            more => write!(f, " and {} more", words::thousands(more)),
        }
    }
}
