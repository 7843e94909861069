//! What a partly typed path can become.

use super::path::encode;
use super::{Path, Tree};

#[derive(Debug, PartialEq, Eq)]
pub struct Completion {
    /// The last step alone. A directory's ends in a slash.
    pub name: String,
    /// The whole word, not yet quoted.
    pub word: String,
}

impl Tree<'_> {
    pub fn complete(self, directory: &Path, typed: &str, wants_leaves: bool) -> Vec<Completion> {
        let (parent, start) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
        let mut found = Vec::new();
        let _ = self.visit(&directory.glob(parent), &mut |_, node| {
            for (name, child) in node.suggestions().filter(|(_, child)| wants_leaves || child.is_directory()) {
                // Only Kafka's tree lists names that cannot be typed as they are.
                let is_awkward = name.is_empty() || name.contains(|c: char| c.is_control() || "/*?{".contains(c));
                let name = if is_awkward { encode(&name).into_owned() } else { name };
                if name.starts_with(start) {
                    let name = if child.is_directory() { name + "/" } else { name };
                    found.push(Completion { word: format!("{parent}{name}"), name });
                }
            }
            Ok(())
        });
        // Below a wildcard, many directories hold the same names.
        let mut seen = std::collections::HashSet::new();
        found.retain(|completion| seen.insert(completion.name.clone()));
        found
    }
}
