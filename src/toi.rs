//! The time of impact: the first time at which two primitives are within a gap of each other.
//!
//! The time is exact and then rounded down to `f64`, so it is the same bits on every machine, and
//! the distance is above the gap at every earlier time. It is 0 only for a pair that starts within
//! the gap, or gets there before the least positive `f64`. With a gap of 0 there is a time exactly
//! when [`vertex_face`](crate::vertex_face) or [`edge_edge`](crate::edge_edge) is true.
//!
//! # Errors
//!
//! Every function here refuses a point that holds a NaN or an infinity, and a gap that is negative
//! or not finite.

pub use crate::inversion::Inversion;
pub use crate::pair_motion::HalfSpace;

use alloc::vec::Vec;

use crate::array::Each;
use crate::inversion;
use crate::pair::{self};
use crate::pair_motion::PairMotion;
use crate::point::{
    Xyz, between, check_frame, narrow, trajectories, trajectory, widen, widen_pair,
};
use crate::polygon::MovingPair;
use crate::simd::best_level;
use crate::{Error, Frame, Kind, Point, Scalar};

/// The [time of impact](self) of a vertex and a triangle, `[vertex, f0, f1, f2]`.
///
/// ```
/// let [a, b, c] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let (start, end) = ([[0.25, 0.25, 1.0], a, b, c], [[0.25, 0.25, -1.0], a, b, c]);
/// assert_eq!(ccd::toi::vertex_face(start, end, 0.0)?, Some(0.5));
/// assert_eq!(ccd::toi::vertex_face(start, end, 0.5)?, Some(0.25));
/// # Ok::<(), ccd::Error>(())
/// ```
#[inline]
pub fn vertex_face<T: Scalar, P: Point<T>>(
    start: [P; 4],
    end: [P; 4],
    gap: f64,
) -> Result<Option<f64>, Error> {
    checked(
        Kind::VertexFace,
        &widen_pair(start),
        &widen_pair(end),
        gap,
        1.0,
    )
}

/// The [time of impact](self) of two edges, `[a0, a1, b0, b1]`.
///
/// ```
/// // Parallel edges need no special care.
/// let [b0, b1] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0]];
/// let start = [[0.5, 0.0, 3.0], [2.0, 0.0, 3.0], b0, b1];
/// let end = [[0.5, 0.0, -1.0], [2.0, 0.0, -1.0], b0, b1];
/// assert_eq!(ccd::toi::edge_edge(start, end, 0.0)?, Some(0.75));
/// # Ok::<(), ccd::Error>(())
/// ```
#[inline]
pub fn edge_edge<T: Scalar, P: Point<T>>(
    start: [P; 4],
    end: [P; 4],
    gap: f64,
) -> Result<Option<f64>, Error> {
    checked(
        Kind::EdgeEdge,
        &widen_pair(start),
        &widen_pair(end),
        gap,
        1.0,
    )
}

/// The [time of impact](self) of a vertex and an edge, `[vertex, e0, e1]`.
///
/// With z = 0 this is the collision test of a 2D engine:
///
/// ```
/// let lift = |[x, y]: [f64; 2]| [x, y, 0.0];
/// let start = [[0.0, 1.0], [-1.0, 0.0], [1.0, 0.0]].map(lift);
/// let end = [[0.0, -3.0], [-1.0, 0.0], [1.0, 0.0]].map(lift);
/// assert_eq!(ccd::toi::vertex_edge(start, end, 0.0)?, Some(0.25));
/// # Ok::<(), ccd::Error>(())
/// ```
#[inline]
pub fn vertex_edge<T: Scalar, P: Point<T>>(
    start: [P; 3],
    end: [P; 3],
    gap: f64,
) -> Result<Option<f64>, Error> {
    checked(
        Kind::VertexEdge,
        &widen_pair(start),
        &widen_pair(end),
        gap,
        1.0,
    )
}

/// The [time of impact](self) of two vertices: with a gap, that of two balls whose radii sum to it.
///
/// ```
/// let (start, end) = ([[0.0; 3], [3.0, 0.0, 0.0]], [[0.0; 3], [-1.0, 0.0, 0.0]]);
/// assert_eq!(ccd::toi::vertex_vertex(start, end, 1.0)?, Some(0.5));
/// # Ok::<(), ccd::Error>(())
/// ```
#[inline]
pub fn vertex_vertex<T: Scalar, P: Point<T>>(
    start: [P; 2],
    end: [P; 2],
    gap: f64,
) -> Result<Option<f64>, Error> {
    checked(
        Kind::VertexVertex,
        &widen_pair(start),
        &widen_pair(end),
        gap,
        1.0,
    )
}

/// The [time of impact](self) of a pair of any kind, if it is at most `bound`.
///
/// A search for the earliest of many impacts passes the best time so far, which saves the work on
/// later ones. Points beyond the kind's [count](Kind::point_count) are not read. A bound that is
/// negative or NaN is an error; one of 1 or more asks about the whole step.
///
/// ```
/// use ccd::{Kind, toi};
///
/// let [a, b, c] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let (start, end) = ([[0.25, 0.25, 1.0], a, b, c], [[0.25, 0.25, -1.0], a, b, c]);
/// assert_eq!(toi::until(Kind::VertexFace, start, end, 0.0, 0.5)?, Some(0.5));
/// assert_eq!(toi::until(Kind::VertexFace, start, end, 0.0, 0.4)?, None);
/// # Ok::<(), ccd::Error>(())
/// ```
#[inline]
pub fn until<T: Scalar, P: Point<T>>(
    kind: Kind,
    start: [P; 4],
    end: [P; 4],
    gap: f64,
    bound: f64,
) -> Result<Option<f64>, Error> {
    checked(
        kind,
        &widen_pair(kind.padded(start)),
        &widen_pair(kind.padded(end)),
        gap,
        bound,
    )
}

/// The [time of impact](self) of a vertex and a half-space that stays still. It is 0 for a vertex that
/// starts inside.
///
/// ```
/// use ccd::toi::{self, HalfSpace};
///
/// let ground = HalfSpace::new([0.0, 0.0, 1.0], [0.0, 0.0, 5.0])?;
/// assert_eq!(toi::vertex_plane([7.0, 0.0, 3.0], [9.0, 0.0, -1.0], &ground, 1.0)?, Some(0.25));
/// # Ok::<(), ccd::Error>(())
/// ```
pub fn vertex_plane<T: Scalar, P: Point<T>>(
    start: P,
    end: P,
    half_space: &HalfSpace,
    gap: f64,
) -> Result<Option<f64>, Error> {
    check_gap_and_bound(gap, 1.0)?;
    let [start, end] = [start, end].each(|vertex| widen_pair([widen(vertex), half_space.anchor]));
    let local = MovingPair {
        kind: Kind::VertexVertex,
        trajectories: &trajectories(&start, &end),
    };
    local.check_finite()?;
    Ok(PairMotion {
        half_space: Some(half_space),
        ..PairMotion::straight(local)
    }
    .first_time(gap, 1.0))
}

/// The first time at which a tetrahedron has no volume, exact and rounded down. It is 0 for one that starts
/// flat. Either order of its corners will do, so one that starts inverted has a time only if it turns back.
///
/// ```
/// let [a, b, c] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// // The tip passes the plane of its base, far from the base itself.
/// let (start, end) = ([a, b, c, [9.0, 9.0, 1.0]], [a, b, c, [9.0, 9.0, -3.0]]);
/// assert_eq!(ccd::toi::tetrahedron(start, end)?, Some(0.25));
/// # Ok::<(), ccd::Error>(())
/// ```
pub fn tetrahedron<T: Scalar, P: Point<T>>(
    start: [P; 4],
    end: [P; 4],
) -> Result<Option<f64>, Error> {
    let trajectories = &trajectories(&widen_pair(start), &widen_pair(end));
    let moving = MovingPair {
        kind: Kind::VertexFace,
        trajectories,
    };
    moving.check_finite()?;
    Ok(pair::first_flat_time(
        best_level(),
        moving,
        pair::range_of(best_level(), moving),
    ))
}

/// The first of some [tetrahedra](tetrahedron) to lose its volume; among those at one time, the first in the
/// list. They are tested in batches, on SIMD and threads.
///
/// It also fails if `start` and `end` differ in length, or if a tetrahedron has a vertex that is out of range
/// or repeated.
pub fn first_inversion<T: Scalar, P: Point<T>>(
    start: &[P],
    end: &[P],
    tetrahedra: &[[u32; 4]],
) -> Result<Option<Inversion>, Error> {
    Error::check_count("end", end.len(), start.len())?;
    Error::check_elements("tetrahedron", tetrahedra, start.len())?;
    check_frame(start, Some(Frame::Start))?;
    check_frame(end, Some(Frame::End))?;
    let of_vertex = |vertex: u32| trajectory(start[vertex as usize], end[vertex as usize]);
    Ok(inversion::first(tetrahedra.len(), |element| {
        tetrahedra[element].each(of_vertex)
    }))
}

/// A time short of `impact` that a solver can move to: the rule of a mesh's safe step, for a test of your own.
///
/// It is `step_fraction` of `impact`, or less if the positions `start + time · (end − start)` collide once they are
/// rounded. `first_impact` is given such positions, and returns the time of impact of the step from `start` to them.
/// With `f32` it is asked twice: about the `f64` result rounded once, and about the result in `f32` throughout.
/// The result is 0 only if `impact` is, or if the time that is clear is too small for an `f64`.
///
/// A fraction of a half leaves the room that a conservative test asks for. That of ipc-toolkit wants a close
/// pair to keep a fifth of its distance in the maximum norm, which can be over a third of it in the Euclidean one.
///
/// It also fails if `start` and `end` differ in length, if `impact` is not between 0 and 1, if the fraction is not
/// above 0 and below 1, or if `first_impact` fails.
///
/// ```
/// use ccd::toi;
///
/// let (start, end) = ([[0.0; 3], [3.0, 0.0, 0.0]], [[0.0; 3], [-1.0, 0.0, 0.0]]);
/// let first_impact = |to: &[[f64; 3]]| toi::vertex_vertex(start, [to[0], to[1]], 1.0);
/// assert_eq!(first_impact(&end)?, Some(0.5));
/// assert_eq!(toi::back_off(&start, &end, 0.5, 0.8, first_impact)?, 0.4);
/// # Ok::<(), ccd::Error>(())
/// ```
pub fn back_off<T: Scalar, P: Point<T> + From<[T; 3]>>(
    start: &[P],
    end: &[P],
    impact: f64,
    step_fraction: f64,
    mut first_impact: impl FnMut(&[P]) -> Result<Option<f64>, Error>,
) -> Result<f64, Error> {
    Error::check_count("end", end.len(), start.len())?;
    check_frame(start, Some(Frame::Start))?;
    check_frame(end, Some(Frame::End))?;
    let is_a_time = (0.0..=1.0).contains(&impact);
    Error::check_parameter(is_a_time, "impact", impact, "between 0 and 1")?;
    check_fraction(step_fraction)?;
    shorten_until_clear(impact, step_fraction, |time| {
        if time == 0.0 {
            return Ok(None);
        }
        let mut impact_with = |coordinate: fn(f64, f64, f64) -> f64| {
            let at_time = |(&from, &to): (&P, &P)| {
                narrow(trajectory(from, to).each(|[from, to]| coordinate(from, to, time)))
            };
            first_impact(&start.iter().zip(end).map(at_time).collect::<Vec<P>>())
        };
        match impact_with(as_computed::<f64>)? {
            None if T::PRECISION > f64::EPSILON => impact_with(as_computed::<T>),
            found => Ok(found),
        }
    })
}

/// `from + time * (to - from)`, with the time and each operation rounded to `T`. Where that overflows, the caller
/// must use another formula, and this is a point between the two.
fn as_computed<T: Scalar>(from: f64, to: f64, time: f64) -> f64 {
    // An `f64` has over twice the digits of an `f32`, so rounding to it first changes no sum or product.
    let rounded = |value: f64| -> f64 { T::nearest(value).into() };
    let value = rounded(from + rounded(rounded(time) * rounded(to - from)));
    match value.is_finite() {
        true => value,
        false => between(from, to, time),
    }
}

/// Takes a fraction of the time to an impact, and then less until `impact_up_to` finds none in the step that
/// ends at that time. Each round at least halves the time, and the step that ends at 0 must be clear.
pub(crate) fn shorten_until_clear(
    impact: f64,
    fraction: f64,
    mut impact_up_to: impl FnMut(f64) -> Result<Option<f64>, Error>,
) -> Result<f64, Error> {
    // A fraction of a subnormal time can round back up to all of it.
    let mut time = (fraction * impact).min(impact.next_down().max(0.0));
    while let Some(again) = impact_up_to(time)? {
        time *= (fraction * again).min(0.5);
    }
    Ok(time)
}

pub(crate) fn check_fraction(fraction: f64) -> Result<(), Error> {
    let is_valid = fraction > 0.0 && fraction < 1.0;
    Error::check_parameter(is_valid, "step_fraction", fraction, "above 0 and below 1")
}

#[inline]
pub(crate) fn check_gap_and_bound(gap: f64, bound: f64) -> Result<(), Error> {
    Error::check_length("gap", gap)?;
    Error::check_parameter(bound >= 0.0, "bound", bound, "0 or more")
}

#[inline(always)]
fn checked(
    kind: Kind,
    start: &[Xyz; 4],
    end: &[Xyz; 4],
    gap: f64,
    bound: f64,
) -> Result<Option<f64>, Error> {
    check_gap_and_bound(gap, bound)?;
    if pair::axis::is_apart(kind, start, end, gap) {
        return Ok(None);
    }
    pair::time_past_axes(
        MovingPair {
            kind,
            trajectories: &trajectories(start, end),
        },
        gap,
        bound,
    )
}
