//! [`TableOptions`], with which a script settles what a file leaves open.

use super::number::DecimalMark;

#[derive(Clone)]
pub enum Headings {
    /// The number of their line, from 1.
    Line(usize),
    /// The names for a file that has none.
    Given(Vec<String>),
}

/// What a script says about a file. All that it leaves out is found from the file.
#[derive(Default)]
pub struct TableOptions {
    pub separator: Option<u8>,
    pub decimal: Option<DecimalMark>,
    pub headings: Option<Headings>,
    /// The first and the last line of the data, from 1.
    pub from: Option<usize>,
    pub to: Option<usize>,
    /// What is written in a cell that has no value.
    pub missing: Vec<String>,
    /// The headings of the columns that stay texts.
    pub texts: Vec<String>,
}
