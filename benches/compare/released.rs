//! This build beside the last release, on the work whose speed has a goal.

use std::io;
use std::path::Path;
use std::process::Command;

use crate::growth::{CLEAR_MADE, label};
use crate::measure::{costs_at_scale, output_of, shell};
use crate::{Filter, KRAFTLOG, ROOT, churn, heading};

const COMMIT: &str = "7219334";

/// Its name, and what makes it.
type Workload = (&'static str, fn() -> io::Result<String>);

const CHURN_1: Workload = ("churn 1", || churn::make(1));
const CHURN_10: Workload = ("churn 10", || churn::make(10));
const IDLE_10: Workload = ("idle 10", || churn::make_idle(10));
const SNAPSHOTS: Workload = ("snapshots", || churn::make_snapshots(200, 200_000));

const WORK: &[(&str, Workload)] = &[
    ("history partitions {} -o jsonl", CHURN_1),
    ("history partitions {}", CHURN_1),
    ("dump {}", CHURN_1),
    ("dump {} -o csv", CHURN_1),
    ("dump {} -o jsonl", CHURN_1),
    ("status {}", CHURN_10),
    ("check {}", CHURN_10),
    ("timeline {}", CHURN_10),
    ("report {} --into made/report.html", CHURN_10),
    ("status {}", IDLE_10),
    ("check {}", SNAPSHOTS),
];

pub fn run(filter: Filter<'_>) -> io::Result<()> {
    let released = released_binary()?;
    heading(&["Work", &format!("Release {COMMIT}"), "This build", "Speed-up", "In processor time"]);
    for (command, (workload, make)) in WORK {
        let work = format!("{}, {workload}", label(command));
        if !filter.admits(&work) {
            continue;
        }
        let arguments = command.replace("{}", &make()?);
        let [ours, theirs] = [KRAFTLOG, &released].map(|binary| format!("{binary} {arguments}"));
        let (ours, theirs) = costs_at_scale(&ours, &theirs, 1, Some(CLEAR_MADE))?;
        let (speedup, in_processor_time) = (theirs.seconds / ours.seconds, theirs.cpu_seconds / ours.cpu_seconds);
        println!("| {work} | {theirs} | {ours} | {speedup:.1}× | {in_processor_time:.1}× |");
    }
    Ok(())
}

/// The one that `$KRAFTLOG_RELEASED` names, or else one that is built from this repository's history.
fn released_binary() -> io::Result<String> {
    if let Ok(path) = std::env::var("KRAFTLOG_RELEASED") {
        return Ok(path);
    }
    let folder = format!("./release-{COMMIT}");
    let binary = format!("{folder}/target/release/kraftlog");
    if !Path::new(&binary).exists() {
        eprintln!("building {COMMIT}");
        let archive = std::env::current_dir()?.join("release.tar");
        output_of(Command::new("git").args(["-C", ROOT, "archive", COMMIT, "--output"]).arg(archive))?;
        shell(&format!("mkdir -p {folder} && tar -xf release.tar -C {folder} && rm release.tar"))?;
        shell(&format!("cd {folder} && cargo build --release --locked --target-dir target"))?;
    }
    Ok(binary)
}
