//! Stored configs, against the release and the file.

use super::Host;

const TLS: &str = "listeners=PLAINTEXT://127.0.0.1:1,CONTROLLER://127.0.0.1:32100,TLS://127.0.0.1:2\n\
    listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,TLS:SSL";

#[test]
fn a_value_that_the_next_release_refuses_is_mended_while_the_brokers_run() {
    let host = Host::running("3.9");
    host.store("TOPIC:orders", "segment.bytes", "100000");
    host.finding("s.properties", "stored-setting-refused", "warning starts").says("consequence", "4.1 and later");
    host.lacks("s.properties --upgrade-to 4.0", "stored-setting-refused");
    for source in ["s.properties", "data"] {
        host.finding(&format!("{source} --upgrade-to 4.4"), "stored-setting-refused", "error refuses")
            .says("message", "'100000' for topic orders")
            .says("hint", "--entity-name orders --add-config segment.bytes=VALUE");
    }
}

#[test]
fn a_value_that_stops_the_brokers_is_mended_offline() {
    let host = Host::running("4.3");
    host.store("TOPIC:gone", "segment.bytes", "1");
    host.store("TOPIC:orders", "my.plugin", "1");
    host.lacks("s.properties", "stored-setting-refused");
    host.store("TOPIC:orders", "segment.bytes", "1");
    host.follow(&host.finding("s.properties", "stored-setting-refused", "error refuses"), "");
    host.lacks("s.properties", "stored-setting-refused");
}

#[test]
fn a_bad_retention_is_replaced_and_never_removed() {
    let host = Host::running("4.3");
    host.store("TOPIC:orders", "retention.ms", "forever");
    let finding =
        host.finding("s.properties", "stored-setting-refused", "error refuses").says("hint", "may delete messages");
    host.follow(&finding, "-1");
    assert_eq!(host.run("show configs data --topic orders -o jsonl").column("value"), ["-1"]);
}

#[test]
fn what_a_release_ignores_is_named() {
    for (resource, name, value, words) in [
        ("TOPIC:orders", "message.downconversion.enable", "false", "is no key of that release"),
        ("BROKER:1", "advertised.listeners", "PLAINTEXT://other:1", "can only be set in server.properties"),
        ("BROKER:", "log.segment.bytes", "100000", "must be at least 1048576"),
    ] {
        let host = Host::running("3.9");
        host.store(resource, name, value);
        host.lacks("data", "stored-setting-ignored");
        host.finding("data --upgrade-to 4.4", "stored-setting-ignored", "warning -").says("message", words);
    }
    for (resource, name, value, words) in [
        ("BROKER:", "listener.name.a.ssl.protocol", "TLS", "for a single broker"),
        ("BROKER:1", "ssl.keystore.location", "/gone", "for a single listener"),
        ("BROKER:1", "max.connections.per.ip", "0", "applies none of them"),
    ] {
        let host = Host::running("4.3");
        host.store(resource, name, value);
        host.finding("s.properties", "stored-setting-ignored", "warning -").says("message", words);
        host.lacks("s.properties", "connections-shut-out");
    }
}

#[test]
fn a_stored_value_that_wins_over_the_file_is_named() {
    let host = Host::running("4.3");
    host.configure("min.insync.replicas=1");
    host.lacks("s.properties", "stored-override");
    host.configure("min.insync.replicas=2");
    host.finding("s.properties", "stored-override", "warning -")
        .says("hint", "--entity-default --add-config min.insync.replicas=2");

    host.configure("log.retention.hours=720");
    host.store("BROKER:", "log.retention.ms", "1000");
    host.finding("s.properties", "stored-override", "warning -")
        .says("message", "log.retention.hours=720, but log.retention.ms=1000");

    host.configure("num.io.threads=4");
    host.store("BROKER:", "num.io.threads", "5");
    host.store("BROKER:2", "num.io.threads", "6");
    host.finding("s.properties", "stored-override", "note -").says("message", "=5");
    host.store("BROKER:1", "num.io.threads", "4");
    host.lacks("s.properties", "stored-override");

    host.configure("listener.name.a.ssl.key.password=canary-1");
    host.store("BROKER:1", "listener.name.a.ssl.key.password", "canary-2");
    assert!(!host.run("check s.properties").prints("stored-override").stdout.contains("canary"));
}

#[test]
fn a_limit_that_shuts_out_connections_is_removed_offline() {
    for (resource, name, value, wanted) in [
        ("BROKER:", "max.connections", "0", "error unsure"),
        ("BROKER:1", "max.connection.creation.rate", "0", "error unsure"),
        ("BROKER:", "max.connections.per.ip.overrides", "localhost:0", "error unsure"),
        ("BROKER:1", "listener.name.plaintext.max.connections", "1", "error starts"),
    ] {
        let host = Host::running("4.3");
        host.store(resource, name, value);
        host.follow(&host.finding("s.properties", "connections-shut-out", wanted).says("message", name), "");
        host.lacks("s.properties", "connections-shut-out");
    }
    let host = Host::running("4.3");
    host.store("BROKER:", "max.connections.per.ip.overrides", "192.0.2.7:0");
    host.lacks("s.properties", "connections-shut-out");
    host.append("RegisterBroker", serde_json::json!({"brokerId": 2, "endPoints": []}));
    host.store("BROKER:2", "max.connections", "0");
    host.finding("data", "connections-shut-out", "error -").says("message", "broker 2");
}

#[test]
fn a_missing_store_counts_only_for_a_listener_with_tls_on_this_machine() {
    let host = Host::running("4.3");
    let store = host.path("store.jks").display().to_string();
    host.configure(&format!("ssl.keystore.location={store}"));
    host.lacks("s.properties", "missing-store");
    host.configure(&format!("{TLS}\nssl.keystore.location={store}"));
    host.finding("s.properties", "missing-store", "error refuses");
    host.configure(&format!("{TLS}\nssl.keystore.location={store}\nlog.dirs=/no/such/machine"));
    host.lacks("s.properties data", "missing-store");

    host.configure(TLS);
    host.store("BROKER:1", "listener.name.tls.ssl.truststore.location", &store);
    host.finding("s.properties", "missing-store", "warning starts");
    std::fs::write(&store, "").unwrap();
    host.lacks("s.properties", "missing-store");
}

#[test]
fn the_settings_of_a_store_must_fit_each_other_and_its_file() {
    let host = Host::running("4.3");
    let location = format!("ssl.keystore.location={}", host.path("key.pem").display());
    std::fs::write(host.path("key.pem"), "-----BEGIN PRIVATE KEY-----").unwrap();
    for (lines, code, words) in [
        (location.clone(), "bad-setting", "ssl.keystore.password is not"),
        ("listener.name.tls.ssl.truststore.password=a".into(), "bad-setting", "ssl.truststore.location is not"),
        (format!("{location}\nssl.keystore.password=a\nssl.keystore.type=PEM"), "bad-setting", "PEM format"),
        (format!("{location}\nssl.keystore.password=a"), "missing-store", "needs ssl.keystore.type=PEM"),
        ("inter.broker.listener.name=TLS".into(), "missing-store", "has no key store"),
    ] {
        host.configure(&format!("{TLS}\n{lines}"));
        host.finding("s.properties", code, "error refuses").says("message", words);
    }
    host.configure(&format!("{TLS}\n{location}\nssl.keystore.type=PEM"));
    host.run("check s.properties").exits(0);
}
