//! Java's own key store format.

use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use sha1::{Digest, Sha1};
use x509_parser::der_parser::parse_der;

use super::store::{Identity, Store, StoreError};
use crate::wire::{Fault, Reader};

const DIGEST_BYTES: usize = 20;
/// The format hashes these words between the password and the contents.
const WHITENER: &[u8] = b"Mighty Aphrodite";
const PRIVATE_KEY_ENTRY: i32 = 1;

impl From<Fault> for StoreError {
    fn from(fault: Fault) -> Self {
        Self::unreadable(format!("it is not a whole JKS store ({fault})"))
    }
}

/// As in Java, certificates can be read without the password, which only guards the store's integrity.
pub fn parse(bytes: &[u8], password: Option<&str>, key_password: Option<&str>) -> Result<Store, StoreError> {
    let mut reader = Reader::new(bytes);
    let (_magic, version, count) = (reader.i32()?, reader.i32()?, reader.i32()?);
    let (mut store, mut protected) = (Store::default(), Vec::new());
    for _ in 0..count {
        let (kind, _alias, _date) = (reader.i32()?, text(&mut reader)?, reader.i64()?);
        if kind == PRIVATE_KEY_ENTRY {
            let key = blob(&mut reader)?;
            let chain: Vec<_> =
                (0..reader.i32()?).map(|_| certificate(&mut reader, version)).collect::<Result<_, _>>()?;
            store.trusted.extend(chain.first().cloned());
            protected.push((key, chain));
        } else {
            store.trusted.push(certificate(&mut reader, version)?);
        }
    }
    let contents = &bytes[..bytes.len() - reader.rest().len()];
    let stored_digest: [u8; DIGEST_BYTES] = reader.array()?;
    if password.is_some_and(|password| digest(password, &[WHITENER, contents]) != stored_digest) {
        return Err(StoreError::Password);
    }
    if let Some(password) = key_password {
        for (key, chain) in protected {
            store.identities.push(Identity { key: unprotect(key, password)?, chain });
        }
    }
    Ok(store)
}

fn text<'a>(reader: &mut Reader<'a>) -> Result<&'a [u8], Fault> {
    let length = reader.u16()?;
    reader.take(length.into())
}

fn blob<'a>(reader: &mut Reader<'a>) -> Result<&'a [u8], Fault> {
    let length = reader.i32()?.try_into().map_err(|_| Fault::NegativeLength)?;
    reader.take(length)
}

fn certificate(reader: &mut Reader<'_>, version: i32) -> Result<CertificateDer<'static>, Fault> {
    if version > 1 {
        let _type = text(reader)?;
    }
    Ok(blob(reader)?.to_vec().into())
}

/// The key lies between a salt and a digest, masked with a chain of digests that starts from the salt.
fn unprotect(key_info: &[u8], password: &str) -> Result<PrivateKeyDer<'static>, StoreError> {
    let protected = parse_der(key_info).ok().and_then(|(_, info)| info.as_sequence().ok()?.get(1)?.as_slice().ok());
    let (salt, rest) = protected.and_then(<[u8]>::split_first_chunk::<DIGEST_BYTES>).ok_or(Fault::Truncated)?;
    let (masked, stored_digest) = rest.split_last_chunk::<DIGEST_BYTES>().ok_or(Fault::Truncated)?;
    let mask = std::iter::successors(Some(*salt), |previous| Some(digest(password, &[previous]))).skip(1).flatten();
    let key: Vec<u8> = masked.iter().zip(mask).map(|(byte, mask)| byte ^ mask).collect();
    if digest(password, &[&key]) == *stored_digest {
        Ok(PrivateKeyDer::Pkcs8(key.into()))
    } else {
        Err(StoreError::KeyPassword)
    }
}

fn digest(password: &str, parts: &[&[u8]]) -> [u8; DIGEST_BYTES] {
    let mut hash = Sha1::new();
    password.encode_utf16().for_each(|unit| hash.update(unit.to_be_bytes()));
    parts.iter().for_each(|part| hash.update(part));
    hash.finalize().into()
}
