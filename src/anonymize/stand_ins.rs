//! The stand-in for each sort of name.

use std::collections::{BTreeMap, HashMap};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::path::{Path, PathBuf};

use super::cipher::Cipher;
use super::vocabulary::is_kafkas;
use crate::disk::{CLEAN_SHUTDOWN, CheckpointFile, FolderKind, FolderName};
use crate::log::names::{LogFile, METADATA_PARTITION, is_metadata};
use crate::wire::Uuid;
use crate::words;

/// Kafka and kraftlog treat these topics in a way of their own.
const INTERNAL_TOPICS: [&str; 5] =
    ["__cluster_metadata", "__consumer_offsets", "__remote_log_metadata", "__share_group_state", "__transaction_state"];
/// Kafka or the file system gives these names.
const FIXED_FOLDERS: [&str; 4] = [METADATA_PARTITION, "lost+found", "tmp", "kafka-logs"];
const FILE_ENDINGS: [&str; 10] =
    ["log", "index", "timeindex", "txnindex", "snapshot", "checkpoint", "part", "deleted", "tmp", "gz"];

/// Each has a cipher of its own, so that a guess at a path such as `/var/lib/kafka` gives no topic away.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    Topic,
    Group,
    TransactionalId,
    User,
    Client,
    Host,
    Rack,
    Path,
    Text,
}

impl Sort {
    /// It goes into the cipher, so another name would give other stand-ins for the same key.
    pub fn name(self) -> &'static str {
        match self {
            Self::Topic => "topic",
            Self::Group => "group",
            Self::TransactionalId => "transactional-id",
            Self::User => "user",
            Self::Client => "client",
            Self::Host => "host",
            Self::Rack => "rack",
            Self::Path => "path",
            Self::Text => "text",
        }
    }
}

pub struct StandIns {
    cipher: Cipher,
    /// Each name so far, with its stand-in.
    given: BTreeMap<Sort, HashMap<String, String>>,
}

impl StandIns {
    pub(super) fn new(cipher: Cipher) -> Self {
        Self { cipher, given: BTreeMap::new() }
    }

    /// The names that have been replaced, each before its stand-in.
    pub(super) fn replaced(&self) -> impl Iterator<Item = (Sort, &String, &String)> {
        let all = self.given.iter().flat_map(|(sort, names)| names.iter().map(|(name, new)| (*sort, name, new)));
        all.filter(|(_, name, stand_in)| name != stand_in)
    }

    pub(super) fn of(&mut self, sort: Sort, name: &str) -> String {
        let given = self.given.entry(sort).or_default();
        if let Some(stand_in) = given.get(name) {
            return stand_in.clone();
        }
        let cipher = self.cipher.derive(sort.name().as_bytes());
        let stand_in = match sort {
            Sort::Topic => cipher.text(name, &INTERNAL_TOPICS),
            Sort::Host => host(cipher, name),
            Sort::User if name == "ANONYMOUS" => name.to_owned(),
            Sort::Path if FIXED_FOLDERS.contains(&name) => name.to_owned(),
            _ => cipher.text(name, &[]),
        };
        given.insert(name.to_owned(), stand_in.clone());
        stand_in
    }

    /// For text that is often Kafka's own, such as the name of a feature or a listener.
    pub(super) fn unless_kafkas(&mut self, text: &str) -> String {
        if is_kafkas(text) { text.to_owned() } else { self.of(Sort::Text, text) }
    }

    /// Such as `User:alice`.
    pub(super) fn principal(&mut self, text: &str) -> String {
        // A comma between two users is a common mistake, which `check` names.
        const NEXT_USER: &str = ",User:";
        let Some((kind, names)) = text.split_once(':') else { return self.of(Sort::User, text) };
        let names = words::join(names.split(NEXT_USER).map(|name| self.of(Sort::User, name)), NEXT_USER);
        format!("{}:{names}", self.unless_kafkas(kind))
    }

    /// A random id stays, as the ids of topics do. But any text can be a cluster's id.
    pub(super) fn cluster_id(&mut self, text: &str) -> String {
        let is_random = |id: Uuid| {
            let bytes = id.to_bytes();
            // The marks of a version 4 UUID.
            id.to_string() == text.trim() && bytes[6] >> 4 == 4 && bytes[8] >> 6 == 2
        };
        if Uuid::parse(text.trim()).is_some_and(is_random) { text.to_owned() } else { self.of(Sort::Text, text) }
    }

    /// Part by part, so that a relative path still fits an absolute one.
    pub(super) fn path_text(&mut self, path: &str) -> String {
        words::join(path.split('/').map(|part| self.of(Sort::Path, part)), "/")
    }

    pub fn path(&mut self, path: &Path) -> PathBuf {
        self.path_text(&path.to_string_lossy()).into()
    }

    /// For a folder in a log directory.
    pub fn folder(&mut self, name: &str) -> String {
        let Some(FolderName { topic, kind, .. }) = FolderName::parse(name) else { return self.of(Sort::Path, name) };
        let (stand_in, rest) = (self.of(Sort::Topic, topic), &name[topic.len()..]);
        let Some((number, mark)) = rest.split_once('.').filter(|_| kind != FolderKind::Live) else {
            return format!("{stand_in}{rest}");
        };
        // Kafka puts a random id of 32 hex digits here.
        let id = &mark[..mark.len() - kind.name().len()];
        let is_random = id.len() == 33 && id.bytes().take(32).all(|byte| byte.is_ascii_hexdigit());
        let id = if is_random { id.to_owned() } else { self.of(Sort::Path, id) };
        format!("{stand_in}{number}.{id}{}", kind.name())
    }

    /// For a file of a node. Its offset and its ending stay, since Kafka goes by those.
    pub(super) fn file_name(&mut self, name: &str) -> String {
        const OFFSET_DIGITS: usize = 20;
        let is_checkpoint = CheckpointFile::ALL.iter().any(|kind| kind.name() == name);
        let is_fixed_name = is_metadata(name) && LogFile::parse_loosely(name).is_none();
        if is_checkpoint || is_fixed_name || name == CLEAN_SHUTDOWN {
            return name.to_owned();
        }
        let is_offset =
            |part: &str| part.len() >= OFFSET_DIGITS && part.bytes().all(|it| matches!(it, b'0'..=b'9' | b'-'));
        let parts = name.split('.').map(|part| match is_offset(part) || FILE_ENDINGS.contains(&part) {
            true => part.to_owned(),
            false => self.of(Sort::Path, part),
        });
        words::join(parts, ".")
    }

    /// It shows when a secret changed, and nothing else. Unlike a stand-in, it cannot be undone.
    pub(super) fn secret(&self, text: &str) -> String {
        const BYTES: usize = 8;
        let digits: String = self.secret_bytes(text.as_bytes()).take(BYTES).map(|byte| format!("{byte:02x}")).collect();
        format!("removed-{digits}")
    }

    pub(super) fn secret_bytes(&self, secret: &[u8]) -> impl Iterator<Item = u8> + use<> {
        self.cipher.derive(b"secret").fingerprint(secret)
    }
}

/// A name, an IP address, or a subnet such as `10.0.0.0/8`.
fn host(cipher: Cipher, text: &str) -> String {
    if text == "localhost" {
        return text.to_owned();
    }
    let (address, length) = match text.split_once('/').map(|(network, length)| (network, length.parse::<u8>())) {
        Some((network, Ok(length))) => (network, Some(length)),
        _ => (text, None),
    };
    let Ok(parsed) = address.parse() else { return cipher.text(text, &[]) };
    let stand_in = match length {
        Some(length) => network_of(cipher.address(parsed), length.into()),
        None => cipher.address(parsed),
    };
    let written = match stand_in {
        _ if stand_in == parsed => address.to_owned(),
        // Kafka compares an ACL's host as text, and Java writes out every group.
        IpAddr::V6(v6) if !address.contains("::") => words::join(v6.segments().map(|group| format!("{group:x}")), ":"),
        _ => stand_in.to_string(),
    };
    length.map_or(written.clone(), |length| format!("{written}/{length}"))
}

fn network_of(address: IpAddr, length: u32) -> IpAddr {
    match address {
        IpAddr::V4(v4) => Ipv4Addr::from_bits(v4.to_bits() & !u32::MAX.unbounded_shr(length)).into(),
        IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() & !u128::MAX.unbounded_shr(length)).into(),
    }
}
