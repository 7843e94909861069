//! Runs the binary, and makes scratch copies of fixtures.
// Some of this serves only the tests of the network commands.
#![cfg_attr(not(feature = "network"), allow(dead_code))]

pub mod following;
pub mod log;
pub mod schema;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub use self::schema::assert_matches_schema;

pub const BINARY: &str = env!("CARGO_BIN_EXE_kraftlog");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Debug)]
pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The binary, in the repository's root and free of the caller's terminal settings.
pub fn command() -> Command {
    let mut command = Command::new(BINARY);
    for variable in ["COLUMNS", "KRAFTLOG_SOURCE", "CLICOLOR_FORCE"] {
        command.env_remove(variable);
    }
    command.current_dir(ROOT).env("NO_COLOR", "1").stdin(Stdio::null());
    command
}

pub fn run<S: AsRef<OsStr>>(arguments: impl IntoIterator<Item = S>) -> Output {
    Output::of(command().args(arguments))
}

/// Runs a line of arguments that holds no quotes.
pub fn kraftlog(line: &str) -> Output {
    run(line.split_whitespace())
}

/// Runs a line of arguments with `input` coming through a real pipe.
pub fn piped(input: impl AsRef<[u8]>, line: &str) -> Output {
    let (reader, mut writer) = std::io::pipe().unwrap();
    let input = input.as_ref().to_vec();
    // A refusal may close the pipe early.
    std::thread::spawn(move || _ = std::io::Write::write_all(&mut writer, &input));
    Output::of(command().args(line.split_whitespace()).stdin(reader))
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        assert!(!stderr.contains("panicked at"), "{command:?}: {stderr}");
        Self { status: output.status.code().expect("it was killed by a signal"), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.stderr.contains(words), "stderr lacks {words:?}: {}", self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, words: &str) -> Self {
        assert!(self.stdout.contains(words), "stdout lacks {words:?}: {}", self.stdout);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn rows(&self) -> Vec<Value> {
        json_lines(&self.stdout)
    }

    /// One key of every row.
    pub fn column(&self, key: &str) -> Vec<Value> {
        self.rows().iter().map(|row| row[key].clone()).collect()
    }
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn fixture(path: &str) -> PathBuf {
    Path::new(ROOT).join("fixtures").join(path)
}

/// A writable copy of a fixture, which is gone when this is dropped.
pub struct Scratch {
    pub folder: TempDir,
    pub path: PathBuf,
}

impl Scratch {
    pub fn of(name: &str) -> Self {
        let (folder, source) = (TempDir::new().unwrap(), fixture(name));
        let path = folder.path().join(source.file_name().unwrap());
        copy(&source, &path);
        Self { folder, path }
    }

    /// A file in the copy's `__cluster_metadata-0`.
    pub fn log_file(&self, name: &str) -> PathBuf {
        self.path.join("__cluster_metadata-0").join(name)
    }
}

impl std::fmt::Display for Scratch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.display().fmt(f)
    }
}

pub fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        std::fs::create_dir_all(to).unwrap();
        from.read_dir().unwrap().map(Result::unwrap).for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())));
    } else {
        std::fs::write(to, std::fs::read(from).unwrap()).unwrap();
    }
}

pub fn edit(path: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = std::fs::read(path).unwrap();
    change(&mut bytes);
    std::fs::write(path, bytes).unwrap();
}
