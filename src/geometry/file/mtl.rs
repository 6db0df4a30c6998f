//! Reads the material libraries (MTL) of an OBJ file; the entry is [`Library::read`]. A faulty statement is skipped.

use super::material::{AlphaMode, ColorSpace, MaterialSpec, MeshMaterials, TextureSource};
use super::named::read_named_file;
use super::number::parse_number;
use crate::base::files::{FileKind, Files};
use crate::base::memory::Budget;
use crate::base::text::decode_lossy;
use crate::geometry::Uv;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// The materials by their names.
#[derive(Default)]
pub struct Library {
    pub entries: HashMap<String, Entry>,
    /// Whether every file could be read.
    pub is_complete: bool,
}

/// The statements of one material, by their keywords in lower case.
pub struct Entry {
    statements: HashMap<String, String>,
    folder: PathBuf,
    space: ColorSpace,
}

/// The options `-s` and `-o` of a texture.
#[derive(Clone, Copy)]
pub struct Tiling {
    scale: [f64; 2],
    offset: [f64; 2],
}

impl Tiling {
    const NONE: Self = Self { scale: [1.0; 2], offset: [0.0; 2] };

    /// The options count v upward, and a `Uv` downward.
    pub fn apply(&self, [u, v]: Uv) -> Uv {
        [u * self.scale[0] + self.offset[0], 1.0 - ((1.0 - v) * self.scale[1] + self.offset[1])]
    }
}

/// Splits off the first word.
pub fn split_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// Exporters write paths of the machine that they ran on, so a file is also sought by its bare name. An absolute path is
/// never followed, since it may lead to another machine.
fn locate(files: &dyn Files, folder: &Path, name: &str) -> PathBuf {
    let name = name.trim_matches('"').replace('\\', "/");
    let beside = folder.join(name.rsplit(['/', ':']).next().unwrap_or_default());
    let exists = |path: &Path| files.kind(path) == Some(FileKind::File);
    let is_absolute = name.starts_with('/') || name.contains(':');
    if is_absolute || (!exists(&folder.join(&name)) && exists(&beside)) { beside } else { folder.join(name) }
}

impl Library {
    /// `lists` are the arguments of the `mtllib` statements. Each is several names, or one with spaces in it.
    pub fn read(
        files: &dyn Files,
        folder: &Path,
        lists: &[String],
        memory: &Budget,
        found: &mut MeshMaterials,
    ) -> Self {
        let mut library = Self { is_complete: true, ..Self::default() };
        for list in lists {
            let is_several = list.split_whitespace().all(|name| name.to_lowercase().ends_with(".mtl"));
            for name in if is_several { list.split_whitespace().collect() } else { vec![list.as_str()] } {
                let path = locate(files, folder, name);
                if found.named_files.contains(&path) {
                    continue;
                }
                match read_named_file(files, &path, memory) {
                    Ok(bytes) => library.add(&decode_lossy(&bytes), path.parent().unwrap_or(folder)),
                    Err(error) => {
                        found.leave_out(path.display(), error);
                        library.is_complete = false;
                    }
                }
                found.named_files.push(path);
            }
        }
        library
    }

    fn add(&mut self, text: &str, folder: &Path) {
        // The format names no colour space. Blender writes linear light, and most other programs what the screen shows.
        let space = if text.starts_with("# Blender") { ColorSpace::Linear } else { ColorSpace::Srgb };
        let mut current = None;
        for line in text.lines() {
            let (keyword, rest) = split_word(line.split(" #").next().unwrap_or_default().trim());
            if keyword == "newmtl" {
                let entry = Entry { statements: HashMap::new(), folder: folder.into(), space };
                current = Some(self.entries.entry(rest.into()).insert_entry(entry).into_mut());
            } else if let Some(entry) = &mut current {
                entry.statements.insert(keyword.to_lowercase(), rest.into());
            }
        }
    }
}

/// Takes the numbers from the start of `text`.
fn take_numbers(text: &mut &str) -> Vec<f64> {
    let next = || {
        let (word, rest) = split_word(text);
        parse_number::<f64>(word).ok().filter(|number| number.is_finite()).inspect(|_| *text = rest)
    };
    std::iter::from_fn(next).collect()
}

/// Splits a texture's statement into its options and its file's name.
fn parse_map(mut text: &str) -> (Tiling, &str) {
    let mut tiling = Tiling::NONE;
    while let (option, rest) = split_word(text)
        && option.starts_with('-')
        && !rest.is_empty()
    {
        text = rest;
        let numbers = take_numbers(&mut text);
        match option {
            _ if numbers.is_empty() => text = split_word(text).1,
            "-s" => tiling.scale.iter_mut().zip(numbers).for_each(|(own, given)| *own = given),
            "-o" => tiling.offset.iter_mut().zip(numbers).for_each(|(own, given)| *own = given),
            _ => {}
        }
    }
    (tiling, text)
}

impl Entry {
    fn numbers(&self, keyword: &str) -> Vec<f64> {
        self.statements.get(keyword).map_or(Vec::new(), |text| take_numbers(&mut text.as_str()))
    }

    fn number(&self, keyword: &str) -> Option<f64> {
        self.numbers(keyword).first().copied()
    }

    /// A single number is a grey.
    fn color(&self, keyword: &str) -> Option<[f64; 3]> {
        let numbers = self.numbers(keyword);
        numbers.first_chunk().copied().or(numbers.first().map(|&level| [level; 3]))
    }

    pub fn to_spec(&self, files: &dyn Files, found: &mut MeshMaterials) -> (MaterialSpec, Tiling) {
        let [color_map, emission_map] = ["map_kd", "map_ke"]
            .map(|keyword| self.statements.get(keyword).map(|text| parse_map(text)).filter(|map| !map.1.is_empty()));
        let [color_texture, emission_texture] = [color_map, emission_map]
            .map(|map| map.map(|(_, name)| found.add_texture(TextureSource::File(locate(files, &self.folder, name)))));
        // Maya writes black for a colour that a texture stands in for.
        let [r, g, b] = self.color("kd").filter(|&color| color_map.is_none() || color != [0.0; 3]).unwrap_or([1.0; 3]);
        // The illumination models 0 and 1 have no highlight, and 6 and 7 refract.
        let model = self.number("illum").unwrap_or(2.0) as u8;
        let refractive_index = self.number("ni").filter(|&index| matches!(model, 6 | 7) && index > 1.0);
        let alpha =
            self.number("d").or(self.number("tr").map(|clear| 1.0 - clear)).filter(|_| refractive_index.is_none());
        let spec = MaterialSpec {
            space: self.space,
            color: [r, g, b, alpha.unwrap_or(1.0)],
            color_texture,
            alpha_mode: AlphaMode::Blend,
            metal: self.number("pm"),
            // This undoes what Blender does to write the exponent of the highlight.
            roughness: self.number("pr").or(self.number("ns").map(|power| 1.0 - (power.max(0.0) / 1000.0).sqrt())),
            specular: if model < 2 { Some(0.0) } else { self.color("ks").map(|[r, g, b]| 2.0 * r.max(g).max(b)) },
            refractive_index,
            emission: self.color("ke").unwrap_or([f64::from(emission_map.is_some()); 3]),
            emission_texture,
            ..MaterialSpec::default()
        };
        (spec, color_map.or(emission_map).map_or(Tiling::NONE, |(tiling, _)| tiling))
    }
}
