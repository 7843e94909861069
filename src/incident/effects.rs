//! What an incident did, in counts.

use super::Length;
use crate::history::Election;
use crate::wire::{NodeId, Offset};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Severity {
    /// Planned work and routine changes
    #[default]
    Info,
    /// Redundancy was lost, a topic was deleted, or something stopped unannounced
    Warning,
    /// Partitions were offline, or writes may be lost
    Critical,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Critical => "critical",
        }
    }
}

macro_rules! effects {
    ($($name:ident: $key:literal, $kind:literal, $severity:ident, $noun:literal, $rest:literal;)*) => {
        /// In the order in which a summary names them.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Effect { $($name),* }

        impl Effect {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Its key among an incident's counts in JSON.
            pub fn key(self) -> &'static str {
                match self { $(Self::$name => $key),* }
            }

            /// The `kind` of its events.
            pub fn kind(self) -> &'static str {
                match self { $(Self::$name => $kind),* }
            }

            pub fn severity(self) -> Severity {
                match self { $(Self::$name => Severity::$severity),* }
            }

            /// The noun that is counted, and what follows it.
            pub fn words(self) -> (&'static str, &'static str) {
                match self { $(Self::$name => ($noun, $rest)),* }
            }
        }
    };
}

effects! {
    LeaderMoved: "leadersMoved", "election", Info, "leader", " moved";
    Offline: "offline", "partition-offline", Critical, "partition", " offline";
    EmptyLeader: "emptyLeaderElections", "election", Critical, "election", " of a replica that lost its disk";
    Unclean: "uncleanElections", "election", Critical, "unclean election", " of a stale replica";
    LastKnown: "lastKnownElections", "election", Critical, "unclean election", " of a crashed last leader";
    Eligible: "eligibleElections", "election", Warning, "election", " from the ELR";
    UnderMinIsr: "underMinIsr", "under-min-isr", Warning, "partition", " under min ISR";
    Recovering: "recovering", "leader-recovering", Warning, "leader", " recovering";
    OutOfSync: "outOfSync", "replica-out-of-sync", Info, "replica", " out of sync";
    LeaderRestored: "leadersRestored", "election", Info, "leader", " restored";
    Preferred: "preferredElections", "election", Info, "preferred election", "";
    Reassignment: "reassignments", "reassignment", Info, "reassignment", "";
    LeaderReassigned: "leadersReassigned", "election", Info, "leader", " reassigned";
    TopicCreated: "topicsCreated", "topic", Info, "topic", " created";
    TopicGrown: "topicsGrown", "topic", Info, "topic", " grown";
    TopicDeleted: "topicsDeleted", "topic", Warning, "topic", " deleted";
    TopicRecreated: "topicsRecreated", "topic", Info, "topic", " recreated";
    BrokerJoined: "brokersJoined", "broker", Info, "broker", " joined";
    BrokerChanged: "brokerChanges", "broker", Info, "broker change", "";
    Controller: "controllerChanges", "controller", Info, "controller registration", "";
    Voters: "voterChanges", "voters", Info, "voter change", "";
    Feature: "featureChanges", "feature", Info, "feature change", "";
    Migration: "migrationPhases", "migration", Info, "migration phase", "";
    Config: "configChanges", "config", Info, "config change", "";
    Acl: "aclChanges", "acl", Info, "ACL change", "";
    Quota: "quotaChanges", "quota", Info, "quota change", "";
    User: "userChanges", "user", Info, "user change", "";
    Token: "tokenChanges", "token", Info, "token change", "";
}

impl Effect {
    /// The effects that last, and so have an end.
    pub const SPANS: [Self; 5] =
        [Self::Offline, Self::UnderMinIsr, Self::Recovering, Self::OutOfSync, Self::Reassignment];

    #[inline]
    fn span_slot(self) -> Option<usize> {
        Self::SPANS.iter().position(|span| *span == self)
    }

    /// A leader that is marked as recovering serves all the same, and with one replica Kafka never clears the mark.
    #[inline]
    pub fn holds_incident_open(self) -> bool {
        self != Self::Recovering
    }

    pub fn is_span(self) -> bool {
        self.span_slot().is_some()
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Spans {
    pub open: u64,
    /// An open span counts to the end of the log.
    pub longest: Length,
    pub(super) latest_start: Offset,
    pub(super) earliest_end: Offset,
}

impl Default for Spans {
    fn default() -> Self {
        Self { open: 0, longest: Length::default(), latest_start: Offset::MIN, earliest_end: Offset::MAX }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Effects {
    counts: [u64; Effect::ALL.len()],
    spans: [Spans; Effect::SPANS.len()],
    /// Of the reassignments.
    pub completed: u64,
    pub cancelled: u64,
}

impl Effects {
    #[inline]
    pub fn count(&self, effect: Effect) -> u64 {
        self.counts[effect as usize]
    }

    /// Those that were counted at least once.
    pub fn present(&self) -> impl Iterator<Item = Effect> {
        Effect::ALL.iter().copied().filter(|effect| self.count(*effect) > 0)
    }

    /// Those of any kind that may have lost messages.
    pub fn unclean_elections(&self) -> u64 {
        self.count(Effect::EmptyLeader) + self.count(Effect::Unclean) + self.count(Effect::LastKnown)
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().sum()
    }

    pub fn spans(&self, effect: Effect) -> Spans {
        effect.span_slot().map(|slot| self.spans[slot]).unwrap_or_default()
    }

    /// Whether anything that [holds an incident open](Effect::holds_incident_open) is not over.
    pub fn has_open_spans(&self) -> bool {
        Effect::SPANS.into_iter().any(|effect| effect.holds_incident_open() && self.spans(effect).open > 0)
    }

    #[inline]
    pub(super) fn add(&mut self, effect: Effect) {
        self.counts[effect as usize] += 1;
    }

    #[inline]
    pub(super) fn measure(&mut self, effect: Effect, span: Spans) {
        if let Some(slot) = effect.span_slot() {
            self.spans[slot].join(span);
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.counts.iter_mut().zip(other.counts).for_each(|(own, more)| *own += more);
        self.spans.iter_mut().zip(other.spans).for_each(|(own, more)| own.join(more));
        self.completed += other.completed;
        self.cancelled += other.cancelled;
    }
}

impl Spans {
    /// Whether all were open at one moment, so that none can be of the same partition as another.
    pub fn are_simultaneous(&self) -> bool {
        self.latest_start <= self.earliest_end
    }

    #[inline]
    fn join(&mut self, other: Self) {
        self.open += other.open;
        self.longest = self.longest.longer(other.longest);
        self.latest_start = self.latest_start.max(other.latest_start);
        self.earliest_end = self.earliest_end.min(other.earliest_end);
    }
}

/// How a span ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Recovered,
    Elected(Election, NodeId),
    MinIsrChanged,
    Completed,
    Cancelled,
    /// By a reassignment with another target.
    Replaced,
    /// The replica was reassigned away.
    Removed,
    Deleted,
    /// Somewhere among records that are lost.
    Unseen,
}

impl Ending {
    pub fn name(self) -> &'static str {
        match self {
            Self::Recovered => "recovered",
            Self::Elected(..) => "elected",
            Self::MinIsrChanged => "min-isr-changed",
            Self::Completed => "completed",
            Self::Cancelled => "cancelled",
            Self::Replaced => "replaced",
            Self::Removed => "replica-removed",
            Self::Deleted => "deleted",
            Self::Unseen => "unseen",
        }
    }
}
