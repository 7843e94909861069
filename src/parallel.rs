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
        let start_worker = || {
            let ((submit, items), (deliver, results)) = (sync_channel(ITEMS_IN_FLIGHT), sync_channel(ITEMS_IN_FLIGHT));
            let work = &work;
            let run = move || items.iter().try_for_each(|item| deliver.send(work(item)).map_err(drop));
            thread::Builder::new().spawn_scoped(scope, run).ok().map(|_| (submit, results))
        };
        let mut workers: Option<Vec<(SyncSender<I>, Receiver<O>)>> = None;
        let (mut is_first, mut submitted, mut drained) = (true, 0, 0);
        let fed = feed(&mut |item| {
            if std::mem::take(&mut is_first) {
                return drain(work(item));
            }
            let workers = workers.get_or_insert_with(|| {
                let cores = thread::available_parallelism().map_or(1, usize::from);
                (0..if cores > 1 { cores.min(MOST_WORKERS) } else { 0 }).filter_map(|_| start_worker()).collect()
            });
            if workers.is_empty() {
                return drain(work(item));
            }
            if submitted - drained == workers.len() * ITEMS_IN_FLIGHT {
                drained += 1;
                // A worker only hangs up by panicking, which the scope passes on.
                workers[(drained - 1) % workers.len()]
                    .1
                    .recv()
                    .map_or(Ok(()), &mut drain)
                    .inspect_err(|_| drained = submitted)?;
            }
            let _ = workers[submitted % workers.len()].0.send(item);
            submitted += 1;
            Ok(())
        });
        // What was submitted before `feed` failed is still good.
        let workers = workers.unwrap_or_default();
        let rest =
            (drained..submitted).filter_map(|turn| workers[turn % workers.len()].1.recv().ok()).try_for_each(drain);
        rest.and(fed)
    })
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
