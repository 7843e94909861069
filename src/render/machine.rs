//! Rows as JSON and as CSV.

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

/// Appends a line of values. Lists and objects go in as JSON, and null as an empty field.
pub fn write_csv_line(line: &mut Json, row: &Row<'_>, clock: &Clock) {
    for (index, (_, value)) in row.0.iter().enumerate() {
        line.raw(if index > 0 { "," } else { "" });
        match value {
            Value::Null => {}
            Value::Bool(_) | Value::Int(_) | Value::Double(_) => write_value(line, value, clock),
            Value::Secret(_) if line.secrets == Secrets::Hide => line.raw(REDACTED),
            Value::Text(text) | Value::Secret(text) => write_csv_text(line, text),
            Value::Uuid(id) => write_csv_text(line, &id.to_string()),
            Value::Time(timestamp) => line.raw(&clock.rfc3339(*timestamp)),
            Value::Ids(_) | Value::List(_) | Value::Object(_) | Value::Json(_) => {
                let mut nested = Json::new(line.secrets);
                write_value(&mut nested, value, clock);
                write_csv_text(line, &nested.into_string());
            }
        }
    }
    line.raw("\n");
}

fn write_csv_text(line: &mut Json, text: &str) {
    let text = super::text::escape(text);
    // A spreadsheet runs a field that starts like a formula, quoted or not. The apostrophe keeps it text.
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    // Where the list separator is a semicolon, one outside quotes would start a new, unguarded field.
    if text.is_empty() || text.contains([',', ';', '"']) {
        line.raw(&format!("\"{guard}{}\"", text.replace('"', "\"\"")));
    } else {
        line.raw(guard);
        line.raw(&text);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::row::row;
    use crate::wire::NodeId;

    #[test]
    fn csv_keeps_text_from_becoming_a_formula_or_a_new_line() {
        let row = row! { "a": "=1+1", "b": -1, "c": "x,\"y\"\n", "d": vec![NodeId(1), NodeId(2)], "e": Value::Null, "f": Value::Secret("s".into()) };
        let mut line = Json::new(Secrets::Hide);
        write_csv_line(&mut line, &row, &Clock::default());
        assert_eq!(line.into_string(), "'=1+1,-1,\"x,\"\"y\"\"\\n\",\"[1,2]\",,[redacted]\n");
    }
}
