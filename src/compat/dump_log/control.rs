//! The end of a control record's line.

use super::frame::Reason;
use crate::log::RawRecord;
use crate::record::Json;
use crate::record::control::{KRaftVersion, LeaderChange, SnapshotFooter, SnapshotHeader, Voters};
use crate::record::field::{Field, Layout};
use crate::wire::Reader;

pub fn print(record: &RawRecord<'_>, out: &mut Json) -> Result<(), Reason> {
    let mut key = Reader::new(record.key.unwrap_or_default());
    let (Ok(0..), Ok(kind)) = (key.i16(), key.i16()) else {
        return Err(format!("the control record at offset {} has a malformed key", record.offset));
    };
    let value = record.value_bytes();
    let printed = match kind {
        0 => marker("ABORT", value, out),
        1 => marker("COMMIT", value, out),
        2 => raft::<LeaderChange<'_>>(" LeaderChange: ", value, out),
        3 => raft::<SnapshotHeader<'_>>(" SnapshotHeader ", value, out),
        4 => raft::<SnapshotFooter<'_>>(" SnapshotFooter ", value, out),
        5 => raft::<KRaftVersion<'_>>(" KRaftVersion ", value, out),
        6 => raft::<Voters<'_>>(" KRaftVoters ", value, out),
        _ => {
            out.raw(&format!(" controlType: UNKNOWN({kind})"));
            Some(())
        }
    };
    printed.ok_or_else(|| format!("the control record at offset {} has a malformed value", record.offset))
}

fn marker(name: &str, value: &[u8], out: &mut Json) -> Option<()> {
    let mut reader = Reader::new(value);
    let (Ok(0..), Ok(coordinator_epoch)) = (reader.i16(), reader.i32()) else { return None };
    out.raw(" endTxnMarker: ");
    out.raw(name);
    out.raw(" coordinatorEpoch: ");
    out.integer(coordinator_epoch);
    Some(())
}

/// Kafka reads every one as version 0, and then prints it at the version that it states.
fn raft<'a, T: Field<'a>>(label: &str, value: &'a [u8], out: &mut Json) -> Option<()> {
    let record = T::read(&mut Reader::new(value), Layout::flexible(0)).ok()?;
    let stated = Reader::new(value).i16().ok()?;
    out.raw(label);
    record.json(out, Layout::flexible(stated));
    Some(())
}
