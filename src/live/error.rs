//! Why talking to a cluster failed. No variant holds a password.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kafka_protocol::ResponseError;

use super::Address;
use crate::advice::Advice;
use crate::files::ReadError;
use crate::log::Damage;
use crate::sys::WriteError;
use crate::wire::{Epoch, Offset};
use crate::words;

#[derive(Debug, thiserror::Error)]
pub enum LiveError {
    /// A client file, a store or a controller's configuration cannot be used.
    #[error("{problem}")]
    Setting { problem: String, hint: String },
    #[error("{0}")]
    Peers(Attempts),
    #[error("no leader answered within {}: {attempts}", spell(*waited))]
    NoLeader { waited: Duration, attempts: Attempts },
    #[error("cannot learn the cluster's id, because the leader {0}")]
    NoClusterId(Trouble),
    #[error("{broker} is a broker, which does not serve the log, and it does not say where the controllers are")]
    NoControllers { broker: Address },
    #[error("the cluster's log and snapshots are past a limit: at most {} of them are held in memory", words::limit(*limit_bytes))]
    TooLarge { limit_bytes: u64 },
    #[error("there is not enough memory to hold the cluster's log and snapshots")]
    NoMemory,
    #[error("the copy is damaged: {0}")]
    CopyDamaged(Box<Damage>),
    #[error("the leader served no further committed record within {}; the copy ends before offset {end}", spell(*waited))]
    Stalled { waited: Duration, end: Offset },
    #[error("the leader offers a snapshot, but does not serve it")]
    NoSnapshot,
    #[error("the leader's {part} is damaged: {reason}")]
    LeaderDamaged { part: String, reason: String },
    #[error("the leader's log is not the one that this copy holds: {0}")]
    Diverged(String),
    #[error("{} {problem}", path.display())]
    BadDestination { path: PathBuf, problem: String },
    #[error("another process is writing to {}", .0.display())]
    Locked(PathBuf),
    #[error("cannot write {}: {source}", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error(transparent)]
    Storage(#[from] ReadError),
    #[error("interrupted")]
    Interrupted,
}

impl LiveError {
    pub(super) fn setting(problem: impl ToString, hint: impl ToString) -> Self {
        Self::Setting { problem: problem.to_string(), hint: hint.to_string() }
    }

    /// Whether waiting may cure it.
    pub(super) fn may_pass(&self) -> bool {
        matches!(self, Self::NoLeader { .. } | Self::Stalled { .. } | Self::NoSnapshot)
    }

    /// Whether the cluster seems no longer to have the log that was copied from it.
    pub(super) fn suggests_another_history(&self) -> bool {
        match self {
            Self::Diverged(_) => true,
            Self::NoLeader { attempts, .. } => attempts.any(|trouble| matches!(trouble, Trouble::Behind { .. })),
            _ => false,
        }
    }

    /// For `map_err`.
    pub(super) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Write { path: path.to_owned(), source }
    }
}

impl From<WriteError> for LiveError {
    fn from(WriteError { path, source }: WriteError) -> Self {
        Self::Write { path, source }
    }
}

impl Advice for LiveError {
    fn hint(&self) -> String {
        match self {
            Self::Setting { hint, .. } => return hint.clone(),
            Self::Peers(attempts) => return attempts.hint(),
            Self::Storage(error) => return error.hint(),
            Self::NoLeader { .. } if self.suggests_another_history() => KEEP_THE_COPY,
            Self::NoLeader { .. } => {
                "a leader needs a majority of the voters running, and you must be able to reach it; list every \
                 controller, or read their directories with `kraftlog compare`"
            }
            Self::NoClusterId(_) => "pass --cluster-id, which is in any node's meta.properties",
            Self::NoControllers { .. } => {
                "give a controller's address, which is in controller.quorum.voters or \
                 controller.quorum.bootstrap.servers of any node's server.properties; a broker tells it only to a user \
                 with DescribeConfigs on the cluster or, from Kafka 3.9 on, with Describe"
            }
            Self::TooLarge { .. } | Self::NoMemory => "copy the log to disk with `kraftlog fetch`, and read the copy",
            Self::Stalled { .. } | Self::NoSnapshot => {
                "check the quorum with `kraftlog metadata-quorum`, then run fetch again to resume"
            }
            Self::LeaderDamaged { .. } => {
                "none of the bad bytes were kept; run `kraftlog check` on the leader's directory"
            }
            Self::Diverged(_) => KEEP_THE_COPY,
            Self::CopyDamaged(_) => "it was left as it is; check its disk, and fetch into a new directory",
            Self::BadDestination { .. } => "give --into a new or empty directory; this one was left as it is",
            Self::Locked(_) => "let the other fetch finish, or give --into another directory",
            Self::Write { .. } => "check the disk's space and your permissions, then run fetch again to resume",
            Self::Interrupted => "run fetch again to resume",
        }
        .into()
    }
}

const KEEP_THE_COPY: &str = "the cluster may have been rebuilt or restored, so keep this copy and fetch into a new \
                             directory; `kraftlog compare` shows where the two part";

/// What each address did in one round.
#[derive(Debug, Default)]
pub struct Attempts(pub(super) Vec<(Address, Trouble)>);

impl Attempts {
    pub(super) fn any(&self, is_it: impl Fn(&Trouble) -> bool) -> bool {
        self.0.iter().any(|(_, trouble)| is_it(trouble))
    }

    /// A node that said something tells more than one that is down.
    pub(super) fn hint(&self) -> String {
        let troubles = self.0.iter().rev().map(|(_, trouble)| trouble);
        troubles.min_by_key(|trouble| trouble.is_absence()).map(Trouble::hint).unwrap_or_default()
    }
}

impl std::fmt::Display for Attempts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&words::join(self.0.iter().map(|(address, trouble)| format!("{address} {trouble}")), "; "))
    }
}

/// What went wrong with one node. Each message follows the node's address.
#[derive(Debug, thiserror::Error)]
pub enum Trouble {
    #[error("cannot be resolved: {0}")]
    Unresolved(String),
    #[error("refused the connection: nothing is listening there")]
    NothingListening,
    #[error("cannot be reached: {0}")]
    Unreachable(io::Error),
    #[error("did not answer within {}", spell(*.0))]
    Silent(Duration),
    #[error("closed the connection")]
    Closed,
    #[error("does not speak Kafka's protocol")]
    NotKafka,
    #[error("expects TLS, but this client spoke plaintext")]
    WantsTls,
    #[error("did not answer the TLS handshake, so it is probably a plaintext listener")]
    NoTls,
    #[error("has a certificate that {0}")]
    BadCertificate(String),
    #[error("has a certificate that is not for this host name, but for {0}")]
    WrongName(String),
    #[error("refused this client's certificate, or the lack of one")]
    RejectsCertificate,
    #[error("failed in TLS: {0}")]
    Tls(String),
    #[error("expects a SASL login with {offered}")]
    WantsSasl { offered: String },
    #[error("does not use SASL on this listener")]
    NoSasl,
    #[error("does not offer {wanted}, only {offered}")]
    WrongMechanism { wanted: &'static str, offered: String },
    #[error("refused the {mechanism} login of '{user}': wrong user name or password")]
    BadLogin { mechanism: &'static str, user: String },
    #[error("could not prove that it knows the SCRAM credential")]
    Impostor,
    #[error("is a broker's port, where a controller's is needed")]
    IsBroker,
    #[error("is a controller's port, where a broker's is needed")]
    IsController,
    #[error("does not support {0} in a version that kraftlog speaks")]
    Unsupported(&'static str),
    #[error("denied {request}, which needs the {operation} permission on the cluster")]
    Denied { request: &'static str, operation: &'static str },
    #[error("belongs to another cluster than {0}")]
    OtherCluster(String),
    #[error("is not the leader{}", leader.as_ref().map(|leader| format!(", and points to {leader}")).unwrap_or_default())]
    NotLeader { leader: Option<Address> },
    #[error("is a broker that gets no answer from a leader")]
    BrokerCutOff,
    #[error("is at epoch {epoch}, behind this copy's epoch {copied}")]
    Behind { epoch: Epoch, copied: Epoch },
    #[error("refused {request} with {}{}", name(*error), message.as_ref().map(|text| format!(": {text}")).unwrap_or_default())]
    Refused { request: &'static str, error: ResponseError, message: Option<String> },
    #[error("did not answer {0}, so the change may or may not have been made")]
    Unconfirmed(&'static str),
    #[error("sent a malformed reply: {0}")]
    BadReply(String),
}

impl Trouble {
    /// Whether nothing was heard from the node.
    pub(super) fn is_absence(&self) -> bool {
        use Trouble::*;
        matches!(self, Unresolved(_) | NothingListening | Unreachable(_) | Silent(_) | Closed)
    }

    /// Whether an election may cure it.
    pub(super) fn awaits_leader(&self) -> bool {
        matches!(self, Self::NotLeader { .. } | Self::BrokerCutOff | Self::Behind { .. })
    }

    /// Whether asking another node is pointless or unsafe.
    pub(super) fn is_final(&self) -> bool {
        use Trouble::*;
        matches!(self, BadLogin { .. } | Impostor | Denied { .. } | Refused { .. } | Unconfirmed(_))
    }

    fn hint(&self) -> String {
        match self {
            Self::Unresolved(_) => "check the host name",
            Self::NothingListening => "check that the node runs, and that the port is one of its `listeners`",
            Self::Unreachable(_) | Self::Silent(_) => "check the address, the firewall and that the node is not hung",
            Self::Closed | Self::BadReply(_) => "check that this is a Kafka listener; the node's log may say more",
            Self::NotKafka => "give a port from the node's `listeners`",
            Self::WantsTls => "pass --command-config a file with security.protocol=SSL or SASL_SSL",
            Self::NoTls => "set security.protocol to PLAINTEXT or SASL_PLAINTEXT, or give the TLS listener's port",
            Self::BadCertificate(_) => "check ssl.truststore.location, the node's key store, and this machine's clock",
            Self::WrongName(_) => {
                "connect by a name in the certificate; an empty ssl.endpoint.identification.algorithm skips this check"
            }
            Self::RejectsCertificate => "set ssl.keystore.location to a key and certificate that the node trusts",
            Self::Tls(_) => "the listener must offer TLS 1.3, or TLS 1.2 with ECDHE and AES-GCM or ChaCha20",
            Self::WantsSasl { .. } => {
                "set security.protocol to SASL_PLAINTEXT or SASL_SSL, with sasl.mechanism and sasl.jaas.config"
            }
            Self::NoSasl => "set security.protocol to PLAINTEXT or SSL, or give the SASL listener's port",
            Self::WrongMechanism { .. } => "set sasl.mechanism to one that the listener offers",
            Self::BadLogin { .. } => "check sasl.jaas.config, and that the user has a credential for this mechanism",
            Self::Impostor => "check that the address is the cluster's, and use SASL_SSL",
            Self::IsBroker => {
                "give the port of controller.listener.names; `kraftlog status kafka://BROKER:PORT` names the controllers, \
                 and metadata-quorum also takes a broker, as --bootstrap-server"
            }
            Self::IsController => "use --bootstrap-controller",
            Self::Unsupported(_) => "the node's Kafka release or metadata.version is too old, or it runs with ZooKeeper",
            Self::Denied { operation, .. } => {
                return format!("grant it: kafka-acls.sh --add --allow-principal User:NAME --cluster --operation {operation}");
            }
            Self::OtherCluster(_) => "check the address; `kraftlog metadata-quorum describe --status` shows its cluster",
            Self::Refused { error: ResponseError::UnsupportedVersion, .. } => {
                "voters can change only in a dynamic quorum (kraft.version 1), and some requests need a newer metadata.version"
            }
            Self::Refused { error: ResponseError::RequestTimedOut, .. } => {
                "a new controller must run and have caught up, and one change goes at a time; see `describe --replication`"
            }
            Self::NotLeader { .. } | Self::BrokerCutOff | Self::Behind { .. } | Self::Refused { .. } | Self::Unconfirmed(_) => {
                "`kraftlog metadata-quorum describe --status` shows the leader and the voters as they are now"
            }
        }
        .into()
    }
}

fn spell(duration: Duration) -> String {
    words::duration(duration.as_millis().try_into().unwrap_or(i64::MAX))
}

fn name(error: ResponseError) -> String {
    match error {
        ResponseError::Unknown(code) => format!("error {code}"),
        known => format!("{known:?}"),
    }
}
