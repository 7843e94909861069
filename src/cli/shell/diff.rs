//! `diff POINT PATH`, which compares what is under a path.

use super::grammar::Diff;
use super::session::Session;
use crate::cli::explain::diff;
use crate::cli::{Console, Outcome};
use crate::log::Role;
use crate::state::Sides;
use crate::state::{Change, Image};

impl Session {
    pub fn diff(&mut self, order: &Diff, console: &mut Console) -> Outcome {
        self.prepare_to_read(console)?;
        let (glob, look) = (self.directory.glob(&order.path), self.presentation(order.output.format, console));
        let scope = self.tree().scope(&glob)?;
        let offset = self.offset_of(&order.point, Role::From)?;
        let (mut from, mut to) = (self.cursor.state_at(offset)?, self.cursor.here().clone());
        // An empty list must not be the answer to a mistyped name.
        if !self.tree().holds(&glob) && !self.tree().at(&from).holds(&glob) {
            return Err(self.tree().missing(&glob).into());
        }
        for state in [&mut from, &mut to] {
            state.narrow(scope.partitions());
            console.report_replay(state);
        }
        if look.is_table() {
            console.note(format!("from {} to {}", diff::place(&from, &look), diff::place(&to, &look)));
        }
        let sides = Sides { from: from.image(), to: to.image(), is_one_cluster: true };
        let is_wanted = |change: &Change<'_>, image: &Image| scope.covers(change, image);
        if order.summary {
            diff::count(sides, &is_wanted, &look, console)
        } else {
            diff::print(sides, &is_wanted, &look, console)
        }
    }
}
