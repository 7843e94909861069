//! One conversation with one node: framing, version negotiation and the login.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use kafka_protocol::messages::{ApiVersionsRequest, RequestHeader};
use kafka_protocol::protocol::Encodable;

use super::api::{self, Api};
use super::error::Trouble;
use super::replies::{self, Reply};
use super::sasl::{self, Channel};
use super::socket::Stream;
use super::{Address, Settings};
use crate::record::field::{Field, Layout};
use crate::wire::{Fault, Reader};
use crate::words;

/// A leader holds a follower's request for half a second at most. One that takes this long is given up on.
const PROMPT_REPLY: Duration = Duration::from_secs(3);

/// The kind of listener.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Broker,
    Controller,
}

pub struct Connection {
    pub address: Address,
    /// Tells it from every other connection of this process.
    pub serial: u64,
    pub settings: Arc<Settings>,
    stream: Stream,
    apis: Vec<replies::ApiRange<'static>>,
    requests_sent: i32,
    expects_prompt_reply: bool,
}

impl Connection {
    pub fn open(address: &Address, role: Role, settings: &Arc<Settings>) -> Result<Self, Trouble> {
        let mut connection = Self::greet(address, settings)?;
        match (role, connection.role()) {
            (Role::Controller, Role::Broker) => return Err(Trouble::IsBroker),
            (Role::Broker, Role::Controller) => return Err(Trouble::IsController),
            _ => {}
        }
        let Some(login) = &settings.login else { return Ok(connection) };
        match (login.perform(&mut connection), &login.as_kafka_reads_it) {
            (Err(Trouble::BadLogin { .. }), Some(other)) => {
                connection = Self::greet(address, settings)?;
                other.perform(&mut connection)?;
            }
            (outcome, _) => outcome?,
        }
        Ok(connection)
    }

    pub fn role(&self) -> Role {
        // No broker listener serves snapshots, not even on a combined node.
        if self.apis.iter().any(|range| range.key == api::FETCH_SNAPSHOT.key) { Role::Controller } else { Role::Broker }
    }

    /// The newest version that both sides speak.
    pub fn version(&self, api: &Api) -> Result<i16, Trouble> {
        let theirs = self.apis.iter().find(|range| range.key == api.key);
        let is_shared =
            |version: &i16| theirs.is_some_and(|range| (range.min_version..=range.max_version).contains(version));
        api.versions.clone().rfind(is_shared).ok_or(Trouble::Unsupported(api.name))
    }

    /// The next reply must begin within seconds, though a long one may take the usual time to arrive.
    pub fn expect_prompt_reply(&mut self) {
        self.expects_prompt_reply = true;
    }

    pub fn call(&mut self, api: &Api, request: &impl Encodable) -> Result<Reply, Trouble> {
        let allowed = self.settings.request_timeout;
        self.stream.allow(if self.expects_prompt_reply { allowed.min(PROMPT_REPLY) } else { allowed });
        // Only the greeting has been sent, so there was no login. A SASL listener just hangs up on that.
        let may_need_login = self.requests_sent == 1;
        self.call_during_setup(api, request).map_err(|trouble| match trouble {
            Trouble::Closed if may_need_login => {
                let offered = Self::greet(&self.address, &self.settings).ok().and_then(sasl::offered_mechanisms);
                offered.map_or(Trouble::Closed, |offered| Trouble::WantsSasl { offered })
            }
            other => other,
        })
    }

    fn greet(address: &Address, settings: &Arc<Settings>) -> Result<Self, Trouble> {
        let stream = Stream::open(address, settings)?;
        let (address, settings) = (address.clone(), settings.clone());
        static OPENED: AtomicU64 = AtomicU64::new(0);
        let serial = OPENED.fetch_add(1, Ordering::Relaxed);
        let mut connection =
            Self { address, serial, settings, stream, apis: Vec::new(), requests_sent: 0, expects_prompt_reply: false };
        let request = ApiVersionsRequest::default()
            .with_client_software_name(api::text("kraftlog"))
            .with_client_software_version(api::text(env!("CARGO_PKG_VERSION")));
        let reply = match connection.exchange(&api::API_VERSIONS, *api::API_VERSIONS.versions.end(), &request) {
            // In TLS 1.3 our side of the handshake ends before the server has judged our certificate.
            Err(Trouble::Closed) if connection.settings.tls.is_some() => Err(Trouble::RejectsCertificate),
            Err(Trouble::BadReply(_)) => Err(Trouble::NotKafka),
            reply => reply,
        }?;
        // A node that lacks this version answers in the layout of version 0, where only the error code is the same.
        if !reply.body().starts_with(&[0, 0]) {
            return Err(Trouble::Unsupported(api::API_VERSIONS.name));
        }
        connection.apis = reply.decode::<replies::ApiVersions>()?.apis.into_owned();
        Ok(connection)
    }

    fn exchange(&mut self, api: &Api, version: i16, request: &impl Encodable) -> Result<Reply, Trouble> {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        let header = RequestHeader::default()
            .with_request_api_key(api.key)
            .with_request_api_version(version)
            .with_correlation_id(self.requests_sent)
            .with_client_id(Some(api::text(&self.settings.client_id)));
        let mut frame = zeroize::Zeroizing::new(vec![0; 4]);
        let encoded = header.encode(&mut *frame, if api.is_flexible() { 2 } else { 1 });
        encoded.and_then(|()| request.encode(&mut *frame, version)).map_err(|_| Trouble::Unsupported(api.name))?;
        let size = frame.len() as u32 - 4;
        frame[..4].copy_from_slice(&size.to_be_bytes());
        self.stream.send(&frame)?;

        let frame = self.receive_frame(api)?;
        let mut reader = Reader::new(&frame);
        if reader.i32() != Ok(self.requests_sent) {
            return Err(Trouble::BadReply("it answers another request".into()));
        }
        if api.is_flexible() && api.key != api::API_VERSIONS.key {
            skip_tags(&mut reader).map_err(|fault| Trouble::BadReply(format!("in its header, {fault}")))?;
        }
        let (body_start, layout) = (frame.len() - reader.rest().len(), Layout { version, flexible: api.is_flexible() });
        Ok(Reply { frame, body_start, layout })
    }

    fn receive_frame(&mut self, api: &Api) -> Result<Vec<u8>, Trouble> {
        let prefix = self.stream.receive(4)?;
        if std::mem::take(&mut self.expects_prompt_reply) {
            self.stream.allow(self.settings.request_timeout);
        }
        let size = prefix.iter().fold(0, |size, byte| size << 8 | usize::from(*byte));
        match prefix[..] {
            // The start of a TLS alert or handshake.
            [0x15 | 0x16, 3, ..] if self.requests_sent == 1 && self.settings.tls.is_none() => Err(Trouble::WantsTls),
            _ if size > api.reply_limit_bytes => {
                let (size, limit) = (words::size(size as u64), words::limit(api.reply_limit_bytes as u64));
                Err(Trouble::BadReply(format!("it claims {size}, and the limit for {} is {limit}", api.name)))
            }
            _ => self.stream.receive(size),
        }
    }
}

impl Channel for Connection {
    /// Leaves the deadline as it is.
    fn call_during_setup(&mut self, api: &Api, request: &impl Encodable) -> Result<Reply, Trouble> {
        self.exchange(api, self.version(api)?, request)
    }
}

fn skip_tags(reader: &mut Reader<'_>) -> Result<(), Fault> {
    for _ in 0..reader.unsigned_varint()? {
        let (_tag, size) = (reader.unsigned_varint()?, reader.unsigned_varint()?);
        reader.take(size as usize)?;
    }
    Ok(())
}
