//! Prometheus's text format, as a node exporter's textfile collector reads it.

use std::fmt::Display;
use std::io::{self, Write};

use super::text::escape;
use crate::words;

pub type Labels = Vec<(&'static str, String)>;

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
