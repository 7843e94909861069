//! `timeline`, `why`, `diff` and `report`. The page itself is tested by `tests/browser/run`.

mod made;
mod real;
mod snapshots;
mod story;

use serde_json::Value;

/// Runs a command for its [`lines`].
fn table(arguments: &str, kind: &str, paths: &str) -> Vec<String> {
    lines(&crate::support::kraftlog(&format!("{arguments} -o jsonl")).exits(0).rows(), kind, paths)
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
