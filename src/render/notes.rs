//! What is drawn on top of a scene: marks, labels, and the overlay of speeds and forces.

use super::camera::Camera;
use super::sketch::{Anchor, Sketch, circle};
use super::{Pen, font};
use crate::canvas::{Color, Point};
use crate::frame::Sim;
use crate::math::{Vec3, capped};
use crate::world::{Align, Figure, Mark, Spot, World};

const SPEED: Color = Color::hex(0x15_65d8);
const FORCE: Color = Color::hex(0xd6_2839);
const CONTACT: Color = Color::hex(0xe8_8a00);
const LINK: Color = Color::hex(0x12_9a5c);

/// `project` takes a point of the world to the frame. In three dimensions lines are things, and not drawn here.
pub fn marks(marks: &[Mark], project: impl Fn(Vec3) -> Option<Point>, has_lines: bool, pen: &Pen, sketch: &mut Sketch) {
    for Mark { figure, color, size } in marks {
        let both = |[from, to]: [Vec3; 2]| project(from).zip(project(to));
        match figure {
            Figure::Line(ends) => {
                if let Some((from, to)) = both(*ends).filter(|_| has_lines) {
                    sketch.line([from, to], pen.size_or(*size, 2.0), color.unwrap_or(pen.ink));
                }
            }
            Figure::Arrow { ends, label } => {
                let (Some((from, to)), color) = (both(*ends), color.unwrap_or(pen.ink)) else { continue };
                sketch.arrow(from, to, pen.size_or(*size, 3.0), color);
                if let Some((label, along)) = label.as_ref().zip((to - from).try_normalize(0.5)) {
                    let anchor = Anchor(0.5 - 0.5 * along.x, 0.5 - 0.5 * along.y);
                    sketch.caption(label, to + along * pen.pixels(5.0), anchor, pen.lettering(18.0), color);
                }
            }
            Figure::Text { text, spot, align } => {
                let (at, Anchor(across, down)) = match *spot {
                    Spot::Frame(at) => (Some(Point::from(at) * pen.zoom), Anchor::TOP_LEFT),
                    Spot::World(point) => (project(point), Anchor::MIDDLE),
                };
                let across = match align {
                    None => across,
                    Some(Align::Left) => 0.0,
                    Some(Align::Center) => 0.5,
                    Some(Align::Right) => 1.0,
                };
                let size = size.map_or(pen.lettering(22.0), |size| size * pen.zoom);
                at.into_iter()
                    .for_each(|at| sketch.caption(text, at, Anchor(across, down), size, color.unwrap_or(pen.ink)));
            }
        }
    }
}

/// A label stands on its volume if that is large enough, and else above it.
pub fn labels(world: &World, camera: &Camera, pen: &Pen, sketch: &mut Sketch) {
    let size = pen.lettering(18.0);
    for (handle, volume) in world.volumes.iter().filter(|(_, volume)| volume.is_visible()) {
        let Some((label, middle)) =
            volume.look.label.as_ref().and_then(|label| Some((label, camera.project(volume.position)?)))
        else {
            continue;
        };
        let room = volume.shape.size * camera.scale_at(volume.position);
        if libm::hypot(font::width(label, size), size) < 1.9 * room {
            let color = if volume.color(handle).is_dark() { Color::grey(1.0) } else { super::INK };
            sketch.text(label, middle, Anchor::MIDDLE, size, color);
        } else if room > 1.2 * size {
            sketch.caption(label, middle, Anchor::MIDDLE, size, pen.ink);
        } else {
            let corners = volume.extent().corners();
            let top =
                corners.into_iter().filter_map(|corner| camera.project(corner)).fold(middle.y, |top, at| top.min(at.y));
            sketch.caption(label, Point::new(middle.x, top - pen.pixels(3.0)), Anchor::BOTTOM, size, pen.ink);
        }
    }
}

/// All speeds share one scale, and all forces another, on which the heaviest volume's weight is a sixth of the frame.
pub fn overlay(Sim { world, collisions, .. }: &Sim, camera: &Camera, pen: &Pen, sketch: &mut Sketch) {
    let (dt, gravity, height) = (world.settings.dt(), world.settings.gravity, camera.height());
    let movers = || world.volumes.iter().map(|entry| entry.1).filter(|volume| volume.is_dynamic());
    // The time in which gravity would give a speed of a sixth of the frame in that time.
    let span = if gravity == Vec3::zeros() { 30.0 * dt } else { (height / (6.0 * gravity.norm())).sqrt() };
    let per_newton = span * span / movers().map(|volume| volume.mass()).fold(0.0, f64::max);
    let arrow = |sketch: &mut Sketch, from: Vec3, along: Vec3, color: Color| {
        if let Some((from, to)) = camera.project(from).zip(camera.project(from + capped(along, Some(0.45 * height)))) {
            sketch.arrow(from, to, pen.pixels(2.5), color);
        }
    };
    let dot = |sketch: &mut Sketch, at: Vec3, color: Color| {
        sketch.fill(camera.project(at).and_then(|at| circle(at, pen.pixels(3.5))), color);
    };
    for (_, link) in world.links.iter().filter(|(_, link)| link.acts(&world.settings)) {
        let ends: Vec<Vec3> = link.all_ends().iter().map(|end| end.position(world)).collect();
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
    for volume in movers() {
        for force in [gravity * volume.mass(), volume.applied_force] {
            arrow(sketch, volume.position, force * per_newton, FORCE);
        }
        arrow(sketch, volume.position, volume.speed * (0.6 * span), SPEED);
    }
    if pen.has_room_for_captions() {
        let (size, corner) = (pen.lettering(15.0), 2.0 * camera.centre());
        for (row, (name, color)) in
            [("link", LINK), ("contact", CONTACT), ("force", FORCE), ("speed", SPEED)].into_iter().enumerate()
        {
            sketch.caption(
                name,
                corner - Point::new(size, size * (3.0 + 1.4 * row as f64)),
                Anchor::RIGHT,
                size,
                color,
            );
        }
    }
}
