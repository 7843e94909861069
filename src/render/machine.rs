//! Values as JSON.

use super::{Clock, Presentation};
use crate::record::secret::REDACTED;
use crate::record::{Json, Secrets};
use crate::row::{Row, Value};

pub fn write_row(json: &mut Json, row: &Row<'_>, clock: &Clock) {
    json.raw("{");
    for (key, value) in &row.0 {
        json.raw("\"");
        json.raw(key);
        json.raw("\":");
        write_value(json, value, clock);
        json.raw(",");
    }
    json.close(b'}');
}

pub fn write_value(json: &mut Json, value: &Value<'_>, clock: &Clock) {
    match value {
        Value::Null => json.raw("null"),
        Value::Bool(flag) => json.boolean(*flag),
        Value::Int(number) => json.integer(*number),
        Value::Double(bits) => json.double(f64::from_bits(*bits)),
        Value::Secret(_) if json.secrets == Secrets::Hide => json.string(REDACTED),
        Value::Text(text) | Value::Secret(text) => json.string(text),
        Value::Uuid(id) => json.uuid(*id),
        Value::Time(timestamp) => json.string(&clock.rfc3339(*timestamp)),
        Value::Ids(ids) => json.array(ids.iter(), |json, id| json.integer(*id)),
        Value::List(items) => json.array(items, |json, item| write_value(json, item, clock)),
        Value::Object(row) => write_row(json, row, clock),
        Value::Json(text) => json.raw(text),
    }
}

/// One value as indented JSON, for reading.
pub fn pretty(value: &Value<'_>, look: &Presentation) -> String {
    let mut json = Json::new(look.secrets);
    write_indented(&mut json, value, 0, &look.clock);
    json.into_string()
}

fn write_indented(json: &mut Json, value: &Value<'_>, depth: usize, clock: &Clock) {
    let (members, open, close): (Vec<_>, _, _) = match value {
        Value::Object(row) if !row.0.is_empty() => {
            (row.0.iter().map(|(key, value)| (Some(*key), value)).collect(), "{", "}")
        }
        Value::List(items) if matches!(items.first(), Some(Value::Object(_))) => {
            (items.iter().map(|item| (None, item)).collect(), "[", "]")
        }
        flat => return write_value(json, flat, clock),
    };
    for (index, (key, member)) in members.into_iter().enumerate() {
        json.raw(&format!("{}\n{}", if index == 0 { open } else { "," }, "  ".repeat(depth + 1)));
        json.raw(&key.map(|key| format!("\"{key}\": ")).unwrap_or_default());
        write_indented(json, member, depth + 1, clock);
    }
    json.raw(&format!("\n{}{close}", "  ".repeat(depth)));
}
