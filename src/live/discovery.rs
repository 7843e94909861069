//! Finds the controllers, given only a broker.

use kafka_protocol::messages::DescribeConfigsRequest;
use kafka_protocol::messages::describe_configs_request::DescribeConfigsResource;

use super::client::describe_cluster;
use super::connection::Connection;
use super::error::Trouble;
use super::quorum::Quorum;
use super::{Address, Client, LiveError, api, replies};
use crate::record::codes::BROKER_CONFIG;

/// A static quorum has the first, and a dynamic one the second.
const KEYS: [&str; 2] = ["controller.quorum.voters", "controller.quorum.bootstrap.servers"];
/// More than any quorum has, so that a wrong reply cannot send us to thousands of addresses.
const MOST_ADDRESSES: usize = 32;

/// What a broker says of its controllers.
pub struct Referral {
    pub broker: Address,
    /// Never empty.
    pub controllers: Vec<Address>,
    pub cluster_id: Option<String>,
}

/// From Kafka 3.9 on, a broker passes on the voters' addresses as the leader has them. Before that, or for a user who
/// may not ask, they are in the broker's own configuration.
pub fn ask_brokers(mut brokers: Client) -> Result<Referral, LiveError> {
    let mut controllers = match Quorum::describe(&mut brokers, false) {
        Ok(quorum) => addresses_of_voters(&quorum),
        Err(LiveError::Peers(attempts)) if attempts.any(|it| matches!(it, Trouble::Denied { .. })) => Vec::new(),
        Err(error) => return Err(error),
    };
    let (broker, cluster) =
        brokers.ask(|connection| Ok((connection.address.clone(), describe_cluster(connection)?)))?;
    if controllers.is_empty() {
        // A broker describes only itself. Behind a proxy we cannot tell which one it is, and so ask about all.
        let own = cluster.nodes.iter().find(|(_, address)| *address == broker);
        let candidates = own.map_or(&cluster.nodes[..], std::slice::from_ref);
        let names: Vec<String> = candidates.iter().map(|(id, _)| id.to_string()).collect();
        controllers = brokers.ask(|connection| configured_controllers(connection, &names))?;
    }
    if controllers.is_empty() {
        return Err(LiveError::NoControllers { broker });
    }
    controllers.truncate(MOST_ADDRESSES);
    Ok(Referral { broker, controllers, cluster_id: Some(cluster.id) })
}

/// The leader's come first.
fn addresses_of_voters(quorum: &Quorum) -> Vec<Address> {
    let voters = std::iter::once(&quorum.leader).chain(quorum.followers());
    voters.flat_map(|voter| quorum.endpoints(voter)).map(|endpoint| endpoint.address.clone()).collect()
}

/// Empty if the broker refuses to say.
fn configured_controllers(connection: &mut Connection, broker_ids: &[String]) -> Result<Vec<Address>, Trouble> {
    let resource = |id: &String| {
        DescribeConfigsResource::default()
            .with_resource_type(BROKER_CONFIG)
            .with_resource_name(api::text(id))
            .with_configuration_keys(Some(KEYS.map(api::text).to_vec()))
    };
    let request = DescribeConfigsRequest::default().with_resources(broker_ids.iter().map(resource).collect());
    let reply = connection.call(&api::DESCRIBE_CONFIGS, &request)?;
    let reply: replies::DescribeConfigs = reply.decode()?;
    let settings = reply.resources.iter().flat_map(|resource| &resource.settings);
    let lists = settings.filter_map(|setting| Address::parse_list(setting.value.as_ref()?).ok());
    Ok(lists.flatten().collect())
}
