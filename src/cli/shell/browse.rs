//! The commands that look at one state.

use std::io;

use super::grammar::{Grep, JsonFormat};
use super::mistake::Mistake;
use super::session::Session;
use crate::cli::{Console, Failure, Outcome};
use crate::render::{Format, Presentation};
use crate::shell::{Dialect, Layout, Needle, Node, Path, PathError, Printer, Search};

impl Session {
    pub fn ls(&self, paths: &[String], is_long: bool, console: &mut Console) -> Outcome {
        let mut globs = Vec::new();
        for typed in or_here(paths) {
            if self.check_exists("ls", typed, console)? {
                globs.push(self.directory.glob(typed));
            }
        }
        let layout = match console.width {
            _ if is_long => Layout::Long,
            Some(width) if self.is_on_screen => Layout::Columns { width },
            _ => Layout::OnePerLine,
        };
        Ok(self.printer(&self.look, console).list(&globs, layout)?)
    }

    pub fn cd(&mut self, typed: &str, console: &mut Console) -> Outcome {
        if typed == "-" {
            std::mem::swap(&mut self.directory, &mut self.previous_directory);
            return Ok(());
        }
        if !self.check_exists("cd", typed, console)? {
            return Ok(());
        }
        let (glob, mut directories) = (self.directory.glob(typed), Vec::new());
        self.tree().visit(&glob, &mut |path, node| {
            directories.extend(node.is_directory().then(|| path.clone()));
            Ok(())
        })?;
        // Kafka's shell ends up in the last match.
        if directories.len() > 1 && self.dialect == Dialect::Own {
            let matches = directories.iter().map(Path::to_string).collect();
            return Err(PathError::Ambiguous { glob: glob.to_string(), matches }.into());
        }
        let Some(directory) = directories.pop() else {
            return self.report(
                Mistake::NotDirectory(typed),
                PathError::NotDirectory(glob.to_string()).into(),
                console,
            );
        };
        self.previous_directory = std::mem::replace(&mut self.directory, directory);
        Ok(())
    }

    pub fn cat(&self, paths: &[String], format: Option<JsonFormat>, console: &mut Console) -> Outcome {
        let format = format.map_or(Format::Table, |format| match format {
            JsonFormat::Json => Format::Json,
            JsonFormat::Jsonl => Format::Jsonl,
        });
        let is_kafkas = |path: &Path| path.0.first().is_none_or(|section| section == "image" || section == "local");
        self.for_each_node("cat", paths, format, console, |printer, typed, path, node| {
            if self.dialect == Dialect::Kafka && format == Format::Table && node.is_directory() && is_kafkas(path) {
                return printer.line(&format!("cat: {typed}: Is a directory"));
            }
            printer.cat(node)
        })
    }

    pub fn find(&self, paths: &[String], console: &mut Console) -> Outcome {
        self.for_each_node("find", paths, Format::Table, console, |printer, typed, path, node| match self.dialect {
            Dialect::Own => printer.find(&path.to_string(), node),
            // Even a glob stays as it was typed.
            Dialect::Kafka => printer.find(typed, node),
        })
    }

    pub fn print_tree(&self, paths: &[String], console: &mut Console) -> Outcome {
        self.for_each_node("tree", paths, Format::Table, console, |printer, typed, path, node| {
            let is_one_of_many = paths.len() > 1 || self.directory.glob(typed).has_wildcards();
            if self.dialect == Dialect::Own && is_one_of_many {
                printer.line(&format!("{path}:"))?;
                return printer.tree(node, 1);
            }
            printer.tree(node, 0)
        })
    }

    pub fn grep(&self, grep: &Grep, console: &mut Console) -> Outcome {
        let needle = Needle::new(&grep.pattern, grep.fixed_strings, grep.ignore_case).map_err(|error| {
            Failure::new(format!("the pattern is not valid: {error}"), "-F searches for plain text")
        })?;
        let mut search = Search { needle, paths_only: grep.files_with_matches, found: 0 };
        self.for_each_node("grep", &grep.paths, Format::Table, console, |printer, _, path, node| {
            printer.grep(&mut path.clone(), node, &mut search)
        })?;
        if search.found == 0 {
            console.note(format!("nothing matches '{}'", grep.pattern));
        }
        Ok(())
    }

    /// Calls `print` with each node that the paths name, and with the path as it was typed.
    fn for_each_node(
        &self,
        command: &str,
        paths: &[String],
        format: Format,
        console: &mut Console,
        mut print: impl FnMut(&mut Printer<'_>, &str, &Path, &Node<'_>) -> io::Result<()>,
    ) -> Outcome {
        let look = self.presentation(format, console);
        for typed in or_here(paths) {
            if self.check_exists(command, typed, console)? {
                let mut printer = self.printer(&look, console);
                self.tree()
                    .visit(&self.directory.glob(typed), &mut |path, node| print(&mut printer, typed, path, &node))?;
            }
        }
        Ok(())
    }

    fn check_exists(&self, command: &str, typed: &str, console: &mut Console) -> Outcome<bool> {
        let (tree, glob) = (self.tree(), self.directory.glob(typed));
        if tree.holds(&glob) {
            return Ok(true);
        }
        self.report(Mistake::Missing { command, typed }, tree.missing(&glob).into(), console).map(|()| false)
    }

    fn printer<'p>(&'p self, look: &'p Presentation, console: &'p mut Console) -> Printer<'p> {
        Printer { out: console, tree: self.tree(), look, is_raw: self.dialect == Dialect::Kafka && !self.is_on_screen }
    }
}

fn or_here(paths: &[String]) -> impl Iterator<Item = &str> {
    paths.iter().map(String::as_str).chain(paths.is_empty().then_some("."))
}
