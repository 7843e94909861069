//! How a command fails.

use std::io;

use crate::advice::Advice;

pub const FOUND_ERRORS: u8 = 1;
pub const COULD_NOT_RUN: u8 = 2;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    Error {
        message: String,
        hint: String,
        status: u8,
    },
    /// Whoever read our output has had enough, which is no error.
    ClosedPipe,
}

impl Failure {
    pub fn new(message: impl ToString, hint: impl ToString) -> Self {
        Self::Error { message: message.to_string(), hint: hint.to_string(), status: COULD_NOT_RUN }
    }

    /// For the drop-ins, which keep Kafka's exit codes.
    pub fn with_status(self, status: u8) -> Self {
        match self {
            Self::Error { message, hint, .. } => Self::Error { message, hint, status },
            Self::ClosedPipe => self,
        }
    }

    /// For `?` on writes to standard output. Errors of any other file should name that file.
    fn of_output(error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::new(format!("cannot write the output: {error}"), "check the file or disk that it goes to"),
        }
    }
}

impl<E: Advice> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::new(&error, error.hint())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::of_output(&error)
    }
}
