//! Plants a marker in every field that the records' declarations have, so a new field is tested as soon as it is there.

use std::io::Read;

use super::batches::Rewriter;
use super::cipher::Cipher;
use super::stand_ins::Sort;
use super::*;
use crate::files::file::Contents;
use crate::log::{Batch, BatchBuilder};
use crate::record::codes::{BROKER_CONFIG, TOPIC_CONFIG};
use crate::record::schema::{FieldSpec, Kind};
use crate::record::{Record, RecordType, Versioned};
use crate::release::keys::{self, Scope};
use crate::wire::{Epoch, Offset, Reader, Timestamp, put_unsigned_varint};

const PLANTED: &str = "zebracorn";
const UNKNOWN_TAG: u8 = 99;

fn stand_ins() -> StandIns {
    StandIns::new(Cipher([7; 32]))
}

fn has_marker(bytes: &[u8]) -> bool {
    memchr::memmem::find(&bytes.to_ascii_lowercase(), PLANTED.as_bytes()).is_some()
}

/// Every byte-sized number is `code`, which makes the record one about each type of resource in turn.
fn plant(kind: Kind, version: i16, code: u8, text: &str, out: &mut Vec<u8>) {
    match kind {
        Kind::Bool => out.push(1),
        Kind::Int8 => out.push(code),
        Kind::Int16 | Kind::Uint16 => out.extend(version.to_be_bytes()),
        Kind::Int32 => out.extend([1; 4]),
        Kind::Int64 | Kind::Float64 => out.extend([1; 8]),
        Kind::Uuid => out.extend([1; 16]),
        Kind::Text | Kind::Bytes => {
            put_unsigned_varint(out, text.len() as u64 + 1);
            out.extend(text.bytes());
        }
        Kind::List(item) => {
            out.push(3);
            (0..2).for_each(|_| plant(*item, version, code, text, out));
        }
        Kind::Struct(fields) => {
            let (tagged, plain): (Vec<&FieldSpec>, Vec<_>) =
                fields.iter().filter(|field| field.since <= version).partition(|field| field.tag.is_some());
            plain.iter().for_each(|field| plant(field.kind, version, code, text, out));
            out.push(tagged.len() as u8 + 1);
            for field in tagged {
                let mut content = Vec::new();
                plant(field.kind, version, code, text, &mut content);
                out.extend([field.tag.unwrap() as u8, content.len() as u8]);
                out.extend(content);
            }
            out.extend([UNKNOWN_TAG, PLANTED.len() as u8]);
            out.extend(PLANTED.bytes());
        }
    }
}

fn rewritten(original: Vec<u8>) -> Vec<u8> {
    let mut bytes = Vec::new();
    Rewriter::new(Contents::Held(original.into()), usize::MAX, &mut stand_ins()).read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn no_field_of_any_record_passes_a_marker_on() {
    let texts = ["{}", "User:{}", "{}:x", "/var/{}", "__consumer_offsets{}", "listener.name.{}.ssl.protocol"];
    for &record_type in RecordType::ALL {
        for version in 0..=record_type.newest_version() {
            for (code, text) in [0, 2, 3, 4, 5, 6, 7, 8, 16, 32].into_iter().flat_map(|code| texts.map(|it| (code, it)))
            {
                let mut body = Vec::new();
                plant(Kind::Struct(record_type.fields()), version, code, &text.replace("{}", PLANTED), &mut body);
                let record = Record::read_body(record_type, version, &mut Reader::new(&body)).unwrap();
                let (mut builder, mut original) = (BatchBuilder::default(), Vec::new());
                builder.push(&Versioned::new(record, version));
                builder.finish(Offset(5), Epoch(1), Timestamp(9), &mut original);
                assert!(has_marker(&original));

                let bytes = rewritten(original);
                assert!(!has_marker(&bytes), "{record_type:?} {version} {code} {text}");
                let batch = Batch::at_start_of(&bytes).filter(Batch::crc_matches).unwrap();
                let again = batch.stored_records().next().unwrap().unwrap().decode().unwrap();
                assert_eq!((again.record_type().key(), again.version), (record_type.key(), version));
            }
        }
    }
}

#[test]
fn no_config_passes_a_marker_on() {
    let values = [
        "{}",
        "1,{}",
        "{}://{}:9092,[{}]:1",
        "1@{}:9093",
        "{}@x:{}",
        "User:{};{}",
        "/{}/{}",
        "org.apache.kafka.{}",
        "${{}}",
        r#"{} required username="{}" password="{}" user_{}="x";"#,
    ];
    let others = ["super.users", "config.providers.x.class", "listener.name.a.plain.sasl.jaas.config", "plug.in"];
    let mut stand_ins = stand_ins();
    for (code, scope) in [(2, Scope::Topic), (4, Scope::Broker), (16, Scope::ClientMetrics), (32, Scope::Group)] {
        for key in keys::names(scope).chain(others) {
            for value in values {
                let stand_in = stand_ins.config_value(code, key, &value.replace("{}", PLANTED));
                assert!(!has_marker(stand_in.as_bytes()), "{key}={stand_in}");
            }
        }
    }
}

#[test]
fn kafkas_own_keys_and_defaults_stay() {
    let mut stand_ins = stand_ins();
    for (code, scope) in [(TOPIC_CONFIG, Scope::Topic), (BROKER_CONFIG, Scope::Broker)] {
        for key in keys::names(scope).flat_map(|name| keys::history(scope, name)) {
            assert_eq!(stand_ins.config_key(key.name), key.name);
            // The others are a path and the beginning of a topic's name.
            if let Some(default) = key.default.filter(|text| !["/usr/bin/kinit", "dlq."].contains(text)) {
                assert_eq!(stand_ins.config_value(code, key.name, default), default, "{}", key.name);
            }
        }
    }
}

#[test]
fn a_secret_is_not_listed_in_the_key_and_does_not_show_its_length() {
    let mut stand_ins = stand_ins();
    let [short, long] =
        ["a", "a much longer one"].map(|it| stand_ins.config_value(BROKER_CONFIG, "ssl.key.password", it));
    assert!(short != long && short.len() == long.len());
    stand_ins.config_value(BROKER_CONFIG, "sasl.jaas.config", &format!(r#"a.B required password="{PLANTED}";"#));
    assert!(stand_ins.replaced().all(|(_, name, _)| name == "a.B"));
}

#[test]
fn an_address_stays_one_and_keeps_its_subnet() {
    let mut stand_ins = stand_ins();
    let mut host = |text| stand_ins.of(Sort::Host, text);
    let (address, subnet) = (host("10.1.2.3"), host("10.1.0.0/16"));
    assert_ne!(address, "10.1.2.3");
    assert_eq!(subnet, format!("{}.0.0/16", address.rsplitn(3, '.').last().unwrap()));
    assert_eq!(host("2001:db8:0:0:0:0:0:1").split(':').count(), 8);
    for fixed in ["", "*", "localhost", "127.0.0.1", "0.0.0.0", "::1", "0:0:0:0:0:0:0:1", "0.0.0.0/0"] {
        assert_eq!(host(fixed), fixed);
    }
}
