//! What must hold of the account of any history that a controller could write.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::forensics::markdown;
use crate::forensics::story::Set::*;
use crate::forensics::story::*;
use crate::support::log::topic_config;
use crate::support::{assert_matches_schema, kraftlog};

const ASSIGNMENT: [&[i32]; 5] = [&[1], &[1, 2], &[2, 3, 4], &[3, 4], &[4, 1, 5]];
const SEEDS: u64 = 8;

/// Elects as Kafka does without an ELR, and writes its records in Kafka's order.
struct Controller {
    story: Story,
    random: fastrand::Rng,
    is_fenced: [bool; 7],
    /// Each partition's leader and ISR.
    partitions: Vec<(i32, Vec<i32>)>,
    /// Whether the clock may step back.
    is_clock_faulty: bool,
}

impl Controller {
    fn run(seed: u64) -> Self {
        let partitions = ASSIGNMENT.iter().map(|replicas| (replicas[0], replicas.to_vec())).collect();
        let (story, random) = (Story::new(&ASSIGNMENT), fastrand::Rng::with_seed(seed));
        let mut controller = Self { story, random, is_fenced: [false; 7], partitions, is_clock_faulty: seed % 4 == 3 };
        controller.story.idle(3);
        (0..80).for_each(|step| controller.step(step));
        controller
    }

    fn step(&mut self, step: u8) {
        let (broker, index) = (self.random.i32(1..=5), self.random.usize(..ASSIGNMENT.len()));
        let is_fenced = self.is_fenced[broker as usize];
        let (leader, isr) = self.partitions[index].clone();
        let is_stale = !is_fenced && ASSIGNMENT[index].contains(&broker) && !isr.contains(&broker);
        let records = match self.random.u8(..10) {
            0..4 if is_fenced => self.bring_back(broker, step),
            0 | 1 => [self.take_out(broker), vec![fence(broker)]].concat(),
            2 => [vec![shut_down(broker)], self.take_out(broker), vec![fence(broker)]].concat(),
            3 => vec![topic_config("t", "min.insync.replicas", &self.random.u8(1..=3).to_string())],
            4 if leader != NONE && leader != broker && isr.contains(&broker) => {
                vec![self.set(index, leader, isr.into_iter().filter(|id| *id != broker).collect())]
            }
            _ if is_stale && leader == NONE => vec![self.set(index, broker, vec![broker])],
            _ if is_stale => vec![self.set(index, leader, [isr, vec![broker]].concat())],
            _ => return self.story.idle(2),
        };
        let earliest = if self.is_clock_faulty { -20 } else { 0 };
        self.story.then(self.random.i64(earliest..12), &records);
    }

    fn take_out(&mut self, broker: i32) -> Vec<Vec<u8>> {
        self.is_fenced[broker as usize] = true;
        let mut records = Vec::new();
        for (index, (leader, isr)) in self.partitions.clone().into_iter().enumerate() {
            let rest: Vec<i32> = isr.iter().copied().filter(|id| *id != broker).collect();
            match rest.first() {
                _ if leader == NONE || rest == isr => {}
                None => records.push(self.set(index, NONE, isr)),
                Some(next) => {
                    records.push(self.set(index, if leader == broker { *next } else { leader }, rest.clone()))
                }
            }
        }
        records
    }

    fn bring_back(&mut self, broker: i32, step: u8) -> Vec<Vec<u8>> {
        self.is_fenced[broker as usize] = false;
        let mut records = vec![register(broker, step + 2), unfence(broker)];
        for (index, (leader, isr)) in self.partitions.clone().into_iter().enumerate() {
            if leader == NONE && isr == [broker] {
                records.push(self.set(index, broker, isr));
            }
        }
        records
    }

    fn set(&mut self, index: usize, leader: i32, isr: Vec<i32>) -> Vec<u8> {
        let record = change(index as i32, &[Isr(&isr), Leader(leader)]);
        self.partitions[index] = (leader, isr);
        record
    }

    fn json(&self, command: &str) -> Value {
        kraftlog(&format!("{command} {} -o json", self.story.node)).json()
    }
}

fn number(row: &Value, key: &str) -> i64 {
    row[key].as_i64().unwrap_or_else(|| panic!("no {key} in {row}"))
}

#[test]
fn causes_precede_their_effects_and_no_time_is_negative() {
    let negative = regex_lite::Regex::new(r"\s-[0-9.]+ (ms|s|min|h)\b|Ms.: ?-").unwrap();
    for seed in 0..SEEDS {
        let controller = Controller::run(seed);
        let timeline = controller.json("timeline --topic t");
        assert_matches_schema("timeline", &timeline);
        let mut texts = vec![timeline.to_string(), markdown(&controller.story.node.to_string())];
        let rows = timeline.as_array().unwrap();
        let incidents: BTreeMap<i64, &Value> =
            rows.iter().filter(|row| row["kind"] == "incident").map(|row| (number(row, "incident"), row)).collect();
        let is_in_order = |cause: &Value, effect: &Value| {
            controller.is_clock_faulty || number(cause, "timestamp") <= number(effect, "timestamp")
        };
        for row in rows {
            assert!(is_in_order(incidents[&number(row, "incident")], row), "seed {seed}: {row}");
        }
        let times: BTreeMap<i64, Value> = controller
            .json("dump")
            .as_array()
            .unwrap()
            .iter()
            .map(|record| (number(record, "offset"), record.clone()))
            .collect();
        for index in 0..ASSIGNMENT.len() {
            let why = controller.json(&format!("why t-{index}"));
            for link in why["chain"].as_array().unwrap() {
                for reason in link["reasons"].as_array().unwrap() {
                    assert!(is_in_order(&times[&number(reason, "offset")], link), "seed {seed}: {link}");
                }
            }
            texts.push(why.to_string());
        }
        for text in texts {
            assert_eq!(negative.find(&text).map(|found| found.as_str()), None, "seed {seed}: {text}");
        }
    }
}

#[test]
fn a_pattern_agrees_with_its_members() {
    let mut patterns = 0;
    for seed in 0..SEEDS {
        let timeline = Controller::run(seed).json("timeline");
        let incidents: Vec<&Value> =
            timeline.as_array().unwrap().iter().filter(|row| row["kind"] == "incident").collect();
        for whole in incidents.iter().filter(|row| row["details"]["members"] != serde_json::json!([])) {
            let members: Vec<_> =
                incidents.iter().filter(|row| row["details"]["pattern"] == whole["incident"]).collect();
            assert_eq!(members.iter().map(|row| number(row, "offset")).min(), whole["offset"].as_i64(), "{whole}");
            let ends: Option<Vec<i64>> = members.iter().map(|row| row["endOffset"].as_i64()).collect();
            assert_eq!(ends.and_then(|ends| ends.into_iter().max()), whole["endOffset"].as_i64(), "{whole}");
            for (effect, count) in whole["details"]["effects"].as_object().unwrap() {
                let sum: i64 = members.iter().filter_map(|row| row["details"]["effects"][effect].as_i64()).sum();
                assert_eq!(count, sum, "{whole}");
            }
            assert!(whole["summary"].as_str().unwrap().starts_with("inferred: "), "{whole}");
            patterns += 1;
        }
    }
    assert!(patterns >= SEEDS, "{patterns}");
}

#[test]
fn all_commands_agree_on_the_counts() {
    let mut troubled = 0;
    for seed in 0..SEEDS {
        let controller = Controller::run(seed);
        let (status, timeline, check) =
            (controller.json("status"), controller.json("timeline"), controller.json("check"));
        let offline = controller.partitions.iter().filter(|(leader, _)| *leader == NONE).count();
        assert_eq!(status["offline"], offline, "seed {seed}");
        for (key, kind, code) in
            [("offline", "partition-offline", "offline-partitions"), ("underMinIsr", "under-min-isr", "under-min-isr")]
        {
            let open =
                timeline.as_array().unwrap().iter().filter(|row| row["kind"] == kind && row["endOffset"].is_null());
            assert_eq!(status[key], open.count(), "seed {seed}: {key} in timeline");
            let finding = check["findings"].as_array().unwrap().iter().find(|finding| finding["code"] == code);
            let counted =
                finding.map_or("0", |finding| finding["message"].as_str().unwrap().split(' ').next().unwrap());
            // Partitions that are under their minimum only by being offline get no second finding.
            let is_implied = key == "underMinIsr" && status[key] == offline;
            assert!(
                status[key] == counted.replace(',', "").parse::<u64>().unwrap() || is_implied && finding.is_none(),
                "seed {seed}: {key} in check"
            );
        }
        if offline > 0 {
            let verb = if offline == 1 { "partition is" } else { "partitions are" };
            assert!(
                markdown(&controller.story.node.to_string()).contains(&format!("{offline} {verb} offline")),
                "seed {seed}"
            );
            troubled += 1;
        }
    }
    assert!(troubled > 0);
}
