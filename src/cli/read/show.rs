//! `kraftlog show`.

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};

use crate::cli::args::{OutputArgs, POINT_HELP, SelectorArgs, SourceArgs, point};
use crate::cli::{Console, Failure, Outcome};
use crate::history::{Load, concerns, rows};
use crate::log::Point;
use crate::record::Record;
use crate::render::text::cells;
use crate::render::{Column, Format, Listing, Presentation, entities, records};
use crate::state::{Entity, Focus, Health, Image, Kind, Replay, SeenNames, Selector};

/// Show the state at a point: brokers, partitions, configs and the rest
///
/// The state is rebuilt from the newest sound snapshot at or before the point. `records` is the whole state, as the
/// records that Kafka would put in a snapshot.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog show brokers /var/lib/kafka/data
  kraftlog show partitions /var/lib/kafka/data --offline
  kraftlog show partitions /var/lib/kafka/data --topic orders --at before:285
  kraftlog show configs bundle.tar.gz --at '2026-12-25 05:46:56,291' -o json")]
pub struct Show {
    /// What to show; singulars work too
    #[arg(value_name = "KIND")]
    subject: Subject,

    #[command(flatten)]
    source: SourceArgs,

    /// The point whose state to show
    #[arg(long, value_name = "POINT", value_parser = point, default_value = "end", long_help = format!("The point whose state to show\n\n{POINT_HELP}"))]
    at: Point,

    #[command(flatten)]
    selector: SelectorArgs,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    trouble: Trouble,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Subject {
    Entities(Kind),
    Records,
}

impl ValueEnum for Subject {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: std::sync::LazyLock<Vec<Subject>> = std::sync::LazyLock::new(|| {
            Kind::ALL.map(Subject::Entities).into_iter().chain([Subject::Records]).collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Entities(kind) => kind.to_possible_value(),
            Self::Records => Some(PossibleValue::new("records").alias("record")),
        }
    }
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Only the partitions, or topics with partitions, that are any of")]
struct Trouble {
    /// Without a leader
    #[arg(long)]
    offline: bool,

    /// Offline, or with a replica out of sync that no reassignment is still adding
    #[arg(long)]
    under_replicated: bool,

    /// Offline, or with fewer in sync than the min.insync.replicas that the log shows
    #[arg(long)]
    under_min_isr: bool,

    /// Having replicas added or removed
    #[arg(long)]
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
        use Kind::*;
        let (look, selector) = (self.output.presentation(console), self.selector.selector());
        if let Subject::Entities(kind) = self.subject {
            selector.check_applies_to(kind)?;
        }
        if self.trouble.is_asked() && !matches!(self.subject, Subject::Entities(Partitions | Topics)) {
            return Err(Failure::new(
                "--offline and its like apply to partitions and topics only",
                "try `kraftlog show partitions`",
            ));
        }
        let log = self.source.open(console)?.log;
        let offset = self.at.state_offset(&log, &look.clock.zone)?;
        let needs_partitions = !selector.is_empty()
            || matches!(self.subject, Subject::Records | Subject::Entities(Brokers | Topics | Partitions));
        let mut replay =
            Replay::near(&log, offset, if needs_partitions { selector.focus() } else { Focus::NoPartitions })?;
        if matches!(self.subject, Subject::Entities(Quorum | Controllers)) {
            replay = replay.verifying_earlier_segments();
        }
        replay.advance(offset, &mut ())?;
        console.report_replay(&replay);
        if !selector.is_empty() {
            SeenNames::of(replay.image()).verify(&selector).map_err(|error| error.at(&replay))?;
        }
        if let Some(last) = replay.last.filter(|_| look.is_table() && self.at != Point::END) {
            console.note(format!("the state after {}, {}", replay.offset_in_words(), look.clock.full(last.timestamp)));
        }
        match self.subject {
            Subject::Entities(kind) => self.list_entities(kind, replay.image(), &selector, &look, console),
            Subject::Records => list_records(replay.image(), &selector, &look, console),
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
        for entity in
            image.entities(kind).filter(|entity| selector.covers(entity, image) && self.trouble.admits(entity, image))
        {
            if look.is_table() {
                entities::lines(&entity, image, &load, look)
                    .into_iter()
                    .try_for_each(|line| listing.push(console, Default::default, || line))?;
            } else {
                listing.push(console, || rows::of_entity(&entity, image, &load), Vec::new)?;
            }
        }
        let nothing = match kind {
            Kind::Quorum => "the log shows no election and no voters up to here".into(),
            _ => format!(
                "no {}{} at this point",
                if selector.is_empty() && !self.trouble.is_asked() { "" } else { "such " },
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
            let line = || cells![record.record_type().short_name(), records::in_words(record, topic(), look)];
            listing.push(console, || records::payload_row(&versioned, look.secrets), line)?;
        }
    }
    console.finish(listing, look, "the state is empty at this point")
}
