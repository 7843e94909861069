//! A progress bar that appears only once the work has lasted a second.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::storage::{Log, Node};

const PATIENCE: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);

/// Dropping it clears the bar.
pub struct Progress {
    stop: Sender<()>,
    painter: Option<JoinHandle<()>>,
}

impl Progress {
    pub fn of(log: &Log) -> Option<Self> {
        let log = log.clone();
        Self::new("reading", log.size(), move || log.progress())
    }

    pub fn of_nodes(activity: &'static str, nodes: &[Node]) -> Option<Self> {
        let logs: Vec<Log> = nodes.iter().map(|node| node.log.clone()).collect();
        Self::new(activity, logs.iter().map(Log::size).sum(), move || logs.iter().map(Log::progress).sum())
    }

    /// For work whose size is unknown.
    pub fn spinner(activity: &'static str) -> Option<Self> {
        Self::new(activity, 0, || 0)
    }

    /// Follows `bytes_done` from another thread. `None` unless standard error is a terminal.
    pub fn new(
        activity: &'static str,
        total_bytes: u64,
        bytes_done: impl Fn() -> u64 + Send + 'static,
    ) -> Option<Self> {
        let (stop, stopped) = mpsc::channel();
        let paint = move || {
            let goes_on = |wait| stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if goes_on(PATIENCE) {
                let style = ProgressStyle::with_template(match total_bytes {
                    0 => "{msg} {spinner} {elapsed}",
                    _ => "{msg} {wide_bar} {decimal_bytes} of {decimal_total_bytes}",
                });
                let bar = ProgressBar::new(total_bytes)
                    .with_message(activity)
                    .with_elapsed(PATIENCE)
                    .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
                while goes_on(REDRAW) {
                    bar.set_position(bytes_done());
                }
                bar.finish_and_clear();
            }
        };
        std::io::stderr().is_terminal().then(|| Self { stop, painter: std::thread::Builder::new().spawn(paint).ok() })
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        let _ = self.painter.take().map(JoinHandle::join);
    }
}
