//! Turns a name into its stand-in, by a secret and nothing else. So every node and every run agree on a stand-in.
//!
//! Each character is replaced by one of its own sort. The choice depends on the secret and on all characters before
//! it. So two names begin alike exactly as far as their stand-ins do, and an ACL's prefix covers the same names.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::ops::RangeInclusive;

use sha2::{Digest, Sha256};

pub const SECRET_BYTES: usize = 32;

/// The characters outside ASCII, by their length in UTF-8 and without the surrogates.
const WIDE_CHARACTERS: [RangeInclusive<u32>; 4] = [0xa0..=0x7ff, 0x800..=0xd7ff, 0xe000..=0xffff, 0x1_0000..=0x10_ffff];
/// The first byte of an address stays, so that no address turns into a loopback or multicast one.
const KEPT_ADDRESS_BITS: u32 = 8;

/// A secret, or what has been derived from one. It is never part of a result.
#[derive(Clone, Copy)]
pub struct Cipher(pub [u8; SECRET_BYTES]);

impl Cipher {
    /// Another cipher, which tells nothing of this one.
    pub fn derive(self, label: &[u8]) -> Self {
        Self(Sha256::new().chain_update(self.0).chain_update(label).finalize().into())
    }

    /// Each of the `fixed` names stands for itself, and so does every beginning of one.
    pub fn text(mut self, text: &str, fixed: &[&str]) -> String {
        // What is left of each fixed name that has begun like the text so far.
        let mut rests: Vec<&str> = fixed.to_vec();
        let mut stand_in = String::with_capacity(text.len());
        for character in text.chars() {
            let plain = folded(character);
            let is_fixed = |candidate: char| rests.iter().any(|rest| rest.starts_with(candidate));
            let replacement = match plain {
                _ if is_fixed(plain) => plain,
                'a'..='z' => self.shuffle(plain, ('a'..='z').filter(|other| !is_fixed(*other)).collect()),
                '0'..='9' => self.shuffle(plain, ('0'..='9').filter(|other| !is_fixed(*other)).collect()),
                _ => self.shift(plain),
            };
            stand_in.push(match character {
                'A'..='Z' => replacement.to_ascii_uppercase(),
                '.' => '.',
                _ => replacement,
            });
            rests = rests.iter().filter_map(|rest| rest.strip_prefix(plain)).collect();
            self = self.derive(&u32::from(plain).to_be_bytes());
        }
        stand_in
    }

    /// Addresses of one subnet get stand-ins of one subnet.
    pub fn address(self, address: IpAddr) -> IpAddr {
        match address {
            _ if address.is_loopback() || address.is_unspecified() => address,
            IpAddr::V4(v4) => Ipv4Addr::from_bits(self.bits(v4.to_bits().into(), u32::BITS) as u32).into(),
            IpAddr::V6(v6) => Ipv6Addr::from_bits(self.bits(v6.to_bits(), u128::BITS)).into(),
        }
    }

    /// Bytes that are equal for equal secrets, and tell nothing else of them.
    pub fn fingerprint(self, secret: &[u8]) -> impl Iterator<Item = u8> + use<> {
        let seed = self.derive(secret);
        (0u32..).flat_map(move |block| seed.derive(&block.to_be_bytes()).0)
    }

    fn shuffle(&self, character: char, mut alphabet: Vec<char>) -> char {
        let place = alphabet.iter().position(|other| *other == character).unwrap_or_default();
        for last in (1..alphabet.len()).rev() {
            alphabet.swap(last, usize::from(self.0[last]) % (last + 1));
        }
        alphabet[place]
    }

    /// Punctuation stays as it is.
    fn shift(&self, character: char) -> char {
        let code = u32::from(character);
        let Some(range) = WIDE_CHARACTERS.iter().find(|range| range.contains(&code)) else { return character };
        let size = range.end() - range.start() + 1;
        let distance = u32::from_be_bytes([0, self.0[0], self.0[1], self.0[2]]);
        char::from_u32(range.start() + (code - range.start() + distance) % size).unwrap_or(char::REPLACEMENT_CHARACTER)
    }

    fn bits(mut self, address: u128, width: u32) -> u128 {
        let mut stand_in = address;
        for place in (0..width).rev() {
            if place < width - KEPT_ADDRESS_BITS {
                stand_in ^= u128::from(self.0[0] & 1) << place;
            }
            self = self.derive(&[(address >> place) as u8 & 1]);
        }
        stand_in
    }
}

/// Kafka ignores case in some names, and takes `a.b` and `a_b` for one topic. Such names must stay alike.
fn folded(character: char) -> char {
    if character == '.' { '_' } else { character.to_ascii_lowercase() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shared_beginning(one: &str, other: &str) -> usize {
        one.chars().zip(other.chars()).take_while(|(a, b)| a == b).count()
    }

    #[test]
    fn stand_ins_begin_alike_exactly_as_far_as_their_names() {
        let mut rng = fastrand::Rng::with_seed(1);
        let characters: Vec<char> = "__..-cCodt07é語😀".chars().collect();
        for _ in 0..5 {
            let cipher = Cipher(std::array::from_fn(|_| rng.u8(..)));
            let mut random_name = || (0..rng.usize(..6)).map(|_| rng.choice(&characters).unwrap()).collect::<String>();
            let names: Vec<String> = (0..150).map(|_| random_name()).chain(["__cod".into()]).collect();
            let pairs: Vec<_> = names.iter().map(|name| (name, cipher.text(name, &["__cod"]))).collect();
            for (name, stand_in) in &pairs {
                assert_eq!(name.len(), stand_in.len());
                for (other, its_stand_in) in &pairs {
                    assert_eq!(
                        shared_beginning(name, other),
                        shared_beginning(stand_in, its_stand_in),
                        "{name} {other}"
                    );
                }
            }
            assert_eq!(cipher.text("__cod", &["__cod"]), "__cod");
        }
    }

    #[test]
    fn what_follows_a_difference_has_nothing_in_common() {
        let [one, other] = ["a-payments", "b-payments"].map(|name| Cipher([1; SECRET_BYTES]).text(name, &[]));
        assert_ne!(one[2..], other[2..]);
    }

    #[test]
    fn addresses_share_as_many_leading_bits_as_before() {
        let (mut rng, cipher) = (fastrand::Rng::with_seed(2), Cipher([2; SECRET_BYTES]));
        let stand_in = |bits: u32| match cipher.address(Ipv4Addr::from_bits(bits).into()) {
            IpAddr::V4(address) => address.to_bits(),
            IpAddr::V6(_) => panic!("the family changed"),
        };
        for _ in 0..100 {
            let one = 10 << 24 | rng.u32(..1 << 24);
            let other = one ^ rng.u32(..1 << 24) >> rng.u32(..24);
            assert_eq!((one ^ other).leading_zeros(), (stand_in(one) ^ stand_in(other)).leading_zeros());
            assert_ne!(stand_in(one), one);
        }
    }
}
