//! `Traces` collects the values that a script gives to `trace`, for the table and the plots.

use crate::base::files::Files;
use crate::canvas::Size;
use crate::output::{self, CsvTable, OutputError, TableCell};
use crate::render::{Abscissa, Chart, Look, Moment};
use indexmap::IndexMap;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

/// A picture of the traces that is written when the run ends.
pub struct PlotFile {
    pub files: Arc<dyn Files>,
    pub path: PathBuf,
    pub size: Size,
}

#[derive(Default)]
pub struct Traces {
    pub chart: Arc<Chart>,
    /// The table that `--csv` asked for.
    pub table: Option<CsvTable>,
    /// The picture that `--plot` asked for.
    pub plot: Option<PlotFile>,
    /// The tables that the script writes with `row`, by their real paths.
    pub(super) script_tables: BTreeMap<PathBuf, CsvTable>,
    /// A frame's row stays open until the next frame begins.
    row: IndexMap<String, TableCell>,
    frame: Option<u64>,
    pub is_used: bool,
}

impl Traces {
    /// Adds a value to this frame's row. A number is also added to its curve, whose look is returned.
    pub(super) fn add(
        &mut self,
        name: String,
        value: TableCell,
        against: Option<&Abscissa>,
        moment: Moment,
    ) -> Option<&mut Look> {
        self.is_used = true;
        let number = match value {
            TableCell::Integer(integer) => Some(integer as f64),
            TableCell::Number(number) => Some(number),
            TableCell::Text(_) | TableCell::Empty => None,
        };
        let frame = TableCell::Integer(self.frame.unwrap_or(0) as i64);
        for (name, value) in [("frame", frame), ("time", TableCell::Number(moment.time)), (&name, value)]
            .into_iter()
            .filter(|_| self.table.is_some())
        {
            self.row.insert(name.into(), value);
        }
        number.map(|number| Arc::make_mut(&mut self.chart).trace(&name, number, against, moment))
    }

    pub(super) fn is_written(&self) -> bool {
        self.table.is_some() || self.plot.is_some()
    }

    pub(super) fn begin_frame(&mut self, number: u64) -> Result<(), OutputError> {
        if self.frame.replace(number).is_some() { self.close_row() } else { Ok(()) }
    }

    /// Forgets the row of a frame that is not counted.
    pub(super) fn drop_row(&mut self) {
        self.row.clear();
    }

    fn close_row(&mut self) -> Result<(), OutputError> {
        let row: Vec<_> = self.row.drain(..).collect();
        self.table.as_mut().filter(|_| !row.is_empty()).map_or(Ok(()), |table| table.add(&row))
    }

    pub(super) fn flush(&mut self) -> Result<(), OutputError> {
        self.table.as_mut().map_or(Ok(()), CsvTable::flush)
    }

    /// Writes all rows, that of the latest frame too.
    pub fn flush_open_row(&mut self) -> Result<(), OutputError> {
        self.close_row().and(self.flush())
    }

    /// Writes the last row and the plot. Nothing is written after that.
    pub(super) fn finish(&mut self) -> Result<(), OutputError> {
        let written = self.flush_open_row();
        self.table = None;
        let plot = self.plot.take().filter(|_| !self.chart.is_empty());
        written.and(
            plot.map_or(Ok(()), |PlotFile { files, path, size }| output::save_plot(&*files, &self.chart, size, &path)),
        )
    }
}
