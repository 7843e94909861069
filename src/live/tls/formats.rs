//! The formats of key and trust stores, told apart by their contents.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use p12_keystore::error::Error as Pkcs12Error;
use p12_keystore::{CertificateBag, KeyStore, KeyStoreEntry, Pkcs12Archive, Pkcs12ImportPolicy};
use rustls::pki_types::PrivateKeyDer;

use super::jks;
use super::store::{Identity, Store, StoreError};

/// Private keys are left alone unless there is a `key_password`, which may be empty.
pub fn parse_store(bytes: &[u8], password: Option<&str>, key_password: Option<&str>) -> Result<Store, StoreError> {
    match bytes {
        [0xfe, 0xed, 0xfe, 0xed, ..] => jks::parse(bytes, password, key_password),
        [0xce, 0xce, 0xce, 0xce, ..] => Err(StoreError::unreadable("it is a JCEKS store")),
        [0x30, 0x80..=0xff, ..] => match key_password {
            Some(_) => pkcs12_identities(bytes, password.unwrap_or_default()),
            None => pkcs12_trust(bytes, password.unwrap_or_default()),
        },
        _ => pem(&String::from_utf8_lossy(bytes), key_password),
    }
}

fn pkcs12_error(error: Pkcs12Error) -> StoreError {
    match error {
        Pkcs12Error::MacError(_) | Pkcs12Error::UnpadError | Pkcs12Error::Pkcs5Error(_) => StoreError::Password,
        other => StoreError::unreadable(format!("it is not a readable PKCS#12 store ({other})")),
    }
}

fn pkcs12_trust(bytes: &[u8], password: &str) -> Result<Store, StoreError> {
    let archive = Pkcs12Archive::from_pkcs12(bytes, password).map_err(pkcs12_error)?;
    // Java trusts a key's own certificate, but not the rest of its chain. OpenSSL marks nothing as trusted.
    let is_trusted = |bag: &&CertificateBag| bag.trusted || bag.local_key_id.is_some() || archive.keys.is_empty();
    let trusted = archive.certs.iter().filter(is_trusted).map(|bag| bag.cert.as_der().to_vec().into()).collect();
    Ok(Store { trusted, ..Store::default() })
}

fn pkcs12_identities(bytes: &[u8], password: &str) -> Result<Store, StoreError> {
    let store = KeyStore::from_pkcs12(bytes, password, Pkcs12ImportPolicy::Strict).map_err(pkcs12_error)?;
    let identity = |(_, entry): (_, &KeyStoreEntry)| match entry {
        KeyStoreEntry::PrivateKeyChain(entry) => Some(Identity {
            key: PrivateKeyDer::Pkcs8(entry.key().as_der().to_vec().into()),
            chain: entry.certs().iter().map(|certificate| certificate.as_der().to_vec().into()).collect(),
        }),
        _ => None,
    };
    Ok(Store { identities: store.entries().filter_map(identity).collect(), ..Store::default() })
}

/// Line ends mean nothing here, because PEM that is continued inside a properties file has none.
fn pem(text: &str, key_password: Option<&str>) -> Result<Store, StoreError> {
    if !text.contains("-----BEGIN ") {
        return Err(StoreError::unreadable("it is neither PEM, PKCS#12 nor JKS"));
    }
    let (mut store, mut key) = (Store::default(), None);
    for section in text.split("-----BEGIN ").skip(1) {
        let parts =
            section.split_once("-----").and_then(|(label, rest)| Some((label, rest.split_once("-----END ")?.0)));
        let (label, body) = parts.ok_or_else(|| StoreError::unreadable("a PEM section has no END line"))?;
        let contents = || match STANDARD.decode(body.split_whitespace().collect::<String>()) {
            Err(_) if body.contains("Proc-Type") => {
                Err(StoreError::unreadable("its key is encrypted, but not as PKCS#8"))
            }
            decoded => decoded.map_err(|_| StoreError::unreadable("a PEM section is not base64")),
        };
        match (label, key_password) {
            ("CERTIFICATE", _) => store.trusted.push(contents()?.into()),
            ("PRIVATE KEY", Some(_)) => key = Some(PrivateKeyDer::Pkcs8(contents()?.into())),
            ("RSA PRIVATE KEY", Some(_)) => key = Some(PrivateKeyDer::Pkcs1(contents()?.into())),
            ("EC PRIVATE KEY", Some(_)) => key = Some(PrivateKeyDer::Sec1(contents()?.into())),
            ("ENCRYPTED PRIVATE KEY", Some(password)) => key = Some(decrypt(&contents()?, password)?),
            _ => {}
        }
    }
    store
        .identities
        .extend(key.filter(|_| !store.trusted.is_empty()).map(|key| Identity { key, chain: store.trusted.clone() }));
    Ok(store)
}

/// An encrypted PKCS#8 key is also what a PKCS#12 key bag holds. Wrapped as such a store, it gets the same
/// ciphers, including the older ones that Java asks of PEM keys.
fn decrypt(encrypted: &[u8], password: &str) -> Result<PrivateKeyDer<'static>, StoreError> {
    const VERSION_3: &[u8] = &[2, 1, 3];
    const DATA_OID: &[u8] = &[6, 9, 0x2a, 0x86, 0x48, 0x86, 0xf7, 0x0d, 1, 7, 1];
    const KEY_BAG_OID: &[u8] = &[6, 11, 0x2a, 0x86, 0x48, 0x86, 0xf7, 0x0d, 1, 12, 10, 1, 2];
    let sequence = |parts: &[&[u8]]| der(0x30, &parts.concat());
    let explicit = |inner: &[u8]| der(0xa0, inner);
    let data_with = |item: &[u8]| sequence(&[DATA_OID, &explicit(&der(4, &sequence(&[item])))]);
    let bag = sequence(&[KEY_BAG_OID, &explicit(encrypted)]);
    match Pkcs12Archive::from_pkcs12(&sequence(&[VERSION_3, &data_with(&data_with(&bag))]), password) {
        Err(Pkcs12Error::UnsupportedEncryptionScheme) => Err(StoreError::unreadable("its key has an unknown cipher")),
        archive => {
            let bag = archive.ok().and_then(|mut archive| archive.keys.pop()).ok_or(StoreError::KeyPassword)?;
            Ok(PrivateKeyDer::Pkcs8(bag.key.as_der().to_vec().into()))
        }
    }
}

fn der(tag: u8, contents: &[u8]) -> Vec<u8> {
    let length: Vec<u8> = contents.len().to_be_bytes().into_iter().skip_while(|byte| *byte == 0).collect();
    match contents.len() {
        short @ ..0x80 => [&[tag, short as u8], contents].concat(),
        _ => [&[tag, 0x80 | length.len() as u8], &length[..], contents].concat(),
    }
}
