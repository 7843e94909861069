//! What counts as a secret.

/// Printed in place of a secret.
pub const REDACTED: &str = "[redacted]";

/// Whether output includes SCRAM keys, passwords and raw bytes that may hold either.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Secrets {
    /// Print `[redacted]` in their place.
    #[default]
    Hide,
    /// Print them as Kafka does.
    Show,
}

/// Whether Kafka types the config as a password, or its name suggests one. Plug-ins bring names of their own.
pub fn is_secret_config(name: &str) -> bool {
    const PARTS: &[&str] = &[
        "password",
        "passwd",
        "passphrase",
        "secret",
        "credential",
        "jaas.config",
        "user.info",
        "private.key",
        "access.key",
        "api.key",
        "apikey",
        "account.key",
        "connection.string",
        "keystore.certificate.chain",
        "truststore.certificates",
    ];
    const LAST_WORDS: &[&str] = &["key", "token", "pass", "pwd"];
    let name = name.to_ascii_lowercase().replace(['_', '-'], ".");
    let last_word = name.rsplit('.').next().unwrap_or_default();
    PARTS.iter().any(|part| name.contains(part)) || LAST_WORDS.contains(&last_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passwords_are_told_from_their_neighbours() {
        let secret = [
            "listener.name.a.ssl.key.password",
            "ssl.keystore.key",
            "ssl.keystore.certificate.chain",
            "ssl.truststore.certificates",
            "listener.name.a.plain.sasl.jaas.config",
            "delegation.token.secret.key",
            "sasl.oauthbearer.assertion.private.key.passphrase",
            "rsm.config.s3.AWS_ACCESS_KEY_ID",
            "metrics.auth-token",
        ];
        let plain =
            ["ssl.keystore.location", "ssl.keymanager.algorithm", "delegation.token.max.lifetime.ms", "retention.ms"];
        assert_eq!(secret.map(is_secret_config), [true; 9]);
        assert_eq!(plain.map(is_secret_config), [false; 4]);
    }
}
