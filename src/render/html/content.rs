//! What the page is made from.

use super::chart::TroubleCounts;
use crate::check::Finding;
use crate::incident::View;
use crate::render::Presentation;
use crate::source::Node;

pub struct PostMortem {
    pub view: View,
    pub(super) node: Node,
    pub(super) nodes_checked: usize,
    pub(super) findings: Vec<Finding>,
    pub(super) trouble: TroubleCounts,
    pub(super) look: Presentation,
}
