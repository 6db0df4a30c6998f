//! [`DrawItem`], one visible object of a scene: its identity, its geometry, its pose and its material.

use super::super::pen::Pen;
use super::link::LinkGeometry;
use super::motion::ItemMotion;
use super::texture::Texture;
use crate::base::math::{Pose, Vec3};
use crate::canvas::Color;
use crate::geometry::Tessellation;
use crate::world::{Handle, ParticleSet, Pbr, World};
use std::sync::Arc;

pub struct DrawItem {
    pub id: ItemId,
    pub geometry: ItemGeometry,
    /// Takes the coordinates of the geometry to those of the world.
    pub pose: Pose,
    pub material: Material,
    /// `None` unless the camera's shutter is open and the item moves.
    pub motion: Option<Box<ItemMotion>>,
    /// Either empty, or an sRGB colour with alpha for each corner of a mesh or each point. These replace the material's
    /// colour.
    pub vertex_colors: Vec<[f32; 4]>,
}

/// Says what an item shows. It is unique within a scene, and an object keeps it from frame to frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ItemId {
    /// A volume. If it is a compound of several visible parts, `part` counts those from 0.
    Volume {
        handle: Handle,
        part: Option<usize>,
    },
    /// The path that a volume has travelled.
    Trail(Handle),
    Link(Handle),
    /// A line that the script drew, by its index among the annotations. These last for one frame only.
    Annotation(usize),
    Fluid(Handle),
    /// The floor that is drawn under a scene which has no ground of its own.
    Floor,
}

#[derive(Clone)]
pub enum ItemGeometry {
    /// An exact sphere about the origin.
    Ball {
        radius: f64,
    },
    /// The infinite plane y = 0, which is seen from +y only.
    Plane,
    Mesh(Arc<Tessellation>),
    /// Spheres, each with its centre and radius, and with its colour in the item's `vertex_colors`. The set also says
    /// how they blend, and holds their trails.
    Particles(Box<ParticleSet>),
    /// A rope of round cross-section. Each of the `polylines` lists the indices of points that are still connected.
    Rope {
        points: Vec<Vec3>,
        polylines: Vec<Vec<usize>>,
        radius: f64,
    },
    /// A line whose width is set on the screen. If it `fades`, it is transparent at its first point. Its points are in
    /// world coordinates, and its pose is the identity.
    Line {
        points: Vec<Vec3>,
        width: LineWidth,
        fades: bool,
    },
    /// A spring, a rod or a joint. Like a line, it is in world coordinates.
    Link(Box<LinkGeometry>),
}

#[derive(Clone, Copy)]
pub enum LineWidth {
    /// A width that the script gave, in pixels of its frame.
    Pixels(f64),
    /// A width that grows with the picture, in pixels of one whose shorter side is 720.
    Scaled(f64),
}

impl LineWidth {
    pub(in crate::render) fn in_pixels(self, pen: &Pen) -> f64 {
        match self {
            Self::Pixels(width) => width * pen.zoom,
            Self::Scaled(width) => pen.pixels(width),
        }
    }
}

#[derive(Clone)]
pub struct Material {
    /// The base colour in sRGB, with its opacity.
    pub color: Color,
    /// It multiplies the colour. Items that show the same image share one texture. Particles and ropes may have one,
    /// but have no texture coordinates of their own.
    pub texture: Option<Arc<Texture>>,
    pub shading: Shading,
    pub pbr: Pbr,
    pub casts_shadow: bool,
}

/// How a surface responds to light, and which built-in pattern it has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shading {
    /// Diffuse, with a highlight.
    Glossy,
    /// Glossy, with a lighter band around the equator, so that one can see a ball rotate.
    Banded,
    /// Diffuse only.
    Matte,
    /// The colour is shown as it is, whatever the lights.
    Unlit,
    /// A matte plane with grid lines, which fades into the distance.
    Grid,
    /// A plane that is invisible except for its grid lines and the shadows that fall on it.
    ShadowCatcher,
}

impl DrawItem {
    /// Makes an item that is given in world coordinates and has no vertex colours.
    pub(super) fn new(id: ItemId, geometry: ItemGeometry, material: Material) -> Self {
        Self { id, geometry, pose: Pose::IDENTITY, material, motion: None, vertex_colors: Vec::new() }
    }
}

impl ItemId {
    /// Returns a name for the item in a mesh file, if it shows a volume: the script's name, or else one like `ball_3`.
    pub fn volume_name(self, world: &World) -> Option<String> {
        let Self::Volume { handle, part } = self else { return None };
        let volume = &world.volumes[handle];
        let name = world.components.names.get(handle).cloned().unwrap_or_else(|| {
            format!("{}_{}", volume.medium().map_or(volume.shape.name(), |it| it.kind.name()), handle.id)
        });
        Some(match part {
            Some(index) => format!("{name}_{index}"),
            None => name,
        })
    }
}

impl Material {
    /// Makes a material that has no texture and casts a shadow.
    pub fn new(color: Color, shading: Shading) -> Self {
        Self { color, texture: None, shading, pbr: Pbr::default(), casts_shadow: true }
    }

    pub fn roughness(&self) -> f64 {
        self.pbr.roughness(!matches!(self.shading, Shading::Glossy | Shading::Banded))
    }

    pub fn without_shadow(self) -> Self {
        Self { casts_shadow: false, ..self }
    }
}
