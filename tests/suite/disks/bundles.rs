//! A bundle stands in for a node's disks.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;

use rustix::fs::{FlockOperation, fcntl_lock};
use serde_json::{Value, json};

use super::{Place, pick};
use crate::support::{Output, assert_matches_schema, command, edit, fixture, json_lines};

const INVENTORY: &str = "kraftlog-inventory.jsonl";
const MANIFEST: &str = "kraftlog-bundle.json";
const BUNDLES: &str = "b11.tar.gz b12.tar.gz b13.tar.gz c1.tar.gz";

/// The cluster `unclean`, and a bundle of each of its nodes.
fn bundled() -> Place {
    let place = Place::with_cluster("unclean");
    for node in ["b11", "b12", "b13", "c1"] {
        place.run(&format!("bundle unclean/{node}.properties --into {node}.tar.gz")).exits(0);
    }
    place
}

fn mode(place: &Place, name: &str) -> u32 {
    place.path(name).metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn every_form_of_a_cluster_gives_the_same_replicas() {
    let place = bundled();
    place.run(&format!("bundle {BUNDLES} --into merged.tar.gz")).exits(0);
    let archive = fixture("disks/unclean.tar.gz").display().to_string();
    place.run(&format!("bundle {archive} --into of-archive.tar.gz")).exits(0);
    place.unpack(&place.path("merged.tar.gz"), "unpacked");
    let sample = fixture("disks/bundle-version-1.tar.gz").display().to_string();
    let expected = place.replicas("unclean");
    assert_eq!(expected.len(), 36);
    for source in [BUNDLES, "merged.tar.gz", "of-archive.tar.gz", "unpacked", &archive, &sample] {
        assert_eq!(place.replicas(source), expected, "{source}");
    }
    let twice = place.run(&format!("replicas {BUNDLES} unclean/b11.properties --salvage saved -o jsonl"));
    let twice = twice.exits(1).says("is the same disk").says("saved offsets 100 to 209 of ledger-0 on broker 11");
    assert_eq!(twice.says("ledger-0 on broker 12 was not saved").says("holds no messages").rows(), expected);
    assert!(!place.path("saved/broker-12").exists());
}

#[test]
fn readers_say_the_same_of_a_bundle_as_of_the_node() {
    let place = bundled();
    for reader in ["dump", "show partitions", "show configs", "history brokers", "timeline"] {
        let of = |source: &str| place.run(&format!("{reader} {source} -o jsonl")).exits(0).stdout;
        assert_eq!(of("b11.tar.gz"), of("unclean/b11.properties"), "{reader}");
    }
    fs::create_dir(place.path("unclean/b12/old-stuff")).unwrap();
    place.run("bundle unclean/b12.properties --into foreign.tar.gz").exits(0);
    place.run("check foreign.tar.gz").exits(1).prints("foreign-folder");
}

#[test]
fn a_bundle_is_private_whole_and_without_messages() {
    let place = bundled();
    assert_eq!(mode(&place, "b11.tar.gz"), 0o600);
    place.run("bundle unclean/b12 --into b11.tar.gz").exits(2).says("never overwritten");

    let redirected = File::create(place.path("piped.tar.gz")).unwrap();
    Output::of(command().arg("bundle").arg(place.path("unclean/b11.properties")).stdout(redirected)).exits(0);
    assert_eq!(mode(&place, "piped.tar.gz"), 0o600);
    assert_eq!(place.replicas("piped.tar.gz"), place.replicas("unclean/b11.properties"));
    let full = File::options().write(true).open("/dev/full").unwrap();
    Output::of(command().arg("bundle").arg(place.path("unclean/b12")).stdout(full)).exits(2).says("cannot write");

    place.unpack(&place.path("b11.tar.gz"), "u");
    for file in ["server.properties", "b11a/__cluster_metadata-0/00000000000000000000.log", "b11b/meta.properties"] {
        let original = place.path("unclean").join(file.replace("server", "b11"));
        assert_eq!(fs::read(place.path("u/node-11").join(file)).unwrap(), fs::read(original).unwrap());
    }
    assert_eq!(place.path("u/node-11/b11a/ledger-0").read_dir().unwrap().count(), 0);
    let read = |name: &str| fs::read_to_string(place.path("u/node-11").join(name)).unwrap();
    assert_matches_schema("bundle", &serde_json::from_str(&read(MANIFEST)).unwrap());
    let lines = json_lines(&read(&format!("b11b/{INVENTORY}")));
    assert_matches_schema("bundle#header", &lines[..1].into());
    assert_matches_schema("bundle#folder", &lines[1..].into());
}

#[test]
fn a_bundle_keeps_the_offsets_that_a_deletion_took_from_the_groups() {
    let place = Place::with_cluster("deleted");
    let group_offsets = |flags: &str, name: &str| {
        place.run(&format!("bundle deleted/b12 {flags} --into {name}.tar.gz")).exits(0).says("no configuration");
        place.unpack(&place.path(&format!("{name}.tar.gz")), name);
        let lines = json_lines(&fs::read_to_string(place.path(name).join("node-12/b12").join(INVENTORY)).unwrap());
        let offsets: Vec<Value> =
            lines.iter().filter_map(|line| line["groupOffsets"].as_array()).flatten().cloned().collect();
        pick(&offsets, &["group", "topic", "partition", "offset", "isDeleted"])
    };
    let committed = json!([
        ["billing", "orders", 0, 80, true],
        ["billing", "orders", 1, 80, true],
        ["billing", "orders", 2, 80, true],
        ["etl", "archive", 0, 5, false],
        ["etl", "orders", 1, 9, true],
        ["search", "payments", 0, 17, true],
        ["search", "payments", 1, 23, true],
    ]);
    assert_eq!(group_offsets("", "with"), committed);
    assert_eq!(group_offsets("--no-group-offsets", "without"), json!([]));
}

#[test]
fn a_configuration_finds_its_disks_wherever_they_were() {
    let place = Place::with_cluster("healthy");
    let expected = place.replicas("healthy/b11.properties");
    fs::rename(place.path("healthy/b11b"), place.path("healthy/b11a/data-1")).unwrap();
    fs::create_dir(place.path("conf")).unwrap();
    let absolute = place.path("healthy").display().to_string();
    for (index, root) in [absolute.as_str(), "../healthy"].into_iter().enumerate() {
        let config = format!("node.id=11\nprocess.roles=broker\nlog.dirs={root}/b11a,{root}/b11a/data-1\n");
        fs::write(place.path("conf/kafka.conf"), config).unwrap();
        place.run(&format!("bundle conf/kafka.conf --into {index}.tar.gz")).exits(0);
        assert_eq!(place.replicas(&format!("{index}.tar.gz")), expected, "{root}");
        place.run(&format!("bundle {index}.tar.gz --into again-{index}.tar.gz")).exits(0);
        assert_eq!(place.replicas(&format!("again-{index}.tar.gz")), expected, "{root}");
    }
}

#[test]
fn a_node_may_be_running_or_have_lost_its_metadata() {
    let place = Place::with_cluster("healthy");
    let records = place.run("dump healthy/b12 -o jsonl").stdout;
    edit(&place.path("healthy/b12/__cluster_metadata-0/00000000000000000000.log"), |bytes| {
        bytes.extend_from_within(..70)
    });
    let lock = File::create(place.path("healthy/b12/.lock")).unwrap();
    fcntl_lock(&lock, FlockOperation::NonBlockingLockExclusive).unwrap();
    place.run("bundle healthy/b12.properties --into running.tar.gz").exits(0);
    assert_eq!(place.run("dump running.tar.gz -o jsonl").exits(0).stdout, records);
    drop(lock);

    fs::remove_dir_all(place.path("healthy/b12/__cluster_metadata-0")).unwrap();
    place.run("bundle healthy/b12.properties --into bare.tar.gz").exits(0);
    assert_eq!(place.run("replicas bare.tar.gz -o jsonl").exits(0).rows(), place.replicas("healthy/b12"));
}

#[test]
fn a_bundle_that_is_cut_spoilt_or_too_new_is_refused() {
    let place = bundled();
    place.unpack(&place.path("b12.tar.gz"), "u");
    edit(&place.path("b12.tar.gz"), |bytes| bytes.truncate(bytes.len() / 2));
    place.run("replicas b12.tar.gz").exits(2).says("not a readable archive");

    let inventory = place.path("u/node-12/b12").join(INVENTORY);
    let whole = fs::read_to_string(&inventory).unwrap();
    fs::write(&inventory, whole.trim_end().rsplit_once('\n').unwrap().0).unwrap();
    place.run("replicas u b13.tar.gz").exits(1).says("it announces 16 folders and has 15").prints("ledger-0");

    edit(&place.path("u/node-12").join(MANIFEST), |bytes| *bytes = br#"{"version": 2}"#.to_vec());
    place.run("status u").exits(2).says("a bundle of version 2, which is too new");
}

#[test]
fn an_inventory_is_ignored_once_kafka_has_run_beside_it() {
    let place = bundled();
    place.unpack(&place.path("b13.tar.gz"), "u");
    fs::write(place.path("u/node-13/b13/ledger-1/00000000000000000000.log"), "").unwrap();
    assert_eq!(pick(&place.replicas("u"), &["logEndOffset"]), json!([[0], [0], [0]]));
}
