//! Copies the committed log from the leader into a directory, or into memory.

mod copy;
mod destination;
mod directory;
mod history;
mod leader;
mod memory;
mod source;
mod store;

use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use self::copy::{Committed, Copy, Fingerprint};
use self::directory::Directory;
use self::leader::{Content, Leader, Page, Session, Wanted};
pub use self::source::read_cluster;
use self::store::Store;
use super::client::Backoff;
use super::{Address, Client, LiveError};
use crate::log::{Batch, Log, SnapshotId};
use crate::wire::{Epoch, NodeId, Offset};

/// How often a follower that wants a snapshot asks for one.
const SNAPSHOT_INTERVAL: Duration = Duration::from_secs(60);
const SNAPSHOT_TRIES: usize = 10;

/// What happens along the way.
pub enum Event {
    Resumed {
        offset: Offset,
    },
    NewLeader {
        id: NodeId,
        epoch: Epoch,
        address: Option<Address>,
    },
    /// The copy has come this far through these offsets.
    Copied {
        end: Offset,
        of: Range<Offset>,
    },
    Snapshot {
        bytes: u64,
        size: u64,
    },
    /// The leader no longer has these offsets, so the copy starts anew after them.
    Missed(Range<Offset>),
    CaughtUp {
        end: Offset,
        log: Box<Log>,
    },
    /// The leader has answered a follower, with or without new records.
    Answered,
    /// A follower has found no leader, and keeps trying.
    Waiting(LiveError),
}

pub type Report = Box<dyn FnMut(Event) + Send>;

pub struct Fetcher<S> {
    leader: Leader,
    copy: Copy<S>,
    report: Report,
    /// The session in which the leader's log was last seen to continue the copy.
    verified: Session,
    is_verified: bool,
    high_watermark: Offset,
    fetched_bytes: u64,
}

/// How a copy stands.
pub struct Summary {
    pub cluster_id: String,
    pub leader: NodeId,
    pub leader_epoch: Epoch,
    /// The highest that was seen, or -1.
    pub high_watermark: Offset,
    pub end_offset: Offset,
    /// By this run.
    pub fetched_bytes: u64,
    pub log: Log,
}

impl Fetcher<Directory> {
    /// Nothing is written until a leader has served us.
    pub fn start(
        client: Client,
        into: &Path,
        cluster_id: Option<String>,
        mut report: Report,
    ) -> Result<Self, LiveError> {
        let earlier = destination::inspect(into)?;
        if let Some((earlier, given)) =
            earlier.as_ref().zip(cluster_id.as_ref()).filter(|(earlier, given)| earlier != given)
        {
            let problem = format!("is a copy of cluster {earlier}, not of {given}");
            return Err(LiveError::BadDestination { path: into.to_owned(), problem });
        }
        let (mut leader, session) = Leader::find(client, cluster_id.or(earlier))?;
        let cluster_id = match leader.cluster_id.clone() {
            Some(known) => known,
            None => leader.introduce()?.map_err(LiveError::NoClusterId)?,
        };
        let copy = Copy::open(into, &cluster_id)?;
        if copy.end.epoch > session.epoch {
            let (theirs, ours) = (session.epoch, copy.end.epoch);
            return Err(LiveError::Diverged(format!("the leader is at epoch {theirs}, and the copy at epoch {ours}")));
        }
        leader.cluster_id = Some(cluster_id);
        if copy.end.end_offset > Offset::ZERO {
            report(Event::Resumed { offset: copy.end.end_offset });
        }
        Ok(Self::new(leader, session, copy, report))
    }
}

impl<S: Store> Fetcher<S> {
    fn new(mut leader: Leader, session: Session, copy: Copy<S>, report: Report) -> Self {
        leader.client.persists = true;
        Self {
            leader,
            copy,
            report,
            verified: session,
            is_verified: false,
            high_watermark: Offset::UNKNOWN,
            fetched_bytes: 0,
        }
    }

    /// Copies all that is committed now, and then the newest snapshot if the copy wants one.
    pub fn catch_up(&mut self) -> Result<(), LiveError> {
        // Another try is needed only if a snapshot is written, or the leader changes, just then.
        for _ in 0..SNAPSHOT_TRIES {
            self.copy_committed()?;
            let Some(newest) = self.wanted_snapshot()? else { return Ok(()) };
            if newest.end_offset <= self.copy.end.end_offset && self.download(newest)? {
                return Ok(());
            }
        }
        Err(LiveError::NoSnapshot)
    }

    /// Keeps copying until it is stopped, or meets something that waiting cannot cure.
    pub fn follow(&mut self) -> Result<(), LiveError> {
        let mut is_news = true;
        loop {
            let outcome = self.catch_up().and_then(|()| {
                if std::mem::take(&mut is_news) {
                    let log = Box::new(self.copy.store.log()?);
                    (self.report)(Event::CaughtUp { end: self.copy.end.end_offset, log });
                }
                self.keep_up(SNAPSHOT_INTERVAL)
            });
            match outcome {
                Ok(()) => {}
                Err(LiveError::Interrupted) => return Ok(()),
                Err(error) if error.may_pass() => {
                    is_news = true;
                    (self.report)(Event::Waiting(error));
                }
                Err(error) => return Err(error),
            }
        }
    }

    pub fn summary(&self) -> Result<Summary, LiveError> {
        Ok(Summary {
            cluster_id: self.leader.cluster_id.clone().unwrap_or_default(),
            leader: self.verified.leader,
            leader_epoch: self.verified.epoch,
            high_watermark: self.high_watermark,
            end_offset: self.copy.end.end_offset,
            fetched_bytes: self.fetched_bytes,
            log: self.copy.store.log()?,
        })
    }

    fn copy_committed(&mut self) -> Result<(), LiveError> {
        let (patience, mut pause) = (self.leader.client.settings.patience, Backoff::default());
        let (mut progressed, mut start, mut goal) = (Instant::now(), None, None);
        while goal.is_none_or(|goal| self.copy.end.end_offset < goal) {
            let before = self.copy.end;
            if let Some(high_watermark) = self.step()?.filter(|high_watermark| *high_watermark >= Offset::ZERO) {
                let of = *start.get_or_insert(before.end_offset)..*goal.get_or_insert(high_watermark);
                (self.report)(Event::Copied { end: self.copy.end.end_offset, of });
            }
            if self.copy.end != before || goal.is_some_and(|goal| before.end_offset >= goal) {
                (progressed, pause) = (Instant::now(), Backoff::default());
            } else if progressed.elapsed() >= patience {
                return Err(LiveError::Stalled { waited: patience, end: before.end_offset });
            } else {
                pause.sleep();
            }
        }
        Ok(())
    }

    /// Returns after `time`, or when the leader changes or the copy starts over.
    fn keep_up(&mut self, time: Duration) -> Result<(), LiveError> {
        let (started, mut pause) = (Instant::now(), Backoff::default());
        while started.elapsed() < time {
            let (before, asked) = (self.copy.end, Instant::now());
            if self.step()?.is_none() {
                break;
            }
            (self.report)(Event::Answered);
            // While the leader has uncommitted records it answers at once, and must not be hammered.
            if self.copy.end == before { pause.sleep_since(asked) } else { pause = Backoff::default() }
        }
        Ok(())
    }

    /// Makes one request's worth of progress. Returns the high watermark if the reply continued the copy.
    fn step(&mut self) -> Result<Option<Offset>, LiveError> {
        if !self.is_verified {
            self.verify()?;
        }
        let end = self.copy.end;
        let wanted = Wanted::page(end.end_offset).waiting_if(end.end_offset == self.high_watermark);
        let mut page = self.leader.fetch(wanted)?;
        // At the very start of its log, the leader insists on the epoch of its earliest snapshot.
        if let Content::Snapshot(newest) = page.content
            && end.end_offset > Offset::ZERO
            && end.end_offset == page.log_start
        {
            let epoch = self.earliest_epoch(newest)?;
            page = self.leader.fetch(wanted.after_epoch(epoch))?;
        }
        if page.session != self.verified {
            self.is_verified = false;
            return Ok(None);
        }
        match &page.content {
            Content::Batches(bytes) => return self.keep(bytes, &page).map(|()| Some(page.high_watermark)),
            Content::Snapshot(newest) if end.end_offset == Offset::ZERO || end.end_offset < page.log_start => {
                self.start_over(*newest, page.log_start)?;
            }
            Content::Snapshot(_) => return Err(self.differs()),
            Content::EndsAt(theirs) => {
                let ours = end.end_offset;
                return Err(LiveError::Diverged(format!("it ends before offset {theirs}, and the copy before {ours}")));
            }
        }
        Ok(None)
    }

    fn keep(&mut self, bytes: &[u8], page: &Page) -> Result<(), LiveError> {
        self.high_watermark = self.high_watermark.max(page.high_watermark);
        let committed = Committed::find(bytes, self.copy.end, page.high_watermark, page.session.epoch);
        self.copy.append(&committed)?;
        self.fetched_bytes += committed.bytes.len() as u64;
        let part = format!("log at offset {}", self.copy.end.end_offset);
        committed.fault.map_or(Ok(()), |reason| Err(LiveError::LeaderDamaged { part, reason }))
    }

    /// Fetches the copy's last batch again. Raft's own test, by offset and epoch, would pass a cluster that was
    /// formatted anew under the same id.
    fn verify(&mut self) -> Result<(), LiveError> {
        // Without the permission for this, we make do with the addresses that were given and those of redirects.
        let _ = self.leader.introduce()?;
        let page = self.leader.fetch(Wanted::glimpse((self.copy.end.end_offset - 1).max(Offset::ZERO)))?;
        if let (Some(ours), Content::Batches(bytes)) = (self.copy.last_batch, &page.content)
            && Batch::at_start_of(bytes).is_some_and(|theirs| Fingerprint::of(&theirs) != ours)
        {
            return Err(self.differs());
        }
        let Session { leader: id, epoch, .. } = page.session;
        if self.high_watermark < Offset::ZERO || epoch != self.verified.epoch {
            (self.report)(Event::NewLeader { id, epoch, address: self.leader.client.address().cloned() });
        }
        (self.verified, self.is_verified) = (page.session, true);
        Ok(())
    }

    fn differs(&self) -> LiveError {
        LiveError::Diverged(format!("they differ at offset {}", self.copy.end.end_offset - 1))
    }

    fn wanted_snapshot(&mut self) -> Result<Option<SnapshotId>, LiveError> {
        if !self.copy.wants_snapshot() {
            return Ok(None);
        }
        Ok(match self.leader.fetch(Wanted::glimpse(Offset::ZERO))?.content {
            Content::Snapshot(newest) => Some(newest),
            _ => None,
        })
    }
}

/// Drives the check of a reply's batches.
#[cfg(any(test, fuzzing))]
pub fn fuzz(data: &[u8]) {
    Committed::find(data, SnapshotId { end_offset: Offset::ZERO, epoch: Epoch(0) }, Offset::MAX, Epoch(i32::MAX));
}
