//! Begins a log anew, for `recover quorum` on a cluster of which only the brokers' disks are left.

use super::level::Disks;
use super::start::{Followers, Start};
use crate::advice::Advice;
use crate::config::{NodeConfig, ServerConfig};
use crate::copies::SurveyedLog;
use crate::edit::error::{EditError, Result, refuse};
use crate::edit::format::features::Levels;
use crate::edit::format::{Refusal, credential};
use crate::edit::patch::Patch;
use crate::edit::produce::bootstrap;
use crate::edit::voters::{self, Electorate};
use crate::edit::{Report, files, target};
use crate::log::Log;
use crate::record::codes::BROKER_CONFIG;
use crate::record::version::KRAFT_VERSION;
use crate::record::{MetadataVersion, Record, Versioned};
use crate::source::Node;
use crate::state::{Image, MIN_ISR};
use crate::sys::Ownership;
use crate::wire::Epoch;
use crate::words;

/// The first level that a release with dynamic quorums formats with.
const DYNAMIC_QUORUMS: MetadataVersion = MetadataVersion(21);

/// The features of a new cluster of that release. The topics come from levelling this with the disks.
pub fn from_nothing(
    nodes: &[Node],
    disks: &Disks,
    (file, config): (&ServerConfig, &NodeConfig),
    release: Option<&str>,
    report: &mut Report,
) -> Result<Start> {
    if disks.inventory.folders().next().is_none() {
        return refuse(
            "no copy holds any metadata, so there is nothing to recover",
            "look for other copies; every broker has one. If none is left, give the brokers' directories or bundles",
        );
    }
    if let Some(node) = nodes.iter().find(|node| target::is_in_use(node)) {
        return Err(target::running(&node.path));
    }
    let Some(release) = release else { return ask_for_release(nodes) };
    let levels = Levels::choose(Some(release), &[], config.is_dynamic, config.allows_unstable).map_err(as_refusal)?;
    require_fit(levels.metadata_version, disks, config, report)?;

    let mut image = Image::default();
    // Raft keeps `kraft.version` itself.
    let features = levels.iter().filter(|(name, level)| *level > 0 && *name != KRAFT_VERSION);
    image.features = features.map(|(name, level)| (name.to_owned(), level)).collect();
    if image.has_elr() {
        let count = bootstrap::configured_min_isr(file)?.unwrap_or(1).to_string();
        if disks.configured(MIN_ISR).any(|stated| stated != count) {
            report.warnings.push(format!(
                "the cluster's {MIN_ISR} is stored as {count}, which overrides the brokers' own; for another value, set \
                 it in {}",
                file.path.display()
            ));
        }
        image.configs.entry(BROKER_CONFIG).or_default().insert(String::new(), [(MIN_ISR.to_owned(), count)].into());
    }

    let brokers = words::join(disks.inventory.brokers.iter().map(|broker| broker.id), ", ");
    report.actions.push(format!(
        "build the metadata anew at metadata.version {}, from the disks of these brokers: {brokers}",
        levels.metadata_version
    ));
    report.losses.push(
        "all that only the metadata held: ACLs, SCRAM users, delegation tokens, quotas, the settings of topics and \
         brokers, and the preferred leaders"
            .into(),
    );
    report.warnings.push(format!(
        "nothing says which brokers the cluster had. If it had more than {brokers}, give theirs too: a broker that is \
         left out sets aside or deletes all its partitions when it starts"
    ));
    let in_part = disks.inventory.brokers.iter().filter(|broker| !broker.has_all_disks);
    let in_part = words::join(in_part.map(|broker| broker.id), ", ");
    if !in_part.is_empty() {
        report.warnings.push(format!(
            "nothing confirms that all log directories of these brokers were given: {in_part}. To be sure, give their \
             server.properties or bundles"
        ));
    }
    let survey = SurveyedLog::of(&Log::default())?;
    Ok(Start {
        patch: Patch::default(),
        opening: image.records().map(Versioned::into_owned).collect(),
        is_dynamic: config.is_dynamic,
        highest_epoch: highest_epoch(nodes)?,
        electorate: Electorate::default().with_former(&file.voter_ids()),
        followers: Followers::default(),
        ownership: nodes.first().map_or(Ownership::PRIVATE, files::ownership_of),
        survey,
        image,
    })
}

/// The records for the values of `--add-scram`.
pub fn scram_users(arguments: &[String], image: &Image, report: &mut Report) -> Result<Vec<Versioned<'static>>> {
    let level = image.metadata_version().unwrap_or(MetadataVersion::IMPLIED);
    let users = credential::parse_all(arguments, level).map_err(as_refusal)?;
    if !users.is_empty() {
        let names = words::join(users.iter().map(|user| &user.name), ", ");
        report.changes.push(format!("SCRAM users that get the given passwords: {names}"));
    }
    Ok(users.into_iter().map(|user| Versioned::new(Record::UserScramCredential(user), 0)).collect())
}

/// Brokers that cannot log in to each other start, but no follower ever catches up.
pub fn warn_of_missing_users(disks: &Disks, report: &mut Report) {
    if let Some(name) = disks.configured("sasl.mechanism.inter.broker.protocol").find(|name| name.starts_with("SCRAM-"))
    {
        report.warnings.push(format!(
            "the brokers log in to each other with {name}, but the metadata has no SCRAM user, so they cannot copy \
             messages. Add their user with --add-scram '{name}=[name=NAME,password=PASSWORD]'"
        ));
    }
}

fn as_refusal(refusal: Refusal) -> EditError {
    EditError::refused(&refusal, refusal.hint())
}

/// A guess could turn off features that the cluster has taken up since it was formatted.
fn ask_for_release<T>(nodes: &[Node]) -> Result<T> {
    let formatted = nodes.iter().filter_map(|node| bootstrap::state(node).ok()??.metadata_version()).max();
    let clue = match formatted.and_then(MetadataVersion::name) {
        Some(name) => {
            format!(". The disks were formatted for {name}, which is right unless the cluster was upgraded since")
        }
        None => ", such as 3.9".into(),
    };
    refuse(
        "no copy holds any metadata, so it has to be built anew from the disks, and they do not say for which release",
        format!(
            "look for a copy first; every broker has one. Or else give --release-version the Kafka release in use{clue}"
        ),
    )
}

fn require_fit(level: MetadataVersion, disks: &Disks, config: &NodeConfig, report: &mut Report) -> Result {
    if config.is_dynamic && level < DYNAMIC_QUORUMS {
        return refuse(
            format!(
                "the configuration describes a dynamic quorum, which needs metadata.version {DYNAMIC_QUORUMS}, not {level}"
            ),
            "raise --release-version, or set controller.quorum.voters",
        );
    }
    let has_ids = disks.inventory.directories().any(|directory| directory.id.is_some());
    if level >= MetadataVersion::DIRECTORIES && !has_ids {
        report.warnings.push(format!(
            "the disks have no directory ids, so Kafka 3.6 or older wrote them, and those do not start at metadata.version {level}"
        ));
    }
    let has_several = disks.inventory.brokers.iter().any(|broker| broker.directories.len() > 1);
    if level < MetadataVersion::DIRECTORIES && has_ids && has_several {
        let needed = MetadataVersion::DIRECTORIES;
        report
            .warnings
            .push(format!("from Kafka 3.7 on, a broker with several log.dirs needs metadata.version {needed}"));
    }
    Ok(())
}

/// A node may have lost its log and kept its `quorum-state`.
fn highest_epoch(nodes: &[Node]) -> Result<Epoch> {
    let surveys = nodes.iter().map(|node| Ok(SurveyedLog::of(&node.log)?)).collect::<Result<Vec<_>>>()?;
    Ok(voters::highest_epoch(nodes.iter().zip(&surveys)))
}
