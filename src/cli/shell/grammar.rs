//! The commands of the shell, their arguments and their help.

use clap::{Args, CommandFactory, Parser, ValueEnum};

use crate::cli::args::{POINT_HELP, RangeArgs};
use crate::cli::explain::timeline::TimelineFlags;
use crate::cli::questions::can::Question;
use crate::cli::questions::what_if::WhatIfFlags;
use crate::cli::read::show::ShowFlags;
use crate::log::Point;
use crate::render::Format;

const OVERVIEW: &str = "\
Paths take *, ? and {a,b}, and quotes as in any shell. `man COMMAND` says more.
The prompt shows offset, time and directory. * marks a state inside a batch, which no node
ever published, and ! one that was rebuilt from a damaged log.";

#[derive(Parser)]
#[command(
    name = "",
    no_binary_name = true,
    disable_help_subcommand = true,
    max_term_width = 100,
    help_template = "{subcommands}{after-help}",
    after_help = OVERVIEW
)]
pub enum Order {
    /// List a directory
    #[command(after_help = "Examples:\n  ls /topics\n  ls -l /brokers /topics/orders")]
    Ls {
        /// One entry a line, each with a summary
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

    /// Print a leaf or a whole directory as JSON
    ///
    /// The leaves below /image print as Kafka's shell prints them, unless -o is given.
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

    /// Print every name and leaf below a directory, indented
    #[command(after_help = "Examples:\n  tree /configs\n  tree /image/cluster")]
    Tree {
        /// Where to start [default: the current directory]
        #[arg(value_name = "PATH")]
        paths: Vec<String>,
    },

    Grep(Grep),

    /// Go to a point in the log, or print where you are
    #[command(after_help = format!("{POINT_HELP}\n\nExamples:\n  seek before:312\n  seek 2026-12-25 05:46:56,291\n  seek -5m"))]
    Seek {
        /// Where to go; +10 and -5m count from here, and - is the previous point
        #[arg(value_name = "POINT", allow_hyphen_values = true)]
        point: Option<String>,
    },

    /// Go to the next change of what is under a path
    #[command(after_help = "Examples:\n  next /brokers/14\n  next /topics/orders/*/leader")]
    Next {
        /// It need not exist yet, and may end in a field's name
        #[arg(default_value = ".")]
        path: String,
    },

    /// Go to the previous change of what is under a path
    #[command(after_help = "Examples:\n  prev /configs\n  prev /brokers/*/fenced")]
    Prev {
        /// It need not exist any more, and may end in a field's name
        #[arg(default_value = ".")]
        path: String,
    },

    /// List every change of what is under a path
    #[command(after_help = "Examples:\n  log /topics/orders/3\n  log /brokers --from end-10m -o jsonl")]
    Log {
        /// It need not exist here, and may end in a field's name
        #[arg(default_value = ".")]
        path: String,

        #[command(flatten)]
        range: RangeArgs,

        #[command(flatten)]
        output: Output,
    },

    Diff(Diff),

    /// Explain how a partition came to be as it is here
    #[command(after_help = "Examples:\n  why orders-3\n  why /topics/orders/3 -o json")]
    Why {
        /// TOPIC-N, or a partition's path
        #[arg(value_name = "PARTITION")]
        partition: String,

        #[command(flatten)]
        output: Output,
    },

    /// List the incidents in the whole log, each with its cause and effects
    #[command(after_help = "Examples:\n  timeline\n  timeline --incident 10\n  timeline --topic orders --from end-2h")]
    Timeline {
        #[command(flatten)]
        flags: TimelineFlags,

        #[command(flatten)]
        output: Output,
    },

    /// Show one kind of thing here, or disks, racks or the configs in force
    #[command(after_help = "Examples:\n  show racks\n  show configs --topic orders --effective")]
    Show {
        #[command(flatten)]
        flags: ShowFlags,

        #[command(flatten)]
        output: Output,
    },

    /// Say what would happen here if brokers or a rack went down
    #[command(after_help = "Examples:\n  what-if\n  what-if --down 11 12")]
    WhatIf {
        #[command(flatten)]
        flags: WhatIfFlags,

        #[command(flatten)]
        output: Output,
    },

    /// Say whether a principal may do something here
    #[command(after_help = "Examples:\n  can User:billing read topic:orders")]
    Can {
        #[command(flatten)]
        question: Question,

        #[command(flatten)]
        output: Output,
    },

    /// Read what the node has written since the log was opened
    ///
    /// After `seek end`, or without any seek, this moves on to the new end. Otherwise it stays at its offset.
    Reload,

    /// Print the lines typed so far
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

/// Search the leaves below a directory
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

    /// Print only the paths of the leaves that match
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
#[derive(Args)]
#[command(after_help = format!("{POINT_HELP}\n\nExamples:\n  diff -15m\n  diff before:331 /topics/*/*/leader\n  diff start --summary"))]
pub struct Diff {
    /// The point to compare with; +10 and -5m count from here, and - is the previous point
    #[arg(allow_hyphen_values = true)]
    pub point: String,

    /// It need only exist at one of the two points, and may end in a field's name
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
        // People paste times from Kafka's logs, with a space and without quotes.
        let takes_points =
            words.first().is_some_and(|name| ["seek", "diff", "log", "timeline"].contains(&name.as_str()));
        let mut joined: Vec<String> = Vec::new();
        for word in words {
            match joined.last_mut() {
                Some(last)
                    if takes_points && word.contains(':') && format!("{last} {word}").parse::<Point>().is_ok() =>
                {
                    *last = format!("{last} {word}")
                }
                _ => joined.push(word.clone()),
            }
        }
        Self::try_parse_from(joined)
    }
}

/// Whether the command needs a state other than the current one.
pub fn travels(words: &[String]) -> bool {
    words.first().is_some_and(|name| ["seek", "next", "prev", "diff"].contains(&name.as_str()))
}

pub fn command_names() -> Vec<String> {
    Order::command().get_subcommands().map(|command| command.get_name().to_owned()).collect()
}

pub fn command_named(name: &str) -> Option<clap::Command> {
    Order::command().find_subcommand(name).map(|command| command.clone().max_term_width(100))
}

pub fn flags_of(name: &str) -> Vec<String> {
    let command = command_named(name).unwrap_or_default();
    command.get_arguments().filter_map(|argument| Some(format!("--{}", argument.get_long()?))).collect()
}
