//! One thing that is wrong, or worth knowing.

use std::path::{Path, PathBuf};

use super::{Code, Severity};
use crate::advice::path_word;
use crate::row::{Row, row};
use crate::source::Node;
use crate::wire::{NodeId, Offset};

/// How Kafka's next start goes. Gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum AtStart {
    Refuses,
    /// It starts, without some records or state.
    Loses,
    /// It depends on more than the files show.
    Unsure,
    Starts,
}

impl AtStart {
    pub fn name(self) -> &'static str {
        match self {
            Self::Refuses => "refuses",
            Self::Loses => "loses",
            Self::Unsure => "unsure",
            Self::Starts => "starts",
        }
    }
}

/// What Kafka does about one finding. `tests/interop` has seen real Kafka do each.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Prediction {
    pub outcome: AtStart,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    /// `None` where Kafka's start is not at stake.
    pub at_start: Option<Prediction>,
    pub hint: String,
    /// `None` for a finding about the whole cluster, and for a node without an id.
    pub node: Option<NodeId>,
    /// The path of the node. `None` for a finding about the whole cluster.
    pub node_path: Option<PathBuf>,
    pub file: Option<PathBuf>,
    /// In bytes from the file's start.
    pub position: Option<u64>,
    pub offset: Option<Offset>,
    /// The earlier record that the one at `offset` contradicts.
    pub related_offset: Option<Offset>,
}

impl Finding {
    pub(super) fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            severity: code.severity(),
            message: message.into(),
            at_start: None,
            hint: code.next_step().to_owned(),
            node: None,
            node_path: None,
            file: None,
            position: None,
            offset: None,
            related_offset: None,
        }
    }

    pub(super) fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub(super) fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    pub(super) fn file(self, file: &Path) -> Self {
        Self { file: Some(file.to_owned()), ..self }
    }

    pub(super) fn place(self, file: &Path, position: u64) -> Self {
        Self { position: Some(position), ..self.file(file) }
    }

    pub(super) fn offset(self, offset: Offset) -> Self {
        Self { offset: Some(offset), ..self }
    }

    pub(super) fn refuses(self) -> Self {
        self.predict(AtStart::Refuses, "Kafka refuses to start")
    }

    pub(super) fn starts(self, text: impl Into<String>) -> Self {
        self.predict(AtStart::Starts, text)
    }

    pub(super) fn unsure(self, text: impl Into<String>) -> Self {
        self.predict(AtStart::Unsure, text)
    }

    pub(super) fn predict(self, outcome: AtStart, text: impl Into<String>) -> Self {
        debug_assert!(self.code.at_start().is_some(), "{:?} documents no claim about Kafka", self.code);
        Self { at_start: Some(Prediction { outcome, text: text.into() }), ..self }
    }

    /// Makes it a finding about one node.
    pub(super) fn on(self, node: &Node) -> Self {
        Self { node: node.id(), node_path: Some(node.path.clone()), ..self.read_from(node) }
    }

    /// Puts the node's path into the commands of the hint.
    pub(super) fn read_from(self, node: &Node) -> Self {
        Self { hint: self.hint.replace(" DIR", &format!(" {}", path_word(&node.path))), ..self }
    }

    pub fn row(&self) -> Row<'_> {
        row! {
            "code": self.code.name(),
            "severity": self.severity.name(),
            "message": &self.message,
            "atStart": self.at_start.as_ref().map(|prediction| prediction.outcome.name()),
            "consequence": self.at_start.as_ref().map(|prediction| &prediction.text),
            "hint": &self.hint,
            "nodeId": self.node,
            "nodePath": self.node_path.as_deref(),
            "file": self.file.as_deref(),
            "position": self.position,
            "offset": self.offset,
            "relatedOffset": self.related_offset,
        }
    }
}
