//! Keeps new liquid and sand out of the places that are taken. `World::pour` does so at once, and
//! `World::prepare_media` in the first frame of a new one, when the script has put all things in their places.

use crate::base::math::Vec3;
use crate::geometry::{Aabb, Interior};
use crate::world::{Handle, Switch, Volume, World};
use std::collections::HashMap;

/// A particle takes the space within this many grains. That covers its cube of the lattice, and not the next particle.
const REACH: f64 = 0.9;

/// Marks the points that lie among the particles of a liquid or sand.
fn mark_in_medium(volume: &Volume, reach: f64, points: &[Vec3], region: Aabb, is_taken: &mut [bool]) {
    let Some(vertices) = volume.soft_vertices() else { return };
    let (region, transform) = (region.grown(reach), volume.vertex_transform());
    // The cells are so large that a point's neighbours lie in the eight nearest.
    let cell_of = |point: Vec3| <[i64; 3]>::from(((point - region.min) / (2.0 * reach)).map(|x| x.floor() as i64));
    let mut cells: HashMap<[i64; 3], Vec<Vec3>> = HashMap::new();
    for position in (0..vertices.count()).map(|index| vertices.position(&transform, index)) {
        if region.min <= position && position <= region.max {
            cells.entry(cell_of(position)).or_default().push(position);
        }
    }
    let near = Aabb::of(cells.values().flatten().copied()).grown(reach);
    for (point, is_taken) in points.iter().zip(is_taken).filter(|(at, _)| near.min <= **at && **at <= near.max) {
        let low = cell_of(point.add_scalar(-reach));
        let around = (0..8).map(|corner: i64| [0, 1, 2].map(|axis| low[axis].wrapping_add(corner >> axis & 1)));
        *is_taken |= around.filter_map(|cell| cells.get(&cell)).flatten().any(|other| (other - point).norm() < reach);
    }
}

/// Marks the points that lie inside a rigid or a soft solid.
fn mark_in_solid(volume: &Volume, points: &[Vec3], is_flat: bool, is_taken: &mut [bool]) {
    if volume.shape.is_plane() {
        let (pose, marks) = (volume.pose(), points.iter().zip(is_taken));
        return marks.for_each(|(&point, is_taken)| *is_taken |= pose.to_local(point).y < 0.0);
    }
    let interior = if !volume.is_soft() {
        Interior::of_shape(&volume.shape, volume.pose())
    } else if volume.lattice().is_closed {
        let corners = |triangle: &[u32; 3]| triangle.map(|corner| volume.vertex_position(corner as usize));
        Interior::of_surfaces(vec![volume.lattice().triangles.iter().map(corners).collect()])
    } else {
        None
    };
    let Some(interior) = interior else { return };
    let shift = Vec3::z() * if is_flat { volume.position.z } else { 0.0 };
    let is_inside: Vec<bool> = points.iter().map(|point| interior.contains(point + shift)).collect();
    // A mesh or a soft skin is only a surface, and one that encloses all the points is their vessel.
    if !((volume.shape.has_mesh() || volume.is_soft()) && is_inside.iter().all(|&inside| inside)) {
        is_taken.iter_mut().zip(is_inside).for_each(|(is_taken, inside)| *is_taken |= inside);
    }
}

impl World {
    /// For each point, whether a volume that `medium` would collide with is there. Only those that pass `counts` do.
    fn taken_places(&self, medium: Handle, points: &[Vec3], counts: impl Fn(Handle) -> bool) -> Vec<bool> {
        let (mut is_taken, region) = (vec![false; points.len()], Aabb::of(points.iter().copied()));
        let is_flat = self.volumes[medium].medium().is_some_and(|medium| medium.is_flat);
        let can_collide = self.volumes[medium].surface.collides && self.settings.is_on(Switch::Collision);
        for (handle, volume) in self.volumes.iter().filter(|(handle, _)| counts(*handle)) {
            let is_solid = can_collide && volume.surface.collides && !volume.surface.is_sensor;
            if handle != medium && (!is_solid || self.ignore_each_other([medium, handle])) {
                continue;
            }
            let shift = Vec3::z() * if is_flat { volume.position.z } else { 0.0 };
            let reach = volume.medium().map(|medium| REACH * medium.grain);
            if volume.shape.is_plane() || volume.aabb().grown(reach.unwrap_or(0.0)).overlaps(&region.swept(shift)) {
                match reach {
                    Some(reach) => mark_in_medium(volume, reach, points, region, &mut is_taken),
                    None => mark_in_solid(volume, points, is_flat, &mut is_taken),
                }
            }
        }
        is_taken
    }

    /// Adds a particle at rest at each of the points that is free.
    pub fn pour(&mut self, medium: Handle, mut points: Vec<Vec3>) {
        let mut is_taken = self.taken_places(medium, &points, |_| true).into_iter();
        points.retain(|_| is_taken.next() == Some(false));
        self.volumes[medium].add_to_medium(points.into_iter().map(|point| [point, Vec3::zeros()]));
    }

    /// Lets new liquids and sand give way to what they were made around. Of two that are new, the larger gives way.
    /// Fails if one was made for a flat scene and this is none, or the reverse.
    pub fn prepare_media(&mut self) -> Result<(), String> {
        let is_planar = self.settings.is_on(Switch::Planar);
        for handle in self.select_with_vertices(|volume| volume.medium().is_some_and(|it| it.is_flat != is_planar)) {
            self.volumes[handle].set_flat_if_empty(is_planar);
            if self.volumes[handle].vertex_count() > 0 {
                let reason = match is_planar {
                    true => "fills a space, but the scene is flat; write `yes planar` before it is made",
                    false => "is flat, and so needs `yes planar`",
                };
                return Err(format!("{} {reason}", self.describe(handle)));
            }
        }
        let mut new = self.select_with_vertices(|volume| volume.medium().is_some_and(|medium| medium.is_new));
        new.sort_by_key(|&handle| (std::cmp::Reverse(self.volumes[handle].vertex_count()), handle.id));
        for (rank, &handle) in new.iter().enumerate() {
            let volume = &self.volumes[handle];
            let points: Vec<Vec3> = (0..volume.vertex_count()).map(|index| volume.vertex_position(index)).collect();
            let is_taken = self.taken_places(handle, &points, |other| !new[..=rank].contains(&other));
            drop(points);
            self.volumes[handle].remove_from_medium(&is_taken);
            self.volumes[handle].medium_mut().into_iter().for_each(|medium| medium.is_new = false);
        }
        Ok(())
    }
}
