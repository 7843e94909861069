//! Who to log in as, by a client file's `sasl.*` properties.

use zeroize::Zeroizing;

use super::LiveError;
use super::client_file::{ClientFile, quote};
use crate::config::{jaas, scram};

const MECHANISM: &str = "sasl.mechanism";
const JAAS: &str = "sasl.jaas.config";
const SUPPORTED: &str = "use a listener with PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or mutual TLS";
const JAAS_FORM: &str = "write sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \
                         username=\"NAME\" password=\"SECRET\";";

pub struct Login {
    /// `None` for PLAIN.
    pub scram: Option<scram::Mechanism>,
    pub user: String,
    pub password: Zeroizing<String>,
    /// Whether the user and password are a delegation token's id and HMAC.
    pub is_token: bool,
    /// Kafka reads a UTF-8 file as Latin-1, so a password that works with its tools may be the misread one.
    pub as_kafka_reads_it: Option<Box<Self>>,
}

impl Login {
    pub fn new(file: &ClientFile) -> Result<Self, LiveError> {
        let refuse = |problem: &str| Err(file.invalid(MECHANISM, problem, SUPPORTED));
        let scram = match file.get(MECHANISM).map(str::to_uppercase).as_deref() {
            Some("PLAIN") => None,
            Some(name) if let Some(mechanism) = scram::Mechanism::from_name(name) => Some(mechanism),
            None => {
                let problem = "is not set, which means Kerberos (GSSAPI), and kraftlog does not support that";
                return Err(file.invalid(MECHANISM, problem, "set it to PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512"));
            }
            Some("GSSAPI") => return refuse("is GSSAPI, and kraftlog does not support Kerberos"),
            Some("OAUTHBEARER") => return refuse("is OAUTHBEARER, and kraftlog does not support OAuth"),
            Some(other) => {
                return refuse(&format!("is {}, which kraftlog does not support", quote(other)));
            }
        };
        let text = file.get(JAAS).ok_or_else(|| file.invalid(JAAS, "is not set", JAAS_FORM))?;
        let read = |text: &str| Self::from_jaas(text, scram).map_err(|problem| file.invalid(JAAS, problem, JAAS_FORM));
        let is_misread = file.0.properties.property(JAAS).is_some_and(|property| property.misread.is_some());
        let misread = is_misread.then(|| text.bytes().map(char::from).collect::<String>());
        Ok(Self { as_kafka_reads_it: misread.and_then(|text| read(&text).ok()).map(Box::new), ..read(text)? })
    }

    fn from_jaas(text: &str, scram: Option<scram::Mechanism>) -> Result<Self, &'static str> {
        let mut entry = jaas::parse(text)?;
        match entry.module.rsplit('.').next() {
            Some("Krb5LoginModule") => return Err("is for Kerberos, which kraftlog does not support"),
            Some("OAuthBearerLoginModule") => return Err("is for OAuth, which kraftlog does not support"),
            _ => {}
        }
        Ok(Self {
            scram,
            user: entry.options.remove("username").ok_or("has no username")?,
            password: entry.options.remove("password").ok_or("has no password")?.into(),
            is_token: entry.options.get("tokenauth").is_some_and(|flag| flag.eq_ignore_ascii_case("true")),
            as_kafka_reads_it: None,
        })
    }

    pub fn mechanism(&self) -> &'static str {
        self.scram.map_or("PLAIN", scram::Mechanism::name)
    }
}
