//! The commands that help to install the rest.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Subcommand, ValueHint};
use clap_complete::Shell;

use super::{Console, Failure, Outcome, completion};
use crate::config::server;
use crate::words;

/// The commands that stand in for `kafka-NAME.sh`.
pub const DROP_INS: &[&str] = &[
    "dump-log",
    "metadata-shell",
    "storage",
    #[cfg(feature = "network")]
    "metadata-quorum",
];

#[derive(Subcommand)]
pub enum Command {
    /// Print a completion script for your shell
    ///
    /// In bash, zsh and fish, Tab then also completes record types, the codes of findings, and the topics and
    /// partitions of the SOURCE that is on the line.
    #[command(after_help = "\
Examples:
  mkdir -p ~/.local/share/bash-completion/completions ~/.config/fish/completions
  kraftlog completions bash > ~/.local/share/bash-completion/completions/kraftlog
  kraftlog completions fish > ~/.config/fish/completions/kraftlog.fish")]
    Completions {
        /// The shell that will read the script
        shell: Shell,
    },

    /// Print a manual page, or write them all into a folder
    #[command(after_help = "\
Examples:
  kraftlog man show | man -l -
  kraftlog man --into ~/.local/share/man/man1")]
    Man {
        /// The command whose page to print [default: the overview]
        #[arg(conflicts_with = "into")]
        command: Vec<String>,

        /// Write every page into this folder; files that are there already stay as they are
        #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
        into: Option<PathBuf>,
    },

    /// Create links named after Kafka's tools, so that existing scripts run kraftlog
    #[command(after_help = "\
Examples:
  kraftlog link --into ~/.local/bin
  kafka-dump-log.sh --cluster-metadata-decoder --files 00000000000000000000.log")]
    Link {
        /// The folder for the links; files that are there already stay as they are
        #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
        into: PathBuf,
    },
}

impl Command {
    /// `program` describes all of our commands.
    pub fn run(self, program: clap::Command, console: &mut Console) -> Outcome {
        match self {
            Self::Completions { shell } => Ok(console.write_all(completion::script(shell, program).as_bytes())?),
            Self::Man { command, into: None } => {
                let wanted =
                    format!("{}.1", ["kraftlog".to_owned()].into_iter().chain(command).collect::<Vec<_>>().join("-"));
                let (_, page) = man_pages(program)?.into_iter().find(|(name, _)| *name == wanted).ok_or_else(|| {
                    Failure::new(format!("there is no page {wanted}"), "`kraftlog --help` lists the commands")
                })?;
                Ok(console.write_all(&page)?)
            }
            Self::Man { into: Some(folder), .. } => {
                let mut pages = man_pages(program)?;
                pages.retain(|(name, page)| !server::read_file(&folder.join(name)).is_ok_and(|found| found == *page));
                create_all(&folder, pages, console, |path, page| std::fs::write(path, page))
            }
            Self::Link { into } => {
                let binary = std::env::current_exe().map_err(|error| {
                    Failure::new(format!("cannot find this program's path: {error}"), "create the links with ln -s")
                })?;
                let names = DROP_INS.iter().flat_map(|tool| [format!("kafka-{tool}"), format!("kafka-{tool}.sh")]);
                let missing = names.filter(|name| !into.join(name).read_link().is_ok_and(|target| target == binary));
                create_all(&into, missing.map(|name| (name, ())).collect(), console, |path, ()| {
                    crate::sys::file::symlink(&binary, path)
                })
            }
        }
    }
}

/// Each page with its file name.
fn man_pages(program: clap::Command) -> std::io::Result<Vec<(String, Vec<u8>)>> {
    let mut root = program.disable_help_subcommand(true);
    root.build();
    let (mut pending, mut pages) = (vec![root], Vec::new());
    while let Some(command) = pending.pop() {
        pending.extend(command.get_subcommands().filter(|below| !below.is_hide_set()).cloned());
        let (manual, mut page) = (clap_mangen::Man::new(command), Vec::new());
        manual.render(&mut page)?;
        pages.push((manual.get_filename(), page));
    }
    pages.sort();
    Ok(pages)
}

/// Creates all of the files, or none if one of them exists.
fn create_all<T>(
    folder: &Path,
    files: Vec<(String, T)>,
    console: &mut Console,
    create: impl Fn(&Path, T) -> std::io::Result<()>,
) -> Outcome {
    let taken: Vec<&String> =
        files.iter().map(|(name, _)| name).filter(|name| folder.join(name).symlink_metadata().is_ok()).collect();
    if let Some(first) = taken.first() {
        return Err(Failure::new(
            format!("{} exists and differs, so nothing was created", folder.join(first).display()),
            format!(
                "choose another folder, or remove these from {} and repeat: {}",
                folder.display(),
                words::join(&taken, " ")
            ),
        ));
    }
    for (name, content) in files {
        let path = folder.join(name);
        let created = std::fs::create_dir_all(folder).and_then(|()| create(&path, content));
        created.map_err(|error| {
            Failure::new(format!("cannot create {}: {error}", path.display()), "choose a folder that you can write to")
        })?;
        writeln!(console, "{}", path.display())?;
    }
    Ok(())
}
