use fastrand::Rng;

use super::field::Layout;
use super::metadata::{Config, PartitionChange};
use super::schema::{FieldSpec, Kind};
use super::*;
use crate::wire::{Fault, NodeId, Reader, Uuid, put_unsigned_varint};

fn random_value(rng: &mut Rng, kind: Kind, nullable: bool, version: i16, out: &mut Vec<u8>) {
    let mut noise = |count| out.extend((0..count).map(|_| rng.u8(..)));
    match kind {
        Kind::Int8 => noise(1),
        Kind::Int16 | Kind::Uint16 => noise(2),
        Kind::Int32 => noise(4),
        Kind::Int64 | Kind::Float64 => noise(8),
        Kind::Uuid => noise(16),
        Kind::Bool => out.push(rng.u8(0..2)),
        Kind::Struct(fields) => random_struct(rng, fields, version, out),
        _ if nullable && rng.u8(0..4) == 0 => out.push(0),
        Kind::Text | Kind::Bytes => {
            let text: String = (0..rng.usize(0..50)).map(|_| rng.char(..)).collect();
            put_unsigned_varint(out, text.len() as u64 + 1);
            out.extend(text.bytes());
        }
        Kind::List(item) => {
            let length = rng.u8(0..4);
            out.push(length + 1);
            (0..length).for_each(|_| random_value(rng, *item, false, version, out));
        }
    }
}

fn random_struct(rng: &mut Rng, fields: &[FieldSpec], version: i16, out: &mut Vec<u8>) {
    let mut tags = Vec::new();
    for field in fields.iter().filter(|field| field.since <= version) {
        let (mut bytes, mut default) = (Vec::new(), Vec::new());
        random_value(rng, field.kind, field.nullable, version, &mut bytes);
        (field.write_default)(&mut default, Layout::flexible(version));
        match field.tag {
            None => out.extend(bytes),
            Some(tag) if bytes != default && rng.bool() => tags.push((tag, bytes)),
            Some(_) => {}
        }
    }
    if rng.u8(0..3) == 0 {
        tags.push((rng.u32(20..300), vec![rng.u8(..); rng.usize(0..200)]));
    }
    tags.sort();
    out.push(tags.len() as u8);
    for (tag, bytes) in tags {
        put_unsigned_varint(out, tag.into());
        put_unsigned_varint(out, bytes.len() as u64);
        out.extend(bytes);
    }
}

#[test]
fn every_record_and_version_survives_a_round_trip() {
    let mut rng = Rng::with_seed(7);
    for &record_type in RecordType::ALL {
        for version in (0..=record_type.newest_version()).cycle().take(100) {
            let mut body = Vec::new();
            random_struct(&mut rng, record_type.fields(), version, &mut body);
            if record_type.is_control() {
                body[..2].copy_from_slice(&version.to_be_bytes());
            }
            let record =
                Versioned::new(Record::read_body(record_type, version, &mut Reader::new(&body)).unwrap(), version);
            let bytes = record.to_bytes();
            assert!(bytes.ends_with(&body) && bytes.len() <= body.len() + 3, "{record:?}");

            let again = match record.key() {
                Some(key) => Versioned::decode_control(&key, &bytes),
                None => Versioned::decode_data(&bytes),
            };
            let again = again.unwrap().into_owned();
            assert_eq!(again.to_bytes(), bytes);
            // A former layout with levels that no release had can also be the current one with an unknown tag.
            if again.record_type().former_layout() != Some(record_type) {
                // Compared as text, because NaN is not equal to itself.
                assert_eq!(format!("{again:?}"), format!("{record:?}"));
            }
            assert_eq!(annotate(&bytes, &record).last().unwrap().bytes.end, bytes.len());

            let mut json = Json::new(Secrets::Show);
            record.data_json(&mut json);
            assert!(serde_json::from_slice::<serde_json::Value>(&json.bytes).unwrap().is_object());
        }
    }
}

fn payload(record: &Versioned<'_>, secrets: Secrets) -> String {
    let mut json = Json::new(secrets);
    record.payload_json(&mut json);
    json.into_string()
}

#[test]
fn tags_ascend_in_the_bytes_and_keep_schema_order_in_json() {
    let change = PartitionChange {
        partition_id: 3,
        directories: Some(Uuids::default()),
        last_known_elr: Some([NodeId(14)].into_iter().collect()),
        ..Default::default()
    };
    let record = Versioned::new(Record::PartitionChange(change), 2);
    let wanted = [&[1, 5, 2, 0, 0, 0, 3][..], &Uuid::ZERO.to_bytes(), &[2, 7, 5, 2, 0, 0, 0, 14, 8, 1, 1]].concat();
    assert_eq!(record.to_bytes(), wanted);
    assert_eq!(
        payload(&record, Secrets::Hide),
        r#""type":"PARTITION_CHANGE_RECORD","version":2,"data":{"partitionId":3,"topicId":"AAAAAAAAAAAAAAAAAAAAAA","directories":[],"lastKnownElr":[14]}"#
    );

    let mut too_old = wanted;
    too_old[2] = 1;
    let Err(RecordError::Malformed { error, .. }) = Versioned::decode_data(&too_old) else {
        panic!("tag 7 needs version 2")
    };
    assert_eq!((error.field, error.fault), (Some("lastKnownElr"), Fault::TagTooNew));
}

#[test]
fn what_is_not_understood_is_named_and_never_guessed_at() {
    let error = |bytes: &[u8]| Versioned::decode_data(bytes).unwrap_err();
    assert!(error(&[0, 20, 0, 0]).to_string().contains("Kafka 2.8"));
    assert_eq!(error(&[1, 13, 0, 0]), RecordError::UnknownType { key: 13, version: 0 });
    assert_eq!(error(&[1, 20, 1, 0]), RecordError::NewerVersion { record_type: RecordType::NoOp, version: 1 });
    assert!(error(&[1, 20, 0, 0, 0]).to_string().contains("left over"));
    assert!(error(&[1, 14, 0, 0xff, 0xff, 0xff, 0xff, 7]).to_string().contains("in entity, the bytes end too early"));
}

#[test]
fn a_password_is_redacted_but_its_deletion_shows() {
    let config = |value| {
        Versioned::new(Record::Config(Config { name: "ssl.key.password".into(), value, ..Default::default() }), 0)
    };
    assert!(payload(&config(Some("hunter2".into())), Secrets::Hide).ends_with(r#""value":"[redacted]"}"#));
    assert!(payload(&config(Some("hunter2".into())), Secrets::Show).ends_with(r#""value":"hunter2"}"#));
    assert!(payload(&config(None), Secrets::Hide).ends_with(r#""value":null}"#));
}

#[test]
fn types_are_found_by_any_spelling() {
    for name in ["PARTITION_CHANGE_RECORD", "PartitionChangeRecord", "partition-change"] {
        assert_eq!(RecordType::from_name(name), Some(RecordType::PartitionChange));
    }
    assert_eq!(RecordType::from_name("voters"), Some(RecordType::Voters));
    assert_eq!(RecordType::from_name("feature_level"), Some(RecordType::FeatureLevel));
    assert_eq!(RecordType::from_name("partitions"), None);
}
