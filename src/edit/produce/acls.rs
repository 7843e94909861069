//! Finds an ACL that says the same as another. Kafka's authorizer fails on such a pair, whatever their ids.

use foldhash::HashMap;

use super::fault::Fault;
use crate::record::metadata::AccessControlEntry;
use crate::record::{Record, Versioned};
use crate::state::Image;
use crate::wire::Uuid;

/// The id of each ACL, by what it says. Some may have been removed since.
#[derive(Debug)]
pub struct AclIndex(HashMap<Vec<u8>, Uuid>);

impl AclIndex {
    pub fn of(image: &Image) -> Self {
        Self(image.acls.values().map(|acl| (content(acl), acl.id)).collect())
    }

    /// For an ACL that `image` is about to get.
    pub fn add(&mut self, acl: &AccessControlEntry<'_>, image: &Image) -> Result<(), Fault> {
        let own = content(acl);
        let earlier = self.0.get(&own).and_then(|id| image.acls.get(id));
        if let Some(twin) = earlier.filter(|earlier| earlier.id != acl.id && content(earlier) == own) {
            let reason =
                format!("the ACL with the id {} says the same, and Kafka's authorizer fails on a repeat", twin.id);
            return Err(Fault::bad_record(reason, "leave the row out"));
        }
        self.0.insert(own, acl.id);
        Ok(())
    }
}

fn content(acl: &AccessControlEntry<'_>) -> Vec<u8> {
    let nameless = AccessControlEntry { id: Uuid::ZERO, ..acl.clone() };
    Versioned::new(Record::AccessControlEntry(nameless), 0).to_bytes()
}
