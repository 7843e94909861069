//! Standard output for data, standard error for notes, and the exit status that they add up to.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};

use super::failure::{FOUND_ERRORS, Failure, Outcome};
use super::open_source::OpenSource;
use super::progress::Progress;
use crate::advice::CommandLine;
use crate::log::{Damage, DamageKind, Log, Reading};
use crate::record::RecordError;
use crate::render::text::{escape, write_labelled};
use crate::render::{Cell, Listing, Presentation, Tone, markup};
use crate::state::{Problem, Problems, Replay};
use crate::sys::terminal;
use crate::words;

/// Where standard output leads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Destination {
    Terminal,
    /// To a program that may use the terminal from the first byte on, as `grep` and `less` do.
    Pipe,
    Elsewhere,
}

impl Destination {
    fn of(stdout: &io::Stdout) -> Self {
        if stdout.is_terminal() {
            Self::Terminal
        } else if terminal::is_pipe(stdout) {
            Self::Pipe
        } else {
            Self::Elsewhere
        }
    }
}

/// Writing to it writes data.
pub struct Console {
    out: BufWriter<Box<dyn Write>>,
    /// The width of the terminal that data goes to, or `COLUMNS`.
    pub width: Option<usize>,
    pub has_colour: bool,
    /// Set while a shell runs a command of the command line.
    pub open_source: Option<OpenSource>,
    destination: Destination,
    has_written: bool,
    has_changed_files: bool,
    status: u8,
    progress: Option<Progress>,
}

impl Console {
    pub fn standard() -> Self {
        // Rust's own handle looks for line ends in all that is written, which a long dump pays for.
        match terminal::unbuffered_stdout() {
            Ok(file) => Self::writing_to(Box::new(file)),
            Err(_) => Self::writing_to(Box::new(io::stdout())),
        }
    }

    /// A console whose data goes to `out`, laid out as it would be for standard output.
    pub fn writing_to(out: Box<dyn Write>) -> Self {
        let stdout = io::stdout();
        let (width, has_colour) =
            (width_of(terminal::size(&stdout)), AutoStream::choice(&stdout) != ColorChoice::Never);
        Self {
            out: BufWriter::with_capacity(64 << 10, out),
            width,
            has_colour,
            open_source: None,
            destination: Destination::of(&stdout),
            has_written: false,
            has_changed_files: false,
            status: 0,
            progress: None,
        }
    }

    pub fn note(&mut self, message: impl Display) {
        self.say("note:", Tone::Faint, message);
    }

    pub fn warn(&mut self, message: impl Display) {
        self.say("warning:", Tone::Warning, message);
    }

    /// Reports something wrong that does not stop the command, and makes it exit 1.
    pub fn error(&mut self, message: impl Display) {
        self.say("error:", Tone::Bad, message);
        self.raise_status(FOUND_ERRORS);
    }

    pub fn hint(&mut self, message: impl Display) {
        self.say("hint:", Tone::Good, message);
    }

    pub fn raise_status(&mut self, status: u8) {
        self.status = self.status.max(status);
    }

    /// Notes that the command has changed files. Exit status 2 says that it has not, so a failure now exits 1.
    pub fn mark_written(&mut self) {
        self.has_changed_files = true;
    }

    /// Shows how far scans of `log` have come, if they last over a second and nothing else is on the terminal.
    pub fn watch(&mut self, log: &Log) {
        let log = log.clone();
        self.follow(move || log.progress());
    }

    /// Like [`Self::watch`], for files that are no metadata log.
    pub fn watch_bytes(&mut self, total_bytes: u64, bytes_done: impl Fn() -> u64 + Send + 'static) {
        self.follow(move || Reading { done_bytes: bytes_done(), total_bytes });
    }

    fn follow(&mut self, measure: impl Fn() -> Reading + Send + 'static) {
        if !(self.destination == Destination::Pipe && self.has_written) {
            self.progress = Progress::new("reading", measure);
        }
    }

    pub fn stop_watching(&mut self) {
        self.progress = None;
    }

    /// Writes UTF-8 text as it is, except that a terminal gets control characters escaped.
    pub fn write_verbatim(&mut self, text: &[u8]) -> io::Result<()> {
        if self.destination != Destination::Terminal {
            return self.write_all(text);
        }
        let text = String::from_utf8_lossy(text);
        self.write_all(text.split('\n').map(escape).collect::<Vec<_>>().join("\n").as_bytes())
    }

    /// Writes the sentences that answer a question: above a table, or as notes beside a machine format.
    pub fn answer(&mut self, sentences: &[Cell], has_table: bool, look: &Presentation) -> io::Result<()> {
        for sentence in sentences {
            if look.is_markdown {
                writeln!(self, "{}\n", markup::inline(sentence.text()))?;
            } else if look.is_table() {
                write_labelled(self, &Cell::default(), 0, sentence, look)?;
            } else {
                self.note(sentence.text());
            }
        }
        if has_table && look.is_table() && !look.is_markdown { writeln!(self) } else { Ok(()) }
    }

    /// Ends a list, and says if it is empty or if columns did not fit. `nothing` is such as `no offline partitions`.
    pub fn finish(&mut self, listing: Listing, look: &Presentation, nothing: &str) -> Outcome {
        let is_empty = listing.count() == 0;
        let dropped = listing.finish(self)?;
        if is_empty && look.is_table() {
            self.note(nothing);
        } else if !dropped.is_empty() {
            self.note(format!("no room for {}; widen the terminal or use -o json", words::join(dropped, ", ")));
        }
        Ok(())
    }

    /// Names what a reader met and read past, and makes the command exit 1 if there was any.
    pub fn report_problems(&mut self, problems: &Problems) {
        const DAMAGE_SHOWN: usize = 20;
        const RECORDS_SHOWN: usize = 3;
        let of_kind = |is_kind: fn(&Problem) -> bool, count| {
            problems.first.iter().filter(move |problem| is_kind(problem)).take(count)
        };
        let shown: Vec<&Problem> = of_kind(|problem| matches!(problem, Problem::Damage(_)), DAMAGE_SHOWN)
            .chain(of_kind(|problem| matches!(problem, Problem::Undecodable { .. }), RECORDS_SHOWN))
            .chain(of_kind(|problem| matches!(problem, Problem::Rejected { .. }), RECORDS_SHOWN))
            .collect();
        shown.iter().for_each(|problem| self.error(problem));
        if problems.count() > shown.len() as u64 {
            let damage = words::count(problems.damage, "damaged place");
            let undecodable = words::count(problems.undecodable, "record");
            self.error(format!(
                "in all: {damage}, {undecodable} not decoded, {} not applied",
                words::thousands(problems.rejected)
            ));
        }
        match shown.first() {
            None => {}
            Some(Problem::Undecodable { error: RecordError::PreviewFrame, .. }) => {
                self.hint("only Kafka 2.8's own kafka-dump-log.sh can decode this log")
            }
            Some(Problem::Undecodable { place, .. }) => {
                let dump = CommandLine::kraftlog("dump").option("--hex", place.offset);
                self.hint(format!("a newer Kafka, or a vendor's, may have written it; `{dump}` shows its bytes"));
            }
            Some(Problem::Damage(Damage { kind: DamageKind::BadLine(line), .. })) => self.hint(line.fault.hint()),
            Some(_) => {
                self.hint("copy the directory before Kafka starts on it; `kraftlog check` says what Kafka would do")
            }
        }
    }

    /// Says all that a reader should know about the state that a replay has reached.
    pub fn report_replay(&mut self, replay: &Replay) {
        self.report_problems(&replay.problems);
        if let Some(vendor) = replay.image().vendor()
            && replay.image().foreign_records > 0
        {
            let records = words::count(replay.image().foreign_records, "record");
            self.note(format!("this is a log of {vendor}, and what its own records say is left out, since they cannot be decoded ({records})"));
        }
        if !replay.holes.is_empty() {
            let holes = words::some_of(replay.holes.iter().map(|hole| words::offsets(hole.start, hole.end - 1)), 5);
            self.warn(format!("this state was rebuilt across a hole ({holes}), so it may be wrong"));
        }
        if let Some(last) = replay.last.filter(|_| replay.is_inside_batch) {
            self.note(format!("offset {0} is inside a batch, so no node ever published this state; for the last state that a node did publish, use before:{0}", last.offset));
        }
        if let Some(began) = replay.open_transaction() {
            self.note(format!(
                "the metadata transaction that began at offset {} is open here, so its records do not count yet",
                began.offset
            ));
        }
    }

    /// Prints the failure, if any, and returns the exit status. The console can then serve another command.
    pub fn conclude(&mut self, outcome: Outcome) -> u8 {
        let flushed = self.flush().map_err(Failure::from);
        self.progress = None;
        if let Err(Failure::Error { message, hint, status }) = outcome.and(flushed) {
            self.say("error:", Tone::Bad, message);
            if !hint.is_empty() {
                self.hint(hint);
            }
            self.status = if self.has_changed_files { FOUND_ERRORS } else { status };
        }
        std::mem::take(&mut self.status)
    }

    fn say(&mut self, label: &str, tone: Tone, message: impl Display) {
        self.progress = None;
        // Data first, so that the two streams appear in order. A failure here recurs at the next write.
        let _ = self.out.flush();
        let stderr = io::stderr();
        // Only a terminal gets wrapped lines; a script gets one line to match.
        let width = width_of(terminal::size(&stderr)).filter(|_| stderr.is_terminal());
        let look = Presentation {
            width,
            has_colour: AutoStream::choice(&stderr) != ColorChoice::Never,
            ..Presentation::default()
        };
        let message = Cell::from(escape(&message.to_string()));
        let _ = write_labelled(&mut stderr.lock(), &Cell::toned(label, tone), label.len() + 1, &message, &look);
    }
}

impl Write for Console {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.has_written = true;
        if self.destination != Destination::Elsewhere {
            self.progress = None;
        }
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

fn width_of(size: Option<terminal::Size>) -> Option<usize> {
    let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse::<u16>().ok());
    asked.or(size.map(|size| size.columns)).filter(|columns| *columns > 0).map(usize::from)
}
