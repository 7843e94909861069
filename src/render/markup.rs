//! Text that stays text in Markdown.

use super::text::escape;
use crate::words;

/// Text that stays text. A word that Markdown or a ticket system could act on is set as code, which unlike
/// backslashes also reads well unrendered.
pub fn inline(text: &str) -> String {
    let text = escape(text);
    let words = text.split(' ').enumerate().map(|(index, word)| {
        let (opening, rest) = word.split_at(word.len() - word.trim_start_matches('(').len());
        let core = rest.trim_end_matches([',', '.', ':', ';', ')']);
        let has_markup = core.contains(['`', '*', '_', '[', ']', '<', '>', '&', '\\', '~', '#', '@', '$', '{']);
        let is_link = core.contains("://") || core.contains("www.");
        let starts_list = index == 0
            && (["-", "+"].contains(&word)
                || word.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u64>().is_ok()));
        if has_markup || is_link || starts_list {
            format!("{opening}{}{}", code(core), &rest[core.len()..])
        } else {
            word.to_owned()
        }
    });
    words::join(words, " ")
}

/// A code span, with more backticks around it than any run within.
pub fn code(text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{padding}{text}{padding}{fence}")
}

pub fn table_cell(text: &str) -> String {
    inline(text).replace('|', "\\|")
}
