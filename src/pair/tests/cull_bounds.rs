//! The coefficients that culling computes, against their error bounds.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x2};

use super::Query;
use crate::Kind;
use crate::number::vector::{Vector, cross, cross_along, dot, other_axes};
use crate::number::{Ring, Sign, UNIT_ROUNDOFF};
use crate::pair::Polygon;
use crate::pair::cull::{AREA_ERROR, CORNER_ERROR, Sweep, TRIM_ERROR, VOLUME_ERROR};
use crate::pair::dispatch::load;
use crate::testing::{
    Dyadic, Tally, as_time, assert_bound_holds_at_every_size, assert_bound_is_close, exact, levels,
};

/// A polygon at both ends of a span.
type Ends<'a, R> = [&'a Polygon<R>; 2];

/// The inner coefficient of a component of `a × b`.
fn inner_cross<R: Ring>(a: [&Vector<R>; 2], b: [&Vector<R>; 2], axis: usize) -> R {
    cross_along(a[0], b[1], axis).plus(&cross_along(a[1], b[0], axis))
}

/// The outer and inner coefficients at the first end, in the kernel's order of operations.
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
    query.motion().polygon(|_, [a, b], [c, d]| {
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
    let (points, gap) = (load(simd, &[&query.tracks]), f64x2::splat(simd, 0.0));
    let sweep = Sweep::<S, _, QUAD, false>::new(&points, gap).during(span);
    let lane = |couple: f64x2<S>| couple[end];
    Computed {
        scale: sweep.scale.map(lane),
        extent: sweep.extent(axis).map(lane),
        areas: sweep.areas(axis).map(|area| area.map(lane)),
        volume: sweep.volume().0.map(lane),
        volume_error: lane(sweep.volume_error()),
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
                let (points, gap) = (load(simd, &[&query.tracks]), f64x2::splat(simd, query.gap));
                let (part, _) = Sweep::<_, _, true, true>::new(&points, gap).trimmed();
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

#[test]
fn error_constants_cover_the_roundings_of_their_formulas() {
    // A difference of inputs, times `1 − t`, plus another.
    let mean = Tally::input(0, 1).times(&Tally::input(0, 1));
    let roundings = mean.plus(&mean).depth();
    let [p, u, v] = [0, 3, 6].map(|row| [0, 1, 2].map(|k| Tally::input(row + k, roundings)));
    let gap = Tally::input(9, 0);
    let assert_covers = |bound: f64, tally: &Tally| {
        // The clearance rounds once more, and one `u` is left for higher orders.
        let needed = f64::from(tally.minus(&gap).constant() + 1) * UNIT_ROUNDOFF;
        assert!(needed <= bound && bound < 2.0 * needed, "{tally:?}");
    };
    let kind = Kind::EdgeEdge;
    let mut polygon = Polygon { kind, p, u, v };
    assert_covers(CORNER_ERROR, &polygon.corner(2)[0]);
    let fraction = Tally::input(10, 1);
    assert_covers(
        TRIM_ERROR,
        &polygon.corner(2)[0].minus(&gap).times(&fraction),
    );
    assert_covers(VOLUME_ERROR, &volume([&polygon; 2])[1]);
    polygon.kind = Kind::VertexFace;
    assert_covers(AREA_ERROR, &areas([&polygon; 2], 0)[1][2]);

    let Polygon { u, v, .. } = &polygon;
    let length = |[x, y, z]: Vector<Tally>| x.plus(&y).plus(&z);
    let inner = length([0, 1, 2].map(|k| inner_cross([u; 2], [v; 2], k)));
    assert_covers(VOLUME_ERROR, &length(cross(u, v)).plus(&inner).times(&gap));
    let reach = v[0].minus(&u[0]).plus(&v[1].minus(&u[1])).times(&gap);
    assert_covers(AREA_ERROR, &reach.plus(&reach));
}
