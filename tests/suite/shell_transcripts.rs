//! Whole sessions of `kraftlog shell`, with both streams. `fixtures/incident/actions.txt` says what happened there.

use std::io::{Read, Write};

use crate::support::Scratch;
use insta::assert_snapshot;

const INCIDENT: &str = "fixtures/incident/node-1";

/// Feeds the script to standard input, and returns what a terminal would have shown.
fn session(arguments: &[&str], script: &str) -> String {
    let (mut shown, writer) = std::io::pipe().unwrap();
    let mut command = crate::support::command();
    command.args(arguments).stdin(std::process::Stdio::piped()).stderr(writer.try_clone().unwrap()).stdout(writer);
    let mut child = command.spawn().unwrap();
    drop(command);
    let lines: Vec<&str> = script.trim().lines().map(str::trim).collect();
    writeln!(child.stdin.take().unwrap(), "{}", lines.join("\n")).unwrap();
    let mut text = String::new();
    shown.read_to_string(&mut text).unwrap();
    format!("{text}[exit {}]", child.wait().unwrap().code().unwrap())
}

fn transcript(source: &str, script: &str) -> String {
    session(&["shell", source, "--echo", "--keep-going"], script)
}

#[test]
fn ls() {
    let script = "
        ls
        ls -l /
        ls -l /brokers /controllers /topics /topics/payments /topicIds
        ls -l /acls /quotas/* /users/* /tokens /features /configs/brokers/*
        ls /topics/s* /brokers/1{1,6}
        ls /topics/ordrs
        ls -x";
    assert_snapshot!(transcript(INCIDENT, script));
}

#[test]
fn cd_and_pwd() {
    let script = "
        cd topics/orders; pwd
        cd ../pay*
        cd -
        cd configs; ls
        cd '/configs/brokers/<default>'
        cd /topics/s*
        cd /brokers/11
        cd /nowhere; pwd
        cd
        pwd";
    assert_snapshot!(transcript(INCIDENT, script));
}

#[test]
fn cat() {
    let script = "
        cat /brokers/16
        cat /topics/audit.log-v2
        cat -o jsonl /topics/orders/0 /topicIds/3wdH*/0 /quorum /producerIds
        cat /topics/orders/*/leader
        cat /topics/orders/2/{isr,replicas}
        cat /configs/topics /quotas
        cat /brokers/15
        cat /topics/orders/0/leeder
        cat";
    assert_snapshot!(transcript(INCIDENT, script));
}

#[test]
fn find_and_tree() {
    let script = "
        find /configs/topics /quotas
        cd /users; find
        tree
        tree /topics/payments/*/isr
        tree /configs/brokers
        find nobody";
    assert_snapshot!(transcript(INCIDENT, script));
}

#[test]
fn grep() {
    let script = r"
        seek 331
        grep 'leader: -1' /topics
        grep -l 'isr: \[12\]' /topics
        grep -i RETENTION
        grep -F 'Zoë <ops>'
        grep fenced=true -l /image
        grep no-such-text
        grep '('";
    assert_snapshot!(transcript(INCIDENT, script));
}

#[test]
fn seek() {
    let script = "
        seek -
        seek 331; cat /brokers/14/fenced
        seek before:331; cat /brokers/14/fenced
        seek 328
        seek -
        seek 2026-12-25 05:46:56,291
        seek +10
        seek -30s
        seek end-1m; seek
        cd /topics/orders; seek start
        seek 4
        seek end
        seek 534
        seek +1
        seek 2020-01-01
        seek -soon";
    assert_snapshot!(transcript(INCIDENT, script));
}

#[test]
fn next_and_prev() {
    let script = "
        prev /brokers/14/fenced
        prev /brokers/14/fenced
        next /topics/*/*/leader
        cd /topics/scratch
        seek 100; next
        next
        prev 0/isr
        next /brokers/15
        next /acls
        prev /topics/ordrs
        next /broker
        next /local";
    assert_snapshot!(transcript(INCIDENT, script));
}

#[test]
fn log() {
    let script = "
        log /brokers/14
        log /topics/scratch --to 130
        log /topics/audit.log-v2/0/leader
        log /topics/orders/configs
        log /image/cluster/brokers/15 --from 467
        log /configs/brokers/11
        log /quotas/ip=* -o csv
        log /topics/scratch --from 119 --to 119 -o jsonl
        log /quorum
        log /acls --from 400
        log /topics/orders -o csv
        log /topics/ordrs";
    assert_snapshot!(transcript(INCIDENT, script));
}

#[test]
fn diff() {
    let script = "
        seek 331
        diff before:331 /topics/*/*/leader
        diff 2026-12-25 05:46:50,000 /brokers
        diff end /brokers
        seek 124; cd /topics
        diff 100 scratch
        diff -1 orders/configs -o jsonl
        diff - /acls
        diff 100 ordrs";
    assert_snapshot!(transcript(INCIDENT, script));
}

#[test]
fn help_man_history_and_exit() {
    let script = "
        help
        man next
        help grep
        man nxt
        lss
        ls 'open
        ls | head
        # only a comment
        history 3
        exit
        pwd";
    // The list of reading commands is the command line's, and grows with it.
    let readers = regex_lite::Regex::new(r"(?m)^  status dump .*$").unwrap();
    assert_snapshot!(readers.replace(&transcript(INCIDENT, script), "  status dump ..."));
}

#[test]
fn kafkas_tree_keeps_secrets() {
    let script = "
        ls /image
        cat /image/provenance /image/cluster/brokers/16 /image/topics/byName/solo/*
        tree /image/scram /image/configs/BROKER:11
        cat -o json /image/producerIds";
    assert_snapshot!(transcript(INCIDENT, script));
}

#[test]
fn a_damaged_log() {
    let copy = Scratch::of("incident/node-1");
    crate::support::edit(&copy.log_file("00000000000000000334.log"), |bytes| bytes[3000] ^= 1);
    let shown = transcript(&copy.to_string(), "ls /brokers\nseek 300");
    assert_snapshot!(shown.replace(&copy.to_string(), "COPY"));
}

#[test]
fn the_stand_in_on_standard_input() {
    let checkpoint = "fixtures/incident/node-1/__cluster_metadata-0/00000000000000000301-0000000001.checkpoint";
    let script = "
        ls
        cat /local/version /image /nothing
        cd image/topics/byName; pwd
        find solo
        cat /brokers/11/isFenced /topics/solo/id /configs/topic/orders/min.insync.replicas
        nonsense
        history 2
        exit";
    assert_snapshot!(session(&["metadata-shell", "--snapshot", checkpoint], script));
}
