//! One command's way to the terminal: direct if its output fits the screen, and through a pager if not.

use std::io::{self, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A flush shows what is held and waits for the pager to be closed, so that a note never lands on top of it.
pub struct Pager {
    /// `None` if output is never paged.
    program: Option<String>,
    rows: usize,
    columns: usize,
    held: Vec<u8>,
    running: Option<Child>,
    interrupt: Arc<AtomicBool>,
}

impl Pager {
    pub fn new(interrupt: Arc<AtomicBool>) -> Self {
        let size = crate::sys::terminal::size(io::stdout()).filter(|size| size.rows > 0 && size.columns > 0);
        let (rows, columns) = size.map_or((0, 1), |size| (size.rows.into(), size.columns.into()));
        Self { program: size.and_then(|_| program()), rows, columns, held: Vec::new(), running: None, interrupt }
    }

    fn overflows_screen(&self) -> bool {
        let text = anstream::adapter::strip_bytes(&self.held).into_vec();
        let text = String::from_utf8_lossy(&text);
        let rows = text.lines().map(|line| crate::render::text::width(line).div_ceil(self.columns).max(1));
        rows.sum::<usize>() >= self.rows
    }

    fn start(&mut self) {
        let mut command = Command::new("sh");
        // Ctrl-C must not end the wait for the pager; and if that cannot be run, the output still arrives.
        command
            .arg("-c")
            .arg(format!("trap : INT\n{}\n[ $? -ne 127 ] || cat", self.program.as_deref().unwrap_or("cat")));
        // Keep colours, leave the text on the screen, and write no file into a home that may be a log directory.
        for (variable, default) in [("LESS", "FRX"), ("LESSHISTFILE", "-")] {
            command.env(variable, std::env::var_os(variable).unwrap_or_else(|| default.into()));
        }
        self.running = command.stdin(Stdio::piped()).spawn().ok();
        if self.running.is_none() {
            self.program = None;
        }
    }

    fn pass_on(&mut self) -> io::Result<()> {
        let held = std::mem::take(&mut self.held);
        match self.running.as_mut().and_then(|pager| pager.stdin.as_mut()) {
            Some(pipe) => pipe.write_all(&held),
            None => io::stdout().write_all(&held),
        }
    }
}

fn program() -> Option<String> {
    let chosen = ["KRAFTLOG_PAGER", "PAGER"].into_iter().find_map(|variable| std::env::var(variable).ok());
    let is_installed = |name: &&str| {
        std::env::var_os("PATH")
            .is_some_and(|path| std::env::split_paths(&path).any(|folder| folder.join(name).is_file()))
    };
    let program = chosen.or_else(|| ["less", "more"].into_iter().find(is_installed).map(str::to_owned));
    program.filter(|program| !program.trim().is_empty())
}

impl Write for Pager {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.interrupt.load(Ordering::Relaxed) {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        self.held.extend_from_slice(bytes);
        if self.running.is_none() && self.program.is_some() && self.overflows_screen() {
            self.start();
        }
        if self.running.is_some() || self.program.is_none() {
            self.pass_on()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let passed = self.pass_on().and_then(|()| io::stdout().flush());
        self.running.take().map(|mut pager| pager.wait()).transpose()?;
        passed
    }
}

impl Drop for Pager {
    fn drop(&mut self) {
        let _ = self.flush();
    }
}
