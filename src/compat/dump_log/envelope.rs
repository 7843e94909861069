//! The numbers before a record's fields, which the metadata log and the remote log's metadata share.
//!
//! Each error is the message of Kafka's exception.

use super::complaint;
use crate::record::field::Layout;
use crate::record::schema::Kind;
use crate::wire::Reader;

const PREVIEW_FRAME: &str = "Could not deserialize metadata record with frame version 0. \
    Note that upgrades from the preview release of KRaft in 2.8 to newer versions are not supported.";

pub struct Envelope<'a> {
    pub key: i16,
    pub version: i16,
    body: Reader<'a>,
}

impl<'a> Envelope<'a> {
    #[inline(always)]
    pub fn open(value: &'a [u8]) -> Result<Self, String> {
        let mut body = Reader::new(value);
        match number(&mut body, "frame version")? {
            1 => {}
            0 => return Err(PREVIEW_FRAME.into()),
            frame => {
                let known = "only frame version 1 is supported";
                return Err(format!(
                    "Could not deserialize metadata record due to unknown frame version {frame}({known})"
                ));
            }
        }
        let (key, version) = (number(&mut body, "type")?, number(&mut body, "version")?);
        Ok(Self { key, version, body })
    }

    pub fn unknown_type(&self) -> String {
        format!("org.apache.kafka.common.errors.UnsupportedVersionException: Unknown metadata id {}", self.key)
    }

    /// Decodes the fields with `read`, which must use up the bytes. `kind` describes them.
    #[inline(always)]
    pub fn read<T, E>(
        mut self,
        kind: Kind,
        newest_version: i16,
        read: impl FnOnce(&mut Reader<'a>) -> Result<T, E>,
    ) -> Result<T, String> {
        let key = self.key;
        let malformed = || format!("Failed to deserialize record with type {key}");
        if complaint::of_rarities(kind, self.body.rest(), Layout::flexible(self.version), newest_version).is_some() {
            return Err(malformed());
        }
        let record = read(&mut self.body).map_err(|_| malformed())?;
        match self.body.rest().len() {
            0 => Ok(record),
            left => Err(format!("Found {left} byte(s) of garbage after {key}")),
        }
    }
}

#[inline(always)]
fn number(reader: &mut Reader<'_>, what: &str) -> Result<i16, String> {
    match reader.unsigned_varint().map(|number| number as i32) {
        Ok(number @ ..=0x7fff) => Ok(number as i16),
        Ok(_) => Err(format!("Value for {what} was too large.")),
        Err(_) => Err(format!("Error while reading {what}")),
    }
}
