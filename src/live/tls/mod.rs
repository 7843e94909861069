//! TLS as a Kafka client's `ssl.*` properties describe it.

mod formats;
mod jks;
mod store;
mod verify;

use std::sync::Arc;

use rustls::client::ResolvesClientCert;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls::sign::CertifiedKey;
use rustls::{AlertDescription, CertificateError, ClientConfig, SignatureScheme, SupportedProtocolVersion, version};

pub use self::formats::parse_store;
use self::store::{Store, StoreError};
use self::verify::Verifier;
use super::client_file::read_small;
use super::error::Trouble;
use super::{ClientFile, LiveError};
use crate::words;

const KEY_PASSWORD: &str = "ssl.key.password";

pub fn configure(file: &ClientFile) -> Result<ClientConfig, LiveError> {
    let provider = Arc::new(provider(file));
    let checks_name = file.0.get("ssl.endpoint.identification.algorithm") != Some("");
    let verifier = Verifier::new(trusted(file)?, checks_name, provider.signature_verification_algorithms);
    let identities = Identities(identities(file, &provider)?);
    let builder =
        ClientConfig::builder_with_provider(provider).with_protocol_versions(&versions(file)).map_err(|_| {
            LiveError::setting(
                format!(
                    "{}: ssl.enabled.protocols and ssl.cipher.suites allow nothing that kraftlog has",
                    file.0.path.display()
                ),
                "allow TLSv1.3, or TLSv1.2 with ECDHE and AES-GCM or ChaCha20",
            )
        })?;
    Ok(builder
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_client_cert_resolver(Arc::new(identities)))
}

#[allow(deprecated, reason = "ring lacks only post-quantum key exchange, and builds with no more than a C compiler")]
fn provider(file: &ClientFile) -> CryptoProvider {
    let (mut provider, wanted) = (rustls::crypto::ring::default_provider(), file.list("ssl.cipher.suites"));
    provider.cipher_suites.retain(|suite| {
        let standard_name = suite.suite().as_str().unwrap_or_default().replace("TLS13_", "TLS_");
        wanted.is_empty() || wanted.contains(&standard_name.as_str())
    });
    provider
}

fn versions(file: &ClientFile) -> Vec<&'static SupportedProtocolVersion> {
    let enabled = file.list("ssl.enabled.protocols");
    let all = [("TLSv1.3", &version::TLS13), ("TLSv1.2", &version::TLS12)];
    all.into_iter()
        .filter(|(name, _)| enabled.is_empty() || enabled.contains(name))
        .map(|(_, version)| version)
        .collect()
}

/// The trust store's certificates, or else the system's.
fn trusted(file: &ClientFile) -> Result<Vec<CertificateDer<'static>>, LiveError> {
    let hint = "name a store that holds the certificate of the cluster's CA";
    let (key, certificates, problem) = match open(file, "ssl.truststore", &["ssl.truststore.certificates"], None)? {
        Some((key, store)) => (key, store.trusted, "holds no certificate"),
        None => {
            let system = rustls_native_certs::load_native_certs().certs;
            ("ssl.truststore.location".into(), system, "is not set, and this system has no CA certificates")
        }
    };
    if certificates.is_empty() { Err(file.invalid(&key, problem, hint)) } else { Ok(certificates) }
}

fn identities(file: &ClientFile, provider: &CryptoProvider) -> Result<Vec<Arc<CertifiedKey>>, LiveError> {
    let inline = ["ssl.keystore.key", "ssl.keystore.certificate.chain"];
    let key_password = file.get(KEY_PASSWORD).or(file.get("ssl.keystore.password")).unwrap_or_default();
    let Some((key, store)) = open(file, "ssl.keystore", &inline, Some(key_password))? else { return Ok(Vec::new()) };
    let unusable = |problem| file.invalid(&key, problem, "name a store with a private key and its certificate chain");
    if store.identities.is_empty() {
        return Err(unusable("holds no private key with a certificate"));
    }
    let certify = |identity: store::Identity| {
        let signer = provider.key_provider.load_private_key(identity.key);
        let signer =
            signer.map_err(|_| unusable("holds a key that is not RSA (2048 to 4096 bits), P-256, P-384 or Ed25519"))?;
        let certified = CertifiedKey::new(identity.chain, signer);
        match certified.keys_match() {
            Err(rustls::Error::InconsistentKeys(rustls::InconsistentKeys::KeyMismatch)) => {
                Err(unusable("holds a key that does not belong to its certificate"))
            }
            // Any other failure is a certificate that rustls cannot parse and Java can, such as one of version 1.
            _ => Ok(Arc::new(certified)),
        }
    };
    store.identities.into_iter().map(certify).collect()
}

/// The store that the properties with this prefix give, in a file or inline, and the key to blame for its faults.
fn open(
    file: &ClientFile,
    prefix: &str,
    inline_keys: &[&str],
    key_password: Option<&str>,
) -> Result<Option<(String, Store)>, LiveError> {
    let (location_key, password_key) = (format!("{prefix}.location"), format!("{prefix}.password"));
    let inline = words::join(inline_keys.iter().filter_map(|key| file.get(key)), "\n");
    let (key, bytes) = match (file.get(&location_key), inline.is_empty()) {
        (None, true) => return Ok(None),
        (None, false) => (inline_keys[0].to_owned(), inline.into_bytes()),
        (Some(path), true) => (location_key, read_small(path.as_ref())?),
        (Some(_), false) => return Err(file.invalid(&location_key, "is set beside inline PEM", "keep one of the two")),
    };
    let locked = |key: &str, what: &str| {
        let problem = if file.get(key).is_some() { "does not open" } else { "is needed to open" };
        file.invalid(
            key,
            format!("{problem} {what}"),
            "check the password; write it without quotes, and double each backslash",
        )
    };
    let name = file.get(&format!("{prefix}.location")).unwrap_or(&key);
    match parse_store(&zeroize::Zeroizing::new(bytes), file.get(&password_key), key_password) {
        Ok(store) => Ok(Some((key, store))),
        Err(StoreError::Password) => Err(locked(&password_key, name)),
        Err(StoreError::KeyPassword) => Err(locked(KEY_PASSWORD, &format!("the private key in {name}"))),
        Err(StoreError::Unreadable(reason)) => Err(file.invalid(
            &key,
            format!("cannot be used: {reason}"),
            "give PEM, PKCS#12 or JKS; `keytool -importkeystore` and `openssl pkcs8 -topk8` convert",
        )),
    }
}

#[derive(Debug)]
struct Identities(Vec<Arc<CertifiedKey>>);

impl ResolvesClientCert for Identities {
    /// Like Java, offers only a certificate from an authority that the server names.
    fn resolve(&self, authorities: &[&[u8]], _: &[SignatureScheme]) -> Option<Arc<CertifiedKey>> {
        let is_welcome = |der: &CertificateDer| {
            x509_parser::parse_x509_certificate(der)
                .is_ok_and(|(_, parsed)| authorities.contains(&parsed.issuer().as_raw()))
        };
        self.0.iter().find(|identity| authorities.is_empty() || identity.cert.iter().any(is_welcome)).cloned()
    }

    fn has_certs(&self) -> bool {
        !self.0.is_empty()
    }
}

pub fn explain(error: &rustls::Error) -> Trouble {
    use AlertDescription::*;
    match error {
        rustls::Error::InvalidCertificate(error) => explain_certificate(error),
        rustls::Error::AlertReceived(
            BadCertificate
            | CertificateRequired
            | CertificateUnknown
            | CertificateExpired
            | UnknownCA
            | UnsupportedCertificate,
        ) => Trouble::RejectsCertificate,
        rustls::Error::InvalidMessage(rustls::InvalidMessage::InvalidContentType) => Trouble::NoTls,
        other => Trouble::Tls(other.to_string()),
    }
}

fn explain_certificate(error: &CertificateError) -> Trouble {
    use CertificateError::*;
    Trouble::BadCertificate(match error {
        NotValidForNameContext { presented, .. } => return Trouble::WrongName(words::some_of(presented, 5)),
        UnknownIssuer | BadSignature => "no trusted authority has signed".into(),
        Expired | ExpiredContext { .. } => "has expired".into(),
        NotValidYet | NotValidYetContext { .. } => "is not valid yet".into(),
        other => format!("cannot be used: {other}"),
    })
}
