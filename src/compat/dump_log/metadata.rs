//! `--cluster-metadata-decoder`. A record that cannot be decoded is part of the output, in Kafka's words.

use super::envelope::Envelope;
use crate::record::schema::Kind;
use crate::record::{Json, Record, RecordType, Versioned};

#[inline]
pub fn print(offset: i64, value: &[u8], out: &mut Json) {
    if let Err(reason) = print_decoded(value, out) {
        out.raw(&format!("Error at {offset}, skipping. {reason}"));
    }
}

/// Unlike [`Versioned::decode_data`], Kafka knows no retired record, and reads a flat record of a newer version.
#[inline]
fn print_decoded(value: &[u8], out: &mut Json) -> Result<(), String> {
    let envelope = Envelope::open(value)?;
    let known = RecordType::from_data_key(envelope.key as u32).filter(|known| !known.is_obsolete());
    let (record_type, version) = (known.ok_or_else(|| envelope.unknown_type())?, envelope.version);
    let (kind, newest) = (Kind::Struct(record_type.fields()), record_type.newest_version());
    let record = envelope.read(kind, newest, |body| Record::read_body(record_type, version, body))?;
    out.raw("{");
    Versioned::new(record, version).payload_json(out);
    out.raw("}");
    Ok(())
}
