//! Splits a typed line into commands and words, with the quotes and backslashes of a Unix shell.

use crate::advice::Advice;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LineError {
    #[error("the quote {0} is not closed")]
    OpenQuote(char),
    #[error("this shell has no pipes or redirection")]
    Redirection,
}

impl Advice for LineError {
    fn hint(&self) -> String {
        match self {
            Self::OpenQuote(_) => "close it, or put a backslash before it".into(),
            Self::Redirection => {
                "run `kraftlog shell SOURCE -c COMMAND | ...` from your own shell, or quote the word".into()
            }
        }
    }
}

/// A line as far as it has been typed.
#[derive(Debug, Default)]
pub struct Unfinished {
    earlier_commands: Vec<Vec<String>>,
    has_redirection: bool,
    /// The last command's finished words.
    pub words: Vec<String>,
    /// The word being typed, without its quotes.
    pub word: Option<String>,
    /// The byte at which that word starts.
    pub start: usize,
    pub open_quote: Option<char>,
}

pub fn unfinished(text: &str) -> Unfinished {
    let (mut line, mut characters) = (Unfinished::default(), text.char_indices().peekable());
    while let Some((at, character)) = characters.next() {
        if line.word.is_none() {
            line.start = at;
        }
        let kept = match (character, line.open_quote) {
            (_, Some(quote)) if character == quote => {
                line.open_quote = None;
                None
            }
            ('\\', Some('"')) => {
                characters.next_if(|(_, next)| matches!(next, '"' | '\\')).map(|(_, next)| next).or(Some('\\'))
            }
            (_, Some(_)) => Some(character),
            ('\\', None) => characters.next().map(|(_, next)| next),
            ('\'' | '"', None) => {
                line.open_quote = Some(character);
                None
            }
            ('#', None) if line.word.is_none() => {
                while characters.next_if(|(_, next)| *next != '\n').is_some() {}
                continue;
            }
            (' ' | '\t' | '\r' | '\n' | ';', None) => {
                line.words.extend(line.word.take());
                if matches!(character, '\n' | ';') {
                    line.earlier_commands.push(std::mem::take(&mut line.words));
                }
                continue;
            }
            _ => {
                line.has_redirection |= matches!(character, '|' | '>') && line.word.is_none();
                Some(character)
            }
        };
        line.word.get_or_insert_default().extend(kept);
    }
    if line.word.is_none() {
        line.start = text.len();
    }
    line
}

/// The words of each command. A semicolon ends a command, and `#` starts a comment.
pub fn commands(text: &str) -> Result<Vec<Vec<String>>, LineError> {
    match unfinished(text) {
        Unfinished { open_quote: Some(quote), .. } => Err(LineError::OpenQuote(quote)),
        Unfinished { has_redirection: true, .. } => Err(LineError::Redirection),
        Unfinished { earlier_commands, mut words, word, .. } => {
            words.extend(word);
            Ok(earlier_commands.into_iter().chain([words]).filter(|words| !words.is_empty()).collect())
        }
    }
}

/// Text that reads back as `word`. If a quote is given, the text opens with it and leaves it open.
pub fn quote(word: &str, open_quote: Option<char>) -> String {
    let mut text = String::from_iter(open_quote);
    for character in word.chars() {
        match (character, open_quote) {
            ('\'', Some('\'')) => text.push_str(r"'\'"),
            ('"' | '\\', Some('"')) | (' ' | '\'' | '"' | '\\' | ';', None) => text.push('\\'),
            ('#' | '|' | '>', None) if text.is_empty() => text.push('\\'),
            _ => {}
        }
        text.push(character);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_split_as_a_unix_shell_does() {
        let line = r#"cat 'a b'/c\ d "e\"\f" '' g#h; ls # not; this"#;
        assert_eq!(commands(line).unwrap(), [vec!["cat", "a b/c d", r#"e"\f"#, "", "g#h"], vec!["ls"]]);
        assert_eq!(commands("cat 'a"), Err(LineError::OpenQuote('\'')));
        assert_eq!(commands("ls |head"), Err(LineError::Redirection));
        assert_eq!(commands("cd <default>").unwrap(), [["cd", "<default>"]]);
    }

    #[test]
    fn quoted_text_reads_back() {
        let word = r#"#O="A' B\;"#;
        for open_quote in [None, Some('\''), Some('"')] {
            let line = unfinished(&quote(word, open_quote));
            assert_eq!((line.word.as_deref(), line.open_quote), (Some(word), open_quote));
        }
    }
}
