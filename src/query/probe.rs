//! A ray, a ball or a point against all bodies, where they are at the start of the step. The trees must
//! be [fitted](Bodies::fit_trees).

use nalgebra::Vector3;

use super::point::{BoxCorners, distance_to_box, start_corners};
use crate::Kind;
use crate::array::Each;
use crate::body::{Aabb, Bodies, BodyState, Element, Groups};
use crate::broad::Node;
use crate::contact::Contact;
use crate::number::power_of_two;
use crate::number::vector::per_axis;
use crate::pair_motion::{Motion, PairMotion};
use crate::point::{Trajectory, Xyz, position, trajectory};
use crate::polygon::MovingPair;

/// Times the sum of the magnitudes that go into one axis of [`entry_time`]. Its five roundings move a
/// side of the box by at most `5u` of that sum. Rounding a time down moves the centre by `2u` of it more.
const SLAB_ERROR: f64 = power_of_two(-48);

/// What a probe has found.
#[derive(Clone, Copy)]
pub(crate) struct Found {
    /// The time of a cast, or the distance of a nearest point.
    pub(crate) value: f64,
    pub(crate) body: u32,
    pub(crate) element: Element,
}

/// A point that moves on a line, and the groups that say which bodies it meets.
#[derive(Clone, Copy)]
pub(crate) struct Probe<'a> {
    pub(crate) bodies: &'a Bodies,
    pub(crate) path: Trajectory,
    pub(crate) groups: Groups,
}

impl Probe<'_> {
    /// The first element that a ball on the path touches, with the exact time rounded down.
    pub(crate) fn cast(&self, radius: f64) -> Option<Found> {
        self.least(
            1.0,
            &|corners, own| entry_time(&self.path, corners, radius + own),
            &|pair, own, bound| pair.first_time(radius + own, bound),
        )
    }

    /// The element whose surface is nearest to the start of the path, in floating point.
    pub(crate) fn nearest(&self, max_distance: f64) -> Option<Found> {
        let point = position(&self.path, 0);
        self.least(
            max_distance.min(f64::MAX),
            // Inside a box there may be a half-space, whose distance can be any negative number.
            &|corners, own| match distance_to_box(point, corners) {
                distance if distance > 0.0 => distance - own,
                _ => f64::NEG_INFINITY,
            },
            &|pair, own, _| Some(pair.contact(0.0).distance() - own),
        )
    }

    /// The first solid or half-space that has the start of the path inside it or on its surface.
    pub(crate) fn solid(&self) -> Option<u32> {
        let point = position(&self.path, 0);
        let entry = |corners, own| entry_time(&self.path, corners, own);
        let mut first = None;
        self.search_bodies(&entry, &mut 0.0, &mut |body, _| {
            let state = &self.bodies[body];
            let is_closed = state.settings.is_solid || state.geometry.half_space().is_some();
            if is_closed && first.is_none_or(|first| body < first) {
                let mut is_inside = state.encloses(point);
                self.search_elements(state, &entry, &mut 0.0, &mut |_, pair, own, _| {
                    is_inside = is_inside || pair.starts_within(own);
                });
                first = is_inside.then_some(body).or(first);
            }
        });
        first
    }

    /// The closest points of the probe and an element at a time, and the element's radius.
    pub(crate) fn contact(&self, found: &Found, time: f64) -> (Contact, f64) {
        let state = &self.bodies[found.body];
        let pose = state.motion().map(|motion| motion.resting(0));
        self.with_pair(state, pose.as_ref(), found.element, |pair, radius| {
            (pair.contact(time), radius)
        })
    }

    /// The normal of a triangle that has no radius, against the path. It is `None` for any other element,
    /// and where floats give no direction or no side.
    pub(crate) fn bare_face_normal(&self, found: &Found) -> Option<Xyz> {
        let (state, Element::Triangle(index)) = (&self.bodies[found.body], found.element) else {
            return None;
        };
        let vertices = state.shape().topology.triangles[index as usize];
        let at = |path: &Trajectory, frame| Vector3::from(position(path, frame));
        let [a, b, c] = vertices.each(|vertex| at(&state.trajectory(vertex), 0));
        let normal = (b - a).cross(&(c - a)).normalize();
        let side = normal.dot(&(at(&self.path, 0) - at(&self.path, 1)));
        // Adding 0 turns −0 into 0.
        (side.is_normal() && state.radius_of(&vertices) == 0.0)
            .then(|| (normal * side.signum()).add_scalar(0.0).into())
    }

    /// The element with the least value up to a bound. A tie goes to the smaller body and element, so the
    /// shape of a tree decides nothing.
    fn least(&self, mut bound: f64, cost: &BoxCost, value: &ElementValue) -> Option<Found> {
        let mut best: Option<Found> = None;
        self.search_bodies(cost, &mut bound, &mut |body, bound| {
            let state = &self.bodies[body];
            self.search_elements(state, cost, bound, &mut |element, pair, radius, bound| {
                if let Some(value) = value(pair, radius, *bound).filter(|value| value <= bound)
                    && best.is_none_or(|best| {
                        (value, body, element) < (best.value, best.body, best.element)
                    })
                {
                    (best, *bound) = (
                        Some(Found {
                            value,
                            body,
                            element,
                        }),
                        value,
                    );
                }
            });
        });
        best
    }

    fn search_bodies(&self, cost: &BoxCost, bound: &mut f64, visit: &mut dyn FnMut(u32, &mut f64)) {
        let [membership, filter] = self.groups.0;
        let cost = |node: &Node| match node.tags.groups {
            [own, wanted] if own & filter != 0 && wanted & membership != 0 => {
                cost(start_corners(node), node.radius)
            }
            _ => f64::INFINITY,
        };
        for tree in self
            .bodies
            .top_levels
            .iter()
            .map(|top_level| &top_level.tree)
        {
            tree.search(&cost, bound, &mut |leaf, bound| {
                visit(tree.leaves()[leaf].tags.min_id, bound);
            });
        }
    }

    /// Visits the elements whose boxes cost at most the bound, each with its radius.
    fn search_elements(
        &self,
        state: &BodyState,
        cost: &BoxCost,
        bound: &mut f64,
        visit: &mut dyn FnMut(Element, &PairMotion, f64, &mut f64),
    ) {
        let (shape, pose) = (
            state.shape(),
            state.motion().map(|motion| motion.resting(0)),
        );
        let cost = |[low, high]: BoxCorners, radius: f64| match &pose {
            _ if state.geometry.half_space().is_some() => f64::NEG_INFINITY,
            None => cost([low, high], radius),
            Some(pose) => {
                let own = Aabb::between(low, high);
                let error = pose.deviation(own.arm(pose), 0.0);
                cost(own.placed(&pose.at_end(0)).corners(error), radius)
            }
        };
        let of_node = |node: &Node| cost(start_corners(node), state.radius_over(node.radius));
        shape.tree.search(&of_node, bound, &mut |leaf, bound| {
            for cell in shape.topology.clusters[leaf].cells() {
                let [a, b, c] = cell.vertices.each(|vertex| shape.position(vertex, 0));
                let corners = [
                    per_axis!(k => a[k].min(b[k]).min(c[k])),
                    per_axis!(k => a[k].max(b[k]).max(c[k])),
                ];
                if cost(corners, state.radius_of(&cell.vertices)) <= *bound {
                    self.with_pair(state, pose.as_ref(), cell.element(), |pair, radius| {
                        visit(cell.element(), pair, radius, bound);
                    });
                }
            }
        });
    }

    /// Calls `visit` with the pair of the probe and an element that stays still, and the element's radius.
    fn with_pair<R>(
        &self,
        state: &BodyState,
        pose: Option<&Motion>,
        element: Element,
        visit: impl FnOnce(&PairMotion, f64) -> R,
    ) -> R {
        let shape = state.shape();
        let (kind, vertices) = match element {
            Element::Triangle(index) => {
                (Kind::VertexFace, shape.topology.triangles[index as usize])
            }
            Element::Edge([a, b]) => (Kind::VertexEdge, [a, b, b]),
            Element::Vertex(vertex) => (Kind::VertexVertex, [vertex; 3]),
        };
        let [a, b, c] = vertices.each(|vertex| {
            let point = shape.position(vertex, 0);
            trajectory(point, point)
        });
        let trajectories = &[self.path, a, b, c];
        let pair = PairMotion {
            local: MovingPair { kind, trajectories },
            motions: [None, pose],
            half_space: state.geometry.half_space(),
        };
        visit(&pair, state.radius_of(&vertices))
    }
}

/// Given a box of the world and the largest radius in it, at most the value of any element in it.
type BoxCost<'a> = dyn Fn(BoxCorners, f64) -> f64 + 'a;

/// Given a pair, the element's radius and the bound so far, its value. One above the bound may be `None`.
type ElementValue<'a> = dyn Fn(&PairMotion, f64, f64) -> Option<f64> + 'a;

/// No later than the time, rounded down, at which a path comes within `gap` of a box. It is infinite if
/// the path surely does not.
///
/// Each side moves outwards by [`SLAB_ERROR`], so the exact quotient is on the safe
/// side of a time that is a float, and rounding cannot take it across. An overflow moves the sides to
/// infinity, and `max` and `min` drop the NaN that may then come.
fn entry_time(path: &Trajectory, [low, high]: BoxCorners, gap: f64) -> f64 {
    let (mut entry, mut exit) = (0.0_f64, 1.0_f64);
    for (k, [from, to]) in path.iter().enumerate() {
        let size = low[k].abs() + high[k].abs() + from.abs() + to.abs() + gap;
        let wider = gap + (SLAB_ERROR * size + f64::MIN_POSITIVE);
        let [a, b] = [low[k] - wider, high[k] + wider].each(|side| (side - from) / (to - from));
        (entry, exit) = (entry.max(a.min(b)), exit.min(a.max(b)));
    }
    if entry <= exit { entry } else { f64::INFINITY }
}
