//! A scene's results as rows. The fields and their order are those of the types in `scene/_results.py`.

use ccd::contact::Contact;
use ccd::scene::{
    self, ContactPoint, ContactRow, Impact, Intersection, Pair, Report, Scene, SurfacePoint,
};
use ccd::{Error, Scalar};

use super::body::BodyHandle;
use crate::bytes::Bytes;
use crate::records::{self, ABSENT, PairRow, StatsTuple, row};

fn primitives(pair: Pair) -> PairRow {
    records::pair_row(pair.kind() as i64, pair.vertices(), pair.triangle())
}

fn indices(bodies: [scene::BodyHandle; 2]) -> [i64; 2] {
    bodies.map(|body| body.index().into())
}

/// The triangles of the bodies of a result that the scene has just given.
fn triangles<T: Scalar>(scene: &Scene<T>, bodies: [scene::BodyHandle; 2]) -> [&[[u32; 3]]; 2] {
    bodies.map(|body| scene.triangles(body).expect("the body is in the scene"))
}

pub type PairTuple = (PairRow, [BodyHandle; 2]);

pub fn pair(pair: Pair) -> PairTuple {
    (primitives(pair), pair.bodies().map(BodyHandle))
}

pub fn pairs(pairs: &[Pair]) -> Bytes {
    let of = |&pair: &Pair| row::<8>(&[&primitives(pair), &indices(pair.bodies())], &[]);
    pairs.iter().map(of).collect()
}

fn impact_row(impact: &Impact) -> [i64; 9] {
    let (pair, time) = (impact.pair(), impact.time().to_bits() as i64);
    row(&[&primitives(pair), &[time], &indices(pair.bodies())], &[])
}

pub fn impacts(impacts: &[Impact]) -> Bytes {
    impacts.iter().map(impact_row).collect()
}

pub fn impacts_with_contacts<T: Scalar>(
    scene: &Scene<T>,
    impacts: &[Impact],
) -> Result<Bytes, Error> {
    let of = |impact: &Impact| {
        let contact: Contact = scene.contact(impact.pair(), impact.time())?;
        let (points, weights) = (contact.points(), contact.weights());
        let reals: [&[f64]; 4] = [
            points.as_flattened(),
            &weights,
            &[contact.distance()],
            &contact.normal(),
        ];
        Ok(row::<23>(&[&impact_row(impact)], &reals))
    };
    impacts.iter().map(of).collect()
}

pub fn contacts<T: Scalar>(scene: &Scene<T>, contacts: &[ContactPoint]) -> Bytes {
    let of = |contact: &ContactPoint| {
        let (pair, bodies) = (primitives(contact.pair()), contact.pair().bodies());
        let own = records::contact_row(pair, contact, triangles(scene, bodies));
        row::<23>(&[&own, &indices(bodies)], &[])
    };
    contacts.iter().map(of).collect()
}

pub fn intersections<T: Scalar>(scene: &Scene<T>, intersections: &[Intersection]) -> Bytes {
    let of = |found: &Intersection| {
        let elements = records::element_pair(found.elements(), triangles(scene, found.bodies()));
        row::<10>(&[&elements, &indices(found.bodies())], &[])
    };
    intersections.iter().map(of).collect()
}

/// What is let go, the tangles, the impulses, the pushes and the stats.
pub type ReportTuple = (Bytes, Bytes, Bytes, Bytes, StatsTuple);

pub fn report<T: Scalar>(scene: &Scene<T>, report: &Report) -> ReportTuple {
    let impulses = report.impulses().iter().map(|impulse| {
        let own = records::impulse_row(primitives(impulse.pair()), impulse);
        row::<18>(&[&own, &indices(impulse.pair().bodies())], &[])
    });
    let pushes = report.pushes().iter().map(|push| {
        let place = [push.body().index(), push.vertex()].map(i64::from);
        row::<8>(&[&place], &[&push.displacement(), &push.turn()])
    });
    (
        pairs(report.let_go()),
        intersections(scene, report.tangles()),
        impulses.collect(),
        pushes.collect(),
        records::stats(report.stats()),
    )
}

/// The body, the triangle and three vertices, and then the share or the distance, and the point.
pub fn surface_point<T: Scalar>(scene: &Scene<T>, found: Option<(f64, SurfacePoint)>) -> [i64; 15] {
    let Some((value, point)) = found else {
        return row(&[&[ABSENT; 5]], &[&[f64::INFINITY], &[f64::NAN; 9]]);
    };
    let (element, [own, _]) = (point.element(), triangles(scene, [point.body(); 2]));
    let place = [point.body().index().into(), records::triangle(element)];
    row(
        &[&place, &records::vertices(element, own)],
        &[
            &[value],
            &point.weights(),
            &point.position(),
            &point.normal(),
        ],
    )
}

pub fn contact_rows(rows: &[ContactRow]) -> Bytes {
    let of = |own: &ContactRow| {
        let (pair, places) = (own.pair(), own.indices().map(|index| index as i64));
        let least = [own.least(0.0), own.least(1.0)];
        row::<25>(
            &[&primitives(pair), &indices(pair.bodies()), &places],
            &[
                &own.weights(),
                &own.normal(),
                &least,
                &own.outside_travel(),
                &[own.friction()],
            ],
        )
    };
    rows.iter().map(of).collect()
}
