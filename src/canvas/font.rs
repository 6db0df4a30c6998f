//! Reads font files. A [`FontFile`] holds one or more faces, and [`FontFile::select`] returns one as a [`Font`].

use skrifa::font::glyph::outline::{ControlBoundsSink, DrawOptions};
use skrifa::font::name::NameId;
use skrifa::font::{Blob, Variation};
use skrifa::raw::FileRef;
use skrifa::{DrawMemory, GlyphId};
use std::sync::{Arc, LazyLock};

/// One face of a font file, at one setting of its axes. A clone shares the file's bytes.
#[derive(Clone)]
pub struct Font(pub skrifa::Font);

#[derive(Clone)]
pub struct FontFile(Arc<[Face]>);

/// A font of a collection, or a named instance of a variable font.
struct Face {
    family: String,
    style: String,
    font: skrifa::Font,
    /// The settings of the axes that make a named instance.
    variations: Vec<Variation>,
}

#[derive(Debug, thiserror::Error)]
pub enum FontError {
    #[error("it is not a TrueType or OpenType font (.ttf, .otf or .ttc)")]
    UnknownFormat,
    #[error("it is a {0} font, which simrun does not read; convert it to .ttf or .otf")]
    Unsupported(&'static str),
    #[error("it is damaged or cut short, in its {0}")]
    Damaged(String),
    #[error("it has no plain outlines for Unicode characters; simrun does not draw bitmap or colour fonts")]
    NoOutlines,
    #[error("it has no face {name:?}; it has {known}")]
    UnknownFace { name: String, known: String },
    #[error("it has no axis `{name}`; {known}")]
    UnknownAxis { name: String, known: String },
}

impl std::fmt::Debug for Font {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_tuple("Font").field(&name_of(&self.0, [NameId::FULL_NAME])).finish()
    }
}

impl Font {
    /// DejaVu Sans.
    pub fn built_in() -> &'static Self {
        static FONT: LazyLock<Font> =
            LazyLock::new(|| Font(skrifa::Font::new(dejavu::sans::regular(), 0).expect("the built-in font is valid")));
        &FONT
    }
}

/// Returns the first of these names that the font has.
fn name_of<const N: usize>(font: &skrifa::Font, ids: [NameId; N]) -> String {
    let name = ids.into_iter().find_map(|id| font.names().get(id)?.english_or_first());
    name.map(|name| name.name().to_string()).unwrap_or_default()
}

fn has_outlines(font: &skrifa::Font) -> bool {
    let is_drawn = |glyph: GlyphId| {
        let mut bounds = ControlBoundsSink::new();
        let outline = font.outline_glyphs().get(glyph);
        outline.is_some_and(|outline| outline.draw(&DrawOptions::new(), DrawMemory::Scratch, &mut bounds).is_ok())
            && bounds.bounding_box().is_some()
    };
    font.charmap().unicodes().any(|(_, glyph)| is_drawn(glyph))
}

/// Returns the number of fonts in the file, after checking that their tables lie within it.
fn count_fonts(bytes: &[u8]) -> Result<u32, FontError> {
    let directory = || FontError::Damaged("list of tables".into());
    let file = match bytes.first_chunk() {
        Some(b"wOFF") => return Err(FontError::Unsupported("WOFF")),
        Some(b"wOF2") => return Err(FontError::Unsupported("WOFF2")),
        Some(b"%!PS" | b"%!Fo" | [0x80, 1, ..]) => return Err(FontError::Unsupported("PostScript Type 1")),
        Some(b"\0\x01\0\0" | b"OTTO" | b"true" | b"ttcf") => FileRef::new(bytes).map_err(|_| directory())?,
        _ => return Err(FontError::UnknownFormat),
    };
    let mut count = 0;
    for font in file.fonts() {
        let font = font.map_err(|_| directory())?;
        let tables = font.table_directory().table_records();
        let is_cut = |offset: u32, length: u32| u64::from(offset) + u64::from(length) > bytes.len() as u64;
        if let Some(table) = tables.iter().find(|table| is_cut(table.offset(), table.length())) {
            return Err(FontError::Damaged(format!("table `{}`", table.tag())));
        }
        count += u32::from(!tables.is_empty());
    }
    if count == 0 { Err(directory()) } else { Ok(count) }
}

impl FontFile {
    pub fn new(bytes: Vec<u8>) -> Result<Self, FontError> {
        let (count, blob, mut faces) = (count_fonts(&bytes)?, Blob::from(bytes), Vec::new());
        for index in 0..count {
            let font = skrifa::Font::new(blob.clone(), index).filter(|font| font.units_per_em() > 0);
            let font = font.ok_or_else(|| FontError::Damaged("table `head`".into()))?;
            if !has_outlines(&font) {
                continue;
            }
            let family = name_of(&font, [NameId::TYPOGRAPHIC_FAMILY_NAME, NameId::FAMILY_NAME]);
            let style = name_of(&font, [NameId::TYPOGRAPHIC_SUBFAMILY_NAME, NameId::SUBFAMILY_NAME]);
            faces.push(Face { family: family.clone(), style, font: font.clone(), variations: Vec::new() });
            faces.extend(font.named_instances().iter().map(|instance| Face {
                family: family.clone(),
                style: name_of(&font, [instance.subfamily_name()]),
                font: font.clone(),
                variations: instance.variations().collect(),
            }));
        }
        if faces.is_empty() { Err(FontError::NoOutlines) } else { Ok(Self(faces.into())) }
    }

    /// Returns the face with this name, or else the first, with these `axes` changed. A value is clamped to the range
    /// of its axis.
    pub fn select(&self, name: Option<&str>, axes: &[(String, f64)]) -> Result<Font, FontError> {
        let Face { font, variations, .. } = name.map_or(Ok(&self.0[0]), |name| self.face(name))?;
        let mut variations = variations.clone();
        for (name, value) in axes {
            let axis = font.axes().iter().find(|axis| axis.tag().to_string().trim_end() == name);
            variations.push(Variation::new(axis.ok_or_else(|| unknown_axis(font, name))?.tag(), *value as f32));
        }
        Ok(Font(font.instance_builder().variations(variations).build()))
    }

    /// A face goes by its family and style together, or by either alone.
    fn face(&self, name: &str) -> Result<&Face, FontError> {
        let full_name = |face: &Face| format!("{} {}", face.family, face.style);
        let is_named = |face: &&Face| {
            [&full_name(face), &face.style, &face.family].iter().any(|known| known.eq_ignore_ascii_case(name))
        };
        self.0.iter().find(is_named).ok_or_else(|| {
            let names: indexmap::IndexSet<String> = self.0.iter().map(full_name).collect();
            FontError::UnknownFace {
                name: name.into(),
                known: names.iter().map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", "),
            }
        })
    }
}

fn unknown_axis(font: &skrifa::Font, name: &str) -> FontError {
    let axes: Vec<String> = font
        .axes()
        .iter()
        .map(|axis| format!("`{}` from {} to {}", axis.tag(), axis.min_value(), axis.max_value()))
        .collect();
    let known =
        if axes.is_empty() { "it is not a variable font".into() } else { format!("it has {}", axes.join(", ")) };
    FontError::UnknownAxis { name: name.into(), known }
}
