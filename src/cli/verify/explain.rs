//! `check --explain`.

use std::io::Write;

use crate::advice::CommandLine;
use crate::advice::nearest;
use crate::check::Code;
use crate::cli::{Console, Failure, Outcome};
use crate::render::findings::{code_row, write_code};
use crate::render::{Listing, Presentation};

pub const ALL: &str = "all";

pub fn run(name: &str, look: &Presentation, console: &mut Console) -> Outcome {
    let codes = if name == ALL { Code::all().collect() } else { vec![find(name)?] };
    if look.is_table() {
        for (index, code) in codes.into_iter().enumerate() {
            write!(console, "{}", if index > 0 { "\n" } else { "" })?;
            write_code(console, code, look)?;
        }
    } else {
        let mut listing = Listing::new(&[], look);
        codes.into_iter().try_for_each(|code| listing.push(console, || code_row(code), Vec::new))?;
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
