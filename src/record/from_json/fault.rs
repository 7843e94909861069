//! What is wrong with a row.

use super::value::Value;

#[derive(Debug, Clone)]
pub struct Fault {
    /// Such as `endPoints[0].port`, or empty.
    pub field: String,
    pub reason: String,
    pub hint: String,
}

impl Fault {
    pub fn new(reason: impl ToString, hint: impl ToString) -> Self {
        Self { field: String::new(), reason: reason.to_string(), hint: hint.to_string() }
    }

    /// One that can be written on purpose.
    pub fn bad_record(reason: impl ToString, hint: impl ToString) -> Self {
        Self::new(reason, format!("{}; --unchecked writes it as it is", hint.to_string()))
    }

    pub fn wrong_kind(wanted: &str, found: &Value<'_>) -> Self {
        let hint = "`kraftlog produce --template TYPE` prints an example";
        Self::new(format!("it must be {wanted}, not {}", found.describe()), hint)
    }

    pub fn repeated(key: &str) -> Self {
        Self::new("it is given twice", "keep one").within(key)
    }

    pub fn within(self, outer: &str) -> Self {
        let dot = if self.field.is_empty() || self.field.starts_with('[') { "" } else { "." };
        Self { field: format!("{outer}{dot}{}", self.field), ..self }
    }
}
