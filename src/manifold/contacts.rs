//! Makes a contact of each candidate that needs one, and removes the duplicates. [`ContactPoint`]
//! says which pairs give one.

use nalgebra::Vector3;

use super::closest_points::ClosestPoints;
use super::contact_point::ContactPoint;
use super::normal_cone::faces_stand_for_ends;
use super::tracker::Tracker;
use crate::array::Each;
use crate::body::{Element, Gaps, PrimitivePair};
use crate::broad::Horizon;
use crate::contact::edges_are_closest_at_an_end;
use crate::traverse::{Candidate, Collector, Findings};
use crate::{Kind, threads};

/// Two planes are one when they agree to this share of a unit normal and of the pair's size.
const SAME_PLANE: f64 = 1e-9;

/// A contact is compared with at most this many others of its vertex. One that has more is in a
/// hollow, where the planes differ anyway.
const MOST_COMPARED: usize = 32;

/// A vertex, an edge or a face of a body, packed so that comparing two is quick. Faces come first, and
/// vertices last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Feature {
    body: u64,
    element: u64,
}

impl Feature {
    const VERTEX: u64 = 2 << 62;

    fn new(body: u32, element: Element) -> Self {
        // An index has at most 31 bits.
        let element = match element {
            Element::Triangle(triangle) => triangle.into(),
            Element::Edge([a, b]) => 1 << 62 | u64::from(a) << 31 | u64::from(b),
            Element::Vertex(vertex) => Self::VERTEX | u64::from(vertex),
        };
        Self {
            body: body.into(),
            element,
        }
    }

    fn is_vertex(self) -> bool {
        self.element >= Self::VERTEX
    }

    #[inline(always)]
    fn order(self) -> u128 {
        u128::from(self.body) << 64 | u128::from(self.element)
    }
}

/// A contact before its duplicates are removed.
#[derive(Clone, Copy)]
pub(crate) struct RawContact {
    pub(crate) point: ContactPoint<PrimitivePair>,
    /// The time at which its weights and normal were taken.
    pub(crate) time: f64,
    /// The two closest features with their bodies, the one with fewer vertices first.
    features: [Feature; 2],
    /// The normal, turned towards the first of those features.
    normal: Vector3<f64>,
    /// The distance along the normal at the end of the step.
    end_distance: f64,
    size: f64,
}

/// Advances a tracker to the time that gives its pair a contact, or returns `None` for no contact.
pub(crate) type ContactChoice<'a> =
    dyn for<'b> Fn(&mut Tracker<'b>) -> Option<ClosestPoints<'b>> + Sync + 'a;

/// Collects the contacts that [`ContactPoint`] describes.
pub(crate) struct ForSolver;

impl Collector for ForSolver {
    type Item = RawContact;

    fn horizon(&self) -> Horizon {
        Horizon::new(1.0)
    }

    fn collect(&self, candidate: &Candidate, found: &mut Findings<RawContact>) {
        let own = raw_contact(candidate, &first_local_minimum);
        found.list.extend(own);
        candidate.for_each_exposed_vertex(|part| {
            // Two contacts of one pair and the same features would tie when duplicates are sorted.
            let is_new = |raw: &RawContact| own.is_none_or(|own| own.features != raw.features);
            let raw = raw_contact(part, &first_local_minimum).filter(is_new);
            found.list.extend(raw.map(|raw| RawContact {
                point: raw.point.restated_on(candidate),
                ..raw
            }));
        });
    }
}

fn first_local_minimum<'a>(tracker: &mut Tracker<'a>) -> Option<ClosestPoints<'a>> {
    let mut closer_than = f64::INFINITY;
    for distance in [tracker.candidate.reach, tracker.gap, 0.0] {
        if distance < closer_than {
            let closest = tracker.meet(distance)?;
            if !closest.has_closer_adjacent() {
                return Some(closest);
            }
            closer_than = distance.min(closest.distance);
        }
    }
    None
}

/// The contact of a candidate, if it has one.
#[inline]
pub(crate) fn raw_contact(candidate: &Candidate, choose: &ContactChoice) -> Option<RawContact> {
    let (moving, gap) = (candidate.moving, candidate.gap());
    // The pairs that stand in reach at least this far beyond their gap.
    let slack = (candidate.reach - gap) * Gaps::SMOOTH_SHARE;
    if moving.kind == Kind::EdgeEdge
        && candidate.turning.is_none()
        && edges_are_closest_at_an_end(moving, slack)
        && faces_stand_for_ends(candidate.pair, gap, candidate.bodies, candidate.rules)
    {
        return None;
    }
    candidate.follow(|tracker| choose(tracker).map(|closest| RawContact::of(&closest)))
}

/// Leaves one contact for each pair of features and for each plane of a vertex.
pub(crate) fn remove_duplicates(raw_contacts: &mut Vec<RawContact>) {
    merge_by_first_feature(raw_contacts);
    // Of two vertices, either may be the one that is held against a plane.
    let mut has_two_vertices = false;
    for raw in raw_contacts.iter_mut() {
        if raw.features[1].is_vertex() {
            raw.features.reverse();
            (raw.normal, has_two_vertices) = (-raw.normal, true);
        }
    }
    if has_two_vertices {
        merge_by_first_feature(raw_contacts);
    }
}

/// Drops each contact that another with the same first feature makes needless.
fn merge_by_first_feature(raw_contacts: &mut Vec<RawContact>) {
    // Gaps are not negative, so their bits order as they do. The largest comes first.
    threads::sort_by(raw_contacts, |a, b| {
        let rest = |raw: &RawContact| (!raw.point.gap.to_bits(), raw.point.pair.order());
        a.feature_order()
            .cmp(&b.feature_order())
            .then_with(|| rest(a).cmp(&rest(b)))
    });
    let mut kept = 0;
    for index in 0..raw_contacts.len() {
        let raw = raw_contacts[index];
        let earlier = raw_contacts[..kept].iter().rev().take(MOST_COMPARED);
        let mut related = earlier.take_while(|other| other.features[0] == raw.features[0]);
        if !related.any(|other| other.stands_for(&raw)) {
            raw_contacts[kept] = raw;
            kept += 1;
        }
    }
    raw_contacts.truncate(kept);
}

impl RawContact {
    /// For contacts without duplicates.
    pub(crate) fn sort_by_pair(raw_contacts: &mut [Self]) {
        threads::sort_by(raw_contacts, |a, b| {
            let by_pair = a.point.pair.order().cmp(&b.point.pair.order());
            by_pair.then_with(|| a.point.features.cmp(&b.point.features))
        });
    }

    /// For contacts without duplicates, which are in this order unless others have been added.
    pub(crate) fn sort_by_features(raw_contacts: &mut [Self]) {
        threads::sort_by_key(raw_contacts, Self::feature_order);
    }

    #[inline(always)]
    fn feature_order(&self) -> (u128, u128) {
        (self.features[0].order(), self.features[1].order())
    }

    #[inline]
    pub(super) fn of(closest: &ClosestPoints) -> Self {
        let &ClosestPoints {
            candidate,
            time,
            weights,
            normal,
            gap,
            size,
            ..
        } = closest;
        let pair = candidate.pair;
        let features = [closest.feature(0), closest.feature(1)];
        let [first, mut second] =
            [0, 1].each(|side| Feature::new(pair.bodies[side], features[side]));
        // A half-space counts as a face. As a vertex, it would be held against a level cloth only once.
        if second.is_vertex()
            && candidate.bodies[pair.bodies[1]]
                .geometry
                .half_space()
                .is_some()
        {
            second = Feature::new(pair.bodies[1], Element::Triangle(0));
        }
        let is_reversed = (second.element, second.body) > (first.element, first.body);
        Self {
            point: ContactPoint {
                pair: *pair,
                features,
                weights,
                normal: normal.into(),
                distance: closest.along_normal(0.0),
                gap,
            },
            time,
            features: if is_reversed {
                [second, first]
            } else {
                [first, second]
            },
            normal: if is_reversed { -normal } else { normal },
            end_distance: closest.along_normal(1.0),
            size,
        }
    }

    /// Whether this contact makes another needless that has the same first feature: both are
    /// between the same features, or hold one vertex against one plane.
    fn stands_for(&self, other: &Self) -> bool {
        let agree = |a: f64, b: f64| (a - b).abs() <= SAME_PLANE * self.size.min(other.size);
        self.features[1] == other.features[1]
            || (self.features[0].is_vertex()
                && self.features[1].body == other.features[1].body
                && self.point.gap >= other.point.gap
                && (self.normal - other.normal).norm() <= SAME_PLANE
                && agree(self.point.distance, other.point.distance)
                && agree(self.end_distance, other.end_distance))
    }
}
