//! Chooses the box that the camera keeps in view when the script gives it no view.
//!
//! The box grows ahead of what moves and does not shrink again, so that the camera comes to rest.

use super::{Figure, Spot, Switch, Volume, World};
use crate::geometry::Extent;
use crate::math::Vec3;

/// The box takes in where a volume will be in this many frames.
const FORESIGHT: f64 = 24.0;
/// The box lets go of the past rather than grow beyond this many times the size of the largest volume.
const WIDEST: f64 = 150.0;
/// Scenery that is so many times larger than all that moves is a floor or a landscape, and is not framed.
const VAST: f64 = 80.0;
/// In seconds of film.
const EASE: f64 = 0.18;

#[derive(Clone, Copy, Debug)]
pub struct Framing {
    /// Where the volumes were when they were first seen.
    pub home: Extent,
    wanted: Extent,
    /// Following `wanted` in two steps starts and ends each move gently.
    halfway: Extent,
    pub shown: Extent,
    last_serial: u64,
    /// The reach of the largest scenery that counts.
    vast: f64,
    /// Whether it had nothing left to do at the last look, and the state of the volumes then if none could move.
    is_content: bool,
    content_in: Option<u64>,
}

impl Framing {
    pub(super) fn eased(self, seconds: f64) -> Self {
        let part = -libm::expm1(-seconds / EASE);
        let halfway = self.halfway.towards(&self.wanted, part);
        Self { halfway, shown: self.shown.towards(&halfway, part), ..self }
    }
}

/// What the camera needs to know of a volume.
struct Seen<'a> {
    volume: &'a Volume,
    position: Vec3,
    /// Within the foresight.
    travel: Vec3,
    reach: f64,
    size: f64,
    /// From where the scene began.
    distance: f64,
    has_trail: bool,
}

fn is_framed(volume: &Volume, vast: f64) -> bool {
    volume.is_visible() && (volume.shape.reach < vast || volume.is_dynamic())
}

fn level_of(volume: &Volume) -> Option<f64> {
    (volume.shape.is_plane() && (volume.rotation * Vec3::y()).y > 0.999).then_some(volume.position.y)
}

impl World {
    fn framed_volumes(&self, vast: f64) -> impl Iterator<Item = (u64, &Volume)> {
        self.volumes
            .iter()
            .filter(move |(_, volume)| is_framed(volume, vast))
            .map(|(handle, volume)| (handle.serial(), volume))
    }

    /// The height of the level ground, if there is one.
    pub fn ground_level(&self) -> Option<f64> {
        self.volumes.iter().filter_map(|(_, volume)| level_of(volume)).reduce(f64::max)
    }

    fn outline_of(&self, volume: &Volume) -> Extent {
        let mut extent = volume.extent();
        if self.settings.is_on(Switch::Planar) || volume.shape.is_flat() {
            (extent.low.z, extent.high.z) = (volume.position.z, volume.position.z);
        }
        extent
    }

    /// The volumes that are newer than `serial`, with the room that they will need.
    fn newcomers(&self, serial: u64, vast: f64) -> Option<Extent> {
        let new = || self.framed_volumes(vast).filter(|entry| entry.0 > serial).map(|entry| entry.1);
        let mut extent = new().map(|volume| self.outline_of(volume)).reduce(Extent::union)?;
        let ends = self.links.iter().flat_map(|(_, link)| link.all_ends()).filter(|end| end.volume.is_none());
        let anchors: Vec<Vec3> = ends.map(|end| end.point).take(256).collect();
        extent = extent.union(Extent::of(anchors.iter().copied().chain([extent.low])));
        for (volume, emitter) in new().filter_map(|volume| Some((volume, volume.emitter()?))) {
            let (pull, speed) = (self.settings.gravity.norm(), volume.speed.norm());
            let range = (speed * emitter.life.min(2.0)).min(0.5 * speed * speed / pull.max(1e-300));
            extent = extent.union(
                Extent::around(volume.position, Vec3::repeat(0.3 * range))
                    .swept(volume.speed * (0.7 * range / speed.max(1e-300))),
            );
        }
        // What hangs from an anchor may swing to its other side, and straight down.
        for volume in new().filter(|volume| volume.is_dynamic() && !volume.links.is_empty()) {
            let arms = anchors.iter().map(|anchor| anchor - volume.position);
            let Some(arm) = arms.min_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared())) else { break };
            let down = self.settings.gravity.try_normalize(0.0).unwrap_or_default();
            let swings = [2.0 * (arm - down * arm.dot(&down)), arm + down * arm.norm()];
            extent = swings.iter().fold(extent, |all, &swing| all.union(self.outline_of(volume).swept(swing)));
        }
        if let Some(level) = self.ground_level().filter(|level| extent.low.y - level < WIDEST * extent.radius()) {
            extent.low.y = level.min(extent.high.y);
        }
        Some(extent)
    }

    fn extent_of_marks(&self) -> Option<Extent> {
        let points = self.studio.marks().iter().flat_map(|mark| match mark.figure {
            Figure::Line(ends) | Figure::Arrow { ends, .. } => Some(ends),
            Figure::Text { spot: Spot::World(point), .. } => Some([point; 2]),
            Figure::Text { .. } => None,
        });
        points.map(Extent::of).reduce(Extent::union).filter(|extent| extent.radius() > 0.0)
    }

    /// The framing, brought up to date with the world as it is now.
    pub fn framing(&self) -> Option<Framing> {
        let last_serial = self.volumes.roster.last_serial;
        let Some(mut framing) = self.studio.framing else {
            let movers = || self.framed_volumes(0.0).map(|entry| entry.1);
            let spread = Extent::of(movers().map(|volume| volume.position)).radius();
            let vast = movers()
                .map(|volume| VAST * volume.reach().max(spread / 6.0))
                .reduce(f64::max)
                .filter(|_| movers().all(|volume| volume.emitter().is_none()))
                .unwrap_or(f64::INFINITY);
            let fresh = |home| Framing {
                home,
                wanted: home,
                halfway: home,
                shown: home,
                last_serial,
                vast,
                is_content: false,
                content_in: None,
            };
            return self.newcomers(0, vast).or_else(|| self.extent_of_marks()).map(fresh);
        };
        // A camera that backed away from the mouse would make it pull ever farther.
        if self.hand.is_some() {
            return Some(Framing { wanted: framing.shown, halfway: framing.shown, ..framing });
        }
        // The foresight covers several frames, so a large scene that stays in view is not gone through in each.
        let stride = (self.volumes.slot_count() / 64).clamp(1, 8) as u64;
        if framing.is_content && !self.settings.frame.is_multiple_of(stride) && framing.last_serial == last_serial {
            return Some(framing);
        }
        if framing.content_in.is_some() && framing.content_in == self.volumes.still_state() {
            return Some(framing);
        }
        let before = framing;
        if let Some(new) =
            (framing.last_serial < last_serial).then(|| self.newcomers(framing.last_serial, framing.vast)).flatten()
        {
            framing.home = framing.home.union(new);
            framing.wanted = framing.wanted.union(new);
        }
        framing.last_serial = last_serial;
        match self.framed_volumes(framing.vast).next() {
            Some(_) => {
                self.keep_up(&mut framing);
                let is_near =
                    |a: Extent, b: Extent| (a.low - b.low).norm() + (a.high - b.high).norm() < 1e-3 * a.radius();
                framing.is_content = is_near(before.wanted, framing.wanted)
                    && is_near(before.shown, framing.shown)
                    && framing.wanted.room_around(&framing.shown) > -1e-3 * framing.wanted.radius();
                framing.content_in = self.volumes.still_state().filter(|_| framing.is_content);
            }
            None => framing.wanted = self.extent_of_marks().map_or(framing.wanted, |marks| marks.union(framing.wanted)),
        }
        Some(framing)
    }

    fn keep_up(&self, framing: &mut Framing) {
        let Framing { home, wanted, vast, .. } = *framing;
        let travel = |volume: &Volume| {
            let speed = if volume.is_dynamic() && volume.emitter().is_none() { volume.speed } else { Vec3::zeros() };
            crate::math::capped(speed * (FORESIGHT * self.settings.dt()), Some(0.5 * wanted.radius()))
        };
        let (mut ground, mut seen) = (None::<f64>, Vec::with_capacity(self.volumes.slot_count()));
        for (_, volume) in self.volumes.iter() {
            ground = ground.into_iter().chain(level_of(volume)).reduce(f64::max);
            seen.extend(is_framed(volume, vast).then(|| Seen {
                volume,
                position: volume.position,
                travel: travel(volume),
                reach: volume.reach(),
                size: volume.shape.reach.max(if volume.emitter().is_some() { volume.reach() } else { 0.0 }),
                distance: (volume.position - home.centre()).norm(),
                has_trail: volume.look.trail_length > 0,
            }));
        }
        let is_inside = |it: &Seen| framing.shown.room_around(&Extent::of([it.position + it.travel])) >= 0.0;
        if seen.iter().all(|it| it.volume.rest.is_asleep && is_inside(it)) {
            return;
        }
        // A few volumes that leave the rest for good are let go.
        let middle = (seen.len() - 1) / 2;
        let mut distances: Vec<f64> = seen.iter().map(|it| it.distance).collect();
        let median = *distances.select_nth_unstable_by(middle, f64::total_cmp).1;
        let leash = (3.0 * median).max(home.radius() * if ground.is_some() && middle < 4 { 12.0 } else { 2.5 });
        let mut kept = home;
        let (mut present, mut largest) = (None::<Extent>, 0.0f64);
        for it in seen.iter().filter(|it| it.distance <= leash) {
            let sphere = Extent::around(it.position, Vec3::repeat(it.reach));
            let is_held =
                wanted.room_around(&sphere.swept(it.travel)) >= 0.0 && framing.shown.room_around(&sphere) >= 0.0;
            let now = if is_held { sphere } else { self.outline_of(it.volume) };
            if !is_held {
                framing.wanted = framing.wanted.union(now.swept(it.travel));
            }
            present = Some(present.map_or(now, |all| all.union(now)));
            kept = kept.union(Extent::around(it.position + it.travel, Vec3::zeros())).union(now);
            if it.has_trail {
                let trail = &it.volume.look.trail;
                let marked = trail.iter().step_by(trail.len().div_ceil(16).max(1)).copied();
                kept = kept.union(Extent::of(marked.chain([it.position])));
            }
            largest = largest.max(it.size);
        }
        let Some(present) = present else { return };
        let widest = (WIDEST * largest).max(3.0 * present.radius()).max(2.0 * home.radius());
        // Once something has been let go, the camera comes back to the rest.
        if seen.iter().any(|it| it.distance > leash) {
            framing.wanted = framing.wanted.towards(&kept, 0.03);
        }
        let has_trails = seen.iter().any(|it| it.has_trail);
        if framing.wanted.radius() > widest && !(has_trails && framing.wanted.radius() < 4.0 * widest) {
            let room = present.grown(0.3 * widest);
            framing.wanted = room.towards(&framing.wanted, (widest / framing.wanted.radius()).max(0.9).powi(2));
        }
        if let Some(level) = ground.filter(|&level| present.high.y > level) {
            framing.wanted.low.y = framing.wanted.low.y.max(level);
        }
        // What outruns the easing pushes the edge of the picture before it.
        framing.shown =
            Extent { low: framing.shown.low.inf(&present.low), high: framing.shown.high.sup(&present.high) };
    }
}
