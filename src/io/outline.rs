//! Fills an outline in the plane with triangles.
//!
//! A constrained Delaunay triangulation has exact predicates, uses every corner, and has no sliver
//! that it can avoid. Ear clipping drops corners that lie in a line, which then touch the triangles
//! beside them.

use std::collections::BTreeMap;

use spade::handles::{FixedDirectedEdgeHandle, FixedVertexHandle};
use spade::{
    ConstrainedDelaunayTriangulation, HierarchyHintGenerator, Point2, PositionInTriangulation,
    Triangulation, mitigate_underflow,
};

use super::listing::sides;

type Delaunay =
    ConstrainedDelaunayTriangulation<Point2<f64>, (), (), (), HierarchyHintGenerator<f64>>;

/// The triangles inside an anticlockwise outline, by the places of their corners in it. `None` if
/// the outline crosses itself. `indices` are the file's for those corners.
///
/// An edge that the outline runs along and back is a bridge to a hole if it is inside. If it is
/// outside, it comes back as a triangle `[a, b, b]`.
pub(super) fn fill(outline: &[[f64; 2]], indices: &[u32]) -> Option<Vec<[usize; 3]>> {
    let mut delaunay = Delaunay::new();
    let vertices = insert(&mut delaunay, outline)?;
    let (places, mut triangles) = without_empty_sides(&vertices)?;

    // Bridges bound nothing and are left out. Writers lay them past corners and across other holes.
    let mut unpaired = BTreeMap::new();
    let mut bridges = Vec::new();
    for side in sides(&places) {
        // A side starts at the last of several corners in one position, and ends at the first.
        let [a, b] = [side[0], (side[0] + 1) % indices.len()].map(|place| indices[place]);
        match unpaired.remove(&[a.min(b), a.max(b)]) {
            Some(_) => bridges.push(side),
            None => drop(unpaired.insert([a.min(b), a.max(b)], side)),
        }
    }
    let mut borders = Vec::from_iter(unpaired.into_values());
    borders.sort_by_key(|&[from, _]| scattered(from));
    let mut add =
        |[from, to]: [usize; 2]| delaunay.try_add_constraint(vertices[from], vertices[to]);
    if borders.iter().any(|&side| add(side).is_empty()) {
        return None;
    }
    // Adding a side again changes nothing, and gives its edges: several if corners lie on it.
    let edges = Vec::from_iter(borders.iter().map(|&side| (side[0], add(side))));
    let is_inside = inside(&delaunay, edges.iter().flat_map(|(_, edges)| edges));
    if !is_inside.contains(&true) {
        return None;
    }

    let first_edges = edges
        .iter()
        .filter_map(|(place, edges)| Some((*place, *edges.first()?)));
    let corners = corners(&delaunay, &places, &vertices, first_edges);
    let faces = delaunay.inner_faces().filter(|f| is_inside[f.index()]);
    triangles.extend(faces.map(|face| face.adjacent_edges().map(|edge| corners[edge.index()])));
    for [from, to] in bridges {
        let middle = [0, 1].map(|axis| outline[from][axis].midpoint(outline[to][axis]));
        if !covers(&delaunay, &is_inside, middle) {
            triangles.push([from, to, to]);
        }
    }
    Some(triangles)
}

/// Whether the point is in or on a face that is inside.
fn covers(delaunay: &Delaunay, is_inside: &[bool], point: [f64; 2]) -> bool {
    let edges = match delaunay.locate(mitigate_underflow(point.into())) {
        PositionInTriangulation::OnFace(face) => return is_inside[face.index()],
        PositionInTriangulation::OnEdge(edge) => [edge, edge.rev()],
        PositionInTriangulation::OnVertex(_) => return true,
        _ => return false,
    };
    (edges.iter()).any(|&edge| is_inside[delaunay.directed_edge(edge).face().index()])
}

/// A key that spreads corners and sides evenly round the outline, by steps of the golden ratio. In
/// the outline's own order, each could undo most of the edges so far.
fn scattered(place: usize) -> u32 {
    (place as u32).wrapping_mul(0x9e37_79b9)
}

/// The vertex at each place of the outline. Corners in one position get one vertex.
fn insert(delaunay: &mut Delaunay, outline: &[[f64; 2]]) -> Option<Vec<FixedVertexHandle>> {
    let mut order = Vec::from_iter(0..outline.len());
    order.sort_by_key(|&place| scattered(place));
    let mut vertices = vec![FixedVertexHandle::from_index(0); outline.len()];
    for place in order {
        let point = mitigate_underflow(outline[place].into());
        vertices[place] = delaunay.insert(point).ok()?;
    }
    Some(vertices)
}

/// The places that are left when each side of no length is cut off with a triangle, and those
/// triangles. They keep both ends of the side in the mesh, since a later frame may part them.
fn without_empty_sides(vertices: &[FixedVertexHandle]) -> Option<(Vec<usize>, Vec<[usize; 3]>)> {
    let count = vertices.len();
    let is_kept = |place: &usize| vertices[*place] != vertices[(place + 1) % count];
    let places = Vec::from_iter((0..count).filter(is_kept));
    let mut previous = *places.last()?;
    let mut triangles = Vec::new();
    for place in (previous + 1..count).chain(0..previous) {
        match is_kept(&place) {
            true => previous = place,
            false => triangles.push([previous, place, (place + 1) % count]),
        }
    }
    Some((places, triangles))
}

/// For each face, whether the way to it from far away crosses an odd number of borders.
fn inside<'a>(
    delaunay: &Delaunay,
    borders: impl Iterator<Item = &'a FixedDirectedEdgeHandle>,
) -> Vec<bool> {
    let mut is_border = vec![false; delaunay.num_undirected_edges()];
    for edge in borders {
        is_border[edge.as_undirected().index()] ^= true;
    }
    let mut is_inside = vec![None; delaunay.num_all_faces()];
    is_inside[delaunay.outer_face().index()] = Some(false);
    let mut exits = Vec::from_iter(delaunay.convex_hull().map(|edge| (edge, false)));
    while let Some((exit, was_inside)) = exits.pop() {
        let entry = exit.rev();
        if let unknown @ None = &mut is_inside[entry.face().index()] {
            let is_inside = was_inside != is_border[exit.as_undirected().index()];
            *unknown = Some(is_inside);
            exits.extend([entry.next(), entry.prev()].map(|edge| (edge, is_inside)));
        }
    }
    Vec::from_iter(is_inside.into_iter().map(|face| face == Some(true)))
}

/// For each directed edge, the place in the outline of the corner that it starts from.
///
/// Where the outline passes a position twice, each pass gets the triangles between its two sides.
fn corners(
    delaunay: &Delaunay,
    places: &[usize],
    vertices: &[FixedVertexHandle],
    first_edges: impl Iterator<Item = (usize, FixedDirectedEdgeHandle)>,
) -> Vec<usize> {
    let mut any_place = vec![0; delaunay.num_vertices()];
    for &place in places {
        any_place[vertices[place].index()] = place;
    }
    let mut corners = vec![0; delaunay.num_directed_edges()];
    for edge in delaunay.directed_edges() {
        corners[edge.index()] = any_place[edge.from().index()];
    }
    for (place, first) in first_edges {
        let mut edge = delaunay.directed_edge(first);
        loop {
            corners[edge.index()] = place;
            edge = edge.ccw();
            if edge.is_constraint_edge() {
                break;
            }
        }
    }
    corners
}
