//! `meta.properties`: whose directory this is.

use super::Properties;
use crate::files::{ReadError, SourceFile};
use crate::wire::{NodeId, Uuid};

#[derive(Debug, Clone)]
pub struct MetaProperties {
    /// 0 in ZooKeeper mode, 1 in KRaft mode.
    pub version: u8,
    /// Any string; Kafka stopped insisting on a UUID in 3.9. Trimmed, so that a stray space parts no node from its disks.
    pub cluster_id: Option<String>,
    pub node_id: Option<NodeId>,
    /// Written since 3.7.
    pub directory_id: Option<Uuid>,
    pub properties: Properties,
}

impl MetaProperties {
    pub fn read(file: &SourceFile) -> Result<Self, ReadError> {
        let properties = Properties::read(file)?;
        let invalid = |key: &str, wanted: &str| {
            let found = properties.get(key).map_or("missing".into(), |value| format!("'{value}'"));
            ReadError::malformed(&file.path, format!("{key} must be {wanted}, but is {found}"))
        };
        let (version, id_key) = match properties.get("version") {
            None | Some("0") => (0, "broker.id"),
            Some("1") => (1, "node.id"),
            Some(_) => return Err(invalid("version", "0 or 1")),
        };
        let node_id =
            properties.get(id_key).map(|id| id.parse().map_err(|_| invalid(id_key, "a number"))).transpose()?;
        let cluster_id = properties.get("cluster.id").map(str::to_owned);
        let directory_id =
            properties.get("directory.id").map(|id| Uuid::parse(id).ok_or_else(|| invalid("directory.id", "a UUID")));
        let directory_id = directory_id.transpose()?;
        match (version, node_id, &cluster_id) {
            (1, None, _) => Err(invalid(id_key, "a number")),
            (1, _, None) => Err(invalid("cluster.id", "set")),
            _ => Ok(Self { version, cluster_id, node_id, directory_id, properties }),
        }
    }

    /// The cluster id as Kafka reads it, with any space or carriage return at its ends. Write and send only this one.
    pub fn exact_cluster_id(&self) -> Option<String> {
        self.properties.property("cluster.id").map(|property| property.value.clone())
    }
}
