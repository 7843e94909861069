//! Shows a plan and, if asked, applies it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use crate::advice::CommandLine;
use crate::cli::args::ViewArgs;
use crate::cli::progress::Progress;
use crate::cli::{Console, Outcome};
use crate::edit::{EditError, FileChanges, Plan};
use crate::render::text::{escape, write_labelled};
use crate::render::{Cell, Format, Presentation, Tone, write_document};
use crate::row::{Row, Value, row};
use crate::words;

#[derive(Debug, Args)]
pub struct ApplyArgs {
    /// Make the change. Without this flag, the command only prints its plan
    #[arg(long)]
    pub apply: bool,

    /// The format of the plan
    #[arg(short, long, value_name = "FORMAT", value_enum, default_value_t)]
    output: Format,
}

#[derive(Debug, Args)]
pub struct BackupArgs {
    /// Where backups are kept, outside every log directory [default: kraftlog-backups, beside the node's directory]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    backup_dir: Option<PathBuf>,
}

impl BackupArgs {
    pub fn dir(&self) -> Option<&Path> {
        self.backup_dir.as_deref()
    }
}

#[derive(Debug, Args)]
pub struct LossArgs {
    /// Go ahead even if records that may have been committed are lost
    #[arg(long)]
    pub accept_loss: bool,
}

/// Does `work` under a spinner. An edit reads several logs several times, so it has no measure for a bar.
pub fn busy<T>(activity: &'static str, work: impl FnOnce() -> T) -> T {
    let _progress = Progress::spinner(activity);
    work()
}

impl ApplyArgs {
    pub fn conclude(
        &self,
        mut plan: Plan,
        accepts_loss: bool,
        backup_dir: Option<&Path>,
        console: &mut Console,
    ) -> Outcome {
        plan.warn_of_distant_backup(backup_dir);
        let (look, files) = (ViewArgs::default().presentation(self.output, console), plan.files());
        let shown = if look.is_table() { write_screen(console, &plan, &files, &look) } else { Ok(()) };
        // A reader that has gone away must not make `--apply` end quietly with nothing done.
        if shown.as_ref().is_err_and(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            return Ok(shown?);
        }
        let outcome = if self.apply { busy("writing", || plan.apply(accepts_loss, backup_dir)) } else { Ok(None) };
        let is_applied = self.apply && outcome.is_ok() && !files.is_empty();
        if is_applied || matches!(outcome, Err(EditError::Interrupted { .. })) {
            console.mark_written();
        }
        let backup = outcome.as_ref().ok().cloned().flatten();
        let shown = match look.is_table() {
            true => shown,
            false => write_document(console, document(&plan, &files, is_applied, backup.as_deref()), &look),
        };
        outcome?;
        console.note(match backup {
            _ if files.is_empty() => "there is nothing to do".into(),
            Some(backup) => {
                let undo = CommandLine::kraftlog("recover undo").path(&backup).fixed("--apply");
                format!("done; until Kafka starts, `{undo}` undoes it")
            }
            None if is_applied => "done".into(),
            None if plan.report.loses_committed => "nothing was written; add --apply --accept-loss to go ahead".into(),
            None => "nothing was written; add --apply to go ahead".to_owned(),
        });
        Ok(shown?)
    }
}

fn write_screen(out: &mut dyn Write, plan: &Plan, files: &[FileChanges], look: &Presentation) -> io::Result<()> {
    const INDENT: usize = 10;
    let report = &plan.report;
    let files: Vec<String> = files.iter().map(describe_files).collect();
    for (title, tone, lines) in [
        ("Plan", Tone::Plain, &report.actions),
        ("Changes", Tone::Plain, &report.changes),
        ("Loses", Tone::Bad, &report.losses),
        ("Files", Tone::Plain, &files),
        ("Beware", Tone::Warning, &report.warnings),
    ] {
        for (index, line) in lines.iter().enumerate() {
            let label = Cell::toned(format!("{:1$}-", if index == 0 { title } else { "" }, INDENT - 2), Tone::Strong);
            write_labelled(out, &label, INDENT, &Cell::toned(escape(line), tone), look)?;
        }
    }
    for (index, step) in report.steps().enumerate() {
        let label = format!("{:2$}{}.", if index == 0 { "Then" } else { "" }, index + 1, INDENT - 3);
        write_labelled(out, &Cell::toned(label, Tone::Strong), INDENT, &Cell::from(escape(step)), look)?;
    }
    out.flush()
}

fn describe_files(changes: &FileChanges) -> String {
    const NAMED: usize = 4;
    let is_index = |name: &&String| name.ends_with("index");
    let part = |(verb, names): (&str, &Vec<String>)| {
        let (indexes, others): (Vec<_>, Vec<_>) = names.iter().partition(is_index);
        let indexes = (!indexes.is_empty()).then(|| words::count(indexes.len(), "index"));
        let listed = (!others.is_empty()).then(|| words::some_of(others, NAMED));
        (!names.is_empty()).then(|| format!("{verb} {}", words::join(listed.into_iter().chain(indexes), ", ")))
    };
    let parts = [("add", &changes.added), ("replace", &changes.replaced), ("remove", &changes.removed)];
    let renames = changes.renamed.iter().map(|(from, to)| format!("{from} to {to}"));
    let renamed = (!changes.renamed.is_empty()).then(|| format!("rename {}", words::some_of(renames, NAMED)));
    let parts = renamed.into_iter().chain(parts.into_iter().filter_map(part));
    format!("{}: {}", changes.directory.display(), words::join(parts, "; "))
}

fn document<'a>(plan: &'a Plan, files: &'a [FileChanges], is_applied: bool, backup: Option<&'a Path>) -> Row<'a> {
    let report = &plan.report;
    let nodes = files.iter().map(|changes| {
        row! {
            "nodeId": changes.node_id,
            "nodePath": changes.directory.as_path(),
            "added": Value::list(&changes.added),
            "replaced": Value::list(&changes.replaced),
            "removed": Value::list(&changes.removed),
            "renamed": Value::list(changes.renamed.iter().map(|(from, to)| row! { "from": from, "to": to })),
        }
    });
    let risks = report.at_risk.iter().map(|risk| {
        row! {
            "reason": risk.reason.name(),
            "topic": risk.topic.as_deref(),
            "partition": risk.partition,
            "brokerId": risk.broker,
            "fromOffset": risk.from_offset,
        }
    });
    row! {
        "command": plan.command,
        "applied": is_applied,
        "backup": backup,
        "actions": Value::list(&report.actions),
        "changes": Value::list(&report.changes),
        "losses": Value::list(&report.losses),
        "losesCommitted": report.loses_committed,
        "warnings": Value::list(&report.warnings),
        "nextSteps": Value::list(report.steps()),
        "firstOffset": report.appended.map(|(first, _)| first),
        "lastOffset": report.appended.map(|(_, last)| last),
        "epoch": report.epoch,
        "nodes": Value::list(nodes),
        "atRisk": Value::list(risks),
        "heldTopics": Value::list(&report.held_topics),
        "offsetsFile": report.offsets_file.as_deref(),
    }
}
