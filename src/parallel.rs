//! Spreads work over the cores and keeps its order.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

const MOST_WORKERS: usize = 4;
/// For each worker. It bounds memory, and keeps a worker busy while its last result is drained.
const ITEMS_IN_FLIGHT: usize = 2;

/// Runs `work` on other threads for each item that `feed` submits, and hands the results to `drain` in order.
///
/// `feed` and `drain` run on the calling thread. A single item starts no thread.
pub fn ordered_map<I: Send, O: Send, E>(
    feed: impl FnOnce(&mut dyn FnMut(I) -> Result<(), E>) -> Result<(), E>,
    work: impl Fn(I) -> O + Sync,
    mut drain: impl FnMut(O) -> Result<(), E>,
) -> Result<(), E> {
    thread::scope(|scope| {
        let mut pool = None;
        let mut is_first = true;
        let fed = feed(&mut |item| {
            if std::mem::take(&mut is_first) {
                return drain(work(item));
            }
            let pool = pool.get_or_insert_with(|| Pool::start(scope, &work));
            if pool.workers.is_empty() {
                return drain(work(item));
            }
            if pool.is_full()
                && let Some(result) = pool.oldest_result()
            {
                drain(result).inspect_err(|_| pool.abandon_results())?;
            }
            pool.submit(item);
            Ok(())
        });
        // What was submitted before `feed` failed is still good.
        std::iter::from_fn(|| pool.as_mut()?.oldest_result()).try_for_each(drain).and(fed)
    })
}

struct Worker<I, O> {
    items: SyncSender<I>,
    results: Receiver<O>,
}

/// Workers take items in turn, so taking their results in turn keeps the order.
struct Pool<I, O> {
    workers: Vec<Worker<I, O>>,
    submitted: usize,
    drained: usize,
}

impl<I: Send, O: Send> Pool<I, O> {
    /// It has no workers on a single core, or where threads cannot be had.
    fn start<'scope>(scope: &'scope thread::Scope<'scope, '_>, work: &'scope (impl Fn(I) -> O + Sync)) -> Self
    where
        I: 'scope,
        O: 'scope,
    {
        let start_worker = |_| {
            let (items, inbox) = sync_channel(ITEMS_IN_FLIGHT);
            let (outbox, results) = sync_channel(ITEMS_IN_FLIGHT);
            let run = move || inbox.iter().try_for_each(|item| outbox.send(work(item)).map_err(drop));
            thread::Builder::new().spawn_scoped(scope, run).ok().map(|_| Worker { items, results })
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let wanted = if cores > 1 { cores.min(MOST_WORKERS) } else { 0 };
        Self { workers: (0..wanted).filter_map(start_worker).collect(), submitted: 0, drained: 0 }
    }

    fn is_full(&self) -> bool {
        self.submitted - self.drained >= self.workers.len() * ITEMS_IN_FLIGHT
    }

    fn submit(&mut self, item: I) {
        // A worker only hangs up by panicking, which the scope passes on.
        let _ = self.workers[self.submitted % self.workers.len()].items.send(item);
        self.submitted += 1;
    }

    /// Waits for it. `None` if no item is in flight.
    fn oldest_result(&mut self) -> Option<O> {
        if self.drained == self.submitted {
            return None;
        }
        let worker = &self.workers[self.drained % self.workers.len()];
        self.drained += 1;
        worker.results.recv().ok()
    }

    fn abandon_results(&mut self) {
        self.drained = self.submitted;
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
