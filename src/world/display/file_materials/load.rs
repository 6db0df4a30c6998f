//! [`FileMaterials::load`] decodes the textures of a mesh file, and puts its materials into the terms of [`Pbr`].

use super::super::Pbr;
use super::{FileMaterial, FileMaterials, FileTexture};
use crate::base::files::Files;
use crate::base::math::Vec3;
use crate::base::memory::Budget;
use crate::base::memory_files::MemoryFiles;
use crate::canvas::{self, Color, Picture, ProfileUse, srgb};
use crate::geometry::{
    AlphaMode, ColorSpace, MaterialSpec, MeshMaterials, Tessellation, TextureSource, read_named_file,
};
use std::path::Path;
use std::sync::Arc;

/// The colour of faces that have neither a material nor vertex colours.
const PLAIN: Color = Color::grey(0.8);
/// In linear light. A surface glows in its own colour, so one that is black is made this bright.
const MIN_GLOWING_COLOR: f64 = 0.05;

/// The index of a picture, what is done to its alpha, and whether it is filtered.
type TextureKey = (usize, AlphaMode, bool);

/// Decodes each picture when it is first needed.
struct Textures<'a> {
    files: &'a dyn Files,
    memory: &'a Budget,
    found: &'a mut MeshMaterials,
    decoded: Vec<(TextureKey, Option<Arc<FileTexture>>)>,
}

impl Textures<'_> {
    fn get(&mut self, index: Option<usize>, alpha_mode: AlphaMode, is_smooth: bool) -> Option<Arc<FileTexture>> {
        let key @ (index, ..) = (index?, alpha_mode, is_smooth);
        if let Some((_, known)) = self.decoded.iter().find(|(known, _)| *known == key) {
            return known.clone();
        }
        let (name, picture) = match &self.found.textures[index] {
            TextureSource::File(path) => {
                self.found.named_files.push(path.clone());
                let bytes = read_named_file(self.files, path, self.memory).map_err(|error| error.to_string());
                (path.display().to_string(), bytes.and_then(|bytes| decode(&bytes, path, self.memory)))
            }
            TextureSource::Embedded(number, bytes) => {
                (format!("picture {number}"), decode(bytes, Path::new(""), self.memory))
            }
        };
        let texture = picture.inspect_err(|error| self.found.leave_out(name, error)).ok().map(|picture| {
            let planes = picture.planes();
            let pixel = |at: usize| {
                let [r, g, b, alpha] = planes.each_ref().map(|plane| f64::from(plane.at(at)));
                Color::rgba([r, g, b, opacity(alpha, alpha_mode)]).to_bytes()
            };
            Arc::new(FileTexture {
                size: picture.size,
                rgba: (0..picture.size.pixels()).flat_map(pixel).collect(),
                is_smooth,
            })
        });
        self.decoded.push((key, texture.clone()));
        texture
    }
}

/// `path` tells the format of a picture that has no signature. glTF says to ignore colour profiles.
fn decode(bytes: &[u8], path: &Path, memory: &Budget) -> Result<Picture, String> {
    let (files, name) =
        (MemoryFiles::default(), Path::new("picture").with_extension(path.extension().unwrap_or_default()));
    files.write(&name, bytes).map_err(|error| error.to_string())?;
    let loaded = canvas::load(&files, &name, None, ProfileUse::Ignore, memory);
    loaded.map(|loaded| loaded.picture).map_err(|error| error.to_string())
}

fn opacity(alpha: f64, mode: AlphaMode) -> f64 {
    match mode {
        AlphaMode::Opaque => 1.0,
        AlphaMode::Mask(cutoff) => f64::from(alpha >= cutoff),
        AlphaMode::Blend => alpha.clamp(0.0, 1.0),
    }
}

fn to_linear(levels: &[f64], space: ColorSpace) -> Vec3 {
    Vec3::from_fn(|at, _| if space == ColorSpace::Srgb { srgb::to_linear(levels[at]) } else { levels[at].max(0.0) })
}

fn to_color(light: Vec3, alpha: f64) -> Color {
    // The curve rounds white to just below 1.
    let level = |light: f64| if light < 1.0 - 1e-12 { srgb::to_level(light) } else { 1.0 };
    Color { rgb: light.map(level).into(), alpha: Some(alpha).filter(|&it| it < 1.0) }
}

/// The mean of each channel over some triangles, as stored, from the texel at the middle of each.
fn mean_texel(texture: &FileTexture, surface: &Tessellation, triangles: &[usize]) -> Vec3 {
    let (mut sum, mut total) = (Vec3::zeros(), f64::MIN_POSITIVE);
    for &triangle in triangles {
        let [a, b, c] = surface.triangles[triangle].map(|corner| surface.corners[corner as usize]);
        let texel = |axis: usize, count: usize| {
            let at = (a.uv[axis] + b.uv[axis] + c.uv[axis]) / 3.0;
            (((at - at.floor()) * count as f64) as usize).min(count - 1)
        };
        let start = 4 * (texel(1, texture.size.height) * texture.size.width + texel(0, texture.size.width));
        let area = (b.point - a.point).cross(&(c.point - a.point)).norm();
        sum += Vec3::from_fn(|channel, _| f64::from(texture.rgba[start + channel]) / 255.0) * area;
        total += area;
    }
    sum / total
}

/// Returns the colour and the glow that give out `emission`. Where that outshines the colour, the surface takes its hue.
fn glowing(color: Vec3, emission: Vec3) -> (Vec3, Option<f64>) {
    if emission.max() <= 0.0 {
        (color, None)
    } else if emission.max() < 0.5 * color.max() {
        (color, Some(emission.sum() / color.sum()))
    } else {
        let brightness = color.max().clamp(MIN_GLOWING_COLOR, 1.0);
        (emission * (brightness / emission.max()), Some((emission.max() / brightness).min(1e9)))
    }
}

/// `triangles` are those of `surface` that have this material.
fn convert(spec: &MaterialSpec, textures: &mut Textures, surface: &Tessellation, triangles: &[usize]) -> FileMaterial {
    // A surface has one texture, so it cannot glow in another pattern than that of its colour.
    let shown = spec.color_texture.or(spec.emission_texture.filter(|_| spec.emission != [0.0; 3]));
    let texture = textures.get(shown, spec.alpha_mode, spec.is_texture_smooth);
    let can_glow = spec.emission_texture.is_none() || (spec.emission_texture == shown && texture.is_some());
    let emission = if can_glow { to_linear(&spec.emission.map(|it| it.min(1e9)), spec.space) } else { Vec3::zeros() };
    let (color, glow) = glowing(to_linear(&spec.color.map(|it| it.min(1.0)), spec.space), emission);

    let factors = match textures.get(spec.metal_roughness_texture, AlphaMode::Opaque, true) {
        Some(texture) => mean_texel(&texture, surface, triangles),
        // Where the texture is missing, the factors are usually 1, which would make a rough metal of everything.
        None if spec.metal_roughness_texture.is_some() => Vec3::new(1.0, Pbr::GLOSSY, 0.0),
        None => Vec3::repeat(1.0),
    };
    let fraction = |value: Option<f64>, factor: f64| value.map(|value| (value * factor).clamp(0.0, 1.0));
    let pbr = Pbr {
        roughness: fraction(spec.roughness, factors.y),
        metal: fraction(spec.metal, factors.z),
        shine: fraction(spec.specular, 1.0),
        glass: spec.refractive_index.map(|index| index.clamp(1.0, 5.0)),
        glow,
        ..Pbr::default()
    };
    FileMaterial {
        color: to_color(color, opacity(spec.color[3], spec.alpha_mode)),
        texture,
        pbr,
        has_vertex_colors: false,
    }
}

impl FileMaterials {
    /// `surface` has the triangles of the mesh. Adds to the problems and the named files of `found`. Returns `None` if no
    /// face has a material or a colour.
    pub fn load(found: &mut MeshMaterials, surface: &Tessellation, files: &dyn Files, memory: &Budget) -> Option<Self> {
        let specs = found.list.clone();
        if specs.is_empty() && found.vertex_colors.is_empty() {
            return None;
        }
        // The faces without a material get one more.
        let of_triangle: Vec<u32> = found.of_triangle.iter().map(|own| own.unwrap_or(specs.len() as u32)).collect();
        let mut triangles = vec![Vec::new(); specs.len() + 1];
        of_triangle.iter().enumerate().for_each(|(triangle, &material)| triangles[material as usize].push(triangle));
        let mut textures = Textures { files, memory, found, decoded: Vec::new() };
        let converted = specs.iter().zip(&triangles).map(|(spec, own)| convert(spec, &mut textures, surface, own));
        let plain = FileMaterial { color: PLAIN, texture: None, pbr: Pbr::default(), has_vertex_colors: false };
        let mut list: Vec<FileMaterial> = converted.chain([plain]).collect();

        let corner_colors = |(corners, &index): (&[Option<[f32; 4]>; 3], &u32)| {
            let (material, spec) = (&mut list[index as usize], specs.get(index as usize));
            material.has_vertex_colors |= corners.iter().any(Option::is_some);
            let tinted = |levels: [f64; 4]| {
                let base = spec.map_or(Vec3::repeat(1.0), |_| to_linear(&material.color.rgb, ColorSpace::Srgb));
                let alpha = spec.map_or(1.0, |spec| opacity(levels[3] * spec.color[3], spec.alpha_mode));
                to_color(to_linear(&levels, found.vertex_color_space).component_mul(&base), alpha)
            };
            corners
                .map(|own| own.map_or(material.color, |own| tinted(own.map(f64::from))).to_array().map(|it| it as f32))
        };
        let colors = found.vertex_colors.iter().zip(&of_triangle).map(corner_colors).collect();
        Some(Self::new(list.into(), of_triangle, colors, surface))
    }
}
