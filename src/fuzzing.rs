//! What the targets in `fuzz/` run. Each takes any bytes and must not panic.

use std::io::sink;
use std::ops::ControlFlow::Continue;

use jiff::tz::TimeZone;

use crate::check::{CheckOptions, Checkup};
use crate::config::MetaProperties;
use crate::disk::{BrokerDisks, Inventory, LogDirectory};
use crate::edit::snapshot::Checkpoint;
use crate::files::SourceFile;
use crate::history::stats::Stats;
use crate::history::{Journal, Line, Load, Query, Scope, Summary, rows, trace};
use crate::incident::Request;
use crate::log::batch::CRC_COVERS_FROM;
use crate::log::codec::Codec;
use crate::log::{Access, Batch, Log, Point, QuorumState, Segment, Snapshot};
use crate::record::{Json, Secrets, Versioned, annotate};
use crate::render::post_mortem::{PostMortem, Story};
use crate::render::{Format, Listing, Presentation, RowWriter, changes, entities, hex, records, replicas, status};
use crate::render::{html, markdown};
use crate::source::{Form, Node};
use crate::state::{Focus, Image, Kind, Replay, Selector};
use crate::wire::{Epoch, NodeId, Offset, Timestamp};

pub use crate::compat::dump_log::fuzz as data_files;
pub use crate::edit::format::fuzz as storage_arguments;
pub use crate::edit::produce::fuzz as produce_input;
#[cfg(feature = "network")]
pub use crate::live::fuzz as network;
pub use crate::shell::fuzz as shell_lines;

fn file(data: &[u8]) -> SourceFile {
    SourceFile::in_memory("input".into(), data.to_vec())
}

fn log(data: &[u8]) -> Log {
    Log::of_segment(Segment { base_offset: Offset::ZERO, file: file(data) }, Access::STOPPED)
}

/// A log with right checksums and, for most inputs, a snapshot of one of its early states.
fn rich_log(data: &[u8]) -> Log {
    let mut log = log(&with_checksums(data));
    let early = Replay::at(&log, Offset(data.len() as i64 % 64), Focus::Everything).unwrap();
    log.snapshots = Checkpoint::of(&early).into_iter().map(|checkpoint| checkpoint.snapshot).collect();
    log
}

fn node(log: Log) -> Node {
    Node { path: "input".into(), form: Form::File, disks: Vec::new(), partition: None, config: None, log }
}

/// The same bytes with every checksum made right, so that changes reach the records.
fn with_checksums(data: &[u8]) -> Vec<u8> {
    let (mut bytes, mut start) = (data.to_vec(), 0);
    while let Some(batch) = Batch::at_start_of(&data[start..]) {
        let crc = crc32c::crc32c(&batch.bytes()[CRC_COVERS_FROM..]);
        bytes[start + CRC_COVERS_FROM - 4..][..4].copy_from_slice(&crc.to_be_bytes());
        start += batch.bytes().len();
    }
    bytes
}

fn narrow() -> Presentation {
    Presentation { width: Some(50), ..Presentation::default() }
}

/// Reads the bytes as a segment and as a snapshot, as they are and with right checksums, as `dump` and `stats` do.
pub fn batches(data: &[u8]) {
    for bytes in [data, &with_checksums(data)] {
        let (log, look) = (log(bytes), narrow());
        let journal = || {
            Journal::new(
                &log,
                Query { from: None, through: Offset::MAX, selector: Selector::default(), types: Vec::new() },
            )
        };
        let (mut table, mut journal, mut again) =
            (Listing::new(records::COLUMNS, &look), journal().unwrap(), journal().unwrap());
        let _ = journal.read(&log, &mut |line: &Line<'_>| {
            table.push_with(&mut sink(), |_| {}, |cells| records::add_cells(line, &look, cells)).unwrap();
            let with_secrets = Presentation { secrets: Secrets::Show, ..narrow() };
            RowWriter::new(&with_secrets).csv_line(true, |row| records::put_fields(line, row));
            drop(hex::rows(line));
            Continue(())
        });
        table.finish(&mut sink()).unwrap();
        journal.problems.first.iter().for_each(|problem| drop(problem.to_string()));
        let mut stats = Stats::new(TimeZone::UTC);
        let _ = again.read(&log, &mut stats);
        drop((stats.by_partition(3), stats.by_time().count(), stats.by_topic(3)));
        drop(Replay::at(&Log::of_snapshot(Snapshot::unnamed(file(bytes)).unwrap()), Offset::MAX, Focus::Everything));
    }
}

/// Replays the bytes as `history`, `show` and `status` do. The final state must survive being written as records.
pub fn replay(data: &[u8]) {
    let (log, look) = (rich_log(data), narrow());
    let scope =
        Scope { kind: None, is_wanted: &|_, _| true, focus: Focus::Everything, from: None, through: Offset::MAX };
    let replay = trace(&log, &scope, &mut (), &mut |step| {
        RowWriter::new(&look).object(|row| rows::put_step(step, row));
        drop(changes::line(step, true, &look));
        Continue(())
    });
    list_everything(replay.unwrap().image());
    let summary = Summary::of(node(log)).unwrap();
    status::write_screen(&mut sink(), &summary, &look).and(status::write_gauges(&mut sink(), &summary)).unwrap();
}

/// Checks the bytes, finds their incidents, and makes the page of both, as `report` does.
pub fn analyses(data: &[u8]) {
    let node = node(rich_log(data));
    let checkup = Checkup::of(std::slice::from_ref(&node), &CheckOptions::default()).unwrap();
    let request = Request { indexes_topics: true, ..Request::default() };
    if let Ok(story) = Story::of(&node.log, request) {
        let report = PostMortem::new(node, story, checkup, &crate::source::Given::default(), &narrow());
        drop((html::page(&report), markdown::document(&report)));
    }
}

/// Gives the bytes stand-ins, as they are and with right checksums, as `bundle --anonymize` does.
pub fn anonymizer(data: &[u8]) {
    crate::anonymize::fuzz(data);
    crate::anonymize::fuzz(&with_checksums(data));
}

fn list_everything(image: &Image) {
    let load = Load::of(image);
    for look in [narrow(), Presentation { format: Format::Csv, ..narrow() }] {
        for kind in Kind::ALL {
            let mut listing = Listing::new(&entities::columns(kind), &look);
            for entity in image.entities(kind) {
                for line in entities::lines(&entity, image, &load, &look) {
                    listing.push(&mut sink(), || rows::of_entity(&entity, image, &load), || line).unwrap();
                }
            }
            listing.finish(&mut sink()).unwrap();
        }
    }
    for record in image.records() {
        Versioned::decode_data(&record.to_bytes()).unwrap();
    }
}

/// The first byte chooses the codec.
pub fn codecs(data: &[u8]) {
    if let Some((attributes, packed)) = data.split_first() {
        drop(Codec::from_attributes((*attributes).into()).and_then(|codec| codec.decompress(packed)));
    }
}

/// What decodes must print as JSON, and encode to bytes that decode again.
pub fn records(data: &[u8]) {
    let (key, value) = data.split_at(data.len().min(4));
    for (bytes, decoded) in [(data, Versioned::decode_data(data)), (value, Versioned::decode_control(key, value))] {
        let Ok(record) = decoded else { continue };
        let mut json = Json::new(Secrets::Show);
        record.data_json(&mut json);
        serde_json::from_slice::<serde::de::IgnoredAny>(&json.bytes).unwrap();
        assert!(annotate(bytes, &record).iter().all(|span| span.bytes.end <= bytes.len()));
        drop(record.to_bytes());
    }
}

/// Reads the bytes as a properties file and as each side file.
pub fn properties(data: &[u8]) {
    crate::check::fuzz(data);
    drop((MetaProperties::read(&file(data)), QuorumState::read(&file(data))));
}

/// Compares folders whose segments are the bytes, as `replicas` does. What follows a `|` at the end is the side files.
pub fn partition_folders(data: &[u8]) {
    const SIDE_FILE_BYTES: usize = 256;
    let split = data.iter().rposition(|byte| *byte == b'|').filter(|split| data.len() - split <= SIDE_FILE_BYTES);
    let (segment, side) = split.map_or((data, &[][..]), |split| (&data[..split], &data[split + 1..]));
    let variants = [segment, &with_checksums(segment), &segment[..segment.len() / 2]];
    list_replicas(variants.into_iter().flat_map(|segment| crate::disk::fuzz::directories(segment, side)).collect());
}

/// Reads the bytes as the files that kraftlog puts into a bundle, and compares the folders in them.
pub fn bundles(data: &[u8]) {
    list_replicas(crate::disk::fuzz::stored_directory(data).into_iter().collect());
}

fn list_replicas(directories: Vec<LogDirectory>) {
    let broker = BrokerDisks { id: NodeId(1), cluster_id: None, has_all_disks: true, directories };
    let inventory = Inventory { brokers: vec![broker], left_out: Vec::new() };
    for mut set in crate::query::replicas::compare(&inventory, None) {
        set.suppose_leader(NodeId(1));
        for replica in &set.replicas {
            drop((
                replicas::row(&set, replica),
                replicas::line(&set, replica, true),
                replicas::divergence(&set, replica),
            ));
        }
    }
}

/// Reads the bytes as a pipe: an archive, a compressed file or a lone file.
pub fn archives(data: &[u8]) {
    let Ok(found) = crate::source::search_stream(data) else { return };
    drop(crate::source::inventory(&found.nodes, crate::disk::Depth::Ends));
    for node in found.nodes {
        let Ok(summary) = Summary::of(node) else { continue };
        status::write_screen(&mut sink(), &summary, &narrow()).unwrap();
    }
}

/// Reads the bytes as the text of kafka-dump-log, both as a source and as the input of `produce`.
pub fn dump_text(data: &[u8]) {
    archives(data);
    if let Ok(found) = crate::source::search_stream(data) {
        drop(Checkup::of(&found.nodes, &CheckOptions::default()));
    }
    drop(crate::source::rows_for_produce(data, false).and_then(|mut rows| std::io::copy(&mut rows, &mut sink())));
}

/// Parses a POINT, and looks it up in every way.
pub fn points(data: &[u8]) {
    let Ok(point) = String::from_utf8_lossy(data).parse::<Point>() else { return };
    let (mut builder, mut bytes) = (crate::log::BatchBuilder::default(), Vec::new());
    for offset in 0..3 {
        builder.push_encoded(None, &[1, 20, 0, 0]);
        builder.finish(Offset(offset), Epoch(1), Timestamp(1_798_200_000_000 + 1000 * offset), &mut bytes);
    }
    let (log, zone) = (log(&bytes), TimeZone::fixed(jiff::tz::offset(-11)));
    drop((point.state_offset(&log, &zone), point.first_record(&log, &zone), point.last_record(&log, &zone)));
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::path::Path;

    use super::*;
    use crate::log::names::METADATA_PARTITION;

    /// The first batches of a real log: an election, the bootstrap transaction, registrations and a topic.
    fn sample() -> Vec<u8> {
        let path = "/fixtures/diverged/node-1/__cluster_metadata-0/00000000000000000000.log";
        std::fs::read(format!("{}{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    }

    /// The contents of every segment and checkpoint below `folder` that holds metadata.
    fn collect_metadata_files(folder: &Path, found: &mut BTreeSet<Vec<u8>>) {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                collect_metadata_files(&path, found);
            } else if path.extension().is_some_and(|extension| extension == "checkpoint")
                || path.extension().is_some_and(|extension| extension == "log")
                    && (folder.ends_with(METADATA_PARTITION) || folder.ends_with("vectors"))
            {
                found.insert(std::fs::read(path).unwrap());
            }
        }
    }

    fn with_changed_byte(sound: &[u8], position: usize, rng: &mut fastrand::Rng) -> Vec<u8> {
        let mut bytes = sound.to_vec();
        bytes[position] ^= [0x80, 0xff, 1, rng.u8(1..)][rng.usize(..4)];
        bytes
    }

    #[test]
    fn no_sampled_prefix_or_changed_byte_of_any_fixture_panics() {
        const ROUNDS: usize = 5;
        let (mut files, mut rng) = (BTreeSet::new(), fastrand::Rng::with_seed(3));
        collect_metadata_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures"), &mut files);
        assert!(files.len() > 50, "only {} files were found", files.len());
        for sound in &files {
            for target in [batches, replay, analyses].repeat(ROUNDS) {
                target(&sound[..rng.usize(..sound.len())]);
                target(&with_changed_byte(sound, rng.usize(..sound.len()), &mut rng));
            }
        }
    }

    #[test]
    fn no_prefix_of_a_log_panics() {
        let sound = sample();
        (0..sound.len()).for_each(|length| replay(&sound[..length]));
        (0..sound.len()).step_by(7).for_each(|length| batches(&sound[..length]));
    }

    #[test]
    fn no_changed_byte_of_a_log_panics() {
        let (sound, mut rng) = (sample(), fastrand::Rng::with_seed(1));
        for position in 0..sound.len() {
            [batches, replay, analyses, anonymizer][position % 4](&with_changed_byte(&sound, position, &mut rng));
        }
    }

    #[test]
    fn no_changed_byte_of_a_partition_or_of_its_inventory_panics() {
        let path = "/fixtures/single/node-1/data-none-0/00000000000000000000.log";
        let segment = std::fs::read(format!("{}{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        // It is long enough not to be read whole.
        let folder = [&segment.repeat(9000 / segment.len() + 1)[..], b"|0\n2\n0 0\n3 5\n"].concat();
        let mut directories = crate::disk::fuzz::directories(&segment, b"");
        let half = crate::disk::fuzz::directories(&segment[..segment.len() / 2], b"").remove(0);
        directories[0].folders.extend(half.folders);
        let (inventory, mut rng) = (directories[0].to_stored().unwrap(), fastrand::Rng::with_seed(4));
        for _ in 0..300 {
            partition_folders(&with_changed_byte(&folder, rng.usize(..folder.len()), &mut rng));
        }
        let text = String::from_utf8(inventory).unwrap();
        for number in regex_lite::Regex::new("[0-9]+").unwrap().find_iter(&text) {
            for extreme in [i64::MIN, -1, 0, 7, i32::MAX.into(), i64::MAX] {
                bundles(format!("{}{extreme}{}", &text[..number.start()], &text[number.end()..]).as_bytes());
            }
        }
    }

    fn fixture(path: &str) -> Vec<u8> {
        std::fs::read(format!("{}/fixtures/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    }

    #[test]
    fn no_cut_or_changed_byte_of_an_archive_panics() {
        let mut rng = fastrand::Rng::with_seed(5);
        let packed = ["zst", "xz", "bz2"].map(|ending| fixture(&format!("packed/node-1.tar.{ending}")));
        let mut tar = Vec::new();
        std::io::copy(&mut crate::files::compression::Compression::Zstd.decoder(&packed[0][..]), &mut tar).unwrap();
        for sound in packed.iter().chain([&tar, &fixture("packed/ticket.zip")]) {
            assert_eq!(crate::source::search_stream(sound).unwrap().nodes.len(), 1);
            for _ in 0..40 {
                archives(&sound[..rng.usize(..sound.len())]);
                archives(&with_changed_byte(sound, rng.usize(..sound.len()), &mut rng));
            }
        }
    }

    #[test]
    fn no_cut_or_changed_number_of_a_dump_panics() {
        let text = String::from_utf8(fixture("dump-text/3.3.txt")).unwrap();
        let (text, mut rng) = (text.split_inclusive('\n').take(12).collect::<String>(), fastrand::Rng::with_seed(6));
        for number in regex_lite::Regex::new("-?[0-9]+").unwrap().find_iter(&text) {
            let extreme = [i64::MIN, -1, 0, 7, i32::MAX.into(), i64::MAX - 1, i64::MAX][rng.usize(..7)];
            let changed = format!("{}{extreme}{}", &text[..number.start()], &text[number.end()..]);
            dump_text(changed.as_bytes());
            dump_text(changed.replace("isvalid: true", "isvalid: false").as_bytes());
            dump_text(&text.as_bytes()[..number.end()]);
        }
    }

    #[test]
    fn no_noise_panics() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let noise: Vec<u8> =
                [1, rng.u8(..30), rng.u8(..3)].into_iter().chain((0..rng.u8(..40)).map(|_| rng.u8(..4))).collect();
            records(&noise);
            codecs(&noise[2..]);
            let words =
                ["end-", "before:", "@", "9223372036854775807", "-", "d", "9999-12-31", "T23:59:59", "=", "\\u", "\n"];
            let text: String = (0..rng.usize(..5)).map(|_| words[rng.usize(..words.len())]).collect();
            points(text.as_bytes());
            properties(text.as_bytes());
        }
    }
}
