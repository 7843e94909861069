//! The workloads, as rows for `kraftlog produce`, which writes them.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::KRAFTLOG;

const BROKERS: usize = 60;
const PARTITIONS_PER_TOPIC: usize = 100;
const RESTARTS: usize = 90;
const RECORDS_PER_BATCH: u64 = 10_000;
const NO_OPS_PER_WEEK: usize = 7 * 24 * 7200;

#[derive(Clone, Copy)]
pub enum Shape {
    /// So many hundred thousand partitions, through 90 rolling restarts.
    Churn(usize),
    /// A thousand partitions, then so many weeks of NoOps.
    Idle(usize),
}

/// Makes a node's directory that was formatted but has no log.
pub fn make_empty(node: &Path) -> io::Result<()> {
    std::fs::create_dir_all(node)?;
    std::fs::write(node.join("meta.properties"), "version=1\nnode.id=100\ncluster.id=QmVuY2htYXJrQ2x1c3RlQQ\n")
}

/// Makes the node's directory, unless it is there.
pub fn make(shape: Shape, node: &Path) -> io::Result<()> {
    if node.join("__cluster_metadata-0").exists() {
        return Ok(());
    }
    eprintln!("writing {}", node.display());
    make_empty(node)?;
    let mut produce = Command::new(KRAFTLOG);
    produce
        .arg("produce")
        .arg(node)
        .args(["--apply", "--seed", "1", "--backup-dir"])
        .arg(node.with_file_name("backups"));
    let mut child = produce.stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
    let out = BufWriter::with_capacity(1 << 20, child.stdin.take().expect("it is piped"));
    let mut rows = Rows { out, offset: 0, base_offset: 0, time: 1_790_000_000_000 };
    match shape {
        Shape::Churn(scale) => rows.churn(scale * 100_000)?,
        Shape::Idle(weeks) => rows.cluster(1000).and_then(|()| rows.idle(weeks * NO_OPS_PER_WEEK))?,
    }
    drop(rows.out.into_inner()?);
    if child.wait()?.success() { Ok(()) } else { Err(io::Error::other("produce failed")) }
}

struct Rows<W> {
    out: W,
    offset: u64,
    base_offset: u64,
    time: u64,
}

fn replicas(partition: usize) -> [usize; 3] {
    let (first, step) = (partition % BROKERS, 1 + partition / BROKERS % 19);
    [0, 1, 2].map(|place| (first + place * step) % BROKERS)
}

impl<W: Write> Rows<W> {
    fn cluster(&mut self, partitions: usize) -> io::Result<()> {
        self.add("FEATURE_LEVEL", format_args!(r#""name":"metadata.version","featureLevel":14"#))?;
        self.end_batch();
        for broker in 0..BROKERS {
            self.start(broker)?;
            self.end_batch();
        }
        for partition in 0..partitions {
            let (topic, index) = (partition / PARTITIONS_PER_TOPIC, partition % PARTITIONS_PER_TOPIC);
            if index == 0 {
                self.end_batch();
                self.add("TOPIC", format_args!(r#""name":"topic-{topic}""#))?;
                let config = r#""name":"min.insync.replicas","value":"2""#;
                self.add("CONFIG", format_args!(r#""resourceType":2,"resourceName":"topic-{topic}",{config}"#))?;
            }
            let (all, which) = (replicas(partition), Which(partition));
            self.add("PARTITION", format_args!(r#"{which},"replicas":{all:?},"isr":{all:?},"leader":{}"#, all[0]))?;
        }
        self.end_batch();
        Ok(())
    }

    fn churn(&mut self, partitions: usize) -> io::Result<()> {
        self.cluster(partitions)?;
        for broker in (0..BROKERS).cycle().take(RESTARTS) {
            // The broker leaves the ISR and rejoins, falls behind once, then rejoins and leads again.
            for phase in 0..4 {
                if phase == 1 {
                    self.fence(broker, 1)?;
                    self.end_batch();
                    self.idle(60)?;
                    self.start(broker)?;
                }
                for partition in (0..partitions).filter(|partition| replicas(*partition).contains(&broker)) {
                    let (all, which) = (replicas(partition), Which(partition));
                    let isr: Vec<_> = all.into_iter().filter(|replica| phase % 2 == 1 || *replica != broker).collect();
                    let leads = all[0] == broker && (phase == 0 || phase == 3);
                    let leader = if leads { format!(r#","leader":{}"#, isr[0]) } else { String::new() };
                    self.add("PARTITION_CHANGE", format_args!(r#"{which},"isr":{isr:?}{leader}"#))?;
                }
                self.end_batch();
                self.idle(20)?;
            }
        }
        Ok(())
    }

    fn start(&mut self, broker: usize) -> io::Result<()> {
        let endpoint = format!(r#"{{"name":"PLAINTEXT","host":"broker-{broker}.example","port":9092}}"#);
        let feature = r#"{"name":"metadata.version","minSupportedVersion":1,"maxSupportedVersion":14}"#;
        let rack = broker % 3;
        let fields =
            format!(r#""brokerId":{broker},"endPoints":[{endpoint}],"features":[{feature}],"rack":"rack-{rack}""#);
        self.add("REGISTER_BROKER", format_args!("{fields}"))?;
        self.fence(broker, -1)
    }

    fn fence(&mut self, broker: usize, direction: i8) -> io::Result<()> {
        self.add("BROKER_REGISTRATION_CHANGE", format_args!(r#""brokerId":{broker},"fenced":{direction}"#))
    }

    fn idle(&mut self, count: usize) -> io::Result<()> {
        (0..count).try_for_each(|_| {
            self.time += 499;
            self.add("NO_OP", format_args!("")).map(|()| self.end_batch())
        })
    }

    fn add(&mut self, record: &str, data: std::fmt::Arguments<'_>) -> io::Result<()> {
        if self.offset - self.base_offset == RECORDS_PER_BATCH {
            self.end_batch();
        }
        let Self { out, offset, base_offset, time } = self;
        write!(out, r#"{{"offset":{offset},"baseOffset":{base_offset},"epoch":1,"timestamp":{time},"#)?;
        *offset += 1;
        writeln!(out, r#""type":"{record}_RECORD","data":{{{data}}}}}"#)
    }

    fn end_batch(&mut self) {
        self.time += u64::from(self.offset > self.base_offset);
        self.base_offset = self.offset;
    }
}

/// The fields that name the cluster's nth partition.
struct Which(usize);

impl std::fmt::Display for Which {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            r#""topic":"topic-{}","partitionId":{}"#,
            self.0 / PARTITIONS_PER_TOPIC,
            self.0 % PARTITIONS_PER_TOPIC
        )
    }
}
