//! The exact [time of impact](crate::toi) of primitives of rigid bodies, along their true paths.
//!
//! Vertices of a body that turns move on arcs. A test along their chords misses what lies between:
//!
//! ```
//! use ccd::rigid::{self, Motion};
//!
//! // A blade turns a quarter about z, past a speck near its tip.
//! let (speck, blade) = ([0.6, 0.6, 0.0], [[0.0, 0.0, 0.0], [1.0, 0.0, -0.5], [1.0, 0.0, 0.5]]);
//! let (origin, upright) = ([0.0; 3], [0.0, 0.0, 0.0, 1.0]);
//! let still = Motion::new(origin, upright, origin, upright)?;
//! let half = 0.5_f64.sqrt();
//! let turn = Motion::new(origin, upright, origin, [0.0, 0.0, half, half])?;
//!
//! let time = rigid::vertex_face([speck, blade[0], blade[1], blade[2]], &still, &turn, 0.0)?;
//! assert!((time.unwrap() - 0.5).abs() < 1e-15);
//!
//! let at = |t: f64| [speck, origin, turn.position(blade[1], t), turn.position(blade[2], t)];
//! assert!(!ccd::vertex_face(at(0.0), at(1.0)));
//! # Ok::<(), ccd::Error>(())
//! ```
//!
//! Points are local to their bodies. The first primitive is on body `a` and the second on `b`.
//! A [`Pair`] also takes a primitive that moves on straight lines, and gives contacts.
//!
//! # Errors
//!
//! Every function here refuses a point that holds a NaN or an infinity, and a gap that is negative
//! or not finite.

pub use crate::pair_motion::Motion;

use crate::pair_motion::PairMotion;
use crate::point::{Trajectory, check_finite, trajectories, widen_pair};
use crate::polygon::MovingPair;
use crate::toi::{HalfSpace, check_gap_and_bound};
use crate::{Error, Kind, Point, Scalar};

/// The time of impact of a vertex and a triangle, `[vertex, f0, f1, f2]`.
pub fn vertex_face<T: Scalar, P: Point<T>>(
    points: [P; 4],
    a: &Motion,
    b: &Motion,
    gap: f64,
) -> Result<Option<f64>, Error> {
    Pair::new(Kind::VertexFace, points, a, b)?.time_of_impact(gap)
}

/// The time of impact of two edges, `[a0, a1, b0, b1]`.
pub fn edge_edge<T: Scalar, P: Point<T>>(
    points: [P; 4],
    a: &Motion,
    b: &Motion,
    gap: f64,
) -> Result<Option<f64>, Error> {
    Pair::new(Kind::EdgeEdge, points, a, b)?.time_of_impact(gap)
}

/// The time of impact of a vertex and an edge, `[vertex, e0, e1]`.
pub fn vertex_edge<T: Scalar, P: Point<T>>(
    [vertex, from, to]: [P; 3],
    a: &Motion,
    b: &Motion,
    gap: f64,
) -> Result<Option<f64>, Error> {
    Pair::new(Kind::VertexEdge, [vertex, from, to, to], a, b)?.time_of_impact(gap)
}

/// The time of impact of two vertices: with a gap, that of two balls whose radii sum to it.
pub fn vertex_vertex<T: Scalar, P: Point<T>>(
    [first, second]: [P; 2],
    a: &Motion,
    b: &Motion,
    gap: f64,
) -> Result<Option<f64>, Error> {
    Pair::new(Kind::VertexVertex, [first, second, second, second], a, b)?.time_of_impact(gap)
}

/// The time of impact of a body's vertex and a half-space that stays still.
pub fn vertex_plane<T: Scalar>(
    vertex: impl Point<T>,
    motion: &Motion,
    half_space: &HalfSpace,
    gap: f64,
) -> Result<Option<f64>, Error> {
    let points = &widen_pair([crate::point::widen(vertex), half_space.anchor]);
    check_finite(points, None)?;
    check_gap_and_bound(gap, 1.0)?;
    let local = MovingPair {
        kind: Kind::VertexVertex,
        trajectories: &trajectories(points, points),
    };
    Ok(PairMotion {
        local,
        motions: [Some(motion), None],
        half_space: Some(half_space),
    }
    .first_time(gap, 1.0))
}

/// A vertex, an edge or a face, of 1, 2 or 3 points, with the way that it moves.
#[derive(Clone, Copy, Debug)]
pub struct Primitive<'a, const N: usize> {
    trajectories: [Trajectory; N],
    motion: Option<&'a Motion>,
}

impl<'a, const N: usize> Primitive<'a, N> {
    /// Points that are local to a rigid body.
    pub fn rigid<T: Scalar, P: Point<T>>(points: [P; N], motion: &'a Motion) -> Self {
        Self {
            motion: Some(motion),
            ..Self::linear(points, points)
        }
    }

    /// Points that move on straight lines, such as those of cloth.
    pub fn linear<T: Scalar, P: Point<T>>(start: [P; N], end: [P; N]) -> Self {
        Self {
            trajectories: core::array::from_fn(|i| crate::point::trajectory(start[i], end[i])),
            motion: None,
        }
    }
}

/// Two primitives, of which either or both may be rigid.
///
/// ```
/// use ccd::rigid::{Motion, Pair, Primitive};
///
/// // A rod turns half round, and a drop falls into its way.
/// let turn = Motion::new([0.0; 3], [0.0, 0.0, 0.0, 1.0], [0.0; 3], [0.0, 0.0, 1.0, 0.0])?;
/// let rod = Primitive::rigid([[0.0, 0.0, 0.0], [2.0, 0.0, 0.0]], &turn);
/// let drop = Primitive::linear([[0.0, 1.0, 1.0]], [[0.0, 1.0, -1.0]]);
/// assert_eq!(Pair::of(drop, rod)?.time_of_impact(0.0)?, Some(0.5));
/// # Ok::<(), ccd::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Pair<'a> {
    kind: Kind,
    trajectories: [Trajectory; 4],
    motions: [Option<&'a Motion>; 2],
}

impl<'a> Pair<'a> {
    /// Two rigid primitives. Points beyond the kind's [count](Kind::point_count) are not read.
    #[inline]
    pub fn new<T: Scalar, P: Point<T>>(
        kind: Kind,
        points: [P; 4],
        a: &'a Motion,
        b: &'a Motion,
    ) -> Result<Self, Error> {
        let points = &widen_pair(kind.padded(points));
        // Only a finite number is zero times zero. This spares a branch on each.
        if points
            .as_flattened()
            .iter()
            .fold(false, |is_bad, x| is_bad | (x * 0.0 != 0.0))
        {
            check_finite(points, None)?;
        }
        Ok(Self {
            kind,
            trajectories: trajectories(points, points),
            motions: [Some(a), Some(b)],
        })
    }

    /// A vertex and any primitive, or two edges. Other numbers of points do not compile.
    pub fn of<const M: usize, const N: usize>(
        first: Primitive<'a, M>,
        second: Primitive<'a, N>,
    ) -> Result<Self, Error> {
        let kind = const {
            match (M, N) {
                (1, 3) => Kind::VertexFace,
                (2, 2) => Kind::EdgeEdge,
                (1, 2) => Kind::VertexEdge,
                (1, 1) => Kind::VertexVertex,
                _ => panic!("a pair is a vertex and any primitive, or two edges"),
            }
        };
        let trajectory = |point: usize| {
            if point < M {
                first.trajectories[point]
            } else {
                second.trajectories[(point - M).min(N - 1)]
            }
        };
        let pair = Self {
            kind,
            trajectories: core::array::from_fn(trajectory),
            motions: [first.motion, second.motion],
        };
        pair.pair_motion().local.check_finite().map(|()| pair)
    }

    /// The first time at which the primitives are within `gap`, rounded down.
    #[inline]
    pub fn time_of_impact(&self, gap: f64) -> Result<Option<f64>, Error> {
        self.until(gap, 1.0)
    }

    /// The same if it is at most `bound`, as for [`toi::until`](crate::toi::until).
    #[inline]
    pub fn until(&self, gap: f64, bound: f64) -> Result<Option<f64>, Error> {
        check_gap_and_bound(gap, bound)?;
        Ok(self.pair_motion().first_time(gap, bound))
    }

    /// The closest points and the normal at a time between 0 and 1, in floating point and in the world's
    /// frame.
    #[cfg(feature = "std")]
    pub fn contact(&self, t: f64) -> Result<crate::contact::Contact, Error> {
        Error::check_parameter((0.0..=1.0).contains(&t), "t", t, "between 0 and 1")?;
        Ok(self.pair_motion().contact(t))
    }

    #[inline(always)]
    pub(crate) fn pair_motion(&self) -> PairMotion<'_> {
        let local = MovingPair {
            kind: self.kind,
            trajectories: &self.trajectories,
        };
        PairMotion {
            motions: self.motions,
            ..PairMotion::straight(local)
        }
    }
}
