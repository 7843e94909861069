//! Connecting as the arguments say.

use std::path::Path;

use crate::cli::connection::ConnectionArgs;
use crate::cli::progress::Progress;
use crate::cli::{Console, Failure, Outcome};
use crate::live::fetch::read_cluster;
use crate::live::{Address, ClientFile, Settings};
use crate::source::Node;
use crate::words;

impl ConnectionArgs {
    pub fn read(&self) -> Outcome<(ClientFile, Settings)> {
        let file = self.command_config.as_deref().map(ClientFile::read).transpose()?.unwrap_or_default();
        let settings = Settings::new(&file, self.timeout)?;
        Ok((file, settings))
    }

    /// `addresses` is the part of `source` after `kafka://`.
    pub fn fetch_cluster(&self, source: &Path, addresses: &str, console: &mut Console) -> Outcome<Node> {
        let addresses = Address::parse_list(addresses).map_err(|problem| {
            Failure::new(problem, "write a cluster as kafka://HOST:PORT, with commas between several addresses")
        })?;
        let (_, settings) = self.read()?;
        let progress = Progress::spinner("fetching");
        let fetched = read_cluster(source, addresses, settings, self.command_config.clone())?;
        drop(progress);
        if let Some(referral) = &fetched.referral {
            let (broker, controllers) = (&referral.broker, words::join(&referral.controllers, ","));
            console.note(format!("{broker} is a broker, so the log comes from its controllers, kafka://{controllers}"));
        }
        if fetched.node.cluster_id().is_none() {
            console.note(
                "the cluster's id is unknown: a controller tells it only from Kafka 3.7 on, and only to a user with \
                 the Alter permission; a broker's address gives it",
            );
        }
        Ok(fetched.node)
    }
}

/// One argument's addresses. clap would take a bare `Vec` for an argument that repeats.
#[derive(Clone)]
pub struct Bootstrap(pub Vec<Address>);

pub fn bootstrap(text: &str) -> Result<Bootstrap, String> {
    Address::parse_list(text).map(Bootstrap)
}
