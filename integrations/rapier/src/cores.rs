//! The core of a rigid collider: its shape, shrunk by as much as Rapier's contacts may let it sink.

use std::sync::Arc;

use rapier3d::prelude::*;

use crate::geometry::{Geometry, faces_inwards};

/// The share of a radius, or of the way to the middle of a wall, that shrinking may take.
const MOST_SHRINKING: f32 = 0.875;

/// The share of that which a core gives up as a rule. A hard hit sinks a ball by over half its radius, and
/// Rapier's contacts still push it out the right way.
pub(crate) const USUAL_SHRINKING: f32 = 0.75;

/// Passes over the faces at each vertex, to find the way in. Square corners need one, and sharp tips more.
const PASSES: usize = 16;

pub(crate) struct Core {
    shape: SharedShape,
    /// In the collider's frame, before any shrinking.
    whole: Geometry,
    /// For each vertex, the move that takes all its faces in by 1, and the most depth that there is room for.
    inwards: Vec<(Vector, f32)>,
    /// Half of the shape's usual thickness. It is 0 for a sheet, which cannot shrink.
    pub half_thickness: f32,
    /// Round the vertices, without their radii.
    pub bounds: Aabb,
    /// The largest radius of a vertex.
    pub radius: f32,
    /// False if a part is of a custom shape.
    pub is_known: bool,
}

impl Core {
    /// Round shapes get as many sides as keep them within the tolerance.
    fn new(shape: &SharedShape, tolerance: f32) -> Self {
        let mut whole = Geometry::within(tolerance);
        let is_known = whole.add(&**shape, &Pose::IDENTITY);
        let points = Vec::from_iter(whole.points.iter().map(|&point| Vector::from(point)));
        let bounds = match is_known {
            true => Aabb::from_points(points.iter().copied()),
            false => shape.compute_local_aabb(),
        };
        let ways = ways_in(&points, &whole.triangles);
        // The vertices of one part of a compound are together, and see only that part's walls.
        let mut walls = vec![0.0; points.len()];
        for (vertices, triangles) in whole.parts() {
            let own = triangles
                .iter()
                .map(|triangle| triangle.map(|vertex| vertex - vertices.start as u32));
            let Ok(mesh) = TriMesh::new(points[vertices.clone()].to_vec(), own.collect()) else {
                continue;
            };
            // A ray from the vertex itself would hit the vertex's own faces.
            let skipped = 1e-5 * mesh.local_aabb().extents().max_element();
            for vertex in vertices {
                let ray = Ray::new(points[vertex] + ways[vertex] * skipped, ways[vertex]);
                let across = mesh.cast_local_ray(&ray, f32::MAX, false);
                walls[vertex] = across.map_or(0.0, |across| (across + skipped) / 2.0);
            }
        }
        let mut halves = Vec::from_iter(walls.iter().zip(&whole.radii).map(|(a, b)| a + b));
        halves.sort_unstable_by(f32::total_cmp);
        let rooms = walls.iter().map(|wall| MOST_SHRINKING * wall);
        Self {
            shape: shape.clone(),
            inwards: ways.into_iter().zip(rooms).collect(),
            half_thickness: halves.get(halves.len() / 4).copied().unwrap_or(0.0),
            radius: whole.radii.iter().copied().fold(0.0, f32::max),
            whole,
            bounds,
            is_known,
        }
    }

    /// The depth beyond which a body is taken to be going through.
    pub fn usual_depth(&self) -> f32 {
        USUAL_SHRINKING * self.half_thickness
    }

    /// The depth of the smallest core.
    pub fn most_depth(&self) -> f32 {
        MOST_SHRINKING * self.half_thickness
    }

    /// Each vertex with its radius, when the shape is shrunk by some depth.
    pub fn vertices(&self, depth: f32) -> impl Iterator<Item = (Vector, f32)> {
        let all = self.whole.points.iter().zip(&self.whole.radii);
        all.zip(&self.inwards)
            .map(move |((&point, &radius), &(way, room))| {
                let of_radius = depth.min(MOST_SHRINKING * radius);
                let point = Vector::from(point) + way * (depth - of_radius).min(room);
                (point, radius - of_radius)
            })
    }

    /// Adds the shrunk shape, scaled about its centre and then placed.
    pub fn add_to(&self, geometry: &mut Geometry, depth: f32, scale: Vector, pose: &Pose) {
        let (first, centre) = (geometry.points.len() as u32, self.bounds.center());
        for (point, radius) in self.vertices(depth) {
            let point = point + (point - centre) * (scale - 1.0);
            geometry.points.push((pose * point).to_array());
            geometry.radii.push(radius);
        }
        let Geometry {
            triangles, edges, ..
        } = &self.whole;
        geometry
            .triangles
            .extend(triangles.iter().map(|own| own.map(|vertex| first + vertex)));
        geometry
            .edges
            .extend(edges.iter().map(|own| own.map(|vertex| first + vertex)));
    }
}

/// For each vertex, a short move that has a component of at least 1 against the normal of each of its faces.
fn ways_in(points: &[Vector], triangles: &[[u32; 3]]) -> Vec<Vector> {
    let sign = if faces_inwards(points, triangles) {
        1.0
    } else {
        -1.0
    };
    let normals = Vec::from_iter(triangles.iter().map(|triangle| {
        let [a, b, c] = triangle.map(|vertex| points[vertex as usize]);
        (b - a).cross(c - a).normalize_or_zero() * sign
    }));
    let mut ways = vec![Vector::ZERO; points.len()];
    for (triangle, &normal) in (0..PASSES).flat_map(|_| triangles.iter().zip(&normals)) {
        for &vertex in triangle {
            let way = &mut ways[vertex as usize];
            *way += normal * (1.0 - way.dot(normal)).max(0.0);
        }
    }
    ways
}

/// The cores that have been needed, by the slots of their colliders.
#[derive(Clone, Default)]
pub(crate) struct Cores {
    all: Vec<Option<Arc<Core>>>,
    collider_count: usize,
}

impl Cores {
    /// Makes sure that a collider's core is that of its present shape.
    pub fn update(&mut self, handle: ColliderHandle, shape: &SharedShape, tolerance: f32) {
        let slot = handle.into_raw_parts().0 as usize;
        if slot >= self.all.len() {
            self.all.resize(slot + 1, None);
        }
        // Rapier copies a shared shape before it changes it, so the same address means the same shape.
        let fits = |core: &&Arc<Core>| Arc::ptr_eq(&core.shape.0, &shape.0);
        if self.all[slot].as_ref().filter(fits).is_none() {
            // Clones of a collider are mostly inserted one after the other.
            let twin = self.all[..slot]
                .last()
                .and_then(Option::as_ref)
                .filter(fits)
                .cloned();
            self.all[slot] = twin.or_else(|| Some(Arc::new(Core::new(shape, tolerance))));
        }
    }

    /// That of a collider which has been [updated](Self::update).
    pub fn of(&self, handle: ColliderHandle) -> &Core {
        let known = self.all[handle.into_raw_parts().0 as usize].as_ref();
        known.expect("it has been updated")
    }

    /// Lets go of the shapes of colliders that have left the world.
    pub fn retain(&mut self, colliders: &ColliderSet) {
        if std::mem::replace(&mut self.collider_count, colliders.len()) <= colliders.len() {
            return;
        }
        for (slot, core) in (0..).zip(&mut self.all) {
            core.take_if(|_| colliders.get_unknown_gen(slot).is_none());
        }
    }
}
