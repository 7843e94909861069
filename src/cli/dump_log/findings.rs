//! What kafka-dump-log says on standard error, in its words, since scripts look for them.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::cli::Console;
use crate::compat::dump_log::Findings;
use crate::render::text::escape;

/// Writes lines to standard error without a label.
pub fn complain(console: &mut Console, lines: impl IntoIterator<Item = String>) {
    console.stop_watching();
    // Data first, so that the two streams appear in order. A failure here recurs at the next write.
    let _ = console.flush();
    let mut stderr = BufWriter::new(io::stderr().lock());
    let _ = lines.into_iter().try_for_each(|line| writeln!(stderr, "{}", escape(&line)));
}

/// One kind of finding after another, each for all files.
pub fn report(console: &mut Console, files: &[(String, Findings)]) {
    let mut section = |heading: &str, (first, second): (&str, &str), pairs: fn(&Findings) -> Vec<(i64, i64)>| {
        for (path, pairs) in
            files.iter().map(|(path, found)| (path, pairs(found))).filter(|(_, pairs)| !pairs.is_empty())
        {
            let path = std::env::current_dir().unwrap_or_default().join(Path::new(path));
            let lines = pairs.iter().map(|(one, other)| format!("{first}{one}{second}{other}"));
            complain(console, [format!("{heading}{}", path.display())].into_iter().chain(lines));
        }
    };
    section("Mismatches in :", ("  Index offset: ", ", log offset: "), |found| {
        found.index_mismatches.clone().into_iter().rev().collect()
    });
    section("Found timestamp mismatch in :", ("  Index timestamp: ", ", log timestamp: "), |found| {
        found.timestamp_mismatches.clone()
    });
    section(
        "Found out of order timestamp in :",
        ("  Index timestamp: ", ", Previously indexed timestamp: "),
        |found| found.timestamps_out_of_order.clone(),
    );
    section(
        "The following indexed offsets are not found in :",
        ("Indexed offset: ", ", found log offset: "),
        |found| found.offsets_not_found.clone(),
    );
    section("Non-consecutive offsets in ", ("  ", " is followed by "), |found| {
        found.gaps.clone().into_iter().collect()
    });
}
