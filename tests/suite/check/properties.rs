//! Properties files as people save them.

use std::fs;

use crate::check::rig::{Rig, assert_says};
use crate::support::{edit, kraftlog};

const CONFIG: &str = "node-1.properties";
const META: &str = "node-1/meta.properties";

fn respelt(name: &str, spell: impl FnOnce(&str) -> Vec<u8>) -> Rig {
    let rig = Rig::new();
    edit(&rig.path(name), |bytes| *bytes = spell(str::from_utf8(bytes).unwrap()));
    rig
}

fn codes(rig: &Rig) -> Vec<serde_json::Value> {
    let report = rig.run("check -o json").json();
    assert_eq!(report["nodes"][0]["configChecked"], true);
    report["findings"].as_array().unwrap().iter().map(|finding| finding["code"].clone()).collect()
}

#[test]
fn what_java_reads_alike_gives_the_same_findings() {
    let spellings: [fn(&str) -> Vec<u8>; 8] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.replace('=', " : ").into(),
        |text| text.replace('=', "\t").into(),
        |text| text.replace('=', "=\\\n   ").into(),
        |text| text.replace('d', "\\u0064").into(),
        |text| format!("\u{feff}# saved by Notepad\n{text}").into(),
        |text| [b"owner=Jos\xe9\n", text.as_bytes()].concat(),
    ];
    let plain = codes(&Rig::new());
    for (index, spell) in spellings.into_iter().enumerate() {
        assert_eq!(codes(&respelt(CONFIG, spell)), plain, "spelling {index}");
        assert_eq!(codes(&respelt(META, spell)), plain, "spelling {index}");
    }
}

#[test]
fn kafka_trims_settings_but_not_ids() {
    let padded = |text: &str| text.replace('\n', " \n").into();
    assert_eq!(codes(&respelt(CONFIG, padded)), codes(&Rig::new()));
    let rig = respelt(META, padded);
    assert_says(&rig.finding("bad-meta-properties"), "message", "node.id ends in a space");
    assert_says(&rig.finding("misread-property"), "message", "cluster.id ends in a space");
}

#[test]
fn a_byte_order_mark_hides_the_first_key() {
    let rig = respelt(CONFIG, |text| format!("\u{feff}{text}").into());
    assert_says(&rig.finding("misread-property"), "message", "hides node.id");
    assert_says(&rig.finding("bad-setting"), "message", "does not set node.id");
    let rig = respelt(META, |text| format!("\u{feff}version=1\n{}", text.replace("version=1\n", "")).into());
    assert_says(&rig.finding("bad-meta-properties"), "message", "hides version");
}

#[test]
fn utf_16_and_utf_8_are_named() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for name in [CONFIG, META] {
        assert_says(&respelt(name, utf16).errors()[0], "message", "UTF-16");
    }
    let rig = Rig::new();
    fs::rename(rig.path("node-1"), rig.path("nœud")).unwrap();
    rig.set("log.dirs=nœud");
    rig.run("check").prints("log.dirs is in UTF-8");
    assert_says(&rig.errors()[0], "message", "Kafka looks for log.dirs under another name");
}

#[test]
fn a_configuration_from_another_machine_goes_with_the_copy_of_its_node() {
    let rig = Rig::new();
    rig.set("log.dirs=/no/such/kafka/data\ncontroller.quorum.fetch.timeout.ms=10");
    let (config, node) = (rig.path(CONFIG), rig.path("node-1"));
    kraftlog(&format!("check {}", config.display())).exits(1).prints("/no/such/kafka/data does not exist");
    kraftlog(&format!("check {}", node.display())).exits(0).says("no settings were checked");
    kraftlog(&format!("check {} {}", config.display(), node.display())).exits(0).prints("short-fetch-timeout");
}

#[test]
fn what_only_some_releases_refuse_is_judged_by_the_release_that_the_node_ran() {
    let with_comma = |fixture| {
        let rig = Rig::of(fixture);
        rig.set("log.dirs=node-1,");
        rig
    };
    assert_eq!(with_comma("kafka-4.4").finding("bad-setting")["atStart"], "refuses");
    let mut rig = with_comma("kafka-3.9");
    let finding = rig.finding("bad-setting");
    assert_eq!([&finding["severity"], &finding["atStart"]], ["warning", "starts"]);
    assert_says(&finding, "consequence", "Kafka 4.2 and later refuses");
    rig.flags("--upgrade-to 4.4");
    assert_says(&rig.finding("blocking-setting"), "message", "log.dirs has a comma too many");
    // A controller of 3.6 does not register, so nothing says which release it runs.
    assert_eq!(with_comma("kafka-3.6").finding("bad-setting")["atStart"], "unsure");
}
