//! Holds JSON against the schemas in `docs/schemas`.
//!
//! They are published open, so that a later release can add keys. Here they are closed, so that no key goes undeclared.

use serde_json::{Value, json};

use super::ROOT;

/// Each file's name and content.
pub fn published() -> Vec<(String, Value)> {
    let files = std::fs::read_dir(format!("{ROOT}/docs/schemas")).unwrap().map(Result::unwrap);
    let read = |path| serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    files.map(|file| (file.file_name().into_string().unwrap(), read(file.path()))).collect()
}

/// `name` is a schema's, such as `status`, or for an array of one definition's rows, such as `show#brokers`.
pub fn validate(name: &str, output: &Value) -> Result<(), String> {
    let mut root = match name.split_once('#') {
        Some((file, row)) => json!({"type": "array", "items": {"$ref": format!("{file}.schema.json#/$defs/{row}")}}),
        None => json!({"$ref": format!("{name}.schema.json")}),
    };
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    for (file, mut schema) in published() {
        close_members(&mut schema);
        compiler.add_resource(&format!("file:///{file}"), schema).unwrap();
    }
    close(&mut root);
    compiler.add_resource("file:///root.json", root).unwrap();
    let root = compiler.compile("file:///root.json", &mut schemas).unwrap_or_else(|error| panic!("{error:#}"));
    schemas.validate(output, root).map_err(|error| format!("{error:#}"))
}

#[track_caller]
pub fn assert_matches_schema(name: &str, output: &Value) {
    if let Err(error) = validate(name, output) {
        panic!("{name}: {error}");
    }
}

/// Closes the schema of a whole value, unless it names no keys at all, like that of a record's `data`.
fn close(schema: &mut Value) {
    close_members(schema);
    if schema.get("properties").is_some() || schema.get("$ref").is_some() {
        schema["unevaluatedProperties"] = false.into();
    }
}

/// Definitions and branches stay open themselves, since each may give only some of a value's keys.
fn close_members(schema: &mut Value) {
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        match (keyword.as_str(), value) {
            ("items" | "additionalProperties", member) => close(member),
            ("properties", Value::Object(members)) => members.values_mut().for_each(close),
            ("$defs", Value::Object(parts)) => parts.values_mut().for_each(close_members),
            ("allOf" | "anyOf" | "oneOf", Value::Array(parts)) => parts.iter_mut().for_each(close_members),
            ("then" | "else", part) => close_members(part),
            _ => {}
        }
    }
}
