//! Commands in the order in which people type them.

use crate::support::{self, Output, Scratch, kraftlog};

const NODE: &str = "fixtures/incident/node-1";

fn on_node(line: &str) -> Output {
    kraftlog(&line.replace("NODE", NODE))
}

#[test]
fn the_words_can_come_in_any_order() {
    let cases = [
        ("status NODE", "NODE"),
        ("status NODE -o json", "-o json NODE | NODE status -o json | -ojson status NODE"),
        ("show topics NODE", "topics NODE | NODE topics | show NODE topics | NODE show topic"),
        (
            "show topics NODE --at 100",
            "--at 100 topics NODE | show NODE --at 100 topics | show --at=100 -- NODE topics",
        ),
        ("history brokers NODE --broker 14", "brokers history NODE --broker 14 | history NODE broker 14"),
        ("show partitions NODE --partition solo-0", "partition solo-0 NODE | NODE partitions solo-0"),
        ("why solo-0 NODE", "why NODE solo-0 | NODE why solo-0 | why NODE solo-0 NODE"),
        ("can User:a/b read topic:x/y NODE", "can NODE User:a/b read topic:x/y | can User:a/b NODE read topic:x/y"),
        ("what-if NODE --down 11 12", "what-if --down 11 12 NODE"),
        ("show brokers NODE --at 2026-12-25T05:47:15Z", "brokers --at 2026-12-25 05:47:15 UTC NODE"),
    ];
    for (usual, others) in cases {
        let wanted = on_node(usual);
        assert!(wanted.status < 2 && !wanted.stdout.is_empty(), "{usual}: {wanted:?}");
        for other in others.split('|') {
            assert_eq!(on_node(other).exits(wanted.status).stdout, wanted.stdout, "{other}");
        }
    }
}

#[test]
fn a_file_that_is_named_like_a_subject_changes_nothing() {
    let copy = Scratch::of("incident/node-1");
    for name in ["topics", "solo-0", "status"] {
        std::fs::create_dir(copy.folder.path().join(name)).unwrap();
    }
    support::copy(&copy.path, &copy.folder.path().join("brokers"));
    let beside = |line: &str| Output::of(support::command().args(line.split(' ')).current_dir(&copy.folder)).exits(0);
    let topics = on_node("show topics NODE").stdout;
    for line in ["show topics node-1", "show node-1 topics", "topics node-1", "show topics brokers"] {
        assert_eq!(beside(line).stdout, topics, "{line}");
    }
    for line in ["why solo-0 node-1", "why ./node-1 solo-0"] {
        beside(line).prints("solo-0");
    }
    beside("./brokers").prints("1, of cluster");
}

#[test]
fn what_is_missing_or_wrong_is_named() {
    on_node("show NODE").exits(2).says("its KIND").says("brokers, controllers");
    on_node("why NODE").exits(2).says("its TOPIC-N").says("why orders-3");
    on_node("show NODE topcs").exits(2).says("'topcs'").says("'topics'");
    on_node("why NODE solo").exits(2).says("orders-3");
    on_node("show nowhere topics").exits(2).says("nowhere");
    on_node("timeline NODE 10").exits(2).says("--incident 10");
    on_node("dump NODE orders").exits(2).says("--topic orders");
    on_node("stats NODE orders-3").exits(2).says("--partition orders-3");
    on_node("check bad-crc").exits(2).says("--explain bad-crc");
    on_node("localhost:9093").exits(2).says("kafka://");
    on_node("no/where").exits(2).says("no/where");
    on_node("NODE recover log").exits(2).says("write it first");
    on_node("topics --help").exits(0).prints("Usage: kraftlog show");
}

#[test]
fn a_flag_that_the_command_lacks_is_blamed_and_not_its_value() {
    on_node("timeline NODE --since 1h").exits(2).says("'--since'").says("`--from`");
    on_node("dump NODE -n 5").exits(2).says("`--tail`");
    on_node("topics NODE --json").exits(2).says("`--output json`");
    on_node("NODE --offline").exits(2).says("a flag of: show");
    on_node("dump NODE --limt 5").exits(2).says("'--limit'");
    on_node("dump NODE --from -5m").exits(2).says("end-15m");
    on_node("diff NODE 100 200").exits(2).says("`--from 100`");
    on_node("topics NODE 05:47").exits(2).says("`--at 05:47`");
}

#[test]
fn a_mistyped_command_gets_a_guess_only_if_one_is_near() {
    let guesses = [
        ("stauts", "status"),
        ("shwo topics", "show"),
        ("brokres", "show brokers"),
        ("whatif", "what-if"),
        ("Timeline", "timeline"),
        ("hist", "history"),
        ("describe", "show"),
        ("offline", "show partitions --offline"),
        ("undo", "recover undo"),
        ("format", "storage format"),
        ("solo-0", "why solo-0"),
    ];
    for (typed, meant) in guesses {
        on_node(&format!("{typed} NODE")).exits(2).says(&format!("`kraftlog {meant}`"));
    }
    for far in ["elect", "rm", "ticket.tgz"] {
        assert!(!on_node(far).exits(2).says("no command or file").stderr.contains("did you mean"), "{far}");
    }
}
