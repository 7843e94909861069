//! Which releases can start on a node: by the feature levels of its log, and by the files around the log.

use super::audit::Audit;
use super::commands::hide_file;
use super::context::{Bootstrap, Context, Member};
use super::{AtStart, Code, Finding, Severity};
use crate::advice::CommandLine;
use crate::copies::Survey;
use crate::files::ReadError;
use crate::log::names::BOOTSTRAP_CHECKPOINT;
use crate::release::{self, Behaviour, KRAFT_VERSION, METADATA_VERSION, MetadataVersion, RELEASES, Release};
use crate::state::Image;
use crate::words;

type Level<'a> = (&'a str, i16);

/// Returns the releases that support the node's feature levels, if those are known.
pub fn check(
    context: &Context<'_>,
    survey: &Survey<'_>,
    own: &Audit,
    findings: &mut Vec<Finding>,
) -> Option<Vec<Release>> {
    // A node without a log fetches the cluster's, whatever it was formatted with.
    let audit = if own.last.is_none() && context.latest.last.is_some() { context.latest } else { own };
    if !context.is_apache() {
        return None;
    }
    let mut levels: Vec<Level<'_>> = audit.levels.iter().map(|(name, level)| (name.as_str(), *level)).collect();
    if audit.is_whole && has_no_level(&audit.image) {
        levels = vec![(METADATA_VERSION, MetadataVersion::IMPLIED.0)];
        if context.target.is_none() {
            let finding = Finding::new(Code::NoMetadataVersion, "the log has records, but sets no metadata.version");
            findings.push(finding.unsure("Kafka 4.0 and later refuses to start"));
        }
    } else if levels.iter().all(|(name, _)| *name != METADATA_VERSION) {
        return None;
    }

    let supporting = release::supporting(levels.iter().copied());
    if let Some(target) = context.target.filter(|target| !supporting.contains(target)) {
        levels.retain(|(name, level)| !target.supports(name, *level));
        let finding =
            Finding::new(Code::UnsupportedLevel, format!("Kafka {target} does not support {}", describe(&levels)));
        let finding = finding.hint(way_to(target, &levels, &audit.image, &supporting));
        let refuses = format!("Kafka {target} refuses to start");
        findings.push(if survey.is_only_broker() { finding } else { finding.predict(AtStart::Refuses, refuses) });
    } else if supporting.is_empty() {
        findings.push(Finding::new(Code::NoKnownRelease, format!("no known release supports {}", describe(&levels))));
    }
    Some(supporting)
}

fn has_no_level(image: &Image) -> bool {
    let has_records =
        !image.brokers.is_empty() || image.topics.len() > 0 || !image.configs.is_empty() || !image.acls.is_empty();
    has_records && image.metadata_version().is_none()
}

fn describe(levels: &[Level<'_>]) -> String {
    let one = |(name, level): &Level<'_>| match *name {
        METADATA_VERSION => format!("{METADATA_VERSION} {}", MetadataVersion(*level)),
        name => format!("{name} {level}"),
    };
    words::join(levels.iter().map(one), ", ")
}

/// What to do about the levels that a release does not support.
fn way_to(target: Release, unsupported: &[Level<'_>], image: &Image, supporting: &[Release]) -> String {
    let features = || CommandLine::new("kafka-features.sh").fixed("--bootstrap-server HOST:PORT");
    let then_wait = "and wait until every node has written a snapshot, which by default takes up to an hour";
    let otherwise = match supporting {
        [] => "use the release that wrote the log".to_owned(),
        _ => format!("use Kafka {}", release::describe(supporting)),
    };
    let is_current = |(name, level): &&Level<'_>| match image.features.get(*name) {
        Some(current) => current == level,
        None => *name == KRAFT_VERSION || *name == METADATA_VERSION,
    };
    let current: Vec<&Level<'_>> = unsupported.iter().filter(is_current).collect();
    let version = current.iter().find(|(name, _)| *name == METADATA_VERSION).map(|(_, level)| MetadataVersion(*level));
    match (version, current.first()) {
        (_, None) => {
            format!("that level has been changed since the node's last snapshot. So {otherwise} for now, {then_wait}")
        }
        (Some(version), _) if version < target.oldest => {
            let raise =
                features().fixed("upgrade").option("--feature", format!("{METADATA_VERSION}={}", target.oldest.0));
            format!("first {otherwise}, raise the level with `{raise}`, {then_wait}")
        }
        (Some(_), _) => {
            format!("{otherwise}; Kafka does not lower {METADATA_VERSION} once the records' formats have changed")
        }
        _ if current.iter().any(|(name, _)| *name == KRAFT_VERSION) => {
            format!("{otherwise}; a dynamic quorum cannot become a static one again")
        }
        (None, Some(_)) => {
            let lower = current.iter().fold(features().fixed("downgrade"), |command, (name, level)| {
                let highest = (0..*level).rfind(|lower| target.supports(name, *lower)).unwrap_or(0);
                command.option("--feature", format!("{name}={highest}"))
            });
            format!("{otherwise}; or first run `{lower}` on it, {then_wait}")
        }
    }
}

/// Returns those of `supporting` that the bootstrap records and the disks allow too.
pub fn check_files(
    context: &Context<'_>,
    member: &Member<'_>,
    supporting: Option<Vec<Release>>,
    findings: &mut Vec<Finding>,
) -> Result<Option<Vec<Release>>, ReadError> {
    let Some(mut releases) = supporting else { return Ok(None) };
    let bootstrap = Bootstrap::of(member.survey.node)?;
    let begins_log = context.latest.last.is_none() && member.is_controller(context);
    let obstacles = [unknown_bootstrap_level(member, &bootstrap), unlike_disks(member)];
    for (refusing, finding) in obstacles.into_iter().flatten() {
        let refusing: Vec<Release> = releases.extract_if(.., |release| refusing.contains(release)).collect();
        if member.candidates.expects_one_of(&refusing) {
            findings.extend(member.candidates.refused_by(&refusing, finding));
        }
    }
    if begins_log && bootstrap.at_zero.is_some() && bootstrap.in_file.is_none() {
        let others: Vec<Release> =
            releases.extract_if(.., |it| !it.has(Behaviour::BootstrapsFromZeroCheckpoint)).collect();
        findings.extend(context.target.filter(|target| others.contains(target)).map(unread_bootstrap));
    }
    findings.extend(several_disks(context, member));
    Ok(Some(releases))
}

fn unknown_bootstrap_level(member: &Member<'_>, bootstrap: &Bootstrap) -> Option<(Vec<Release>, Finding)> {
    let (node, level) = (member.survey.node, bootstrap.in_file.as_ref()?.metadata_version()?);
    let refusing = Behaviour::AlwaysReadsBootstrapLevel.releases().into_iter().filter(|it| !it.knows(level)).collect();
    let message = format!(
        "it was formatted for {METADATA_VERSION} {level}, which a release must know even though the cluster has another"
    );
    let path = node.path.join(BOOTSTRAP_CHECKPOINT);
    let hint = format!("run `{}`; only a cluster's first start needs the file", hide_file(&path));
    Some((refusing, Finding::new(Code::UnsupportedLevel, message).file(&path).hint(hint)))
}

fn unlike_disks(member: &Member<'_>) -> Option<(Vec<Release>, Finding)> {
    let metas: Vec<_> = member.survey.node.disks.iter().filter_map(|disk| disk.meta.as_ref()).collect();
    if metas.iter().all(|meta| meta.directory_id == metas[0].directory_id) {
        return None;
    }
    let refusing = RELEASES.into_iter().filter(|release| !release.has(Behaviour::DirectoryIds)).collect();
    let finding =
        Finding::new(Code::BlockingSetting, "the disks have directory ids, and so their meta.properties differ");
    Some((refusing, finding.hint("use Kafka 3.7 or later, or remove directory.id from every disk's meta.properties")))
}

fn unread_bootstrap(target: Release) -> Finding {
    let message = format!(
        "the bootstrap records are only in the checkpoint at offset 0, where Kafka {target} does not expect them"
    );
    let finding = Finding::new(Code::BootstrapLayout, message);
    match target.has(Behaviour::LoadsZeroCheckpointAsState) {
        true => finding
            .severity(Severity::Warning)
            .starts("Kafka starts on these records, but does not write them to the log"),
        false => finding.unsure("Kafka does not take the levels and users that formatting chose"),
    }
}

fn several_disks(context: &Context<'_>, member: &Member<'_>) -> Option<Finding> {
    let (config, needed) = (member.survey.settings()?, MetadataVersion::DIRECTORIES);
    let level = context.state()?.metadata_version().filter(|level| *level < needed)?;
    if !config.is_broker() || config.data_directories().len() < 2 {
        return None;
    }
    let message = format!("several log.dirs need {METADATA_VERSION} {needed}, but the cluster has {level}");
    let finding = super::settings::finding(config, Code::DisksNeedLevel, "log.dirs", message);
    let is_minded = member.candidates.expects_one_of(&Behaviour::DirectoryIds.releases());
    Some(match is_minded {
        true => finding.starts("Kafka logs an error and starts, but cannot tell the controller when one disk fails"),
        false => finding.severity(Severity::Note),
    })
}
