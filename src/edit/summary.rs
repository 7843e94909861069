//! Says in a few lines what a stretch of records does to the state.

use crate::history::EventKind;
use crate::log::Mark;
use crate::record::acl::acl_in_words;
use crate::state::{Change, Entity, Image, Kind, Observer};
use crate::words;

const NAMED: usize = 8;

#[derive(Debug, Clone, Default)]
pub struct Summary {
    groups: Vec<Group>,
    /// Of the changes, without those that only raise a partition's own count of changes.
    pub effect_count: u64,
}

#[derive(Debug, Clone)]
struct Group {
    kind: Kind,
    event: EventKind,
    count: u64,
    /// Of the first few. A label never holds a value, so none holds a secret.
    labels: Vec<String>,
    has_more: bool,
}

impl Summary {
    /// Such as `topic created: orders, clicks`.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.groups.iter().map(|Group { kind, event, count, labels, has_more }| {
            let what = format!("{} {}", kind.singular(), event.name().replace('-', " "));
            let more = if *has_more { " and others" } else { "" };
            let times =
                if *count > labels.len() as u64 { format!(" ({})", words::count(count, "time")) } else { "".into() };
            match kind {
                kind if kind.is_sole() => format!("{what}{times}"),
                _ => format!("{what}{times}: {}{more}", labels.join(", ")),
            }
        })
    }

    fn add(&mut self, kind: Kind, event: EventKind, label: impl FnOnce() -> String) {
        let known = self.groups.iter().position(|group| (group.kind, group.event) == (kind, event));
        let index = known.unwrap_or_else(|| {
            self.groups.push(Group { kind, event, count: 0, labels: Vec::new(), has_more: false });
            self.groups.len() - 1
        });
        let group = &mut self.groups[index];
        group.count += 1;
        if let Some(label) = (!group.has_more).then(label).filter(|label| !group.labels.contains(label)) {
            group.has_more = group.labels.len() == NAMED;
            group.labels.extend((!group.has_more).then_some(label));
        }
    }
}

impl Observer for Summary {
    fn change(&mut self, _: Mark, change: Change<'_>, _: &Image) {
        let label = || match change.latest() {
            Entity::Acl(acl) => acl_in_words(acl),
            other => other.label(),
        };
        self.add(change.kind(), EventKind::of(&change), label);
        let is_idle = matches!(
            change,
            Change::Updated { before: Entity::Partition(old), after: Entity::Partition(new) } if old.is_unchanged_in(&new)
        );
        self.effect_count += u64::from(!is_idle);
    }
}
