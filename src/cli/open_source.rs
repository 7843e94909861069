//! What a shell has open, for the reading commands that are typed in it.

use std::path::PathBuf;
use std::rc::Rc;

use crate::render::Presentation;
use crate::source::{Node, OpenOptions};
use crate::state::Replay;
use crate::wire::Offset;

/// A command takes all this instead of opening its SOURCE again, which is slow, and with a pipe impossible.
pub struct OpenSource {
    pub sources: Vec<PathBuf>,
    pub options: OpenOptions,
    pub nodes: Vec<Node>,
    /// The one that the shell reads.
    pub node: Node,
    /// Where the shell is, as [`Point::state_offset`](crate::log::Point::state_offset) gives it.
    pub offset: Offset,
    pub state: Rc<Replay>,
    /// The shell's own `--tz` and `--show-secrets`.
    pub look: Presentation,
}

impl OpenSource {
    pub fn nodes_in(&self, sources: &[PathBuf], options: OpenOptions) -> Option<Vec<Node>> {
        let is_same = self.sources == sources && self.options.include_deleted == options.include_deleted;
        is_same.then(|| self.nodes.clone())
    }

    pub fn node_among(&self, nodes: &[Node]) -> Option<Node> {
        nodes.iter().any(|node| node.log.path == self.node.log.path).then(|| self.node.clone())
    }

    pub fn state_of(&self, node: &Node, offset: Offset) -> Option<Rc<Replay>> {
        (node.log.path == self.node.log.path && offset == self.offset).then(|| self.state.clone())
    }
}
