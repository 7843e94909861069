//! Builds an image from a snapshot.

use std::ops::ControlFlow::Continue;

use super::transaction::Loader;
use super::{Focus, Image, Problem, Problems};
use crate::files::ReadError;
use crate::log::{Entry, Mark, Snapshot};

/// As much of the snapshot's state as can be read, and what stood in the way.
pub fn restore(snapshot: &Snapshot, focus: &Focus) -> Result<(Image, Problems), ReadError> {
    let mut loader = Loader { image: Image::focused(focus.clone()), transaction: None };
    let (mut problems, mut found) = (Problems::default(), Vec::new());
    snapshot.scan(|entry| {
        match entry {
            Entry::Damage(damage) => found.push(Problem::Damage(*damage)),
            Entry::Batch { batch, place, file } => {
                let read = batch.for_each_record(|raw| {
                    loader.apply(raw, Mark::within(&batch, raw.offset), file, place, &mut (), &mut found)
                });
                found.extend(read.err().map(|fault| Problem::bad_records(file, place, &batch, fault)));
            }
        }
        found.drain(..).for_each(|problem| _ = problems.add(&problem));
        Continue(())
    })?;
    Ok((dated(loader.image, snapshot)?, problems))
}

/// The offsets and times of a snapshot's records say nothing of when things happened. Only its header gives a time.
pub(super) fn dated(mut image: Image, snapshot: &Snapshot) -> Result<Image, ReadError> {
    image.restored_from = snapshot.timestamp()?;
    image.brokers.values_mut().for_each(|broker| broker.since = None);
    image.controllers.values_mut().for_each(|controller| controller.since = None);
    Ok(image)
}
