//! Draws a flat scene as a textbook would: outlined shapes on graph paper.

use super::camera::Camera;
use super::sketch::{Anchor, Sketch, circle, path_through};
use super::texture::{Texture, Textures};
use super::ticks::Ticks;
use super::{Pen, link_stations};
use crate::canvas::{Color, Point};
use crate::geometry::{Extent, Form};
use crate::math::Vec3;
use crate::world::{Deformation, Deformed, Fluid, Link, LinkKind, Shown, World};
use std::sync::Arc;
use tiny_skia::{ColorU8, Path, Pixmap, Transform};

pub struct Figure<'a> {
    pub camera: &'a Camera,
    pub pen: &'a Pen,
    pub sketch: &'a mut Sketch,
}

impl Figure<'_> {
    fn at(&self, point: Vec3) -> Point {
        self.camera.pixel_of(self.camera.local(point))
    }

    /// Pixels per metre.
    fn scale(&self) -> f64 {
        self.camera.focal / self.camera.unit
    }

    pub fn draw(&mut self, world: &World) {
        let has_paper = world.studio.backdrop.is_none() && self.pen.has_room_for_captions();
        if has_paper {
            self.rule_paper();
        }
        let visible = world.volumes.iter().filter(|(_, volume)| volume.is_visible());
        let mut shapes: Vec<Shown> = visible.flat_map(|(handle, volume)| volume.shown(handle)).collect();
        let depth =
            |shown: &Shown| if shown.shape.is_plane() { f64::NEG_INFINITY } else { shown.pose.position.z + 0.0 };
        shapes.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
        let (planes, others) = shapes.split_at(shapes.partition_point(|shown| shown.shape.is_plane()));
        planes.iter().for_each(|plane| self.plane(plane));
        for (handle, volume) in world.volumes.iter() {
            self.trail(
                &volume.look.trail.iter().map(|&point| self.at(point)).collect::<Vec<_>>(),
                volume.color(handle),
            );
        }
        let links = || world.links.iter().map(|entry| entry.1).filter(|link| link.is_drawn(&world.settings));
        links().for_each(|link| self.link(world, link));
        let mut textures = Textures::default();
        others.iter().for_each(|shown| self.shape(shown, textures.get(world, shown.texture)));
        links().for_each(|link| self.pins(world, link));
        world.fluids.iter().filter(|(_, fluid)| fluid.is_visible).for_each(|(_, fluid)| _ = self.water(world, fluid));
        if has_paper {
            self.number_paper();
        }
    }

    fn ticks(&self) -> [Ticks; 2] {
        let [low, high] = [-1.0, 1.0].map(|side| self.camera.aim().xy() + self.camera.centre() * (side / self.scale()));
        [0, 1].map(|axis| Ticks::every(self.pen.pixels(90.0).max(50.0) / self.scale(), [low[axis], high[axis]]))
    }

    fn rule_paper(&mut self) {
        let corner = 2.0 * self.camera.centre();
        for (axis, ticks) in self.ticks().into_iter().enumerate() {
            for value in ticks.values() {
                let (mut from, mut to) = (Point::zeros(), corner);
                from[axis] = self.at(Vec3::repeat(value))[axis].floor() + 0.5;
                to[axis] = from[axis];
                self.sketch.line([from, to], 1.0, self.pen.ink.faded(if value == 0.0 { 0.25 } else { 0.08 }));
            }
        }
    }

    fn number_paper(&mut self) {
        let ([across, up], corner, size) = (self.ticks(), 2.0 * self.camera.centre(), self.pen.lettering(13.0));
        let color = self.pen.ink.faded(0.65);
        for value in across.values() {
            let at = Point::new(self.at(Vec3::repeat(value)).x, corner.y - 0.4 * size);
            if at.x > 4.0 * size && at.x < corner.x - 3.0 * size {
                self.sketch.text(&across.label(value), at, Anchor::BOTTOM, size, color);
            }
        }
        for value in up.values() {
            let at = Point::new(0.6 * size, self.at(Vec3::repeat(value)).y);
            if at.y > size && at.y < corner.y - 2.5 * size {
                self.sketch.text(&up.label(value), at, Anchor::LEFT, size, color);
            }
        }
        self.sketch.text("m", Point::new(0.6 * size, corner.y - 0.4 * size), Anchor::BOTTOM_LEFT, size, color);
    }

    /// A line with hatching on its solid side.
    fn plane(&mut self, plane: &Shown) {
        let normal = plane.pose.rotation * Vec3::y();
        let Some(inward) = Point::new(-normal.x, normal.y).try_normalize(1e-9) else { return };
        let (along, origin, reach) =
            (Point::new(-inward.y, inward.x), self.at(plane.pose.position), self.camera.centre().norm());
        let (spacing, depth) = (self.pen.pixels(12.0).max(5.0), (self.camera.centre() - origin).dot(&inward));
        let middle = origin + along * (((self.camera.centre() - origin).dot(&along) / spacing).round() * spacing);
        let ends = [-1.1, 1.1].map(|side| middle + along * (side * reach));
        let far = inward * (depth.max(0.0) + reach);
        self.sketch.fill(path_through([[ends[0], ends[1], ends[1] + far, ends[0] + far, ends[0]]]), plane.color);
        let count = (reach / spacing) as i64 + 2;
        let marks = (-count..=count)
            .map(|mark| middle + along * (mark as f64 * spacing))
            .map(|at| [at, at + (inward + along) * spacing]);
        let ink = self.outline_color(plane.color);
        self.sketch.stroke(path_through(marks).as_ref(), self.pen.pixels(1.0), ink.faded(0.6));
        self.sketch.line(ends, self.pen.pixels(2.0), ink);
    }

    /// A wash over what is under its surface. Waves are cut along z = 0.
    fn water(&mut self, world: &World, fluid: &Fluid) -> Option<()> {
        let (aim, reach) = (self.camera.aim(), 2.0 * self.camera.centre().norm() / self.scale());
        let (surface, normal): (Vec<Vec3>, Vec3) = match fluid.surface.and_then(|image| world.images.get(image)) {
            Some(image) => (
                (0..=256)
                    .map(|step| super::water::surface_point(fluid, image, [f64::from(step) / 256.0, 0.5]))
                    .collect(),
                Vec3::y(),
            ),
            None => {
                let line = fluid.plane()?;
                let normal = line.normal.xy().try_normalize(1e-9)?.push(0.0);
                let middle = aim - normal * (line.height_of(aim.xy().push(0.0)) / line.normal.xy().norm());
                ([-reach, reach].map(|side| middle + normal.cross(&Vec3::z()) * side).into(), normal)
            }
        };
        let (first, last) = (surface[0], surface[surface.len() - 1]);
        let down = normal * -(reach + (first - aim).dot(&normal).max(0.0));
        let outline: Vec<Point> =
            surface.iter().chain(&[last + down, first + down, first]).map(|&point| self.at(point)).collect();
        let color = fluid.color();
        self.sketch.line(outline[..surface.len()].iter().copied(), self.pen.pixels(2.0), color);
        self.sketch.fill(path_through([outline]), color.faded(0.4));
        Some(())
    }

    fn outline_color(&self, fill: Color) -> Color {
        fill.towards(super::INK, 0.65)
    }

    /// In a few stretches, each fainter than the next.
    fn trail(&mut self, points: &[Point], color: Color) {
        const STRETCHES: usize = 12;
        let Some(steps) = points.len().checked_sub(1) else { return };
        for stretch in 0..STRETCHES {
            let (from, to) = (steps * stretch / STRETCHES, steps * (stretch + 1) / STRETCHES);
            let strength = (2.0 * (stretch + 1) as f64 / STRETCHES as f64).min(1.0);
            if from < to {
                self.sketch.line(points[from..=to].iter().copied(), self.pen.pixels(2.0), color.faded(strength));
            }
        }
    }

    fn shape(&mut self, shown: &Shown, texture: Option<Arc<Texture>>) {
        if let Some(deformed) = &shown.deformed {
            return self.deformed(shown, deformed, texture);
        }
        let (pose, ink) = (shown.pose, self.outline_color(shown.color));
        let width = self.pen.pixels(1.6).min(0.25 * shown.shape.reach * self.scale());
        let placed =
            |points: &mut dyn Iterator<Item = Vec3>| points.map(|point| self.at(pose.apply(point))).collect::<Vec<_>>();
        let closed = |points: Vec<Point>| path_through([points.iter().chain(points.first()).copied()]);
        let is_upright = (pose.rotation * Vec3::z()).z.abs() > 1.0 - 1e-9;
        let corners = || placed(&mut shown.shape.tessellation().corners.iter().map(|corner| corner.point));
        let path = match &shown.shape.form {
            Form::Ball { radius } => circle(self.at(pose.position), radius * self.scale()),
            Form::Disc { radius } if is_upright => circle(self.at(pose.position), radius * self.scale()),
            Form::Polygon(outline) => closed(placed(&mut outline.points.iter().copied())),
            Form::Chain(outline) => {
                let path = path_through(outline.edges().map(|ends| ends.map(|end| self.at(pose.apply(end)))));
                return self.sketch.stroke(
                    path.as_ref(),
                    self.pen.pixels(2.5),
                    if shown.is_colored { shown.color } else { ink },
                );
            }
            Form::Mesh(_) | Form::Torus { .. } => {
                let (corners, triangles) = (corners(), &shown.shape.tessellation().triangles);
                return self.paint(union(&corners, triangles), shown, texture);
            }
            _ => closed(convex_outline(&corners())),
        };
        self.paint(path.clone(), shown, texture);
        self.sketch.stroke(path.as_ref(), width, ink);
        if let (Form::Ball { radius } | Form::Disc { radius }, false, None) =
            (&shown.shape.form, shown.is_colored, shown.texture)
        {
            let spoke = [0.35, 1.0].map(|part| self.at(pose.apply(Vec3::x() * *radius * part)));
            self.sketch.line(spoke, 0.7 * width, ink.faded(0.7));
        }
    }

    /// A surface shows its edges, so that one can see how it gives.
    fn deformed(
        &mut self,
        shown: &Shown,
        Deformed { figure, colors, radius }: &Deformed,
        texture: Option<Arc<Texture>>,
    ) {
        let color = |index: usize| colors.get(index).map_or(shown.color, |levels| Color::rgba(levels.map(f64::from)));
        let placed = |points: &mut dyn Iterator<Item = Vec3>| {
            points.map(|point| self.at(shown.pose.apply(point))).collect::<Vec<_>>()
        };
        let radius = (radius * self.scale()).max(0.6);
        match figure {
            Deformation::Dots(points) => placed(&mut points.iter().copied())
                .into_iter()
                .enumerate()
                .for_each(|(index, at)| self.sketch.fill(circle(at, radius), color(index))),
            Deformation::Strands(points, runs) => {
                let points = placed(&mut points.iter().copied());
                for pair in runs.iter().flat_map(|run| run.windows(2)) {
                    self.sketch.line(
                        [points[pair[0]], points[pair[1]]],
                        (2.0 * radius).max(self.pen.pixels(2.0)),
                        color(pair[0]),
                    );
                }
            }
            Deformation::Surface(surface) => {
                let corners = placed(&mut surface.corners.iter().map(|corner| corner.point));
                if colors.is_empty() {
                    self.paint(union(&corners, &surface.triangles), shown, texture);
                }
                for triangle in surface.triangles.iter().filter(|_| !colors.is_empty()) {
                    self.sketch.fill(union(&corners, &[*triangle]), color(triangle[0] as usize));
                }
                self.sketch.stroke(
                    union(&corners, &surface.triangles).as_ref(),
                    self.pen.pixels(0.8),
                    self.outline_color(shown.color).faded(0.35),
                );
            }
        }
    }

    /// A texture is stretched over the box around the shape's own x and y.
    fn paint(&mut self, path: Option<Path>, shown: &Shown, texture: Option<Arc<Texture>>) {
        let Some(texture) = texture else { return self.sketch.fill(path, shown.color) };
        let Extent { low, high } = Extent::of(shown.shape.tessellation().corners.iter().map(|corner| corner.point));
        let [origin, right, down] = [[low.x, high.y], [high.x, high.y], [low.x, low.y]]
            .map(|[x, y]| self.at(shown.pose.apply(Vec3::new(x, y, 0.0))));
        let level = texture.level_for([right, down].map(|end| (1.0 / (end - origin).norm()) as f32));
        let Some(mut picture) = Pixmap::new(level.width(), level.height()) else { return };
        let tint = shown.color.rgb;
        for (texel, pixel) in picture.pixels_mut().iter_mut().zip(level.pixels()) {
            let [r, g, b] = [0, 1, 2].map(|channel| (f64::from(pixel[channel]) * tint[channel]) as u8);
            *texel = ColorU8::from_rgba(r, g, b, pixel[3]).premultiply();
        }
        let (x, y) = (
            ((right - origin) / f64::from(level.width())).cast::<f32>(),
            ((down - origin) / f64::from(level.height())).cast::<f32>(),
        );
        let place = Transform::from_row(x.x, x.y, y.x, y.y, origin.x as f32, origin.y as f32);
        self.sketch.fill_with(path, Arc::new(picture), place, shown.color.opacity());
    }

    fn link(&mut self, world: &World, link: &Link) {
        const BENDS: usize = 16;
        let (stations, size) = link_stations(world, link, self.camera);
        let mut points: Vec<Point> = stations.into_iter().map(|point| self.at(point)).collect();
        if let (LinkKind::Spring(_), &[from, to]) = (&link.kind, &points[..]) {
            let side = Point::new(from.y - to.y, to.x - from.x).try_normalize(0.0).unwrap_or_default()
                * (0.5 * size * self.scale());
            let along = |part: f64| from.lerp(&to, 0.15 + 0.7 * part);
            let bends = (0..BENDS)
                .map(|bend| along((bend as f64 + 0.5) / BENDS as f64) + if bend % 2 == 0 { side } else { -side });
            points = [from, along(0.0)].into_iter().chain(bends).chain([along(1.0), to]).collect();
        }
        self.sketch.line(points, self.pen.pixels(2.0).min(0.3 * size * self.scale()), link.color());
    }

    /// A ring at each joint, and at each end that is fixed in the world.
    fn pins(&mut self, world: &World, link: &Link) {
        let is_joint = matches!(link.kind, LinkKind::Anc(_) | LinkKind::Attach);
        let radius = self.pen.pixels(4.5).min(0.45 * link_stations(world, link, self.camera).1 * self.scale());
        for end in link.ends.iter().filter(|end| is_joint || end.volume.is_none()) {
            let ring = circle(self.at(end.position(world)), radius);
            self.sketch.fill(ring.clone(), Color::grey(1.0));
            self.sketch.stroke(ring.as_ref(), 0.4 * radius, link.color());
        }
    }
}

/// All turned the same way, so that they fill as one.
fn union(corners: &[Point], triangles: &[[u32; 3]]) -> Option<Path> {
    let placed = triangles.iter().map(|triangle| triangle.map(|corner| corners[corner as usize]));
    path_through(placed.map(|[a, b, c]| if (b - a).perp(&(c - a)) > 0.0 { [a, b, c, a] } else { [a, c, b, a] }))
}

/// By Andrew's monotone chain.
fn convex_outline(points: &[Point]) -> Vec<Point> {
    let mut sorted = points.to_vec();
    sorted.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let half = |points: &mut dyn Iterator<Item = &Point>| {
        let mut chain: Vec<Point> = Vec::new();
        for &point in points {
            while matches!(chain[..], [.., a, b] if (b - a).perp(&(point - a)) <= 0.0) {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        chain
    };
    [half(&mut sorted.iter()), half(&mut sorted.iter().rev())].concat()
}
