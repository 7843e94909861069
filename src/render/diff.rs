//! The differences between two states, as rows, as a table and in counts.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::text::{self, cells};
use super::{Cell, Column, Presentation, Table, Tone, changes};
use crate::row::{Row, Value, row};
use crate::state::Difference;
use crate::state::{Change, Entity, Kind, Partition};
use crate::wire::NodeId;
use crate::words;

pub const COLUMNS: &[Column] =
    &[Column::text("CHANGE"), Column::text("KIND"), Column::text("WHAT"), Column::text("DETAIL")];

pub fn row<'a>(difference: &Difference<'a>) -> Row<'a> {
    let entity = difference.change.latest();
    row! {
        "kind": entity.kind().singular(),
        "change": difference.name(),
        "name": entity.label(),
        "fields": Value::list(difference.changed.0.iter().map(|(key, _)| *key)),
        "before": difference.change.before().map(|before| before.fields()),
        "after": difference.change.after().map(|after| after.fields()),
    }
}

pub fn line(difference: &Difference<'_>, look: &Presentation) -> Vec<Cell> {
    let entity = difference.change.latest();
    let tone = match difference.change {
        Change::Added(_) => Tone::Good,
        Change::Updated { .. } => Tone::Warning,
        Change::Removed(_) => Tone::Bad,
    };
    let subject = match entity {
        _ if difference.change.kind().is_sole() => String::new(),
        Entity::Config(config) => config.resource(),
        Entity::Quota(quota) => quota.subject(),
        _ => entity.label(),
    };
    cells![Cell::toned(difference.name(), tone), entity.kind().singular(), subject, detail(difference, look)]
}

fn detail(difference: &Difference<'_>, look: &Presentation) -> String {
    let story = |change| changes::in_words(change, difference.image, look);
    match (difference.change, difference.change.latest()) {
        (Change::Added(entity) | Change::Removed(entity), _) => story(Change::Added(entity)),
        (change, Entity::Config(_) | Entity::Quota(_) | Entity::Feature { .. }) => story(change),
        // Many records lie between the two states, so their lists cannot be read as one election or move.
        (Change::Updated { before: Entity::Partition(before), .. }, Entity::Partition(after)) => {
            partition_detail(&before, &after, &difference.changed)
        }
        (_, entity) => {
            let after = entity.fields();
            let told = difference.changed.0.iter().filter_map(|(key, old)| {
                let spelt = [old, after.get(key)?].map(|value| text::value(value, look));
                let is_evident = spelt[0] != spelt[1] || matches!(old, Value::Secret(_));
                Some(if is_evident {
                    format!("{key} {} → {}", spelt[0], spelt[1])
                } else {
                    format!("{key} restated")
                })
            });
            words::join(told, "; ")
        }
    }
}

/// Without the epochs, which change with everything else.
fn partition_detail(before: &Partition<'_>, after: &Partition<'_>, changed: &Row<'_>) -> String {
    let compares_directories = changed.get("directories").is_some();
    let elr = |key: &str, ids: &[NodeId]| changed.get(key).map(|_| text::ids(ids)).unwrap_or_default();
    let values = |it: &Partition<'_>| {
        [
            ("leader", text::leader(it.leader())),
            ("replicas", text::ids(it.replicas())),
            ("ISR", text::ids(it.isr())),
            ("adding", text::ids(it.adding_replicas())),
            ("removing", text::ids(it.removing_replicas())),
            ("ELR", elr("eligibleLeaderReplicas", it.eligible_leader_replicas())),
            ("last known ELR", elr("lastKnownElr", it.last_known_elr())),
            ("recovering", it.is_recovering().to_string()),
        ]
    };
    let changed = values(before).into_iter().zip(values(after)).filter(|(old, new)| old != new);
    let mut parts: Vec<String> = changed.map(|((label, old), (_, new))| format!("{label} {old} → {new}")).collect();
    let placed = |it: &Partition<'_>| it.placements().collect::<BTreeMap<_, _>>();
    let (old, new) = (placed(before), placed(after));
    let moved =
        new.iter().filter(|(broker, new)| compares_directories && old.get(broker).is_some_and(|old| old != *new));
    let moved: Vec<_> = moved.map(|(broker, _)| *broker).collect();
    if !moved.is_empty() {
        parts.push(format!("directory on {}", text::ids(&moved)));
    }
    parts.join("; ")
}

/// How many of each kind were added, removed and changed.
#[derive(Default)]
pub struct Tally(BTreeMap<Kind, BTreeMap<&'static str, u64>>);

impl Tally {
    pub fn add(&mut self, difference: &Difference<'_>) {
        *self.0.entry(difference.change.kind()).or_default().entry(difference.name()).or_default() += 1;
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn write(&self, out: &mut dyn Write, look: &Presentation) -> io::Result<()> {
        let columns =
            [Column::text("KIND"), Column::number("ADDED"), Column::number("REMOVED"), Column::number("CHANGED")];
        let mut table = Table::new(&columns, look);
        for (kind, counts) in &self.0 {
            let count = |name| words::thousands(counts.get(name).copied().unwrap_or(0));
            table.push(out, cells![kind.name(), count("added"), count("removed"), count("changed")])?;
        }
        table.finish(out).map(drop)
    }
}
