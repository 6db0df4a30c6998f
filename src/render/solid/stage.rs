//! Lists what is to be drawn in three dimensions, with the paint of each thing.

use super::super::camera::Camera;
use super::super::srgb::{linear, linear_levels};
use super::super::texture::{Texture, Textures};
use super::super::{Pen, link_stations};
use crate::canvas::Color;
use crate::geometry::{Form, Placed, Tessellation};
use crate::math::{Pose, Vec3, perpendiculars};
use crate::world::{Deformation, Deformed, Figure, Fluid, Link, LinkKind, Shot, Shown, World};
use std::f64::consts::TAU;
use std::sync::Arc;

const FLOOR_INK: Color = Color::hex(0x3a_4658);

pub enum Body {
    Ball {
        pose: Pose,
        radius: f64,
    },
    Triangles {
        pose: Pose,
        tessellation: Arc<Tessellation>,
    },
    Plane(Pose),
    Dots {
        points: Vec<Vec3>,
        radius: f64,
    },
    /// A ribbon that faces the camera and is shaded as if it were round. One that `fades` starts unseen.
    Strand {
        points: Vec<Vec3>,
        girth: Girth,
        fades: bool,
    },
}

#[derive(Clone, Copy)]
pub enum Girth {
    Radius(f64),
    Pixels(f64),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Finish {
    Glossy,
    /// With a lighter band, which shows a ball's spin.
    Banded,
    Matte,
    Unlit,
    /// Ruled in squares, and fading into the distance.
    Ruled,
    /// Only the rules and the shadows: a floor that is no part of the world.
    Ghost,
}

pub struct Thing {
    pub body: Body,
    /// In linear light.
    pub color: [f32; 3],
    pub alpha: f32,
    /// Empty, or one for each corner, point or dot, to multiply its colour and alpha by.
    pub tints: Vec<[f32; 4]>,
    has_faint_tints: bool,
    is_water: bool,
    pub texture: Option<Arc<Texture>>,
    pub finish: Finish,
}

impl Thing {
    fn new(body: Body, color: Color, finish: Finish) -> Self {
        Self {
            body,
            color: linear(color),
            alpha: color.opacity() as f32,
            tints: Vec::new(),
            has_faint_tints: false,
            is_water: false,
            texture: None,
            finish,
        }
    }

    pub fn is_translucent(&self) -> bool {
        self.alpha < 1.0
            || self.has_faint_tints
            || self.finish == Finish::Ghost
            || matches!(self.body, Body::Strand { fades: true, .. })
            || self.texture.as_ref().is_some_and(|texture| !texture.is_opaque)
    }

    pub fn casts_shadow(&self) -> bool {
        !self.is_water && !matches!(self.body, Body::Plane(_) | Body::Strand { girth: Girth::Pixels(_), .. })
    }

    /// The centre and the radius of a ball around it, if it casts a shadow.
    pub fn caster_bounds(&self) -> Option<(Vec3, f64)> {
        let around = |points: &mut dyn Iterator<Item = Vec3>| crate::geometry::Extent::of(points);
        match &self.body {
            _ if self.is_water => None,
            Body::Ball { pose, radius } => Some((pose.position, *radius)),
            Body::Triangles { pose, tessellation } => {
                let extent = around(&mut tessellation.corners.iter().map(|corner| corner.point));
                Some((pose.apply(extent.centre()), extent.radius()))
            }
            Body::Strand { points, girth: Girth::Radius(radius), .. } | Body::Dots { points, radius } => {
                let extent = around(&mut points.iter().copied());
                Some((extent.centre(), extent.radius() + radius))
            }
            Body::Strand { .. } | Body::Plane(_) => None,
        }
    }
}

pub fn things(world: &World, shot: &Shot, camera: &Camera, pen: &Pen) -> Vec<Thing> {
    let (mut list, mut textures) = (Vec::new(), Textures::default());
    for (handle, volume) in world.volumes.iter() {
        for shown in volume.shown(handle).into_iter().filter(|_| volume.is_visible()) {
            // Seen edge on without perspective, a plane is a line.
            let normal = shown.pose.rotation * Vec3::y();
            if shown.shape.is_plane() && camera.is_ortho && normal.dot(&camera.forward()).abs() < 1e-9 {
                let middle = camera.aim() - normal * normal.dot(&(camera.aim() - shown.pose.position));
                let points = [-50.0, 50.0]
                    .map(|side| middle + normal.cross(&camera.forward()) * (side * camera.height()))
                    .into();
                list.push(Thing::new(
                    Body::Strand { points, girth: Girth::Pixels(pen.pixels(2.0)), fades: false },
                    pen.ink,
                    Finish::Unlit,
                ));
            }
            match &shown.deformed {
                Some(deformed) => add_deformed(&mut list, &shown, deformed, textures.get(world, shown.texture)),
                None => list.push(solid(&shown, textures.get(world, shown.texture))),
            }
        }
        if volume.look.trail.len() > 1 {
            let points = volume.look.trail.iter().copied().collect();
            let body = Body::Strand { points, girth: Girth::Pixels(pen.pixels(2.5)), fades: true };
            list.push(Thing::new(body, volume.color(handle).faded(0.9), Finish::Unlit));
        }
    }
    for (_, link) in world.links.iter().filter(|(_, link)| link.is_drawn(&world.settings)) {
        add_link(&mut list, world, link, camera);
    }
    for mark in world.studio.marks() {
        if let Figure::Line(ends) = mark.figure {
            let girth = Girth::Pixels(pen.size_or(mark.size, 2.0));
            let body = Body::Strand { points: ends.into(), girth, fades: false };
            list.push(Thing::new(body, mark.color.unwrap_or(pen.ink), Finish::Unlit));
        }
    }
    let fluids = || world.fluids.iter().map(|entry| entry.1).filter(|fluid| fluid.is_visible);
    list.extend(fluids().filter_map(|fluid| water(world, fluid, &mut textures)));
    let has_plane =
        world.volumes.iter().any(|(_, volume)| volume.shape.is_plane()) || list.iter().any(|thing| thing.is_water);
    if !has_plane && shot.eye.is_none() && world.studio.backdrop.is_none() {
        let level = shot.home.low.y - 0.08 * shot.home.radius();
        list.push(Thing::new(
            Body::Plane(Pose { position: Vec3::y() * level, ..Pose::IDENTITY }),
            FLOOR_INK,
            Finish::Ghost,
        ));
    }
    list.retain(|thing| thing.alpha > 0.0);
    list
}

fn water(world: &World, fluid: &Fluid, textures: &mut Textures) -> Option<Thing> {
    let thing = match fluid.surface.and_then(|image| world.images.get(image)) {
        Some(image) => {
            let body = Body::Triangles {
                pose: Pose::IDENTITY,
                tessellation: Arc::new(super::super::water::waves(fluid, image)),
            };
            let texture = textures.get(world, fluid.surface.filter(|_| fluid.color.is_none()));
            Thing { texture, ..Thing::new(body, fluid.color.unwrap_or(Color::grey(1.0).faded(0.75)), Finish::Glossy) }
        }
        None => {
            let line = fluid.plane()?;
            Thing::new(Body::Plane(Placed::plane(line.normal, line.offset).pose), fluid.color(), Finish::Ruled)
        }
    };
    Some(Thing { is_water: true, ..thing })
}

fn solid(shown: &Shown, texture: Option<Arc<Texture>>) -> Thing {
    let (pose, is_plain) = (shown.pose, !shown.is_colored && texture.is_none());
    let (body, finish) = match shown.shape.form {
        Form::Ball { radius } => (Body::Ball { pose, radius }, if is_plain { Finish::Banded } else { Finish::Glossy }),
        Form::Plane => (Body::Plane(pose), if is_plain { Finish::Ruled } else { Finish::Matte }),
        _ => (Body::Triangles { pose, tessellation: shown.shape.tessellation().clone() }, Finish::Glossy),
    };
    Thing { texture, ..Thing::new(body, shown.color, finish) }
}

fn add_deformed(
    list: &mut Vec<Thing>,
    shown: &Shown,
    Deformed { figure, colors, radius }: &Deformed,
    texture: Option<Arc<Texture>>,
) {
    let (pose, radius) = (shown.pose, *radius);
    let painted = |body: Body, finish: Finish, tints: Vec<[f32; 4]>| {
        let color = if tints.is_empty() { shown.color } else { Color::grey(1.0) };
        let has_faint_tints = tints.iter().any(|tint| tint[3] < 1.0);
        Thing {
            tints: tints.into_iter().map(linear_levels).collect(),
            has_faint_tints,
            ..Thing::new(body, color, finish)
        }
    };
    match figure {
        Deformation::Surface(surface) => {
            let finish = if shown.shape.lattice().is_closed { Finish::Glossy } else { Finish::Matte };
            list.push(Thing {
                texture,
                ..painted(Body::Triangles { pose, tessellation: surface.clone() }, finish, colors.clone())
            });
        }
        Deformation::Strands(points, runs) => list.extend(runs.iter().map(|run| {
            let body = Body::Strand {
                points: run.iter().map(|&at| pose.apply(points[at])).collect(),
                girth: Girth::Radius(radius),
                fades: false,
            };
            painted(body, Finish::Glossy, run.iter().filter_map(|&at| colors.get(at).copied()).collect())
        })),
        // Particles with colours of their own keep them exactly, so that those of an image look like it.
        Deformation::Dots(points) => {
            let body = Body::Dots { points: points.iter().map(|&point| pose.apply(point)).collect(), radius };
            list.push(painted(body, if colors.is_empty() { Finish::Glossy } else { Finish::Unlit }, colors.clone()));
        }
    }
}

fn add_link(list: &mut Vec<Thing>, world: &World, link: &Link, camera: &Camera) {
    let (stations, size) = link_stations(world, link, camera);
    let ends = link.ends.map(|end| end.position(world));
    let (points, radius) = match link.kind {
        LinkKind::Spring(_) if size * camera.scale_at(ends[0]) > 3.0 => (helix(ends, 0.55 * size), 0.08 * size),
        _ => (stations, 0.07 * size),
    };
    let strand = Body::Strand { points, girth: Girth::Radius(radius), fades: false };
    list.push(Thing::new(strand, link.color(), Finish::Glossy));
    for (end, position) in link.ends.iter().zip(ends) {
        if end.volume.is_none() {
            let knob = Body::Ball { pose: Pose { position, ..Pose::IDENTITY }, radius: 0.22 * size };
            list.push(Thing::new(knob, link.color(), Finish::Glossy));
        }
    }
}

/// A coil between two short leads.
fn helix([from, to]: [Vec3; 2], radius: f64) -> Vec<Vec3> {
    const TURNS: usize = 10;
    const STEPS: usize = 14 * TURNS;
    let [right, up] = perpendiculars((to - from).try_normalize(0.0).unwrap_or(Vec3::y()));
    let coil = (0..=STEPS).map(|step| {
        let part = step as f64 / STEPS as f64;
        let (sin, cos) = libm::sincos(TAU * TURNS as f64 * part);
        from.lerp(&to, 0.08 + 0.84 * part) + (right * cos + up * sin) * radius * (40.0 * part.min(1.0 - part)).min(1.0)
    });
    [from].into_iter().chain(coil).chain([to]).collect()
}
