//! Client properties, TLS, SASL, finding the leader, and a message for each failure.

use std::io::Write;
use std::net::{TcpListener, TcpStream};

use crate::live::mock::{self, Account, DESCRIBE_QUORUM, Mock, tls};
use crate::support::{Output, fixture, kraftlog};

const TLS: &str = "security.protocol=SSL\nssl.truststore.location=fixtures/tls/ca.pem\n";

/// Every password in these tests contains `secret`, and none may be printed.
fn describe(address: impl std::fmt::Display, properties: &str) -> Output {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(properties.as_bytes()).unwrap();
    let file = file.path().display();
    let output = kraftlog(&format!(
        "metadata-quorum --bootstrap-controller {address} --command-config {file} describe --status"
    ));
    assert!(!format!("{output:?}").to_lowercase().replace("\\\"secret\\\"", "").contains("secret"), "{output:?}");
    output
}

fn login(mechanism: &str, user: &str, password: &str) -> String {
    let jaas = format!("a.LoginModule required \\\n  username=\"{user}\" \\\n  password=\"{password}\";");
    format!("security.protocol=SASL_PLAINTEXT\nsasl.mechanism={mechanism}\nsasl.jaas.config={jaas}\n")
}

fn with_account(user: &'static str, password: &'static str) -> Mock {
    Mock::start(|node| node.account = Some(Account { user, password, is_impostor: false }))
}

/// As PEM is pasted into a properties file.
fn inline(file: &str) -> String {
    std::fs::read_to_string(fixture("tls").join(file)).unwrap().trim().replace('\n', " \\\n")
}

#[test]
fn every_kind_of_store_gives_mutual_tls() {
    let mock = Mock::start(|node| node.tls = tls("server.pem", true));
    for (trust, key, key_password) in [
        ("ca.pem", "client.pem", ""),
        ("ca.pem", "client-encrypted.pem", "key-secret"),
        ("trust.p12", "client.p12", ""),
        ("trust.p12", "client-legacy.p12", ""),
        ("trust.jks", "client.jks", "key-secret"),
    ] {
        let store = |kind, name| format!("ssl.{kind}.location=fixtures/tls/{name}\nssl.{kind}.password=store-secret\n");
        let (trust, key) = (store("truststore", trust), store("keystore", key));
        describe(&mock, &format!("security.protocol=ssl\n{trust}{key}ssl.key.password={key_password}")).exits(0);
    }
    let client = inline("client.pem");
    let (key, chain) = client.split_at(client.find(" \\\n-----BEGIN CERTIFICATE").unwrap());
    let trust = format!("security.protocol=SSL\nssl.truststore.certificates={}", inline("ca.pem"));
    describe(&mock, &format!("{trust}\nssl.keystore.key={key}\nssl.keystore.certificate.chain={chain}")).exits(0);
}

#[test]
fn a_store_that_cannot_be_opened_is_named_before_connecting() {
    let mock = Mock::start(|node| node.tls = tls("server.pem", true));
    for (key_store, passwords, words) in [
        ("client.p12", "ssl.keystore.password=wrong-secret", "line 4: ssl.keystore.password does not open"),
        ("client.jks", "ssl.keystore.password=wrong-secret", "ssl.keystore.password does not open"),
        ("client.jks", "ssl.keystore.password=store-secret", "ssl.key.password is needed to open the private key"),
        ("client-encrypted.pem", "ssl.key.password=wrong-secret", "ssl.key.password does not open"),
        ("ca.pem", "", "holds no private key"),
        ("make", "", "neither PEM, PKCS#12 nor JKS"),
        ("absent.jks", "", "absent.jks"),
    ] {
        describe(&mock, &format!("{TLS}ssl.keystore.location=fixtures/tls/{key_store}\n{passwords}"))
            .exits(1)
            .says(words);
    }
}

#[test]
fn the_servers_certificate_is_verified() {
    const NO_NAME_CHECK: &str = "ssl.endpoint.identification.algorithm=\n";
    let ask =
        |identity, more: &str| describe(Mock::start(|node| node.tls = tls(identity, false)), &format!("{TLS}{more}"));
    ask("expired.pem", "").exits(1).says("has expired");
    ask("self-signed.pem", NO_NAME_CHECK).exits(1).says("has a certificate that");
    ask("server.pem", "ssl.truststore.location=fixtures/tls/self-signed.pem").exits(1).says("no trusted authority");
    ask("self-signed.pem", "ssl.truststore.location=fixtures/tls/self-signed.pem").exits(0);
    ask("other-name.pem", "").exits(1).says("not for this host name, but for other.example");
    ask("other-name.pem", NO_NAME_CHECK).exits(0);
}

#[test]
fn the_common_name_counts_only_without_other_names_as_in_java() {
    for versions in [[&rustls::version::TLS12], [&rustls::version::TLS13]] {
        let old = Mock::start(|node| node.tls = mock::tls_of_versions("version-1.pem", false, &versions));
        describe(format!("localhost:{}", old.port), TLS).exits(0);
        describe(&old, TLS).exits(1).says("but for CN=localhost");
        describe(format!("localhost:{}", old.port), &TLS.replace("ca.pem", "self-signed.pem"))
            .exits(1)
            .says("no trusted");
    }
    let other = Mock::start(|node| node.tls = tls("other-name.pem", false));
    describe(format!("localhost:{}", other.port), TLS).exits(1).says("not for this host name");
}

#[test]
fn a_mismatch_of_protocols_is_named() {
    let (plain, mutual) = (Mock::start(|_| {}), Mock::start(|node| node.tls = tls("server.pem", true)));
    describe(&plain, TLS).exits(1).says("probably a plaintext listener");
    describe(&mutual, "").exits(1).says("expects TLS");
    describe(&mutual, TLS).exits(1).says("refused this client's certificate");
    describe(&plain, &login("PLAIN", "ann", "a-secret")).exits(1).says("does not use SASL");
    let sasl = with_account("ann", "a-secret");
    describe(&sasl, "").exits(1).says("expects a SASL login with PLAIN, SCRAM-SHA-256");
    describe(&sasl, &login("SCRAM-SHA-512", "ann", "a-secret")).exits(1).says("does not offer SCRAM-SHA-512");
    describe(Mock::start(|node| node.is_broker = true), "").exits(1).says("is a broker's port");
    kraftlog(&format!("metadata-quorum --bootstrap-server {plain} describe --status"))
        .exits(1)
        .says("is a controller's port");
}

#[test]
fn logins_succeed_only_with_the_password() {
    let mock = with_account("a=n,n", "a \"secret\"");
    for mechanism in ["PLAIN", "SCRAM-SHA-256"] {
        describe(&mock, &login(mechanism, "a=n,n", r#"a \\"secret\\""#)).exits(0);
        describe(&mock, &login(mechanism, "a=n,n", "wrong-secret")).exits(1).says("wrong user name or password");
    }
    mock.node().account.as_mut().unwrap().is_impostor = true;
    describe(&mock, &login("SCRAM-SHA-256", "a=n,n", "other-secret")).exits(1).says("could not prove");
}

#[test]
fn a_utf8_password_works_as_typed_and_as_kafka_misreads_it() {
    for stored in ["é-secret", "Ã©-secret"] {
        describe(with_account("ann", stored), &login("PLAIN", "ann", "é-secret")).exits(0);
    }
}

#[test]
fn a_password_can_come_from_a_provider() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("vault"), "ann=a-secret").unwrap();
    let provider =
        "config.providers=f\nconfig.providers.f.class=org.apache.kafka.common.config.provider.FileConfigProvider\n";
    let with_key = |key| login("PLAIN", "ann", &format!("${{f:{}/vault:{key}}}", folder.path().display())) + provider;
    let mock = with_account("ann", "a-secret");
    describe(&mock, &with_key("ann")).exits(0);
    describe(&mock, &with_key("bob")).exits(1).says("vault:bob");
}

#[test]
fn settings_that_cannot_work_are_refused_by_name_before_connecting() {
    let mock = Mock::start(|_| {});
    for (properties, words) in [
        (login("GSSAPI", "ann", "a-secret"), "Kerberos"),
        (login("", "ann", "a-secret"), "Kerberos"),
        (login("OAUTHBEARER", "ann", "a-secret"), "OAuth"),
        (login("AWS_MSK_IAM", "ann", "a-secret"), "'AWS_MSK_IAM'"),
        (login("PLAIN", "ann", "a-secret").replace(';', ""), "line 3: sasl.jaas.config does not end with a semicolon"),
        (login("PLAIN", "ann", "a-secret").replace("password", "passwd"), "has no password"),
        (login("PLAIN", "ann", "a-secret").replace('\n', " "), "line 1: security.protocol is 'SASL_PLAINTEXT…'"),
        ("security.protocol=\"SSL\"".into(), "security.protocol is in quotes"),
        ("request.timeout.ms=soon".into(), "request.timeout.ms is 'soon'"),
    ] {
        describe(&mock, &properties).exits(1).says(words);
    }
    assert!(mock.node().requests.is_empty());
}

#[test]
fn each_address_is_tried_and_redirects_are_followed() {
    let (leader, dead) = (Mock::start(|_| {}), Mock::start(|node| node.is_dead = true));
    let follower = Mock::start(|node| (node.id, node.controllers) = (2, vec![(1, leader.port)]));
    describe(format!("{dead},{follower}"), "").exits(0).prints("LeaderId:               1\n");
    // The leader's advertised address may be out of our reach.
    follower.node().controllers = vec![(1, dead.port)];
    describe(format!("{follower},{leader}"), "").exits(0);
}

#[test]
fn an_election_is_waited_out_but_not_for_ever() {
    let mock = Mock::start(|node| node.leader = None);
    describe(&mock, "default.api.timeout.ms=1500").exits(1).says("no leader answered within 1.5 s").says("majority");
    mock.node().requests.clear();
    mock.node().hook = Some(Box::new(|_, node, _| node.leader = (node.requests.len() > 7).then_some(1)));
    describe(&mock, "").exits(0);
}

#[test]
fn a_port_that_is_closed_or_silent_is_named() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    // The near end of a connection is a port of ours on which nothing listens.
    let closed = TcpStream::connect(silent.local_addr().unwrap()).unwrap();
    describe(closed.local_addr().unwrap(), "").exits(1).says("nothing is listening");
    describe(silent.local_addr().unwrap(), "socket.connection.setup.timeout.ms=100")
        .exits(1)
        .says("did not answer within 100 ms");
}

#[test]
fn replies_are_bounded_and_checked() {
    type Damage = fn(&mut Vec<u8>);
    let cases: [(Damage, &str); 4] = [
        (|frame| frame[0] = 0x7f, "it claims 2.1 GB"),
        (|frame| frame[7] ^= 1, "answers another request"),
        (|frame| frame[12..17].copy_from_slice(&[0xff, 0xff, 0xff, 0xff, 0x07]), "malformed reply"),
        (|frame| frame.truncate(20), "did not answer within"),
    ];
    for (damage, words) in cases {
        let hook = move |key, _: &mut _, frame: &mut _| {
            if key == DESCRIBE_QUORUM {
                damage(frame)
            }
        };
        describe(Mock::start(|node| node.hook = Some(Box::new(hook))), "request.timeout.ms=2000").exits(1).says(words);
    }
    let web = Mock::start(|node| {
        node.hook = Some(Box::new(|_, _, frame| *frame = b"HTTP/1.1 400 Bad Request\r\n\r\n".into()))
    });
    describe(web, "").exits(1).says("does not speak Kafka's protocol");
}
