//! The error of formatting.

use crate::advice::Advice;

/// Why nothing, or nothing more, is formatted.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    message: String,
    hint: String,
}

impl Refusal {
    pub(super) fn new(message: impl ToString, hint: impl ToString) -> Self {
        Self { message: message.to_string(), hint: hint.to_string() }
    }

    pub(super) fn no_randomness(error: std::io::Error) -> Self {
        Self::new(error, "check that /dev/urandom or getrandom(2) is available")
    }
}

impl Advice for Refusal {
    fn hint(&self) -> String {
        self.hint.clone()
    }
}
