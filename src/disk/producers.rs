//! A partition's producer snapshot (`.snapshot`): the producers that had written to it up to some offset.

use crate::record::field::{Field, Layout};
use crate::record::message::message;
use crate::wire::{PartitionOffset, Reader};

message! {
    struct Producer {
        id: i64;
        epoch: i16;
        last_sequence: i32;
        last_offset: i64;
        offset_delta: i32;
        timestamp: i64;
        coordinator_epoch: i32;
        current_txn_first_offset: i64;
    }

    struct Snapshot {
        version: i16;
        crc: i32;
        producers: Vec<Producer<'a>>;
    }
}

/// The offset up to which the snapshot with this name reaches.
pub fn snapshot_offset_in(name: &str) -> Option<PartitionOffset> {
    name.strip_suffix(".snapshot")?.parse().ok()
}

/// The complaints begin as Kafka's do, since `dump-log` prints them.
pub fn decode_snapshot(bytes: &[u8]) -> Result<Snapshot<'_>, String> {
    const CRC_COVERS_FROM: usize = 6;
    let invalid = |reason: String| format!("Snapshot failed schema validation: {reason}");
    if let Some(version) = Reader::new(bytes).i16().ok().filter(|version| *version != 1) {
        return Err(invalid(format!("Snapshot contained an unknown file version {version}")));
    }
    let layout = Layout { version: 0, flexible: false };
    let snapshot = Snapshot::read(&mut Reader::new(bytes), layout).map_err(|error| invalid(error.to_string()))?;
    let (stored, computed) = (snapshot.crc as u32, crc32c::crc32c(&bytes[CRC_COVERS_FROM..]));
    if stored != computed {
        let values = format!("Stored crc: {stored}. Computed crc: {computed}");
        return Err(format!("Snapshot is corrupt (CRC is no longer valid). {values}"));
    }
    Ok(snapshot)
}
