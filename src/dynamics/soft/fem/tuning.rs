//! The thresholds of elastic solids, each with its unit and its reason.

/// The work that a solid's explicit steps may take in a frame, in steps × elements. Beyond it they are implicit.
pub const EXPLICIT_WORK: f64 = 6e4;

/// The bounds on the explicit steps per frame that this work allows.
pub const EXPLICIT_STEPS: [f64; 2] = [64.0, 512.0];

/// The explicit steps that cost as much as a frame of implicit ones, per entry of the factorisation and per element.
pub const STEPS_PER_FACTOR_ENTRY: f64 = 0.11;

/// The fraction of the longest stable step that is taken. The bound on the frequency leaves out the hourglass modes.
pub const STABILITY_FRACTION: f64 = 0.85;

/// The implicit steps per frame, normally and during an impact. Each length of step needs a factorisation of its own.
pub const IMPLICIT_STEPS: [f64; 2] = [4.0, 12.0];

/// In explicit steps per frame: the impacts of a solid that would need more are too brief for short steps to follow.
pub const MAX_FOLLOWED_IMPACT_STEPS: f64 = 2000.0;

/// In cells per frame: a slower approach is no impact.
pub const MIN_IMPACT_SPEED: f64 = 0.1;

/// In radians per frame: a solid that spins faster takes the short steps, since the long ones would slow it.
pub const FAST_SPIN: f64 = 0.3;

/// The factorisations that a solid keeps.
pub const KEPT_FACTORS: usize = 3;

/// The relative error in the weight of the stiffness with which a factorisation still serves.
pub const COEFFICIENT_TOLERANCE: f64 = 0.01;

/// The most rounds of Newton's method in a step, and the round from which the material may yield at the latest.
pub const MAX_ROUNDS: usize = 10;
pub const LATEST_YIELD_ROUND: usize = 4;

/// Newton's method stops at this fraction of its first correction, in the norm of the matrix.
pub const NEWTON_TOLERANCE: f64 = 0.03;

/// In cells per step, in that norm: the most that it leaves however large the first correction was, and the residual at
/// which it counts as having failed.
pub const MAX_RESIDUAL: f64 = 0.02;
pub const FAILED_RESIDUAL: f64 = 0.1;

/// A step that undoes this root mean square strain at once is too long to follow the motion.
pub const CRUSHING_STRAIN: f64 = 0.3;

/// Within a frame, a first correction that is at most this many times one that was good enough is taken to be so too.
pub const TRUSTED_GROWTH: f64 = 2.0;

/// How often a correction may be halved.
pub const MAX_HALVINGS: u32 = 5;

/// For how many steps after it last yielded a solid keeps to backward Euler.
pub const YIELD_STEPS: f64 = 24.0;

/// In radii of a node: the gap that it keeps from a convex solid. A mesh has no inside to push it out of, and gets the
/// whole radius.
pub const CONVEX_CLEARANCE: f64 = 0.01;

/// A round that leaves more than this fraction of the error shows that the factorisation may be out of date.
pub const MAX_CONTRACTION: f64 = 0.4;

/// In bounding radii: how far the shape must have changed for a new factorisation to help, when Newton's method is
/// slow and when it diverges.
pub const MIN_SHAPE_CHANGE: [f64; 2] = [0.02, 1e-4];

/// In cells per step: a smaller change of velocity ends any iteration.
pub const SPEED_TOLERANCE: f64 = 1e-6;

/// The most sweeps over the contacts and the links in a round. The next step starts from their impulses.
pub const MAX_SWEEPS: usize = 80;

/// Many contacts get fewer sweeps: as many as this allows in sweeps × contacts, but no fewer than the second number.
pub const CONTACT_WORK: usize = 4000;
pub const MIN_SWEEPS: usize = 16;

/// From this sweep on, each adds this fraction of the last change of a link's impulse (Polyak's heavy ball).
pub const FIRST_HEAVY_SWEEP: usize = 6;
pub const JOINT_MOMENTUM: f64 = 0.8;

/// The links of a solid are solved side by side. Together they may overshoot by this factor, which must be below 2.
pub const JOINT_RELAXATION: f64 = 1.7;

/// A link on more vertices than this gets whole solutions, which is cheaper than going through each vertex.
pub const MAX_SPARSE_VERTICES: usize = 12;

/// The fraction of its depth by which a buried node is pushed out in a step.
pub const DEPENETRATION_FRACTION: f64 = 0.1;

/// A contact is solved if its gap is within these multiples of what its approach, its whole relative speed and
/// gravity cover in a step.
pub const CONTACT_MARGINS: [f64; 3] = [1.5, 0.3, 3.0];

/// In cells per step: a contact that slides faster has kinetic friction.
pub const MIN_SLIDING_SPEED: f64 = 1e-3;
