//! `CsvTable`: a CSV file that grows row by row, and gains columns when a row has new names.

use super::error::OutputError;
use crate::base::files::{Files, extension_of};
use crate::base::text::starts_like_formula;
use indexmap::{IndexMap, IndexSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Rows are buffered until they exceed this many bytes.
const BUFFER_SIZE: usize = 1 << 16;

#[derive(Clone, Debug)]
pub enum TableCell {
    Integer(i64),
    Number(f64),
    Text(String),
    Empty,
}

pub struct CsvTable {
    files: Arc<dyn Files>,
    path: PathBuf,
    columns: IndexSet<String>,
    /// Whether this table has written its file yet. Until then, a file at the path is left over from an earlier run.
    is_created: bool,
    /// The buffered rows, each of them complete.
    unwritten: String,
    /// Whether the last `flush` failed. The next row then tries again, and so reports the error.
    is_stalled: bool,
}

/// Splits a table's text after each line end that is not within quotes.
fn rows_of(text: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    text.split_inclusive(move |letter: char| {
        is_quoted ^= letter == '"';
        letter == '\n' && !is_quoted
    })
}

/// Quotes a text. One that starts like a formula gets an apostrophe in front, so that a spreadsheet will not run it.
fn quoted(text: &str) -> String {
    let guard = if starts_like_formula(text) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

impl TableCell {
    fn to_csv(&self) -> String {
        match self {
            Self::Integer(integer) => integer.to_string(),
            Self::Number(number) if *number == 0.0 || (1e-5..1e16).contains(&number.abs()) => {
                (number + 0.0).to_string()
            }
            Self::Number(number) => format!("{number:e}"),
            Self::Text(text) => quoted(text),
            Self::Empty => String::new(),
        }
    }
}

impl CsvTable {
    pub fn new(files: Arc<dyn Files>, path: &Path) -> Self {
        Self {
            files,
            path: path.into(),
            columns: IndexSet::new(),
            is_created: false,
            unwritten: String::new(),
            is_stalled: false,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Checks a path that a script gave, so that it cannot write a table over another kind of file.
    pub fn check_name(path: &Path) -> Result<(), OutputError> {
        if extension_of(path) == "csv" {
            Ok(())
        } else {
            Err(OutputError::rejected(path, "a table's name must end in .csv"))
        }
    }

    /// Adds a row, which may wait in the buffer until `flush`.
    pub fn add(&mut self, row: &[(String, TableCell)]) -> Result<(), OutputError> {
        let mut cells = IndexMap::<&str, &TableCell>::with_capacity(row.len());
        for (name, cell) in row {
            cells.entry(name).or_insert(cell);
        }
        let new: Vec<String> =
            cells.keys().filter(|&&name| !self.columns.contains(name)).map(|&name| name.into()).collect();
        let cell = |column: &String| cells.get(column.as_str()).map_or(String::new(), |cell| cell.to_csv());
        let line = self.columns.iter().chain(&new).map(cell).collect::<Vec<_>>().join(",") + "\n";
        if !new.is_empty() {
            self.flush()?;
            return self.widen(new, &line).map_err(OutputError::io(&self.path));
        }
        self.unwritten += &line;
        if self.unwritten.len() > BUFFER_SIZE || self.is_stalled { self.flush() } else { Ok(()) }
    }

    /// Writes a row at once. After an error the table is without it.
    pub fn write(&mut self, row: &[(String, TableCell)]) -> Result<(), OutputError> {
        self.add(row).and_then(|()| self.flush()).inspect_err(|_| self.unwritten.clear())
    }

    /// Rewrites the file with the `new` columns, which are empty in the existing rows, and with one more row. An
    /// earlier run's table is thus never replaced by a header alone.
    fn widen(&mut self, new: Vec<String>, last_row: &str) -> io::Result<()> {
        let old = if self.is_created { io::read_to_string(self.files.open(&self.path)?)? } else { String::new() };
        let is_plain =
            |name: &str| name.starts_with(char::is_alphabetic) && !name.contains([',', '"', '\n', '\r', ';']);
        let names =
            self.columns.iter().chain(&new).map(|name| if is_plain(name) { name.clone() } else { quoted(name) });
        let mut text = names.collect::<Vec<_>>().join(",") + "\n";
        for row in rows_of(&old).skip(1) {
            text += &format!("{}{}\n", row.strip_suffix('\n').unwrap_or(row), ",".repeat(new.len()));
        }
        self.files.write(&self.path, (text + last_row).as_bytes())?;
        self.columns.extend(new);
        self.is_created = true;
        Ok(())
    }

    /// Writes the buffered rows. If the disk takes only some of them, the rest stay in the buffer.
    pub fn flush(&mut self) -> Result<(), OutputError> {
        let mut written = 0;
        let mut append = |rows: &str| self.files.append(&self.path, rows.as_bytes()).map(|()| written += rows.len());
        let outcome = match self.unwritten.as_str() {
            "" => Ok(()),
            rows => append(rows).or_else(|_| rows_of(rows).try_for_each(append)),
        };
        self.unwritten.drain(..written);
        self.is_stalled = outcome.is_err();
        outcome.map_err(OutputError::io(&self.path))
    }
}
