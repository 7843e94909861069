//! Tells a controller that stood still from a cluster that had nothing to say.
//!
//! An active controller writes a NoOp record at a fixed interval, by default twice a second. The interval is a setting
//! that the log does not hold, and NoOps can be switched off, so it is measured.

use crate::wire::Timestamp;

/// Kafka's default for how long a broker may miss its heartbeats. A shorter silence hides nothing.
pub const SESSION_TIMEOUT_MS: i64 = 9000;
/// A busy controller may be late with a few.
pub const MISSED_NO_OPS: i64 = 4;

#[derive(Default)]
pub struct Heartbeat {
    last_no_op: Option<Timestamp>,
    interval_ms: Option<i64>,
    /// Whether any leader so far has written a NoOp.
    pub was_seen: bool,
}

impl Heartbeat {
    #[inline]
    pub fn beat(&mut self, now: Timestamp) {
        self.was_seen = true;
        let Some(previous) = self.last_no_op.replace(now) else { return };
        if now > previous && !self.is_silence(now - previous) {
            self.interval_ms = Some(now - previous);
        }
    }

    /// `None` until the current leader has written two NoOps.
    pub fn interval_ms(&self) -> Option<i64> {
        self.interval_ms
    }

    /// Whether the leader would have written something in so long a pause, had it been working.
    #[inline]
    pub fn is_silence(&self, pause_ms: i64) -> bool {
        pause_ms > SESSION_TIMEOUT_MS && self.interval_ms.is_some_and(|interval| pause_ms / MISSED_NO_OPS > interval)
    }

    /// The same for the pause before a new leader's first record. That leader may have another interval.
    pub fn change_leader(&mut self, pause_ms: i64) -> bool {
        let is_unmeasured = self.was_seen && self.interval_ms.is_none();
        let is_silence = self.is_silence(pause_ms) || is_unmeasured && pause_ms > SESSION_TIMEOUT_MS;
        (self.last_no_op, self.interval_ms) = (None, None);
        is_silence
    }
}
