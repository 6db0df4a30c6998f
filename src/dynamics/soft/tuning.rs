//! The thresholds of the soft solver, each with its unit and its reason. A "step" is an inner step of a soft island.

// The number of inner steps.

/// The explicit steps per frame that any island may take, however large it is. It also caps the steps that links
/// and buoyancy can ask for.
pub const MIN_EXPLICIT_BUDGET: f64 = 256.0;

/// The explicit steps per frame that a small island may take. Its steps are cheap, and unlike implicit steps they
/// lose no energy.
pub const MAX_EXPLICIT_BUDGET: f64 = 4096.0;

/// The work allowed per frame between those two budgets, in steps × (edges + vertices). An island whose springs
/// need more is stepped implicitly.
pub const EXPLICIT_WORK: f64 = 4e6;

/// The fraction of the longest stable step that is taken. It can be near 1 because the bound on the frequency is
/// usually an overestimate.
pub const STABILITY_FRACTION: f64 = 0.95;

/// The same fraction for strands, where that bound is nearly exact, and for islands with joints, which add
/// stiffness.
pub const TIGHT_STABILITY_FRACTION: f64 = 0.8;

/// The steps per radian of the fastest vibration. Slow springs are visible, so they should be accurate as well as
/// stable.
pub const STEPS_PER_RADIAN: f64 = 2.0;

/// The steps per frame beyond which only stability asks for more. A vibration that fast cannot be seen.
pub const MAX_ACCURACY_STEPS: f64 = 16.0;

/// The minimum steps per frame where soft bodies can hit each other or themselves. Those contacts get few
/// iterations, and rely on short steps instead.
pub const SOFT_CONTACT_STEPS: f64 = 8.0;

/// In steps: this is subtracted before the count is rounded up, so that rounding error does not add a step.
pub const STEP_COUNT_TOLERANCE: f64 = 1e-6;

// Implicit steps.

/// The minimum implicit steps per frame. Backward Euler damps all motion, and does so less in shorter steps.
pub const MIN_IMPLICIT_STEPS: f64 = 32.0;

/// The fraction of its explicit budget that an island may take as implicit steps, since each costs several explicit
/// ones.
pub const IMPLICIT_BUDGET_FRACTION: f64 = 0.25;

/// The conjugate gradient iteration stops when the squared, preconditioned residual has fallen to this fraction of
/// its first value.
pub const CG_TOLERANCE: f64 = 1e-10;

/// The bounds on the cap on those iterations, which is otherwise the number of unknowns. Rounding can make a tiny
/// system need more than that, and a large one must not stall the frame.
pub const MIN_CG_ITERATIONS: usize = 16;

/// See [`MIN_CG_ITERATIONS`].
pub const MAX_CG_ITERATIONS: usize = 200;

/// In units of the lightest vertex's mass / step²: the greatest stiffness from which the sideways resistance of a
/// stretched edge is computed. A nearly rigid edge would otherwise stop turning at the slightest stretch.
pub const MAX_GEOMETRIC_STIFFNESS: f64 = 1e4;

/// The fraction of its error that a support force corrects per step, in units of the vertex's share of the island's
/// mass. Near 1 the forces would oscillate.
pub const SUPPORT_LEARNING_RATE: f64 = 0.3;

// Expected loads, and the rods of ropes.

/// The tension to expect, as a multiple of the weight and the applied forces. A pendulum released from the
/// horizontal pulls with three times its weight.
pub const LOAD_FACTOR: f64 = 3.0;

/// The acceleration assumed when gravity is weaker, in bounding radii per frame². A weightless rope must still bear
/// being swung about.
pub const MIN_LOAD_ACC: f64 = 1e-3;

/// The tension to expect from a gas, in units of pressure × volume^(2/3). That is a generous bound on the force
/// across the body's widest section.
pub const GAS_LOAD_FACTOR: f64 = 4.0;

/// The strain that a rod should have under the expected load, if explicit steps can afford that stiffness.
pub const TARGET_ROD_STRAIN: f64 = 1e-4;

/// The greatest strain that a rod may have under the expected load, even if that needs implicit steps.
pub const MAX_ROD_STRAIN: f64 = 1e-3;

/// In units of vertex mass × (explicit steps per second)²: the stiffest rod that the explicit budget can step. The
/// stability limit of an undamped chain is 1.
pub const MAX_EXPLICIT_ROD_STIFFNESS: f64 = 0.3;

/// A rod's damping, in units of √(stiffness × vertex mass). It keeps the rod from ringing.
pub const ROD_DAMPING: f64 = 0.2;

// Elastic forces.

/// This is added to a length or its square, in whatever unit that has, so that a collapsed element gives zero
/// instead of NaN. It is too small to change any other result.
pub const ZERO_GUARD: f64 = 1e-200;

/// The cap on the gradient of a bending angle, as a multiple of its value at rest. The gradient grows without bound
/// as faces or segments collapse, and the step is chosen for the capped value.
pub const MAX_BEND_GRADIENT_RATIO: f64 = 1.5;

/// In radians: a strand that is bent less than this at rest counts as straight, and is damped in every direction. A
/// curved one is damped only in the plane of its bend, so that it can spin freely.
pub const MIN_REST_BEND: f64 = 1e-6;

/// The fraction of its first volume below which a gas gets no stiffer. It must match the cap in `Gas::pressure_in`.
pub const MIN_GAS_VOLUME_RATIO: f64 = 0.05;

/// The distance around a vertex, in units of the square root of its area. It estimates the stiffness that pressure
/// gives to faces as they turn.
pub const VERTEX_PERIMETER: f64 = 3.0;

/// The factor of safety on a gas's estimated stiffness, which can rise within a step as the gas is squeezed.
pub const GAS_STIFFNESS_MARGIN: f64 = 2.0;

/// A strain that is added to the tearing strain, so that rounding error cannot tear an edge that is at rest.
pub const TEAR_TOLERANCE: f64 = 1e-12;

// Cells that must not turn inside out. Sizes are fractions of the area or volume at rest.

/// The size at which a shrinking cell is stopped. It is well above zero, where the cell's gradient may vanish.
pub const MIN_CELL_RATIO: f64 = 0.3;

/// As its least height over its shortest edge: a cell that is thinner than this is padded to it. With less, ordinary
/// wobbling would squeeze the slivers of a ball, and with more, a ball would keep small dents.
pub const MIN_CELL_THICKNESS: f64 = 0.36;

/// The size below which a cell pushes back. Above it, a jelly is only its springs.
pub const RESISTING_CELL_RATIO: f64 = 0.65;

/// The stiffness of that push along the cell's height, as a multiple of the stiffness of its edges.
pub const CELL_STIFFNESS: f64 = 2.0;

/// The size below which a cell stiffens to bear a load. It is above the minimum, so that the load stops about there.
pub const BEARING_CELL_RATIO: f64 = 0.45;

/// How far below that size the push reaches [`CELL_LOAD_FACTOR`].
pub const BEARING_CELL_RANGE: f64 = 0.15;

/// The push at that depth, as a multiple of the load's weight, roughly. It must stop a load that has fallen.
pub const CELL_LOAD_FACTOR: f64 = 100.0;

/// In units of √(gravity × the jelly's radius): a load that leaves at this speed is pushed half as hard.
pub const CELL_REBOUND_SPEED: f64 = 0.3;

/// In units of vertex mass / step²: the greatest stiffness of one cell. About twenty cells push a vertex together, and
/// the limit of stability for their sum is 4.
pub const MAX_CELL_STIFFNESS: f64 = 0.1;

/// The most steps per frame that squeezed cells may ask for.
pub const MAX_CELL_STEPS: f64 = 1024.0;

/// The most that a cell is expected to shrink in one step of the rigid solver. Its vertices vibrate, so their present
/// velocities promise too much.
pub const MAX_EXPECTED_SQUEEZE: f64 = 0.1;

/// The size below which a cell is checked in every step. The others are checked only at a rescan.
pub const WATCHED_CELL_RATIO: f64 = 0.8;

/// In lattice spacings: how far vertices may move relative to each other before all cells are scanned again. It is
/// too little to take an unwatched cell down to the minimum.
pub const CELL_RESCAN_TRAVEL: f64 = 0.1;

/// In sizes per second: how fast a cell that is already too small grows back. Restoring it at once would add
/// energy.
pub const CELL_RECOVERY_RATE: f64 = 4.0;

/// A cell that is short of its size by less than this is left alone, so that the iteration can end early.
pub const CELL_SIZE_TOLERANCE: f64 = 1e-4;

/// The maximum passes over the watched cells per step. Cells share vertices, so correcting one disturbs others.
pub const CELL_ITERATIONS: usize = 4;

/// A cell is left alone if its gradient is below this, in a power that has no unit once it is divided by the rest
/// size. A tiny gradient would need a huge impulse.
pub const MIN_CELL_GRADIENT: f64 = 1e-6;

/// A flat jelly is guarded only if the cosine between its normal and z exceeds this, since its areas are measured
/// in the xy plane.
pub const MIN_FACE_UP_COSINE: f64 = 0.99;

// Links and vertex clusters.

/// In lattice spacings: an anchor this close to its vertex is taken to be on it, which lets it become a pin.
pub const VERTEX_SNAP_DISTANCE: f64 = 1e-6;

/// The passes per half step over links other than springs when clusters share vertices. Each pass removes only part
/// of the error there, because the masses are split.
pub const OVERLAPPING_CLUSTER_ITERATIONS: usize = 8;

/// In inner steps: the frame length for which joints on clusters set their stiffness, if the real frame is longer.
/// A light cluster may bear a heavy load.
pub const JOINT_RESPONSE_STEPS: f64 = 8.0;

/// The inertia that a straight strand is given about its own axis, as a fraction of its inertia across that axis.
/// Its tensor would otherwise have no inverse.
pub const STRAND_AXIAL_INERTIA: f64 = 1e-4;

/// The same fraction for any other cluster, where it only guards against vertices that happen to lie in a line.
pub const MIN_AXIAL_INERTIA: f64 = 1e-9;

/// The cap on a cluster's mass-weighted squared deviation from its rest shape, as a fraction of its smallest moment
/// of inertia. Beyond about twice this it could fold over, and its fitted rotation would jump.
pub const MAX_CLUSTER_DEFORMATION: f64 = 0.2;

/// The fraction of its deformation that a cluster beyond that cap may keep per step. It is near 1, so that recovery
/// adds little energy.
pub const CLUSTER_RECOVERY_FACTOR: f64 = 0.9999;

/// The cap acts only if the present deformation exceeds this fraction of the predicted one. The correction is along
/// the present deformation, which is otherwise a poor guide.
pub const MIN_DEFORMATION_RATIO: f64 = 0.25;

/// A cluster whose mixed inertia is below this fraction of its inertia at rest, about any axis, counts as crushed,
/// and uses the inertia at rest instead.
pub const MIN_CLUSTER_INERTIA_RATIO: f64 = 0.05;

/// The tolerance for the eigenvalues of a cluster's second moment, as a fraction of their sum. They only set the
/// cap on deformation, so they need not be exact.
pub const EIGEN_TOLERANCE: f64 = 1e-9;

/// The cap on the iterations for those eigenvalues, so that a matrix that is not finite cannot hang the solver.
pub const MAX_EIGEN_ITERATIONS: usize = 100;

// Finding what may touch.

/// The factor of safety on the distance that a body or a vertex is predicted to travel, since forces and contacts
/// may speed it up.
pub const TRAVEL_MARGIN: f64 = 1.5;

/// The same factor for choosing the rigid bodies that get proxies. It is larger because that choice is not revised
/// during the rigid step.
pub const PROXY_TRAVEL_MARGIN: f64 = 2.0;

/// In lattice spacings: the margin added to a list of candidate pieces that is to be reused, so that slow vertices
/// do not invalidate it.
pub const CANDIDATE_SLACK: f64 = 0.3;

/// In inner steps: candidates are cached only if more than this remains of the rigid step. It tells one step from
/// two despite rounding.
pub const MIN_REUSE_STEPS: f64 = 1.5;

/// The inner steps for which a list of sphere-facet pairs is meant to last. A longer life would need a wider
/// margin, and so a longer list.
pub const PAIR_LOOKAHEAD_STEPS: f64 = 8.0;

/// The smallest margin of that list, in lattice spacings or vertex diameters. A body near rest then seldom rebuilds
/// it.
pub const MIN_PAIR_MARGIN: f64 = 0.15;

/// The largest margin in the same unit, unless a single step needs more. A wider one would pair each facet with
/// many of its neighbours.
pub const MAX_PAIR_MARGIN: f64 = 0.6;

/// The factor of safety on the relative travel of spheres and facets in one step, since contacts change velocities
/// within it.
pub const PAIR_TRAVEL_MARGIN: f64 = 1.2;

/// In contact distances: a vertex never collides with a facet of its own body that is this close at rest. Their
/// contact would fight the springs.
pub const SELF_CONTACT_CLEARANCE: f64 = 1.2;

/// The maximum neighbours that a free particle is paired with. Thousands that start at one point would otherwise
/// make millions of pairs.
pub const MAX_NEIGHBORS: usize = 512;

/// In lattice spacings: a ball, disc or capsule of a greater radius gets no probes, since the vertices alone hold
/// it well enough.
pub const MAX_PROBED_RADIUS: f64 = 4.0;

/// In lattice spacings: how close together probes may lie. Closer ones would add cost and catch little more.
pub const PROBE_SPACING: f64 = 0.5;

/// The approximate cap on the number of probes along a shape's edges, which bounds their cost.
pub const MAX_PROBES: f64 = 4096.0;

/// A shape with this many edges or more is probed at its corners only. Those are dense enough.
pub const MAX_PROBED_EDGES: usize = 512;

// Vertices against rigid bodies.

/// In vertex radii: the separation at which an approaching vertex counts as touching. A sweep only converges on a
/// curved surface, and never reaches it.
pub const SWEEP_TOLERANCE: f64 = 1e-4;

/// The iterations after which a sweep reports a hit wherever it has got to. A grazing path converges slowly.
pub const MAX_SWEEP_ITERATIONS: usize = 16;

/// In vertex radii: a vertex that is deeper than this is a hit even if it is not approaching, so that it gets
/// pushed out.
pub const PENETRATION_TOLERANCE: f64 = 0.01;

/// In vertex radii: the depth that pushing out leaves, so that a resting vertex stays in contact.
pub const VERTEX_SLOP: f64 = 0.005;

/// In lattice spacings or vertex radii per second, whichever is larger: how fast a buried vertex is pushed out.
/// Moving it at once would stretch its springs and add energy.
pub const DEPENETRATION_RATE: f64 = 50.0;

/// In vertex radii per step: a slower approach to a static surface is rounding error, and not an impact.
pub const MIN_APPROACH_SPEED: f64 = 1e-9;

/// A vertex with more impacts than this in one step is wedged, and takes the velocity of what hit it last.
pub const MAX_VERTEX_IMPACTS: usize = 6;

/// In units of effective mass / step²: the cap on the stiffness of `collision force`, which keeps that explicit
/// force stable.
pub const MAX_PENALTY_STIFFNESS: f64 = 0.1;

// Spheres against facets.

/// The maximum passes over the pairs per step. The second mends some of what the first did to pairs that share a
/// vertex.
pub const FACET_ITERATIONS: usize = 2;

/// In contact distances: a sphere whose centre is less than this far behind a facet of a closed surface is pushed
/// back out. A deeper one is taken to belong inside.
pub const MAX_INSIDE_DEPTH: f64 = 0.5;

/// In contact distances: the overlap that pushing apart leaves, so that a resting pair stays in contact.
pub const FACET_SLOP: f64 = 0.02;

/// In lattice spacings or contact distances per second, whichever is larger: how fast an overlapping pair is pushed
/// apart. It is limited for the same reason as [`DEPENETRATION_RATE`].
pub const FACET_DEPENETRATION_RATE: f64 = 25.0;

/// In contact distances: the cap on one such push, since a vertex may be pushed by many pairs in a step.
pub const MAX_FACET_CORRECTION: f64 = 0.1;

// Limits and units of work.

/// In m or m/s: a larger coordinate counts as not finite, since its square would be close to overflowing.
pub const MAX_MAGNITUDE: f64 = 1e150;

/// The maximum edges in a run, whose forces are buffered on the stack. It affects the order in which forces are
/// summed.
pub const MAX_RUN_LENGTH: usize = 128;

/// The vertices in one parallel task of contact work. It is fixed, so that results do not depend on the number of
/// threads.
pub const CONTACT_CHUNK_VERTICES: usize = 2048;

/// How many of a chunk's latest contact sums are searched for the same proxy. Nearby vertices touch few bodies, and
/// a miss only adds an entry.
pub const CONTACT_SUM_LOOKBACK: usize = 8;

/// The minimum vertices per thread for forces, kicks and drifts. Fewer would not repay waking the thread.
pub const MIN_BAND_VERTICES: usize = 2048;

/// The vertices in one parallel task of copying from or to the world, where each costs very little.
pub const COPY_CHUNK_VERTICES: usize = 4096;

/// Tiny islands are batched into parallel tasks of about this many vertices, to repay the cost of a task.
pub const MIN_TASK_VERTICES: usize = 64;

/// A soft island that leaves its region grows it by this many times the distance that was missing, so that it need not
/// do so in every step.
pub const REGION_GROWTH: f64 = 2.0;

/// The speed below which a liquid or sand is still, in units of √(gravity · cell). It holds where the Reynolds number of a
/// cell at that unit speed is above the second number.
pub const MEDIUM_SLEEP_SPEED: f64 = 0.04;
pub const MIN_STIRRED_REYNOLDS_NUMBER: f64 = 30.0;
