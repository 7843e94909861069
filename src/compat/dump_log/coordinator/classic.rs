//! Committed offsets, and groups of the classic protocol.

use crate::compat::dump_log::complaint;
use crate::record::field::{Field, FieldError, Layout};
use crate::record::message::message;
use crate::record::schema::Kind;
use crate::record::{Bytes, Ints, Json, Text};
use crate::wire::Reader;

message! {
    /// Version 1, the only one with an expiry.
    struct ExpiringCommit {
        offset: i64;
        metadata: Text<'a>;
        commit_timestamp: i64;
        expire_timestamp: i64;
    }

    struct GroupKey {
        group: Text<'a>;
    }

    struct Member {
        member_id: Text<'a>;
        group_instance_id: Option<Text<'a>>, since 3;
        client_id: Text<'a>;
        client_host: Text<'a>;
        rebalance_timeout: i32, since 1;
        session_timeout: i32;
        subscription: Embedded<'a>;
        assignment: Embedded<'a>;
    }

    struct Group {
        protocol_type: Text<'a>;
        generation: i32;
        protocol: Option<Text<'a>>;
        leader: Option<Text<'a>>;
        current_state_timestamp: i64, since 2;
        members: Vec<Member<'a>>;
    }

    struct TopicPartitions {
        topic: Text<'a>;
        partitions: Ints<'a>;
    }

    struct Subscription {
        topics: Vec<Text<'a>>;
        user_data: Option<Bytes<'a>>;
        owned_partitions: Vec<TopicPartitions<'a>>, since 1;
        generation_id: i32, since 2;
        rack_id: Option<Text<'a>>, since 3;
    }

    struct Assignment {
        assigned_partitions: Vec<TopicPartitions<'a>>;
        user_data: Option<Bytes<'a>>;
    }
}

/// Bytes whose meaning depends on the group's protocol type.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Embedded<'a> {
    bytes: Bytes<'a>,
    meaning: Meaning,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Meaning {
    #[default]
    Opaque,
    Subscription,
    Assignment,
}

/// Other protocol types, such as Connect's, keep their bytes.
pub fn with_consumers_decoded(mut group: Group<'_>) -> Group<'_> {
    if group.protocol_type == "consumer" {
        for member in &mut group.members {
            (member.subscription.meaning, member.assignment.meaning) = (Meaning::Subscription, Meaning::Assignment);
        }
    }
    group
}

impl<'a> Field<'a> for Embedded<'a> {
    const KIND: Kind = Kind::Bytes;
    type Owned = Embedded<'static>;

    fn read(reader: &mut Reader<'a>, layout: Layout) -> Result<Self, FieldError> {
        Ok(Self { bytes: Bytes::read(reader, layout)?, meaning: Meaning::Opaque })
    }

    fn write(&self, out: &mut Vec<u8>, layout: Layout) {
        self.bytes.write(out, layout);
    }

    fn json(&self, json: &mut Json, layout: Layout) {
        let decoded = match self.meaning {
            Meaning::Opaque => None,
            Meaning::Subscription => print_versioned::<Subscription<'_>>(&self.bytes.0, json),
            Meaning::Assignment => print_versioned::<Assignment<'_>>(&self.bytes.0, json),
        };
        decoded.unwrap_or_else(|| self.bytes.json(json, layout));
    }

    fn into_owned(self) -> Self::Owned {
        Embedded { bytes: self.bytes.into_owned(), meaning: self.meaning }
    }
}

fn print_versioned<'a, T: Field<'a>>(bytes: &'a [u8], json: &mut Json) -> Option<()> {
    const NEWEST_VERSION: i16 = 3;
    let mut reader = Reader::new(bytes);
    let layout = Layout { version: reader.i16().ok()?, flexible: false };
    if complaint::of_rarities(T::KIND, reader.rest(), layout, NEWEST_VERSION).is_some() {
        return None;
    }
    T::read(&mut reader, layout).ok().map(|value| value.json(json, layout))
}
