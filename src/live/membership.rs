//! Adding and removing controllers.

use std::path::Path;

use kafka_protocol::ResponseError;
use kafka_protocol::messages::{
    AddRaftVoterRequest, RemoveRaftVoterRequest, UnregisterBrokerRequest, add_raft_voter_request,
};
use kafka_protocol::protocol::Encodable;

use super::address::Endpoint;
use super::api::{self, Api};
use super::connection::Connection;
use super::error::Trouble;
use super::{Address, Client, ClientFile, LiveError, replies};
use crate::config::listener::Listener;
use crate::config::{MetaProperties, ServerConfig};
use crate::files::SourceFile;
use crate::log::names;
use crate::wire::{NodeId, Uuid};

const GIVE_ITS_FILE: &str = "give --command-config the new controller's own server.properties";

/// A controller that is to become a voter.
#[derive(Debug)]
pub struct Candidate {
    pub id: NodeId,
    pub directory_id: Uuid,
    pub endpoints: Vec<Endpoint>,
    cluster_id: Option<String>,
}

impl Candidate {
    /// From the controller's configuration and the directory that it names.
    pub fn read(file: &ClientFile) -> Result<Self, LiveError> {
        let id = file.get("node.id").and_then(|id| id.parse().ok()).filter(|id| *id >= NodeId(0));
        let id = id.ok_or_else(|| file.invalid("node.id", "is not set to a node's id", GIVE_ITS_FILE))?;
        if !file.list("process.roles").contains(&"controller") {
            return Err(file.invalid("process.roles", "does not include controller", GIVE_ITS_FILE));
        }
        let config = ServerConfig(file.0.clone());
        if let Some(unknown) = config.unknown_directories() {
            return Err(file.unknown(unknown));
        }
        let directory = config
            .stated_metadata_directory()
            .ok_or_else(|| file.invalid("log.dirs", "is not set, nor is metadata.log.dir", GIVE_ITS_FILE))?;
        let unformatted = |problem: String| {
            LiveError::setting(problem, "run this on the new controller's machine, once its directory is formatted")
        };
        let path = Path::new(directory).join(names::META_PROPERTIES);
        let meta = SourceFile::open(&path).and_then(|file| MetaProperties::read(&file));
        let meta = meta.map_err(|error| unformatted(error.to_string()))?;
        let directory_id =
            meta.directory_id.ok_or_else(|| unformatted(format!("{} has no directory.id", path.display())))?;
        if let Some(other) = meta.node_id.filter(|other| *other != id) {
            return Err(file.invalid(
                "node.id",
                format!("is {id}, but {directory} belongs to node {other}"),
                GIVE_ITS_FILE,
            ));
        }
        Ok(Self { id, directory_id, endpoints: controller_endpoints(file)?, cluster_id: meta.exact_cluster_id() })
    }

    pub fn add(&self, client: &mut Client) -> Result<(), LiveError> {
        let listener = |Endpoint { listener, address }: &Endpoint| {
            add_raft_voter_request::Listener::default()
                .with_name(api::text(listener))
                .with_host(api::text(&address.host))
                .with_port(address.port)
        };
        // The leader gives up a little before we do, so that we hear its reason.
        let timeout_ms = (client.settings.request_timeout.as_millis() * 9 / 10).try_into().unwrap_or(i32::MAX);
        let request = AddRaftVoterRequest::default()
            .with_cluster_id(self.cluster_id.as_deref().map(api::text))
            .with_timeout_ms(timeout_ms)
            .with_voter_id(self.id.0)
            .with_voter_directory_id(api::id(self.directory_id))
            .with_listeners(self.endpoints.iter().map(listener).collect());
        client.ask_leader(|connection| match change(connection, &api::ADD_RAFT_VOTER, &request) {
            Err(Trouble::Refused { error: ResponseError::InconsistentClusterId, .. }) => Err(Trouble::OtherCluster(
                format!("the new controller's {}", self.cluster_id.as_deref().unwrap_or_default()),
            )),
            outcome => outcome,
        })
    }
}

fn controller_endpoints(file: &ClientFile) -> Result<Vec<Endpoint>, LiveError> {
    const NAMES: &str = "controller.listener.names";
    let mut listeners = Vec::new();
    for key in ["advertised.listeners", "listeners"] {
        for item in file.list(key) {
            let Listener { name, host, port } = Listener::parse(item)
                .ok_or_else(|| file.invalid(key, format!("has '{item}'"), "write NAME://HOST:PORT"))?;
            let host = if host.is_empty() { "localhost".into() } else { host };
            listeners.push(Endpoint { listener: name, address: Address { host, port } });
        }
    }
    let find = |name: &str| {
        let found = listeners.iter().find(|endpoint| endpoint.listener.eq_ignore_ascii_case(name));
        found.cloned().ok_or_else(|| file.invalid(NAMES, format!("has {name}, which listeners lacks"), GIVE_ITS_FILE))
    };
    match file.list(NAMES) {
        names if names.is_empty() => Err(file.invalid(NAMES, "is not set", GIVE_ITS_FILE)),
        names => names.into_iter().map(find).collect(),
    }
}

pub fn remove(client: &mut Client, id: NodeId, directory_id: Uuid) -> Result<(), LiveError> {
    let request = RemoveRaftVoterRequest::default()
        .with_cluster_id(None)
        .with_voter_id(id.0)
        .with_voter_directory_id(api::id(directory_id));
    client.ask_leader(|connection| change(connection, &api::REMOVE_RAFT_VOTER, &request))
}

/// Drops the controller's registration from the metadata.
pub fn unregister(client: &mut Client, id: NodeId) -> Result<(), LiveError> {
    // kafka-protocol does not have this request yet. The one for brokers has the same single field.
    let request = UnregisterBrokerRequest::default().with_broker_id(id.0.into());
    client.ask_leader(|connection| change(connection, &api::UNREGISTER_CONTROLLER, &request))
}

/// A change that may have arrived is never sent again.
fn change(connection: &mut Connection, api: &Api, request: &impl Encodable) -> Result<(), Trouble> {
    let unconfirmed = |trouble| match trouble {
        Trouble::Unsupported(_) | Trouble::WantsSasl { .. } => trouble,
        _ => Trouble::Unconfirmed(api.name),
    };
    let reply = connection.call(api, request).map_err(unconfirmed)?;
    let reply: replies::Acknowledgement = reply.decode().map_err(unconfirmed)?;
    api.check(reply.error_code, reply.error_message.as_ref())
}
