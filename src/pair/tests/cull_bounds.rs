//! The coefficients that culling computes, against their error bounds.

use core::marker::PhantomData;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x2};

use super::Query;
use crate::Kind;
use crate::number::vector::{Vector, cross, cross_along, dot, other_axes};
use crate::number::{Ring, Sign, UNIT_ROUNDOFF};
use crate::pair::cull::{AREA_ERROR, CORNER_ERROR, SweptPolygon, TRIM_ERROR, VOLUME_ERROR};
use crate::pair::dispatch::load;
use crate::polygon::Polygon;
use crate::simd::Couples;
use crate::testing::{
    Dyadic, Tallied, Tally, as_time, assert_bound_holds_at_every_size, assert_bound_is_close,
    exact, levels,
};

/// A polygon at both ends of a span.
type Ends<'a, R> = [&'a Polygon<R>; 2];

/// The inner coefficient of a component of `a × b`.
fn inner_cross<R: Ring>(a: [&Vector<R>; 2], b: [&Vector<R>; 2], axis: usize) -> R {
    cross_along(a[0], b[1], axis).plus(&cross_along(a[1], b[0], axis))
}

/// The outer and inner coefficients at the first end.
fn volume<R: Ring>([own, other]: Ends<R>) -> [R; 2] {
    let outer = cross(&own.u, &own.v);
    let inner = [0, 1, 2].map(|k| inner_cross([&own.u, &other.u], [&own.v, &other.v], k));
    let mixed = dot(&other.p, &outer).plus(&dot(&own.p, &inner));
    [dot(&own.p, &outer), mixed]
}

/// The same for the area with each side.
fn areas<R: Ring>(ends: Ends<R>, axis: usize) -> [[R; 4]; 2] {
    let (p, u, v) = (ends.map(|e| &e.p), ends.map(|e| &e.u), ends.map(|e| &e.v));
    let factors = [(p, u), (v, p), (u, v)];
    let outer = factors.map(|(a, b)| cross_along(a[0], b[0], axis));
    let inner = factors.map(|(a, b)| inner_cross(a, b, axis));
    [outer, inner].map(|[first, last, whole]| {
        let rest = whole.minus(&first);
        let [third, fourth] = match ends[0].kind {
            Kind::EdgeEdge => [rest, whole.minus(&last)],
            _ => [rest.minus(&last), rest.minus(&last)],
        };
        [first, last, third, fourth]
    })
}

pub(super) fn exact_polygon(query: &Query, time: f64) -> Polygon<Dyadic> {
    query.moving().polygon(|_, [a, b], [c, d]| {
        Dyadic::difference(a, b).towards(&Dyadic::difference(c, d), time)
    })
}

/// What the kernel computes at one end of a span, along one axis.
struct Computed {
    scale: [f64; 3],
    extent: [f64; 2],
    areas: [[f64; 2]; 4],
    volume: [f64; 2],
    volume_error: f64,
}

fn compute<S: Simd, const QUAD: bool>(
    simd: S,
    query: &Query,
    span: [f64; 2],
    end: usize,
    axis: usize,
) -> Computed {
    let (points, gap) = (load(simd, &[&query.trajectories]), f64x2::splat(simd, 0.0));
    let swept = SweptPolygon::<S, _, QUAD, false>::new(&points, gap).during(span);
    let lane = |couple: f64x2<S>| couple[end];
    Computed {
        scale: swept.scale.map(lane),
        extent: swept.extent(axis).map(lane),
        areas: swept.areas(axis).map(|area| area.map(lane)),
        volume: swept.volume().0.map(lane),
        volume_error: lane(swept.volume_error()),
    }
}

/// Checks the share of its bound that an error takes, fused and unfused. The inputs are a pair, a
/// span, and two signs that choose the kind and the end.
fn assert_bound(share: impl Fn(&Computed, Ends<Dyadic>, usize) -> f64) {
    let levels = levels();
    let largest_share = |x: [f64; 27]| {
        let (is_quad, end) = (x[24] < 0.0, usize::from(x[25] < 0.0));
        let kind = [Kind::VertexFace, Kind::EdgeEdge][usize::from(is_quad)];
        let (query, span) = (Query::new(kind, &x, 0.0), [x[24], x[25]].map(as_time));
        let axis = (x[26].to_bits() % 3) as usize;
        let ends = [end, 1 - end].map(|end| exact_polygon(&query, span[end]));
        let shares = levels.iter().map(|&level| {
            let computed = dispatch!(level, simd => match is_quad {
                true => compute::<_, true>(simd, &query, span, end, axis),
                false => compute::<_, false>(simd, &query, span, end, axis),
            });
            share(&computed, ends.each_ref(), axis)
        });
        shares.fold(0.0, f64::max)
    };
    assert_bound_is_close(largest_share);
    assert_bound_holds_at_every_size(143, largest_share);
}

#[test]
fn corners_are_within_their_bound() {
    assert_bound(|computed, [polygon, _], axis| {
        let corners = (0..polygon.kind.corner_count()).map(|i| polygon.corner(i)[axis].clone());
        let mut corners: Vec<_> = corners.collect();
        corners.sort_by(|a, b| (a.minus(b).sign() as i8).cmp(&0));
        let bound = computed.scale[axis] * CORNER_ERROR;
        let least = corners[0].error_share(computed.extent[0], bound);
        least.max(corners[corners.len() - 1].error_share(computed.extent[1], bound))
    });
}

#[test]
fn areas_are_within_their_bound() {
    assert_bound(|computed, ends, axis| {
        let (i, j) = other_axes(axis);
        let bound = computed.scale[i] * computed.scale[j] * AREA_ERROR;
        let areas = areas(ends, axis);
        let share = |n: usize| areas[n % 2][n / 2].error_share(computed.areas[n / 2][n % 2], bound);
        (0..8).map(share).fold(0.0, f64::max)
    });
}

#[test]
fn volume_is_within_its_bound() {
    assert_bound(|computed, ends, _| {
        let ([outer, inner], bound) = (volume(ends), computed.volume_error);
        let share = outer.error_share(computed.volume[0], bound);
        share.max(inner.error_share(computed.volume[1], bound))
    });
}

#[test]
fn trimmed_time_is_still_clear_along_the_axis() {
    let levels = levels();
    assert_bound_is_close(|inputs: [f64; 9]| {
        let mut x = [0.0; 24];
        for (point, input) in x.chunks_mut(3).zip(inputs) {
            point[0] = input;
        }
        (x[0], x[3], x[6], x[9]) = (x[0].abs(), x[3].abs(), -x[6].abs(), -x[9].abs());
        // The y of `p` is the time, and no trim comes from that axis.
        (x[4], x[13], x[16]) = (-4.0, 1.0, -4.0);
        let query = Query::new(Kind::EdgeEdge, &x, 0.25 * inputs[8].abs());
        let share = |&level| {
            let (time, scale) = dispatch!(level, simd => {
                let (points, gap) = (load(simd, &[&query.trajectories]), f64x2::splat(simd, query.gap));
                let (part, _) = SweptPolygon::<_, _, true, true>::new(&points, gap).trimmed();
                (part.p[1][0], part.scale[0][0])
            });
            if time == 0.0 {
                return 0.0;
            }
            let polygon = exact_polygon(&query, time);
            let used = |corner| {
                let clearance = polygon.corner(corner)[0].minus(&exact(query.gap));
                assert_eq!(clearance.sign(), Sign::Positive, "{query:?}");
                1.0 - clearance.error_share(0.0, scale * TRIM_ERROR)
            };
            (0..4).map(used).fold(0.0, f64::max)
        };
        levels.iter().map(share).fold(0.0, f64::max)
    });
}

/// The kernel's polygon, with each coordinate an input that has been rounded so many times.
fn tallied<const QUAD: bool>(roundings: u32) -> SweptPolygon<Tallied, Tally, QUAD, true> {
    let [p, u, v] = [0, 3, 6].map(|row| [0, 1, 2].map(|k| Tally::input(row + k, roundings)));
    let (scale, gap, level) = ([Tally::ZERO; 3], Tally::input(9, 0), PhantomData);
    SweptPolygon {
        p,
        u,
        v,
        scale,
        gap,
        level,
    }
}

#[test]
fn error_constants_cover_the_roundings_of_the_kernel() {
    // A difference of inputs rounds once, and then comes the mean of both ends.
    let roundings = tallied::<true>(1).during([0.25, 0.75]).p[0].depth();
    let (quad, triangle) = (tallied::<true>(roundings), tallied::<false>(roundings));
    let gap = quad.gap;
    let assert_covers = |bound: f64, tallies: &[Tally]| {
        // The clearance rounds once more, and one `u` is left for higher orders.
        let factors = tallies.iter().map(|&tally| (tally - gap).factor() + 1);
        let needed = f64::from(factors.max().unwrap()) * UNIT_ROUNDOFF;
        assert!(needed <= bound && bound < 2.0 * needed, "{tallies:?}");
    };
    let fraction = Tally::input(10, 1);
    for axis in 0..3 {
        let corners = [quad.extent(axis), triangle.extent(axis)].concat();
        assert_covers(CORNER_ERROR, &corners);
        let trimmed = Vec::from_iter(corners.iter().map(|&corner| (corner - gap) * fraction));
        assert_covers(TRIM_ERROR, &trimmed);

        let areas = [quad.areas(axis), triangle.areas(axis)];
        assert_covers(AREA_ERROR, areas.as_flattened().as_flattened());
        let lengths = [quad.side_lengths(axis), triangle.side_lengths(axis)].concat();
        let reaches = Vec::from_iter(lengths.iter().map(|&length| (length * gap).total()));
        assert_covers(AREA_ERROR, &reaches);
    }
    let (volume, lengths) = quad.volume();
    assert_covers(VOLUME_ERROR, &volume);
    assert_covers(VOLUME_ERROR, &lengths.map(|length| length * gap));
}
