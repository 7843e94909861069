//! Writes a history as the rows that `kraftlog produce` takes.

use std::fmt::Arguments;
use std::io::{self, BufWriter, Write};

/// As many as Kafka puts into one batch.
const RECORDS_PER_BATCH: u64 = 10_000;

/// `add!(rows, "TOPIC", r#""name":"{name}""#)` adds a record with these fields to the current batch.
macro_rules! add {
    ($rows:expr, $record:literal, $($fields:tt)+) => { $rows.add($record, format_args!($($fields)+))? };
}

pub(crate) use add;

pub struct Rows {
    out: BufWriter<Box<dyn Write>>,
    offset: u64,
    base_offset: u64,
    pub epoch: u32,
    pub time: u64,
}

impl Rows {
    pub fn new(out: impl Write + 'static) -> Self {
        let out = BufWriter::with_capacity(1 << 20, Box::new(out) as Box<dyn Write>);
        Self { out, offset: 0, base_offset: 0, epoch: 1, time: 1_790_000_000_000 }
    }

    /// The offset of the next record.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn add(&mut self, record: &str, fields: Arguments<'_>) -> io::Result<()> {
        if self.offset - self.base_offset == RECORDS_PER_BATCH {
            self.end_batch();
        }
        let Self { out, offset, base_offset, epoch, time } = self;
        write!(out, r#"{{"offset":{offset},"baseOffset":{base_offset},"epoch":{epoch},"timestamp":{time},"#)?;
        *offset += 1;
        writeln!(out, r#""type":"{record}","data":{{{fields}}}}}"#)
    }

    /// The next batch comes a millisecond later.
    pub fn end_batch(&mut self) {
        self.end_batch_after(1);
    }

    pub fn end_batch_after(&mut self, milliseconds: u64) {
        if self.offset > self.base_offset {
            self.time += milliseconds;
        }
        self.base_offset = self.offset;
    }

    pub fn set_level(&mut self, level: i16) -> io::Result<()> {
        add!(self, "FEATURE_LEVEL_RECORD", r#""name":"metadata.version","featureLevel":{level}"#);
        self.end_batch();
        Ok(())
    }

    /// Registers a broker that supports the levels up to `level`.
    pub fn register(&mut self, broker: usize, level: i16) -> io::Result<()> {
        let endpoint = format!(r#"{{"name":"PLAINTEXT","host":"broker-{broker}.example","port":9092}}"#);
        let feature = format!(r#"{{"name":"metadata.version","minSupportedVersion":1,"maxSupportedVersion":{level}}}"#);
        let rest = format!(r#""endPoints":[{endpoint}],"features":[{feature}],"rack":"rack-{}""#, broker % 3);
        add!(self, "REGISTER_BROKER_RECORD", r#""brokerId":{broker},{rest}"#);
        Ok(())
    }

    pub fn fence(&mut self, broker: usize) -> io::Result<()> {
        self.add("BROKER_REGISTRATION_CHANGE_RECORD", format_args!(r#""brokerId":{broker},"fenced":1"#))
    }

    pub fn unfence(&mut self, broker: usize) -> io::Result<()> {
        self.add("BROKER_REGISTRATION_CHANGE_RECORD", format_args!(r#""brokerId":{broker},"fenced":-1"#))
    }

    pub fn configure(&mut self, topic: &str, key: &str, value: usize) -> io::Result<()> {
        add!(self, "CONFIG_RECORD", r#""resourceType":2,"resourceName":"{topic}","name":"{key}","value":"{value}""#);
        Ok(())
    }

    /// All replicas are in sync, and the first leads.
    pub fn create_partition(&mut self, topic: &str, index: usize, replicas: &[usize]) -> io::Result<()> {
        let state = format_args!(r#""replicas":{replicas:?},"isr":{replicas:?},"leader":{}"#, replicas[0]);
        add!(self, "PARTITION_RECORD", r#""topic":"{topic}","partitionId":{index},{state}"#);
        Ok(())
    }

    pub fn change_partition(&mut self, topic: &str, index: usize, fields: Arguments<'_>) -> io::Result<()> {
        add!(self, "PARTITION_CHANGE_RECORD", r#""topic":"{topic}","partitionId":{index},{fields}"#);
        Ok(())
    }

    /// The NoOps of a quiet controller, each in a batch of its own.
    pub fn idle(&mut self, count: usize) -> io::Result<()> {
        for _ in 0..count {
            self.time += 499;
            add!(self, "NO_OP_RECORD", "");
            self.end_batch();
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.out.flush()
    }
}
