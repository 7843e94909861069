//! Spreads work over the cores and keeps its order.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, channel, sync_channel};
use std::thread;

/// Besides the calling thread.
const MOST_WORKERS: usize = 4;
/// For each thread. It bounds memory, and keeps a worker busy while its last result is drained.
const ITEMS_IN_FLIGHT: usize = 2;

/// Runs `work` for each item that `feed` submits, and hands the results to `drain` in order.
///
/// `feed` and `drain` run on the calling thread, and `work` on the other cores. The calling thread also works
/// whenever it would otherwise wait. A single item starts no thread.
pub fn ordered_map<I: Send, O: Send, E>(
    feed: impl FnOnce(&mut dyn FnMut(I) -> Result<(), E>) -> Result<(), E>,
    work: impl Fn(I) -> O + Sync,
    mut drain: impl FnMut(O) -> Result<(), E>,
) -> Result<(), E> {
    let (jobs, waiting) = channel();
    let queue = Queue { waiting: Mutex::new(waiting), work };
    thread::scope(|scope| {
        // The workers end when this is dropped.
        let jobs = jobs;
        let (mut results, mut workers, mut is_first) = (VecDeque::new(), None, true);
        let fed = feed(&mut |item| {
            if std::mem::take(&mut is_first) {
                return drain((queue.work)(item));
            }
            let workers = *workers.get_or_insert_with(|| queue.start_workers(scope));
            if workers == 0 {
                return drain((queue.work)(item));
            }
            if results.len() >= (workers + 1) * ITEMS_IN_FLIGHT
                && let Some(result) = queue.oldest_of(&mut results)
            {
                drain(result).inspect_err(|_| results.clear())?;
            }
            let (outbox, result) = sync_channel(1);
            // The queue outlives this call, so sending cannot fail.
            let _ = jobs.send((item, outbox));
            results.push_back(result);
            Ok(())
        });
        // What was submitted before `feed` failed is still good.
        std::iter::from_fn(|| queue.oldest_of(&mut results)).try_for_each(drain).and(fed)
    })
}

/// Runs `other` on another core while the calling thread runs `own`. Where no thread can be had, it runs afterwards.
pub fn both<A, B: Send>(own: impl FnOnce() -> A, other: impl Fn() -> B + Sync) -> (A, B) {
    thread::scope(|scope| {
        let helper = thread::Builder::new().spawn_scoped(scope, &other);
        let own = own();
        match helper {
            Ok(helper) => (own, helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
            Err(_) => (own, other()),
        }
    })
}

/// An item, and where its result goes.
type Job<I, O> = (I, SyncSender<O>);

/// The jobs that no thread has taken yet.
struct Queue<I, O, W> {
    waiting: Mutex<Receiver<Job<I, O>>>,
    work: W,
}

impl<I: Send, O: Send, W: Fn(I) -> O + Sync> Queue<I, O, W> {
    /// Returns how many it started: none on a single core, or where threads cannot be had.
    fn start_workers<'scope>(&'scope self, scope: &'scope thread::Scope<'scope, '_>) -> usize {
        let other_cores = thread::available_parallelism().map_or(1, usize::from) - 1;
        let start = || thread::Builder::new().spawn_scoped(scope, || self.serve());
        (0..other_cores.min(MOST_WORKERS)).filter(|_| start().is_ok()).count()
    }

    fn serve(&self) {
        let next_job = || self.waiting.lock().ok()?.recv().ok();
        while let Some(job) = next_job() {
            self.run(job);
        }
    }

    fn run(&self, (item, outbox): Job<I, O>) {
        // After a failure nobody wants the result.
        let _ = outbox.send((self.work)(item));
    }

    /// Waits for the oldest result, and runs other jobs meanwhile. `None` if no item is in flight.
    fn oldest_of(&self, results: &mut VecDeque<Receiver<O>>) -> Option<O> {
        let oldest = results.pop_front()?;
        // If the lock is taken, a worker is idle and gets the next job.
        let spare_job = || self.waiting.try_lock().ok()?.try_recv().ok();
        loop {
            if let Ok(result) = oldest.try_recv() {
                return Some(result);
            }
            // A worker only hangs up by panicking, which the scope passes on.
            let Some(job) = spare_job() else { return oldest.recv().ok() };
            self.run(job);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_in_order_and_stop_at_the_first_error() {
        let run = |refused: u32| {
            let mut seen = Vec::new();
            let drain = |doubled| (doubled != refused).then(|| seen.push(doubled)).ok_or(doubled);
            (ordered_map(|submit| (0..100).try_for_each(submit), |item: u32| item * 2, drain), seen)
        };
        assert_eq!(run(1), (Ok(()), (0..200).step_by(2).collect()));
        assert_eq!(run(40), (Err(40), (0..40).step_by(2).collect()));
    }
}
