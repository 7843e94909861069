//! The shell at a terminal: prompt, line editing, completion and Ctrl-C.

use std::cell::RefCell;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::Ordering;

use rustyline::completion::{Completer, Pair};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{Behavior, CompletionType, Config, Context, Editor};

use super::pager::Pager;
use super::saved_history;
use super::session::{Flow, Session};
use crate::cli::failure::FOUND_ERRORS;
use crate::cli::{Console, Failure, Outcome};
use crate::log::point::{earliest_state, last_state};
use crate::shell::{Completion, Dialect, line};
use crate::wire::Offset;
use crate::words;

const SAVED_LINES: usize = 1000;

pub fn converse(mut session: Session, console: &mut Console) -> Outcome {
    let unusable = |error: &dyn std::error::Error| {
        Failure::new(format!("cannot use the terminal: {error}"), "give the commands with -c, or through a pipe")
    };
    let interrupt = session.cursor.log().interrupt.clone();
    crate::sys::terminal::flag_interrupts(&interrupt).map_err(|error| unusable(&error))?;
    let mut editor = editor().map_err(|error| unusable(&error))?;
    if session.dialect == Dialect::Own {
        greet(&session, console)?;
    }
    console.flush()?;
    let mut history_file = history_file(&session, console);
    // A first run has nothing to load.
    if history_file.as_ref().is_some_and(|file| editor.load_history(file).is_ok()) {
        session.history = editor.history().iter().cloned().collect();
    }
    let session = Rc::new(RefCell::new(session));
    editor.set_helper(Some(Completions(session.clone())));
    loop {
        let prompt = (session.borrow().plain_prompt(), session.borrow().prompt());
        let typed = match editor.readline(&prompt) {
            Ok(typed) => typed,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(unusable(&error)),
        };
        if !typed.trim().is_empty()
            && editor.add_history_entry(&typed).is_ok()
            && let Some(file) = &history_file
            && let Err(error) = save(&mut editor, file)
        {
            let (file, variable) = (file.display(), saved_history::VARIABLE);
            console
                .note(format!("history is not saved, as {file} cannot be written ({error}); {variable} names another"));
            history_file = None;
        }
        interrupt.store(false, Ordering::Relaxed);
        let mut paged = Console::writing_to(Box::new(Pager::new(interrupt.clone())));
        let outcome = session.borrow_mut().run_line(&typed, &mut paged);
        let (flow, was_cut_short) = (outcome.as_ref().ok().copied(), interrupt.load(Ordering::Relaxed));
        // A mistake that was seen and corrected is no reason for the shell itself to fail.
        if paged.conclude(if was_cut_short { Ok(()) } else { outcome.map(drop) }) == FOUND_ERRORS {
            console.raise_status(FOUND_ERRORS);
        }
        drop(paged);
        if interrupt.swap(false, Ordering::Relaxed) && flow.is_none() {
            // The terminal has echoed ^C.
            let _ = writeln!(std::io::stderr());
            console.note("interrupted");
        }
        if flow == Some(Flow::Exit) {
            return Ok(());
        }
    }
}

type LineEditor = Editor<Completions, FileHistory>;

fn editor() -> rustyline::Result<LineEditor> {
    // With output in a file, the prompt still belongs on the terminal.
    let behavior = if std::io::stdout().is_terminal() { Behavior::Stdio } else { Behavior::PreferTerm };
    let config = Config::builder().completion_type(CompletionType::List).behavior(behavior);
    Editor::with_config(config.max_history_size(SAVED_LINES)?.build())
}

fn greet(session: &Session, console: &mut Console) -> Outcome {
    let log = session.cursor.log();
    let range = match last_state(log)? {
        Some(last) => words::offsets(earliest_state(log)?.max(Offset::ZERO), last.offset),
        None => "an empty log".into(),
    };
    let running = if log.is_running { "; it is running, and `reload` catches up" } else { "" };
    let (node, zone) = (session.node.label(), session.look.clock.zone_name());
    console.note(format!("{node}, {range}, times in {zone}{running}. `help` lists the commands."));
    Ok(())
}

fn history_file(session: &Session, console: &mut Console) -> Option<PathBuf> {
    let file = saved_history::file()?;
    if saved_history::would_disturb(&file, &session.source.sources, &session.node) {
        let (file, variable) = (file.display(), saved_history::VARIABLE);
        console.note(format!("history is not saved, as {file} lies among Kafka's files; {variable} names another"));
        return None;
    }
    Some(file)
}

/// After each line, so that a lost connection loses nothing.
fn save(editor: &mut LineEditor, file: &Path) -> rustyline::Result<()> {
    file.parent().map(std::fs::create_dir_all).transpose()?;
    editor.append_history(file)
}

struct Completions(Rc<RefCell<Session>>);

impl Completer for Completions {
    type Candidate = Pair;

    fn complete(&self, text: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let (session, typed) = (self.0.borrow(), line::unfinished(&text[..cursor]));
        let word = typed.word.as_deref().unwrap_or_default();
        let found = session.completions(&typed.words, word);
        let pairs = found.into_iter().map(|Completion { name, word }| {
            let mut replacement = line::quote(&word, typed.open_quote);
            if !word.ends_with(['/', ':']) {
                replacement.extend(typed.open_quote.into_iter().chain([' ']));
            }
            Pair { display: name, replacement }
        });
        Ok((typed.start, pairs.collect()))
    }
}

impl rustyline::hint::Hinter for Completions {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Completions {}
impl rustyline::validate::Validator for Completions {}
impl rustyline::Helper for Completions {}
