//! An ACL as it reads in a sentence.

use super::codes;
use super::metadata::AccessControlEntry;

pub fn acl_resource(acl: &AccessControlEntry<'_>) -> String {
    let kind = codes::ACL_RESOURCE.name(acl.resource_type).to_lowercase().replace('_', "-");
    match &*codes::ACL_PATTERN.name(acl.pattern_type) {
        "LITERAL" => format!("{kind} {}", acl.resource_name),
        pattern => format!("{kind} {} ({})", acl.resource_name, pattern.to_lowercase()),
    }
}

/// `ALLOW User:billing READ on topic orders from any host`.
pub fn acl_in_words(acl: &AccessControlEntry<'_>) -> String {
    let permission = codes::ACL_PERMISSION.name(acl.permission_type);
    let operation = codes::ACL_OPERATION.name(acl.operation);
    format!(
        "{permission} {} {operation} on {} from {}",
        acl.principal,
        acl_resource(acl),
        if acl.host == "*" { "any host" } else { &acl.host }
    )
}
