//! Collects what `trace` is given, for the table and the plots.

use crate::canvas::Size;
use crate::output::{self, Cell, OutputError, Table};
use crate::render::{self, Chart, Curve};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Default)]
pub struct Traces {
    pub chart: Arc<Chart>,
    /// For `--csv` and `--plot`.
    pub table: Option<Table>,
    pub plot: Option<(PathBuf, Size)>,
    /// The tables of `row`, by their full paths.
    pub(super) own_tables: BTreeMap<PathBuf, Table>,
    /// A frame's row stays open until the next frame begins.
    row: Vec<(String, Cell)>,
    frame: Option<u64>,
    pub is_used: bool,
}

impl Traces {
    /// Returns the curve that the value went to, if it is a number.
    pub(super) fn add(&mut self, name: String, value: Cell, time: f64) -> Option<&mut Curve> {
        self.is_used = true;
        let number = match value {
            Cell::Whole(whole) => Some(whole as f64),
            Cell::Number(number) => Some(number),
            Cell::Text(_) | Cell::Empty => None,
        };
        let frame = Cell::Whole(self.frame.unwrap_or(0) as i64);
        for (name, value) in [("frame", frame), ("time", Cell::Number(time)), (&name, value)]
            .into_iter()
            .filter(|_| self.table.is_some())
        {
            match self.row.iter_mut().find(|(known, _)| known == name) {
                Some((_, cell)) => *cell = value,
                None => self.row.push((name.into(), value)),
            }
        }
        let (number, curves) = (number?, &mut Arc::make_mut(&mut self.chart).curves);
        let index = curves.iter().position(|curve| curve.name == name).unwrap_or(curves.len());
        let curve = if index == curves.len() { curves.push_mut(Curve::new(name)) } else { &mut curves[index] };
        curve.push(time, number);
        Some(curve)
    }

    pub(super) fn is_written(&self) -> bool {
        self.table.is_some() || self.plot.is_some()
    }

    pub(super) fn begin_frame(&mut self, number: u64) -> Result<(), OutputError> {
        if self.frame.replace(number).is_some() { self.close_row() } else { Ok(()) }
    }

    fn close_row(&mut self) -> Result<(), OutputError> {
        let row = std::mem::take(&mut self.row);
        self.table.as_mut().filter(|_| !row.is_empty()).map_or(Ok(()), |table| table.add(&row))
    }

    pub(super) fn flush(&mut self) -> Result<(), OutputError> {
        self.table.as_mut().map_or(Ok(()), Table::flush)
    }

    /// Writes the last row and the plot, and then no more.
    pub(super) fn finish(&mut self) -> Result<(), OutputError> {
        let written = self.close_row().and(self.flush());
        self.table = None;
        let plot = self.plot.take().filter(|_| !self.chart.curves.is_empty());
        written.and(plot.map_or(Ok(()), |(path, size)| output::save(&render::plot(&self.chart, size), &path)))
    }
}
