//! `--follow`: a log that is read again and again, from a directory or from a running cluster.

pub mod history;
pub mod timeline;

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::{Console, Failure, Outcome};
use crate::files::ReadError;
use crate::history::Discontinuity;
use crate::incident::{Alert, Evidence, Growth, Vantage, Watch};
use crate::log::Log;
use crate::render::incident::news;
use crate::render::{Format, Presentation};
use crate::state::{Problem, Problems};
use crate::wire::Offset;
use crate::words;

pub const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// More than one reading of a log keeps.
const PROBLEMS_REMEMBERED: usize = 1000;

/// For `--follow`, before the log is opened.
pub fn check_format(look: &Presentation) -> Outcome {
    if look.format == Format::Json {
        return Err(Failure::new("--follow never ends, so it cannot close a JSON array", "use -o jsonl"));
    }
    Ok(())
}

pub struct Feed {
    /// From a thread of their own, so that a leader or a disk that hangs cannot keep us from saying so.
    listings: Receiver<Result<Log, ReadError>>,
    watch: Watch,
    vantage: Vantage,
    look: Presentation,
    told: VecDeque<Problem>,
    has_begun: bool,
}

impl Feed {
    /// The caller should keep no clone of the log. It would hold files open that the node deletes to free its disk.
    pub fn start(mut log: Log, look: &Presentation) -> Outcome<Self> {
        let vantage = if log.origin.is_some() { Vantage::Leader } else { Vantage::Directory };
        if vantage == Vantage::Directory {
            if !log.path.is_dir() {
                return Err(Failure::new(
                    format!("{} is not a directory on disk, so it cannot be followed", log.path.display()),
                    "give the directory of a node that has started, or a cluster as kafka://HOST:PORT",
                ));
            }
            // Its node may start at any time, or its lock may be out of sight, as on a network file system.
            log.is_running = true;
            log = log.reopened()?;
        }
        let watch = Watch::start(log.clone(), vantage)?;
        let (sender, listings) = mpsc::sync_channel(0);
        let mut next = move || {
            std::thread::sleep(POLL_INTERVAL);
            let listing = log.reopened();
            // An old listing would keep deleted files open, or trimmed ones in memory.
            if let Ok(newer) = &listing {
                log = newer.clone();
            }
            listing
        };
        start_thread(move || while sender.send(next()).is_ok() {})?;
        Ok(Self { listings, watch, vantage, look: look.clone(), told: VecDeque::new(), has_begun: false })
    }

    pub fn log(&self) -> &Log {
        self.watch.log()
    }

    /// A follower reads no further than this.
    pub fn last_offset(&self) -> Offset {
        self.watch.last_offset()
    }

    /// Waits a moment, and returns what has happened. All but the new records has been reported by then.
    pub fn next(&mut self, console: &mut Console) -> Outcome<(Growth, Option<Alert>)> {
        if !std::mem::replace(&mut self.has_begun, true) {
            console.note(format!("following from offset {}; Ctrl-C stops", self.last_offset() + 1));
        }
        let asked = Instant::now();
        let listing = self.listings.recv_timeout(POLL_INTERVAL);
        self.watch.wait(asked.elapsed());
        let mut growth = Growth::default();
        match listing {
            Ok(Ok(log)) => growth = self.watch.renew(log)?,
            Ok(Err(error @ ReadError::Cluster { may_pass: true, .. })) => {
                console.warn(format!("{error}; still trying"))
            }
            Ok(Err(error)) => return Err(error.into()),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Err(ReadError::Interrupted.into()),
        }
        let alert = self.watch.alert();
        if let Some(alert) = &alert {
            report_alert(alert, self.vantage, &self.look, console);
        }
        if let Some(discontinuity) = &growth.discontinuity {
            console.warn(describe(discontinuity));
        }
        if let Some(damage) = growth.damage_at_end.take() {
            self.report(&[Problem::Damage(damage)], console);
        }
        Ok((growth, alert))
    }

    /// Names the problems that have not been named yet. Each reading of a log meets its damage again.
    pub fn report(&mut self, problems: &[Problem], console: &mut Console) {
        let mut new = Problems::default();
        for problem in problems {
            if !self.told.contains(problem) {
                new.add(problem);
                self.remember(problem);
            }
        }
        console.report_problems(&new);
    }

    /// For a problem that was named in another way.
    pub fn remember(&mut self, problem: &Problem) {
        self.told.push_front(problem.clone());
        self.told.truncate(PROBLEMS_REMEMBERED);
    }
}

pub fn start_thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Outcome<std::thread::JoinHandle<T>> {
    std::thread::Builder::new()
        .spawn(work)
        .map_err(|error| Failure::new(format!("cannot start a thread: {error}"), "allow more memory or more processes"))
}

pub fn report_alert(alert: &Alert, vantage: Vantage, look: &Presentation, console: &mut Console) {
    match alert {
        Alert::Silent(silence) => {
            console.warn(news::silence_begins(silence, look));
            console.hint(match (vantage, silence.evidence) {
                (Vantage::Directory, _) => "the quorum may have no leader, or this node may be stopped or cut off",
                (Vantage::Leader, Evidence::NoReply) => "the quorum may have no leader, or this machine may be cut off",
                (Vantage::Leader, _) => "the leader may hang, or a majority of the voters may be down",
            });
        }
        Alert::Resumed { silence, .. } => console.note(news::silence_ends(silence)),
        Alert::CannotTell => console.note(
            "this log has no regular NoOp records, so a dead leader looks the same as a quiet one; to be told of \
             it, follow the cluster itself as kafka://HOST:PORT",
        ),
    }
}

fn describe(discontinuity: &Discontinuity) -> String {
    match discontinuity {
        Discontinuity::Truncated(lost) => format!(
            "the node truncated its log: {} never took effect, and will appear again with other records",
            words::offsets(lost.start, lost.end - 1)
        ),
        Discontinuity::Skipped(lost) => format!(
            "the node no longer has {}, so what happened there is not shown",
            words::offsets(lost.start, lost.end - 1)
        ),
        Discontinuity::Replaced => "the node's log was replaced, so it is read again from its start".into(),
    }
}
