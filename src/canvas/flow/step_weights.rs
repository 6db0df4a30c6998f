//! The rule by which a step integrates the forces on a parcel of fluid. See [`StepWeights`].
//!
//! A step takes the velocity u to `keep·u + history·a + gain·F`. F is the sum of the forces at the end of the step, and a
//! is an earlier acceleration. If a is the last step's F, this is the trapezoidal rule, which loses no energy but rings
//! under stiff viscosity. If a is the mean over the last step, it is BDF2, which never rings but weakens eddies. Any blend
//! of the two is of the second order (Dahlquist 1963, "A special stability problem for linear multistep methods").

use crate::base::math::Decay;

/// The least share of BDF2. It makes the pressure settle within a few steps of a sudden change.
const MIN_BDF2_SHARE: f64 = 0.2;

pub(super) struct StepWeights {
    pub dt: f32,
    pub keep: f32,
    pub history: f32,
    pub gain: f32,
    /// The mean velocity over the step is `mean·u + lead·a`.
    pub mean: f32,
    pub lead: f32,
    /// With the new velocity w, the next a is `of_carried·(w − keep·u) + of_explicit·(w − keep·u − history·a)`.
    pub of_carried: f32,
    pub of_explicit: f32,
    /// How many seconds before the end of the step the next a holds.
    pub lag: f64,
}

impl StepWeights {
    /// Without the `lag` of a last step, this is backward Euler. `diffusion` is ν·dt in cells². Damping is exact.
    pub fn new(dt: f64, lag: Option<f64>, damping: f64, diffusion: f64) -> Self {
        let Decay { keep, gain: whole } = Decay::new(damping, dt);
        let history = lag.map_or(0.0, |lag| keep * whole * 0.5 * dt / (dt + lag));
        let bdf2_share = if lag.is_some() { (0.5 * diffusion).clamp(MIN_BDF2_SHARE, 1.0) } else { 1.0 };
        let lead = if damping * dt < 1e-6 { 0.5 * dt } else { (1.0 - whole / dt) / damping };
        Self {
            dt: dt as f32,
            keep: keep as f32,
            history: history as f32,
            gain: (whole - history) as f32,
            mean: (whole / dt) as f32,
            lead: lead as f32,
            of_carried: (bdf2_share / whole) as f32,
            of_explicit: ((1.0 - bdf2_share) / (whole - history)) as f32,
            lag: 0.5 * dt * bdf2_share,
        }
    }
}
