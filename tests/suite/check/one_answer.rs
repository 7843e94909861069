//! The readers, `compare`, `check` and the edits agree on the best copy, on snapshots and on what differs.

use std::fs;

use serde_json::{Value, json};

use crate::check::rig::*;
use crate::support::log::{abort, begin, no_op, partition, topic, topic_config};
use crate::support::{Output, kraftlog};

fn segment_of(rig: &Rig, id: i32) -> std::path::PathBuf {
    rig.path(&format!("node-{id}/__cluster_metadata-0")).join(SEGMENT)
}

/// The node that `status`, `compare` and `recover quorum` each choose.
fn choices(rig: &Rig) -> [String; 3] {
    let (config, into) = (rig.path("node-2.properties"), rig.path("new"));
    let recovery = rig.run(&format!("recover quorum --config {} --into {}", config.display(), into.display()));
    let id_after = |text: &str, words: &str| match text.split_once(words) {
        Some((_, rest)) => rest.split(' ').next().unwrap().to_owned(),
        None => panic!("no {words:?} in {text}"),
    };
    [
        id_after(&rig.run("status").stderr, "reading node "),
        rig.run("compare -o json").json()["best"].to_string(),
        id_after(&(recovery.stdout + &recovery.stderr), "start from node "),
    ]
}

#[test]
fn no_flipped_epoch_puts_a_stale_copy_first() {
    for has_quorum_state in [true, false] {
        for (byte, bit) in [(3, 16), (3, 2), (2, 4), (0, 64), (0, 128)] {
            let rig = Rig::of("diverged");
            rig.batches(SEGMENT, |all| all.last_mut().unwrap()[EPOCH + byte] ^= bit);
            if !has_quorum_state {
                fs::remove_file(rig.file("quorum-state")).unwrap();
            }
            assert_eq!(choices(&rig), ["2"; 3], "bit {bit} of byte {byte}");
            assert!(!rig.run("show topics").exits(0).stdout.contains("phantom"));
        }
    }
}

#[test]
fn an_epoch_in_doubt_does_not_replace_the_best_history() {
    let rig = Rig::of("diverged");
    rig.batches(SEGMENT, |all| all.last_mut().unwrap()[EPOCH + 3] ^= 16);
    fs::remove_file(rig.file("quorum-state")).unwrap();
    let (config, into) = (rig.path("node-2.properties"), rig.path("new"));
    let flags = format!("--config {} --into {} --apply --accept-loss", config.display(), into.display());
    rig.run(&format!("recover quorum {flags}")).exits(0);
    let topics = |node: &std::path::Path| kraftlog(&format!("show topics {} -o jsonl", node.display())).column("topic");
    assert_eq!(topics(&into), topics(&rig.path("node-2")));
}

#[test]
fn the_name_of_a_broken_snapshot_does_not_put_a_copy_first() {
    let rig = Rig::of("diverged");
    fs::write(rig.file("00000000000000000900-0000000007.checkpoint"), "").unwrap();
    assert_eq!(choices(&rig), ["2"; 3]);
}

#[test]
fn among_equals_a_sound_copy_comes_first() {
    let rig = Rig::of("diverged");
    edit_batches(&segment_of(&rig, 2), |all| all[3][RECORDS + 2] ^= 1);
    assert_eq!(choices(&rig), ["3"; 3]);
}

#[test]
fn an_append_does_not_advise_levelling_from_a_flipped_epoch() {
    let rig = Rig::of("diverged");
    rig.batches(SEGMENT, |all| all.last_mut().unwrap()[EPOCH + 3] ^= 16);
    let rows = tempfile::NamedTempFile::new().unwrap();
    fs::write(&rows, r#"{"type":"NoOp"}"#).unwrap();
    let refusal = rig.run(&format!("produce --input {}", rows.path().display())).exits(2);
    refusal.says(&format!("--from-copy {}", rig.path("node-2").display()));
}

#[test]
fn all_of_a_fetched_copy_is_committed() {
    let rig = Rig::of("diverged");
    let committed = || kraftlog(&format!("compare {} -o json", rig.path("node-11").display())).json();
    assert!(committed()["committedOffset"].as_i64() < Some(71));
    rig.replace("node-11/meta.properties", "node.id=11", "node.id=-1\nkraftlog.copy.version=1");
    assert_eq!(committed()["committedOffset"], 71);
}

fn produce(rig: &Rig, rows: &[Value]) {
    let input = tempfile::NamedTempFile::new().unwrap();
    fs::write(&input, rows.iter().map(|row| format!("{row}\n")).collect::<String>()).unwrap();
    rig.run(&format!("produce --apply --unchecked --input {}", input.path().display())).exits(0);
}

fn quota(entity: &[(&str, Option<&str>)], value: u32) -> Value {
    let entity: Vec<_> = entity.iter().map(|(kind, name)| json!({"entityType": kind, "entityName": name})).collect();
    json!({"type": "ClientQuota", "data": {"entity": entity, "key": "producer_byte_rate", "value": value}})
}

#[test]
fn entities_with_one_label_stay_apart() {
    let rig = Rig::new();
    rig.append(&[topic_config("a: b", "c", "1"), topic_config("a", "b: c", "2")]);
    let quotas = [
        quota(&[("user", None)], 1),
        quota(&[("user", Some("(default)"))], 2),
        quota(&[("client-id", Some("c, user=u"))], 3),
        quota(&[("client-id", Some("c")), ("user", Some("u"))], 4),
    ];
    produce(&rig, &quotas);
    assert_eq!(rig.run("diff --from 276 --kind configs,quotas -o jsonl").exits(0).column("change"), ["added"; 6]);
    rig.run("recover snapshot --at end --apply").exits(0).prints("write ");
    assert_eq!(rig.errors(), [] as [Value; 0]);
}

fn recover_snapshot(rig: &Rig) -> Output {
    rig.run("recover snapshot --apply")
}

#[test]
fn a_snapshot_that_check_faults_is_rebuilt() {
    let spoilers: [fn(&mut Vec<Vec<u8>>); 4] = [
        |all| all[1][RECORDS + 9] ^= 1,
        |all| _ = all.pop(),
        |all| forge(&mut all[1], b"before-30", b"before-3x"),
        |all| all.iter_mut().for_each(|batch| batch[EPOCH + 3] = 9),
    ];
    for spoil in spoilers {
        let rig = Rig::new();
        rig.batches(SNAPSHOT, spoil);
        assert_says(&rig.errors()[0], "hint", "recover snapshot");
        recover_snapshot(&rig).exits(0).prints("rebuild");
        assert_eq!(rig.errors(), [] as [Value; 0]);
    }
}

#[test]
fn a_snapshot_that_later_records_build_on_is_kept_by_both() {
    // The snapshot comes from a twin in whose log the transaction took effect.
    let (rig, twin) = (Rig::new(), Rig::new());
    rig.append(&[begin(), topic("leaked", 7), abort()]);
    twin.append(&[no_op(), topic("leaked", 7), no_op()]);
    twin.run("recover snapshot --at end --apply").exits(0);
    let name = "00000000000000000280-0000000001.checkpoint";
    fs::copy(twin.file(name), rig.file(name)).unwrap();
    rig.append(&[partition(7, 0, &[11])]);

    let [only] = &rig.errors()[..] else { panic!("{:#?}", rig.errors()) };
    assert_says(only, "hint", "keep this snapshot");
    recover_snapshot(&rig).exits(0).prints("no snapshot is bad");
}
