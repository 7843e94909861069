//! Whether a principal may do something, and how sure that is given the files at hand.

use std::collections::BTreeSet;
use std::path::Path;

use super::authorizer::{
    AUTHORIZER_CLASS, Acl, Authorizer, CLUSTER, CLUSTER_NAME, CREATE, Request, STANDARD_AUTHORIZER, Verdict,
    acls_on_resource, covers_operation,
};
use crate::config::ServerConfig;
use crate::record::codes::TOPIC_ACL;
use crate::state::Image;

/// Each costs a pass over the resource's ACLs, and a few are enough to show that the host matters.
const HOSTS_TRIED: usize = 50;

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
    /// The topic's ACLs deny CREATE, but Kafka asks those of the cluster first, which allow it.
    MayCreateAnyTopic,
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
        let on_resource = acls_on_resource(image, request);
        let verdict = authorizer.decide_among(&on_resource, request);
        let differs = |other: &Authorizer<'_>, request: &Request<'_>| {
            other.decide_among(&on_resource, request).is_allowed() != verdict.is_allowed()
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
            let hosts = hosts_named(request, &on_resource).into_iter().take(HOSTS_TRIED);
            let hosts: Vec<&str> = hosts.filter(|host| differs(&authorizer, &Request { host, ..*request })).collect();
            if !hosts.is_empty() {
                doubts.push(Doubt::Hosts(hosts));
            }
        }
        if (request.operation, request.resource_type) == (CREATE, TOPIC_ACL) && !verdict.is_allowed() {
            let on_cluster = Request { resource_type: CLUSTER, resource_name: CLUSTER_NAME, ..*request };
            if authorizer.decide(image, &on_cluster).is_allowed() {
                doubts.push(Doubt::MayCreateAnyTopic);
            }
        }
        Self { verdict, config: first.map(|config| config.path.as_path()), doubts }
    }
}

/// The hosts in the ACLs that would match the request if it came from them.
fn hosts_named<'a>(request: &Request<'_>, on_resource: &[&'a Acl]) -> BTreeSet<&'a str> {
    let matches = |acl: &&&Acl| acl.host != "*" && acl.applies_to(request.principal) && covers_operation(acl, request);
    on_resource.iter().filter(matches).map(|acl| &*acl.host).collect()
}
