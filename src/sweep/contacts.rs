//! The collector of contacts for a solver. [`ContactPoint`] says which pairs give one.

use nalgebra::Vector3;

use super::bodies::Bodies;
use super::candidates::Survivor;
use super::collect::{Collector, Found};
use super::cone::{IN_PLANE, Meeting, NOISE, faces_stand_for_ends};
use super::contact_point::ContactPoint;
use super::impact::Site;
use super::intersections::Element;
use super::rules::Rules;
use crate::broad::Horizon;
use crate::contact::{Approach, edges_are_closest_at_an_end};
use crate::number::vector::per_axis;
use crate::point::position;
use crate::{Kind, threads};

/// Two planes are one when they agree to this share of a unit normal and of the pair's size.
const SAME_PLANE: f64 = 1e-9;

/// A pair this share of its size apart counts as touching. Any nearer, a lean into a narrow face can
/// be lost in the noise.
const TOUCHING: f64 = 256.0 * NOISE;

/// A contact is compared with at most this many others of its vertex. One that has more is in a
/// hollow, where the planes differ anyway.
const MOST_COMPARED: usize = 32;

/// A contact before its duplicates are removed.
#[derive(Clone, Copy)]
pub(crate) struct Draft {
    pub(crate) point: ContactPoint<Site>,
    /// The bodies and features, the one with fewer vertices first.
    features: [(u32, Element); 2],
    /// The normal towards that one, and the distance along it at the end of the step.
    normal: Vector3<f64>,
    end_distance: f64,
    size: f64,
}

pub(super) struct Contacts<'a> {
    pub(super) bodies: &'a Bodies,
    pub(super) rules: &'a Rules<'a>,
}

impl Collector for Contacts<'_> {
    type Item = Draft;

    fn horizon(&self) -> Horizon {
        Horizon::new(1.0)
    }

    fn collect(&self, survivor: &Survivor, found: &mut Found<Draft>) {
        // Neighbours have no reach, and so no gap.
        let gap = self
            .rules
            .gaps
            .gap(self.bodies.radii(survivor.site))
            .min(survivor.reach);
        let &Survivor {
            site,
            moving,
            reach,
            ..
        } = survivor;
        if moving.kind == Kind::EdgeEdge
            && edges_are_closest_at_an_end(moving, reach - gap)
            && faces_stand_for_ends(site, gap, self.bodies, self.rules)
        {
            return;
        }
        let order = wound_order(site);
        let at = |frame: usize| {
            let point = |index: usize| position(&moving.tracks[order[index]], frame);
            [point(0), point(1), point(2), point(3)]
        };
        let (start, end) = (at(0), at(1));
        let (mut approach, mut closer_than) =
            (Approach::new(moving.kind, &start, &end), f64::INFINITY);
        for distance in [reach, gap, 0.0] {
            if distance >= closer_than {
                continue;
            }
            if !approach.meet(distance) {
                return;
            }
            let meeting = meet(self.bodies, survivor, &approach, gap);
            if !meeting.has_closer_neighbour(self.bodies, self.rules) {
                return found.list.push(draft(survivor, &meeting));
            }
            closer_than = distance.min(meeting.distance);
        }
    }
}

/// The site's points with its face as it was given. A vertex that lies on a face is pushed to the
/// side that the winding gives.
#[inline]
fn wound_order(site: &Site) -> [usize; 4] {
    let [a, b, c] = per_axis!(corner => 1 + usize::from(site.pair.ranks[corner]));
    match site.pair.kind {
        Kind::VertexFace => [0, a, b, c],
        _ => [0, 1, 2, 3],
    }
}

/// The closest points at the present time of an approach, whose points are in their wound order.
#[inline]
fn meet<'a>(
    bodies: &Bodies,
    &Survivor { site, moving, .. }: &Survivor<'a>,
    approach: &Approach,
    gap: f64,
) -> Meeting<'a> {
    let (order @ [_, a, b, c], time) = (wound_order(site), approach.time());
    let mut weights = [0.0; 4];
    for (point, weight) in order.into_iter().zip(approach.weights()) {
        weights[point] = weight;
    }
    let arms = per_axis!(arm => Meeting::offset(&moving.tracks[1 + arm], &moving.tracks[0], time));
    let size = (arms[0].abs() + arms[1].abs() + arms[2].abs()).sum();
    let mut meeting = Meeting {
        site,
        time,
        weights,
        normal: approach.normal(),
        distance: approach.distance(),
        gap,
        size,
    };
    let is_touching = meeting.distance <= TOUCHING * size;
    if moving.kind == Kind::VertexFace && (is_touching || weights.contains(&0.0)) {
        let [a, b, c] = [arms[a - 1], arms[b - 1], arms[c - 1]];
        let wound = (b - a).cross(&(c - a)).normalize();
        let cosine = wound.dot(&meeting.normal);
        let plane = if cosine < -IN_PLANE { -wound } else { wound };
        // The square of a tiny face's area underflows, which leaves the wrong length.
        let is_unit = (plane.norm_squared() - 1.0).abs() <= NOISE;
        // Over a seam, the way to the edge is the face's normal but for rounding.
        let is_over_seam = cosine.abs() > 0.5
            && meeting.distance * (plane - meeting.normal).norm() <= 2.0 * NOISE * size;
        // The normal of a touch is the way that the vertex came, which may be along the surface.
        if is_unit && (is_over_seam || (is_touching && meeting.came_over_plane(bodies, &plane))) {
            meeting.normal = plane;
        }
    }
    meeting
}

fn draft(survivor: &Survivor, meeting: &Meeting) -> Draft {
    let &Meeting {
        site,
        weights,
        normal,
        gap,
        size,
        ..
    } = meeting;
    let tracks = survivor.moving.tracks;
    let along_normal = |time: f64| {
        let term = |point: usize| {
            weights[point] * normal.dot(&Meeting::offset(&tracks[point], &tracks[0], time))
        };
        let sum = term(1) + term(2) + term(3);
        if sum.is_finite() { sum } else { f64::MAX }
    };
    let features = [0, 1].map(|side| meeting.feature(side));
    let [first, second] = [0, 1].map(|side| (site.bodies[side], features[side]));
    // Elements order from faces to vertices.
    let is_reversed = (second.1, second.0) > (first.1, first.0);
    let distance = if meeting.time == 0.0 {
        meeting.distance
    } else {
        along_normal(0.0)
    };
    Draft {
        point: ContactPoint {
            pair: *site,
            features,
            weights,
            normal: normal.into(),
            distance,
            gap,
        },
        features: if is_reversed {
            [second, first]
        } else {
            [first, second]
        },
        normal: if is_reversed { -normal } else { normal },
        end_distance: along_normal(1.0),
        size,
    }
}

/// Leaves one contact for each pair of features and for each plane of a vertex, in order.
pub(super) fn remove_duplicates(drafts: &mut Vec<Draft>) {
    merge_by_first_feature(drafts);
    // Of two vertices, either may be the one that is held against a plane.
    let mut has_two_vertices = false;
    for draft in drafts.iter_mut() {
        if matches!(draft.features[1].1, Element::Vertex(_)) {
            draft.features.reverse();
            (draft.normal, has_two_vertices) = (-draft.normal, true);
        }
    }
    if has_two_vertices {
        merge_by_first_feature(drafts);
    }
    threads::sort_by_key(drafts, |draft| draft.point.pair.order());
}

/// Drops each draft that another with the same first feature stands for.
fn merge_by_first_feature(drafts: &mut Vec<Draft>) {
    // Gaps are not negative, so their bits order as they do. The largest comes first.
    threads::sort_by(drafts, |a, b| {
        let rest = |draft: &Draft| (!draft.point.gap.to_bits(), draft.point.pair.order());
        a.features
            .cmp(&b.features)
            .then_with(|| rest(a).cmp(&rest(b)))
    });
    let mut kept = 0;
    for index in 0..drafts.len() {
        let draft = drafts[index];
        let earlier = drafts[..kept].iter().rev().take(MOST_COMPARED);
        let mut related = earlier.take_while(|other| other.features[0] == draft.features[0]);
        if !related.any(|other| other.stands_for(&draft)) {
            drafts[kept] = draft;
            kept += 1;
        }
    }
    drafts.truncate(kept);
}

impl Draft {
    /// For two drafts with the same first feature.
    fn stands_for(&self, other: &Self) -> bool {
        let agree = |a: f64, b: f64| (a - b).abs() <= SAME_PLANE * self.size.min(other.size);
        self.features[1] == other.features[1]
            || (matches!(self.features[0].1, Element::Vertex(_))
                && self.features[1].0 == other.features[1].0
                && self.point.gap >= other.point.gap
                && (self.normal - other.normal).norm() <= SAME_PLANE
                && agree(self.point.distance, other.point.distance)
                && agree(self.end_distance, other.end_distance))
    }
}
