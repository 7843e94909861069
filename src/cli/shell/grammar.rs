//! The commands of the shell, their arguments and their help.

use clap::error::ErrorKind;
use clap::{Args, Command, CommandFactory, Parser, ValueEnum};

use super::readers;
use crate::cli::args::{POINT_HELP, RangeArgs};
use crate::cli::typed::join_point;
use crate::render::Format;
use crate::words;

const OVERVIEW: &str = "\
`man COMMAND` explains a command. A path can hold *, ? and {a,b}, and quotes work as in any shell.
The prompt shows the offset, its time and the directory. A * after the offset means that this
state lies inside a batch, so no node ever published it. A ! means that the log is damaged.";

const POINTS_IN_SHELL: &str = "\
The shell knows three more: a distance from the current point, such as +10 or -5m; the start of an incident that \
`timeline` lists, such as `incident 10`; and - for the point before the last move. A time needs no quotes here.";

#[derive(Parser)]
#[command(
    name = "",
    no_binary_name = true,
    disable_help_subcommand = true,
    max_term_width = 100,
    help_template = "{subcommands}"
)]
pub enum Order {
    /// List a directory
    #[command(after_help = "Examples:\n  ls /topics\n  ls -l /brokers /topics/orders")]
    Ls {
        /// Print each entry on its own line, with a summary
        #[arg(short, long)]
        long: bool,

        /// What to list [default: the current directory]
        #[arg(value_name = "PATH")]
        paths: Vec<String>,
    },

    /// Change the directory
    #[command(after_help = "Examples:\n  cd /topics/orders\n  cd -")]
    Cd {
        /// Where to go; - is the previous directory
        #[arg(default_value = "/", allow_hyphen_values = true)]
        path: String,
    },

    /// Print the current directory
    Pwd,

    /// Print a file or a whole directory as JSON
    ///
    /// The files below /image print as they do in Kafka's shell, unless you give -o.
    #[command(after_help = "\
Examples:
  cat /brokers/11
  cat /topics/orders/0/isr
  cat -o jsonl /topics/*/*")]
    Cat {
        /// The layout of the JSON
        #[arg(short, long, value_name = "FORMAT")]
        output: Option<JsonFormat>,

        /// What to print
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<String>,
    },

    /// Print every path below a directory
    #[command(after_help = "Examples:\n  find /configs")]
    Find {
        /// Where to start [default: the current directory]
        #[arg(value_name = "PATH")]
        paths: Vec<String>,
    },

    /// Print every name and file below a directory, indented
    #[command(after_help = "Examples:\n  tree /configs\n  tree /image/cluster")]
    Tree {
        /// Where to start [default: the current directory]
        #[arg(value_name = "PATH")]
        paths: Vec<String>,
    },

    Grep(Grep),

    /// Go to a point in the log, or print where you are
    #[command(after_help = format!("{POINT_HELP}\n\n{POINTS_IN_SHELL}\n\n\
Examples:
  seek before:312
  seek 2026-12-25 05:46:56,291
  seek -5m
  seek before:incident 10"))]
    Seek {
        /// Where to go
        #[arg(value_name = "POINT", allow_hyphen_values = true)]
        point: Option<String>,
    },

    /// Go to the next change of what is under a path
    #[command(after_help = "Examples:\n  next /brokers/14\n  next /topics/orders/*/leader")]
    Next {
        /// What to watch. It does not have to exist yet, and it may end in a field's name
        #[arg(default_value = ".")]
        path: String,
    },

    /// Go to the previous change of what is under a path
    #[command(after_help = "Examples:\n  prev /configs\n  prev /brokers/*/fenced")]
    Prev {
        /// What to watch. It does not have to exist any more, and it may end in a field's name
        #[arg(default_value = ".")]
        path: String,
    },

    /// List every change of what is under a path
    #[command(after_help = "Examples:\n  log /topics/orders/3\n  log /brokers --from end-10m -o jsonl")]
    Log {
        /// What to list. It does not have to exist at this point, and it may end in a field's name
        #[arg(default_value = ".")]
        path: String,

        #[command(flatten)]
        range: RangeArgs,

        #[command(flatten)]
        output: Output,
    },

    Diff(Diff),

    /// Read what the node has written since the log was opened
    ///
    /// If you are at `end`, you move on to the new end. Otherwise you stay at your offset.
    Reload,

    /// Print the lines typed so far
    ///
    /// With a KIND, as in `history brokers`, it lists changes instead. `history all --help` says more.
    History {
        /// Only the last so many
        count: Option<usize>,
    },

    /// List the commands
    Help {
        /// Explain this one instead
        command: Option<String>,
    },

    /// Explain a command
    Man {
        /// Its name
        command: String,
    },

    /// Leave the shell
    #[command(alias = "quit")]
    Exit,
}

/// Search the files below a directory
///
/// Each field is searched as the line `"key": value`, with or without its quotes. Redacted secrets match nothing.
#[derive(Args)]
#[command(after_help = "\
Examples:
  grep 'leader: -1' /topics
  grep -l 'isr: .*\\b14\\b' /topics/orders
  grep -i retention /configs")]
pub struct Grep {
    /// Ignore the case of ASCII letters
    #[arg(short, long)]
    pub ignore_case: bool,

    /// Take the pattern as plain text
    #[arg(short = 'F', long)]
    pub fixed_strings: bool,

    /// Print only the paths of the files that match
    #[arg(short = 'l', long)]
    pub files_with_matches: bool,

    /// A regular expression
    #[arg(allow_negative_numbers = true)]
    pub pattern: String,

    /// Where to search [default: the current directory]
    #[arg(value_name = "PATH")]
    pub paths: Vec<String>,
}

/// Show what differs under a path, from another point to this one
///
/// Without a POINT, it takes the flags of `kraftlog diff` instead. `diff --from start --help` lists those.
#[derive(Args)]
#[command(after_help = format!("{POINT_HELP}\n\n{POINTS_IN_SHELL}\n\n\
Examples:
  diff -15m
  diff before:331 /topics/*/*/leader
  diff start --summary
  diff --from 100 --kind configs"))]
pub struct Diff {
    /// The point to compare with
    #[arg(allow_hyphen_values = true)]
    pub point: String,

    /// What to compare. It has to exist at only one of the two points, and it may end in a field's name
    #[arg(default_value = ".")]
    pub path: String,

    /// Only count the differences
    #[arg(long, conflicts_with = "format")]
    pub summary: bool,

    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Output {
    /// The format of the output
    #[arg(short = 'o', long = "output", value_name = "FORMAT", value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum JsonFormat {
    /// Indented
    Json,
    /// One line for each path
    Jsonl,
}

impl Order {
    pub fn of(words: &[String]) -> Result<Self, clap::Error> {
        let Some((name, arguments)) = words.split_first() else { return Self::try_parse_from(words) };
        match name.as_str() {
            // It takes nothing but a point, so all of its words are one.
            "seek" if arguments.len() > 1 => Self::try_parse_from([name.clone(), arguments.join(" ")]),
            "diff" | "log" => Self::try_parse_from(with_points_joined(words)),
            _ => Self::try_parse_from(words),
        }
    }
}

/// People paste times from Kafka's logs, with a space and without quotes.
fn with_points_joined(words: &[String]) -> Vec<String> {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let (mut joined, mut rest) = (Vec::new(), &words[..]);
    while let Some(first) = rest.first() {
        let (word, count) = match rest {
            ["incident" | "before:incident", id, ..] if joined.len() == 1 => (format!("{first} {id}"), 2),
            _ => join_point(rest).unwrap_or_else(|| ((*first).to_owned(), 1)),
        };
        joined.push(word);
        rest = &rest[count..];
    }
    joined
}

/// Whether the words are a command of the command line, and none of the shell's own. Two names are in both.
pub fn is_for_reader(words: &[String]) -> bool {
    let Some((name, arguments)) = words.split_first() else { return false };
    let is_help = |word: &str| word == "-h" || word == "--help";
    match name.as_str() {
        readers::PROGRAM => true,
        "history" => arguments.iter().any(|word| word.parse::<usize>().is_err() && !is_help(word)),
        "diff" => {
            let own = flags_among(Order::command().find_subcommand(name));
            let flags =
                arguments.iter().filter(|word| word.starts_with("--")).filter_map(|word| word.split('=').next());
            let mut foreign = flags.filter(|flag| !is_help(flag) && !own.iter().any(|own| own == flag));
            foreign.next().is_some()
                || matches!(Order::of(words), Err(error) if error.kind() == ErrorKind::MissingRequiredArgument)
        }
        _ => Order::command().find_subcommand(name).is_none() && readers::named(name).is_some(),
    }
}

/// Whether the command needs a state other than the current one.
pub fn travels(words: &[String]) -> bool {
    words.first().is_some_and(|name| ["seek", "next", "prev", "diff"].contains(&name.as_str()))
}

/// What `help` prints.
pub fn overview() -> String {
    let own = Order::command().render_help();
    let readers = words::join(readers::grammar().get_subcommands().map(Command::get_name), " ");
    format!(
        "{own}\nThe reading commands of kraftlog work here too, at the current point and without a SOURCE:\n  {readers}\n\n{OVERVIEW}\n"
    )
}

/// The shell's own commands, and the reading commands whose names they leave free.
pub fn all_commands() -> Command {
    let (own, readers) = (Order::command(), readers::grammar());
    let others = readers.get_subcommands().filter(|reader| own.find_subcommand(reader.get_name()).is_none());
    Order::command().subcommands(others.cloned())
}

pub fn command_names() -> Vec<String> {
    all_commands().get_subcommands().map(|command| command.get_name().to_owned()).collect()
}

pub fn command_named(name: &str) -> Option<Command> {
    all_commands().find_subcommand(name).map(|command| command.clone().max_term_width(100))
}

pub fn flags_of(name: &str) -> Vec<String> {
    let mut flags = flags_among(Order::command().find_subcommand(name));
    flags.extend(flags_among(readers::named(name).as_ref()));
    flags.sort();
    flags.dedup();
    flags
}

fn flags_among(command: Option<&Command>) -> Vec<String> {
    let shown = command.into_iter().flat_map(Command::get_arguments).filter(|argument| !argument.is_hide_set());
    shown.filter_map(|argument| Some(format!("--{}", argument.get_long()?))).collect()
}
