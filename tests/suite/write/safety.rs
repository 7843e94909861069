//! The rules that every edit keeps: plans, locks, backups and undoing.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

use rustix::fs::{FlockOperation, fcntl_lock};

use crate::support::{Output, assert_matches_schema, command, edit};
use crate::write::{LOG, NO_OP, Site, topic};

fn backup_of(site: &Site, arguments: &str, rows: &str) -> String {
    let plan = site.produce(&format!("{arguments} --apply -o json"), rows).exits(0).json();
    plan["backup"].as_str().unwrap().to_owned()
}

#[test]
fn a_plan_writes_nothing_and_no_target_is_guessed() {
    let site = Site::sole_voter();
    fs::write(site.path("rows.jsonl"), NO_OP).unwrap();
    let before = site.files(".");
    site.produce("node-1", NO_OP).exits(0).says("--apply");
    site.run("recover log node-1 --cut-at 100").exits(0).says("--apply --accept-loss");
    Output::of(command().env("KRAFTLOG_SOURCE", site.path("node-1")).args(["recover", "log", "--apply"])).exits(2);
    site.produce(&format!("node-1/{LOG}/00000000000000000000.log --apply"), NO_OP).exits(2).says("cannot be edited");
    site.produce("node-1 --apply --backup-dir node-1/saved", NO_OP).exits(2).says("inside Kafka's log directory");
    assert_eq!(site.files("."), before);
}

#[test]
fn a_locked_node_is_refused_and_a_stale_lock_file_is_not() {
    let site = Site::sole_voter();
    let lock = File::create(site.path("node-1/.lock")).unwrap();
    fcntl_lock(&lock, FlockOperation::NonBlockingLockExclusive).unwrap();
    site.produce("node-1 --apply", NO_OP).exits(2).says("in use by a running process");
    fcntl_lock(&lock, FlockOperation::Unlock).unwrap();
    site.produce("node-1 --apply", NO_OP).exits(0);
}

#[test]
fn a_closed_pipe_does_not_stop_an_edit() {
    let (site, (reader, writer)) = (Site::sole_voter(), std::io::pipe().unwrap());
    drop(reader);
    let mut cut = command();
    cut.args(["recover", "log", "--cut-at", "276", "--accept-loss", "--apply"]).arg(site.path("node-1"));
    Output::of(cut.stdout(writer)).exits(0);
    assert_eq!(site.last_offset("node-1"), 275);
}

#[test]
fn new_files_get_the_owner_and_mode_of_the_old() {
    let site = Site::sole_voter();
    let folder = site.path("node-1").join(LOG);
    // Only root can give files away. For anyone else the owner stays, which must hold as well.
    let _ = chown(&folder, Some(4321), Some(4322));
    fs::set_permissions(&folder, Permissions::from_mode(0o750)).unwrap();
    fs::set_permissions(site.segment("node-1", 0), Permissions::from_mode(0o640)).unwrap();
    let identity = |path: &std::path::Path| path.metadata().map(|it| (it.uid(), it.gid(), it.mode() & 0o777)).unwrap();
    let (user, group, _) = identity(&folder);
    let backup = backup_of(&site, "node-1", NO_OP);
    assert_eq!(identity(&folder), (user, group, 0o750));
    assert_eq!(identity(&site.segment("node-1", 277)), (user, group, 0o640));
    assert_eq!(identity(backup.as_ref()).2, 0o700);
}

#[test]
fn edits_are_undone_newest_first_and_only_once() {
    let site = Site::fresh("");
    let formatted = site.files("node-1");
    let first = backup_of(&site, "node-1", &topic("a"));
    let edited = site.files("node-1");
    backup_of(&site, "node-1", &topic("b"));
    site.run(&format!("recover undo {first} --apply")).exits(2).says("has been written since");
    site.run("recover undo node-1").exits(0).says("nothing was written");
    site.run("recover undo node-1 --apply").exits(0);
    site.run("recover undo node-1 --apply").exits(0).says("nothing to do");
    assert_eq!(site.files("node-1"), edited);
    site.run(&format!("recover undo {first} --apply")).exits(0);
    assert_eq!(site.files("node-1"), formatted);
}

#[test]
fn a_stored_backup_of_version_1_is_still_undone() {
    let site = Site::with("upgrade", &[]);
    site.unpack("backups/version-1.tar.gz");
    let backup = &site.names("kraftlog-backups", "")[0];
    let manifest = site.path("kraftlog-backups").join(backup).join("kraftlog-backup.json");
    let here = site.path("").canonicalize().unwrap();
    let text = fs::read_to_string(&manifest).unwrap().replace("/var/lib/kafka", here.to_str().unwrap());
    assert_matches_schema("backup", &serde_json::from_str(&text).unwrap());
    fs::write(&manifest, text).unwrap();

    assert_eq!(site.last_offset("node-1"), 269);
    site.run("recover undo node-1 --apply").exits(0);
    assert_eq!(site.files("node-1"), Site::sole_voter().files("node-1"));
}

#[test]
fn undo_refuses_after_an_election_and_with_a_backup_that_it_cannot_trust() {
    let site = Site::sole_voter();
    site.run("recover undo node-1").exits(2).says("no backup");
    let backup = backup_of(&site, "node-1 --backup-dir kept", NO_OP);
    let undo = || site.run("recover undo node-1 --backup-dir kept --apply");
    let (manifest, edited) = (site.path(&backup).join("kraftlog-backup.json"), site.files("node-1"));
    let text = fs::read_to_string(&manifest).unwrap();
    assert_matches_schema("backup", &serde_json::from_str(&text).unwrap());

    fs::write(&manifest, text.replace(r#""version": 1"#, r#""version": 2"#)).unwrap();
    site.run(&format!("recover undo {backup} --apply")).exits(2).says("it has version 2, not 1");
    undo().exits(2).says("it has version 2, not 1");
    fs::write(&manifest, text).unwrap();
    edit(&site.path(&backup).join("1-leader-epoch-checkpoint.saved"), Vec::clear);
    undo().exits(2).says("does not match");
    assert_eq!(site.files("node-1"), edited);
    edit(&site.path("node-1").join(LOG).join("quorum-state"), |bytes| bytes.push(b' '));
    undo().exits(2).says("has been written since");
}

#[test]
fn an_edit_that_stopped_between_nodes_blocks_others_until_it_is_finished_or_undone() {
    for (way, is_kept) in [("finish", true), ("undo", false)] {
        let site = Site::with("diverged", &["node-2", "node-3"]);
        site.run("recover log . --from-copy . --apply").exits(0);
        let (old, live) = (site.log("node-3"), site.path("node-3").join(LOG));
        crate::support::copy(&live, &site.path("old"));
        backup_of(&site, "node-2 node-3 --risk-fork", NO_OP);
        let new = site.log("node-3");
        fs::rename(&live, live.with_extension("kraftlog-delete")).unwrap();
        fs::rename(site.path("old"), &live).unwrap();

        site.produce("node-2 --risk-fork", NO_OP).exits(2).says("was interrupted");
        site.run(&format!("recover {way} node-2 --apply")).exits(0);
        let wanted = if is_kept { new } else { old };
        assert!(site.log("node-2") == wanted && site.log("node-3") == wanted);
        assert!(!live.with_extension("kraftlog-delete").exists());
    }
}

/// A command that builds something new, and the name that it gets last.
fn builders(site: &Site) -> [(&'static str, String); 3] {
    site.configure(7, "controller.quorum.bootstrap.servers=localhost:19007");
    let snapshot = site.run("snapshot node-1 --into probe -o json").exits(0).json()["file"].clone();
    [
        ("recover quorum node-1 -c node-7.properties --into new --apply", "new".into()),
        ("snapshot node-1 --into saved", snapshot.as_str().unwrap().replace("probe", "saved")),
        ("storage format -c node-7.properties -t test --standalone", "node-7/meta.properties".into()),
    ]
}

#[test]
fn a_writer_leaves_a_live_runs_work_alone_and_clears_a_dead_runs() {
    let site = Site::sole_voter();
    for (line, name) in builders(&site) {
        let unfinished = site.path(&format!("{name}.kraftlog-unfinished"));
        let half = if name == "new" { unfinished.join("half") } else { unfinished.clone() };
        fs::create_dir_all(half.parent().unwrap()).unwrap();
        fs::write(&half, "half").unwrap();
        let other_run = File::open(&unfinished).unwrap();
        other_run.lock().unwrap();
        let before = site.files(".");
        let status = if line.starts_with("storage") { 1 } else { 2 };
        site.run(line).exits(status).says("another kraftlog is writing it");
        assert_eq!(site.files("."), before, "{line}");

        other_run.unlock().unwrap();
        site.run(line).exits(0);
        assert!(!unfinished.exists() && site.files(&name).values().all(|bytes| !bytes.starts_with(b"half")), "{line}");
    }
}

#[test]
fn two_recoveries_into_one_path_publish_a_whole_node() {
    let site = Site::sole_voter();
    let [(line, name), ..] = builders(&site);
    site.run(line).exits(0);
    let whole: Vec<String> = site.files(&name).into_keys().collect();
    for _ in 0..10 {
        fs::remove_dir_all(site.path(&name)).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| site.run(line));
            site.run(line);
        });
        assert!(site.files(&name).into_keys().eq(whole.iter().cloned()));
        assert!(!site.path("new.kraftlog-unfinished").exists());
    }
}

#[test]
fn exit_status_2_means_that_nothing_was_written_also_when_the_output_is_full() {
    for (line, is_written) in [
        ("produce node-1 --input rows.jsonl --apply", false),
        ("produce node-1 --input rows.jsonl --apply -o json", true),
        ("recover log node-1 --cut-at 276 --accept-loss --apply", false),
        ("recover log node-1 --cut-at 276 --accept-loss --apply -o json", true),
        ("recover quorum node-1 -c node-7.properties --into new --apply -o json", true),
        ("snapshot node-1 --into saved", true),
    ] {
        let site = Site::sole_voter();
        site.configure(7, "controller.quorum.bootstrap.servers=localhost:19007");
        fs::write(site.path("rows.jsonl"), NO_OP).unwrap();
        let (before, full) = (site.files("."), File::create("/dev/full").unwrap());
        let outcome = Output::of(command().current_dir(site.path(".")).args(line.split(' ')).stdout(full));
        outcome.exits(if is_written { 1 } else { 2 }).says("cannot write the output");
        assert_eq!(site.files(".") != before, is_written, "{line}");
    }
}

#[test]
fn a_backup_on_another_file_system_gets_a_warning() {
    let site = Site::sole_voter();
    let warnings =
        |flags: &str| site.produce(&format!("node-1 {flags} -o json"), NO_OP).exits(0).json()["warnings"].to_string();
    assert_eq!(warnings(""), "[]");
    assert_eq!(warnings("--backup-dir kept/below"), "[]");
    // A plan writes nothing, and /dev is always a file system of its own.
    assert!(warnings("--backup-dir /dev/kept").contains("on another file system than node-1"));
}
