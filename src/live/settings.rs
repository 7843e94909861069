//! What a Kafka client properties file says about connecting.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::client_file::{ClientFile, quote};
use super::login::Login;
use super::{LiveError, tls};

pub struct Settings {
    pub(super) tls: Option<Arc<rustls::ClientConfig>>,
    pub(super) login: Option<Login>,
    pub(super) client_id: String,
    /// For resolving, connecting, TLS and the login, together.
    pub(super) setup_timeout: Duration,
    pub(super) request_timeout: Duration,
    /// How long to look for a leader.
    pub(super) patience: Duration,
    /// Once set, every wait ends early.
    pub stop: Arc<AtomicBool>,
}

impl Settings {
    /// `timeout` replaces the file's `default.api.timeout.ms`.
    pub fn new(file: &ClientFile, timeout: Option<Duration>) -> Result<Self, LiveError> {
        const PROTOCOL: &str = "security.protocol";
        let (has_tls, has_sasl) = match file.get(PROTOCOL).unwrap_or("PLAINTEXT").to_uppercase().as_str() {
            "PLAINTEXT" => (false, false),
            "SSL" => (true, false),
            "SASL_PLAINTEXT" => (false, true),
            "SASL_SSL" => (true, true),
            other => {
                return Err(file.invalid(
                    PROTOCOL,
                    format!("is {}", quote(other)),
                    "use PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL",
                ));
            }
        };
        let patience = timeout.map_or_else(|| file.duration("default.api.timeout.ms", 30), Ok)?;
        Ok(Self {
            login: has_sasl.then(|| Login::new(file)).transpose()?,
            tls: has_tls.then(|| tls::configure(file).map(Arc::new)).transpose()?,
            client_id: file.get("client.id").unwrap_or("kraftlog").to_owned(),
            setup_timeout: file.duration("socket.connection.setup.timeout.ms", 10)?.min(patience),
            request_timeout: file.duration("request.timeout.ms", 30)?.min(patience),
            patience,
            stop: Arc::default(),
        })
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}
