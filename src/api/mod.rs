//! The library's public face. It wraps the inner types, so that those stay free to change.

mod views;

use std::fmt;
use std::ops::{Bound, ControlFlow, RangeBounds};
use std::path::Path;

use jiff::tz::TimeZone;

pub use self::views::{Broker, Change, Partition};
use crate::advice::Advice;
use crate::history::{Scope, trace};
use crate::log::Point;
use crate::record::codes::TOPIC_CONFIG;
use crate::source::{Found, Node, OpenOptions};
use crate::state::{Focus, Replay};
use crate::wire::Offset;

/// One node's copy of the metadata log, as its files were when it was opened.
#[derive(Clone)]
pub struct MetadataLog {
    node: Node,
    unread: Vec<String>,
}

impl MetadataLog {
    /// Opens a node's directory, segment, checkpoint or `server.properties`, or a folder or archive of these.
    ///
    /// Of several nodes it takes the most advanced copy. It never writes or locks, so the node may be running.
    pub fn open(source: impl AsRef<Path>) -> Result<Self, Error> {
        let Found { nodes, unread } =
            crate::source::search(&[source.as_ref().to_owned()], OpenOptions::default()).map_err(Error::of)?;
        let unread = unread.iter().map(ToString::to_string).collect();
        Ok(Self { node: crate::copies::choose_node(nodes, None).map_err(Error::of)?.0, unread })
    }

    /// A sentence for each folder, file or link of the source that could not be read. It may hide a better copy.
    pub fn unread(&self) -> &[String] {
        &self.unread
    }

    /// The node's `node.id`, if its `meta.properties` is part of the source.
    pub fn node_id(&self) -> Option<i32> {
        self.node.id().map(|id| id.0)
    }

    /// The cluster's id, if the node's `meta.properties` is part of the source.
    pub fn cluster_id(&self) -> Option<&str> {
        self.node.cluster_id()
    }

    /// The state after the record at `offset`. If that cannot be rebuilt, the error names the range that can.
    pub fn state_at(&self, offset: i64) -> Result<State, Error> {
        self.state(Point::at_offset(Offset(offset)))
    }

    /// The state after the last record.
    pub fn latest_state(&self) -> Result<State, Error> {
        self.state(Point::END)
    }

    /// Visits each change that the records at `offsets` made, until `visit` breaks, and returns the state reached.
    ///
    /// A transaction's changes come when it commits. Where the range reaches back to a snapshot whose log is gone,
    /// the snapshot's entities come first, with the event `baseline`.
    ///
    /// The range may end past the log, where [`state_at`](Self::state_at) fails; [`State::offset`] tells how far it got.
    pub fn changes(
        &self,
        offsets: impl RangeBounds<i64>,
        mut visit: impl FnMut(Change<'_>) -> ControlFlow<()>,
    ) -> Result<State, Error> {
        let included = |bound: Bound<&i64>, inward| match bound {
            Bound::Included(offset) => Some(*offset),
            Bound::Excluded(offset) => Some(offset.saturating_add(inward)),
            Bound::Unbounded => None,
        };
        // `0..` means everything, and so takes in a baseline whose offset is unknown.
        let from = included(offsets.start_bound(), 1).filter(|from| *from > 0).map(Offset);
        let through = included(offsets.end_bound(), -1).map_or(Offset::MAX, Offset);
        let scope = Scope { kind: None, is_wanted: &|_, _| true, focus: Focus::Everything, from, through };
        trace(&self.node.log, &scope, &mut (), &mut |step| visit(Change(step))).map(State).map_err(Error::of)
    }

    fn state(&self, point: Point) -> Result<State, Error> {
        let log = &self.node.log;
        let offset = point.state_offset(log, &TimeZone::UTC).map_err(Error::of)?;
        Replay::at(log, offset, Focus::Everything).map(State).map_err(Error::of)
    }
}

// Not derived, since a node holds the bytes of its archive.
impl fmt::Debug for MetadataLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MetadataLog")
            .field("path", &self.node.path)
            .field("node_id", &self.node_id())
            .field("cluster_id", &self.cluster_id())
            .finish_non_exhaustive()
    }
}

/// The cluster at one offset. Damage does not stop a replay, so look at [`problems`](Self::problems).
#[derive(Clone)]
pub struct State(Replay);

impl State {
    /// The offset of the last record in it, or -1 before the first. A renamed checkpoint has -1 too, since only
    /// its name gave the offset.
    pub fn offset(&self) -> i64 {
        self.0.offset().0
    }

    /// The damage and the unusable records met on the way, in words. While there are any, the state may be wrong.
    ///
    /// Only the first 100 of each kind are kept: damage, records that cannot be decoded, and those that cannot be
    /// applied.
    pub fn problems(&self) -> impl Iterator<Item = String> {
        self.0.problems.first.iter().map(ToString::to_string)
    }

    /// The registered brokers, by id.
    pub fn brokers(&self) -> impl Iterator<Item = Broker<'_>> {
        self.0.image().brokers.values().map(Broker)
    }

    /// All partitions, by topic name and then number.
    pub fn partitions(&self) -> impl Iterator<Item = Partition<'_>> {
        self.0.image().topics.partitions().map(Partition)
    }

    /// One partition of the topic that has this name now.
    pub fn partition(&self, topic: &str, index: i32) -> Option<Partition<'_>> {
        let topics = &self.0.image().topics;
        topics.partition(topics.named(topic)?, index).map(Partition)
    }

    /// A config that is set on the topic itself.
    pub fn topic_config(&self, topic: &str, key: &str) -> Option<&str> {
        self.0.image().config(TOPIC_CONFIG, topic, key)
    }
}

// Not derived, since an image holds passwords and SCRAM keys.
impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("State")
            .field("offset", &self.offset())
            .field("brokers", &self.0.image().brokers.len())
            .field("topics", &self.0.image().topics.len())
            .field("problems", &self.0.problems.count())
            .finish_non_exhaustive()
    }
}

/// Why a source cannot be read, or a state cannot be rebuilt.
#[derive(Debug)]
pub struct Error {
    message: String,
    hint: String,
}

impl Error {
    fn of(error: impl Advice) -> Self {
        Self { message: error.to_string(), hint: error.hint() }
    }

    /// What to do next, in words.
    pub fn hint(&self) -> &str {
        &self.hint
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
