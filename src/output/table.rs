//! A CSV file that grows by rows, and by columns when a row brings new ones.

use super::partial::write_whole;
use super::{OutputError, extension_of};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Bytes that may wait for the disk.
const BUFFER: usize = 1 << 16;

#[derive(Clone, Debug)]
pub enum Cell {
    Whole(i64),
    Number(f64),
    Text(String),
    Empty,
}

pub struct Table {
    path: PathBuf,
    columns: Vec<String>,
    /// Whether the file is this table's yet, and not one from before.
    is_begun: bool,
    /// Whole rows.
    unwritten: String,
}

/// In quotes. A spreadsheet would run a text that starts like a formula, unless an apostrophe goes before it.
fn quoted(text: &str) -> String {
    let guard = if text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

impl Cell {
    fn written(&self) -> String {
        match self {
            Self::Whole(whole) => whole.to_string(),
            Self::Number(number) if *number == 0.0 || (1e-5..1e16).contains(&number.abs()) => {
                (number + 0.0).to_string()
            }
            Self::Number(number) => format!("{number:e}"),
            Self::Text(text) => quoted(text),
            Self::Empty => String::new(),
        }
    }
}

impl Table {
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), columns: Vec::new(), is_begun: false, unwritten: String::new() }
    }

    /// For a path from a script, which may not write just any kind of file.
    pub fn check_name(path: &Path) -> Result<(), OutputError> {
        if extension_of(path) == "csv" {
            Ok(())
        } else {
            Err(OutputError::refused(path, "a table's name must end in .csv"))
        }
    }

    pub fn add(&mut self, row: &[(String, Cell)]) -> Result<(), OutputError> {
        let new: Vec<String> =
            row.iter().map(|(name, _)| name.clone()).filter(|name| !self.columns.contains(name)).collect();
        if !new.is_empty() {
            self.flush()?;
            self.widen(new).map_err(OutputError::io(&self.path))?;
        }
        let cell = |column: &String| {
            row.iter().find(|(name, _)| name == column).map_or(String::new(), |(_, cell)| cell.written())
        };
        self.unwritten += &(self.columns.iter().map(cell).collect::<Vec<_>>().join(",") + "\n");
        if self.unwritten.len() > BUFFER { self.flush() } else { Ok(()) }
    }

    /// Writes the file anew, with empty cells in the rows so far.
    fn widen(&mut self, new: Vec<String>) -> io::Result<()> {
        let old = if self.is_begun { std::fs::read_to_string(&self.path)? } else { String::new() };
        let is_plain =
            |name: &str| name.starts_with(char::is_alphabetic) && !name.contains([',', '"', '\n', '\r', ';']);
        let names =
            self.columns.iter().chain(&new).map(|name| if is_plain(name) { name.clone() } else { quoted(name) });
        let (mut text, mut is_quoted) = (names.collect::<Vec<_>>().join(",") + "\n", false);
        let ends_row = |letter: char| {
            is_quoted ^= letter == '"';
            letter == '\n' && !is_quoted
        };
        for row in old.split_terminator(ends_row).skip(1) {
            text += &format!("{row}{}\n", ",".repeat(new.len()));
        }
        write_whole(&self.path, text.as_bytes())?;
        self.columns.extend(new);
        self.is_begun = true;
        Ok(())
    }

    pub fn flush(&mut self) -> Result<(), OutputError> {
        let rows = std::mem::take(&mut self.unwritten);
        let append = || {
            let mut file = File::options().append(true).open(&self.path)?;
            let length = file.metadata()?.len();
            // A full disk must not leave half a row.
            file.write_all(rows.as_bytes()).inspect_err(|_| _ = file.set_len(length))
        };
        if rows.is_empty() { Ok(()) } else { append().map_err(OutputError::io(&self.path)) }
    }
}
