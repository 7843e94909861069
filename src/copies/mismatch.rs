//! How two images that should be one state differ, in short.

use std::collections::BTreeSet;
use std::convert::Infallible;

use crate::state::{Change, Difference, Entity, Image, Kind, Sides};
use crate::words::{self, Sample};

/// What one state has, against what it should have.
#[derive(Debug, Default)]
pub struct Mismatch {
    lacking: Sample,
    extra: Sample,
    changed: Sample,
    /// Newer releases drop configs that they do not know, so a mismatch in those alone proves no fault.
    pub is_beyond_configs: bool,
}

impl Mismatch {
    /// `None` if they are the same state.
    pub fn between(wanted: &Image, found: &Image) -> Option<Self> {
        let mut mismatch = Self::default();
        let is_in_both = |topic: &str| {
            let [ours, theirs] = [wanted, found].map(|image| image.topics.named(topic).map(|topic| topic.id));
            ours == theirs
        };
        let Ok(()) = Sides { from: wanted, to: found, is_one_cluster: true }.compare::<Infallible>(&mut |difference| {
            match difference.change.latest() {
                // Snapshots do not say who leads, and 4.x drops the migration state.
                Entity::Quorum(_) | Entity::Migration(_) => {}
                // The topic's name says enough.
                Entity::Partition(partition) if !is_in_both(partition.topic_name()) => {}
                _ => mismatch.add(&difference),
            }
            Ok(())
        });
        if stored_voters(wanted) != stored_voters(found) {
            mismatch.is_beyond_configs = true;
            mismatch.changed.add(|| "the voters".into());
        }
        (mismatch.lacking.count + mismatch.extra.count + mismatch.changed.count > 0).then_some(mismatch)
    }

    /// Such as `lacks topic orders; differs in broker 11 (fenced)`. It names no value, since that could be a secret.
    pub fn describe(&self) -> String {
        let parts = [("lacks", &self.lacking), ("adds", &self.extra), ("differs in", &self.changed)];
        let parts = parts.iter().filter(|(_, names)| names.count > 0);
        words::join(parts.map(|(verb, names)| format!("{verb} {names}")), "; ")
    }

    fn add(&mut self, difference: &Difference<'_>) {
        let entity = difference.change.latest();
        self.is_beyond_configs |= entity.kind() != Kind::Configs;
        let name = || match entity.kind() {
            Kind::ProducerIds => "the next producer id".into(),
            kind => format!("{} {}", kind.singular(), entity.label()),
        };
        match difference.change {
            Change::Removed(_) => self.lacking.add(name),
            Change::Added(_) => self.extra.add(name),
            Change::Updated { .. } => {
                self.changed.add(|| format!("{} ({})", name(), words::join(difference.fields(), ", ")));
            }
        }
    }
}

fn stored_voters(image: &Image) -> BTreeSet<impl Ord> {
    let voters = image.quorum.voters.iter().flatten();
    voters
        .map(|voter| {
            let endpoints: BTreeSet<_> = voter.endpoints.iter().map(|at| (&at.name, &at.host, at.port)).collect();
            (voter.voter_id, voter.voter_directory_id, endpoints)
        })
        .collect()
}
