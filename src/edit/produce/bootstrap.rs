//! The records with which a cluster's first leader begins the log.

use crate::config::ServerConfig;
use crate::edit::error::{EditError, Result, refuse};
use crate::record::codes::BROKER_CONFIG;
use crate::record::metadata::{BeginTransaction, Config, EndTransaction};
use crate::record::{MetadataVersion, Record, Versioned};
use crate::source::Node;
use crate::state::{Focus, Image, MIN_ISR, restore};

const HINT: &str = "format the node again, or begin the input with a FeatureLevel row for metadata.version";

/// What formatting chose. As in Kafka 4.4, records in the all-zero checkpoint win over `bootstrap.checkpoint`.
pub fn state(node: &Node) -> Result<Option<Image>> {
    for checkpoint in node.log.zero_checkpoint.clone().into_iter().chain(node.bootstrap_checkpoint()?) {
        let (image, problems) = restore(&checkpoint, &Focus::default())?;
        if let Some(problem) = problems.first.first() {
            return refuse(format!("the bootstrap records cannot be read: {problem}"), HINT);
        } else if image.metadata_version().is_some() {
            return Ok(Some(image));
        }
    }
    Ok(None)
}

pub fn records(node: &Node, warnings: &mut Vec<String>) -> Result<Vec<Versioned<'static>>> {
    let Some(image) = state(node)? else {
        return refuse(format!("{} has an empty log, and no bootstrap records to begin it with", node.label()), HINT);
    };
    let mut records: Vec<_> = image.records().map(Versioned::into_owned).collect();
    if image.has_elr() && image.config(BROKER_CONFIG, "", MIN_ISR).is_none() {
        let configured = node.config.as_ref().map(configured_min_isr).transpose()?.flatten();
        if configured.is_none() {
            warnings.push(format!(
                "the cluster's {MIN_ISR} is stored as 1, which overrides every server.properties; for another value, \
                 give as SOURCE a server.properties that sets it, or add a Config row"
            ));
        }
        let value = Some(configured.unwrap_or(1).to_string().into());
        let config = Config { resource_type: BROKER_CONFIG, name: MIN_ISR.into(), value, ..Default::default() };
        records.push(Versioned::new(Record::Config(config), 0));
    }
    if image.metadata_version() >= Some(MetadataVersion::TRANSACTIONS) {
        let begin = BeginTransaction { name: Some("Bootstrap records".into()), ..Default::default() };
        records.insert(0, Versioned::new(Record::BeginTransaction(begin), 0));
        records.push(Versioned::new(Record::EndTransaction(EndTransaction::default()), 0));
    }
    Ok(records)
}

/// With ELR on, the first leader stores its own value as the cluster's.
pub fn configured_min_isr(config: &ServerConfig) -> Result<Option<i32>> {
    let unusable = |reason: String| {
        let hint = format!("give a server.properties in which {MIN_ISR} is a plain number");
        EditError::refused(format!("{}: {reason}", config.path.display()), hint)
    };
    let text = config.value(MIN_ISR).map_err(|unknown| unusable(unknown.to_string()))?;
    let parse = |text: &str| {
        let count = text.parse::<i32>().ok().filter(|count| *count > 0);
        count.ok_or_else(|| unusable(format!("{MIN_ISR} must be a whole number from 1 up")))
    };
    text.map(parse).transpose()
}
