//! Words for the lines that come in millions. They go straight into a text, several times as fast as by `format!`.

use crate::wire::NodeId;

/// Appends each part to a `&mut String`: `append!(text, "ISR ", isr)`.
macro_rules! append {
    ($text:expr, $($part:expr),+ $(,)?) => {{
        let text: &mut String = $text;
        $($crate::words::Append::append_to($part, text);)+
    }};
}

pub(crate) use append;

/// What `write` appends to an empty text.
pub fn written(write: impl FnOnce(&mut String)) -> String {
    let mut text = String::new();
    write(&mut text);
    text
}

pub trait Append {
    fn append_to(self, text: &mut String);
}

impl Append for &str {
    #[inline]
    fn append_to(self, text: &mut String) {
        text.push_str(self);
    }
}

impl Append for i64 {
    #[inline]
    fn append_to(self, text: &mut String) {
        let digit = |value: i64| char::from(b'0' | (value as u8 & 0xf));
        // Most numbers are small ids, for which a copy of variable length costs more than the digits.
        match self {
            0..10 => text.push(digit(self)),
            10..100 => {
                text.push(digit(self / 10));
                text.push(digit(self % 10));
            }
            _ => text.push_str(itoa::Buffer::new().format(self)),
        }
    }
}

impl Append for i32 {
    #[inline]
    fn append_to(self, text: &mut String) {
        i64::from(self).append_to(text);
    }
}

impl Append for &[NodeId] {
    fn append_to(self, text: &mut String) {
        append_ids(text, self.iter().copied());
    }
}

/// `11,12,13`, or `none`.
pub fn append_ids(text: &mut String, mut ids: impl Iterator<Item = NodeId>) {
    let Some(first) = ids.next() else { return text.push_str("none") };
    append!(text, first.0);
    for id in ids {
        append!(text, ",", id.0);
    }
}

/// A leader's id, or `none`.
pub struct Leader(pub NodeId);

impl Append for Leader {
    fn append_to(self, text: &mut String) {
        let Self(NodeId(id)) = self;
        if id < 0 { append!(text, "none") } else { append!(text, id) }
    }
}

/// A list that grows at the end of a text.
pub struct Separated<'a> {
    text: &'a mut String,
    separator: &'static str,
    is_empty: bool,
}

impl<'a> Separated<'a> {
    #[inline]
    pub fn new(text: &'a mut String, separator: &'static str) -> Self {
        Self { text, separator, is_empty: true }
    }

    /// Begins the next item, and returns the text to append it to.
    #[inline]
    pub fn item(&mut self) -> &mut String {
        if !std::mem::take(&mut self.is_empty) {
            self.text.push_str(self.separator);
        }
        self.text
    }

    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    /// Ends the list, with `nothing` in its place if it has no item.
    #[inline]
    pub fn or(self, nothing: &str) {
        if self.is_empty {
            self.text.push_str(nothing);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_spelt_as_usual() {
        for number in (-120..1200).chain([i64::MIN, i64::MAX]) {
            assert_eq!(written(|text| append!(text, number)), number.to_string());
        }
    }
}
