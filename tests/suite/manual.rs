//! The man pages, the completions and the documented examples are those of this build.
//!
//! `UPDATE_MANUAL=1 cargo test manual` writes `man/` and `completions/` anew.
#![cfg(feature = "network")]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{BINARY, Output, ROOT, kraftlog};
use tempfile::TempDir;

fn files_in(folder: &Path) -> BTreeMap<String, String> {
    let entries = folder.read_dir().into_iter().flatten().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().display().to_string(), fs::read_to_string(entry.path()).unwrap())).collect()
}

fn man_pages() -> BTreeMap<String, String> {
    let folder = TempDir::new().unwrap();
    kraftlog(&format!("man --into {}", folder.path().display())).exits(0);
    files_in(folder.path())
}

fn assert_current(folder: &str, generated: BTreeMap<String, String>) {
    let folder = Path::new(ROOT).join(folder);
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder).unwrap();
        generated.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    }
    assert!(files_in(&folder) == generated, "{folder:?} is stale; run UPDATE_MANUAL=1 cargo test manual");
}

#[test]
fn the_man_pages_are_current() {
    assert_current("man", man_pages());
}

#[test]
fn the_completions_are_current() {
    let scripts = [("bash", "kraftlog.bash"), ("zsh", "_kraftlog"), ("fish", "kraftlog.fish")];
    let generate =
        |(shell, file): (&str, &str)| (file.into(), kraftlog(&format!("completions {shell}")).exits(0).stdout);
    assert_current("completions", scripts.map(generate).into());
}

#[test]
fn every_command_has_examples() {
    let pages = man_pages();
    let lacking: Vec<_> = pages.iter().filter(|(_, page)| !page.contains("Examples:")).map(|(name, _)| name).collect();
    assert!(pages.len() > 20 && lacking.is_empty(), "{lacking:?}");
}

#[test]
fn links_run_the_tools_that_they_are_named_after() {
    let folder = TempDir::new().unwrap();
    let link = || kraftlog(&format!("link --into {}", folder.path().display()));
    assert_eq!((link().exits(0).stdout.lines().count(), &*link().exits(0).stdout), (8, ""));
    for tool in ["dump-log", "metadata-shell", "storage", "metadata-quorum"] {
        let by_link = Output::of(Command::new(folder.path().join(format!("kafka-{tool}.sh"))).arg("--help"));
        by_link.exits(0).prints(&format!("Usage: kraftlog {tool}"));
    }
    let real = folder.path().join("kafka-storage.sh");
    fs::remove_file(&real).and_then(|()| fs::write(&real, "Kafka's own")).unwrap();
    link().exits(2).says("kafka-storage.sh exists");
    assert_eq!(fs::read_to_string(real).unwrap(), "Kafka's own");
}

#[test]
fn writing_the_man_pages_again_names_only_those_that_differ() {
    let folder = TempDir::new().unwrap();
    let man = || kraftlog(&format!("man --into {}", folder.path().display()));
    man().exits(0);
    assert_eq!(man().exits(0).stdout, "");
    let older = ["kraftlog-show.1", "kraftlog.1"].map(|name| folder.path().join(name));
    older.iter().for_each(|page| fs::write(page, "older").unwrap());
    man().exits(2).says("and repeat: kraftlog-show.1 kraftlog.1\n");
    assert_eq!(fs::read_to_string(&older[0]).unwrap(), "older");
    older.iter().for_each(|page| fs::remove_file(page).unwrap());
    assert_eq!(man().exits(0).stdout.lines().count(), 2);
}

fn pages() -> Vec<PathBuf> {
    let docs = Path::new(ROOT).join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|kind| kind == "md"))
        .chain([Path::new(ROOT).join("README.md")])
        .collect()
}

/// The commands of a page's `console` blocks, each with the lines shown after it.
fn examples(page: &str) -> Vec<(String, Vec<&str>)> {
    let mut examples: Vec<(String, Vec<&str>)> = Vec::new();
    for line in page.split("```console\n").skip(1).flat_map(|block| block.split("```").next().unwrap().lines()) {
        match (line.strip_prefix("$ "), examples.last_mut()) {
            (Some(command), _) => examples.push((command.into(), Vec::new())),
            (None, Some((command, shown))) if shown.is_empty() && command.ends_with(['\\', '|']) => {
                *command += &format!("\n{line}");
            }
            (None, last) => last.expect("a console block starts with a command").1.push(line),
        }
    }
    examples
}

/// A line `...` stands for any lines, and `...` or `…` within a line for any text.
fn pattern(shown: &[&str]) -> regex_lite::Regex {
    let line = |line: &&str| match line.trim() {
        "..." => "(?:.*\n)*".into(),
        _ => {
            let parts: Vec<_> = line.trim_end().replace('…', "...").split("...").map(regex_lite::escape).collect();
            parts.join(".*") + " *\n"
        }
    };
    regex_lite::Regex::new(&format!("^{}\\s*$", shown.iter().map(line).collect::<String>())).unwrap()
}

#[test]
fn the_documented_examples_print_what_is_shown() {
    Command::new("jq").arg("--version").output().expect("the documented examples use jq, so install it");
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let (mut count, mut failures) = (0, String::new());
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let (folder, examples) = (TempDir::new().unwrap(), examples(&text));
        if !examples.is_empty() {
            crate::support::copy(&crate::support::fixture(""), &folder.path().join("fixtures"));
        }
        for (line, shown) in &examples {
            let mut shell = Command::new("sh");
            shell.args(["-c", &format!("exec 2>&1\n{line}")]).current_dir(&folder).env_remove("KRAFTLOG_SOURCE");
            let printed = Output::of(shell.envs([("PATH", &*path), ("COLUMNS", "100"), ("NO_COLOR", "1")])).stdout;
            if !pattern(shown).is_match(&printed) {
                failures += &format!("\n{}\n$ {line}\n{printed}", page.display());
            }
            count += 1;
        }
    }
    assert!(count > 10 && failures.is_empty(), "{count} examples; these print something else:\n{failures}");
}

#[test]
fn links_between_pages_lead_somewhere_in_the_packaged_crate() {
    let manifest = fs::read_to_string(Path::new(ROOT).join("Cargo.toml")).unwrap();
    let included = manifest.lines().find_map(|line| line.strip_prefix("include = ")).unwrap();
    let root = Path::new(ROOT).canonicalize().unwrap();
    let included: Vec<String> = serde_json::from_str(included).unwrap();
    let mut broken = Vec::new();
    let link = regex_lite::Regex::new(r"\]\(([^)#:]*)(?:#([^)]+))?\)").unwrap();
    for page in pages() {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let is_packaged = |path: PathBuf| included.iter().any(|top| path.starts_with(root.join(&top[1..])));
            let target = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let has_heading =
                |anchor: &str| fs::read_to_string(&target).unwrap().lines().any(|line| is_at(line, anchor));
            if !target.canonicalize().is_ok_and(is_packaged) || found.get(2).is_some_and(|it| !has_heading(it.as_str()))
            {
                broken.push(format!("{}: {}", page.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

/// Whether the line is the heading that GitHub gives this anchor.
fn is_at(line: &str, anchor: &str) -> bool {
    let title = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    line.starts_with('#') && title.chars().filter(|it| it.is_alphanumeric() || "-_".contains(*it)).eq(anchor.chars())
}
