//! Whether the nodes let each other in.

use serde_json::json;

use super::Host;

const AUTHORIZER: &str = "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer";
const OPEN: &str = "allow.everyone.if.no.acl.found=true";

fn add_acl(host: &Host, principal: &str, operation: &str, permission: &str, from: &str) {
    host.append(
        "AccessControlEntry",
        json!({"resourceType": "CLUSTER", "resourceName": "kafka-cluster", "principal": principal,
               "operation": operation, "permissionType": permission, "host": from}),
    );
}

/// The listener logs in with SCRAM as `node`.
fn scram(listener: &str, password: &str) -> String {
    let protocol = |name| if name == listener { "SASL_PLAINTEXT" } else { "PLAINTEXT" };
    format!(
        "listener.security.protocol.map=PLAINTEXT:{},CONTROLLER:{}\ninter.broker.listener.name=PLAINTEXT\n\
         sasl.enabled.mechanisms=SCRAM-SHA-256\nsasl.mechanism.inter.broker.protocol=SCRAM-SHA-256\n\
         sasl.mechanism.controller.protocol=SCRAM-SHA-256\n\
         listener.name.{listener}.scram-sha-256.sasl.jaas.config=a.ScramLoginModule required username=node password=\"{password}\";",
        protocol("plaintext"),
        protocol("controller"),
    )
}

#[test]
fn one_acl_on_the_cluster_ends_the_default_for_the_nodes_too() {
    let host = Host::running("4.3");
    host.configure(AUTHORIZER);
    host.finding("s.properties", "node-locked-out", "error refuses").says("hint", "super.users=User:ANONYMOUS");
    host.configure(&format!("{AUTHORIZER}\n{OPEN}"));
    host.lacks("s.properties", "node-locked-out");
    add_acl(&host, "User:monitor", "DESCRIBE", "ALLOW", "*");
    host.finding("s.properties", "node-locked-out", "error refuses").says("message", "1 ACL for others");
    // The node may well connect from this address.
    add_acl(&host, "User:ANONYMOUS", "CLUSTER_ACTION", "ALLOW", "10.0.0.1");
    host.lacks("s.properties", "node-locked-out");
    add_acl(&host, "User:*", "ALL", "DENY", "*");
    host.finding("s.properties", "node-locked-out", "error refuses").says("message", "denies ALL to User:*");
    host.configure(&format!("{AUTHORIZER}\nsuper.users=User:admin; User:ANONYMOUS"));
    host.lacks("s.properties", "node-locked-out");
}

#[test]
fn the_hints_edits_let_a_node_back_in() {
    let host = Host::running("4.3");
    host.configure(AUTHORIZER);
    add_acl(&host, "User:*", "ALL", "DENY", "*");
    for words in ["denies ALL", "no ACL allows"] {
        host.follow(&host.finding("s.properties", "node-locked-out", "error refuses").says("message", words), "");
    }
    host.lacks("s.properties", "node-locked-out");
}

#[test]
fn a_misspelt_list_of_super_users_is_explained() {
    let host = Host::running("4.3");
    host.configure(&format!("{AUTHORIZER}\nsuper.users=User:admin,User:ANONYMOUS"));
    host.finding("s.properties", "node-locked-out", "error refuses").says("hint", "=User:admin;User:ANONYMOUS on");
    host.configure(&format!("{AUTHORIZER}\nsuper.users=admin"));
    host.finding("s.properties", "bad-setting", "error refuses").says("message", "such as User:admin");
    host.configure(&format!("{AUTHORIZER}\nsuper.users=${{ADMINS}}"));
    host.lacks("s.properties", "node-locked-out");
}

#[test]
fn voters_must_be_super_users_whatever_the_acls_say() {
    let host = Host::formatted("4.3");
    host.configure(&format!("{AUTHORIZER}\n{OPEN}\ncontroller.quorum.voters=1@127.0.0.1:32100,2@b:1,3@c:1"));
    host.finding("s.properties", "node-locked-out", "error unsure").says("consequence", "cannot elect one");
}

#[test]
fn a_brokers_file_only_suggests_what_the_controllers_do() {
    let host = Host::running("4.3");
    let broker = "process.roles=broker\nlisteners=PLAINTEXT://127.0.0.1:1\ncontroller.quorum.voters=2@b:1";
    host.configure(&format!("{AUTHORIZER}\n{broker}"));
    host.finding("s.properties", "node-locked-out", "warning unsure").says("message", "if the controllers have");
    host.configure(&format!(
        "{AUTHORIZER}\n{broker}\nlistener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:SSL"
    ));
    host.lacks("s.properties", "node-locked-out");
}

#[test]
fn a_certificates_principal_is_not_guessed() {
    let host = Host::running("4.3");
    let tls = "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:SSL\nssl.keystore.location=store\n\
        ssl.keystore.password=secret";
    host.configure(&format!("{AUTHORIZER}\n{tls}"));
    host.finding("s.properties", "node-locked-out", "error refuses");
    host.configure(&format!("{AUTHORIZER}\n{tls}\nlistener.name.controller.ssl.client.auth=required"));
    host.lacks("s.properties", "node-locked-out");
}

#[test]
fn the_nodes_scram_user_must_be_in_the_metadata_with_its_password() {
    let host = Host::running("4.3");
    host.configure(&scram("controller", "canary"));
    host.finding("s.properties", "node-cannot-log-in", "error refuses");
    host.configure(&scram("plaintext", "canary"));
    let finding = host.finding("s.properties", "node-cannot-log-in", "error starts").says("message", "no such user");
    assert!(!host.run("check s.properties").stdout.contains("canary"));
    host.follow(&finding, "canary");
    host.lacks("s.properties", "node-cannot-log-in");
    host.configure(&scram("plaintext", "other"));
    host.finding("s.properties", "node-cannot-log-in", "error starts").says("message", "another password");
}

#[test]
fn a_new_cluster_has_the_users_that_formatting_added() {
    for (flags, is_missing) in [("", true), ("-S SCRAM-SHA-256=[name=node,password=secret]", false)] {
        let host = Host::unformatted();
        host.configure(&scram("plaintext", "secret"));
        host.run(&format!("storage format -c s.properties -t test {flags}")).exits(0);
        assert_eq!(host.findings("s.properties", "node-cannot-log-in").len(), usize::from(is_missing));
    }
}

#[test]
fn a_plain_login_must_be_well_formed_offered_and_listed() {
    let host = Host::running("4.3");
    let configure = |options: &str, offered: &str| {
        host.configure(&format!(
            "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:SASL_PLAINTEXT\n\
             sasl.mechanism.controller.protocol=PLAIN\nsasl.enabled.mechanisms={offered}\n\
             listener.name.controller.plain.sasl.jaas.config=\
             org.apache.kafka.common.security.plain.PlainLoginModule required username=node password=canary {options}"
        ))
    };
    configure("user_node=canary;", "PLAIN");
    host.run("check s.properties").exits(0).prints("sound");
    configure("user_node=canary", "PLAIN");
    host.finding("s.properties", "bad-setting", "error refuses").says("message", "semicolon");
    configure("user_node=old;", "PLAIN");
    host.finding("s.properties", "node-cannot-log-in", "error refuses").says("hint", "user_node");
    assert!(!host.run("check s.properties").stdout.contains("canary"));
    configure("user_node=canary;", "SCRAM-SHA-512");
    host.finding("s.properties", "node-cannot-log-in", "error refuses").says("hint", "one of: SCRAM-SHA-512");
    host.finding("s.properties", "indirect-settings", "note -").says("message", "scram-sha-512.sasl.jaas.config");
}
