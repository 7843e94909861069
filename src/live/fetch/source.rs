//! A running cluster as a SOURCE: a node whose files are in memory, and whose log can be brought up to date.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use super::copy::Copy;
use super::destination::meta_of_copy;
use super::leader::Leader;
use super::memory::{LIMIT_BYTES, Memory, SEGMENT_BYTES};
use super::store::Store;
use super::{Fetcher, SNAPSHOT_INTERVAL};
use crate::advice::{Advice, CommandLine};
use crate::files::{Folder, ReadError};
use crate::live::discovery::{Referral, ask_brokers};
use crate::live::error::Trouble;
use crate::live::{Address, Client, LiveError, Role, Settings};
use crate::log::names::{META_PROPERTIES, METADATA_PARTITION};
use crate::log::{Log, Origin};
use crate::source::{Form, Node};
use crate::wire::Offset;
use crate::words;

/// A reader that stays for days takes a new snapshot after this much log, so that it can let go of older history.
const BYTES_BETWEEN_SNAPSHOTS: u64 = 64 << 20;

pub struct Fetched {
    /// It has no directory around its log if the cluster's id could not be learned.
    pub node: Node,
    /// Set if the addresses were those of brokers.
    pub referral: Option<Referral>,
}

/// Fetches all that the cluster has committed. `name` is the SOURCE as it was given.
///
/// `client_file` is where the settings come from.
pub fn read_cluster(
    name: &Path,
    addresses: Vec<Address>,
    settings: Settings,
    client_file: Option<PathBuf>,
) -> Result<Fetched, ReadError> {
    let settings = Arc::new(settings);
    let load = |controllers: &[Address], cluster_id| {
        Mirror::load(name, Client::new(controllers.to_vec(), Role::Controller, settings.clone()), cluster_id)
    };
    let (mirror, referral) = match load(&addresses, None) {
        Err(LiveError::Peers(attempts)) if attempts.any(|trouble| matches!(trouble, Trouble::IsBroker)) => {
            let brokers = Client::new(addresses.clone(), Role::Broker, settings.clone());
            let referral = ask_brokers(brokers).map_err(|error| explain(error, &addresses))?;
            let mirror = load(&referral.controllers, referral.cluster_id.clone());
            (mirror.map_err(|error| explain_referred(error, &referral))?, Some(referral))
        }
        loaded => (loaded.map_err(|error| explain(error, &addresses))?, None),
    };
    let mut node = mirror.node(name)?;
    node.log.is_running = true;
    node.log.interrupt = settings.stop.clone();
    node.log.origin = Some(Arc::new(SharedMirror { mirror: Mutex::new(mirror), client_file }));
    Ok(Fetched { node, referral })
}

/// The copy in memory, with the connection that keeps it up to date.
struct Mirror {
    fetcher: Fetcher<Memory>,
    asked_for_snapshot: Instant,
}

impl Mirror {
    fn load(name: &Path, client: Client, cluster_id: Option<String>) -> Result<Self, LiveError> {
        let (mut leader, session) = Leader::find(client, cluster_id)?;
        if leader.cluster_id.is_none() {
            leader.cluster_id = leader.introduce()?.ok();
        }
        let copy = Copy::empty(Memory::new(name.join(METADATA_PARTITION), LIMIT_BYTES), SEGMENT_BYTES);
        let mut fetcher = Fetcher::new(leader, session, copy, Box::new(drop));
        fetcher.catch_up()?;
        Ok(Self { fetcher, asked_for_snapshot: Instant::now() })
    }

    fn node(&self, name: &Path) -> Result<Node, ReadError> {
        let cluster_id = self.fetcher.leader.cluster_id.as_deref();
        let meta = cluster_id.map(|id| (META_PROPERTIES.to_owned(), meta_of_copy(id).into_bytes()));
        let node = Node::of_folders(Folder::in_memory(name.to_owned(), meta), self.fetcher.copy.store.folder())?;
        match cluster_id {
            Some(_) => Ok(node),
            None => Ok(Node { form: Form::Partition, disks: Vec::new(), ..node }),
        }
    }

    /// If nothing is new, the leader holds the request for a moment.
    fn update(&mut self) -> Result<Log, LiveError> {
        self.fetcher.copy_committed()?;
        let Copy { store, newest_snapshot: earlier, .. } = &self.fetcher.copy;
        let earlier = *earlier;
        let lacks_beginning = earlier.is_none() && store.log()?.start_offset() > Some(Offset::ZERO);
        let has_grown_long = store.bytes_since_snapshot > BYTES_BETWEEN_SNAPSHOTS;
        if lacks_beginning || has_grown_long && self.asked_for_snapshot.elapsed() > SNAPSHOT_INTERVAL {
            self.asked_for_snapshot = Instant::now();
            self.fetcher.catch_up()?;
            // Not to the new snapshot, since a follower has yet to read the records just before that.
            if let Some(earlier) = earlier.filter(|earlier| Some(*earlier) < self.fetcher.copy.newest_snapshot) {
                self.fetcher.copy.store.trim_to(earlier);
            }
        }
        self.fetcher.copy.store.log()
    }
}

struct SharedMirror {
    mirror: Mutex<Mirror>,
    client_file: Option<PathBuf>,
}

impl Origin for SharedMirror {
    fn latest(&self) -> Result<Log, ReadError> {
        let mut mirror = self.mirror.lock().unwrap_or_else(PoisonError::into_inner);
        mirror.update().map_err(|error| explain(error, mirror.fetcher.leader.client.bootstrap()))
    }

    fn client_file(&self) -> Option<&Path> {
        self.client_file.as_deref()
    }
}

impl fmt::Debug for SharedMirror {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a running cluster")
    }
}

/// Some of the usual advice is about `fetch` and its directory, which this user does not have.
fn explain(error: LiveError, controllers: &[Address]) -> ReadError {
    let hint = match &error {
        LiveError::Interrupted => return ReadError::Interrupted,
        LiveError::TooLarge { .. } | LiveError::NoMemory => {
            let fetch = CommandLine::kraftlog("fetch").option("--bootstrap-controller", words::join(controllers, ","));
            format!("copy the log to disk with `{}` and any --command-config, then read DIR", fetch.fixed("--into DIR"))
        }
        LiveError::Stalled { .. } | LiveError::NoSnapshot => {
            "a majority of the voters may be down; `kraftlog metadata-quorum describe --replication` shows them".into()
        }
        _ if error.suggests_another_history() => {
            "the cluster may have been rebuilt or restored; run the command again to read it as it is now".into()
        }
        _ => error.hint(),
    };
    ReadError::Cluster { problem: error.to_string(), hint, may_pass: error.may_pass() }
}

fn explain_referred(error: LiveError, referral: &Referral) -> ReadError {
    match error {
        LiveError::Peers(attempts) => ReadError::Cluster {
            problem: format!("{} is a broker, and the controllers that it names fail: {attempts}", referral.broker),
            hint: format!(
                "only a controller serves the log, and its port often has other rules than a broker's; {}",
                attempts.hint()
            ),
            may_pass: false,
        },
        other => explain(other, &referral.controllers),
    }
}
