//! Manifolds and times of impact for two meshes that meet by their true surfaces. `have_surfaces` in `collider.rs` tells which do.
//!
//! `surface_features.rs` finds their contacts, but only up to a small depth. Meshes that were put deep into each other
//! are pushed apart as convex parts instead, until their surfaces can take over.

use super::collider::Collider;
use super::manifold::RawManifold;
use super::motion::Motion;
use super::pair::Response;
use super::pair_query::PairQuery;
use super::surface_features::{FeatureContact, PosedSurface, SearchRange, SurfaceContacts, find_contacts};
use super::sweep::{Approach, sweep};
use super::tuning;
use crate::base::math::{Pose, map_pair};
use crate::geometry::{Decomposition, Surface};
use smallvec::smallvec;
use std::ops::ControlFlow;

/// Keeps as many manifolds as a pair may have: the deepest, and then always the one that holds in the newest direction.
fn keep_diverse(manifolds: &mut Vec<RawManifold>, size: f64) {
    for count in 1..tuning::MAX_MANIFOLDS.min(manifolds.len()) {
        let (kept, rest) = manifolds.split_at_mut(count);
        let worth = |manifold: &RawManifold| {
            let likeness = kept.iter().map(|known| known.normal.dot(&manifold.normal)).fold(-1.0, f64::max);
            let gap = (manifold.min_separation() - kept[0].min_separation().max(0.0)).max(0.0);
            (1.0 - likeness).sqrt() / (1.0 + tuning::REDUCTION_FALLOFF * gap / size)
        };
        let best = rest.iter().map(worth).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        rest.swap(0, best.map_or(0, |best| best.0));
    }
    manifolds.truncate(tuning::MAX_MANIFOLDS);
}

impl<'a> PairQuery<'a> {
    fn collider(&self, side: usize) -> &'a Collider {
        self.collisions.collider(self.pair.slots[side])
    }

    /// The same query, with each dynamic mesh as convex parts.
    pub(super) fn with_convex_parts(&self) -> Self {
        let parts = |side: usize| self.collider(side).shape.pieces(Decomposition::Solid);
        let pieces =
            map_pair([0, 1], |side| if self.collider(side).is_dynamic { parts(side) } else { self.pieces[side] });
        Self { pieces, ..*self }
    }

    /// This is `None` for a pair that is not solid, since that may overlap to any depth.
    pub(super) fn surfaces(&self) -> Option<[&'a Surface; 2]> {
        let surfaces = [self.collider(0).shape.surface()?, self.collider(1).shape.surface()?];
        matches!(self.pair.response, Response::Solid(_)).then_some(surfaces)
    }

    /// Scenery is hollow, since it may be a room.
    fn feature_contacts(&self, surfaces: [&Surface; 2], poses: &[Pose; 2], margin: f64) -> SurfaceContacts {
        let posed = |side: usize| PosedSurface {
            surface: surfaces[side],
            pose: poses[side],
            is_solid: surfaces[side].is_closed && self.collider(side).is_dynamic,
        };
        // The cost grows with the depth that is searched, so that follows how deep the pair already is.
        let (size, known) = (self.pair.size, -self.pair.cached_distance.min(0.0));
        let max_depth =
            (margin + 2.0 * known).clamp(tuning::MIN_FEATURE_DEPTH * size, tuning::MAX_FEATURE_DEPTH * size);
        let mut found = find_contacts(map_pair([0, 1], posed), SearchRange { max_depth, margin }, size);
        found.contacts.retain(|contact| self.pair.admits(poses, contact.normal, contact.point.separation));
        if !found.contacts.is_empty() {
            let (supports, slop) = (self.support_planes(false), self.pair.slop());
            found.contacts.retain(|contact| {
                !supports.iter().any(|support| support.hides_point(&contact.point, contact.normal, slop))
            });
        }
        found
    }

    /// Like `find_manifolds`. Returns `None` if the meshes overlap too deeply.
    pub(super) fn surface_manifolds(&self, poses: &[Pose; 2], margin: f64) -> Option<(Vec<RawManifold>, f64)> {
        let found = self.feature_contacts(self.surfaces()?, poses, margin);
        if found.is_unresolved(self.pair.slop()) {
            return None;
        }
        let SurfaceContacts { mut contacts, distance, .. } = found;
        contacts.sort_by(|a, b| a.point.separation.total_cmp(&b.point.separation));
        let mut manifolds: Vec<RawManifold> = Vec::new();
        for FeatureContact { normal, point } in contacts {
            match manifolds.iter_mut().find(|known| known.normal.dot(&normal) > tuning::MERGE_COSINE) {
                Some(known) => known.points.push(point),
                None => manifolds.push(RawManifold { normal, points: smallvec![point], rolling_radii: None }),
            }
        }
        if manifolds.len() > tuning::MAX_MANIFOLDS {
            keep_diverse(&mut manifolds, self.pair.size);
        }
        manifolds.iter_mut().for_each(|manifold| manifold.reduce(self.pair.size));
        Some((manifolds, distance))
    }

    /// Like `time_of_impact`. Each advance goes as far as the first contact that would close at its present speed, but no
    /// farther than the distance within which the contacts were sought.
    pub(super) fn surface_time_of_impact(
        &self,
        surfaces: [&Surface; 2],
        start: &[Motion; 2],
        duration: f64,
    ) -> Option<f64> {
        let (pair, threshold) = (self.pair, self.min_impact_speed(start, duration));
        let touch = sweep(duration, |time, advances| {
            let motions @ [a, b] = map_pair(*start, |motion| motion.after(time));
            let (left, travel) = (duration - time, pair.max_travel(&motions, duration - time));
            let margin = travel.min(tuning::SURFACE_SWEEP_MARGIN * pair.size) + pair.slop();
            let found = self.feature_contacts(surfaces, &[a.pose, b.pose], margin);
            let mut wait = found.distance.max(margin) / travel * left;
            for FeatureContact { normal, point } in found.contacts {
                let speed = (a.velocity_at(point.position) - b.velocity_at(point.position)).dot(&normal);
                if speed > threshold && point.separation < tuning::SURFACE_TOI_DISTANCE * pair.slop() {
                    return ControlFlow::Break(());
                }
                wait = if speed > threshold { wait.min(point.separation / speed) } else { wait };
            }
            // Fast rotation makes the advances tiny, so after many it is only sampled.
            let sample = (duration / tuning::FALLBACK_SAMPLES).min(margin / (a.velocity - b.velocity).norm());
            let min_advance = if advances < tuning::MAX_CONSERVATIVE_STEPS { 0.0 } else { sample };
            let distance = if wait < left { wait } else { f64::INFINITY };
            ControlFlow::Continue(Approach { distance, speed: 1.0, acc: 0.0, min_advance })
        });
        touch.map(|(time, ())| time)
    }
}
