//! Clusters with messages: those that real Kafka left, and small ones made by hand.

use std::fs::{self, File};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::fixture;
use crate::support::log::{NOON, batch};
use crate::write::{LOG, Site, rows};

/// The leader epochs of a folder's batches, each of which holds one message.
pub type Epochs<'a> = &'a [i32];

pub fn topic_id(byte: u8) -> String {
    URL_SAFE_NO_PAD.encode([byte; 16])
}

impl Site {
    /// With controller `c1`, broker 11 on `b11a` and `b11b`, broker 12 on `b12`, and their `.properties`.
    pub fn cluster(name: &str) -> Self {
        let site = Self(TempDir::new().unwrap());
        site.unpack(&format!("disks/{name}.tar.gz"));
        for entry in site.path(name).read_dir().unwrap().map(Result::unwrap) {
            fs::rename(entry.path(), site.path("").join(entry.file_name())).unwrap();
        }
        site
    }

    pub fn unpack(&self, fixture_name: &str) {
        let archive = File::open(fixture(fixture_name)).unwrap();
        tar::Archive::new(flate2::read::GzDecoder::new(archive)).unpack(self.path("")).unwrap();
    }

    /// Takes these nodes' copies of the metadata away.
    pub fn without_metadata(self, directories: &[&str]) -> Self {
        directories.iter().for_each(|directory| fs::remove_dir_all(self.path(directory).join(LOG)).unwrap());
        self
    }

    /// With `node-1`, which knows active brokers 11 to 13 and these rows, and with no broker's disk yet.
    pub fn small(format_arguments: &str, more: &[(&str, &str)]) -> Self {
        let site = Self::fresh(format_arguments);
        let brokers = [11, 12, 13].map(|id| format!(r#""brokerId":{id},"endPoints":[],"fenced":false"#));
        let brokers: Vec<_> = brokers.iter().map(|fields| ("RegisterBroker", fields.as_str())).collect();
        site.produce("node-1 --apply", &(rows(&brokers) + &rows(more))).exits(0);
        site
    }

    /// Makes `bID` and `bID.properties`, a formatted broker without any partition.
    pub fn add_broker(&self, id: i32, settings: &str) {
        fs::create_dir_all(self.path(&format!("b{id}"))).unwrap();
        let meta = format!("version=1\nnode.id={id}\ncluster.id=test\ndirectory.id={}\n", topic_id(200 + id as u8));
        fs::write(self.path(&format!("b{id}/meta.properties")), meta).unwrap();
        let config = format!("process.roles=broker\nnode.id={id}\nlog.dirs=b{id}\n{settings}\n");
        fs::write(self.path(&format!("b{id}.properties")), config).unwrap();
    }

    /// `name` is such as `t-0` or `t-0.x-stray`, and `id` makes the topic's id.
    pub fn add_folder(&self, broker: i32, name: &str, id: u8, epochs: Epochs<'_>) {
        if !self.path(&format!("b{broker}")).exists() {
            self.add_broker(broker, "");
        }
        let folder = self.path(&format!("b{broker}/{name}"));
        fs::create_dir(&folder).unwrap();
        let one = |(offset, epoch): (i64, &i32)| batch(offset, *epoch, NOON + offset, &[vec![id, *epoch as u8]]);
        fs::write(folder.join(format!("{:020}.log", 0)), (0..).zip(epochs).flat_map(one).collect::<Vec<_>>()).unwrap();
        let mut starts: Vec<_> = epochs.iter().enumerate().collect();
        starts.dedup_by_key(|(_, epoch)| **epoch);
        let lines: String = starts.iter().map(|(offset, epoch)| format!("{epoch} {offset}\n")).collect();
        fs::write(folder.join("leader-epoch-checkpoint"), format!("0\n{}\n{lines}", starts.len())).unwrap();
        fs::write(folder.join("partition.metadata"), format!("version: 0\ntopic_id: {}", topic_id(id))).unwrap();
    }

    /// The row of `show partitions` for a name such as `t-0`.
    pub fn partition(&self, node: &str, name: &str) -> Value {
        let is_it = |row: &Value| format!("{}-{}", row["topic"].as_str().unwrap(), row["partition"]) == name;
        let found = self.rows(&format!("show partitions {node}")).into_iter().find(is_it);
        found.unwrap_or_else(|| panic!("{node} has no partition {name}"))
    }

    /// Each as `KEY=VALUE`.
    pub fn settings(&self, node: &str, topic: &str) -> Vec<String> {
        let mut found = self.rows(&format!("show configs {node}"));
        found.retain(|row| row["resourceName"] == topic);
        found
            .iter()
            .map(|row| format!("{}={}", row["name"].as_str().unwrap(), row["value"].as_str().unwrap()))
            .collect()
    }

    /// Each as its name, id and partition count.
    pub fn topics(&self, node: &str) -> Vec<(String, String, i64)> {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let fields =
            |row: &Value| (text(&row["topic"]), text(&row["topicId"]), row["partitionCount"].as_i64().unwrap());
        self.rows(&format!("show topics {node}")).iter().map(fields).collect()
    }

    pub fn next_producer_id(&self, node: &str) -> i64 {
        self.rows(&format!("show producer-ids {node}"))[0]["nextProducerId"].as_i64().unwrap()
    }

    /// The path of a node's newest snapshot.
    pub fn last_snapshot(&self, node: &str) -> String {
        let names = self.names(&format!("{node}/{LOG}"), "0");
        format!("{node}/{LOG}/{}", names.iter().rfind(|name| name.ends_with(".checkpoint")).unwrap())
    }

    /// The names in a directory that start so.
    pub fn names(&self, directory: &str, start: &str) -> Vec<String> {
        let all =
            self.path(directory).read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<String> = all.filter(|name| name.starts_with(start)).collect();
        names.sort();
        names
    }
}

/// A plan's `atRisk`, each as `REASON TOPIC PARTITION BROKER OFFSET` without what is null.
pub fn risks(plan: &Value) -> Vec<String> {
    let describe = |risk: &Value| {
        let parts = ["reason", "topic", "partition", "brokerId", "fromOffset"].map(|key| &risk[key]);
        let words: Vec<_> = parts.iter().filter(|it| !it.is_null()).map(|it| it.to_string().replace('"', "")).collect();
        words.join(" ")
    };
    plan["atRisk"].as_array().unwrap().iter().map(describe).collect()
}

#[track_caller]
pub fn assert_says(plan: &Value, key: &str, words: &str) {
    assert!(plan[key].to_string().contains(words), "{key} lacks {words:?}: {plan:#}");
}
