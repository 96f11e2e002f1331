//! Every number that tunes untangling, with its unit and what goes wrong when it changes.
//!
//! None of them decides whether a result is clear: exact queries do. A vertex's *size* is the mean length of its edges,
//! and the *typical size* is the median of those.

// The input.

/// A share of a boundary edge's length. Two boundaries within twice this of each other are a seam. If it is smaller, a
/// seam that was sewn loosely comes apart. If it is larger, slits and neighbouring hems are sewn shut.
pub(super) const SEAM_RADIUS: f64 = 0.2;

/// Evidence for a surface's outside goes from −1 to 1, and this much settles it. With less, the ripples of a flat sheet
/// pick its side. With more, a flared skirt has no outside of its own.
pub(super) const CLEAR_OUTSIDE: f64 = 0.3;

/// The points of the later layers that tell on which side of a flat piece they are. With fewer, what is nearly half
/// sunk may go out on the wrong side. With more, a soup of many pieces costs more.
pub(super) const SIDE_SAMPLES: usize = 127;

// The retreat.

/// How hard one attempt at a retreat goes about it.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// A share of the sizes at an intersection, by which a round pushes each side. If it is smaller, deep tangles
    /// take more rounds. If it is larger, the push goes through the next layer.
    pub stride: f64,
    /// What each round adds to the [`RINGS`] and to the [`SMOOTHING`].
    pub widening: f64,
    pub softening: f64,
}

/// The attempts, in their order. With fewer, more deep tangles are left. With more, one that has no way out takes
/// longer to be reported.
pub(super) const PACES: [Pace; 4] = [
    Pace {
        stride: 0.25,
        widening: 0.4,
        softening: 0.02,
    },
    Pace {
        stride: 0.3,
        widening: 0.4,
        softening: 0.008,
    },
    Pace {
        stride: 0.15,
        widening: 0.15,
        softening: 0.02,
    },
    Pace {
        stride: 0.4,
        widening: 0.6,
        softening: 0.04,
    },
];

/// The rings of vertices that a push takes along, at first and at most. With fewer, a deep push draws a thin spike,
/// which smoothing undoes. With more, rounds cost more, and nearby pushes cancel.
pub(super) const RINGS: [f64; 2] = [3.0, 24.0];

/// The share of the way to the mean of its neighbours that smoothing takes a vertex, at first and at most. With
/// less, crumples stay tangled. With more, pleats and hems lose their place for good.
pub(super) const SMOOTHING: [f64; 2] = [0.1, 0.5];

/// Rounds before hems are drawn in, which then takes as many again to reach full strength; and the rings from a
/// hem, for each further round, within which a tangle draws it. If that is sooner or further, hems come back tucked
/// under the wrong layer. If it is later, a sleeve is dragged all the way down the arm.
pub(super) const UNDRAWN_ROUNDS: f64 = 20.0;
pub(super) const HEM_RINGS: f64 = 0.25;

/// Rounds of an attempt in all, and since it had its fewest intersections. With fewer, it gives up on cloth that
/// has far to slide. With more, a dead end costs more.
pub(super) const MOST_ROUNDS: usize = 1000;
pub(super) const PATIENCE: usize = 120;

// The solver.

/// Passes of one solve. With fewer, more searches and sweeps are needed. With more, it outruns its contacts.
pub(super) const PASSES: usize = 16;

/// Rings round what has moved that one solve may move too. With fewer, a pull spreads slowly. With more, solves
/// cost more.
pub(super) const HALO: usize = 2;

/// A share of the typical size, by which a pass draws a vertex to the input. If it is smaller, bulges are wider and
/// come back slowly. If it is larger, cloth is draped tightly over each bump, and strains.
pub(super) const PULL: f64 = 0.005;

/// The share of the way to the mean offset of its neighbours that a pass takes a vertex. It balances [`PULL`].
pub(super) const STIFFNESS: f64 = 0.5;

/// A share of an edge's length, and one of the typical size. The edge may change by the smaller of the two. If they are
/// smaller, cloth is drawn in from further away. If they are larger, textures show the strain.
pub(super) const STRAIN: f64 = 0.035;
pub(super) const MOST_CHANGE: f64 = 0.25;

/// A share of a vertex's size, by which its seam may shift. If it is smaller, panels that overlap at a seam cannot
/// part. If it is larger, the body shows through.
pub(super) const SEAM_SLACK: f64 = 0.04;

// Settling.

/// A share of the typical size, within which contacts are looked for. If it is smaller, more is left to the guard,
/// which knows no elasticity. If it is larger, searches cost more.
pub(super) const MARGIN: f64 = 0.1;

/// A pair rests at this share of its least size, or at this multiple of the gap if that is more. If they are
/// smaller, what the solver leaves undone is a fault. If they are larger, things move further than they must.
pub(super) const CLEARANCE: f64 = 1.0 / 32.0;
pub(super) const HEADROOM: f64 = 1.15;

/// A share of its clearance. A pair that is further apart in the input, and no fault, is left so. If it is larger, more
/// cloth moves that need not. If it is smaller, pairs beside a crossing end nearly touching.
pub(super) const LEFT_ALONE: f64 = 1.0 / 8.0;

/// A stage of settling goes on while a step leaves less than this share of what it works on, for at most this many
/// steps. With less of either, deep tangles end further from the input. With more, all take longer.
pub(super) const PROGRESS: f64 = 0.99;
pub(super) const MOST_STEPS: usize = 100;

/// Steps in which the pull fades out. With fewer, it ends with edges strained and layers pressed into each other.
pub(super) const FADING_STEPS: usize = 6;

/// A strain, and the share of the edges that may exceed it when settling ends. With less, cloth that has to stretch is
/// worked on in vain. With more, the manual's figures no longer hold.
pub(super) const SETTLED: [f64; 2] = [0.05, 0.005];

/// Steps for ending the last faults, and how many of them still mind the edges. With fewer, tight piles keep some. With
/// more, a gap that there is no room for takes longer to be reported.
pub(super) const FINISHING_STEPS: usize = 32;
pub(super) const ELASTIC_STEPS: usize = 3;

// Animations.

/// The typical sizes that a vertex travels in one step between frames, and the most such steps. With longer steps or
/// fewer, cloth snags on limbs that turn. With more, fast frames cost more.
pub(super) const TRAVEL: f64 = 4.0;
pub(super) const MOST_SUBSTEPS: usize = 16;

/// A frame has drifted if its largest offset is over this multiple of the one that is needed, plus this many typical
/// sizes. With less, there are more jumps. With more, a snag drags cloth further.
pub(super) const DRIFT: [f64; 2] = [2.0, 4.0];

/// A strain, and the share of the edges that may exceed it before a fresh start is tried. It trades as [`DRIFT`] does.
pub(super) const SNAGGED: [f64; 2] = [0.15, 0.01];
