//! Primitives that move on straight lines: one pair, a batch of them, and lists of tetrahedra.

use std::array::from_fn;

use ccd::batch::Batch;
use ccd::toi::{self, HalfSpace};
use ccd::{planar, Error, Kind};

use crate::arrays::{exact_ccd_array, Points};
use crate::options::{by_parity, exact_ccd_detection};
use crate::pointers::{read, slice, Buffer, Output};
use crate::results::{exact_ccd_contact, exact_ccd_kind, kind_of, or_never, EXACT_CCD_ABSENT};
use crate::status::exact_ccd_status::{self, EXACT_CCD_INVALID_ARGUMENT};
use crate::status::{guard, guard_serial, Outcome};

type PairPoints = [[f64; 3]; 4];

unsafe fn pair(
    kind: exact_ccd_kind,
    start: exact_ccd_array,
    end: exact_ccd_array,
) -> Outcome<(Kind, PairPoints, PairPoints)> {
    let kind = kind_of(kind)?;
    let first = start.of_pair("start", kind.point_count())?;
    start.check_end(&end)?;
    Ok((kind, first, end.of_pair("end", kind.point_count())?))
}

unsafe fn frames<'a>(
    start: exact_ccd_array,
    end: exact_ccd_array,
) -> Outcome<[Points<'a, f64>; 2]> {
    start.check_end(&end)?;
    Ok([start.double_points("start")?, end.double_points("end")?])
}

/// The boolean tests answer true to a NaN. Where there is one, a query for the time names it.
fn has_nan_or_infinity(step: [PairPoints; 2]) -> bool {
    step.as_flattened()
        .as_flattened()
        .iter()
        .any(|x| !x.is_finite())
}

pub(crate) unsafe fn half_space(point: *const f64, normal: *const f64) -> Outcome<HalfSpace> {
    let (point, normal): ([f64; 3], [f64; 3]) =
        (read("point", point.cast())?, read("normal", normal.cast())?);
    Ok(HalfSpace::new(point, normal)?)
}

/// Whether a pair touches at any time of the step, or by EXACT_CCD_PARITY whether it crosses an odd number of
/// times. Only the kinds with four points have a parity.
///
/// Here and below, a pair's arrays have a row for each point of its kind, or 4 rows of which the rest are not
/// read.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_touches(
    kind: exact_ccd_kind,
    start: exact_ccd_array,
    end: exact_ccd_array,
    detection: exact_ccd_detection,
    touches: *mut bool,
) -> exact_ccd_status {
    guard_serial(|| {
        let (kind, start, end) = pair(kind, start, end)?;
        let touches = Output::new("touches", touches)?;
        if has_nan_or_infinity([start, end]) {
            toi::until(kind, start, end, 0.0, 0.0)?;
        }
        touches.set(match (kind, by_parity(detection)?) {
            (_, false) => ccd::touches(kind, start, end),
            (Kind::VertexFace, true) => ccd::point_triangle(start, end),
            (Kind::EdgeEdge, true) => ccd::segment_segment(start, end),
            _ => return no_parity(),
        })
    })
}

fn no_parity() -> Outcome {
    Err(EXACT_CCD_INVALID_ARGUMENT.because("only the kinds with four points have a parity"))
}

/// The first time at which a pair is at most `gap` apart, if that is at most `bound`. A bound of 1 asks about
/// the whole step. The time is 0 for a pair that starts within the gap.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_toi(
    kind: exact_ccd_kind,
    start: exact_ccd_array,
    end: exact_ccd_array,
    gap: f64,
    bound: f64,
    time: *mut f64,
) -> exact_ccd_status {
    guard_serial(|| {
        let (kind, start, end) = pair(kind, start, end)?;
        Output::new("time", time)?.set(or_never(toi::until(kind, start, end, gap, bound)?))
    })
}

/// What a `NarrowPhaseCCD` of ipc-toolkit must return: a time that its caller can move to as it is.
///
/// `*collides` is whether the pair comes within `min_distance` at or before `tmax`. If so, `*toi` is half the time
/// of impact, or less if the positions `start + toi * (end - start)` would collide once each operation is rounded
/// to double. It is above 0 unless the pair starts within `min_distance`, or the time is too small for a double.
/// If not, `*toi` is INFINITY.
///
/// With a `tmax` of 1, `*collides` is exact. A caller with a lower one may move to `tmax` itself. So an impact
/// before twice `tmax` counts too if the rounded positions at `tmax` collide, and `*toi` is then at most half of that.
///
/// A caller that lowers `tmax` to the least `*toi` so far ends short of every impact, though by how much depends
/// on the order of the pairs. To be rid of that, pass 1 and compare `*toi` with `tmax` yourself. Either way, a pair
/// that stays within a few roundings of contact can collide at a time that another pair has set. Only a test of
/// the step to the rounded positions rules that out.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_narrow_phase(
    kind: exact_ccd_kind,
    start: exact_ccd_array,
    end: exact_ccd_array,
    min_distance: f64,
    tmax: f64,
    collides: *mut bool,
    toi: *mut f64,
) -> exact_ccd_status {
    guard_serial(|| {
        let (kind, start, end) = pair(kind, start, end)?;
        let (collides, toi) = (Output::new("collides", collides)?, Output::new("toi", toi)?);
        let up_to = |to: &[[f64; 3]]| {
            toi::until(kind, start, [to[0], to[1], to[2], to[3]], min_distance, 1.0)
        };
        // Doubling changes no verdict on a negative or a NaN, but the error should name what was passed.
        let bound = if tmax > 0.0 { 2.0 * tmax } else { tmax };
        let impact =
            match toi::until(kind, start, end, min_distance, bound).map_err(in_ipc_terms)? {
                Some(impact) if impact <= tmax => Some(impact),
                Some(impact) if impact < bound => {
                    let at_tmax = |point: usize, axis: usize| {
                        let (from, to) = (start[point][axis], end[point][axis]);
                        let moved = from + tmax * (to - from);
                        if moved.is_finite() {
                            moved
                        } else {
                            (1.0 - tmax) * from + tmax * to
                        }
                    };
                    let moved: PairPoints = from_fn(|point| from_fn(|axis| at_tmax(point, axis)));
                    up_to(&moved)?.map(|_| tmax)
                }
                _ => None,
            };
        let time = impact.map(|impact| toi::back_off(&start, &end, impact, 0.5, up_to));
        toi.set(or_never(time.transpose()?))?;
        collides.set(impact.is_some())
    })
}

fn in_ipc_terms(mut error: Error) -> Error {
    if let Error::InvalidParameter { name, .. } = &mut error {
        *name = if *name == "gap" {
            "min_distance"
        } else {
            "tmax"
        };
    }
    error
}

/// The closest points and the normal of a pair at a time `t` between 0 and 1.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_contact_at(
    kind: exact_ccd_kind,
    start: exact_ccd_array,
    end: exact_ccd_array,
    t: f64,
    contact: *mut exact_ccd_contact,
) -> exact_ccd_status {
    guard_serial(|| {
        let (kind, start, end) = pair(kind, start, end)?;
        Output::new("contact", contact)?.set(ccd::contact::of_kind(kind, start, end, t)?.into())
    })
}

/// The time of impact of a vertex and all that is behind a plane, whose normal points out of that. Each input
/// has 3 numbers.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_plane_toi(
    start: *const f64,
    end: *const f64,
    point: *const f64,
    normal: *const f64,
    gap: f64,
    time: *mut f64,
) -> exact_ccd_status {
    guard_serial(|| {
        let (start, end): ([f64; 3], _) = (read("start", start.cast())?, read("end", end.cast())?);
        let found = toi::vertex_plane(start, end, &half_space(point, normal)?, gap)?;
        Output::new("time", time)?.set(or_never(found))
    })
}

/// The first time at which one of some tetrahedra has no volume, and its index, or EXACT_CCD_ABSENT. Each has 4
/// indices in `elements`. In a plane they are triangles that lose their area, with 3 each.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_first_inversion(
    start: exact_ccd_array,
    end: exact_ccd_array,
    elements: *const u32,
    element_count: usize,
    element: *mut usize,
    time: *mut f64,
) -> exact_ccd_status {
    guard(|| {
        let (element, time) = (Output::new("element", element)?, Output::new("time", time)?);
        let [from, to] = frames(start, end)?;
        let first = if start.columns == 3 {
            toi::first_inversion(
                &from,
                &to,
                slice("elements", elements.cast(), element_count)?,
            )?
        } else {
            let [from, to] =
                [from, to].map(|frame| Vec::from_iter(frame.iter().map(|&[x, y, _]| [x, y])));
            planar::first_inversion(
                &from,
                &to,
                slice("elements", elements.cast(), element_count)?,
            )?
        };
        element.set(first.map_or(EXACT_CCD_ABSENT as usize, |first| first.element()))?;
        time.set(or_never(first.map(|first| first.time())))
    })
}

/// exact_ccd_touches for many pairs of one kind, on SIMD and threads. `queries` has 4 indices into `start` and
/// `end` for each pair, the last repeated when its kind has fewer points. `touches` has an entry for each pair.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_batch_touches(
    kind: exact_ccd_kind,
    start: exact_ccd_array,
    end: exact_ccd_array,
    queries: *const u32,
    query_count: usize,
    detection: exact_ccd_detection,
    touches: *mut bool,
) -> exact_ccd_status {
    guard(|| {
        let (kind, [start, end]) = (kind_of(kind)?, frames(start, end)?);
        let touches = Buffer::new("touches", touches, query_count)?;
        let queries = slice("queries", queries.cast(), query_count)?;
        let batch = Batch::indexed(&start, &end, queries)?;
        let answers = match (kind, by_parity(detection)?) {
            (Kind::VertexFace, false) => batch.vertex_face(),
            (Kind::EdgeEdge, false) => batch.edge_edge(),
            (_, false) => batch.toi(kind, 0.0)?.iter().map(Option::is_some).collect(),
            (Kind::VertexFace, true) => batch.point_triangle(),
            (Kind::EdgeEdge, true) => batch.segment_segment(),
            _ => return no_parity(),
        };
        let points =
            |query: &[u32; 4]| [&start, &end].map(|frame| query.map(|i| frame[i as usize]));
        let mut answered = queries.iter().zip(&answers);
        if answered.any(|(query, &answer)| answer && has_nan_or_infinity(points(query))) {
            batch.toi_until(kind, 0.0, 0.0)?;
        }
        touches.fill(answers.into_iter())
    })
}

/// exact_ccd_toi for many pairs, given as for exact_ccd_batch_touches. `times` has an entry for each pair.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_batch_toi(
    kind: exact_ccd_kind,
    start: exact_ccd_array,
    end: exact_ccd_array,
    queries: *const u32,
    query_count: usize,
    gap: f64,
    bound: f64,
    times: *mut f64,
) -> exact_ccd_status {
    guard(|| {
        let (kind, [start, end]) = (kind_of(kind)?, frames(start, end)?);
        let times = Buffer::new("times", times, query_count)?;
        let batch = Batch::indexed(&start, &end, slice("queries", queries.cast(), query_count)?)?;
        times.fill(batch.toi_until(kind, gap, bound)?.into_iter().map(or_never))
    })
}
