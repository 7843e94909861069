//! `timeline`, `why`, `diff` and `report`. The page itself is tested by `tests/browser/run`.

mod answer;
mod losses;
mod made;
mod properties;
mod real;
mod snapshots;
mod story;
mod truth;

use serde_json::Value;

/// Runs a command for its [`lines`].
fn table(arguments: &str, kind: &str, paths: &str) -> Vec<String> {
    lines(&crate::support::kraftlog(&format!("{arguments} -o jsonl")).exits(0).rows(), kind, paths)
}

/// The Markdown that `report` writes.
fn markdown(arguments: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("answer.md");
    let output = crate::support::kraftlog(&format!("report {arguments} --into {}", file.display()));
    assert!(output.status < 2, "{output:?}");
    std::fs::read_to_string(file).unwrap()
}

/// The lines under one heading of that.
#[track_caller]
fn section(arguments: &str, heading: &str) -> String {
    let text = markdown(arguments);
    let (_, rest) = text.split_once(&format!("\n## {heading}\n")).unwrap_or_else(|| panic!("no {heading} in {text}"));
    rest.split("\n## ").next().unwrap().to_owned()
}

#[track_caller]
fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "{words:?} is not in {text}");
}

/// The values at `paths` of each row of a kind. `.key` is short for `details/key`, and null prints as a dash.
fn lines(rows: &[Value], kind: &str, paths: &str) -> Vec<String> {
    let value = |row: &Value, path: &str| match row.pointer(&format!("/{}", path.replace('.', "details/"))) {
        None if path == "name" => format!("{}-{}", row["topic"].as_str().unwrap(), row["partition"]),
        None | Some(Value::Null) => "-".into(),
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
    };
    let line = |row: &Value| paths.split(' ').map(|path| value(row, path)).collect::<Vec<_>>().join(" ");
    rows.iter().filter(|row| row["kind"] == kind).map(line).collect()
}
