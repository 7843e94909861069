//! What must be done to a cluster so that it has the topics, settings and permissions of another state.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;

use super::Form;
use super::remarks::{Remark, Remarks};
use crate::edit::recover::Internal;
use crate::query::authorizer::Acl;
use crate::query::configs::{decides_deletion, unusable};
use crate::record::Secrets;
use crate::record::codes::{BROKER_CONFIG, TOPIC_CONFIG};
use crate::record::secret::is_secret_config;
use crate::release::{NEWEST, Release};
use crate::state::{
    BrokerState, Change, ConfigEntry, Difference, Entity, Image, MIN_ISR, Partition, QuotaEntity, Sides, Topic,
};
use crate::wire::NodeId;

/// As a retention, it keeps messages for ever.
const NO_LIMIT: &str = "-1";

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub form: Form,
    pub secrets: Secrets,
    /// The cluster that is to be changed. For an export it is empty.
    pub present: &'a Image,
    /// False for an export, whose cluster may well have brokers, and the topics that the export does not create.
    pub is_present_known: bool,
    pub goal: &'a Image,
    /// A state between the goal and the present. Only what differs between it and the goal is then put back.
    pub undone: Option<&'a Image>,
    pub is_one_cluster: bool,
    pub is_wanted: &'a dyn Fn(&Change<'_>, &Image) -> bool,
}

/// The new values of one resource's configs, by key. `None` deletes a key.
pub(super) type ConfigChanges<'a> = BTreeMap<&'a str, Option<&'a str>>;

/// A partition that is to get other replicas.
pub(super) struct Move<'a> {
    pub present: Option<Partition<'a>>,
    pub goal: Partition<'a>,
}

pub(super) struct Growth<'a> {
    pub present: &'a Topic,
    pub goal: &'a Topic,
}

pub struct Changes<'a> {
    pub(super) request: Request<'a>,
    /// The release whose tools and rules apply.
    pub(super) release: Release,
    pub(super) new_topics: BTreeMap<&'a str, &'a Topic>,
    pub(super) grown_topics: BTreeMap<&'a str, Growth<'a>>,
    pub(super) surplus_topics: Vec<&'a Topic>,
    pub(super) moves: Vec<Move<'a>>,
    /// By resource type and name.
    pub(super) configs: BTreeMap<(i8, &'a str), ConfigChanges<'a>>,
    /// Changes that could delete the messages of a topic that they were never meant for. They are only suggested.
    pub(super) held_configs: Vec<(ConfigEntry<'a>, Option<&'a str>)>,
    pub(super) quotas: BTreeMap<&'a QuotaEntity, BTreeMap<&'a str, Option<f64>>>,
    pub(super) new_acls: Vec<&'a Acl>,
    pub(super) surplus_acls: Vec<&'a Acl>,
    /// Of SCRAM credentials and delegation tokens.
    pub(super) logins: Vec<Change<'a>>,
    pub(super) remarks: Remarks,
    /// Topics that are left out, and so their partitions and configs too.
    skipped_topics: BTreeSet<&'a str>,
}

impl<'a> Changes<'a> {
    pub fn of(request: Request<'a>) -> Self {
        let cluster = if request.is_present_known { request.present } else { request.goal };
        let mut changes = Self {
            request,
            release: cluster.running_releases().pop().unwrap_or(NEWEST),
            new_topics: BTreeMap::new(),
            grown_topics: BTreeMap::new(),
            surplus_topics: Vec::new(),
            moves: Vec::new(),
            configs: BTreeMap::new(),
            held_configs: Vec::new(),
            quotas: BTreeMap::new(),
            new_acls: Vec::new(),
            surplus_acls: Vec::new(),
            logins: Vec::new(),
            remarks: Remarks::default(),
            skipped_topics: BTreeSet::new(),
        };
        let mut undone_subjects = BTreeSet::new();
        if let Some(undone) = request.undone {
            request.each_difference(undone, &mut |difference| _ = undone_subjects.insert(difference.subject()));
        }
        request.each_difference(request.present, &mut |difference| {
            if request.undone.is_none() || undone_subjects.contains(&difference.subject()) {
                changes.add(difference.change);
            }
        });
        changes.name_recreated_topics();
        if request.secrets == Secrets::Hide {
            changes.withhold_secrets();
        }
        changes.name_risks();
        changes
    }

    pub fn is_empty(&self) -> bool {
        self.new_topics.is_empty()
            && self.grown_topics.is_empty()
            && self.moves.is_empty()
            && self.configs.is_empty()
            && self.quotas.is_empty()
            && self.new_acls.is_empty()
            && self.surplus_acls.is_empty()
            && self.logins.is_empty()
    }

    /// Whether the log shows that the broker is fenced, or not there at all.
    pub(super) fn is_down(&self, id: NodeId) -> bool {
        let is_active = self.request.present.brokers.get(&id).is_some_and(|it| it.state() == BrokerState::Active);
        self.request.is_present_known && !is_active
    }

    fn add(&mut self, change: Change<'a>) {
        let stays = change.after().is_some();
        match change.latest() {
            Entity::Topic(topic) if stays => self.add_topic(topic),
            Entity::Topic(topic) => self.remove_topic(topic),
            Entity::Partition(partition) if stays => self.add_partition(partition),
            Entity::Config(entry) => self.add_config(entry, stays.then_some(entry.value)),
            Entity::Quota(quota) => {
                self.quotas.entry(quota.entity).or_default().insert(quota.key, stays.then_some(quota.value));
            }
            Entity::Acl(_) => {
                if let Some(Entity::Acl(acl)) = change.before() {
                    self.surplus_acls.push(acl);
                }
                if let Some(Entity::Acl(acl)) = change.after() {
                    self.new_acls.push(acl);
                }
            }
            Entity::User(_) | Entity::Token(_) => self.logins.push(change),
            Entity::Feature { name, .. } if self.request.is_present_known => {
                self.remarks.add(Remark::FeatureLevel, name)
            }
            _ => {}
        }
    }

    fn add_topic(&mut self, goal: &'a Topic) {
        let name = &*goal.name;
        if !has_all_partitions(goal, self.request.goal) {
            return self.skip_topic(name, Remark::IncompleteTopic);
        }
        match self.request.present.topics.named(name) {
            // A broker that is running would go on with the partition count of its own settings.
            None if self.request.form == Form::Commands && Internal::named(name).is_some() => {
                self.skip_topic(name, Remark::InternalTopic)
            }
            None => _ = self.new_topics.insert(name, goal),
            Some(present) if present.partition_count() < goal.partition_count() => {
                self.grown_topics.insert(name, Growth { present, goal });
            }
            Some(present) if present.partition_count() > goal.partition_count() => {
                let counts = format!("{name} ({} → {})", present.partition_count(), goal.partition_count());
                self.remarks.add(Remark::FewerPartitions, counts);
            }
            Some(_) => {}
        }
    }

    fn skip_topic(&mut self, name: &'a str, why: Remark) {
        self.skipped_topics.insert(name);
        self.remarks.add(why, name);
    }

    fn remove_topic(&mut self, topic: &'a Topic) {
        if Internal::named(&topic.name).is_some() {
            self.remarks.add(Remark::InternalTopic, &topic.name);
        } else if self.request.goal.topics.named(&topic.name).is_none() {
            self.surplus_topics.push(topic);
            self.remarks.add(Remark::NotDeleted, &topic.name);
        }
    }

    fn add_partition(&mut self, goal: Partition<'a>) {
        let name = goal.topic_name();
        if self.skipped_topics.contains(name) {
            return;
        }
        if goal.target_replicas().next().is_none() {
            return self.remarks.add(Remark::IncompleteTopic, goal);
        }
        let present = namesake(&goal, self.request.present);
        let is_created =
            self.new_topics.contains_key(name) || present.is_none() && self.grown_topics.contains_key(name);
        if !is_created {
            if present.is_none() && self.request.is_present_known {
                return self.remarks.add(Remark::NotThere, goal);
            }
            self.moves.push(Move { present, goal });
        }
        // A new partition's row keeps the move as it was.
        if goal.is_reassigning() && !(is_created && self.request.form == Form::Rows) {
            self.remarks.add(Remark::WasMoving, goal);
        }
    }

    fn add_config(&mut self, entry: ConfigEntry<'a>, value: Option<&'a str>) {
        let (Request { present, goal, is_present_known, .. }, name) = (self.request, entry.resource_name);
        let label = Entity::Config(entry).label();
        if entry.resource_type == TOPIC_CONFIG {
            let (is_present, is_in_goal) = (present.topics.named(name).is_some(), goal.topics.named(name).is_some());
            // A surplus topic stays, and without its own retention it could lose its messages all the same.
            if self.skipped_topics.contains(name) || is_present && !is_in_goal {
                return;
            }
            let will_exist = is_present || self.new_topics.contains_key(name) || is_in_goal && !is_present_known;
            if !will_exist {
                return self.remarks.add(Remark::NotThere, label);
            }
        }
        if value.is_some()
            && let Some(why) = unusable(&entry, self.release)
        {
            return self.remarks.add(Remark::UnusableConfig, format!("{label} {why}"));
        }
        let is_brokers_minimum = entry.resource_type == BROKER_CONFIG && entry.name == MIN_ISR;
        if is_brokers_minimum && present.has_elr() && name.is_empty() != value.is_some() {
            return self.remarks.add(Remark::MinIsrWithElr, label);
        }
        let may_delete = decides_deletion(entry.name) && value.is_none_or(|value| value.trim() != NO_LIMIT);
        if entry.resource_type == TOPIC_CONFIG && may_delete && self.is_recreated(name) {
            if is_secret_config(TOPIC_CONFIG, entry.name, entry.value) && self.request.secrets == Secrets::Hide {
                return self.remarks.add(Remark::Secret, label);
            }
            self.held_configs.push((entry, value));
            return self.remarks.add(Remark::HeldBack, label);
        }
        self.configs.entry((entry.resource_type, name)).or_default().insert(entry.name, value);
    }

    /// Whether the present topic of this name is another one than the goal's.
    fn is_recreated(&self, name: &str) -> bool {
        let [present, goal] = [self.request.present, self.request.goal].map(|image| image.topics.named(name));
        self.request.is_one_cluster && present.zip(goal).is_some_and(|(present, goal)| present.id != goal.id)
    }

    fn name_recreated_topics(&mut self) {
        let Request { goal, undone, is_wanted, .. } = self.request;
        for topic in goal.topics.iter() {
            let is_undone = undone.is_none_or(|undone| undone.topics.get(topic.id).is_none());
            if self.is_recreated(&topic.name) && is_undone && is_wanted(&Change::Added(Entity::Topic(topic)), goal) {
                self.remarks.add(Remark::Recreated, &topic.name);
            }
        }
    }

    fn withhold_secrets(&mut self) {
        for (&(resource_type, resource_name), changes) in &mut self.configs {
            let is_secret =
                |name: &str, value: Option<&str>| value.is_some_and(|it| is_secret_config(resource_type, name, it));
            let secrets = changes.iter().filter(|(name, value)| is_secret(name, **value));
            // A listener cannot open a key store without its password.
            let locked: Vec<&str> = secrets.filter_map(|(name, _)| tls_listener(name)).collect();
            changes.retain(|name, value| {
                let is_withheld = is_secret(name, *value) || tls_listener(name).is_some_and(|it| locked.contains(&it));
                if is_withheld {
                    let entry = ConfigEntry { resource_type, resource_name, name, value: "" };
                    self.remarks.add(Remark::Secret, Entity::Config(entry).label());
                }
                !is_withheld
            });
        }
        self.configs.retain(|_, changes| !changes.is_empty());
    }

    fn name_risks(&mut self) {
        let Request { present, is_present_known, is_one_cluster, .. } = self.request;
        if is_present_known && is_one_cluster {
            self.new_topics.keys().for_each(|name| self.remarks.add(Remark::StartsEmpty, name));
        }
        for (&(resource_type, resource_name), changes) in &self.configs {
            let has_messages = match resource_type {
                TOPIC_CONFIG => !self.new_topics.contains_key(resource_name),
                BROKER_CONFIG => true,
                _ => false,
            };
            for (name, value) in changes.iter().filter(|(name, _)| has_messages && decides_deletion(name)) {
                let label = Entity::Config(ConfigEntry { resource_type, resource_name, name, value: "" }).label();
                let unset = if is_present_known { "not set" } else { "unknown" };
                let before = present.config(resource_type, resource_name, name).unwrap_or(unset);
                let after = value.unwrap_or("not set");
                let values = match is_secret_config(resource_type, name, before) {
                    true => String::new(),
                    false => format!(" ({before} → {after})"),
                };
                self.remarks.add(Remark::DecidesDeletion, label + &values);
            }
        }
        let needed: BTreeSet<NodeId> = self.moves.iter().flat_map(|it| it.goal.target_replicas()).collect();
        for id in needed {
            // Rows are for a cluster that is stopped, and whose brokers may all be fenced.
            let may_be_stopped = self.request.form == Form::Rows && present.brokers.contains_key(&id);
            if self.is_down(id) && !may_be_stopped {
                self.remarks.add(Remark::BrokerIsDown, id);
            }
        }
    }
}

impl<'a> Request<'a> {
    /// Visits what is wanted of the way from this state to the goal. Leaders and ISRs are Kafka's to choose.
    fn each_difference(&self, from: &'a Image, visit: &mut dyn FnMut(Difference<'a>)) {
        // Only a row can give an ACL its former id.
        let sides = Sides { from, to: self.goal, is_one_cluster: self.is_one_cluster && self.form == Form::Rows };
        let Ok(()) = sides.compare::<Infallible>(&mut |difference| {
            let keeps_replicas = match difference.change.after() {
                Some(Entity::Partition(goal)) => {
                    namesake(&goal, from).is_some_and(|it| it.target_replicas().eq(goal.target_replicas()))
                }
                _ => false,
            };
            if !keeps_replicas && (self.is_wanted)(&difference.change, difference.image) {
                visit(difference);
            }
            Ok(())
        });
    }
}

/// The partition of the same name in another state.
fn namesake<'a>(partition: &Partition<'_>, image: &'a Image) -> Option<Partition<'a>> {
    image.topics.partition(image.topics.named(partition.topic_name())?, partition.index())
}

/// A state inside a batch, or one that was rebuilt across damage, can lack some.
pub(super) fn has_all_partitions(topic: &Topic, image: &Image) -> bool {
    let count = topic.partition_count();
    let is_sound = |partition: Partition<'_>| {
        usize::try_from(partition.index()).is_ok_and(|at| at < count) && partition.target_replicas().next().is_some()
    };
    count > 0 && image.topics.partitions_of(topic).all(is_sound)
}

/// `listener.name.internal` for `listener.name.internal.ssl.keystore.location`.
fn tls_listener(key: &str) -> Option<&str> {
    key.split_once(".ssl.").map(|(listener, _)| listener)
}
