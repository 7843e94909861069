//! Which records `dump` and `stats` read.

use std::ops::ControlFlow;

use crate::cli::{Console, Outcome};
use crate::log::{Access, DamageKind, Entry, Log, Segment};
use crate::wire::Offset;

/// The log whose records to list. For a lone checkpoint that is the file's own batches, counted from 0.
pub fn records_of(log: Log, console: &mut Console) -> Outcome<Log> {
    let [snapshot] = &*log.snapshots else { return Ok(log) };
    if log.is_whole || !log.segments.is_empty() {
        return Ok(log);
    }
    snapshot.scan(|entry| {
        if let Entry::Damage(damage) = entry
            && matches!(damage.kind, DamageKind::NoHeader | DamageKind::NoFooter)
        {
            console.error(damage);
        }
        ControlFlow::Continue(())
    })?;
    Ok(Log::of_segment(Segment { base_offset: Offset::ZERO, file: snapshot.file.clone() }, Access::STOPPED))
}
