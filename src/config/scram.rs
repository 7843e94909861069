//! SCRAM's keys (RFC 5802), as Kafka derives them: from the password's UTF-8, without SASLprep.

use std::ops::RangeInclusive;

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256, Sha512};
use zeroize::Zeroizing;

/// What Kafka accepts for either mechanism. The lowest is its default.
pub const ITERATIONS: RangeInclusive<u32> = 4096..=16384;

/// The values are those of a record's `mechanism` field.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mechanism {
    Sha256 = 1,
    Sha512 = 2,
}

impl Mechanism {
    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Sha256, Self::Sha512].into_iter().find(|mechanism| mechanism.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Sha256 => "SCRAM-SHA-256",
            Self::Sha512 => "SCRAM-SHA-512",
        }
    }

    pub fn salted_password(self, password: &[u8], salt: &[u8], iterations: u32) -> Zeroizing<Vec<u8>> {
        Zeroizing::new(match self {
            Self::Sha256 => pbkdf2::pbkdf2_hmac_array::<Sha256, 32>(password, salt, iterations).to_vec(),
            Self::Sha512 => pbkdf2::pbkdf2_hmac_array::<Sha512, 64>(password, salt, iterations).to_vec(),
        })
    }

    pub fn client_key(self, salted_password: &[u8]) -> Zeroizing<Vec<u8>> {
        Zeroizing::new(self.hmac(salted_password, b"Client Key"))
    }

    pub fn stored_key(self, salted_password: &[u8]) -> Vec<u8> {
        let client_key = self.client_key(salted_password);
        match self {
            Self::Sha256 => Sha256::digest(&*client_key).to_vec(),
            Self::Sha512 => Sha512::digest(&*client_key).to_vec(),
        }
    }

    pub fn server_key(self, salted_password: &[u8]) -> Vec<u8> {
        self.hmac(salted_password, b"Server Key")
    }

    pub fn hmac(self, key: &[u8], message: &[u8]) -> Vec<u8> {
        fn sign<M: Mac + KeyInit>(key: &[u8], message: &[u8]) -> Vec<u8> {
            let mac = M::new_from_slice(key).expect("HMAC takes a key of any length");
            mac.chain_update(message).finalize().into_bytes().to_vec()
        }
        match self {
            Self::Sha256 => sign::<Hmac<Sha256>>(key, message),
            Self::Sha512 => sign::<Hmac<Sha512>>(key, message),
        }
    }
}

#[cfg(test)]
mod tests {
    use base64::prelude::{BASE64_STANDARD, Engine};

    use super::*;

    #[test]
    fn reproduces_the_exchange_of_rfc_7677() {
        let sha256 = Mechanism::Sha256;
        let (salt, nonce) = ("W22ZaJ0SNY7soEsUEjb6gQ==", "rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0");
        let exchange = format!("n=user,r=rOprNGfwEbeRWgbNEkqO,r={nonce},s={salt},i=4096,c=biws,r={nonce}");
        let salted = sha256.salted_password(b"pencil", &BASE64_STANDARD.decode(salt).unwrap(), 4096);

        let signature = sha256.hmac(&sha256.stored_key(&salted), exchange.as_bytes());
        let proof: Vec<u8> = sha256.client_key(&salted).iter().zip(signature).map(|(key, sign)| key ^ sign).collect();
        assert_eq!(BASE64_STANDARD.encode(proof), "dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=");
        let verifier = sha256.hmac(&sha256.server_key(&salted), exchange.as_bytes());
        assert_eq!(BASE64_STANDARD.encode(verifier), "6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=");
    }
}
