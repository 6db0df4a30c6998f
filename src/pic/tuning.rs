//! The thresholds of the solver for liquids and sand. A head is a pressure, given as the depth in cells at which the
//! matter has it under its own weight.

/// Eight particles in a cell keep its density even, and four do in a flat scene.
pub const GRAINS_PER_CELL: f64 = 2.0;

/// In one step, matter may move this many cells past a solid or past the matter beside it.
pub const MAX_CELLS_PER_STEP: f64 = 1.5;
/// The longest steps of a liquid and of sand, in units of √(cell / gravity). The first keeps the shortest waves stable.
/// The second lets friction reach through a heap before that has visibly sagged.
pub const MAX_LIQUID_STEP: f64 = 0.5;
pub const MAX_SAND_STEP: f64 = 0.15;
/// Matter that is slower than this times √(gravity · cell) counts as calm.
pub const MAX_CALM_SPEED: f64 = 0.25;
/// A cell with fewer particles than this is spray, whose speed does not shorten the step.
pub const MIN_BULK_PARTICLES: usize = 3;

/// A particle that is less than this many cells under the surface flies freely, and leaves the grid's velocity alone.
pub const SPRAY_DEPTH: f32 = -0.6;
/// One that is less than this deep belongs to a thin sheet, and resists stretching, as surface tension would make it.
pub const SHEET_DEPTH: f32 = 0.2;
/// Both rules fade out over this many cells more.
pub const DEPTH_BLEND: f32 = 0.25;
/// In a mixture, a particle that is twice as dense as the matter around it sinks at this times √(gravity · cell). The
/// grid has one velocity in each place, and could not part two liquids within a cell.
pub const SETTLING_SPEED: f64 = 0.1;

/// Rates of strain below this times √(gravity / cell) are damped, and of higher ones only that much. Ripples then die out
/// within seconds, and a splash loses nothing that shows.
pub const CALMING_STRAIN_RATE: f64 = 0.02;
/// Particles wander by this many grains for each unit of strain, to the power 1/2. A lattice would else be drawn out into
/// threads, with gaps that the grid takes for air. Less strain than the second number in a step does not count.
pub const WANDERING: f32 = 0.25;
pub const MIN_WANDERING_STRAIN: f32 = 0.005;

/// A node of which the solids leave less than this open takes the measure of its fullness from its neighbours too.
pub const MIN_RELIABLE_OPENING: f32 = 0.6;
/// A face that is open by less than this counts as closed, since a squeeze would shoot matter through it.
pub const MIN_FACE_OPENING: f32 = 0.04;
/// The surface is taken to be at least this many cells from a node, which bounds the system's condition.
pub const MIN_SURFACE_DISTANCE: f32 = 0.05;
/// The same for sand, in which a very light face would be flung off by the stress of the last step.
pub const MIN_SAND_SURFACE_DISTANCE: f32 = 0.3;
/// A wall that is thinner than this many cells is sealed if it is wet on both sides, which would else share nodes.
pub const MAX_THIN_WALL: f32 = 1.5;
/// Only so many of the nearest pieces are looked at for the walls of one node.
pub const MAX_WALL_PIECES: usize = 12;

/// The root mean square of the errors that the pressure may leave in the velocities: as a part of what gravity adds in
/// a step, or as a part of the errors before the solve, whichever is more.
pub const PRESSURE_TOLERANCE: [f32; 2] = [0.01, 3e-3];
/// The same for the shifts that restore the density: in cells, or as a part.
pub const SHIFT_TOLERANCE: [f32; 2] = [1e-3, 0.1];
pub const MAX_ITERATIONS: usize = 60;
/// This part of a cell's diagonal is added to it, so that a full and closed vessel has a solution.
pub const REGULARIZATION: f32 = 2e-5;
/// Piecewise constant interpolation gives about half the coarse correction that is needed.
pub const COARSE_CORRECTION_FACTOR: f32 = 1.8;
/// A liquid comes away from a solid on which it would pull with more than this head. A lower one would tear it off the
/// nodes that lie just above the waterline, within a body that floats high.
pub const MAX_SUCTION_HEAD: f32 = 1.0;
/// The nodes whose centres are within half a cell of a solid's surface are open by this much.
pub const WALL_OPENINGS: std::ops::Range<f32> = 0.1..0.9;
/// Sand parts where it is pulled with more than this head.
pub const MAX_SAND_TENSION_HEAD: f32 = 0.5;

/// The part of the error in the density that one step corrects, and the farthest that this may shift matter, in cells.
pub const DENSITY_CORRECTION_RATE: f32 = 0.3;
pub const MAX_SHIFT: f32 = 0.4;
/// Errors in the density below these are left, in the open and beside a solid, so that matter at rest stays still.
pub const DENSITY_SLACK: [f32; 2] = [0.005, 0.04];

/// Viscosity is left out while it diffuses momentum over less than this many cells² in a step.
pub const MIN_DIFFUSION: f32 = 2e-4;
/// The iterations that friction and a high viscosity get in each step. They go on from those of the last.
pub const STRESS_ITERATIONS: usize = 16;
/// The stresses around each one, which share its limit, are measured again after this many iterations.
pub const ITERATIONS_PER_NORM: usize = 4;
/// The shear stress that sand bears without any pressure, as a head. The steps that a slope makes on the grid would
/// crumble without it.
pub const COHESION_HEAD: f32 = 0.18;
/// Sand that is slower than this times √(gravity · cell) stays where it is. What the iterations leave over would else make
/// a heap creep.
pub const MIN_SAND_SPEED: f64 = 0.02;
/// The shear stress of a turbulent flow along a wall, over density · speed².
pub const SKIN_FRICTION: f32 = 0.003;

/// The radius with which a particle meets a solid, in grains. At rest it is half a grain away, and does not touch.
pub const PARTICLE_RADIUS: f64 = 0.3;
/// The parts of that radius that are tried in turn, for a particle in a corner or in a narrowing gap.
pub const RADIUS_FRACTIONS: [f64; 8] = [1.0, 1.0, 1.0, 1.0, 0.5, 0.25, 0.1, 0.1];
/// A particle that is pinched between two solids slides this many grains toward the way out in each step.
pub const ESCAPE_DISTANCE: f64 = 0.5;
/// A particle may end this part of its radius too near.
pub const CONTACT_TOLERANCE: f64 = 0.02;
pub const MAX_SWEEP_ITERATIONS: usize = 6;
/// The coefficient of friction of a single drop on a solid. It stands for the surface tension that stops real ones.
pub const DROP_FRICTION: f64 = 0.05;
