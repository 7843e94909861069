//! Findings about the configs that the metadata stores: what a release refuses or ignores, and what overrides the file.

use std::collections::BTreeMap;

use serde_json::Value;

use super::candidates::Candidates;
use super::commands::{config_row, delete_config, set_config};
use super::context::{Context, Member};
use super::{AtStart, Code, Finding, Severity};
use crate::config::{ServerConfig, UNCLEAN_ELECTIONS};
use crate::query::configs::{InForce, Unusable, decides_deletion, spellings, unusable};
use crate::record::codes::{BROKER_CONFIG, TOPIC_CONFIG};
use crate::record::secret::{REDACTED, is_secret_config};
use crate::release::{self, Release};
use crate::state::{ConfigEntry, Image, MIN_ISR};
use crate::words::{self, SHOWN};

/// Stored configs with one key and one value, which stand or fall together.
type Alike<'a> = Vec<ConfigEntry<'a>>;

/// Returns the settings that the node will have, if the metadata is known. `own` is the state of its own copy.
pub fn check_node<'a>(
    context: &'a Context<'_>,
    member: &Member<'_>,
    own: &Image,
    findings: &mut Vec<Finding>,
) -> Option<InForce<'a>> {
    let (image, id) = (context.state()?, member.id()?);
    let is_broker = context.is_broker(member.survey);
    if is_broker {
        findings.extend(of_broker(context, member, image, own));
    }
    let unseen = ServerConfig::default();
    let file = member.survey.settings();
    let in_force = InForce::of(file.unwrap_or(&unseen), image, id, member.candidates.likeliest());
    let Some(file) = file else { return Some(in_force) };
    if let Some(fault) = &in_force.conflict {
        let message = format!("with the stored broker configs, {fault}; so the node applies none of them");
        let hint = "correct the file or the stored value; `kraftlog show configs DIR` lists what is stored";
        findings.push(Finding::new(Code::StoredSettingIgnored, message).file(&file.path).hint(hint));
    }
    let is_used = |entry: &&ConfigEntry<'_>| is_broker || [MIN_ISR, UNCLEAN_ELECTIONS].contains(&entry.name);
    findings.extend(in_force.stored.iter().filter(is_used).filter_map(|entry| overriding(file, entry, image)));
    Some(in_force)
}

/// A broker can load its partitions before it has fetched the last records, so its own copy counts too.
fn of_broker(context: &Context<'_>, member: &Member<'_>, latest: &Image, own: &Image) -> Vec<Finding> {
    let refused = |image: &Image| refused_topics(context, image, &member.candidates).collect::<Vec<_>>();
    let is_refusal = |it: &Finding| it.at_start.as_ref().is_some_and(|it| it.outcome == AtStart::Refuses);
    let mut findings = refused(latest);
    if member.survey.reach() == context.best.reach() {
        return findings.into_iter().map(|finding| context.unless_changed(finding)).collect();
    }
    let own_refusal = refused(own).into_iter().find(is_refusal);
    match (findings.iter().any(is_refusal), own_refusal) {
        (true, None) => {
            for finding in findings.iter_mut().filter(|it| is_refusal(it)) {
                *finding = finding.clone().unsure("the broker exits at this start, or else at its next one");
            }
        }
        (false, Some(old)) => {
            let old =
                old.severity(Severity::Warning).unsure("the broker may exit before it has fetched the correction");
            findings.push(old.hint("the value was corrected on the controllers. If the broker exits, start it again"));
        }
        _ => {}
    }
    findings.into_iter().map(|finding| context.unless_changed(finding)).collect()
}

pub fn check_cluster(context: &Context<'_>, findings: &mut Vec<Finding>) {
    let Some(image) = context.state().filter(|_| context.is_apache()) else { return };
    let candidates = context.candidates();
    if !context.surveys.iter().any(|survey| context.is_broker(survey)) {
        findings.extend(refused_topics(context, image, &candidates).map(|finding| context.unless_changed(finding)));
    }
    for alike in grouped(image) {
        let is_ignored = |why: &Unusable| alike[0].resource_type != TOPIC_CONFIG || *why == Unusable::NoSuchKey;
        for (why, releases) in candidates.refusals(|release| unusable(&alike[0], release).filter(is_ignored)) {
            if candidates.expects_one_of(&releases) {
                findings.push(ignored(&alike, &why, &releases));
            }
        }
    }
}

/// The configs of brokers and of topics that exist. Many topics share few values, so each is judged once.
fn grouped(image: &Image) -> Vec<Alike<'_>> {
    let mut groups: BTreeMap<_, Alike<'_>> = BTreeMap::new();
    for entry in image.config_entries() {
        let is_of_topic = entry.resource_type == TOPIC_CONFIG && image.topics.named(entry.resource_name).is_some();
        if is_of_topic || entry.resource_type == BROKER_CONFIG {
            let key = (entry.resource_type, entry.resource_name.is_empty(), entry.name, entry.value);
            groups.entry(key).or_default().push(entry);
        }
    }
    groups.into_values().collect()
}

/// A broker reads the configs of every topic before it loads its partitions, also of topics that it does not hold.
fn refused_topics<'a>(
    context: &'a Context<'_>,
    image: &'a Image,
    candidates: &'a Candidates,
) -> impl Iterator<Item = Finding> {
    // Topics that break one rule make one finding, whatever their values.
    let mut refused: BTreeMap<(&str, String, Vec<Release>), Alike<'_>> = BTreeMap::new();
    for alike in grouped(image).into_iter().filter(|it| it[0].resource_type == TOPIC_CONFIG && context.is_apache()) {
        for (why, releases) in candidates.refusals(|release| unusable(&alike[0], release)) {
            if let Unusable::Invalid(rule) = why {
                refused.entry((alike[0].name, rule, releases)).or_default().extend(&alike);
            }
        }
    }
    refused.into_iter().filter_map(|((name, rule, releases), entries)| {
        let topics = entries.iter().map(|entry| format!("'{}' for {}", shown_value(entry), entry.resource()));
        let message = format!("{name} {rule} for a broker to start, but is {}", words::some_of(topics, SHOWN));
        let finding = Finding::new(Code::StoredSettingRefused, message);
        let hint = if candidates.may_run_without(&releases) {
            format!("while the brokers still run, set a valid value: `{}`", set_config(&entries[0], "VALUE"))
        } else {
            mend_offline(context, &entries)
        };
        candidates.refused_by(&releases, finding.hint(hint))
    })
}

fn mend_offline(context: &Context<'_>, entries: &[ConfigEntry<'_>]) -> String {
    let shown = &entries[..entries.len().min(SHOWN)];
    let rest = if shown.len() < entries.len() { "; then check again, for the other topics" } else { "" };
    if !decides_deletion(entries[0].name) {
        return format!("{}{rest}", remove_offline(context, shown));
    }
    let rows = shown.iter().map(|entry| config_row(entry, "VALUE".into()));
    format!(
        "do not just remove it, as the default may delete messages. Choose a VALUE and, {}{rest}",
        context.commands.offline_edit(rows)
    )
}

pub fn remove_offline(context: &Context<'_>, entries: &[ConfigEntry<'_>]) -> String {
    context.commands.offline_edit(entries.iter().map(|entry| config_row(entry, Value::Null)))
}

fn ignored(alike: &Alike<'_>, why: &Unusable, releases: &[Release]) -> Finding {
    let (entry, resources) = (&alike[0], words::some_of(alike.iter().map(ConfigEntry::resource), SHOWN));
    let message = format!(
        "Kafka {} ignores {}, which is stored for {resources}: it {why}",
        release::describe(releases),
        entry.name
    );
    let hint = match why {
        Unusable::NoSuchKey => "make sure that nothing relies on it".to_owned(),
        Unusable::FileOnly => "put the value into each broker's server.properties".to_owned(),
        Unusable::Invalid(_) => format!("set a valid value: `{}`", set_config(entry, "VALUE")),
        Unusable::PerBrokerOnly | Unusable::PerListenerOnly => {
            "store it there, or set it in server.properties".to_owned()
        }
    };
    Finding::new(Code::StoredSettingIgnored, message).hint(hint)
}

fn overriding(file: &ServerConfig, entry: &ConfigEntry<'_>, image: &Image) -> Option<Finding> {
    let (key, written) = spellings(entry.name).into_iter().find_map(|key| Some((key, file.get(key)?)))?;
    if key == entry.name && is_same(written, entry.value) {
        return None;
    }
    let in_file = ConfigEntry { name: key, value: written, ..*entry };
    let (stored, resource) = (shown_value(entry), entry.resource());
    let message = format!(
        "the file has {key}={}, but {}={stored} is stored for {resource} and wins",
        shown_value(&in_file),
        entry.name
    );
    // With eligible leader replicas on, Kafka does not let the cluster's minimum be removed.
    let command = match entry.name == MIN_ISR && image.has_elr() {
        true => set_config(entry, written),
        false => delete_config(entry),
    };
    let caution =
        if decides_deletion(key) { ". Take care: this setting decides which messages Kafka deletes" } else { "" };
    let hint =
        format!("if the stored value is right, write it into the file. If the file is right, run `{command}`{caution}");
    let is_about_safety = [MIN_ISR, UNCLEAN_ELECTIONS].contains(&key) || decides_deletion(key);
    let severity = if is_about_safety { Severity::Warning } else { Severity::Note };
    Some(super::settings::finding(file, Code::StoredOverride, key, message).severity(severity).hint(hint))
}

fn is_same(written: &str, stored: &str) -> bool {
    let plain = |text: &str| text.to_lowercase().replace(' ', "");
    plain(written) == plain(stored)
}

fn shown_value<'a>(entry: &ConfigEntry<'a>) -> &'a str {
    if is_secret_config(entry.resource_type, entry.name, entry.value) { REDACTED } else { entry.value }
}
