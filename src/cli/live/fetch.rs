//! `kraftlog fetch`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use clap::{Args, ValueHint};
use indicatif::{ProgressBar, ProgressStyle};

use super::connection::{Bootstrap, bootstrap};
use crate::cli::connection::{CONNECTION, ConnectionArgs};
use crate::cli::follow::{POLL_INTERVAL, report_alert, start_thread};
use crate::cli::{Console, Failure, Outcome};
use crate::files::ReadError;
use crate::incident::{Vantage, Watch};
use crate::live::fetch::{Event, Fetcher, Summary};
use crate::live::{Client, Role};
use crate::render::text::escape;
use crate::render::{Format, Presentation, shared, write_document};
use crate::row::{Row, Value, row};
use crate::wire::Offset;
use crate::words;

/// Copy the committed log from a running leader into a directory that every other command reads
///
/// It copies as much history as the leader has, and verifies every batch. If the directory holds an earlier copy, it
/// goes on from there. It needs the ClusterAction permission. It never votes, and changes nothing in the cluster. The
/// copy holds the cluster's secrets, so only its owner can read it.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog fetch --bootstrap-controller c1:9093 --into copy && kraftlog timeline copy
  kraftlog fetch --bootstrap-controller c1:9093,c2:9093,c3:9093 --command-config client.properties \\
      --into /backup/metadata --follow")]
pub struct Fetch {
    /// Controllers to ask, separated by commas
    #[arg(long, help_heading = CONNECTION, value_name = "HOST:PORT", value_parser = bootstrap)]
    bootstrap_controller: Bootstrap,

    /// A new or empty directory, or an earlier copy
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    into: PathBuf,

    /// Keep copying, through elections and outages, until interrupted; it warns when the leader falls silent
    #[arg(short, long)]
    follow: bool,

    /// Refuse a cluster with any other id. The first fetch needs this flag before Kafka 3.7, or if the user lacks the
    /// Alter permission
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    cluster_id: Option<String>,

    #[command(flatten)]
    connection: ConnectionArgs,

    /// The format of the closing summary
    #[arg(short, long, value_name = "FORMAT", value_enum, default_value_t)]
    output: Format,
}

impl Fetch {
    pub fn run(self, console: &mut Console) -> Outcome {
        let (_, settings) = self.connection.read()?;
        crate::sys::terminal::flag_first_stop(&settings.stop)
            .map_err(|error| Failure::new(format!("cannot handle signals: {error}"), ""))?;
        let client = Client::new(self.bootstrap_controller.0, Role::Controller, settings);
        let (sender, events) = mpsc::sync_channel(0);
        let (into, follows) = (self.into.clone(), self.follow);
        // On a thread of its own, so that a leader that hangs cannot keep us from saying so.
        let worker = start_thread(move || {
            let report = Box::new(move |event| drop(sender.send(event)));
            let mut fetcher = Fetcher::start(client, &into, self.cluster_id, report)?;
            if follows { fetcher.follow() } else { fetcher.catch_up() }?;
            fetcher.summary()
        })?;
        Narrator { console, follows, started: Instant::now(), bar: None, watch: None }.listen(&events);
        let summary = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        console.mark_written();
        let look = Presentation { format: self.output, ..Presentation::default() };
        match self.output {
            Format::Table => writeln!(console, "{}", escape(&sentence(&summary, &self.into)))?,
            _ => write_document(console, document(&summary, &self.into), &look)?,
        }
        Ok(())
    }
}

fn sentence(summary: &Summary, path: &Path) -> String {
    let Summary { cluster_id, leader, log, .. } = summary;
    let mut holds = Vec::from_iter(log.start_offset().map(|start| words::offsets(start, summary.end_offset - 1)));
    if !log.snapshots.is_empty() || holds.is_empty() {
        holds.push(words::count(log.snapshots.len(), "snapshot"));
    }
    let (fetched, holds) = (words::size(summary.fetched_bytes), holds.join(" and "));
    format!("Fetched {fetched} from node {leader} of cluster {cluster_id}. {} holds {holds}.", path.display())
}

fn document<'a>(summary: &'a Summary, path: &'a Path) -> Row<'a> {
    row! {
        "nodePath": path,
        "clusterId": &summary.cluster_id,
        "leaderId": summary.leader,
        "leaderEpoch": summary.leader_epoch,
        "highWatermark": summary.high_watermark,
        "firstOffset": summary.log.start_offset().filter(|start| *start < summary.end_offset),
        "lastOffset": (summary.end_offset > Offset::ZERO).then(|| summary.end_offset - 1),
        "snapshots": Value::list(summary.log.snapshots.iter().map(|snapshot| shared::snapshot(Some(snapshot.id)))),
        "fetchedBytes": summary.fetched_bytes,
    }
}

/// Turns events into notes and, at a terminal, a progress bar.
struct Narrator<'a> {
    console: &'a mut Console,
    follows: bool,
    started: Instant,
    /// With its template. Dropping it clears it.
    bar: Option<(&'static str, ProgressBar)>,
    /// Of the copy, once a follower has caught up.
    watch: Option<Watch>,
}

impl Narrator<'_> {
    /// Returns when the fetcher has ended.
    fn listen(mut self, events: &Receiver<Event>) {
        loop {
            let asked = Instant::now();
            let event = match events.recv_timeout(POLL_INTERVAL) {
                Ok(event) => Some(event),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => return,
            };
            // The backup matters more than the warning.
            if let Err(error) = self.watch_leader(event.as_ref(), asked.elapsed()) {
                self.watch = None;
                self.console.warn(format!("{error}; a silent leader may now go unnoticed"));
            }
            if let Some(event) = event {
                self.tell(event);
            }
        }
    }

    fn watch_leader(&mut self, event: Option<&Event>, waited: Duration) -> Result<(), ReadError> {
        let Some(watch) = &mut self.watch else {
            if let Some(Event::CaughtUp { log, .. }) = event {
                self.watch = Some(Watch::start(log.as_ref().clone(), Vantage::Leader)?);
            }
            return Ok(());
        };
        // While a snapshot arrives, no records are asked for.
        if !matches!(event, Some(Event::Snapshot { .. })) {
            watch.wait(waited);
        }
        if matches!(event, Some(Event::Answered | Event::Copied { .. })) {
            watch.renew(watch.log().reopened()?)?;
        }
        if let Some(alert) = watch.alert() {
            self.bar = None;
            report_alert(&alert, Vantage::Leader, &Presentation::default(), self.console);
        }
        Ok(())
    }

    fn tell(&mut self, event: Event) {
        if !matches!(event, Event::Copied { .. } | Event::Snapshot { .. }) {
            self.bar = None;
        }
        match event {
            Event::Copied { end, of } => {
                let template = "log {wide_bar} {human_pos} of {human_len} records";
                self.show(template, (end - of.start).unsigned_abs(), (of.end - of.start).max(0) as u64);
            }
            Event::Snapshot { bytes, size } => {
                self.show("snapshot {wide_bar} {decimal_bytes} of {decimal_total_bytes}", bytes, size);
            }
            Event::Resumed { offset } => self.console.note(format!("resuming the earlier copy at offset {offset}")),
            Event::NewLeader { id, epoch, address: Some(address) } if self.follows => {
                self.console.note(format!("node {id} at {address} leads epoch {epoch}"));
            }
            Event::NewLeader { .. } | Event::Answered => {}
            Event::Missed(offsets) => self.console.warn(format!(
                "the leader no longer has {}, so the copy starts anew after them; its earlier files are now named \
                 *.deleted, and --include-deleted reads them",
                words::offsets(offsets.start, offsets.end - 1)
            )),
            Event::CaughtUp { end, .. } => {
                self.console.note(format!("caught up through offset {}; following", end - 1))
            }
            Event::Waiting(error) => self.console.warn(format!("{error}; still trying")),
        }
    }

    fn show(&mut self, template: &'static str, done: u64, total: u64) {
        if done >= total || self.bar.as_ref().is_some_and(|(shown, _)| *shown != template) {
            self.bar = None;
        }
        if done < total && self.started.elapsed() >= Duration::from_secs(1) {
            let style = || ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
            self.bar
                .get_or_insert_with(|| (template, ProgressBar::new(total).with_style(style())))
                .1
                .set_position(done);
        }
    }
}
