//! Which topics each incident touched, so that a page can be searched for one without holding every event.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::wire::Uuid;

/// Beyond 32 MiB the index gives up, and a search says that it is partial.
const MOST_WORDS: usize = 4 << 20;

#[derive(Debug, Default)]
pub struct TopicIndex {
    /// For each incident, one bit for each topic.
    bits: Vec<Vec<u64>>,
    words: usize,
    /// Configs and ACLs name their topics, which need not exist yet.
    by_name: Vec<(usize, TopicName)>,
}

#[derive(Debug)]
pub enum TopicName {
    Whole(String),
    Prefix(String),
}

impl TopicIndex {
    /// Bit `n % 64` of word `n / 64` is set if the incident touched topic `n`. `None` if the index gave up.
    pub fn of(&self, incident: usize) -> Option<&[u64]> {
        (self.words <= MOST_WORDS).then(|| self.bits.get(incident).map_or(&[][..], Vec::as_slice))
    }

    pub(super) fn add(&mut self, incident: usize, topic: u32) {
        if self.words > MOST_WORDS {
            return;
        }
        if self.bits.len() <= incident {
            self.bits.resize_with(incident + 1, Vec::new);
        }
        let (bits, word) = (&mut self.bits[incident], topic as usize / 64);
        if bits.len() <= word {
            self.words += word + 1 - bits.len();
            bits.resize(word + 1, 0);
        }
        bits[word] |= 1 << (topic % 64);
    }

    pub(super) fn add_name(&mut self, incident: usize, name: TopicName) {
        self.by_name.push((incident, name));
    }

    pub(super) fn resolve_names(&mut self, topics: &[(Arc<str>, Uuid)]) {
        let mut numbers: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
        for (number, (name, _)) in (0..).zip(topics) {
            numbers.entry(name).or_default().push(number);
        }
        for (incident, wanted) in std::mem::take(&mut self.by_name) {
            let (TopicName::Whole(start) | TopicName::Prefix(start)) = &wanted;
            let matching = numbers.range(start.as_str()..).take_while(|(name, _)| match &wanted {
                TopicName::Whole(whole) => *name == whole,
                TopicName::Prefix(prefix) => name.starts_with(prefix),
            });
            for number in matching.flat_map(|(_, numbers)| numbers) {
                self.add(incident, *number);
            }
        }
    }
}
