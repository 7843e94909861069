//! The root of the tree, and the nodes that a glob names.

use std::io;
use std::sync::atomic::Ordering;

use super::path::{Glob, Path, Pattern};
use super::{Node, Scope, kafka_tree, own_tree};
use crate::advice::{Advice, nearest};
use crate::record::Secrets;
use crate::state::Replay;
use crate::words;

/// Which of the two trees is listed. The other one's paths resolve all the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Own,
    /// As in kafka-metadata-shell.
    Kafka,
}

#[derive(Debug, thiserror::Error)]
pub enum PathError {
    #[error("there is no {path} at {offset}")]
    Missing { path: String, offset: String, hint: String },
    #[error("there is no {path} anywhere in this log")]
    NeverThere { path: String, hint: String },
    #[error("{0} is not a directory")]
    NotDirectory(String),
    #[error("{glob} matches {}", words::some_of(matches, 5))]
    Ambiguous { glob: String, matches: Vec<String> },
    #[error("the log holds no changes to {0}")]
    Timeless(String),
}

impl Advice for PathError {
    fn hint(&self) -> String {
        match self {
            Self::Missing { hint, .. } | Self::NeverThere { hint, .. } => hint.clone(),
            Self::NotDirectory(_) => "`cat` prints it".into(),
            Self::Ambiguous { .. } => "name one of them".into(),
            Self::Timeless(_) => "give a path such as /brokers/1, /topics/orders or /configs".into(),
        }
    }
}

pub type Visit<'v, 'a> = &'v mut dyn FnMut(&Path, Node<'a>) -> io::Result<()>;

/// A view of the state that a replay has reached.
#[derive(Clone, Copy)]
pub struct Tree<'a> {
    pub replay: &'a Replay,
    pub dialect: Dialect,
    pub secrets: Secrets,
}

impl<'a> Tree<'a> {
    /// The same view of another state.
    pub fn at(self, replay: &'a Replay) -> Self {
        Self { replay, ..self }
    }

    pub fn root(self) -> Node<'a> {
        let Self { replay, dialect, secrets } = self;
        let provenance = move || match dialect {
            Dialect::Own => replay.last,
            Dialect::Kafka => kafka_tree::last_data_record(replay),
        };
        let sections = move |dialect| match dialect {
            Dialect::Own => own_tree::sections(replay.image()),
            Dialect::Kafka => {
                vec![("image", kafka_tree::image(replay.image(), secrets, provenance)), ("local", kafka_tree::local())]
            }
        };
        Node::directory(move || sections(dialect)).with_lookup(move |name| {
            let mut all = [Dialect::Own, Dialect::Kafka].into_iter().flat_map(sections);
            all.find(|(section, _)| *section == name).map(|(_, node)| node)
        })
    }

    /// Visits the nodes that the glob names, in order.
    pub fn visit(self, glob: &Glob, visit: Visit<'_, 'a>) -> io::Result<()> {
        self.descend(self.root(), glob.patterns(), &mut Path::default(), visit)
    }

    fn descend(self, node: Node<'a>, rest: &[Pattern], path: &mut Path, visit: Visit<'_, 'a>) -> io::Result<()> {
        self.heed_interrupt()?;
        let Some((pattern, rest)) = rest.split_first() else { return visit(path, node) };
        for (name, child) in node.matching(pattern) {
            path.0.push(name);
            self.descend(child, rest, path, visit)?;
            path.0.pop();
        }
        Ok(())
    }

    /// A walk that prints nothing would otherwise not notice Ctrl-C.
    pub(super) fn heed_interrupt(self) -> io::Result<()> {
        if self.replay.log().interrupt.load(Ordering::Relaxed) { Err(io::Error::other("interrupted")) } else { Ok(()) }
    }

    pub fn holds(self, glob: &Glob) -> bool {
        // An error ends the search at the first match.
        self.visit(glob, &mut |_, _| Err(io::ErrorKind::AlreadyExists.into())).is_err()
    }

    /// The error for a glob that names nothing here.
    pub fn missing(self, glob: &Glob) -> PathError {
        let elsewhere = Scope::of(glob).map(|_| format!("`log {glob}` shows whether it exists at another time"));
        let hint = words::join(self.correction(glob).into_iter().chain(elsewhere), "; ");
        PathError::Missing { path: glob.to_string(), offset: self.replay.offset_in_words(), hint }
    }

    /// The changes that fall under a glob.
    pub fn scope(self, glob: &Glob) -> Result<Scope, PathError> {
        Scope::of(glob).ok_or_else(|| match self.holds(glob) {
            true => PathError::Timeless(glob.to_string()),
            false => self.never_there(glob),
        })
    }

    /// The error for a glob that names nothing at any time.
    pub fn never_there(self, glob: &Glob) -> PathError {
        let hint = self.correction(glob).unwrap_or_else(|| "`ls` shows what is there".into());
        PathError::NeverThere { path: glob.to_string(), hint }
    }

    /// What is there in place of the first name that is not.
    pub fn correction(self, glob: &Glob) -> Option<String> {
        let (mut node, mut path) = (self.root(), Path::default());
        for pattern in glob.patterns() {
            if let Some((name, child)) = pattern.literal().and_then(|name| Some((name, node.child(name)?))) {
                node = child;
                path.0.push(name.to_owned());
                continue;
            }
            let names: Vec<String> = node.suggestions().map(|(name, _)| name).collect();
            // Ids that look alike have nothing to do with each other.
            let typed = pattern.literal().filter(|name| name.parse::<i64>().is_err());
            return match typed.and_then(|typed| nearest(typed, names.iter().map(String::as_str))) {
                Some(near) => Some(format!("the nearest name is '{near}'")),
                None if names.is_empty() => Some(format!("there is nothing below {path}")),
                None => Some(format!("{path} holds {}", words::some_of(names, 13))),
            };
        }
        None
    }
}
