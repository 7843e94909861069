//! Logging in with SASL: PLAIN (RFC 4616) and SCRAM (RFC 5802).

use base64::prelude::{BASE64_STANDARD, Engine};
use kafka_protocol::ResponseError;
use kafka_protocol::messages::{SaslAuthenticateRequest, SaslHandshakeRequest};
use kafka_protocol::protocol::Encodable;
use zeroize::Zeroizing;

use super::api::{self, Api};
use super::error::Trouble;
use super::login::Login;
use super::replies::{self, Reply};
use crate::config::scram;
use crate::edit::format::random;
use crate::words;

/// A connection on which nobody has logged in yet.
pub trait Channel {
    fn call_during_setup(&mut self, api: &Api, request: &impl Encodable) -> Result<Reply, Trouble>;
}

impl Login {
    pub fn perform(&self, connection: &mut impl Channel) -> Result<(), Trouble> {
        match handshake(connection, self.mechanism())? {
            (None, _) => {}
            (Some(ResponseError::UnsupportedSaslMechanism), offered) => {
                return Err(Trouble::WrongMechanism { wanted: self.mechanism(), offered });
            }
            (Some(_), _) => return Err(Trouble::NoSasl),
        }
        match self.scram {
            Some(mechanism) => self.prove(mechanism, connection),
            None => self.send(connection, &Zeroizing::new(format!("\0{}\0{}", self.user, *self.password))).map(drop),
        }
    }

    fn prove(&self, mechanism: scram::Mechanism, connection: &mut impl Channel) -> Result<(), Trouble> {
        let nonce = random::salt().map_err(Trouble::Unreachable)?;
        let name = self.user.replace('=', "=3D").replace(',', "=2C");
        let opening = format!("n={name},r={nonce}{}", if self.is_token { ",tokenauth=true" } else { "" });
        let challenge_text = self.send(connection, &format!("n,,{opening}"))?;
        let challenge =
            Challenge::parse(&challenge_text, &nonce).map_err(|problem| Trouble::BadReply(problem.into()))?;

        let closing = format!("c=biws,r={}", challenge.nonce);
        let exchange = format!("{opening},{challenge_text},{closing}");
        let salted = mechanism.salted_password(self.password.as_bytes(), &challenge.salt, challenge.iterations);
        let signature = mechanism.hmac(&mechanism.stored_key(&salted), exchange.as_bytes());
        let proof: Vec<u8> =
            mechanism.client_key(&salted).iter().zip(signature).map(|(key, mask)| key ^ mask).collect();
        let verdict = self.send(connection, &format!("{closing},p={}", BASE64_STANDARD.encode(proof)))?;

        let expected = BASE64_STANDARD.encode(mechanism.hmac(&mechanism.server_key(&salted), exchange.as_bytes()));
        match verdict.split(',').next().and_then(|first| first.split_once('=')) {
            Some(("v", verifier)) if verifier == expected => Ok(()),
            Some(("e", _)) => Err(self.refusal()),
            _ => Err(Trouble::Impostor),
        }
    }

    /// The node's own words for a refusal are dropped, since a plug-in could echo the password in them.
    fn send(&self, connection: &mut impl Channel, message: &str) -> Result<String, Trouble> {
        let request = SaslAuthenticateRequest::default().with_auth_bytes(message.as_bytes().to_vec().into());
        let reply = connection.call_during_setup(&api::SASL_AUTHENTICATE, &request)?;
        let reply: replies::SaslAuthenticate = reply.decode()?;
        if reply.error_code == 0 {
            Ok(String::from_utf8_lossy(&reply.auth_bytes.0).into())
        } else {
            Err(self.refusal())
        }
    }

    fn refusal(&self) -> Trouble {
        Trouble::BadLogin { mechanism: self.mechanism(), user: self.user.clone() }
    }
}

/// Asks for a mechanism that no listener has, as the refusal lists those that it has. `None` if it has no SASL.
pub fn offered_mechanisms(mut connection: impl Channel) -> Option<String> {
    match handshake(&mut connection, "NONE") {
        Ok((Some(ResponseError::UnsupportedSaslMechanism), offered)) => Some(offered),
        _ => None,
    }
}

fn handshake(connection: &mut impl Channel, mechanism: &str) -> Result<(Option<ResponseError>, String), Trouble> {
    let request = SaslHandshakeRequest::default().with_mechanism(api::text(mechanism));
    let reply = connection.call_during_setup(&api::SASL_HANDSHAKE, &request)?;
    let reply: replies::SaslHandshake = reply.decode()?;
    Ok((ResponseError::try_from_code(reply.error_code), words::some_of(&reply.mechanisms, 8)))
}

/// SCRAM's server-first-message.
pub struct Challenge<'a> {
    nonce: &'a str,
    salt: Vec<u8>,
    iterations: u32,
}

impl<'a> Challenge<'a> {
    pub fn parse(text: &'a str, our_nonce: &str) -> Result<Self, &'static str> {
        let mut parts = text.split(',');
        let mut next =
            |prefix| parts.next().and_then(|part| part.strip_prefix(prefix)).ok_or("it is no SCRAM challenge");
        let (nonce, salt, iterations) = (next("r=")?, next("s=")?, next("i=")?);
        // Too few would make the proof cheap to crack, and too many would hold us for hours.
        let iterations = iterations.parse().ok().filter(|count| scram::ITERATIONS.contains(count));
        Ok(Self {
            nonce: Some(nonce).filter(|nonce| nonce.starts_with(our_nonce)).ok_or("its SCRAM nonce is not ours")?,
            salt: BASE64_STANDARD.decode(salt).map_err(|_| "its SCRAM salt is not base64")?,
            iterations: iterations.ok_or("its count of SCRAM iterations is outside Kafka's range")?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Challenge;

    #[test]
    fn a_challenge_must_extend_our_nonce_and_ask_for_sane_work() {
        let challenge = Challenge::parse("r=oursTheirs,s=c2FsdA==,i=8192,x=later", "ours").unwrap();
        assert_eq!((challenge.nonce, &challenge.salt[..], challenge.iterations), ("oursTheirs", &b"salt"[..], 8192));
        for (text, problem) in [
            ("r=theirs,s=c2FsdA==,i=4096", "nonce"),
            ("r=ours,s=c2FsdA==,i=1", "iterations"),
            ("r=ours,s=c2FsdA==,i=4000000000", "iterations"),
            ("r=ours,s=?,i=4096", "salt"),
            ("m=must,r=ours,s=c2FsdA==,i=4096", "no SCRAM challenge"),
        ] {
            assert!(Challenge::parse(text, "ours").err().unwrap().contains(problem), "{text}");
        }
    }
}
