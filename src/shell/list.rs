//! What `ls` writes.

use std::io;

use super::{Body, Dialect, Glob, Node, Printer};
use crate::history::rows::partition_counts;
use crate::record::acl::acl_in_words;
use crate::render::text::{self, escape, ids, width};
use crate::render::{Tone, entities};
use crate::state::Entity;
use crate::words;

const GAP: usize = 2;

#[derive(Debug, Clone, Copy)]
pub enum Layout {
    OnePerLine,
    Columns {
        width: usize,
    },
    /// One a line, each with a summary.
    Long,
}

struct Entry {
    name: String,
    is_directory: bool,
    summary: String,
}

impl Printer<'_> {
    /// Lists the leaves that the globs name, then what each directory holds.
    pub fn list(&mut self, globs: &[Glob], layout: Layout) -> io::Result<()> {
        let (tree, mut leaves, mut directories) = (self.tree, Vec::new(), Vec::new());
        for glob in globs {
            tree.visit(glob, &mut |path, node| {
                // Kafka gives the last name alone, though all of /topics/*/0 then look alike.
                let name = if tree.dialect == Dialect::Kafka { path.name().to_owned() } else { path.to_string() };
                match node.is_directory() {
                    true => directories.push((name, node)),
                    false => leaves.push(self.entry(&name, &node, layout)),
                }
                Ok(())
            })?;
        }
        self.entries(&leaves, layout)?;
        let has_headings = !leaves.is_empty() || directories.len() > 1;
        for (index, (name, node)) in directories.iter().enumerate() {
            let entries: Vec<_> = node.children().map(|(name, child)| self.entry(&name, &child, layout)).collect();
            if has_headings && (!entries.is_empty() || tree.dialect == Dialect::Own) {
                let gap = if index == 0 && leaves.is_empty() { "" } else { "\n" };
                writeln!(self.out, "{gap}{}:", self.safe(name))?;
            }
            self.entries(&entries, layout)?;
        }
        Ok(())
    }

    fn entry(&self, name: &str, node: &Node<'_>, layout: Layout) -> Entry {
        let summary =
            if matches!(layout, Layout::Long) { escape(&self.summary(name, node)).into() } else { String::new() };
        Entry { name: self.safe(name).into(), is_directory: node.is_directory(), summary }
    }

    fn entries(&mut self, entries: &[Entry], layout: Layout) -> io::Result<()> {
        let column_width = entries.iter().map(|entry| width(&entry.name)).max().unwrap_or(0) + GAP;
        let rows = match layout {
            Layout::Columns { width } => entries.len().div_ceil(((width + GAP) / column_width).max(1)),
            Layout::OnePerLine | Layout::Long => entries.len(),
        };
        for row in 0..rows {
            let (mut line, mut padding) = (String::new(), 0);
            for entry in entries[row..].iter().step_by(rows) {
                line.extend(std::iter::repeat_n(' ', padding));
                let tone = if entry.is_directory { Tone::Strong } else { Tone::Plain };
                tone.paint(&entry.name, self.look.has_colour, &mut line);
                padding = column_width - width(&entry.name);
                if !entry.summary.is_empty() {
                    line.extend(std::iter::repeat_n(' ', padding));
                    line.push_str(&entry.summary);
                }
            }
            writeln!(self.out, "{line}")?;
        }
        Ok(())
    }

    fn summary(&self, name: &str, node: &Node<'_>) -> String {
        match &node.body {
            Body::Topic(topic, image) => {
                let size = words::count(topic.partition_count(), "partition");
                let size = if name == &*topic.name { size } else { format!("{}, {size}", topic.name) };
                words::join([size].into_iter().chain(entities::troubles(&partition_counts(topic, image))), "; ")
            }
            Body::Entity(Entity::Partition(partition)) => {
                let (leader, replicas, isr) = (text::leader(partition.leader()), partition.replicas(), partition.isr());
                format!("leader {leader}, replicas {}, ISR {}", ids(replicas), ids(isr))
            }
            Body::Entity(Entity::Broker(broker)) => {
                let rack = broker.rack().map(|rack| format!(", rack {rack}")).unwrap_or_default();
                format!("{}, epoch {}{rack}", broker.state().name(), broker.registration.broker_epoch)
            }
            Body::Entity(Entity::Controller(controller)) => entities::endpoints(&controller.registration.end_points),
            Body::Entity(Entity::Quorum(quorum)) => {
                let leader = quorum.leadership.as_ref().map_or("unknown".into(), |known| known.leader.to_string());
                format!("leader {leader}, voters {}", ids(&quorum.voter_ids()))
            }
            Body::Entity(Entity::Acl(acl)) => acl_in_words(acl),
            Body::Entity(Entity::User(user)) => words::count(user.iterations, "iteration"),
            Body::Entity(Entity::Token(token)) => {
                format!("of {}, expires {}", token.owner, self.look.clock.to_the_second(token.expiration_timestamp))
            }
            Body::Entity(Entity::Feature { name, level }) => entities::feature_level(name, *level),
            _ => match node.leaf() {
                Some(value) => text::value(&value, self.look),
                None => words::count(node.children().count(), "entry"),
            },
        }
    }
}
