//! KafkaTopic and KafkaUser resources.
//!
//! Strimzi's operators remove whatever a resource does not list. So a topic always comes with all its configs, and a
//! user with all its ACLs and quotas.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use super::changes::has_all_partitions;
use super::remarks::{Remark, Remarks};
use super::{comment, operation_name};
use crate::edit::recover::Internal;
use crate::query::authorizer::{ALLOW, Acl, CLUSTER, CLUSTER_NAME, DENY, LITERAL};
use crate::record::acl::acl_in_words;
use crate::record::codes::{ACL_OPERATION, ACL_RESOURCE, PREFIXED_ACL, SCRAM_MECHANISM, TOPIC_CONFIG};
use crate::record::secret::is_secret_config;
use crate::record::{Json, Secrets};
use crate::state::{Entity, Image, Kind, Quota, Selector, Topic};
use crate::words;

/// The longest name of a Kubernetes resource.
const NAME_BYTES: usize = 253;

pub struct Request<'a> {
    pub image: &'a Image,
    /// The name of the Kafka resource.
    pub cluster: &'a str,
    pub kinds: &'a [Kind],
    pub selector: &'a Selector,
    pub secrets: Secrets,
}

/// `title` says which state the resources are of.
pub fn write(request: &Request<'_>, title: &str, out: &mut dyn Write) -> io::Result<Remarks> {
    let (image, mut remarks, mut body) = (request.image, Remarks::default(), String::new());
    let wants = |kinds: &[Kind]| kinds.iter().any(|kind| request.kinds.contains(kind));
    if wants(&[Kind::Topics, Kind::Configs]) {
        for topic in image.topics.iter().filter(|topic| request.selector.covers(&Entity::Topic(topic), image)) {
            if Internal::named(&topic.name).is_some() {
                remarks.add(Remark::InternalTopic, &topic.name);
            } else if !has_all_partitions(topic, image) {
                remarks.add(Remark::IncompleteTopic, &topic.name);
            } else {
                body += &head("KafkaTopic", &topic_resource_name(&topic.name), request.cluster);
                body += &topic_spec(topic, request, &mut remarks);
            }
        }
    }
    if wants(&[Kind::Users, Kind::Acls, Kind::Quotas]) && request.selector.is_empty() {
        for (name, user) in users(image, &mut remarks) {
            if user.has_password {
                remarks.add(Remark::NeedsKubernetesSecret, password_secret(name));
            }
            body += &head("KafkaUser", name, request.cluster);
            body += &user.spec(name);
        }
    }
    let usage = "Strimzi's User Operator removes the ACLs, quotas and passwords that no KafkaUser lists. Deleting a \
                 KafkaTopic deletes the topic's messages.";
    write!(out, "{}{}{}{body}", comment(title), comment(usage), remarks.as_comments())?;
    Ok(remarks)
}

/// As Kubernetes names its resources: labels of small letters, digits and inner dashes, with dots between them.
pub fn is_resource_name(name: &str) -> bool {
    let is_label = |label: &str| {
        let has_inner_dashes_only = !label.starts_with('-') && !label.ends_with('-');
        !label.is_empty()
            && has_inner_dashes_only
            && label.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    };
    name.len() <= NAME_BYTES && name.split('.').all(is_label)
}

/// A JSON string is a YAML string too, and unlike a bare word it is never taken for a number or a boolean.
fn text(value: &str) -> String {
    let mut json = Json::new(Secrets::Show);
    json.string(value);
    // YAML does not allow these two in a file.
    json.into_string().replace('\u{fffe}', r"\uFFFE").replace('\u{ffff}', r"\uFFFF")
}

fn head(kind: &str, name: &str, cluster: &str) -> String {
    let (name, cluster) = (text(name), text(cluster));
    format!(
        "---
apiVersion: kafka.strimzi.io/v1
kind: {kind}
metadata:
  name: {name}
  labels:
    strimzi.io/cluster: {cluster}
"
    )
}

/// The checksum keeps `a_b` and `A_B` apart.
fn topic_resource_name(topic: &str) -> String {
    const KEPT_BYTES: usize = 50;
    if is_resource_name(topic) {
        return topic.to_owned();
    }
    let words = topic.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut stem = words::join(words, "-").to_lowercase();
    stem.truncate(KEPT_BYTES);
    format!("{stem}-{:08x}", crc32c::crc32c(topic.as_bytes())).trim_start_matches('-').to_owned()
}

fn topic_spec(topic: &Topic, request: &Request<'_>, remarks: &mut Remarks) -> String {
    let counts: Vec<usize> = request.image.topics.partitions_of(topic).map(|it| it.target_replicas().count()).collect();
    if counts.iter().any(|count| *count != counts[0]) {
        remarks.add(Remark::UnevenReplicas, &topic.name);
    }
    let mut spec = format!(
        "spec:\n  topicName: {}\n  partitions: {}\n  replicas: {}\n",
        text(&topic.name),
        counts.len(),
        counts[0]
    );
    let mut configs = String::new();
    for (key, value) in request.image.settings(TOPIC_CONFIG, &topic.name).into_iter().flatten() {
        if request.secrets == Secrets::Hide && is_secret_config(TOPIC_CONFIG, key, value) {
            remarks.add(Remark::Secret, format!("topic {}: {key}", topic.name));
        } else {
            configs += &format!("    {}: {}\n", text(key), text(value));
        }
    }
    if !configs.is_empty() {
        spec += &format!("  config:\n{configs}");
    }
    spec
}

/// All of an ACL but its principal and its operation.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rule<'a> {
    resource_type: &'static str,
    /// With its pattern type. The cluster has none.
    resource_name: Option<(&'a str, &'static str)>,
    host: &'a str,
    permission: &'static str,
}

impl<'a> Rule<'a> {
    fn of(acl: &'a Acl) -> Option<Self> {
        let resource_type = match &*ACL_RESOURCE.name(acl.resource_type) {
            "TOPIC" => "topic",
            "GROUP" => "group",
            "TRANSACTIONAL_ID" => "transactionalId",
            "CLUSTER" if acl.resource_name == CLUSTER_NAME && acl.pattern_type == LITERAL => "cluster",
            _ => return None,
        };
        let pattern = match acl.pattern_type {
            LITERAL => "literal",
            PREFIXED_ACL => "prefix",
            _ => return None,
        };
        let permission = match acl.permission_type {
            ALLOW => "allow",
            DENY => "deny",
            _ => return None,
        };
        const OPERATIONS: &str = "READ WRITE CREATE DELETE ALTER DESCRIBE CLUSTER_ACTION ALTER_CONFIGS DESCRIBE_CONFIGS IDEMPOTENT_WRITE ALL";
        OPERATIONS.split(' ').find(|name| *name == ACL_OPERATION.name(acl.operation))?;
        let resource_name = (acl.resource_type != CLUSTER).then_some((&*acl.resource_name, pattern));
        Some(Self { resource_type, resource_name, host: &acl.host, permission })
    }
}

#[derive(Default)]
struct User<'a> {
    /// Whether Kafka knows it as `CN=NAME`.
    has_certificate: bool,
    has_password: bool,
    /// Each with its operations.
    rules: BTreeMap<Rule<'a>, BTreeSet<i8>>,
    quotas: Vec<(&'static str, f64)>,
}

/// By the name of the resource.
type Users<'a> = BTreeMap<&'a str, User<'a>>;

fn users<'a>(image: &'a Image, remarks: &mut Remarks) -> Users<'a> {
    let mut users = Users::new();
    for credential in image.users.values() {
        let is_possible = SCRAM_MECHANISM.name(credential.mechanism) == "SCRAM-SHA-512"
            && is_resource_name(&password_secret(&credential.name));
        if is_possible && let Some(user) = user_named(&credential.name, &mut users) {
            user.has_password = true;
        } else {
            remarks.add(Remark::BeyondStrimzi, format!("user {}", Entity::User(credential).label()));
        }
    }
    for acl in image.acls.values() {
        if let Some(rule) = Rule::of(acl)
            && let Some(name) = acl.principal.strip_prefix("User:")
            && let Some(user) = user_named(name, &mut users)
        {
            user.rules.entry(rule).or_default().insert(acl.operation);
        } else {
            remarks.add(Remark::BeyondStrimzi, acl_in_words(acl));
        }
    }
    for ((entity, key), value) in &image.quotas {
        if let Some(field) = quota_field(key, *value)
            && let [(kind, Some(name))] = &entity[..]
            && kind == "user"
            && let Some(user) = user_named(name, &mut users)
        {
            user.quotas.push((field, *value));
        } else {
            let label = Entity::Quota(Quota { entity, key, value: *value }).label();
            remarks.add(Remark::BeyondStrimzi, format!("quota {label}"));
        }
    }
    users
}

/// A KafkaUser stands either for `NAME` or for `CN=NAME`, so there is none for the second of the two.
fn user_named<'u, 'a>(in_kafka: &'a str, users: &'u mut Users<'a>) -> Option<&'u mut User<'a>> {
    let (name, has_certificate) = in_kafka.strip_prefix("CN=").map_or((in_kafka, false), |name| (name, true));
    if !is_resource_name(name) {
        return None;
    }
    let user = users.entry(name).or_insert_with(|| User { has_certificate, ..User::default() });
    (user.has_certificate == has_certificate).then_some(user)
}

fn quota_field(key: &str, value: f64) -> Option<&'static str> {
    let is_integer = value.fract() == 0.0 && (0.0..=f64::from(i32::MAX)).contains(&value);
    match key {
        "producer_byte_rate" if is_integer => Some("producerByteRate"),
        "consumer_byte_rate" if is_integer => Some("consumerByteRate"),
        "request_percentage" if is_integer => Some("requestPercentage"),
        "controller_mutation_rate" if value.is_finite() && value >= 0.0 => Some("controllerMutationRate"),
        _ => None,
    }
}

fn password_secret(user: &str) -> String {
    format!("{user}-password")
}

impl User<'_> {
    fn spec(&self, name: &str) -> String {
        let mut lines = vec!["spec:".to_owned()];
        if self.has_certificate {
            // With `tls`, Strimzi would issue a certificate of its own.
            lines.push("  authentication:\n    type: tls-external".into());
        } else if self.has_password {
            // Without a Secret to read, Strimzi would set a new password and so lock the clients out.
            lines.push("  authentication:\n    type: scram-sha-512".into());
            lines.push("    password:\n      valueFrom:\n        secretKeyRef:".into());
            lines.push(format!("          name: {}\n          key: password", text(&password_secret(name))));
        }
        if !self.rules.is_empty() {
            lines.push("  authorization:\n    type: simple\n    acls:".into());
        }
        for (rule, operations) in &self.rules {
            lines.push(format!("      - type: {}", rule.permission));
            lines.push(format!("        resource:\n          type: {}", rule.resource_type));
            if let Some((name, pattern)) = rule.resource_name {
                lines.push(format!("          name: {}\n          patternType: {pattern}", text(name)));
            }
            lines.push(format!("        host: {}", text(rule.host)));
            let operations = words::join(operations.iter().copied().map(operation_name), ", ");
            lines.push(format!("        operations: [{operations}]"));
        }
        if !self.quotas.is_empty() {
            lines.push("  quotas:".into());
        }
        lines.extend(self.quotas.iter().map(|(field, value)| format!("    {field}: {value}")));
        lines.join("\n") + "\n"
    }
}
