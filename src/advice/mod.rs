//! Every error can say what to do next.

mod command_line;
pub mod kafka_configs;

pub use command_line::{CommandLine, path_word};

/// An error that comes with a next step.
pub trait Advice: std::error::Error {
    /// One sentence that tells the user what to try.
    fn hint(&self) -> String;
}

/// The known word closest to a mistyped one, if any is close.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let scored = known.into_iter().map(|word| (strsim::jaro_winkler(&typed, &word.to_lowercase()), word));
    scored.filter(|(score, _)| *score > 0.7).max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1))).map(|(_, word)| word)
}
