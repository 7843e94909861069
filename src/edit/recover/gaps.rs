//! Pads the gaps in a log's offsets. Kafka skips a gap and keeps what follows, so a cut there would lose more.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::copy::VettedCopy;
use super::layout::Layout;
use super::losses::PLACES_NAMED;
use super::mend::{Goal, longest};
use super::merge::Merged;
use crate::advice::CommandLine;
use crate::copies::SurveyedLog;
use crate::copies::runs::{self, Run};
use crate::edit::Report;
use crate::edit::error::{Result, refuse};
use crate::edit::loading::Strictness;
use crate::edit::packer::{Packer, SEGMENT_BYTES};
use crate::files::SourceFile;
use crate::log::{Access, DamageKind, Log, Segment};
use crate::record::metadata::NoOp;
use crate::record::{Record, Versioned};
use crate::wire::{Offset, Timestamp};
use crate::words;

/// So many missing offsets more likely come from a wrong offset than from lost segments.
const MOST_PADDED: i64 = 50_000_000;

struct Gap {
    offsets: Range<Offset>,
    padding: Vec<Run>,
}

/// The log that goes on past `layout` once its gaps are padded. `merged` gets the padding.
pub fn across_gaps(
    own: &VettedCopy,
    merged: &mut Merged<'_>,
    layout: &Layout,
    goal: Goal,
    report: &mut Report,
) -> Result<Option<Layout>> {
    // With other voters about, the first gap already decides.
    let most = if goal.is_only_voter { usize::MAX } else { 1 };
    let gaps = gaps_after(own, &merged.survey, layout.end, most)?;
    let unpadded = merged.survey.runs.clone();

    // If what follows a gap does not fit the state without the lost records, Kafka would not start at all.
    // Each try is a whole replay, so the first such gap is found by halving.
    let (mut fitting, mut unfitting, mut longer) = (0, gaps.len() + 1, None);
    while fitting + 1 < unfitting {
        let count = (fitting + unfitting).div_ceil(2);
        merged.survey.runs = padded(&unpadded, &gaps[..count]);
        let tried = longest(own, merged, Offset::MAX)?;
        if SurveyedLog::of(&tried.preview()?)?.load(Strictness::Replayable)?.is_ok() {
            (fitting, longer) = (count, Some(tried));
        } else {
            unfitting = count;
        }
    }
    let gaps = &gaps[..fitting];
    merged.survey.runs = padded(&unpadded, gaps);

    let Some(first) = gaps.first() else { return Ok(None) };
    if !goal.is_only_voter {
        return refuse_to_differ(own, &first.offsets);
    }
    describe(gaps, report);
    Ok(longer)
}

/// The gaps that follow each other from `end` on, up to the first hole that is something else.
fn gaps_after(own: &VettedCopy, survey: &SurveyedLog, end: Offset, most: usize) -> Result<Vec<Gap>> {
    let damage = &own.survey.damage;
    let skipped = damage.iter().filter(|it| it.kind == DamageKind::Gap);
    let resumptions: BTreeMap<Offset, Option<Offset>> = skipped.map(|it| (it.offset, it.resumes_at)).collect();
    let unreadable: BTreeSet<Offset> = damage.iter().filter(|it| it.length > 0).map(|it| it.offset).collect();

    let (mut gaps, mut due, mut padded_count) = (Vec::new(), end, 0_i64);
    for next in survey.runs.iter().filter(|run| run.offsets.start > end) {
        let offsets = std::mem::replace(&mut due, next.offsets.end)..next.offsets.start;
        if offsets.is_empty() {
            continue;
        }
        padded_count = padded_count.saturating_add(offsets.end - offsets.start);
        let resumes_at = resumptions.range(..offsets.end).next_back().and_then(|(_, resumes_at)| *resumes_at);
        // Kafka cuts at bytes that it cannot read, whatever gap follows them.
        let is_skipped = resumes_at >= Some(offsets.end) && unreadable.range(offsets.clone()).next().is_none();
        if !is_skipped || padded_count > MOST_PADDED || gaps.len() == most {
            break;
        }
        let Some(epoch) = survey.epoch_before(offsets.start) else { break };
        let timestamp = runs::batches(&next.bytes()?).next().map_or(Timestamp(0), |batch| batch.max_timestamp());
        let mut packer = Packer::new(offsets.start, epoch, timestamp, SEGMENT_BYTES)?;
        packer.push_all((0..offsets.end - offsets.start).map(|_| Versioned::new(Record::NoOp(NoOp::default()), 0)));
        let file = SourceFile::in_memory("padding".into(), packer.into_bytes());
        let log = Log::of_segment(Segment { base_offset: offsets.start, file }, Access::STOPPED);
        gaps.push(Gap { offsets, padding: SurveyedLog::of(&log)?.runs });
    }
    Ok(gaps)
}

fn padded(runs: &[Run], gaps: &[Gap]) -> Vec<Run> {
    let mut all: Vec<Run> = runs.iter().chain(gaps.iter().flat_map(|gap| &gap.padding)).cloned().collect();
    all.sort_by_key(|run| run.offsets.start);
    all
}

fn refuse_to_differ<T>(own: &VettedCopy, gap: &Range<Offset>) -> Result<T> {
    let offsets = words::offsets(gap.start, gap.end - 1);
    let command = CommandLine::kraftlog("recover log").path(&own.node.path).fixed("--from-copy OTHER");
    refuse(
        format!("{} lacks {offsets}; Kafka would skip them and so differ from its peers", own.node.label()),
        format!(
            "take them from another node with `{command}`, or add `--cut-at {}` and let a living quorum refill the rest",
            gap.start
        ),
    )
}

fn describe(gaps: &[Gap], report: &mut Report) {
    let (named, rest) = gaps.split_at(gaps.len().min(PLACES_NAMED));
    for gap in named {
        let offsets = words::offsets(gap.offsets.start, gap.offsets.end - 1);
        report
            .actions
            .push(format!("pad the gap at {offsets} with no-ops, and keep the records after it, as Kafka would"));
        report.lose_committed(format!("{offsets}, which no copy given holds; what they did is unknown"));
    }
    if let Some(next) = rest.first() {
        let more = format!("{} from offset {} on", words::count(rest.len(), "more gap"), next.offsets.start);
        report.actions.push(format!("pad {more} in the same way"));
        report.lose_committed(format!("the records of {more}; what they did is unknown"));
    }
    report
        .warnings
        .push("a broker may still hold the gap's records: look there first, and give it to --from-copy".into());
    report.next_steps.push("Move __cluster_metadata-0 aside on every broker, since its copy now differs.".into());
}
