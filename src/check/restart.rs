//! Replays as Kafka will at its next start: from the newest snapshot whatever its state, and across any gap.

use std::ops::ControlFlow::{Break, Continue};

use super::survey::Survey;
use super::{AtStart, Finding};
use crate::record::Record;
use crate::state::{Focus, Image, Rejection, restore};
use crate::storage::{Entry, Mark, StorageError};
use crate::wire::Offset;

/// A record that does not fit the state that Kafka will have.
pub struct Misfit {
    offset: Offset,
    rejection: Rejection,
}

impl Misfit {
    /// Adds it as the consequence of `finding`.
    pub fn explain(&self, finding: Finding, survey: &Survey<'_>) -> Finding {
        match stops_controller(&self.rejection) && !survey.is_only_broker() {
            true => finding.predict(
                AtStart::Refuses,
                format!("Kafka exits at offset {}, which then does not fit: {}", self.offset, self.rejection),
            ),
            false => finding,
        }
    }
}

/// Whether real Kafka has been seen to exit on it.
pub fn stops_controller(rejection: &Rejection) -> bool {
    use Rejection::*;
    matches!(
        rejection,
        UnknownBroker(_)
            | WrongBrokerEpoch { .. }
            | UnknownTopicId(_)
            | UnknownPartition { .. }
            | DuplicateTopic { .. }
            | UnknownAcl(_)
            | DuplicateAcl(_)
            | ProducerIdsGoBack { .. }
            | NestedTransaction { .. }
            | NoTransaction
    )
}

/// Only damage calls for this second replay.
pub fn first_misfit(survey: &Survey<'_>) -> Result<Option<Misfit>, StorageError> {
    let (log, covered) = (&survey.node.log, survey.covered());
    let newest = log.snapshots.last().map(|snapshot| restore(snapshot, &Focus::default())).transpose()?;
    let mut image = newest.map(|(image, _)| image).unwrap_or_default();
    // A controller applies a transaction's records at once, and reverts if it is aborted.
    let mut before_transaction: Option<Image> = None;
    let mut misfit = None;
    log.scan(log.place_before(covered), |entry| {
        let Entry::Batch { batch, .. } = entry else { return Continue(()) };
        if !survey.keeps(batch.base_offset) || misfit.is_some() {
            return Break(());
        }
        let _ = batch.for_each_record(|raw| {
            let Some(Ok(decoded)) = (raw.offset >= covered && misfit.is_none()).then(|| raw.decode()) else { return };
            let outcome = match decoded.record {
                Record::BeginTransaction(_) => {
                    before_transaction = Some(image.clone());
                    Ok(())
                }
                Record::EndTransaction(_) => before_transaction.take().map(drop).ok_or(Rejection::NoTransaction),
                Record::AbortTransaction(_) => {
                    before_transaction.take().map(|before| image = before).ok_or(Rejection::NoTransaction)
                }
                record => image.apply(&record, Mark::within(&batch, raw.offset), &mut ()),
            };
            misfit = outcome.err().map(|rejection| Misfit { offset: raw.offset, rejection });
        });
        Continue(())
    })?;
    Ok(misfit)
}
