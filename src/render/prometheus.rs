//! Prometheus's text format, as a node exporter's textfile collector reads it.

use std::fmt::Display;
use std::io::{self, Write};

use super::text::escape;
use crate::wire::NodeId;
use crate::words;

pub type Labels = Vec<(&'static str, String)>;

/// What different commands' gauges of one node are joined on. Prometheus takes an empty label for a missing one.
pub fn node_labels(cluster_id: Option<&str>, node_id: Option<NodeId>) -> Labels {
    vec![
        ("cluster_id", cluster_id.unwrap_or_default().to_owned()),
        ("node_id", node_id.map(|id| id.to_string()).unwrap_or_default()),
    ]
}

/// Writes `kraftlog_<name>` with one line for each sample.
pub fn write_gauge<V: Display>(
    out: &mut dyn Write,
    name: &str,
    help: &str,
    samples: impl IntoIterator<Item = (Labels, V)>,
) -> io::Result<()> {
    writeln!(out, "# HELP kraftlog_{name} {help}\n# TYPE kraftlog_{name} gauge")?;
    for (labels, value) in samples {
        let quoted = |text: &str| escape(text).replace('\\', "\\\\").replace('"', "\\\"");
        match words::join(labels.iter().map(|(key, text)| format!("{key}=\"{}\"", quoted(text))), ",") {
            labels if labels.is_empty() => writeln!(out, "kraftlog_{name} {value}")?,
            labels => writeln!(out, "kraftlog_{name}{{{labels}}} {value}")?,
        }
    }
    Ok(())
}
