//! `kraftlog shell` and `metadata-shell` as scripts use them.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use crate::support::log::{Made, partition, topic, topic_config};
use crate::support::{Output, Scratch, kraftlog};
use serde_json::{Value, json};

const INCIDENT: &str = "fixtures/incident/node-1";
const CHECKPOINT: &str = "fixtures/incident/node-1/__cluster_metadata-0/00000000000000000301-0000000001.checkpoint";

fn shell(source: &str, commands: &[&str]) -> Output {
    crate::support::run(["shell", source].into_iter().chain(commands.iter().flat_map(|command| ["-c", command])))
}

#[test]
fn standard_output_holds_nothing_but_data() {
    let output =
        crate::support::run(["shell", "fixtures/incident", "--at", "300", "-c", "next /brokers; cat /brokers/14"]);
    let broker = output.exits(0).says("the most advanced").says("fenced").json();
    assert_eq!((&broker["brokerId"], &broker["fenced"]), (&json!(14), &json!(true)));
}

#[test]
fn a_script_stops_at_its_first_failure() {
    for mistake in ["seek 9999", "cd /nowhere", "cat /brokers/99", "nonsense", "ls 'open", "next /brokers"] {
        let output = shell(INCIDENT, &["pwd", mistake, "pwd"]).exits(2).says("hint:");
        assert_eq!(output.stdout, "/\n", "{mistake}");
    }
    let output = kraftlog(&format!("shell {INCIDENT} --keep-going -c nonsense -c pwd")).exits(2);
    assert_eq!(output.stdout, "/\n");
}

/// The rows of `show` with these keys removed are the leaves: the others tell of the image around an entity.
const CONTEXT: &[&str] =
    &["state", "sinceOffset", "sinceTimestamp", "sinceTime", "leaderCount", "replicaCount", "voter", "minIsr"];

fn shown(kind: &str, source: &str, point: &str) -> Vec<Value> {
    let mut rows = kraftlog(&format!("show {kind} {source} --at {point} -o jsonl")).exits(0).rows();
    rows.iter_mut().for_each(|row| row.as_object_mut().unwrap().retain(|key, _| !CONTEXT.contains(&key.as_str())));
    rows
}

fn members(directory: &Value) -> impl Iterator<Item = &Value> {
    directory.as_object().unwrap().values()
}

fn assert_is_state_of_show(root: &Value, source: &str, point: &str, context: &str) {
    let check = |kind: &str, leaves: Vec<&Value>| {
        assert_eq!(leaves, shown(kind, source, point).iter().collect::<Vec<_>>(), "{kind} at {point}: {context}");
    };
    ["brokers", "controllers", "acls", "tokens", "features"]
        .into_iter()
        .for_each(|kind| check(kind, members(&root[kind]).collect()));
    check("users", members(&root["users"]).flat_map(members).collect());
    check("partitions", members(&root["topics"]).flat_map(|topic| topic["partitions"].as_array().unwrap()).collect());
    check("quorum", Some(&root["quorum"]).filter(|quorum| quorum["voters"] != json!([])).into_iter().collect());
    let configs = members(&root["configs"]).flat_map(members).flat_map(members);
    let quotas = members(&root["quotas"]).flat_map(members);
    for (kind, values) in [("configs", configs.collect::<Vec<_>>()), ("quotas", quotas.collect())] {
        let mut values: Vec<String> = values.into_iter().map(Value::to_string).collect();
        let mut wanted: Vec<String> = shown(kind, source, point).iter().map(|row| row["value"].to_string()).collect();
        values.sort();
        wanted.sort();
        assert_eq!(values, wanted, "{kind} at {point}: {context}");
    }
}

#[test]
fn any_sequence_of_seeks_gives_the_state_of_show() {
    for (seed, source) in (0..).zip([INCIDENT, "fixtures/elr/node-1", "fixtures/migration-3.9/node-1"]) {
        let records = kraftlog(&format!("dump {source} --all -o jsonl")).exits(0).rows();
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut random_point = || {
            let record = &records[rng.usize(1..records.len())];
            match rng.u8(..8) {
                0 => "end".into(),
                1 => format!("end-{}", rng.u8(..50)),
                2 => format!("@{}", record["timestamp"]),
                3 => format!("before:{}", record["offset"]),
                _ => record["offset"].to_string(),
            }
        };
        // Several seeks go between two looks, so that a state is reached from many others.
        let walks: Vec<[String; 4]> = (0..6).map(|_| std::array::from_fn(|_| random_point())).collect();
        let script: Vec<String> =
            walks.iter().map(|walk| format!("seek {}; cat -o jsonl /", walk.join("; seek "))).collect();
        let roots = shell(source, &script.iter().map(String::as_str).collect::<Vec<_>>()).exits(0).rows();
        assert_eq!(roots.len(), walks.len());
        for (root, [.., point]) in roots.iter().zip(&walks) {
            assert_is_state_of_show(root, source, point, &format!("{source}, {script:?}"));
        }
    }
}

#[test]
fn every_listed_path_can_be_printed_as_json() {
    for source in [INCIDENT, "fixtures/kafka-4.4/node-1", "fixtures/migration-3.9/node-1"] {
        let paths = shell(source, &["find /"]).exits(0).stdout;
        let quoted = paths.lines().map(|path| format!("'{}'", path.replace('\'', r"'\''")));
        let printed = shell(source, &[&format!("cat -o jsonl {}", quoted.collect::<Vec<_>>().join(" "))]).exits(0);
        assert_eq!(printed.rows().len(), paths.lines().count(), "{source}");
        assert_eq!(shell(source, &["cat /"]).json(), printed.rows()[0], "{source}");
    }
}

#[test]
fn log_gives_the_rows_of_history() {
    for (path, history) in [("/topics/orders/3", "partitions --partition orders-3"), ("/brokers", "brokers")] {
        let wanted = kraftlog(&format!("history {history} {INCIDENT} -o json")).exits(0).stdout;
        assert!(wanted.contains("\"offset\""));
        assert_eq!(shell(INCIDENT, &[&format!("log {path} -o json")]).exits(0).stdout, wanted);
    }
}

/// Their wording is pinned where they are tested. Here they only have to be the same.
#[test]
fn why_timeline_and_diff_print_what_the_top_level_commands_do() {
    let cases = [
        ("seek 331; why payments-2", "why payments-2 --at 331"),
        ("cd /topics/orders; why 3 -o json", "why orders-3 -o json"),
        ("seek 373; why /image/topics/byName/audit.log-v2/0", "why audit.log-v2-0 --at 373"),
        ("why /topicIds/3wdHnPYnRh-o_3ZS43nUOg/0/leader", "why solo-0"),
        ("seek 400; timeline", "timeline --to 400"),
        ("seek 100; timeline --to end", "timeline --to end"),
        ("timeline --broker 14 -o jsonl", "timeline --broker 14 -o jsonl"),
        ("timeline --from 2026-12-25 05:47:00", "timeline --from 2026-12-25T05:47:00"),
        ("seek 331; diff 100 -o json", "diff --from 100 --to 331 -o json"),
        ("diff before:100 --summary", "diff --from before:100 --summary"),
        ("seek 331; diff 286 /topics/orders", "diff --from 286 --to 331 --topic orders"),
    ];
    for (typed, command) in cases {
        let wanted = kraftlog(&format!("{command} {INCIDENT}")).exits(0).stdout;
        assert!(wanted.lines().count() > 1, "{command}");
        assert_eq!(shell(INCIDENT, &[typed]).exits(0).stdout, wanted, "{typed}");
    }
    shell(INCIDENT, &["why /topics/orders"]).exits(2).says("names no partition");
}

#[test]
fn awkward_names_stay_reachable_and_stay_text() {
    let names = ["", "a/b", "a b", "..", "*", "it's", "a%41", "<default>", "\u{1b}[2J\n"];
    let records = (1..)
        .zip(names)
        .flat_map(|(id, name)| [topic(name, id), partition(id, 0, &[1]), topic_config(name, name, name)]);
    let log = Made::of(&[&records.collect::<Vec<_>>()]);
    let source = log.to_string();
    let (mut listed, mut sorted) = (Vec::new(), names);
    for step in shell(&source, &["ls /topics"]).exits(0).stdout.lines() {
        let step = format!("'{}'", step.replace('\'', r"'\''"));
        let paths = format!("0/topic configs/{step} /configs/topics/{step}/{step} /image/topics/byName/{step}/name");
        let line = format!("cd /topics/{step}; cat -o jsonl {paths}");
        let values = crate::support::run(["shell", &source, "--show-secrets", "-c", &line]).exits(0).rows();
        assert_eq!(values, vec![values[0].clone(); 4], "{step}");
        assert_eq!(shell(&source, &[&format!("log /topics/{step}/0 -o jsonl")]).rows()[0]["topic"], values[0]);
        listed.push(values[0].as_str().unwrap().to_owned());
    }
    sorted.sort_unstable();
    assert_eq!(listed, sorted);
    let all = "cat / /image; ls -l /topics/* /image/*/*; tree / /image; find / /image; grep J / /image; log; prev; diff start";
    let output = shell(&source, &[all]).exits(0).prints("[2J");
    assert!(!output.stdout.contains('\x1b') && !output.stderr.contains('\x1b'));
}

#[test]
fn an_empty_log_has_an_empty_tree() {
    let log = Made::empty();
    let root = shell(&log.to_string(), &["ls /topics; log; reload; diff end; cat /"]).exits(0).json();
    assert_eq!(root["brokers"], json!({}));
    crate::support::assert_matches_schema("shell", &root);
}

#[test]
fn json_matches_its_schema() {
    for source in [INCIDENT, "fixtures/migration-3.9/node-1"] {
        crate::support::assert_matches_schema("shell", &shell(source, &["cat /"]).exits(0).json());
        crate::support::assert_matches_schema("history", &shell(source, &["log -o json"]).exits(0).json());
    }
}

#[test]
fn secrets_appear_only_when_asked_for() {
    let revealing = |command: &str| crate::support::run(["shell", INCIDENT, "--show-secrets", "-c", command]).exits(0);
    let password = revealing("cat /configs/brokers/11/*password").json();
    let key = revealing("cat /users/billing/*/storedKey").json();
    let credential = revealing("cat /image/scram/*/billing").stdout;
    let hex = credential.split("storedKey=").nth(1).unwrap().split(',').next().unwrap();
    let commands = [
        "cat / /image",
        "tree / /image",
        "ls -l /configs/*/* /users/*/*/* /image/configs/* /image/scram/*",
        "grep . / /image",
        "log /; log / -o jsonl; diff start; diff start -o jsonl",
        "seek start; next /configs/brokers/11; prev /users/billing",
    ];
    let output = shell(INCIDENT, &commands).exits(0).prints("[redacted]");
    for secret in [password.as_str().unwrap(), key.as_str().unwrap(), hex] {
        assert!(secret.len() > 5 && !output.stdout.contains(secret) && !output.stderr.contains(secret), "{secret}");
        shell(INCIDENT, &[&format!("grep -F '{secret}' / /image")]).says("nothing matches");
    }
}

/// A shell that stays open while its log changes.
struct OpenShell {
    child: Child,
    shown: BufReader<std::io::PipeReader>,
}

impl OpenShell {
    fn on(copy: &Scratch) -> Self {
        let (shown, writer) = std::io::pipe().unwrap();
        let mut command = crate::support::command();
        command.arg("shell").arg(&copy.path).stdin(Stdio::piped()).stderr(writer.try_clone().unwrap()).stdout(writer);
        Self { child: command.spawn().unwrap(), shown: BufReader::new(shown) }
    }

    fn run(&mut self, line: &str) -> String {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}; pwd").unwrap();
        let lines = (&mut self.shown).lines().map(Result::unwrap);
        lines.take_while(|line| line != "/").collect::<Vec<_>>().join("\n")
    }
}

impl Drop for OpenShell {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        self.child.wait().unwrap();
    }
}

const LAST_SEGMENT: &str = "00000000000000000449.log";

#[test]
fn reload_follows_a_growing_log() {
    let copy = Scratch::of("incident/node-1");
    let (segment, aside) = (copy.log_file(LAST_SEGMENT), copy.folder.path().join("aside"));
    std::fs::rename(&segment, &aside).unwrap();
    let (mut at_end, mut earlier) = (OpenShell::on(&copy), OpenShell::on(&copy));
    assert_eq!(at_end.run("ls /brokers"), "11\n12\n13\n14");
    assert_eq!(earlier.run("seek 300"), "");
    std::fs::rename(&aside, &segment).unwrap();
    assert_eq!(at_end.run("reload"), "note: the log ends at offset 533; now at offset 533");
    assert_eq!(at_end.run("ls /brokers"), "11\n12\n13\n14\n16");
    assert_eq!(earlier.run("reload"), "note: the log ends at offset 533; still at offset 300");
    assert!(earlier.run("next /brokers/16").contains("registered"));
}

#[test]
fn a_tail_that_the_node_cuts_off_leaves_the_state() {
    let copy = Scratch::of("incident/node-1");
    let mut shell = OpenShell::on(&copy);
    assert_eq!(shell.run("ls /brokers"), "11\n12\n13\n14\n16");
    std::fs::write(copy.log_file(LAST_SEGMENT), []).unwrap();
    assert!(shell.run("seek end").contains("the node has truncated its log"));
    assert_eq!(shell.run("ls /brokers"), "11\n12\n13\n14");
}

#[test]
fn the_stand_in_keeps_kafkas_exit_codes() {
    let missing = kraftlog(&format!("metadata-shell -s {CHECKPOINT} cat /image/nothing")).exits(0);
    assert_eq!(missing.stdout, "cat: /image/nothing: No such file or directory.\n");
    kraftlog("metadata-shell --snapshot nowhere ls").exits(1).says("nowhere");
    kraftlog("metadata-shell ls").exits(1).says("--snapshot");
}

#[test]
fn the_stand_in_reads_the_files_on_which_kafkas_shell_hangs_or_fails() {
    let folder = "fixtures/kafka-4.4/node-1/__cluster_metadata-0";
    // It ends in control records.
    kraftlog(&format!("metadata-shell -s {folder}/00000000000000000000.log ls /image/topics/byName")).prints("orders");
    kraftlog(&format!("metadata-shell -s {folder}/00000000000000000107.log ls /image")).exits(0).says("whole state");
}

#[test]
fn a_link_with_kafkas_name_is_the_stand_in() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["kafka-metadata-shell", "kafka-metadata-shell.sh"] {
        let link = folder.path().join(name);
        std::os::unix::fs::symlink(crate::support::BINARY, &link).unwrap();
        let output =
            Output::of(Command::new(link).current_dir(crate::support::ROOT).args(["--snapshot", CHECKPOINT, "ls"]));
        assert_eq!(output.exits(0).stdout, "image\nlocal\n");
    }
}
