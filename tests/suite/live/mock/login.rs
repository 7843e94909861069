//! The server's side of PLAIN and SCRAM-SHA-256.

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

use super::wire::{In, Out};

const MECHANISMS: [&str; 2] = ["PLAIN", "SCRAM-SHA-256"];
const UNSUPPORTED_MECHANISM: i16 = 33;
const ILLEGAL_STATE: i16 = 34;
const AUTHENTICATION_FAILED: i16 = 58;

pub struct Account {
    pub user: &'static str,
    pub password: &'static str,
    /// Accepts any proof, as a server must that does not have the credential.
    pub is_impostor: bool,
}

#[derive(Default)]
pub struct Login {
    pub is_done: bool,
    is_plain: bool,
    /// SCRAM's first two messages.
    opening: Option<String>,
}

impl Login {
    pub fn handshake(&mut self, account: Option<&Account>, mut request: In<'_>, out: &mut Out) {
        let mechanism = request.old_text();
        self.is_plain = mechanism == "PLAIN";
        let code = if MECHANISMS.contains(&mechanism.as_str()) { 0 } else { UNSUPPORTED_MECHANISM };
        out.i16(account.map_or(ILLEGAL_STATE, |_| code)).i32(2);
        MECHANISMS.iter().for_each(|name| _ = out.i16(name.len() as i16).raw(name));
    }

    pub fn authenticate(&mut self, account: &Account, mut request: In<'_>, out: &mut Out) {
        let message = request.text();
        let reply = match self.opening.take() {
            _ if self.is_plain => (message == format!("\0{}\0{}", account.user, account.password)).then(String::new),
            None => self.challenge(account, &message),
            Some(opening) => verdict(account, &opening, &message),
        };
        self.is_done = reply.is_some() && self.opening.is_none();
        // A careless plug-in repeats what it was sent.
        out.i16(if reply.is_some() { 0 } else { AUTHENTICATION_FAILED }).bytes(message);
        out.bytes(reply.unwrap_or_default()).i64(0).end();
    }

    fn challenge(&mut self, account: &Account, message: &str) -> Option<String> {
        let bare = message.strip_prefix("n,,")?;
        let nonce = bare.strip_prefix(&format!("n={},r=", account.user.replace('=', "=3D").replace(',', "=2C")))?;
        let challenge = format!("r={nonce}server,s=c2FsdA==,i=4096");
        self.opening = Some(format!("{bare},{challenge}"));
        Some(challenge)
    }
}

fn verdict(account: &Account, opening: &str, message: &str) -> Option<String> {
    let sign = |key: &[u8], text: &str| {
        Hmac::<Sha256>::new_from_slice(key).unwrap().chain_update(text).finalize().into_bytes()
    };
    let (closing, proof) = message.split_once(",p=")?;
    let exchange = format!("{opening},{closing}");
    let salted = pbkdf2::pbkdf2_hmac_array::<Sha256, 32>(account.password.as_bytes(), b"salt", 4096);
    let stored_key = Sha256::digest(sign(&salted, "Client Key"));
    let masked = BASE64_STANDARD.decode(proof).ok()?.into_iter().zip(sign(&stored_key, &exchange));
    let is_proved = Sha256::digest(masked.map(|(proof, mask)| proof ^ mask).collect::<Vec<u8>>()) == stored_key;
    let verifier = BASE64_STANDARD.encode(sign(&sign(&salted, "Server Key"), &exchange));
    (is_proved || account.is_impostor).then(|| format!("v={verifier}"))
}
