//! [`convert`] turns the rows of a table into named columns, each of numbers or of texts.

use super::limits::{BYTES_PER_CELL, MAX_CELLS};
use super::number::{self, DecimalMark, Reading, is_number};
use super::rows::{Cell, Row};
use super::{TableError, TableOptions};
use crate::base::memory::Budget;
use crate::base::suggest::did_you_mean;
use std::collections::{BTreeMap, BTreeSet};

/// An empty cell is `None`.
pub enum Cells {
    Numbers(Vec<Option<f64>>),
    Texts(Vec<Option<String>>),
}

pub struct Column {
    pub heading: String,
    pub cells: Cells,
}

pub struct Table {
    pub columns: Vec<Column>,
    /// What was read in a way that the author may not expect.
    pub warnings: Vec<String>,
}

/// A cell with its line.
type Place<'a> = (usize, &'a str);

/// What the cells of one column are, with the first of each kind.
#[derive(Default)]
struct Survey<'a> {
    numbers: usize,
    texts: usize,
    text: Option<Place<'a>>,
    point: Option<Place<'a>>,
    comma: Option<Place<'a>>,
    ambiguous: Option<Place<'a>>,
    has_bare_number: bool,
    /// The number of texts that are a number with a unit.
    with_unit: usize,
    /// Whether a number is quoted though it holds no comma, which would need the quotes.
    has_needless_quotes: bool,
}

fn cell_at(row: &Row, column: usize) -> Option<&Cell> {
    row.cells.get(column).filter(|cell| !cell.text.is_empty())
}

impl<'a> Survey<'a> {
    fn of(body: &[&'a Row], column: usize, decimal: Option<DecimalMark>) -> Self {
        let mut survey = Self::default();
        for (line, cell) in body.iter().filter_map(|row| Some((row.line, cell_at(row, column)?))) {
            let place = Some((line, &*cell.text));
            let reading = match decimal {
                Some(mark) => number::parse(&cell.text, mark).map_or(Reading::Text, |_| Reading::Plain),
                None => Reading::of(&cell.text),
            };
            match reading {
                Reading::Text => {
                    (survey.text, survey.texts) = (survey.text.or(place), survey.texts + 1);
                    survey.with_unit += usize::from(number::unit_of(&cell.text).is_some());
                    continue;
                }
                Reading::Plain => {}
                Reading::Only(DecimalMark::Point) => survey.point = survey.point.or(place),
                Reading::Only(DecimalMark::Comma) => survey.comma = survey.comma.or(place),
                Reading::Ambiguous => survey.ambiguous = survey.ambiguous.or(place),
            }
            survey.numbers += 1;
            survey.has_bare_number |= !cell.is_quoted;
            survey.has_needless_quotes |= cell.is_quoted && !cell.text.contains(',');
        }
        survey
    }

    /// `usual` is the mark of the file's other numbers, and `takes_points` tells that 1.234 has a decimal point.
    fn mark(&self, heading: &str, usual: Option<DecimalMark>, takes_points: bool) -> Result<DecimalMark, TableError> {
        match (self.point, self.comma, self.ambiguous) {
            (Some((point, _)), Some((comma, _)), _) => {
                Err(TableError::MixedMarks { heading: heading.into(), point, comma })
            }
            (None, Some(_), _) => Ok(DecimalMark::Comma),
            (None, None, Some((line, cell))) => usual
                .or((takes_points && cell.contains('.')).then_some(DecimalMark::Point))
                .ok_or_else(|| TableError::AmbiguousNumber { line, cell: cell.into() }),
            _ => Ok(DecimalMark::Point),
        }
    }

    /// Describes a text that keeps a column of numbers from being one.
    fn warning(&self, heading: &str) -> Option<String> {
        let (line, cell) = self.text?;
        let remedy = if self.with_unit == self.texts {
            "move the unit into the heading".into()
        } else if self.numbers >= self.texts {
            format!("give `missing: {cell:?}` if that means no value, and `from` or `to` if that row is not data")
        } else {
            return None;
        };
        Some(format!(
            "column {heading:?} is read as texts, because line {line} holds {cell:?}; {remedy}, or give \
             `text: {heading:?}` if texts are meant"
        ))
    }
}

/// Returns each column's index and a name of its own. A column with neither a heading nor data is left out.
fn name_columns(headings: Vec<String>, body: &[&Row], warnings: &mut Vec<String>) -> Vec<(usize, String)> {
    let (mut taken, mut repeats) = (headings.iter().cloned().collect::<BTreeSet<_>>(), BTreeMap::new());
    let mut columns = Vec::new();
    for (index, heading) in headings.into_iter().enumerate() {
        if heading.is_empty() && body.iter().all(|row| cell_at(row, index).is_none()) {
            continue;
        }
        let base = if heading.is_empty() { format!("column {}", index + 1) } else { heading.clone() };
        let count = repeats.entry(base.clone()).and_modify(|count| *count += 1).or_insert(1usize);
        let mut name = base.clone();
        if *count > 1 || (heading.is_empty() && taken.contains(&base)) {
            let mut numbered = ((*count).max(2)..).map(|number| format!("{base} ({number})"));
            name = numbered.find(|name| taken.insert(name.clone())).unwrap_or(name);
            warnings.push(format!("the heading {base:?} is repeated, so column {} is named {name:?}", index + 1));
        }
        columns.push((index, name));
    }
    columns
}

fn check_rows(width: usize, body: &[&Row], separator: u8) -> Result<(), TableError> {
    if let Some(row) = body.iter().find(|row| row.filled().any(|(column, _)| column >= width)) {
        return Err(TableError::LongRow { line: row.line, cells: row.cells.len(), headings: width });
    }
    let is_spaced = |row: &&Row| match &row.cells[..] {
        [Cell { text, is_quoted: false }] => {
            text.contains(' ') && !is_number(text) && text.split_whitespace().all(is_number)
        }
        _ => false,
    };
    match body.first() {
        Some(row) if separator != b' ' && body.iter().all(is_spaced) => Err(TableError::Spaced(row.line)),
        _ if width.saturating_mul(body.len()) > MAX_CELLS => Err(TableError::TooManyCells),
        _ => Ok(()),
    }
}

pub fn convert(
    headings: Vec<String>,
    body: Vec<&Row>,
    separator: u8,
    options: &TableOptions,
    memory: &Budget,
) -> Result<Table, TableError> {
    check_rows(headings.len(), &body, separator)?;
    memory.check(headings.len() * body.len(), BYTES_PER_CELL / 2)?;
    let mut warnings = Vec::new();
    let names = name_columns(headings, &body, &mut warnings);
    if let Some(name) = options.texts.iter().find(|text| names.iter().all(|(_, name)| name != *text)) {
        let guess = did_you_mean(name, names.iter().map(|(_, name)| name));
        return Err(TableError::UnknownColumn { name: name.clone(), guess });
    }
    let surveys: Vec<Survey> = names.iter().map(|&(index, _)| Survey::of(&body, index, options.decimal)).collect();
    let numeric = || surveys.iter().filter(|survey| survey.texts == 0);
    let usual = match (numeric().any(|it| it.point.is_some()), numeric().any(|it| it.comma.is_some())) {
        (true, false) => Some(DecimalMark::Point),
        (false, true) => Some(DecimalMark::Comma),
        _ => None,
    };
    // Where other numbers are bare, quotes mark a text such as "007", which is how `row` writes it.
    let quotes_mark_texts = surveys.iter().any(|survey| survey.has_bare_number);
    let takes_points = separator == b',' || names.len() == 1;
    let mut columns = Vec::new();
    for ((index, heading), survey) in names.into_iter().zip(&surveys) {
        let texts = body.iter().map(|row| cell_at(row, index).map(|cell| &*cell.text));
        let is_kept = options.texts.contains(&heading)
            || (quotes_mark_texts && survey.has_needless_quotes && !survey.has_bare_number);
        let cells = if is_kept || survey.texts > 0 {
            warnings.extend(survey.warning(&heading).filter(|_| !is_kept));
            Cells::Texts(texts.map(|text| text.map(String::from)).collect())
        } else {
            let mark = options.decimal.map_or_else(|| survey.mark(&heading, usual, takes_points), Ok)?;
            Cells::Numbers(texts.map(|text| number::parse(text?, mark)).collect())
        };
        columns.push(Column { heading, cells });
    }
    Ok(Table { columns, warnings })
}
