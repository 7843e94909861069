//! The JSON that kafka-reassign-partitions.sh reads.

use std::io::{self, Write};

use super::Changes;
use super::remarks::{Remark, Remarks};
use crate::record::{Json, Secrets};
use crate::state::Partition;

pub fn write(changes: &Changes<'_>, out: &mut dyn Write) -> io::Result<Remarks> {
    let mut remarks = changes.remarks.clone();
    for planned in changes.moves.iter().filter(|it| it.present.is_some_and(|present| present.is_reassigning())) {
        remarks.add(Remark::CancelFirst, planned.goal);
    }
    out.write_all(document(changes.moves.iter().map(|it| it.goal)).as_bytes())?;
    Ok(remarks)
}

/// It has a line for each partition, so that one is easy to take out.
pub(super) fn document<'a>(partitions: impl IntoIterator<Item = Partition<'a>>) -> String {
    let mut json = Json::new(Secrets::Hide);
    json.raw(r#"{"version":1,"partitions":["#);
    for (index, partition) in partitions.into_iter().enumerate() {
        json.raw(if index == 0 { "\n" } else { ",\n" });
        json.raw(r#"  {"topic":"#);
        json.string(partition.topic_name());
        json.raw(r#","partition":"#);
        json.integer(partition.index());
        json.raw(r#","replicas":"#);
        json.array(partition.target_replicas(), |json, id| json.integer(id));
        json.raw("}");
    }
    json.raw("\n]}\n");
    json.into_string()
}
