//! `--config`, which `storage info` and `storage format` share.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::cli::{Console, Failure, Outcome};
use crate::config::ServerConfig;
use crate::config::properties::Quirk;

#[derive(Args)]
pub struct ConfigFlag {
    /// The node's server.properties
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    config: PathBuf,
}

impl ConfigFlag {
    pub fn read(&self, console: &mut Console) -> Outcome<ServerConfig> {
        let config = ServerConfig::open(&self.config)
            .map_err(|error| Failure::new(error, "give --config the node's server.properties"))?;
        for quirk in &config.properties.quirks {
            match quirk {
                Quirk::MarkBeforeKey { .. } => console.warn(quirk),
                Quirk::NotLatin1 { key, .. } if key.contains("log.dir") => {
                    console.warn(format!("{quirk}; write such letters as \\uXXXX"));
                }
                _ => {}
            }
        }
        Ok(config)
    }
}
