//! A state, or the way from one state to another, as input for Kafka's tools, for `produce` and for Strimzi.
//!
//! [`Changes`] decides what is to be done, and each form only writes that down. No form deletes a topic.

mod changes;
pub mod reassignment;
mod remarks;
pub mod rows;
pub mod script;
pub mod strimzi;

pub use self::changes::{Changes, Request};
pub use self::remarks::Remarks;
use crate::advice::Advice;
use crate::state::Kind;
use crate::words;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Commands,
    Rows,
    Reassignment,
    Strimzi,
}

impl Form {
    /// The kinds to write: those asked for, or else all that the form has something to say about.
    pub fn kinds(self, asked: &[Kind]) -> Result<Vec<Kind>, UnfitKind> {
        use Kind::*;
        let fitting: &[Kind] = match self {
            Self::Commands | Self::Rows => &[Topics, Partitions, Configs, Acls, Quotas, Users, Tokens],
            Self::Reassignment => &[Partitions],
            Self::Strimzi => &[Topics, Configs, Acls, Quotas, Users],
        };
        if let Some(kind) = asked.iter().find(|kind| !fitting.contains(kind)) {
            return Err(UnfitKind { kind: *kind, fitting });
        }
        Ok(match self {
            _ if !asked.is_empty() => asked.to_vec(),
            // A level that differs is named, though it is not changed.
            Self::Commands | Self::Rows => [fitting, &[Features]].concat(),
            Self::Reassignment | Self::Strimzi => fitting.to_vec(),
        })
    }
}

#[derive(Debug, thiserror::Error)]
#[error("this form cannot hold the kind '{}'", kind.name())]
pub struct UnfitKind {
    kind: Kind,
    fitting: &'static [Kind],
}

impl Advice for UnfitKind {
    fn hint(&self) -> String {
        let fitting = words::join(self.fitting.iter().map(|kind| kind.name()), ", ");
        format!("it can hold {fitting}; `kraftlog show records -o jsonl` prints a whole state")
    }
}

/// Text as a comment of a script, of rows or of YAML. No character in it can end the comment.
fn comment(text: &str) -> String {
    const ROOM: usize = 110;
    let text = crate::render::text::escape(text);
    crate::render::text::wrap(&text, ROOM).into_iter().map(|line| format!("# {line}\n")).collect()
}

/// `AlterConfigs`, as kafka-acls.sh and Strimzi spell an operation.
fn operation_name(operation: i8) -> String {
    let name = crate::record::codes::ACL_OPERATION.name(operation);
    name.split('_').map(|word| word[..1].to_owned() + &word[1..].to_lowercase()).collect()
}
