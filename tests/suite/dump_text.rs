//! The text that kafka-dump-log printed, as a source. Real Kafka printed the texts that these tests start from.

use std::fs;

use regex_lite::Regex;
use tempfile::TempDir;

use crate::packed::tar_with;
use crate::sources::{gzip, saved};
use crate::support::log::{Made, NOON, batch, no_op, topic};
use crate::support::{Output, Scratch, edit, fixture, kraftlog, piped};

/// The finding that is raised here, and not among the other codes.
pub const DAMAGED_TEXT: &str = "damaged-text";

fn text(name: &str) -> String {
    fs::read_to_string(fixture(&format!("dump-text/{name}.txt"))).unwrap()
}

/// Our `dump-log` prints what Kafka 4.4 does, which other tests hold it to.
fn printed(folder: impl std::fmt::Display, flags: &str) -> String {
    let files = fs::read_dir(folder.to_string()).unwrap().map(|entry| entry.unwrap().path().display().to_string());
    let mut files: Vec<String> = files.filter(|it| it.ends_with(".log") || it.ends_with(".checkpoint")).collect();
    files.sort();
    kraftlog(&format!("dump-log --cluster-metadata-decoder {flags} --files {}", files.join(","))).stdout
}

fn answer(command: &str, source: &str) -> String {
    kraftlog(&format!("{command} {source} -o jsonl --show-secrets")).exits(0).stdout
}

fn of_text(command: &str, text: impl AsRef<[u8]>) -> Output {
    piped(text, &format!("{command} - -o jsonl --show-secrets"))
}

/// The text of each file.
fn files_of(text: &str) -> Vec<String> {
    text.split("Dumping ").skip(1).map(|rest| format!("Dumping {rest}")).collect()
}

/// The number of the first line that holds `words`, and the text with that line changed.
fn with_line(text: &str, words: &str, change: impl FnOnce(&str) -> String) -> (usize, String) {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let index = lines.iter().position(|line| line.contains(words)).unwrap();
    lines[index] = change(&lines[index]);
    (index + 1, lines.join("\n") + "\n")
}

#[test]
fn each_releases_text_gives_the_answers_of_the_directory() {
    let newest = fs::read_to_string(fixture("kafka-4.4/expected/node-1/dump-metadata.txt")).unwrap();
    for (release, text) in [("3.3", text("3.3")), ("3.9", text("3.9")), ("4.4", newest)] {
        for command in ["dump", "history all", "show records", "show quorum", "stats"] {
            let wanted = answer(command, &format!("fixtures/kafka-{release}/node-1"));
            assert_eq!(of_text(command, &text).exits(0).stdout, wanted, "{command} on {release}");
        }
    }
}

#[test]
fn without_record_metadata_only_a_dynamic_quorums_own_records_are_lost() {
    let wanted = answer("history all", "fixtures/kafka-3.3/node-1");
    assert_eq!(of_text("history all", text("3.3-skip")).exits(0).stdout, wanted);

    let incident = printed(fixture("incident/node-1/__cluster_metadata-0").display(), "--skip-record-metadata");
    for (node, text) in [("kafka-3.9", text("3.9-skip")), ("incident", incident)] {
        for command in ["history partitions", "history brokers", "show records"] {
            let output = of_text(command, &text).exits(0).says("--skip-record-metadata or an older tool has hidden");
            assert_eq!(output.stdout, answer(command, &format!("fixtures/{node}/node-1")), "{command} on {node}");
        }
        piped(&text, "status -").prints("static or dynamic");
    }
}

#[test]
fn the_field_that_kafka_3_7_spells_otherwise_is_read() {
    let text = printed(fixture("elr/node-1/__cluster_metadata-0").display(), "");
    assert!(text.contains("lastKnownElr"));
    let output = of_text("history partitions", text.replace("lastKnownElr", "lastKnownELR"));
    assert_eq!(output.exits(0).stdout, answer("history partitions", "fixtures/elr/node-1"));
}

#[test]
fn an_election_that_cannot_be_proved_is_left_out_and_forks_nothing() {
    // No likely election has this CRC.
    let (_, text) = with_line(&text("3.3"), "isControl: true", |line| line.replace(" crc: ", " crc: 7 was: "));
    let text = Regex::new(r" was: \d+").unwrap().replace(&text, "").into_owned();
    let history = of_text("history quorum", &text).exits(0).says("the answers leave out 1 election");
    assert!(!history.column("leaderEpoch").contains(&2.into()), "{}", history.stdout);
    piped(&text, "dump -").exits(0).prints("the text does not show who leads");
    piped(&text, "compare - fixtures/kafka-3.3/node-1").exits(0);
}

#[test]
fn however_it_was_saved_it_gives_the_same() {
    let (text, wanted) = (text("3.9"), answer("dump", "fixtures/kafka-3.9/node-1"));
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let log_line = "[2026-12-25 05:46:56,291] INFO Found 3 logs; payload: none (kafka.log.LogManager)\n";
    let each_line = |prefix: &str| text.lines().map(|line| format!("{prefix}{line}  \n")).collect::<String>();
    let forms: [Vec<u8>; 10] = [
        windows.clone().into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        format!("# kafka-dump-log.sh --files x\n{log_line}{text}[root@kafka-0 ~]# ").into(),
        text.replace('\n', &format!("\n{log_line}")).into(),
        each_line("kafka-1  | 2026-12-25T05:46:56Z ").into(),
        each_line("> ").into(),
        text.trim_end().into(),
        text.lines().filter(|line| !line.contains("NO_OP")).collect::<Vec<_>>().join("\n").into(),
        gzip(&tar_with(&[("ticket/server.log", log_line.as_bytes()), ("ticket/dump.gz", &gzip(text.as_bytes()))])),
    ];
    for (index, form) in forms.iter().enumerate() {
        assert!(of_text("dump", form).exits(0).stdout == wanted, "form {index}");
    }
}

#[test]
fn a_text_for_each_file_makes_one_log() {
    let folder = TempDir::new().unwrap();
    let files = files_of(&text("3.9"));
    let paths: Vec<_> = files.iter().enumerate().map(|(at, file)| saved(&folder, &format!("{at}.txt"), file)).collect();
    let wanted = answer("history all", "fixtures/kafka-3.9/node-1");
    for sources in [paths.join(" "), folder.path().display().to_string()] {
        assert_eq!(answer("history all", &sources), wanted);
    }
}

#[test]
fn two_nodes_in_one_text_are_two_copies() {
    let of = |id: i32| printed(fixture(&format!("diverged/node-{id}/__cluster_metadata-0")).display(), "");
    let both = of(1) + &of(2).replace("node-2", "node-1");
    let best = of_text("show records", &both).exits(0).says("the most advanced of 2 copies");
    assert_eq!(best.stdout, answer("show records", "fixtures/diverged/node-2"));
}

#[test]
fn a_snapshot_alone_gives_its_state() {
    let snapshot = "fixtures/kafka-3.3/node-1/__cluster_metadata-0/00000000000000000049-0000000002.checkpoint";
    for name in ["3.3", "3.3-skip"] {
        let file = files_of(&text(name)).into_iter().find(|file| file.contains("Snapshot end offset")).unwrap();
        assert_eq!(of_text("history all", &file).exits(0).stdout, answer("history all", snapshot));
        let nameless = of_text("show records", file.splitn(3, '\n').last().unwrap()).says("gives no log offset");
        assert_eq!(nameless.exits(0).stdout, answer("show records", snapshot));
    }
}

#[test]
fn a_part_of_a_file_gives_its_whole_batches() {
    let node =
        Made::of(&[&[no_op()], &[topic("a", 1), topic("b", 2)], &[topic("c", 3)], &[topic("d", 4), topic("e", 5)]]);
    let text = printed(node.segment(0).parent().unwrap().display(), "");
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let middle = of_text("dump", lines[6..9].concat()).exits(0).says("begins inside a batch");
    assert_eq!(middle.column("offset"), [3]);
    let start = of_text("dump", lines[..11].concat()).exits(1).says("line 10: the text ends before all the records");
    assert_eq!(start.column("offset"), [0, 1, 2, 3]);
}

#[test]
fn a_line_that_is_cut_or_wrapped_anywhere_is_damage_with_its_number() {
    let node = Made::of(&[&[topic("a", 1)], &[topic("b", 2)], &[topic("c", 3)]]);
    for flags in ["", "--skip-record-metadata"] {
        let text = printed(node.segment(0).parent().unwrap().display(), flags);
        for words in ["baseOffset: 1 ", r#""name":"b""#] {
            let length = text.lines().find(|line| line.contains(words)).unwrap().len();
            for at in (20..length).step_by(23).chain([length - 1]) {
                for rest in [length, at] {
                    let (number, text) = with_line(&text, words, |line| format!("{}\n{}", &line[..at], &line[rest..]));
                    let output = of_text("dump", text).exits(1).says(&format!("/dev/stdin, line {number}: the line"));
                    assert_eq!(output.says("lost: offset 1\n").column("offset"), [0, 2]);
                }
            }
        }
    }
}

#[test]
fn missing_repeated_and_changed_lines_are_never_silent() {
    let node = Made::of(&[&[topic("a", 1)], &[topic("b", 2)], &[topic("c", 3)], &[topic("d", 4)]]);
    let text = printed(node.segment(0).parent().unwrap().display(), "");
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let of_lines = |numbers: &[usize]| numbers.iter().map(|number| lines[number - 1]).collect::<String>();
    let failure = "Exception in thread \"main\" org.apache.kafka.common.errors.CorruptRecordException\n";
    let not_decoded =
        with_line(&text, r#""b""#, |line| line.split('{').next().unwrap().to_owned() + "Error at 1, skip");
    let cases: [(String, &str, &[i64]); 8] = [
        (of_lines(&[1, 2, 3, 4, 7, 8, 9, 10]), "line 5: lines are missing here; lost: offset 1", &[0, 2, 3]),
        (of_lines(&[1, 2, 3, 4, 5, 7, 8, 9, 10]), "line 5: lines are missing here; lost: offset 1", &[0, 2, 3]),
        (of_lines(&[1, 2, 3, 4, 6, 7, 8, 9, 10]), "line 5: lines are missing here; lost: offset 1", &[0, 2, 3]),
        (of_lines(&[1, 2, 3, 4, 5, 6, 7, 8, 5, 6, 9, 10]), "line 9: the text goes back", &[0, 1, 2, 3]),
        (text.replace(r#""b""#, r#""?""#), "line 5: the records of this batch do not match its CRC", &[0, 1, 2, 3]),
        (text.replace(r#""b""#, r#""b","cell":1"#), "line 6: the record has a type, a field", &[0, 2, 3]),
        (not_decoded.1, "line 6: kafka-dump-log could not decode", &[0, 2, 3]),
        (of_lines(&[1, 2, 3, 4]) + failure, "line 5: kafka-dump-log failed here", &[0]),
    ];
    for (text, complaint, offsets) in cases {
        assert_eq!(of_text("dump", &text).exits(1).says(complaint).column("offset"), offsets);
        let findings = piped(&text, "check - -o json").exits(1).json()["findings"].clone();
        let finding = findings.as_array().unwrap().iter().find(|finding| finding["code"] == DAMAGED_TEXT).unwrap();
        assert!(finding["atStart"].is_null(), "{finding:#}");
    }
    let packed = gzip(text.repeat(9).as_bytes());
    of_text(
        "dump",
        gzip(of_lines(&[1, 2, 3, 4]).as_bytes()).into_iter().chain(packed[..9].to_vec()).collect::<Vec<_>>(),
    )
    .exits(1)
    .says("line 5: the line was cut");
}

#[test]
fn damage_in_the_log_itself_reads_as_it_does_in_the_file() {
    let node = Made::of(&[&[topic("a", 1)], &[topic("b", 2)], &[topic("c", 3)]]);
    edit(&node.segment(0), |bytes| {
        let in_second_batch = bytes.len() * 2 / 3 - 5;
        bytes[in_second_batch] ^= 1;
    });
    node.append(0, &batch(3, 1, NOON, &[topic("d", 4)])[..70]);
    let causes = |output: Output| -> Vec<String> {
        let errors = output.stderr.lines().filter_map(|line| line.split_once(".log, "));
        errors.map(|(_, cause)| cause.to_owned()).collect()
    };
    let wanted = causes(kraftlog(&format!("dump {node}")).exits(1));
    assert_eq!(wanted.len(), 2);
    assert_eq!(causes(of_text("dump", printed(node.segment(0).parent().unwrap().display(), "")).exits(1)), wanted);
}

#[test]
fn a_text_that_shows_no_metadata_says_how_to_print_it() {
    let file = "fixtures/kafka-3.3/node-1/__cluster_metadata-0/00000000000000000000.log";
    let dump = |flags: &str| kraftlog(&format!("dump-log {flags} --files {file}")).stdout;
    let only_records: String = text("3.3").split_inclusive('\n').filter(|line| line.contains("payload")).collect();
    for (text, cause) in [
        (dump(""), "no metadata record"),
        (dump("--deep-iteration"), "no metadata record"),
        (dump("--print-data-log"), "no metadata record"),
        (only_records, "lacks the lines that begin with baseOffset"),
    ] {
        of_text("status", text).exits(2).says(cause).says("--cluster-metadata-decoder");
    }
}

#[test]
fn no_edit_takes_it_for_a_copy() {
    let (node, text) = (Scratch::of("kafka-3.9/node-1"), "fixtures/dump-text/3.9.txt");
    let into = node.folder.path().join("new");
    for edit in [
        format!("recover log {node} --from-copy {text}"),
        format!("recover quorum {text} --config fixtures/kafka-3.9/node-1.properties --into {}", into.display()),
        format!("snapshot {text} --into {}", into.display()),
        format!("recover folders {node} --metadata {text}"),
        format!("produce {text}"),
    ] {
        kraftlog(&edit).exits(2).says("cannot serve as a copy");
    }
    assert!(!into.exists());
}

#[test]
fn produce_appends_its_records_and_names_its_lines() {
    let made = Made::of(&[&[topic("first", 201)], &[topic("second", 202), no_op()]]);
    let text = printed(made.segment(0).parent().unwrap().display(), "");
    let node = Scratch::of("single/node-1");
    let produce = |text: &str| piped(text, &format!("produce {node} --apply"));
    produce(&text.replace("second", "sec?nd")).exits(2).says("line 5: the records of this batch do not match");
    produce(&text[..text.len() - 9]).exits(2).says("line 7: the line was cut");
    assert!(!kraftlog(&format!("show topics {node}")).exits(0).stdout.contains("first"));
    produce(&text.replace('\n', "\r\n")).exits(0);
    kraftlog(&format!("show topics {node}")).exits(0).prints("first").prints("second");
    produce(&text).exits(2).says("line 4");
}
