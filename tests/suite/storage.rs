//! `storage`, against directories that kafka-storage formatted. `tests/interop` also starts Kafka on ours.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{BINARY, Output, command, fixture, run};
use serde_json::{Value, json};
use tempfile::TempDir;

const ZERO_CHECKPOINT: &str = "__cluster_metadata-0/00000000000000000000-0000000000.checkpoint";
const COMBINED: &str = "process.roles=broker,controller\nnode.id=1\ncontroller.listener.names=CONTROLLER\n\
                        listeners=PLAINTEXT://:9092,CONTROLLER://:9093\nlog.dirs=a,b\n";
const STATIC: &str = "controller.quorum.voters=1@localhost:9093\n";
const DYNAMIC: &str = "controller.quorum.bootstrap.servers=localhost:9093\n";
const FORMAT: &str = "format -c server.properties -t test-cluster";

/// A working directory with a `server.properties`.
struct Host(TempDir);

impl Host {
    fn new(config: &str) -> Self {
        let host = Self(TempDir::new().unwrap());
        fs::write(host.path("server.properties"), config).unwrap();
        host
    }

    fn combined(settings: &str) -> Self {
        Self::new(&format!("{COMBINED}{settings}"))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn storage(&self, line: &str) -> Output {
        Output::of(command().current_dir(&self.0).arg("storage").args(line.split_whitespace()))
    }

    fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut files, mut pending) = (BTreeMap::new(), vec![self.path("")]);
        while let Some(path) = pending.pop() {
            match path.read_dir() {
                Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
                Err(_) => files.extend([(path.strip_prefix(&self.0).unwrap().into(), fs::read(&path).unwrap())]),
            }
        }
        files
    }
}

fn identity(directory: &Path) -> BTreeMap<String, String> {
    let text = fs::read_to_string(directory.join("meta.properties")).unwrap();
    let settings = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('='));
    settings.map(|(key, value)| (key.into(), value.into())).collect()
}

/// What both checkpoints hold, in one order whichever holds it. Raft keeps `kraft.version` itself.
fn first_records(directory: &Path) -> Vec<Value> {
    let checkpoints = [ZERO_CHECKPOINT, "bootstrap.checkpoint"].map(|name| directory.join(name));
    let dump = |file: &PathBuf| run(["dump", file.to_str().unwrap(), "--show-secrets", "-o", "jsonl"]).exits(0).rows();
    let rows = checkpoints.iter().filter(|file| file.exists()).flat_map(dump);
    rows.filter(|row| !row["type"].as_str().unwrap().starts_with("SNAPSHOT_") && row["data"]["name"] != "kraft.version")
        .map(|row| json!({"type": row["type"], "version": row["version"], "data": row["data"]}))
        .collect()
}

fn voters(records: &[Value]) -> Vec<Value> {
    records.iter().filter_map(|record| record["data"]["voters"].as_array()).flatten().cloned().collect()
}

#[test]
fn it_writes_what_kafka_wrote_for_the_same_node() {
    for release in ["3.6", "3.9", "4.0", "4.4"] {
        let theirs = fixture(&format!("kafka-{release}/node-1"));
        let (mut wanted, records) = (identity(&theirs), first_records(&theirs));
        let voters = voters(&records).into_iter().map(|voter| {
            let (endpoint, directory) = (&voter["endpoints"][0], &voter["voterDirectoryId"]);
            format!("{}@{}:{}:{directory}", voter["voterId"], endpoint["host"], endpoint["port"]).replace('"', "")
        });
        let voters = voters.collect::<Vec<_>>().join(",");
        let quorum = if voters.is_empty() { String::new() } else { format!("--initial-controllers {voters}") };

        let host = Host::new(&fs::read_to_string(theirs.with_extension("properties")).unwrap());
        host.storage(&format!("format -c server.properties -t {} -r {release} {quorum}", wanted["cluster.id"]))
            .exits(0);
        let got = identity(&host.path("node-1"));
        wanted.entry("directory.id".into()).or_insert_with(|| got["directory.id"].clone());
        assert_eq!((got, first_records(&host.path("node-1"))), (wanted, records), "{release}");
    }
}

#[test]
fn standalone_makes_the_metadata_directory_the_only_voter() {
    let host = Host::combined(&format!("{DYNAMIC}metadata.log.dir=meta\n"));
    host.storage(&format!("{FORMAT} --standalone"))
        .exits(0)
        .prints("Formatting dynamic metadata voter directory meta with metadata.version 4.4-IV2.\n")
        .prints("Formatting data directory b with")
        .says("needs Kafka 4.4 or later");
    let [a, b, meta] = ["a", "b", "meta"].map(|name| identity(&host.path(name))["directory.id"].clone());
    assert!(a != b && a != meta && b != meta);
    let [voter] = &voters(&first_records(&host.path("meta")))[..] else { panic!("not one voter") };
    assert_eq!(voter["voterDirectoryId"], meta);
    assert_eq!(voter["endpoints"], json!([{"name": "CONTROLLER", "host": "localhost", "port": 9093}]));
    assert!(!host.path("a").join(ZERO_CHECKPOINT).exists());
}

#[test]
fn the_bootstrap_records_stay_out_of_the_zero_checkpoint() {
    let host = Host::combined(DYNAMIC);
    host.storage(&format!("{FORMAT} -s")).exits(0);
    let zero = run(["dump", host.path("a").join(ZERO_CHECKPOINT).to_str().unwrap(), "-o", "jsonl"]).exits(0);
    assert_eq!(zero.column("type"), ["SNAPSHOT_HEADER", "KRAFT_VERSION", "KRAFT_VOTERS", "SNAPSHOT_FOOTER"]);
}

#[test]
fn a_formatted_directory_is_never_overwritten() {
    let host = Host::combined(STATIC);
    host.storage(FORMAT).exits(0);
    let before = host.files();
    host.storage(FORMAT).exits(1).says("already formatted").says("--ignore-formatted");
    host.storage("format -c server.properties -t other -g").exits(1).says("belongs to cluster 'test-cluster'");
    host.storage(&format!("{FORMAT} -g -r 3.9")).exits(0).prints("All of the log directories are already formatted.");
    assert_eq!(host.files(), before);

    fs::remove_dir_all(host.path("b")).unwrap();
    host.storage(&format!("{FORMAT} -g")).exits(0).prints("Formatting data directory b ");
    assert!(before.iter().filter(|(path, _)| path.starts_with("a")).all(|(path, bytes)| host.files()[path] == *bytes));
}

#[test]
fn a_log_that_lost_its_meta_properties_is_kept() {
    let host = Host::combined(&format!("{DYNAMIC}log.dirs=a\n"));
    crate::support::copy(&fixture("kafka-3.9/node-1"), &host.path("a"));
    fs::remove_file(host.path("a/meta.properties")).unwrap();
    let before = host.files();
    host.storage(&format!("{FORMAT} -s")).exits(0).says("holds a metadata log");
    let mut after = host.files();
    assert!(after.remove(Path::new("a/meta.properties")).is_some());
    assert_eq!(after, before);
}

#[test]
fn a_refusal_names_its_cause_and_writes_nothing() {
    for (settings, flags, cause) in [
        (STATIC, "--standalone", "controller.quorum.voters is set"),
        (DYNAMIC, "", "--no-initial-controllers"),
        (DYNAMIC, "-s -N", "cannot be used with"),
        (DYNAMIC, "-I 1@localhost:9093", "has no directory id"),
        (DYNAMIC, "-s -f kraft.version=0", "kraft.version cannot be 0"),
        (STATIC, "-r 3.2", "'3.2' is not a known"),
        (STATIC, "-f grup.version=1", "did you mean group.version"),
        (STATIC, "-r 3.4 -S SCRAM-SHA-256=[name=a,password=b]", "SCRAM needs"),
        (STATIC, "-t --ignore-formatted", "another flag"),
        ("", "", "sets neither"),
        (&format!("{STATIC}node.id=2\n"), "", "node 2 is a controller, but is not in"),
        (&format!("{STATIC}listeners=PLAINTEXT://:9093,CONTROLLER://:9093\n"), "", "both listen on port 9093"),
    ] {
        let host = Host::combined(settings);
        assert_eq!(host.storage(&format!("{FORMAT} {flags}")).exits(1).says(cause).stdout, "");
        assert_eq!(host.files().len(), 1, "{flags}");
    }
}

#[test]
fn a_provider_fills_in_a_directory_but_reads_no_endless_file() {
    let provider =
        "config.providers=f\nconfig.providers.f.class=org.apache.kafka.common.config.provider.FileConfigProvider\n";
    let with_file = |file| Host::combined(&format!("{STATIC}{provider}log.dirs=${{f:{file}:disks}}\n"));
    with_file("/dev/zero").storage(FORMAT).exits(1).says("cannot fill in").says("not an ordinary file");
    let host = with_file("site");
    fs::write(host.path("site"), "disks=c").unwrap();
    host.storage(FORMAT).exits(0).prints("Formatting metadata directory c ");
}

#[test]
fn scram_secrets_are_written_but_never_printed() {
    let host = Host::combined(STATIC);
    let refused = host.storage(&format!("{FORMAT} -S SCRAM-SHA-256=[name=alice,password=open,sesame]")).exits(1);
    let done = host.storage(&format!("{FORMAT} -S SCRAM-SHA-512=[name=alice,password=sesame,salt=c2FsdA==]")).exits(0);
    let user = first_records(&host.path("a")).pop().unwrap()["data"].take();
    assert_eq!([&user["name"], &user["mechanism"], &user["salt"]], [&json!("alice"), &json!(2), &json!("c2FsdA==")]);
    assert!(![refused.stdout, refused.stderr, done.stdout.clone(), done.stderr.clone()].concat().contains("sesame"));
    done.prints(
        "name='alice', mechanism=2, salt=[redacted], storedKey=[redacted], serverKey=[redacted], iterations=4096",
    );
}

#[test]
fn info_reports_problems_and_then_the_identity() {
    let host = Host::combined(STATIC);
    fs::create_dir(host.path("a")).unwrap();
    let problems = "Found log directory:\n  a\n\nFound problems:\n  a is not formatted.\n  b does not exist\n\n";
    assert_eq!(host.storage("info -c server.properties").exits(1).stdout, problems);
    host.storage("format --config=server.properties --cluster-id -dashed").exits(0);
    let id = &identity(&host.path("a"))["directory.id"];
    let metadata = format!("Found metadata: {{cluster.id=-dashed, directory.id={id}, node.id=1, version=1}}\n");
    host.storage("info --config server.properties").exits(0).prints(&metadata);
}

#[test]
fn versions_and_dependencies_are_looked_up() {
    let mapping = "metadata.version=25 (4.0)\nkraft.version=1\ntransaction.version=2\ngroup.version=1\n\
                   eligible.leader.replicas.version=0\nshare.version=0\nstreams.version=0\n";
    assert_eq!(run(["storage", "version-mapping", "-r", "4.0"]).exits(0).stdout, mapping);
    let dependencies = run(["storage", "feature-dependencies", "-f", "eligible.leader.replicas.version=1"]).exits(0);
    dependencies.prints("eligible.leader.replicas.version=1 requires:\n    metadata.version=23 (4.0-IV1)\n");
}

#[test]
fn it_runs_through_a_link_and_reads_arguments_from_a_file() {
    let host = Host::combined(STATIC);
    std::os::unix::fs::symlink(BINARY, host.path("kafka-storage.sh")).unwrap();
    let tool = |arguments: &[&str]| {
        Output::of(std::process::Command::new(host.path("kafka-storage.sh")).current_dir(&host.0).args(arguments))
    };
    let id = tool(&["random-uuid"]).exits(0).stdout;
    fs::write(host.path("flags"), format!("-c\nserver.properties\n-t\n{id}")).unwrap();
    tool(&["format", "@flags"]).exits(0);
    assert_eq!(identity(&host.path("b"))["cluster.id"], id.trim_end());
}

/// A host with a Kafka installation in `kafka`, whose `kafka-storage.sh` is a link to the binary.
fn installation(jars: &[&str]) -> Host {
    let host = Host::combined(STATIC);
    for jar in jars {
        let path = host.path("kafka").join(jar);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "").unwrap();
    }
    fs::create_dir(host.path("kafka/bin")).unwrap();
    std::os::unix::fs::symlink(BINARY, host.path("kafka/bin/kafka-storage.sh")).unwrap();
    host
}

fn in_shell(host: &Host, line: &str) -> Output {
    Output::of(std::process::Command::new("bash").args(["-c", line]).current_dir(&host.0))
}

#[test]
fn in_an_installation_it_formats_for_that_release_however_it_is_reached() {
    for program in [
        "kafka/bin/kafka-storage.sh",
        "PATH=$PWD/kafka/bin kafka-storage.sh",
        "ln -s kafka/bin tools; tools/kafka-storage.sh",
        "mkdir own; ln -s ../kafka/bin/kafka-storage.sh own/kafka-storage; own/kafka-storage",
    ] {
        let host = installation(&["libs/kafka_2.13-3.9.1.jar", "libs/kafka-clients-4.0.0.jar"]);
        let output = in_shell(&host, &format!("{program} {FORMAT}")).exits(0);
        output.prints("metadata.version 3.9-IV0").says("going by Kafka 3.9").says("kafka/libs");
    }
    let host = installation(&["share/java/kafka/kafka_2.13-7.6.1-ccs.jar"]);
    in_shell(&host, "cd kafka/bin; ./kafka-storage.sh version-mapping").exits(0).prints("metadata.version=14 ");
}

#[test]
fn in_an_installation_it_writes_nothing_that_the_release_cannot_read() {
    let host = installation(&["libs/kafka_2.13-3.9.1.jar"]);
    let format = |host: &Host, flags| in_shell(host, &format!("kafka/bin/kafka-storage.sh {FORMAT} {flags}"));
    format(&host, "-r 4.0").exits(1).says("Kafka 3.9 does not support metadata.version 25");
    format(&host, "-f group.version=1").exits(1).says("group.version 1");
    assert!(!host.path("a").exists());
    format(&host, "-r 3.7").exits(0).prints("3.7-IV4");

    for jars in [&["libs/kafka_2.13-3.9.1.jar", "libs/kafka_2.13-4.0.0.jar"][..], &["libs/kafka_2.13-9.0.0.jar"]] {
        let host = installation(jars);
        format(&host, "").exits(1).says("cannot choose a release");
        format(&host, "-r 3.9").exits(0);
    }
}
