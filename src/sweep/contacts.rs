//! Contacts, each once. [`ContactPoint`] says which pairs give one.

use nalgebra::Vector3;

use super::cone::{Meeting, faces_stand_for_ends};
use super::contact_point::ContactPoint;
use super::encounter::Encounter;
use super::impact::Site;
use super::intersections::Element;
use super::suspect::Suspect;
use crate::contact::edges_are_closest_at_an_end;
use crate::{Kind, threads};

/// Two planes are one when they agree to this share of a unit normal and of the pair's size.
const SAME_PLANE: f64 = 1e-9;

/// A contact is compared with at most this many others of its vertex. One that has more is in a
/// hollow, where the planes differ anyway.
const MOST_COMPARED: usize = 32;

/// A contact before its duplicates are removed.
#[derive(Clone, Copy)]
pub(crate) struct Draft {
    pub(crate) point: ContactPoint<Site>,
    /// The moment that it is taken from.
    pub(crate) time: f64,
    /// The bodies and features, the one with fewer vertices first.
    features: [(u32, Element); 2],
    /// The normal towards that one, and the distance along it at the end of the step.
    normal: Vector3<f64>,
    end_distance: f64,
    size: f64,
}

/// Takes an encounter to the moment that gives its contact, if it has one.
pub(crate) type Choice<'a> = dyn for<'b> Fn(&mut Encounter<'b>) -> Option<Meeting<'b>> + Sync + 'a;

/// The choice that [`ContactPoint`] describes.
pub(super) fn for_solver<'a>(encounter: &mut Encounter<'a>) -> Option<Meeting<'a>> {
    let mut closer_than = f64::INFINITY;
    for distance in [encounter.suspect.reach(), encounter.gap, 0.0] {
        if distance < closer_than {
            let meeting = encounter.meet(distance)?;
            if !meeting.has_closer_neighbour() {
                return Some(meeting);
            }
            closer_than = distance.min(meeting.distance);
        }
    }
    None
}

/// The contact of a suspect, if it has one.
#[inline]
pub(super) fn draft(suspect: Suspect, choose: &Choice) -> Option<Draft> {
    let (moving, gap) = (suspect.moving(), suspect.gap());
    if moving.kind == Kind::EdgeEdge
        && suspect.curved().is_none()
        && edges_are_closest_at_an_end(moving, suspect.reach() - gap)
        && faces_stand_for_ends(suspect.site(), gap, suspect.bodies, suspect.rules)
    {
        return None;
    }
    suspect.follow(|encounter| choose(encounter).map(|meeting| Draft::of(&meeting)))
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
    #[inline]
    fn of(meeting: &Meeting) -> Self {
        let &Meeting {
            suspect,
            time,
            weights,
            normal,
            gap,
            size,
            ..
        } = meeting;
        let site = suspect.site();
        let features = [meeting.feature(0), meeting.feature(1)];
        let [first, second] = [0, 1].map(|side| (site.bodies[side], features[side]));
        // Elements order from faces to vertices.
        let is_reversed = (second.1, second.0) > (first.1, first.0);
        Self {
            point: ContactPoint {
                pair: *site,
                features,
                weights,
                normal: normal.into(),
                distance: meeting.along_normal(0.0),
                gap,
            },
            time,
            features: if is_reversed {
                [second, first]
            } else {
                [first, second]
            },
            normal: if is_reversed { -normal } else { normal },
            end_distance: meeting.along_normal(1.0),
            size,
        }
    }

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
