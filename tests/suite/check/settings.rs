//! A case for each code about stored settings, access and releases. `crate::config` tries their other forms.

use std::fs;

use crate::check::codes::{Case, raise};
use crate::check::rig::{Rig, SEGMENT};
use crate::support::log::{batch, record, topic, topic_config};

const BOTH_ROLES: &str = "process.roles=broker,controller\ninter.broker.listener.name=PLAIN\n\
    listeners=CONTROLLER://127.0.0.1:22001,PLAIN://127.0.0.1:22002";

fn empty_the_log(rig: &Rig) {
    fs::remove_dir_all(rig.file("")).unwrap();
    fs::create_dir(rig.file("")).unwrap();
}

pub const CASES: &[Case] = &[
    ("stored-setting-refused", "refuses", "'1' for topic guarded", "upgrade", |rig| {
        rig.append(&[topic_config("guarded", "segment.bytes", "1")])
    }),
    ("stored-setting-ignored", "-", "ignores message.format.version", "upgrade", |rig| {
        rig.append(&[topic_config("guarded", "message.format.version", "3.0")])
    }),
    ("stored-override", "-", "num.io.threads=7 is stored", "upgrade", |rig| {
        rig.set(&format!("{BOTH_ROLES}\nnum.io.threads=2"));
        rig.append(&[record(4, &[&[4], b"\x01", b"\x0fnum.io.threads", b"\x027"])])
    }),
    ("connections-shut-out", "unsure", "max.connections=0", "upgrade", |rig| rig.set("max.connections=0")),
    ("missing-store", "unsure", "has no key store", "upgrade", |rig| {
        rig.set("listener.security.protocol.map=CONTROLLER:SSL")
    }),
    ("node-cannot-log-in", "starts", "as 'node' with SCRAM-SHA-512", "upgrade", |rig| {
        rig.set(&format!(
            "{BOTH_ROLES}\nlistener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAIN:SASL_PLAINTEXT\n\
             sasl.enabled.mechanisms=SCRAM-SHA-512\nsasl.mechanism.inter.broker.protocol=SCRAM-SHA-512\n\
             listener.name.plain.scram-sha-512.sasl.jaas.config=Module required username=node password=secret;"
        ))
    }),
    ("node-locked-out", "refuses", "User:ANONYMOUS", "upgrade", |rig| {
        let authorizer = "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer";
        rig.set(&format!("{BOTH_ROLES}\n{authorizer}\nsuper.users=\nallow.everyone.if.no.acl.found=false"))
    }),
    ("quorum-state-voters", "refuses", "lists 1, 4, but quorum-state has 1", "kafka-3.6", |rig| {
        rig.set("controller.quorum.voters=1@a:1,4@b:1");
        rig.flags("--upgrade-to 3.6")
    }),
    ("no-metadata-version", "unsure", "sets no metadata.version", "upgrade", |rig| {
        empty_the_log(rig);
        fs::write(rig.file(SEGMENT), batch(0, 1, 0, &[topic("a", 7)])).unwrap()
    }),
    ("bootstrap-layout", "unsure", "where Kafka 4.3 does not expect them", "upgrade", |rig| {
        empty_the_log(rig);
        let zero = rig.file("00000000000000000000-0000000000.checkpoint");
        fs::rename(rig.path("node-1/bootstrap.checkpoint"), zero).unwrap();
        rig.flags("--upgrade-to 4.3")
    }),
    ("disks-need-level", "starts", "the cluster has 14", "kafka-3.6", |rig| {
        rig.add_disk(|meta| meta);
        rig.flags("--upgrade-to 3.9")
    }),
];

#[test]
fn each_is_raised() {
    raise(CASES);
}
