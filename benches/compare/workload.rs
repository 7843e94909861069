//! Makes nodes' directories. One that is there already is used again.

use std::fs;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::KRAFTLOG;
use crate::measure::shell;
use crate::rows::Rows;

pub const PARTITION: &str = "__cluster_metadata-0";
pub const SEGMENT: &str = "__cluster_metadata-0/00000000000000000000.log";
/// Where a workload is made, so that one that was interrupted is never taken for whole.
const UNFINISHED: &str = "unfinished";

/// Unless `name` is there, has `fill` make it at the path that it is given. Returns the name.
pub fn make(name: &str, fill: impl FnOnce(&str) -> io::Result<()>) -> io::Result<String> {
    if !Path::new(name).exists() {
        eprintln!("writing {name}");
        shell(&format!("rm -rf {UNFINISHED} backups"))?;
        fill(UNFINISHED)?;
        // kraftlog maps only files that are at rest, so a new file would be read in another way than an old one.
        shell(&format!("find {UNFINISHED} -type f -exec touch -t 202601010000 {{}} +"))?;
        fs::rename(UNFINISHED, name)?;
    }
    Ok(name.to_owned())
}

/// Makes a node's directory that was formatted but has no log.
pub fn make_empty(node: &str) -> io::Result<()> {
    fs::create_dir_all(node)?;
    fs::write(format!("{node}/meta.properties"), "version=1\nnode.id=1\ncluster.id=QmVuY2htYXJrQ2x1c3RlQQ\n")
}

/// The `server.properties` of that node.
pub fn make_config(path: &str) -> io::Result<()> {
    let lines = [
        "process.roles=controller",
        "node.id=1",
        "controller.quorum.voters=1@localhost:9093",
        "listeners=CONTROLLER://localhost:9093",
        "controller.listener.names=CONTROLLER",
        "log.dirs=/var/lib/kafka",
    ];
    fs::write(path, lines.join("\n"))
}

/// Makes a node whose log has the rows that `write` adds.
pub fn produce(node: &str, flags: &[&str], write: impl FnOnce(&mut Rows) -> io::Result<()>) -> io::Result<()> {
    make_empty(node)?;
    let mut produce = Command::new(KRAFTLOG);
    produce.args(["produce", node, "--apply", "--seed", "1", "--backup-dir", "backups"]).args(flags);
    let mut child = produce.stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
    let mut rows = Rows::new(child.stdin.take().expect("it is piped"));
    write(&mut rows)?;
    rows.finish()?;
    if child.wait()?.success() { Ok(()) } else { Err(io::Error::other("produce failed")) }
}

/// Makes `NODE-copy`, of hard links, for `compare`.
pub fn link_copy(node: &str) -> io::Result<()> {
    make(&format!("{node}-copy"), |copy| shell(&format!("cp -rl {node} {copy}"))).map(drop)
}

/// Makes `NODE-damaged`, with a flipped byte in so many batches, which lie evenly apart.
pub fn damaged_copy(node: &str, places: usize) -> io::Result<String> {
    make(&format!("{node}-damaged"), |copy| {
        shell(&format!("cp -r {node} {copy}"))?;
        let path = format!("{copy}/{SEGMENT}");
        let mut bytes = fs::read(&path)?;
        let ends = batch_ends(&bytes);
        for place in 1..=places {
            bytes[ends[place * ends.len() / (places + 1)] - 2] ^= 0x55;
        }
        fs::write(path, bytes)
    })
}

fn batch_ends(segment: &[u8]) -> Vec<usize> {
    let (mut ends, mut position) = (Vec::new(), 0);
    while let Some(length) = segment.get(position + 8..).and_then(<[u8]>::first_chunk) {
        position += 12 + u32::from_be_bytes(*length) as usize;
        ends.push(position);
    }
    ends
}
