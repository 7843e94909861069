//! `history --follow`.

use super::Feed;
use crate::cli::read::history::list_next_steps;
use crate::cli::{Console, Outcome};
use crate::history::{Scope, Trace};
use crate::render::{Listing, Presentation, changes};
use crate::row::row;
use crate::source::Node;
use crate::state::{SeenNames, Selector};

/// Lists the steps so far, and then each new one. It ends only with a failure.
///
/// `verified` is the selector, if a part of it that matches nothing deserves a warning.
pub fn follow(
    node: Node,
    mut scope: Scope<'_>,
    verified: Option<&Selector>,
    look: &Presentation,
    console: &mut Console,
) -> Outcome {
    let cluster = row! { "clusterId": node.cluster_id() }.into_owned();
    let mut feed = Feed::start(node.log.clone(), look)?;
    drop(node);
    let mut listing = Listing::new(&changes::columns(scope.kind), look);
    let mut trace = Trace::start(feed.log(), &scope)?;

    let mut seen_names = verified.map(|_| SeenNames::default());
    scope.through = feed.last_offset();
    list_next_steps(&mut trace, &scope, &mut seen_names, &cluster, &mut listing, look, console)?;
    listing.flush(console)?;
    console.report_replay(&trace.replay);
    std::mem::take(&mut trace.replay.problems).first.iter().for_each(|problem| feed.remember(problem));
    if let Some(Err(unmatched)) = seen_names.zip(verified).map(|(names, selector)| names.verify(selector)) {
        console.warn(format!("{unmatched} so far"));
    }
    loop {
        let (growth, _) = feed.next(console)?;
        if let Some(discontinuity) = &growth.discontinuity {
            // A replay cannot go back.
            scope.from = discontinuity.resumes_at();
            trace = Trace::start(feed.log(), &scope)?;
        } else if !growth.has_records {
            continue;
        }
        trace.replay.continue_in(feed.log().clone());
        scope.through = feed.last_offset();
        list_next_steps(&mut trace, &scope, &mut (), &cluster, &mut listing, look, console)?;
        listing.flush(console)?;
        feed.report(&std::mem::take(&mut trace.replay.problems).first, console);
    }
}
