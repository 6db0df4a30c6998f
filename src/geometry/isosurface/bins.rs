//! `Bins`: the particles, sorted by the block of the grid in which they lie.

use super::super::aabb::Aabb;
use super::grid::{CELLS_PER_GRAIN, Grid, Key, Layout, Point};
use crate::base::math::Vec3;
use indexmap::IndexMap;
use rayon::prelude::*;

/// Particles that are farther apart than this many cells do not join.
pub const REACH: f32 = 1.6 * CELLS_PER_GRAIN as f32;
/// The grid reaches at least this many cells beyond each particle.
const MARGIN: f64 = 3.5;
/// In a bin with more particles than this, none is tested for being alone.
const CROWDED: usize = 48;
/// Farther out than this many cells, a position is too coarse to be placed in a cell.
const MAX_COORDINATE: f64 = 1e13;

#[derive(Clone, Copy)]
pub struct Particle {
    pub point: Point,
    pub index: u32,
}

pub struct Bins {
    layout: Layout,
    bins: IndexMap<Key, Vec<Particle>>,
    /// The blocks that the grid needs.
    keys: Vec<Key>,
}

impl Bins {
    /// Also returns the particles that are left out, to be drawn as drops.
    pub fn new(layout: Layout, count: usize, position: impl Fn(usize) -> Vec3) -> (Self, Vec<u32>) {
        let (mut bins, mut drops, mut last) = (IndexMap::<Key, Vec<Particle>>::new(), Vec::new(), None);
        for index in 0..count as u32 {
            let point = position(index as usize);
            if !point.iter().all(|coordinate| coordinate.abs() < MAX_COORDINATE) {
                drops.push(index);
                continue;
            }
            let key = layout.key_of(point);
            let bin = last.filter(|&(known, _)| known == key).map(|(_, bin)| bin).unwrap_or_else(|| {
                let entry = bins.entry(key);
                let bin = entry.index();
                entry.or_default();
                bin
            });
            last = Some((key, bin));
            let local = if layout.axes == 2 { point.xy().push(0.0) } else { point } - layout.origin(key);
            // Rounding must not move a point into the next block.
            let point = local.zip_map(&layout.sides(), |along, side| (along as f32).min(side as f32 - 1e-4));
            bins[bin].push(Particle { point, index });
        }
        let mut this = Self { layout, bins, keys: Vec::new() };
        let lone: Vec<Vec<u32>> = (0..this.bins.len()).into_par_iter().map(|bin| this.lone_in(bin)).collect();
        for (bin, lone) in this.bins.values_mut().zip(lone).filter(|(_, lone)| !lone.is_empty()) {
            bin.retain(|particle| !lone.contains(&particle.index));
            drops.extend(lone);
        }
        // A fine spray would need several blocks for each few particles, so then the emptiest bins become drops too.
        for least in (0..).map(|doubling| 1 << doubling) {
            this.bins.retain(|_, bin| {
                drops.extend(bin.iter().map(|particle| particle.index).take(if bin.len() < least { least } else { 0 }));
                bin.len() >= least
            });
            this.keys = this.needed_keys();
            if this.keys.len() <= 8192 + count / 32 {
                break;
            }
        }
        (this, drops)
    }

    pub fn in_block(&self, key: Key) -> &[Particle] {
        self.bins.get(&key).map_or(&[], |bin| bin)
    }

    /// The offsets from a point in a block to the particles within `REACH` of it.
    pub fn offsets_near(&self, key: Key, point: Point) -> impl Iterator<Item = Point> {
        let center = self.layout.origin(key) + point.map(f64::from);
        self.layout.keys_in(Aabb::around(center, Vec3::repeat(REACH.into()))).flat_map(move |key| {
            let center = (center - self.layout.origin(key)).map(|along| along as f32);
            let offsets = self.in_block(key).iter().map(move |other| other.point - center);
            offsets.filter(|offset| offset.norm_squared() < REACH * REACH)
        })
    }

    fn lone_in(&self, bin: usize) -> Vec<u32> {
        let Some((&key, particles)) = self.bins.get_index(bin).filter(|(_, bin)| bin.len() <= CROWDED) else {
            return Vec::new();
        };
        let is_lone = |particle: &&Particle| {
            let mut others = particles.iter().filter(|other| other.index != particle.index);
            others.all(|other| (other.point - particle.point).norm_squared() >= REACH * REACH)
                && self.offsets_near(key, particle.point).nth(1).is_none()
        };
        particles.iter().filter(is_lone).map(|particle| particle.index).collect()
    }

    fn needed_keys(&self) -> Vec<Key> {
        let around = |(&key, bin): (&Key, &Vec<Particle>)| {
            let origin = self.layout.origin(key);
            self.layout.keys_in(Aabb::of(bin.iter().map(|it| origin + it.point.map(f64::from))).grown(MARGIN))
        };
        let mut keys: Vec<Key> = self.bins.iter().flat_map(around).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    pub fn grid(&self) -> Grid {
        Grid::new(self.layout, self.keys.clone())
    }
}
