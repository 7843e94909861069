//! The scripts for bash, zsh and fish. clap writes them, and a hook in each asks us for the names that clap lacks.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use clap::Command;
use clap_complete::Shell;

use super::Blank;
use crate::cli::args::SOURCE_VARIABLE;
use crate::cli::failure::FOUND_ERRORS;
use crate::cli::typed::{Setting, find_reader, kinds};
use crate::cli::{Console, Outcome};
use crate::shell::line;
use crate::source::OpenOptions;
use crate::state::{Focus, Image, Replay};
use crate::wire::Offset;

/// The hooks run `kraftlog __complete LINE_UP_TO_THE_CURSOR WHOLE_LINE`.
pub const CALLBACK: &str = "__complete";

/// Someone is waiting at a prompt, and the current directory may be the top of a large tree.
const PATIENCE: Duration = Duration::from_secs(5);

const FUNCTION: &str = "_kraftlog() {\n";

/// Bash replaces only what follows a colon.
const BASH_HOOK: &str = r#"    local name names
    if names=$("${COMP_WORDS[0]/#\~/$HOME}" __complete "${COMP_LINE:0:COMP_POINT}" "$COMP_LINE" 2>/dev/null); then
        COMPREPLY=()
        while IFS= read -r name; do COMPREPLY+=("${name##*:}"); done <<<"$names"
        return 0
    fi
"#;

const ZSH_HOOK: &str = r#"    local names
    if names=$(${~words[1]} __complete "${words[1,CURRENT-1]} $PREFIX" "$words" 2>/dev/null); then
        compset -P '--*='
        compadd -M 'm:{a-z}={A-Z}' -- ${(f)names} && return 0
    fi
    [[ $PREFIX == [^-]*/* || $PREFIX == /* ]] && _files && return 0
"#;

const FISH_HOOK: &str = r#"
function __fish_kraftlog_names
    set -l program (commandline -opc)[1]
    $program __complete (commandline -pc | string collect) (commandline -p | string collect) 2>/dev/null
end
complete -c kraftlog -f -n '__fish_kraftlog_names >/dev/null' -a '(__fish_kraftlog_names)'
complete -c kraftlog -F -n 'string match -q -- "*/*" (commandline -ct)'

function __fish_kraftlog_is_value_of
    string match -qr -- "--$argv[1]"'[ =][^ ]*$' (commandline -pc)
end
for flag in topic partition type explain
    complete -c kraftlog -l $flag -x -n "__fish_kraftlog_is_value_of $flag" -a '(__fish_kraftlog_names)'
end
"#;

pub fn script(shell: Shell, mut program: Command) -> String {
    // The generator panics on a write error, so it gets a buffer and not the pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, "kraftlog", &mut script);
    let script = String::from_utf8_lossy(&script);
    match shell {
        Shell::Bash => script.replacen(FUNCTION, &format!("{FUNCTION}{BASH_HOOK}"), 1),
        // With two colons, zsh would complete no flag after a SOURCE.
        Shell::Zsh => {
            script.replacen(FUNCTION, &format!("{FUNCTION}{ZSH_HOOK}"), 1).replace("'*::sources", "'*:sources")
        }
        Shell::Fish => format!("{script}{FISH_HOOK}"),
        _ => script.into_owned(),
    }
}

/// Prints what the word at the cursor can become. Without an answer it exits 1, and the script's own rules apply.
pub fn answer_script(lines: &[OsString], program: &Command, console: &mut Console) -> Outcome {
    let line = |index: usize| lines.get(index).map(|line| line.to_string_lossy()).unwrap_or_default();
    let names = names_for(&line(0), &line(1), program).unwrap_or_default();
    if names.is_empty() {
        console.raise_status(FOUND_ERRORS);
    }
    Ok(names.iter().try_for_each(|name| writeln!(console, "{name}"))?)
}

fn names_for(up_to_cursor: &str, whole: &str, program: &Command) -> Option<Vec<String>> {
    let typed = line::unfinished(up_to_cursor);
    let word = typed.word.unwrap_or_default();
    if let Some(words) = words_of_short_form(typed.words.get(1..)?, &word, program) {
        return Some(words);
    }
    let blank = Blank::of(typed.words.get(1..)?, &word, program, Setting::CommandLine)?;
    // The scripts know these, and show their descriptions.
    if !blank.argument.is_positional() && !blank.argument.get_possible_values().is_empty() {
        return None;
    }
    let image = if blank.names_topics() {
        let after_cursor = line::unfinished(whole.strip_prefix(up_to_cursor).unwrap_or_default());
        let earlier = typed.words[1..].iter().cloned().chain([word.clone()]);
        let words: Vec<OsString> = earlier.chain(after_cursor.words).chain(after_cursor.word).map(with_home).collect();
        let (_, words) = find_reader(&words, program, Setting::CommandLine).ok()??;
        let focus = if blank.argument.get_id() == "partition" { Focus::Everything } else { Focus::NoPartitions };
        last_state(sources_among(words.operands, &word), focus)?
    } else {
        Image::default()
    };
    // A log can hold any name, and a shell puts this one on the line as it is. Kafka allows no other letters.
    let is_plain = |name: &String| name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter));
    Some(blank.values(&image).into_iter().filter(is_plain).map(|name| format!("{}{name}", blank.finished)).collect())
}

/// The scripts know only lines that start with a command. This gives the commands and flags for the others.
fn words_of_short_form(before: &[String], word: &str, program: &Command) -> Option<Vec<String>> {
    if before.first().is_some_and(|first| program.find_subcommand(first).is_some()) {
        return None;
    }
    let before: Vec<OsString> = before.iter().map(OsString::from).collect();
    let fitting = |known: Vec<String>| known.into_iter().filter(|name| name.starts_with(word)).collect::<Vec<_>>();
    if word.starts_with("--") && !word.contains('=') {
        let (command, _) = find_reader(&before, program, Setting::CommandLine).ok()??;
        return Some(fitting(
            command.get_arguments().filter_map(|flag| Some(format!("--{}", flag.get_long()?))).collect(),
        ));
    }
    if !before.iter().all(|earlier| Setting::CommandLine.is_source(earlier)) {
        return None;
    }
    let commands = fitting(program.get_subcommands().map(|command| command.get_name().to_owned()).collect());
    let kinds = fitting(kinds(program).map(|kind| kind.get_name().to_owned()).collect());
    // The scripts list the commands with their descriptions.
    if before.is_empty() && (kinds.is_empty() || word.is_empty()) { None } else { Some([commands, kinds].concat()) }
}

/// The shell has not yet expanded the line.
fn with_home(word: String) -> OsString {
    match (word.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest).into(),
        _ => word.into(),
    }
}

/// Only files and folders: pressing Tab must not drain a pipe or call a cluster.
fn sources_among(operands: Vec<OsString>, unfinished: &str) -> Vec<PathBuf> {
    let mut sources: Vec<OsString> =
        operands.into_iter().filter(|word| word != unfinished && Setting::CommandLine.is_source(word)).collect();
    if sources.is_empty() {
        sources.push(std::env::var_os(SOURCE_VARIABLE).unwrap_or_else(|| ".".into()));
    }
    let is_stored = |path: &PathBuf| path.as_os_str() != "-" && (path.is_dir() || path.is_file());
    sources.into_iter().map(PathBuf::from).filter(is_stored).collect()
}

fn last_state(sources: Vec<PathBuf>, focus: Focus) -> Option<Image> {
    if sources.is_empty() {
        return None;
    }
    let read = move || {
        let nodes = crate::source::search(&sources, OpenOptions::default()).ok()?.nodes;
        let (node, _) = crate::copies::choose_node(nodes, None).ok()?;
        Replay::at(&node.log, Offset::MAX, focus).ok().map(Replay::into_image)
    };
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || sender.send(read()).is_ok()).ok()?;
    receiver.recv_timeout(PATIENCE).ok()?
}
