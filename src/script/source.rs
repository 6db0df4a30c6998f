//! `Sources` keeps the texts that were compiled, and maps one of Rhai's positions back to a `Location` in them.
//!
//! A position is only a line and a column. So each text is compiled as if it started below all earlier ones, and the
//! line alone tells which file, module or REPL input a position is in.

use super::lower::Lowered;
use crate::base::files::Files;
use rhai::Position;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// Rhai stops counting lines and columns here.
const LAST_COUNTED: usize = u16::MAX as usize;

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    File(PathBuf),
    Stdlib(&'static str),
    /// Text from the command line, a pipe or the prompt, under this name.
    Typed(&'static str),
}

#[derive(Clone, Debug)]
pub struct Source {
    pub origin: Origin,
    pub text: String,
}

impl Source {
    pub fn new(origin: Origin, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let text = text.strip_prefix("#!").map_or_else(|| text.clone(), |rest| format!("// {rest}"));
        Self { origin, text }
    }

    pub fn read(files: &dyn Files, path: &Path) -> std::io::Result<Self> {
        Ok(Self::new(Origin::File(path.into()), &crate::base::text::decode(&files.read(path)?)?))
    }

    pub fn folder(&self) -> Option<&Path> {
        if let Origin::File(path) = &self.origin { path.parent() } else { None }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(path) => write!(f, "{}", path.display()),
            Self::Stdlib(name) => write!(f, "stdlib/{name}.rhai"),
            Self::Typed(name) => f.write_str(name),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Location {
    pub source: Rc<Source>,
    pub span: Range<usize>,
}

impl Location {
    /// Spans the word, or else the single character, at a byte offset. An offset past the end gives the last character.
    pub fn at(source: &Rc<Source>, offset: usize) -> Self {
        let text = source.text.trim_end();
        let start = text.floor_char_boundary(offset.min(text.len().saturating_sub(1)));
        // Rhai reports an error in a property at its dot, but the caret belongs under the name.
        let start =
            start + usize::from(text[start..].starts_with('.') && text[start + 1..].starts_with(char::is_alphabetic));
        let word = text[start..].find(|ch: char| !ch.is_alphanumeric() && ch != '_').unwrap_or(text.len() - start);
        Self { source: source.clone(), span: start..text.ceil_char_boundary(start + word.max(1)) }
    }

    pub fn line_and_column(&self) -> (usize, usize) {
        line_and_column(&self.source.text, self.span.start)
    }
}

/// Returns the line and the column of a byte offset in a text. Both count from 1.
pub fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..offset];
    (before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap_or_default().chars().count() + 1)
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (line, column) = self.line_and_column();
        write!(f, "{}:{line}:{column}", self.source.origin)
    }
}

struct CompiledSource {
    source: Rc<Source>,
    lowered: Lowered,
    lines_above: usize,
    line_starts: Vec<usize>,
}

#[derive(Default)]
pub struct Sources {
    units: Vec<CompiledSource>,
}

impl Sources {
    /// Registers a source, and returns its lowered text for Rhai to compile, after as many empty lines as all earlier
    /// texts have.
    pub fn add(&mut self, source: &Rc<Source>, lowered: Lowered) -> String {
        let lines_above =
            self.units.last().map_or(0, |last| last.lines_above + last.line_starts.len()).min(LAST_COUNTED);
        let text = "\n".repeat(lines_above) + lowered.text.as_str();
        let line_starts = [0].into_iter().chain(lowered.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        self.units.push(CompiledSource { source: source.clone(), lowered, lines_above, line_starts });
        text
    }

    /// Frees the line numbers of a text whose code can no longer run. Only the text that was added last can be freed.
    pub fn release(&mut self, source: &Rc<Source>) {
        self.units.pop_if(|last| Rc::ptr_eq(&last.source, source));
    }

    pub fn locate(&self, position: Position) -> Option<Location> {
        let (unit, offset) = self.find(position)?;
        Some(Location::at(&unit.source, unit.lowered.source_offset(offset)))
    }

    /// Returns the text that Rhai compiled, from a position to the end of its source.
    pub fn lowered_from(&self, position: Position) -> Option<&str> {
        self.find(position).map(|(unit, offset)| &unit.lowered.text[offset..])
    }

    /// Returns the source of a position, and the byte in its lowered text.
    fn find(&self, position: Position) -> Option<(&CompiledSource, usize)> {
        let line = position.line().filter(|&line| line < LAST_COUNTED)? - 1;
        let unit = self.units[..self.units.partition_point(|unit| unit.lines_above <= line)].last()?;
        let start = *unit.line_starts.get(line - unit.lines_above)?;
        let columns = unit.lowered.text[start..].chars().take(position.position().unwrap_or(1) - 1);
        Some((unit, start + columns.map(char::len_utf8).sum::<usize>()))
    }

    /// Returns the folder of the first source that was run, if that is a file.
    pub fn main_folder(&self) -> Option<&Path> {
        self.units.first()?.source.folder()
    }
}
