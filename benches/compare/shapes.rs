//! Histories that each have very many of one thing, on a cluster of six brokers with a small topic, `orders`.

use std::fs::File;
use std::io;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};

use crate::rows::{Rows, add};
use crate::workload;

const LEVEL: i16 = 21;
const FIRST_BROKER: usize = 11;
const BROKERS: usize = 6;
/// It holds none of the usual partitions.
const SPARE_BROKER: usize = 17;
const ORDERS_PARTITIONS: usize = 6;
const RETENTION: &str = "retention.ms";

pub struct Shape {
    pub name: &'static str,
    /// The smaller N at which it is measured. It gives about 20,000 records.
    pub count: usize,
    write: fn(&mut Rows, usize) -> io::Result<()>,
}

pub const MIGRATION: Shape = Shape { name: "migration", count: 20_000, write: migration };
pub const LAG: Shape = Shape { name: "lag", count: 10_000, write: lag };
pub const WIDE: Shape = Shape { name: "wide", count: 10_000, write: wide };

pub const SHAPES: &[Shape] = &[
    Shape { name: "short-lived", count: 5000, write: short_lived },
    Shape { name: "recreated", count: 5000, write: recreated },
    WIDE,
    Shape { name: "acls", count: 15_000, write: acls },
    Shape { name: "configs", count: 15_000, write: configs },
    Shape { name: "users", count: 10_000, write: users },
    Shape { name: "autoscale", count: 500, write: autoscale },
    Shape { name: "flap", count: 2500, write: flap },
    LAG,
    Shape { name: "elections", count: 5000, write: elections },
    Shape { name: "reassign", count: 5000, write: reassign },
    MIGRATION,
    Shape { name: "mixed", count: 10_000, write: mixed },
];

/// Makes the node, its rows as `NODE.jsonl`, a copy, and a copy with one damaged batch. Returns the node's name.
pub fn make(shape: &Shape, count: usize) -> io::Result<String> {
    let node = make_node(shape, count, "", &[])?;
    workload::make(&format!("{node}.jsonl"), |path| {
        let mut rows = Rows::new(File::create(path)?);
        history(&mut rows, shape, count)?;
        rows.finish()
    })?;
    workload::link_copy(&node)?;
    workload::damaged_copy(&node, 1)?;
    Ok(node)
}

/// Only the node, whose name ends in `suffix`. `flags` are for `produce`.
pub fn make_node(shape: &Shape, count: usize, suffix: &str, flags: &[&str]) -> io::Result<String> {
    workload::make(&format!("{}{count}{suffix}", shape.name), |node| {
        workload::produce(node, &[flags, &["--with-control"]].concat(), |rows| history(rows, shape, count))
    })
}

fn history(rows: &mut Rows, shape: &Shape, count: usize) -> io::Result<()> {
    elect(rows, 1)?;
    rows.set_level(LEVEL)?;
    (FIRST_BROKER..FIRST_BROKER + BROKERS).try_for_each(|broker| join(rows, broker))?;
    create_topic(rows, "orders", ORDERS_PARTITIONS)?;
    next(rows);
    (shape.write)(rows, count)
}

/// Ends a batch. The next one comes a second later.
fn next(rows: &mut Rows) {
    rows.end_batch_after(1000);
}

fn elect(rows: &mut Rows, leader: usize) -> io::Result<()> {
    let voters = r#"[{"voterId":1},{"voterId":2},{"voterId":3}]"#;
    rows.epoch += 1;
    add!(rows, "LEADER_CHANGE", r#""version":0,"leaderId":{leader},"voters":{voters},"grantingVoters":{voters}"#);
    next(rows);
    Ok(())
}

fn join(rows: &mut Rows, broker: usize) -> io::Result<()> {
    rows.register(broker, LEVEL)?;
    next(rows);
    rows.unfence(broker)?;
    next(rows);
    Ok(())
}

fn replicas(index: usize) -> [usize; 3] {
    [0, 1, 2].map(|place| FIRST_BROKER + (index + place) % BROKERS)
}

fn create_topic(rows: &mut Rows, name: &str, partitions: usize) -> io::Result<()> {
    add!(rows, "TOPIC_RECORD", r#""name":"{name}""#);
    (0..partitions).try_for_each(|index| rows.create_partition(name, index, &replicas(index)))
}

/// The topics `t0`, `t1` and so on.
fn create_topics(rows: &mut Rows, count: usize, partitions: usize) -> io::Result<()> {
    (0..count).try_for_each(|topic| create_topic(rows, &format!("t{topic}"), partitions))?;
    next(rows);
    Ok(())
}

fn delete_topic(rows: &mut Rows, name: &str) -> io::Result<()> {
    add!(rows, "REMOVE_TOPIC_RECORD", r#""topic":"{name}""#);
    next(rows);
    Ok(())
}

/// The first broker is fenced, returns, and rejoins the topic's ISRs.
fn bounce(rows: &mut Rows, topic: &str, partitions: usize) -> io::Result<()> {
    let held = (0..partitions).filter(|index| replicas(*index).contains(&FIRST_BROKER));
    for index in held.clone() {
        let isr: Vec<_> = replicas(index).into_iter().filter(|broker| *broker != FIRST_BROKER).collect();
        rows.change_partition(topic, index, format_args!(r#""isr":{isr:?},"leader":{}"#, isr[0]))?;
    }
    rows.fence(FIRST_BROKER)?;
    next(rows);
    rows.unfence(FIRST_BROKER)?;
    next(rows);
    for index in held {
        rows.change_partition(topic, index, format_args!(r#""isr":{:?}"#, replicas(index)))?;
    }
    next(rows);
    Ok(())
}

/// Topics come and go, a thousand at a time. A broker that they do not use restarts now and then.
fn short_lived(rows: &mut Rows, count: usize) -> io::Result<()> {
    for number in 0..count {
        let name = format!("job-{number}");
        create_topic(rows, &name, 1)?;
        rows.configure(&name, RETENTION, 60_000)?;
        next(rows);
        if let Some(old) = number.checked_sub(1000) {
            delete_topic(rows, &format!("job-{old}"))?;
        }
        if number % 100 == 0 {
            join(rows, SPARE_BROKER)?;
            rows.fence(SPARE_BROKER)?;
            next(rows);
        }
    }
    Ok(())
}

/// One name is created and deleted again and again.
fn recreated(rows: &mut Rows, count: usize) -> io::Result<()> {
    for _ in 0..count {
        create_topic(rows, "scratch", 1)?;
        next(rows);
        delete_topic(rows, "scratch")?;
    }
    Ok(())
}

/// One topic has all the partitions.
fn wide(rows: &mut Rows, count: usize) -> io::Result<()> {
    create_topic(rows, "wide", count)?;
    next(rows);
    bounce(rows, "wide", count)
}

/// One in ten is deleted again.
fn acls(rows: &mut Rows, count: usize) -> io::Result<()> {
    // The factor scatters the ids, as random ones would be.
    let id = |number: usize| {
        URL_SAFE_NO_PAD.encode(((number as u128 + 1).wrapping_mul(u128::MAX / 1_618_033 * 1_000_003)).to_be_bytes())
    };
    for number in 0..count {
        let rule = format!(r#""resourceType":2,"resourceName":"t{}","principal":"User:u{number}""#, number / 5);
        add!(rows, "ACCESS_CONTROL_ENTRY_RECORD", r#""id":"{}",{rule},"operation":3"#, id(number));
        next(rows);
        if number % 10 == 9 {
            add!(rows, "REMOVE_ACCESS_CONTROL_ENTRY_RECORD", r#""id":"{}""#, id(number - 5));
            next(rows);
        }
    }
    Ok(())
}

/// Each topic's retention changes ten times.
fn configs(rows: &mut Rows, count: usize) -> io::Result<()> {
    let topics = count / 10;
    create_topics(rows, topics, 1)?;
    for number in 0..count {
        rows.configure(&format!("t{}", number % topics), RETENTION, 60_000 + number)?;
        next(rows);
    }
    Ok(())
}

/// Each has a credential and a quota.
fn users(rows: &mut Rows, count: usize) -> io::Result<()> {
    let key = STANDARD.encode([0; 32]);
    let keys = format!(r#""salt":"{key}","storedKey":"{key}","serverKey":"{key}""#);
    for number in 0..count {
        add!(rows, "USER_SCRAM_CREDENTIAL_RECORD", r#""name":"u{number}","mechanism":1,{keys}"#);
        next(rows);
        let entity = format!(r#"[{{"entityType":"user","entityName":"u{number}"}}]"#);
        add!(rows, "CLIENT_QUOTA_RECORD", r#""entity":{entity},"key":"producer_byte_rate","value":1000000"#);
        next(rows);
    }
    Ok(())
}

/// Brokers with ever new ids. A tenth of them run at once, and half are never unregistered.
fn autoscale(rows: &mut Rows, count: usize) -> io::Result<()> {
    const FIRST: usize = 100;
    const PARTITIONS: usize = 20;
    for number in 0..count {
        let topic = format!("t{number}");
        join(rows, FIRST + number)?;
        create_topic(rows, &topic, 0)?;
        (0..PARTITIONS).try_for_each(|index| rows.create_partition(&topic, index, &[FIRST + number, 12, 13]))?;
        next(rows);
        let Some(old) = number.checked_sub(count / 10) else { continue };
        let (broker, topic) = (FIRST + old, format!("t{old}"));
        add!(rows, "BROKER_REGISTRATION_CHANGE_RECORD", r#""brokerId":{broker},"inControlledShutdown":1"#);
        next(rows);
        for index in 0..PARTITIONS {
            rows.change_partition(&topic, index, format_args!(r#""leader":12,"isr":[12,13]"#))?;
        }
        rows.fence(broker)?;
        next(rows);
        if old % 2 == 1 {
            add!(rows, "UNREGISTER_BROKER_RECORD", r#""brokerId":{broker}"#);
            next(rows);
        }
    }
    Ok(())
}

/// One broker is fenced again and again.
fn flap(rows: &mut Rows, count: usize) -> io::Result<()> {
    (0..count).try_for_each(|_| bounce(rows, "orders", ORDERS_PARTITIONS))
}

/// One follower leaves and rejoins one ISR.
fn lag(rows: &mut Rows, count: usize) -> io::Result<()> {
    let all = replicas(0);
    for isr in [&all[..2], &all].into_iter().cycle().take(2 * count) {
        rows.change_partition("orders", 0, format_args!(r#""isr":{isr:?}"#))?;
        next(rows);
    }
    Ok(())
}

/// Of the controller.
fn elections(rows: &mut Rows, count: usize) -> io::Result<()> {
    for number in 0..count {
        elect(rows, 1 + number % 3)?;
        rows.idle(1)?;
    }
    Ok(())
}

/// Every partition moves, and each move ends in a batch of its own.
fn reassign(rows: &mut Rows, count: usize) -> io::Result<()> {
    const PARTITIONS: usize = 50;
    join(rows, SPARE_BROKER)?;
    create_topics(rows, count / PARTITIONS, PARTITIONS)?;
    let moves = (0..count).map(|number| (format!("t{}", number / PARTITIONS), number % PARTITIONS));
    for (topic, index) in moves.clone() {
        let [a, b, c] = replicas(index);
        let lists = format!(r#""addingReplicas":[{SPARE_BROKER}],"removingReplicas":[{c}]"#);
        rows.change_partition(&topic, index, format_args!(r#""replicas":{:?},{lists}"#, [a, b, c, SPARE_BROKER]))?;
    }
    next(rows);
    for (topic, index) in moves {
        let [a, b, _] = replicas(index);
        let (new, lists) = ([a, b, SPARE_BROKER], r#""addingReplicas":[],"removingReplicas":[]"#);
        rows.change_partition(&topic, index, format_args!(r#""replicas":{new:?},"isr":{new:?},{lists}"#))?;
        next(rows);
    }
    Ok(())
}

/// One transaction of so many records, as the move from ZooKeeper writes.
fn migration(rows: &mut Rows, count: usize) -> io::Result<()> {
    add!(rows, "BEGIN_TRANSACTION_RECORD", r#""name":"ZK Migration""#);
    for number in 0..count / 10 {
        if number % 100 == 0 {
            next(rows);
        }
        let name = format!("t{number}");
        create_topic(rows, &name, 8)?;
        rows.configure(&name, RETENTION, 1000)?;
    }
    next(rows);
    rows.add("END_TRANSACTION_RECORD", format_args!(""))
}

/// Small events on a large cluster: so many partitions, and a tenth as many restarts, elections and deleted topics.
fn mixed(rows: &mut Rows, count: usize) -> io::Result<()> {
    create_topics(rows, count / 50, 50)?;
    join(rows, SPARE_BROKER)?;
    create_topic(rows, "edge", 0)?;
    rows.create_partition("edge", 0, &[12, SPARE_BROKER])?;
    next(rows);
    for number in 0..count / 10 {
        rows.change_partition("edge", 0, format_args!(r#""isr":[12]"#))?;
        rows.fence(SPARE_BROKER)?;
        next(rows);
        join(rows, SPARE_BROKER)?;
        rows.change_partition("edge", 0, format_args!(r#""isr":[12,{SPARE_BROKER}]"#))?;
        create_topic(rows, "scratch", 1)?;
        rows.configure("scratch", "min.insync.replicas", 2)?;
        next(rows);
        delete_topic(rows, "scratch")?;
        elect(rows, 1 + number % 3)?;
    }
    Ok(())
}
