//! What Kafka's own recovery makes of a surveyed log, and which role the node starts in.

use super::{AtStart, Finding};
use crate::copies::Survey;
use crate::source::Disk;
use crate::wire::{NodeId, Offset};

impl Survey<'_> {
    /// Whether Kafka's recovery leaves the record at `offset` in the log.
    pub fn keeps(&self, offset: Offset) -> bool {
        self.cut.as_ref().is_none_or(|cut| offset < cut.offset)
    }

    /// Whether the cut spares later segments: Kafka recovers a segment without an index by itself, before the rest.
    pub fn cuts_one_segment(&self) -> bool {
        let Some((cut, folder)) = self.cut.as_ref().zip(self.node.partition.as_ref()) else { return false };
        let index = cut.file.with_extension("index");
        self.node.log.segments.last().is_some_and(|last| last.file.path != cut.file)
            && folder.files.iter().all(|file| file.path != index)
    }

    /// Adds the consequence of a fault that Kafka's recovery [does not keep](Self::keeps).
    pub fn past_the_cut(&self, finding: Finding) -> Finding {
        match self.cut.as_ref().filter(|_| !self.cuts_one_segment()) {
            Some(cut) => finding.predict(AtStart::Loses, format!("this goes with the cut at offset {}", cut.offset)),
            None => finding.unsure("it depends on what Kafka makes of the earlier damage"),
        }
    }

    /// Whether the node is known to be no controller. Brokers survive records that stop a controller.
    pub fn is_only_broker(&self) -> bool {
        match self.settings() {
            Some(settings) => settings.is_broker() && !settings.is_controller(),
            None => {
                self.node.disks.iter().any(is_used_by_broker)
                    && !self.voters().contains(&self.node.id().unwrap_or(NodeId(-1)))
            }
        }
    }
}

/// Only a broker's log manager writes these files.
pub fn is_used_by_broker(disk: &Disk) -> bool {
    disk.folder.files.iter().any(|file| file.name().ends_with("-offset-checkpoint"))
}
