//! The command line's reading commands, typed in the shell.

use crate::support::{Output, kraftlog, run};

const INCIDENT: &str = "fixtures/incident/node-1";

fn at_331(line: &str) -> Output {
    run(["shell", INCIDENT, "--at", "331", "--tz", "+02:00", "-c", line])
}

#[test]
fn every_reader_works_at_the_current_point() {
    let cases = [
        ("show partitions --offline", "show partitions --offline --at 331"),
        ("brokers", "show brokers --at 331"),
        ("show topics orders --at 100 -o csv", "show topics --topic orders --at 100 -o csv"),
        ("seek before:0; show features -o json", "show features --at before:0 -o json"),
        ("history brokers", "history brokers --to 331"),
        ("history brokers --to end -o markdown", "history brokers -o markdown"),
        ("dump --tail 3", "dump --tail 3 --to 331"),
        ("dump --hex 400", "dump --hex 400"),
        ("stats", "stats --to 331"),
        ("diff", "diff --to 331"),
        ("diff --from 300 --kind brokers", "diff --from 300 --to 331 --kind brokers"),
        ("diff --against fixtures/incident/node-2", "diff --from 331 --against fixtures/incident/node-2"),
        ("cd /topics/orders; why solo-0", "why solo-0 --at 331"),
        ("what-if --down 11", "what-if --down 11 --at 331"),
        ("export --as commands", "export --as commands --at 331"),
        ("can User:billing read topic:orders", "can User:billing read topic:orders --at 331"),
        ("status", "status --at 331"),
        ("kraftlog show fixtures/incident/node-1 racks", "show racks --at 331"),
        ("check", "check"),
        ("compare", "compare"),
    ];
    for (typed, command) in cases {
        let wanted = kraftlog(&format!("{command} {INCIDENT} --tz +02:00"));
        assert!(wanted.status < 2 && !wanted.stdout.is_empty(), "{command}: {wanted:?}");
        assert_eq!(at_331(typed).exits(wanted.status).stdout, wanted.stdout, "{typed}");
    }
}

#[test]
fn the_other_nodes_of_the_source_count_too() {
    for command in ["compare", "replicas -o jsonl"] {
        let source = "fixtures/disks/unclean.tar.gz";
        let wanted = kraftlog(&format!("{command} {source}"));
        assert!(wanted.stdout.lines().count() > 2, "{wanted:?}");
        assert_eq!(run(["shell", source, "-c", command]).exits(wanted.status).stdout, wanted.stdout);
    }
}

#[test]
fn an_answer_that_is_not_of_the_current_point_says_so() {
    at_331("history brokers").exits(0).says("up to offset 331");
    at_331("compare").exits(0).says("not at offset 331");
    at_331("status").exits(0).says("at offset 331").prints("offsets 0 to 533").prints("3 offline");
    assert_eq!(at_331("seek end; history brokers; status").exits(0).stderr, "");
}

#[test]
fn the_shell_neither_edits_nor_leaves_its_source() {
    for edit in ["recover log", "produce", "shell", "storage format"] {
        at_331(edit).exits(2).says("there is no command");
    }
    at_331("status fixtures/single").exits(2).says("takes no SOURCE");
    at_331("dump orders").exits(2).says("--topic orders");
    at_331("dump --follow").exits(2).says("does not work in the shell");
    at_331("show brokers --ofline").exits(2).says("did you mean `--offline`");
    at_331("man stats").exits(0).prints("leave out the SOURCE");
}

#[test]
fn seek_goes_to_an_incident() {
    let listed = kraftlog(&format!("timeline {INCIDENT} --all")).exits(0).stdout;
    let mut lines = listed.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let id = lines.find(|words| words.get(1) == Some(&"331") && words[0].parse::<u32>().is_ok()).unwrap()[0];
    for typed in ["incident ID", "incident:ID", "--incident ID"] {
        at_331(&format!("seek end; seek {}; seek", typed.replace("ID", id))).exits(0).prints("331 ");
    }
    at_331(&format!("seek before:incident {id}; cat /brokers/14/fenced")).exits(0).prints("false");
    assert_eq!(
        at_331(&format!("diff before:incident {id} /brokers")).exits(0).stdout,
        at_331("diff before:331 /brokers").stdout
    );
    at_331("seek incident 999").exits(2).says("no incident 999");
    at_331("seek incident").exits(2).says("by its number");
}
