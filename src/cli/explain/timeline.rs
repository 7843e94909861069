//! `kraftlog timeline`.

use clap::Args;

use super::cluster::{Cluster, ClusterArgs};
use crate::cli::args::{OutputArgs, RangeArgs, SelectorArgs};
use crate::cli::{Console, Failure, Outcome, follow};
use crate::incident::{News, Purpose, Request, Severity, View};
use crate::log::Log;
use crate::render::incident::{rows, screen};
use crate::render::{Listing, Presentation};

/// Say what was unavailable, why, and what was lost, then list the incidents
///
/// An incident is one cause with all its effects, such as a broker's outage with its elections and offline partitions.
/// Reassignments, controller failovers and other changes are incidents too. Incidents that belong together, as in a
/// rolling restart, are grouped into a pattern.
///
/// --broker keeps the incidents that are about that node. --topic and --partition keep those that touched it, and list
/// what they did to it. An incident that lies partly between --from and --to is shown whole.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog timeline /var/lib/kafka/data
  kraftlog timeline controller.tar.gz broker-11.tar.gz broker-12.tar.gz
  kraftlog timeline /var/lib/kafka/data --incident 10
  kraftlog timeline /var/lib/kafka/data --severity warning --from end-2h
  kraftlog timeline /var/lib/kafka/data --partition orders-3
  kraftlog timeline kafka://c1:9093 --follow
  kraftlog timeline /var/lib/kafka/data -o jsonl | jq 'select(.kind == \"partition-offline\")'")]
pub struct Timeline {
    #[command(flatten)]
    sources: ClusterArgs,

    #[command(flatten)]
    flags: TimelineFlags,

    /// Keep printing as incidents begin, change and end, and warn when the leader falls silent
    #[arg(short, long, conflicts_with_all = ["to", "incident"])]
    follow: bool,

    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Debug, Args)]
pub struct TimelineFlags {
    /// Show one incident in full, with its evidence and events
    #[arg(long, value_name = "ID")]
    incident: Option<usize>,

    /// Only incidents that are at least this serious
    #[arg(long, value_name = "LEVEL", value_enum, default_value_t)]
    severity: Severity,

    /// Leave nothing out of the table, however long it gets
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    range: RangeArgs,

    #[command(flatten)]
    selector: SelectorArgs,
}

impl Timeline {
    pub fn run(self, console: &mut Console) -> Outcome {
        let look = self.output.presentation(console);
        if self.follow {
            follow::check_format(&look)?;
        }
        let (node, cluster) = self.sources.open(console)?;
        if self.follow {
            let request = self.flags.request(&node.log, &look)?;
            return follow::timeline::follow(node, request, cluster, &look, console);
        }
        self.flags.print(&node.log, &cluster, &look, console)
    }
}

impl TimelineFlags {
    fn request(&self, log: &Log, look: &Presentation) -> Outcome<Request> {
        let (from, through) = self.range.resolve(log, &look.clock)?;
        Ok(Request {
            selector: self.selector.selector(),
            from,
            through: Some(through),
            severity: self.severity,
            incident: self.incident,
            lists_all: self.all,
            indexes_topics: false,
        })
    }

    /// Works out the timeline, prints it and reports any damage.
    pub fn print(&self, log: &Log, cluster: &Cluster, look: &Presentation, console: &mut Console) -> Outcome {
        let request = self.request(log, look)?;
        let mut view = View::of(log, request, if look.is_table() { Purpose::Overview } else { Purpose::Events })?;
        cluster.consult_disks(&mut view.timeline, &view.replay, console)?;
        if !look.is_table() {
            let mut listing = Listing::new(&[], look);
            rows::list::<Failure>(&view, News::ALL, cluster.id(), look, &mut listing, console)?;
            listing.finish(console)?;
        } else if let Some(note) = screen::write(console, &view, &cluster.sources, look)? {
            console.note(note);
        }
        console.report_replay(&view.replay);
        Ok(())
    }
}
