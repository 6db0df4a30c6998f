//! Draws a flat scene as a textbook would: outlined shapes on graph paper. The entry is [`draw`].
//!
//! A figure needs the exact outlines of discs and polygons, so it reads the world's shapes and not a scene's meshes.

mod lines;
mod medium;
mod paper;
mod regions;
mod renderer;
mod shapes;

use super::camera::Camera;
use super::frame::Frame;
use super::pen::Pen;
use super::scene::LinkGeometry;
use super::scene::texture::TextureCache;
use super::sketch::Sketch;
use super::splat::{SplatSet, Splats, splat_radius};
use crate::world::{DeformedGeometry, DeformedShape, ParticleSet, VisibleShape, World};
use renderer::FigureRenderer;

/// Draws from back to front: the graph paper, planes, trails, links, shapes in order of z, pins, and water.
///
/// Particles that are splatted go straight into `frame`, after all that `sketch` holds by then.
pub fn draw(world: &World, camera: &Camera, pen: &Pen, frame: &mut Frame, sketch: &mut Sketch) {
    let mut figure = FigureRenderer { camera, pen, sketch };
    let has_grid = world.render_settings.background.is_none() && pen.has_room_for_captions();
    if has_grid {
        figure.draw_grid();
    }
    let visible = world.volumes.iter().filter(|(_, volume)| volume.is_visible());
    let mut shapes: Vec<VisibleShape> = visible.flat_map(|(handle, _)| world.visible_shapes(handle)).collect();
    let depth =
        |part: &VisibleShape| if part.shape.is_plane() { f64::NEG_INFINITY } else { part.pose.position.z + 0.0 };
    shapes.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
    let (planes, others) = shapes.split_at(shapes.partition_point(|part| part.shape.is_plane()));
    planes.iter().for_each(|plane| figure.plane(plane));
    for (handle, trail) in world.components.trails.iter() {
        let points: Vec<_> = trail.points.iter().map(|&point| figure.to_pixel(point)).collect();
        figure.trail(&points, world.volumes[handle].color(handle));
    }
    let drawn_links = world.links.iter().filter(|(_, link)| link.is_drawn(&world.settings));
    let links: Vec<_> = drawn_links.map(|(_, link)| (LinkGeometry::of(world, link), link.color())).collect();
    links.iter().for_each(|(link, color)| figure.link(link, *color));
    let mut textures = TextureCache::default();
    for run in others.chunk_by(|a, b| splatted(a).is_some() == splatted(b).is_some()) {
        let sets = run.iter().filter_map(|part| {
            splatted(part)
                .map(|(particles, colors)| SplatSet::new(particles, part.pose, part.color, colors, camera, pen))
        });
        let sets: Vec<_> = sets.collect();
        if sets.is_empty() {
            run.iter().for_each(|part| figure.shape(part, textures.of_shape(world, part)));
        } else {
            std::mem::take(figure.sketch).composite_over(frame);
            Splats::new(sets).draw(frame);
        }
    }
    links.iter().for_each(|(link, color)| figure.pins(link, *color));
    world.fluids.iter().filter(|(_, fluid)| fluid.is_visible).for_each(|(_, fluid)| _ = figure.water(world, fluid));
    if has_grid {
        figure.draw_axis_labels();
    }
}

/// Returns the particles of a shape and their colours, if they are to be splatted.
fn splatted<'a>(part: &'a VisibleShape) -> Option<(&'a ParticleSet, &'a [[f32; 4]])> {
    match &part.deformed {
        Some(DeformedShape { geometry: DeformedGeometry::Points(particles), colors, .. }) => {
            splat_radius(particles).map(|_| (particles, &colors[..]))
        }
        _ => None,
    }
}
