//! One record's bytes, annotated by field, for `dump --hex`.

use std::io::{self, Write};

use super::text::cells;
use super::{Column, Presentation, Table};
use crate::history::Line;
use crate::record::secret::REDACTED;
use crate::record::{Secrets, Span, annotate};
use crate::row::{Row, Value, row};
use crate::words;

pub(super) fn hex(bytes: &[u8]) -> String {
    words::join(bytes.iter().map(|byte| format!("{byte:02x}")), " ")
}

/// The spans of a record's value. Of one that cannot be decoded, only the frame is told apart.
fn spans(line: &Line<'_>) -> Vec<Span> {
    let value = line.raw.value_bytes();
    let span = |bytes, field: &str, is_secret| Span { bytes, field: field.into(), value: String::new(), is_secret };
    line.decoded.as_ref().map(|decoded| annotate(value, decoded)).unwrap_or_else(|_| {
        let frame = value.len().min(3);
        vec![span(0..frame, "frame", false), span(frame..value.len(), "not decoded", true)]
    })
}

pub fn rows(line: &Line<'_>) -> Vec<Row<'static>> {
    let row = |span: Span| {
        let text = |text: String| if span.is_secret { Value::Secret(text.into()) } else { text.into() };
        let bytes = text(hex(&line.raw.value_bytes()[span.bytes.clone()]));
        row! { "position": span.bytes.start, "size": span.bytes.len(), "bytes": bytes, "field": span.field.clone(), "value": text(span.value.clone()) }
    };
    spans(line).into_iter().map(row).collect()
}

pub fn write_table(out: &mut dyn Write, line: &Line<'_>, look: &Presentation) -> io::Result<()> {
    const BYTES_PER_LINE: usize = 8;
    let (value, at) = (line.raw.value_bytes(), line.at);
    let what = line.decoded.as_ref().map_or_else(
        |_| "not decoded".into(),
        |decoded| format!("{} version {}", decoded.record_type().name(), decoded.version),
    );
    let key = line.raw.key.map(|key| format!(", key {}", hex(&key[..key.len().min(4)]))).unwrap_or_default();
    writeln!(
        out,
        "offset {}, epoch {}, {}\n{what}, {}{key}\n",
        at.offset,
        at.epoch,
        look.clock.full(at.timestamp),
        words::count(value.len(), "byte")
    )?;
    let mut table =
        Table::new(&[Column::number("AT"), Column::text("BYTES"), Column::text("FIELD"), Column::text("VALUE")], look);
    for span in spans(line) {
        if span.is_secret && look.secrets == Secrets::Hide {
            table.push(out, cells![span.bytes.start, REDACTED, span.field, words::count(span.bytes.len(), "byte")])?;
            continue;
        }
        let mut labels = Some((span.field, span.value));
        for (start, bytes) in span.bytes.clone().step_by(BYTES_PER_LINE).zip(value[span.bytes].chunks(BYTES_PER_LINE)) {
            let (field, value) = labels.take().unwrap_or_default();
            table.push(out, cells![start, hex(bytes), field, value])?;
        }
    }
    table.finish(out).map(drop)
}
