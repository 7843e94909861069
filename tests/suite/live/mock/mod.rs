//! A Kafka node on loopback that a test can script.

mod login;
pub mod raft;
mod wire;

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{RootCertStore, ServerConfig, ServerConnection, StreamOwned};

pub use self::login::Account;
use self::login::Login;
use self::raft::Raft;
use self::wire::{In, Out};
use crate::support::fixture;

pub const CLUSTER: &str = "MockClusterIdAAAAAAAAA";
pub const FETCH: i16 = 1;
pub const DESCRIBE_CONFIGS: i16 = 32;
pub const DESCRIBE_QUORUM: i16 = 55;
pub const FETCH_SNAPSHOT: i16 = 59;
pub const DESCRIBE_CLUSTER: i16 = 60;
pub const ADD_VOTER: i16 = 80;
pub const REMOVE_VOTER: i16 = 81;
pub const UNREGISTER: i16 = 94;
const SASL_HANDSHAKE: i16 = 17;
const API_VERSIONS: i16 = 18;
const SASL_AUTHENTICATE: i16 = 36;
const DENIED: i16 = 31;
const NOT_LEADER: i16 = 6;

/// Sees each request's key, the node and the reply's frame. Emptying the frame hangs up.
pub type Hook = Box<dyn FnMut(i16, &mut Node, &mut Vec<u8>) + Send>;

#[derive(Default)]
pub struct Node {
    pub id: i32,
    pub cluster_id: String,
    pub epoch: i32,
    pub leader: Option<i32>,
    /// The id and port of each controller.
    pub controllers: Vec<(i32, u16)>,
    /// The id, log end offset and time of catching up of each voter.
    pub voters: Vec<(i32, i64, i64)>,
    pub observers: Vec<(i32, i64, i64)>,
    pub raft: Raft,
    pub is_broker: bool,
    /// Names the voters by their ports in `controllers`, and not by names that do not resolve.
    pub names_real_ports: bool,
    /// Speaks the versions of Kafka 3.3.
    pub is_old: bool,
    /// Hangs up on every request.
    pub is_dead: bool,
    /// Takes every request, and answers none.
    pub is_frozen: bool,
    pub denied: Vec<i16>,
    /// The error code for a change of membership.
    pub refusal: i16,
    pub tls: Option<Arc<ServerConfig>>,
    pub account: Option<Account>,
    pub hook: Option<Hook>,
    /// The key and body of each request.
    pub requests: Vec<(i16, Vec<u8>)>,
}

pub struct Mock {
    pub port: u16,
    node: Arc<Mutex<Node>>,
}

impl Mock {
    /// Node 1, which leads epoch 7.
    pub fn start(adjust: impl FnOnce(&mut Node)) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let (cluster_id, controllers, voters) = (CLUSTER.into(), vec![(1, port)], vec![(1, 100, 5000)]);
        let mut node = Node { id: 1, cluster_id, epoch: 7, leader: Some(1), controllers, voters, ..Node::default() };
        adjust(&mut node);
        let node = Arc::new(Mutex::new(node));
        let shared = node.clone();
        std::thread::spawn(move || {
            for (socket, node) in listener.incoming().flatten().zip(std::iter::repeat(shared)) {
                std::thread::spawn(move || accept(socket, &node));
            }
        });
        Self { port, node }
    }

    pub fn node(&self) -> MutexGuard<'_, Node> {
        self.node.lock().unwrap()
    }

    pub fn requests(&self, wanted: i16) -> Vec<Vec<u8>> {
        self.node().requests.iter().filter(|(key, _)| *key == wanted).map(|(_, body)| body.clone()).collect()
    }
}

impl std::fmt::Display for Mock {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "127.0.0.1:{}", self.port)
    }
}

/// A listener with the key and certificate in this file of fixtures/tls.
pub fn tls(identity: &str, wants_certificate: bool) -> Option<Arc<ServerConfig>> {
    tls_of_versions(identity, wants_certificate, rustls::ALL_VERSIONS)
}

#[allow(deprecated, reason = "these take the one provider that is built in")]
pub fn tls_of_versions(
    identity: &str,
    wants_certificate: bool,
    versions: &[&'static rustls::SupportedProtocolVersion],
) -> Option<Arc<ServerConfig>> {
    let (path, mut roots) = (fixture("tls").join(identity), RootCertStore::empty());
    roots.add(CertificateDer::from_pem_file(fixture("tls/ca.pem")).unwrap()).unwrap();
    let clients = match wants_certificate {
        true => WebPkiClientVerifier::builder(roots.into()).build().unwrap(),
        false => WebPkiClientVerifier::no_client_auth(),
    };
    let key = rustls::crypto::ring::sign::any_supported_type(&PrivateKeyDer::from_pem_file(&path).unwrap()).unwrap();
    let identity = SingleCertAndKey::from(CertifiedKey::new(vec![CertificateDer::from_pem_file(&path).unwrap()], key));
    let builder = ServerConfig::builder_with_protocol_versions(versions).with_client_cert_verifier(clients);
    Some(builder.with_cert_resolver(Arc::new(identity)).into())
}

fn accept(socket: TcpStream, node: &Mutex<Node>) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let tls = node.lock().unwrap().tls.clone();
    match tls {
        Some(config) => converse(StreamOwned::new(ServerConnection::new(config).unwrap(), socket), node),
        None => converse(socket, node),
    }
}

fn converse(mut stream: impl Read + Write, node: &Mutex<Node>) -> io::Result<()> {
    let mut login = Login::default();
    loop {
        let mut size = [0; 4];
        stream.read_exact(&mut size)?;
        // So Kafka treats a TLS greeting.
        let Some(size) = Some(u32::from_be_bytes(size)).filter(|size| *size < 1 << 20) else { return Ok(()) };
        let mut request = vec![0; size as usize];
        stream.read_exact(&mut request)?;
        if node.lock().unwrap().is_frozen {
            continue;
        }
        match node.lock().unwrap().answer(In(&request), &mut login) {
            frame if frame.is_empty() => return Ok(()),
            frame => stream.write_all(&frame).and_then(|()| stream.flush())?,
        }
    }
}

impl Node {
    fn answer(&mut self, mut request: In<'_>, login: &mut Login) -> Vec<u8> {
        let (key, version, correlation_id, _client) = (request.i16(), request.i16(), request.i32(), request.old_text());
        let needs_no_login = [API_VERSIONS, SASL_HANDSHAKE, SASL_AUTHENTICATE].contains(&key);
        if self.is_dead || self.account.is_some() && !login.is_done && !needs_no_login {
            return Vec::new();
        }
        let mut out = Out::default();
        out.i32(correlation_id);
        if key != SASL_HANDSHAKE {
            request.tags();
        }
        if key != SASL_HANDSHAKE && key != API_VERSIONS {
            out.end();
        }
        self.requests.push((key, request.0.to_vec()));
        assert!(self.versions().contains(&(key, version)) || key == API_VERSIONS, "request {key} at version {version}");
        match key {
            API_VERSIONS => self.api_versions(&mut out),
            SASL_HANDSHAKE => login.handshake(self.account.as_ref(), request, &mut out),
            SASL_AUTHENTICATE => login.authenticate(self.account.as_ref().unwrap(), request, &mut out),
            DESCRIBE_CLUSTER => self.describe_cluster(version, &mut out),
            DESCRIBE_CONFIGS => self.describe_configs(request, &mut out),
            DESCRIBE_QUORUM => self.describe_quorum(version, &mut out),
            FETCH => self.fetch(version, request, &mut out),
            FETCH_SNAPSHOT => self.fetch_snapshot(request, &mut out),
            _ => _ = out.i32(0).i16(self.refuse(key).or(self.misdirected()).unwrap_or(self.refusal)).null().end(),
        }
        let mut frame = [&(out.0.len() as u32).to_be_bytes(), &out.0[..]].concat();
        if let Some(mut hook) = self.hook.take() {
            hook(key, self, &mut frame);
            self.hook = Some(hook);
        }
        frame
    }

    /// The version of each request that the two sides should agree on.
    fn versions(&self) -> Vec<(i16, i16)> {
        let mut versions = vec![(SASL_HANDSHAKE, 1), (SASL_AUTHENTICATE, 2)];
        if self.is_old {
            versions.extend([(FETCH, 13), (FETCH_SNAPSHOT, 0), (DESCRIBE_QUORUM, 1)]);
        } else {
            versions.extend([(FETCH, 17), (FETCH_SNAPSHOT, 1), (DESCRIBE_QUORUM, 2), (DESCRIBE_CLUSTER, 1)]);
            versions.extend([(ADD_VOTER, 0), (REMOVE_VOTER, 0), (UNREGISTER, 0)]);
        }
        if self.is_broker {
            versions.push((DESCRIBE_CONFIGS, 4));
            versions.extend(self.is_old.then_some((DESCRIBE_CLUSTER, 0)));
        }
        versions.retain(|(key, _)| !(self.is_broker && *key == FETCH_SNAPSHOT));
        versions
    }

    fn api_versions(&self, out: &mut Out) {
        let from_the_future = if self.is_old { 0 } else { 5 };
        out.i16(0).count(self.versions().len());
        self.versions().into_iter().for_each(|(key, last)| _ = out.i16(key).i16(0).i16(last + from_the_future).end());
        out.i32(0).end();
    }

    fn refuse(&self, key: i16) -> Option<i16> {
        self.denied.contains(&key).then_some(DENIED)
    }

    fn misdirected(&self) -> Option<i16> {
        (self.leader != Some(self.id)).then_some(NOT_LEADER)
    }

    fn describe_cluster(&self, version: i16, out: &mut Out) {
        let refusal = self.refuse(DESCRIBE_CLUSTER);
        let nodes = if refusal.is_some() { &[][..] } else { &self.controllers };
        let endpoint_type = if version >= 1 { &[2][..] } else { &[] };
        out.i32(0)
            .i16(refusal.unwrap_or(0))
            .null()
            .raw(endpoint_type)
            .bytes(&self.cluster_id)
            .i32(self.leader.unwrap_or(-1));
        write_nodes(out, nodes).i32(0).end();
    }

    /// A broker of a static quorum, which describes only itself.
    fn describe_configs(&self, mut request: In<'_>, out: &mut Out) {
        let name = request.skip(1 + 1).text();
        assert_eq!(name, self.id.to_string());
        let refusal = self.refuse(DESCRIBE_CONFIGS);
        out.i32(0).count(1).i16(refusal.unwrap_or(0)).null().raw([4]).bytes(name).count(refusal.map_or(1, |_| 0));
        if refusal.is_none() {
            let voters: Vec<_> = self.controllers.iter().map(|(id, port)| format!("{id}@127.0.0.1:{port}")).collect();
            out.bytes("controller.quorum.voters").bytes(voters.join(",")).raw([1, 4, 0]).count(0).raw([7]).null().end();
        }
        out.end().end();
    }

    fn describe_quorum(&self, version: i16, out: &mut Out) {
        let message = if version >= 2 { &[0][..] } else { &[] };
        out.i16(self.refuse(DESCRIBE_QUORUM).unwrap_or(0)).raw(message).count(1).bytes("__cluster_metadata").count(1);
        out.i32(0).i16(self.misdirected().unwrap_or(0)).raw(message).i32(self.id).i32(self.epoch).i64(98);
        for replicas in [&self.voters, &self.observers] {
            out.count(replicas.len());
            for &(id, end_offset, time) in replicas {
                let directory = if version >= 2 { &[id as u8; 16][..] } else { &[] };
                out.i32(id).raw(directory).i64(end_offset).i64(time).i64(time).end();
            }
        }
        out.end().end();
        if version >= 2 {
            out.count(self.voters.len());
            for (id, ..) in &self.voters {
                let real = self.controllers.iter().find(|(known, _)| self.names_real_ports && known == id);
                let (host, port) = real.map_or((format!("c{id}.invalid"), 9093), |it| ("127.0.0.1".into(), it.1));
                out.i32(*id).count(1).bytes("CONTROLLER").bytes(host).i16(port as i16).end().end();
            }
        }
        out.end();
    }
}

fn write_nodes<'a>(out: &'a mut Out, nodes: &[(i32, u16)]) -> &'a mut Out {
    out.count(nodes.len());
    nodes.iter().fold(out, |out, (id, port)| out.i32(*id).bytes("127.0.0.1").i32((*port).into()).null().end())
}
