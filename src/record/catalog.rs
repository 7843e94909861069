//! Which key, name and versions each declared record has.

use super::control::*;
use super::field::{Field, FieldError, Layout};
use super::json::Json;
use super::metadata::*;
use super::schema::{FieldSpec, Kind};
use crate::wire::Reader;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Class {
    Data,
    Control,
    /// A data record that current releases no longer know.
    Retired,
    /// An earlier layout of a data record whose key is still in use.
    Former,
}

macro_rules! catalog {
    ($($class:ident $key:literal $name:literal 0..=$newest:literal => $variant:ident($body:ident),)*) => {
        /// A decoded record, borrowing from its batch.
        #[derive(Debug, Clone, PartialEq)]
        pub enum Record<'a> {
            $($variant($body<'a>),)*
        }

        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum RecordType {
            $($variant,)*
        }

        impl RecordType {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The api key of a data record, or the type in a control record's key.
            pub const fn key(self) -> u16 {
                match self { $(Self::$variant => $key,)* }
            }

            /// As kafka-dump-log prints it.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub const fn newest_version(self) -> i16 {
                match self { $(Self::$variant => $newest,)* }
            }

            pub fn fields(self) -> &'static [FieldSpec] {
                match (match self { $(Self::$variant => $body::KIND,)* }) {
                    Kind::Struct(fields) => fields,
                    _ => &[],
                }
            }

            const fn variant_name(self) -> &'static str {
                match self { $(Self::$variant => stringify!($variant),)* }
            }

            const fn class(self) -> Class {
                match self { $(Self::$variant => Class::$class,)* }
            }
        }

        impl<'a> Record<'a> {
            pub fn record_type(&self) -> RecordType {
                match self { $(Self::$variant(_) => RecordType::$variant,)* }
            }

            /// Reads the fields that follow the frame. The version is not checked.
            pub fn read_body(record_type: RecordType, version: i16, reader: &mut Reader<'a>) -> Result<Self, FieldError> {
                match record_type {
                    $(RecordType::$variant => read_apart(reader, version, Self::$variant),)*
                }
            }

            pub fn write_body(&self, version: i16, out: &mut Vec<u8>) {
                match self { $(Self::$variant(body) => body.write(out, Layout::flexible(version)),)* }
            }

            pub(super) fn body_json(&self, version: i16, json: &mut Json) {
                match self { $(Self::$variant(body) => body.json(json, Layout::flexible(version)),)* }
            }

            pub fn into_owned(self) -> Record<'static> {
                match self { $(Self::$variant(body) => Record::$variant(body.into_owned()),)* }
            }
        }
    };
}

/// Keeps each record's decoder a function of its own; inlined together they make one slow giant.
#[inline(never)]
fn read_apart<'a, T: Field<'a>>(
    reader: &mut Reader<'a>,
    version: i16,
    wrap: impl FnOnce(T) -> Record<'a>,
) -> Result<Record<'a>, FieldError> {
    T::read(reader, Layout::flexible(version)).map(wrap)
}

catalog! {
    Data 0 "REGISTER_BROKER_RECORD" 0..=4 => RegisterBroker(RegisterBroker),
    Data 1 "UNREGISTER_BROKER_RECORD" 0..=0 => UnregisterBroker(UnregisterBroker),
    Data 2 "TOPIC_RECORD" 0..=0 => Topic(Topic),
    Data 3 "PARTITION_RECORD" 0..=2 => Partition(Partition),
    Data 4 "CONFIG_RECORD" 0..=0 => Config(Config),
    Data 5 "PARTITION_CHANGE_RECORD" 0..=2 => PartitionChange(PartitionChange),
    Retired 6 "ACCESS_CONTROL_RECORD" 0..=0 => AccessControl(AccessControl),
    Data 7 "FENCE_BROKER_RECORD" 0..=0 => FenceBroker(BrokerAtEpoch),
    Data 8 "UNFENCE_BROKER_RECORD" 0..=0 => UnfenceBroker(BrokerAtEpoch),
    Data 9 "REMOVE_TOPIC_RECORD" 0..=0 => RemoveTopic(RemoveTopic),
    Data 10 "DELEGATION_TOKEN_RECORD" 0..=0 => DelegationToken(DelegationToken),
    Data 11 "USER_SCRAM_CREDENTIAL_RECORD" 0..=0 => UserScramCredential(UserScramCredential),
    Data 12 "FEATURE_LEVEL_RECORD" 0..=0 => FeatureLevel(FeatureLevel),
    Data 14 "CLIENT_QUOTA_RECORD" 0..=0 => ClientQuota(ClientQuota),
    Data 15 "PRODUCER_IDS_RECORD" 0..=0 => ProducerIds(ProducerIds),
    Retired 16 "REMOVE_FEATURE_LEVEL_RECORD" 0..=0 => RemoveFeatureLevel(RemoveFeatureLevel),
    Data 17 "BROKER_REGISTRATION_CHANGE_RECORD" 0..=3 => BrokerRegistrationChange(BrokerRegistrationChange),
    Data 18 "ACCESS_CONTROL_ENTRY_RECORD" 0..=0 => AccessControlEntry(AccessControlEntry),
    Data 19 "REMOVE_ACCESS_CONTROL_ENTRY_RECORD" 0..=0 => RemoveAccessControlEntry(RemoveAccessControlEntry),
    Data 20 "NO_OP_RECORD" 0..=0 => NoOp(NoOp),
    Data 21 "ZK_MIGRATION_STATE_RECORD" 0..=0 => ZkMigrationState(ZkMigrationState),
    Data 22 "REMOVE_USER_SCRAM_CREDENTIAL_RECORD" 0..=0 => RemoveUserScramCredential(RemoveUserScramCredential),
    Data 23 "BEGIN_TRANSACTION_RECORD" 0..=0 => BeginTransaction(BeginTransaction),
    Data 24 "END_TRANSACTION_RECORD" 0..=0 => EndTransaction(EndTransaction),
    Data 25 "ABORT_TRANSACTION_RECORD" 0..=0 => AbortTransaction(AbortTransaction),
    Data 26 "REMOVE_DELEGATION_TOKEN_RECORD" 0..=0 => RemoveDelegationToken(RemoveDelegationToken),
    Data 27 "REGISTER_CONTROLLER_RECORD" 0..=0 => RegisterController(RegisterController),
    Data 28 "CLEAR_ELR_RECORD" 0..=0 => ClearElr(ClearElr),
    Data 29 "UNREGISTER_CONTROLLER_RECORD" 0..=0 => UnregisterController(UnregisterController),

    Former 10 "DELEGATION_TOKEN_RECORD" 0..=0 => FormerDelegationToken(FormerDelegationToken),
    Former 11 "USER_SCRAM_CREDENTIAL_RECORD" 0..=0 => FormerUserScramCredential(FormerUserScramCredential),
    Former 12 "FEATURE_LEVEL_RECORD" 0..=0 => FormerFeatureLevel(FormerFeatureLevel),

    Control 2 "LEADER_CHANGE" 0..=1 => LeaderChange(LeaderChange),
    Control 3 "SNAPSHOT_HEADER" 0..=0 => SnapshotHeader(SnapshotHeader),
    Control 4 "SNAPSHOT_FOOTER" 0..=0 => SnapshotFooter(SnapshotFooter),
    Control 5 "KRAFT_VERSION" 0..=0 => KRaftVersion(KRaftVersion),
    Control 6 "KRAFT_VOTERS" 0..=0 => Voters(Voters),
}

impl RecordType {
    /// The type of a data record with this api key.
    #[inline]
    pub fn from_data_key(key: u32) -> Option<Self> {
        const BY_KEY: [Option<RecordType>; 64] = {
            let (mut table, mut index) = ([None; 64], 0);
            while index < RecordType::ALL.len() {
                let record_type = RecordType::ALL[index];
                if matches!(record_type.class(), Class::Data | Class::Retired) {
                    table[record_type.key() as usize] = Some(record_type);
                }
                index += 1;
            }
            table
        };
        *BY_KEY.get(key as usize)?
    }

    pub fn from_control_key(key: i16) -> Option<Self> {
        Self::find(Class::Control, u16::try_from(key).ok()?)
    }

    /// Reads a name as people type it: `TOPIC_RECORD`, `TopicRecord`, `topic` or `partition-change`.
    pub fn from_name(name: &str) -> Option<Self> {
        fn plain(name: &str) -> String {
            let letters = name.replace(['_', '-'], "").to_ascii_lowercase();
            letters.strip_suffix("record").unwrap_or(&letters).to_owned()
        }
        let exact = Self::ALL.iter().find(|known| known.name() == name);
        let loose = || {
            let wanted = plain(name);
            Self::ALL.iter().find(|known| plain(known.name()) == wanted || plain(known.short_name()) == wanted)
        };
        exact.or_else(loose).copied()
    }

    /// The name in tables, such as `PartitionChange`.
    pub fn short_name(self) -> &'static str {
        let name = self.variant_name();
        name.strip_prefix("Former").unwrap_or(name)
    }

    /// The layout that this key had in earlier releases, under the same version number.
    pub fn former_layout(self) -> Option<Self> {
        if self.class() == Class::Data { Self::find(Class::Former, self.key()) } else { None }
    }

    pub fn is_control(self) -> bool {
        self.class() == Class::Control
    }

    /// Whether current releases of Kafka cannot read it.
    pub fn is_obsolete(self) -> bool {
        matches!(self.class(), Class::Retired | Class::Former)
    }

    fn find(class: Class, key: u16) -> Option<Self> {
        Self::ALL.iter().copied().find(|known| known.class() == class && known.key() == key)
    }
}
