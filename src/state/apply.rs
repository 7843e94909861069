//! Kafka's replay rules: what each record does to the image.

use std::collections::BTreeMap;

use super::partition_state::PartitionState;
use super::{
    Broker, Change, ConfigEntry, Controller, Entity, Image, Leadership, MIN_ISR, Observer, Quorum, Quota, Rejection,
};
use crate::log::Mark;
use crate::record::codes::TOPIC_CONFIG;
use crate::record::control::Elector;
use crate::record::field::Field;
use crate::record::metadata::{self, *};
use crate::record::version::KRAFT_VERSION;
use crate::record::{Record, Uuids};
use crate::wire::{BrokerEpoch, NodeId, Uuid};

impl Image {
    /// Applies one record and tells `observer` what changed. Transactions are the caller's business.
    ///
    /// A rejected record leaves the image as it was, unless brokers apply it and only a controller objects.
    pub fn apply(&mut self, record: &Record<'_>, at: Mark, observer: &mut impl Observer) -> Result<(), Rejection> {
        match record {
            Record::PartitionChange(change) => self.change_partition(change, at, observer),
            Record::Partition(partition) => self.put_partition(partition, at, observer),
            rare => Step { image: self, at, observer }.apply(rare),
        }
    }

    #[inline(always)]
    pub(super) fn change_partition(
        &mut self,
        change: &PartitionChange<'_>,
        at: Mark,
        observer: &mut impl Observer,
    ) -> Result<(), Rejection> {
        let (topics, index) = (&mut self.topics, change.partition_id);
        let Some(slot) = topics.all.slot(change.topic_id) else {
            return Err(Rejection::UnknownTopicId(change.topic_id));
        };
        let topic = &mut topics.all[slot];
        let Some(state) = topic.states.get_mut(index) else {
            let unknown =
                || Rejection::UnknownPartition { topic: topic.name.to_string(), topic_id: topic.id, partition: index };
            return if topic.is_tracked { Err(unknown()) } else { Ok(()) };
        };
        let before = *state;
        state.merge(change, &mut topics.lists)?;
        // It is looked up again, since a copy would have to wait until the fields just written have reached the cache.
        if let Some(after) = self.topics.all[slot].states.get(index) {
            self.report_partition(slot, index, Some(&before), after, at, observer);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn put_partition(
        &mut self,
        record: &metadata::Partition<'_>,
        at: Mark,
        observer: &mut impl Observer,
    ) -> Result<(), Rejection> {
        let slot = self.topics.all.slot(record.topic_id).ok_or(Rejection::UnknownTopicId(record.topic_id))?;
        if self.topics.all[slot].is_tracked {
            let state = PartitionState::new(record, &mut self.topics.lists)?;
            let before = self.topics.all[slot].states.insert(record.partition_id, state);
            if before != Some(state) {
                self.report_partition(slot, record.partition_id, before.as_ref(), &state, at, observer);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn report_partition(
        &self,
        slot: usize,
        index: i32,
        before: Option<&PartitionState>,
        after: &PartitionState,
        at: Mark,
        observer: &mut impl Observer,
    ) {
        let view = |state| Entity::Partition(self.topics.view(&self.topics.all[slot], index, state));
        let change = before
            .map_or(Change::Added(view(after)), |before| Change::Updated { before: view(before), after: view(after) });
        observer.change(at, change, self);
    }
}

/// The application of one of the rarer records. Its observer is dynamic, so this code exists once.
struct Step<'a> {
    image: &'a mut Image,
    at: Mark,
    observer: &'a mut dyn Observer,
}

impl Step<'_> {
    fn apply(&mut self, record: &Record<'_>) -> Result<(), Rejection> {
        match record {
            Record::RegisterBroker(registration) => self.register_broker(registration.clone().into_owned()),
            Record::UnregisterBroker(record) => {
                let fits = self.broker_at(record.broker_id, record.broker_epoch).map(drop);
                self.put(|image| &mut image.brokers, record.broker_id, None, |_, broker| Entity::Broker(broker));
                fits?;
            }
            Record::FenceBroker(broker) => self.change_broker(&fencing(broker, 1))?,
            Record::UnfenceBroker(broker) => self.change_broker(&fencing(broker, -1))?,
            Record::BrokerRegistrationChange(change) => self.change_broker(change)?,
            Record::RegisterController(registration) => self.register_controller(registration.clone().into_owned()),
            Record::UnregisterController(UnregisterController { controller_id, .. }) => {
                let removed = self.put(
                    |image| &mut image.controllers,
                    *controller_id,
                    None,
                    |_, known| Entity::Controller(known),
                );
                removed.ok_or(Rejection::UnknownController(*controller_id))?;
            }
            Record::Topic(topic) => self.create_topic(topic)?,
            Record::RemoveTopic(topic) => self.remove_topic(topic.topic_id)?,
            Record::ClearElr(record) => self.clear_elr(&record.topic_name)?,
            Record::Config(config) => {
                self.set_config(config.resource_type, &config.resource_name, &config.name, config.value.as_deref())
            }
            Record::FeatureLevel(feature) => self.set_feature(&feature.name, feature.feature_level),
            Record::FormerFeatureLevel(feature) => self.set_feature(&feature.name, feature.max_feature_level),
            Record::RemoveFeatureLevel(feature) => self.set_feature(&feature.name, 0),
            Record::ClientQuota(quota) => self.set_quota(quota),
            Record::ProducerIds(block) => self.set_producer_ids(block)?,
            Record::AccessControlEntry(acl) => {
                if self
                    .put(|image| &mut image.acls, acl.id, Some(acl.clone().into_owned()), |_, acl| Entity::Acl(acl))
                    .is_some()
                {
                    return Err(Rejection::DuplicateAcl(acl.id));
                }
            }
            Record::RemoveAccessControlEntry(acl) => {
                self.put(|image| &mut image.acls, acl.id, None, |_, acl| Entity::Acl(acl))
                    .ok_or(Rejection::UnknownAcl(acl.id))?;
            }
            Record::UserScramCredential(user) => {
                let (key, user) = ((user.name.to_string(), user.mechanism), user.clone().into_owned());
                self.put(|image| &mut image.users, key, Some(user), |_, user| Entity::User(user));
            }
            Record::RemoveUserScramCredential(RemoveUserScramCredential { name, mechanism, .. }) => {
                let removed = self.put(
                    |image| &mut image.users,
                    (name.to_string(), *mechanism),
                    None,
                    |_, user| Entity::User(user),
                );
                removed.ok_or_else(|| Rejection::UnknownUser { name: name.to_string(), mechanism: *mechanism })?;
            }
            Record::DelegationToken(token) => self.set_token(&token.token_id, Some(token.clone().into_owned())),
            Record::RemoveDelegationToken(token) => self.set_token(&token.token_id, None),
            Record::ZkMigrationState(record) => {
                let before = self.image.migration_state.replace(record.zk_migration_state);
                report(
                    self.observer,
                    self.at,
                    self.image,
                    before.map(Entity::Migration),
                    Some(Entity::Migration(record.zk_migration_state)),
                );
            }
            // It stands for an election that a text does not spell out. All that is known is that the old term is over.
            Record::LeaderChange(election) if election.leader_id == NO_LEADER => self.image.quorum.leadership = None,
            Record::LeaderChange(election) => {
                let voters = sorted_ids(&election.voters);
                let granting_voters = sorted_ids(&election.granting_voters);
                let leadership = Leadership { leader: election.leader_id, since: self.at, voters, granting_voters };
                self.change_quorum(|quorum| quorum.leadership = Some(leadership));
            }
            Record::Voters(record) => {
                self.change_quorum(|quorum| quorum.voters = Some(record.voters.clone().into_owned()))
            }
            Record::KRaftVersion(record) => {
                let before = self.image.quorum.kraft_version;
                self.change_quorum(|quorum| quorum.kraft_version = Some(record.k_raft_version));
                let feature = |level| Entity::Feature { name: KRAFT_VERSION, level };
                report(self.observer, self.at, self.image, before.map(feature), Some(feature(record.k_raft_version)));
            }
            Record::AccessControl(_) | Record::FormerDelegationToken(_) | Record::FormerUserScramCredential(_) => {
                return Err(Rejection::NeverApplied(record.record_type()));
            }
            Record::Partition(_) | Record::PartitionChange(_) => {
                self.image.apply(record, self.at, &mut self.observer)?
            }
            Record::NoOp(_) | Record::SnapshotHeader(_) | Record::SnapshotFooter(_) => {}
            Record::BeginTransaction(_) | Record::EndTransaction(_) | Record::AbortTransaction(_) => {}
        }
        Ok(())
    }

    /// Sets or removes one entry of one of the image's maps, reports that, and returns the old value.
    fn put<K: Ord + Clone, V: Clone>(
        &mut self,
        map: fn(&mut Image) -> &mut BTreeMap<K, V>,
        key: K,
        value: Option<V>,
        entity: for<'e> fn(&'e K, &'e V) -> Entity<'e>,
    ) -> Option<V> {
        let before = match value.clone() {
            Some(value) => map(self.image).insert(key.clone(), value),
            None => map(self.image).remove(&key),
        };
        let [old, new] = [&before, &value].map(|value| value.as_ref().map(|value| entity(&key, value)));
        report(self.observer, self.at, self.image, old, new);
        before
    }

    fn broker_at(&self, id: NodeId, epoch: BrokerEpoch) -> Result<&RegisterBroker<'static>, Rejection> {
        let registration = &self.image.brokers.get(&id).ok_or(Rejection::UnknownBroker(id))?.registration;
        match registration.broker_epoch {
            registered if registered == epoch => Ok(registration),
            registered => Err(Rejection::WrongBrokerEpoch { broker: id, named: epoch, registered }),
        }
    }

    fn register_broker(&mut self, mut registration: RegisterBroker<'static>) {
        sort_by_name(&mut registration.end_points, &mut registration.features);
        registration.log_dirs = sorted(&registration.log_dirs);
        let mut broker = Broker { registration, since: Some(self.at) };
        // A restart does not interrupt being fenced.
        let goes_on = |old: &&Broker| {
            old.state() == broker.state()
                && (old.registration.fenced || old.registration.incarnation_id == broker.registration.incarnation_id)
        };
        if let Some(old) = self.image.brokers.get(&broker.id()).filter(goes_on) {
            broker.since = old.since;
        }
        self.put(|image| &mut image.brokers, broker.id(), Some(broker), |_, broker| Entity::Broker(broker));
    }

    fn change_broker(&mut self, change: &BrokerRegistrationChange<'_>) -> Result<(), Rejection> {
        let mut registration = self.broker_at(change.broker_id, change.broker_epoch)?.clone();
        match change.fenced {
            0 => {}
            1 | -1 => registration.fenced = change.fenced == 1,
            code => return Err(Rejection::UnknownCode { field: "fenced", code }),
        }
        match change.in_controlled_shutdown {
            0 => {}
            1 => registration.in_controlled_shutdown = true,
            code => return Err(Rejection::UnknownCode { field: "inControlledShutdown", code }),
        }
        if !change.log_dirs.is_empty() {
            registration.log_dirs = change.log_dirs.clone().into_owned();
        }
        if let Some(cordoned) = &change.cordoned_log_dirs {
            registration.cordoned_log_dirs = Some(cordoned.clone().into_owned());
        }
        self.register_broker(registration);
        Ok(())
    }

    fn register_controller(&mut self, mut registration: RegisterController<'static>) {
        sort_by_name(&mut registration.end_points, &mut registration.features);
        let id = registration.controller_id;
        let controller = Controller { registration, since: Some(self.at) };
        self.put(|image| &mut image.controllers, id, Some(controller), |_, controller| Entity::Controller(controller));
    }

    fn create_topic(&mut self, record: &metadata::Topic<'_>) -> Result<(), Rejection> {
        let topics = &mut self.image.topics;
        if let Some(existing) = topics.named(&record.name).or(topics.get(record.topic_id)) {
            return Err(Rejection::DuplicateTopic { name: existing.name.to_string(), existing: existing.id });
        }
        let slot = topics.insert(&record.name, record.topic_id, self.image.focus.tracks(&record.name, record.topic_id));
        self.image.topics.all[slot].logged_min_isr = self.image.logged_min_isr(&record.name);
        self.observer.change(self.at, Change::Added(Entity::Topic(&self.image.topics.all[slot])), self.image);
        Ok(())
    }

    /// Reports the topic's configs as removed, then its partitions, then the topic.
    fn remove_topic(&mut self, id: Uuid) -> Result<(), Rejection> {
        let name = self.image.topics.get(id).ok_or(Rejection::UnknownTopicId(id))?.name.clone();
        for key in self.image.settings(TOPIC_CONFIG, &name).cloned().unwrap_or_default().keys() {
            self.set_config(TOPIC_CONFIG, &name, key, None);
        }
        let topic = self.image.topics.remove(id).ok_or(Rejection::UnknownTopicId(id))?;
        for removed in self.image.topics.partitions_of(&topic).map(Entity::Partition).chain([Entity::Topic(&topic)]) {
            self.observer.change(self.at, Change::Removed(removed), self.image);
        }
        Ok(())
    }

    fn clear_elr(&mut self, topic_name: &str) -> Result<(), Rejection> {
        let topics = &self.image.topics;
        let ids: Vec<Uuid> = match topic_name {
            "" => topics.iter().map(|topic| topic.id).collect(),
            name => vec![topics.named(name).ok_or_else(|| Rejection::UnknownTopicName(name.to_owned()))?.id],
        };
        for id in ids {
            let Some(slot) = self.image.topics.all.slot(id) else { continue };
            let states = self.image.topics.all[slot].states.iter();
            let cleared: Vec<_> = states.filter_map(|(index, state)| Some((index, state.without_elr()?))).collect();
            for (index, state) in cleared {
                let before = self.image.topics.all[slot].states.insert(index, state);
                self.image.report_partition(slot, index, before.as_ref(), &state, self.at, &mut self.observer);
            }
        }
        Ok(())
    }

    fn set_config(&mut self, resource_type: i8, resource_name: &str, name: &str, value: Option<&str>) {
        let resources = self.image.configs.entry(resource_type).or_default();
        let settings = resources.entry(resource_name.to_owned()).or_default();
        let before = match value {
            Some(value) => settings.insert(name.to_owned(), value.to_owned()),
            None => settings.remove(name),
        };
        if settings.is_empty() {
            resources.remove(resource_name);
        }
        if name == MIN_ISR {
            self.image.reread_min_isr(resource_type, resource_name);
        }
        let entity = |value| Entity::Config(ConfigEntry { resource_type, resource_name, name, value });
        report(self.observer, self.at, self.image, before.as_deref().map(entity), value.map(entity));
    }

    fn set_feature(&mut self, name: &str, level: i16) {
        // Only Raft's own record sets kraft.version.
        if name != KRAFT_VERSION {
            let level = Some(level).filter(|level| *level != 0);
            self.put(
                |image| &mut image.features,
                name.to_owned(),
                level,
                |name, level| Entity::Feature { name, level: *level },
            );
        }
    }

    fn set_quota(&mut self, record: &ClientQuota<'_>) {
        let parts = record
            .entity
            .iter()
            .map(|part| (part.entity_type.to_string(), part.entity_name.as_deref().map(str::to_owned)));
        let key = (parts.collect::<BTreeMap<_, _>>().into_iter().collect(), record.key.to_string());
        let value = (!record.remove).then_some(record.value);
        self.put(
            |image| &mut image.quotas,
            key,
            value,
            |(entity, key), value| Entity::Quota(Quota { entity, key, value: *value }),
        );
    }

    fn set_producer_ids(&mut self, block: &ProducerIds<'_>) -> Result<(), Rejection> {
        let before = self.image.producer_ids.replace(block.clone().into_owned());
        let [old, new] = [&before, &self.image.producer_ids].map(|block| block.as_ref().map(Entity::ProducerIds));
        report(self.observer, self.at, self.image, old, new);
        match (before.map(|before| before.next_producer_id), block.next_producer_id) {
            (Some(previous), next) if next <= previous => Err(Rejection::ProducerIdsGoBack { previous, next }),
            _ => Ok(()),
        }
    }

    fn set_token(&mut self, id: &str, token: Option<DelegationToken<'static>>) {
        self.put(|image| &mut image.tokens, id.to_owned(), token, |_, token| Entity::Token(token));
    }

    fn change_quorum(&mut self, change: impl FnOnce(&mut Quorum)) {
        let before = self.image.quorum.clone();
        change(&mut self.image.quorum);
        let before = Some(&before).filter(|before| **before != Quorum::default());
        report(
            self.observer,
            self.at,
            self.image,
            before.map(Entity::Quorum),
            Some(Entity::Quorum(&self.image.quorum)),
        );
    }
}

/// A record that repeats what is so already, such as a second fence, is no change.
fn report(observer: &mut dyn Observer, at: Mark, image: &Image, before: Option<Entity<'_>>, after: Option<Entity<'_>>) {
    match Change::between(before, after) {
        Some(Change::Updated { before, after }) if before.fields() == after.fields() => {}
        Some(change) => observer.change(at, change, image),
        None => {}
    }
}

fn fencing(broker: &BrokerAtEpoch<'_>, fenced: i8) -> BrokerRegistrationChange<'static> {
    BrokerRegistrationChange { broker_id: broker.id, broker_epoch: broker.epoch, fenced, ..Default::default() }
}

/// Kafka keeps both in hash maps, so their order carries no meaning and differs between a log and its snapshots.
fn sort_by_name(endpoints: &mut [Endpoint<'_>], features: &mut [SupportedFeature<'_>]) {
    endpoints.sort_by(|a, b| a.name.cmp(&b.name));
    features.sort_by(|a, b| a.name.cmp(&b.name));
}

fn sorted(directories: &Uuids<'_>) -> Uuids<'static> {
    let mut directories = directories.to_vec();
    directories.sort_unstable();
    directories.into_iter().collect()
}

fn sorted_ids(electors: &[Elector<'_>]) -> Vec<NodeId> {
    let mut ids: Vec<NodeId> = electors.iter().map(|elector| elector.voter_id).collect();
    ids.sort_unstable();
    ids
}
