//! The sentences and the document of `can`.

use super::{Cell, Tone};
use crate::query::access::{Answer, Doubt};
use crate::query::authorizer::{ALLOW_EVERYONE, AUTHORIZER_CLASS, Acl, CLUSTER, Request, SUPER_USERS, Verdict};
use crate::record::codes::{ACL_OPERATION, ACL_RESOURCE};
use crate::row::{Row, Value, row};
use crate::state::Entity;
use crate::words::{self, count};

pub fn sentence(request: &Request<'_>, verdict: &Verdict<'_>) -> Cell {
    let resource = match request.resource_type {
        CLUSTER => "the cluster".into(),
        code => format!("{} {}", ACL_RESOURCE.typed_name(code), request.resource_name),
    };
    let from = if request.host.is_empty() { String::new() } else { format!(" from {}", request.host) };
    let why = match verdict {
        Verdict::SuperUser => format!("it is one of {SUPER_USERS}"),
        Verdict::Denied(acls) => format!("it is denied by {}, and a DENY always wins", count(acls.len(), "ACL")),
        Verdict::Allowed(acls) => format!("it is allowed by {}, and denied by none", count(acls.len(), "ACL")),
        Verdict::NoMatch(acls) => format!("the resource has {}, and none allows this", count(acls.len(), "ACL")),
        Verdict::NoAcls { is_allowed } => format!("the resource has no ACL, and {ALLOW_EVERYONE} is {is_allowed}"),
    };
    let (answer, verb, tone) =
        if verdict.is_allowed() { ("Yes", "has", Tone::Good) } else { ("No", "lacks", Tone::Bad) };
    let operation = ACL_OPERATION.name(request.operation);
    Cell::toned(format!("{answer}, {} {verb} {operation} on {resource}{from}: {why}.", request.principal), tone)
}

/// Those that decide or, if none matches, all that the resource has.
pub fn acls_shown<'v, 'a>(verdict: &'v Verdict<'a>) -> &'v [&'a Acl] {
    match verdict {
        Verdict::Denied(acls) | Verdict::Allowed(acls) | Verdict::NoMatch(acls) => acls,
        Verdict::SuperUser | Verdict::NoAcls { .. } => &[],
    }
}

pub fn doubt(doubt: &Doubt<'_>) -> String {
    let assumed = format!("so {SUPER_USERS} is taken as empty and {ALLOW_EVERYONE} as false");
    match doubt {
        Doubt::NoConfig => format!("no server.properties was given, {assumed}"),
        Doubt::UnknownSettings(path) => {
            format!("{} takes a setting of the authorizer from a provider that cannot be read here", path.display())
        }
        Doubt::NoAuthorizer(path) => {
            format!(
                "{} sets no {AUTHORIZER_CLASS}, so that node ignores all ACLs and allows everything",
                path.display()
            )
        }
        Doubt::OtherAuthorizer(path, class) => format!("{} uses {class}, which may have other rules", path.display()),
        Doubt::OtherNode(path) => format!("the node of {} gives the opposite answer", path.display()),
        Doubt::Hosts(hosts) => format!("from {} the answer is the opposite; give --host", words::some_of(hosts, 8)),
        Doubt::MayCreateAnyTopic => {
            "it has CREATE on the cluster, so Kafka lets it create any topic all the same".into()
        }
    }
}

pub fn document<'a>(request: &Request<'a>, answer: &'a Answer<'_>) -> Row<'a> {
    let verdict = &answer.verdict;
    let reason = match verdict {
        Verdict::SuperUser => "super-user",
        Verdict::Denied(_) => "deny-acl",
        Verdict::Allowed(_) => "allow-acl",
        Verdict::NoMatch(_) => "no-matching-acl",
        Verdict::NoAcls { .. } => "no-acls",
    };
    let rows = |acls: &[&'a Acl]| Value::list(acls.iter().map(|acl| Entity::Acl(acl).fields()));
    let is_decided_by_acls = !matches!(verdict, Verdict::NoMatch(_));
    row! {
        "allowed": verdict.is_allowed(),
        "reason": reason,
        "message": sentence(request, verdict).text,
        "acls": rows(if is_decided_by_acls { acls_shown(verdict) } else { &[] }),
        "otherAcls": rows(if is_decided_by_acls { &[] } else { acls_shown(verdict) }),
        "config": answer.config,
        "doubts": Value::list(answer.doubts.iter().map(doubt)),
    }
}
