//! `Lowered`, the output of lowering. It maps each of its bytes back to the user's text, so that errors point there.

use std::ops::Range;

/// One entry of the source map. It starts at the byte `lowered` of the output, which came from the byte `source` of the
/// user's text. Inserted text, for which `is_copy` is false, maps as a whole to that one byte.
#[derive(Clone, Copy, Debug)]
struct MapSegment {
    lowered: usize,
    source: usize,
    is_copy: bool,
}

/// Plain Rhai, with a source map back to the user's text.
#[derive(Debug, Default)]
pub struct Lowered {
    pub text: String,
    segments: Vec<MapSegment>,
}

impl Lowered {
    /// Appends a range of the user's text.
    pub(super) fn copy(&mut self, source: &str, bytes: Range<usize>) {
        let at = self.text.len();
        let continues =
            |segment: &MapSegment| segment.is_copy && segment.source + (at - segment.lowered) == bytes.start;
        if !self.segments.last().is_some_and(continues) {
            self.segments.push(MapSegment { lowered: at, source: bytes.start, is_copy: true });
        }
        self.text.push_str(&source[bytes]);
    }

    /// Appends generated text, which maps to the byte `source` of the user's text.
    pub(super) fn insert(&mut self, text: &str, source: usize) {
        self.segments.push(MapSegment { lowered: self.text.len(), source, is_copy: false });
        self.text.push_str(text);
    }

    /// Returns the byte of the user's text that a byte of the lowered text came from.
    pub fn source_offset(&self, lowered: usize) -> usize {
        let segment = self.segments[..self.segments.partition_point(|segment| segment.lowered <= lowered)].last();
        segment.map_or(0, |segment| segment.source + if segment.is_copy { lowered - segment.lowered } else { 0 })
    }
}
