//! Random ids and salts, by Kafka's rules.

use std::io;

use crate::wire::Uuid;

/// A fresh cluster, directory or topic id from the system's generator.
pub fn uuid() -> io::Result<Uuid> {
    loop {
        if let Some(id) = uuid_from(bytes()?) {
            return Ok(id);
        }
    }
}

/// The id that these random bytes give, or `None` if Kafka would draw again. For callers with a seeded generator.
pub fn uuid_from(mut bytes: [u8; 16]) -> Option<Uuid> {
    // The marks of a version 4 UUID, which also keep it clear of the reserved ids.
    bytes[6] = bytes[6] & 0x0f | 0x40;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    // With a dash it could be taken for a flag, and a double click would select only part of it.
    Some(Uuid::from_bytes(bytes)).filter(|id| !id.to_ascii().contains(&b'-'))
}

/// A SCRAM salt or nonce: 26 lower-case letters and digits, which hold 130 random bits.
pub fn salt() -> io::Result<String> {
    const DIGITS: &[u8; 32] = b"0123456789abcdefghijklmnopqrstuv";
    Ok(bytes::<26>()?.iter().map(|byte| char::from(DIGITS[usize::from(byte % 32)])).collect())
}

fn bytes<const N: usize>() -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(format!("no random numbers to be had: {error}")))?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn ids_differ_and_are_neither_reserved_nor_dashed() {
        let ids: HashSet<_> = (0..500).map(|_| uuid().unwrap()).collect();
        assert_eq!(ids.len(), 500);
        assert!(ids.iter().all(|id| !id.is_reserved_directory() && !id.to_string().contains('-')));
        assert_eq!(uuid_from([0; 16]).unwrap().to_string(), "AAAAAAAAQACAAAAAAAAAAA");
        assert_eq!(uuid_from([0xf8; 16]), None);
    }
}
