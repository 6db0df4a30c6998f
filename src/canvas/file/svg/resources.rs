//! [`Resources`] gives an SVG its font, and the pictures that it embeds or names.
//!
//! Left to itself, usvg would read the disk directly. Here every file comes from the host, and no address is followed.
//! A raster picture passes through our own reader and reaches resvg as a PNG, so that it is checked, turned upright and
//! converted to sRGB as any other is.

use super::super::error::LoadError;
use super::document;
use crate::base::files::{FileKind, Files};
use crate::base::locked::Locked;
use crate::canvas::{Color, Picture};
use resvg::usvg::{Font, FontData, FontKey, FontResolver, ImageHrefResolver, ImageKind, Resolvers, Tree};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How deep SVGs may lie within each other. It also ends a file that names itself.
const MAX_NESTING: usize = 4;

/// Decodes the bytes of a file whose name is the path, or returns `None` if they are those of an SVG.
type ReadPicture<'a> = &'a (dyn Fn(&[u8], &Path) -> Result<Option<Picture>, LoadError> + Sync);

pub struct Resources<'a> {
    files: &'a dyn Files,
    path: &'a Path,
    read_picture: ReadPicture<'a>,
    /// Each picture is converted once, however often it is used. The key is its file's path, or its own bytes.
    converted: Locked<BTreeMap<Source, Option<ImageKind>>>,
    problems: Locked<Vec<String>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    File(PathBuf),
    Embedded(Arc<Vec<u8>>),
}

/// Draws all text in the built-in font, whatever family it asks for.
struct BuiltInFont;

impl FontResolver for BuiltInFont {
    fn select_font(&self, _: &Font) -> Option<FontKey> {
        Some(FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, _: FontKey) -> Option<FontData> {
        Some(FontData::new(dejavu::sans::regular(), 0))
    }
}

/// Parses an SVG without its pictures.
pub fn parse_shapes(bytes: &[u8]) -> Result<Tree, LoadError> {
    let image_href =
        ImageHrefResolver { resolve_data: Box::new(|_, _, _, _| None), resolve_string: Box::new(|_, _, _| None) };
    document::parse(bytes, &Resolvers { image_href, font: &BuiltInFont })
}

impl<'a> Resources<'a> {
    /// `path` is that of the SVG.
    pub fn new(files: &'a dyn Files, path: &'a Path, read_picture: ReadPicture<'a>) -> Self {
        Self { files, path, read_picture, converted: Locked::default(), problems: Locked::default() }
    }

    pub fn parse(&self, bytes: &[u8]) -> Result<Tree, LoadError> {
        self.parse_nested(bytes, self.path, 0)
    }

    /// The files that the SVG has named, whether they exist or not.
    pub fn named_files(&self) -> Vec<PathBuf> {
        let path_of = |source: &Source| if let Source::File(path) = source { Some(path.clone()) } else { None };
        self.converted.lock().keys().filter_map(path_of).collect()
    }

    /// Names each picture that was left out, with the reason.
    pub fn problems(&self) -> Vec<String> {
        self.problems.lock().clone()
    }

    fn parse_nested(&self, bytes: &[u8], path: &Path, depth: usize) -> Result<Tree, LoadError> {
        let image_href = ImageHrefResolver {
            resolve_data: Box::new(|_, data, _, _| self.picture(Source::Embedded(data), path, depth)),
            resolve_string: Box::new(|href, _, _| match local_path(href) {
                Some(name) => self.picture(Source::File(path.parent().unwrap_or(path).join(name)), path, depth),
                None => self.leave_out(href, "simrun reads nothing from a network"),
            }),
        };
        document::parse(bytes, &Resolvers { image_href, font: &BuiltInFont })
    }

    fn leave_out(&self, name: &str, reason: impl std::fmt::Display) -> Option<ImageKind> {
        let (problem, mut problems) = (format!("{name} ({reason})"), self.problems.lock());
        if !problems.contains(&problem) {
            problems.push(problem);
        }
        None
    }

    /// `holder` is the path of the SVG that refers to the picture.
    fn picture(&self, source: Source, holder: &Path, depth: usize) -> Option<ImageKind> {
        if let Some(known) = self.converted.lock().get(&source) {
            return known.clone();
        }
        let (name, outcome) = match &source {
            Source::File(path) => {
                (path.display().to_string(), self.read(path).and_then(|bytes| self.convert(&bytes, path, depth)))
            }
            // The name has no extension, so that the content alone decides the format.
            Source::Embedded(bytes) => {
                ("an embedded picture".into(), self.convert(bytes, &holder.with_file_name("data"), depth))
            }
        };
        let picture = outcome.map_or_else(|error| self.leave_out(&name, error), Some);
        self.converted.lock().insert(source, picture.clone());
        picture
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, LoadError> {
        // A pipe or a device might never end.
        if self.files.kind(path) != Some(FileKind::File) {
            return Err(std::io::Error::other("there is no such file").into());
        }
        Ok(self.files.read(path)?)
    }

    fn convert(&self, bytes: &[u8], path: &Path, depth: usize) -> Result<ImageKind, LoadError> {
        match (self.read_picture)(bytes, path)? {
            Some(picture) => Ok(ImageKind::PNG(Arc::new(to_png(&picture).map_err(LoadError::undecodable)?))),
            None if depth + 1 < MAX_NESTING => self.parse_nested(bytes, path, depth + 1).map(ImageKind::SVG),
            None => Err(LoadError::NestedSvgs),
        }
    }
}

/// Returns the path that a reference stands for, or `None` if it is an address on a network.
fn local_path(href: &str) -> Option<String> {
    let decoded = urlencoding::decode(href.trim()).unwrap_or(href.into());
    let path = match decoded.split_once(':') {
        Some(("file", rest)) => rest.strip_prefix("//").filter(|rest| rest.starts_with('/')).unwrap_or(rest),
        // A single letter is a drive of Windows.
        Some((scheme, _)) if scheme.len() > 1 && !scheme.contains(['/', '\\']) => return None,
        _ => &decoded,
    };
    // Windows takes a path that starts with two slashes, or with \??\, for one that may lie on another machine.
    let is_remote = path.strip_prefix(['/', '\\']).is_some_and(|rest| rest.starts_with(['/', '\\', '?']));
    (!is_remote).then(|| path.into())
}

fn to_png(picture: &Picture) -> Result<Vec<u8>, png::EncodingError> {
    let (planes, mut file) = (picture.planes(), Vec::new());
    let pixel = |at: usize| Color::rgba(planes.each_ref().map(|plane| plane.at(at).into())).to_bytes();
    let mut encoder = png::Encoder::new(&mut file, picture.size.width as u32, picture.size.height as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fastest);
    let mut writer = encoder.write_header()?;
    writer.write_image_data((0..picture.size.pixels()).map(pixel).collect::<Vec<_>>().as_flattened())?;
    writer.finish()?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::local_path;

    #[test]
    fn only_paths_on_this_machine_are_followed() {
        for (href, path) in [
            ("a%20b.png", "a b.png"),
            ("../a:b.png", "../a:b.png"),
            ("file:///a/b.png", "/a/b.png"),
            ("C:\\a.png", "C:\\a.png"),
        ] {
            assert_eq!(local_path(href).as_deref(), Some(path));
        }
        for href in [
            "https://host/a.png",
            "//host/a.png",
            "\\\\host\\a.png",
            "file://host/a.png",
            "file:////host/a.png",
            "%2F%2Fhost/a.png",
        ] {
            assert_eq!(local_path(href), None, "{href}");
        }
    }
}
