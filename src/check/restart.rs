//! Loads and replays as Kafka will at its next start: from the newest snapshot whatever its state, and across any gap.

use std::ops::ControlFlow::{self, Break, Continue};

use super::{AtStart, Finding};
use crate::copies::Survey;
use crate::files::ReadError;
use crate::log::batch::{MAGIC, MAGIC_POSITION};
use crate::log::{Batch, Damage, DamageKind, Entry, Mark, Snapshot};
use crate::state::{ControllerImage, Rejection};
use crate::wire::Offset;

/// A record that does not fit the state that Kafka will have.
pub struct Misfit {
    /// `None` for a record of the snapshot.
    offset: Option<Offset>,
    rejection: Rejection,
}

impl Misfit {
    /// Adds it as the consequence of `finding`.
    pub fn explain(&self, finding: Finding, survey: &Survey<'_>) -> Finding {
        let record = self.offset.map_or("a record of the snapshot".into(), |offset| format!("offset {offset}"));
        let why = format!("{record}, which then does not fit: {}", self.rejection);
        match stops_controller(&self.rejection) && !survey.is_only_broker() {
            true => finding.predict(AtStart::Refuses, format!("Kafka exits at {why}")),
            false => finding.unsure(format!("Kafka may fail at {why}")),
        }
    }
}

/// Whether real Kafka has been seen to exit on it.
pub fn stops_controller(rejection: &Rejection) -> bool {
    use Rejection::*;
    !matches!(rejection, UnknownController(_) | UnknownTopicName(_) | DuplicateAcl(_) | NeverApplied(_))
}

/// What Kafka makes of a snapshot.
pub enum Loading {
    Refused,
    /// All of it, or without a word the batches before one that reaches past the file's end.
    Loaded(Box<Restart>),
}

#[derive(Default)]
pub struct Restart {
    pub state: ControllerImage,
    misfit: Option<Misfit>,
}

pub fn load(snapshot: &Snapshot) -> Result<Loading, ReadError> {
    let (mut restart, mut stop) = (Restart::default(), None);
    snapshot.scan(|entry| match entry {
        Entry::Batch { batch, .. } => restart.apply(&batch, None),
        Entry::Damage(damage) if is_unnoticed(&damage) => Continue(()),
        Entry::Damage(damage) => {
            stop = Some(damage);
            Break(())
        }
    })?;
    Ok(match stop {
        Some(damage) if !looks_like_the_end(snapshot, &damage)? => Loading::Refused,
        _ => Loading::Loaded(Box::new(restart)),
    })
}

fn is_unnoticed(damage: &Damage) -> bool {
    use DamageKind::*;
    // A gap at the very start has taken the header.
    matches!(damage.kind, BadOffset { .. } | OffsetsGoBack | EpochGoesBack { .. } | NoFooter)
        || damage.kind == Gap && damage.position > 0
}

fn looks_like_the_end(snapshot: &Snapshot, damage: &Damage) -> Result<bool, ReadError> {
    let contents = snapshot.file.contents()?;
    let rest = contents.get(damage.position as usize..).unwrap_or_default();
    let has_magic = rest.get(MAGIC_POSITION).is_none_or(|magic| *magic <= MAGIC);
    let is_cut = damage.kind == DamageKind::TornTail || Batch::declared_size(rest).is_some_and(|it| it > rest.len());
    Ok(damage.position > 0 && has_magic && is_cut)
}

/// Only damage calls for this second replay.
pub fn first_misfit(survey: &Survey<'_>) -> Result<Option<Misfit>, ReadError> {
    match survey.node.log.snapshots.last().map(load).transpose()? {
        None => Restart::default().first_misfit(survey),
        Some(Loading::Loaded(restart)) => restart.first_misfit(survey),
        Some(Loading::Refused) => Ok(None),
    }
}

impl Restart {
    /// Goes on with the log after the newest snapshot.
    pub fn first_misfit(mut self, survey: &Survey<'_>) -> Result<Option<Misfit>, ReadError> {
        let (log, covered) = (&survey.node.log, survey.covered());
        log.scan(log.place_before(covered), |entry| match entry {
            Entry::Batch { batch, .. } if !survey.keeps(batch.base_offset) => Break(()),
            Entry::Batch { batch, .. } if batch.last_offset() >= covered => self.apply(&batch, Some(covered)),
            _ => Continue(()),
        })?;
        Ok(self.misfit)
    }

    /// `from` is the first offset wanted of a log's batch, and `None` for a snapshot's.
    fn apply(&mut self, batch: &Batch<'_>, from: Option<Offset>) -> ControlFlow<()> {
        // Records that cannot be decoded have findings of their own.
        let _ = batch.for_each_record(|raw| {
            let is_wanted = Some(raw.offset) >= from && self.misfit.is_none();
            let Some(Ok(decoded)) = is_wanted.then(|| raw.decode()) else { return };
            let outcome = self.state.apply(&decoded.record, Mark::within(batch, raw.offset));
            self.misfit = outcome.err().map(|rejection| Misfit { offset: from.and(Some(raw.offset)), rejection });
        });
        if self.misfit.is_some() { Break(()) } else { Continue(()) }
    }
}
