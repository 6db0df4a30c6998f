//! The thresholds of the solver, grouped by subject. Each constant has its unit and the reason for it.
//!
//! These numbers are choices, and not mathematics: another value would still simulate, but would change the results.
//! Below, h is the length of one step in seconds, and a body's size is that of `Shape::size`, in metres.
//! The soft solver has its thresholds in `soft/tuning.rs`, and collision detection in `collision/tuning.rs`.

// The length of a step

/// The most steps in a frame, unless the script's `dynamic` asks for more. It bounds the time that a frame can take.
pub const MAX_STEPS: u32 = 1024;
/// The most steps in a frame that joints may ask for. A joint near a singular pose would ask for any number.
pub const MAX_JOINT_STEPS: f64 = 256.0;
/// The number of frames for which the joints' highest step rate is kept, at least. Velocity Verlet conserves energy
/// only at a constant step, so the step must change seldom.
pub const STEP_RATE_MEMORY_FRAMES: u32 = 120;
/// The same number for a mechanism that has resting contacts. It is only long enough to keep the step from flickering.
pub const CONTACT_STEP_RATE_MEMORY_FRAMES: u32 = 4;
/// In steps: a need that exceeds a whole number of steps by less than this is rounding error, and adds no step.
pub const STEP_COUNT_TOLERANCE: f64 = 1e-6;
/// The step is shortened within a frame once it is this many times as long as the joints ask for. The margin keeps a
/// brief peak from changing the step, and lies below [`MAX_STEP_OVERRUN`].
pub const REFINE_STEP_OVERRUN: f64 = 1.4;
/// In steps per second: the rate at which contacts are stiff enough for [`CONTACT_REFERENCE_LOAD`].
pub const CONTACT_STEP_RATE: f64 = 240.0;
/// In 1/s², as acceleration over size: the load on a body half a metre across under the Earth's gravity.
pub const CONTACT_REFERENCE_LOAD: f64 = 9.81 / 0.25;
/// The steps in a frame that lightly loaded contacts ask for, where that is less than [`CONTACT_STEP_RATE`]. Without
/// it, a long frame of a large, slow scene would take hundreds of steps.
pub const CONTACT_STEPS_PER_FRAME: f64 = 4.0;
/// The greatest factor by which a heavy load raises the contacts' step rate, so that one tiny body cannot stall a
/// scene.
pub const MAX_CONTACT_RATE_FACTOR: f64 = 16.0;
/// A body that is this many times as heavy as another would sink into it visibly at the usual step.
pub const MIN_HEAVY_MASS_RATIO: f64 = 10.0;
/// The lighter of those two bears the heavier if it lies in a direction that has at least this cosine with the weight.
pub const MIN_BEARING_COSINE: f64 = 0.5;
/// In bodies: such a load makes an island's steps shorter by at most this over its number of bodies, so that one heavy
/// ball cannot stall a large heap.
pub const HEAVY_LOAD_BUDGET: f64 = 256.0;

// Islands

/// A body is in a heap if it has this many dynamic neighbours, besides one for each of its links. In a row or a single
/// stack, each has two.
pub const MIN_HEAP_NEIGHBORS: usize = 3;
/// The most bodies in a plan that several islands share. They then fill SIMD lanes well, and still fit in the cache.
pub const MAX_SHARED_PLAN_BODIES: usize = 256;
/// In steps of a loose body: roughly what one end of a link costs in a step, and a soft vertex in a frame.
pub const JOINT_COST: usize = 20;
pub const SOFT_VERTEX_COST: usize = 16;
/// In the same unit: less work than this is over before another thread could start.
pub const MIN_PARALLEL_COST: usize = 1000;
/// From this round of a frame on, waking spreads through all pairs, and an island takes in all that lies within its
/// bounds. A long chain of impacts would otherwise need a round for each of its bodies.
pub const FIRST_WIDE_ROUND: u32 = 3;

// The step that a joint needs

/// In radians per step: how far the fastest vibration of a loaded joint may advance. An explicit step is stable below
/// 2.
pub const MAX_VIBRATION_PHASE: f64 = 1.0;
/// In radians per step: how far a joint's arm may swing like a pendulum, so that its period stays accurate.
pub const MAX_SWING_PHASE: f64 = 0.08;
/// In a mechanism of more joints than this, [`MAX_SWING_PHASE`] applies to this multiple of the mean square swing, and
/// not to the fastest one. The tip of a long chain would otherwise set the step for all of it.
pub const FULLY_COUNTED_JOINTS: f64 = 3.0;
/// In radians per step: how far one joint among many may swing.
pub const MAX_LONE_SWING_PHASE: f64 = 0.25;
/// In radians per step: how far a jointed body may rotate, so that Newton's method still converges.
pub const MAX_ROTATION_PHASE: f64 = 0.5;
/// An arm counts toward the step rate only if rotation adds at least this fraction to the inverse mass at its end. A
/// shorter arm hardly bends the path of its body.
pub const MIN_ARM_INV_MASS_FRACTION: f64 = 0.01;
/// The ends of a rope count as rotating this many times as fast as their relative speed over its length, so that a
/// slack rope is not crossed in one step.
pub const SLACK_ROPE_RATE_FACTOR: f64 = 2.0;
/// A symbolic row whose squared linear gradient is below this has no direction from which to take an arm or a
/// curvature.
pub const MIN_GRADIENT_SQUARED: f64 = 1e-24;

// Joints: RATTLE

/// In metres or radians: the error within which a joint counts as holding, and the scale of what the steps of one frame
/// may correct. A faster correction would be felt as an impact.
pub const JOINT_TOLERANCE: f64 = 2e-5;
/// The most error that the steps of one frame correct, in multiples of [`JOINT_TOLERANCE`]. Smaller errors are left to
/// the steps by the assembly, so they must be able to remove them within a frame.
pub const MAX_CORRECTION_TOLERANCES: f64 = 2.0;
/// The most iterations of Newton's method in a step. It normally converges in a few, so this only bounds the cost.
pub const MAX_NEWTON_STEPS: usize = 12;
/// Newton's method stops when its residual is this fraction of what curvature adds to a step. That is the relative
/// error of the centripetal force, and the next step makes up for it.
pub const NEWTON_TOLERANCE_FRACTION: f64 = 1e-3;
/// In metres or radians: it always stops at this residual, which is close to rounding error in a large scene.
pub const MIN_NEWTON_TOLERANCE: f64 = 1e-10;
/// In metres or radians: it never stops above this residual, which one step can still correct.
pub const MAX_NEWTON_TOLERANCE: f64 = 1e-6;
/// The greatest factor by which the position solve may raise a mechanism's kinetic energy. Following a curved
/// constraint adds a few percent in the middle of a step; far more means that the pose is singular.
pub const MAX_ENERGY_GAIN: f64 = 1.2;
/// In multiples of [`JOINT_TOLERANCE`] per frame: a speed whose energy the position solve may always add. Without it, a
/// mechanism at rest could not correct any error.
pub const ENERGY_FLOOR_TOLERANCES: f64 = 4.0;
/// The margin on the energy that a row which depends on time may put into its mechanism, since that is only estimated.
pub const DRIVING_ENERGY_MARGIN: f64 = 4.0;
/// In m/s or rad/s: a smaller explicit rate of a row, or change in it, is rounding error and drives nothing.
pub const MIN_DRIVING_RATE: f64 = 1e-12;
/// How many times as long as its step rate asks for a mechanism's step may be and still be stable. Beyond this, the
/// step only projects the velocities.
pub const MAX_STEP_OVERRUN: f64 = 1.8;
/// A joint is overloaded in an impact at this fraction of its cap, since a capped impulse equals it only up to
/// rounding.
pub const OVERLOAD_FRACTION: f64 = 0.999;
/// In multiples of [`JOINT_TOLERANCE`] per frame: the fastest that a stop gives way to the motor of its own joint. The
/// steps can correct that much, so even a motor of infinite strength stalls.
pub const MAX_STALL_TOLERANCES: f64 = 0.5;
/// Rounds in which joints and the contacts of their bodies are solved in turn, since each disturbs the other's result.
pub const COUPLED_ROUNDS: usize = 3;
/// Those rounds end early once the contacts change no jointed body's velocity by more than this fraction of what its
/// own weight does in a step.
pub const SETTLED_COUPLING_FRACTION: f64 = 0.02;

// Joints: softness and geometry

/// In radians per frame: a rigid row is a spring of this natural frequency. Its slight give bounds the tension of a
/// taut rope, and makes redundant rows share their load.
pub const RIGID_ROW_PHASE: f64 = 1600.0;
/// A row's least compliance, as a fraction of its inverse effective mass. It keeps the pivots of redundant rows
/// positive.
pub const MIN_RELATIVE_COMPLIANCE: f64 = 1e-12;
/// The least fraction of a soft row's stiffness that is taken implicitly. The row divides by its damping, which would
/// otherwise vanish for an undamped spring.
pub const MIN_IMPLICIT_FRACTION: f64 = 1e-6;
/// Springs are explicit while (ω·h)² and c·h/m are both at most this, where ω is the natural frequency, c the damping
/// and m the mass. That is well inside the range in which velocity Verlet is stable.
pub const MAX_EXPLICIT_SPRING_RATE: f64 = 1.0;
/// The cosine of the tilt between a hinge's two axes beyond which its error is the angle, and not the sine of it. The
/// sine would vanish again with the hinge upside down.
pub const HINGE_LARGE_TILT_COSINE: f64 = 0.5;
/// A hinge whose axes are opposite to within this sine has no direction of tilt, so any direction is taken.
pub const MIN_HINGE_TILT_SINE: f64 = 1e-9;
/// In radians: a joint's whole turns are counted when it may have turned this far, which is safely less than half a
/// turn.
pub const MAX_UNCOUNTED_ANGLE: f64 = 1.0;
/// A ball joint whose axes are parallel to within this sine has no axis of swing, so any axis is taken.
pub const MIN_SWING_SINE: f64 = 1e-12;
/// The least value of 1 + cos θ that a twist is divided by. At a swing θ of half a turn, the twist has no meaning.
pub const MIN_TWIST_DIVISOR: f64 = 1e-3;
/// In metres: a soft symbolic row may always ask its bodies to move this far to remove an error, however flat it is.
pub const MIN_TRUSTED_DISTANCE: f64 = 1.0;

// Joints: assembly by Levenberg–Marquardt

/// The most iterations in a frame. Joints that cannot all hold would otherwise be tried for ever.
pub const MAX_ASSEMBLY_STEPS: usize = 60;
/// In radians: the most that one iteration rotates a body, since the rows are linear only for small rotations.
pub const MAX_ASSEMBLY_ANGLE: f64 = 0.3;
/// The first and least damping, as compliance over a row's inverse mass. It is almost a plain Gauss–Newton step.
pub const MIN_ASSEMBLY_DAMPING: f64 = 1e-6;
/// The damping at which the assembly gives up, because its steps have become too short to matter.
pub const MAX_ASSEMBLY_DAMPING: f64 = 1e2;
/// The factor on the damping after an iteration that lowered the error, which makes the next one bolder.
pub const ASSEMBLY_DAMPING_DECREASE: f64 = 0.1;
/// The factor on the damping after an iteration that did not, which makes the next one shorter.
pub const ASSEMBLY_DAMPING_INCREASE: f64 = 30.0;
/// The assembly is done at this fraction of [`JOINT_TOLERANCE`], which leaves the steps nothing to correct.
pub const ASSEMBLY_TOLERANCE_FRACTION: f64 = 1e-4;
/// An iteration that leaves more than this fraction of the error has found the best fit of joints that conflict.
pub const ASSEMBLY_STALL_RATIO: f64 = 0.9999;

// The row system

/// The most active sets that one solve tries. Each costs a factorisation.
pub const MAX_ACTIVE_SET_ROUNDS: usize = 48;
/// The guesses in which all rows that overshoot stop at once. That is quick but can cycle, so later ones stop only the
/// first.
pub const BLOCK_PIVOTING_ROUNDS: usize = 5;
/// In m/s or rad/s: a row changes state only for a larger violation, so that rounding error cannot make it flip.
pub const ACTIVE_SET_TOLERANCE: f64 = 1e-12;
/// A row is left out if its inverse effective mass is at most this fraction of what unrestricted bodies would give it.
/// No body can follow such a row, and its pivot would be rounding error.
pub const DEGENERATE_ROW_FRACTION: f64 = 1e-14;
/// The least linear inverse mass of a row, as a fraction of its whole. It keeps an almost purely angular row compliant.
pub const MIN_LINEAR_INV_MASS_FRACTION: f64 = 1e-9;
/// A body with more blocks of rows than this is a hub. Coupling its blocks directly would cost the cube of their
/// number.
pub const MAX_COUPLED_BLOCKS: usize = 16;

// Resting contacts

/// The natural frequency of a soft contact, in cycles per step: 30 Hz at 240 steps a second. Stiffer contacts jitter.
pub const CONTACT_CYCLES_PER_STEP: f64 = 0.125;
/// The factor on that frequency against a static or kinematic body, so that a pile does not press through its floor.
pub const STATIC_CONTACT_FREQUENCY_FACTOR: f64 = 2.0;
/// The damping ratio of a soft contact. It is far above 1, so that an overlap is pushed out without a bounce.
pub const CONTACT_DAMPING_RATIO: f64 = 10.0;
/// In sizes of the pair per step: the fastest that an overlap is pushed out, so that small bodies are not flung apart.
pub const MAX_PUSH_OUT_SIZES_PER_STEP: f64 = 0.025;
/// In m/s: a second bound on that speed, for a body one metre across. It grows with the square root of the size, as the
/// speed of a fall through that size does.
pub const MAX_PUSH_OUT_SPEED: f64 = 3.0;
/// In steps at that speed: the depth beyond which a contact with a static body is rigid, and no longer a spring.
pub const MAX_SINK_STEPS: f32 = 8.0;
/// The most rounds over the points of one manifold in a pass. After a landing, or while an overlap is pushed out, a
/// single round would leave the body with a small hop.
pub const MAX_MANIFOLD_ROUNDS: usize = 8;
/// A manifold needs no further round once a round changes its load by at most this fraction. Resting piles stop at
/// once.
pub const SETTLED_LOAD_FRACTION: f32 = 0.02;
/// Nor does it once a round changes its velocity by at most this fraction of the push-out speed, as under a tiny load.
pub const SETTLED_PUSH_OUT_FRACTION: f32 = 3e-4;
/// A contact that slips faster than this fraction of the push-out speed has overcome its static friction.
pub const SLIDING_PUSH_OUT_FRACTION: f32 = 2e-3;
/// The most awake bodies in a region, which one thread solves. Smaller regions would leave more contacts between
/// regions, and those are solved on one thread.
pub const MAX_REGION_BODIES: usize = 1500;
/// The axis along which to split a region is chosen from one body in this many, since an estimate is enough.
pub const REGION_SAMPLE_STRIDE: usize = 7;

// Continuous collision detection (CCD) and impacts

/// A body with more impacts than this in one step is in an inelastic collapse, an endless series of ever smaller
/// bounces. Its impacts stop bouncing.
pub const MAX_BOUNCES: u32 = 64;
/// The same count for a restitution of 1, which cannot collapse. It only bounds the cost of a step.
pub const MAX_ELASTIC_BOUNCES: u32 = 10_000;
/// A body with more impacts than this that did not bounce is being crushed, and is halted so that it cannot tunnel.
pub const MAX_INELASTIC_IMPACTS: u32 = 2 * MAX_BOUNCES;
/// Each step lowers that count by only this many, so that a body which stays crushed does not cost the full count
/// again.
pub const INELASTIC_IMPACTS_FORGOTTEN_PER_STEP: u32 = 4;
/// In sizes of the pair per step: a time of impact at which nothing approaches faster than this is a false alarm.
pub const MIN_APPROACH_SIZES_PER_STEP: f64 = 1e-9;
/// After a false alarm, the sweep resumes at most this fraction of the step later, so that it always makes progress.
pub const TOI_RETRY_STEP_FRACTION: f64 = 1.0 / 512.0;
/// In that time the pair may move by at most this fraction of its size, so that it cannot tunnel unseen.
pub const TOI_RETRY_SIZE_FRACTION: f64 = 0.05;
/// A bouncy pair that comes to rest has a restitution threshold of at least this fraction of its approach speed, so
/// that what the impact leaves of that speed does not count as a new impact.
pub const MIN_THRESHOLD_APPROACH_FRACTION: f64 = 1e-6;
/// The most touching pairs, besides the one that hit, that take part in an impact. Its direct solve must stay small.
pub const MAX_IMPACT_NEIGHBORS: usize = 16;
/// The compliance of an impact's rows, as a fraction of their inverse effective mass. The four points of a flat landing
/// are redundant, and this makes them share the impulse.
pub const IMPACT_RELATIVE_COMPLIANCE: f64 = 1e-11;
/// The most rounds in which an impact's friction and the normal impulses that bound it are solved in turn.
pub const FRICTION_ROUNDS: usize = 6;
/// Those rounds stop once no bound on friction changes by more than this fraction, which no one could see.
pub const FRICTION_TOLERANCE: f64 = 1e-3;
/// The fraction by which an impact may give back more energy than it took, so that rounding does not trim an elastic
/// one.
pub const IMPACT_WORK_TOLERANCE: f64 = 1e-9;
/// The fraction of its work by which an elastic impact may differ, to make up for the energy error of linked bodies.
/// That changes its restitution by half a percent at most.
pub const MAX_REPAID_FRACTION: f64 = 0.01;
/// As a fraction of the energy that an impact absorbs: the most work that joints without motors may do in it by error.
pub const MAX_JOINT_WORK_FRACTION: f64 = 0.01;
/// A frame's change in the energy of linked bodies counts as an error up to this fraction of their energy and work.
pub const MAX_FRAME_ENERGY_ERROR: f64 = 0.02;

// Sleep

/// In seconds: how long an island must be still before it sleeps, so that a turning point is not taken for rest.
pub const SLEEP_DELAY: f64 = 0.5;
/// It must also be still for this many frames, which is the longer wait when frames are long.
pub const SLEEP_DELAY_FRAMES: f64 = 30.0;
/// In m/s: a body whose size is one metre is still below this speed. It grows with the square root of the size, as
/// speeds under gravity do.
pub const SLEEP_SPEED: f64 = 1.5e-3;
/// In sizes per second: a second bound on that speed, since the first would let a tiny body sleep while it visibly
/// moves.
pub const MAX_SLEEP_SIZES_PER_SECOND: f64 = 0.02;
/// In frames per second: below this frame rate the speed shrinks in proportion, since a long frame shows slow motion.
pub const SLEEP_REFERENCE_FRAME_RATE: f64 = 60.0;
/// The factor on that speed for a body with links, since a long pendulum is very slow near its turning points.
pub const LINKED_SLEEP_SPEED_FACTOR: f64 = 0.1;
/// The factor on that speed for the mean speed of a soft volume's vertex over the whole delay. It is small, since a
/// strongly damped volume creeps a long way at a low speed.
pub const SOFT_SLEEP_DRIFT_FACTOR: f64 = 0.1;
/// A body is not still if its speed has grown by more than this factor, since it may be starting to topple or slide.
pub const MAX_SLEEP_SPEED_GROWTH: f64 = 1.5;
/// Growth by less than this fraction of the sleep speed is the solver's noise, and does not count.
pub const SLEEP_SPEED_NOISE_FRACTION: f64 = 0.01;

// Rigid bodies

/// Principal moments that differ by at most this fraction count as equal, and the body takes the cheap path of a
/// sphere.
pub const ISOTROPIC_INERTIA_TOLERANCE: f64 = 1e-12;
/// In radians: the most that a freely rotating body turns in one splitting step. The energy error grows with its
/// square.
pub const MAX_SPLITTING_ANGLE: f64 = 0.1;
/// The most splitting steps in a drift, which bounds its cost. A faster body only rotates about its angular momentum,
/// which also keeps its energy.
pub const MAX_SPLITTING_STEPS: f64 = 1024.0;
/// In m/s: added to a vertex's speed limit, so that rounding error at a limit of zero does not stop the whole body.
pub const VERTEX_SPEED_TOLERANCE: f64 = 1e-12;

// The mouse

/// The fraction of its missing velocity that a grabbed point is given in a frame. It is close to critical damping.
pub const MOUSE_GRAB_VELOCITY_FRACTION: f64 = 0.7;
/// The fraction of its angular velocity that a grabbed body keeps in a frame. It would otherwise swing for ever.
pub const MOUSE_GRAB_ANGULAR_RETENTION: f64 = 0.9;

// Fields

/// The drag along a sheet, as a fraction of the drag across it. Without it, a sheet would fall edgewise unchecked.
pub const SKIN_FRICTION: f64 = 0.02;
/// Drag that would take this fraction of the relative velocity in one substep is evaluated at the end of the substep,
/// and not in its middle, where it could overshoot.
pub const MAX_MIDPOINT_DRAG_FRACTION: f64 = 0.5;
/// In m⁴: added to the square of a vertex's area, so that a vertex with no area does not divide by zero.
pub const MIN_AREA_SQUARED: f64 = 1e-200;
/// A whole falloff exponent below this is raised by multiplication, which is much faster than `pow`.
pub const MAX_INTEGER_FALLOFF: f64 = 8.0;
