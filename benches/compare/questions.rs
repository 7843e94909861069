//! `what-if` and `can` against `status`, which replays the same log.

use std::io;

use crate::measure::costs_at_scale;
use crate::rows::{Rows, add};
use crate::{Filter, KRAFTLOG, churn, heading, workload};

const ACLS: usize = 500_000;
const ACLS_PER_TOPIC: usize = 10;
const PRINCIPALS: usize = 5000;

pub fn run(filter: Filter<'_>) -> io::Result<()> {
    let churn: fn() -> io::Result<String> = || churn::make(10);
    let acls = || workload::make("acls", |node| workload::produce(node, &[], write_acls));
    heading(&["Question", "Log", "`status`", "The question", "Ratio"]);
    for (question, make, log) in [
        ("what-if", churn, "churn 10"),
        ("can User:app-70 describe topic:topic-7", acls, "500,000 ACLs"),
        ("can User:nobody create topic:topic-7", acls, "500,000 ACLs"),
    ] {
        if !filter.admits(question) {
            continue;
        }
        let node = make()?;
        let [status, asked] = ["status", question].map(|words| format!("{KRAFTLOG} {words} {node}"));
        let (status, asked) = costs_at_scale(&status, &asked, 1, None)?;
        let ratio = asked.seconds / status.seconds;
        println!("| `{question}` | {log} | {:.2} s | {:.2} s | {ratio:.2}× |", status.seconds, asked.seconds);
    }
    Ok(())
}

/// Some are for a prefix, some for one host, and some deny.
fn write_acls(rows: &mut Rows) -> io::Result<()> {
    rows.set_level(14)?;
    for number in 0..ACLS {
        let (topic, principal) = (number / ACLS_PER_TOPIC, number % PRINCIPALS);
        let pattern = if number % 7 == 0 { "PREFIXED" } else { "LITERAL" };
        let host = if number % 5 == 0 { format!("10.0.0.{}", number % 250) } else { "*".into() };
        let operation = if number % 2 == 0 { "READ" } else { "WRITE" };
        let permission = if number % 11 == 0 { "DENY" } else { "ALLOW" };
        let resource = format!(r#""resourceType":"TOPIC","resourceName":"topic-{topic}","patternType":"{pattern}""#);
        let who = format!(r#""principal":"User:app-{principal}","host":"{host}""#);
        let what = format!(r#""operation":"{operation}","permissionType":"{permission}""#);
        add!(rows, "ACCESS_CONTROL_ENTRY_RECORD", "{resource},{who},{what}");
        if number % 100 == 99 {
            rows.end_batch();
        }
    }
    Ok(())
}
