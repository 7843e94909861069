//! How one partition came to be as it is, and what it would take to mend it.

mod chain;
mod outlook;

use std::io::{self, Write};

use self::chain::{Link, Trail};
use self::outlook::{Outlook, elr_lists};
use super::analyst::Analyst;
use super::evidence::Basis;
use super::screen::{write_line, write_section};
use super::store::Store;
use super::{Detail, ExplainError, Moment, Timeline};
use crate::log::{Log, PointError};
use crate::render::text::{self, cells};
use crate::render::{Column, Presentation, Table, Tone};
use crate::row::{Row, Value, row};
use crate::state::{Entity, Health, Image, Partition, PartitionPattern, Replay, Selector, SelectorError, Sightings};
use crate::wire::Offset;
use crate::words;

pub struct Explanation {
    /// At the point that is explained, with the damage that it met.
    pub replay: Replay,
    at: Moment,
    account: Account,
}

struct Account {
    /// The partition's keys in `show`, or only those that name it if it is deleted.
    fields: Row<'static>,
    condition: &'static str,
    verdict: String,
    state: Option<String>,
    chain: Vec<Link>,
    outlook: Outlook,
}

/// Explains the partition's state after the offset `through`.
pub fn explain(log: &Log, wanted: &PartitionPattern, through: Offset) -> Result<Explanation, ExplainError> {
    let selector = Selector { partitions: vec![wanted.clone()], ..Selector::default() };
    let mut replay = Replay::from_start(log, selector.focus())?;
    let mut analyst =
        Analyst::new(&selector, Detail::Everything, Store::new(Store::UNBOUNDED), &Presentation::default());
    let (mut trail, mut sightings) = (Trail::new(&selector), Sightings::default());
    replay.advance(through, &mut (&mut analyst, (&mut trail, &mut sightings))).map_err(PointError::from)?;
    sightings.verify(&selector).map_err(|error| ExplainError::unmatched(error.at(&replay), &replay))?;
    let (timeline, image) = (analyst.finish(replay.last), replay.image());
    let matches: Vec<Partition<'_>> = image.topics.partitions().filter(|it| selector.covers_partition(it)).collect();
    let pattern = format!("{}-{}", wanted.topic, wanted.index);
    let account = match &matches[..] {
        [] => Account::of_deleted(wanted.index, &trail, &timeline).ok_or(SelectorError::NoMatch {
            what: "partition",
            wanted: pattern,
            suggestion: None,
        })?,
        [partition] => Account::of(partition, image, &trail, &timeline),
        several => {
            return Err(ExplainError::SeveralPartitions { wanted: pattern, matches: words::some_of(several, 5) });
        }
    };
    Ok(Explanation { replay, at: timeline.end(), account })
}

impl Account {
    fn of(partition: &Partition<'_>, image: &Image, trail: &Trail<'_>, timeline: &Timeline) -> Self {
        let min_isr = image.min_isr(partition.topic_name());
        let (condition, verdict) = judge(partition, min_isr);
        Self {
            fields: Entity::Partition(*partition).fields().and(row! { "minIsr": min_isr }).into_owned(),
            condition,
            verdict,
            state: Some(describe(partition, image, min_isr)),
            chain: trail.chain(partition, timeline),
            outlook: Outlook::of(partition, image, timeline),
        }
    }

    fn of_deleted(index: i32, trail: &Trail<'_>, timeline: &Timeline) -> Option<Self> {
        let (name, id, chain) = trail.last_deleted(timeline)?;
        Some(Self {
            verdict: format!("{name}-{index} was deleted with its topic"),
            fields: row! { "topic": name, "topicId": id, "partition": index },
            condition: "deleted",
            state: None,
            chain,
            outlook: Outlook::default(),
        })
    }
}

/// The gravest thing that is true of it, as a word and as a sentence.
fn judge(partition: &Partition<'_>, min_isr: usize) -> (&'static str, String) {
    let (health, leader) = (Health::of(partition, min_isr), partition.leader());
    let (condition, words) = if health.offline {
        ("offline", "is offline: it has no leader, so it serves no reads or writes".into())
    } else if health.under_min_isr {
        ("under-min-isr", "is under its min ISR, so it refuses writes with acks=all".into())
    } else if health.recovering {
        ("recovering", format!("is recovering: {leader} was elected uncleanly and has not reported that it recovered"))
    } else if health.under_replicated {
        ("under-replicated", "is under-replicated, but takes writes".into())
    } else if health.reassigning {
        ("reassigning", "is being reassigned".into())
    } else if let Some(preferred) = partition.replicas().first().filter(|preferred| **preferred != leader) {
        ("healthy", format!("is healthy, though led by {leader} and not by its preferred replica {preferred}"))
    } else {
        ("healthy", format!("is healthy, and led by its preferred replica {leader}"))
    };
    (condition, format!("{partition} {words}"))
}

fn describe(partition: &Partition<'_>, image: &Image, min_isr: usize) -> String {
    let (leader, replicas) = (text::leader(partition.leader()), text::ids(partition.replicas()));
    let mut parts = vec![format!("Leader {leader}; replicas {replicas}; ISR {}", text::ids(partition.isr()))];
    let [elr, last_known_elr] = elr_lists(partition, image);
    let lists = [
        ("ELR", elr),
        ("last known ELR", last_known_elr),
        ("adding", partition.adding_replicas()),
        ("removing", partition.removing_replicas()),
    ];
    parts.extend(
        lists.iter().filter(|(_, ids)| !ids.is_empty()).map(|(name, ids)| format!("{name} {}", text::ids(ids))),
    );
    format!("{}; min ISR {min_isr}", parts.join("; "))
}

impl Explanation {
    pub fn write_screen(&self, out: &mut dyn Write, look: &Presentation) -> io::Result<()> {
        let Account { condition, verdict, state, chain, outlook, .. } = &self.account;
        write_line(out, verdict.clone(), if *condition == "offline" { Tone::Bad } else { Tone::Strong }, look)?;
        state.iter().try_for_each(|state| write_line(out, state.clone(), Tone::Plain, look))?;
        let point = format!("As of {}, {}", words::offset(self.at.offset), look.clock.full(self.at.timestamp));
        write_line(out, point, Tone::Faint, look)?;
        writeln!(out)?;
        let mut table = Table::new(&[Column::number("OFFSET"), Column::time("TIME"), Column::text("WHAT")], look);
        for link in chain {
            table.push(
                out,
                cells![words::offset_label(link.at.offset), look.clock.full(link.at.timestamp), &link.change],
            )?;
            for reason in &link.reasons {
                let offset = reason.offset.filter(|offset| *offset != link.at.offset);
                let offset = offset.map(|offset| format!(" (offset {offset})")).unwrap_or_default();
                let mark = if reason.basis == Basis::Inferred { "inferred: " } else { "" };
                table.push(out, cells!["", "", format!("- {mark}{}{offset}", reason.text)])?;
            }
        }
        table.finish(out)?;
        let advice = outlook.advice.iter().map(|line| (String::new(), line.clone()));
        write_section(out, "What it would take", advice.collect(), look)
    }

    pub fn document(&self) -> Row<'_> {
        let Account { fields, condition, verdict, chain, outlook, .. } = &self.account;
        let place =
            |at: Moment| row! { "offset": at.offset, "timestamp": at.timestamp, "time": Value::Time(at.timestamp) };
        let chain = chain.iter().map(|link| {
            let reasons = Value::list(link.reasons.iter().map(|reason| reason.row()));
            place(link.at).and(row! { "event": link.event, "change": &link.change, "reasons": reasons })
        });
        fields.clone().and(place(self.at)).and(row! {
            "condition": *condition,
            "summary": verdict,
            "chain": Value::list(chain),
            "cleanCandidates": &outlook.clean_candidates[..],
            "uncleanCandidate": outlook.unclean_candidate,
            "advice": Value::list(&outlook.advice),
        })
    }
}
