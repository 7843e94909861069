//! Opens a directory, replays it to an offset, and walks the changes after that.
//!
//! `cargo run --example offline -- fixtures/incident/node-1 275`

use std::ops::ControlFlow;

use kraftlog::MetadataLog;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [source, offset] = &arguments[..] else { return Err("give a SOURCE and an OFFSET".into()) };
    let log = MetadataLog::open(source)?;

    let state = log.state_at(offset.parse()?)?;
    println!("{}: {} brokers, {} partitions", state.offset(), state.brokers().count(), state.partitions().count());

    let last = log.changes(state.offset() + 1.., |change| {
        if let Some(partition) = change.partition().filter(|_| change.event() == "offline") {
            println!("{}: {partition} lost its leader", change.offset());
        }
        ControlFlow::Continue(())
    })?;
    last.problems().for_each(|problem| eprintln!("{problem}"));
    Ok(())
}
