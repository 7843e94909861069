//! `recover quorum` and `recover endpoints`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{assert_matches_schema, edit};
use crate::write::{LOG, Site, rows};

const RECOVER: &str = "--config node-1.properties --into new";

fn voters(site: &Site, node: &str) -> Value {
    site.rows(&format!("dump {node} --type Voters")).last().unwrap()["data"]["voters"].clone()
}

#[test]
fn the_best_copy_wins_though_it_is_a_brokers() {
    let site = Site::with("diverged", &["node-1", "node-11", "node-1.properties"]);
    let (before, best) = (site.files("."), site.log("node-11"));
    let plan = site.run(&format!("recover quorum . {RECOVER} -o json")).exits(0).json();
    assert_matches_schema("recover", &plan);
    assert!(plan["losses"][0].as_str().unwrap().contains("phantom"), "{plan}");
    assert_eq!(site.files("."), before);

    site.run(&format!("recover quorum . {RECOVER} --apply")).exits(0).prints("add-controller");
    assert!(site.log("new").starts_with(&best));
    for kind in ["topics", "configs", "features"] {
        assert_eq!(site.rows(&format!("show {kind} new")), site.rows(&format!("show {kind} node-11")));
    }
    let [voter] = &voters(&site, "new").as_array().unwrap().clone()[..] else { panic!("not one voter") };
    assert_eq!((&voter["voterId"], &voter["voterDirectoryId"]), (&json!(1), &site.status("node-1", "directoryId")));
    assert_eq!(site.status("new", "directoryId"), voter["voterDirectoryId"]);
    assert!(plan["epoch"].as_i64() >= site.status("node-11", "lastEpoch").as_i64().map(|epoch| epoch + 1000));
    site.run("check new").exits(0);

    let after = site.files(".");
    site.run(&format!("recover quorum . {RECOVER} --apply")).exits(0).says("nothing to do");
    site.run(&format!("recover quorum node-1 {RECOVER} --apply")).exits(2).says("not overwritten");
    site.run("recover quorum . -c node-1.properties --into node-11/new").exits(2).says("inside Kafka's log directory");
    assert_eq!(site.files("."), after);
}

#[test]
fn a_fetched_copy_will_do_for_a_new_controller() {
    let site = Site::with("incident", &["node-12"]);
    edit(&site.path("node-12/meta.properties"), |bytes| {
        *bytes = String::from_utf8_lossy(bytes).replace("node.id=12", "node.id=-1").into();
    });
    site.configure(7, "controller.quorum.bootstrap.servers=localhost:19007");
    site.run("recover quorum node-12 -c node-7.properties --into node-7 --apply").exits(0).prints("no copy was given");
    assert_eq!(
        voters(&site, "node-7")[0]["endpoints"],
        json!([{"name": "CONTROLLER", "host": "localhost", "port": 19007}])
    );
    assert_eq!(site.status("node-7", "clusterId"), site.status("node-12", "clusterId"));
    assert_ne!(site.status("node-7", "directoryId"), site.status("node-12", "directoryId"));
    site.run("recover quorum node-12 -c F/incident/node-12.properties --into x").exits(2).says("only a broker");
}

#[test]
fn white_space_stays_part_of_the_cluster_id() {
    for (ending, written, typed) in [(" ", r"\ ", r"\x20"), (r"\r", r"\u000D", r"\x0d")] {
        let site = Site::with("diverged", &["node-1", "node-11", "node-1.properties"]);
        let id = site.status("node-1", "clusterId").as_str().unwrap().to_owned();
        let pad = |node: &str| {
            edit(&site.path(node).join("meta.properties"), |bytes| {
                *bytes = String::from_utf8_lossy(bytes).replace(&id, &format!("{id}{ending}")).into();
            });
        };
        let line = format!("recover quorum node-1 node-11 {RECOVER} --apply");
        pad("node-11");
        site.run(&line).exits(2).says("Kafka tells them apart");
        pad("node-1");
        site.run(&line).exits(0).prints(&format!("--cluster-id=$'{id}{typed}'"));
        let meta = fs::read_to_string(site.path("new/meta.properties")).unwrap();
        assert!(meta.contains(&format!("cluster.id={id}{written}\n")), "{meta}");
        assert_eq!(site.status("new", "directoryId"), site.status("node-1", "directoryId"));
        site.run(&line).exits(0).says("nothing to do");
    }
}

#[test]
fn the_epoch_clears_every_promise() {
    let site = Site::with("diverged", &["node-1", "node-11", "node-1.properties"]);
    let state = r#"{"leaderId":-1,"leaderEpoch":5000,"votedId":-1,"data_version":1}"#;
    fs::write(site.path("node-1").join(LOG).join("quorum-state"), state).unwrap();
    assert_eq!(site.run(&format!("recover quorum . {RECOVER} -o json")).exits(0).json()["epoch"], 6000);
}

#[test]
fn damaged_copies_mend_each_other() {
    let site = Site::with("incident", &["node-1", "node-12", "node-1.properties"]);
    let whole = site.log("node-1");
    edit(&site.segment("node-1", 334), |bytes| bytes[70] ^= 1);
    edit(&site.segment("node-12", 449), |bytes| bytes[70] ^= 1);
    site.run(&format!("recover quorum node-1 {RECOVER} --apply")).exits(2).says("--accept-loss");
    site.run(&format!("recover quorum . {RECOVER} --apply")).exits(0);
    assert!(site.log("new").starts_with(&whole));
}

#[test]
fn a_static_quorum_gets_a_quorum_state_and_a_voter_line() {
    let site = Site::with("kafka-3.6", &["node-2"]);
    site.configure(2, "controller.quorum.voters=1@a:1,2@b:2,3@c:3");
    let line = "controller.quorum.voters=2@localhost:19002";
    site.run("recover quorum node-2 -c node-2.properties --into new --apply").exits(0).prints(line);
    assert!(site.log("new").starts_with(&site.log("node-2")));
    let state: Value = serde_json::from_slice(&site.files("new")[&format!("/{LOG}/quorum-state")]).unwrap();
    assert!(state["leaderEpoch"].as_i64() > Some(1000) && state["currentVoters"] == json!([{"voterId": 2}]), "{state}");
    site.run("recover endpoints node-2 --voter 2@d:4 --risk-fork").exits(2).says("static");
}

#[test]
fn a_voter_line_that_was_changed_early_hides_no_old_voter() {
    let site = Site::with("kafka-3.6", &["node-2"]);
    site.configure(2, "controller.quorum.voters=2@b:2");
    site.run("recover quorum . -c node-2.properties --into new").exits(0).prints("Stop the other controllers (1, 3)");
}

#[test]
fn a_log_that_no_controller_could_replay_is_refused() {
    let site = Site::with("upgrade", &["node-1", "node-1.properties"]);
    site.produce("node-1 --unchecked --apply", &rows(&[("EndTransaction", "")])).exits(0);
    site.run(&format!("recover quorum node-1 {RECOVER}")).exits(2).says("offset 277").says("--cut-at");
}

#[test]
fn new_endpoints_reach_every_voter_alike() {
    let site = Site::with("diverged", &["node-1", "node-2", "node-3"]);
    let (before, old) = (site.files("node-1"), voters(&site, "node-2"));
    site.run("recover endpoints node-2 node-3 --voter 1@a:1").exits(2).says("voter 1 is missing");
    site.run("recover endpoints .").exits(2).says("--voter");
    site.run("recover endpoints . --voter 4@a:1").exits(2).says("not a voter");
    site.run("recover endpoints . --voter 1@a:1,2@a:1").exits(2).says("two voters");
    site.run("recover endpoints . --voter 1@OTHER://a:1").exits(2).says("listeners of voter 1 are CONTROLLER");
    site.run("recover endpoints . --voter 1@0.0.0.0:1").exits(2).says("can reach");

    let line = "recover endpoints . --voter 1@new-1:9093 --voter 3@controller://[::1]:9095 --apply";
    site.run(line).exits(0).prints("→ [::1]:9095");
    let mut wanted = old;
    for voter in wanted.as_array_mut().unwrap() {
        let (host, port) = match voter["voterId"].as_i64() {
            Some(1) => ("new-1", 9093),
            Some(3) => ("::1", 9095),
            _ => continue,
        };
        voter["endpoints"] = json!([{"name": "CONTROLLER", "host": host, "port": port}]);
    }
    assert_eq!(voters(&site, "node-1"), wanted);
    assert!(site.log("node-1") == site.log("node-2") && site.log("node-2") == site.log("node-3"));
    site.run(line).exits(0).says("nothing to do");
    site.run("recover undo node-3 --apply").exits(0);
    assert_eq!(site.files("node-1"), before);

    (1..=3).for_each(|id| site.configure(id, "controller.quorum.bootstrap.servers=localhost:19001"));
    site.run("recover endpoints . --apply").exits(0).prints("→ localhost:19002");
}

#[test]
fn a_listener_on_all_interfaces_is_no_address() {
    for host in ["", "0.0.0.0", "[::]"] {
        let site = Site::with("diverged", &["node-1"]);
        let more = format!("controller.quorum.bootstrap.servers=a:1\nlisteners=CONTROLLER://{host}:9093");
        site.configure(1, &more);
        site.run(&format!("recover quorum node-1 {RECOVER}")).exits(2).says("advertised.listeners");
        site.run("recover endpoints node-1.properties --risk-fork").exits(2).says("advertised.listeners");
        site.configure(1, &format!("{more}\nadvertised.listeners=CONTROLLER://one:9093"));
        site.run(&format!("recover quorum node-1 {RECOVER}")).exits(0).prints("one:9093");
    }
    let site = Site::with("kafka-3.6", &["node-2"]);
    site.configure(2, "controller.quorum.voters=1@a:1,2@b:2,3@c:3\nlisteners=CONTROLLER://:2");
    site.run("recover quorum node-2 -c node-2.properties --into new").exits(0).prints("voters=2@b:2");
}
