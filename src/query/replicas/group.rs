//! Which folders are replicas of one partition.

use std::collections::{BTreeMap, HashMap};

use crate::disk::{FolderKind, Inventory, PartitionFolder};
use crate::state::Image;
use crate::wire::Uuid;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key<'a> {
    pub topic: &'a str,
    pub topic_id: Option<Uuid>,
    pub partition: i32,
}

pub fn by_partition<'a>(
    inventory: &'a Inventory,
    image: Option<&'a Image>,
) -> BTreeMap<Key<'a>, Vec<&'a PartitionFolder>> {
    let topics = KnownTopics::new(inventory, image);
    let mut groups: BTreeMap<Key<'a>, Vec<&PartitionFolder>> = BTreeMap::new();
    for folder in inventory.folders() {
        let key = Key { topic: topics.name_of(folder), topic_id: topics.id_of(folder), partition: folder.partition };
        groups.entry(key).or_default().push(folder);
    }
    groups
}

struct KnownTopics<'a> {
    image: Option<&'a Image>,
    longest_names: HashMap<Uuid, &'a str>,
    /// `None` for a name whose folders have several ids.
    ids: HashMap<&'a str, Option<Uuid>>,
}

impl<'a> KnownTopics<'a> {
    fn new(inventory: &'a Inventory, image: Option<&'a Image>) -> Self {
        let mut topics = Self { image, longest_names: HashMap::new(), ids: HashMap::new() };
        for folder in inventory.folders() {
            let Some(id) = folder.topic_id else { continue };
            let name = topics.longest_names.entry(id).or_default();
            if folder.topic.len() > name.len() {
                *name = &folder.topic;
            }
            let known = topics.ids.entry(&folder.topic).or_insert(Some(id));
            if *known != Some(id) {
                *known = None;
            }
        }
        topics
    }

    /// Kafka shortens a long topic's name to make room for a suffix.
    fn name_of(&self, folder: &'a PartitionFolder) -> &'a str {
        const LONGEST_FOLDER_NAME: usize = 255;
        let may_be_shortened = folder.kind != FolderKind::Live && folder.name().len() == LONGEST_FOLDER_NAME;
        let Some(id) = folder.topic_id.filter(|_| may_be_shortened) else { return &folder.topic };
        match self.image.and_then(|image| image.topics.get(id)) {
            Some(topic) => &topic.name,
            None => self.longest_names[&id],
        }
    }

    /// A folder that names no id goes with the others of its name, or else with the metadata's topic.
    fn id_of(&self, folder: &PartitionFolder) -> Option<Uuid> {
        let of_others = || *self.ids.get(folder.topic.as_str())?;
        let in_metadata = || Some(self.image?.topics.named(&folder.topic)?.id);
        folder.topic_id.or_else(of_others).or_else(in_metadata)
    }
}
