//! Finds how a table is laid out: its [`separator`], and where to [`divide`] it into a title, headings and data.

use super::number::{DecimalMark, is_number};
use super::rows::{self, Row};
use super::{Headings, TableError, TableOptions};
use std::collections::BTreeMap;

/// The rows from which the layout is judged.
const SAMPLE_ROWS: usize = 400;
/// Of two that serve equally well, the later one is taken, as it is the rarer within a cell.
const SEPARATORS: [u8; 4] = *b"|,;\t";

/// Returns the most frequent count, or the largest of several.
fn usual(counts: impl Iterator<Item = usize>) -> usize {
    let mut frequencies = BTreeMap::<usize, usize>::new();
    counts.for_each(|count| *frequencies.entry(count).or_default() += 1);
    frequencies.into_iter().max_by_key(|&(_, frequency)| frequency).map_or(0, |(count, _)| count)
}

/// Chooses the separator that leaves most digits in numbers: a wrong one joins numbers into texts, or cuts them.
pub fn separator(text: &str, options: &TableOptions) -> u8 {
    let sample = |separator: u8| rows::split(text, separator, options, SAMPLE_ROWS);
    let merit = |&separator: &u8| {
        let rows = sample(separator).unwrap_or_default();
        let digits = rows.iter().flat_map(Row::numbers).flat_map(str::bytes).filter(u8::is_ascii_digit).count();
        let (width, has_headings) = match divide(&rows, options) {
            Ok((headings, body)) => {
                let is_wide_enough = body.iter().all(|row| row.filled().all(|(column, _)| column < headings.len()));
                (headings.len(), is_wide_enough)
            }
            Err(_) => (0, false),
        };
        let is_decimal = separator == b',' && options.decimal == Some(DecimalMark::Comma);
        let regular = rows.iter().filter(|row| row.cells.len() == width).count();
        (digits, has_headings, width > 1 && !(is_decimal && digits > 0), regular)
    };
    let known = options.separator.or_else(|| rows::declared_separator(text));
    known.unwrap_or_else(|| {
        let best = SEPARATORS.into_iter().max_by_key(merit).unwrap_or(b',');
        // A damaged table must give its error, and not pass for a single column under a separator that it lacks.
        let is_single = sample(best).is_ok_and(|rows| rows.iter().all(|row| row.cells.len() == 1));
        SEPARATORS.into_iter().find(|&other| is_single && sample(other).unwrap_or_default().is_empty()).unwrap_or(best)
    })
}

/// What the rows of data look like. It is judged from the later half of the sample, which is below any title.
struct Shape {
    /// The cells that a row must fill to be more than a title.
    least_filled: usize,
    is_numeric: Vec<bool>,
}

impl Shape {
    fn of(rows: &[Row]) -> Self {
        let (later, mut balance) = (&rows[rows.len() / 2..], Vec::<isize>::new());
        for (column, text) in later.iter().flat_map(Row::filled) {
            balance.resize(balance.len().max(column + 1), -1);
            balance[column] += if is_number(text) { 3 } else { -1 };
        }
        let counts = later.iter().map(|row| row.filled().count());
        let widest = rows.iter().map(|row| row.filled().count()).max().unwrap_or(0);
        let has_columns = later.iter().any(|row| row.cells.len() > 1);
        let least_filled = usual(counts).max(if has_columns { widest.min(2) } else { 1 });
        Self { least_filled, is_numeric: balance.into_iter().map(|balance| balance >= 0).collect() }
    }

    /// Headings may leave the first cell empty, above the names of the rows.
    fn is_full(&self, row: &Row) -> bool {
        let lacks_corner = row.cells.len() >= self.least_filled && row.cells[0].text.is_empty();
        row.filled().count() + usize::from(lacks_corner) >= self.least_filled
    }

    /// Counts the numbers and the texts that a row has in the columns of numbers.
    fn count(&self, row: &Row) -> (usize, usize) {
        let cells = row.filled().filter(|&(column, _)| self.is_numeric.get(column) == Some(&true));
        cells.fold((0, 0), |(numbers, texts), (_, text)| match is_number(text) {
            true => (numbers + 1, texts),
            false => (numbers, texts + 1),
        })
    }

    fn is_data(&self, row: &Row) -> bool {
        matches!(self.count(row), (1.., 0))
    }

    fn could_be_headings(&self, row: &Row) -> bool {
        self.is_full(row) && matches!(self.count(row), (0, 1..))
    }
}

/// Returns the index of the row of headings.
fn find_headings(rows: &[Row], options: &TableOptions) -> Result<usize, TableError> {
    let shape = Shape::of(rows);
    let above = rows.iter().take_while(|row| options.from.is_none_or(|first| row.line < first)).count();
    // A title such as `Mass,0.5` can pass for data, but a gap or the true headings follow it.
    let is_data = |index: usize| shape.is_data(&rows[index]) && rows[index].numbers().count() >= shape.least_filled;
    let end = (0..above).find(|&index| is_data(index)).unwrap_or(above);
    let Some(first) = (0..end).find(|&index| shape.could_be_headings(&rows[index])) else {
        let first = rows[..above].iter().position(|row| shape.is_full(row) && !row.is_comment()).unwrap_or(0);
        if !shape.is_data(&rows[first]) {
            return Ok(first);
        }
        // Texts above rows that are too long for them are still the headings, and the error is then about those rows.
        let is_short = |row: &Row| {
            row.cells.len() < shape.least_filled
                && row.filled().count() > 1
                && row.numbers().next().is_none()
                && !row.is_comment()
        };
        return rows[..first].iter().rposition(is_short).ok_or(TableError::NoHeadings(rows[first].line));
    };
    let data = (first..above).find(|&index| shape.is_data(&rows[index]) && shape.is_full(&rows[index]));
    let (mut chosen, mut rival) = (first, None);
    for next in (first + 1..data.unwrap_or(above)).filter(|&index| shape.could_be_headings(&rows[index])) {
        let (upper, lower) = (&rows[chosen], &rows[next]);
        if lower.is_comment() {
            continue;
        }
        let is_title = upper.is_comment()
            || upper.filled().count() < lower.filled().count()
            || rows[chosen + 1..=next].iter().any(|it| it.follows_gap);
        (chosen, rival) = if is_title { (next, None) } else { (chosen, Some(lower.line)) };
    }
    let Some(second) = rival else { return Ok(chosen) };
    let data = data.map_or(second + 1, |index| rows[index].line);
    Err(TableError::TwoHeadings { first: rows[chosen].line, second, data })
}

/// Returns the headings, of which some may be empty, and the rows of data.
pub fn divide<'a>(rows: &'a [Row], options: &TableOptions) -> Result<(Vec<String>, Vec<&'a Row>), TableError> {
    if rows.is_empty() {
        return Err(TableError::Empty);
    }
    let sample = &rows[..rows.len().min(SAMPLE_ROWS)];
    let headed_by = |index: usize| (rows[index].cells.iter().map(|cell| cell.text.trim().into()).collect(), index + 1);
    let (headings, first): (Vec<String>, usize) = match &options.headings {
        Some(Headings::Given(names)) if options.from.is_some() => (names.clone(), 0),
        Some(Headings::Given(names)) => {
            let shape = Shape::of(sample);
            (names.clone(), sample.iter().position(|row| shape.is_data(row)).unwrap_or(0))
        }
        &Some(Headings::Line(line)) => {
            headed_by(rows.iter().position(|row| row.line == line).ok_or(TableError::NoSuchLine(line))?)
        }
        None => headed_by(find_headings(sample, options)?),
    };
    let is_remark = |row: &Row| row.is_comment() && row.cells.len() < headings.len();
    let is_wanted = |row: &&Row| options.from.is_none_or(|first| row.line >= first) && !is_remark(row);
    let body = rows[first..].iter().filter(is_wanted).collect();
    Ok((headings, body))
}
