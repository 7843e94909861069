//! The value of `--add-scram`. No message repeats any of it, since a stray comma can put a password anywhere.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use zeroize::Zeroizing;

use super::{Refusal, java, random};
use crate::config::scram::{ITERATIONS, Mechanism};
use crate::record::field::MAX_STRING_BYTES;
use crate::record::metadata::UserScramCredential;
use crate::record::{Bytes, MetadataVersion};
use crate::wire::java_trim;

const SCRAM: MetadataVersion = MetadataVersion(11);
const KEYS: [&str; 5] = ["name", "password", "salt", "saltedpassword", "iterations"];

/// For a cluster at this level.
pub fn parse_all(arguments: &[String], level: MetadataVersion) -> Result<Vec<UserScramCredential<'static>>, Refusal> {
    if !arguments.is_empty() && level < SCRAM {
        let message = format!("SCRAM needs metadata.version {SCRAM}, not {level}");
        return Err(Refusal::new(message, "raise --release-version, or leave --add-scram out"));
    }
    arguments.iter().map(|argument| parse(argument)).collect()
}

pub fn parse(argument: &str) -> Result<UserScramCredential<'static>, Refusal> {
    let parts = java_trim(argument).split_once('=');
    let known = parts.and_then(|(name, list)| Some((Mechanism::from_name(name)?, list)));
    let (mechanism, list) = known.ok_or_else(|| refuse("does not begin with SCRAM-SHA-256= or SCRAM-SHA-512="))?;
    let list = list.strip_prefix('[').and_then(|list| list.strip_suffix(']'));
    let settings = settings(list.ok_or_else(|| refuse("does not have its settings in square brackets"))?)?;

    let name = settings.get("name").filter(|name| name.len() <= MAX_STRING_BYTES);
    let name = name.ok_or_else(|| refuse("has no name, or one that is too long"))?;
    let iterations = settings.get("iterations").map_or(Some(*ITERATIONS.start()), |count| count.parse().ok());
    let iterations = iterations.filter(|count| ITERATIONS.contains(count)).ok_or_else(|| {
        refuse(&format!("has iterations that are not from {} to {}", ITERATIONS.start(), ITERATIONS.end()))
    })?;
    let salt = match settings.get("salt") {
        Some(salt) => decode(salt).ok_or_else(|| refuse("has a salt that is not base64"))?,
        None => random::salt().map_err(Refusal::no_randomness)?.into_bytes(),
    };
    let salted = match (settings.get("password"), settings.get("saltedpassword")) {
        (Some(&""), _) | (None, Some(&"")) => return Err(refuse("has an empty password")),
        (Some(password), _) => mechanism.salted_password(password.as_bytes(), &salt, iterations),
        (None, Some(_)) if !settings.contains_key("salt") => return Err(refuse("has a saltedpassword but no salt")),
        (None, Some(salted)) => {
            Zeroizing::new(decode(salted).ok_or_else(|| refuse("has a saltedpassword that is not base64"))?)
        }
        (None, None) => return Err(refuse("has neither a password nor a saltedpassword")),
    };
    Ok(UserScramCredential {
        name: (*name).to_owned().into(),
        mechanism: mechanism as i8,
        salt: Bytes(salt.into()),
        stored_key: Bytes(mechanism.stored_key(&salted).into()),
        server_key: Bytes(mechanism.server_key(&salted).into()),
        iterations: iterations as i32,
        unknown_tags: Vec::new(),
    })
}

/// As in Kafka, a comma ends a value even inside quotes.
fn settings(list: &str) -> Result<BTreeMap<&str, &str>, Refusal> {
    let mut settings = BTreeMap::new();
    for (index, item) in java::split(list, ',').into_iter().enumerate() {
        let (key, value) = item.split_once('=').filter(|(key, _)| KEYS.contains(key)).ok_or_else(|| {
            refuse(&format!("has an item, number {}, that sets none of {}", index + 1, KEYS.join(", ")))
        })?;
        settings.insert(key, value.strip_prefix('"').and_then(|quoted| quoted.strip_suffix('"')).unwrap_or(value));
    }
    Ok(settings)
}

fn decode(text: &str) -> Option<Vec<u8>> {
    let like_java = GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent);
    GeneralPurpose::new(&base64::alphabet::STANDARD, like_java).decode(text).ok()
}

fn refuse(fault: &str) -> Refusal {
    let hint = "write it like 'SCRAM-SHA-256=[name=alice,password=secret]', with no comma inside a value";
    Refusal::new(format!("a value of --add-scram {fault}"), hint)
}
