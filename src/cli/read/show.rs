//! `kraftlog show`.

use std::rc::Rc;

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};

use super::state::{Needs, StateArgs};
use super::views;
use crate::cli::args::{ListOutputArgs, PrincipalArgs, SelectorArgs};
use crate::cli::{Console, Failure, Outcome};
use crate::history::{Load, concerns, rows};
use crate::record::Record;
use crate::render::{Cells, Column, Format, Listing, Presentation, Tone, entities, records};
use crate::source::Node;
use crate::state::{Entity, Focus, Health, Image, Kind, Replay, SeenNames, Selector};

/// Show the state at a point: brokers, partitions, configs and the rest
///
/// The state is rebuilt from the newest sound snapshot at or before the point. The KIND `records` prints the whole
/// state, as the records that Kafka would put in a snapshot. `disks` and `racks` show how the replicas and leaders are
/// spread.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog show brokers /var/lib/kafka/data
  kraftlog show partitions /var/lib/kafka/data --offline
  kraftlog show partitions /var/lib/kafka/data --topic orders --at before:285
  kraftlog show configs /etc/kafka/server.properties --topic orders --effective
  kraftlog show acls /var/lib/kafka/data --principal User:billing
  kraftlog show configs bundle.tar.gz --at '2026-12-25 05:46:56,291' -o json")]
pub struct Show {
    #[command(flatten)]
    flags: ShowFlags,

    #[command(flatten)]
    state: StateArgs,

    #[command(flatten)]
    output: ListOutputArgs,
}

#[derive(Args)]
struct ShowFlags {
    /// What to show. The singular, such as `topic`, works too
    #[arg(value_name = "KIND")]
    subject: Subject,

    #[command(flatten)]
    selector: SelectorArgs,

    #[command(flatten)]
    principals: PrincipalArgs,

    /// With configs: list every value that is in force, including defaults, and say where each comes from
    #[arg(long)]
    effective: bool,

    #[command(flatten)]
    trouble: Trouble,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Subject {
    Entities(Kind),
    Disks,
    Racks,
    Records,
}

impl ValueEnum for Subject {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: std::sync::LazyLock<Vec<Subject>> = std::sync::LazyLock::new(|| {
            Kind::ALL
                .map(Subject::Entities)
                .into_iter()
                .chain([Subject::Disks, Subject::Racks, Subject::Records])
                .collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Entities(kind) => kind.to_possible_value(),
            Self::Disks => Some(PossibleValue::new("disks").alias("disk")),
            Self::Racks => Some(PossibleValue::new("racks").alias("rack")),
            Self::Records => Some(PossibleValue::new("records").alias("record")),
        }
    }
}

const TROUBLE: &str = "Only partitions in one of these states, or the topics that have them";

#[derive(Args, Default, PartialEq)]
struct Trouble {
    /// Offline: they have no leader
    #[arg(long, help_heading = TROUBLE)]
    offline: bool,

    /// Offline, or a replica is out of sync. A replica that a reassignment is still adding does not count
    #[arg(long, help_heading = TROUBLE)]
    under_replicated: bool,

    /// Offline, or fewer replicas are in sync than min.insync.replicas, as far as the log shows that setting
    #[arg(long, help_heading = TROUBLE)]
    under_min_isr: bool,

    /// A reassignment is adding or removing replicas
    #[arg(long, help_heading = TROUBLE)]
    reassigning: bool,
}

impl Trouble {
    fn is_asked(&self) -> bool {
        *self != Self::default()
    }

    fn admits(&self, entity: &Entity<'_>, image: &Image) -> bool {
        match entity {
            Entity::Partition(partition) if self.is_asked() => {
                let health =
                    Health::of(partition, if self.under_min_isr { image.min_isr(partition.topic_name()) } else { 1 });
                self.offline && health.offline
                    || self.under_replicated && health.under_replicated
                    || self.under_min_isr && health.under_min_isr
                    || self.reassigning && health.reassigning
            }
            Entity::Topic(topic) if self.is_asked() => {
                image.topics.partitions_of(topic).any(|partition| self.admits(&Entity::Partition(partition), image))
            }
            _ => true,
        }
    }
}

impl Show {
    pub fn run(self, console: &mut Console) -> Outcome {
        let look = self.output.presentation(console);
        self.flags.check()?;
        let (mut replay, nodes) = self.state.open(self.flags.needs(), &look, console)?;
        if self.flags.kind().is_some_and(|kind| replay.image().lacks_times(kind)) {
            let new_problems = Rc::make_mut(&mut replay).look_up_times()?;
            console.report_problems(&new_problems);
        }
        self.flags.print(&replay, &nodes, &look, console)
    }
}

impl ShowFlags {
    fn kind(&self) -> Option<Kind> {
        if let Subject::Entities(kind) = self.subject { Some(kind) } else { None }
    }

    /// Refuses flags that do not apply to the subject.
    fn check(&self) -> Outcome {
        let (kind, selector) = (self.kind(), self.selector.selector());
        if let Some(kind) = kind {
            selector.check_applies_to(kind)?;
        }
        if self.trouble.is_asked() && !matches!(kind, Some(Kind::Partitions | Kind::Topics)) {
            let message =
                "--offline, --under-replicated, --under-min-isr and --reassigning apply to partitions and topics only";
            return Err(Failure::new(message, "try `kraftlog show partitions`"));
        }
        if self.effective && kind != Some(Kind::Configs) {
            return Err(Failure::new("--effective applies to configs only", "try `kraftlog show configs --effective`"));
        }
        if self.effective && selector.names_topics() && selector.brokers.len() > 1 {
            return Err(Failure::new(
                "a topic's configs can differ between brokers, so they are shown for one broker at a time",
                "give one --broker",
            ));
        }
        self.principals.check_applies_to(kind)
    }

    fn needs(&self) -> Needs {
        let (kind, selector) = (self.kind(), self.selector.selector());
        let has_partitions =
            !selector.is_empty() || matches!(kind, None | Some(Kind::Brokers | Kind::Topics | Kind::Partitions));
        Needs {
            focus: if has_partitions { selector.focus() } else { Focus::NoPartitions },
            election: matches!(kind, Some(Kind::Quorum | Kind::Controllers)),
        }
    }

    fn print(&self, replay: &Replay, nodes: &[Node], look: &Presentation, console: &mut Console) -> Outcome {
        let (image, selector) = (replay.image(), self.selector.selector());
        // An ACL can be for a topic that does not exist.
        if !selector.is_empty() && self.kind() != Some(Kind::Acls) {
            SeenNames::of(image).verify(&selector).map_err(|error| error.at(replay))?;
        }
        match self.subject {
            _ if self.effective => views::list_effective(image, nodes, &selector, look, console),
            Subject::Entities(kind) => self.list_entities(kind, image, &selector, look, console),
            Subject::Disks => views::list_disks(image, nodes, &selector, look, console),
            Subject::Racks => views::list_racks(image, &selector, look, console),
            Subject::Records => list_records(image, &selector, look, console),
        }
    }

    fn list_entities(
        &self,
        kind: Kind,
        image: &Image,
        selector: &Selector,
        look: &Presentation,
        console: &mut Console,
    ) -> Outcome {
        let load = if kind == Kind::Brokers { Load::of(image) } else { Load::default() };
        let mut listing = Listing::new(&entities::columns(kind), look);
        for entity in image.entities(kind).filter(|entity| {
            selector.covers(entity, image) && self.trouble.admits(entity, image) && self.principals.admits(entity)
        }) {
            if look.is_table() {
                entities::lines(&entity, image, &load, look)
                    .into_iter()
                    .try_for_each(|line| listing.push(console, Default::default, || line))?;
            } else {
                listing.push_with(console, |row| rows::put_entity(&entity, image, &load, row), |_| {})?;
            }
        }
        let nothing = match kind {
            Kind::Quorum => "the log shows no election and no voters up to here".into(),
            _ => format!(
                "no {}{} at this point",
                if selector.is_empty() && self.principals.is_empty() && !self.trouble.is_asked() {
                    ""
                } else {
                    "such "
                },
                kind.name()
            ),
        };
        console.finish(listing, look, &nothing)
    }
}

fn list_records(image: &Image, selector: &Selector, look: &Presentation, console: &mut Console) -> Outcome {
    let mut listing = Listing::new(&[Column::text("RECORD"), Column::text("WHAT")], look);
    for versioned in image.records() {
        let record: &Record<'_> = &versioned.record;
        let topic = || record.topic_id().and_then(|id| image.topics.get(id)).map(|topic| &*topic.name);
        if !selector.is_empty() && !concerns(selector, record, topic(), image) {
            continue;
        }
        if matches!(look.format, Format::Json | Format::Jsonl) {
            listing.push_json(console, |json| {
                json.raw("{");
                versioned.payload_json(json);
                json.raw("}");
            })?;
        } else {
            let add_cells = |cells: &mut Cells| {
                cells.add_text(Tone::Plain, record.record_type().short_name());
                cells.add(Tone::Plain, |text| records::append_words(text, record, topic(), look));
            };
            listing.push_with(console, |row| records::put_payload(&versioned, row), add_cells)?;
        }
    }
    console.finish(listing, look, "the state is empty at this point")
}
