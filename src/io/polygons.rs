//! From a file's polygons to triangles.

use std::collections::HashMap;

use nalgebra::Vector3;

use super::error::Fault;
use super::listing::{Listing, fan, repeated};
use super::{MeshFile, outline};

type Vector = Vector3<f64>;

/// The most corners of a polygon that does not keep its fan. Triangulating one can take quadratic
/// time, so this keeps the time for a file linear in its size.
const MOST_CORNERS: usize = 10_000;

pub(super) fn triangulate(listing: &Listing) -> Result<MeshFile, Fault> {
    let mut mesh = MeshFile::without_faces(listing);
    for (index, face) in listing.faces().enumerate() {
        add_polygon(&mut mesh, face)
            .map_err(|cause| Fault::new(format!("face {index}, counting from 0: {cause}")))?;
    }
    Ok(mesh)
}

fn add_polygon(mesh: &mut MeshFile, corners: &[u32]) -> Result<(), String> {
    if let [a, b, c] = *corners {
        mesh.add_triangle([a, b, c]);
        return Ok(());
    }
    let mut corners = corners.to_vec();
    corners.dedup();
    if corners.len() > 1 && corners.first() == corners.last() {
        corners.pop();
    }
    if let [.., last] = corners[..]
        && corners.len() <= 3
    {
        mesh.add_triangle([corners[0], corners[corners.len() / 2], last]);
        return Ok(());
    }

    let points = scaled(&corners, &mesh.positions);
    let normal = mean_normal(&points);
    let has_repeats = repeated(&corners).is_some();
    if has_repeats || !keeps_fan(&points, normal) {
        if corners.len() > MOST_CORNERS {
            let count = corners.len();
            return Err(format!(
                "a polygon that is not convex may have up to {MOST_CORNERS} corners, but this has \
                 {count}: the limit keeps reading quick, so triangulate it beforehand"
            ));
        }
        let pieces = flattened(&points, normal).and_then(|flat| outline::fill(&flat, &corners));
        if let Some(pieces) = pieces {
            for triangle in pieces {
                mesh.add_triangle(triangle.map(|place| corners[place]));
            }
            return Ok(());
        }
        if has_repeats {
            return (loops(&corners).iter()).try_for_each(|corners| add_polygon(mesh, corners));
        }
        mesh.crossed_polygons += 1;
    }
    fan(&corners).for_each(|triangle| mesh.add_triangle(triangle));
    Ok(())
}

/// The polygon's normal by the right-hand rule, or zeros if it has no area.
pub(super) fn unit_normal(corners: &[u32], positions: &[[f64; 3]]) -> [f64; 3] {
    let normal = mean_normal(&scaled(corners, positions));
    normal.try_normalize(0.0).unwrap_or_default().into()
}

/// Its length is twice the polygon's area.
fn mean_normal(points: &[Vector]) -> Vector {
    fan(points).map(|[a, b, c]| (b - a).cross(&(c - a))).sum()
}

/// The corners' positions, scaled by a power of two so that the largest coordinate is about 2¹⁰⁰.
/// Products of four neither overflow nor, for any ordinary polygon, underflow.
fn scaled(corners: &[u32], positions: &[[f64; 3]]) -> Vec<Vector> {
    let points = corners.iter().map(|&v| Vector::from(positions[v as usize]));
    let largest = points.clone().map(|p| p.amax()).fold(0.0, f64::max);
    let exponent = 100 - libm::frexp(largest).1;
    let scale = |point: Vector| point.map(|x| libm::ldexp(x, exponent));
    points.map(scale).collect()
}

fn keeps_fan(points: &[Vector], normal: Vector) -> bool {
    fan(points).all(|triangle| faces_along(triangle, normal))
        && (points.len() > MOST_CORNERS || !has_wavering_sliver(points, normal))
}

/// Whether the fan has a triangle that faces its way only by the luck of rounding.
///
/// Corners in a line are a little out of line once they are turned and written with six decimals.
/// Their sliver then points anywhere, and meets the faces beside it. The same rounding warps the
/// polygon, so a sliver is trusted only if it is far wider than the warp, as in any flat polygon.
/// These margins only choose between two triangulations that both cover the polygon.
fn has_wavering_sliver(points: &[Vector], normal: Vector) -> bool {
    const SLIVER_SINE: f64 = 1e-3;
    const WARPS_TO_TRUST: f64 = 1e3;
    let up = normal.normalize();
    let heights = points
        .iter()
        .map(|point| (point - points[0]).dot(&up).abs());
    let warp = heights.fold(0.0, f64::max);
    fan(points).any(|[a, b, c]| {
        let mut sides = [b - a, c - b, a - c].map(|side| side.norm());
        sides.sort_by(f64::total_cmp);
        let twice_the_area = (b - a).cross(&(c - a)).norm();
        // The sine of the largest angle, and the height over the longest side.
        twice_the_area < SLIVER_SINE * sides[0] * sides[1]
            && twice_the_area < WARPS_TO_TRUST * warp * sides[2]
    })
}

/// Whether a triangle of a fan certainly faces the way of `normal`.
///
/// Three corners in a line face no way. The fan would pass by the middle one, which would then touch
/// a triangle that it is no part of. Two corners in one place do no such harm.
fn faces_along([a, b, c]: [Vector; 3], normal: Vector) -> bool {
    let (u, v) = (b - a, c - a);
    // The product has six terms, each at most `|u|∞ |v|∞ |normal|∞`, and each goes through at most
    // seven roundings of ε/2. So `|error| ≤ 21 ε |u|∞ |v|∞ |normal|∞`, to first order.
    let bound = 32.0 * f64::EPSILON * u.amax() * v.amax() * normal.amax();
    u.cross(&v).dot(&normal) > bound || a == b || b == c || c == a
}

/// The polygon as seen against its normal, so that it runs anticlockwise. `None` if it has no area.
///
/// The points slide along the normal into a plane of two axes. That rounds nothing for a polygon
/// that is parallel to one.
fn flattened(points: &[Vector], normal: Vector) -> Option<Vec<[f64; 2]>> {
    let up = normal.iamax();
    let axes = match normal[up] {
        0.0 => return None,
        0.0.. => [(up + 1) % 3, (up + 2) % 3],
        _ => [(up + 2) % 3, (up + 1) % 3],
    };
    let flatten = |point: &Vector| {
        let height = point[up] - points[0][up];
        axes.map(|axis| point[axis] - height * (normal[axis] / normal[up]))
    };
    Some(points.iter().map(flatten).collect())
}

/// Cuts a polygon wherever it comes back to a vertex, into polygons that repeat none.
fn loops(corners: &[u32]) -> Vec<Vec<u32>> {
    let (mut loops, mut path) = (Vec::new(), Vec::new());
    let mut places = HashMap::new();
    for &vertex in corners {
        if let Some(&place) = places.get(&vertex)
            && path.get(place) == Some(&vertex)
        {
            loops.push(path.split_off(place));
        }
        places.insert(vertex, path.len());
        path.push(vertex);
    }
    loops.push(path);
    loops
}
