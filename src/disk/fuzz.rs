//! Feeds arbitrary bytes to everything that reads a broker's disk.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use super::read::{Batches, Surroundings, read_folder};
use super::stored::Manifest;
use super::{CheckpointFile, Depth, FolderName, LogDirectory, Messages, StreamedFolders};
use crate::files::{Folder, SourceFile};
use crate::wire::{NodeId, PartitionOffset};

const FOLDER: &str = "__consumer_offsets-0";
const SEGMENT: &str = "00000000000000000000.log";

fn folder_of(files: &[(&str, &[u8])]) -> Folder {
    let file = |(name, bytes): &(&str, &[u8])| SourceFile::in_memory(Path::new(FOLDER).join(name), bytes.to_vec());
    let mut folder = Folder { files: files.iter().map(file).collect(), ..Folder::default() };
    folder.finish();
    folder
}

/// A directory whose one folder has this segment, and `side` as each side file. It is read in every way.
pub fn directories(segment: &[u8], side: &[u8]) -> Vec<LogDirectory> {
    FolderName::parse(&String::from_utf8_lossy(side));
    let listing = folder_of(&CheckpointFile::ALL.map(|file| (file.name(), side)));
    let directory = |broker| LogDirectory::new(&listing, NodeId(broker), None, false);
    let side_files = [
        "00000000000000000000.index",
        "00000000000000000009.snapshot",
        "leader-epoch-checkpoint",
        "partition.metadata",
    ];
    let files: Vec<_> = side_files.map(|name| (name, side)).into_iter().chain([(SEGMENT, segment)]).collect();

    let mut streamed = StreamedFolders::default();
    for (name, mut bytes) in files.iter().copied() {
        streamed.add(&Path::new(FOLDER).join(name), bytes.len() as u64, &mut bytes).unwrap();
    }
    let mut from_archive = directory(1);
    from_archive.read_streamed(&[FOLDER.into()], &streamed);

    let (mut in_place, files) = (directory(2), Arc::new(folder_of(&files)));
    let mut folder = in_place.unread_folder(FOLDER).unwrap();
    let surroundings = Surroundings { needs_recovery: segment.len().is_multiple_of(2), ..Surroundings::default() };
    read_folder(&mut folder, &files, surroundings, Batches::Read(Depth::Ends)).unwrap();
    folder.messages = Messages::Unpacked(files);
    folder.for_each_batch(PartitionOffset(side.len() as i64), |_| ControlFlow::Continue(())).unwrap();
    drop(folder.group_offsets());
    in_place.folders.push(folder);

    let mut bundled = directory(3);
    bundled.read_stored(&SourceFile::in_memory("inventory".into(), in_place.to_stored().unwrap())).unwrap();
    assert_eq!(bundled.folders[0].log, in_place.folders[0].log);
    vec![from_archive, in_place, bundled]
}

/// The bytes as a bundle's manifest, and as an inventory.
pub fn stored_directory(bytes: &[u8]) -> Option<LogDirectory> {
    let file = SourceFile::in_memory("input".into(), bytes.to_vec());
    drop(Manifest::read(&file));
    let mut directory = LogDirectory::new(&Folder::default(), NodeId(1), None, false);
    directory.read_stored(&file).ok().map(|()| directory)
}
