//! A quick proof that a core stays clear of a shape: a plane lies between them at both ends of the step.
//!
//! Nearly all pairs that rest, slide or roll end here, and never get into a scene. It is floating point, but a
//! core is smaller than its shape by far more than any rounding.

use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::shape::TypedShape;
use rapier3d::prelude::*;

/// The balls whose convex hull holds a core throughout its step, in the frame of another shape.
#[derive(Clone, Default)]
pub(crate) struct Hull(Vec<(Vector, f32)>);

impl Hull {
    /// No vertex strays further than `bend` from the line between its two ends.
    pub fn set(
        &mut self,
        vertices: impl Iterator<Item = (Vector, f32)>,
        poses: [Pose; 2],
        bend: f32,
    ) {
        self.0.clear();
        for (point, radius) in vertices {
            self.0
                .extend(poses.map(|pose| (pose * point, radius + bend)));
        }
    }

    /// `hint` gives two more normals to try, which point from the shape to the core.
    pub fn is_parted_from(
        &self,
        shape: &dyn Shape,
        hint: &dyn Fn(usize) -> Option<Vector>,
    ) -> bool {
        let is_parted_from_triangle = |triangle: &Triangle| {
            let normal = triangle.scaled_normal().normalize_or_zero();
            self.is_beyond(triangle.a, normal) || self.is_beyond(triangle.a, -normal)
        };
        match shape.as_typed_shape() {
            TypedShape::HalfSpace(plane) => self.is_beyond(Vector::ZERO, plane.normal),
            TypedShape::TriMesh(mesh) => {
                let bounds = self.bounds();
                let mut near = mesh.bvh().intersect_aabb(&bounds);
                near.all(|index| is_parted_from_triangle(&mesh.triangle(index)))
            }
            TypedShape::HeightField(field) => {
                let mut is_parted = true;
                field.map_elements_in_local_aabb(&self.bounds(), &mut |_, triangle| {
                    is_parted &= is_parted_from_triangle(triangle);
                });
                is_parted
            }
            TypedShape::Voxels(voxels) => {
                let bounds = self.bounds();
                let mut near = voxels.voxels_intersecting_local_aabb(&bounds);
                near.all(|voxel| voxel.state.is_empty())
            }
            TypedShape::Compound(compound) => {
                let bounds = self.bounds();
                compound.bvh().intersect_aabb(&bounds).all(|index| {
                    let (pose, part) = &compound.shapes()[index as usize];
                    let balls = self
                        .0
                        .iter()
                        .map(|&(at, radius)| (pose.inverse_transform_point(at), radius));
                    let hint = |attempt| Some(pose.rotation.inverse() * hint(attempt)?);
                    Self(balls.collect()).is_parted_from(&**part, &hint)
                })
            }
            _ => match shape.as_support_map() {
                Some(convex) => {
                    let parts =
                        |normal: Vector| self.is_beyond(convex.local_support_point(normal), normal);
                    let nearest = || {
                        let middle =
                            self.0.iter().map(|ball| ball.0).sum::<Vector>() / self.0.len() as f32;
                        (middle - shape.project_local_point(middle, true).point).try_normalize()
                    };
                    // Other shapes take a search to find their nearest point.
                    let is_quick = matches!(
                        shape.shape_type(),
                        ShapeType::Ball | ShapeType::Cuboid | ShapeType::Capsule
                    );
                    (is_quick && nearest().is_some_and(parts)) || (0..2).filter_map(hint).any(parts)
                }
                None => !shape.compute_local_aabb().intersects(&self.bounds()),
            },
        }
    }

    fn is_beyond(&self, point: Vector, normal: Vector) -> bool {
        self.0
            .iter()
            .all(|&(at, radius)| normal.dot(at - point) > radius)
    }

    fn bounds(&self) -> Aabb {
        self.0
            .iter()
            .fold(Aabb::new_invalid(), |all, &(at, radius)| {
                Aabb::new(all.mins.min(at - radius), all.maxs.max(at + radius))
            })
    }
}
