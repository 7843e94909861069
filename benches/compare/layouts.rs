//! Growth with the way in which a log is stored, and with the length of a transaction.

use std::fs;
use std::io;

use crate::growth::{CLEAR_MADE, command_line, label};
use crate::measure::{Growth, peak_heap, shell};
use crate::shapes::{LAG, MIGRATION, WIDE, make_node};
use crate::{Filter, heading, workload};

struct Layout {
    /// What there are so many of.
    name: &'static str,
    count: usize,
    /// Returns the name that stands for `{}` in the commands.
    make: fn(usize) -> io::Result<String>,
    commands: &'static [&'static str],
}

const LAYOUTS: &[Layout] = &[
    Layout {
        name: "segments",
        count: 1000,
        make: segments,
        commands: &[
            "status {}",
            "check {}",
            "compare {} {}-copy",
            "report {} --into made/report.html",
            "recover log {} --from-copy {}-copy",
        ],
    },
    Layout {
        name: "damaged places",
        count: 600,
        make: damage,
        commands: &[
            "status {}-damaged",
            "check {}-damaged",
            "recover log {}-damaged",
            "recover log {}-damaged --from-copy {}",
        ],
    },
    Layout { name: "nodes in an archive", count: 2, make: archive, commands: &["status {} --node 1", "compare {}"] },
    Layout {
        name: "records in a transaction",
        count: 100_000,
        make: |count| make_node(&MIGRATION, count, "", &[]),
        commands: &["status {}", "shell {} -c ls", "shell {} -c prev"],
    },
];

pub fn run(filter: Filter<'_>) -> io::Result<()> {
    heading(&["N", "Command", "Time at 10 N", "Growth", "Memory at N", "At 10 N"]);
    for Layout { name, count, make, commands } in LAYOUTS.iter().filter(|layout| filter.admits(layout.name)) {
        let sources = [make(*count)?, make(10 * count)?];
        for command in *commands {
            let lines = sources.each_ref().map(|source| command_line(command, source, ""));
            let growth = Growth::between(&lines, CLEAR_MADE)?;
            let (small, large) = (peak_heap(&lines[0], Some(CLEAR_MADE))?, peak_heap(&lines[1], Some(CLEAR_MADE))?);
            let (label, seconds, factor) = (label(command), growth.large_seconds, growth.factor());
            println!("| {count} {name} | {label} | {seconds:.2} s | {factor:.1}× | {small:.0} MB | {large:.0} MB |");
        }
    }
    Ok(())
}

/// Each has ten batches of about a hundred bytes.
fn segments(count: usize) -> io::Result<String> {
    let node = make_node(&LAG, 5 * count, "-segments", &["--segment-bytes", "1100"])?;
    workload::link_copy(&node)?;
    Ok(node)
}

/// One batch in ten is damaged.
fn damage(places: usize) -> io::Result<String> {
    let node = make_node(&LAG, 5 * places, "-places", &[])?;
    workload::damaged_copy(&node, places)?;
    Ok(node)
}

/// Each has a log of about 20 MB.
fn archive(nodes: usize) -> io::Result<String> {
    let node = make_node(&WIDE, 120_000, "", &[])?;
    workload::make(&format!("nodes{nodes}.tar.gz"), |path| {
        let meta = fs::read_to_string(format!("{node}/meta.properties"))?;
        shell(CLEAR_MADE)?;
        for id in 1..=nodes {
            shell(&format!("cp -r {node} made/node-{id}"))?;
            fs::write(format!("made/node-{id}/meta.properties"), meta.replace("node.id=1", &format!("node.id={id}")))?;
        }
        shell(&format!("tar -c -C made . | gzip -1 >{path}"))
    })
}
