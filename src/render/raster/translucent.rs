//! [`TranslucentFragment`]: the part of a translucent primitive that shows in one block, and the order of several.

use super::coverage::SAMPLES;
use crate::base::wide::LANES;

/// A block with more fragments than this keeps them in the order of their nearest points.
const MAX_REORDERED: usize = 32;

pub struct TranslucentFragment {
    pub block: usize,
    pub primitive: u32,
    pub item: u32,
    /// That of its nearest point.
    pub reversed_z: f32,
    /// That of its nearest point in each pixel.
    pub pixel_reversed_z: [f32; LANES],
    /// For each sample, one bit for each pixel.
    pub coverage: [u8; SAMPLES.len()],
}

impl TranslucentFragment {
    /// Whether it is in front of a fragment of another item, in the pixels in which the two overlap.
    fn hides(&self, other: &Self) -> bool {
        let shared = (u64::from_le_bytes(self.coverage) & u64::from_le_bytes(other.coverage)).to_le_bytes();
        let pixels = if self.item == other.item { 0 } else { shared.into_iter().fold(0, |all, bits| all | bits) };
        let lead = |lane: usize| self.pixel_reversed_z[lane] - other.pixel_reversed_z[lane];
        pixels != 0 && (0..LANES).filter(|lane| pixels >> lane & 1 == 1).map(lead).sum::<f32>() > 0.0
    }
}

/// Corrects the order of one block's fragments, which are sorted by their nearest points. Where a liquid meets a glass
/// wall, the wall's nearest point may lie in front of the liquid although the liquid hides it.
pub fn reorder(fragments: &mut [TranslucentFragment]) {
    if fragments.len() > MAX_REORDERED {
        return;
    }
    for first in 0..fragments.len() {
        let rest = &mut fragments[first..];
        let front = rest.iter().position(|fragment| !rest.iter().any(|other| other.hides(fragment)));
        rest[..=front.unwrap_or(0)].rotate_right(1);
    }
}
