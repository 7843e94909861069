//! Works out what one partition's folder holds.

use std::ops::ControlFlow;

use super::batches::{Checks, Step};
use super::epochs::{self, ListedEpochs};
use super::producers::{decode_snapshot, snapshot_offset_in};
use super::scan::{Edges, Stretch};
use super::segment::{Segment, walk};
use super::{Depth, FolderProblem, PartitionFolder, PartitionLog};
use crate::files::{Folder, ReadError, Skipped, SourceFile};
use crate::log::{names, topic_id};
use crate::wire::PartitionOffset;

/// More damaged places than this tell nobody more.
const DAMAGE_LISTED: usize = 10;

/// What the log directory around a folder says of it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Surroundings {
    pub log_start: Option<PartitionOffset>,
    pub recovery_point: Option<PartitionOffset>,
    /// Whether Kafka will check the segments from the recovery point on before it serves them.
    pub needs_recovery: bool,
}

/// Where the knowledge of a folder's batches comes from.
pub enum Batches {
    Read(Depth),
    /// Every segment was scanned as its archive went by.
    Scanned(Vec<Stretch>),
}

/// Fills in `folder`, whose place is already known, from its `files`.
pub fn read_folder(
    folder: &mut PartitionFolder,
    files: &Folder,
    surroundings: Surroundings,
    batches: Batches,
) -> Result<(), ReadError> {
    let is_segment = |skipped: &&Skipped| skipped.path.extension() == Some("log".as_ref());
    if let Some(skipped) = files.skipped.iter().find(is_segment) {
        return Err(skipped.clone().into());
    }
    let segments = Segment::all_in(files);
    folder.bytes = segments.iter().map(|segment| segment.file.size).sum();
    let problems = &mut folder.problems;
    folder.topic_id = side_file(files.file(names::PARTITION_METADATA), problems, |bytes| {
        topic_id(bytes).ok_or_else(|| "it names no topic id".into())
    });
    let listed = side_file(files.file(names::LEADER_EPOCH_CHECKPOINT), problems, ListedEpochs::parse);
    let snapshot = files.files.iter().rfind(|file| snapshot_offset_in(file.name()).is_some());
    let snapshot_producer_id = side_file(snapshot, problems, |bytes| {
        Ok(decode_snapshot(bytes)?.producers.iter().map(|producer| producer.id).max())
    });
    let mut reading = Reading {
        segments,
        surroundings,
        is_running: folder.is_running,
        listed: listed.unwrap_or_default(),
        snapshot_offset: snapshot.and_then(|file| snapshot_offset_in(file.name())),
    };
    let stretches = match batches {
        Batches::Scanned(stretches) => stretches,
        Batches::Read(Depth::Whole) => reading.scan_whole()?,
        Batches::Read(Depth::Ends) => match reading.scan_ends()? {
            Some(stretches) => stretches,
            None => reading.scan_whole()?,
        },
    };
    let mut log = reading.conclude(&stretches, problems);
    log.highest_producer_id = log.highest_producer_id.max(snapshot_producer_id.flatten());
    folder.log = Some(log);
    Ok(())
}

fn side_file<T>(
    file: Option<&SourceFile>,
    problems: &mut Vec<FolderProblem>,
    parse: impl FnOnce(&[u8]) -> Result<T, String>,
) -> Option<T> {
    let file = file?;
    match file.read_small().map_err(|error| error.to_string()).and_then(|bytes| parse(&bytes)) {
        Ok(value) => Some(value),
        Err(reason) => {
            problems.push(FolderProblem::BadSideFile { file: file.name().to_owned(), reason });
            None
        }
    }
}

struct Reading<'a> {
    segments: Vec<Segment<'a>>,
    surroundings: Surroundings,
    is_running: bool,
    listed: ListedEpochs,
    snapshot_offset: Option<PartitionOffset>,
}

impl Reading<'_> {
    fn first_base(&self) -> PartitionOffset {
        self.segments.first().map(|segment| segment.base_offset).unwrap_or_default()
    }

    fn log_start(&self) -> PartitionOffset {
        self.first_base().max(self.surroundings.log_start.unwrap_or_default())
    }

    fn quick_checks(&self) -> Checks {
        if self.surroundings.needs_recovery { Checks::UntilZeros } else { Checks::Quick }
    }

    fn scan_whole(&mut self) -> Result<Vec<Stretch>, ReadError> {
        let mut stretches = Vec::new();
        for segment in &mut self.segments {
            stretches.extend(segment.scan_whole()?);
            segment.close();
        }
        Ok(stretches)
    }

    /// Reads the log's last batches, its first, and those around the start of its last epoch.
    ///
    /// `None` if they are damaged or disagree with the side files, so that only the whole log can tell.
    fn scan_ends(&mut self) -> Result<Option<Vec<Stretch>>, ReadError> {
        let checks = self.quick_checks();
        let mut tail = Vec::new();
        let mut earlier = self.segments.iter().filter(|segment| segment.file.size > 0);
        let mut is_whole = true;
        while !tail.iter().any(Stretch::has_batch)
            && let Some(segment) = earlier.next_back()
        {
            tail.splice(..0, segment.scan_end(checks)?);
            is_whole &= segment.is_small();
        }
        if is_whole && earlier.next().is_none() {
            return Ok(Some(tail));
        }
        if tail.iter().any(|stretch| stretch.bad.is_some_and(|bad| !bad.is_torn)) {
            return Ok(None);
        }
        let Some(first_of_tail) = tail.iter().find_map(|stretch| stretch.edges.0.first().copied()) else {
            return Ok(Some(tail));
        };

        let mut samples = Stretch::new(self.first_base());
        let mut places = vec![(self.first_base(), self.first_base())];
        if let [.., _, (_, start)] = epochs::as_listed(&self.listed, first_of_tail.end_offset)[..] {
            places.push((start - 1, start));
        }
        for (from, until) in places {
            if !self.sample(from, until, first_of_tail.base_offset, &mut samples.edges)? {
                return Ok(None);
            }
        }
        tail.insert(0, samples);

        let edges = edges_of(&tail);
        let has_one_epoch = edges.0.iter().all(|batch| batch.epoch == first_of_tail.epoch);
        let is_settled =
            epochs::agree(&self.listed, &edges, self.log_start()) || self.listed.0.is_empty() && has_one_epoch;
        Ok(is_settled.then_some(tail))
    }

    /// Adds the batches from the one with `from` to the one with `until`, as far as they precede `limit`.
    ///
    /// Returns false if it meets damage.
    fn sample(
        &mut self,
        from: PartitionOffset,
        until: PartitionOffset,
        limit: PartitionOffset,
        edges: &mut Edges,
    ) -> Result<bool, ReadError> {
        let mut is_sound = true;
        walk(&mut self.segments, from, Checks::Quick, |step| {
            let Step::Batch(batch) = step else {
                is_sound = false;
                return ControlFlow::Break(());
            };
            let is_new = edges.0.last().is_none_or(|last| last.base_offset < batch.header.base_offset);
            if is_new && batch.header.base_offset < limit {
                edges.push(batch.header);
            }
            if batch.header.end_offset > until { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(is_sound)
    }

    fn conclude(&self, stretches: &[Stretch], problems: &mut Vec<FolderProblem>) -> PartitionLog {
        let cut = stretches.iter().position(|stretch| stretch.bad.is_some() && self.is_checked_at_start(stretch));
        let kept = cut.map_or(stretches, |cut| &stretches[..=cut]);
        let edges = edges_of(kept);
        let last = edges.0.last();
        // A segment that has just been rolled is empty, and its name is the log's end.
        let last_base = match cut {
            Some(cut) => stretches[cut].segment_base,
            None => self.segments.last().map(|segment| segment.base_offset).unwrap_or_default(),
        };
        let end_offset = last.map_or(last_base, |batch| batch.end_offset.max(last_base));
        let start_offset = self.log_start().min(end_offset);

        let is_listed = epochs::agree(&self.listed, &edges, start_offset);
        let epochs =
            if is_listed { epochs::as_listed(&self.listed, end_offset) } else { epochs::as_in_batches(&edges) };
        let every_batch = || stretches.iter().flat_map(|stretch| &stretch.edges.0);
        let batch_epochs = every_batch().filter(|batch| batch.has_epoch()).map(|batch| batch.epoch);

        problems.extend(self.damage(stretches, cut));
        problems.extend(epochs::first_step_back(&epochs).map(|offset| FolderProblem::EpochGoesBack { offset }));
        if self.segments.is_empty() {
            problems.push(FolderProblem::NoSegment);
        }
        // A running broker's side files are a moment ahead of its log, or behind it.
        if !self.is_running {
            if !is_listed {
                problems.push(FolderProblem::StaleEpochs);
            }
            let reached = self.surroundings.recovery_point.max(self.snapshot_offset);
            let readable_end = every_batch().next_back().map_or(end_offset, |batch| batch.end_offset.max(end_offset));
            if let Some(once_ended_at) = reached.filter(|reached| *reached > readable_end) {
                problems.push(FolderProblem::EndsEarly { once_ended_at });
            }
        }
        PartitionLog {
            start_offset,
            end_offset,
            last_epoch: last.filter(|batch| batch.has_epoch()).map(|batch| batch.epoch),
            highest_epoch: batch_epochs.chain(self.listed.0.iter().map(|(epoch, _)| *epoch)).max(),
            epochs,
            highest_producer_id: (stretches.iter().filter_map(|stretch| stretch.highest_producer_id))
                .chain(every_batch().map(|batch| batch.producer_id).filter(|id| *id >= 0))
                .max(),
            looks_tiered: self.looks_tiered(),
            last_timestamp: last.map(|batch| batch.timestamp).filter(|time| time.0 >= 0),
            landmarks: edges.landmarks(),
        }
    }

    /// Whether Kafka checks this stretch's segment when it starts, and ends the log at the first bad byte in it.
    fn is_checked_at_start(&self, stretch: &Stretch) -> bool {
        let next = self.segments.partition_point(|segment| segment.base_offset <= stretch.segment_base);
        let recovery_point = self.surroundings.recovery_point.unwrap_or_default();
        match self.segments.get(next) {
            _ if self.is_running => false,
            Some(next) => self.surroundings.needs_recovery && next.base_offset > recovery_point,
            // Kafka also checks a segment to rebuild its index.
            None => self.surroundings.needs_recovery || self.segments.last().and_then(Segment::index).is_none(),
        }
    }

    fn damage(&self, stretches: &[Stretch], cut: Option<usize>) -> Vec<FolderProblem> {
        let mut problems = Vec::new();
        let damaged = stretches.iter().enumerate().filter_map(|(index, stretch)| Some((index, stretch, stretch.bad?)));
        for (index, stretch, bad) in damaged.take(DAMAGE_LISTED) {
            let file = format!("{:020}.log", stretch.segment_base);
            let last_sound = stretches[index + 1..].iter().rev().find_map(|later| later.edges.0.last());
            // After a clean stop Kafka looks for no unfinished write, and would append behind it.
            let is_mended = self.is_running || cut.is_some_and(|cut| cut <= index);
            if !bad.is_torn || last_sound.is_some() || !is_mended {
                problems.push(FolderProblem::Damaged {
                    file,
                    position: bad.position,
                    offset: bad.offset,
                    readable_until: last_sound.map(|batch| batch.end_offset),
                    is_cut_at_start: cut.is_some_and(|cut| cut <= index),
                });
            } else if !self.is_running {
                problems.push(FolderProblem::TornTail { file, position: bad.position, bytes: bad.length });
            }
        }
        problems
    }

    /// Without tiered storage, Kafka moves both of these up as it deletes segments.
    fn looks_tiered(&self) -> bool {
        let first_listed = self.listed.0.first().map(|(_, start)| *start);
        let has_earlier_epochs = first_listed.is_some_and(|start| start < self.first_base());
        // Only for a tiered log does Kafka note a start that is not inside the first segment or after it.
        has_earlier_epochs || self.surroundings.log_start.is_some_and(|start| start <= self.first_base())
    }
}

fn edges_of(stretches: &[Stretch]) -> Edges {
    stretches.iter().flat_map(|stretch| &stretch.edges.0).copied().collect()
}
