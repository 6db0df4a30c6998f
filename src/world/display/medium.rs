//! How liquids and sand are seen. `World::surface_of` finds their surface, and `World::visible_shapes` dresses it.

use super::{DeformedGeometry, DeformedShape, FileTexture, Pbr, VisibleShape};
use crate::base::math::{Pose, Vec3, perpendiculars, scatter};
use crate::canvas::{Color, Size};
use crate::geometry::{Aabb, Isosurface, ParticleCloud, ShapeKind, Wall};
use crate::world::{Handle, MediumKind, Switch, Vertices, Volume, World};
use std::sync::{Arc, LazyLock};

/// Solids within this many grains of the particles' box can shape the surface.
const WALL_REACH: f64 = 4.0;

/// See `Pbr::haze`.
const HAZE: f64 = 0.3;

/// Light and dark grains, which the colour of the sand multiplies.
static SAND_TEXTURE: LazyLock<Arc<FileTexture>> = LazyLock::new(|| {
    let size = Size { width: 128, height: 128 };
    let texel = |index: usize| {
        let darkness = scatter(index as u64);
        let level = (255.0 - 35.0 * darkness - 70.0 * libm::pow(darkness, 8.0)) as u8;
        [level, level, level, u8::MAX]
    };
    Arc::new(FileTexture { size, rgba: (0..size.pixels()).flat_map(texel).collect(), is_smooth: true })
});

/// Adds numbers to a hash.
fn fingerprint(hash: u64, numbers: &[f64]) -> u64 {
    numbers
        .iter()
        .fold(hash, |hash, number| (hash ^ number.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29))
}

/// Adds all that decides where a volume's surface lies to a hash.
fn fingerprint_of(hash: u64, volume: &Volume) -> u64 {
    // Shapes are never changed, only replaced. The sizes tell apart two that had the same address in turn.
    let shape =
        [std::ptr::from_ref(&*volume.shape).addr() as f64, volume.shape.bounding_radius, volume.shape.mass.volume];
    let parts = [&shape, volume.position.as_slice(), volume.rotation.coords.as_slice()];
    let hash = parts.into_iter().fold(hash, fingerprint);
    let Some(vertices) = volume.soft_vertices() else { return hash };
    (0..vertices.count()).fold(hash, |hash, index| fingerprint(hash, vertices.local(index).as_slice()))
}

/// Adds those faces of a solid that reach into a box. In a flat scene every solid is met at its centre's z.
fn add_walls(volume: &Volume, within: Aabb, is_flat: bool, walls: &mut Vec<Wall>) {
    let shift = if is_flat && !volume.shape.is_plane() { Vec3::z() * volume.position.z } else { Vec3::zeros() };
    let mut add = |corners: [Vec3; 3], is_sheet: bool| {
        let corners = corners.map(|corner| corner - shift);
        walls.extend(Aabb::of(corners).overlaps(&within).then_some(Wall { corners, is_sheet }));
    };
    if let Some(vertices) = volume.soft_vertices() {
        let (lattice, transform) = (&vertices.lattice, volume.vertex_transform());
        for index in (0..lattice.triangles.len()).filter(|&index| lattice.is_intact(index, &vertices.softness.torn)) {
            add(lattice.triangles[index].map(|at| vertices.position(&transform, at as usize)), !lattice.is_closed);
        }
        return;
    }
    for (shape, pose) in volume.shape.primitives(volume.pose()) {
        match &shape.kind {
            ShapeKind::Plane => {
                let normal = pose.rotation * Vec3::y();
                let center = within.center() - normal * normal.dot(&(within.center() - pose.position));
                let u = perpendiculars(normal)[0] * (2.0 * within.radius());
                let v = normal.cross(&u);
                add([center - 2.0 * u - v, center + 2.0 * u - v, center + 2.0 * v], false);
            }
            ShapeKind::Mesh(mesh) => {
                let is_sheet = shape.mass.volume <= 0.0;
                mesh.corners().for_each(|corners| add(corners.map(|corner| pose.apply(corner)), is_sheet));
            }
            _ => {
                let mesh = shape.tessellation();
                for triangle in &mesh.triangles {
                    add(triangle.map(|corner| pose.apply(mesh.corners[corner as usize].point)), !mesh.is_solid);
                }
            }
        }
    }
}

/// The colour of one particle. Those of sand vary a little in brightness.
fn particle_color(vertices: &Vertices, index: usize, color: Color, is_sand: bool) -> [f32; 4] {
    let [r, g, b, alpha] = vertices.color_of(index).unwrap_or_else(|| color.to_array().map(|level| level as f32));
    let brightness = if is_sand { 1.0 - 0.14 * scatter(!(index as u64)) as f32 } else { 1.0 };
    [r * brightness, g * brightness, b * brightness, alpha]
}

impl World {
    /// The volumes with faces that a liquid or sand collides with, and is near.
    fn solids_around(&self, handle: Handle, grain: f64, is_flat: bool) -> Vec<&Volume> {
        let medium = &self.volumes[handle];
        let mut reach = medium.aabb().grown(WALL_REACH * grain);
        if is_flat {
            (reach.min.z, reach.max.z) = (f64::MIN, f64::MAX);
        }
        let is_wall = |&(other, volume): &(Handle, &Volume)| {
            volume.surface.collides
                && !volume.surface.is_sensor
                && volume.particles().is_none()
                && (volume.shape.is_plane() || volume.aabb().overlaps(&reach))
                && !self.ignore_each_other([handle, other])
        };
        let can_collide = medium.surface.collides && self.settings.is_on(Switch::Collision);
        self.volumes.iter().filter(|_| can_collide).filter(is_wall).map(|(_, volume)| volume).collect()
    }

    /// The surface of a liquid or of sand. It is found anew only if the particles or the solids near them have moved.
    pub fn surface_of(&self, handle: Handle) -> Option<Arc<Isosurface>> {
        let volume = &self.volumes[handle];
        let (vertices, medium, transform) = (volume.soft_vertices()?, volume.medium()?, volume.vertex_transform());
        let (grain, is_flat) = (medium.grain, medium.is_flat);
        let solids = self.solids_around(handle, grain, is_flat);
        let key = solids.iter().copied().fold(fingerprint_of(0, volume), fingerprint_of);
        Some(medium.surface.get_or_make(key, || {
            let position = |index| vertices.position(&transform, index);
            let is_granular = !is_flat && matches!(medium.kind, MediumKind::Sand { .. });
            let cloud = ParticleCloud { count: vertices.count(), position: &position, grain, is_flat, is_granular };
            let origin = if is_flat { volume.position.xy().push(0.0) } else { volume.position };
            Isosurface::new(&cloud, origin, |within| {
                let mut walls = Vec::new();
                solids.iter().for_each(|solid| add_walls(solid, within, is_flat, &mut walls));
                walls
            })
        }))
    }

    /// The shapes to draw for a volume. The caller must check `is_visible`.
    pub fn visible_shapes(&self, handle: Handle) -> Vec<VisibleShape<'_>> {
        let volume = &self.volumes[handle];
        let (Some(vertices), Some(medium)) = (volume.soft_vertices(), volume.medium()) else {
            return volume.visible_shapes(handle);
        };
        let Some(surface) = self.surface_of(handle).filter(|_| vertices.count() > 0) else { return Vec::new() };
        let (color, is_sand) = (volume.color(handle), matches!(medium.kind, MediumKind::Sand { .. }));
        let (mut colors, mut specks) = (Vec::new(), Vec::new());
        if is_sand || vertices.has_own_colors() {
            let color_of = |index: usize| particle_color(vertices, index, color, is_sand);
            colors.extend(surface.particle_of_corner.iter().map(|&index| color_of(index as usize)));
            if medium.is_flat {
                let transform = volume.vertex_transform();
                let speck = |index| (vertices.position(&transform, index) - surface.origin, vertices.color_of(index));
                specks.extend((0..vertices.count()).map(speck).filter(|(_, own)| is_sand || own.is_some()));
            }
        }
        // A metal lets no light through, whatever index of refraction the liquid was made with.
        let own = volume.appearance.pbr;
        let glass = own.glass.filter(|_| own.metal() == 0.0);
        let pbr = Pbr { glass, haze: glass.map(|_| HAZE), ..own };
        let (pose, radius) = (Pose { position: surface.origin, ..Pose::IDENTITY }, vertices.radius);
        let geometry = DeformedGeometry::Medium { surface, is_sand, specks };
        vec![VisibleShape {
            shape: &volume.shape,
            pose,
            color,
            is_colored: true,
            texture: None,
            file_texture: is_sand.then(|| SAND_TEXTURE.clone()),
            is_patch: false,
            pbr,
            has_outline: !volume.appearance.omits_outline,
            deformed: Some(DeformedShape { geometry, colors, radius }),
        }]
    }
}
