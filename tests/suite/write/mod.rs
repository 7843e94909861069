//! `produce`, `snapshot` and `recover`. The interop suites start real Kafka on the same edits.

mod carrying;
mod cluster;
mod elections;
mod folders;
mod level;
mod losses;
mod produce;
mod quorum;
mod repair;
mod safety;
mod vendors;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use crate::support::{Output, command, copy, fixture};
use serde_json::Value;
use tempfile::TempDir;

const LOG: &str = "__cluster_metadata-0";
const NO_OP: &str = r#"{"type":"NoOp"}"#;

/// A scratch folder in which commands run.
struct Site(TempDir);

impl Site {
    /// With a copy of each of a fixture's entries.
    fn with(name: &str, entries: &[&str]) -> Self {
        let site = Self(TempDir::new().unwrap());
        entries.iter().for_each(|entry| copy(&fixture(name).join(entry), &site.path(entry)));
        site
    }

    /// With `node-1`, a sole static voter whose one segment ends at offset 276 and whose last snapshot is at 269.
    fn sole_voter() -> Self {
        Self::with("upgrade", &["node-1"])
    }

    /// With `node-1`, just formatted as the only voter.
    fn fresh(arguments: &str) -> Self {
        let site = Self(TempDir::new().unwrap());
        site.configure(1, "controller.quorum.bootstrap.servers=localhost:19001");
        site.run(&format!("storage format -c node-1.properties -t test --standalone {arguments}")).exits(0);
        site
    }

    fn configure(&self, id: i32, more: &str) {
        let text = format!(
            "node.id={id}\nprocess.roles=controller\nlisteners=CONTROLLER://localhost:1900{id}\n\
             controller.listener.names=CONTROLLER\nlog.dirs=node-{id}\n{more}\n"
        );
        fs::write(self.path(&format!("node-{id}.properties")), text).unwrap();
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn segment(&self, node: &str, base_offset: i64) -> PathBuf {
        self.path(node).join(LOG).join(format!("{base_offset:020}.log"))
    }

    /// `F/` stands for the fixtures.
    fn run(&self, line: &str) -> Output {
        let word = |word: &str| word.strip_prefix("F/").map_or(word.into(), fixture);
        Output::of(command().current_dir(self.0.path()).args(line.split_whitespace().map(word)))
    }

    fn produce(&self, arguments: &str, rows: &str) -> Output {
        fs::write(self.path("rows.jsonl"), rows).unwrap();
        self.run(&format!("produce {arguments} --input rows.jsonl"))
    }

    fn rows(&self, line: &str) -> Vec<Value> {
        self.run(&format!("{line} -o jsonl --show-secrets")).exits(0).rows()
    }

    fn state(&self, source: &str) -> Vec<Value> {
        self.rows(&format!("show records {source}"))
    }

    fn status(&self, node: &str, key: &str) -> Value {
        self.run(&format!("status {node} -o json")).exits(0).json()[key].clone()
    }

    fn last_offset(&self, node: &str) -> i64 {
        self.status(node, "lastOffset").as_i64().unwrap()
    }

    /// Every file below a path.
    fn files(&self, name: &str) -> BTreeMap<String, Vec<u8>> {
        let Ok(entries) = self.path(name).read_dir() else {
            return [(String::new(), fs::read(self.path(name)).unwrap())].into();
        };
        let below = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).flat_map(|entry| {
            self.files(&format!("{name}/{entry}"))
                .into_iter()
                .map(move |(rest, bytes)| (format!("/{entry}{rest}"), bytes))
        });
        below.collect()
    }

    /// A node's segments, joined.
    fn log(&self, node: &str) -> Vec<u8> {
        let files = self.files(&format!("{node}/{LOG}")).into_iter();
        files.filter(|(name, _)| name.ends_with(".log")).flat_map(|(_, bytes)| bytes).collect()
    }
}

/// One line of input for each pair of a type and its fields.
fn rows(rows: &[(&str, &str)]) -> String {
    rows.iter().map(|(name, data)| format!("{{\"type\":\"{name}\",\"data\":{{{data}}}}}\n")).collect()
}

fn topic(name: &str) -> String {
    rows(&[("Topic", &format!(r#""name":"{name}""#))])
}

/// The start of each batch in a segment, with its base offset.
fn batches(bytes: &[u8]) -> Vec<(usize, i64)> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < bytes.len() {
        found.push((at, i64::from_be_bytes(*bytes[at..].first_chunk().unwrap())));
        at += 12 + i32::from_be_bytes(*bytes[at + 8..].first_chunk().unwrap()) as usize;
    }
    found
}

/// Where the batch that holds `offset` starts.
fn position_of(bytes: &[u8], offset: i64) -> usize {
    batches(bytes).into_iter().rfind(|(_, base)| *base <= offset).unwrap().0
}
