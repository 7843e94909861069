//! The tables of `show disks`, `show racks` and `show configs --effective`.

use super::text::{self, cells};
use super::{Cell, Column, Presentation, Tone};
use crate::query::effective::{Setting, Source, Viewpoint};
use crate::query::spread::{DiskShare, DiskState, RackShare, Share};
use crate::record::codes::CONFIG_RESOURCE;
use crate::record::secret::is_secret_config;
use crate::row::{Row, Value, row};

pub const DISK_COLUMNS: &[Column] = &[
    Column::number("BROKER"),
    Column::text("DIRECTORY"),
    Column::text("STATE"),
    Column::number("REPLICAS"),
    Column::number("SKEW").optional(1),
    Column::number("LEADERS"),
    Column::number("LEADER-SKEW").optional(2),
    Column::text("PATH").optional(1),
];

pub const RACK_COLUMNS: &[Column] = &[
    Column::text("RACK"),
    Column::number("REPLICAS"),
    Column::number("SKEW").optional(1),
    Column::number("LEADERS"),
    Column::number("LEADER-SKEW").optional(2),
    Column::number("ONLY-HERE"),
    Column::number("ACTIVE"),
    Column::text("BROKERS"),
];

pub const SETTING_COLUMNS: &[Column] =
    &[Column::text("RESOURCE"), Column::text("KEY"), Column::text("FROM"), Column::text("VALUE")];

fn share_row(share: &Share) -> Row<'static> {
    row! {
        "replicaCount": share.replicas,
        "leaderCount": share.leaders,
        "replicaSkew": share.replica_skew,
        "leaderSkew": share.leader_skew,
    }
}

fn share_cells(share: &Share) -> Vec<Cell> {
    let percent = |skew: Option<i64>| skew.map(|skew| format!("{skew:+}%")).unwrap_or_default();
    cells![share.replicas, percent(share.replica_skew), share.leaders, percent(share.leader_skew)]
}

pub fn disk_row<'a>(disk: &DiskShare<'a>) -> Row<'a> {
    row! { "brokerId": disk.broker, "directoryId": disk.directory, "path": disk.path, "state": disk.state.name() }
        .and(share_row(&disk.share))
}

pub fn disk_line(disk: &DiskShare<'_>) -> Vec<Cell> {
    let state = Cell::toned(disk.state.name(), if disk.state == DiskState::Offline { Tone::Bad } else { Tone::Plain });
    let directory = disk.directory.map_or("unknown".into(), text::directory);
    let path = disk.path.map(|path| path.display().to_string()).unwrap_or_default();
    [cells![disk.broker, directory, state], share_cells(&disk.share), cells![path]].concat()
}

pub fn rack_row<'a>(rack: &'a RackShare<'_>) -> Row<'a> {
    row! { "rack": rack.rack, "brokers": &rack.brokers[..], "activeBrokers": rack.active_brokers }
        .and(share_row(&rack.share))
        .and(row! { "confinedPartitions": rack.confined_partitions })
}

pub fn rack_line(rack: &RackShare<'_>) -> Vec<Cell> {
    let rest = cells![rack.confined_partitions, rack.active_brokers, text::ids(&rack.brokers)];
    [cells![rack.rack.unwrap_or("(none)")], share_cells(&rack.share), rest].concat()
}

/// A topic or broker, and one of its settings.
pub struct InEffect<'a> {
    pub resource_type: i8,
    pub resource_name: &'a str,
    pub setting: &'a Setting<'a>,
    pub viewpoint: &'a Viewpoint<'a>,
}

impl<'a> InEffect<'a> {
    fn value(&self) -> Value<'a> {
        match &self.setting.value {
            Some(value) if is_secret_config(self.resource_type, self.setting.name, value) => {
                Value::Secret(value.into())
            }
            value => value.as_ref().into(),
        }
    }

    pub fn row(&self) -> Row<'a> {
        row! {
            "resourceType": CONFIG_RESOURCE.name(self.resource_type),
            "resourceName": self.resource_name,
            "name": self.setting.name,
            "value": self.value(),
            "source": self.setting.kafkas_source.name(),
            "trueSource": self.setting.source.name(),
            "sourceKey": self.setting.source_key,
            "brokerId": self.viewpoint.broker,
            "config": self.viewpoint.file.map(|file| file.path.as_path()),
        }
    }

    pub fn line(&self, look: &Presentation) -> Vec<Cell> {
        let (place, tone) = match self.setting.source {
            Source::Topic => ("topic", Tone::Strong),
            Source::Broker => ("broker", Tone::Strong),
            Source::Cluster => ("all brokers", Tone::Strong),
            Source::File => ("file", Tone::Strong),
            Source::Default if self.viewpoint.file.is_none() => ("default?", Tone::Faint),
            Source::Default => ("default", Tone::Faint),
        };
        let Setting { name, source_key, value, .. } = self.setting;
        let from = if name == source_key { place.to_owned() } else { format!("{place}: {source_key}") };
        let resource = format!("{} {}", CONFIG_RESOURCE.typed_name(self.resource_type), self.resource_name);
        let shown = if value.is_some() { text::value(&self.value(), look) } else { "(none)".into() };
        cells![resource, name, Cell::toned(from, tone), shown]
    }
}
