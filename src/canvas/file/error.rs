//! `LoadError`, the reasons why a picture file cannot be read.

use crate::base::memory::OverBudget;
use crate::canvas::plane::BadSize;

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("it is not a PNG, JPEG, GIF, WebP, BMP, TIFF, TGA, HDR, EXR or SVG picture")]
    UnknownFormat,
    #[cfg(not(feature = "cli"))]
    #[error("a page cannot read EXR files; save it as a .hdr file")]
    NoExr,
    #[error("it is empty")]
    Empty,
    #[error("it is damaged or of an unusual kind ({0})")]
    Undecodable(String),
    #[error("it is a TIFF with {0}, which simrun does not read; save it as a PNG, or as an RGB TIFF with LZW or ZIP")]
    UnsupportedTiff(String),
    #[error("it is not a valid SVG at line {line}, column {column}: {cause}")]
    InvalidSvg { line: u32, column: u32, cause: String },
    #[error("it has a pattern whose tile is too large: {0}")]
    PatternSize(BadSize),
    #[error("SVG files lie too deep within each other")]
    NestedSvgs,
    #[error("it is not an SVG file; trace a picture in a drawing program first")]
    NotSvg,
    #[error("it has more than {shapes} shapes or {points} points, which is too many for solids")]
    TooIntricate { shapes: usize, points: usize },
    #[error("{0}")]
    Size(#[from] BadSize),
    #[error("{0}")]
    Memory(#[from] OverBudget),
}

impl LoadError {
    pub fn undecodable(cause: impl ToString) -> Self {
        Self::Undecodable(cause.to_string().trim().into())
    }
}

impl From<image::ImageError> for LoadError {
    fn from(error: image::ImageError) -> Self {
        Self::undecodable(error)
    }
}

impl From<tiff::TiffError> for LoadError {
    fn from(error: tiff::TiffError) -> Self {
        Self::undecodable(error)
    }
}

impl From<zune_jpeg::errors::DecodeErrors> for LoadError {
    fn from(error: zune_jpeg::errors::DecodeErrors) -> Self {
        Self::undecodable(error)
    }
}
