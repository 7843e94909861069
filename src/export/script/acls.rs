//! The calls of kafka-acls.sh.

use std::collections::BTreeMap;

use super::{Script, fits_an_argument, survives_trimming, tool};
use crate::advice::CommandLine;
use crate::export::operation_name;
use crate::export::remarks::Remark;
use crate::query::authorizer::{ALLOW, Acl, CLUSTER, CLUSTER_NAME, DENY, LITERAL};
use crate::record::acl::acl_in_words;
use crate::record::codes::{ACL_OPERATION, ACL_RESOURCE, PREFIXED_ACL};
use crate::release::{Behaviour, Release};

impl Script<'_, '_> {
    /// A DENY comes first and goes last, so that nothing is open on the way that both states keep shut.
    pub(super) fn acls(&mut self) {
        let changes = self.changes;
        self.begin("ACLs");
        for (action, acls, permission) in [
            ("--add", &changes.new_acls, DENY),
            ("--add", &changes.new_acls, ALLOW),
            ("--remove --force", &changes.surplus_acls, ALLOW),
            ("--remove --force", &changes.surplus_acls, DENY),
        ] {
            let mut alike = BTreeMap::<_, Vec<&Acl>>::new();
            for acl in acls.iter().filter(|acl| (acl.permission_type == ALLOW) == (permission == ALLOW)) {
                if is_possible(acl, changes.release) {
                    // The cluster's own ACLs say who may go on changing ACLs.
                    let resource =
                        (acl.resource_type == CLUSTER, acl.resource_type, &acl.resource_name, acl.pattern_type);
                    alike.entry((resource, &acl.principal, &acl.host)).or_default().push(acl);
                } else {
                    self.remarks.add(Remark::BeyondTools, acl_in_words(acl));
                }
            }
            for mut acls in alike.into_values() {
                acls.sort_by_key(|acl| acl.operation);
                self.call(&command(action, &acls));
            }
        }
    }
}

/// For ACLs that differ only in their operation.
fn command(action: &'static str, acls: &[&Acl]) -> CommandLine {
    let first = acls[0];
    let (principal_flag, host_flag) = match first.permission_type {
        ALLOW => ("--allow-principal", "--allow-host"),
        _ => ("--deny-principal", "--deny-host"),
    };
    let mut command = tool("kafka-acls.sh").fixed(action).option(principal_flag, &first.principal);
    if first.host != "*" {
        command = command.option(host_flag, &first.host);
    }
    for acl in acls {
        command = command.option("--operation", operation_name(acl.operation));
    }
    command = match resource_flag(first) {
        Some(flag) => command.option(flag, &first.resource_name),
        None => command.fixed("--cluster"),
    };
    if first.pattern_type == PREFIXED_ACL { command.fixed("--resource-pattern-type prefixed") } else { command }
}

fn resource_flag(acl: &Acl) -> Option<&'static str> {
    match &*ACL_RESOURCE.name(acl.resource_type) {
        "TOPIC" => Some("--topic"),
        "GROUP" => Some("--group"),
        "TRANSACTIONAL_ID" => Some("--transactional-id"),
        "DELEGATION_TOKEN" => Some("--delegation-token"),
        "USER" => Some("--user-principal"),
        _ => None,
    }
}

/// Kafka's API stores ACLs that the tool refuses, or would turn into others.
fn is_possible(acl: &Acl, release: Release) -> bool {
    let resource = ACL_RESOURCE.name(acl.resource_type);
    let operations = match &*resource {
        "TOPIC" => "READ WRITE CREATE DELETE ALTER DESCRIBE DESCRIBE_CONFIGS ALTER_CONFIGS ALL",
        "GROUP" if release.has(Behaviour::GroupConfigs) => "READ DELETE DESCRIBE DESCRIBE_CONFIGS ALTER_CONFIGS ALL",
        "GROUP" => "READ DELETE DESCRIBE ALL",
        "CLUSTER" => "CREATE ALTER DESCRIBE CLUSTER_ACTION DESCRIBE_CONFIGS ALTER_CONFIGS IDEMPOTENT_WRITE ALL",
        "TRANSACTIONAL_ID" => "WRITE DESCRIBE TWO_PHASE_COMMIT ALL",
        "DELEGATION_TOKEN" => "DESCRIBE ALL",
        "USER" => "CREATE_TOKENS DESCRIBE_TOKENS ALL",
        _ => return false,
    };
    let can_name_resource = match &*resource {
        "CLUSTER" => acl.resource_name == CLUSTER_NAME && acl.pattern_type == LITERAL,
        "TRANSACTIONAL_ID" => fits_an_argument(&acl.resource_name),
        _ => survives_trimming(&acl.resource_name),
    };
    can_name_resource
        && operations.split(' ').any(|name| name == ACL_OPERATION.name(acl.operation))
        && [LITERAL, PREFIXED_ACL].contains(&acl.pattern_type)
        && [ALLOW, DENY].contains(&acl.permission_type)
        && acl.principal.contains(':')
        && survives_trimming(&acl.principal)
        && survives_trimming(&acl.host)
}
