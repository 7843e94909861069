//! The coordinators' records, in `__consumer_offsets`, `__transaction_state` and `__share_group_state`.
//!
//! A key begins with the record's type, and a value with its version. A null value deletes the key.

mod classic;
mod fields;
mod groups;
mod shares;
mod streams;
mod transactions;

use self::groups::{GroupKey, MemberKey};
use super::complaint;
use crate::disk::commits::{Commit, CommitKey};
use crate::record::Json;
use crate::record::field::{Field, Layout};
use crate::wire::Reader;

/// Appends a key or value as JSON, or fails with the message of Java's exception.
type Print = fn(&[u8], Layout, &mut Json) -> Result<(), String>;

pub struct RecordKind {
    id: i16,
    key: Print,
    value: Print,
    newest_version: i16,
    flexible_from: i16,
}

/// A [`Print`] for a declared struct. `$adjust` sees it between decoding and printing.
macro_rules! printer {
    ($type:ty $(, $adjust:path)?) => {
        |bytes, layout, out| {
            let record = decode::<$type>(bytes, layout)?;
            $(let record = $adjust(record);)?
            record.json(out, layout);
            Ok(())
        }
    };
}

/// A type that has one version, a flexible one.
macro_rules! kind {
    ($id:literal, $key:ty, $value:ty) => {
        RecordKind { id: $id, key: printer!($key), value: printer!($value), newest_version: 0, flexible_from: 0 }
    };
}

pub const GROUPS: &[RecordKind] = &[
    RecordKind { flexible_from: i16::MAX, ..kind!(0, CommitKey<'_>, Commit<'_>) },
    RecordKind {
        id: 1,
        key: printer!(CommitKey<'_>),
        value: |bytes, layout, out| {
            let print: Print = match layout.version {
                1 => printer!(classic::ExpiringCommit<'_>),
                _ => printer!(Commit<'_>),
            };
            print(bytes, layout, out)
        },
        newest_version: 4,
        flexible_from: 4,
    },
    RecordKind {
        id: 2,
        key: printer!(classic::GroupKey<'_>),
        value: printer!(classic::Group<'_>, classic::with_consumers_decoded),
        newest_version: 4,
        flexible_from: 4,
    },
    kind!(3, GroupKey<'_>, groups::ConsumerGroup<'_>),
    kind!(4, GroupKey<'_>, groups::SubscribedTopics<'_>),
    kind!(5, MemberKey<'_>, groups::ConsumerMember<'_>),
    kind!(6, GroupKey<'_>, groups::TargetEpoch<'_>),
    kind!(7, MemberKey<'_>, groups::TargetAssignment<'_>),
    kind!(8, MemberKey<'_>, groups::ConsumerAssignment<'_>),
    kind!(10, MemberKey<'_>, groups::ShareMember<'_>),
    kind!(11, GroupKey<'_>, groups::ShareGroup<'_>),
    kind!(12, GroupKey<'_>, groups::TargetEpoch<'_>),
    kind!(13, MemberKey<'_>, groups::TargetAssignment<'_>),
    kind!(14, MemberKey<'_>, groups::ShareAssignment<'_>),
    kind!(15, GroupKey<'_>, groups::ShareState<'_>),
    kind!(16, groups::PatternKey<'_>, groups::PatternMatches<'_>),
    kind!(17, GroupKey<'_>, streams::Group<'_>),
    kind!(19, MemberKey<'_>, streams::Member<'_>),
    kind!(20, GroupKey<'_>, groups::TargetEpoch<'_>),
    kind!(21, MemberKey<'_>, streams::TargetAssignment<'_>),
    kind!(22, MemberKey<'_>, streams::Assignment<'_>),
    kind!(23, GroupKey<'_>, streams::Topology<'_>),
];

pub const TRANSACTIONS: &[RecordKind] = &[RecordKind {
    newest_version: 1,
    flexible_from: 1,
    ..kind!(0, transactions::Key<'_>, transactions::Transaction<'_>)
}];

pub const SHARES: &[RecordKind] =
    &[kind!(0, shares::Key<'_>, shares::Snapshot<'_>), kind!(1, shares::Key<'_>, shares::Update<'_>)];

/// Appends the key and the payload. A record that cannot be decoded gets Kafka's complaint in place of its key.
pub fn print(kinds: &[RecordKind], offset: i64, key: &[u8], value: Option<&[u8]>, out: &mut Json) {
    out.raw(" key: ");
    let start = out.bytes.len();
    let printed = leading_number(key, "key").and_then(|(id, key)| {
        match kinds.iter().find(|kind| kind.id == id) {
            Some(kind) => kind.print(key, value, out)?,
            None => out.raw(&format!("Unknown record type {id} at offset {offset}, skipping.")),
        }
        Ok(())
    });
    if let Err(complaint) = printed {
        out.bytes.truncate(start);
        out.raw(&format!("Error at offset {offset}, skipping. {complaint}"));
    }
}

impl RecordKind {
    fn print(&self, key: &[u8], value: Option<&[u8]>, out: &mut Json) -> Result<(), String> {
        let unreadable = |version: i16, part: &str, cause: String| {
            format!("Could not read record with version {version} from {part}'s buffer due to: {cause}.")
        };
        out.raw("{\"type\":\"");
        out.integer(self.id);
        out.raw("\",\"data\":");
        (self.key)(key, Layout { version: 0, flexible: false }, out)
            .map_err(|cause| unreadable(self.id, "key", cause))?;
        out.raw("} payload: ");
        let Some(value) = value else {
            out.raw("<DELETE>");
            return Ok(());
        };
        let (version, value) = leading_number(value, "value")?;
        if !(0..=self.newest_version).contains(&version) {
            return Err(format!("Found an unknown record version {version} for {} type", self.id));
        }
        out.raw("{\"version\":\"");
        out.integer(version);
        out.raw("\",\"data\":");
        let layout = Layout { version, flexible: version >= self.flexible_from };
        (self.value)(value, layout, out).map_err(|cause| unreadable(version, "value", cause))?;
        out.raw("}");
        Ok(())
    }
}

fn leading_number<'a>(bytes: &'a [u8], part: &str) -> Result<(i16, &'a [u8]), String> {
    let mut reader = Reader::new(bytes);
    let number = reader.i16().map_err(|_| format!("Could not read version from {part}'s buffer."))?;
    Ok((number, reader.rest()))
}

/// Bytes after the last field are ignored, as in Kafka.
fn decode<'a, T: Field<'a>>(bytes: &'a [u8], layout: Layout) -> Result<T, String> {
    complaint::of_rarities(T::KIND, bytes, layout, layout.version).map_or(Ok(()), Err)?;
    T::read(&mut Reader::new(bytes), layout)
        .map_err(|error| complaint::of(T::KIND, bytes, layout, layout.version).unwrap_or_else(|| error.to_string()))
}
