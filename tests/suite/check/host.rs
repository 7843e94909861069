//! Owners, modes and free space.

use crate::check::rig::{Rig, SEGMENT, assert_says};

/// Only root can give a file away or make a small volume, so the tests of these codes say so when they cannot run.
pub const NEED_ROOT: [&str; 2] = ["no-access", "volume-full"];

fn can(rig: &Rig, line: &str) -> bool {
    let is_allowed = rig.shell(line).status == 0;
    if !is_allowed {
        eprintln!("not tested, as this user may not run: {line}");
    }
    is_allowed
}

#[test]
fn a_mode_that_shuts_out_the_owner_is_a_warning() {
    let rig = Rig::new();
    // Modes do not bind root.
    rig.shell(&format!("[ $(id -u) != 0 ] || chown -R 1001:1001 node-1; chmod 444 node-1/*/{SEGMENT}")).exits(0);
    let finding = rig.finding("no-access");
    assert_eq!((&finding["severity"], &*rig.verdicts()[0]), (&"warning".into(), "at-risk"));
    rig.follow(&finding, "chmod", "");
    assert_eq!(rig.verdicts(), ["sound"]);
}

#[test]
fn a_file_that_root_left_is_an_error_in_place_but_not_in_an_archive() {
    for path in ["b12/meta.properties", "b12/orders-0", "b12/orders-0/*.index", "b12"] {
        let rig = Rig::of("disks/healthy");
        if !can(&rig, &format!("chown -R 1001:1001 b12; chown 0:0 {path}; chmod go= {path}")) {
            return;
        }
        let finding = rig.finding("no-access");
        assert_eq!(finding["severity"], "error");
        assert_says(&finding, "message", "owner 0");
        rig.shell("tar cf b12.tar b12; kraftlog check b12.tar").exits(0).prints("owners and free space, because");
        rig.follow(&finding, "chown", "");
        rig.assert_no_errors();
    }
}

#[test]
fn a_shared_group_is_enough() {
    let rig = Rig::new();
    if can(&rig, &format!("chown -R 1001:1001 node-1; chown 0 node-1/*/{SEGMENT}; chmod 660 node-1/*/{SEGMENT}")) {
        assert_eq!(rig.verdicts(), ["sound"]);
    }
}

#[test]
fn a_full_volume_lists_what_may_go_and_the_node_is_whole_without_it() {
    let rig = Rig::of("incident");
    if !can(&rig, "mkdir small; unshare -m mount -t tmpfs tmpfs small") {
        return;
    }
    let fill = "mount -t tmpfs -o size=2m tmpfs small; cp -r node-1 small; cat /dev/zero > small/filler";
    let binary = crate::support::BINARY;
    let findings =
        rig.shell(&format!("unshare -m bash -c '{fill}; {binary} check small/node-1 -o jsonl'")).exits(1).rows();
    assert_eq!(findings[0]["code"], "volume-full");

    let hint = findings[0]["hint"].as_str().unwrap();
    let bounds = regex_lite::Regex::new(r"\*(\.\w+) files numbered below (\d+)").unwrap();
    let mut deleted = 0;
    for bound in bounds.captures_iter(hint) {
        for path in rig.file("").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_name().unwrap().to_str().unwrap();
            let is_below = || name[..20].parse::<i64>().unwrap() < bound[2].parse().unwrap();
            if name.ends_with(&bound[1]) && name.starts_with('0') && is_below() {
                std::fs::remove_file(&path).unwrap();
                deleted += 1;
            }
        }
    }
    assert!(deleted > 2, "{hint}");
    rig.shell("kraftlog check node-1").exits(0);
}
