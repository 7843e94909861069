//! `kraftlog bundle`.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::problems::{self, DepthArgs};
use crate::anonymize::KeyFile;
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
/// The archive holds the metadata log, the small files beside it, the configuration, and a description of each
/// partition folder. Every command can read it in place of the node's disks. The node may be running.
///
/// It holds passwords and keys, so only its owner can read it. With --anonymize it holds no secrets and no names, and
/// can go to someone who may not see those.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog bundle /etc/kafka/server.properties --into broker-11.tar.gz
  kraftlog bundle /disk1/kafka /disk2/kafka --into broker-11.tar.gz
  kraftlog bundle /etc/kafka/server.properties --into - > broker-11.tar.gz
  kraftlog bundle broker-*.tar.gz controller-*.tar.gz --anonymize --into shared.tar.gz")]
pub struct Bundle {
    /// The node's server.properties, or else all its log directories; several nodes go into one bundle
    #[arg(value_name = "SOURCE", env = SOURCE_VARIABLE, default_value = ".", hide_env_values = true, value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,

    #[command(flatten)]
    connection: ConnectionArgs,

    /// The archive to write, which must not exist; - is standard output
    #[arg(long, value_name = "FILE.tar.gz", default_value = "-", value_hint = ValueHint::FilePath)]
    into: PathBuf,

    /// Do not read __consumer_offsets. The bundle then lacks the consumer groups' offsets, which `recover topic` needs
    #[arg(long)]
    no_group_offsets: bool,

    /// Replace the names of topics, hosts, racks, users, groups and paths by stand-ins, and remove all secrets
    #[arg(long)]
    anonymize: bool,

    /// The file that lists the real names, which stays with you. If it exists, the stand-ins are the same as last time
    /// [default: shared.key beside shared.tar.gz]
    #[arg(long, value_name = "FILE", requires = "anonymize", value_hint = ValueHint::FilePath)]
    key: Option<PathBuf>,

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
        let key = self.key_path(is_for_stdout)?;
        let nodes = pair_configs(find_nodes(&self.sources, OpenOptions::default(), &self.connection, console)?);
        nodes.iter().try_for_each(require_directory)?;
        let bundled =
            if is_for_stdout { self.to_stdout(&nodes, key.as_deref())? } else { self.to_file(&nodes, key.as_deref())? };
        console.mark_written();

        problems::report(bundled.problems.iter().map(|(path, problem)| (path.as_path(), problem)), console);
        for error in &bundled.unread {
            console.error(format!("{error}; the bundle leaves it out"));
        }
        for left_out in &bundled.left_out {
            console.error(format!("{}: the bundle leaves out {}", left_out.path.display(), left_out.what));
        }
        nodes.iter().for_each(|node| name_what_is_missing(node, console));
        let labels = words::some_of(nodes.iter().map(Node::label), 6);
        let folders = words::count(bundled.folders, "partition folder");
        match key {
            Some(key) => {
                console.note(format!("bundled {labels}, with {folders}; it has stand-ins for names, and no secrets"));
                console.note(format!("{} lists the real names; keep it, and do not send it", key.display()));
            }
            None => console.note(format!("bundled {labels}, with {folders}; it holds secrets, so share it with care")),
        }
        Ok(())
    }

    /// `None` unless the bundle is to be anonymized.
    fn key_path(&self, is_for_stdout: bool) -> Outcome<Option<PathBuf>> {
        if !self.anonymize {
            return Ok(None);
        }
        let key = match &self.key {
            Some(key) => key.clone(),
            None if is_for_stdout => PathBuf::from("-"),
            // `shared.tar.gz.key` would go along with `shared.tar.gz*`.
            None if self.into.to_string_lossy().ends_with(".tar.gz") => {
                self.into.with_extension("").with_extension("key")
            }
            None => self.into.with_extension("key"),
        };
        if key == self.into || key == Path::new("-") {
            return Err(Failure::new(
                "the key, which lists the real names, needs a file of its own",
                "give --key FILE, or --into FILE.tar.gz",
            ));
        }
        Ok(Some(key))
    }

    fn to_file(&self, nodes: &[Node], key: Option<&Path>) -> Outcome<Bundled> {
        let mut file = Unfinished::file(&self.into, Ownership::PRIVATE).map_err(cannot_write)?;
        let bundled = self.write(nodes, key, &mut file, &self.into)?;
        file.publish().map_err(cannot_write)?;
        Ok(bundled)
    }

    /// Not through the console, for which a pipe that closes early is no failure.
    fn to_stdout(&self, nodes: &[Node], key: Option<&Path>) -> Outcome<Bundled> {
        let stdout = terminal::unbuffered_stdout()?;
        // The shell has made the file, with the usual mode. Another user's file is for that user to protect.
        if stdout.metadata().is_ok_and(|found| found.is_file()) {
            let _ = Ownership::PRIVATE.adopt(&stdout);
        }
        self.write(nodes, key, stdout, "the standard output".as_ref())
    }

    fn write(&self, nodes: &[Node], key: Option<&Path>, out: impl Write, destination: &Path) -> Outcome<Bundled> {
        let _progress = Progress::spinner("packing");
        let options = BundleOptions { depth: self.depth.depth(), has_group_offsets: !self.no_group_offsets };
        let key = key.map(KeyFile::open).transpose()?;
        let mut stand_ins = key.as_ref().map(KeyFile::stand_ins);
        let bundled = write_bundle(nodes, options, stand_ins.as_mut(), out).map_err(|error| match error {
            BundleError::Read(error) => error.into(),
            BundleError::Write(error) => cannot_write(WriteError::at(destination)(error)),
        })?;
        if let Some((key, stand_ins)) = key.zip(stand_ins) {
            key.add(&stand_ins)?;
        }
        Ok(bundled)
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
    if node.log.origin.is_some() {
        return console.note(format!("{} gives only the metadata log, and no node's disks", node.path.display()));
    }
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
