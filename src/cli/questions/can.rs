//! `kraftlog can`.

use std::net::IpAddr;

use clap::Args;

use crate::advice::nearest;
use crate::cli::args::{ListOutputArgs, principal};
use crate::cli::failure::FOUND_ERRORS;
use crate::cli::read::state::{Needs, StateArgs};
use crate::cli::{Console, Outcome};
use crate::query::access::{Answer, Doubt};
use crate::query::authorizer::{CLUSTER, CLUSTER_NAME, Request};
use crate::record::codes::{ACL_OPERATION, ACL_RESOURCE, Codes};
use crate::render::{Listing, Presentation, can, entities, write_document};
use crate::source::Node;
use crate::state::{Entity, Focus, Image, Kind};
use crate::words;

/// Say whether a principal may do something, and which ACLs decide it
///
/// It gives the answer that Kafka's StandardAuthorizer would give. The settings super.users and
/// allow.everyone.if.no.acl.found are not in the log. To have them count, give a server.properties as the SOURCE, or a
/// folder or archive that holds one.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog can User:billing read topic:orders /etc/kafka/server.properties
  kraftlog can User:billing read group:invoices bundle.tar.gz --host 10.1.2.3 --at end-2h
  kraftlog can User:CN=broker-1 cluster-action cluster /var/lib/kafka/data

Exit status: 0 if it is allowed, 1 if it is denied or the log is damaged, 2 if the command could not run.")]
pub struct Can {
    #[command(flatten)]
    question: Question,

    #[command(flatten)]
    state: StateArgs,

    #[command(flatten)]
    output: ListOutputArgs,
}

#[derive(Args)]
pub struct Question {
    /// Who asks, such as User:alice
    #[arg(value_parser = principal)]
    principal: String,

    /// What they want to do, such as read, write, describe or alter-configs
    #[arg(value_parser = operation)]
    operation: i8,

    /// What they want to do it to: cluster, topic:NAME, group:NAME, transactional-id:NAME, delegation-token:NAME or
    /// user:NAME
    #[arg(value_parser = resource)]
    resource: (i8, String),

    /// The client's IP address [default: one that no ACL names]
    #[arg(long, value_name = "ADDRESS", value_parser = host)]
    host: Option<String>,
}

impl Can {
    pub fn run(self, console: &mut Console) -> Outcome {
        let look = self.output.presentation(console);
        let (replay, nodes) = self.state.open(Needs { focus: Focus::NoPartitions, election: false }, &look, console)?;
        self.question.print(replay.image(), &nodes, &look, console)
    }
}

impl Question {
    pub fn print(&self, image: &Image, nodes: &[Node], look: &Presentation, console: &mut Console) -> Outcome {
        let request = Request {
            principal: &self.principal,
            host: self.host.as_deref().unwrap_or_default(),
            operation: self.operation,
            resource_type: self.resource.0,
            resource_name: &self.resource.1,
        };
        let answer = Answer::of(&request, image, nodes.iter().filter_map(|node| node.config.as_ref()));
        if look.is_table() {
            let acls = can::acls_shown(&answer.verdict);
            console.answer(&[can::sentence(&request, &answer.verdict)], !acls.is_empty(), look)?;
            let mut listing = Listing::new(&entities::columns(Kind::Acls), look);
            for line in acls.iter().flat_map(|acl| entities::lines(&Entity::Acl(acl), image, &Default::default(), look))
            {
                listing.push(console, Default::default, || line)?;
            }
            listing.finish(console)?;
        } else {
            write_document(console, can::document(&request, &answer), look)?;
        }
        for doubt in &answer.doubts {
            match doubt {
                Doubt::NoConfig => console.note(can::doubt(doubt)),
                _ => console.warn(can::doubt(doubt)),
            }
        }
        if !answer.verdict.is_allowed() {
            console.raise_status(FOUND_ERRORS);
        }
        Ok(())
    }
}

/// Takes `alter-configs`, `ALTER_CONFIGS` and `AlterConfigs` alike. `ANY` and `ALL` stand in filters and ACLs only.
fn code_named(typed: &str, codes: &Codes, what: &str) -> Result<i8, String> {
    let plain = |name: &str| name.replace(['-', '_'], "").to_lowercase();
    let known: Vec<_> = codes.all().filter(|(_, name)| !["ANY", "ALL"].contains(name)).collect();
    if let Some((code, _)) = known.iter().find(|(_, name)| plain(name) == plain(typed)) {
        return Ok(*code as i8);
    }
    let names: Vec<String> = known.iter().map(|(code, _)| codes.typed_name(*code)).collect();
    let guess = nearest(typed, names.iter().map(String::as_str)).map(|name| format!("did you mean {name}? "));
    Err(format!("{}the {what} are {}", guess.unwrap_or_default(), words::join(names, ", ")))
}

fn operation(text: &str) -> Result<i8, String> {
    code_named(text, &ACL_OPERATION, "operations")
}

fn resource(text: &str) -> Result<(i8, String), String> {
    let (kind, name) = text.split_once(':').unwrap_or((text, ""));
    match (code_named(kind, &ACL_RESOURCE, "types of resource, each followed by :NAME,")?, name) {
        (CLUSTER, "" | CLUSTER_NAME) => Ok((CLUSTER, CLUSTER_NAME.into())),
        (CLUSTER, _) => Err("the cluster takes no name; give `cluster`".into()),
        (_, "") => Err(format!("give a name too, as in {kind}:orders")),
        (code, name) => Ok((code, name.into())),
    }
}

/// Kafka compares hosts as text, and Java writes out every group of an IPv6 address.
fn host(text: &str) -> Result<String, &'static str> {
    let address: IpAddr =
        text.trim_matches(['[', ']']).parse().or(Err("give an IP address; Kafka's ACLs never match a host's name"))?;
    Ok(match address.to_canonical() {
        IpAddr::V4(address) => address.to_string(),
        IpAddr::V6(address) => words::join(address.segments().map(|group| format!("{group:x}")), ":"),
    })
}
