//! Which configs are redacted.

use super::Host;

const READERS: [&str; 7] = [
    "show configs data",
    "show configs data -o json",
    "show records data -o jsonl",
    "history configs data",
    "dump data",
    "dump data -o jsonl",
    "diff data --from 0",
];

#[test]
fn passwords_and_unknown_keys_are_secret_in_every_reader() {
    let host = Host::formatted("4.3");
    for (resource, name, value) in [
        ("BROKER:1", "rsm.config.accessKey", "canary"),
        ("BROKER:1", "plugin.jdbc.url", "canary"),
        ("BROKER:", "confluent.license", "canary"),
        ("BROKER:1", "listener.name.a.ssl.key.password", "424242424"),
        ("BROKER:1", "listener.name.a.plain.sasl.jaas.config", "canary"),
        ("BROKER:1", "listener.name.a.plugin.login", "canary"),
        ("BROKER:1", "plugin.Password", "424242424"),
        ("BROKER:1", "metrics.authToken", "424242424"),
        // Known, but not for this type of resource.
        ("GROUP:g", "ssl.keystore.location", "canary"),
        ("CLIENT_METRICS:m", "plugin.url", "canary"),
    ] {
        host.store(resource, name, value);
    }
    for reader in READERS {
        let output = host.run(reader).exits(0).prints("[redacted]");
        assert!(!output.stdout.contains("canary") && !output.stdout.contains("424242424"), "{reader}");
    }
    let last = host.run("dump data -o jsonl").column("offset").pop().unwrap();
    let bytes = host.run(&format!("dump data --hex {last}")).exits(0).prints("plugin.url");
    assert!(!bytes.stdout.contains("canary"));
    host.run("show configs data --show-secrets").prints("canary").prints("424242424");
}

#[test]
fn known_keys_and_plain_values_are_shown() {
    let host = Host::formatted("4.3");
    for (resource, name, value) in [
        ("BROKER:1", "listener.name.a.ssl.keystore.location", "/etc/kafka/a.jks"),
        ("BROKER:1", "leader.replication.throttled.rate", "1000"),
        ("BROKER:", "log.message.format.version", "3.0-IV1"),
        ("BROKER:", "plugin.ratio", "-0.5"),
        ("BROKER:", "plugin.enable", "TRUE"),
        ("GROUP:g", "share.auto.offset.reset", "earliest"),
        ("CLIENT_METRICS:m", "metrics", "org.apache.kafka"),
    ] {
        host.store(resource, name, value);
    }
    assert!(!host.run("show configs data").exits(0).stdout.contains("[redacted]"));
}
