//! [`MeshMaterials`]: what a mesh file says about the look of its faces, before any picture is decoded.

use std::path::PathBuf;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ColorSpace {
    #[default]
    Linear,
    Srgb,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    Opaque,
    /// Clear below this alpha, and opaque from it on.
    Mask(f64),
    Blend,
}

#[derive(PartialEq)]
pub enum TextureSource {
    File(PathBuf),
    /// With its number among the file's pictures.
    Embedded(usize, Vec<u8>),
}

/// A material in glTF's terms. Textures are indices into [`MeshMaterials::textures`].
#[derive(Clone, Debug)]
pub struct MaterialSpec {
    /// That of `color` and `emission`.
    pub space: ColorSpace,
    pub color: [f64; 4],
    pub color_texture: Option<usize>,
    pub is_texture_smooth: bool,
    pub alpha_mode: AlphaMode,
    pub metal: Option<f64>,
    pub roughness: Option<f64>,
    /// Its green multiplies the roughness, and its blue the metal.
    pub metal_roughness_texture: Option<usize>,
    pub specular: Option<f64>,
    /// It is given only if the material is clear.
    pub refractive_index: Option<f64>,
    pub emission: [f64; 3],
    pub emission_texture: Option<usize>,
}

impl Default for MaterialSpec {
    fn default() -> Self {
        Self {
            space: ColorSpace::Linear,
            color: [1.0; 4],
            color_texture: None,
            is_texture_smooth: true,
            alpha_mode: AlphaMode::Opaque,
            metal: None,
            roughness: None,
            metal_roughness_texture: None,
            specular: None,
            refractive_index: None,
            emission: [0.0; 3],
            emission_texture: None,
        }
    }
}

#[derive(Default)]
pub struct MeshMaterials {
    pub list: Vec<MaterialSpec>,
    pub textures: Vec<TextureSource>,
    /// For each triangle of the mesh, its index in `list`.
    pub of_triangle: Vec<Option<u32>>,
    /// For each triangle, the colours of its corners. It is empty if the file has none.
    pub vertex_colors: Vec<[Option<[f32; 4]>; 3]>,
    pub vertex_color_space: ColorSpace,
    /// What had to be left out, each with the reason.
    pub problems: Vec<String>,
    /// The other files that were looked for, whether they exist or not.
    pub named_files: Vec<PathBuf>,
}

impl MeshMaterials {
    pub(super) fn add_texture(&mut self, source: TextureSource) -> usize {
        self.textures.iter().position(|known| *known == source).unwrap_or_else(|| {
            self.textures.push(source);
            self.textures.len() - 1
        })
    }

    pub fn leave_out(&mut self, name: impl std::fmt::Display, reason: impl std::fmt::Display) {
        let problem = format!("{name} ({reason})");
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }
}
