//! Runs a command with `--follow`, and waits for what it prints.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::Value;

use super::{Output, command, json_lines};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// The process is killed when this is dropped.
pub struct Following {
    child: Child,
    stdout: Lines,
    stderr: Lines,
}

struct Lines {
    coming: Receiver<String>,
    /// All that was waited for, and all before it.
    so_far: String,
}

impl Lines {
    fn of(stream: impl Read + Send + 'static) -> Self {
        let (sender, coming) = mpsc::channel();
        std::thread::spawn(move || BufReader::new(stream).lines().try_for_each(|line| sender.send(line.unwrap())));
        Self { coming, so_far: String::new() }
    }

    /// The lines up to the next one with these words.
    fn through(&mut self, words: &str) -> Option<String> {
        let start = self.so_far.len();
        loop {
            let line = self.coming.recv_timeout(PATIENCE).ok()? + "\n";
            self.so_far += &line;
            if line.contains(words) {
                return Some(self.so_far[start..].to_owned());
            }
        }
    }

    fn all(&mut self) -> String {
        self.coming.iter().fold(self.so_far.clone(), |text, line| text + &line + "\n")
    }
}

impl Following {
    pub fn start(line: &str) -> Self {
        let mut command = command();
        command.args(line.split_whitespace()).arg("--follow").stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (stdout, stderr) = (Lines::of(child.stdout.take().unwrap()), Lines::of(child.stderr.take().unwrap()));
        Self { child, stdout, stderr }
    }

    /// Returns once it has read all that the log holds now.
    pub fn caught_up(line: &str) -> Self {
        let mut following = Self::start(line);
        following.await_note("following");
        following
    }

    #[cfg(target_os = "linux")]
    pub fn process_id(&self) -> u32 {
        self.child.id()
    }

    #[track_caller]
    pub fn await_note(&mut self, words: &str) {
        if self.stderr.through(words).is_none() {
            panic!("it did not say {words:?}: {:#?}", self.stop());
        }
    }

    /// The output from the last wait up to the next line with these words.
    #[track_caller]
    pub fn await_output(&mut self, words: &str) -> String {
        match self.stdout.through(words) {
            Some(text) => text,
            None => panic!("it did not print {words:?}: {:#?}", self.stop()),
        }
    }

    #[track_caller]
    pub fn await_rows(&mut self, words: &str) -> Vec<Value> {
        json_lines(&self.await_output(words))
    }

    /// Sends SIGTERM.
    pub fn stop(&mut self) -> Output {
        use rustix::process::{Pid, Signal, kill_process};
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
        self.await_end()
    }

    /// The status is -1 if a signal ended it.
    pub fn await_end(&mut self) -> Output {
        let status = self.child.wait().unwrap().code().unwrap_or(-1);
        Output { status, stdout: self.stdout.all(), stderr: self.stderr.all() }
    }
}

impl Drop for Following {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
