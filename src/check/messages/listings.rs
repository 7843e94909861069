//! Files in a partition's folder that are no messages, but decide what Kafka does with them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::scene::Broker;
use crate::advice::CommandLine;
use crate::check::commands::hide_file;
use crate::check::{AtStart, Code, Finding, Severity};
use crate::disk::{FolderKind, Origin};
use crate::files::{Folder, SourceFile};
use crate::log::names;
use crate::words::Sample;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    UnreadableName,
    /// After a clean stop Kafka trusts the indexes, and takes a segment's age from the last entry of its time index.
    UntrimmedIndex,
    /// A compaction was cut short as it put its result in place.
    Swap,
}

/// An archiver adds and changes such files, so only folders on this machine are judged.
pub fn check(broker: &Broker<'_>, findings: &mut Vec<Finding>) {
    let mut found: BTreeMap<Fault, (PathBuf, Sample)> = BTreeMap::new();
    for directory in broker.directories.iter().filter(|directory| directory.origin == Origin::InPlace) {
        for folder in &directory.folders {
            // A folder that cannot be listed is named in the verdict.
            let Ok(listing) = Folder::read(&folder.path) else { continue };
            let is_at_rest = folder.kind == FolderKind::Live && !folder.is_running;
            let has_fault = |fault, file: &SourceFile| match fault {
                Fault::UnreadableName => names::lacks_its_offset(file.name()),
                Fault::UntrimmedIndex => is_at_rest && directory.stopped_cleanly && is_untrimmed(file, &listing),
                Fault::Swap => is_at_rest && file.name().ends_with(names::SWAPPED_SEGMENT),
            };
            for fault in [Fault::UnreadableName, Fault::UntrimmedIndex, Fault::Swap] {
                if let Some(file) = listing.files.iter().find(|file| has_fault(fault, file)) {
                    let (_, names) = found.entry(fault).or_insert_with(|| (file.path.clone(), Sample::default()));
                    names.add(|| format!("{}/{}", folder.name(), file.name()));
                }
            }
        }
    }
    findings.extend(found.iter().map(|(fault, (first, names))| finding(*fault, first, names)));
}

fn is_untrimmed(index: &SourceFile, listing: &Folder) -> bool {
    const ENTRY_BYTES: usize = 12;
    let Some(base) = index.name().strip_suffix(".timeindex") else { return false };
    let Some(last) = (index.size as usize).checked_sub(ENTRY_BYTES) else { return false };
    index.part(last, ENTRY_BYTES).is_ok_and(|entry| entry == [0; ENTRY_BYTES])
        && listing.file(&format!("{base}.log")).is_some_and(|segment| segment.size > 0)
}

fn finding(fault: Fault, first: &Path, names: &Sample) -> Finding {
    let others = if names.count > 1 { ", and the same for the others" } else { "" };
    let run = |command: CommandLine| format!("before the broker starts, run `{command}`{others}");
    let finding = match fault {
        Fault::UnreadableName => {
            let message = format!("Kafka takes these for its own files, but cannot read the names: {names}");
            Finding::new(Code::ForeignFile, message).refuses().hint(run(hide_file(first)))
        }
        Fault::UntrimmedIndex => {
            let remove = CommandLine::new("find").path(first.parent().unwrap_or(first));
            let text = "the broker takes these messages to date from 1970, and deletes them unless retention.ms is -1";
            Finding::new(Code::UntrimmedIndex, format!("a time index ends in zeros: {names}"))
                .predict(AtStart::Loses, text)
                .hint(run(remove.fixed("-name '*index' ! -name '*.txnindex' -delete")))
        }
        Fault::Swap => Finding::new(Code::DamagedPartition, format!("a compaction was interrupted, and left {names}"))
            .severity(Severity::Warning)
            .unsure("the broker puts these files in the place of the segments; they were not checked")
            .hint("this is usual after a crash. If there was none, copy the folders away before the broker starts"),
    };
    finding.file(first)
}
