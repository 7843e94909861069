//! Names for the numeric codes in records. An unknown code prints as its number.

use std::borrow::Cow;

pub const TOPIC_CONFIG: i8 = 2;
pub const BROKER_CONFIG: i8 = 4;
pub const BROKER_LOGGER_CONFIG: i8 = 8;
pub const TOPIC_ACL: i8 = 2;
/// The pattern type of an ACL that covers every name with its prefix.
pub const PREFIXED_ACL: i8 = 4;

pub struct Codes(&'static [(i16, &'static str)]);

impl Codes {
    pub fn name(&self, code: impl Into<i16>) -> Cow<'static, str> {
        let code = code.into();
        let known = self.0.iter().find(|(known, _)| *known == code);
        known.map_or_else(|| code.to_string().into(), |(_, name)| (*name).into())
    }

    /// As people type it, such as `transactional-id`.
    pub fn typed_name(&self, code: impl Into<i16>) -> String {
        self.name(code).to_lowercase().replace('_', "-")
    }

    pub fn all(&self) -> impl Iterator<Item = (i16, &'static str)> {
        self.0.iter().copied()
    }

    /// The code for a name, in any case.
    pub fn code(&self, name: &str) -> Option<i16> {
        self.0.iter().find(|(_, known)| known.eq_ignore_ascii_case(name)).map(|(code, _)| *code)
    }
}

pub const CONFIG_RESOURCE: Codes =
    Codes(&[(2, "TOPIC"), (4, "BROKER"), (8, "BROKER_LOGGER"), (16, "CLIENT_METRICS"), (32, "GROUP")]);

pub const SECURITY_PROTOCOL: Codes = Codes(&[(0, "PLAINTEXT"), (1, "SSL"), (2, "SASL_PLAINTEXT"), (3, "SASL_SSL")]);

pub const SCRAM_MECHANISM: Codes = Codes(&[(1, "SCRAM-SHA-256"), (2, "SCRAM-SHA-512")]);

pub const MIGRATION_STATE: Codes =
    Codes(&[(0, "NONE"), (1, "MIGRATION"), (2, "PRE_MIGRATION"), (3, "POST_MIGRATION"), (4, "ZK")]);

pub const ACL_RESOURCE: Codes = Codes(&[
    (1, "ANY"),
    (2, "TOPIC"),
    (3, "GROUP"),
    (4, "CLUSTER"),
    (5, "TRANSACTIONAL_ID"),
    (6, "DELEGATION_TOKEN"),
    (7, "USER"),
]);

pub const ACL_PATTERN: Codes = Codes(&[(1, "ANY"), (2, "MATCH"), (3, "LITERAL"), (4, "PREFIXED")]);

pub const ACL_PERMISSION: Codes = Codes(&[(1, "ANY"), (2, "DENY"), (3, "ALLOW")]);

pub const ACL_OPERATION: Codes = Codes(&[
    (1, "ANY"),
    (2, "ALL"),
    (3, "READ"),
    (4, "WRITE"),
    (5, "CREATE"),
    (6, "DELETE"),
    (7, "ALTER"),
    (8, "DESCRIBE"),
    (9, "CLUSTER_ACTION"),
    (10, "DESCRIBE_CONFIGS"),
    (11, "ALTER_CONFIGS"),
    (12, "IDEMPOTENT_WRITE"),
    (13, "CREATE_TOKENS"),
    (14, "DESCRIBE_TOKENS"),
    (15, "TWO_PHASE_COMMIT"),
]);
