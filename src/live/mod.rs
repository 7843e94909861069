//! The network client: a running quorum's status and membership, and a copy of its log.

mod address;
mod api;
mod client;
mod client_file;
mod connection;
mod discovery;
mod error;
pub mod fetch;
mod login;
pub mod membership;
pub mod quorum;
mod replies;
mod sasl;
mod settings;
mod socket;
mod tls;

pub use address::Address;
pub use client::Client;
pub use client_file::ClientFile;
pub use connection::Role;
pub use error::LiveError;
pub use settings::Settings;

/// Drives every parser of replies, client files and stores.
#[cfg(any(test, fuzzing))]
pub fn fuzz(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    replies::decode_as_each(data);
    let _ = Address::parse_list(&text);
    let _ = crate::config::jaas::parse(&text);
    let _ = sasl::Challenge::parse(&text, "");
    let _ = tls::parse_store(data, None, None);
    fetch::fuzz(data);
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_input_causes_a_panic() {
        let seeds: [&[u8]; 6] = [
            &[1; 90],
            &[2; 200],
            b"a.ScramLoginModule required username=\"a\\101\" /* b */ password='c';",
            b"r=abc,s=c2FsdA==,i=4096",
            include_bytes!("../../fixtures/tls/client.jks"),
            include_bytes!("../../fixtures/tls/client.pem"),
        ];
        let mut rng = fastrand::Rng::with_seed(8);
        for seed in seeds.iter().cycle().take(3000) {
            let mut data = seed.to_vec();
            for _ in 0..rng.usize(1..6) {
                data[rng.usize(..seed.len().min(120))] = [0, 1, 0x7f, 0xff, rng.u8(..)][rng.usize(..5)];
            }
            data.truncate(rng.usize(..seed.len() * 2));
            super::fuzz(&data);
        }
    }
}
