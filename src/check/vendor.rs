//! What can be said of the log of a vendor's product.

use super::audit::Audit;
use super::{Code, Finding};
use crate::release::Vendor;
use crate::words;

/// The vendor whose feature the node's log or, before its first start, its formatting sets.
pub fn declared(audit: &Audit) -> Option<Vendor> {
    audit.levels.iter().find_map(|(name, _)| Vendor::with_feature(name))
}

/// Names the vendor, and takes back what the node's other findings claim on the strength of Apache Kafka's rules.
pub fn check(audit: &Audit, findings: &mut Vec<Finding>) {
    let Some(vendor) = declared(audit).or(audit.image.vendor()) else { return };
    let records = words::count(audit.image.foreign_records, "record");
    // A lone segment does not show the features.
    if declared(audit).is_none() && audit.is_whole {
        let message = format!("the log has {records} of {vendor}'s types, but does not set {vendor}'s feature");
        let finding = Finding::new(Code::UnknownRecord, message);
        findings.push(finding.unsure(format!("Apache Kafka exits at such a record, and an early {vendor} starts")));
        return;
    }
    for finding in findings.iter_mut().filter(|finding| is_about_replay(finding.code)) {
        let doubt = finding.clone().unsure(format!("{vendor} has rules of its own, and may accept this record"));
        *finding = doubt.hint(format!("start {vendor} on a copy of the directory; if it fails there, ask its vendor"));
    }
    let message = format!("this is a log of {vendor}; {records} of its own could not be checked");
    let message = if audit.image.foreign_records > 0 { message } else { format!("this is a log of {vendor}") };
    findings.push(Finding::new(Code::VendorLog, message));
}

fn is_about_replay(code: Code) -> bool {
    [
        Code::UnknownRecord,
        Code::MalformedRecord,
        Code::WrongBrokerEpoch,
        Code::UnknownTopic,
        Code::DuplicateTopic,
        Code::RejectedRecord,
    ]
    .contains(&code)
}
