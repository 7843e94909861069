//! Times through hyperfine, and peak heap through `/proc`.

use std::fmt;
use std::io::{self, BufRead, BufReader, Lines, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

/// Runs are repeated until they add up to about this.
const SECONDS_PER_COMMAND: f64 = 3.0;
const MOST_RUNS: f64 = 200.0;
/// From N to 10 N, no command may take more than so many times as long.
const MOST_GROWTH: f64 = 15.0;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub seconds: f64,
    /// Of all threads, in the program and in the kernel.
    pub cpu_seconds: f64,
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
    Ok(Cost { heap_megabytes: first.heap_megabytes, ..hyperfine(line, prepare, runs)? })
}

/// The costs of a line, and of one that does `scale` times its work.
///
/// On a shared host the speed changes from second to second. So the two take turns, and each has its median turn.
pub fn costs_at_scale(small: &str, large: &str, scale: u32, prepare: Option<&str>) -> io::Result<(Cost, Cost)> {
    let (first_small, first_large) = (first_run(small, prepare)?, first_run(large, prepare)?);
    let (mut smalls, mut larges) = (Vec::new(), Vec::new());
    for _ in 0..(SECONDS_PER_COMMAND / first_large.seconds).clamp(3.0, MOST_RUNS) as u32 {
        smalls.push(hyperfine(small, prepare, scale)?);
        larges.push(hyperfine(large, prepare, 1)?);
    }
    let median = |mut turns: Vec<Cost>, first: Cost| {
        turns.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Cost { heap_megabytes: first.heap_megabytes, ..turns[turns.len() / 2] }
    };
    Ok((median(smalls, first_small), median(larges, first_large)))
}

/// The processor time of one command at N and at 10 N, in which neither a second core nor a slow disk shows.
pub struct Growth {
    small_seconds: f64,
    pub large_seconds: f64,
}

impl Growth {
    /// There are hundreds to measure, so it takes one turn, and more only to make sure of one that looks too steep.
    pub fn between([small, large]: &[String; 2], prepare: &str) -> io::Result<Self> {
        let mut turns: Vec<Self> = Vec::new();
        while turns.is_empty() || turns.len() < 3 && turns[0].is_too_steep() {
            let (small, large) = (hyperfine(small, Some(prepare), 2)?, hyperfine(large, Some(prepare), 1)?);
            turns.push(Self { small_seconds: small.cpu_seconds, large_seconds: large.cpu_seconds });
        }
        turns.sort_by(|a, b| a.factor().total_cmp(&b.factor()));
        Ok(turns.swap_remove(turns.len() / 2))
    }

    pub fn factor(&self) -> f64 {
        self.large_seconds / self.small_seconds
    }

    pub fn is_too_steep(&self) -> bool {
        self.factor() > MOST_GROWTH
    }
}

impl fmt::Display for Growth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1}× ({:.2} s)", self.factor(), self.large_seconds)
    }
}

/// It warms the cache and finds the peak heap. Its time is only a rough one.
fn first_run(line: &str, prepare: Option<&str>) -> io::Result<Cost> {
    let started = Instant::now();
    let heap_megabytes = peak_heap(line, prepare)?;
    Ok(Cost { seconds: started.elapsed().as_secs_f64(), heap_megabytes, ..Cost::default() })
}

/// The median time, and the mean processor time.
fn hyperfine(line: &str, prepare: Option<&str>, runs: u32) -> io::Result<Cost> {
    let report = tempfile::NamedTempFile::new()?;
    let mut hyperfine = Command::new("hyperfine");
    hyperfine.args(["--shell=none", "--ignore-failure", "--runs", &runs.to_string(), line, "--export-json"]);
    output_of(hyperfine.arg(report.path()).args(prepare.map(|prepare| format!("--prepare=sh -c '{prepare}'"))))?;
    let results: serde_json::Value = serde_json::from_reader(report)?;
    let result = &results["results"][0];
    // Status 1 says that kraftlog found trouble in a log, and some workloads have that.
    let statuses = &result["exit_codes"];
    if statuses.as_array().is_none_or(|all| all.iter().any(|status| *status != 0 && *status != 1)) {
        return Err(io::Error::other(format!("`{line}` ended with the statuses {statuses}")));
    }
    let figure =
        |name: &str| result[name].as_f64().ok_or_else(|| io::Error::other(format!("hyperfine gave no {name}")));
    Ok(Cost { seconds: figure("median")?, cpu_seconds: figure("user")? + figure("system")?, ..Cost::default() })
}

/// The most anonymous memory seen resident, in megabytes. That leaves out mapped files.
pub fn peak_heap(line: &str, prepare: Option<&str>) -> io::Result<f64> {
    prepare.map_or(Ok(()), shell)?;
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

/// Runs a line of `sh` that must succeed.
pub fn shell(line: &str) -> io::Result<()> {
    output_of(Command::new("sh").args(["-c", line])).map(drop)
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
