//! [`split`] divides a text into the rows that are not empty, with the csv crate.

use super::limits::{MAX_CELLS, MAX_COLUMNS};
use super::number::is_number;
use super::{TableError, TableOptions};
use crate::base::text::starts_like_formula;

pub struct Cell {
    /// It is empty for a value that is missing.
    pub text: Box<str>,
    pub is_quoted: bool,
}

pub struct Row {
    /// The line on which it starts, from 1.
    pub line: usize,
    /// Whether an empty row stands above it.
    pub follows_gap: bool,
    pub cells: Vec<Cell>,
}

impl Row {
    /// The cells that are not empty, with their columns.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells.iter().map(|cell| &*cell.text).enumerate().filter(|(_, text)| !text.is_empty())
    }

    pub fn numbers(&self) -> impl Iterator<Item = &str> {
        self.filled().map(|(_, text)| text).filter(|text| is_number(text))
    }

    pub fn is_comment(&self) -> bool {
        self.cells.first().is_some_and(|cell| !cell.is_quoted && (cell.text.starts_with("# ") || &*cell.text == "#"))
    }
}

/// Returns the separator that a first line such as `sep=;` names, as Excel reads it.
pub fn declared_separator(text: &str) -> Option<u8> {
    match text.lines().next()?.trim_matches('"').strip_prefix("sep=")?.as_bytes() {
        &[separator] => Some(separator),
        _ => None,
    }
}

fn cell(field: &str, is_quoted: bool, options: &TableOptions) -> Cell {
    let trimmed = field.trim();
    // After a space, as in `1, "a"`, the csv crate takes quotes as part of the cell.
    let inner = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|_| !is_quoted);
    let text = match inner {
        _ if trimmed.is_empty() || options.missing.iter().any(|missing| missing == inner.unwrap_or(trimmed)) => "",
        Some(inner) => inner,
        None if is_quoted => field.strip_prefix('\'').filter(|rest| starts_like_formula(rest)).unwrap_or(field),
        None => trimmed,
    };
    Cell { text: text.into(), is_quoted: is_quoted || inner.is_some() }
}

/// Returns up to `most` rows. A run of spaces counts as one separator.
pub fn split(text: &str, separator: u8, options: &TableOptions, most: usize) -> Result<Vec<Row>, TableError> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut rows, mut record, mut cell_count) = (Vec::new(), csv::StringRecord::new(), 0);
    let (mut start, mut next_line, mut follows_gap) = (0, 1, false);
    while rows.len() < most && reader.read_record(&mut record)? {
        let end = reader.position().byte() as usize;
        // The reader tells neither the empty lines that it skipped nor which cells were quoted, but their source does.
        let source = &text.as_bytes()[std::mem::replace(&mut start, end)..end];
        let skipped = source.iter().take_while(|&&byte| byte == b'\n').count();
        let line = next_line + skipped;
        next_line += source.iter().filter(|&&byte| byte == b'\n').count();
        if options.to.is_some_and(|last| line > last) {
            break;
        }
        let (mut cells, mut at) = (Vec::new(), skipped);
        for field in &record {
            let is_quoted = source.get(at) == Some(&b'"');
            at += field.len() + if is_quoted { 2 + field.matches('"').count() } else { 0 };
            if is_quoted && field.contains('\n') && source.get(at - 1) != Some(&b'"') {
                return Err(TableError::UnclosedQuote(line));
            }
            at += 1;
            if separator != b' ' || is_quoted || !field.is_empty() {
                cells.push(cell(field, is_quoted, options));
            }
            if cells.len() > MAX_COLUMNS {
                return Err(TableError::TooManyColumns(line));
            }
        }
        cell_count += cells.len();
        if cell_count > MAX_CELLS {
            return Err(TableError::TooManyCells);
        }
        let row = Row { line, follows_gap: follows_gap || skipped > 0, cells };
        follows_gap = record.iter().all(|field| field.trim().is_empty());
        if !(follows_gap || line == 1 && declared_separator(text).is_some()) {
            rows.push(row);
        }
    }
    Ok(rows)
}
