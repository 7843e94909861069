//! A progress bar that appears only once the work has lasted a second.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::log::{Log, Reading};
use crate::source::Node;

const PATIENCE: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);

/// Dropping it clears the bar.
pub struct Progress {
    stop: Sender<()>,
    painter: Option<JoinHandle<()>>,
}

impl Progress {
    pub fn of_nodes(activity: &'static str, nodes: &[Node]) -> Option<Self> {
        let logs: Vec<Log> = nodes.iter().map(|node| node.log.clone()).collect();
        Self::new(activity, move || Reading {
            done_bytes: logs.iter().map(|log| log.progress().done_bytes).sum(),
            total_bytes: logs.iter().map(|log| log.progress().total_bytes).sum(),
        })
    }

    /// For work whose size is unknown.
    pub fn spinner(activity: &'static str) -> Option<Self> {
        Self::new(activity, Reading::default)
    }

    /// Follows `measure` from another thread. `None` unless standard error is a terminal.
    pub fn new(activity: &'static str, measure: impl Fn() -> Reading + Send + 'static) -> Option<Self> {
        let (stop, stopped) = mpsc::channel();
        let paint = move || {
            let goes_on = |wait| stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if goes_on(PATIENCE) {
                let bar = ProgressBar::no_length().with_message(activity).with_elapsed(PATIENCE);
                while goes_on(REDRAW) {
                    draw(&bar, measure());
                }
                bar.finish_and_clear();
            }
        };
        std::io::stderr().is_terminal().then(|| Self { stop, painter: std::thread::Builder::new().spawn(paint).ok() })
    }
}

fn draw(bar: &ProgressBar, Reading { done_bytes, total_bytes }: Reading) {
    let template = match total_bytes {
        0 => "{msg} {spinner} {elapsed}",
        _ => "{msg} {wide_bar} {decimal_bytes} of {decimal_total_bytes}",
    };
    bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.update(|state| {
        state.set_len(total_bytes);
        state.set_pos(done_bytes);
    });
}

impl Drop for Progress {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        let _ = self.painter.take().map(JoinHandle::join);
    }
}
