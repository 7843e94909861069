//! The verdict of Kafka's StandardAuthorizer on one request.

use std::net::IpAddr;

use crate::config::ServerConfig;
use crate::record::metadata::AccessControlEntry;
pub use crate::release::classes::STANDARD_AUTHORIZER;
use crate::state::Image;

pub const AUTHORIZER_CLASS: &str = "authorizer.class.name";
pub const SUPER_USERS: &str = "super.users";
pub const ALLOW_EVERYONE: &str = "allow.everyone.if.no.acl.found";

// The codes of `record::codes` that the rules single out.
pub const CLUSTER: i8 = 4;
pub const CLUSTER_ACTION: i8 = 9;
pub const CREATE: i8 = 5;
pub const LITERAL: i8 = 3;
pub const DENY: i8 = 2;
pub const ALLOW: i8 = 3;
const ALL: i8 = 2;
const READ: i8 = 3;
const WRITE: i8 = 4;
const DELETE: i8 = 6;
const ALTER: i8 = 7;
const DESCRIBE: i8 = 8;
const DESCRIBE_CONFIGS: i8 = 10;
const ALTER_CONFIGS: i8 = 11;

/// The name of the one resource of the type `CLUSTER`.
pub const CLUSTER_NAME: &str = "kafka-cluster";

pub type Acl = AccessControlEntry<'static>;

#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    /// Such as `User:alice`.
    pub principal: &'a str,
    /// The client's IP address, as Java prints it.
    pub host: &'a str,
    pub operation: i8,
    pub resource_type: i8,
    pub resource_name: &'a str,
}

/// In the order in which Kafka asks.
#[derive(Debug, Clone, PartialEq)]
pub enum Verdict<'a> {
    SuperUser,
    /// With every DENY that matches. One is enough, whatever else allows the request.
    Denied(Vec<&'a Acl>),
    Allowed(Vec<&'a Acl>),
    /// The resource has these ACLs, none of which matches. That denies.
    NoMatch(Vec<&'a Acl>),
    /// The resource has no ACL at all, so `allow.everyone.if.no.acl.found` decides.
    NoAcls {
        is_allowed: bool,
    },
}

impl Verdict<'_> {
    pub fn is_allowed(&self) -> bool {
        matches!(self, Self::SuperUser | Self::Allowed(_) | Self::NoAcls { is_allowed: true })
    }
}

/// The part of the authorizer that comes from a node's configuration. The default is Kafka's.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Authorizer<'a> {
    pub super_users: Vec<&'a str>,
    pub allows_everyone: bool,
}

impl<'a> Authorizer<'a> {
    /// `None` if the node has no authorizer or another one, or if one of its settings is unknown.
    pub fn of(config: &'a ServerConfig) -> Option<Self> {
        if config.get(AUTHORIZER_CLASS) == Some(STANDARD_AUTHORIZER) { Self::with_settings_of(config) } else { None }
    }

    /// Whichever authorizer the node has. `None` if one of the settings is unknown.
    pub fn with_settings_of(config: &'a ServerConfig) -> Option<Self> {
        config.value(ALLOW_EVERYONE).ok()?;
        let listed = config.value(SUPER_USERS).ok()?.unwrap_or_default().split(';');
        Some(Self {
            super_users: listed.map(str::trim).filter(|user| !user.is_empty()).collect(),
            allows_everyone: config.is_true(ALLOW_EVERYONE),
        })
    }

    /// For a node that has loaded its ACLs. Until then it serves only super users.
    pub fn decide<'i>(&self, image: &'i Image, request: &Request<'_>) -> Verdict<'i> {
        self.decide_among(&acls_on_resource(image, request), request)
    }

    /// For several requests about one resource, whose ACLs then have to be found only once.
    pub fn decide_among<'i>(&self, on_resource: &[&'i Acl], request: &Request<'_>) -> Verdict<'i> {
        if self.super_users.contains(&request.principal) {
            return Verdict::SuperUser;
        }
        if on_resource.is_empty() {
            return Verdict::NoAcls { is_allowed: self.allows_everyone };
        }
        let matching =
            on_resource.iter().copied().filter(|acl| covers_client(acl, request) && covers_operation(acl, request));
        let (allowing, denying): (Vec<&Acl>, Vec<&Acl>) = matching.partition(|acl| acl.permission_type == ALLOW);
        if !denying.is_empty() {
            Verdict::Denied(denying)
        } else if !allowing.is_empty() {
            Verdict::Allowed(allowing)
        } else {
            Verdict::NoMatch(on_resource.to_vec())
        }
    }
}

impl AccessControlEntry<'_> {
    /// Whether it names the principal, or everyone.
    pub fn applies_to(&self, principal: &str) -> bool {
        self.principal == principal || self.principal == "User:*"
    }
}

pub fn acls_on_resource<'i>(image: &'i Image, request: &Request<'_>) -> Vec<&'i Acl> {
    image.acls.values().filter(|acl| covers_resource(acl, request)).collect()
}

fn covers_resource(acl: &Acl, request: &Request<'_>) -> bool {
    if acl.resource_type != request.resource_type {
        return false;
    }
    match acl.pattern_type {
        LITERAL => acl.resource_name == request.resource_name || acl.resource_name == "*",
        _ => request.resource_name.starts_with(&*acl.resource_name),
    }
}

fn covers_client(acl: &Acl, request: &Request<'_>) -> bool {
    let is_principal = acl.applies_to(request.principal);
    is_principal && (acl.host == "*" || acl.host == request.host || is_in_subnet(request.host, &acl.host) == Some(true))
}

/// An ACL that allows one operation also allows a look at what it works on. A DENY implies nothing.
pub fn covers_operation(acl: &Acl, request: &Request<'_>) -> bool {
    let implying: &[i8] = match request.operation {
        DESCRIBE => &[READ, WRITE, DELETE, ALTER],
        DESCRIBE_CONFIGS => &[ALTER_CONFIGS],
        _ => &[],
    };
    [ALL, request.operation].contains(&acl.operation)
        || acl.permission_type == ALLOW && implying.contains(&acl.operation)
}

/// `subnet` is such as `10.0.0.0/8`, which a host can be from Kafka 4.4 on. `None` if either is not of its form.
fn is_in_subnet(host: &str, subnet: &str) -> Option<bool> {
    let (network, length) = subnet.split_once('/')?;
    let (differing, width) = match (host.parse().ok()?, network.parse().ok()?) {
        (IpAddr::V4(host), IpAddr::V4(network)) => (u128::from(host.to_bits() ^ network.to_bits()), u32::BITS),
        (IpAddr::V6(host), IpAddr::V6(network)) => (host.to_bits() ^ network.to_bits(), u128::BITS),
        _ => return None,
    };
    let free_bits = width.checked_sub(length.parse().ok()?)?;
    Some(differing.unbounded_shr(free_bits) == 0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::codes::{ACL_OPERATION, ACL_PATTERN, ACL_PERMISSION, ACL_RESOURCE, Codes, TOPIC_ACL};
    use crate::wire::Uuid;

    fn code(codes: &Codes, name: &str) -> i8 {
        codes.code(name).unwrap() as i8
    }

    /// Whether alice may do this to the topic `orders` from 10.1.2.3, given ACLs such as `ALLOW User:* * READ LITERAL *`.
    fn may(operation: &str, acls: &[&str], authorizer: &Authorizer<'_>) -> bool {
        let mut image = Image::default();
        for (index, acl) in acls.iter().enumerate() {
            let words: Vec<&str> = acl.split(' ').collect();
            let acl = Acl {
                permission_type: code(&ACL_PERMISSION, words[0]),
                principal: words[1].to_owned().into(),
                host: words[2].to_owned().into(),
                operation: code(&ACL_OPERATION, words[3]),
                pattern_type: code(&ACL_PATTERN, words[4]),
                resource_name: words[5].to_owned().into(),
                resource_type: code(&ACL_RESOURCE, words.get(6).unwrap_or(&"TOPIC")),
                ..Default::default()
            };
            image.acls.insert(Uuid::from_bytes([index as u8; 16]), acl);
        }
        let operation = code(&ACL_OPERATION, operation);
        let request = Request {
            principal: "User:alice",
            host: "10.1.2.3",
            operation,
            resource_type: TOPIC_ACL,
            resource_name: "orders",
        };
        authorizer.decide(&image, &request).is_allowed()
    }

    #[test]
    fn an_acl_must_match_in_every_part() {
        for (operation, acl, is_allowed) in [
            ("READ", "ALLOW User:alice * READ LITERAL orders", true),
            ("READ", "ALLOW User:* 10.1.2.3 ALL LITERAL *", true),
            ("READ", "ALLOW User:alice 10.1.0.0/16 READ PREFIXED ord", true),
            ("READ", "ALLOW User:alice 0.0.0.0/0 READ PREFIXED orders", true),
            ("READ", "ALLOW User:alice 10.1.2.0/31 READ LITERAL orders", false),
            ("READ", "ALLOW User:alice ::/0 READ LITERAL orders", false),
            ("READ", "ALLOW User:alice * READ LITERAL ord", false),
            ("READ", "ALLOW User:alice * READ PREFIXED *", false),
            ("READ", "ALLOW User:Alice * READ LITERAL orders", false),
            ("READ", "ALLOW User:alice * READ LITERAL orders GROUP", false),
            ("READ", "ALLOW User:alice * DESCRIBE LITERAL orders", false),
            ("DESCRIBE", "ALLOW User:alice * DELETE LITERAL orders", true),
            ("DESCRIBE", "ALLOW User:alice * CREATE LITERAL orders", false),
            ("DESCRIBE_CONFIGS", "ALLOW User:alice * ALTER_CONFIGS LITERAL orders", true),
        ] {
            assert_eq!(may(operation, &[acl], &Authorizer::default()), is_allowed, "{operation} with {acl}");
        }
    }

    #[test]
    fn a_deny_wins_except_over_a_super_user_and_implies_nothing() {
        let acls = ["ALLOW User:alice * ALL LITERAL orders", "DENY User:* * READ PREFIXED o"];
        assert!(!may("READ", &acls, &Authorizer::default()));
        assert!(may("DESCRIBE", &acls, &Authorizer::default()));
        assert!(may("READ", &acls, &Authorizer { super_users: vec!["User:alice"], ..Default::default() }));
    }

    #[test]
    fn any_acl_on_the_resource_ends_the_default() {
        let open = Authorizer { allows_everyone: true, ..Default::default() };
        assert!(!may("READ", &[], &Authorizer::default()));
        assert!(may("READ", &["DENY User:* * ALL LITERAL other"], &open));
        assert!(!may("READ", &["ALLOW User:bob * WRITE LITERAL *"], &open));
    }
}
