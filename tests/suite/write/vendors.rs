//! A vendor's own records are no damage, and no edit loses them.

use std::fs;

use serde_json::Value;

use super::{LOG, Site};
use crate::support::log::{NOON, batch, batch_of_bytes, feature, foreign, no_op, partition, record, topic};
use crate::support::{assert_matches_schema, copy, edit};

const SNAPSHOT: &str = "00000000000000000006-0000000001.checkpoint";

struct Product {
    name: &'static str,
    features: &'static [(&'static str, i16)],
    types: [usize; 2],
}

const AUTOMQ: Product =
    Product { name: "AutoMQ", features: &[("metadata.version", 21), ("automq.version", 7)], types: [501, 600] };
const LATER_AUTOMQ: Product = Product { types: [519, 601], ..AUTOMQ };
const CONFLUENT: Product = Product {
    name: "Confluent Server",
    features: &[("confluent.metadata.version", 121), ("group.version", 1)],
    types: [10_000, 77],
};

impl Product {
    fn state(&self) -> Vec<Vec<u8>> {
        let features = self.features.iter().map(|(name, level)| feature(name, *level));
        features.chain([topic("orders", 1), partition(1, 0, &[1])]).chain(self.types.map(foreign)).collect()
    }

    /// `node-1` has six records of state, then a foreign record and a no-op.
    fn site(&self) -> Site {
        let site = Site::with("upgrade", &[]);
        site.configure(1, "controller.quorum.voters=1@localhost:19001");
        fs::create_dir_all(site.path("node-1").join(LOG)).unwrap();
        fs::write(site.path("node-1/meta.properties"), "version=1\nnode.id=1\ncluster.id=test\n").unwrap();
        let batches = [batch(0, 1, NOON, &self.state()), batch(6, 1, NOON, &[foreign(self.types[0]), no_op()])];
        fs::write(site.segment("node-1", 0), batches.concat()).unwrap();
        site
    }

    fn site_with_snapshot(&self) -> Site {
        let control = |offset, kind: u8, value: &[u8]| {
            let record = [&[0, 0, 0, 8, 0, 0, 0, kind, 2 * value.len() as u8], value, &[0]].concat();
            batch_of_bytes(offset, 1, NOON, 0x20, 1, &[&[2 * record.len() as u8], &*record].concat())
        };
        let header = control(0, 3, &[&[0, 0], &NOON.to_be_bytes()[..], &[0]].concat());
        let bytes = [header, batch(1, 1, NOON, &self.state()), control(7, 4, &[0, 0, 0])].concat();
        let site = self.site();
        fs::write(site.path("node-1").join(LOG).join(SNAPSHOT), bytes).unwrap();
        site
    }
}

fn findings(site: &Site, arguments: &str) -> Vec<Value> {
    site.run(&format!("check {arguments} -o json")).json()["findings"].as_array().unwrap().clone()
}

fn foreign_bytes(site: &Site, node: &str) -> Vec<Value> {
    site.rows(&format!("dump {node}")).into_iter().map(|row| row["raw"].clone()).filter(Value::is_string).collect()
}

#[test]
fn every_reader_takes_a_vendors_log_as_sound() {
    for product in [AUTOMQ, LATER_AUTOMQ, CONFLUENT] {
        for site in [product.site(), product.site_with_snapshot()] {
            let status = site.run("status node-1 -o json").exits(0).json();
            assert_matches_schema("status", &status);
            assert_eq!((&status["vendor"], &status["foreignRecords"]), (&product.name.into(), &3.into()));
            site.run("status node-1").prints(&format!("{}, with 3 records of its own", product.name));
            site.run("dump node-1").exits(0).prints(&format!("{}'s own, of type {}", product.name, product.types[1]));
            site.run("show topics node-1").exits(0).prints("orders").says(product.name);
            for reader in ["dump --from 6", "stats", "history topics", "timeline", "why orders-0", "diff --from 3"] {
                site.run(&format!("{reader} node-1")).exits(0);
            }
            site.run("shell node-1 -c ls").exits(0);
            site.run("report node-1 --into report.html").exits(0);
            copy(&site.path("node-1"), &site.path("copy"));
            site.run("compare node-1 copy").exits(0);

            site.run("check node-1").exits(0);
            let found = findings(&site, "node-1");
            let note = found.iter().find(|finding| finding["code"] == "vendor-log").unwrap();
            assert!(note["message"].as_str().unwrap().contains(product.name), "{note}");
            assert!(found.iter().all(|finding| finding["code"] != "no-known-release"), "{found:#?}");
        }
        product.site_with_snapshot().run(&format!("dump node-1/{LOG}/{SNAPSHOT}")).exits(0);
    }
}

#[test]
fn a_level_that_was_never_set_is_not_reported() {
    let site = CONFLUENT.site();
    assert_eq!(site.run("status node-1 -o json").json()["metadataVersion"], Value::Null);
    for line in ["status node-1", "check node-1", "check node-1 --upgrade-to 4.4"] {
        let output = site.run(line);
        assert!(!output.stdout.contains("-IV"), "{output:?}");
    }
}

#[test]
fn an_edit_keeps_foreign_records_or_refuses() {
    for product in [AUTOMQ, CONFLUENT] {
        let site = product.site_with_snapshot();
        let wanted = foreign_bytes(&site, "node-1");
        assert_eq!(wanted.len(), 3);
        site.run("snapshot node-1 --into saved").exits(2).says(product.name);
        assert!(!site.path("saved").exists());

        site.run("recover quorum node-1 --config node-1.properties --into new --apply").exits(0);
        assert_eq!(foreign_bytes(&site, "new"), wanted);

        copy(&site.path("node-1"), &site.path("whole"));
        edit(&site.segment("node-1", 0), |bytes| *bytes.last_mut().unwrap() ^= 1);
        site.run("recover log node-1 --from-copy whole --apply").exits(0);
        assert_eq!(foreign_bytes(&site, "node-1"), wanted);

        let snapshot = site.path("node-1").join(LOG).join(SNAPSHOT);
        edit(&snapshot, |bytes| bytes[200] ^= 1);
        site.run("recover snapshot node-1 --apply").exits(2).says("cannot rebuild it");
        site.run("recover log node-1 --from-copy whole --apply").exits(0);
        assert_eq!(site.run("status node-1 -o json").exits(0).json()["foreignRecords"], 3);
    }
}

#[test]
fn produce_adds_to_a_vendors_log_only_what_it_knows_the_form_of() {
    let config = r#"{"type":"Config","data":{"topic":"orders","name":"retention.ms","value":"-1"}}"#;
    for product in [AUTOMQ, CONFLUENT] {
        let site = product.site();
        let wanted = foreign_bytes(&site, "node-1");
        site.produce("node-1 --apply --risk-fork", config).exits(0);
        assert_eq!(foreign_bytes(&site, "node-1"), wanted);
        assert_eq!(site.rows("show features node-1").len(), 2);
    }
    let broker = r#"{"type":"RegisterBroker","data":{"brokerId":2,"endPoints":[]}}"#;
    CONFLUENT.site().produce("node-1 --risk-fork", broker).exits(2).says("Confluent Server writes RegisterBroker");
}

#[test]
fn no_cut_is_advised_for_a_record_that_is_merely_unknown() {
    let apache = Product { features: &[("metadata.version", 21), ("group.version", 1)], ..AUTOMQ };
    let newer_topic = [&[1, 2, 9], &topic("new", 2)[3..]].concat();
    for (product, last) in [
        (&apache, record(111, &[])),
        (&apache, newer_topic),
        (&AUTOMQ, record(111, &[])),
        // One of its own records may have made the topic.
        (&CONFLUENT, partition(9, 0, &[1])),
    ] {
        let site = product.site();
        let features: Vec<_> = product.features.iter().map(|(name, level)| feature(name, *level)).collect();
        fs::write(site.segment("node-1", 0), [batch(0, 1, NOON, &features), batch(2, 1, NOON, &[last])].concat())
            .unwrap();
        for line in
            ["check node-1", "recover log node-1", "recover quorum node-1 --config node-1.properties --into new"]
        {
            let output = site.run(line);
            assert!(output.status != 0 && !format!("{output:?}").contains("--cut-at"), "{line}: {output:?}");
        }
    }
}

#[test]
fn automqs_records_in_a_log_without_its_feature_are_not_called_sound() {
    let site = Product { features: &[("metadata.version", 21), ("group.version", 1)], ..AUTOMQ }.site();
    site.run("check node-1").exits(1).prints("does not set AutoMQ's feature");
}
