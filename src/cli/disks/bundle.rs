//! `kraftlog bundle`.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::problems::{self, DepthArgs};
use crate::check::pair_configs;
use crate::cli::args::{SOURCE_VARIABLE, find_nodes};
use crate::cli::connection::ConnectionArgs;
use crate::cli::progress::Progress;
use crate::cli::{Console, Failure, Outcome};
use crate::files::ReadError;
use crate::source::{BundleError, BundleOptions, Bundled, Form, Node, OpenOptions, write_bundle};
use crate::sys::durable::Unfinished;
use crate::sys::{Ownership, WriteError, terminal};
use crate::words;

/// Pack a node into one small archive, without its messages
///
/// The archive holds the metadata log, the side files, the configuration, and an inventory of the partition folders.
/// Every command reads it in place of the node's disks. The node may be running.
///
/// It holds passwords and keys, so only its owner can read it.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog bundle /etc/kafka/server.properties --into broker-11.tar.gz
  kraftlog bundle /disk1/kafka /disk2/kafka --into broker-11.tar.gz
  kraftlog bundle /etc/kafka/server.properties --into - > broker-11.tar.gz")]
pub struct Bundle {
    /// The node's server.properties, or else all its log directories; several nodes go into one bundle
    #[arg(value_name = "SOURCE", env = SOURCE_VARIABLE, default_value = ".", hide_env_values = true, value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,

    #[command(flatten)]
    connection: ConnectionArgs,

    /// The archive to write, which must not exist; - is standard output
    #[arg(long, value_name = "FILE.tar.gz", default_value = "-", value_hint = ValueHint::FilePath)]
    into: PathBuf,

    /// Leave out the consumer groups' last offsets, which `recover topic` needs, and so do not read __consumer_offsets
    #[arg(long)]
    no_group_offsets: bool,

    #[command(flatten)]
    depth: DepthArgs,
}

impl Bundle {
    pub fn run(self, console: &mut Console) -> Outcome {
        let is_for_stdout = self.into == Path::new("-");
        if is_for_stdout && io::stdout().is_terminal() {
            return Err(Failure::new(
                "a bundle is an archive, which a terminal cannot show",
                "give --into FILE.tar.gz; through ssh, docker or kubectl, leave out -t",
            ));
        }
        let nodes = pair_configs(find_nodes(&self.sources, OpenOptions::default(), &self.connection, console)?);
        nodes.iter().try_for_each(require_directory)?;
        let bundled = if is_for_stdout { self.to_stdout(&nodes)? } else { self.to_file(&nodes)? };
        console.mark_written();

        problems::report(bundled.problems.iter().map(|(path, problem)| (path.as_path(), problem)), console);
        for error in &bundled.unread {
            console.error(format!("{error}; the bundle leaves it out"));
        }
        nodes.iter().for_each(|node| name_what_is_missing(node, console));
        let labels = words::some_of(nodes.iter().map(Node::label), 6);
        let folders = words::count(bundled.folders, "partition folder");
        console.note(format!("bundled {labels}, with {folders}; it holds secrets, so share it with care"));
        Ok(())
    }

    fn to_file(&self, nodes: &[Node]) -> Outcome<Bundled> {
        let mut file = Unfinished::file(&self.into, Ownership::PRIVATE).map_err(cannot_write)?;
        let bundled = self.write(nodes, &mut file, &self.into)?;
        file.publish().map_err(cannot_write)?;
        Ok(bundled)
    }

    /// Not through the console, for which a pipe that closes early is no failure.
    fn to_stdout(&self, nodes: &[Node]) -> Outcome<Bundled> {
        let stdout = terminal::unbuffered_stdout()?;
        // The shell has made the file, with the usual mode. Another user's file is for that user to protect.
        if stdout.metadata().is_ok_and(|found| found.is_file()) {
            let _ = Ownership::PRIVATE.adopt(&stdout);
        }
        self.write(nodes, stdout, "the standard output".as_ref())
    }

    fn write(&self, nodes: &[Node], out: impl Write, destination: &Path) -> Outcome<Bundled> {
        let _progress = Progress::spinner("packing");
        let options = BundleOptions { depth: self.depth.depth(), has_group_offsets: !self.no_group_offsets };
        write_bundle(nodes, options, out).map_err(|error| match error {
            BundleError::Read(error) => error.into(),
            BundleError::Write(error) => cannot_write(WriteError::at(destination)(error)),
        })
    }
}

fn cannot_write(error: WriteError) -> Failure {
    let hint = match error.source.kind() {
        ErrorKind::AlreadyExists => "a bundle is never overwritten; give --into another name",
        ErrorKind::BrokenPipe => "what was received is not a whole bundle; run the command again",
        _ => "give --into a place with room that this user can write, or use --into - and a pipe",
    };
    Failure::new(error, hint)
}

fn require_directory(node: &Node) -> Outcome {
    if node.form == Form::File {
        let message = format!("{} is a single file, and a bundle is of a whole node", node.path.display());
        return Err(Failure::new(message, "give the node's server.properties, or its log directories"));
    }
    match &node.config {
        Some(config) if node.disks.iter().all(|disk| !disk.exists) => {
            Err(ReadError::MissingDirectory { config: config.path.clone(), directory: node.path.clone() }.into())
        }
        _ => Ok(()),
    }
}

fn name_what_is_missing(node: &Node, console: &mut Console) {
    for disk in node.disks.iter().filter(|disk| !disk.exists) {
        console.error(format!("{} does not exist, so the bundle lacks that disk", disk.folder.path.display()));
    }
    if node.config.is_none() {
        console.warn(format!(
            "no configuration was found for {}; give its server.properties, so that the bundle has that and every disk",
            node.label()
        ));
    }
    if node.log.is_running {
        console.note(format!("{} is running; for a recovery, stop it and make the bundle again", node.label()));
    }
}
