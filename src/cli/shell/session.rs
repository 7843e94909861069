//! What a shell remembers between commands, and which code runs each.

use std::io::{IsTerminal, Write};

use clap::error::{ContextKind, ErrorKind};

use super::grammar::{self, Order};
use super::mistake::Mistake;
use crate::cli::args::SourceArgs;
use crate::cli::typed::meant_command;
use crate::cli::{Console, Failure, Outcome};
use crate::render::text::escape;
use crate::render::{Format, Presentation, Tone};
use crate::shell::{Cursor, Dialect, Direction, Path, Tree, line};
use crate::source::Node;
use crate::wire::Offset;
use crate::words;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Continue,
    Exit,
}

pub struct Session {
    pub source: SourceArgs,
    /// Every node of the SOURCE.
    pub nodes: Vec<Node>,
    /// The one whose log the cursor is in.
    pub node: Node,
    pub cursor: Cursor,
    pub dialect: Dialect,
    pub directory: Path,
    pub previous_directory: Path,
    pub previous_offset: Option<Offset>,
    pub history: Vec<String>,
    /// Whether output goes to a terminal, where names fill columns and no control character may arrive.
    pub is_on_screen: bool,
    pub look: Presentation,
}

impl Session {
    pub fn new(
        source: SourceArgs,
        nodes: Vec<Node>,
        node: Node,
        cursor: Cursor,
        dialect: Dialect,
        look: Presentation,
    ) -> Self {
        let mut session = Self {
            source,
            nodes,
            node: Node { log: cursor.log().clone(), ..node },
            cursor,
            dialect,
            directory: Path::default(),
            previous_directory: Path::default(),
            previous_offset: None,
            history: Vec::new(),
            is_on_screen: std::io::stdout().is_terminal(),
            look,
        };
        session.share_interrupt();
        session
    }

    /// Lets Ctrl-C stop a command that is reading another node's log.
    pub fn share_interrupt(&mut self) {
        for node in &mut self.nodes {
            node.log.interrupt = self.cursor.log().interrupt.clone();
        }
    }

    pub fn tree(&self) -> Tree<'_> {
        Tree { replay: self.cursor.here(), dialect: self.dialect, secrets: self.look.secrets }
    }

    /// The terminal may have been resized since the last command.
    pub fn presentation(&self, format: Format, console: &Console) -> Presentation {
        Presentation { format, width: console.width, ..self.look.clone() }
    }

    /// -1 before the first record, and `?` in a renamed snapshot.
    pub fn offset_label(&self) -> String {
        let here = self.cursor.here();
        here.last.map_or_else(|| here.offset().to_string(), |last| words::offset_label(last.offset))
    }

    pub fn prompt(&self) -> String {
        self.prompt_in(&self.look)
    }

    /// Without colours.
    pub fn plain_prompt(&self) -> String {
        self.prompt_in(&Presentation { has_colour: false, ..self.look.clone() })
    }

    fn prompt_in(&self, &Presentation { has_colour, .. }: &Presentation) -> String {
        if self.dialect == Dialect::Kafka {
            return ">> ".into();
        }
        let here = self.cursor.here();
        let (mark, tone) = match (here.problems.is_empty(), here.is_inside_batch) {
            (true, false) => ("", Tone::Good),
            (true, true) => ("*", Tone::Warning),
            (false, false) => ("!", Tone::Bad),
            (false, true) => ("*!", Tone::Bad),
        };
        let mut prompt = String::new();
        tone.paint(&format!("{}{mark} ", self.offset_label()), has_colour, &mut prompt);
        if let Some(last) = here.last {
            Tone::Faint.paint(&format!("{} ", self.look.clock.full(last.timestamp)), has_colour, &mut prompt);
        }
        Tone::Strong.paint(&escape(&self.directory.to_string()), has_colour, &mut prompt);
        prompt + "> "
    }

    /// Runs the line's commands until one fails.
    pub fn run_line(&mut self, text: &str, console: &mut Console) -> Outcome<Flow> {
        if !text.trim().is_empty() {
            self.history.push(text.trim().to_owned());
        }
        for words in line::commands(text)? {
            if self.run_words(&words, console)? == Flow::Exit {
                return Ok(Flow::Exit);
            }
        }
        Ok(Flow::Continue)
    }

    pub fn run_words(&mut self, words: &[String], console: &mut Console) -> Outcome<Flow> {
        if grammar::is_for_reader(words) {
            let outcome = self.run_reader(words, console);
            console.stop_watching();
            return outcome.map(|()| Flow::Continue);
        }
        let outcome = match Order::of(words) {
            Ok(Order::Exit) => return Ok(Flow::Exit),
            Ok(order) => self.run(order, console),
            Err(error) if error.kind() == ErrorKind::DisplayHelp => Ok(write!(console, "{}", error.render())?),
            Err(error) => self.report(Mistake::Usage(words, &error), misuse(words, &error), console),
        };
        console.stop_watching();
        outcome.map(|()| Flow::Continue)
    }

    fn run(&mut self, order: Order, console: &mut Console) -> Outcome {
        match order {
            Order::Ls { long, paths } => self.ls(&paths, long, console),
            Order::Cd { path } => self.cd(&path, console),
            Order::Pwd => Ok(writeln!(console, "{}", escape(&self.directory.to_string()))?),
            Order::Cat { output, paths } => self.cat(&paths, output, console),
            Order::Find { paths } => self.find(&paths, console),
            Order::Tree { paths } => self.print_tree(&paths, console),
            Order::Grep(grep) => self.grep(&grep, console),
            Order::Seek { point } => self.seek(point.as_deref(), console),
            Order::Next { path } => self.step(Direction::Forward, &path, console),
            Order::Prev { path } => self.step(Direction::Back, &path, console),
            Order::Log { path, range, output } => self.log(&path, &range, output.format, console),
            Order::Diff(diff) => self.diff(&diff, console),
            Order::Reload => self.reload(console),
            Order::History { count } => {
                let skipped = self.history.len().saturating_sub(count.unwrap_or(usize::MAX));
                let mut shown = self.history.iter().enumerate().skip(skipped);
                Ok(shown.try_for_each(|(number, text)| writeln!(console, "{number:5}  {}", escape(text)))?)
            }
            Order::Help { command: None } => Ok(write!(console, "{}", grammar::overview())?),
            Order::Help { command: Some(name) } | Order::Man { command: name } => match grammar::command_named(&name) {
                Some(mut command) => Ok(write!(console, "{}", command.render_long_help())?),
                None => self.report(Mistake::NoManual(&name), unknown_command(&name), console),
            },
            Order::Exit => Ok(()),
        }
    }

    /// Fails, except that Kafka's shell prints its own words as output and goes on.
    pub fn report(&self, mistake: Mistake<'_>, failure: Failure, console: &mut Console) -> Outcome {
        match mistake.in_kafkas_words() {
            Some(message) if self.dialect == Dialect::Kafka => Ok(writeln!(console, "{}", escape(&message))?),
            _ => Err(failure),
        }
    }
}

fn unknown_command(name: &str) -> Failure {
    let guess = meant_command(name, &grammar::all_commands()).map(|near| format!("did you mean `{near}`? "));
    Failure::new(format!("there is no command '{name}'"), guess.unwrap_or_default() + "`help` lists the commands")
}

fn misuse(words: &[String], error: &clap::Error) -> Failure {
    let name = words.first().map_or("", String::as_str);
    let Some(mut command) = grammar::command_named(name) else { return unknown_command(name) };
    let usage = command.render_usage().to_string().replace("Usage:", "usage:");
    Failure::new(cause(error), format!("{usage}; `man {name}` says more"))
}

/// Prints the help if that was asked for, and fails otherwise.
pub fn usage_failure(name: &str, error: &clap::Error, console: &mut Console) -> Outcome {
    if error.kind() == ErrorKind::DisplayHelp {
        return Ok(write!(console, "{}", error.render())?);
    }
    let similar = [ContextKind::SuggestedArg, ContextKind::SuggestedValue].into_iter().find_map(|kind| error.get(kind));
    let guess = similar.map(|near| format!("did you mean `{near}`? ")).unwrap_or_default();
    Err(Failure::new(cause(error), format!("{guess}`man {name}` says more")))
}

/// The first paragraph of clap's message, on one line.
fn cause(error: &clap::Error) -> String {
    let text = error.render().to_string();
    let paragraph = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    words::join(paragraph.split_whitespace(), " ")
}
