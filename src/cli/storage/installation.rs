//! The Kafka installation that this program was put into, in the place of `bin/kafka-storage.sh`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::cli::{Console, Failure, Outcome};
use crate::release::{NEWEST, RELEASES, Release};

/// Where the jars lie, seen from `bin`: in Apache's archives, and in Confluent's.
const JAR_FOLDERS: [&str; 2] = ["libs", "share/java/kafka"];
const MOST_LINKS: usize = 40;

/// A release's first two numbers.
type Line = (u32, u32);

/// The installation's release, with a note that says so. `None` outside an installation.
///
/// `has_choice` says that the user named a level, so that an installation which is unclear does no harm.
pub fn release(has_choice: bool, console: &mut Console) -> Outcome<Option<Release>> {
    let Some((folder, lines)) = names_of_program().iter().find_map(|program| jars_beside(program)) else {
        return Ok(None);
    };
    let folder = folder.display();
    let names: Vec<String> = lines.iter().map(|(major, minor)| format!("{major}.{minor}")).collect();
    let reason = format!("this program runs from a Kafka installation whose jars in {folder} are of");
    if let [name] = &names[..]
        && let Some(release) = Release::named(name)
    {
        console.note(format!("going by Kafka {release}, because {reason} that release"));
        return Ok(Some(release));
    }
    if has_choice {
        return Ok(None);
    }
    let message = format!("cannot choose a release: {reason} Kafka {}", names.join(" and "));
    Err(Failure::new(message, format!("give --release-version, with a release from {} to {NEWEST}", RELEASES[0])))
}

/// The path by which the program was run, and then each that a symbolic link leads to.
fn names_of_program() -> Vec<PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(path_as_run(), follow).take(MOST_LINKS).collect()
}

fn path_as_run() -> Option<PathBuf> {
    let program = PathBuf::from(std::env::args_os().next()?);
    if program.components().count() > 1 {
        return Some(program);
    }
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(&program)).find(|path| path.is_file())
}

/// The folder of Kafka's jars and their releases, if the program lies in an installation's `bin`.
fn jars_beside(program: &Path) -> Option<(PathBuf, BTreeSet<Line>)> {
    let bin = Path::new(".").join(program.parent()?).canonicalize().ok()?;
    let home = bin.parent()?;
    JAR_FOLDERS.iter().map(|name| home.join(name)).find_map(|folder| {
        let names: Vec<String> =
            folder.read_dir().ok()?.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
        // A plug-in may bring a client of another release, so that counts only without the server's jar.
        let lines = ["kafka_", "kafka-clients-"]
            .map(|start| names.iter().filter_map(|name| line_of(name, start)).collect::<BTreeSet<Line>>());
        Some((folder, lines.into_iter().find(|lines| !lines.is_empty())?))
    })
}

/// Reads `kafka_2.13-3.9.1.jar` or `kafka-clients-3.9.1.jar`.
fn line_of(name: &str, start: &str) -> Option<Line> {
    /// Confluent's 7.9 is Kafka 3.9, and its 8.0 is Kafka 4.0.
    const CONFLUENT_LEAD: u32 = 4;
    let mut version = name.strip_prefix(start)?.strip_suffix(".jar")?;
    if start.ends_with('_') {
        let (_scala, rest) = version.split_once('-')?;
        version = rest;
    }
    let mut numbers = version.split('.').map(str::parse::<u32>);
    let (major, minor) = (numbers.next()?.ok()?, numbers.next()?.ok()?);
    let is_confluents = version.split('-').any(|part| part == "ccs" || part == "ce");
    Some((if is_confluents { major.checked_sub(CONFLUENT_LEAD)? } else { major }, minor))
}
