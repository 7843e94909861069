//! Gets a request to the node that can answer it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use kafka_protocol::messages::DescribeClusterRequest;

use super::connection::Connection;
use super::error::{Attempts, Trouble};
use super::{Address, LiveError, Role, Settings, api, replies};
use crate::wire::NodeId;

/// How many addresses the cluster can add to those that the user gave.
pub(super) const LEARNED_ADDRESSES: usize = 16;

/// Pauses that double in length.
#[derive(Default)]
pub(super) struct Backoff(Duration);

impl Backoff {
    pub fn sleep(&mut self) {
        self.sleep_since(Instant::now());
    }

    /// The time since `start` counts towards the pause.
    pub fn sleep_since(&mut self, start: Instant) {
        self.0 = (self.0 * 2).clamp(Duration::from_millis(20), Duration::from_millis(500));
        std::thread::sleep(self.0.saturating_sub(start.elapsed()));
    }
}

pub struct Client {
    pub(super) settings: Arc<Settings>,
    role: Role,
    bootstrap: Vec<Address>,
    /// The newest first.
    learned: VecDeque<Address>,
    /// The last node that did not answer in time. It may still hang, so it is tried after the others.
    silent: Option<Address>,
    connection: Option<Connection>,
    /// Set once the settings are known to work. Any failure may then pass: a node that has just started even refuses
    /// logins until it has read its log.
    pub(super) persists: bool,
}

impl Client {
    /// Connects only when there is something to ask.
    pub fn new(bootstrap: Vec<Address>, role: Role, settings: impl Into<Arc<Settings>>) -> Self {
        let settings = settings.into();
        Self { settings, role, bootstrap, learned: VecDeque::new(), silent: None, connection: None, persists: false }
    }

    pub(super) fn bootstrap(&self) -> &[Address] {
        &self.bootstrap
    }

    /// The node that answered last.
    pub(super) fn address(&self) -> Option<&Address> {
        self.connection.as_ref().map(|connection| &connection.address)
    }

    /// Remembers a controller, for when the others are gone.
    pub(super) fn learn(&mut self, address: Address) {
        if !self.bootstrap.contains(&address) && !self.learned.contains(&address) {
            self.learned.push_front(address);
            self.learned.truncate(LEARNED_ADDRESSES);
        }
    }

    /// Runs `request` on one node after another until it succeeds, and waits out an election.
    pub(super) fn ask<T>(
        &mut self,
        mut request: impl FnMut(&mut Connection) -> Result<T, Trouble>,
    ) -> Result<T, LiveError> {
        let (started, waited, mut pause) = (Instant::now(), self.settings.patience, Backoff::default());
        loop {
            let mut attempts = Attempts::default();
            if let Some(answer) = self.round(&mut request, &mut attempts)? {
                return Ok(answer);
            }
            let may_pass = |trouble: &Trouble| {
                trouble.awaits_leader()
                    || self.persists && !matches!(trouble, Trouble::OtherCluster(_) | Trouble::BadReply(_))
            };
            if !attempts.any(may_pass) {
                return Err(LiveError::Peers(attempts));
            }
            if started.elapsed() >= waited {
                let is_refused = attempts.any(Trouble::is_final);
                return Err(if is_refused {
                    LiveError::Peers(attempts)
                } else {
                    LiveError::NoLeader { waited, attempts }
                });
            }
            pause.sleep();
        }
    }

    /// Tries each address once. A redirect goes first, but the rest follow, as we may not reach an advertised name.
    fn round<T>(
        &mut self,
        request: &mut impl FnMut(&mut Connection) -> Result<T, Trouble>,
        attempts: &mut Attempts,
    ) -> Result<Option<T>, LiveError> {
        let known = self.address().into_iter().chain(&self.bootstrap).chain(&self.learned);
        let mut queue: VecDeque<Address> = known.cloned().collect();
        queue.make_contiguous().sort_by_key(|address| Some(address) == self.silent.as_ref());
        let mut redirects = 0..LEARNED_ADDRESSES;
        while let Some(address) = queue.pop_front() {
            if attempts.0.iter().any(|(tried, _)| *tried == address) {
                continue;
            }
            let trouble = match self.attempt(&address, request) {
                Ok(answer) => {
                    self.silent.take_if(|silent| *silent == address);
                    return Ok(Some(answer));
                }
                Err(_) if self.settings.is_stopped() => return Err(LiveError::Interrupted),
                Err(trouble) if trouble.is_final() && !self.persists => {
                    return Err(LiveError::Peers(Attempts(vec![(address, trouble)])));
                }
                Err(trouble) => trouble,
            };
            if let Trouble::NotLeader { leader: Some(leader) } = &trouble
                && redirects.next().is_some()
            {
                queue.push_front(leader.clone());
                self.learn(leader.clone());
            }
            if matches!(trouble, Trouble::Silent(_)) {
                self.silent = Some(address.clone());
            }
            attempts.0.push((address, trouble));
        }
        Ok(None)
    }

    /// The connection is kept only after a success, so it is always to the first address of a round.
    fn attempt<T>(
        &mut self,
        address: &Address,
        request: &mut impl FnMut(&mut Connection) -> Result<T, Trouble>,
    ) -> Result<T, Trouble> {
        let open = || Connection::open(address, self.role, &self.settings);
        let mut connection = self.connection.take().map_or_else(open, Ok)?;
        let answer = request(&mut connection)?;
        self.connection = Some(connection);
        Ok(answer)
    }

    /// As [`Self::ask`], for a request whose refusal does not say who leads.
    pub(super) fn ask_leader<T>(
        &mut self,
        mut request: impl FnMut(&mut Connection) -> Result<T, Trouble>,
    ) -> Result<T, LiveError> {
        self.ask(|connection| match request(connection) {
            Err(Trouble::NotLeader { .. }) if connection.role() == Role::Broker => Err(Trouble::BrokerCutOff),
            Err(Trouble::NotLeader { leader: None }) => {
                Err(Trouble::NotLeader { leader: describe_cluster(connection).ok().and_then(|cluster| cluster.leader) })
            }
            outcome => outcome,
        })
    }
}

/// What any node knows of its cluster.
pub(super) struct Cluster {
    pub id: String,
    /// The nodes of the same role as the one that was asked.
    pub nodes: Vec<(NodeId, Address)>,
    /// Meaningless from a broker.
    pub leader: Option<Address>,
}

pub(super) fn describe_cluster(connection: &mut Connection) -> Result<Cluster, Trouble> {
    let endpoint_type = match connection.role() {
        Role::Broker => 1,
        Role::Controller => 2,
    };
    let reply = connection
        .call(&api::DESCRIBE_CLUSTER, &DescribeClusterRequest::default().with_endpoint_type(endpoint_type))?;
    let cluster: replies::DescribeCluster = reply.decode()?;
    api::DESCRIBE_CLUSTER.check(cluster.error_code, cluster.error_message.as_ref())?;
    let address = |node: &replies::ClusterNode| Address::advertised(&node.host, node.port);
    Ok(Cluster {
        id: cluster.cluster_id.to_string(),
        nodes: cluster.nodes.iter().filter_map(|node| Some((node.node_id, address(node)?))).collect(),
        leader: cluster.nodes.iter().find(|node| node.node_id == cluster.controller_id).and_then(address),
    })
}
