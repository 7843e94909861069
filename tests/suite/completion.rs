//! What Tab offers in bash. The scripts of zsh and fish ask the program in the same way.

use std::process::Command;

use crate::support::log::{Made, topic};
use crate::support::{BINARY, Output, ROOT};

/// What the script offers at the `^`, or else at the line's end.
fn offers(line: &str) -> Vec<String> {
    let line = format!("kraftlog {}", line.replace("NODE", "fixtures/incident/node-1"));
    let (before, after) = line.split_once('^').unwrap_or((&line, ""));
    let script = r#"
        kraftlog() { "$0" "$@"; }
        eval "$(kraftlog completions bash)"
        COMP_LINE=$1$2 COMP_POINT=${#1}
        read -ra COMP_WORDS <<<"$1"
        [[ $1 == *' ' ]] && COMP_WORDS+=('')
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _kraftlog kraftlog "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
        echo "${COMPREPLY[@]}""#;
    let mut bash = Command::new("bash");
    bash.args(["-c", script, BINARY, before, after]).current_dir(ROOT).env_remove("KRAFTLOG_SOURCE");
    Output::of(&mut bash).exits(0).stdout.split_whitespace().map(str::to_owned).collect()
}

#[test]
fn names_come_from_the_source_on_the_line() {
    assert_eq!(offers("dump NODE --topic s"), ["scratch", "solo"]);
    assert_eq!(offers("show topics --topic=or^ NODE"), ["orders"]);
    assert_eq!(offers("topics NODE --topic orders,pay"), ["orders,payments"]);
    assert_eq!(offers("why NODE so"), ["solo-0"]);
    assert_eq!(offers("why so^ NODE"), ["solo-0"]);
    assert_eq!(offers("history all NODE --partition pay"), ["payments-0", "payments-1", "payments-2", "payments-3"]);
    assert_eq!(offers("can NODE User:a read topic:so"), ["solo"]);
}

#[test]
fn types_codes_and_the_rest_need_no_source() {
    assert_eq!(offers("dump --type partitionc"), ["PartitionChange"]);
    assert_eq!(offers("check --explain bad-cr"), ["bad-crc"]);
    assert_eq!(offers("show NODE bro"), ["brokers"]);
    assert_eq!(offers("status -o prom"), ["prometheus"]);
    assert_eq!(offers("topi"), ["topics"]);
    assert_eq!(offers("NODE timel"), ["timeline"]);
    assert_eq!(offers("partitions NODE --off"), ["--offline"]);
    assert_eq!(offers("timel"), ["timeline"]);
}

#[test]
fn a_name_that_a_shell_would_run_is_not_offered() {
    let node = Made::of(&[&[topic("x$(false)", 1), topic("x;y", 2), topic("x\u{1b}[2J", 3), topic("x.ok", 4)]]);
    assert_eq!(offers(&format!("dump {node} --topic x")), ["x.ok"]);
}

#[test]
fn each_script_has_its_hook() {
    for shell in ["bash", "zsh", "fish"] {
        crate::support::run(["completions", shell]).exits(0).prints(" __complete ");
    }
}
