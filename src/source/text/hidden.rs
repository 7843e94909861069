//! The control records that the text does not spell out.
//!
//! Kafka prints who won an election only from 4.1 on, and `--skip-record-metadata` hides every control record. But these
//! records have few likely contents, and the text gives the size and the CRC of their batch. So the likely ones are
//! tried, and one is taken only if both agree.

use std::collections::BTreeSet;
use std::iter::repeat;

use super::line::BatchLine;
use crate::log::BatchBuilder;
use crate::log::from_text::Unshown;
use crate::record::control::{Elector, LeaderChange, SnapshotFooter, SnapshotHeader};
use crate::record::metadata::NO_LEADER;
use crate::record::{Record, RecordType, Versioned, data_key};
use crate::wire::{NodeId, Timestamp};

/// With more voters there would be too many ways to elect one.
const MOST_VOTERS: usize = 7;
/// How long after its last record a snapshot may have been begun.
const SNAPSHOT_DELAY_MS: i64 = 10_000;
/// So many batches of one text may be tried in all. That bounds the time, and the odds of a CRC that agrees by chance.
const MOST_TRIES: u32 = 200_000;

#[derive(Debug, Clone)]
pub enum Control {
    Shown(Box<Versioned<'static>>),
    /// With its type, if the text gives that.
    Hidden(Option<RecordType>),
}

/// What the lines before a batch say of it.
#[derive(Debug, Clone, Copy)]
pub struct Place {
    pub is_in_snapshot: bool,
    pub begins_epoch: bool,
    pub shows_record_metadata: bool,
}

#[derive(Default)]
pub struct Guesser {
    /// Those of the last election or voter set, in ascending order.
    voters: Vec<NodeId>,
    controllers: BTreeSet<NodeId>,
    tries: u32,
}

impl Guesser {
    pub fn see_data(&mut self, value: &[u8]) {
        if data_key(value) == Some(RecordType::RegisterController.key())
            && self.controllers.len() <= MOST_VOTERS
            && let Ok(Versioned { record: Record::RegisterController(controller), .. }) = Versioned::decode_data(value)
        {
            self.controllers.insert(controller.controller_id);
        }
    }

    pub fn see_control(&mut self, record: &Versioned<'_>) {
        self.voters = match &record.record {
            Record::LeaderChange(election) => election.voters.iter().map(|voter| voter.voter_id).collect(),
            Record::Voters(record) => record.voters.iter().map(|voter| voter.voter_id).collect(),
            _ => return,
        };
        self.voters.sort_unstable();
    }

    /// The batch as it was, or else with as much of it as is known. What is not known is counted in `unshown`.
    pub fn control_batch(
        &mut self,
        header: &BatchLine,
        records: Vec<Control>,
        place: Place,
        unshown: &mut Unshown,
    ) -> Vec<u8> {
        let shown = |record: &Control| match record {
            Control::Shown(record) => Some(record.as_ref().clone()),
            Control::Hidden(_) => None,
        };
        let rest: Vec<Versioned<'_>> = records.iter().skip(1).map_while(shown).collect();
        let first = match records.first() {
            Some(Control::Shown(record)) => Some(record.as_ref().clone()),
            Some(Control::Hidden(record_type)) => {
                let is_rest_shown = rest.len() + 1 == records.len();
                let found = if is_rest_shown { self.find(header, *record_type, &rest) } else { None };
                found.or_else(|| stand_in(header, *record_type, place, unshown))
            }
            None => None,
        };
        // A record's place in its batch is its offset, so none can follow one that is left out.
        let known_count = if first.is_some() { 1 + rest.len() } else { 0 };
        unshown.control_records += (records.len() - known_count) as u64;
        build(header, first.iter().chain(&rest).take(known_count))
    }

    /// The first record of the batch, if a likely one makes the size and the CRC agree.
    fn find(
        &mut self,
        header: &BatchLine,
        record_type: Option<RecordType>,
        rest: &[Versioned<'static>],
    ) -> Option<Versioned<'static>> {
        const ELECTOR_BYTES: u64 = 5;
        let with_rest = |first: &Versioned<'static>| build(header, [first].into_iter().chain(rest));
        let size_with = |first: Versioned<'static>| with_rest(&first).len() as u64;
        let mut candidates: Box<dyn Iterator<Item = Versioned<'static>>> = match record_type {
            None if header.size == size_with(snapshot_footer()) => Box::new([snapshot_footer()].into_iter()),
            None if header.size == size_with(snapshot_header(Timestamp(0))) => {
                let begun = header.timestamp.0;
                let times = (0..=SNAPSHOT_DELAY_MS).map(move |delay| begun.saturating_sub(delay));
                Box::new([0].into_iter().chain(times).map(|time| snapshot_header(Timestamp(time))))
            }
            None | Some(RecordType::LeaderChange) => {
                let electors = header.size.checked_sub(size_with(election(NO_LEADER, &[], &[])))? / ELECTOR_BYTES;
                Box::new(self.likely_voters().into_iter().flat_map(move |voters| elections(voters, electors)))
            }
            Some(_) => return None,
        };
        while self.tries < MOST_TRIES {
            self.tries += 1;
            let candidate = candidates.next()?;
            if header.describes(&with_rest(&candidate)) {
                self.see_control(&candidate);
                return Some(candidate);
            }
        }
        None
    }

    /// The voters that the text has named, and then ids as people give them: in a row, from a small or round number.
    fn likely_voters(&self) -> Vec<Vec<NodeId>> {
        let round = (1..=10).flat_map(|digit| [10, 100, 1000].map(|unit| digit * unit)).chain([990, 9990]);
        let first_ids: BTreeSet<i32> = (0..=20).chain(round.flat_map(|id| [id, id + 1])).collect();
        let mut sets = vec![self.voters.clone(), self.controllers.iter().copied().collect()];
        for count in 1..=MOST_VOTERS as i32 {
            sets.extend(first_ids.iter().map(|first| (*first..first + count).map(NodeId).collect()));
        }
        sets.retain(|voters| voters.len() <= MOST_VOTERS);
        sets
    }
}

/// Every election among `voters` in which the voters and those who granted their vote add up to `electors`.
fn elections(voters: Vec<NodeId>, electors: u64) -> Vec<Versioned<'static>> {
    let granting_count = electors.saturating_sub(voters.len() as u64);
    if granting_count * 2 <= voters.len() as u64 || granting_count > voters.len() as u64 {
        return Vec::new();
    }
    let mut found = Vec::new();
    for chosen in (0_u32..1 << voters.len()).filter(|bits| u64::from(bits.count_ones()) == granting_count) {
        let places = (0..voters.len()).filter(|place| chosen & (1 << place) != 0);
        let granting: Vec<NodeId> = places.map(|place| voters[place]).collect();
        for (listed_voters, granting) in orders(&voters).iter().flat_map(|it| repeat(it).zip(orders(&granting))) {
            found.extend(granting.iter().map(|leader| election(*leader, listed_voters, &granting)));
        }
    }
    found
}

/// Kafka lists ids as they lie in a hash table. Of a few, every order is tried, and of more the two likely ones.
fn orders(ascending: &[NodeId]) -> Vec<Vec<NodeId>> {
    const BUCKETS: i32 = 16;
    match *ascending {
        [a, b] => vec![vec![a, b], vec![b, a]],
        [a, b, c] => [[a, b, c], [a, c, b], [b, a, c], [b, c, a], [c, a, b], [c, b, a]].map(Vec::from).into(),
        _ => {
            let mut by_bucket = ascending.to_vec();
            by_bucket.sort_by_key(|id| id.0 % BUCKETS);
            if by_bucket == ascending { vec![by_bucket] } else { vec![by_bucket, ascending.to_vec()] }
        }
    }
}

/// A record that says no more than that an epoch or a snapshot begins here.
fn stand_in(
    header: &BatchLine,
    record_type: Option<RecordType>,
    place: Place,
    unshown: &mut Unshown,
) -> Option<Versioned<'static>> {
    let is_election = match record_type {
        Some(known) => known == RecordType::LeaderChange,
        None => place.begins_epoch && !place.is_in_snapshot,
    };
    if is_election {
        unshown.elections += 1;
        Some(election(NO_LEADER, &[], &[]))
    } else if place.is_in_snapshot && header.position == 0 {
        unshown.control_records += 1;
        Some(snapshot_header(Timestamp(0)))
    } else {
        None
    }
}

fn build<'a, 'b: 'a>(header: &BatchLine, records: impl Iterator<Item = &'a Versioned<'b>>) -> Vec<u8> {
    let mut builder = BatchBuilder::of_control_records();
    records.for_each(|record| builder.push(record));
    header.build(&mut builder)
}

fn election(leader_id: NodeId, voters: &[NodeId], granting: &[NodeId]) -> Versioned<'static> {
    let electors = |ids: &[NodeId]| ids.iter().map(|id| Elector { voter_id: *id, ..Elector::default() }).collect();
    let (voters, granting_voters) = (electors(voters), electors(granting));
    Versioned::new(Record::LeaderChange(LeaderChange { leader_id, voters, granting_voters, ..Default::default() }), 0)
}

fn snapshot_header(last_contained_log_timestamp: Timestamp) -> Versioned<'static> {
    Versioned::new(Record::SnapshotHeader(SnapshotHeader { last_contained_log_timestamp, ..Default::default() }), 0)
}

fn snapshot_footer() -> Versioned<'static> {
    Versioned::new(Record::SnapshotFooter(SnapshotFooter::default()), 0)
}
