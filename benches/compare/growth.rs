//! How each command's time grows from a log to one that is ten times as large.

use std::io;

use crate::measure::{Growth, costs_at_scale};
use crate::shapes::{self, SHAPES};
use crate::{Filter, KRAFTLOG, churn, heading, workload};

/// The readers, with `{}` for the source. What they write goes into `made`.
pub const READERS: &[&str] = &[
    "status {}",
    "show partitions {} -o jsonl",
    "show brokers {}",
    "history brokers {}",
    "history partitions {} -o jsonl",
    "history partitions {} --partition TOPIC-N",
    "dump {} -o jsonl",
    "dump {}",
    "dump-log --cluster-metadata-decoder --files {}/__cluster_metadata-0/00000000000000000000.log",
    "stats {}",
    "timeline {}",
    "timeline {} -o jsonl",
    "why TOPIC-N {}",
    "diff {} --from start --to end",
    "report {} --into made/report.html",
    "check {}",
    "compare {} {}-copy",
    "snapshot {} --into made",
    "shell {} -c ls",
];

/// These reach what the readers above do not: the lesser kinds, the questions and the edits.
const OTHERS: &[&str] = &[
    "history all {}",
    "show records {} -o jsonl",
    "show topics {}",
    "report {} --into made/report.md",
    "what-if {} --down 11",
    "can User:u7 read topic:orders {}",
    "produce made/empty --input {}.jsonl --with-control --apply --backup-dir made/backups",
    "recover log made/{}-damaged --from-copy {} --apply --backup-dir made/backups",
    "recover log {}-damaged",
    "recover quorum {} --config controller.properties --into made/quorum --apply",
];

pub const CLEAR_MADE: &str = "rm -rf made && mkdir made";

pub fn on_churn(filter: Filter<'_>) -> io::Result<()> {
    let nodes = [churn::make(1)?, churn::make(10)?];
    nodes.iter().try_for_each(|node| workload::link_copy(node))?;
    heading(&["Command", "churn 1", "churn 10", "Growth"]);
    for reader in READERS.iter().filter(|reader| filter.admits(reader)) {
        let [small, large] = nodes.each_ref().map(|node| command_line(reader, node, "topic-7-5"));
        let (small, large) = costs_at_scale(&small, &large, 10, Some(CLEAR_MADE))?;
        println!("| {} | {small} | {large} | {:.1}× |", label(reader), large.cpu_seconds / small.cpu_seconds);
    }
    Ok(())
}

pub fn on_shapes(filter: Filter<'_>) -> io::Result<()> {
    workload::make_empty("empty")?;
    workload::make_config("controller.properties")?;
    heading(&["Shape", "N", "`produce`", "`recover`", "The steepest reader", "The slowest reader at 10 N", "Over 15×"]);
    for shape in SHAPES.iter().filter(|shape| filter.admits(shape.name)) {
        let nodes = [shapes::make(shape, shape.count)?, shapes::make(shape, 10 * shape.count)?];
        let mut measured = Vec::new();
        for command in READERS.iter().chain(OTHERS) {
            let lines = nodes.each_ref().map(|node| command_line(command, node, "orders-0"));
            let prepare = if command.starts_with("produce") {
                format!("{CLEAR_MADE} && cp -r empty made")
            } else if command.contains("made/{}") {
                format!("{CLEAR_MADE} && cp -rp {}-damaged {}-damaged made", nodes[0], nodes[1])
            } else {
                CLEAR_MADE.to_owned()
            };
            measured.push((*command, Growth::between(&lines, &prepare)?));
        }
        println!("| {} | {} | {} |", shape.name, shape.count, summary(&measured));
    }
    Ok(())
}

/// The cells of a shape's row.
fn summary(measured: &[(&str, Growth)]) -> String {
    let is_edit = |command: &str| command.starts_with("produce") || command.starts_with("recover");
    let highest = |is_wanted: &dyn Fn(&str) -> bool, figure: fn(&Growth) -> f64| {
        let figures = measured.iter().filter(|(command, _)| is_wanted(command));
        let figures = figures.map(|(command, growth)| (label(command), figure(growth)));
        figures.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    };
    let [(_, produce), (_, recover)] =
        ["produce", "recover"].map(|name| highest(&|command| command.starts_with(name), Growth::factor));
    let (steepest, factor) = highest(&|command| !is_edit(command), Growth::factor);
    let (slowest, seconds) = highest(&|command| !is_edit(command), |growth| growth.large_seconds);
    let too_steep = measured.iter().filter(|(_, growth)| growth.is_too_steep());
    let too_steep: Vec<_> = too_steep.map(|(command, growth)| format!("{} {growth}", label(command))).collect();
    let too_steep = if too_steep.is_empty() { "none".into() } else { too_steep.join(", ") };
    format!("{produce:.1}× | {recover:.1}× | {steepest} {factor:.1}× | {slowest} {seconds:.2} s | {too_steep}")
}

pub fn command_line(command: &str, node: &str, partition: &str) -> String {
    format!("{KRAFTLOG} {}", command.replace("{}", node).replace("TOPIC-N", partition))
}

/// The command without its files.
pub fn label(command: &str) -> String {
    const FILE_FLAGS: &[&str] = &["--cluster-metadata-decoder", "--into", "--input", "--config", "--apply"];
    let words = command.split(' ').take_while(|word| !FILE_FLAGS.contains(word));
    format!("`{}`", words.filter(|word| !word.contains("{}") && !word.contains('/')).collect::<Vec<_>>().join(" "))
}
