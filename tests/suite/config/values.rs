//! The values in a `server.properties`.

use super::Host;

const FORMAT: &str = "storage format -c s.properties -t test";

#[test]
fn check_and_format_refuse_the_same_values() {
    let formatted = Host::formatted("4.3");
    for (line, words) in [
        ("num.io.threads=0", "num.io.threads must be at least 1"),
        ("log.retention.hours=7d", "must be a whole number"),
        ("num.partitions=99999999999", "must be at most 2147483647"),
        ("auto.create.topics.enable=yes", "must be true or false"),
        ("log.cleaner.min.cleanable.ratio=half", "must be a number"),
        ("log.cleanup.policy=Compact", "can only be compact, delete"),
        ("compression.gzip.level=0", "must be from 1 to 9, or -1"),
        ("listener.name.plaintext.num.network.threads=0", "must be at least 1"),
        ("log.retention.minutes=0", "or -1 for no limit"),
        ("replica.lag.time.max.ms=100", "must not be above replica.lag.time.max.ms"),
        ("group.consumer.session.timeout.ms=10000", "group.consumer.min.session.timeout.ms is 45000"),
        ("max.connections.per.ip=0", "can be 0 only if"),
        ("early.start.listeners=OTHER", "not in listeners"),
        ("group.share.assignors=simple,other", "exactly one assignor"),
    ] {
        formatted.configure(line);
        formatted
            .finding("s.properties", "bad-setting", "error refuses")
            .says("message", words)
            .says("message", "(line 7)");
        let host = Host::unformatted();
        host.configure(line);
        host.run(FORMAT).exits(1).says(words);
        assert!(!host.path("data").exists(), "{line}");
    }
}

#[test]
fn what_kafka_accepts_is_accepted() {
    let host = Host::unformatted();
    host.configure(
        "num.io.threads=+8 \nauto.create.topics.enable=FALSE\nlog.cleaner.min.cleanable.ratio=.5f\n\
         log.cleanup.policy=compact , delete\nlog.retention.hours=0\nlog.retention.ms=-5\nmy.plugin.size=big\n\
         listener.name.gone.num.network.threads=x\nzookeeper.session.timeout.ms=x",
    );
    host.run(FORMAT).exits(0);
    host.lacks("s.properties", "bad-setting");
}

#[test]
fn a_value_is_judged_by_the_releases_that_can_run() {
    let host = Host::unformatted();
    host.configure("log.segment.bytes=100000");
    host.run(FORMAT).exits(1).says("log.segment.bytes must be at least 1048576");
    host.run(&format!("{FORMAT} -r 3.9")).exits(0).says("and later will not start");
    host.finding("s.properties", "bad-setting", "warning unsure");
    host.lacks("s.properties --upgrade-to 3.9", "bad-setting");
    host.finding("s.properties --upgrade-to 4.4", "blocking-setting", "error refuses")
        .says("hint", "correct the setting");
}

#[test]
fn a_value_that_fails_only_later_in_the_start_is_refused_too() {
    let host = Host::formatted("4.3");
    for line in ["broker.heartbeat.interval.ms=0", "log.flush.interval.ms=-1", "log.dirs=data,./data"] {
        host.configure(line);
        host.finding("s.properties", "bad-setting", "error refuses").says("message", line.split('=').next().unwrap());
    }
    host.configure("authorizer.class.name=kafka.security.authorizer.AclAuthorizer");
    host.finding("s.properties", "bad-setting", "error refuses").says("message", "StandardAuthorizer");
}

#[test]
fn a_value_on_which_the_start_hangs_is_a_risk() {
    let host = Host::formatted("3.9");
    for (line, words) in [
        ("broker.heartbeat.interval.ms=1", "far too low"),
        ("leader.imbalance.check.interval.seconds=99999999999", "far too high"),
    ] {
        host.configure(line);
        host.finding("s.properties", "bad-setting", "warning unsure").says("message", words);
    }
    host.configure("leader.imbalance.check.interval.seconds=9000000000");
    host.lacks("s.properties", "bad-setting");
}

#[test]
fn a_limit_that_only_the_share_coordinator_checks_is_known() {
    let host = Host::formatted("4.1");
    host.configure("share.coordinator.snapshot.update.records.per.snapshot=501");
    host.finding("s.properties --upgrade-to 4.1", "blocking-setting", "error refuses").says("message", "500");
}

#[test]
fn a_bad_value_is_not_repeated_since_a_lost_line_end_can_put_a_password_in_it() {
    let host = Host::formatted("4.3");
    host.configure("num.io.threads=8 ssl.key.password=canary");
    assert!(!host.run("check s.properties").exits(1).stdout.contains("canary"));
}

#[test]
fn a_plug_in_leaves_the_node_partly_seen() {
    let host = Host::formatted("4.3");
    host.configure("metric.reporters=com.example.Reporter");
    host.finding("s.properties", "indirect-settings", "note -").says("message", "metric.reporters");
    let host = Host::running("4.3");
    host.store("BROKER:", "metric.reporters", "com.example.Reporter");
    host.finding("s.properties", "indirect-settings", "note -").says("message", "metric.reporters");
}

#[test]
fn values_that_do_not_fit_each_other_are_refused() {
    let host = Host::formatted("3.9");
    let tiered = "remote.log.storage.system.enable=true";
    for (lines, words) in [
        ("metadata.log.segment.bytes=1048576", "at least 8388608"),
        ("metadata.log.dir=data/", "spelt as in log.dirs"),
        ("controller.quorum.voters=1@0.0.0.0:32100", "reachable host"),
        ("log.cleaner.min.compaction.lag.ms=2\nlog.cleaner.max.compaction.lag.ms=1", "must not be above"),
        ("max.connections.per.ip.overrides=10.0.0.0/8:100", "ranges"),
        (tiered, "needs remote.log.storage.manager.class.name"),
        (&format!("{tiered}\nremote.log.storage.manager.class.name=a.B\nlog.local.retention.ms=-1"), "total retention"),
    ] {
        host.configure(lines);
        host.finding("s.properties --upgrade-to 3.9", "bad-setting", "error refuses").says("message", words);
    }
    // Later releases ignore these keys.
    for line in ["log.message.format.version=1.5", "inter.broker.protocol.version=3.10"] {
        host.configure(line);
        host.finding("s.properties --upgrade-to 3.9", "blocking-setting", "error refuses")
            .says("message", "no version");
    }
    host.configure("log.message.format.version=0.10.2-IV0\ninter.broker.protocol.version=3.6.1");
    host.lacks("s.properties --upgrade-to 3.9", "blocking-setting");
}

#[test]
fn a_misspelt_class_of_kafkas_is_a_risk() {
    let host = Host::formatted("4.3");
    host.configure("authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthoriser");
    host.finding("s.properties", "bad-setting", "warning unsure").says("hint", "authorizer.StandardAuthorizer?");
    host.configure("replica.selector.class=org.apache.kafka.common.replica.RackAwareReplicaSelector");
    host.lacks("s.properties", "bad-setting");
    host.lacks("s.properties", "indirect-settings");
}

#[test]
fn a_controller_needs_the_log_dirs_that_it_does_not_use() {
    let host = Host::formatted("4.3");
    host.configure(
        "process.roles=controller\nlisteners=CONTROLLER://127.0.0.1:32100\nmetadata.log.dir=data\nlog.dirs=idle",
    );
    host.finding("s.properties", "unformatted", "error refuses").says("message", "idle");
    host.run(&format!("{FORMAT} --ignore-formatted")).exits(0);
    host.run("check s.properties").exits(0).prints("sound");
}

#[test]
fn a_cluster_that_began_in_kraft_mode_cannot_migrate() {
    let host = Host::running("3.9");
    host.configure("zookeeper.metadata.migration.enable=true\nzookeeper.connect=127.0.0.1:32102");
    host.finding("s.properties --upgrade-to 3.9", "bad-setting", "error refuses").says("message", "began in KRaft");
}

#[test]
fn a_tiered_topic_needs_tiered_storage() {
    let host = Host::running("4.3");
    host.store("TOPIC:orders", "remote.storage.enable", "true");
    host.finding("s.properties", "bad-setting", "warning unsure").says("message", "orders");
}
