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
    /// The median.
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
    if let Some(prepare) = prepare {
        output_of(Command::new("sh").args(["-c", prepare]))?;
    }
    // This run also warms the cache.
    let started = Instant::now();
    let heap_megabytes = peak_heap(line)?;
    let runs = (SECONDS_PER_COMMAND / started.elapsed().as_secs_f64()).clamp(3.0, MOST_RUNS) as u32;
    let report = tempfile::NamedTempFile::new()?;
    let mut hyperfine = Command::new("hyperfine");
    hyperfine.args(["--shell=none", "--runs", &runs.to_string(), line, "--export-json"]).arg(report.path());
    output_of(hyperfine.args(prepare.map(|prepare| format!("--prepare=sh -c '{prepare}'"))))?;
    let results: serde_json::Value = serde_json::from_reader(report)?;
    let seconds = results["results"][0]["median"].as_f64().ok_or(io::Error::other("hyperfine gave no median"))?;
    Ok(Cost { seconds, heap_megabytes })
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
