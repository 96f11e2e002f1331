//! Rapier's shapes as triangles, edges and particles with radii.

use std::collections::HashMap;
use std::f32::consts::PI;
use std::ops::Range;

use rapier3d::parry::shape::{TriMeshFlags, TypedShape};
use rapier3d::prelude::*;

/// The sides of the prism or pyramid inside a cylinder or a cone, which is then 3.4% and 0.5% thinner.
const FEWEST_SIDES: u32 = 12;
const MOST_SIDES: u32 = 32;

/// Half the side of the square that stands for a half-space which is not a fixed collider of its own.
const PLANE_REACH: f32 = 1e4;

#[derive(Default)]
pub(crate) struct Geometry {
    pub points: Vec<[f32; 3]>,
    pub radii: Vec<f32>,
    pub triangles: Vec<[u32; 3]>,
    pub edges: Vec<[u32; 2]>,
    /// Some triangles are not known to enclose anything.
    pub is_open: bool,
    /// How far inside a cylinder or a cone its sides may be.
    tolerance: f32,
    /// The numbers of points and of triangles after each part.
    ends: Vec<[usize; 2]>,
}

impl Geometry {
    pub fn within(tolerance: f32) -> Self {
        Self {
            tolerance,
            ..Self::default()
        }
    }

    /// The vertices and the triangles of each shape that is no compound.
    pub fn parts(&self) -> impl Iterator<Item = (Range<usize>, &[[u32; 3]])> {
        let starts = [[0; 2]].into_iter().chain(self.ends.iter().copied());
        starts
            .zip(&self.ends)
            .map(|(from, to)| (from[0]..to[0], &self.triangles[from[1]..to[1]]))
    }

    /// A multiple of 4, so that the shape keeps its width along both axes.
    fn sides(&self, radius: f32) -> u32 {
        let fits = |&sides: &u32| radius * (1.0 - (PI / sides as f32).cos()) <= self.tolerance;
        (FEWEST_SIDES..MOST_SIDES)
            .step_by(4)
            .find(fits)
            .unwrap_or(MOST_SIDES)
    }

    /// False if the shape, or a part of it, is of a kind that only its author knows.
    pub fn add(&mut self, shape: &dyn Shape, pose: &Pose) -> bool {
        self.add_rounded(shape, pose, 0.0)
    }

    fn add_rounded(&mut self, shape: &dyn Shape, pose: &Pose, radius: f32) -> bool {
        let mut rounded = |inner: &dyn Shape, border| self.add_rounded(inner, pose, border);
        let (points, triangles) = match shape.as_typed_shape() {
            TypedShape::RoundCuboid(s) => return rounded(&s.inner_shape, s.border_radius),
            TypedShape::RoundTriangle(s) => return rounded(&s.inner_shape, s.border_radius),
            TypedShape::RoundCylinder(s) => return rounded(&s.inner_shape, s.border_radius),
            TypedShape::RoundCone(s) => return rounded(&s.inner_shape, s.border_radius),
            TypedShape::RoundConvexPolyhedron(s) => {
                return rounded(&s.inner_shape, s.border_radius);
            }
            TypedShape::Capsule(capsule) => return rounded(&capsule.segment, capsule.radius),
            TypedShape::Ball(ball) => {
                return rounded(&Segment::new(Vector::ZERO, Vector::ZERO), ball.radius);
            }
            TypedShape::Compound(compound) => {
                let parts = compound.shapes().iter();
                let left_out = parts.filter(|(local, part)| !self.add(&**part, &(pose * local)));
                return left_out.count() == 0;
            }
            TypedShape::Custom(_) => return false,
            TypedShape::Segment(segment) => (vec![segment.a, segment.b], vec![[0, 1, 1]]),
            TypedShape::Polyline(line) => {
                let segments = line.indices().iter().map(|&[a, b]| [a, b, b]);
                (line.vertices().to_vec(), segments.collect())
            }
            TypedShape::Cuboid(cuboid) => cuboid.to_trimesh(),
            TypedShape::ConvexPolyhedron(hull) => hull.to_trimesh(),
            TypedShape::Cylinder(cylinder) => cylinder.to_trimesh(self.sides(cylinder.radius)),
            TypedShape::Cone(cone) => cone.to_trimesh(self.sides(cone.radius)),
            TypedShape::TriMesh(mesh) => {
                // One that faces inwards is a room, and things belong in it.
                self.is_open |= !mesh.flags().contains(TriMeshFlags::ORIENTED)
                    || faces_inwards(mesh.vertices(), mesh.indices());
                (mesh.vertices().to_vec(), mesh.indices().to_vec())
            }
            TypedShape::Triangle(triangle) => {
                self.open((triangle.vertices().to_vec(), vec![[0, 1, 2]]))
            }
            TypedShape::HeightField(field) => self.open(field.to_trimesh()),
            TypedShape::Voxels(voxels) => self.open(voxels.to_trimesh()),
            TypedShape::HalfSpace(half_space) => {
                let (u, v) = half_space.normal.any_orthonormal_pair();
                let corners = [u + v, v - u, -u - v, u - v].map(|corner| corner * PLANE_REACH);
                self.open((corners.to_vec(), vec![[0, 1, 2], [0, 2, 3]]))
            }
        };
        self.weld(&points, &triangles, pose, radius);
        self.ends.push([self.points.len(), self.triangles.len()]);
        true
    }

    fn open<T>(&mut self, mesh: T) -> T {
        self.is_open = true;
        mesh
    }

    /// Adds the points that the triangles use, each place once. A triangle with two corners in one
    /// place becomes an edge, and one with three a particle.
    fn weld(&mut self, points: &[Vector], triangles: &[[u32; 3]], pose: &Pose, radius: f32) {
        let mut by_place = HashMap::new();
        let mut by_index = vec![None; points.len()];
        for triangle in triangles {
            let [a, b, c] = triangle.map(|index| {
                *by_index[index as usize].get_or_insert_with(|| {
                    let point = (pose * points[index as usize]).to_array();
                    *by_place.entry(place(point)).or_insert_with(|| {
                        self.points.push(point);
                        self.radii.push(radius);
                        self.points.len() as u32 - 1
                    })
                })
            });
            self.add_element([a, b, c]);
        }
    }

    /// Adds a triangle, or what is left of one that repeats a vertex.
    pub fn add_element(&mut self, [a, b, c]: [u32; 3]) {
        if a != b && b != c && c != a {
            self.triangles.push([a, b, c]);
        } else if a != b || a != c {
            self.edges.push([a.min(b).min(c), a.max(b).max(c)]);
        }
    }
}

/// Whether a closed surface has a negative volume.
pub(crate) fn faces_inwards<P: Copy + Into<Vector>>(points: &[P], triangles: &[[u32; 3]]) -> bool {
    let corner = |vertex: u32| points[vertex as usize].into() - points[0].into();
    let corners = triangles.iter().map(|triangle| triangle.map(corner));
    corners
        .map(|[a, b, c]| f64::from(a.dot(b.cross(c))))
        .sum::<f64>()
        < 0.0
}

/// A key that equal points share. Adding 0 turns −0 into 0.
pub(crate) fn place(point: impl Into<[f32; 3]>) -> [u32; 3] {
    point.into().map(|x| (x + 0.0).to_bits())
}
