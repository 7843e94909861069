//! Every code is raised, with the severity and the prediction that are documented for it.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::check::rig::*;
use crate::support::log::{abort, begin, no_op, partition, record, topic, topic_config};
use crate::support::{assert_matches_schema, copy, kraftlog};

/// A code, its prediction (`-` for none), words of its message, a fixture, and how to spoil that.
pub type Case = (&'static str, &'static str, &'static str, &'static str, fn(&mut Rig));

const META: &str = "node-1/meta.properties";
const DIRECTORY_ID: &str = "w8wp_0Am8TqvO3YEcPo8yQ";
const OTHER_ID: &str = "5Yr1SIgYQz-b-dgRabWx4g";

fn remove(path: std::path::PathBuf) {
    fs::remove_file(path).unwrap();
}

const BYTES: &[Case] = &[
    ("torn-tail", "loses", "ends 30 bytes into a batch", "upgrade", |rig| rig.spoil(276, |it| it.truncate(30))),
    ("zeroed-tail", "loses", "72 bytes of zeros", "upgrade", |rig| rig.spoil(276, |it| it.fill(0))),
    ("bad-crc", "loses", "lost: offset 272", "upgrade", |rig| rig.spoil(272, |it| it[RECORDS + 9] ^= 1)),
    ("garbage", "loses", "lost: offset 272", "upgrade", |rig| rig.spoil(272, |it| it.fill(0))),
    ("bad-framing", "loses", "offset 272 has a wrong length", "upgrade", |rig| rig.spoil(272, |it| it[LENGTH] ^= 1)),
    ("bad-offset", "refuses", "at offset 25 claims", "upgrade", |rig| rig.spoil(25, |it| it[OFFSET + 1] ^= 1)),
    ("bad-epoch", "starts", "epoch 1 claims epoch 1025", "upgrade", |rig| rig.spoil(25, |it| it[EPOCH + 2] ^= 4)),
    ("epoch-goes-back", "starts", "from 1 to 0", "upgrade", |rig| {
        [275, 276].into_iter().for_each(|offset| rig.spoil(offset, |it| it[EPOCH + 3] = 0))
    }),
    ("offsets-go-back", "unsure", "to 274 where 277", "upgrade", |rig| {
        rig.batches(SEGMENT, |all| all.extend_from_within(all.len() - 3..))
    }),
    ("gap", "loses", "offsets 270 to 272", "upgrade", |rig| rig.lose(270..273)),
    ("missing-start", "refuses", "starts at offset 273", "upgrade", |rig| rig.lose(0..273)),
    ("log-ends-early", "loses", "offsets 277 to 299", "upgrade", |rig| {
        fs::write(rig.file("00000000000000000300.index"), "").unwrap()
    }),
    ("epoch-without-election", "-", "epoch 1001", "upgrade", |rig| append(&rig.file(SEGMENT), Some(1001), &[no_op()])),
    ("stale-index", "starts", "0.index", "upgrade", |rig| remove(rig.file("00000000000000000000.index"))),
    ("stale-epoch-checkpoint", "starts", "gives epoch 7", "upgrade", |rig| {
        fs::write(rig.file("leader-epoch-checkpoint"), "0\n1\n7 0\n").unwrap()
    }),
    ("bad-side-file", "refuses", "quorum-state", "upgrade", |rig| fs::write(rig.file("quorum-state"), "").unwrap()),
    ("foreign-file", "refuses", "server.log", "upgrade", |rig| fs::write(rig.file("server.log"), "").unwrap()),
    ("leftovers", "starts", ".deleted", "single", |_| ()),
];

const SNAPSHOTS: &[Case] = &[
    ("snapshot-damaged", "refuses", "CRC", "upgrade", |rig| rig.batches(SNAPSHOT, |all| all[1][RECORDS + 9] ^= 1)),
    ("snapshot-no-header", "refuses", "header", "upgrade", |rig| rig.batches(SNAPSHOT, Vec::clear)),
    ("snapshot-no-footer", "starts", "no footer", "upgrade", |rig| rig.batches(SNAPSHOT, |all| _ = all.pop())),
    ("snapshot-misnamed", "starts", "says epoch 0", "upgrade", |rig| {
        fs::rename(rig.file(SNAPSHOT), rig.file(&SNAPSHOT.replace("01.", "00."))).unwrap()
    }),
    ("snapshot-differs", "loses", "lacks topic before-30; adds topic before-3x", "upgrade", |rig| {
        rig.batches(SNAPSHOT, |all| forge(&mut all[1], b"before-30", b"before-3x"))
    }),
    ("snapshot-ahead", "loses", "lacks offsets 265 to 268", "upgrade", |rig| rig.lose(265..END)),
    ("bootstrap-damaged", "refuses", "header", "upgrade", |rig| rig.write("node-1/bootstrap.checkpoint", "")),
];

const REPLAY: &[Case] = &[
    ("unknown-record", "refuses", "its type, 111", "upgrade", |rig| rig.append(&[record(111, &[])])),
    ("vendor-log", "-", "a log of AutoMQ", "upgrade", |rig| rig.append(&[record(12, &[b"\x0fautomq.version\0\x07"])])),
    ("malformed-record", "refuses", "TOPIC_RECORD", "upgrade", |rig| rig.append(&[record(2, &[])])),
    ("wrong-broker-epoch", "refuses", "RegisterBroker record at offset 198", "upgrade", |rig| {
        rig.append(&[fence(12, 5)])
    }),
    ("unknown-topic", "refuses", "no topic has the id", "upgrade", |rig| rig.append(&[partition(7, 0, &[11])])),
    ("duplicate-topic", "refuses", "Topic record at offset 27", "upgrade", |rig| rig.append(&[topic("before-8", 7)])),
    ("bad-transaction", "refuses", "began at offset 277", "upgrade", |rig| rig.append(&[begin(), begin()])),
    ("rejected-record", "refuses", "no ACL has the id", "upgrade", |rig| rig.append(&[record(19, &[&[7; 16]])])),
    ("open-transaction", "starts", "inside the transaction", "upgrade", |rig| rig.append(&[begin(), topic("a", 7)])),
    ("aborted-transaction", "starts", "aborted here", "upgrade", |rig| {
        rig.append(&[begin(), topic("a", 7), abort(), topic("b", 8)])
    }),
];

const IDENTITY: &[Case] = &[
    ("unformatted", "refuses", "has no meta.properties", "upgrade", |rig| remove(rig.path(META))),
    ("bad-meta-properties", "refuses", "node.id must be", "upgrade", |rig| rig.replace(META, "node.id=1", "node.id=x")),
    ("cluster-id-mismatch", "refuses", "its cluster id is 'other", "upgrade", |rig| {
        rig.add_disk(|meta| meta.replace(DIRECTORY_ID, OTHER_ID).replace("cluster.id=", "cluster.id=other"))
    }),
    ("node-id-mismatch", "refuses", "node id is 2", "upgrade", |rig| rig.replace(META, "node.id=1", "node.id=2")),
    ("bad-directory-id", "refuses", "the same directory id", "upgrade", |rig| rig.add_disk(|meta| meta)),
    ("misplaced-log", "refuses", "belongs in", "upgrade", |rig| {
        rig.add_disk(|meta| meta.replace(DIRECTORY_ID, OTHER_ID));
        rig.set("log.dirs=disk,node-1")
    }),
    ("foreign-folder", "refuses", "lost+found", "single", |rig| rig.write("node-1/lost+found/file", "")),
    ("duplicate-partition", "refuses", "orders-0", "disks/healthy", |rig| {
        copy(&rig.path("b11a/orders-0"), &rig.path("b11b/orders-0"))
    }),
    ("no-metadata-log", "-", "no metadata log yet", "upgrade", |rig| fs::remove_dir_all(rig.file("")).unwrap()),
    ("mixed-clusters", "-", "'other", "diverged", |rig| rig.replace(META, "cluster.id=", "cluster.id=other")),
    ("mixed-clusters", "-", "A0g ' (", "diverged", |rig| rig.replace(META, "XWA0g", "XWA0g ")),
    ("shared-identity", "-", "the same node id", "upgrade", |rig| {
        copy(&rig.path("node-1"), &rig.path("twin"));
        rig.replace("twin/meta.properties", DIRECTORY_ID, OTHER_ID)
    }),
    ("voter-directory-mismatch", "starts", OTHER_ID, "diverged", |rig| {
        rig.replace(META, "directory.id=", &format!("directory.id={OTHER_ID}\n#"))
    }),
];

const QUORUM: &[Case] = &[
    ("misread-property", "-", "lines 11 and 12", "upgrade", |rig| rig.set("broker.rack=a\nbroker.rack=b")),
    ("indirect-settings", "-", "listeners", "upgrade", |rig| rig.set("listeners=${env:LISTENERS}")),
    ("bad-setting", "refuses", "cannot have the listener PLAIN", "upgrade", |rig| {
        rig.set("listeners=CONTROLLER://:22001,PLAIN://:22002")
    }),
    ("controller-not-voter", "-", "controller 4", "diverged", |rig| {
        rig.replace(META, "node.id=1", "node.id=4");
        rig.set("node.id=4")
    }),
    ("voter-lists-differ", "unsure", "the last election had 1", "upgrade", |rig| {
        rig.set("controller.quorum.voters=1@127.0.0.1:22001,2@b:1,3@c:1")
    }),
    ("voter-count", "-", "2 voters (1, 2) survives no failure", "kafka-4.4", |_| ()),
    ("endpoint-mismatch", "unsure", "has CONTROLLER://127.0.0.1:24001", "diverged", |rig| {
        rig.set("listeners=CONTROLLER://moved:24001")
    }),
    ("mixed-quorum-modes", "starts", "the quorum is dynamic", "diverged", |rig| {
        rig.set("controller.quorum.voters=1@127.0.0.1:24001")
    }),
    ("short-fetch-timeout", "-", "900 ms", "upgrade", |rig| rig.set("controller.quorum.fetch.timeout.ms=900")),
];

const HEALTH: &[Case] = &[
    ("offline-partitions", "-", "6 partitions", "upgrade", |_| ()),
    ("under-min-isr", "-", "guarded-0", "upgrade", |rig| {
        rig.append(&[topic_config("guarded", "min.insync.replicas", "2")])
    }),
    ("under-replicated", "-", "7 under-replicated", "upgrade", |_| ()),
    ("recovering-partitions", "-", "solo-0", "incident", |_| ()),
    ("stuck-reassignment", "-", "a-0 (waits for broker 12)", "upgrade", |rig| {
        rig.append(&[topic("a", 7), moving_partition(7, 12)])
    }),
    ("single-rack", "-", "payments-3 (rack-c)", "incident", |_| ()),
    ("unclean-election-enabled", "-", "topic guarded", "upgrade", |rig| {
        rig.append(&[topic_config("guarded", "unclean.leader.election.enable", "true")])
    }),
    ("fenced-broker", "-", "12 (13 replicas)", "upgrade", |_| ()),
    ("ghost-broker", "-", "16 (fenced, without replicas)", "incident", |_| ()),
    ("ghost-controller", "-", "not voting: 4", "incident", |_| ()),
    ("unfinished-migration", "-", "state MIGRATION", "upgrade", |rig| rig.append(&[record(21, &[&[1]])])),
];

const UPGRADES: &[Case] = &[
    ("no-known-release", "-", "metadata.version", "upgrade", |rig| rig.append(&[metadata_version(99)])),
    ("unsupported-level", "refuses", "Kafka 4.0 does not support", "upgrade", |rig| rig.flags("--upgrade-to 4.0")),
    ("blocking-setting", "-", "still switched on", "migration-3.9", |rig| {
        rig.set("zookeeper.metadata.migration.enable=true");
        rig.flags("--upgrade-to 4.0")
    }),
    ("blocking-registration", "-", "fenced or not voting: broker 12", "upgrade", |rig| rig.flags("--upgrade-to 4.4")),
];

const COPIES: &[Case] = &[
    ("copy-behind", "starts", "lacks offset 277: 1 new topic (a)", "upgrade", |rig| {
        rig.clone_node(11);
        rig.append(&[topic("a", 7)])
    }),
    ("observer-ahead", "loses", "offset 277: 1 new topic (a)", "upgrade", |rig| {
        append(&rig.clone_node(11).join(SEGMENT), None, &[topic("a", 7)])
    }),
    ("unreplayable-tail", "-", "cannot be decoded", "upgrade", |rig| {
        rig.clone_node(11);
        rig.append(&[record(99, &[])])
    }),
    ("uncommitted-tail", "loses", "offsets 31 to 39: 1 new topic (phantom)", "diverged", |_| ()),
    ("forked-log", "starts", "offset 277: 1 new topic (b)", "upgrade", |rig| {
        append(&rig.clone_node(11).join(SEGMENT), None, &[topic("b", 8)]);
        rig.append(&[topic("a", 7)])
    }),
    ("unrelated-history", "-", "no record in common", "upgrade", |rig| {
        let folder = rig.clone_node(11);
        fs::remove_dir_all(&folder).unwrap();
        copy(&crate::support::fixture("diverged/node-1/__cluster_metadata-0"), &folder)
    }),
    ("snapshots-disagree", "-", "adds topic before-3x", "upgrade", |rig| {
        edit_batches(&rig.clone_node(11).join(SNAPSHOT), |all| forge(&mut all[1], b"before-30", b"before-3x"))
    }),
];

const ALL: &[&[Case]] = &[
    super::messages::CASES,
    super::settings::CASES,
    BYTES,
    SNAPSHOTS,
    REPLAY,
    IDENTITY,
    QUORUM,
    HEALTH,
    UPGRADES,
    COPIES,
];

pub fn explanations() -> Vec<Value> {
    kraftlog("check --explain all -o jsonl").exits(0).rows()
}

pub fn raise(cases: &[Case]) {
    let explanations = explanations();
    for (code, at_start, words, fixture, spoil) in cases {
        let mut rig = Rig::of(fixture);
        spoil(&mut rig);
        let (finding, explained) = (rig.finding(code), explanations.iter().find(|it| it["code"] == *code).unwrap());
        assert_says(&finding, "message", words);
        assert_eq!(finding["atStart"].as_str().unwrap_or("-"), *at_start, "{finding:#}");
        assert_eq!(finding["severity"], explained["severity"], "{finding:#}");
        let hint = finding["hint"].as_str().unwrap();
        assert!(![" DIR", "POINT", "TOPIC-N"].iter().any(|blank| hint.contains(blank)), "{finding:#}");
        assert_matches_schema("check", &rig.run("check -o json").json());
    }
}

#[test]
fn every_code_has_a_case() {
    let explanations = explanations();
    let explained: BTreeSet<&str> = explanations.iter().map(|it| it["code"].as_str().unwrap()).collect();
    let cases = ALL.concat();
    let elsewhere = super::host::NEED_ROOT.into_iter().chain([crate::dump_text::DAMAGED_TEXT]);
    assert_eq!(explained, cases.iter().map(|case| case.0).chain(elsewhere).collect());
}

macro_rules! raised {
    ($($name:ident: $cases:ident,)*) => {$(
        #[test]
        fn $name() {
            raise($cases);
        }
    )*};
}

raised! {
    of_bytes: BYTES,
    of_snapshots: SNAPSHOTS,
    of_replay: REPLAY,
    of_identity: IDENTITY,
    of_the_quorum: QUORUM,
    of_health: HEALTH,
    of_upgrades: UPGRADES,
    of_copies: COPIES,
}
