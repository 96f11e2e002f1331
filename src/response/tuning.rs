//! Every number that tunes the response, with its unit and what goes wrong when it changes.
//!
//! None of them decides whether a step is clear: an exact sweep does. They decide how natural the
//! result looks, and how long it takes to find. Lengths are shares of a pair's own gap or size, so no
//! scene needs other values.

// Phases. `Phase::next` has their order.

/// Rounds of impulses with friction. With fewer, piles lose their friction. With more, pairs that
/// friction keeps dragging into each other waste sweeps.
pub(crate) const IMPULSE_ROUNDS: usize = 4;

/// Rounds of projection without friction. With fewer, cloth that could have settled moves rigidly. With
/// more, a pinch takes longer to be recognised.
pub(crate) const PROJECTION_ROUNDS: usize = 8;

/// The projection goes on for more rounds while there are at most this many violations, up to this many plain
/// sweeps of work. With less of either, a few collisions in a swirling cloth start a rigid zone, which grows to
/// hundreds of vertices. With more, a pinch costs more.
pub(crate) const FEW_VIOLATIONS: usize = 64;
pub(crate) const CHEAP_WORK: usize = 16;

/// Rounds of projection once the budget is spent. With fewer, whole pieces of cloth are held for a few
/// collisions. With more, a step overruns its budget by more sweeps. The manual promises the sum of this and the
/// five sweeps that may follow.
pub(crate) const HOLDING_ROUNDS: usize = 7;

/// With more than `VIOLATIONS_PER_DOF · dofs + VIOLATIONS_MORE` violations, a round goes straight to
/// rigid zones. With fewer, dense piles turn rigid. With more, the solver is given
/// millions of constraints that it cannot satisfy.
pub(crate) const VIOLATIONS_PER_DOF: usize = 8;
pub(crate) const VIOLATIONS_MORE: usize = 2000;

/// The cosine of an angle. A pair that meets again with a normal this close to its last gets a separating plane.
/// Nearer to 1, cloth between two plates gets the same row again and again. If it is smaller, a limb that passes by
/// pushes cloth ahead of it.
pub(crate) const SAME_NORMAL: f64 = 0.9999;

/// A share of the step. Violations between two hard bodies count as one impact if they are this close in
/// time. If it is smaller, a box that lands flat is stopped at one corner and spins. If it is larger,
/// normals are taken from deep inside the other body.
pub(crate) const SIMULTANEOUS: f64 = 1.0 / 1024.0;

/// A multiple of the relative motion, which no correction exceeds. If it is smaller, things are pinched in
/// wedges that they could slip out of. If it is larger, they are shot out. The manual promises this value.
pub(crate) const GENTLE: f64 = 4.0;

/// A correction that is a little too large is scaled down to at most this share of the limit, up to this many
/// times, and is then taken back whole. With a larger share or more times, trimming one vertex's impulses keeps
/// unbalancing its neighbours. With less, a push out of a tangle that tilts a rigid body is lost.
pub(crate) const TRIMMED: f64 = 0.9;
pub(crate) const TRIMMINGS: usize = 4;

// The budget. A unit of work is what a sweep spends on a vertex. With wrong values, the time of a step
// strays further from the bound that the manual gives.

/// Units for each body that moves, besides those for its vertices.
pub(crate) const WORK_PER_BODY: usize = 32;

/// Units for each pair that a query finds, with the constraint that it gets.
pub(crate) const WORK_PER_PAIR: usize = 4;

/// Relaxations in the time of one unit.
pub(crate) const RELAXATIONS_PER_WORK: usize = 32;

/// Sweeps with next to no changes in the time of a full one.
pub(crate) const SWEEP_OVERHEAD: usize = 8;

// Distances. `Distances` has a diagram.

/// A share of the gap, which every sweep keeps. The manual promises this value. If it is larger,
/// squeezed piles go to rigid zones sooner.
pub(crate) const GUARDED: f64 = 0.5;

/// A share of its start distance, which a pair with a rigid body or a half-space keeps when it starts
/// inside its guarded distance. At 1, a pair that rests or slides ties with that distance, and only big
/// integers can tell whether it is kept. If it is smaller, pressed things sink faster. The manual
/// promises this value.
pub(crate) const KEPT_WHEN_TURNING: f64 = 15.0 / 16.0;

/// A multiple of a thickness that such a pair is asked to keep, within which it may already count as
/// too close. Nearer to 1, more pieces of the step are needed to tell. It must stay well below
/// [`HEADROOM`] and `1 +` [`RESTING`], or pairs that have been stopped would count again.
pub(crate) const TOLERATED: f64 = 1.0 + 1.0 / 128.0;

/// A multiple of the distance that is acted on, at which a pair is stopped. At 1, a solve that has not
/// quite converged leaves the same violation. If it is larger, things stop visibly short.
pub(crate) const HEADROOM: f64 = 17.0 / 16.0;

/// A multiple of the certified distance, at which a pair rests when its thickness is not kept. Nearer to
/// 1, resting pairs are violations in every step. If it is larger, the guard fights the caller's solver.
pub(crate) const REST_OF_CORE: f64 = 2.0;

/// A share of its travel or of the pair's size, by which something with no thickness stops short of an
/// obstacle. If it is smaller, it is soon within rounding, where only exact arithmetic can tell it from
/// touching. If it is larger, it hovers.
pub(crate) const THIN_CLEARANCE: f64 = 1.0 / 64.0;

/// A share of their start distance, which a separating plane keeps between things with no thickness.
/// Near 1 they cannot approach at all, and near 0 they end within rounding of each other.
pub(crate) const THIN_SEPARATION: f64 = 0.5;

/// Roundings of a position, by which things are parted when anything is scripted to move. With fewer,
/// rounding alone makes things collide that are carried together. With more, it adds more energy.
pub(crate) const LEAST_ROUNDINGS: f64 = 4.0;

// Resting contacts.

/// A multiple of the gap, within which a pair gets a constraint even if it is not approaching. If it is
/// smaller, contacts push unconstrained pairs together, which takes more sweeps. If it is larger, there
/// are many more constraints.
pub(crate) const CONTACT_RANGE: f64 = 1.2;

/// A share of the gap. A pair that is within this of its gap is resting. If it is smaller, resting pairs
/// land again in each step and lose their memory. If it is larger, passing pairs are turned aside.
pub(crate) const RESTING: f64 = 1.0 / 64.0;

/// The share of an overlap of thickness that one step removes. If it is larger, piles bounce. If it is
/// smaller, they stay sunk. The manual promises this value.
pub(crate) const RECOVERY: f64 = 0.1;

/// The sine of an angle. A pair that is not a local minimum is still held, along a face's normal, if its
/// own normal is within this of that one. If it is smaller, the points of nearly parallel sheets drop in
/// turns and tremble. If it is larger, curved surfaces get contacts that push the wrong way.
pub(crate) const MOST_LEAN: f64 = 1.0 / 32.0;

/// A share of the gap, by which such a pair may be lifted as it slides in one step. If it is larger,
/// sliding cloth hops over seams. If it is smaller, slow sliding brings the trembling back.
pub(crate) const BUMP: f64 = 1.0 / 1024.0;

/// The share of the last step's impulses that a solve starts from. At 1, impulses that only cancel each
/// other never fade. If it is smaller, tall piles settle slowly and friction creeps.
pub(crate) const WARM_START: f64 = 0.95;

/// A share of the gap. An impulse is remembered if its constraint ended within this of being met. If it is
/// larger, impulses that fight each other grow from step to step. If it is smaller, piles forget.
pub(crate) const STEADY: f64 = 1.0 / 8.0;

// The solver.

/// A sum of a contact's weights. Free vertices that carry less are given no constraint. If it is smaller,
/// the leverage flings them away. If it is larger, contacts next to pins are left to later phases.
pub(crate) const LEAST_FREE_WEIGHT: f64 = 0.01;

/// A share of a row's scale. A smaller change is not passed on to the neighbouring constraints. If it is
/// larger, piles creep. If it is smaller, solves at rest run to their limit.
pub(crate) const SOLVER_TOLERANCE: f64 = 1e-4;

/// One solve may spend `RELAXATIONS_EACH · constraints + RELAXATIONS_MORE` relaxations. With fewer,
/// piles sink and take more sweeps. With more, contacts that contradict each other cost more.
pub(crate) const RELAXATIONS_EACH: usize = 12;
pub(crate) const RELAXATIONS_MORE: usize = 50_000;

/// The same for each row of the stretch limit, whose pull has further to travel. With fewer, cloth that lands
/// stretches well beyond its limit.
pub(crate) const RELAXATIONS_EACH_EDGE: usize = 36;

/// A multiple of what a row needs, by which it is corrected once the plain passes are over. Nearer to 1, a load
/// takes longer to travel through a pile. Nearer to 2, the solve rings. With fewer plain passes, contacts that
/// do not interact are overshot, and are met only to within the tolerance.
pub(crate) const OVER_RELAXATION: f64 = 1.4;
pub(crate) const PLAIN_PASSES: usize = 4;

/// Passes over the constraints in one solve. With fewer, stacks and heavy things on light ones sink. With
/// more, a small pinch costs more.
pub(crate) const MOST_PASSES: usize = 256;

/// Constraints that can be skipped in the time of one relaxation. If it is larger, a few restless
/// constraints among many take longer than the limit on relaxations intends. If it is smaller, they get
/// too few passes.
pub(crate) const SKIPS_PER_RELAXATION: usize = 8;

/// Radians by which a response may turn a rigid body in one step. From π on, the body would be swept the
/// other way round. If it is smaller, fast spins are cut short.
pub(crate) const MOST_TURN: f64 = 3.0;

// The stretch limit.

/// A share of the limit, by which an edge is pulled back within it. If it is smaller, edges take more passes
/// to settle. If it is larger, the limit is stiffer than it was asked to be.
pub(crate) const STRETCH_TOLERANCE: f64 = 1.0 / 128.0;

/// A multiple of the limit, beyond which an edge is snagged. Nearer to 1, what the solver leaves undone is let
/// go. If it is larger, snags draw longer threads. The manual promises this value.
pub(crate) const SNAGGED: f64 = 4.0 / 3.0;

// Impact zones.

/// Passes over a zone's supports to find a motion that satisfies them. With fewer, it is not found in a narrow wedge.
/// With more, a zone with many supports costs more.
pub(crate) const SLIDE_PASSES: usize = 32;

/// A share of its length, below which an edge counts as crushed. If it is larger, cloth that only wrinkles
/// turns rigid. If it is smaller, a collapse lists a quadratic number of pairs first.
pub(crate) const CRUSHED: f64 = 0.25;

/// Vertices that a crushed patch needs to become a rigid zone at once. With fewer, small folds lose their
/// motion. With more, the quadratic cost of smaller patches shows.
pub(crate) const LARGE_PATCH: usize = 64;

// Depenetration, which `tangle` does.

/// Shares of its gap and of its shortest edge, by which a vertex is pushed beyond the surface that it is
/// leaving. If they are smaller, it falls back in before its thickness takes over. If they are larger,
/// things that merely touch jump apart.
pub(crate) const EXIT_OF_GAP: f64 = 1.0 / 16.0;
pub(crate) const EXIT_OF_EDGE: f64 = 1.0 / 64.0;

/// The same share of an edge for a tangle in which things only touch. If it is smaller, the solver's residue
/// leaves them touching. If it is larger, a stack that was authored without gaps jumps.
pub(crate) const TOUCH_EXIT_OF_EDGE: f64 = 1.0 / 4096.0;

/// The least such push, in rounding errors of the position. With fewer, rounding puts the vertex back on
/// the surface. With more, things far from the origin jump.
pub(crate) const EXIT_ROUNDINGS: f64 = 8.0;

/// A share of its longest edge, by which one step pushes a vertex at most. If it is larger, deep vertices
/// are flung out. If it is smaller, tangles last longer. The manual promises this value.
pub(crate) const STRIDE: f64 = 0.5;

/// The sum of a touching vertex's unit edge directions along a face's normal, above which they show its
/// side. If it is smaller, noise picks the side of a flat sheet. If it is larger, a vertex of a shallow
/// fold leaves by the wrong side.
pub(crate) const LEAST_LEAN: f64 = 1e-3;

/// A factor on the number of vertices in a region that is in front of an open surface, when the largest
/// region is taken to be on the correct side. At 1, cloth that is half through a floor may leave downwards.
/// If it is larger, the winding is trusted even where it is wrong. The manual promises this value.
pub(crate) const FRONT_BIAS: usize = 4;

// Deep tangles.

/// The mean cosine between the nearest ways out and the escape, below which a tangle is deep. If it is smaller, a
/// hole is stretched round a limb for longer. If it is larger, a knee that only pokes through has its skirt drawn
/// away.
pub(crate) const AGREEMENT: f64 = 0.5;

/// For cloth in an obstacle, in other cloth, and in itself: the rings that are released and drawn along, and the
/// edges that they go in a step. With less, the rest of the cloth holds them back. With more, they tangle with
/// other things. The manual promises the longest stride.
pub(crate) const DEEP_RINGS: [usize; 3] = [4, 6, 2];
pub(crate) const DEEP_STRIDES: [f64; 3] = [1.0, 1.0, 0.5];

/// The most rings that the radius of a rod adds to those. With fewer, fine cloth is held by a thick limb that it is
/// leaving. With more, a step costs more.
pub(crate) const MOST_ROD_RINGS: usize = 64;

/// A multiple of its stride, by which a vertex's target is changed at most. If it is smaller, weight holds a tangle
/// in place. If it is larger, a solver that takes pushes for motion flings the cloth.
pub(crate) const MOST_DEEP_CHANGE: f64 = 2.0;

/// A share of the way to the mean of its neighbours, by which cloth that crosses itself is smoothed. If it is
/// smaller, tiny loops stay. Above 0.5, smoothing overshoots.
pub(crate) const DEEP_SMOOTHING: f64 = 0.5;

/// A weight on the straight way to the pins, beside the part of it that leads across the obstacle. At 0, cloth that
/// hangs along a limb has no direction. If it is larger, it is bunched up at its pins.
pub(crate) const TOWARDS_PINS: f64 = 0.1;

/// A share of the gap. Tangled cloth that is this close to a rod's axis counts as having gone through it. If it is
/// smaller, cloth stays between two capsules that overlap. If it is larger, cloth that is only pressed is drawn
/// away. The manual promises this value.
pub(crate) const SUNK: f64 = 0.5;
