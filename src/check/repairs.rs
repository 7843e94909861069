//! Fits the advice on a damaged log to the node and to the other copies at hand.

use super::commands::is_editable;
use super::{Code, Finding};
use crate::advice::path_word;
use crate::copies::{Pairs, Survey};
use crate::source::Node;

/// Another node whose copy is sound, and tells the same history as the survey with this index.
pub fn lender<'a>(pairs: &Pairs<'a>, index: usize) -> Option<&'a Node> {
    let own = pairs.nodes.iter().position(|node| *node == index)?;
    let can_lend = |other: &usize| {
        *other != own && !pairs.surveys[*other].is_damaged() && pairs.overlap(own, *other).parts_at.is_none()
    };
    let lenders = (0..pairs.surveys.len()).filter(can_lend).map(|other| pairs.surveys[other]);
    lenders.filter(|survey| survey.reach().1.0 > 0).max_by_key(|survey| survey.reach()).map(|survey| survey.node)
}

pub fn fit(finding: &mut Finding, survey: &Survey<'_>, lender: Option<&Node>) {
    const MENDED_BY_RECOVER_LOG: [Code; 10] = [
        Code::TornTail,
        Code::ZeroedTail,
        Code::BadCrc,
        Code::Garbage,
        Code::BadFraming,
        Code::BadOffset,
        Code::BadEpoch,
        Code::OffsetsGoBack,
        Code::Gap,
        Code::MissingStart,
    ];
    let node = survey.node;
    if MENDED_BY_RECOVER_LOG.contains(&finding.code) {
        if !is_editable(node) {
            finding.hint =
                "only a node's own log directory can be mended: on the node, give that to `kraftlog recover \
                log` before Kafka starts"
                    .into();
        } else if survey.is_only_broker() {
            finding.hint = "after `kraftlog recover set-aside DIR`, a broker fetches the log anew. If the controllers \
                are lost, give this copy to `kraftlog recover quorum` instead"
                .into();
        } else if lender.is_some() {
            finding.hint = "before Kafka starts, run `kraftlog recover log DIR --from-copy OTHER`".into();
        }
        if node.log.is_running {
            finding.hint = format!("stop the node first; {}", finding.hint);
        }
    }
    if let Some(lender) = lender.filter(|lender| lender.path.exists()) {
        finding.hint = finding.hint.replace("--from-copy OTHER", &format!("--from-copy {}", path_word(&lender.path)));
    }
}
