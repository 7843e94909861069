//! Configurations and stored configs. The interop suites hold the same rules against real Kafka.

mod providers;
mod secrets;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Output, command};

/// A node with both roles, in `data`.
const COMBINED: &str = "node.id=1\nprocess.roles=broker,controller\ncontroller.listener.names=CONTROLLER\nlog.dirs=data\n\
    listeners=PLAINTEXT://127.0.0.1:32101,CONTROLLER://127.0.0.1:32100\ncontroller.quorum.voters=1@127.0.0.1:32100\n";

/// A scratch folder in which commands run, with the configuration `s.properties`.
struct Host(TempDir);

impl Host {
    fn unformatted() -> Self {
        let host = Self(TempDir::new().unwrap());
        host.configure("");
        host
    }

    fn formatted(release: &str) -> Self {
        let host = Self::unformatted();
        host.run(&format!("storage format -c s.properties -t test --release-version {release}")).exits(0);
        host
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes [`COMBINED`] with these lines in place of those that set the same keys.
    fn configure(&self, lines: &str) {
        let is_kept = |old: &&str| lines.lines().all(|new| new.split('=').next() != old.split('=').next());
        let lines: Vec<&str> = COMBINED.lines().filter(is_kept).chain(lines.lines()).collect();
        fs::write(self.path("s.properties"), lines.join("\n")).unwrap();
    }

    /// The environment has `KDIR=data`.
    fn run(&self, line: &str) -> Output {
        Output::of(command().current_dir(self.0.path()).env("KDIR", "data").args(line.split_whitespace()))
    }

    fn append(&self, record_type: &str, data: Value) {
        fs::write(self.path("rows"), json!({"type": record_type, "data": data}).to_string()).unwrap();
        let rows = fs::File::open(self.path("rows")).unwrap();
        let arguments = ["produce", "data", "--apply", "--unchecked", "--risk-fork"];
        Output::of(command().current_dir(self.0.path()).args(arguments).stdin(rows)).exits(0);
    }

    /// `resource` is such as `TOPIC:orders`, or `BROKER:` for the whole cluster.
    fn store(&self, resource: &str, name: &str, value: &str) {
        let (kind, resource) = resource.split_once(':').unwrap();
        self.append("Config", json!({"resourceType": kind, "resourceName": resource, "name": name, "value": value}));
    }
}
