//! The lines of a batch and of its records.

use super::any_batch::AnyBatch;
use super::frame::{Reason, advance_sequence, last_offset};
use super::legacy::Message;
use super::records::{self, DataRecord};
use super::{Decoder, Options, control, coordinator, metadata, remote};
use crate::log::batch::{Batch, HEADER_BYTES};
use crate::log::batch::{DELETE_HORIZON, LOG_APPEND_TIME, TRANSACTIONAL};
use crate::log::codec::Codec;
use crate::record::Json;
use crate::wire::lossy_text;

/// The offsets of the records printed so far.
#[derive(Debug, Default)]
pub struct Run {
    pub first: Option<i64>,
    pub last: i64,
    pub gaps: Vec<(i64, i64)>,
}

impl Run {
    #[inline]
    fn see(&mut self, offset: i64) {
        match self.first {
            None => self.first = Some(offset),
            Some(_) if offset != self.last.wrapping_add(1) => self.gaps.push((self.last, offset)),
            Some(_) => {}
        }
        self.last = offset;
    }
}

pub struct Printer<'a> {
    options: &'a Options,
    pub out: Json,
    pub run: Run,
}

/// What batches of every magic have in common.
struct Summary {
    position: u64,
    timestamp_label: &'static str,
    timestamp: i64,
    size: usize,
    magic: i8,
    codec: Codec,
    crc: u32,
    is_valid: bool,
}

impl<'a> Printer<'a> {
    /// Appends to `buffer`.
    pub fn new(options: &'a Options, buffer: Vec<u8>) -> Self {
        let mut out = Json::like_kafka();
        out.bytes = buffer;
        Self { options, out, run: Run::default() }
    }

    /// After an error, the output ends where Kafka's does.
    pub fn print(&mut self, bytes: &[u8], size: usize, position: u64) -> Result<(), Reason> {
        match AnyBatch::new(bytes, size)? {
            AnyBatch::Current { batch, size } => self.batch(&batch, size, position),
            AnyBatch::Legacy(message) => self.legacy(&message, size, position),
        }
    }

    #[inline]
    fn number(&mut self, label: &str, number: impl Into<i64>) {
        self.out.raw(label);
        self.out.integer(number);
    }

    #[inline]
    fn flag(&mut self, label: &str, flag: bool) {
        self.out.raw(label);
        self.out.boolean(flag);
    }

    fn batch(&mut self, batch: &Batch<'_>, size: usize, position: u64) -> Result<(), Reason> {
        let (attributes, delta, base_sequence) = (batch.attributes(), batch.last_offset_delta(), batch.base_sequence());
        self.number("baseOffset: ", batch.base_offset);
        self.number(" lastOffset: ", last_offset(batch));
        self.number(" count: ", batch.count());
        self.number(" baseSequence: ", base_sequence);
        self.number(" lastSequence: ", if base_sequence == -1 { -1 } else { advance_sequence(base_sequence, delta) });
        self.number(" producerId: ", batch.producer_id());
        self.number(" producerEpoch: ", batch.producer_epoch());
        self.number(" partitionLeaderEpoch: ", batch.epoch());
        self.flag(" isTransactional: ", attributes & TRANSACTIONAL != 0);
        self.flag(" isControl: ", batch.is_control());
        if attributes & DELETE_HORIZON == 0 {
            self.out.raw(" deleteHorizonMs: OptionalLong.empty");
        } else {
            self.number(" deleteHorizonMs: OptionalLong[", batch.base_timestamp());
            self.out.raw("]");
        }
        let timestamp_label = timestamp_label(attributes & LOG_APPEND_TIME != 0);
        self.summary(&Summary {
            position,
            timestamp_label,
            timestamp: batch.max_timestamp().0,
            size,
            magic: batch.magic() as i8,
            codec: batch.codec().map_err(|error| error.to_string())?,
            crc: batch.crc(),
            is_valid: size >= HEADER_BYTES && batch.crc_matches(),
        });
        if !self.options.is_deep {
            return Ok(());
        }
        records::for_each(batch, size, |record| self.record(record, timestamp_label))
    }

    fn summary(&mut self, summary: &Summary) {
        self.number(" position: ", summary.position as i64);
        self.number(summary.timestamp_label, summary.timestamp);
        self.number(" size: ", summary.size as i64);
        self.number(" magic: ", summary.magic);
        self.out.raw(" compresscodec: ");
        self.out.raw(summary.codec.name());
        self.number(" crc: ", summary.crc);
        self.flag(" isvalid: ", summary.is_valid);
        self.out.raw("\n");
    }

    #[inline]
    fn record(&mut self, record: &DataRecord<'_>, timestamp_label: &str) -> Result<(), Reason> {
        let raw = &record.raw;
        self.run.see(raw.offset.0);
        if !self.options.skips_record_metadata {
            let size = |bytes: Option<&[u8]>| bytes.map_or(-1, |bytes| bytes.len() as i64);
            self.number("| offset: ", raw.offset);
            self.number(timestamp_label, record.timestamp);
            self.number(" keySize: ", size(raw.key));
            self.number(" valueSize: ", size(raw.value));
            self.number(" sequence: ", record.sequence);
            self.header_keys(raw.headers);
            if raw.is_control {
                control::print(raw, &mut self.out)?;
            }
        }
        if !raw.is_control
            && let Some(decoder) = self.options.decoder
        {
            self.contents(decoder, raw.offset.0, raw.key, raw.value)?;
        }
        self.out.raw("\n");
        Ok(())
    }

    #[inline]
    fn header_keys(&mut self, headers: &[u8]) {
        if headers == [0] {
            return self.out.raw(" headerKeys: []");
        }
        self.out.raw(" headerKeys: [");
        // The headers were checked when the record was read.
        let _ = records::for_each_header_key(headers, |key| {
            self.out.raw(&lossy_text(key));
            self.out.raw(",");
        });
        self.out.close(b']');
    }

    fn legacy(&mut self, wrapper: &Message<'_>, size: usize, position: u64) -> Result<(), Reason> {
        self.number("offset: ", wrapper.offset);
        let timestamp_label = match wrapper.magic {
            0 => " NoTimestampType: ",
            1 => timestamp_label(wrapper.is_log_append_time()),
            magic => return Err(format!("a batch has magic {magic}")),
        };
        let (timestamp, magic, codec, crc) = (wrapper.timestamp, wrapper.magic, wrapper.codec()?, wrapper.crc);
        let is_valid = wrapper.is_valid();
        self.summary(&Summary { position, timestamp_label, timestamp, size, magic, codec, crc, is_valid });
        if !self.options.is_deep {
            return Ok(());
        }
        wrapper.for_each(|message| self.message(message, timestamp_label))
    }

    fn message(&mut self, message: &Message<'_>, timestamp_label: &str) -> Result<(), Reason> {
        self.run.see(message.offset);
        if !self.options.skips_record_metadata {
            let (key_size, value_size) = message.sizes()?;
            self.number("| offset: ", message.offset);
            self.number(timestamp_label, message.timestamp);
            self.number(" keySize: ", key_size);
            self.number(" valueSize: ", value_size);
            self.flag(" isValid: ", message.is_valid());
            self.number(" crc: ", message.crc);
        }
        if let Some(decoder) = self.options.decoder {
            self.contents(decoder, message.offset, message.key()?, message.value()?)?;
        }
        self.out.raw("\n");
        Ok(())
    }

    #[inline]
    fn contents(
        &mut self,
        decoder: Decoder,
        offset: i64,
        key: Option<&[u8]>,
        value: Option<&[u8]>,
    ) -> Result<(), Reason> {
        if key.is_none() && matches!(decoder, Decoder::Offsets | Decoder::TransactionLog | Decoder::ShareGroupState) {
            return Err(format!("the record at offset {offset} has no key, so it is not a coordinator's"));
        }
        let out = &mut self.out;
        if self.options.skips_record_metadata && (decoder != Decoder::Text || key.or(value).is_some()) {
            out.raw("|");
        }
        match decoder {
            Decoder::ClusterMetadata => {
                out.raw(" payload: ");
                metadata::print(offset, value.unwrap_or_default(), out);
            }
            Decoder::Offsets => coordinator::print(coordinator::GROUPS, offset, key.unwrap_or_default(), value, out),
            Decoder::TransactionLog => {
                coordinator::print(coordinator::TRANSACTIONS, offset, key.unwrap_or_default(), value, out);
            }
            Decoder::ShareGroupState => {
                coordinator::print(coordinator::SHARES, offset, key.unwrap_or_default(), value, out);
            }
            Decoder::RemoteLogMetadata => {
                out.raw(" payload: ");
                remote::print(offset, value, out);
            }
            Decoder::Text => {
                for (label, bytes) in [(" key: ", key), (" payload: ", value)] {
                    if let Some(bytes) = bytes {
                        out.raw(label);
                        out.raw(&lossy_text(bytes));
                    }
                }
            }
        }
        Ok(())
    }
}

fn timestamp_label(is_log_append_time: bool) -> &'static str {
    if is_log_append_time { " LogAppendTime: " } else { " CreateTime: " }
}
