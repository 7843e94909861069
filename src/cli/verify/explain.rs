//! `check --explain`.

use std::io::{self, Write};

use super::findings::tone;
use crate::advice::CommandLine;
use crate::advice::nearest;
use crate::check::Code;
use crate::cli::{Console, Failure, Outcome};
use crate::render::text::write_labelled;
use crate::render::{Cell, Listing, Presentation, Tone};
use crate::row::{Row, row};

pub const ALL: &str = "all";
const INDENT: usize = 12;

pub fn run(name: &str, look: &Presentation, console: &mut Console) -> Outcome {
    let codes = if name == ALL { Code::all().collect() } else { vec![find(name)?] };
    if look.is_table() {
        for (index, code) in codes.into_iter().enumerate() {
            write!(console, "{}", if index > 0 { "\n" } else { "" })?;
            describe(console, code, look)?;
        }
    } else {
        let mut listing = Listing::new(&[], look);
        codes.into_iter().try_for_each(|code| listing.push(console, || row(code), Vec::new))?;
        listing.finish(console)?;
    }
    Ok(())
}

fn find(name: &str) -> Outcome<Code> {
    Code::from_name(name).ok_or_else(|| {
        let guess = nearest(name, Code::all().map(Code::name)).map(|code| format!("did you mean {code}? "));
        let list = CommandLine::kraftlog("check").option("--explain", ALL);
        let hint = format!("{}`{list}` lists every code", guess.unwrap_or_default());
        Failure::new(format!("no finding has the code '{name}'"), hint)
    })
}

fn row(code: Code) -> Row<'static> {
    row! {
        "code": code.name(),
        "group": code.group(),
        "severity": code.severity().name(),
        "meaning": code.meaning(),
        "consequence": code.at_start(),
        "hint": code.next_step(),
    }
}

fn describe(out: &mut dyn Write, code: Code, look: &Presentation) -> io::Result<()> {
    let severity = Cell::toned(code.severity().name(), tone(code.severity()));
    write_labelled(out, &severity, INDENT, &Cell::toned(code.name(), Tone::Strong), look)?;
    for (label, text) in
        [("  means", Some(code.meaning())), ("  Kafka", code.at_start()), ("  next", Some(code.next_step()))]
    {
        if let Some(text) = text {
            write_labelled(out, &Cell::toned(label, Tone::Faint), INDENT, &Cell::from(text), look)?;
        }
    }
    Ok(())
}
