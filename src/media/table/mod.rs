//! Reads a table of measurements as a spreadsheet or a logger saves it. The entry is [`read`].
//!
//! `rows` splits the text, `layout` finds the separator and the headings, and `columns` turns cells into numbers or
//! texts. What the file leaves open is an error that names the option which settles it.

mod columns;
mod error;
mod layout;
mod limits;
mod number;
mod options;
mod rows;

pub use columns::{Cells, Column, Table};
pub use error::TableError;
pub use number::DecimalMark;
pub use options::{Headings, TableOptions};

use crate::base::files::Files;
use crate::base::memory::Budget;
use crate::base::text;
use limits::{BYTES_PER_CELL, MAX_BYTES, MAX_CELLS};
use std::io::Read;
use std::path::Path;

pub fn read(files: &dyn Files, path: &Path, options: &TableOptions, memory: &Budget) -> Result<Table, TableError> {
    if files.metadata(path)?.len > MAX_BYTES {
        return Err(TableError::TooLarge);
    }
    let mut bytes = Vec::new();
    // A file that is still being written may have grown since.
    if files.open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(TableError::TooLarge);
    }
    let text = text::decode_strictly(&bytes).map_err(TableError::NotText)?;
    let separator = layout::separator(&text, options);
    let cell_count = text.bytes().filter(|&byte| byte == b'\n' || (byte == separator && byte != b' ')).count();
    if cell_count > MAX_CELLS {
        return Err(TableError::TooManyCells);
    }
    memory.check(cell_count, BYTES_PER_CELL)?;
    let rows = rows::split(&text, separator, options, usize::MAX)?;
    let (headings, body) = layout::divide(&rows, options)?;
    columns::convert(headings, body, separator, options, memory)
}
