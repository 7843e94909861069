//! Writes `meta.properties`, and reads the one that a directory has.

use std::io::ErrorKind;
use std::path::Path;

use crate::config::MetaProperties;
use crate::files::{ReadError, SourceFile};
use crate::log::names::META_PROPERTIES;
use crate::wire::{NodeId, Uuid};

/// The whole text of a KRaft node's `meta.properties`. It is ASCII, whatever the cluster id holds.
pub fn meta_properties(cluster_id: &str, node_id: NodeId, directory_id: impl Into<Option<Uuid>>) -> String {
    let cluster_id = escape(cluster_id);
    let directory_id = directory_id.into().map(|id| format!("directory.id={id}\n")).unwrap_or_default();
    format!("#\n#Written by kraftlog\ncluster.id={cluster_id}\n{directory_id}node.id={node_id}\nversion=1\n")
}

/// `None` if the directory is not formatted. The cluster id keeps trailing spaces, as it does in Kafka.
pub(super) fn read(directory: &str) -> Result<Option<MetaProperties>, ReadError> {
    let is_absent = |kind| matches!(kind, ErrorKind::NotFound | ErrorKind::NotADirectory);
    match SourceFile::open(&Path::new(directory).join(META_PROPERTIES)) {
        Err(ReadError::Io { source, .. }) if is_absent(source.kind()) => Ok(None),
        file => {
            let meta = MetaProperties::read(&file?)?;
            Ok(Some(MetaProperties { cluster_id: meta.exact_cluster_id(), ..meta }))
        }
    }
}

/// A value as `java.util.Properties` reads it back.
pub fn escape(value: &str) -> String {
    let mut escaped = String::new();
    for unit in value.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ (b'\\' | b' ' | b'=' | b':' | b'#' | b'!')) => escaped.extend(['\\', byte.into()]),
            Ok(byte) if byte.is_ascii_graphic() => escaped.push(byte.into()),
            _ => escaped.push_str(&format!("\\u{unit:04X}")),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Properties;

    #[test]
    fn any_cluster_id_reads_back() {
        for id in ["-dashed", " a b ", "x\nnode.id=9", "é😀\\u#!:=", ""] {
            let text = meta_properties(id, NodeId(3), Uuid::from_halves(1, 2));
            let properties = Properties::parse(text.as_bytes()).unwrap();
            assert!(text.is_ascii());
            assert_eq!(properties.property("cluster.id").unwrap().value, id);
            assert_eq!(properties.get("node.id"), Some("3"));
        }
    }
}
