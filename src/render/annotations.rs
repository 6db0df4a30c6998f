//! What is painted on top of a scene. [`marks`] draws the script's lines, arrows and text, [`labels`] draws the labels
//! of volumes, and [`overlay`] draws velocities, forces, contacts and links.

use super::camera::Camera;
use super::font;
use super::pen::{INK, Pen};
use super::sketch::{Sketch, TextAnchor, circle, text_path};
use crate::base::math::{Vec3, clamp_length};
use crate::canvas::{Color, PixelPoint};
use crate::frame::Sim;
use crate::world::{Align, Annotation, AnnotationShape, TextPosition, World};

const VELOCITY: Color = Color::hex(0x15_65d8);
const FORCE: Color = Color::hex(0xd6_2839);
const CONTACT: Color = Color::hex(0xe8_8a00);
const LINK: Color = Color::hex(0x12_9a5c);

/// `project` maps a point of the world to a pixel. `has_lines` is false for a solid scene, whose lines are draw items
/// so that volumes can hide them.
pub fn marks(
    marks: &[Annotation],
    project: impl Fn(Vec3) -> Option<PixelPoint>,
    has_lines: bool,
    pen: &Pen,
    sketch: &mut Sketch,
) {
    for Annotation { shape: figure, color, size } in marks {
        let both = |[from, to]: [Vec3; 2]| project(from).zip(project(to));
        match figure {
            AnnotationShape::Line(ends) => {
                if let Some((from, to)) = both(*ends).filter(|_| has_lines) {
                    sketch.line([from, to], pen.size_or(*size, 2.0), color.unwrap_or(pen.ink));
                }
            }
            AnnotationShape::Arrow { ends, label } => {
                let (Some((from, to)), color) = (both(*ends), color.unwrap_or(pen.ink)) else { continue };
                sketch.arrow(from, to, pen.size_or(*size, 3.0), color);
                if let Some((label, along)) = label.as_ref().zip((to - from).try_normalize(0.5)) {
                    let anchor = TextAnchor(0.5 - 0.5 * along.x, 0.5 - 0.5 * along.y);
                    sketch.caption(label, to + along * pen.pixels(5.0), anchor, pen.font_size(18.0), color);
                }
            }
            AnnotationShape::Text { text, position: spot, align, font, has_halo } => {
                let (at, TextAnchor(across, down)) = match *spot {
                    TextPosition::Frame(at) => (Some(PixelPoint::from(at) * pen.zoom), TextAnchor::TOP_LEFT),
                    TextPosition::World(point) => (project(point), TextAnchor::MIDDLE),
                };
                let across = match align {
                    None => across,
                    Some(Align::Left) => 0.0,
                    Some(Align::Center) => 0.5,
                    Some(Align::Right) => 1.0,
                };
                let size = size.map_or(pen.font_size(22.0), |size| size * pen.zoom);
                let path = at.and_then(|at| text_path(text, font.as_ref(), at, TextAnchor(across, down), size));
                if *has_halo {
                    sketch.fill_with_halo(path, size, color.unwrap_or(pen.ink));
                } else {
                    sketch.fill(path, color.unwrap_or(pen.ink));
                }
            }
        }
    }
}

/// Draws each label on its volume if the volume is large enough on the screen, and otherwise above it.
pub fn labels(world: &World, camera: &Camera, pen: &Pen, sketch: &mut Sketch) {
    let size = pen.font_size(18.0);
    for (handle, volume) in world.volumes.iter().filter(|(_, volume)| volume.is_visible()) {
        let Some((label, middle)) =
            volume.appearance.label.as_ref().and_then(|label| Some((label, camera.project(volume.position)?)))
        else {
            continue;
        };
        let screen_size = volume.shape.size * camera.scale_at(volume.position);
        if libm::hypot(font::width(label, size), size) < 1.9 * screen_size {
            let color = if volume.color(handle).is_dark() { Color::grey(1.0) } else { INK };
            sketch.text(label, middle, TextAnchor::MIDDLE, size, color);
        } else if screen_size > 1.2 * size {
            sketch.caption(label, middle, TextAnchor::MIDDLE, size, pen.ink);
        } else {
            let corners = volume.aabb().corners();
            let top =
                corners.into_iter().filter_map(|corner| camera.project(corner)).fold(middle.y, |top, at| top.min(at.y));
            sketch.caption(label, PixelPoint::new(middle.x, top - pen.pixels(3.0)), TextAnchor::BOTTOM, size, pen.ink);
        }
    }
}

/// Draws arrows for velocities and forces. All velocities share one scale. All forces share another, on which the
/// weight of the heaviest volume is a sixth of the frame's height.
pub fn overlay(Sim { world, collisions, .. }: &Sim, camera: &Camera, pen: &Pen, sketch: &mut Sketch) {
    let (dt, gravity, height) = (world.settings.dt(), world.settings.gravity, camera.height());
    let dynamic_volumes = || world.volumes.iter().filter(|(_, volume)| volume.is_dynamic());
    // The time scale t satisfies g·t² = height / 6. A force F is drawn F·t²/m long, where m is the largest mass.
    let span = if gravity == Vec3::zeros() { 30.0 * dt } else { (height / (6.0 * gravity.norm())).sqrt() };
    let per_newton = span * span / dynamic_volumes().map(|(_, volume)| volume.mass()).fold(0.0, f64::max);
    let arrow = |sketch: &mut Sketch, from: Vec3, along: Vec3, color: Color| {
        if let Some((from, to)) =
            camera.project(from).zip(camera.project(from + clamp_length(along, Some(0.45 * height))))
        {
            sketch.arrow(from, to, pen.pixels(2.5), color);
        }
    };
    let dot = |sketch: &mut Sketch, at: Vec3, color: Color| {
        sketch.fill(camera.project(at).and_then(|at| circle(at, pen.pixels(3.5))), color);
    };
    for (_, link) in world.links.iter().filter(|(_, link)| link.is_enabled(&world.settings)) {
        let ends: Vec<Vec3> = link.all_anchors().iter().map(|end| end.position(world)).collect();
        sketch.line(ends.iter().filter_map(|&end| camera.project(end)), pen.pixels(2.0), LINK);
        ends.into_iter().for_each(|end| dot(sketch, end, LINK));
    }
    for contact in collisions.contacts(world, None) {
        dot(sketch, contact.point, CONTACT);
        for (volume, side) in contact.volumes.into_iter().zip([-1.0, 1.0]) {
            if world.volumes[volume].is_dynamic() {
                arrow(sketch, contact.point, contact.normal * (side * contact.impulse / dt * per_newton), CONTACT);
            }
        }
    }
    for (handle, volume) in dynamic_volumes() {
        for force in [gravity * volume.mass(), world.components.loads.get_or_default(handle).applied_force] {
            arrow(sketch, volume.position, force * per_newton, FORCE);
        }
        arrow(sketch, volume.position, volume.velocity * (0.6 * span), VELOCITY);
    }
    if pen.has_room_for_captions() {
        let (size, corner) = (pen.font_size(15.0), 2.0 * camera.center());
        for (row, (name, color)) in
            [("link", LINK), ("contact", CONTACT), ("force", FORCE), ("speed", VELOCITY)].into_iter().enumerate()
        {
            sketch.caption(
                name,
                corner - PixelPoint::new(size, size * (3.0 + 1.4 * row as f64)),
                TextAnchor::RIGHT,
                size,
                color,
            );
        }
    }
}
