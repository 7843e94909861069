//! `docs/findings.md` is what `check --explain` says. `UPDATE_MANUAL=1 cargo test manual` writes it anew.

use std::fmt::Write;
use std::fs;

use serde_json::Value;

use crate::check::codes::explanations;
use crate::support::{ROOT, assert_matches_schema, kraftlog};

const OPENING: &str = "\
<!-- Made from src/check/codes by `UPDATE_MANUAL=1 cargo test manual`. -->
# Findings

Every code that [`check` and `compare`](check.md) report, with its usual severity. `kraftlog check --explain CODE` prints \
the same. `DIR` stands for the node's directory. \"At start\" is what Kafka does on such a directory.
";

fn page(codes: &[Value]) -> Result<String, std::fmt::Error> {
    let (mut index, mut body) = (String::from("\n| Group | Codes |\n|---|---|\n"), String::new());
    for group in codes.chunk_by(|a, b| a["group"] == b["group"]) {
        let text = |code: &Value, key: &str| code[key].as_str().map(str::to_owned).unwrap_or_default();
        let links: Vec<String> = group.iter().map(|code| format!("[{0}](#{0})", text(code, "code"))).collect();
        let slug = text(&group[0], "group");
        let heading = slug[..1].to_uppercase() + &slug[1..].replace('-', " ");
        writeln!(index, "| {heading} | {} |", links.join(", "))?;
        writeln!(body, "\n## {heading}")?;
        for code in group {
            let [name, severity, meaning] = ["code", "severity", "meaning"].map(|key| text(code, key));
            writeln!(body, "\n### {name}\n\n**{}{}.** {meaning}\n", severity[..1].to_uppercase(), &severity[1..])?;
            if let Some(consequence) = code["consequence"].as_str() {
                writeln!(body, "- At start: {consequence}")?;
            }
            writeln!(body, "- Next: {}.", text(code, "hint"))?;
        }
    }
    Ok(format!("{OPENING}{index}{body}"))
}

#[test]
fn the_list_of_findings_is_current() {
    let (path, page) = (format!("{ROOT}/docs/findings.md"), page(&explanations()).unwrap());
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(&path).unwrap() == page, "{path} is stale; run UPDATE_MANUAL=1 cargo test manual");
}

#[test]
fn one_code_is_explained_and_a_wrong_one_corrected() {
    kraftlog("check --explain BAD_CRC").exits(0).prints("bad-crc").prints("It cuts the log there");
    kraftlog("check --explain bad-crk").exits(2).says("did you mean bad-crc?");
    assert_matches_schema("check-explain", &kraftlog("check --explain gap -o json").exits(0).json());
    assert_matches_schema("check-explain", &kraftlog("check --explain -o json").exits(0).json());
}
