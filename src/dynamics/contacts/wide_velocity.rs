//! [`WideVelocity`] gathers the velocities of eight bodies into SIMD lanes, and scatters them back.

use crate::base::wide::{LANES, Lanes, Wide, Wide3};
use fearless_simd::prelude::*;

/// A linear and an angular velocity in each lane. It also serves for a translation and a rotation vector.
#[derive(Clone, Copy)]
pub struct WideVelocity<S: Simd> {
    pub linear: Wide3<S>,
    pub angular: Wide3<S>,
}

/// Turns eight rows of eight numbers into eight columns.
#[inline(always)]
fn transpose<S: Simd>(rows: [Wide<S>; 8]) -> [Wide<S>; 8] {
    #[inline(always)]
    fn shuffle<S: Simd>([a, b, c, d, e, f, g, h]: [Wide<S>; 8]) -> [Wide<S>; 8] {
        let (ae, bf, cg, dh) = (a.interleave(e), b.interleave(f), c.interleave(g), d.interleave(h));
        [ae.0, ae.1, bf.0, bf.1, cg.0, cg.1, dh.0, dh.1]
    }
    shuffle(shuffle(shuffle(rows)))
}

impl<S: Simd> WideVelocity<S> {
    /// Loads the bodies at `indices`. Each has its six components side by side in one `Lanes`.
    #[inline(always)]
    pub fn gather(simd: S, bodies: &[Lanes], indices: &[u32; LANES]) -> Self {
        let mut rows = [Wide::splat(simd, 0.0); LANES];
        for lane in 0..LANES {
            rows[lane] = bodies[indices[lane] as usize].load(simd);
        }
        let [x, y, z, u, v, w, ..] = transpose(rows);
        Self { linear: Wide3(x, y, z), angular: Wide3(u, v, w) }
    }

    #[inline(always)]
    pub fn scatter(self, bodies: &mut [Lanes], indices: &[u32; LANES]) {
        let (Wide3(x, y, z), Wide3(u, v, w)) = (self.linear, self.angular);
        let rows = transpose([x, y, z, u, v, w, w, w]);
        for lane in 0..LANES {
            bodies[indices[lane] as usize].store(rows[lane]);
        }
    }
}
