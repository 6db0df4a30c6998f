//! The words `trace` and `row`, which record measurements for CSV files and plots, and the entry of `table`.

use super::super::convert::to_value;
use super::super::{Outcome, fail};
use super::graphs::{LookOptions, MAX_CURVES};
use super::{Call, Word, word};
use crate::output::{CsvTable, TableCell, real_path};
use crate::render::{Abscissa, Moment};
use crate::world::props::Value;
use crate::world::props::types::*;
use rhai::{Dynamic, Map};

pub const WORDS: &[Word] = &[
    word(
        &["trace(\"name\", value, #{ against, panel, style, x_label, y_label, log, color })"],
        2..=3,
        trace,
        "Records a value under a name in this frame's row of measurements, which --csv, --plot and `yes plot` show. A \
         vector or a colour takes one column for each component. Traces with the same `panel`, which is a name or a \
         number, are plotted on the same axes, and `log: true` makes their scale logarithmic. It is plotted \
         against time, or `against` the trace of that name. The other options are those of `plot`.",
        "fn F3() { trace(\"energy\", energy()); }",
    ),
    word(
        &["row(\"file.csv\", #{ column: value })"],
        2..=2,
        row,
        "Adds a row to a CSV file that is separate from the traces. The columns are sorted by name. The first row that \
         a run writes replaces whatever the file held.",
        "row(\"sweep.csv\", #{ angle: 0.5, range: 8.6 });",
    ),
    word(
        &["table(\"file.csv\", #{ separator, decimal, headings, from, to, missing, text })"],
        1..=2,
        super::table_file::table,
        "Reads a table as a spreadsheet saves it, and returns a map from each column's heading to an array of its \
         cells: floats where the column holds numbers, else texts, and () for an empty cell. A title and empty rows \
         are dropped. The `separator`, the `decimal` mark and the line of the `headings` are found from the file, \
         unless they are given. `from` and `to` are the first and the last line of the data, `missing` is what stands \
         for no value, and `text` names columns that stay texts.",
        "row(\"drop.csv\", #{ t: 0.5, y: 1.2 }); print(table(\"drop.csv\").y);",
    ),
];

/// Converts a value to named cells, one for each component. Returns `None` for a value that a table cannot hold.
fn cells(name: &str, value: &Value) -> Option<Vec<(String, TableCell)>> {
    let each = |parts: &[&str], numbers: &[f64]| {
        parts.iter().zip(numbers).map(|(part, &x)| (format!("{name}.{part}"), TableCell::Number(x))).collect()
    };
    let one = |cell: TableCell| vec![(name.to_string(), cell)];
    Some(match value {
        Value::None => one(TableCell::Empty),
        Value::Bool(on) => one(TableCell::Integer((*on).into())),
        Value::Int(whole) => one(TableCell::Integer(*whole)),
        Value::Number(number) => one(TableCell::Number(*number)),
        Value::Text(text) => one(TableCell::Text(text.clone())),
        Value::Handle(_) | Value::Anchor(_) => one(TableCell::Text(value.to_string())),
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

fn checked_cells(name: &str, value: &Value) -> Outcome<Vec<(String, TableCell)>> {
    cells(name, value).ok_or_else(|| {
        fail(format!(
            "column {name:?} cannot be {value}: expected a number, a text, a vector, a colour or an array of them"
        ))
    })
}

fn trace(call: &Call) -> Outcome {
    let mut name = call.get(0, "name", TEXT)?;
    // Every row already has columns with these names.
    if ["frame", "time"].contains(&name.as_str()) {
        name += " (traced)";
    }
    let (cells, mut options) = (checked_cells(&name, &call.value(1))?, call.options(2)?);
    let against = options.take("against", TEXT)?;
    let against = against.map(|other| if other == "time" { Abscissa::Time } else { Abscissa::Trace(other) });
    let look = LookOptions::take(&mut options, None)?;
    options.finish()?;
    let (mut traces, world) = (call.session.outputs.traces.lock(), call.session.world());
    let moment =
        Moment { time: world.settings.time(), frame: world.in_frame.then(|| call.session.playback.shown.get()) };
    let is_new = |(name, _): &&(String, TableCell)| !traces.chart.contains(name);
    let is_near_limit = traces.chart.len() + cells.len() > MAX_CURVES;
    if is_near_limit
        && (cells.len() > MAX_CURVES || traces.chart.len() + cells.iter().filter(is_new).count() > MAX_CURVES)
    {
        return Err(fail(format!("there can be at most {MAX_CURVES} traces; does the name change in each frame?")));
    }
    for (name, cell) in cells.into_iter().filter(|_| !call.session.playback.is_simulating.get()) {
        if let Some(old) = traces.add(name, cell, against.as_ref(), moment) {
            look.apply(old);
        }
    }
    Ok(Dynamic::UNIT)
}

fn row(call: &Call) -> Outcome {
    let path = call.path_to_write(0)?;
    CsvTable::check_name(&path).map_err(fail)?;
    let map = call.arguments[1].read_lock::<Map>().filter(|map| !map.is_empty()).ok_or_else(|| call.usage_error())?;
    let cells = map.iter().map(|(name, value)| checked_cells(name, &to_value(value))).collect::<Outcome<Vec<_>>>()?;
    let (mut traces, files) = (call.session.outputs.traces.lock(), &call.session.host.files);
    let table =
        traces.script_tables.entry(real_path(&**files, &path)).or_insert_with(|| CsvTable::new(files.clone(), &path));
    table.write(&cells.concat()).map(Dynamic::from).map_err(fail)
}
