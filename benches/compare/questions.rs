//! `what-if` and `can` against `status`, which replays the same log.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::Command;

use crate::measure::{costs_at_scale, output_of};
use crate::workload::{self, Shape};
use crate::{KRAFTLOG, heading};

const ACLS: usize = 500_000;
const ACLS_PER_TOPIC: usize = 10;
const PRINCIPALS: usize = 5000;

/// Runs a command for which the exit status 1 is an answer. hyperfine would take that for a failure.
const ASK: &str = r#""$@"; [ $? -le 1 ]"#;

pub fn run() -> io::Result<()> {
    workload::make(Shape::Churn(10), Path::new("churn10"))?;
    make_acls(Path::new("acls"))?;
    fs::write("ask.sh", ASK)?;
    heading(&["Question", "Log", "`status`", "The question", "Ratio"]);
    for (question, node, log) in [
        ("what-if", "churn10", "churn 10"),
        ("can User:app-70 describe topic:topic-7", "acls", "500,000 ACLs"),
        ("can User:nobody create topic:topic-7", "acls", "500,000 ACLs"),
    ] {
        let [status, asked] = ["status", question].map(|words| format!("sh ask.sh {KRAFTLOG} {words} {node}"));
        let (status, asked) = costs_at_scale(&status, &asked, 1, None)?;
        let ratio = asked.seconds / status.seconds;
        println!("| `{question}` | {log} | {:.2} s | {:.2} s | {ratio:.2}× |", status.seconds, asked.seconds);
    }
    Ok(())
}

/// Some are for a prefix, some for one host, and some deny.
fn make_acls(node: &Path) -> io::Result<()> {
    if node.join("__cluster_metadata-0").exists() {
        return Ok(());
    }
    eprintln!("writing {}", node.display());
    workload::make_empty(node)?;
    let input = tempfile::NamedTempFile::new()?;
    let mut rows = BufWriter::new(input.as_file());
    writeln!(rows, r#"{{"type":"FeatureLevel","data":{{"name":"metadata.version","featureLevel":14}}}}"#)?;
    for number in 0..ACLS {
        let data = serde_json::json!({
            "resourceType": "TOPIC",
            "resourceName": format!("topic-{}", number / ACLS_PER_TOPIC),
            "patternType": if number % 7 == 0 { "PREFIXED" } else { "LITERAL" },
            "principal": format!("User:app-{}", number % PRINCIPALS),
            "host": if number % 5 == 0 { format!("10.0.0.{}", number % 250) } else { "*".into() },
            "operation": if number % 2 == 0 { "READ" } else { "WRITE" },
            "permissionType": if number % 11 == 0 { "DENY" } else { "ALLOW" },
        });
        writeln!(rows, r#"{{"type":"AccessControlEntry","data":{data}}}"#)?;
    }
    rows.flush()?;
    let mut produce = Command::new(KRAFTLOG);
    produce.arg("produce").arg(node).arg("--input").arg(input.path());
    // In one transaction, the replay would hold all of them twice, and the question would look cheaper than it is.
    output_of(produce.args(["--apply", "--seed", "1", "--batch-records", "100", "--backup-dir", "backups"])).map(drop)
}
