//! Verifies checksums on a second core, ahead of a scan.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;

use super::walk::sound_batch;

/// The scan need not read the shared count for each small batch, nor the verifier write it.
const STRIDE_BYTES: usize = 64 << 10;

/// How many bytes at the start are known to be sound batches. The scan never waits: past them it verifies for itself.
#[derive(Default)]
pub struct Verified {
    bytes: AtomicUsize,
    is_abandoned: AtomicBool,
}

impl Verified {
    /// Runs `scan` while another thread works through `bytes`.
    pub fn during<T>(bytes: &[u8], scan: impl FnOnce(&Self) -> T) -> T {
        let verified = Self::default();
        thread::scope(|scope| {
            if thread::available_parallelism().is_ok_and(|cores| cores.get() > 1) {
                // Without the thread, the scan is only slower.
                let _ = thread::Builder::new().spawn_scoped(scope, || verified.extend_over(bytes));
            }
            let outcome = scan(&verified);
            verified.is_abandoned.store(true, Ordering::Relaxed);
            outcome
        })
    }

    pub fn bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    fn extend_over(&self, bytes: &[u8]) {
        let (mut done, mut published) = (0, 0);
        while let Some(batch) = sound_batch(&bytes[done..]) {
            done += batch.bytes().len();
            if done - published >= STRIDE_BYTES {
                if self.is_abandoned.load(Ordering::Relaxed) {
                    return;
                }
                self.bytes.store(done, Ordering::Relaxed);
                published = done;
            }
        }
    }
}
