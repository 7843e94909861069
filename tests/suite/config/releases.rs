//! Which releases can start, and how to get to one that cannot.

use std::fs;

use serde_json::json;

use super::Host;
use crate::support::{copy, fixture};

fn releases(host: &Host) -> String {
    let report = host.run("check s.properties -o json").json();
    let releases = report["nodes"][0]["releases"].as_array().unwrap();
    format!("{} {}", releases[0].as_str().unwrap(), releases.last().unwrap().as_str().unwrap())
}

fn set_level(host: &Host, name: &str, level: i16) {
    host.append("FeatureLevel", json!({"name": name, "featureLevel": level}));
}

#[test]
fn the_hint_for_an_unsupported_level_fits_the_case() {
    let hint = |host: &Host, target: &str, words: &str| {
        host.finding(&format!("s.properties --upgrade-to {target}"), "unsupported-level", "error refuses")
            .says("hint", words);
    };
    hint(&Host::running("3.6"), "3.4", "use Kafka 3.6 and later; Kafka does not lower");

    let host = Host::running("4.0");
    set_level(&host, "share.version", 1);
    hint(&host, "4.0", "downgrade --feature share.version=0");
    set_level(&host, "share.version", 0);
    hint(&host, "4.0", "has been changed since");

    let host = Host::formatted("3.3");
    set_level(&host, "metadata.version", 4);
    hint(&host, "4.0", "first use Kafka 3.3 to 3.9, raise the level");
}

#[test]
fn a_bootstrap_file_from_a_later_release_stops_kafka_3() {
    let host = Host::running("3.9");
    assert_eq!(releases(&host), "3.9 4.4");
    fs::copy(Host::formatted("4.4").path("data/bootstrap.checkpoint"), host.path("data/bootstrap.checkpoint")).unwrap();
    assert_eq!(releases(&host), "4.0 4.4");
    host.finding("s.properties", "unsupported-level", "error refuses").says("hint", "mv -i data/bootstrap.checkpoint");
    host.lacks("s.properties --upgrade-to 4.0", "unsupported-level");
}

#[test]
fn bootstrap_records_at_offset_0_are_for_kafka_4_4() {
    let host = Host::formatted("3.9");
    fs::create_dir(host.path("data/__cluster_metadata-0")).unwrap();
    let zero = host.path("data/__cluster_metadata-0/00000000000000000000-0000000000.checkpoint");
    fs::rename(host.path("data/bootstrap.checkpoint"), zero).unwrap();
    assert_eq!(releases(&host), "4.4 4.4");
    host.finding("s.properties --upgrade-to 4.3", "bootstrap-layout", "error unsure");
    host.finding("s.properties --upgrade-to 3.9", "bootstrap-layout", "warning starts");
    host.lacks("s.properties --upgrade-to 4.4", "bootstrap-layout");
}

#[test]
fn a_log_without_a_level_does_not_borrow_the_bootstrap_files() {
    let host = Host::formatted("3.6");
    let made = crate::support::log::Made::of(&[&[crate::support::log::topic("orders", 7)]]);
    fs::create_dir(host.path("data/__cluster_metadata-0")).unwrap();
    fs::copy(made.segment(0), host.path("data/__cluster_metadata-0/00000000000000000000.log")).unwrap();
    assert_eq!(releases(&host), "3.6 3.9");
    host.finding("s.properties", "no-metadata-version", "warning unsure");
    host.finding("s.properties --upgrade-to 4.0", "unsupported-level", "error refuses");
}

#[test]
fn several_disks_need_their_level_and_no_directory_ids_before_3_7() {
    let host = Host::unformatted();
    host.configure("log.dirs=data,more");
    host.run("storage format -c s.properties -t test -r 3.6").exits(0);
    host.finding("s.properties", "disks-need-level", "note -");
    host.finding("s.properties --upgrade-to 3.9", "disks-need-level", "warning starts");
    assert_eq!(releases(&host), "3.6 4.4");
    let meta = fs::read_to_string(host.path("more/meta.properties")).unwrap();
    fs::write(host.path("more/meta.properties"), meta + "directory.id=5Yr1SIgYQz-b-dgRabWx4g\n").unwrap();
    assert_eq!(releases(&host), "3.7 4.4");
    host.finding("s.properties --upgrade-to 3.6", "blocking-setting", "error refuses").says("message", "directory ids");
}

#[test]
fn the_voter_line_must_match_quorum_state_through_3_7() {
    let host = Host::unformatted();
    copy(&fixture("kafka-3.6/node-1"), &host.path("data"));
    host.configure("controller.quorum.voters=1@127.0.0.1:32100,4@b:1,5@c:1");
    host.finding("s.properties", "quorum-state-voters", "warning unsure").says("consequence", "3.6 to 3.7");
    host.finding("s.properties --upgrade-to 3.7", "quorum-state-voters", "error refuses");
    host.lacks("s.properties --upgrade-to 3.8", "quorum-state-voters");
    host.finding("s.properties --upgrade-to 3.8", "voter-lists-differ", "warning unsure");
}

#[test]
fn a_quorum_is_called_static_only_where_the_files_show_it() {
    let no_list = "controller.quorum.voters=\ncontroller.quorum.bootstrap.servers=127.0.0.1:32100";
    let host = Host::unformatted();
    copy(&fixture("upgrade/node-1"), &host.path("data"));
    host.configure(no_list);
    host.finding("s.properties", "mixed-quorum-modes", "error refuses").says("hint", "voters=1@127.0.0.1:32100");

    // A dynamic quorum's voters are in its first batch, and in the checkpoint at offset 0.
    let host = Host::unformatted();
    copy(&fixture("diverged/node-2"), &host.path("data"));
    host.configure(&format!("{no_list}\nnode.id=2"));
    let log = host.path("data/__cluster_metadata-0");
    fs::remove_file(log.join("00000000000000000000-0000000000.checkpoint")).unwrap();
    crate::support::edit(&log.join("00000000000000000000.log"), |bytes| bytes[70] ^= 1);
    host.lacks("s.properties", "mixed-quorum-modes");
}

#[test]
fn a_retired_controllers_registration_is_renewed_without_raising_the_level() {
    let host = Host::running("3.9");
    host.append("RegisterController", json!({"controllerId": 3, "endPoints": []}));
    let arguments = "s.properties --upgrade-to 4.2";
    host.follow(&host.finding(arguments, "blocking-registration", "warning -").says("message", "controller 3"), "");
    host.finding(arguments, "blocking-registration", "note -").says("message", "active: broker 1");
    assert_eq!(releases(&host), "3.9 4.4");
}
