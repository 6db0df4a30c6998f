//! [`TableError`]: why a file is no table, and which option would make it one.

use super::limits::{MAX_BYTES, MAX_CELLS, MAX_COLUMNS};
use crate::base::memory::OverBudget;

#[derive(Debug, thiserror::Error)]
pub enum TableError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Csv(#[from] csv::Error),
    #[error(transparent)]
    Memory(#[from] OverBudget),
    #[error("a table's file can have at most {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("a table can have at most {MAX_CELLS} cells")]
    TooManyCells,
    #[error("a table can have at most {MAX_COLUMNS} columns, and line {0} has more")]
    TooManyColumns(usize),
    #[error("line {0} is not UTF-8 text; in the spreadsheet, save the sheet as \"CSV UTF-8\"")]
    NotText(usize),
    #[error("it has no rows")]
    Empty,
    #[error("a quote on line {0} is not closed at the end of its cell")]
    UnclosedQuote(usize),
    #[error(
        "line {0} holds numbers where the headings should be; name the columns with `headings: [\"t\", \"x\"]`, or \
         give `headings: {0}` if those are the headings"
    )]
    NoHeadings(usize),
    #[error(
        "lines {first} and {second} could both be the headings; give `headings: {second}`, or `headings: {first}, \
         from: {data}`"
    )]
    TwoHeadings { first: usize, second: usize, data: usize },
    #[error("`headings` names line {0}, but no row starts there")]
    NoSuchLine(usize),
    #[error(
        "line {line} has {cells} cells, but the headings are for {headings}; if it was split wrongly, give \
         `separator` or put its decimal commas in quotes, and if the headings are on another line, give its number as \
         `headings`"
    )]
    LongRow { line: usize, cells: usize, headings: usize },
    #[error("line {0} holds several numbers in one cell; if spaces separate the columns, give `separator: \" \"`")]
    Spaced(usize),
    #[error(
        "{cell:?} on line {line} may have a decimal mark or a thousands separator; give `decimal: \".\"` or \
         `decimal: \",\"`"
    )]
    AmbiguousNumber { line: usize, cell: String },
    #[error(
        "column {heading:?} has a decimal point on line {point}, and a decimal comma on line {comma}; correct one, or \
         keep the column as `text`"
    )]
    MixedMarks { heading: String, point: usize, comma: usize },
    #[error("`text` names {name:?}, which is not a heading{guess}")]
    UnknownColumn { name: String, guess: String },
}
