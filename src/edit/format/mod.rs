//! Formatting a node's directories, as kafka-storage does: read a [`NodeConfig`], make a [`Plan`], write it.

mod bootstrap;
mod config;
mod credential;
pub mod features;
mod info;
pub mod java;
pub mod listener;
pub mod meta;
mod plan;
pub mod providers;
pub mod random;
pub mod scram;
mod voters;
mod write;

pub use config::NodeConfig;
pub use info::Survey;
pub use plan::{Plan, Quorum, Request};

use crate::advice::Advice;

/// Why nothing, or nothing more, is formatted.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    message: String,
    hint: String,
}

impl Refusal {
    fn new(message: impl ToString, hint: impl ToString) -> Self {
        Self { message: message.to_string(), hint: hint.to_string() }
    }

    fn no_randomness(error: std::io::Error) -> Self {
        Self::new(error, "check that /dev/urandom or getrandom(2) is available")
    }
}

impl Advice for Refusal {
    fn hint(&self) -> String {
        self.hint.clone()
    }
}

/// Drives the parsers of configurations and arguments.
#[cfg(any(test, fuzzing))]
pub fn fuzz(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    drop((voters::parse(&text), credential::parse(&text), features::parse_release(&text, true)));
    drop(features::parse_level(&text));
    // A provider would read other files.
    if let Ok(properties) = crate::config::Properties::parse(data)
        && properties.get("config.providers").is_none()
    {
        drop(NodeConfig::from_properties(&properties));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn mangled_input_never_panics() {
        let seeds = [
            "1@[::1]:9093:JEXY6aqzQY-32P5TStzaFg,2@é:1:MvDxzVmcRsaTz33bUuRU6A",
            "SCRAM-SHA-512=[name=\"é\",salt=\"N3E=\",saltedpassword=YCE=]",
            "process.roles=broker,controller\nnode.id=1\ncontroller.quorum.voters=1@h:1\nlisteners=C://[::]:1,PLAINTEXT://:2\ncontroller.listener.names=C",
        ];
        let mut rng = fastrand::Rng::with_seed(7);
        for seed in seeds.iter().cycle().take(3000) {
            let mut bytes = seed.as_bytes().to_vec();
            for _ in 0..rng.usize(1..4) {
                let (from, to) = (rng.usize(..bytes.len()), rng.usize(..bytes.len()));
                bytes[to] = bytes[from];
            }
            super::fuzz(&bytes[..bytes.len() - rng.usize(..3) * rng.usize(..20)]);
        }
    }
}
