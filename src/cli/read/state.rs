//! Opening the one state that a command asks about.

use std::rc::Rc;

use clap::Args;

use crate::cli::args::{POINT_HELP, SourceArgs, point};
use crate::cli::{Console, Outcome};
use crate::log::Point;
use crate::render::Presentation;
use crate::source::Node;
use crate::state::{Focus, Replay};

#[derive(Args)]
pub struct StateArgs {
    #[command(flatten)]
    source: SourceArgs,

    /// The point whose state to use
    #[arg(long, value_name = "POINT", value_parser = point, default_value = "end", long_help = format!("The point whose state to use\n\n{POINT_HELP}"))]
    at: Point,
}

/// How much of a state a command looks at.
pub struct Needs {
    pub focus: Focus,
    /// The last election, which names a static quorum's voters and is in no snapshot.
    pub election: bool,
}

impl StateArgs {
    /// The state, and every node of its cluster that the SOURCE holds.
    pub fn open(&self, needs: Needs, look: &Presentation, console: &mut Console) -> Outcome<(Rc<Replay>, Vec<Node>)> {
        let (node, nodes) = self.source.open_with_peers(console)?;
        let offset = self.at.state_offset(&node.log, &look.clock.zone)?;
        // A shell has said all about its state as it went there.
        if let Some(state) = console.open_source.as_ref().and_then(|open| open.state_of(&node, offset)) {
            return Ok((state, nodes));
        }
        let mut replay = Replay::near(&node.log, offset, needs.focus)?;
        if needs.election {
            replay = replay.verifying_earlier_segments();
        }
        replay.advance(offset, &mut ())?;
        console.report_replay(&replay);
        if look.is_table()
            && self.at != Point::END
            && let Some(last) = replay.last
        {
            console.note(format!("the state after {}, {}", replay.offset_in_words(), look.clock.full(last.timestamp)));
        }
        Ok((replay.into(), nodes))
    }
}
