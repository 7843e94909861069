//! Configurations and stored configs. The interop suites hold the same rules against real Kafka.

mod access;
mod providers;
mod releases;
mod secrets;
mod stored;
mod values;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{BINARY, Output, command};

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

    /// [`Self::formatted`], with the topic `orders` and a broker that last ran this release's newest level.
    fn running(release: &str) -> Self {
        let host = Self::formatted(release);
        host.append("RegisterBroker", json!({"brokerId": 1, "endPoints": [], "fenced": false}));
        host.append("Topic", json!({"name": "orders"}));
        host
    }

    /// The findings of `check ARGUMENTS` that have this code.
    fn findings(&self, arguments: &str, code: &str) -> Vec<Value> {
        let rows = self.run(&format!("check {arguments} -o jsonl")).rows();
        rows.into_iter().filter(|finding| finding["code"] == code).collect()
    }

    /// The first of them, which must have this severity and prediction, as in `error refuses` or `note -`.
    #[track_caller]
    fn finding(&self, arguments: &str, code: &str, wanted: &str) -> Finding {
        let found = self.findings(arguments, code).into_iter().next();
        let found =
            found.unwrap_or_else(|| panic!("no {code} in:\n{}", self.run(&format!("check {arguments}")).stdout));
        let got = format!("{} {}", found["severity"].as_str().unwrap(), found["atStart"].as_str().unwrap_or("-"));
        assert_eq!(got, wanted, "{found:#}");
        Finding(found)
    }

    #[track_caller]
    fn lacks(&self, arguments: &str, code: &str) {
        assert_eq!(self.findings(arguments, code), [] as [Value; 0]);
    }

    /// Runs the offline edit in a finding's hint as a shell would, with `PASSWORD` and `VALUE` replaced.
    #[track_caller]
    fn follow(&self, finding: &Finding, blank: &str) {
        let line = finding.0["hint"].as_str().unwrap().split('`').find(|text| text.starts_with("printf")).unwrap();
        let line = line.replace("PASSWORD", blank).replace("VALUE", blank);
        let script = format!("kraftlog() {{ \"$0\" \"$@\"; }}; {line} --apply");
        Output::of(std::process::Command::new("bash").args(["-c", &script, BINARY]).current_dir(self.0.path()))
            .exits(0);
    }
}

struct Finding(Value);

impl Finding {
    #[track_caller]
    fn says(self, key: &str, words: &str) -> Self {
        assert!(self.0[key].as_str().is_some_and(|text| text.contains(words)), "{key} lacks {words:?}: {:#}", self.0);
        self
    }
}
