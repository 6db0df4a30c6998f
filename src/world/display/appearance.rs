//! `Appearance`: the colour, texture and label that a script has given a volume.

use super::file_materials::FileMaterials;
use super::pbr::Pbr;
use crate::canvas::Color;
use crate::world::Handle;
use std::sync::Arc;

const PALETTE: [u32; 8] = [0xe8_604c, 0x2f_8fd8, 0xf2_b134, 0x2f_b392, 0x8e_6bd0, 0xf0_8a3e, 0xe0_6c9f, 0x7f_b845];

/// The default colour for the item with this index, counted from 0. The colours repeat.
pub fn palette(index: usize) -> Color {
    Color::hex(PALETTE[index % PALETTE.len()])
}

#[derive(Clone, Debug, Default)]
pub struct Appearance {
    pub color: Option<Color>,
    pub texture: Option<Handle>,
    pub pbr: Pbr,
    /// Those of a mesh file. The colour, the texture and the material above override them.
    pub file_materials: Option<Arc<FileMaterials>>,
    /// The script's own choice. Without one, all volumes but sensors are drawn.
    pub is_visible: Option<bool>,
    pub omits_outline: bool,
    pub label: Option<String>,
    /// The appearances of a compound's parts. The compound's own colour, texture and material override them.
    pub parts: Vec<Appearance>,
}
