//! `timeline --follow`.
//!
//! A later record can change what earlier ones mean, as when a broker that lagged turns out to have crashed. So each
//! change leads to a new reading of the whole log, which keeps the answers those of a plain `timeline`.

use std::io::Write;
use std::time::Instant;

use super::Feed;
use crate::cli::explain::cluster::Cluster;
use crate::cli::{Console, Failure, Outcome};
use crate::history::Discontinuity;
use crate::incident::{ExplainError, News, Purpose, Request, View};
use crate::render::incident::news::NewsTable;
use crate::render::incident::{rows, screen};
use crate::render::{Listing, Presentation};
use crate::source::Node;
use crate::wire::Offset;

/// Prints the timeline so far, and then each change to it. It ends only with a failure.
pub fn follow(node: Node, request: Request, cluster: Cluster, look: &Presentation, console: &mut Console) -> Outcome {
    let mut follower = Follower {
        feed: Feed::start(node.log.clone(), look)?,
        request,
        cluster_id: cluster.id().map(str::to_owned),
        look,
        listing: Listing::new(&[], look),
        table: NewsTable::new(look),
        told_through: Offset::MIN,
    };
    drop(node);
    follower.print_so_far(cluster, console)?;
    let (mut is_due, mut not_before) = (false, Instant::now());
    loop {
        let (growth, alert) = follower.feed.next(console)?;
        if let Some(alert) = alert.filter(|_| !look.is_table()) {
            rows::list_alert(&alert, follower.cluster_id.as_deref(), look, &mut follower.listing, console)?;
            follower.listing.flush(console)?;
        }
        follower.told_through = match &growth.discontinuity {
            Some(Discontinuity::Truncated(lost)) => follower.told_through.min(lost.start - 1),
            Some(Discontinuity::Replaced) => Offset::MIN,
            Some(Discontinuity::Skipped(_)) | None => follower.told_through,
        };
        is_due |= growth.is_eventful;
        if is_due && Instant::now() >= not_before {
            let started = Instant::now();
            follower.print_news(console)?;
            // On a busy controller with a long log, this leaves the core free half of the time.
            (is_due, not_before) = (false, Instant::now() + started.elapsed());
        }
    }
}

struct Follower<'a> {
    feed: Feed,
    request: Request,
    cluster_id: Option<String>,
    look: &'a Presentation,
    listing: Listing,
    table: NewsTable,
    told_through: Offset,
}

impl Follower<'_> {
    fn print_so_far(&mut self, cluster: Cluster, console: &mut Console) -> Outcome {
        let purpose = if self.look.is_table() { Purpose::Overview } else { Purpose::Events };
        let news = self.news();
        let mut view = match View::of(self.feed.log(), self.request.clone(), purpose) {
            Err(error) if is_unmatched(&error) => {
                console.warn(format!("{error} so far"));
                return Ok(());
            }
            view => view?,
        };
        cluster.consult_disks(&mut view.timeline, &view.replay, console)?;
        if !self.look.is_table() {
            self.list(&view, news, console)?;
        } else if let Some(note) = screen::write(console, &view, &cluster.sources, self.look)? {
            console.note(note);
        }
        console.report_replay(&view.replay);
        view.replay.problems.first.iter().for_each(|problem| self.feed.remember(problem));
        self.told_through = news.told_through(&view);
        Ok(console.flush()?)
    }

    fn print_news(&mut self, console: &mut Console) -> Outcome {
        let news = self.news();
        let view = match View::of(self.feed.log(), self.request.clone(), Purpose::Events) {
            Err(error) if is_unmatched(&error) => return Ok(()),
            view => view?,
        };
        if self.look.is_table() {
            self.table.write::<Failure>(console, &view, news, self.look)?;
        } else {
            self.list(&view, news, console)?;
        }
        self.feed.report(&view.replay.problems.first, console);
        self.told_through = news.told_through(&view);
        Ok(console.flush()?)
    }

    fn news(&self) -> News {
        News { after: self.told_through, through: self.feed.last_offset() }
    }

    fn list(&mut self, view: &View, news: News, console: &mut Console) -> Outcome {
        rows::list::<Failure>(view, news, self.cluster_id.as_deref(), self.look, &mut self.listing, console)?;
        Ok(self.listing.flush(console)?)
    }
}

/// What a selector names may yet be created.
fn is_unmatched(error: &ExplainError) -> bool {
    matches!(error, ExplainError::Selector(_) | ExplainError::PerhapsLost { .. })
}
