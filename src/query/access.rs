//! Whether a principal may do something, and how sure that is given the files at hand.

use std::collections::BTreeSet;
use std::path::Path;

use super::authorizer::{AUTHORIZER_CLASS, Authorizer, Request, STANDARD_AUTHORIZER, Verdict, covers_resource};
use crate::config::ServerConfig;
use crate::state::Image;

/// Each costs a pass over the ACLs, and a few are enough to show that the host matters.
const HOSTS_TRIED: usize = 8;

pub struct Answer<'a> {
    pub verdict: Verdict<'a>,
    /// The file whose `super.users` and default were used.
    pub config: Option<&'a Path>,
    pub doubts: Vec<Doubt<'a>>,
}

/// Why Kafka may answer otherwise.
pub enum Doubt<'a> {
    NoConfig,
    /// A provider that cannot be read here fills in one of the authorizer's settings.
    UnknownSettings(&'a Path),
    NoAuthorizer(&'a Path),
    OtherAuthorizer(&'a Path, &'a str),
    /// The node of this file gives the opposite answer.
    OtherNode(&'a Path),
    /// No host was given, and from these the answer is the opposite.
    Hosts(Vec<&'a str>),
}

impl<'a> Answer<'a> {
    /// An empty host stands for one that no ACL names.
    pub fn of(request: &Request<'_>, image: &'a Image, configs: impl Iterator<Item = &'a ServerConfig>) -> Self {
        let mut configs: Vec<_> = configs.collect();
        // Clients talk to brokers.
        configs.sort_by_key(|config| !config.is_broker());
        let first = configs.first().copied();
        let known = first.and_then(Authorizer::with_settings_of);
        let mut doubts = Vec::new();
        match first.map(|config| (config.path.as_path(), config.value(AUTHORIZER_CLASS))) {
            None => doubts.push(Doubt::NoConfig),
            Some((path, Ok(None | Some("")))) => doubts.push(Doubt::NoAuthorizer(path)),
            Some((path, Ok(Some(class)))) if class != STANDARD_AUTHORIZER => {
                doubts.push(Doubt::OtherAuthorizer(path, class))
            }
            Some((path, class)) if class.is_err() || known.is_none() => doubts.push(Doubt::UnknownSettings(path)),
            Some(_) => {}
        }
        let authorizer = known.unwrap_or_default();
        let verdict = authorizer.decide(image, request);
        let differs = |other: &Authorizer<'_>, request: &Request<'_>| {
            other.decide(image, request).is_allowed() != verdict.is_allowed()
        };

        let mut tried = vec![authorizer.clone()];
        for config in configs.iter().skip(1) {
            if let Some(other) = Authorizer::of(config).filter(|other| !tried.contains(other)) {
                if differs(&other, request) {
                    doubts.push(Doubt::OtherNode(&config.path));
                }
                tried.push(other);
            }
        }
        if request.host.is_empty() {
            let hosts = hosts_named(request, image).into_iter().take(HOSTS_TRIED);
            let hosts: Vec<&str> = hosts.filter(|host| differs(&authorizer, &Request { host, ..*request })).collect();
            if !hosts.is_empty() {
                doubts.push(Doubt::Hosts(hosts));
            }
        }
        Self { verdict, config: first.map(|config| config.path.as_path()), doubts }
    }
}

/// The hosts in the principal's ACLs on the resource.
fn hosts_named<'a>(request: &Request<'_>, image: &'a Image) -> BTreeSet<&'a str> {
    let for_hosts = image.acls.values().filter(|acl| acl.host != "*" && covers_resource(acl, request));
    for_hosts.filter(|acl| acl.applies_to(request.principal)).map(|acl| &*acl.host).collect()
}
