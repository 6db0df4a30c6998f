//! Prepares the items of a scene for one view. The entry is [`prepare`].
//!
//! This settles all that the scene leaves to the camera, such as widths in pixels and the thickness of links, and
//! converts colours to linear light. The result is in world coordinates, so the shadow maps can use it too.

use super::super::camera::Camera;
use super::super::pen::Pen;
use super::super::scene::texture::Texture;
use super::super::scene::{DrawItem, ItemGeometry, ItemId, LinkGeometry, Material, Shading};
use super::super::srgb::{linear, linear_levels};
use super::surface::Surface;
use crate::base::math::{Pose, Vec3};
use crate::canvas::Color;
use crate::geometry::{Aabb, Tessellation};
use crate::world::{ParticleBlend, ParticleSet};

pub enum RasterGeometry<'a> {
    Ball {
        pose: Pose,
        radius: f64,
    },
    Mesh {
        pose: Pose,
        tessellation: &'a Tessellation,
    },
    Plane(Pose),
    /// Particles that cover what is behind them. Those that are splatted make no primitives, but still cast shadows.
    Particles {
        pose: Pose,
        particles: &'a ParticleSet,
    },
    /// A strip that faces the camera and is shaded as if it were round. If it `fades`, it starts out transparent.
    Ribbon {
        points: Vec<Vec3>,
        width: RibbonWidth,
        fades: bool,
    },
}

#[derive(Clone, Copy)]
pub enum RibbonWidth {
    /// Half the width, in metres.
    Radius(f64),
    /// The whole width, in pixels of the picture.
    Pixels(f64),
}

/// A draw item, or a piece of one, in the form that the rasteriser takes. Its colours are in linear light.
pub struct RasterItem<'a> {
    pub geometry: RasterGeometry<'a>,
    pub color: [f32; 3],
    pub alpha: f32,
    /// Either empty, or a factor of the colour and the alpha for each corner or point.
    pub vertex_colors: Vec<[f32; 4]>,
    has_translucent_vertices: bool,
    pub texture: Option<&'a Texture>,
    pub shading: Shading,
    pub surface: Surface,
    pub casts_shadow: bool,
}

impl<'a> RasterItem<'a> {
    /// Makes an item without a texture or vertex colours.
    fn new(geometry: RasterGeometry<'a>, material: &Material) -> Self {
        Self {
            geometry,
            color: linear(material.color),
            alpha: material.color.opacity() as f32,
            vertex_colors: Vec::new(),
            has_translucent_vertices: false,
            texture: None,
            shading: material.shading,
            surface: Surface::of(material),
            casts_shadow: material.casts_shadow,
        }
    }

    fn textured(geometry: RasterGeometry<'a>, material: &'a Material) -> Self {
        Self { texture: material.texture.as_deref(), ..Self::new(geometry, material) }
    }

    /// Replaces the item's colour by these sRGB colours, unless there are none.
    fn with_vertex_colors(self, colors: &[[f32; 4]]) -> Self {
        if colors.is_empty() {
            return self;
        }
        Self {
            color: linear(Color::grey(1.0)),
            alpha: 1.0,
            vertex_colors: colors.iter().copied().map(linear_levels).collect(),
            has_translucent_vertices: colors.iter().any(|color| color[3] < 1.0),
            ..self
        }
    }

    pub fn is_translucent(&self) -> bool {
        self.alpha < 1.0
            || self.has_translucent_vertices
            || self.shading == Shading::ShadowCatcher
            || self.surface.glass.is_some()
            || matches!(self.geometry, RasterGeometry::Ribbon { fades: true, .. })
            || self.texture.is_some_and(|texture| !texture.is_opaque)
    }

    /// Returns a shift from 0 to 16 for the dither pattern of one particle's shadow. It differs among particles that have
    /// alphas of their own, so that their shadows add up where they overlap.
    pub fn dither_offset(&self, serial: usize) -> f32 {
        // The multiples of the golden ratio spread evenly over the unit interval.
        let fraction = ((serial as u32).wrapping_mul(0x9e37_79b9) >> 16) as f32 / 65536.0;
        if self.has_translucent_vertices { 16.0 * fraction } else { 0.0 }
    }

    /// Returns the centre and the radius of the item's bounding sphere, if it has a finite size in the world.
    pub fn bounds(&self) -> Option<(Vec3, f64)> {
        match &self.geometry {
            RasterGeometry::Ball { pose, radius } => Some((pose.position, *radius)),
            RasterGeometry::Mesh { pose, tessellation } => {
                let aabb = Aabb::of(tessellation.corners.iter().map(|corner| corner.point));
                Some((pose.apply(aabb.center()), aabb.radius()))
            }
            RasterGeometry::Ribbon { points, width: RibbonWidth::Radius(radius), .. } => {
                let aabb = Aabb::of(points.iter().copied());
                Some((aabb.center(), aabb.radius() + radius))
            }
            RasterGeometry::Particles { pose, particles } => {
                let aabb = Aabb::of(particles.centers.iter().map(|&center| pose.apply(center)));
                Some((aabb.center(), aabb.radius() + particles.max_radius))
            }
            RasterGeometry::Ribbon { .. } | RasterGeometry::Plane(_) => None,
        }
    }
}

/// Returns the items in the order of the scene, without those that are fully transparent.
pub fn prepare<'a>(scene: &[&'a DrawItem], camera: &Camera, pen: &Pen) -> Vec<RasterItem<'a>> {
    let mut items = Vec::with_capacity(scene.len());
    scene.iter().for_each(|item| add_item(&mut items, item, camera, pen));
    items.retain(|item| item.alpha > 0.0);
    items
}

fn add_item<'a>(items: &mut Vec<RasterItem<'a>>, item: &'a DrawItem, camera: &Camera, pen: &Pen) {
    let (pose, material, colors) = (item.pose, &item.material, &item.vertex_colors);
    match &item.geometry {
        &ItemGeometry::Ball { radius } => {
            items.push(RasterItem::textured(RasterGeometry::Ball { pose, radius }, material));
        }
        ItemGeometry::Plane => {
            if matches!(item.id, ItemId::Volume { .. }) {
                items.extend(edge_on_line(&pose, camera, pen));
            }
            items.push(RasterItem::textured(RasterGeometry::Plane(pose), material));
        }
        ItemGeometry::Mesh(tessellation) => {
            let geometry = RasterGeometry::Mesh { pose, tessellation };
            items.push(RasterItem::textured(geometry, material).with_vertex_colors(colors));
        }
        ItemGeometry::Particles(particles) if particles.blend == ParticleBlend::Add => {}
        ItemGeometry::Particles(particles) => {
            items.push(
                RasterItem::new(RasterGeometry::Particles { pose, particles }, material).with_vertex_colors(colors),
            );
        }
        ItemGeometry::Rope { points, polylines, radius } => items.extend(polylines.iter().map(|polyline| {
            let points = polyline.iter().map(|&index| pose.apply(points[index])).collect();
            let colors: Vec<_> = polyline.iter().filter_map(|&index| colors.get(index).copied()).collect();
            let geometry = RasterGeometry::Ribbon { points, width: RibbonWidth::Radius(*radius), fades: false };
            RasterItem::new(geometry, material).with_vertex_colors(&colors)
        })),
        ItemGeometry::Line { points, width, fades } => {
            let width = RibbonWidth::Pixels(width.in_pixels(pen));
            items.push(RasterItem::new(
                RasterGeometry::Ribbon { points: points.clone(), width, fades: *fades },
                material,
            ));
        }
        ItemGeometry::Link(link) => add_link(items, link, material, camera),
    }
}

/// A plane that an orthographic camera sees edge on covers no pixel, so it is shown as a line across the frame.
fn edge_on_line(pose: &Pose, camera: &Camera, pen: &Pen) -> Option<RasterItem<'static>> {
    let normal = pose.rotation * Vec3::y();
    (camera.is_ortho && normal.dot(&camera.forward()).abs() < 1e-9).then(|| {
        let middle = camera.target() - normal * normal.dot(&(camera.target() - pose.position));
        let ends = [-50.0, 50.0].map(|side| middle + normal.cross(&camera.forward()) * (side * camera.height()));
        let width = RibbonWidth::Pixels(pen.pixels(2.0));
        let material = Material::new(pen.ink, Shading::Unlit).without_shadow();
        RasterItem::new(RasterGeometry::Ribbon { points: ends.into(), width, fades: false }, &material)
    })
}

fn add_link(items: &mut Vec<RasterItem>, link: &LinkGeometry, material: &Material, camera: &Camera) {
    let (points, radius) = link.wire(camera.height(), camera.scale_at(link.anchors[0]));
    let wire = RasterGeometry::Ribbon { points, width: RibbonWidth::Radius(radius), fades: false };
    items.push(RasterItem::new(wire, material));
    for (position, radius) in link.knobs(camera.height()) {
        items.push(RasterItem::new(
            RasterGeometry::Ball { pose: Pose { position, ..Pose::IDENTITY }, radius },
            material,
        ));
    }
}
