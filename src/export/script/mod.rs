//! A shell script of calls to Kafka's own tools.
//!
//! The script passes its arguments on to each tool, so it holds no address and no login.

mod acls;
mod configs;
mod topics;

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::remarks::Remarks;
use super::{Changes, comment};
use crate::advice::CommandLine;
use crate::wire::NodeId;
use crate::words;

const USAGE: &str = r#"
set -e
if [ "$#" -eq 0 ]; then
  echo "usage: bash $0 --bootstrap-server HOST:PORT [--command-config client.properties]" >&2
  exit 2
fi
"#;

/// Another shell would take `$'a\x20'` for other text, and go on.
const NEEDS_BASH: &str = r#"if [ $'\x41' != A ]; then
  echo "run this script with bash" >&2
  exit 2
fi
"#;

const NEEDS_UTF_8: &str = "# Java reads its arguments in the encoding of the locale.\nexport LC_ALL=C.UTF-8\n";

/// `title` says which states the script is about. Without `places_replicas`, Kafka chooses a new topic's brokers.
pub fn write(changes: &Changes<'_>, title: &str, places_replicas: bool, out: &mut dyn Write) -> io::Result<Remarks> {
    let mut script = Script {
        changes,
        places_replicas,
        body: String::new(),
        heading: None,
        remarks: changes.remarks.clone(),
        brokers: BTreeSet::new(),
        is_ascii: true,
    };
    script.topics();
    script.configs();
    script.quotas();
    script.logins();
    script.moves();
    // An ACL can lock out whoever runs the script.
    script.acls();
    script.held_configs();
    script.deletions();

    let usage = "Read it, put Kafka's bin folder on the PATH, and run it as a super user of the cluster. It stops at \
                 the first error. It does not restore messages, the offsets of consumer groups, or which broker leads.";
    write!(out, "#!/usr/bin/env bash\n{}{}", comment(title), comment(usage))?;
    if !script.brokers.is_empty() {
        write!(out, "{}", comment(&format!("It needs these brokers: {}.", words::join(&script.brokers, ", "))))?;
    }
    write!(out, "{}{USAGE}", script.remarks.as_comments())?;
    if script.body.contains("$'") {
        write!(out, "{NEEDS_BASH}")?;
    }
    if !script.is_ascii {
        write!(out, "{NEEDS_UTF_8}")?;
    }
    write!(out, "{}", script.body)?;
    Ok(script.remarks)
}

struct Script<'c, 'a> {
    changes: &'c Changes<'a>,
    places_replicas: bool,
    body: String,
    /// Of a section that has no line yet.
    heading: Option<&'static str>,
    remarks: Remarks,
    /// Those that the calls name.
    brokers: BTreeSet<NodeId>,
    /// Whether all arguments are.
    is_ascii: bool,
}

impl Script<'_, '_> {
    fn begin(&mut self, heading: &'static str) {
        self.heading = Some(heading);
    }

    fn push(&mut self, lines: &str) {
        if let Some(heading) = self.heading.take() {
            self.body += "\n";
            self.body += &comment(heading);
        }
        self.body += lines;
    }

    fn call(&mut self, command: &CommandLine) {
        self.is_ascii &= command.is_ascii();
        self.push(&format!("{command}\n"));
    }

    /// For a flag that names a file. No line of `content` may be `END`.
    fn call_with_file(&mut self, command: CommandLine, flag: &'static str, content: &str) {
        self.call(&command.fixed(flag).fixed("/dev/stdin <<'END'"));
        self.push(&format!("{content}END\n"));
    }

    /// For a call that the user must decide on.
    fn suggest(&mut self, command: &CommandLine) {
        self.push(&format!("# {command}\n"));
    }
}

fn tool(name: &str) -> CommandLine {
    CommandLine::new(name).fixed(r#""$@""#)
}

/// Whether the text reaches Kafka as it is, through a tool that trims its arguments as Java does.
fn survives_trimming(text: &str) -> bool {
    fits_an_argument(text) && text.trim_matches(|character| character <= ' ') == text
}

fn fits_an_argument(text: &str) -> bool {
    !text.is_empty() && !text.contains('\0')
}
