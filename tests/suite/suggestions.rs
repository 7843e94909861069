//! The commands that we suggest can be pasted into a shell.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex_lite::Regex;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::log::{self, Made};
use crate::support::{self, BINARY, Output, ROOT};

fn source_files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { source_files(&path) } else { vec![path] }).collect()
}

/// The code of `src` without its comments, and with each string on one line.
fn source_code() -> String {
    let files = source_files(&Path::new(ROOT).join("src"));
    let files = files.iter().filter(|path| path.extension() == Some("rs".as_ref()));
    let code: String = files.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    Regex::new(r"(?m)^\s*//.*$|\\\n\s*").unwrap().replace_all(&code, "").into_owned()
}

/// What a command line uses that the command's help does not list.
#[cfg(feature = "network")]
fn unknown_words(line: &str) -> Vec<String> {
    let help_of = |command: &[&str]| support::run(command.iter().chain(&["--help"])).exits(0).stdout;
    let mut command = Vec::new();
    let mut help = help_of(&command);
    let mut unknown = Vec::new();
    for word in line.split_whitespace() {
        let flag = word.split('=').next().unwrap();
        let lists = |pattern: String| Regex::new(&pattern).unwrap().is_match(&help);
        if word.starts_with('-') && word.len() > 1 {
            if !lists(format!(r"\s{flag}[\s,.\[\]]")) {
                unknown.push(word.to_owned());
            }
        } else if help.contains("\nCommands:\n") && word.starts_with(char::is_lowercase) {
            if lists(format!(r"\n  {word}\s")) {
                command.push(word);
                help = help_of(&command);
            } else {
                unknown.push(word.to_owned());
            }
        }
    }
    unknown
}

#[test]
#[cfg(feature = "network")]
fn every_suggestion_names_commands_and_flags_that_exist() {
    assert_eq!(unknown_words("recover log DIR --cut-at 7 --cut"), ["--cut"]);
    assert_eq!(unknown_words("recover everything"), ["everything"]);

    let code = source_code();
    let mut lines = std::collections::BTreeSet::new();
    for written in Regex::new(r"`kraftlog ([^`|]+)").unwrap().captures_iter(&code) {
        lines.insert(written[1].to_owned());
    }
    let flags = Regex::new(r#"\.(?:fixed|option|path_option)\("([^"]+)""#).unwrap();
    for built in code.split("CommandLine::").filter_map(|rest| rest.strip_prefix("kraftlog(\"")) {
        let (command, rest) = built.split_once('"').unwrap();
        let statement = rest.split([';', '}']).next().unwrap();
        let flags: Vec<String> = flags.captures_iter(statement).map(|found| found[1].to_owned()).collect();
        lines.insert(format!("{command} {}", flags.join(" ")));
    }
    let wrong: Vec<_> = lines.iter().filter(|line| !unknown_words(line).is_empty()).collect();
    assert!(lines.len() > 40 && wrong.is_empty(), "of {}: {wrong:#?}", lines.len());
}

#[test]
fn no_value_is_put_into_a_command_by_hand() {
    let code = source_code();
    let by_hand = Regex::new(r#"`(kraftlog|kafka-[a-z-]+\.sh) [^`"]*\{[^`"]*"#).unwrap();
    let found: Vec<&str> = by_hand.find_iter(&code).map(|found| found.as_str()).collect();
    assert!(found.is_empty(), "use advice::CommandLine for {found:#?}");
}

/// Runs a line as bash does, in `folder`. Kafka's election tool prints its arguments, each followed by a zero byte.
fn paste(line: &str, folder: &Path) -> Output {
    let tools = r#"kraftlog() { "$0" "$@"; }; kafka-leader-election.sh() { printf '%s\0' "$@"; }"#;
    Output::of(Command::new("bash").args(["-c", &format!("{tools}\n{line}"), BINARY]).current_dir(folder))
}

/// A node with one offline partition of `topic`, for which an unclean election has a candidate.
fn node_with_offline(topic: &str) -> Made {
    let node = Made::of(&[&[log::no_op()]]);
    let rows = [
        json!({"type": "FeatureLevel", "data": {"name": "metadata.version", "featureLevel": 21}}),
        json!({"type": "RegisterBroker", "data": {"brokerId": 11, "endPoints": [], "fenced": true}}),
        json!({"type": "RegisterBroker", "data": {"brokerId": 12, "endPoints": [], "fenced": false}}),
        json!({"type": "Topic", "data": {"name": topic}}),
        json!({"type": "Partition", "data": {"topic": topic, "replicas": [11, 12], "isr": [11], "leader": -1}}),
    ];
    let input = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&input, rows.map(|row| format!("{row}\n")).concat()).unwrap();
    let flags = "--apply --unchecked --risk-fork";
    support::kraftlog(&format!("produce {node} --input {} {flags}", input.path().display())).exits(0);
    node
}

/// The command in the hint of the finding about offline partitions.
fn suggested_why(findings: &Value) -> String {
    let hints = findings["findings"].as_array().unwrap().iter().filter_map(|finding| finding["hint"].as_str());
    let mut commands = hints.flat_map(|hint| hint.split('`'));
    commands.find(|text| text.starts_with("kraftlog why")).expect("a hint suggests `why`").to_owned()
}

#[test]
fn a_topics_name_stays_one_word_and_is_no_flag() {
    for topic in ["a;b", "-dash", "--", "-orders", "it's $HOME", "two  spaces", "line\nend", "=ls", "é\u{202e}"] {
        let node = node_with_offline(topic);
        let why = suggested_why(&support::kraftlog(&format!("check {node} -o json")).json());
        let explained = paste(&why, node.0.path()).exits(0).stdout;

        let election = &explained[explained.find("kafka-leader-election.sh").unwrap()..];
        let election = election[..election.find("--partition 0").unwrap()].to_owned();
        let arguments = paste(&election, node.0.path()).exits(0).stdout;
        let separator = if topic.starts_with('-') { '=' } else { '\0' };
        assert!(arguments.ends_with(&format!("\0--topic{separator}{topic}\0")), "{election}: {arguments:?}");
    }
}

#[test]
fn a_path_stays_one_word_and_is_no_flag() {
    let node = node_with_offline("orders");
    for name in [&b"-node"[..], b"my node", b"it's", b"n\xf6de", b"tab\there", b"$(false)"] {
        let (folder, name) = (TempDir::new().unwrap(), OsStr::from_bytes(name));
        support::copy(node.0.path(), &folder.path().join(name));
        let findings =
            Output::of(support::command().args(["check", "-o", "json", "--"]).arg(name).current_dir(&folder));
        paste(&suggested_why(&findings.json()), folder.path()).exits(0).prints("orders-0");
    }
}
