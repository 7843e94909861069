//! The stand-in for kafka-dump-log.

mod arguments;
mod findings;

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use clap::{Args, Subcommand, ValueHint};

use super::failure::FOUND_ERRORS;
use super::{Console, Failure, Outcome};
use crate::compat::dump_log::{self, Decoder, DumpError, Findings, Options};
use crate::edit::format::java;
use crate::release::NEWEST;

/// Kafka's default decoder, under its name since 3.8 and the one before.
const STRING_DECODERS: [&str; 2] = ["org.apache.kafka.tools.api.StringDecoder", "kafka.serializer.StringDecoder"];

/// Turns the arguments after `dump-log` into ones that clap reads as Kafka would.
pub fn translate(given: Vec<OsString>) -> Outcome<Vec<OsString>> {
    Ok(arguments::translate(given, &DumpLog::augment_args(clap::Command::new("dump-log"))))
}

#[derive(Subcommand)]
pub enum Command {
    /// Print log files as kafka-dump-log.sh does, secrets included
    ///
    /// It keeps the flags, standard output and exit codes of Kafka 4.4's tool, and reads ordinary topics' files too.
    /// Like that tool, it prints passwords and SCRAM keys; `kraftlog dump` redacts them. Flags can be abbreviated.
    #[command(after_help = "\
Examples:
  kraftlog dump-log --cluster-metadata-decoder --files __cluster_metadata-0/00000000000000000000.log
  kraftlog dump-log --print-data-log --files orders-0/00000000000000000000.log,orders-0/00000000000000000000.index
  kraftlog dump-log --offsets-decoder --skip-record-metadata --files __consumer_offsets-7/00000000000000000000.log

To keep secrets out of the output, or to read past damage, use `kraftlog dump`.
Exit status: 0 every file was read, even if a checksum failed; 1 it had to stop.")]
    DumpLog(DumpLog),
}

#[derive(Args)]
#[command(infer_long_args = true)]
pub struct DumpLog {
    /// The .log, .checkpoint, .index, .timeindex, .txnindex and .snapshot files to print, with commas between
    #[arg(long, value_name = "FILE,...", value_hint = ValueHint::FilePath, allow_hyphen_values = true)]
    #[arg(required_unless_present = "version")]
    files: Option<String>,

    /// Print a line for each record, not only for each batch
    #[arg(long)]
    deep_iteration: bool,

    /// Print each record with its key and value, as UTF-8
    #[arg(long)]
    print_data_log: bool,

    /// Decode the records of __cluster_metadata
    #[arg(long)]
    cluster_metadata_decoder: bool,

    /// Decode the records of __consumer_offsets
    #[arg(long)]
    offsets_decoder: bool,

    /// Decode the records of __transaction_state
    #[arg(long)]
    transaction_log_decoder: bool,

    /// Decode the records of __remote_log_metadata
    #[arg(long)]
    remote_log_metadata_decoder: bool,

    /// Decode the records of __share_group_state
    #[arg(long)]
    share_group_state_decoder: bool,

    /// Print only the key and value on a record's line
    #[arg(long)]
    skip_record_metadata: bool,

    /// Read only this much of each .log and .checkpoint
    #[arg(long, value_name = "BYTES", allow_hyphen_values = true, value_parser = clap::value_parser!(i32).range(0..))]
    max_bytes: Option<i32>,

    /// The largest batch that an index entry may point to
    #[arg(long, value_name = "BYTES", allow_hyphen_values = true, value_parser = clap::value_parser!(i32).range(0..))]
    #[arg(default_value_t = 5 << 20)]
    max_message_size: i32,

    /// Check each index against its segment, without printing its entries
    #[arg(long)]
    verify_index_only: bool,

    /// Make only the check by which a starting broker decides to rebuild an index
    #[arg(long)]
    index_sanity_check: bool,

    /// Like --print-data-log; only Kafka's StringDecoder is available
    #[arg(long, value_name = "CLASS", num_args = 0..=1, default_missing_value = STRING_DECODERS[0])]
    key_decoder_class: Option<String>,

    /// Like --print-data-log; only Kafka's StringDecoder is available
    #[arg(long, value_name = "CLASS", num_args = 0..=1, default_missing_value = STRING_DECODERS[0])]
    value_decoder_class: Option<String>,

    /// Print the Kafka release whose output this follows
    #[arg(long)]
    version: bool,

    #[arg(hide = true)]
    ignored: Vec<String>,
}

impl Command {
    pub fn run(self, console: &mut Console) -> Outcome {
        let Self::DumpLog(command) = self;
        command.run(console).map_err(|failure| failure.with_status(FOUND_ERRORS))
    }
}

impl DumpLog {
    fn run(&self, console: &mut Console) -> Outcome {
        let Some(files) = self.files.as_deref().filter(|_| !self.version) else {
            return Ok(writeln!(console, "{NEWEST}.0")?);
        };
        let options = self.options()?;
        if let Some(first) = self.ignored.first() {
            console.warn(format!("like Kafka's tool, this ignores '{first}'; --files takes one list, with commas"));
        }
        let paths: Vec<String> = java::split(files, ',').into_iter().map(java::path).collect();
        let mut all = Vec::new();
        let outcome = dump_each(&paths, &options, console, &mut all);
        if !matches!(outcome, Err(Failure::ClosedPipe)) {
            findings::report(console, &all);
        }
        outcome
    }

    fn options(&self) -> Outcome<Options> {
        let decoder = self.decoder()?;
        Ok(Options {
            is_deep: self.deep_iteration || decoder.is_some(),
            decoder,
            skips_record_metadata: self.skip_record_metadata,
            // The highest value is Kafka's default, and means no limit.
            max_bytes: self.max_bytes.filter(|most| *most < i32::MAX).map(|most| most as u64),
            max_message_bytes: self.max_message_size as u64,
            only_verifies_index: self.verify_index_only,
            only_checks_index_sanity: self.index_sanity_check,
        })
    }

    /// Of several, the first in Kafka's order wins.
    fn decoder(&self) -> Outcome<Option<Decoder>> {
        let mut classes = self.key_decoder_class.iter().chain(&self.value_decoder_class);
        let prints_text = self.print_data_log || classes.clone().next().is_some();
        if self.offsets_decoder {
            Ok(Some(Decoder::Offsets))
        } else if self.transaction_log_decoder {
            Ok(Some(Decoder::TransactionLog))
        } else if self.cluster_metadata_decoder {
            Ok(Some(Decoder::ClusterMetadata))
        } else if self.remote_log_metadata_decoder {
            Ok(Some(Decoder::RemoteLogMetadata))
        } else if self.share_group_state_decoder {
            Ok(Some(Decoder::ShareGroupState))
        } else if let Some(class) = classes.find(|class| !STRING_DECODERS.contains(&class.as_str())) {
            Err(Failure::new(
                format!("the decoder class {class} is not available in kraftlog"),
                "run Kafka's own kafka-dump-log.sh, or use --print-data-log for keys and values as UTF-8",
            ))
        } else {
            Ok(prints_text.then_some(Decoder::Text))
        }
    }
}

/// Stops at the first file that fails. What was found up to there is in `all`.
fn dump_each(paths: &[String], options: &Options, console: &mut Console, all: &mut Vec<(String, Findings)>) -> Outcome {
    let size = |path: &String| Path::new(path).metadata().map_or(0, |file| file.len());
    let sizes: Vec<u64> = paths.iter().map(|path| size(path).min(options.max_bytes.unwrap_or(u64::MAX))).collect();
    let (bytes_done, mut bytes_behind) = (Arc::new(AtomicU64::new(0)), 0);
    let watch = |console: &mut Console| {
        let bytes_done = Arc::clone(&bytes_done);
        console.watch_bytes(sizes.iter().sum(), move || bytes_done.load(Ordering::Relaxed));
    };
    watch(console);
    for (path, size) in paths.iter().zip(&sizes) {
        console.write_verbatim(format!("Dumping {path}\n").as_bytes())?;
        let mut found = Findings::default();
        let dumped =
            dump_log::dump(Path::new(path), options, &mut |text| console.write_verbatim(text), &mut found, &bytes_done);
        if let Some(reason) = found.skipped.take() {
            findings::complain(console, [reason]);
            watch(console);
        }
        all.push((path.clone(), found));
        dumped.map_err(|error| match error {
            DumpError::Output(error) => error.into(),
            error => Failure::from(error),
        })?;
        bytes_behind += size;
        bytes_done.store(bytes_behind, Ordering::Relaxed);
    }
    Ok(())
}
