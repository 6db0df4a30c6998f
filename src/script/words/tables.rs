//! The words that record measurements.

use super::super::convert::to_value;
use super::super::{Outcome, fail};
use super::{Call, Word, word};
use crate::output::{Cell, Table};
use crate::world::props::Value;
use crate::world::props::types::*;
use rhai::{Dynamic, Map};

const MOST_CURVES: usize = 4096;

pub const WORDS: &[Word] = &[
    word(
        &["trace(\"name\", value, #{ panel, log })"],
        2..=3,
        trace,
        "Adds a column to this frame's row, for --csv, --plot and `yes plot`. A vector or a colour adds one for each component. Traces with the same `panel`, a name or a number, share their axes; `log: true` makes that scale logarithmic.",
        "fn F3() { trace(\"energy\", energy()); }",
    ),
    word(
        &["row(\"file.csv\", #{ column: value })"],
        2..=2,
        row,
        "Adds a row to a table of its own, with the columns in the order of their names. The first row of a run starts the file anew.",
        "row(\"sweep.csv\", #{ angle: 0.5, range: 8.6 });",
    ),
];

/// A value with several components takes a column for each.
fn cells(name: &str, value: &Value) -> Option<Vec<(String, Cell)>> {
    let each = |parts: &[&str], numbers: &[f64]| {
        parts.iter().zip(numbers).map(|(part, &x)| (format!("{name}.{part}"), Cell::Number(x))).collect()
    };
    let one = |cell: Cell| vec![(name.to_string(), cell)];
    Some(match value {
        Value::None => one(Cell::Empty),
        Value::Bool(on) => one(Cell::Whole((*on).into())),
        Value::Int(whole) => one(Cell::Whole(*whole)),
        Value::Number(number) => one(Cell::Number(*number)),
        Value::Text(text) => one(Cell::Text(text.clone())),
        Value::Handle(_) | Value::End(_) => one(Cell::Text(value.to_string())),
        Value::Vector(vector) => each(&["x", "y", "z"], vector.as_slice()),
        Value::Color(color) => each(&["r", "g", "b", "a"], &color.to_array()),
        Value::List(items) => items
            .iter()
            .enumerate()
            .map(|(index, item)| cells(&format!("{name}.{index}"), item))
            .collect::<Option<Vec<_>>>()?
            .concat(),
        Value::Picture(_) | Value::Script(_) | Value::Other(_) => return None,
    })
}

fn checked_cells(name: &str, value: &Value) -> Outcome<Vec<(String, Cell)>> {
    cells(name, value).ok_or_else(|| {
        fail(format!(
            "column {name:?} cannot be {value}: expected a number, a text, a vector, a colour or an array of them"
        ))
    })
}

fn trace(call: &Call) -> Outcome {
    let mut name = call.get(0, "name", TEXT)?;
    // Every row has columns of these names already.
    if ["frame", "time"].contains(&name.as_str()) {
        name += " (traced)";
    }
    let (cells, mut options) = (checked_cells(&name, &call.value(1))?, call.options(2)?);
    let (panel, is_log) = (options.take("panel", CAPTION)?, options.take("log", BOOL)?);
    options.finish()?;
    let (mut traces, time) = (call.session.outputs.traces.lock(), call.session.world().settings.time());
    let is_new = |(name, _): &&(String, Cell)| traces.chart.curves.iter().all(|curve| curve.name != *name);
    let is_near = traces.chart.curves.len() + cells.len() > MOST_CURVES;
    if is_near
        && (cells.len() > MOST_CURVES || traces.chart.curves.len() + cells.iter().filter(is_new).count() > MOST_CURVES)
    {
        return Err(fail(format!("there can be at most {MOST_CURVES} traces; does the name change in each frame?")));
    }
    for (name, cell) in cells.into_iter().filter(|_| !call.session.playback.is_simulating.get()) {
        if let Some(curve) = traces.add(name, cell, time) {
            curve.is_log = is_log.unwrap_or(curve.is_log);
            panel.iter().for_each(|panel| curve.panel.clone_from(panel));
        }
    }
    Ok(Dynamic::UNIT)
}

fn row(call: &Call) -> Outcome {
    let path = call.path_to_write(0)?;
    Table::check_name(&path).map_err(fail)?;
    let map = call.arguments[1].read_lock::<Map>().filter(|map| !map.is_empty()).ok_or_else(|| call.misuse())?;
    let cells = map.iter().map(|(name, value)| checked_cells(name, &to_value(value))).collect::<Outcome<Vec<_>>>()?;
    let mut traces = call.session.outputs.traces.lock();
    let table = traces.own_tables.entry(std::path::absolute(&path).map_err(fail)?).or_insert_with(|| Table::new(&path));
    table.add(&cells.concat()).and_then(|()| table.flush()).map(Dynamic::from).map_err(fail)
}
