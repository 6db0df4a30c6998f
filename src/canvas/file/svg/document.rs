//! [`parse`] turns the bytes of an SVG file into a tree of shapes, or says where they are at fault.

use super::super::error::LoadError;
use resvg::usvg::roxmltree::{self, Document, ParsingOptions, TextPos};
use resvg::usvg::{self, Options, Resolvers, Tree};
use std::borrow::Cow;
use std::io::Read;

/// A small compressed file could otherwise expand until it fills the memory.
const MAX_EXPANDED_BYTES: u64 = 256 << 20;
/// resvg recurses for each level, and a browser's stack is small.
const MAX_DEPTH: u32 = 256;
/// The size of text that states none, in pixels, as in a browser.
const FONT_SIZE: f32 = 16.0;
const GZIP_SIGNATURE: [u8; 2] = [0x1f, 0x8b];

pub fn parse(bytes: &[u8], resolvers: &Resolvers) -> Result<Tree, LoadError> {
    let bytes = expand(bytes)?;
    let text = match encoding_rs::UTF_8.decode(&bytes) {
        // Older drawing programs write Latin-1.
        (_, _, true) => encoding_rs::WINDOWS_1252.decode(&bytes).0,
        (text, _, false) => text,
    };
    let xml = Document::parse_with_options(&text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() })
        .map_err(|error| syntax_error(&error, &text))?;
    let root = xml.root_element();
    let at_root = |cause: String| invalid(xml.text_pos_at(root.range().start), cause);
    if root.tag_name().name() != "svg" {
        return Err(at_root(format!("the outermost element is <{}>, and not <svg>", root.tag_name().name())));
    }
    let options = Options { font_size: FONT_SIZE, max_depth: MAX_DEPTH, ..Options::default() };
    Tree::from_xmltree(&xml, &options, resolvers).map_err(|error| {
        at_root(match error {
            usvg::Error::InvalidSize => "the width and the height of <svg> must be above 0".into(),
            usvg::Error::ParsingFailed(roxmltree::Error::NodesLimitReached) => {
                format!("<svg> holds more than a million elements, or they nest more than {MAX_DEPTH} deep")
            }
            usvg::Error::ParsingFailed(roxmltree::Error::NoRootNode) => {
                "<svg> is not in the namespace http://www.w3.org/2000/svg".into()
            }
            other => other.to_string(),
        })
    })
}

fn expand(bytes: &[u8]) -> Result<Cow<'_, [u8]>, LoadError> {
    if !bytes.starts_with(&GZIP_SIGNATURE) {
        return Ok(bytes.into());
    }
    let mut expanded = Vec::new();
    let mut reader = flate2::read::GzDecoder::new(bytes).take(MAX_EXPANDED_BYTES);
    reader.read_to_end(&mut expanded).map_err(LoadError::undecodable)?;
    if reader.limit() == 0 {
        return Err(LoadError::undecodable(format!("it expands to more than {} MiB", MAX_EXPANDED_BYTES >> 20)));
    }
    Ok(expanded.into())
}

fn invalid(TextPos { row, col }: TextPos, cause: String) -> LoadError {
    LoadError::InvalidSvg { line: row, column: col, cause }
}

fn syntax_error(error: &roxmltree::Error, text: &str) -> LoadError {
    if matches!(error, roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode) {
        let (lines, last) = text.trim_end().lines().fold((0, ""), |(count, _), line| (count + 1, line));
        let end = TextPos::new(lines.max(1), last.chars().count() as u32 + 1);
        return invalid(end, "the file ends before </svg>".into());
    }
    invalid(error.pos(), error.to_string().replace(&format!(" at {}", error.pos()), ""))
}
