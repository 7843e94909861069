//! `--cluster-metadata-decoder`. A record that cannot be decoded is part of the output, in Kafka's words.

use super::complaint;
use crate::record::field::Layout;
use crate::record::schema::Kind;
use crate::record::{Json, Record, RecordType, Versioned};
use crate::wire::Reader;

const PREVIEW_FRAME: &str = "Could not deserialize metadata record with frame version 0. \
    Note that upgrades from the preview release of KRaft in 2.8 to newer versions are not supported.";

#[inline]
pub fn print(offset: i64, value: &[u8], out: &mut Json) {
    if let Err(reason) = print_decoded(value, out) {
        out.raw(&format!("Error at {offset}, skipping. {reason}"));
    }
}

/// Unlike [`Versioned::decode_data`], Kafka knows no retired record, and reads a flat record of a newer version.
#[inline]
fn print_decoded(value: &[u8], out: &mut Json) -> Result<(), String> {
    let mut reader = Reader::new(value);
    match number(&mut reader, "frame version")? {
        1 => {}
        0 => return Err(PREVIEW_FRAME.into()),
        frame => {
            let known = "only frame version 1 is supported";
            return Err(format!("Could not deserialize metadata record due to unknown frame version {frame}({known})"));
        }
    }
    let (key, version) = (number(&mut reader, "type")?, number(&mut reader, "version")?);
    let record_type = RecordType::from_data_key(key as u32).filter(|known| !known.is_obsolete()).ok_or_else(|| {
        format!("org.apache.kafka.common.errors.UnsupportedVersionException: Unknown metadata id {key}")
    })?;
    let malformed = || format!("Failed to deserialize record with type {key}");
    let (kind, newest) = (Kind::Struct(record_type.fields()), record_type.newest_version());
    if complaint::of_rarities(kind, reader.rest(), Layout::flexible(version), newest).is_some() {
        return Err(malformed());
    }
    let record = Record::read_body(record_type, version, &mut reader).map_err(|_| malformed())?;
    if !reader.rest().is_empty() {
        return Err(format!("Found {} byte(s) of garbage after {key}", reader.rest().len()));
    }
    out.raw("{");
    Versioned::new(record, version).payload_json(out);
    out.raw("}");
    Ok(())
}

#[inline(always)]
fn number(reader: &mut Reader<'_>, what: &str) -> Result<i16, String> {
    match reader.unsigned_varint().map(|number| number as i32) {
        Ok(number @ ..=0x7fff) => Ok(number as i16),
        Ok(_) => Err(format!("Value for {what} was too large.")),
        Err(_) => Err(format!("Error while reading {what}")),
    }
}
