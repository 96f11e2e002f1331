//! The questions about where things are: casts, the nearest point, and what a point is inside.

use super::handle::BodyHandle;
use super::store::Scene;
use crate::array::Each;
use crate::body::{Element, Groups, check_radius};
use crate::number::vector::per_axis;
use crate::point::{trajectory, widen};
use crate::query::{Found, Probe};
use crate::{Error, Point, Scalar};

/// A point on a body's surface, which is its radius away from its elements. It is floating point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurfacePoint {
    body: BodyHandle,
    element: Element,
    weights: [f64; 3],
    position: [f64; 3],
    normal: [f64; 3],
}

impl SurfacePoint {
    /// The body that it is on.
    pub fn body(&self) -> BodyHandle {
        self.body
    }

    /// Its triangle, loose edge or particle. That of a half-space is vertex 0.
    pub fn element(&self) -> Element {
        self.element
    }

    /// A weight for each of the element's vertices, in the element's own order, and 0 for the rest.
    /// They sum to 1, and interpolate what you keep for each vertex, such as texture coordinates.
    pub fn weights(&self) -> [f64; 3] {
        self.weights
    }

    /// Where it is in the world.
    pub fn position(&self) -> [f64; 3] {
        self.position
    }

    /// The unit normal, on the side that the question came from. Where a ray meets a triangle with no
    /// radius, it is the triangle's own, also on a seam. That of a half-space points out of it.
    pub fn normal(&self) -> [f64; 3] {
        self.normal
    }
}

/// These ask about the bodies where they are now, with their radii, whatever their targets. They see the
/// bodies whose [`Groups`] agree with the ones given, and no [filter](Self::set_filter) applies. Among
/// equal answers they give the first body, and its first element.
///
/// They change no other answer. They take `&mut self` only because the first one after a step fits the
/// bodies' boxes again. They fail when a coordinate is not finite, or a length is negative.
impl<T: Scalar> Scene<T> {
    /// The first thing that a ray meets between two points, after the share of the way that it has gone.
    ///
    /// Whether it hits is exact, so it cannot slip between two triangles, and the share is the exact one
    /// rounded down. It meets a surface from either side. It hits at 0 if it starts on one, within a
    /// body's radius, or in a half-space.
    ///
    /// ```
    /// use ccd::scene::{Body, Groups, Scene};
    ///
    /// let square = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
    /// let mut scene = Scene::<f32>::new();
    /// let floor = scene.insert(Body::fixed(&square, &[[0, 1, 2], [0, 2, 3]])?)?;
    ///
    /// // Straight down through the seam.
    /// let (share, hit) = scene.cast_ray([0.3, 0.3, 1.0], [0.3, 0.3, -3.0], Groups::ALL)?.unwrap();
    /// assert_eq!((share, hit.body(), hit.normal()), (0.25, floor, [0.0, 0.0, 1.0]));
    /// # Ok::<(), ccd::Error>(())
    /// ```
    pub fn cast_ray(
        &mut self,
        from: impl Point<T>,
        to: impl Point<T>,
        groups: Groups,
    ) -> Result<Option<(f64, SurfacePoint)>, Error> {
        self.cast_ball(from, to, 0.0, groups)
    }

    /// The same as [`cast_ray`](Self::cast_ray) for a ball, whose centre goes between the two points. It
    /// hits at the `f64` sum of its radius and the element's.
    pub fn cast_ball(
        &mut self,
        from: impl Point<T>,
        to: impl Point<T>,
        radius: impl Into<f64>,
        groups: Groups,
    ) -> Result<Option<(f64, SurfacePoint)>, Error> {
        let (from, to, radius) = (widen(from), widen(to), radius.into());
        Error::check_coordinates("a coordinate of `from`", &from)?;
        Error::check_coordinates("a coordinate of `to`", &to)?;
        check_radius(radius)?;
        self.world.bodies.fit_trees();
        let probe = self.probe([from, to], groups);
        let found = probe.cast(radius);
        Ok(found.map(|found| {
            let mut point = self.surface_point(&probe, &found, found.value);
            if radius == 0.0 {
                point.normal = probe.bare_face_normal(&found).unwrap_or(point.normal);
            }
            (found.value, point)
        }))
    }

    /// The nearest point of any surface, after its distance, if that is at most `max_distance`. The
    /// limit may be infinite.
    ///
    /// The distance is floating point. It is negative within a body's radius and in a half-space. It is
    /// not negative for being inside a closed surface: [`solid_at`](Self::solid_at) tells that.
    pub fn nearest_point(
        &mut self,
        point: impl Point<T>,
        max_distance: impl Into<f64>,
        groups: Groups,
    ) -> Result<Option<(f64, SurfacePoint)>, Error> {
        let (point, limit) = (widen(point), max_distance.into());
        Error::check_coordinates("a coordinate of the point", &point)?;
        Error::check_parameter(limit >= 0.0, "max_distance", limit, "0 or more")?;
        self.world.bodies.fit_trees();
        let probe = self.probe([point; 2], groups);
        let found = probe.nearest(limit);
        Ok(found.map(|found| (found.value, self.surface_point(&probe, &found, 0.0))))
    }

    /// The first [solid](super::Body::solid) or half-space that a point is inside. Its surface and its
    /// radius count as inside.
    ///
    /// This is exact, except that the point is rounded into the frame of a rigid body.
    pub fn solid_at(
        &mut self,
        point: impl Point<T>,
        groups: Groups,
    ) -> Result<Option<BodyHandle>, Error> {
        let point = widen(point);
        Error::check_coordinates("a coordinate of the point", &point)?;
        self.world.bodies.fit_trees();
        let body = self.probe([point; 2], groups).solid();
        Ok(body.map(|body| self.records.handle(body)))
    }

    fn probe(&self, [from, to]: [[f64; 3]; 2], groups: Groups) -> Probe<'_> {
        Probe {
            bodies: &self.world.bodies,
            path: trajectory(from, to),
            groups,
        }
    }

    fn surface_point(&self, probe: &Probe, found: &Found, time: f64) -> SurfacePoint {
        let (contact, radius) = probe.contact(found, time);
        let ([_, a, b, c], [_, core], normal) =
            (contact.weights(), contact.points(), contact.normal());
        SurfacePoint {
            body: self.records.handle(found.body),
            element: found.element,
            weights: [a, b, c].each(f64::abs),
            position: per_axis!(k => core[k] + radius * normal[k]),
            normal,
        }
    }
}
