//! The arguments that commands share.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};
use jiff::tz::TimeZone;

use super::connection::ConnectionArgs;
use super::progress::Progress;
use super::{Console, Failure, Outcome};
use crate::advice::Advice;
use crate::config::StaticDefaults;
use crate::log::{Point, PointError, parse_zone};
use crate::record::Secrets;
use crate::render::{Clock, Format, Presentation};
use crate::source::{Found, Node, OpenOptions};
use crate::state::{Entity, Kind, PartitionPattern, Selector};
use crate::wire::{NodeId, Offset};
use crate::words;

pub const SOURCE_VARIABLE: &str = "KRAFTLOG_SOURCE";

pub const POINT_HELP: &str = "\
A POINT names a moment in the log. It is one of these:
  an offset: 285
  a time: 05:47, '2026-12-25 05:46:56,291', 2026-12-25T05:46:56Z or 2026-12-25
  a time counted back from now: '5 minutes ago'
  milliseconds since 1970: @1798177616291
  the log's first or last record: start or end
  a distance from the last record: end-100 or end-15m
Put before: in front of a point, as in before:285, for the state before its batch.";

/// For a command that reads one node.
#[derive(Debug, Clone, Args)]
pub struct SourceArgs {
    /// A node's directory, segment, checkpoint or server.properties, a folder or archive of these, the text of
    /// kafka-dump-log, - for a pipe, or a running cluster as kafka://HOST:PORT; repeatable
    #[arg(value_name = "SOURCE", env = SOURCE_VARIABLE, default_value = ".", hide_env_values = true, value_hint = ValueHint::AnyPath)]
    pub sources: Vec<PathBuf>,

    /// Which of several nodes to read [default: the most advanced copy]
    #[arg(long, value_name = "ID|PATH")]
    pub node: Option<String>,

    /// Also read the files named *.deleted and *.part, for a longer history
    #[arg(long)]
    pub include_deleted: bool,

    #[command(flatten)]
    pub connection: ConnectionArgs,
}

impl SourceArgs {
    pub fn open(&self, console: &mut Console) -> Outcome<Node> {
        Ok(self.open_with_peers(console)?.0)
    }

    pub fn options(&self) -> OpenOptions {
        OpenOptions { include_deleted: self.include_deleted }
    }

    /// Every node that the sources hold.
    pub fn find(&self, console: &mut Console) -> Outcome<Vec<Node>> {
        console.stop_watching();
        find_nodes(&self.sources, self.options(), &self.connection, console)
    }

    /// Also gives every node of the chosen one's cluster, that one first.
    pub fn open_with_peers(&self, console: &mut Console) -> Outcome<(Node, Vec<Node>)> {
        let mut nodes = self.find(console)?;
        let chosen = choose_node(nodes.clone(), self.node.as_deref(), console)?;
        nodes.retain(|node| node.cluster_id().is_none() || node.cluster_id() == chosen.cluster_id());
        nodes.sort_by_key(|node| node.path != chosen.path);
        Ok((chosen, nodes))
    }
}

/// The nodes that a reader can see. What it cannot read is named, and makes the command exit 1.
pub fn find_nodes(
    sources: &[PathBuf],
    options: OpenOptions,
    connection: &ConnectionArgs,
    console: &mut Console,
) -> Outcome<Vec<Node>> {
    if let Some(nodes) = console.open_source.as_ref().and_then(|open| open.nodes_in(sources, options)) {
        return Ok(nodes);
    }
    let (clusters, paths) = connection.fetch_clusters(sources, console)?;
    let mut nodes = if paths.is_empty() { Vec::new() } else { find_in_files(&paths, options, console)? };
    nodes.extend(clusters);
    Ok(nodes)
}

fn find_in_files(sources: &[PathBuf], options: OpenOptions, console: &mut Console) -> Outcome<Vec<Node>> {
    const NAMED_AT_MOST: usize = 100;
    let progress = Progress::spinner("opening");
    let Found { nodes, unread } = crate::source::search(sources, options)?;
    drop(progress);
    for error in unread.iter().take(NAMED_AT_MOST) {
        console.error(format!("{error}; what follows leaves it out"));
    }
    if unread.len() > NAMED_AT_MOST {
        console.error(format!("in all, {} could not be read", words::count(unread.len(), "path")));
    }
    for hint in unread.iter().map(Advice::hint).collect::<BTreeSet<_>>() {
        console.hint(hint);
    }
    note_what_text_hides(&nodes, console);
    Ok(nodes)
}

fn note_what_text_hides(nodes: &[Node], console: &mut Console) {
    for (node, unshown) in nodes.iter().filter_map(|node| Some((node, node.log.unshown?))) {
        let path = node.path.display();
        console.note(format!(
            "{path} is text from kafka-dump-log, which does not show the node, the cluster, or whether the log goes on"
        ));
        for sentence in unshown.sentences() {
            console.note(format!("in {path}, {sentence}"));
        }
    }
}

/// The node that `--node` names, or else the most advanced. The console then shows how far its log has been read.
pub fn choose_node(nodes: Vec<Node>, wanted: Option<&str>, console: &mut Console) -> Outcome<Node> {
    if let (None, Some(node)) = (wanted, console.open_source.as_ref().and_then(|open| open.node_among(&nodes))) {
        console.watch(&node.log);
        return Ok(node);
    }
    console.stop_watching();
    let progress = Progress::of_nodes("comparing", &nodes);
    let configs: Vec<_> =
        nodes.iter().filter_map(|node| Some((node.cluster_id().map(str::to_owned), node.config.clone()?))).collect();
    let (mut node, copies) = crate::copies::choose_node(nodes, wanted)?;
    let of_cluster = configs.iter().filter(|(cluster, _)| cluster.is_none() || cluster.as_deref() == node.cluster_id());
    node.log.defaults = StaticDefaults::of(of_cluster.map(|(_, config)| config));
    drop(progress);
    if copies > 1 {
        console.note(format!("reading {}, the most advanced of {copies} copies; --node chooses another", node.label()));
    }
    if node.log.unplaced_snapshot().is_some() {
        let path = node.log.path.display();
        console.note(format!("the name of {path} gives no log offset, so its place in the log is unknown"));
    }
    console.watch(&node.log);
    Ok(node)
}

#[derive(Debug, Clone, Default, Args)]
pub struct SelectorArgs {
    /// Only what concerns this broker; repeatable
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    pub broker: Vec<NodeId>,

    /// Only this topic, given by its name, its id or a pattern. A name also covers earlier topics of that name;
    /// repeatable
    #[arg(long, value_name = "NAME|ID|GLOB", value_delimiter = ',', allow_hyphen_values = true)]
    pub topic: Vec<String>,

    /// Only this partition; repeatable
    #[arg(long, value_name = "TOPIC-N", value_delimiter = ',', allow_hyphen_values = true)]
    pub partition: Vec<PartitionPattern>,
}

impl SelectorArgs {
    pub fn selector(&self) -> Selector {
        Selector { brokers: self.broker.clone(), topics: self.topic.clone(), partitions: self.partition.clone() }
    }
}

#[derive(Debug, Clone, Default, Args)]
pub struct PrincipalArgs {
    /// Only the ACLs that apply to this principal, including those for User:*; repeatable
    #[arg(long, value_name = "TYPE:NAME", value_parser = principal)]
    principal: Vec<String>,
}

impl PrincipalArgs {
    pub fn is_empty(&self) -> bool {
        self.principal.is_empty()
    }

    pub fn check_applies_to(&self, kind: Option<Kind>) -> Outcome {
        if self.is_empty() || kind == Some(Kind::Acls) {
            return Ok(());
        }
        Err(Failure::new("--principal applies to acls only", "try `kraftlog show acls`"))
    }

    pub fn admits(&self, entity: &Entity<'_>) -> bool {
        self.is_empty() || matches!(entity, Entity::Acl(acl) if self.principal.iter().any(|it| acl.applies_to(it)))
    }
}

/// The `value_parser` of every principal.
pub fn principal(text: &str) -> Result<String, String> {
    if text.contains(':') { Ok(text.to_owned()) } else { Err(format!("give its type too, as in User:{text}")) }
}

#[derive(Debug, Clone, Args)]
pub struct RangeArgs {
    /// Start at this point, and include it
    #[arg(long, value_name = "POINT", value_parser = point, long_help = format!("Start at this point, and include it\n\n{POINT_HELP}"))]
    pub from: Option<Point>,

    /// Stop after this point. A date includes that whole day
    #[arg(long, value_name = "POINT", value_parser = point)]
    pub to: Option<Point>,
}

impl RangeArgs {
    /// The first offset, if one was given, and the last, which is `Offset::MAX` for the end.
    pub fn resolve(&self, log: &crate::log::Log, clock: &Clock) -> Outcome<(Option<Offset>, Offset)> {
        let from = match self.from {
            Some(from) if !is_start(from, log, &clock.zone)? => Some(from.first_record(log, &clock.zone)?),
            _ => None,
        };
        let to = self.to.unwrap_or(Point::END).last_record(log, &clock.zone)?;
        // Two times with no batch between them give an empty range that ends just before it starts.
        match from.filter(|from| *from - 1 > to) {
            Some(from) => Err(Failure::new(
                format!("--from (offset {from}) is after --to (offset {to})"),
                "swap them, or give a later --to",
            )),
            None => Ok((from, to)),
        }
    }
}

fn is_start(point: Point, log: &crate::log::Log, zone: &TimeZone) -> Outcome<bool> {
    // A history's baseline has the offset just before the log's first record.
    let baseline = log.start_offset().filter(|start| *start > Offset::ZERO).map(|start| start - 1);
    Ok(point == Point::START || baseline.is_some() && point.plain_offset(log, zone)? == baseline)
}

/// How times and secrets are shown.
#[derive(Debug, Clone, Default, Args)]
pub struct ViewArgs {
    /// The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]
    #[arg(long, value_name = "ZONE", value_parser = zone, allow_hyphen_values = true)]
    pub tz: Option<TimeZone>,

    /// Print passwords, SCRAM keys and bytes that cannot be decoded, instead of [redacted]
    #[arg(long)]
    pub show_secrets: bool,
}

impl ViewArgs {
    pub fn presentation(&self, format: Format, console: &Console) -> Presentation {
        let usual = console.open_source.as_ref().map(|open| open.look.clone()).unwrap_or_default();
        Presentation {
            format,
            secrets: if self.show_secrets { Secrets::Show } else { usual.secrets },
            clock: self.tz.clone().map_or(usual.clock, |zone| Clock { zone }),
            width: console.width,
            has_colour: console.has_colour,
            is_markdown: false,
        }
    }
}

#[derive(Debug, Clone, Default, Args)]
pub struct OutputArgs {
    /// The format of the output
    #[arg(short, long, value_name = "FORMAT", value_enum, default_value_t)]
    pub output: Format,

    #[command(flatten)]
    pub view: ViewArgs,
}

impl OutputArgs {
    pub fn presentation(&self, console: &Console) -> Presentation {
        self.view.presentation(self.output, console)
    }
}

/// For a command that prints tables, and no screen of its own.
#[derive(Debug, Clone, Default, Args)]
pub struct ListOutputArgs {
    /// The format of the output
    #[arg(short, long, value_name = "FORMAT", value_enum, default_value_t)]
    pub output: ListFormat,

    #[command(flatten)]
    pub view: ViewArgs,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum ListFormat {
    /// For people
    #[default]
    Table,
    /// One JSON document, which is an array for a list
    Json,
    /// One JSON object on each line
    Jsonl,
    /// A header line, and then one line for each row
    Csv,
    /// The table in Markdown, for a ticket
    Markdown,
}

impl ListOutputArgs {
    pub fn presentation(&self, console: &Console) -> Presentation {
        let in_format = |format| self.view.presentation(format, console);
        match self.output {
            ListFormat::Table => in_format(Format::Table),
            ListFormat::Json => in_format(Format::Json),
            ListFormat::Jsonl => in_format(Format::Jsonl),
            ListFormat::Csv => in_format(Format::Csv),
            ListFormat::Markdown => {
                Presentation { is_markdown: true, width: None, has_colour: false, ..in_format(Format::Table) }
            }
        }
    }
}

/// The formats of a command that reports health.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum HealthFormat {
    /// For people
    #[default]
    Table,
    /// One JSON document
    Json,
    /// One JSON object on each line
    Jsonl,
    /// A header line, and then one line for each row
    Csv,
    /// Gauges in Prometheus's text format
    Prometheus,
}

impl HealthFormat {
    /// `None` for Prometheus.
    pub fn general(self) -> Option<Format> {
        match self {
            Self::Table => Some(Format::Table),
            Self::Json => Some(Format::Json),
            Self::Jsonl => Some(Format::Jsonl),
            Self::Csv => Some(Format::Csv),
            Self::Prometheus => None,
        }
    }
}

/// The `value_parser` of every POINT.
pub fn point(text: &str) -> Result<Point, String> {
    text.parse().map_err(|error: PointError| match error {
        PointError::Syntax(_) => error.hint(),
        _ => format!("{error}; {}", error.hint()),
    })
}

fn zone(text: &str) -> Result<TimeZone, &'static str> {
    if text == "local" {
        return Ok(TimeZone::system());
    }
    let as_posix_rule = || jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(text).ok();
    parse_zone(text)
        .or_else(as_posix_rule)
        .ok_or("give a name that this machine knows, such as Europe/Berlin; an offset, such as +02:00; or local")
}
