//! `timeline`, `why`, `diff` and `report` on logs that Kafka wrote. Expected values were read from the records and
//! from each fixture's `actions.txt`.

use serde_json::{Value, json};

use crate::forensics::{lines, table};
use crate::support::{Scratch, assert_matches_schema, edit, fixture, kraftlog};

const INCIDENT: &str = "fixtures/incident/node-1";
const ELR: &str = "fixtures/elr/node-1";

fn why(arguments: &str) -> Value {
    let answer = kraftlog(&format!("why {arguments} -o json")).exits(0).json();
    assert_matches_schema("why", &answer);
    answer
}

/// Each link's offset, then those of its reasons elsewhere.
fn chain(answer: &Value) -> Vec<String> {
    let line = |link: &Value| {
        let reasons = link["reasons"].as_array().unwrap().iter().filter(|reason| reason["offset"] != link["offset"]);
        reasons.fold(link["offset"].to_string(), |line, reason| format!("{line} by {}", reason["offset"]))
    };
    answer["chain"].as_array().unwrap().iter().map(line).collect()
}

fn timeline(kind: &str, paths: &str) -> Vec<String> {
    table(&format!("timeline {INCIDENT}"), kind, paths)
}

#[test]
fn outages_are_told_apart_and_a_repeated_fence_is_none() {
    let paths = "brokerId type offset endOffset durationMs .controlledShutdownOffset .restartOffset .repeatedFenceOffset .crashed";
    assert_eq!(
        timeline("broker-outage", paths),
        [
            "11 controlled-shutdown 150 175 10965 139 174 170 false",
            "12 pause 225 234 4110 - - - -",
            "13 restart 285 346 22241 - 344 - true",
            "14 restart 331 424 39274 - 421 - true",
            "15 never-returned 467 473 2435 - - - -",
            "16 never-returned 486 - - - - 506 -",
        ]
    );
}

#[test]
fn offline_spans_have_their_cause_and_end() {
    assert_eq!(
        timeline("partition-offline", "name offset endOffset durationMs .election .leader incident"),
        [
            "solo-0 327 425 39274 last-known 14 10",
            "audit.log-v2-0 328 373 14398 unclean 13 10",
            "payments-2 329 426 39274 last-known 14 10",
        ]
    );
    assert_eq!(
        timeline("leader-recovering", "name offset endOffset"),
        ["audit.log-v2-0 373 435", "solo-0 425 -", "payments-2 426 428"]
    );
}

#[test]
fn spans_under_the_minimum_belong_to_the_broker_that_tipped_them() {
    assert_eq!(
        timeline("under-min-isr", "name offset endOffset .minIsr incident"),
        [
            "payments-0 144 179 2 5",
            "payments-3 145 180 2 5",
            "payments-0 223 240 2 7",
            "payments-1 224 235 2 7",
            "payments-1 283 355 2 8",
            "payments-2 284 428 2 8",
            "orders-1 322 354 2 10",
            "orders-2 323 349 2 10",
            "orders-5 325 348 2 10",
            "orders-0 326 353 2 10",
            "solo-0 327 425 1 10",
            "audit.log-v2-0 328 373 1 10",
            "payments-3 330 430 2 10",
        ]
    );
}

#[test]
fn every_election_has_its_kind_and_incident() {
    let wanted: [(&[i64], &str); 8] = [
        (&[127], "reassignment 4"),
        (&[143, 144], "clean 5"),
        (&[200, 201], "preferred 6"),
        (&[218, 219, 222, 224], "clean 7"),
        (&[276, 277, 278, 279, 282, 283, 284], "clean 8"),
        (&[323, 324, 325, 330], "clean 10"),
        (&[373], "unclean 10"),
        (&[425, 426], "last-known 10"),
    ];
    let wanted = wanted.iter().flat_map(|(offsets, rest)| offsets.iter().map(move |offset| format!("{offset} {rest}")));
    assert_eq!(timeline("election", "offset type incident"), wanted.collect::<Vec<_>>());
    let risks = timeline("election", "type brokerId .leftIsrOffset .outOfIsrMs .ledUntilOffset .atRiskMs");
    assert!(risks.contains(&"unclean 13 282 31288 328 16890".into()), "{risks:?}");
}

#[test]
fn reassignments_topics_and_the_quorum_are_followed() {
    assert_eq!(
        timeline("reassignment", "name type offset endOffset durationMs .from .to"),
        ["orders-0 completed 126 127 116 [11,12,13] [12,13,14]", "solo-0 cancelled 296 301 2041 [14] [14,13]"]
    );
    assert_eq!(
        timeline("topic", "offset type topic topicId .partitionCountBefore .partitionCount")[5..],
        [
            "118 deleted scratch caPNAU_ySsqP4x79W-iidg 2 0",
            "119 recreated scratch 8N8PuZsxRAOyY6EDjw8YQA 0 1",
            "121 grown payments B0jlq_yZS36b2t3TU7O3eA 3 4",
        ]
    );
    let failover = "offset .previousLeader .leader .epoch .grantingVoters .previousOffset .silenceMs incident";
    assert_eq!(timeline("controller-failover", failover), ["382 1 2 3 [2,3] 381 3137 11"]);
    assert_eq!(timeline("controller", "offset type incident")[3..], ["397 restarted 11", "498 registered 16"]);
    assert_eq!(timeline("voters", "offset type .controllerId"), ["0 elected 1", "520 added 4", "527 removed 4"]);
}

#[test]
fn administration_is_listed_without_its_secrets() {
    let offsets = |kind| timeline(kind, "offset").join(" ");
    // The config of the deleted topic goes at 118 without being a change of its own.
    assert_eq!(offsets("config"), "11 50 51 61 67 70 111 112 113 114 122 124");
    assert_eq!(
        ["acl", "user", "quota", "token"].map(offsets),
        ["76 77 78 84", "10 97 98 99", "100 102 103 104", "105 106 109"]
    );
    let password = |flag| table(&format!("timeline {INCIDENT} {flag}"), "config", "summary").remove(7);
    assert_eq!(password(""), "config of broker 11: listener.name.other.ssl.key.password=[redacted]");
    assert!(!password("--show-secrets").contains("redacted"));
}

#[test]
fn elr_elections_and_a_failed_disk_are_found() {
    let of = |kind, paths| table(&format!("timeline {ELR}"), kind, paths);
    assert_eq!(
        of("election", "offset name type brokerId incident"),
        [
            "93 ledger-0 eligible 12 7",
            "94 ledger-1 eligible 12 7",
            "166 spread-1 clean 13 9",
            "167 ledger-0 clean 11 9",
            "168 spread-3 clean 13 9",
        ]
    );
    assert_eq!(of("disk-failure", "offset brokerId .directories incident"), [r#"169 12 ["s_I7xyoL_xfw-1SX2_MYbg"] 9"#]);
    // 13 and 12 got SIGTERM and 11 SIGKILL. Only those in an ELR give that away.
    assert_eq!(of("broker-outage", "brokerId .crashed"), ["13 -", "12 false", "11 true"]);
    assert!(of("incident", "type .members").contains(&"cluster-down [5,6,7]".into()));
}

#[test]
fn a_missing_marker_is_not_called_a_crash() {
    let evidence = |source, id| kraftlog(&format!("timeline {source} --incident {id}")).exits(0);
    for idle in [evidence(INCIDENT, 13), evidence(INCIDENT, 15), evidence(ELR, 5)] {
        assert!(!idle.prints("a broker that leads nothing does so without a marker").stdout.contains("crash"));
    }
    evidence(INCIDENT, 10)
        .prints("Inferred\n  373  audit.log-v2-0 elected a stale replica")
        .prints("418  broker 14 crashed");
    evidence(INCIDENT, 7).prints("whether the process paused or the network failed");
}

#[test]
fn an_outage_that_no_controller_could_see_is_a_lower_bound() {
    // Broker 11 was killed with the leader, 20 s before the next leader fenced it.
    let incident = kraftlog("timeline fixtures/diverged --incident 6").exits(0);
    incident.prints("broker 11 lost for at least 2.9 s").prints("no controller worked for 13.7 s just before");
}

#[test]
fn a_history_can_start_from_a_snapshot_with_trouble_in_it() {
    let of = |kind, paths| table("timeline fixtures/incident/node-15", kind, paths);
    assert_eq!(
        of("broker-outage", "brokerId offset endOffset .baseline")[..2],
        ["13 300 346 true", "14 331 424 false"]
    );
    assert_eq!(of("reassignment", "name type offset endOffset"), ["solo-0 cancelled 300 301"]);
    assert!(of("election", "offset .leftIsrOffset .atRiskMs").contains(&"373 - -".into()));
    kraftlog("why audit.log-v2-0 fixtures/incident/node-15")
        .exits(0)
        .prints("since before the snapshot at metadata offset 300");
}

#[test]
fn migration_phases_are_listed() {
    let phases = table("timeline fixtures/migration-3.9", "migration", "summary");
    let phases: Vec<_> = phases.iter().map(|summary| summary.rsplit(' ').next().unwrap()).collect();
    assert_eq!(phases, ["PRE_MIGRATION", "MIGRATION", "POST_MIGRATION"]);
}

#[test]
fn the_list_of_incidents_is_one_screen() {
    let screen = kraftlog(&format!("timeline {INCIDENT}")).exits(0);
    assert_eq!(screen.stdout.lines().skip_while(|line| !line.contains("SEVERITY")).count(), 17, "{}", screen.stdout);
    screen.prints("broker 14 lost for 39.3 s, came back as a new process").prints(
        "4 leaders moved, 3 partitions offline (longest 39.3 s), 3 unclean elections (1 of a stale replica, 2 of a crashed",
    );
}

#[test]
fn filters_keep_the_ids() {
    let ids = |flags: &str| table(&format!("timeline {INCIDENT} {flags}"), "incident", "incident").join(" ");
    assert_eq!(ids("--severity critical"), "10");
    assert_eq!(ids("--severity warning"), "3 5 7 8 10 11 15");
    assert_eq!(ids("--broker 12"), "2 6 7");
    assert_eq!(ids("--partition solo-0"), "3 9 10");
    assert_eq!(ids("--from 230 --to 290"), "7 8");
    assert_eq!(ids("--incident 7"), "7");
    let absences = table(&format!("timeline {INCIDENT} --incident 7"), "replica-out-of-sync", "offset endOffset");
    assert_eq!(absences, ["218 236", "219 237", "220 239", "221 242", "222 241", "223 240", "224 235"]);
    kraftlog(&format!("timeline {INCIDENT} --incident 17")).exits(2).says("there is no incident 17; this log has 16");
    kraftlog(&format!("timeline {INCIDENT} --topic oders")).exits(2).says("did you mean 'orders'?");
}

#[test]
fn every_fixture_gives_ordered_rows_that_fit_the_schemas() {
    let names = fixture("").read_dir().unwrap().map(|entry| entry.unwrap().path());
    for source in names.filter(|path| path.join("actions.txt").exists()) {
        for selector in ["", "--topic *"] {
            let rows = kraftlog(&format!("timeline {} {selector} -o json", source.display())).exits(0).json();
            assert_matches_schema("timeline", &rows);
            assert!(rows.as_array().unwrap().is_sorted_by_key(|row| row["offset"].as_i64()), "{source:?}");
        }
        assert_matches_schema("diff", &kraftlog(&format!("diff {} -o json", source.display())).exits(0).json());
    }
}

#[test]
fn why_names_the_broker_to_wait_for_and_the_risk_of_not_waiting() {
    let answer = why(&format!("audit.log-v2-0 {INCIDENT} --at 360"));
    assert_eq!(chain(&answer), ["68", "282 by 285", "328 by 331"]);
    let outlook = |answer: &Value| json!([answer["condition"], answer["cleanCandidates"], answer["uncleanCandidate"]]);
    assert_eq!(outlook(&answer), json!(["offline", [14], 13]));
    assert!(
        answer["advice"]
            .to_string()
            .contains("writes from the 16.9 s between metadata offsets 282 and 328 may be lost")
    );
    // Both are fenced at 331. By 421 both have come back from a crash, and so have left the ELR.
    assert_eq!(outlook(&why(&format!("payments-2 {INCIDENT} --at 331"))), json!(["offline", [13, 14], null]));
    let answer = why(&format!("payments-2 {INCIDENT} --at 421"));
    assert_eq!(outlook(&answer), json!(["offline", [], 13]));
    assert_eq!(chain(&answer), ["65", "284 by 285", "329 by 331", "343 by 344", "419 by 421"]);
}

#[test]
fn why_explains_other_states_too() {
    let told = |arguments: String| {
        let answer = why(&arguments);
        format!("{}: {}", answer["condition"].as_str().unwrap(), chain(&answer).join(", "))
    };
    assert_eq!(told(format!("solo-0 {INCIDENT}")), "recovering: 74, 296, 301, 327 by 331, 418 by 421, 425 by 424");
    assert_eq!(told(format!("audit.log-v2-0 {INCIDENT}")), "healthy: 68, 282 by 285, 328 by 331, 373, 435");
    assert_eq!(told(format!("payments-0 {INCIDENT} --at 150")), "under-min-isr: 63, 144 by 139");
    assert_eq!(told(format!("scratch-0 {INCIDENT} --at 121")), "healthy: 120");
    assert_eq!(told(format!("scratch-1 {INCIDENT}")), "deleted: 72, 118");
    assert_eq!(told(format!("spread-1 {ELR}")), "under-replicated: 145, 166 by 169");
    kraftlog(&format!("why spread-1 {ELR}")).exits(0).prints("broker 12 (active, but without the disk that held it)");
    kraftlog(&format!("why orders-6 {INCIDENT}")).exits(2).says("its last partition is orders-5");
    kraftlog(&format!("why *-3 {INCIDENT}")).exits(2).says("several partitions: orders-3, payments-3");
}

#[test]
fn diff_covers_every_kind() {
    let rows = kraftlog(&format!("diff {INCIDENT} --from 76 --to 520 -o jsonl")).exits(0).rows();
    let of = |kind| lines(&rows, kind, "change name");
    assert_eq!(of("topic"), ["changed payments", "removed scratch", "added scratch"]);
    assert_eq!(of("broker"), ["changed 11", "changed 13", "changed 14", "added 16"]);
    assert_eq!(of("controller"), ["changed 1", "added 4"]);
    assert_eq!(of("user"), ["added billing (SCRAM-SHA-512)"]);
    assert_eq!(of("token"), ["added yUUiYq9TS6Sri77qF_SpTw"]);
    assert_eq!(
        of("acl"),
        ["removed 5mZx9HIfQgiSRz6AYAKlEQ", "added 6aoz8hyVRWyIU2x7uhIctA", "added rCwIMS-JQZyZYvJydpFc3g"]
    );
    assert_eq!(["quota", "config", "producer-id"].map(|kind| of(kind).len()), [2, 6, 1]);
    assert_eq!(lines(&rows, "quorum", "before/leaderId after/leaderId after/voters/3/voterId"), ["1 2 4"]);
    assert!(lines(&rows, "config", "after/value").contains(&"[redacted]".into()));
    let since_snapshot =
        table(&format!("diff {INCIDENT} --from before:331"), "quorum", "before/leaderId after/leaderId");
    assert_eq!(since_snapshot, ["1 2"]);
    let features = table("diff fixtures/upgrade --from 20", "feature", "name before/featureLevel after/featureLevel");
    assert_eq!(features, ["metadata.version 7 30"]);
}

#[test]
fn diff_shows_a_fence_and_hides_what_changed_back() {
    let fence = table(
        &format!("diff {INCIDENT} --from before:285 --to 285 --topic payments"),
        "partition",
        "name before/isr after/isr",
    );
    assert_eq!(fence, ["payments-1 [12,13] [12]", "payments-2 [13,14] [14]"]);
    let quiet = kraftlog(&format!("diff {INCIDENT} --from 130 --to 210 --kind partitions")).exits(0);
    assert_eq!(quiet.says("6 partitions changed and then changed back").stdout, "");
}

#[test]
fn diff_compares_two_sources() {
    let forked =
        table("diff fixtures/diverged/node-1 --against fixtures/diverged --against-node 2", "topic", "change name");
    assert_eq!(forked, ["added after", "removed phantom"]);
    kraftlog(&format!("diff {INCIDENT} --against fixtures/incident/node-12")).exits(0).says("no differences");
    // The same scenario on two releases: the topics have the same names and sizes, and other ids.
    let clusters = "diff fixtures/kafka-4.0 --against fixtures/kafka-4.4";
    assert_eq!(kraftlog(&format!("{clusters} --kind topics,acls")).exits(0).says("two clusters").stdout, "");
    kraftlog(&format!("{clusters} --summary")).exits(0).prints("features");
}

#[test]
fn a_report_never_overwrites() {
    let node = Scratch::of("elr/node-1");
    let page = node.folder.path().join("page.html");
    std::fs::write(&page, "mine").unwrap();
    kraftlog(&format!("report {node} --into {}", page.display())).exits(2).says("exists already");
    assert_eq!(std::fs::read_to_string(&page).unwrap(), "mine");
    kraftlog(&format!("report {node} --into {node}/missing/page.html")).exits(2).says("cannot write");
}

#[test]
fn a_report_pairs_a_config_with_its_copied_node_as_check_does() {
    let node = Scratch::of("upgrade/node-1");
    let (config, page) = (node.folder.path().join("server.properties"), node.folder.path().join("page.html"));
    let settings = std::fs::read_to_string(fixture("upgrade/node-1.properties")).unwrap();
    std::fs::write(&config, format!("{settings}\nlog.dirs=/elsewhere\nmetadata.log.dir=/elsewhere\n")).unwrap();
    kraftlog(&format!("report {node} {} --into {}", config.display(), page.display())).exits(0);
    let page = std::fs::read_to_string(page).unwrap();
    assert!(page.contains("the files of 1 node,") && page.contains("the later one wins"), "{page}");
}

#[test]
fn a_report_quotes_the_records_that_it_cites() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    kraftlog(&format!("report {INCIDENT} --into {}", page.display())).exits(0);
    let page = std::fs::read_to_string(page).unwrap();
    assert!(page.contains("<td>331</td><td>05:47:13.181</td><td>broker 14 fenced (epoch 44)</td>"));
    assert!(page.contains("<td>118</td>") && page.contains("topic scratch deleted, id caPNAU_ySsqP4x79W-iidg"));
}

#[test]
fn damage_is_part_of_the_story() {
    let node = Scratch::of("incident/node-1");
    // The second batch of this segment is a NoOp.
    edit(&node.log_file("00000000000000000206.log"), |bytes| bytes[100] ^= 0xff);
    let rows = kraftlog(&format!("timeline {node} -o jsonl")).exits(1).rows();
    let incidents = lines(&rows, "incident", "type summary");
    assert!(
        incidents.contains(&"gap the log is damaged, so what happened at offset 207 is unknown".into()),
        "{incidents:#?}"
    );
    assert!(lines(&rows, "broker-outage", "brokerId offset endOffset").contains(&"14 331 424".into()));
    let page = node.folder.path().join("page.html");
    kraftlog(&format!("report {node} --into {}", page.display())).exits(1);
    assert!(std::fs::read_to_string(page).unwrap().contains("the story may be incomplete"));
}

#[test]
fn a_broker_is_part_of_the_incident_that_elected_it_uncleanly() {
    let critical = |broker| {
        table(&format!("timeline {INCIDENT} --broker {broker} --severity critical"), "incident", "offset .nodes")
    };
    assert_eq!(critical(13), ["331 [14]"]);
    // 11 only took over cleanly.
    assert!(critical(11).is_empty());
}

#[test]
fn the_header_counts_what_the_rows_show() {
    kraftlog("timeline fixtures/upgrade --severity critical").exits(0).prints("3 incidents and 1 pattern: 4 critical");
    kraftlog(&format!("timeline {INCIDENT} --to 340")).exits(0).prints("Of these, open at the log's end: 1 leader");
    kraftlog(&format!("timeline {INCIDENT}")).exits(0).prints("Open at the end: broker 16 away");
}

#[test]
fn why_says_at_which_offset_a_topic_is_missing() {
    kraftlog(&format!("why solo-0 {INCIDENT} --at 30")).exits(2).says("at offset 30");
}
