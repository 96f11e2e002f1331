//! Each operation as a change of triangles and a pseudo-motion, with its topological conditions.

use super::surface::{FaceId, Surface, Wing, distinct};
use super::{Operation, Refusal};
use crate::array::Each;

/// Triangles to swap, and the motion that turns the old ones into the new.
///
/// In the motion a point slides from vertex `from` to vertex `to`, joined by a triangle to each
/// edge of `rim`. Any other triangle that it drags has `from` or `to` as a corner, and so stays
/// inside an old or a new triangle.
pub(super) struct Edit {
    pub operation: Operation,
    /// Never empty.
    pub removed: Vec<FaceId>,
    /// For a collapse, each replaces the removed triangle at the same index. For a split, each two
    /// replace one.
    pub added: Vec<[u32; 3]>,
    pub from: u32,
    pub to: u32,
    pub rim: Vec<[u32; 2]>,
}

impl Edit {
    /// The new vertex, which the caller must push, starts at `a`: the true midpoint, where it
    /// would more naturally start, is not a floating-point number.
    pub fn split(surface: &Surface, [a, b]: [u32; 2]) -> Result<Self, Refusal> {
        let wings = editable_wings(surface, [a, b])?;
        let middle = surface.vertex_count() as u32;
        let halves = |wing: &Wing| [a, b].each(|end| replace(surface.face(wing.face), end, middle));
        Ok(Self {
            operation: Operation::Split,
            removed: wings.iter().map(|wing| wing.face).collect(),
            added: wings.iter().flat_map(halves).collect(),
            from: a,
            to: middle,
            rim: wings.iter().map(|wing| [b, wing.tip]).collect(),
        })
    }

    /// A split whose new vertex goes all the way from `a` to the tip `c`. Its triangle with `b`
    /// and `d` sweeps the whole tetrahedron between the old triangles and the new.
    pub fn flip(surface: &Surface, [a, b]: [u32; 2]) -> Result<Self, Refusal> {
        editable_wings(surface, [a, b])?;
        let [left, right] = surface.hinge([a, b]).ok_or(Refusal::Boundary)?;
        let (c, d) = (left.tip, right.tip);
        if surface.has_edge([c, d]) {
            return Err(Refusal::Topology);
        }
        let added = vec![[a, d, c], [b, c, d]];
        check_not_frozen(surface, added.iter().copied())?;
        Ok(Self {
            operation: Operation::Flip,
            removed: vec![left.face, right.face],
            added,
            from: a,
            to: c,
            rim: vec![[b, d]],
        })
    }

    /// Also returns the stretch of boundary that it would straighten, if there is one.
    pub fn collapse(
        surface: &Surface,
        from: u32,
        to: u32,
    ) -> Result<(Self, Option<[u32; 3]>), Refusal> {
        let wings = editable_wings(surface, [from, to])?;
        if surface.is_frozen(from) || !surface.loose_neighbours(from).is_empty() {
            return Err(Refusal::Frozen);
        }
        let ring = ring(surface, from).ok_or(Refusal::Topology)?;
        let (first, last) = (ring[0], ring[ring.len() - 1]);
        let boundary = (first != last).then_some([first, from, last]);
        if boundary.is_some() && (wings.len() == 2 || ring.len() == 2) {
            return Err(Refusal::Boundary);
        }

        let is_wing = |id: &FaceId| wings.iter().any(|wing| wing.face == *id);
        let star = surface.star(from).iter().copied();
        let mut removed: Vec<FaceId> = star.filter(|id| !is_wing(id)).collect();
        let rim = removed.iter().map(|&id| surface.opposite_side(id, from));
        let rim: Vec<[u32; 2]> = rim.collect();
        removed.extend(wings.iter().map(|wing| wing.face));

        // The link condition: no edge or triangle may come to exist twice.
        let is_tip = |vertex: u32| wings.iter().any(|wing| wing.tip == vertex);
        let doubles_edge = |&vertex: &u32| !is_tip(vertex) && surface.has_edge([to, vertex]);
        let doubles_face = |&side: &[u32; 2]| surface.wings(side).any(|wing| wing.tip == to);
        if ring.iter().any(doubles_edge) || rim.iter().any(doubles_face) {
            return Err(Refusal::Topology);
        }
        let added: Vec<[u32; 3]> = rim.iter().map(|&[x, y]| [to, x, y]).collect();
        check_not_frozen(surface, added.iter().copied())?;
        let edit = Self {
            operation: Operation::Collapse,
            removed,
            added,
            from,
            to,
            rim,
        };
        Ok((edit, boundary))
    }
}

/// The one or two triangles on an edge that may be changed.
fn editable_wings(surface: &Surface, edge: [u32; 2]) -> Result<Vec<Wing>, Refusal> {
    let wings: Vec<Wing> = surface.wings(edge).collect();
    check_not_frozen(surface, wings.iter().map(|wing| surface.face(wing.face)))?;
    match wings.len() {
        0 => Err(Refusal::NoSuchEdge),
        // Every operation removes its edge, and a loose edge that is also a side must stay one.
        _ if surface.has_loose_edge(edge) => Err(Refusal::Frozen),
        1 => Ok(wings),
        _ => surface.hinge(edge).map(|_| wings).ok_or(Refusal::Topology),
    }
}

/// New triangles are checked too: one between three frozen vertices could never change again.
fn check_not_frozen(
    surface: &Surface,
    mut faces: impl Iterator<Item = [u32; 3]>,
) -> Result<(), Refusal> {
    if faces.any(|face| face.iter().all(|&vertex| surface.is_frozen(vertex))) {
        return Err(Refusal::Frozen);
    }
    Ok(())
}

/// A vertex's neighbours in winding order, ending with the first again unless the vertex is on
/// the boundary. `None` if its triangles are not a single fan.
fn ring(surface: &Surface, vertex: u32) -> Option<Vec<u32>> {
    let star = surface.star(vertex).iter();
    let link = distinct(star.map(|&id| surface.opposite_side(id, vertex)));
    let ends = distinct(link.iter().map(|side| side[1]));
    let mut starts = link.iter().map(|side| side[0]);
    let open_start = starts.find(|start| ends.binary_search(start).is_err());

    let mut ring = vec![open_start.unwrap_or(link.first()?[0])];
    for step in 0..surface.star(vertex).len() {
        let next = link.binary_search_by_key(&ring[step], |side| side[0]);
        ring.push(link[next.ok()?][1]);
    }
    // A walk that reaches a new vertex at every step has used every triangle once.
    (distinct(&ring[1..]).len() == ring.len() - 1).then_some(ring)
}

fn replace(face: [u32; 3], old: u32, new: u32) -> [u32; 3] {
    face.each(|vertex| if vertex == old { new } else { vertex })
}
