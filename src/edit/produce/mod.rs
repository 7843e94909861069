//! Appends records from JSON lines to stopped nodes.
//!
//! A line is read (`input`), completed (`fill`), encoded (`encode`), judged (`rules`) and packed (`batcher`).

mod acls;
mod batcher;
pub(super) mod bootstrap;
mod composer;
mod effects;
mod election;
mod fill;
mod input;
mod options;
mod rules;
mod template;

use std::io::BufRead;

use self::batcher::Batcher;
use self::composer::{Composer, Tally};
use self::input::Lines;
pub use self::options::Options;
pub use self::rules::{is_fatal, value_fault};
pub use self::template::template;
use super::append::{Appendable, Member};
use super::error::{EditError, Result, refuse};
use super::loading::Strictness;
use super::packer::{self, Packer};
pub use super::packer::{BATCH_RECORDS, SEGMENT_BYTES};
use super::voters::{self, Electorate};
use super::{Plan, Report, Target};
use crate::advice::nearest;
use crate::copies::EPOCH_MARGIN;
use crate::edit::format::random;
use crate::record::from_json::{encode, fault, value};
use crate::release;
use crate::release::keys;
use crate::state::{ControllerImage, Image, MIN_ISR};
use crate::sys::memory;
use crate::wire::{Epoch, Offset};
use crate::words;

pub fn plan(targets: Vec<Target>, input: impl BufRead, options: Options) -> Result<Plan> {
    let strictness = if options.unchecked { Strictness::Framed } else { Strictness::Replayable };
    let members = targets.into_iter().map(Member::as_it_is).collect::<Result<_>>()?;
    let log = Appendable::of(members, strictness, options.risks_fork)?;
    if !options.unchecked {
        log.require_no_open_transaction()?;
    }
    let (mut report, mut lines) = (log.report.clone(), Lines::new(input));
    let mut composer = composer_for(&log, options)?;
    if log.end() == Offset::ZERO && !options.with_control {
        composer.add_trusted(&voters::quorum_records(&log.quorum));
    }
    if log.replay.image().records().next().is_none() && !lines.sets_metadata_version()? {
        composer.add_trusted(&bootstrap::records(log.node(), &mut report.warnings)?);
        report.actions.push("begin with the bootstrap records that formatting chose, as a first leader would".into());
    }
    compose(&mut lines, &mut composer)?;
    if composer.tally.records == 0 {
        return match composer.tally.skipped_control {
            0 => refuse("the input holds no record", "give JSON lines with --input FILE, or on standard input"),
            _ => refuse("the input holds only control records", "add --with-control to write those"),
        };
    }
    composer.batcher.end_group();
    voters::safe_epoch(composer.batcher.packer.epoch - EPOCH_MARGIN)?;
    let formatted = bootstrap::state(log.node()).ok().flatten().unwrap_or_default();
    describe(&log, &formatted, &mut composer, &mut report);
    let patches = log.patches(&composer.batcher.packer.into_tail());
    Ok(Plan::patching("produce", report, patches, strictness))
}

fn compose(lines: &mut Lines<impl BufRead>, composer: &mut Composer) -> Result {
    /// The new records stay in memory until they are written. They and their state grow by doubling.
    const SPARE_MEMORY_FACTOR: usize = 4;
    const STEP_BYTES: usize = 4 << 20;
    let (mut line, mut checked_size) = (Vec::new(), 0);
    while lines.next(&mut line)? {
        composer.add_line(&line, lines.number).map_err(|fault| fault.on_line(lines.number))?;
        let size = composer.batcher.packer.size();
        if size < checked_size + STEP_BYTES {
            continue;
        }
        checked_size = size;
        if !memory::is_available(size * SPARE_MEMORY_FACTOR) {
            let (size, number) = (words::size(size as u64), lines.number);
            return refuse(
                format!("there is not enough memory to go on after line {number}, where the new records take {size}"),
                "allow more memory, or split the input and run the command on one part after another",
            );
        }
    }
    Ok(())
}

impl fault::Fault {
    fn on_line(self, line: usize) -> EditError {
        let place = if self.field.is_empty() { String::new() } else { format!(", field {}", self.field) };
        EditError::refused(format!("line {line}{place}: {}", self.reason), self.hint)
    }
}

fn composer_for(log: &Appendable, options: Options) -> Result<Composer> {
    let no_seed = |error| EditError::refused(error, "give --seed");
    let seed = match options.seed {
        Some(seed) => seed.to_be_bytes().to_vec(),
        None => random::uuid().map_err(no_seed)?.to_bytes().to_vec(),
    };
    let (epoch, timestamp) = (voters::safe_epoch(log.highest_epoch)?, options.timestamp.unwrap_or_else(packer::now));
    let packer = Packer::new(log.end(), epoch, timestamp, options.segment_bytes.unwrap_or(SEGMENT_BYTES))?;
    let batcher = Batcher::new(packer, options, log.highest_epoch == Epoch(0) && !options.risks_fork);
    let voters = Electorate::of(log.node(), &log.quorum).ids();
    Ok(Composer::new(log.replay.image().clone(), batcher, options, seed, voters))
}

fn describe(log: &Appendable, formatted: &Image, composer: &mut Composer, report: &mut Report) {
    if let Some(began_at) = composer.state.open_transaction() {
        report.warnings.push(format!("the transaction of offset {began_at} stays open, so Kafka will abort it"));
        composer.state.abort();
    }
    let Composer { batcher, tally, state: ControllerImage { image, observer: summary, .. }, .. } = composer;
    let (first, last, epoch) = (log.end(), batcher.packer.next_offset() - 1, batcher.packer.epoch);
    let (records, batches) =
        (words::count(last - first + 1, "record"), words::count(batcher.packer.batch_count, "batch"));
    let place = format!("{} in epoch {epoch}", words::offsets(first, last));
    report.actions.insert(0, format!("append {records} in {batches} to {}: {place}", log.labels()));
    (report.appended, report.epoch, report.changes) = (Some((first, last)), Some(epoch), summary.lines().collect());
    if batcher.has_wrapped {
        report.actions.push("put a metadata transaction around the rows that one batch cannot hold".into());
    }
    if tally.skipped_control > 0 {
        let skipped = words::count(tally.skipped_control, "control record");
        report.actions.push(format!("leave out {skipped}, which --with-control would keep"));
    }
    if tally.has_cleared_elr {
        report.actions.push(format!("clear the eligible leader replicas, as Kafka does when {MIN_ISR} changes"));
    }
    effects::describe(log.replay.image(), image, &tally.touched, report);
    let warnings = &mut report.warnings;
    if image.vendor().is_some() {
        // A vendor has keys of its own.
        tally.unknown_keys.clear();
    }
    warn_of_slips(tally, warnings);
    if batcher.has_split_unwrapped {
        warnings
            .push("the rows take several batches and no transaction is possible, so nodes see them in parts".into());
    }
    if tally.aborted_transactions > 0 {
        warnings.push(
            "Kafka can apply an aborted transaction when it replays the records after it; \
             `jq -c 'select(.transaction != \"aborted\")'` takes those out of a dump"
                .into(),
        );
    }
    if let Some((line, fault)) = tally.first_bad.take() {
        let count = words::count(tally.bad_records, "bad record");
        warnings.push(format!("{count} may stop Kafka; the first is on {}", fault.on_line(line)));
    }
    let electorate = Electorate::of(log.node(), &image.quorum);
    if image.quorum.voters.is_some() && !log.members.iter().any(|member| electorate.includes(member.node())) {
        let ids = words::join(electorate.ids(), ", ");
        warnings.push(format!("none of these directories is among the log's voters ({ids}), so none will lead"));
    }
    let (before, after) = (log.replay.image(), oldest_release(image));
    // The bootstrap records ask for nothing that formatting did not.
    let before = oldest_release(if before.features.is_empty() { formatted } else { before });
    warnings.extend(
        after
            .filter(|_| after > before)
            .map(|index| format!("the log will need Kafka {} or later", release::RELEASES[index])),
    );
}

/// Its place among the releases. `None` if no release will do.
fn oldest_release(image: &Image) -> Option<usize> {
    let supporting = release::supporting(image.features.iter().map(|(name, level)| (name.as_str(), *level)));
    release::RELEASES.iter().position(|release| supporting.contains(release))
}

/// Rows that Kafka takes without a word, though they are probably not what was meant.
fn warn_of_slips(tally: &Tally, warnings: &mut Vec<String>) {
    const NAMED: usize = 8;
    match &tally.idle_lines[..] {
        [] => {}
        [line] => warnings.push(format!("line {line} changes nothing: the state is like that already")),
        lines => warnings.push(format!("these lines change nothing: {}", words::some_of(lines, NAMED))),
    }
    for ((scope, key), line) in tally.unknown_keys.iter().take(NAMED) {
        let meant = nearest(key, keys::names(*scope)).map(|meant| format!("; did you mean {meant}?"));
        warnings.push(format!(
            "line {line} sets the unknown config key {key}, which has no effect unless a plugin reads it{}",
            meant.unwrap_or_default()
        ));
    }
    if tally.unknown_keys.len() > NAMED {
        warnings.push(format!("the rows set {} in all", words::count(tally.unknown_keys.len(), "unknown config key")));
    }
}

/// Drives the reading, completing, encoding and judging of rows.
#[cfg(any(test, fuzzing))]
pub fn fuzz(data: &[u8]) {
    let options = Options { with_control: true, unchecked: data.len().is_multiple_of(2), ..Options::default() };
    let Ok(packer) = Packer::new(Offset::ZERO, Epoch(1), crate::wire::Timestamp(0), SEGMENT_BYTES) else { return };
    let mut composer = Composer::new(
        Image::default(),
        Batcher::new(packer, options, true),
        options,
        vec![],
        vec![crate::wire::NodeId(9)],
    );
    data.split(|byte| *byte == b'\n').for_each(|line| _ = composer.add_line(line, 1));
}

#[cfg(test)]
mod tests {
    #[test]
    fn mangled_rows_never_panic() {
        // Deriving keys from a password is slow by design.
        let rows = super::template("all").unwrap().join("\n").replace("password", "salt");
        let mut rng = fastrand::Rng::with_seed(7);
        for _ in 0..300 {
            let mut bytes = rows.clone().into_bytes();
            for _ in 0..rng.usize(1..30) {
                let (from, to) = (rng.usize(..bytes.len()), rng.usize(..bytes.len()));
                bytes[to] = if bytes[to].is_ascii_digit() { b"-0123456789"[from % 11] } else { bytes[from] };
            }
            super::fuzz(&bytes[..bytes.len() - rng.usize(..2)]);
        }
    }
}
