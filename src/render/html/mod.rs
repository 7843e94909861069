//! The post-mortem as one HTML page that needs nothing else.
//!
//! All words are in the markup, so the page reads without its script. The script draws the charts and filters.

mod chart;
mod incidents;
mod page;

use std::collections::BTreeMap;

use self::chart::Pulse;
use self::incidents::Entry;
use crate::check::Finding;
use crate::incident::{Detail, ExplainError, Request, View};
use crate::log::PointError;
use crate::render::Presentation;
use crate::source::Node;
use crate::wire::{Offset, Timestamp};

pub struct PostMortem {
    pub view: View,
    node: Node,
    nodes_checked: usize,
    findings: Vec<Finding>,
    pulse: Pulse,
    /// Those that the incidents cite, in words.
    records: BTreeMap<Offset, (Timestamp, String)>,
    look: Presentation,
}

impl PostMortem {
    /// `node` tells the story. The findings are of `nodes_checked` nodes.
    pub fn of(
        node: Node,
        nodes_checked: usize,
        request: Request,
        findings: Vec<Finding>,
        look: &Presentation,
    ) -> Result<Self, ExplainError> {
        let mut pulse = Pulse::new(&request);
        let view = View::with(&node.log, request, Detail::Samples(incidents::MOST_OF_ONE_EFFECT), look, &mut pulse)?;
        let records = incidents::read_records(&view, &Entry::all(&view), look).map_err(PointError::from)?;
        Ok(Self { view, node, nodes_checked, findings, pulse, records, look: look.clone() })
    }

    pub fn page(&self) -> String {
        page::of(self).into_string()
    }
}

/// Text from a log, cut to a length that a page can bear, and without characters that would reorder it.
/// The template escapes its markup.
fn plain(text: &str) -> String {
    const MOST_BYTES: usize = 600;
    let kept = &text[..text.floor_char_boundary(MOST_BYTES)];
    format!("{}{}", crate::render::text::escape(kept), if kept.len() < text.len() { "…" } else { "" })
}
