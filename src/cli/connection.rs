//! The arguments that say how to reach a cluster, and a cluster as a SOURCE.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueHint};

use super::{Console, Failure, Outcome};
use crate::config::listener::host_and_port;
use crate::log::parse_duration;
use crate::source::{Node, addresses_in};

pub const CONNECTION: &str = "Connection to a running cluster";

#[derive(Debug, Clone, Default, Args)]
#[cfg_attr(not(feature = "network"), allow(dead_code))]
pub struct ConnectionArgs {
    /// A Kafka client properties file, for TLS and SASL
    #[arg(long, global = true, help_heading = CONNECTION, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub command_config: Option<PathBuf>,

    /// How long to look for a leader, such as 5s [default: the file's default.api.timeout.ms, or 30s]
    #[arg(long, global = true, help_heading = CONNECTION, value_name = "TIME", value_parser = timeout)]
    pub timeout: Option<Duration>,
}

impl ConnectionArgs {
    /// Fetches the sources that are running clusters. Returns their nodes, and the other sources.
    pub fn fetch_clusters(&self, sources: &[PathBuf], console: &mut Console) -> Outcome<(Vec<Node>, Vec<PathBuf>)> {
        let (mut nodes, mut paths) = (Vec::<Node>::new(), Vec::new());
        for source in sources {
            match addresses_in(source) {
                Some(_) if nodes.iter().any(|node| node.path == *source) => {}
                Some(addresses) => nodes.push(self.fetch_cluster(source, addresses, console)?),
                None => {
                    refuse_bare_address(source)?;
                    paths.push(source.clone());
                }
            }
        }
        Ok((nodes, paths))
    }

    #[cfg(not(feature = "network"))]
    fn fetch_cluster(&self, source: &Path, _: &str, _: &mut Console) -> Outcome<Node> {
        Err(Failure::new(
            format!("cannot read {}, because this kraftlog was built without the network feature", source.display()),
            "use a build with the default features, or give a node's directory",
        ))
    }
}

fn refuse_bare_address(source: &Path) -> Outcome {
    /// A lower number is more likely part of a time or a name.
    const LOWEST_PORT: u16 = 1024;
    let first = source.to_str().and_then(|text| text.split(',').next());
    match first.and_then(host_and_port) {
        Some((host, port)) if !host.is_empty() && port >= LOWEST_PORT && !source.exists() => Err(Failure::new(
            format!("cannot read {}: it does not exist", source.display()),
            "to read a running cluster, write kafka://HOST:PORT",
        )),
        _ => Ok(()),
    }
}

/// A bare number is in milliseconds, like every time in Kafka's settings and output.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    match text.parse() {
        Ok(milliseconds) => Ok(Duration::from_millis(milliseconds)),
        Err(_) => parse_duration(text).ok_or("give a time such as 500ms, 10s or 2m"),
    }
}

fn timeout(text: &str) -> Result<Duration, &'static str> {
    let sensible = Duration::from_millis(1)..=Duration::from_secs(24 * 3600);
    Some(duration(text)?).filter(|time| sensible.contains(time)).ok_or("give a time from 1ms to 24h")
}
