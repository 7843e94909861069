//! Findings about whether a node can log in to the others, and is then allowed to do a node's work.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::context::{Configured, Context, Member};
use super::{AtStart, Code, Finding, Severity, plug_ins, settings};
use crate::config::scram::{ITERATIONS, Mechanism};
use crate::config::{ENABLED_MECHANISMS, Login, Route, ServerConfig, jaas};
use crate::query::authorizer::{Acl, Authorizer, CLUSTER, CLUSTER_ACTION, CLUSTER_NAME, Request, SUPER_USERS, Verdict};
use crate::record::codes::ACL_OPERATION;
use crate::state::Image;
use crate::words;

const NO_REGISTRATION: &str = "the broker cannot register, and exits when that times out";
const NO_REPLICATION: &str = "Kafka starts, but the broker cannot copy messages from the others";

pub fn check(context: &Context<'_>, member: &Member<'_>, findings: &mut Vec<Finding>) {
    let Some(own) = &member.configured else { return };
    findings.extend(malformed_super_user(own.file));
    findings.extend(own.node.jaas_keys(own.file).iter().filter_map(|key| login_module(own.file, key)));
    if let Some(login) = Login::of(own.file, &own.node, Route::ToController) {
        findings.extend(to_controllers(context, own, &login));
    }
    if let Some(login) = Login::of(own.file, &own.node, Route::ToBroker).filter(|_| own.node.is_broker) {
        findings.extend(to_brokers(context, own, &login));
    }
}

fn malformed_super_user(config: &ServerConfig) -> Option<Finding> {
    let user = Authorizer::of(config)?.super_users.into_iter().find(|user| !user.contains(':'))?;
    let message = format!("'{user}' in {SUPER_USERS} is not TYPE:NAME, such as User:{user}");
    Some(settings::finding(config, Code::BadSetting, SUPER_USERS, message).refuses())
}

fn login_module(config: &ServerConfig, key: &str) -> Option<Finding> {
    let Some(text) = config.get(key) else {
        let message = format!("the value of {key} is not in this file, so that login is not checked");
        let hint = "make sure that Kafka's JAAS file or a config provider has the login. Without it, Kafka exits";
        return Some(Finding::new(Code::IndirectSettings, message).file(&config.path).hint(hint));
    };
    let fault = match jaas::parse(text) {
        Ok(entry) => return plug_ins::of_class(config, key, &entry.module),
        Err(fault) => fault,
    };
    let finding = settings::finding(config, Code::BadSetting, key, format!("{key} {fault}"));
    // Java takes any character beyond ASCII for a letter, also a typographic quote.
    Some(if text.is_ascii() { finding.refuses() } else { finding.unsure("Kafka exits, or its logins fail") })
}

/// The first obstacle between a node and the controllers.
fn to_controllers(context: &Context<'_>, own: &Configured<'_>, login: &Login<'_>) -> Option<Finding> {
    if !own.node.is_broker && context.voters == [own.node.node_id] {
        return None;
    }
    let is_server = |it: &&Configured<'_>| own.node.is_broker || it.node.node_id != own.node.node_id;
    let servers: Vec<&Configured<'_>> = context.controllers.iter().filter(is_server).collect();
    if !servers.is_empty() {
        return obstacle_at(context, own, login, &servers);
    }
    // Its own file stands in for theirs, though a broker's does not say whether they ask for a certificate, or which
    // PLAIN users they have.
    if !own.node.is_controller && (login.protocol == "SSL" || login.is_listed_by(own.file) == Some(false)) {
        return None;
    }
    let finding = obstacle_at(context, own, login, &[own])?;
    let message = format!("if the controllers have the same settings, {}", finding.message);
    Some(Finding { message, ..finding }.severity(Severity::Warning))
}

fn obstacle_at(
    context: &Context<'_>,
    own: &Configured<'_>,
    login: &Login<'_>,
    servers: &[&Configured<'_>],
) -> Option<Finding> {
    let obstacle = |server: &&Configured<'_>| {
        other_protocol(login, server)
            .or_else(|| other_mechanism(login, server))
            .or_else(|| refused_login(context, login, server.file))
    };
    let mut obstacles: Vec<Finding> = servers.iter().filter_map(obstacle).collect();
    let is_sure = obstacles.len() == servers.len() && context.has_all_controllers();
    let Some(finding) = obstacles.pop() else { return no_vote(context, own, login, servers) };
    let finding = finding.file(&own.file.path);
    Some(match own.node.is_broker {
        true if is_sure => finding.predict(AtStart::Refuses, NO_REGISTRATION),
        true => finding.unsure(format!("{NO_REGISTRATION}, unless the leading controller has other settings")),
        false => finding.unsure("Kafka starts, but cannot work with the other controllers"),
    })
}

fn to_brokers(context: &Context<'_>, own: &Configured<'_>, login: &Login<'_>) -> Option<Finding> {
    // A sole broker connects to itself only for transactions.
    if context.state()?.brokers.keys().all(|id| *id == own.node.node_id) && login.scram(own.file).is_none() {
        return None;
    }
    let finding = refused_login(context, login, own.file)?;
    Some(finding.file(&own.file.path).starts(NO_REPLICATION))
}

fn other_protocol(login: &Login<'_>, server: &Configured<'_>) -> Option<Finding> {
    // A controller with several listeners may be reached on any of them.
    let listeners = &server.node.listeners;
    let offered: Vec<&str> = listeners.controller_names.iter().filter_map(|name| listeners.protocol_of(name)).collect();
    if offered.contains(&login.protocol) {
        return None;
    }
    let (id, offered) = (server.node.node_id, offered.join(" or "));
    let message =
        format!("it connects to the controllers with {}, but controller {id} listens with {offered}", login.protocol);
    let hint = "give the controller listener the same protocol in every node's listener.security.protocol.map";
    Some(Finding::new(Code::NodeCannotLogIn, message).hint(hint))
}

/// A broker's own file need not list the mechanisms of the controllers' listener.
fn other_mechanism(login: &Login<'_>, server: &Configured<'_>) -> Option<Finding> {
    let (mechanism, offered) = (login.mechanism?, server.file.mechanisms(login.listener)?);
    if offered.contains(&mechanism) || !server.file.binds(login.listener) {
        return None;
    }
    let (id, key) = (server.node.node_id, server.file.key_for_listener(login.listener, ENABLED_MECHANISMS));
    let message = format!("it logs in to the controllers with {mechanism}, which {key} lacks on controller {id}");
    let hint = format!("set sasl.mechanism.controller.protocol to one of: {}", offered.join(", "));
    Some(Finding::new(Code::NodeCannotLogIn, message).hint(hint))
}

fn refused_login(context: &Context<'_>, login: &Login<'_>, server: &ServerConfig) -> Option<Finding> {
    unlisted_user(login, server)
        .or_else(|| unknown_user(context, login, server))
        .or_else(|| locked_out(context, login, server))
}

fn unlisted_user(login: &Login<'_>, server: &ServerConfig) -> Option<Finding> {
    if login.is_listed_by(server)? {
        return None;
    }
    let (name, key, path) = (login.option("username")?, login.jaas_key()?, server.path.display());
    let message = format!(
        "it logs in to the listener {} as '{name}' with PLAIN, but {path} has no such user with that password",
        login.listener
    );
    let hint = format!("in {key}, give password here and user_{name} in {path} the same value");
    Some(Finding::new(Code::NodeCannotLogIn, message).hint(hint))
}

fn unknown_user(context: &Context<'_>, login: &Login<'_>, server: &ServerConfig) -> Option<Finding> {
    let (mechanism, name) = (login.scram(server)?, login.option("username")?);
    let fault = match context.state()?.users.get(&(name.clone(), mechanism as i8)) {
        None => "the metadata has no such user",
        Some(user) if is_other_password(mechanism, &login.option("password")?, user)? => {
            "the metadata has another password"
        }
        Some(_) => return None,
    };
    let mechanism = mechanism.name();
    let message = format!("it logs in to the listener {} as '{name}' with {mechanism}, but {fault}", login.listener);
    let row =
        json!({"type": "UserScramCredential", "data": {"name": name, "mechanism": mechanism, "password": "PASSWORD"}});
    let hint = format!(
        "correct the login in the file; or put its password in place of PASSWORD and, {}",
        context.commands.offline_edit([row])
    );
    Some(Finding::new(Code::NodeCannotLogIn, message).hint(hint))
}

/// `None` for a count of iterations that Kafka would not store, which could hold us for hours.
fn is_other_password(
    mechanism: Mechanism,
    password: &str,
    user: &crate::record::metadata::UserScramCredential<'_>,
) -> Option<bool> {
    let iterations = u32::try_from(user.iterations).ok().filter(|count| ITERATIONS.contains(count))?;
    let salted = mechanism.salted_password(password.as_bytes(), &user.salt.0, iterations);
    Some(mechanism.stored_key(&salted) != *user.stored_key.0)
}

/// Fetching, voting, registering and heartbeats all take the operation `CLUSTER_ACTION`.
fn locked_out(context: &Context<'_>, login: &Login<'_>, server: &ServerConfig) -> Option<Finding> {
    let (authorizer, principal, image) = (Authorizer::of(server)?, login.principal(server)?, context.state()?);
    let decide = |host| {
        let (operation, resource_type) = (CLUSTER_ACTION, CLUSTER);
        authorizer.decide(
            image,
            &Request { principal: &principal, host, operation, resource_type, resource_name: CLUSTER_NAME },
        )
    };
    // We do not know the address that it connects from, so it is locked out only if every one is.
    if named_hosts(image).any(|host| decide(host).is_allowed()) {
        return None;
    }
    let verdict = decide("");
    let reason = match &verdict {
        Verdict::Denied(acls) => {
            format!("an ACL denies {} to {} on the cluster", ACL_OPERATION.name(acls[0].operation), acls[0].principal)
        }
        Verdict::NoMatch(acls) if authorizer.allows_everyone => format!(
            "the cluster has {} for others, so allow.everyone.if.no.acl.found does not apply",
            words::count(acls.len(), "ACL")
        ),
        Verdict::NoMatch(_) | Verdict::NoAcls { is_allowed: false } => "no ACL allows it CLUSTER_ACTION".into(),
        _ => return None,
    };
    let message = format!(
        "it connects to the listener {} as {principal}, who is not in {SUPER_USERS}, and {reason}",
        login.listener
    );
    let (what, rows) = acl_edit(&verdict, &principal);
    let hint = format!(
        "{}. Or {what}: {}",
        add_super_users(context, server, &authorizer, &principal),
        context.commands.offline_edit(rows)
    );
    Some(Finding::new(Code::NodeLockedOut, message).hint(hint))
}

/// What changes a verdict that denies, in words and as rows for `produce`.
fn acl_edit(verdict: &Verdict<'_>, principal: &str) -> (&'static str, Vec<Value>) {
    if let Verdict::Denied(acls) = verdict {
        let removal = |acl: &&Acl| json!({"type": "RemoveAccessControlEntry", "data": {"id": acl.id.to_string()}});
        return ("remove what denies it, and check again", acls.iter().map(removal).collect());
    }
    let data = json!({"resourceType": "CLUSTER", "resourceName": CLUSTER_NAME, "principal": principal, "operation": "CLUSTER_ACTION"});
    ("allow it just that operation", vec![json!({"type": "AccessControlEntry", "data": data})])
}

/// A controller loads its ACLs only once there is a leader, so only a super user's vote can make one.
fn no_vote(
    context: &Context<'_>,
    own: &Configured<'_>,
    login: &Login<'_>,
    servers: &[&Configured<'_>],
) -> Option<Finding> {
    if context.voters.len() < 2 || !context.voters.contains(&own.node.node_id) {
        return None;
    }
    let (server, authorizer, principal) = servers.iter().find_map(|server| {
        let (authorizer, principal) = (Authorizer::of(server.file)?, login.principal(server.file)?);
        (!authorizer.super_users.contains(&&*principal)).then_some((server.file, authorizer, principal))
    })?;
    let message = format!("it connects to the other controllers as {principal}, who is not in their {SUPER_USERS}");
    let finding = Finding::new(Code::NodeLockedOut, message).file(&own.file.path).hint(add_super_users(
        context,
        server,
        &authorizer,
        &principal,
    ));
    Some(finding.unsure("it can join a leader that runs; once all controllers have stopped, they cannot elect one"))
}

fn named_hosts(image: &Image) -> impl Iterator<Item = &str> {
    let on_cluster = image.acls.values().filter(|acl| acl.resource_type == CLUSTER && acl.host != "*");
    on_cluster.map(|acl| acl.host.split_once('/').map_or(&*acl.host, |(network, _)| network))
}

/// The list has every name under which a node connects, so that the hints of all findings agree.
fn add_super_users(
    context: &Context<'_>,
    server: &ServerConfig,
    authorizer: &Authorizer<'_>,
    principal: &str,
) -> String {
    let mut needed = BTreeSet::from([principal.to_owned()]);
    for own in context.surveys.iter().filter_map(Configured::of) {
        let routes = [Route::ToController].into_iter().chain(own.node.is_broker.then_some(Route::ToBroker));
        needed.extend(routes.filter_map(|route| Login::of(own.file, &own.node, route)?.principal(server)));
    }
    let listed = words::join(&authorizer.super_users, ";").replace(",User:", ";User:");
    let others = listed.split(';').filter(|user| !user.is_empty() && !needed.contains(*user));
    let users = words::join(others.chain(needed.iter().map(String::as_str)), ";");
    let caution = if authorizer.super_users.iter().any(|user| user.contains(",User:")) {
        "; a semicolon parts the users, not a comma"
    } else if needed.contains("User:ANONYMOUS") {
        ". That gives all rights to anyone who reaches a listener without a login"
    } else {
        ""
    };
    format!("set {SUPER_USERS}={users} on every node{caution}")
}
