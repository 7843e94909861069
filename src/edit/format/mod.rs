//! Formatting a node's directories, as kafka-storage does: read a `NodeConfig`, make a [`Plan`], write it.

mod bootstrap;
pub mod credential;
pub mod features;
mod info;
pub mod java;
pub mod meta;
mod plan;
pub mod random;
mod refusal;
mod voters;
mod write;

pub use info::Survey;
pub use plan::{Plan, Quorum, Request, names_level};
pub use refusal::Refusal;

/// Drives the parsers of configurations and arguments.
#[cfg(any(test, fuzzing))]
pub fn fuzz(data: &[u8]) {
    use crate::config::{NodeConfig, ServerConfig};
    use crate::files::SourceFile;

    let text = String::from_utf8_lossy(data);
    drop((voters::parse(&text), credential::parse(&text), features::parse_release(&text, true)));
    drop(features::parse_level(&text));
    // No provider runs for a file that is not on disk.
    if let Ok(config) = ServerConfig::read(&SourceFile::in_memory("fuzz".into(), data.into())) {
        drop((config.directories(), NodeConfig::accepted_by_any(&config, &crate::release::RELEASES)));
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
