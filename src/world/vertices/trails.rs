//! `ParticleTrails`: where each particle of a set has been in the last frames.

use super::deaths::Deaths;
use crate::base::math::Vec3;
use std::collections::VecDeque;
use std::sync::Arc;

/// The trails of one set hold at most this many points, of 12 bytes each. Beyond it they skip frames.
const MAX_POINTS: usize = 1 << 22;

#[derive(Clone, Debug, Default)]
pub struct ParticleTrails {
    pub frames: usize,
    /// The newest comes first.
    pub samples: VecDeque<TrailSample>,
    /// The number of frames that have been followed.
    now: u64,
}

/// The positions in the world that the particles had in one frame. Those that were born later have none.
#[derive(Clone, Debug)]
pub struct TrailSample {
    frame: u64,
    /// The offsets are measured from this point, so that `f32` is precise enough far from the world's origin.
    origin: Vec3,
    /// They are shared with snapshots and scenes.
    offsets: Arc<Vec<[f32; 3]>>,
    /// The number of offsets at the start whose particles have died.
    dead: usize,
}

impl TrailSample {
    #[inline]
    pub fn position(&self, index: usize) -> Option<Vec3> {
        self.offsets.get(self.dead + index).map(|&offset| self.origin + Vec3::from(offset.map(f64::from)))
    }
}

impl ParticleTrails {
    /// How far a sample lies along the trails, from 0 at the particles to 1 at the far end.
    pub fn place_of(&self, sample: &TrailSample) -> f64 {
        ((self.now - sample.frame) as f64 / self.frames as f64).min(1.0)
    }

    pub(super) fn advance(&mut self, count: usize, position: impl Fn(usize) -> Vec3) {
        self.now += 1;
        let stride = ((self.frames as u64 + 1) * count as u64).div_ceil(MAX_POINTS as u64).min(self.frames as u64);
        if count > 0 && self.samples.front().is_none_or(|last| self.now - last.frame >= stride) {
            let origin = position(count / 2);
            let offsets = Arc::new((0..count).map(|index| (position(index) - origin).cast::<f32>().into()).collect());
            self.samples.push_front(TrailSample { frame: self.now, origin, offsets, dead: 0 });
        }
        let mut points = 0;
        let kept = self.samples.iter().take_while(|sample| {
            points += sample.offsets.len();
            points <= MAX_POINTS && self.now - sample.frame <= self.frames as u64 && sample.dead < sample.offsets.len()
        });
        self.samples.truncate(kept.count());
    }

    pub(super) fn remove(&mut self, deaths: &Deaths) {
        for sample in &mut self.samples {
            if deaths.others.is_empty() {
                sample.dead = (sample.dead + deaths.oldest).min(sample.offsets.len());
            } else {
                let offsets = Arc::make_mut(&mut sample.offsets);
                offsets.drain(..std::mem::take(&mut sample.dead));
                deaths.remove_from(offsets);
            }
        }
    }
}
