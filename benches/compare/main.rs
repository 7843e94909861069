//! Makes the workloads, measures kraftlog beside others, and prints the tables of `docs/benchmarks.md`.
//!
//! `cargo bench -- PART...` runs some parts only, and `PART:WORD` only the rows of a part that have this word. The
//! workloads stay in `$BENCH_DIR`, or else below `target/`.

mod churn;
mod disks;
mod growth;
mod layouts;
mod measure;
mod questions;
mod released;
mod rows;
mod shapes;
mod tools;
mod workload;

use std::io;
use std::path::{Path, PathBuf};

const KRAFTLOG: &str = env!("CARGO_BIN_EXE_kraftlog");
const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Each makes the workloads that it needs.
type Part = fn(Filter<'_>) -> io::Result<()>;

const PARTS: &[(&str, Part)] = &[
    ("released", released::run),
    ("growth", growth::on_churn),
    ("shapes", growth::on_shapes),
    ("layouts", layouts::run),
    ("disks", |_| disks::run()),
    ("questions", questions::run),
    ("seeks", |_| tools::seeks()),
    ("produce", |_| tools::produce()),
    ("kafka", |_| tools::against_kafka()),
    ("small", tools::small_log),
    ("live", |_| tools::live()),
];

/// Chooses among the rows of a part.
#[derive(Clone, Copy)]
struct Filter<'a>(&'a str);

impl Filter<'_> {
    fn admits(self, label: &str) -> bool {
        label.contains(self.0)
    }
}

fn main() -> io::Result<()> {
    let names: Vec<&str> = PARTS.iter().map(|(name, _)| *name).collect();
    let mut words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if words.is_empty() {
        words.extend(names.iter().map(ToString::to_string));
    }
    let mut wanted = Vec::new();
    for word in &words {
        let (name, filter) = word.split_once(':').unwrap_or((word, ""));
        let Some((_, part)) = PARTS.iter().find(|(known, _)| *known == name) else {
            return Err(io::Error::other(format!("no part {name}; there are {names:?}")));
        };
        wanted.push((part, Filter(filter)));
    }
    let folder =
        std::env::var_os("BENCH_DIR").map_or(Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench"), PathBuf::from);
    std::fs::create_dir_all(&folder)?;
    std::env::set_current_dir(folder)?;
    wanted.into_iter().try_for_each(|(part, filter)| part(filter))
}

fn heading(titles: &[&str]) {
    println!("\n| {} |\n{}|", titles.join(" | "), "|---".repeat(titles.len()));
}
