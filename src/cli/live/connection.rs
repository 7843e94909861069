//! The arguments that say how to reach a cluster.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueHint};

use crate::cli::Outcome;
use crate::live::{Address, ClientFile, Settings};
use crate::log::parse_duration;

pub const CONNECTION: &str = "Connection";

#[derive(Args)]
pub struct ConnectionArgs {
    /// A Kafka client properties file, for TLS and SASL
    #[arg(long, global = true, help_heading = CONNECTION, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub command_config: Option<PathBuf>,

    /// How long to look for a leader, such as 5s [default: the file's default.api.timeout.ms, or 30s]
    #[arg(long, global = true, help_heading = CONNECTION, value_name = "TIME", value_parser = timeout)]
    timeout: Option<Duration>,
}

impl ConnectionArgs {
    pub fn read(&self) -> Outcome<(ClientFile, Settings)> {
        let file = self.command_config.as_deref().map(ClientFile::read).transpose()?.unwrap_or_default();
        let settings = Settings::new(&file, self.timeout)?;
        Ok((file, settings))
    }
}

/// One argument's addresses. clap would take a bare `Vec` for an argument that repeats.
#[derive(Clone)]
pub struct Bootstrap(pub Vec<Address>);

pub fn bootstrap(text: &str) -> Result<Bootstrap, String> {
    Address::parse_list(text).map(Bootstrap)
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
