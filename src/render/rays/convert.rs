//! Turns the items of a scene into instances, for one view. The entry is [`instances`].

use super::super::camera::Camera;
use super::super::pen::Pen;
use super::super::scene::{DrawItem, ItemGeometry, ItemId, ItemMotion, Scene, Shading};
use super::super::srgb::{linear, linear_levels};
use super::float3::{Basis, Float3};
use super::instance::{Instance, Placement, RayKind, RigidMotion, Shape};
use super::material::{Body, Pattern, Role, TracedMaterial};
use super::primitives::{Capsules, MovingPoints, Spheres, Triangles};
use super::space::Space;
use crate::base::math::{Pose, Quat, Vec3, rotation_between};
use crate::geometry::Tessellation;
use crate::world::{ParticleBlend, Pbr};
use std::collections::BTreeMap;
use std::sync::Arc;

const WATER_INDEX: f32 = 1.333;
const WATER_ROUGHNESS: f32 = 0.05;
/// Water of an opaque colour diffuses this part of the light that enters it, and a translucent one less.
const WATER_TURBIDITY: f32 = 0.8;

struct Converter<'a> {
    camera: &'a Camera,
    pen: &'a Pen,
    space: &'a Space,
    has_sky: bool,
    lets_light_through_glass: bool,
    /// The hierarchies of the meshes that several items share, by their address.
    meshes: BTreeMap<*const Tessellation, Arc<Triangles>>,
    instances: Vec<Instance>,
}

pub fn instances(
    scene: &Scene,
    camera: &Camera,
    pen: &Pen,
    space: &Space,
    lets_light_through_glass: bool,
) -> Vec<Instance> {
    let has_sky = scene.lights.panorama.is_some();
    let mut converter = Converter {
        camera,
        pen,
        space,
        has_sky,
        lets_light_through_glass,
        meshes: BTreeMap::new(),
        instances: Vec::new(),
    };
    let is_seen = |item: &&DrawItem| item.material.color.opacity() > 0.0 || !item.vertex_colors.is_empty();
    scene.items.iter().filter(is_seen).for_each(|item| converter.add_item(item));
    converter.instances
}

fn is_closed(item: &DrawItem) -> bool {
    match &item.geometry {
        // The surface of a soft volume is marked as open, since it may fold over.
        ItemGeometry::Mesh(mesh) => mesh.is_solid || item.material.shading == Shading::Glossy,
        ItemGeometry::Ball { .. } | ItemGeometry::Particles(_) | ItemGeometry::Plane => true,
        ItemGeometry::Rope { .. } | ItemGeometry::Line { .. } | ItemGeometry::Link(_) => false,
    }
}

fn material_of(item: &DrawItem) -> TracedMaterial {
    let (material, pbr) = (&item.material, item.material.pbr);
    let has_vertex_colors = !item.vertex_colors.is_empty();
    let mut traced = TracedMaterial {
        role: match material.shading {
            _ if pbr.is_shadow_only() => Role::ShadowOnly,
            Shading::ShadowCatcher => Role::Floor,
            Shading::Unlit if pbr == Pbr::default() => Role::Unlit,
            _ => Role::Scatters,
        },
        body: match pbr.glass.map(|index| index as f32) {
            Some(index) if is_closed(item) => Body::Clear { index, clarity: 1.0 },
            Some(index) => Body::Pane { index },
            None => Body::Opaque,
        },
        color: if has_vertex_colors { Float3::ONE } else { linear(material.color).into() },
        alpha: if has_vertex_colors { 1.0 } else { material.color.opacity() as f32 },
        roughness: material.roughness() as f32,
        metal: pbr.metal() as f32,
        shine: pbr.shine() as f32,
        glow: pbr.glow() as f32,
        pattern: match material.shading {
            Shading::Banded => Pattern::Band,
            Shading::Grid | Shading::ShadowCatcher => Pattern::Grid,
            _ => Pattern::None,
        },
        texture: material.texture.clone(),
        vertex_colors: item.vertex_colors.iter().copied().map(linear_levels).collect(),
        plane_origin: [0.0; 2],
        metres: 1.0,
    };
    // No surface reflects more than it receives, so a colour that is brighter than white gives out the rest.
    let excess = traced.color.largest();
    if excess > 1.0 && traced.role != Role::Unlit {
        (traced.color, traced.glow) = (traced.color * (1.0 / excess), traced.glow * excess + (excess - 1.0).min(2.0));
    }
    if matches!(item.id, ItemId::Fluid(_)) {
        traced.body = Body::Clear { index: WATER_INDEX, clarity: 1.0 - WATER_TURBIDITY * traced.alpha };
        (traced.alpha, traced.roughness) = (1.0, WATER_ROUGHNESS);
    }
    traced
}

/// Whether the camera stands on a ball so large that it looks flat, and `f32` could not tell where its surface is.
fn is_ground(space: &Space, center: Vec3, radius: f64) -> bool {
    radius > 3e4 * space.unit && ((space.origin - center).norm() - radius).abs() < 1e-4 * radius
}

/// Half the sides of a mesh that is a box about its origin.
fn cuboid_of(mesh: &Tessellation) -> Option<Vec3> {
    let half = mesh.corners.first()?.point.abs();
    let is_on_box = mesh.corners.iter().all(|corner| corner.point.abs() == half && corner.normal.amax() == 1.0);
    (mesh.is_solid && mesh.triangles.len() == 12 && is_on_box).then_some(half)
}

impl Converter<'_> {
    fn moving(&self, points: impl Iterator<Item = Vec3>, motion: Option<&ItemMotion>) -> MovingPoints {
        let shifts = motion.iter().flat_map(|motion| &motion.vertex_shifts).map(|&shift| self.space.vector(shift));
        MovingPoints { points: points.map(|point| self.space.vector(point)).collect(), shifts: shifts.collect() }
    }

    fn add_item(&mut self, item: &DrawItem) {
        let (space, camera, motion) = (self.space, self.camera, item.motion.as_deref());
        let (mut material, mut pose) = (material_of(item), item.pose);
        // Lines and links are given in the world, where their coordinates may be large.
        let at_origin = Pose { position: space.origin, ..Pose::IDENTITY };
        let chain = |count: usize| (1..count as u32).map(|end| [end - 1, end]);
        let shape = match &item.geometry {
            &ItemGeometry::Ball { radius } if material.texture.is_none() && is_ground(space, pose.position, radius) => {
                let up = (space.origin - pose.position).normalize();
                pose = Pose { position: pose.position + up * radius, rotation: rotation_between(Vec3::y(), up) };
                material.pattern = Pattern::None;
                Shape::Plane
            }
            &ItemGeometry::Ball { radius } => Shape::Ball { radius: space.length(radius) },
            ItemGeometry::Plane => {
                let nearest = pose.to_local(space.origin);
                let period = if material.texture.is_some() { 1.0 } else { 10.0 * camera.grid_spacing().0 };
                (material.plane_origin, material.metres) =
                    ([nearest.x, nearest.z].map(|at| (at % period) as f32), space.unit as f32);
                pose.position = pose.apply(Vec3::new(nearest.x, 0.0, nearest.z));
                Shape::Plane
            }
            ItemGeometry::Mesh(mesh) => match cuboid_of(mesh).filter(|_| material.is_even()) {
                Some(half) => Shape::Cuboid { half: space.vector(half) },
                None => Shape::Triangles(self.triangles(mesh, motion)),
            },
            // Particles that add light hide nothing, and are splatted over the finished picture.
            ItemGeometry::Particles(particles) if particles.blend == ParticleBlend::Add => return,
            ItemGeometry::Particles(particles) => {
                let radii = (0..particles.centers.len()).map(|index| space.length(particles.radius(index))).collect();
                let (shift, rotation) = (pose.to_local(space.origin), pose.rotation);
                pose = Pose { rotation, ..at_origin };
                let centers = self.moving(particles.centers.iter().map(|center| center - shift), motion);
                Shape::Spheres(Box::new(Spheres::new(centers, radii)))
            }
            ItemGeometry::Rope { points, polylines, radius } => {
                let pairs = polylines.iter().flat_map(|polyline| polyline.windows(2));
                let segments = pairs.map(|pair| ([pair[0] as u32, pair[1] as u32], space.length(*radius))).collect();
                Shape::Capsules(Box::new(Capsules::new(self.moving(points.iter().copied(), motion), segments, true)))
            }
            ItemGeometry::Line { points, width, fades } => {
                let half = 0.5 * width.in_pixels(self.pen);
                let radius = |[a, b]: [u32; 2]| {
                    let scales = [a, b].map(|end| camera.scale_at(points[end as usize]));
                    space.length(2.0 * half / (scales[0] + scales[1]))
                };
                let segments = chain(points.len()).map(|ends| (ends, radius(ends))).collect();
                let faded =
                    (0..points.len()).map(|index| [1.0, 1.0, 1.0, (2.0 * index as f32 / points.len() as f32).min(1.0)]);
                (material.vertex_colors, pose) = (if *fades { faded.collect() } else { Vec::new() }, at_origin);
                let points = self.moving(points.iter().map(|point| point - space.origin), None);
                Shape::Capsules(Box::new(Capsules::new(points, segments, false)))
            }
            ItemGeometry::Link(link) => {
                let (points, radius) = link.wire(camera.height(), camera.scale_at(link.anchors[0]));
                let mut segments: Vec<_> = chain(points.len()).map(|ends| (ends, space.length(radius))).collect();
                let mut points = self.moving(points.iter().map(|point| point - space.origin), None);
                for (center, radius) in link.knobs(camera.height()) {
                    segments.push(([points.points.len() as u32; 2], space.length(radius)));
                    points.points.push(space.point(center));
                }
                pose = at_origin;
                Shape::Capsules(Box::new(Capsules::new(points, segments, true)))
            }
        };
        self.add(item, shape, pose, material);
    }

    fn triangles(&mut self, mesh: &Arc<Tessellation>, motion: Option<&ItemMotion>) -> Arc<Triangles> {
        let key = Some(Arc::as_ptr(mesh)).filter(|_| motion.is_none_or(|motion| motion.vertex_shifts.is_empty()));
        if let Some(known) = key.and_then(|key| self.meshes.get(&key)) {
            return known.clone();
        }
        let corners = self.moving(mesh.corners.iter().map(|corner| corner.point), motion);
        let triangles = Arc::new(Triangles::new(mesh.clone(), corners));
        self.meshes.extend(key.map(|key| (key, triangles.clone())));
        triangles
    }

    fn add(&mut self, item: &DrawItem, shape: Shape, pose: Pose, material: TracedMaterial) {
        let [camera, scattered, to_light] =
            [RayKind::Camera, RayKind::Scattered, RayKind::ToLight].map(|kind| kind as u8);
        let is_clear = material.body != Body::Opaque;
        let met_by = match item.geometry {
            _ if material.role == Role::Floor => camera,
            ItemGeometry::Line { .. } => camera,
            // Planes are often walls, which would shut out the built-in sun.
            ItemGeometry::Plane if !self.has_sky && !is_clear => camera | scattered,
            _ => camera | scattered | to_light,
        };
        let passes = if is_clear && self.lets_light_through_glass { to_light } else { 0 };
        let motion = item.motion.as_ref().filter(|motion| motion.vertex_shifts.is_empty()).map(|motion| {
            let (axis, turns) =
                (motion.turn.try_normalize(0.0).unwrap_or(Vec3::y()), motion.turn.norm() / std::f64::consts::TAU);
            let (pivot, shift) = (self.space.point(motion.pivot), self.space.vector(motion.shift));
            Box::new(RigidMotion { axis: axis.into(), turns: turns as f32, pivot, shift })
        });
        self.instances.push(Instance {
            placement: Placement { position: self.space.point(pose.position), basis: Basis::of(pose.rotation) },
            is_turned: pose.rotation != Quat::identity() || motion.is_some(),
            motion,
            met_by,
            stops: if material.has_holes() { 0 } else { met_by & !passes },
            is_two_sided: is_clear || matches!(&shape, Shape::Triangles(triangles) if !triangles.mesh.is_solid),
            emitter: None,
            shape,
            material,
        });
    }
}
