//! kraftlog beside Kafka's tools and others, and the shell's seeks beside a replay.

use std::io;
use std::process::Command;

use crate::growth::{CLEAR_MADE, READERS, command_line, label};
use crate::measure::{Conversation, Cost, cost, costs_at_scale, output_of, shell};
use crate::workload::{self, SEGMENT};
use crate::{Filter, KRAFTLOG, ROOT, churn, heading};

fn ours(arguments: &str) -> io::Result<Cost> {
    cost(&format!("{KRAFTLOG} {arguments}"), None)
}

fn print_speedup(work: &str, other: &str, theirs: Cost, ours: Cost) {
    println!("| {work} | {other}: {theirs} | {ours} | {:.1}× |", theirs.seconds / ours.seconds);
}

/// Returns the start of a command line that has Kafka's newest release and `ImageReplay` on its classpath.
fn java() -> io::Result<&'static str> {
    let classpath = output_of(Command::new(format!("{ROOT}/tests/interop/classpath")).arg("newest"))?;
    let source = format!("{ROOT}/benches/compare/ImageReplay.java");
    let flags = ["-Xlint:all,-path", "-Werror", "-proc:none", "-d", "classes", "-cp", &classpath];
    output_of(Command::new("javac").args(flags).arg(source))?;
    let options = format!("-Xmx12g -Dorg.slf4j.simpleLogger.defaultLogLevel=off -cp {classpath}:classes");
    std::fs::write("java-options", options)?;
    Ok("java @java-options")
}

fn kafka_dump_log(java: &str, file: &str) -> io::Result<Cost> {
    cost(&format!("{java} org.apache.kafka.tools.DumpLogSegments --cluster-metadata-decoder --files {file}"), None)
}

pub fn against_kafka() -> io::Result<()> {
    let (java, churn1, churn10, idle10) = (java()?, churn::make(1)?, churn::make(10)?, churn::make_idle(10)?);
    heading(&["Work", "The other", "kraftlog", "Speed-up"]);
    let dump = kafka_dump_log(java, &format!("{churn1}/{SEGMENT}"))?;
    let dump_log = ours(&format!("dump-log --cluster-metadata-decoder --files {churn1}/{SEGMENT}"))?;
    print_speedup("`dump-log`, churn 1", "kafka-dump-log", dump, dump_log);
    print_speedup("`dump -o jsonl`, churn 1", "kafka-dump-log", dump, ours(&format!("dump {churn1} -o jsonl"))?);

    let classes = cost(&format!("{java} ImageReplay {churn10}/{SEGMENT}"), None)?;
    for work in ["show partitions --partition topic-7-5", "history partitions --partition topic-7-5", "status"] {
        print_speedup(&format!("`{work}`, churn 10"), "image classes", classes, ours(&format!("{work} {churn10}"))?);
    }
    let cksum = cost(&format!("cksum {idle10}/{SEGMENT}"), None)?;
    print_speedup("`status`, idle 10", "cksum", cksum, ours(&format!("status {idle10}"))?);
    Ok(())
}

pub fn small_log(filter: Filter<'_>) -> io::Result<()> {
    shell("rm -rf small small-copy")?;
    output_of(Command::new("cp").args(["-rp", &format!("{ROOT}/fixtures/upgrade/node-1"), "small"]))?;
    workload::link_copy("small")?;
    let kafka = kafka_dump_log(java()?, &format!("small/{SEGMENT}"))?;
    heading(&["Work on a 21 kB log", "The other", "kraftlog", "Speed-up"]);
    for reader in READERS.iter().filter(|reader| filter.admits(reader)) {
        let line = command_line(reader, "small", "before-14-0");
        print_speedup(&label(reader), "kafka-dump-log", kafka, cost(&line, Some(CLEAR_MADE))?);
    }
    Ok(())
}

pub fn seeks() -> io::Result<()> {
    const SEEKS: u64 = 60;
    const RECORDS: u64 = 19_000_000;
    let node = churn::make(10)?;
    heading(&["In the shell, churn 10", "Slowest", "Share of a full replay"]);
    let (replay, mut shell) =
        (ours(&format!("show brokers {node}"))?, Conversation::with(&[KRAFTLOG, "shell", &node])?);
    // The first answer waits for the load.
    shell.seconds_for("pwd")?;
    let browsing = ["ls /topics", "ls /topics/topic-7", "cat /topics/topic-7", "cat /brokers/11"].map(String::from);
    // Steps of 37 sixtieths go all over the log, forwards and backwards.
    let seeks = (1..=SEEKS).map(|turn| format!("seek {}", turn * 37 % SEEKS * RECORDS / SEEKS));
    for (work, lines) in [("`ls` and `cat`", browsing.to_vec()), ("`seek`", seeks.collect())] {
        let slowest = lines.iter().try_fold(0.0, |most, line| shell.seconds_for(line).map(|took| took.max(most)))?;
        println!("| {work} | {:.0} ms | {:.1}% |", slowest * 1000.0, 100.0 * slowest / replay.seconds);
    }
    Ok(())
}

pub fn produce() -> io::Result<()> {
    let node = churn::make(1)?;
    for (name, rows) in [("tenth.jsonl", "100000"), ("million.jsonl", "1000000")] {
        let mut dump = Command::new(KRAFTLOG);
        output_of(dump.args(["dump", &node, "--limit", rows, "-o", "jsonl"]).stdout(std::fs::File::create(name)?))?;
    }
    workload::make_empty("empty")?;
    let [tenth, million] = ["tenth", "million"]
        .map(|rows| format!("{KRAFTLOG} produce made/node --input {rows}.jsonl --apply --backup-dir made/backups"));
    let (tenth, million) =
        costs_at_scale(&tenth, &million, 10, Some(&format!("{CLEAR_MADE} && cp -r empty made/node")))?;
    heading(&["Work", "The other", "kraftlog", "Speed-up"]);
    print_speedup("`produce`, a million records", "`jq -c .`", cost("jq -c . million.jsonl", None)?, million);
    println!("\nFrom 100,000 records to a million, `produce` grows {:.1}×.", million.seconds / tenth.seconds);
    Ok(())
}

/// These need a running cluster, which the interop harness provides.
pub fn live() -> io::Result<()> {
    let mut suite = Command::new(format!("{ROOT}/tests/interop/run"));
    println!("\n{}", output_of(suite.args(["newest", "LiveBench"]).env("KRAFTLOG", KRAFTLOG))?);
    Ok(())
}
