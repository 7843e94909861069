//! The tables of `show`.

use super::text::{self, cells};
use super::{Cell, Column, Presentation, Tone};
use crate::history::{Load, rows};
use crate::log::Mark;
use crate::record::acl::acl_resource;
use crate::record::metadata::Endpoint;
use crate::record::version::METADATA_VERSION;
use crate::record::{MetadataVersion, Secrets};
use crate::state::{Broker, BrokerState, Entity, Health, Image, Kind, Partition, Quorum, Topic};
use crate::wire::NodeId;
use crate::words;

pub fn columns(kind: Kind) -> Vec<Column> {
    let (text, number) = (Column::text, Column::number);
    match kind {
        Kind::Brokers => vec![
            number("BROKER"),
            text("STATE"),
            text("SINCE"),
            number("EPOCH"),
            text("RACK").optional(1),
            number("LEADERS"),
            number("REPLICAS"),
            text("ENDPOINTS").optional(2),
        ],
        Kind::Controllers => vec![
            number("CONTROLLER"),
            text("ROLE"),
            text("REGISTERED"),
            text("INCARNATION").optional(1),
            text("ENDPOINTS"),
        ],
        Kind::Quorum => {
            vec![number("VOTER"), text("DIRECTORY").optional(1), text("ENDPOINTS").optional(2), text("ROLE")]
        }
        Kind::Topics => vec![
            text("TOPIC"),
            text("ID").optional(2),
            number("PARTITIONS"),
            number("REPLICAS"),
            number("MIN-ISR"),
            text("TROUBLE"),
        ],
        Kind::Partitions => vec![
            text("PARTITION"),
            number("LEADER"),
            text("REPLICAS"),
            text("ISR"),
            text("ELR").optional(1),
            number("LEADER-EPOCH").optional(2),
            number("PARTITION-EPOCH").optional(3),
            text("TROUBLE"),
        ],
        Kind::Configs => vec![text("RESOURCE"), text("KEY"), text("VALUE")],
        Kind::Acls => vec![
            text("ID").optional(1),
            text("PERMISSION"),
            text("OPERATION"),
            text("RESOURCE"),
            text("HOST"),
            text("PRINCIPAL"),
        ],
        Kind::Quotas => vec![text("ENTITY"), text("KEY"), number("VALUE")],
        Kind::Users => vec![text("USER"), text("MECHANISM"), number("ITERATIONS"), text("KEYS")],
        Kind::Tokens => vec![
            text("TOKEN"),
            text("OWNER"),
            text("ISSUED").optional(2),
            text("EXPIRES"),
            text("LATEST-EXPIRY").optional(3),
            text("RENEWERS").optional(1),
        ],
        Kind::Features => vec![text("FEATURE"), text("LEVEL")],
        Kind::ProducerIds => vec![number("NEXT-PRODUCER-ID")],
        Kind::Migration => vec![text("ZOOKEEPER-MIGRATION")],
    }
}

/// One line for most entities, and one for each voter of a quorum.
pub fn lines(entity: &Entity<'_>, image: &Image, load: &Load, look: &Presentation) -> Vec<Vec<Cell>> {
    let field = |key| entity.fields().get(key).map(|value| text::value(value, look)).unwrap_or_default();
    let time = |timestamp| look.clock.to_the_second(timestamp);
    vec![match entity {
        Entity::Broker(broker) => broker_line(broker, image, load, look),
        Entity::Controller(controller) => {
            let registration = &controller.registration;
            let role = role(&image.quorum, registration.controller_id);
            cells![
                registration.controller_id,
                role,
                since(controller.since, image, look),
                registration.incarnation_id,
                endpoints(&registration.end_points)
            ]
        }
        Entity::Quorum(quorum) => return voter_lines(quorum, look),
        Entity::Topic(topic) => topic_line(topic, image),
        Entity::Partition(partition) => partition_line(partition, image.min_isr(partition.topic_name())),
        Entity::Config(config) => cells![config.resource(), config.name, field("value")],
        Entity::Acl(acl) => {
            cells![acl.id, field("permissionType"), field("operation"), acl_resource(acl), &acl.host, &acl.principal]
        }
        Entity::Quota(quota) => cells![quota.subject(), quota.key, field("value")],
        Entity::User(user) => {
            let all = || {
                format!("salt {}, stored key {}, server key {}", field("salt"), field("storedKey"), field("serverKey"))
            };
            cells![
                &user.name,
                field("mechanism"),
                user.iterations,
                if look.secrets == Secrets::Show { all() } else { field("salt") }
            ]
        }
        Entity::Token(token) => {
            let times = [token.issue_timestamp, token.expiration_timestamp, token.max_timestamp].map(time);
            cells![&token.token_id, &token.owner, &times[0], &times[1], &times[2], words::join(&token.renewers, ", ")]
        }
        Entity::Feature { name, level } => cells![name, feature_level(name, *level)],
        Entity::ProducerIds(block) => cells![block.next_producer_id],
        Entity::Migration(_) => cells![field("zkMigrationState")],
    }]
}

fn since(mark: Option<Mark>, image: &Image, look: &Presentation) -> Cell {
    match (mark, image.restored_from) {
        (Some(mark), _) => look.clock.to_the_second(mark.timestamp).into(),
        (None, Some(snapshot)) => {
            Cell::toned(format!("{} or earlier", look.clock.to_the_second(snapshot)), Tone::Faint)
        }
        (None, None) => Cell::toned("unknown", Tone::Faint),
    }
}

fn broker_line(broker: &Broker, image: &Image, load: &Load, look: &Presentation) -> Vec<Cell> {
    let (id, registration) = (broker.id(), &broker.registration);
    let tone = match broker.state() {
        BrokerState::Active => Tone::Good,
        BrokerState::ShuttingDown => Tone::Warning,
        BrokerState::Fenced => Tone::Bad,
    };
    let (state, rack) = (Cell::toned(broker.state().name(), tone), broker.rack().unwrap_or_default());
    cells![
        id,
        state,
        since(broker.since, image, look),
        registration.broker_epoch,
        rack,
        load.leaders(id),
        load.replicas(id),
        endpoints(&registration.end_points)
    ]
}

fn role(quorum: &Quorum, id: NodeId) -> Cell {
    match quorum.voter_ids() {
        _ if quorum.leadership.as_ref().is_some_and(|leadership| leadership.leader == id) => {
            Cell::toned("leader", Tone::Strong)
        }
        voters if voters.is_empty() => Cell::toned("unknown", Tone::Faint),
        voters if voters.contains(&id) => "voter".into(),
        _ => Cell::toned("not a voter", Tone::Warning),
    }
}

fn voter_lines(quorum: &Quorum, look: &Presentation) -> Vec<Vec<Cell>> {
    let line = |id: NodeId| {
        let voter = quorum.voters.iter().flatten().find(|voter| voter.voter_id == id);
        let endpoints =
            voter.into_iter().flat_map(|voter| &voter.endpoints).map(|at| address(&at.name, &at.host, at.port));
        let role = match quorum.leadership.as_ref().filter(|leadership| leadership.leader == id) {
            Some(leadership) => {
                let Mark { epoch, timestamp, offset, .. } = leadership.since;
                Cell::toned(
                    format!("leader of epoch {epoch} since {} (offset {offset})", look.clock.to_the_second(timestamp)),
                    Tone::Strong,
                )
            }
            None => "voter".into(),
        };
        cells![
            id,
            voter.map(|voter| voter.voter_directory_id.to_string()).unwrap_or_default(),
            words::join(endpoints, " "),
            role
        ]
    };
    quorum.voter_ids().into_iter().map(line).collect()
}

fn topic_line(topic: &Topic, image: &Image) -> Vec<Cell> {
    let counts = rows::partition_counts(topic, image);
    let tone = if counts.offline > 0 { Tone::Bad } else { Tone::Warning };
    let replicas = rows::replication_factor(topic, image).unwrap_or(0);
    cells![
        &topic.name,
        topic.id,
        counts.all,
        replicas,
        image.min_isr(&topic.name),
        Cell::toned(words::join(troubles(&counts), ", "), tone)
    ]
}

/// Such as `2 offline`. Since the counts overlap, one that adds nothing to the graver one before it is left out.
pub fn troubles(counts: &crate::state::PartitionCounts) -> Vec<String> {
    let all = [
        (counts.offline, 0, "offline"),
        (counts.under_min_isr, counts.offline, "under min ISR"),
        (counts.under_replicated, counts.under_min_isr, "under-replicated"),
        (counts.reassigning, 0, "reassigning"),
        (counts.recovering, 0, "recovering"),
    ];
    all.into_iter()
        .filter(|(count, graver, _)| count > graver)
        .map(|(count, _, what)| format!("{} {what}", words::thousands(count)))
        .collect()
}

fn partition_line(partition: &Partition<'_>, min_isr: usize) -> Vec<Cell> {
    let health = Health::of(partition, min_isr);
    let (worst, tone) = match health {
        Health { offline: true, .. } => (Some("offline".into()), Tone::Bad),
        Health { under_min_isr: true, .. } => (Some(format!("under min ISR ({min_isr})")), Tone::Bad),
        Health { under_replicated: true, .. } => (Some("under-replicated".into()), Tone::Warning),
        _ => (None, Tone::Warning),
    };
    let listed = |label: &str, ids: &[NodeId]| (!ids.is_empty()).then(|| format!("{label} {}", text::ids(ids)));
    let notes = [
        worst,
        listed("last led by", partition.last_known_elr()).filter(|_| health.offline),
        health.recovering.then(|| "recovering".into()),
        listed("adding", partition.adding_replicas()),
        listed("removing", partition.removing_replicas()),
    ];
    cells![
        partition,
        text::leader(partition.leader()),
        text::ids(partition.replicas()),
        text::ids(partition.isr()),
        words::join(partition.eligible_leader_replicas(), ","),
        partition.leader_epoch(),
        partition.partition_epoch(),
        Cell::toned(words::join(notes.into_iter().flatten(), ", "), tone),
    ]
}

pub fn address(listener: &str, host: &str, port: u16) -> String {
    if host.contains(':') { format!("{listener}://[{host}]:{port}") } else { format!("{listener}://{host}:{port}") }
}

pub fn endpoints(endpoints: &[Endpoint<'_>]) -> String {
    words::join(endpoints.iter().map(|endpoint| address(&endpoint.name, &endpoint.host, endpoint.port)), " ")
}

pub fn feature_level(name: &str, level: i16) -> String {
    if name == METADATA_VERSION { MetadataVersion(level).to_string() } else { level.to_string() }
}
