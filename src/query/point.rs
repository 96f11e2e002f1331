//! Queries of a single point against the bodies, in the start frame. The trees must be prepared.

use crate::Kind;
use crate::array::Each;
use crate::body::{Bodies, BodyState, PrimitivePair};
use crate::broad::{Node, Tree};
use crate::contact::{self, Contact};
use crate::number::vector::per_axis;
use crate::point::Xyz;
use crate::predicates::{Sign, orient2d, orient3d};

/// A box, by its low and its high corner.
pub(super) type BoxCorners = [Xyz; 2];

pub(super) fn start_corners(node: &Node) -> BoxCorners {
    [
        per_axis!(k => node.low(k, 0)),
        per_axis!(k => node.high(k, 0)),
    ]
}

/// It is understated a little. Otherwise rounding could prune a face that ties for the nearest, and the
/// answer would depend on the shape of the tree.
pub(super) fn distance_to_box(point: Xyz, [low, high]: BoxCorners) -> f64 {
    let gaps = per_axis!(k => (low[k] - point[k]).max(point[k] - high[k]).max(0.0));
    let size = (0..3).map(|k| high[k] - low[k]).fold(0.0, f64::max);
    let [x, y, z] = gaps;
    let distance = match x * x + y * y + z * z {
        square if square.is_normal() => square.sqrt(),
        _ => x.max(y).max(z).min(f64::MAX),
    };
    (1.0 - 1e-9) * distance - 1e-9 * size
}

/// Visits the leaves that meet a box.
fn leaves_in(tree: &Tree, [low, high]: BoxCorners, mut visit: impl FnMut(usize)) {
    let misses = |node: &Node| (0..3).any(|k| node.low(k, 0) > high[k] || node.high(k, 0) < low[k]);
    let cost = |node: &Node| f64::from(u8::from(misses(node)));
    tree.search(&cost, &mut 0.0, &mut |leaf, _| visit(leaf));
}

impl BodyState {
    /// The triangles of a leaf.
    fn faces_of(&self, leaf: usize) -> impl Iterator<Item = u32> {
        let cells = self.shape().topology.clusters[leaf].cells();
        let faces = cells.filter(|cell| cell.distinct_vertices().len() == 3);
        faces.map(|cell| cell.triangle)
    }

    pub(crate) fn corners(&self, triangle: u32) -> [Xyz; 3] {
        self.shape().topology.triangles[triangle as usize].each(|vertex| self.start(vertex))
    }

    /// Visits the leaves that may meet a box of the world.
    fn leaves_in(&self, [low, high]: BoxCorners, visit: impl FnMut(usize)) {
        let corner = |index: usize| self.local(per_axis!(k => [low, high][index >> k & 1][k]));
        let widen = |[low, high]: BoxCorners, point: Xyz| {
            [
                per_axis!(k => low[k].min(point[k])),
                per_axis!(k => high[k].max(point[k])),
            ]
        };
        leaves_in(
            &self.shape().tree,
            (1..8).map(corner).fold([corner(0); 2], widen),
            visit,
        );
    }

    /// Whether the surface winds round a point that is not on it. This is exact, but for rounding
    /// the point into a rigid body's frame.
    ///
    /// It sums the faces that a ray along z passes, by the way that they face. Moving the ray by
    /// `(ε, ε²)` takes it off every edge and vertex.
    pub(crate) fn encloses(&self, point: Xyz) -> bool {
        let (shape, point) = (self.shape(), self.local(point));
        let side = |[a, b]: [Xyz; 2]| {
            let [a, b, point] = [a, b, point].each(|[x, y, _]| [x, y]);
            match orient2d(a, b, point) {
                Ok(Sign::Zero) if a[1] != b[1] => a[1] > b[1],
                Ok(Sign::Zero) => a[0] < b[0],
                sign => sign == Ok(Sign::Positive),
            }
        };
        let mut winding = 0_i64;
        leaves_in(
            &shape.tree,
            [point, [point[0], point[1], f64::MAX]],
            |leaf| {
                for face in self.faces_of(leaf) {
                    let [a, b, c] = shape.topology.triangles[face as usize]
                        .each(|vertex| shape.position(vertex, 0));
                    let is_beside = |k: usize| {
                        point[k] < a[k].min(b[k]).min(c[k]) || point[k] > a[k].max(b[k]).max(c[k])
                    };
                    if is_beside(0) || is_beside(1) {
                        continue;
                    }
                    let is_anticlockwise = side([a, b]);
                    let below = if is_anticlockwise {
                        Sign::Negative
                    } else {
                        Sign::Positive
                    };
                    // An edge along z has no sides, but then the other two disagree.
                    if side([b, c]) == is_anticlockwise
                        && side([c, a]) == is_anticlockwise
                        && orient3d(a, b, c, point) == Ok(below)
                    {
                        winding += if is_anticlockwise { 1 } else { -1 };
                    }
                }
            },
        );
        winding != 0
    }

    /// The triangle that is nearest to a point, among those for which `accepts` returns true.
    /// A tie goes to the smaller index.
    pub(crate) fn nearest_face(
        &self,
        point: Xyz,
        accepts: impl Fn(u32, &Contact) -> bool,
    ) -> Option<(u32, Contact)> {
        let local = self.local(point);
        let cost = |node: &Node| distance_to_box(local, start_corners(node));
        let mut nearest: Option<(u32, Contact)> = None;
        self.shape()
            .tree
            .search(&cost, &mut { f64::MAX }, &mut |leaf, bound| {
                for triangle in self.faces_of(leaf) {
                    let [a, b, c] = self.corners(triangle);
                    let points = [point, a, b, c];
                    let contact = contact::of_finite(Kind::VertexFace, &points, &points, 0.0);
                    let is_nearer =
                        |(best, _): (u32, Contact)| (contact.distance(), triangle) < (*bound, best);
                    if nearest.is_none_or(is_nearer) && accepts(triangle, &contact) {
                        (nearest, *bound) = (Some((triangle, contact)), contact.distance());
                    }
                }
            });
        nearest
    }
}

impl Bodies {
    /// The vertices of other bodies that may be in a body's box, each as `[body, vertex]`, in
    /// order. Those of fixed bodies are left out.
    pub(crate) fn vertices_around(&self, body: u32) -> Vec<[u32; 2]> {
        let mut found = Vec::new();
        let Some(root) = self[body].as_leaf(body) else {
            return found;
        };
        let bounds = start_corners(&root);
        for other in self
            .bodies_in(body, bounds)
            .filter(|&other| !self[other].settings.is_fixed())
        {
            let shape = self[other].shape();
            self[other].leaves_in(bounds, |leaf| {
                let vertices = shape.topology.clusters[leaf].vertices();
                found.extend(vertices.iter().map(|&vertex| [other, vertex]));
            });
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The pairs that a vertex would touch, with faces and half-spaces of other bodies, if it moved
    /// straight to a point.
    pub(crate) fn faces_in_the_way(&self, [body, vertex]: [u32; 2], to: Xyz) -> Vec<PrimitivePair> {
        let (from, mut found) = (self[body].start(vertex), Vec::new());
        let bounds = [
            per_axis!(k => from[k].min(to[k])),
            per_axis!(k => from[k].max(to[k])),
        ];
        for other in self.bodies_in(body, bounds) {
            let state = &self[other];
            if state
                .geometry
                .half_space()
                .is_some_and(|half_space| !half_space.is_beyond(to, 0.0))
            {
                found.push(PrimitivePair::of_half_space([body, other], vertex));
            }
            state.leaves_in(bounds, |leaf| {
                for triangle in state.faces_of(leaf) {
                    let [a, b, c] = state.corners(triangle);
                    if crate::vertex_face([from, a, b, c], [to, a, b, c]) {
                        found.push(self.wound_face_pair([body, other], vertex, triangle));
                    }
                }
            });
        }
        found
    }

    /// The other bodies in a box that a body may collide with.
    fn bodies_in(&self, body: u32, bounds: BoxCorners) -> impl Iterator<Item = u32> {
        let (mut found, own) = (Vec::new(), self[body].settings);
        for tree in self.top_levels.iter().map(|top_level| &top_level.tree) {
            leaves_in(tree, bounds, |leaf| {
                found.push(tree.leaves()[leaf].tags.min_id)
            });
        }
        found.into_iter().filter(move |&other| {
            let settings = self[other].settings;
            other != body
                && (own.meets_obstacles || settings.meets_obstacles)
                && own.groups[0] & settings.groups[1] != 0
                && own.groups[1] & settings.groups[0] != 0
        })
    }
}
