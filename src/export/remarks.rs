//! What an export leaves out, and what its user must know before applying it.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::comment;
use crate::render::text::escape;
use crate::words;

/// Those about messages come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remark {
    StartsEmpty,
    Recreated,
    HeldBack,
    DecidesDeletion,
    NotDeleted,
    BrokerIsDown,
    CancelFirst,
    WasMoving,
    Secret,
    NeedsSecret,
    Password,
    Token,
    FewerPartitions,
    InternalTopic,
    IncompleteTopic,
    NotThere,
    UnusableConfig,
    MinIsrWithElr,
    BeyondTools,
    FeatureLevel,
    BeyondStrimzi,
    UnevenReplicas,
    NeedsKubernetesSecret,
}

impl Remark {
    /// A list of names follows it.
    fn sentence(self) -> &'static str {
        match self {
            Self::StartsEmpty => {
                "These topics are created empty. If a disk still holds their messages, run `kraftlog recover topic` first"
            }
            Self::Recreated => {
                "These topics were deleted and created again. The present topic stays, and gets the settings of the \
                 other one, but not its messages"
            }
            Self::HeldBack => "These changes could delete the messages of such a topic, so they are commented out",
            Self::DecidesDeletion => {
                "These changes decide which messages Kafka deletes. Check each one, because a lower limit acts at once"
            }
            Self::NotDeleted => "Deleting a topic destroys its messages, so the deletion of these is commented out",
            Self::BrokerIsDown => "These brokers must run, but the log shows them as fenced or gone",
            Self::CancelFirst => {
                "These partitions are being moved, and a second move may never end. Use the file with --cancel first, \
                 and then with --execute"
            }
            Self::WasMoving => "These partitions were in the middle of a move. They get the replicas that it led to",
            Self::Secret => "Left out, because they are secret or need a secret. --show-secrets includes them",
            Self::NeedsSecret => {
                "Left out, because kafka-configs.sh before 4.0 wants all of a broker's secrets with each change. \
                 --show-secrets includes them"
            }
            Self::Password => "Left out, because the log does not hold passwords. Set a new password for these users",
            Self::Token => "Left out, because these tools cannot restore or remove a delegation token",
            Self::FewerPartitions => "Left out, because Kafka cannot lower the number of a topic's partitions",
            Self::InternalTopic => "Left out, because Kafka creates these topics itself",
            Self::IncompleteTopic => "Left out, because the metadata of these is not complete at that point",
            Self::NotThere => "Left out, because the cluster does not have that topic or partition",
            Self::UnusableConfig => "Left out, because Kafka does not accept these configs",
            Self::MinIsrWithElr => "Left out, because Kafka refuses this change while eligible leader replicas are on",
            Self::BeyondTools => "Left out, because Kafka's tools refuse these or would alter them. --as rows has them",
            Self::FeatureLevel => "Left out, because only kafka-features.sh should change the level of a feature",
            Self::BeyondStrimzi => "Left out, because a KafkaUser cannot express them",
            Self::UnevenReplicas => {
                "The partitions of these topics differ in their number of replicas. The first one's number is used"
            }
            Self::NeedsKubernetesSecret => {
                "The log does not hold passwords. Create these Secrets, each with the user's password under the key \
                 'password'"
            }
        }
    }
}

/// Each remark, with the names of what it is about.
#[derive(Debug, Clone, Default)]
pub struct Remarks(BTreeMap<Remark, Vec<String>>);

impl Remarks {
    pub(super) fn add(&mut self, remark: Remark, name: impl Display) {
        self.0.entry(remark).or_default().push(name.to_string());
    }

    /// One for each remark, with the first few names.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(remark, names)| format!("{}: {}", remark.sentence(), words::some_of(names, words::SHOWN)))
    }

    /// With every name.
    pub(super) fn as_comments(&self) -> String {
        let mut text = String::new();
        for (remark, names) in &self.0 {
            text += "#\n";
            text += &comment(&format!("{}:", remark.sentence()));
            text.extend(names.iter().map(|name| format!("#   {}\n", escape(name))));
        }
        text
    }
}
