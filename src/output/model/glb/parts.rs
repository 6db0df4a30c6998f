//! [`PartMaker::parts_of`] turns an item of a scene into [`Part`]s, each of which is one mesh in one place.
//!
//! What the scene leaves to the view, such as the extent of a plane and the thickness of a link, is settled by the view
//! in which the item first appears.

use super::document::Document;
use super::material::{Factors, Finish, StoredTexture};
use super::mesh::{Mesh, narrowed};
use super::rounded::{add_tube, particles};
use crate::base::math::{Pose, Quat, Vec3, rotation_between};
use crate::geometry::{ShapeKind, Tessellation};
use crate::render::Camera;
use crate::render::scene::texture::Texture;
use crate::render::scene::{DrawItem, ItemGeometry, ItemId, LinkGeometry, helix};
use std::collections::HashMap;
use std::hash::Hash;
use std::io;
use std::sync::Arc;

/// Half the side of a plane, in distances from the eye to its aim.
const PLANE_REACH: f64 = 100.0;

/// Which of an item's parts this is. Only a link has several.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Piece {
    Main,
    Arm(usize),
    Knob(usize),
}

pub struct Part {
    pub piece: Piece,
    pub pose: Pose,
    pub scale: [f32; 3],
    pub mesh: Arc<Mesh>,
    pub finish: Finish,
    pub factors: Factors,
}

/// A map that forgets what a whole frame has not asked for.
struct Recent<K, V> {
    now: HashMap<K, V>,
    before: HashMap<K, V>,
}

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self { now: HashMap::new(), before: HashMap::new() }
    }
}

impl<K: Copy + Eq + Hash, V> Recent<K, V> {
    fn get(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        self.now.entry(key).or_insert_with(|| self.before.remove(&key).unwrap_or_else(make))
    }

    fn end_frame(&mut self) {
        std::mem::swap(&mut self.now, &mut self.before);
        self.now.clear();
    }
}

/// The meshes that nodes scale to their own size.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stock {
    /// Of radius 1.
    Ball { needs_uvs: bool },
    /// From the origin to y = 1, for a link of size 1.
    Rod,
    /// Likewise, but up to y = `length`.
    Coil { length: u32 },
}

struct LinkState {
    size: f64,
    coil_length: u32,
    /// The rotation of each arm, and of the wire between them. Each turns on from frame to frame without a twist.
    rotations: [Quat; 3],
}

/// Shared data is known by its address, which stays its own for as long as the entry holds it.
#[derive(Default)]
pub struct PartMaker {
    textures: Recent<usize, (Arc<Texture>, Option<StoredTexture>)>,
    meshes: Recent<(usize, bool), (Arc<Tessellation>, Arc<Mesh>)>,
    planes: Recent<ItemId, Arc<Mesh>>,
    rope_sides: Recent<ItemId, Vec<Vec3>>,
    links: Recent<ItemId, LinkState>,
    stock: HashMap<Stock, Arc<Mesh>>,
}

impl PartMaker {
    pub fn parts_of(&mut self, document: &mut Document, item: &DrawItem, camera: &Camera) -> io::Result<Vec<Part>> {
        let (needs_uvs, colors) = (item.material.texture.is_some(), &item.vertex_colors);
        let (mesh, scale) = match &item.geometry {
            ItemGeometry::Ball { radius } => (self.stock(Stock::Ball { needs_uvs }), *radius),
            ItemGeometry::Plane => (self.planes.get(item.id, || plane(PLANE_REACH * camera.unit)).clone(), 1.0),
            ItemGeometry::Mesh(source) => {
                let weld = || (source.clone(), Arc::new(Mesh::welded(source, colors, needs_uvs)));
                (self.meshes.get((Arc::as_ptr(source).addr(), needs_uvs), weld).1.clone(), 1.0)
            }
            ItemGeometry::Particles(set) => (Arc::new(particles(set, colors)), 1.0),
            ItemGeometry::Rope { points, polylines, radius } => {
                let sides = self.rope_sides.get(item.id, Vec::new);
                sides.resize(polylines.len(), Vec3::z());
                let mut mesh = Mesh { is_solid: true, ..Mesh::default() };
                for (polyline, side) in polylines.iter().zip(sides) {
                    let points: Vec<_> = polyline.iter().map(|&index| points[index]).collect();
                    let colors: Vec<_> = polyline.iter().filter_map(|&index| colors.get(index).copied()).collect();
                    *side = add_tube(&mut mesh, &points, &colors, *radius, *side);
                }
                (Arc::new(mesh), 1.0)
            }
            ItemGeometry::Link(link) => return Ok(self.link(item, link, camera)),
            // A line has a width only on the screen.
            ItemGeometry::Line { .. } => return Ok(Vec::new()),
        };
        if mesh.is_empty() {
            return Ok(Vec::new());
        }
        let texture = item.material.texture.as_ref().filter(|_| !mesh.uvs.is_empty());
        let texture = texture.map(|texture| self.texture(document, texture)).transpose()?;
        let (finish, factors) = (Finish::of(&item.material, texture), Factors::of(&item.material, &mesh));
        let scale = narrowed(Vec3::repeat(scale));
        Ok(vec![Part { piece: Piece::Main, pose: item.pose, scale, mesh, finish, factors }])
    }

    pub fn end_frame(&mut self) {
        self.textures.end_frame();
        self.meshes.end_frame();
        self.planes.end_frame();
        self.rope_sides.end_frame();
        self.links.end_frame();
    }

    pub fn texture(&mut self, document: &mut Document, texture: &Arc<Texture>) -> io::Result<StoredTexture> {
        match &mut self.textures.get(Arc::as_ptr(texture).addr(), || (texture.clone(), None)).1 {
            Some(stored) => Ok(*stored),
            unknown => Ok(*unknown.insert(StoredTexture::new(document, texture)?)),
        }
    }

    fn stock(&mut self, kind: Stock) -> Arc<Mesh> {
        let wire = |points: &[Vec3], radius: f64| {
            let mut mesh = Mesh { is_solid: true, ..Mesh::default() };
            add_tube(&mut mesh, points, &[], radius, Vec3::z());
            mesh
        };
        let make = || match kind {
            Stock::Ball { needs_uvs } => {
                Mesh::welded(&Tessellation::of(&ShapeKind::Ball { radius: 1.0 }), &[], needs_uvs)
            }
            Stock::Rod => {
                // Its pointed ends would be stretched with it, so they are flattened.
                let mut rod = wire(&[Vec3::zeros(), Vec3::y()], 0.07);
                rod.positions.iter_mut().for_each(|position| position[1] = position[1].clamp(0.0, 1.0));
                rod
            }
            Stock::Coil { length } => wire(&helix([Vec3::zeros(), Vec3::y() * f64::from(length)], 0.55), 0.08),
        };
        self.stock.entry(kind).or_insert_with(|| Arc::new(make())).clone()
    }

    /// A link is a rod or a coil that its node stretches, with a rod for each arm and a knob at each fixed anchor.
    fn link(&mut self, item: &DrawItem, link: &LinkGeometry, camera: &Camera) -> Vec<Part> {
        let [from, to] = link.anchors;
        let state = self.links.get(item.id, || {
            let size = link.size(camera.height());
            let coil_length = (((to - from).norm() / size) as u32).clamp(2, 1024).next_power_of_two();
            LinkState { size, coil_length, rotations: [Quat::identity(); 3] }
        });
        let (size, mut placed) = (state.size, Vec::new());
        let (wire, wire_length) = if link.is_spring {
            (Stock::Coil { length: state.coil_length }, state.coil_length.into())
        } else {
            (Stock::Rod, 1.0)
        };
        let spans = [
            (Piece::Main, Some(to), from, wire, wire_length),
            (Piece::Arm(0), link.arms[0], from, Stock::Rod, 1.0),
            (Piece::Arm(1), link.arms[1], to, Stock::Rod, 1.0),
        ];
        for ((piece, end, position, stock, own_length), rotation) in spans.into_iter().zip(&mut state.rotations) {
            let Some(span) = end.map(|end| end - position).filter(|span| span.norm() > 0.01 * size) else { continue };
            *rotation = rotation_between(*rotation * Vec3::y(), span.normalize()) * *rotation;
            rotation.renormalize();
            let scale = Vec3::new(size, span.norm() / own_length, size);
            placed.push((piece, Pose { position, rotation: *rotation }, scale, stock));
        }
        for end in (0..2).filter(|&end| link.is_fixed[end]) {
            let pose = Pose { position: link.anchors[end], ..Pose::IDENTITY };
            placed.push((Piece::Knob(end), pose, Vec3::repeat(0.22 * size), Stock::Ball { needs_uvs: false }));
        }
        let part = |(piece, pose, scale, stock)| {
            let mesh = self.stock(stock);
            let (finish, factors) = (Finish::of(&item.material, None), Factors::of(&item.material, &mesh));
            Part { piece, pose, scale: narrowed(scale), mesh, finish, factors }
        };
        placed.into_iter().map(part).collect()
    }
}

/// A texture repeats on each square metre.
fn plane(half_side: f64) -> Arc<Mesh> {
    let mut square = Tessellation::of(&ShapeKind::Plane);
    for corner in &mut square.corners {
        corner.point *= half_side;
        corner.uv = [corner.point.x, corner.point.z];
    }
    Arc::new(Mesh::welded(&square, &[], true))
}
