//! What a key or trust store holds.

use rustls::pki_types::{CertificateDer, PrivateKeyDer};

#[derive(Default)]
pub struct Store {
    /// What it trusts when it serves as a trust store.
    pub trusted: Vec<CertificateDer<'static>>,
    pub identities: Vec<Identity>,
}

pub struct Identity {
    pub key: PrivateKeyDer<'static>,
    /// The key's own certificate first.
    pub chain: Vec<CertificateDer<'static>>,
}

#[derive(Debug, PartialEq)]
pub enum StoreError {
    Password,
    KeyPassword,
    Unreadable(String),
}

impl StoreError {
    pub(super) fn unreadable(reason: impl ToString) -> Self {
        Self::Unreadable(reason.to_string())
    }
}
