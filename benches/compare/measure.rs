//! Wall time through hyperfine, and peak heap through `/proc`.

use std::fmt;
use std::io::{self, BufRead, BufReader, Lines, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

/// Runs are repeated until they add up to about this.
const SECONDS_PER_COMMAND: f64 = 5.0;
const MOST_RUNS: f64 = 200.0;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub heap_megabytes: f64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.seconds {
            // Too short for its memory to be sampled.
            ..0.05 => write!(f, "{:.1} ms", self.seconds * 1000.0),
            seconds => write!(f, "{seconds:.2} s, {:.0} MB", self.heap_megabytes),
        }
    }
}

/// Measures a command line without quotes. `prepare` is a shell command that runs before each run.
pub fn cost(line: &str, prepare: Option<&str>) -> io::Result<Cost> {
    let first = first_run(line, prepare)?;
    let runs = (SECONDS_PER_COMMAND / first.seconds).clamp(3.0, MOST_RUNS) as u32;
    Ok(Cost { seconds: hyperfine(line, prepare, runs, "median")?, ..first })
}

/// The mean costs of a line, and of one that does `scale` times its work.
///
/// On a shared host the speed changes from second to second. So the two take turns, and get equal time in each.
pub fn costs_at_scale(small: &str, large: &str, scale: u32, prepare: Option<&str>) -> io::Result<(Cost, Cost)> {
    let (mut small_cost, mut large_cost) = (first_run(small, prepare)?, first_run(large, prepare)?);
    let turns = (2.0 * SECONDS_PER_COMMAND / large_cost.seconds).clamp(3.0, MOST_RUNS).round();
    (small_cost.seconds, large_cost.seconds) = (0.0, 0.0);
    for _ in 0..turns as u32 {
        small_cost.seconds += hyperfine(small, prepare, scale, "mean")? / turns;
        large_cost.seconds += hyperfine(large, prepare, 1, "mean")? / turns;
    }
    Ok((small_cost, large_cost))
}

/// It warms the cache and finds the peak heap. Its time is only a rough one.
fn first_run(line: &str, prepare: Option<&str>) -> io::Result<Cost> {
    if let Some(prepare) = prepare {
        output_of(Command::new("sh").args(["-c", prepare]))?;
    }
    let started = Instant::now();
    let heap_megabytes = peak_heap(line)?;
    Ok(Cost { seconds: started.elapsed().as_secs_f64(), heap_megabytes })
}

fn hyperfine(line: &str, prepare: Option<&str>, runs: u32, statistic: &str) -> io::Result<f64> {
    let report = tempfile::NamedTempFile::new()?;
    let mut hyperfine = Command::new("hyperfine");
    hyperfine.args(["--shell=none", "--runs", &runs.to_string(), line, "--export-json"]).arg(report.path());
    output_of(hyperfine.args(prepare.map(|prepare| format!("--prepare=sh -c '{prepare}'"))))?;
    let results: serde_json::Value = serde_json::from_reader(report)?;
    results["results"][0][statistic].as_f64().ok_or_else(|| io::Error::other(format!("hyperfine gave no {statistic}")))
}

/// The most anonymous memory seen resident, which leaves out mapped files.
fn peak_heap(line: &str) -> io::Result<f64> {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap_or_default());
    let mut child = command.args(words).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let mut peak_kibibytes = 0;
    while child.try_wait()?.is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let resident = status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.split_whitespace().next());
        peak_kibibytes = resident.and_then(|number| number.parse().ok()).unwrap_or(0_u64).max(peak_kibibytes);
        std::thread::sleep(Duration::from_millis(2));
    }
    Ok(peak_kibibytes as f64 * 1024.0 / 1e6)
}

/// A shell that gets its commands one at a time.
pub struct Conversation {
    commands: ChildStdin,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Conversation {
    pub fn with(words: &[&str]) -> io::Result<Self> {
        let mut command = Command::new(words[0]);
        let child =
            command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (commands, answers) = child.stdin.zip(child.stdout).expect("both are piped");
        Ok(Self { commands, answers: BufReader::new(answers).lines() })
    }

    /// How long it takes until a command after `line` answers.
    pub fn seconds_for(&mut self, line: &str) -> io::Result<f64> {
        let started = Instant::now();
        writeln!(self.commands, "{line}\ncd /topicIds\npwd\ncd /")?;
        let mut answers = self.answers.by_ref().map_while(Result::ok);
        let is_answered = answers.any(|answer| answer == "/topicIds");
        is_answered
            .then(|| started.elapsed().as_secs_f64())
            .ok_or(io::Error::other(format!("the shell ended at {line}")))
    }
}

/// The standard output of a command that must succeed.
pub fn output_of(command: &mut Command) -> io::Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(|error| io::Error::other(format!("cannot run {program}: {error}")))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned()),
        false => Err(io::Error::other(format!("{program} failed: {}", String::from_utf8_lossy(&output.stderr)))),
    }
}
