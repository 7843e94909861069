//! The post-mortem as one HTML page that needs nothing else.
//!
//! All words are in the markup, so the page reads without its script. The script draws the charts and filters.

mod chart;
mod content;
mod incidents;
mod page;
mod text;

use self::chart::TroubleCounts;
pub use self::content::PostMortem;
use crate::check::Finding;
use crate::files::ReadError;
use crate::incident::{Detail, ExplainError, Request, View};
use crate::render::Presentation;
use crate::source::Node;

impl PostMortem {
    /// `node` tells the story. The findings are of `nodes_checked` nodes.
    pub fn of(
        node: Node,
        nodes_checked: usize,
        request: Request,
        findings: Vec<Finding>,
        look: &Presentation,
    ) -> Result<Self, ExplainError> {
        let mut trouble = TroubleCounts::new(&request);
        let view = View::with(&node.log, request, Detail::Samples(incidents::MOST_OF_ONE_EFFECT), &mut trouble)?;
        Ok(Self { view, node, nodes_checked, findings, trouble, look: look.clone() })
    }

    pub fn page(&self) -> Result<String, ReadError> {
        Ok(page::of(self, incidents::list(self)?).into_string())
    }
}
