//! Keeps the amount of each colour where nothing enters or leaves. See [`Balance`].
//!
//! Interpolation that must not ring cannot also conserve: thin streaks of ink would gain a fifth in half a minute. So
//! what one frame gained is taken back in the next, by letting the pixels that grow do so a little less. That makes no new
//! extremes, and leaves still areas alone (after Bermejo and Conde 2002, "A conservative quasi-monotone semi-Lagrangian
//! scheme").

use super::super::grid::CHUNK;

/// The greatest fraction of a pixel's change that is held back.
const MAX_CORRECTION: f64 = 0.1;

/// The sums of the increases and of the decreases of some pixels.
type Changes = [f32; 2];

/// The account of one premultiplied colour.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Balance {
    surplus: f64,
    /// The fractions of the increases and of the decreases that the next frame holds back.
    held_back: [f32; 2],
}

impl Balance {
    /// Corrects a row that was carried, which is padded to whole chunks. Returns the changes of its free pixels.
    #[inline(always)]
    pub fn correct(&self, new: &mut [f32], old: &[f32], pins: &[f32]) -> Changes {
        let [of_increases, of_decreases] = self.held_back;
        let (mut increases, mut decreases) = ([0.0; CHUNK], [0.0; CHUNK]);
        let chunks = new.as_chunks_mut::<CHUNK>().0.iter_mut().zip(old.as_chunks::<CHUNK>().0);
        for ((new, old), pins) in chunks.zip(pins.as_chunks::<CHUNK>().0) {
            let mut corrected = *new;
            for lane in 0..CHUNK {
                let change = corrected[lane] - old[lane];
                corrected[lane] -= change * if change > 0.0 { of_increases } else { of_decreases };
                let change = if pins[lane] < 1.0 { corrected[lane] - old[lane] } else { 0.0 };
                increases[lane] += if change > 0.0 { change } else { 0.0 };
                decreases[lane] -= if change < 0.0 { change } else { 0.0 };
            }
            *new = corrected;
        }
        [increases.iter().sum(), decreases.iter().sum()]
    }

    /// Takes the changes of all rows in a frame.
    pub fn settle(&mut self, rows: &[Changes]) {
        let [increase, decrease] = rows.iter().fold([0.0; 2], |[a, b], &[c, d]| [a + f64::from(c), b + f64::from(d)]);
        self.surplus =
            (self.surplus + increase - decrease).clamp(-MAX_CORRECTION * decrease, MAX_CORRECTION * increase);
        let fraction = |surplus: f64, total: f64| if surplus > 0.0 { (surplus / total) as f32 } else { 0.0 };
        self.held_back = [fraction(self.surplus, increase), fraction(-self.surplus, decrease)];
    }
}
