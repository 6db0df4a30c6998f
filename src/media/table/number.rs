//! Reads a number as people write it: with a decimal point or comma, and perhaps with its thousands set apart.

/// What sets thousands apart under either decimal mark: spaces of three widths, and Swiss apostrophes.
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

#[derive(Clone, Copy, PartialEq)]
pub enum DecimalMark {
    Point,
    Comma,
}

/// Under which decimal marks a cell is a number.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Text,
    /// It is the same number under both.
    Plain,
    Only(DecimalMark),
    /// It is another number under each, as 1,234 is.
    Ambiguous,
}

impl Reading {
    pub fn of(cell: &str) -> Self {
        match (parse(cell, DecimalMark::Point), parse(cell, DecimalMark::Comma)) {
            (None, None) => Self::Text,
            (Some(_), None) => Self::Only(DecimalMark::Point),
            (None, Some(_)) => Self::Only(DecimalMark::Comma),
            (Some(a), Some(b)) if a.to_bits() == b.to_bits() => Self::Plain,
            _ => Self::Ambiguous,
        }
    }
}

pub fn is_number(cell: &str) -> bool {
    Reading::of(cell) != Reading::Text
}

/// Returns the unit of a cell such as `0.5 m` or `12%`.
pub fn unit_of(cell: &str) -> Option<&str> {
    let (number, unit) = cell.split_at(cell.find(['%', '°']).or_else(|| cell.rfind(char::is_whitespace))?);
    (is_number(number) && !unit.trim().starts_with(char::is_numeric)).then_some(unit.trim())
}

pub fn parse(cell: &str, mark: DecimalMark) -> Option<f64> {
    let (decimal, thousands) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let cell = cell.trim();
    if !cell.contains(thousands)
        && let Ok(number) = cell.parse()
    {
        return Some(number);
    }
    let cell = cell.replace('−', "-");
    let unsigned = cell.strip_prefix(['-', '+']).unwrap_or(&cell);
    let (whole, rest) = unsigned.split_at(unsigned.find([decimal, 'e', 'E']).unwrap_or(unsigned.len()));
    let groups: Vec<&str> = whole.split(|letter| letter == thousands || GROUP_MARKS.contains(&letter)).collect();
    if let [first, others @ ..] = &groups[..]
        && !others.is_empty()
    {
        let starts_well = (1..=3).contains(&first.len()) && !first.starts_with('0');
        // No one groups the digits before an exponent.
        if !starts_well || others.iter().any(|group| group.len() != 3) || rest.contains(['e', 'E']) {
            return None;
        }
    }
    if rest.contains(thousands) {
        return None;
    }
    let sign = &cell[..cell.len() - unsigned.len()];
    format!("{sign}{}{}", groups.concat(), rest.replace(decimal, ".")).parse().ok()
}
