//! Judges a server's certificate.
//!
//! rustls does the work. Three things that Java accepts, and that the usual keytool and openssl recipes produce,
//! are added: a server certificate that is itself in the trust store, one of X.509 version 1, and a host name that
//! stands only in the common name.

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::{CertificateDer, ServerName, SignatureVerificationAlgorithm, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_parser::prelude::{GeneralName, X509Certificate, X509Version};

#[derive(Debug)]
pub struct Verifier {
    trusted: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    pub fn new(
        trusted: Vec<CertificateDer<'static>>,
        checks_name: bool,
        algorithms: WebPkiSupportedAlgorithms,
    ) -> Self {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted.iter().cloned());
        Self { trusted, roots, checks_name, algorithms }
    }

    /// For version 1, which has no extensions to honour. No intermediate is followed.
    fn is_signed_by_trusted(&self, certificate: &X509Certificate<'_>) -> bool {
        let (signed, signature) = (certificate.tbs_certificate.as_ref(), &certificate.signature_value.data);
        self.trusted.iter().filter_map(|der| parse(der).ok()).any(|issuer| {
            issuer.subject().as_raw() == certificate.issuer().as_raw()
                && issuer.name_constraints().is_ok_and(|constraints| constraints.is_none())
                && has_signed(&issuer, self.algorithms.all, signed, signature)
        })
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        der: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let certificate = parse(der)?;
        check_dates(&certificate, now)?;
        match certificate.version() {
            _ if self.trusted.contains(der) => {}
            X509Version::V1 if self.is_signed_by_trusted(&certificate) => {}
            X509Version::V1 => return Err(CertificateError::UnknownIssuer.into()),
            _ => verify_server_cert_signed_by_trust_anchor(
                &der.try_into()?,
                &self.roots,
                intermediates,
                now,
                self.algorithms.all,
            )?,
        }
        if self.checks_name {
            check_name(der, &certificate, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        der: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let certificate = parse(der)?;
        if certificate.version() != X509Version::V1 {
            return crypto::verify_tls12_signature(message, der, signed, &self.algorithms);
        }
        let scheme = self.algorithms.mapping.iter().find(|(scheme, _)| *scheme == signed.scheme);
        match scheme.is_some_and(|(_, algorithms)| has_signed(&certificate, algorithms, message, signed.signature())) {
            true => Ok(HandshakeSignatureValid::assertion()),
            false => Err(CertificateError::BadSignature.into()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        der: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature_with_raw_key(
            message,
            &parse(der)?.public_key().raw.into(),
            signed,
            &self.algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn parse<'a>(der: &'a CertificateDer<'_>) -> Result<X509Certificate<'a>, CertificateError> {
    x509_parser::parse_x509_certificate(der)
        .map(|(_, certificate)| certificate)
        .map_err(|_| CertificateError::BadEncoding)
}

fn has_signed(
    signer: &X509Certificate<'_>,
    algorithms: &[&dyn SignatureVerificationAlgorithm],
    message: &[u8],
    signature: &[u8],
) -> bool {
    let key = &signer.public_key().subject_public_key.data;
    algorithms.iter().any(|algorithm| algorithm.verify_signature(key, message, signature).is_ok())
}

fn check_dates(certificate: &X509Certificate<'_>, now: UnixTime) -> Result<(), CertificateError> {
    match now.as_secs().try_into().unwrap_or(i64::MAX) {
        now if now < certificate.validity().not_before.timestamp() => Err(CertificateError::NotValidYet),
        now if now > certificate.validity().not_after.timestamp() => Err(CertificateError::Expired),
        _ => Ok(()),
    }
}

fn check_name(
    der: &CertificateDer<'_>,
    certificate: &X509Certificate<'_>,
    name: &ServerName<'_>,
) -> Result<(), CertificateError> {
    if ParsedCertificate::try_from(der).is_ok_and(|parsed| verify_server_name(&parsed, name).is_ok()) {
        return Ok(());
    }
    let extension = certificate.subject_alternative_name().map_err(|_| CertificateError::BadEncoding)?;
    let alternatives = extension.map_or(&[][..], |extension| &extension.value.general_names);
    let mut presented: Vec<String> = alternatives.iter().filter_map(spell).collect();
    if !alternatives.iter().any(|alternative| matches!(alternative, GeneralName::DNSName(_))) {
        let common = certificate.subject().iter_common_name().last().and_then(|common| common.as_str().ok());
        if let (ServerName::DnsName(host), Some(common)) = (name, common)
            && covers(common, host.as_ref())
        {
            return Ok(());
        }
        presented.push(format!("CN={}", common.unwrap_or_default()));
    }
    Err(CertificateError::NotValidForNameContext { expected: name.to_owned(), presented })
}

fn spell(name: &GeneralName<'_>) -> Option<String> {
    use std::net::IpAddr;
    match *name {
        GeneralName::DNSName(host) => Some(host.to_owned()),
        GeneralName::IPAddress(bytes) => {
            let ip =
                <[u8; 4]>::try_from(bytes).map(IpAddr::from).or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from));
            ip.ok().map(|ip| ip.to_string())
        }
        _ => None,
    }
}

/// A wildcard stands for exactly one label.
fn covers(pattern: &str, host: &str) -> bool {
    match pattern.strip_prefix("*.").filter(|domain| domain.contains('.')) {
        Some(domain) => host.split_once('.').is_some_and(|(_, rest)| rest.eq_ignore_ascii_case(domain)),
        None => pattern.eq_ignore_ascii_case(host),
    }
}

#[cfg(test)]
mod tests {
    use super::covers;

    #[test]
    fn a_wildcard_covers_one_label() {
        assert!(covers("*.kafka.example", "C1.Kafka.example") && covers("c1", "C1"));
        assert!(!covers("*.kafka.example", "a.c1.kafka.example") && !covers("*.kafka.example", "kafka.example"));
        assert!(!covers("*.example", "kafka.example") && !covers("*", "c1"));
    }
}
