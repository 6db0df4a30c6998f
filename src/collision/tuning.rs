//! The thresholds and tolerances of collision, each with its unit and its reason.
//!
//! Lengths are relative, so that a scene behaves alike at any scale. "Sizes" are multiples of `ShapeData::size`, about
//! half the thickness of a shape; for a pair it is the smaller of the two. "Slops" are multiples of `SLOP` sizes.
//! Changing any value changes the results of simulations.

use crate::base::math::Vec3;

// Touching

/// In sizes. Two surfaces that are this close count as touching, which keeps resting contacts from flickering.
pub const SLOP: f64 = 2e-3;

/// In slops. Within this distance a pair is about to touch, so its contact points must be known.
pub const NEAR_DISTANCE: f64 = 2.0;

/// In slops. A solid pair reports that a contact began when it comes this close.
pub const TOUCH_BEGIN_DISTANCE: f64 = 0.5;

/// In slops. That contact ends at this distance, which is wider so that the events do not flicker.
pub const TOUCH_END_DISTANCE: f64 = 2.0;

/// In multiples of `TOI_TOLERANCE`. A sensor or a penalty pair touches within this distance, which includes wherever
/// the search for its time of impact may have stopped.
pub const SENSOR_TOUCH_DISTANCE: f64 = 2.0;

// The broad phase

/// In sizes. The margin by which the AABB of a dynamic volume is fattened. More means fewer updates of the tree, but
/// more pairs.
pub const AABB_MARGIN: f64 = 0.08;

/// In frames: how far ahead of a moving volume its fat AABB reaches, beyond the present frame. A longer box is renewed
/// less often, but has more pairs and joins more islands.
pub const AABB_LOOKAHEAD_FRAMES: f64 = 3.0;

/// In sizes: the most that it reaches ahead. A faster volume gains nothing from a longer box.
pub const MAX_AABB_LOOKAHEAD: f64 = 2.0;

/// In multiples of `AABB_MARGIN`. A fat AABB that reaches this far beyond the path of its volume is made anew, so that
/// a volume which has slowed down sheds its distant pairs.
pub const AABB_SHRINK_MARGINS: f64 = 3.0;

/// In multiples of `AABB_MARGIN` per frame. The fat AABB of a faster volume is checked in every frame, so that it
/// shrinks when the volume stops.
pub const AABB_SLOW_TRAVEL: f64 = 0.25;

/// The tree of AABBs is built anew after this many changes for each of its leaves, since each change makes it a little
/// worse.
pub const REBUILD_CHANGES_PER_LEAF: usize = 2;

/// When more than one leaf in this many changes at once, refitting the whole tree is quicker than reinserting each.
pub const REFIT_DIVISOR: usize = 32;

/// A count of changed leaves. Up to this many are always reinserted, which costs less than a rebuild.
pub const MIN_REBUILD_CHANGES: usize = 16;

/// In sizes. A motion bound starts again from zero here, before rounding could swallow a small step.
pub const MAX_MOTION_BOUND: f64 = 1e9;

/// In metres. It stands in for the infinite size of a plane when `MAX_MOTION_BOUND` is applied.
pub const MAX_FINITE_SIZE: f64 = 1e9;

// The hash grid

/// A count of cells. A box that covers more is compared directly, which is cheaper than visiting them all.
pub const GRID_MAX_CELLS: f64 = 128.0;

/// Cells per side of a typical box. Below 1, a box covers at most two cells along each axis.
pub const GRID_CELLS_PER_SIDE: f64 = 0.6;

/// The least number of hash buckets for each box, which is about as many as the cells that it covers.
pub const GRID_BUCKETS_PER_BOX: usize = 4;

/// A count of boxes. Up to this many are compared directly, which is cheaper than hashing.
pub const GRID_MAX_UNHASHED: usize = 8;

// Distance

/// In sizes. In the separating axis test (SAT), a face of the smaller cuboid must beat the best axis so far by this
/// much. Otherwise a resting box would flicker between normals that differ only by rounding.
pub const SAT_FACE_BIAS: f64 = 2e-4;

/// In sizes. The same for an axis across two edges. It is larger, because a face gives a steadier manifold.
pub const SAT_EDGE_BIAS: f64 = 1e-3;

/// The sine of an angle. Two edges that are closer to parallel give no reliable axis.
pub const SAT_MIN_EDGE_SINE: f64 = 1e-4;

/// In sizes. Up to this penetration, a piece over a triangle is pushed out along the triangle's normal without GJK.
/// Deeper, the way out may lead across an edge.
pub const TRIANGLE_FACE_DEPTH: f64 = 0.05;

/// In sizes. Two directions whose distances differ by less than this are equally good, which allows for the error of
/// GJK.
pub const SAME_DISTANCE_TOLERANCE: f64 = 1e-5;

/// A cosine. The normal from a search is compared with that of a face only if they are this close.
pub const FACE_SNAP_COSINE: f64 = 0.999;

/// A cosine. If the last normal was this close to square with a cylinder's axis, its side is tried first.
pub const CYLINDER_SIDE_GUESS_COSINE: f64 = 2e-3;

/// A cosine. A normal that is this close to square with the axis belongs to the side. The error is half its square.
pub const CYLINDER_SIDE_COSINE: f64 = 1e-3;

// GJK

/// In sizes: the error at which a search between two volumes stops. It is well below `TOI_TOLERANCE`.
pub const GJK_TOLERANCE: f64 = 1e-6;

/// In sizes. The same for a point, as on a ray. Curved cores have closed forms for that, so it costs nothing more.
pub const POINT_TOLERANCE: f64 = 1e-9;

/// In sizes. The same in a heap, where it is small beside how far the bodies sink in.
pub const HEAP_GJK_TOLERANCE: f64 = 2e-4;

/// A count. Straight cores converge in a few iterations, and curved ones halve their error in each at least.
pub const MAX_GJK_ITERATIONS: usize = 48;

/// In sizes. A simplex that is this close to the origin gives no direction.
pub const GJK_MIN_DISTANCE: f64 = 1e-12;

/// In sizes. Cores that may be closer than this are shifted apart for the search.
pub const GJK_MIN_GAP: f64 = 1e-4;

/// In sizes: the gap that they are then given. A wider one conditions the search better, but needs more rounds.
pub const GJK_GAP: f64 = 0.01;

/// A count of searches for one distance. The next update goes on from where they ended.
pub const MAX_GJK_ROUNDS: usize = 6;

/// In sizes. An overlap that has grown from a known touch keeps its way out up to this depth, without EPA.
pub const MAX_TRACKED_DEPTH: f64 = 0.2;

/// In sizes. For any other overlap, a shorter way out matters only beyond this depth.
pub const MAX_UNTRACKED_DEPTH: f64 = 4e-3;

/// EPA should return a unit normal. One that is shorter than this means that it failed.
pub const EPA_MIN_NORMAL_LENGTH: f64 = 0.5;

/// A cosine. In a planar world, an overlap whose normal is this close to z is measured again within the plane.
pub const PLANAR_Z_COSINE: f64 = 0.99;

// Manifolds

/// A cosine. A face must be this well aligned with the normal to serve as the reference face. Heights over a steeper
/// face are badly conditioned.
pub const MIN_FACE_COSINE: f64 = 0.5;

/// A difference of cosines. It lets the first of two parallel faces be the reference face, whatever the rounding.
pub const REFERENCE_FACE_BIAS: f64 = 1e-9;

/// The sine of an angle. Two edges that are this close to parallel touch along a length, and get two points.
pub const PARALLEL_EDGE_SINE: f64 = 0.02;

/// In sizes. Closer contact points count as one, since the second would add no support.
pub const MIN_POINT_SPACING: f64 = 1e-3;

/// In sizes. Points that have sunk in count as equally deep within this, since any load tilts a contact. Otherwise the
/// four that hold a coin would change whenever it was measured again.
pub const EQUAL_DEPTH: f64 = 0.03;

/// A slope. Among equally deep points, reduction starts from the lowest on this slope, so that it keeps the same ones
/// from frame to frame.
pub const REDUCTION_SLOPE: f64 = 1e-4;

/// The direction in which that slope falls. It is arbitrary, but along no axis or diagonal, so that the corners of a
/// box do not tie.
pub const REDUCTION_DIRECTION: Vec3 = Vec3::new(0.8, 0.5, 0.3);

/// Per size. In reduction, a point that is the inverse of this above the touching ones is worth half as much.
pub const REDUCTION_FALLOFF: f64 = 200.0;

/// In a planar world, a manifold is dropped if less than this length of its unit normal lies in the plane, since it
/// could hold almost nothing there.
pub const MIN_PLANAR_NORMAL_LENGTH: f64 = 0.1;

/// A cosine. The manifolds of one pair are merged if their normals are this close, which spares the solver redundant
/// points.
pub const MERGE_COSINE: f64 = 0.999;

/// A count for one pair, which bounds the cost of a detailed mesh. The deepest manifolds are kept.
pub const MAX_MANIFOLDS: usize = 16;

/// In sizes. Pieces are sought this far beyond the contact margin, so that the cached distance stays useful for some
/// frames.
pub const PIECE_SEARCH_MARGIN: f64 = 0.1;

/// One minus a cosine. Normals that are this close differ only by rounding, and belong to the same face.
pub const SAME_NORMAL_TOLERANCE: f64 = 1e-9;

/// In slops. A piece may stick out of a floor by this much and still count as flush with it.
pub const INTERNAL_EDGE_HEIGHT: f64 = 0.1;

/// A cosine. A contact that opposes a support more squarely than this squeezes the volume, and is never an internal edge.
pub const SQUEEZE_COSINE: f64 = -0.7;

/// The sine of an angle. A normal may point this far beyond the end of a torus's section, so that no gap is left.
pub const ARC_END_SINE: f64 = 5e-3;

/// Per size. A point without load stops counting toward its manifold's centre at the inverse of this above the deepest
/// point.
pub const CENTER_FALLOFF: f64 = 100.0;

/// In newtons. A smaller load counts as none, since its inverse could overflow.
pub const MIN_LOAD: f64 = 1e-300;

// Meshes against meshes

/// In sizes. Contacts between features are sought up to this depth. More would cost more, since more faces are that near.
pub const MAX_FEATURE_DEPTH: f64 = 0.05;

/// In sizes. They are always sought up to this depth, which a pair at rest may sink by within a frame.
pub const MIN_FEATURE_DEPTH: f64 = 0.015;

/// A slope. A vertex or an edge still sticks out if the surface beside it comes nearer by this much, so that a face which
/// is about to land flat has all its corners in the manifold.
pub const NORMAL_CONE_SLOPE: f64 = 0.1;

/// In slops. A vertex may lie this far beyond a sharp edge and still be over the face, so that equal faces meet.
pub const SHARP_EDGE_SLACK: f64 = 0.1;

/// A fraction of `MAX_FEATURE_DEPTH`, or of the edge if that is shorter. An edge that passes through a face by less is
/// only in resting contact.
pub const MIN_CROSSING_FRACTION: f64 = 0.25;

/// In sizes: how far ahead a sweep of two meshes seeks contacts. From farther away, a vertex is often over no face.
pub const SURFACE_SWEEP_MARGIN: f64 = 0.03;

/// In slops. A sweep of two meshes stops at this distance. It is coarser than `TOI_TOLERANCE`, since each advance is costly.
pub const SURFACE_TOI_DISTANCE: f64 = 0.1;

// The contact cache

/// In sizes. Flat shapes reuse their manifolds until they have moved this far against each other, which spares most
/// calls of the narrow phase in a pile.
pub const RECYCLE_DISTANCE: f64 = 0.02;

/// In multiples of `RECYCLE_DISTANCE`. A faceted shape is updated after this much motion, since it soon tips onto its
/// next corner.
pub const FACETED_UPDATE_FACTOR: f64 = 0.25;

/// A cosine. A new manifold inherits the forces of an old one whose normal is this close. From any other they would
/// push the wrong way.
pub const WARM_START_COSINE: f64 = 0.9;

// Prediction

/// In radians per step. Arms that turn more slowly lag too little to matter.
pub const MIN_PREDICTED_ANGLE: f64 = 2e-4;

/// A ratio of bounding radii. A dynamic volume that is this much larger than another may be a turntable for it.
pub const MIN_CARRIER_RATIO: f64 = 3.0;

/// A fraction of the angular velocity. Two volumes whose angular velocities differ by less turn together.
pub const MAX_CARRIED_SLIP: f64 = 0.1;

/// In sizes. A contact point that is this close to a round part of a compound counts as rolling on that part.
pub const ROUND_PART_TOLERANCE: f64 = 0.05;

/// The sine of an angle. A cylinder or a cone that tilts less lies on its flat end, and not on its rim.
pub const MIN_RIM_TILT: f64 = 0.005;

// Heaps

/// In sizes per step. A faster pair could pass a corner between two updates, so it takes CCD even in a heap.
pub const MAX_HEAP_STEP_TRAVEL: f64 = 1.0;

/// In multiples of `RECYCLE_DISTANCE`: how far a pair in a heap moves within a frame before it is updated.
pub const HEAP_UPDATE_FACTOR: f64 = 10.0;

/// In steps: how much further its contacts look ahead. An update comes up to one step late, and the pair may speed up.
pub const HEAP_LOOKAHEAD_STEPS: f64 = 1.5;

/// In sizes. A faceted rim may fall this far short of the round one before the true closest point is added to it.
pub const FACET_TOLERANCE: f64 = 0.02;

/// In sizes. Round shapes in a heap reuse a manifold with `rolling_radii` within this distance.
pub const HEAP_ROLLING_RECYCLE_DISTANCE: f64 = 0.01;

/// In sizes. They reuse any other within this distance, which is too short to start them rolling.
pub const HEAP_ROUND_RECYCLE_DISTANCE: f64 = 2.5e-4;

// One-way volumes

/// A cosine. A one-way volume is solid where its normal is at least this close to its solid side, which allows for
/// steep slopes but not for its upright ends.
pub const SOLID_SIDE_COSINE: f64 = 0.25;

// Queries

/// In slops. A cast that would overlap a piece by less only grazes it, as on the next tile of a floor.
pub const CAST_GRAZE_DEPTH: f64 = 2.0;

/// A cosine. A cast that closes on a piece more slowly runs along it, which allows for the tilt of a resting volume.
pub const MIN_CAST_COSINE: f64 = 1e-6;

// Resting or swept

/// In sizes per frame. A slower pair cannot pass a corner, so speculative contacts are enough and it needs no CCD.
pub const MAX_SPECULATIVE_DISTANCE: f64 = 0.25;

/// Two dynamic volumes whose masses differ by more than this factor take CCD at any speed.
pub const MAX_SPECULATIVE_MASS_RATIO: f64 = 16.0;

/// In sizes. A deeper overlap cannot have come from an impact, so the pair eases apart and does not bounce.
pub const DEEP_PENETRATION: f64 = 0.05;

/// In sizes per step. A slower impact without a bounce sinks in so little that the contact solver can take it.
pub const INELASTIC_IMPACT_SPEED: f64 = 0.01;

/// In sizes per step. The same for a deep penetration. It exceeds the speed at which the solver pushes such a pair
/// apart, which must not be taken for an impact.
pub const DEEP_IMPACT_SPEED: f64 = 0.1;

/// In steps. A bouncing pair rests if it moves no faster than the acceleration that presses it together would make it
/// in this time. Smaller bounces would end within a few steps anyway.
pub const RESTING_STEPS: f64 = 2.0;

/// A fraction of the relative speed. If nothing presses a pair together, a normal speed below this is taken for
/// rounding error.
pub const RESTING_SPEED_FRACTION: f64 = 1e-6;

/// In sizes per step. The same for a pair that hardly moves at all.
pub const MIN_RESTING_SPEED: f64 = 1e-9;

// The time of impact

/// In sizes. Conservative advancement stops at this distance, since in general it only converges on the touch.
pub const TOI_TOLERANCE: f64 = 1e-5;

/// A count of steps. Fast rotation makes the safe steps tiny, so after this many the path is merely sampled.
pub const MAX_CONSERVATIVE_STEPS: usize = 24;

/// A count of samples over the whole duration, which bounds the cost of that sampling.
pub const FALLBACK_SAMPLES: f64 = 48.0;

/// In sizes. A pair closes by no more than this between two samples, so that it cannot tunnel.
pub const MAX_SAMPLE_TRAVEL: f64 = 0.2;

/// While a pair overlaps, its rotation may make the samples denser by up to this factor, which bounds the cost.
pub const MAX_SAMPLE_REFINEMENT: f64 = 64.0;

/// In slops. At a touch, the points within this distance of the closest are tested for an impact.
pub const TOI_CONTACT_MARGIN: f64 = 0.5;

/// In slops. A pair that touches without an impact is advanced until it could have sunk in this far, so that the search
/// makes progress.
pub const TOI_SINK_DISTANCE: f64 = 0.5;

/// A fraction of a swept pair's speed plus one size per duration. A slower approach is rounding error, and no impact.
pub const MIN_IMPACT_SPEED_FRACTION: f64 = 1e-9;

/// In seconds. The duration counts as at least this in that sum, which keeps it finite at the end of a step.
pub const MIN_TOI_DURATION: f64 = 1e-3;

/// The sine of an angle. Within it, the axis of a round piece passes through its volume's centre but for rounding.
pub const AXIS_SINE: f64 = 1e-9;

// Rays

/// A count of steps toward one piece. It bounds the cost of a ray that grazes a curved surface.
pub const MAX_RAY_STEPS: usize = 64;

/// In sizes, or in metres for a shape larger than `MAX_RAY_SIZE`. A ray that is this close to a piece has hit it.
pub const RAY_TOLERANCE: f64 = 1e-9;

/// In metres. A larger shape counts as this size for rays, so that the tolerance of a plane is finite.
pub const MAX_RAY_SIZE: f64 = 1.0;

/// A cosine. A ray that approaches a separating plane more slowly runs parallel to it, and misses.
pub const MIN_RAY_COSINE: f64 = 1e-12;

/// In bounding radii. A ray that passes farther from a volume is not tested against it. It exceeds √2, because the
/// bounding radius of a flat shape leaves out its depth.
pub const RAY_CULL_RADII: f64 = 1.5;

/// In multiples of the spacing of a strand's vertices. The mouse takes a strand to be at least this thick in radius, so
/// that a thin rope can be picked.
pub const PICK_RADIUS: f64 = 0.5;
