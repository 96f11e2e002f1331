//! Follows a suspect's closest points through the step.

use nalgebra::Vector3;

use super::cone::{IN_PLANE, Meeting, NOISE};
use super::impact::Site;
use super::suspect::Suspect;
use crate::Kind;
use crate::contact::Approach;
use crate::course::Course;
use crate::number::vector::per_axis;
use crate::point::position;

/// A pair this share of its size apart counts as touching. Any nearer, a lean into a narrow face can
/// be lost in the noise.
const TOUCHING: f64 = 256.0 * NOISE;

/// A suspect and its closest points at one time, which is at first the start.
pub(crate) struct Encounter<'a> {
    pub(crate) suspect: Suspect<'a>,
    pub(crate) gap: f64,
    /// Its points are in their wound order.
    approach: Approach<'a>,
}

impl Suspect<'_> {
    #[inline]
    pub(crate) fn follow<R>(self, visit: impl FnOnce(&mut Encounter) -> R) -> R {
        let (moving, order) = (self.moving(), wound_order(self.site()));
        let at = |frame: usize| {
            let point = |index: usize| position(&moving.tracks[order[index]], frame);
            [point(0), point(1), point(2), point(3)]
        };
        let (start, end) = (at(0), at(1));
        visit(&mut Encounter {
            suspect: self,
            gap: self.gap(),
            approach: Approach::new(moving.kind, &start, &end),
        })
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

impl<'a> Encounter<'a> {
    /// Goes to about the first time at which the pair is within `distance`. Whether there is one is
    /// exact.
    #[inline]
    pub(crate) fn meet(&mut self, distance: f64) -> Option<Meeting<'a>> {
        let Some(course) = self.suspect.curved() else {
            return self
                .approach
                .meet(distance)
                .then(|| self.straight_meeting());
        };
        // Most pairs that meet are resting.
        let is_within = self.start_distance() < distance && course.starts_within(distance);
        let time = if is_within {
            0.0
        } else {
            course.first_time(distance, 1.0)?
        };
        Some(self.curved_meeting(course, time))
    }

    /// This and the next are for an encounter that has not yet been asked to [meet](Self::meet).
    #[inline]
    pub(crate) fn start_distance(&self) -> f64 {
        match self.suspect.curved().and_then(|course| course.half_space) {
            Some(half_space) => half_space.height(self.suspect.moving().frame(0)[0])[0],
            None => self.approach.distance(),
        }
    }

    #[inline]
    pub(crate) fn start(&self) -> Meeting<'a> {
        match self.suspect.curved() {
            Some(course) => self.curved_meeting(course, 0.0),
            None => self.straight_meeting(),
        }
    }

    #[inline]
    fn straight_meeting(&self) -> Meeting<'a> {
        let (approach, tracks) = (&self.approach, self.suspect.moving().tracks);
        let mut weights = [0.0; 4];
        for (point, weight) in wound_order(self.suspect.site())
            .into_iter()
            .zip(approach.weights())
        {
            weights[point] = weight;
        }
        let arms = per_axis!(arm => Meeting::offset(&tracks[1 + arm], &tracks[0], approach.time()));
        self.meeting(
            approach.time(),
            (weights, approach.normal(), approach.distance()),
            arms,
        )
    }

    fn curved_meeting(&self, course: &Course, time: f64) -> Meeting<'a> {
        let (contact, points) = (course.contact(time), course.points(time).map(Vector3::from));
        let arms = per_axis!(arm => points[1 + arm] - points[0]);
        self.meeting(
            time,
            (
                contact.weights(),
                contact.normal().into(),
                contact.distance(),
            ),
            arms,
        )
    }

    /// `arms` lead from the first point to the others.
    #[inline(always)]
    fn meeting(
        &self,
        time: f64,
        (weights, normal, distance): ([f64; 4], Vector3<f64>, f64),
        arms: [Vector3<f64>; 3],
    ) -> Meeting<'a> {
        let Self { suspect, gap, .. } = *self;
        let (moving, [_, a, b, c]) = (suspect.moving(), wound_order(suspect.site()));
        let size = (arms[0].abs() + arms[1].abs() + arms[2].abs()).sum();
        let mut meeting = Meeting {
            suspect,
            time,
            weights,
            normal,
            distance,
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
            if is_unit && (is_over_seam || (is_touching && meeting.came_over_plane(&plane))) {
                meeting.normal = plane;
            }
        }
        meeting
    }
}
