//! A node's own copy of the metadata log, after a recovery elsewhere.
//!
//! A starting broker does not wait until it has caught up: it acts on whatever state its copy has reached. In an old
//! state it sets folders aside again. So it must start either with no copy, to be sent the leader's snapshot, or with
//! the recovered log itself.

use std::path::Path;

use crate::copies::SurveyedLog;
use crate::edit::Report;
use crate::edit::error::{Result, refuse};
use crate::edit::renames::{PlannedRenames, time_tag};
use crate::edit::swap::STAGE;
use crate::edit::voters::{self, Electorate};
use crate::files::SourceFile;
use crate::log::names::{LEADER_EPOCH_CHECKPOINT, LogFile, METADATA_PARTITION, PARTITION_METADATA};
use crate::source::Node;
use crate::state::Image;
use crate::sys::file::is_mount_point;
use crate::wire::Offset;

/// The log that the controllers will start on.
#[derive(Debug)]
pub struct Recovered {
    pub survey: SurveyedLog,
    /// Those of its files that hold nothing of the node that has them, by name.
    files: Vec<(String, SourceFile)>,
    electorate: Electorate,
}

impl Recovered {
    /// `files` are those of the log that `survey` is of, and `node` is where that is.
    pub fn new<'a>(
        node: &Node,
        survey: SurveyedLog,
        files: impl Iterator<Item = (&'a str, &'a SourceFile)>,
    ) -> Result<Self> {
        let is_shared = |name: &str| match LogFile::parse(name) {
            Some(LogFile::Snapshot(id)) => id.end_offset > Offset::ZERO,
            Some(LogFile::Segment(_)) => true,
            None => [LEADER_EPOCH_CHECKPOINT, PARTITION_METADATA].contains(&name),
        };
        let files = files.filter(|(name, _)| is_shared(name)).map(|(name, file)| (name.to_owned(), file.clone()));
        let electorate = Electorate::of(node, &voters::latest_quorum(&survey.log)?);
        Ok(Self { files: files.collect(), electorate, survey })
    }

    /// Gives a broker this log in place of its own, unless it has it already. `renames` are those of its directory.
    pub fn hand_to(&self, broker: &Node, renames: &mut PlannedRenames, report: &mut Report) -> Result {
        // A voter's log is a promise to the others, and only an edit of all of them may change it.
        if self.electorate.includes(broker) || self.files.is_empty() {
            return Ok(());
        }
        let own = SurveyedLog::of(&broker.log)?;
        // An earlier attempt at this recovery ends alike, but holds other records.
        let is_other_attempt = own.reach().0 == self.survey.reach().0 && own.overlap(&self.survey)?.is_fork;
        if own.reach() > self.survey.reach() && !is_other_attempt {
            report.warnings.push(format!(
                "{} has later metadata than was given, and will start on that. If it is not the recovered cluster's, run \
                 `kraftlog recover set-aside` there",
                broker.label()
            ));
        }
        if own.reach() >= self.survey.reach() && !is_other_attempt {
            return Ok(());
        }
        report.actions.push(format!(
            "give {} the recovered metadata, so that it does not start on an older state and undo this",
            broker.label()
        ));
        if broker.partition.is_some() {
            move_aside(&broker.path, renames)?;
        }
        renames.add_folder(METADATA_PARTITION, STAGE, &self.files);
        Ok(())
    }
}

/// Whether a broker without a copy may be sent the log from its first record, though the leader has a later snapshot.
///
/// Kafka 3.5 does that, and acts on the states that it passes. A vendor's log gets no snapshot from us.
pub fn may_replay_from_start(image: &Image) -> bool {
    image.vendor().is_some() || image.releases().iter().any(|release| release.name == "3.5")
}

/// Takes the log in `directory` out of Kafka's sight.
pub fn move_aside(directory: &Path, renames: &mut PlannedRenames) -> Result {
    let log = directory.join(METADATA_PARTITION);
    if !log.is_symlink() && is_mount_point(&log) {
        return refuse(
            format!("{} is a mount point, so it cannot be renamed", log.display()),
            "move the files out of it by hand, to a place outside every log directory",
        );
    }
    // Every release of Kafka accepts such a name, and none reads or deletes a folder of the metadata topic.
    renames.rename_folder(METADATA_PARTITION, &format!("{METADATA_PARTITION}.kraftlog-old-{}-delete", time_tag()))
}
