//! Holds the order of the modules, as the table in docs/architecture.md gives it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

/// The modules in the table's first column, lowest first.
fn layers() -> Vec<String> {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| Module")).take_while(|line| line.starts_with('|'));
    let first_cells = table.map(|row| row.split('|').nth(1).unwrap());
    first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(str::to_owned).collect()
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(rust_files(&path));
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            files.push(path);
        }
    }
    files
}

/// Each source file, with the module that it belongs to and its code without comments.
fn sources() -> Vec<(PathBuf, String, String)> {
    let mut sources = Vec::new();
    for path in rust_files(Path::new("src")) {
        let module = Path::new(path.iter().nth(1).unwrap()).file_stem().unwrap().to_str().unwrap().to_owned();
        if module == "lib" || module == "main" {
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let code: Vec<&str> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        sources.push((path, module, code.join("\n")));
    }
    sources
}

/// The modules that follow `crate::`, also inside braces as in `use crate::{log, wire::Offset}`.
fn modules_used(code: &str) -> BTreeSet<String> {
    let single = Regex::new(r"crate::(\w+)").unwrap();
    let list = Regex::new(r"crate::\{([^;]*)\};").unwrap();
    let inner_list = Regex::new(r"\{[^{}]*\}").unwrap();
    let mut used: BTreeSet<String> = single.captures_iter(code).map(|found| found[1].to_owned()).collect();
    for found in list.captures_iter(code) {
        let paths = inner_list.replace_all(&found[1], "");
        used.extend(paths.split(',').map(|path| path.split("::").next().unwrap().trim().to_owned()));
    }
    used
}

#[test]
fn imports_are_found_in_every_spelling() {
    let code = "use crate::{log::{Batch, Log},\n wire};\nfn f() { crate::render::draw() }";
    assert_eq!(Vec::from_iter(modules_used(code)), ["log", "render", "wire"]);
}

#[test]
fn the_table_lists_every_module() {
    let modules: BTreeSet<String> = sources().into_iter().map(|(_, module, _)| module).collect();
    assert_eq!(BTreeSet::from_iter(layers()), modules);
}

#[test]
fn a_module_uses_only_those_before_it() {
    let layers = layers();
    let rank = |module: &str| layers.iter().position(|layer| layer == module);
    let mut faults = Vec::new();
    for (path, module, code) in sources() {
        for used in modules_used(&code) {
            if rank(&used) > rank(&module) {
                faults.push(format!("{} uses {used}", path.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// Fails for each file outside `owners` whose code matches `pattern`. A file's unit tests may do as they like.
fn assert_only_in(owners: &[&str], pattern: &str) {
    let pattern = Regex::new(pattern).unwrap();
    let mut faults = Vec::new();
    for (path, module, code) in sources() {
        if owners.contains(&module.as_str()) || path.ends_with("tests.rs") {
            continue;
        }
        let product = code.split("#[cfg(test)]\nmod tests").next().unwrap();
        if let Some(found) = pattern.find(product) {
            faults.push(format!("{} has {}", path.display(), found.as_str()));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn only_sys_knows_the_platform() {
    assert_only_in(&["sys"], r"rustix::|memmap2::|signal_hook::|os::unix|target_os|/proc/");
}

#[test]
fn only_cli_prints_or_exits() {
    assert_only_in(&["cli"], r"\be?print(ln)?!|process::exit");
    // `sys` hands out the standard streams.
    assert_only_in(&["cli", "sys"], r"io::std(out|err)\(");
}
