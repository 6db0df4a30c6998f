//! Builds a [`Scene`] from the world. This is where each kind of object gets its geometry and its material.

use super::item::{DrawItem, ItemGeometry, ItemId, LineWidth, Material, Shading};
use super::lights::Lights;
use super::link::LinkGeometry;
use super::motion::ItemMotion;
use super::texture::TextureCache;
use super::water;
use crate::base::math::{Pose, Vec3};
use crate::canvas::Color;
use crate::geometry::{Aabb, PlacedShape, ShapeKind};
use crate::world::{
    Annotation, AnnotationShape, DeformedGeometry, DeformedShape, Handle, ParticleBlend, Pbr, VisibleShape, World,
};
use std::sync::Arc;

const FLOOR_COLOR: Color = Color::hex(0x3a_4658);

pub struct Scene {
    /// The order is fixed, because it decides which of two coincident surfaces is seen.
    pub items: Vec<DrawItem>,
    pub lights: Lights,
}

impl Scene {
    /// Describes everything that is visible: volumes and their trails, links, the lines in `marks`, and fluids.
    ///
    /// `ink` is the colour of the lines that the script gave none. If the world has no plane, no water, no sky and
    /// no background, a floor is added a little below `floor_under`.
    pub fn new(world: &World, marks: &[Annotation], ink: Color, floor_under: Option<Aabb>) -> Self {
        let mut builder = SceneBuilder::new(world);
        let mut has_plane = false;
        for (handle, volume) in world.volumes.iter() {
            has_plane |= volume.shape.is_plane();
            if volume.is_visible() {
                builder.add_volume(handle, world.visible_shapes(handle));
            }
            if let Some(trail) = world.components.trails.get(handle).filter(|trail| trail.points.len() > 1) {
                builder.add_trail(handle, trail.points.iter().copied().collect(), volume.color(handle));
            }
        }
        builder.add_links();
        builder.add_lines(marks, ink);
        let has_water = builder.add_fluids();
        if let Some(bounds) = floor_under
            && !has_plane
            && !has_water
            && world.render_settings.background.is_none()
            && world.render_settings.sky.is_none()
        {
            builder.add_floor(bounds);
        }
        builder.finish()
    }

    /// Describes only these volumes, in this order, whether they are hidden or not.
    pub fn of_volumes(world: &World, volumes: &[Handle]) -> Self {
        let mut builder = SceneBuilder::new(world);
        for &handle in volumes {
            builder.add_volume(handle, world.visible_shapes(handle));
        }
        builder.finish()
    }
}

/// Returns the radius of a sphere about the origin that holds all volumes of finite size, if there are any.
pub fn world_radius(world: &World) -> Option<f64> {
    let radii = world.volumes.iter().map(|(_, volume)| volume.position.norm() + volume.shape.bounding_radius);
    radii.filter(|radius| radius.is_finite()).reduce(f64::max)
}

struct SceneBuilder<'a> {
    world: &'a World,
    items: Vec<DrawItem>,
    textures: TextureCache,
    shutter: f64,
}

impl<'a> SceneBuilder<'a> {
    fn new(world: &'a World) -> Self {
        // Most volumes make one item, and there may be a floor.
        let capacity = world.volumes.ids.handles().size_hint().0 + 1;
        Self {
            world,
            items: Vec::with_capacity(capacity),
            textures: TextureCache::default(),
            shutter: world.view().lens.shutter,
        }
    }

    fn finish(self) -> Scene {
        Scene { items: self.items, lights: Lights::of(self.world) }
    }

    fn add_volume(&mut self, handle: Handle, parts: Vec<VisibleShape>) {
        let (has_several_parts, motion) =
            (parts.len() > 1, ItemMotion::of(self.world, handle, self.shutter).map(Box::new));
        for (index, part) in parts.into_iter().enumerate() {
            self.add_part(ItemId::Volume { handle, part: has_several_parts.then_some(index) }, part, motion.clone());
        }
    }

    fn add_part(&mut self, id: ItemId, part: VisibleShape, motion: Option<Box<ItemMotion>>) {
        let texture = self.textures.of_shape(self.world, &part);
        // The built-in patterns are only for shapes to which the script gave neither a colour, a texture nor a material.
        let is_plain = !part.is_colored && texture.is_none() && part.pbr == Pbr::default();
        let mut vertex_colors = Vec::new();
        let (geometry, shading) = match (part.deformed, &part.shape.kind) {
            (Some(DeformedShape { geometry, colors, radius }), _) => {
                vertex_colors = colors;
                match geometry {
                    DeformedGeometry::Surface(mesh) => {
                        let is_glossy = part.is_patch || part.shape.lattice().is_closed;
                        (ItemGeometry::Mesh(mesh), if is_glossy { Shading::Glossy } else { Shading::Matte })
                    }
                    DeformedGeometry::Medium { surface, is_sand, .. } => (
                        ItemGeometry::Mesh(surface.mesh().clone()),
                        if is_sand { Shading::Matte } else { Shading::Glossy },
                    ),
                    DeformedGeometry::Polylines(points, polylines) => {
                        (ItemGeometry::Rope { points, polylines, radius }, Shading::Glossy)
                    }
                    // Coloured particles are not lit, so that those made from an image look exactly like it.
                    DeformedGeometry::Points(particles) => {
                        let is_lit = vertex_colors.is_empty() && particles.blend == ParticleBlend::Over;
                        (
                            ItemGeometry::Particles(Box::new(particles)),
                            if is_lit { Shading::Glossy } else { Shading::Unlit },
                        )
                    }
                }
            }
            (None, &ShapeKind::Ball { radius }) => {
                (ItemGeometry::Ball { radius }, if is_plain { Shading::Banded } else { Shading::Glossy })
            }
            (None, ShapeKind::Plane) => (ItemGeometry::Plane, if is_plain { Shading::Grid } else { Shading::Matte }),
            (None, _) => (ItemGeometry::Mesh(part.shape.tessellation().clone()), Shading::Glossy),
        };
        let casts_shadow = match &geometry {
            ItemGeometry::Plane => false,
            ItemGeometry::Particles(particles) => particles.blend == ParticleBlend::Over,
            _ => true,
        };
        let material = Material { color: part.color, texture, shading, pbr: part.pbr, casts_shadow };
        self.items.push(DrawItem { id, geometry, pose: part.pose, material, motion, vertex_colors });
    }

    fn add_trail(&mut self, volume: Handle, points: Vec<Vec3>, color: Color) {
        let geometry = ItemGeometry::Line { points, width: LineWidth::Scaled(2.5), fades: true };
        let material = Material::new(color.faded(0.9), Shading::Unlit).without_shadow();
        self.items.push(DrawItem::new(ItemId::Trail(volume), geometry, material));
    }

    fn add_links(&mut self) {
        let world = self.world;
        for (handle, link) in world.links.iter().filter(|(_, link)| link.is_drawn(&world.settings)) {
            let geometry = ItemGeometry::Link(Box::new(LinkGeometry::of(world, link)));
            self.items.push(DrawItem::new(
                ItemId::Link(handle),
                geometry,
                Material::new(link.color(), Shading::Glossy),
            ));
        }
    }

    /// Lines are part of the scene because volumes can hide them. Arrows and text are painted on top of the frame.
    fn add_lines(&mut self, marks: &[Annotation], ink: Color) {
        for (index, annotation) in marks.iter().enumerate() {
            if let AnnotationShape::Line(ends) = annotation.shape {
                let width = annotation.size.map_or(LineWidth::Scaled(2.0), LineWidth::Pixels);
                let geometry = ItemGeometry::Line { points: ends.into(), width, fades: false };
                let material = Material::new(annotation.color.unwrap_or(ink), Shading::Unlit).without_shadow();
                self.items.push(DrawItem::new(ItemId::Annotation(index), geometry, material));
            }
        }
    }

    /// Adds the surface of each visible fluid, and returns whether there was any.
    fn add_fluids(&mut self) -> bool {
        let (world, count_before) = (self.world, self.items.len());
        for (handle, fluid) in world.fluids.iter().filter(|(_, fluid)| fluid.is_visible) {
            let id = ItemId::Fluid(handle);
            if let Some(image) = fluid.surface.and_then(|image| world.images.get(image)) {
                // Unless the fluid has a colour, the image that makes its waves is also its texture.
                let texture = self.textures.get(world, fluid.surface.filter(|_| fluid.color.is_none()));
                let color = fluid.color.unwrap_or(Color::grey(1.0).faded(0.75));
                let material = Material { texture, ..Material::new(color, Shading::Glossy).without_shadow() };
                self.items.push(DrawItem::new(id, ItemGeometry::Mesh(Arc::new(water::waves(fluid, image))), material));
            } else if let Some(surface) = fluid.plane() {
                let pose = PlacedShape::plane(surface.normal, surface.offset).pose;
                self.add_plane(id, pose, fluid.color(), Shading::Grid);
            }
        }
        self.items.len() > count_before
    }

    fn add_floor(&mut self, bounds: Aabb) {
        let level = bounds.min.y - 0.08 * bounds.radius();
        let pose = Pose { position: Vec3::y() * level, ..Pose::IDENTITY };
        self.add_plane(ItemId::Floor, pose, FLOOR_COLOR, Shading::ShadowCatcher);
    }

    fn add_plane(&mut self, id: ItemId, pose: Pose, color: Color, shading: Shading) {
        let material = Material::new(color, shading).without_shadow();
        self.items.push(DrawItem { pose, ..DrawItem::new(id, ItemGeometry::Plane, material) });
    }
}
