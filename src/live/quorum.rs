//! The quorum as its leader sees it.

use std::collections::BTreeMap;

use kafka_protocol::ResponseError;
use kafka_protocol::messages::describe_quorum_request::{PartitionData, TopicData};
use kafka_protocol::messages::{DescribeQuorumRequest, TopicName};

use super::address::Endpoint;
use super::client::describe_cluster;
use super::connection::Connection;
use super::error::Trouble;
use super::{Address, Client, LiveError, Role, api, replies};
use crate::wire::{Epoch, NodeId, Offset, Timestamp, Uuid};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Leader,
    Follower,
    Observer,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Leader => "Leader",
            Self::Follower => "Follower",
            Self::Observer => "Observer",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Replica {
    pub id: NodeId,
    /// Zero for the voters of a static quorum.
    pub directory_id: Uuid,
    pub status: Status,
    /// -1 until it has fetched from this leader.
    pub log_end_offset: Offset,
    pub last_fetch: Option<Timestamp>,
    pub last_caught_up: Option<Timestamp>,
}

#[derive(Debug, Clone)]
pub struct Quorum {
    /// `None` if it was not demanded and the node would not say.
    pub cluster_id: Option<String>,
    pub leader: Replica,
    pub leader_epoch: Epoch,
    pub high_watermark: Offset,
    /// With the leader, in its order.
    pub voters: Vec<Replica>,
    pub observers: Vec<Replica>,
    endpoints: BTreeMap<NodeId, Vec<Endpoint>>,
}

impl Quorum {
    /// A controller tells its cluster id only to those who may alter the cluster, so it is not always demanded.
    pub fn describe(client: &mut Client, needs_cluster_id: bool) -> Result<Self, LiveError> {
        client.ask_leader(|connection| {
            let quorum = describe(connection).map_err(|trouble| match trouble {
                // A broker holds the request while it looks for a leader.
                Trouble::Silent(_) | Trouble::Refused { error: ResponseError::RequestTimedOut, .. }
                    if connection.role() == Role::Broker =>
                {
                    Trouble::BrokerCutOff
                }
                other => other,
            })?;
            match describe_cluster(connection) {
                Ok(cluster) => Ok(Self { cluster_id: Some(cluster.id), ..quorum }),
                Err(trouble) if needs_cluster_id => Err(trouble),
                Err(_) => Ok(quorum),
            }
        })
    }

    /// The leader, then followers, then observers.
    pub fn replicas(&self) -> impl Iterator<Item = &Replica> {
        std::iter::once(&self.leader).chain(self.followers()).chain(&self.observers)
    }

    pub fn followers(&self) -> impl Iterator<Item = &Replica> {
        self.voters.iter().filter(|voter| voter.status == Status::Follower)
    }

    pub fn endpoints(&self, replica: &Replica) -> &[Endpoint] {
        self.endpoints.get(&replica.id).map_or(&[], Vec::as_slice)
    }

    pub fn lag(&self, replica: &Replica) -> i64 {
        self.leader.log_end_offset - replica.log_end_offset
    }

    /// How long ago it had all of the leader's log, by the leader's clock. `None` if it never had.
    pub fn lag_time_ms(&self, replica: &Replica) -> Option<i64> {
        match replica.status {
            Status::Leader => Some(0),
            _ => Some(self.leader.last_caught_up? - replica.last_caught_up?),
        }
    }

    /// The first voter with the shortest log, whose lag Kafka's tool reports.
    pub fn furthest_behind(&self) -> &Replica {
        self.voters.iter().min_by_key(|voter| voter.log_end_offset).unwrap_or(&self.leader)
    }
}

fn describe(connection: &mut Connection) -> Result<Quorum, Trouble> {
    let topic = TopicData::default()
        .with_topic_name(TopicName(api::text(api::METADATA_TOPIC)))
        .with_partitions(vec![PartitionData::default()]);
    let reply = connection.call(&api::DESCRIBE_QUORUM, &DescribeQuorumRequest::default().with_topics(vec![topic]))?;
    let reply: replies::DescribeQuorum = reply.decode()?;
    api::DESCRIBE_QUORUM.check(reply.error_code, reply.error_message.as_ref())?;
    let partition = api::only(api::only(reply.topics)?.partitions)?;
    api::DESCRIBE_QUORUM.check(partition.error_code, partition.error_message.as_ref())?;

    let known = |timestamp| Some(timestamp).filter(|timestamp| *timestamp != Timestamp(-1));
    let replica = |state: &replies::ReplicaState, status| Replica {
        id: state.replica_id,
        directory_id: state.directory_id,
        status,
        log_end_offset: state.log_end_offset,
        last_fetch: known(state.last_fetch_timestamp),
        last_caught_up: known(state.last_caught_up_timestamp),
    };
    let status = |id| if id == partition.leader_id { Status::Leader } else { Status::Follower };
    let voters: Vec<_> = partition.voters.iter().map(|state| replica(state, status(state.replica_id))).collect();
    // A leader that has just removed itself is no voter, and is about to resign.
    let leader =
        voters.iter().find(|voter| voter.status == Status::Leader).ok_or(Trouble::NotLeader { leader: None })?;
    let endpoint = |listener: &replies::Listener| Endpoint {
        listener: listener.name.to_string(),
        address: Address { host: listener.host.to_string(), port: listener.port },
    };
    Ok(Quorum {
        cluster_id: None,
        leader: leader.clone(),
        leader_epoch: partition.leader_epoch,
        high_watermark: partition.high_watermark,
        voters,
        observers: partition.observers.iter().map(|state| replica(state, Status::Observer)).collect(),
        endpoints: reply
            .nodes
            .iter()
            .map(|node| (node.node_id, node.listeners.iter().map(endpoint).collect()))
            .collect(),
    })
}
