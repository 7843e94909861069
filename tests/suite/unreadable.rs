//! Nothing is skipped in silence: readers name what they cannot read and exit 1, and edits refuse.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::support::{self, BINARY, Output, fixture};

const SEGMENT: &str = "__cluster_metadata-0/00000000000000000000.log";

/// A folder with `copies/node-1`, `copies/node-2`, which is the better copy, and `1.properties`.
struct Site(TempDir);

impl Site {
    fn new() -> Self {
        let site = Self(TempDir::new().unwrap());
        site.set_mode("", 0o777);
        for node in ["node-1", "node-2"] {
            support::copy(&fixture("diverged").join(node), &site.path("copies").join(node));
        }
        support::copy(&fixture("diverged/node-1.properties"), &site.path("1.properties"));
        // Another user may not be able to reach the build's folder.
        let program = site.path("kraftlog");
        if fs::hard_link(BINARY, &program).is_err() {
            Output::of(Command::new("cp").arg(BINARY).arg(&program)).exits(0);
        }
        site
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), Permissions::from_mode(mode)).unwrap();
    }

    /// Modes do not bind root, so root runs it as nobody.
    fn run(&self, line: &str) -> Output {
        const NOBODY: u32 = 65534;
        let mut command = Command::new(self.path("kraftlog"));
        if self.0.path().metadata().unwrap().uid() == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        Output::of(command.args(line.split(' ')).current_dir(&self.0).env_remove("KRAFTLOG_SOURCE"))
    }

    #[track_caller]
    fn assert_named(&self, words: &str) {
        for reader in ["status", "dump", "show topics", "history brokers", "timeline", "check", "compare"] {
            let output = self.run(&format!("{reader} copies")).exits(1).says(words);
            assert_eq!(output.stderr.matches("what follows leaves it out").count(), 1, "{output:?}");
            assert!(!output.stdout.is_empty(), "{reader} does not read on");
        }
        for edit in ["recover quorum copies --config 1.properties --into new", "recover log copies", "produce copies"] {
            self.run(&format!("{edit} --apply")).exits(2).says(words);
        }
        assert!(!self.path("new").exists());
    }
}

#[test]
fn what_cannot_be_opened_is_named() {
    for (name, mode) in [
        ("copies/node-2", 0o000),
        // It can be listed, but not entered.
        ("copies/node-2", 0o444),
        ("copies/node-2/__cluster_metadata-0", 0o000),
        ("copies/server.properties", 0o000),
    ] {
        let site = Site::new();
        fs::write(site.path("copies/server.properties"), "log.dirs=/elsewhere").unwrap();
        site.set_mode(name, mode);
        site.assert_named(&format!("cannot read {name}"));
        site.set_mode(name, 0o755);
    }
}

#[test]
fn a_node_whose_identity_cannot_be_read_is_named() {
    let site = Site::new();
    site.set_mode("copies/node-2/meta.properties", 0o000);
    let words = "cannot read copies/node-2/meta.properties";
    site.run("show topics copies").exits(1).says(words);
    site.run("recover quorum copies --config 1.properties --into new").exits(2).says(words);
}

#[test]
fn a_link_that_leads_nowhere_is_named() {
    for name in ["node-3", "third", "node-2/orders-0", "node-2/__cluster_metadata-0/00000000000000009999.log"] {
        let site = Site::new();
        symlink("/not/mounted", site.path("copies").join(name)).unwrap();
        site.assert_named(&format!("copies/{name} is a link whose target cannot be read"));
    }
}

#[test]
fn a_folder_below_the_limit_of_the_search_is_named() {
    let site = Site::new();
    let deep = "copies/1/2/3/4/5/6/7/8/9/10/11/12/13";
    fs::create_dir_all(site.path(deep)).unwrap();
    site.assert_named(&format!("{deep} was not searched"));
}

#[test]
fn a_malformed_configuration_is_named() {
    let site = Site::new();
    fs::write(site.path("copies/server.properties"), r"log.dirs=C:\users\kafka").unwrap();
    site.assert_named("copies/server.properties is malformed");
}

#[test]
fn what_cannot_be_a_node_is_no_trouble() {
    let site = Site::new();
    fs::create_dir_all(site.path("copies/system/devices")).unwrap();
    symlink("/gone", site.path("copies/system/devices/dm-0")).unwrap();
    symlink("/gone", site.path("copies/server.log")).unwrap();
    fs::write(site.path("copies/log4j.properties"), r"file=C:\users\kafka").unwrap();
    fs::create_dir(site.path("copies/lost+found")).unwrap();
    site.set_mode("copies/lost+found", 0o000);
    site.run("show topics copies").exits(0);
    site.set_mode("copies/lost+found", 0o755);
}

#[test]
fn a_data_disk_that_cannot_be_read_does_not_hide_the_metadata() {
    let site = Site::new();
    fs::create_dir_all(site.path("closed/data")).unwrap();
    fs::write(site.path("2.properties"), "log.dirs=copies/node-2,closed/data").unwrap();
    site.set_mode("closed", 0o000);
    site.run("show brokers 2.properties").exits(1).says("closed/data: permission denied").prints("BROKER");
    site.set_mode("closed", 0o755);
}

#[test]
fn a_name_need_not_be_utf8() {
    let site = Site::new();
    let names = [OsStr::from_bytes(b"n\xe4de"), OsStr::from_bytes(b"n\xf6de")];
    let mut tar = tar::Builder::new(Vec::new());
    for (node, name) in ["node-1", "node-2"].into_iter().zip(names) {
        let renamed = site.path("copies").join(name);
        fs::rename(site.path("copies").join(node), &renamed).unwrap();
        tar.append_dir_all(name, renamed).unwrap();
    }
    fs::write(site.path("copies.tar"), tar.into_inner().unwrap()).unwrap();
    for source in ["copies", "copies.tar"] {
        let comparison = site.run(&format!("compare {source} -o json")).json();
        assert_eq!(comparison["best"], 2, "{source}");
        assert_eq!(comparison["copies"].as_array().unwrap().len(), 2, "{source}");
    }
}

#[test]
fn a_node_whose_name_is_not_utf8_is_not_edited() {
    let folder = TempDir::new().unwrap();
    let node = folder.path().join(OsStr::from_bytes(b"n\xf6de"));
    support::copy(&fixture("diverged/node-1"), &node);
    support::edit(&node.join(SEGMENT), |bytes| bytes.extend([0; 100]));
    let damaged = fs::read(node.join(SEGMENT)).unwrap();
    let run = |line: &str| Output::of(support::command().args(line.split(' ')).current_dir(&folder));
    run("recover log . --apply --accept-loss").exits(2).says("is not UTF-8");
    assert_eq!(fs::read(node.join(SEGMENT)).unwrap(), damaged);
}
