//! [`shape`] chooses and places the glyphs of a line with harfrust: kerning, ligatures, marks and joining.
//!
//! A shaper takes text of one direction, one script and one font. So a line is first cut into such runs: by the Unicode
//! bidirectional algorithm (UAX #9), then by script (UAX #24), and last where the font lacks a glyph.

use crate::canvas::Font;
use harfrust::{Buffer, Direction, Feature, Script, ShapeOptions, ShaperFont};
use std::collections::BTreeMap;
use std::ops::Range;
use unicode_bidi::ParagraphBidiInfo;

/// Glyphs of one font, from left to right. Their positions are in the font's units.
pub struct Run<'a> {
    pub font: &'a Font,
    pub buffer: Buffer,
    /// The byte of the line from which the clusters of its glyphs count.
    pub start: usize,
}

/// A part of a line that has one direction and one script.
#[derive(Clone)]
struct Item {
    bytes: Range<usize>,
    script: Option<Script>,
    is_rtl: bool,
}

/// Returns `None` for what belongs to the script around it, such as spaces, digits and marks.
fn script_of(character: char) -> Option<Script> {
    Some(harfrust::unicode::script(character.into()))
        .filter(|script| ![Script::COMMON, Script::INHERITED, Script::UNKNOWN].contains(script))
}

/// Whether a line has letters of the built-in font that cannot simply be set side by side, as Latin ones can.
pub fn is_needed(line: &str) -> bool {
    line.chars().filter(|character| !character.is_ascii()).any(|character| {
        script_of(character).is_some_and(|script| ![Script::LATIN, Script::GREEK, Script::CYRILLIC].contains(&script))
            && Font::built_in().0.charmap().map_unicode(character).is_some()
    })
}

/// Returns the runs of a line from left to right. Its first letter decides the direction of the whole.
pub fn shape<'a>(line: &str, font: &'a Font, features: &[Feature]) -> Vec<Run<'a>> {
    if line.is_empty() {
        return Vec::new();
    }
    let (levels, ranges) = ParagraphBidiInfo::new(line, None).visual_runs(0..line.len());
    let items = ranges.into_iter().flat_map(|bytes| {
        let whole = Item { is_rtl: levels[bytes.start].is_rtl(), bytes, script: None };
        whole.split_by_script(line)
    });
    items.flat_map(|item| item.shape_with_fallback(line, font, features)).collect()
}

impl Item {
    /// Puts parts of this item from the order of reading into that from left to right.
    fn in_visual_order<T>(&self, mut parts: Vec<T>) -> Vec<T> {
        if self.is_rtl {
            parts.reverse();
        }
        parts
    }

    fn split_by_script(&self, line: &str) -> Vec<Self> {
        let (mut items, mut current) = (Vec::new(), self.clone());
        for (offset, character) in line[self.bytes.clone()].char_indices() {
            let Some(script) = script_of(character) else { continue };
            if current.script.is_some_and(|other| other != script) {
                let cut = self.bytes.start + offset;
                items.push(Self { bytes: current.bytes.start..cut, ..current });
                current.bytes.start = cut;
            }
            current.script = Some(script);
        }
        items.push(current);
        self.in_visual_order(items)
    }

    /// A cluster, such as a letter with its marks, goes to the built-in font as a whole if any glyph of it is missing.
    fn shape_with_fallback<'a>(&self, line: &str, font: &'a Font, features: &[Feature]) -> Vec<Run<'a>> {
        let run = self.shape(line, font, features);
        let mut is_missing = BTreeMap::<usize, bool>::new();
        for glyph in run.buffer.glyph_infos() {
            *is_missing.entry(self.bytes.start + glyph.cluster as usize).or_default() |= glyph.glyph_id == 0;
        }
        if !is_missing.values().any(|&is_missing| is_missing) {
            return vec![run];
        }
        let mut starts: Vec<(usize, bool)> = is_missing.into_iter().collect();
        starts.dedup_by_key(|(_, is_missing)| *is_missing);
        let ends = starts.iter().skip(1).map(|&(start, _)| start).chain([self.bytes.end]);
        let runs = starts.iter().zip(ends).map(|(&(start, is_missing), end)| {
            Self { bytes: start..end, ..*self }.shape(line, if is_missing { Font::built_in() } else { font }, features)
        });
        self.in_visual_order(runs.collect())
    }

    fn shape<'a>(&self, line: &str, font: &'a Font, features: &[Feature]) -> Run<'a> {
        let mut buffer = Buffer::new();
        buffer.push_str(&line[self.bytes.clone()]);
        // With the text around it, a letter joins its neighbour even if another font draws that one.
        buffer.set_pre_context(&line[..self.bytes.start]);
        buffer.set_post_context(&line[self.bytes.end..]);
        buffer.set_direction(if self.is_rtl { Direction::RightToLeft } else { Direction::LeftToRight });
        buffer.set_script(self.script);
        if harfrust::shape(&ShaperFont::new(&font.0), &mut buffer, ShapeOptions::new().features(features)).is_err() {
            buffer.clear();
        }
        Run { font, buffer, start: self.bytes.start }
    }
}
