//! Signs on a broker's disks that the metadata was once further on.

use super::scene::{Broker, Scene, is_served};
use crate::check::{Code, Finding, Severity};
use crate::words::{self, Sample};

pub fn check(scene: &Scene<'_>, broker: &Broker<'_>, findings: &mut Vec<Finding>) {
    let mut later_epochs = Sample::default();
    let mut highest_producer = None;
    for (set, replica) in scene.replicas_of(broker).filter(|(_, replica)| is_served(replica)) {
        let (Some(partition), Some(log)) = (scene.partition(set), &replica.folder.log) else { continue };
        let known = partition.leader_epoch();
        if let Some(epoch) = log.highest_epoch.filter(|epoch| *epoch > known) {
            later_epochs.add(|| format!("{partition} (epoch {epoch}, but {known} in the metadata)"));
        }
        highest_producer = highest_producer.max(log.highest_producer_id.map(|id| (id, replica.folder.name())));
    }
    let hint = || {
        format!(
            "do not start the brokers. `{}` brings the metadata level with the disks; add every other broker's",
            scene.commands.recover_quorum()
        )
    };
    if later_epochs.count > 0 {
        let partitions = words::count(later_epochs.count, "partition");
        let message =
            format!("the disks have a higher leader epoch than the metadata, in {partitions}: {later_epochs}");
        let text = "Kafka uses those epochs again, so followers may cut their logs or never rejoin, and groups stall";
        findings.push(Finding::new(Code::MetadataBehindDisks, message).unsure(text).hint(hint()));
    }
    let next_id = scene.image.producer_ids.as_ref().map(|block| block.next_producer_id).filter(|next| *next > 0);
    if let Some((id, folder)) = highest_producer.filter(|(id, _)| *id >= next_id.unwrap_or(0)) {
        let (handed_out, severity) = match next_id {
            Some(next) => (format!("only those below {next}"), Severity::Error),
            // The messages may have been brought from elsewhere, long after their producers were forgotten.
            None => ("none".into(), Severity::Warning),
        };
        let message =
            format!("{folder} has messages of producer id {id}, but the metadata has handed out {handed_out}");
        let text = "Kafka hands out those ids again, and can acknowledge new writes but drop them as duplicates";
        findings.push(Finding::new(Code::MetadataBehindDisks, message).severity(severity).unsure(text).hint(hint()));
    }
}
