//! Makes the workloads, runs Kafka's tools and kraftlog side by side, and prints the tables of `docs/benchmarks.md`.
//!
//! `cargo bench -- [kafka] [small] [growth] [seeks] [produce] [live] [disks] [questions]` runs some parts only. The
//! workloads stay in `$BENCH_DIR`, or else below `target/`.

mod disks;
mod measure;
mod questions;
mod workload;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use measure::{Conversation, Cost, cost, costs_at_scale, output_of};
use workload::Shape;

const KRAFTLOG: &str = env!("CARGO_BIN_EXE_kraftlog");
const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SEGMENT: &str = "__cluster_metadata-0/00000000000000000000.log";

/// The readers, with `{}` for the source. What they write goes into `made`.
const READERS: &[&str] = &[
    "status {}",
    "show partitions {} -o jsonl",
    "show brokers {}",
    "history brokers {}",
    "history partitions {} --partition TOPIC-N",
    "dump {} -o jsonl",
    "dump {}",
    "dump-log --cluster-metadata-decoder --files {}/__cluster_metadata-0/00000000000000000000.log",
    "stats {}",
    "timeline {}",
    "timeline {} -o jsonl",
    "why TOPIC-N {}",
    "diff {} --from start --to end",
    "report {} --into made/report.html",
    "check {}",
    "compare {} {}-copy",
    "snapshot {} --into made",
    "shell {} -c ls",
];
const CLEAR_MADE: Option<&str> = Some("rm -rf made && mkdir made");

type Part = fn(&Bench) -> io::Result<()>;

fn main() -> io::Result<()> {
    let parts: [(&str, Part); 6] = [
        ("kafka", Bench::against_kafka),
        ("small", Bench::small_log),
        ("growth", Bench::growth),
        ("seeks", Bench::seeks),
        ("produce", Bench::produce),
        ("live", Bench::live),
    ];
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names: Vec<&str> = parts.iter().map(|(name, _)| *name).chain(["disks", "questions"]).collect();
    if let Some(unknown) = wanted.iter().find(|word| !names.contains(&word.as_str())) {
        return Err(io::Error::other(format!("no part {unknown}; there are {names:?}")));
    }
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|word| word == name);
    let folder =
        std::env::var_os("BENCH_DIR").map_or(Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench"), PathBuf::from);
    std::fs::create_dir_all(&folder)?;
    std::env::set_current_dir(folder)?;

    if parts.iter().any(|(name, _)| is_wanted(name)) {
        let bench = Bench::prepare()?;
        parts.iter().filter(|(name, _)| is_wanted(name)).try_for_each(|(_, run)| run(&bench))?;
    }
    // It needs neither Kafka nor the metadata workloads.
    if is_wanted("disks") {
        disks::run()?;
    }
    if is_wanted("questions") {
        questions::run()?;
    }
    Ok(())
}

struct Bench {
    /// Starts a JVM with Kafka's newest release on its classpath.
    java: String,
}

fn ours(arguments: &str) -> io::Result<Cost> {
    cost(&format!("{KRAFTLOG} {arguments}"), None)
}

fn heading(titles: &[&str]) {
    println!("\n| {} |\n{}|", titles.join(" | "), "|---".repeat(titles.len()));
}

fn print_speedup(work: &str, other: &str, theirs: Cost, ours: Cost) {
    println!("| {work} | {other}: {theirs} | {ours} | {:.1}× |", theirs.seconds / ours.seconds);
}

impl Bench {
    fn prepare() -> io::Result<Self> {
        for (name, shape) in [("churn1", Shape::Churn(1)), ("churn10", Shape::Churn(10)), ("idle10", Shape::Idle(10))] {
            workload::make(shape, Path::new(name))?;
        }
        let classpath = output_of(Command::new(format!("{ROOT}/tests/interop/classpath")).arg("newest"))?;
        let source = format!("{ROOT}/benches/compare/ImageReplay.java");
        output_of(Command::new("javac").args([
            "-Xlint:all,-path",
            "-Werror",
            "-proc:none",
            "-d",
            "classes",
            "-cp",
            &classpath,
            &source,
        ]))?;
        std::fs::write(
            "java-options",
            format!("-Xmx12g -Dorg.slf4j.simpleLogger.defaultLogLevel=off -cp {classpath}:classes"),
        )?;
        Ok(Self { java: "java @java-options".into() })
    }

    fn kafka_dump_log(&self, file: &str) -> io::Result<Cost> {
        cost(
            &format!("{} org.apache.kafka.tools.DumpLogSegments --cluster-metadata-decoder --files {file}", self.java),
            None,
        )
    }

    fn against_kafka(&self) -> io::Result<()> {
        heading(&["Work", "The other", "kraftlog", "Speed-up"]);
        let dump = self.kafka_dump_log(&format!("churn1/{SEGMENT}"))?;
        let dump_log = ours(&format!("dump-log --cluster-metadata-decoder --files churn1/{SEGMENT}"))?;
        print_speedup("`dump-log`, churn 1", "kafka-dump-log", dump, dump_log);
        print_speedup("`dump -o jsonl`, churn 1", "kafka-dump-log", dump, ours("dump churn1 -o jsonl")?);

        let classes = cost(&format!("{} ImageReplay churn10/{SEGMENT}", self.java), None)?;
        for work in ["show partitions --partition topic-7-5", "history partitions --partition topic-7-5", "status"] {
            print_speedup(&format!("`{work}`, churn 10"), "image classes", classes, ours(&format!("{work} churn10"))?);
        }
        let cksum = cost(&format!("cksum idle10/{SEGMENT}"), None)?;
        print_speedup("`status`, idle 10", "cksum", cksum, ours("status idle10")?);
        Ok(())
    }

    fn small_log(&self) -> io::Result<()> {
        heading(&["Work on a 21 kB log", "The other", "kraftlog", "Speed-up"]);
        let node = format!("{ROOT}/fixtures/upgrade/node-1");
        output_of(Command::new("sh").args(["-c", "rm -rf small small-copy && cp -rp \"$0\" small", &node]))?;
        link_copy("small")?;
        let kafka = self.kafka_dump_log(&format!("small/{SEGMENT}"))?;
        for reader in READERS {
            let line = command_line(reader, "small", "before-14-0");
            print_speedup(&label(reader), "kafka-dump-log", kafka, cost(&line, CLEAR_MADE)?);
        }
        Ok(())
    }

    fn growth(&self) -> io::Result<()> {
        heading(&["Command", "churn 1", "churn 10", "Growth"]);
        ["churn1", "churn10"].into_iter().try_for_each(link_copy)?;
        for reader in READERS {
            let [small, large] = ["churn1", "churn10"].map(|node| command_line(reader, node, "topic-7-5"));
            let (small, large) = costs_at_scale(&small, &large, 10, CLEAR_MADE)?;
            println!("| {} | {small} | {large} | {:.1}× |", label(reader), large.seconds / small.seconds);
        }
        Ok(())
    }

    fn seeks(&self) -> io::Result<()> {
        const SEEKS: u64 = 60;
        const RECORDS: u64 = 19_000_000;
        heading(&["In the shell, churn 10", "Slowest", "Share of a full replay"]);
        let (replay, mut shell) = (ours("show brokers churn10")?, Conversation::with(&[KRAFTLOG, "shell", "churn10"])?);
        // The first answer waits for the load.
        shell.seconds_for("pwd")?;
        let browsing = ["ls /topics", "ls /topics/topic-7", "cat /topics/topic-7", "cat /brokers/11"].map(String::from);
        // Steps of 37 sixtieths go all over the log, forwards and backwards.
        let seeks = (1..=SEEKS).map(|turn| format!("seek {}", turn * 37 % SEEKS * RECORDS / SEEKS));
        for (work, lines) in [("`ls` and `cat`", browsing.to_vec()), ("`seek`", seeks.collect())] {
            let slowest =
                lines.iter().try_fold(0.0, |most, line| shell.seconds_for(line).map(|took| took.max(most)))?;
            println!("| {work} | {:.0} ms | {:.1}% |", slowest * 1000.0, 100.0 * slowest / replay.seconds);
        }
        Ok(())
    }

    fn produce(&self) -> io::Result<()> {
        heading(&["Work", "The other", "kraftlog", "Speed-up"]);
        let mut dump = Command::new(KRAFTLOG);
        dump.args("dump churn1 --limit 1000000 -o jsonl".split(' ')).stdout(std::fs::File::create("million.jsonl")?);
        output_of(&mut dump)?;
        workload::make_empty(Path::new("empty"))?;
        let line =
            format!("{KRAFTLOG} produce produced/node --input million.jsonl --apply --backup-dir produced/backups");
        let produce = cost(&line, Some("rm -rf produced && mkdir produced && cp -r empty produced/node"))?;
        print_speedup("`produce`, a million records", "`jq -c .`", cost("jq -c . million.jsonl", None)?, produce);
        Ok(())
    }

    /// These need a running cluster, which the interop harness provides.
    fn live(&self) -> io::Result<()> {
        let mut suite = Command::new(format!("{ROOT}/tests/interop/run"));
        println!("\n{}", output_of(suite.args(["newest", "LiveBench"]).env("KRAFTLOG", KRAFTLOG))?);
        Ok(())
    }
}

fn command_line(reader: &str, node: &str, partition: &str) -> String {
    format!("{KRAFTLOG} {}", reader.replace("{}", node).replace("TOPIC-N", partition))
}

/// Makes `NODE-copy`, of hard links, for `compare`.
fn link_copy(node: &str) -> io::Result<()> {
    output_of(Command::new("sh").args(["-c", "rm -rf $0-copy && cp -rl $0 $0-copy", node])).map(drop)
}

fn label(reader: &str) -> String {
    let words = reader.split(' ').take_while(|word| !matches!(*word, "--cluster-metadata-decoder" | "--into"));
    format!("`{}`", words.filter(|word| !word.contains("{}")).collect::<Vec<_>>().join(" "))
}
