//! [`Environment`]: the light that a ray finds when it leaves the scene.

use super::super::scene::Lights;
use super::float3::{Float3, Rgb, max, min, sin_cos_turns};
use crate::canvas::{Panorama, Size};
use std::f32::consts::PI;
use std::sync::Arc;

/// Directions are drawn from a copy of a panorama that has at most this many texels.
const SAMPLED_TEXELS: usize = 1 << 17;

pub enum Environment {
    /// A radiance that varies linearly with the direction: the mean, and its slope along each axis.
    Gradient {
        mean: Rgb,
        slopes: [Rgb; 3],
    },
    Panorama(Box<SampledPanorama>),
}

/// Sums that rise to 1, from which an index is drawn in proportion to its weight.
#[derive(Default)]
pub struct Distribution {
    sums: Vec<f32>,
    pub total: f32,
}

impl Distribution {
    pub fn new(weights: impl Iterator<Item = f32>) -> Self {
        let sums = weights.scan(0.0, |sum, weight| {
            *sum += f64::from(weight);
            Some(*sum)
        });
        let sums: Vec<f64> = sums.collect();
        let total = sums.last().copied().unwrap_or_default();
        Self {
            sums: sums.into_iter().map(|sum| if total > 0.0 { (sum / total) as f32 } else { 0.0 }).collect(),
            total: total as f32,
        }
    }

    fn start(&self, index: usize) -> f32 {
        index.checked_sub(1).map_or(0.0, |before| self.sums[before])
    }

    #[inline]
    pub fn chance(&self, index: usize) -> f32 {
        self.sums[index] - self.start(index)
    }

    /// Returns the index for a random number, and what is left of that number for a further choice.
    #[inline]
    pub fn draw(&self, random: f32) -> (usize, f32) {
        let index = self.sums.partition_point(|&sum| sum <= random).min(self.sums.len() - 1);
        (index, min((random - self.start(index)) / self.chance(index), 1.0 - f32::EPSILON))
    }
}

/// Only what is brighter than the mean is sought, since reflected rays find the rest well enough (Karlík and others
/// 2019, "MIS compensation").
pub struct SampledPanorama {
    panorama: Arc<Panorama>,
    size: Size,
    rows: Distribution,
    columns: Vec<Distribution>,
    /// The mean radiance of the part that is sought.
    pub sought: f32,
}

impl SampledPanorama {
    fn new(panorama: Arc<Panorama>) -> Self {
        let level = panorama.level_within(SAMPLED_TEXELS);
        let Size { width, height } = level.size;
        // A texel's light reaches into its neighbours when it is interpolated.
        let brightness = |at: usize| {
            let around = [[-0.3, -0.3], [0.3, -0.3], [-0.3, 0.3], [0.3, 0.3]].map(|[right, down]| {
                let place = [
                    ((at % width) as f32 + 0.5 + right) / width as f32,
                    ((at / width) as f32 + 0.5 + down) / height as f32,
                ];
                Float3::from(level.radiance_at(place)).mean()
            });
            0.25 * around.iter().sum::<f32>()
        };
        let texels: Vec<f32> = (0..level.size.pixels()).map(brightness).collect();
        let share =
            |row: usize| sin_cos_turns(0.5 * (row as f32 + 0.5) / height as f32).0 * 0.5 * PI / texels.len() as f32;
        let mean: f32 =
            texels.chunks(width).enumerate().map(|(row, texels)| share(row) * texels.iter().sum::<f32>()).sum();
        let columns: Vec<_> =
            texels.chunks(width).map(|row| Distribution::new(row.iter().map(|texel| max(texel - mean, 0.0)))).collect();
        let rows = Distribution::new(columns.iter().enumerate().map(|(row, columns)| columns.total * share(row)));
        Self { size: level.size, sought: rows.total, rows, columns, panorama }
    }

    /// The radiance at a place of the picture, and the density with which `sample` gives its direction.
    fn at(&self, place @ [u, v]: [f32; 2]) -> (Rgb, f32) {
        let Size { width, height } = self.size;
        let (column, row) =
            (((u * width as f32) as usize).min(width - 1), ((v * height as f32) as usize).min(height - 1));
        let chance = self.rows.chance(row) * self.columns[row].chance(column);
        let density = chance * self.size.pixels() as f32 / (2.0 * PI * PI * max(sin_cos_turns(0.5 * v).0, 1e-6));
        (self.panorama.levels[0].radiance_at(place).into(), density)
    }

    /// Returns a direction, its radiance and its density.
    pub fn sample(&self, [u, v]: [f32; 2]) -> (Float3, Rgb, f32) {
        let (row, down) = self.rows.draw(v);
        let (column, across) = self.columns[row].draw(u);
        let place = [(column as f32 + across) / self.size.width as f32, (row as f32 + down) / self.size.height as f32];
        let ((right, ahead), (out, up)) = (sin_cos_turns(place[0] - 0.5), sin_cos_turns(0.5 * place[1]));
        let (radiance, density) = self.at(place);
        (Float3(right * out, up, -ahead * out), radiance, density)
    }
}

impl Environment {
    /// `to_fill` is the direction of the fill light, which becomes a part of the gradient.
    pub fn new(lights: &Lights, to_fill: Float3) -> Self {
        if let Some(panorama) = &lights.panorama {
            return match panorama.even_radiance() {
                Some(radiance) => Self::Gradient { mean: radiance.into(), slopes: [Float3::ZERO; 3] },
                None => Self::Panorama(Box::new(SampledPanorama::new(panorama.clone()))),
            };
        }
        // A radiance a + b·d from each direction d gives a surface with the normal n the light a + 2/3·b·n. Light from
        // one direction f comes nearest to a = 1/4 and b = 3/4·f.
        let [sky, ground, fill] = [lights.sky, lights.ground, lights.fill.unwrap_or_default()].map(Float3::from);
        let mut slopes = to_fill.to_array().map(|part| fill * (0.75 * part));
        slopes[1] += (sky - ground) * 0.75;
        Self::Gradient { mean: (sky + ground) * 0.5 + fill * 0.25, slopes }
    }

    /// The radiance from a direction, and the density with which that direction is sought.
    #[inline(always)]
    pub fn radiance(&self, direction: Float3) -> (Rgb, f32) {
        match self {
            Self::Gradient { mean, slopes: [x, y, z] } => {
                ((*mean + *x * direction.0 + *y * direction.1 + *z * direction.2).map(|level| max(level, 0.0)), 0.0)
            }
            Self::Panorama(sampled) => sampled.at(Panorama::place_of(direction.to_array())),
        }
    }
}
