//! Spares a look at pairs that are well apart, and at volumes that are well within their boxes.
//!
//! Each volume has a mileage: no point of its surface has travelled farther. What was found to be some distance away
//! cannot be reached before the mileages have grown by as much.

use super::{Collisions, Pair, Response};

/// For a solid pair that does not touch.
#[derive(Clone, Copy, Debug)]
pub struct Lull {
    pub slots: [u32; 2],
    /// The sum of the two mileages at which it could meet.
    meeting: f64,
    pub size: f64,
    /// It is looked at when it comes this close, or moves by this much in a frame.
    margin: f32,
    stride: f32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Lulls {
    /// By slot: its mileage, and that at which it could leave its box.
    mileages: Vec<f64>,
    leashes: Vec<f64>,
    pairs: Vec<Option<Lull>>,
}

impl Lulls {
    pub fn make_room(&mut self, slots: usize) {
        self.mileages.resize(slots, 0.0);
        self.leashes.resize(slots, f64::NEG_INFINITY);
    }

    pub fn leash(&mut self, slot: usize, leeway: f64) {
        self.leashes[slot] = self.mileages[slot] + leeway;
    }
}

impl Lull {
    /// For a pair that was settled as the frame began, with this distance left.
    pub fn of(pair: &Pair, clearance: f64) -> Option<Self> {
        let is_apart = matches!(pair.response, Response::Solid(_)) && pair.manifolds.is_empty() && !pair.is_touching;
        is_apart.then(|| Self {
            slots: [pair.slots[0] as u32, pair.slots[1] as u32],
            meeting: clearance,
            size: pair.size,
            margin: (2.0 * pair.slop()) as f32,
            stride: pair.stride() as f32,
        })
    }
}

impl Collisions {
    fn mileage_of(&self, lull: &Lull) -> f64 {
        self.lulls.mileages[lull.slots[0] as usize] + self.lulls.mileages[lull.slots[1] as usize]
    }

    #[inline]
    pub fn set_lull(&mut self, pair: usize, lull: Option<Lull>) {
        if pair >= self.lulls.pairs.len() {
            self.lulls.pairs.resize(pair + 1, None);
        }
        self.lulls.pairs[pair] = lull.map(|lull| Lull { meeting: lull.meeting + self.mileage_of(&lull), ..lull });
    }

    /// The pair's lull and the distance that is left of it, if that lasts while each volume goes as far as `travel` says.
    #[inline(always)]
    pub fn lull(&self, pair: usize, travel: impl Fn(usize) -> f64) -> Option<(&Lull, f64)> {
        let lull = self.lulls.pairs[pair].as_ref()?;
        let (clearance, travel) =
            (lull.meeting - self.mileage_of(lull), travel(lull.slots[0] as usize) + travel(lull.slots[1] as usize));
        (travel <= lull.stride.into() && clearance > f64::from(lull.margin) + travel).then_some((lull, clearance))
    }

    /// How far the volume is known to be able to go within its box, from where the frame began.
    pub fn known_leeway(&self, slot: usize) -> f64 {
        self.lulls.leashes[slot] - self.lulls.mileages[slot]
    }

    /// With it go the volume's leash and the lulls of its pairs, which were counted from it.
    pub(super) fn forget_mileage(&mut self, slot: usize) {
        (self.lulls.mileages[slot], self.lulls.leashes[slot]) = (0.0, f64::NEG_INFINITY);
        for index in 0..self.pairs_of(slot).len() {
            self.set_lull(self.pairs_of(slot)[index], None);
        }
    }

    pub fn add_mileage(&mut self, slot: usize, travel: f64) {
        self.lulls.mileages[slot] += travel;
        // Beyond this, or after a frame that was not finite, the sum would hide a small step.
        let is_sound =
            self.colliders[slot].as_ref().is_none_or(|it| self.lulls.mileages[slot] < 1e9 * it.shape.size.min(1e9));
        if !is_sound {
            self.forget_mileage(slot);
        }
    }
}
