//! Results as rows of 8-byte words. The fields and their order are those of the types in `_results.py`.

use ccd::contact::Contact;
use ccd::mesh::{ContactPoint, Element, Impact, Intersection, Pair};
use ccd::response::{Impulse, Stats};
use ccd::toi::Inversion;
use ccd::untangle::Fault;

use crate::bytes::Bytes;

/// Stands for a vertex or a triangle that is not there.
pub const ABSENT: i64 = -1;

/// The kind, four vertices and the triangle.
pub type PairRow = [i64; 6];

pub fn pair(pair: Pair) -> PairRow {
    pair_row(pair.kind() as i64, pair.vertices(), pair.triangle())
}

pub fn pair_row(kind: i64, vertices: [u32; 4], triangle: Option<u32>) -> PairRow {
    let [a, b, c, d] = vertices.map(i64::from);
    [kind, a, b, c, d, triangle.map_or(ABSENT, i64::from)]
}

pub type ImpactTuple = (PairRow, f64);

pub fn impact(impact: Impact) -> ImpactTuple {
    (pair(impact.pair()), impact.time())
}

pub fn inversion(inversion: Inversion) -> (usize, f64) {
    (inversion.element(), inversion.time())
}

pub type ContactTuple = ([[f64; 3]; 2], [f64; 4], f64, [f64; 3]);

pub fn contact(contact: Contact) -> ContactTuple {
    let (points, weights) = (contact.points(), contact.weights());
    (points, weights, contact.distance(), contact.normal())
}

pub type StatsTuple = (
    usize,
    usize,
    usize,
    usize,
    usize,
    usize,
    usize,
    f64,
    usize,
    usize,
);

pub fn stats(stats: Stats) -> StatsTuple {
    (
        stats.repulsions,
        stats.impulses,
        stats.projected_zones,
        stats.rigid_zones,
        stats.frozen_zones,
        stats.held_back,
        stats.sweeps,
        stats.detection_time.as_secs_f64(),
        stats.work,
        stats.forced_stops,
    )
}

pub fn pairs(pairs: &[Pair]) -> Bytes {
    pairs.iter().copied().map(pair).collect()
}

pub fn impacts(impacts: &[Impact]) -> Bytes {
    let of = |impact: &Impact| row::<7>(&[&pair(impact.pair())], &[&[impact.time()]]);
    impacts.iter().map(of).collect()
}

pub fn contacts(contacts: &[ContactPoint], triangles: &[[u32; 3]]) -> Bytes {
    let of = |contact: &ContactPoint| contact_row(pair(contact.pair()), contact, [triangles; 2]);
    contacts.iter().map(of).collect()
}

/// Each side has the triangles of its own body.
pub fn contact_row<P: Copy>(
    pair: PairRow,
    contact: &ContactPoint<P>,
    triangles: [&[[u32; 3]]; 2],
) -> [i64; 21] {
    let features = [0, 1].map(|side| vertices(contact.features()[side], triangles[side]));
    let lengths = [contact.distance(), contact.gap()];
    row(
        &[&pair, features.as_flattened()],
        &[&contact.weights(), &contact.normal(), &lengths],
    )
}

pub fn impulses(impulses: &[Impulse]) -> Bytes {
    let of = |impulse: &Impulse| impulse_row(pair(impulse.pair()), impulse);
    impulses.iter().map(of).collect()
}

pub fn impulse_row<P: Copy>(pair: PairRow, impulse: &Impulse<P>) -> [i64; 16] {
    row(
        &[&pair],
        &[&impulse.weights(), &impulse.normal(), &impulse.impulse()],
    )
}

pub fn intersections(intersections: &[Intersection], triangles: &[[u32; 3]]) -> Bytes {
    let of = |intersection: &Intersection| element_pair(intersection.elements(), [triangles; 2]);
    intersections.iter().map(of).collect()
}

/// `triangles` are those of each layer.
pub fn faults(faults: &[Fault], triangles: &[&[[u32; 3]]]) -> Bytes {
    let of = |fault: &Fault| {
        let pair = element_pair(
            fault.elements(),
            fault.layers().map(|layer| triangles[layer]),
        );
        row::<10>(&[&pair, &fault.layers().map(|layer| layer as i64)], &[])
    };
    faults.iter().map(of).collect()
}

/// Each element has the triangles of its own mesh.
pub fn element_pair(elements: [Element; 2], triangles: [&[[u32; 3]]; 2]) -> [i64; 8] {
    let indices = elements.map(triangle);
    let corners = [0, 1].map(|side| vertices(elements[side], triangles[side]));
    row(&[&indices, corners.as_flattened()], &[])
}

pub fn triangle(element: Element) -> i64 {
    match element {
        Element::Triangle(index) => index.into(),
        _ => ABSENT,
    }
}

pub fn vertices(element: Element, triangles: &[[u32; 3]]) -> [i64; 3] {
    match element {
        Element::Triangle(index) => triangles[index as usize].map(i64::from),
        Element::Edge([a, b]) => [a.into(), b.into(), ABSENT],
        Element::Vertex(vertex) => [vertex.into(), ABSENT, ABSENT],
        _ => unreachable!("a mesh has only triangles, edges and vertices"),
    }
}

/// The integer fields and then the real ones, which have `N` numbers in all.
#[inline]
pub fn row<const N: usize>(integers: &[&[i64]], reals: &[&[f64]]) -> [i64; N] {
    let reals = reals.iter().map(|field| bytemuck::cast_slice(field));
    let (mut row, mut filled) = ([0; N], 0);
    for field in integers.iter().copied().chain(reals) {
        row[filled..][..field.len()].copy_from_slice(field);
        filled += field.len();
    }
    assert_eq!(filled, N);
    row
}
