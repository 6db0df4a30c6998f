//! The body of the word `table`, which reads a file of measurements into a map of columns.

use super::super::{Outcome, fail};
use super::Call;
use crate::media::table::{self, Cells, Column, DecimalMark, Headings, TableOptions};
use crate::world::World;
use crate::world::props::Value;
use crate::world::props::types::*;
use rhai::Dynamic;

/// Further warnings about one file are left out.
const MAX_WARNINGS: usize = 5;

const DECIMAL: Choice<DecimalMark> = Choice(&[(".", DecimalMark::Point), (",", DecimalMark::Comma)]);
const SEPARATOR: BasicType<u8> = BasicType::new(
    "one character, such as \",\", \";\", \"\\t\" or \" \"",
    |value, world| match TEXT.parse(value, world)?.as_bytes() {
        &[byte] if !b"\"\r\n".contains(&byte) => Some(byte),
        _ => None,
    },
    |byte| Value::Text(char::from(byte).into()),
);
const LINE: BasicType<usize> = BasicType::new(
    "the number of a line, 1 or more",
    |value, _| value.integer()?.try_into().ok().filter(|&line| line > 0),
    |line| Value::Int(line as i64),
);
const TEXTS: BasicType<Vec<String>> = BasicType::new("a text, or an array of texts", texts, from_texts);
const HEADINGS: BasicType<Headings> = BasicType::new(
    "the number of their line, or an array of names",
    |value, world| {
        let names = || texts(value, world).filter(|names| !names.is_empty());
        LINE.parse(value, world).map(Headings::Line).or_else(|| names().map(Headings::Given))
    },
    |headings| match headings {
        Headings::Line(line) => LINE.to_value(line),
        Headings::Given(names) => from_texts(names),
    },
);

fn texts(value: &Value, world: &World) -> Option<Vec<String>> {
    value.items().iter().map(|item| TEXT.parse(item, world)).collect()
}

fn from_texts(texts: Vec<String>) -> Value {
    Value::List(texts.into_iter().map(Value::Text).collect())
}

fn to_array<T: Into<Dynamic>>(cells: Vec<Option<T>>) -> Dynamic {
    Dynamic::from_array(cells.into_iter().map(|cell| cell.map_or(Dynamic::UNIT, T::into)).collect())
}

pub fn table(call: &Call) -> Outcome {
    let (name, mut given) = (call.get(0, "path", TEXT)?, call.options(1)?);
    let options = TableOptions {
        separator: given.take("separator", SEPARATOR)?,
        decimal: given.take("decimal", DECIMAL)?,
        headings: given.take("headings", HEADINGS)?,
        from: given.take("from", LINE)?,
        to: given.take("to", LINE)?,
        missing: given.take("missing", TEXTS)?.unwrap_or_default(),
        texts: given.take("text", TEXTS)?.unwrap_or_default(),
    };
    given.finish()?;
    if let (Some(from), Some(to)) = (options.from, options.to)
        && from > to
    {
        return Err(fail(format!("the lines of `table` are the wrong way round: `from` {from} is after `to` {to}")));
    }
    let (path, session) = (call.find_file(&name)?, call.session);
    // The file may be that of `--csv`, whose latest rows wait in memory.
    session.outputs.flush_rows();
    let table = table::read(&*session.host.files, &path, &options, &session.memory)
        .map_err(|error| fail(format!("cannot read {}: {error}", path.display())))?;
    if !table.warnings.is_empty() {
        let shown = &table.warnings[..table.warnings.len().min(MAX_WARNINGS)];
        session.warn_once("table", call.context.call_position(), || format!("in {name}, {}", shown.join("\nalso, ")));
    }
    let columns = table.columns.into_iter().map(|Column { heading, cells }| match cells {
        Cells::Numbers(numbers) => (heading.into(), to_array(numbers)),
        Cells::Texts(texts) => (heading.into(), to_array(texts)),
    });
    Ok(Dynamic::from_map(columns.collect()))
}
