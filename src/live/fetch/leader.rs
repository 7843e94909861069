//! Raft's two reading requests, sent as replica -1, which the leader neither counts nor remembers.

use kafka_protocol::ResponseError;
use kafka_protocol::messages::{FetchRequest, FetchSnapshotRequest, TopicName, fetch_request, fetch_snapshot_request};

use crate::live::api::{self, Api};
use crate::live::client::{LEARNED_ADDRESSES, describe_cluster};
use crate::live::connection::Connection;
use crate::live::error::Trouble;
use crate::live::{Address, Client, LiveError, replies};
use crate::log::SnapshotId;
use crate::wire::{Epoch, NodeId, Offset, Uuid};

const NO_REPLICA: NodeId = NodeId(-1);
/// Older leaders send up to 8 MiB of log whatever is asked.
const PAGE_BYTES: i32 = 4 << 20;
/// How long the leader may hold a request at the end of its log.
const POLL_MS: u128 = 500;

/// What to ask of the log.
#[derive(Debug, Clone, Copy)]
pub struct Wanted {
    offset: Offset,
    /// The epoch that we claim for the record before. The leader's own passes its check at any offset inside its log.
    epoch_before: Option<Epoch>,
    bytes: i32,
    waits: bool,
}

impl Wanted {
    /// At least the batch that holds `offset`, at once.
    pub fn glimpse(offset: Offset) -> Self {
        Self { offset, epoch_before: None, bytes: 1, waits: false }
    }

    /// As much as there is from `offset` on.
    pub fn page(offset: Offset) -> Self {
        Self { bytes: PAGE_BYTES, ..Self::glimpse(offset) }
    }

    /// Lets the leader hold the request until it has something.
    pub fn waiting_if(self, waits: bool) -> Self {
        Self { waits, ..self }
    }

    pub fn after_epoch(self, epoch: Epoch) -> Self {
        Self { epoch_before: Some(epoch), ..self }
    }
}

/// One connection to one leader. The log behind it cannot be swapped for another while it lasts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Session {
    connection: u64,
    pub leader: NodeId,
    pub epoch: Epoch,
}

pub struct Page {
    pub session: Session,
    /// -1 until a new leader has committed a record of its own.
    pub high_watermark: Offset,
    pub log_start: Offset,
    pub content: Content,
}

pub enum Content {
    /// Some may be uncommitted, and the last may be cut short.
    Batches(Vec<u8>),
    /// The leader offers its newest snapshot instead.
    Snapshot(SnapshotId),
    /// The claimed epoch ends here in the leader's log, before the offset that was asked for.
    EndsAt(Offset),
}

pub struct Leader {
    pub client: Client,
    /// The leader checks it in every request.
    pub cluster_id: Option<String>,
    /// The newest epoch known to have had a leader. A node with an older one is not listened to.
    pub epoch: Epoch,
}

impl Leader {
    /// Succeeds once a leader has served us.
    pub fn find(client: Client, cluster_id: Option<String>) -> Result<(Self, Session), LiveError> {
        let mut leader = Self { client, cluster_id, epoch: Epoch(0) };
        let session = leader.fetch(Wanted::glimpse(Offset::MAX))?.session;
        Ok((leader, session))
    }

    pub fn fetch(&mut self, wanted: Wanted) -> Result<Page, LiveError> {
        let Self { client, cluster_id, epoch } = self;
        client.ask_leader(|connection| at_current_epoch(epoch, |epoch| fetch(connection, cluster_id, epoch, wanted)))
    }

    /// Some bytes from `position` on, and the snapshot's size. `None` if the leader has no such snapshot.
    pub fn snapshot_piece(&mut self, id: SnapshotId, position: u64) -> Result<Option<Piece>, LiveError> {
        let Self { client, cluster_id, epoch } = self;
        client.ask_leader(|connection| {
            at_current_epoch(epoch, |epoch| fetch_snapshot(connection, cluster_id, epoch, id, position))
        })
    }

    /// Learns the other controllers' addresses and returns the cluster's id, if we may know them.
    pub fn introduce(&mut self) -> Result<Result<String, Trouble>, LiveError> {
        let cluster = self.client.ask(|connection| Ok(describe_cluster(connection)))?;
        Ok(cluster.map(|cluster| {
            cluster.nodes.into_iter().take(LEARNED_ADDRESSES).for_each(|(_, address)| self.client.learn(address));
            cluster.id
        }))
    }
}

pub struct Piece {
    pub session: Session,
    pub size: u64,
    pub bytes: Vec<u8>,
}

/// A node serves only a request that names its epoch, and its refusal tells that epoch.
fn at_current_epoch<T>(
    epoch: &mut Epoch,
    mut request: impl FnMut(&mut Epoch) -> Result<T, Trouble>,
) -> Result<T, Trouble> {
    let before = *epoch;
    match request(epoch) {
        Err(Trouble::NotLeader { .. }) if *epoch > before => request(epoch),
        outcome => outcome,
    }
}

fn fetch(
    connection: &mut Connection,
    cluster_id: &Option<String>,
    epoch: &mut Epoch,
    wanted: Wanted,
) -> Result<Page, Trouble> {
    let partition = fetch_request::FetchPartition::default()
        .with_current_leader_epoch(epoch.0)
        .with_fetch_offset(wanted.offset.0)
        .with_last_fetched_epoch(wanted.epoch_before.unwrap_or(*epoch).0)
        .with_partition_max_bytes(wanted.bytes);
    let topic = fetch_request::FetchTopic::default()
        .with_topic_id(api::id(Uuid::METADATA_TOPIC))
        .with_partitions(vec![partition]);
    let wait_ms = if wanted.waits { POLL_MS.min(connection.settings.request_timeout.as_millis() / 2) } else { 0 };
    // The replica id is left at its default, which is -1 in both places where the versions keep it.
    let request = FetchRequest::default()
        .with_cluster_id(cluster_id.as_deref().map(api::text))
        .with_max_wait_ms(wait_ms as i32)
        .with_max_bytes(wanted.bytes)
        .with_topics(vec![topic]);
    if wanted.waits {
        connection.expect_prompt_reply();
    }
    let reply = connection.call(&api::FETCH, &request)?;
    let reply: replies::Fetch = reply.decode()?;
    check_request(&api::FETCH, reply.error_code, cluster_id)?;
    let partition = api::only(api::only(reply.topics)?.partitions)?;
    let leader = reply.nodes.iter().find(|node| node.node_id == partition.current_leader.leader_id);
    let address = leader.and_then(|node| Address::advertised(&node.host, node.port));
    check_partition(&api::FETCH, partition.error_code, &partition.current_leader, address, epoch)?;

    let (snapshot, diverging) = (&partition.snapshot_id, &partition.diverging_epoch);
    Ok(Page {
        session: session(connection, &partition.current_leader, *epoch),
        high_watermark: partition.high_watermark,
        log_start: partition.log_start_offset,
        content: if snapshot.end_offset > Offset::ZERO && snapshot.epoch >= Epoch(0) {
            Content::Snapshot(SnapshotId { end_offset: snapshot.end_offset, epoch: snapshot.epoch })
        } else if diverging.end_offset >= Offset::ZERO {
            Content::EndsAt(diverging.end_offset)
        } else {
            Content::Batches(partition.records.map(|records| records.0.into_owned()).unwrap_or_default())
        },
    })
}

fn fetch_snapshot(
    connection: &mut Connection,
    cluster_id: &Option<String>,
    epoch: &mut Epoch,
    id: SnapshotId,
    position: u64,
) -> Result<Option<Piece>, Trouble> {
    use fetch_snapshot_request::{PartitionSnapshot, SnapshotId, TopicSnapshot};
    let partition = PartitionSnapshot::default()
        .with_current_leader_epoch(epoch.0)
        .with_snapshot_id(SnapshotId::default().with_end_offset(id.end_offset.0).with_epoch(id.epoch.0))
        .with_position(position as i64);
    let topic =
        TopicSnapshot::default().with_name(TopicName(api::text(api::METADATA_TOPIC))).with_partitions(vec![partition]);
    let request = FetchSnapshotRequest::default()
        .with_cluster_id(cluster_id.as_deref().map(api::text))
        .with_replica_id(NO_REPLICA.0.into())
        .with_max_bytes(PAGE_BYTES)
        .with_topics(vec![topic]);
    let reply = connection.call(&api::FETCH_SNAPSHOT, &request)?;
    let reply: replies::FetchSnapshot = reply.decode()?;
    // Kafka 4.4 fails to encode its own refusals of this request. The next Fetch tells what has changed.
    if reply.error_code == ResponseError::UnknownServerError.code() {
        return Ok(None);
    }
    check_request(&api::FETCH_SNAPSHOT, reply.error_code, cluster_id)?;
    let partition = api::only(api::only(reply.topics)?.partitions)?;
    // Another leader's file of the same name may be shorter.
    if [ResponseError::SnapshotNotFound, ResponseError::PositionOutOfRange]
        .map(|error| error.code())
        .contains(&partition.error_code)
    {
        return Ok(None);
    }
    check_partition(&api::FETCH_SNAPSHOT, partition.error_code, &partition.current_leader, None, epoch)?;

    let (bytes, size) = (partition.bytes.unwrap_or_default().0, partition.size.try_into().unwrap_or(0));
    if partition.position != position as i64 || bytes.is_empty() || position + bytes.len() as u64 > size {
        return Err(Trouble::BadReply("it is not the piece of the snapshot that was asked for".into()));
    }
    Ok(Some(Piece { session: session(connection, &partition.current_leader, *epoch), size, bytes: bytes.into_owned() }))
}

fn session(connection: &Connection, current: &replies::CurrentLeader<'_>, epoch: Epoch) -> Session {
    Session { connection: connection.serial, leader: current.leader_id, epoch }
}

fn check_request(api: &Api, code: i16, cluster_id: &Option<String>) -> Result<(), Trouble> {
    match cluster_id {
        Some(id) if code == ResponseError::InconsistentClusterId.code() => Err(Trouble::OtherCluster(id.clone())),
        _ => api.check(code, None),
    }
}

fn check_partition(
    api: &Api,
    code: i16,
    current: &replies::CurrentLeader<'_>,
    leader: Option<Address>,
    epoch: &mut Epoch,
) -> Result<(), Trouble> {
    match api.check(code, None) {
        // A candidate that is cut off can have any epoch, so only one with a leader counts.
        Err(Trouble::NotLeader { .. }) if current.leader_id >= NodeId(0) => {
            if current.leader_epoch < *epoch {
                return Err(Trouble::Behind { epoch: current.leader_epoch, copied: *epoch });
            }
            *epoch = current.leader_epoch;
            Err(Trouble::NotLeader { leader })
        }
        outcome => outcome,
    }
}
