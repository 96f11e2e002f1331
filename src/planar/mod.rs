//! The same queries in two dimensions.
//!
//! A point is anything that converts into `[f32; 2]` or `[f64; 2]`, such as glam's `Vec2` and nalgebra's
//! `Point2`. Times are [exact and rounded down](crate::toi), and the errors are those of three dimensions.
//!
//! ```
//! let wall = [[0.0, -1.0], [0.0, 1.0]];
//! let (start, end) = ([[1.0, 0.0], wall[0], wall[1]], [[-3.0, 0.0], wall[0], wall[1]]);
//! assert_eq!(ccd::planar::vertex_edge(start, end, 0.0)?, Some(0.25));
//! # Ok::<(), ccd::Error>(())
//! ```

#[cfg(feature = "std")]
mod mesh;

#[cfg(feature = "std")]
pub use mesh::Mesh;

use crate::array::Each;
use crate::point::{Trajectory, Xyz, check_frame, trajectory};
use crate::toi::{self, Inversion};
use crate::{Error, Frame, Scalar, inversion};

/// Anything that converts into `[f32; 2]` or `[f64; 2]`.
pub trait Point<T: Scalar>: Copy + Send + Sync + Into<[T; 2]> {}

impl<T: Scalar, P: Copy + Send + Sync + Into<[T; 2]>> Point<T> for P {}

/// The time of impact of a vertex and an edge, `[vertex, e0, e1]`.
pub fn vertex_edge<T: Scalar, P: Point<T>>(
    start: [P; 3],
    end: [P; 3],
    gap: f64,
) -> Result<Option<f64>, Error> {
    toi::vertex_edge(start.each(lifted), end.each(lifted), gap)
}

/// The time of impact of two vertices: with a gap, that of two discs whose radii sum to it.
pub fn vertex_vertex<T: Scalar, P: Point<T>>(
    start: [P; 2],
    end: [P; 2],
    gap: f64,
) -> Result<Option<f64>, Error> {
    toi::vertex_vertex(start.each(lifted), end.each(lifted), gap)
}

/// The first time at which a triangle has no area. It is 0 for one that starts flat.
pub fn triangle<T: Scalar, P: Point<T>>(start: [P; 3], end: [P; 3]) -> Result<Option<f64>, Error> {
    toi::tetrahedron(pyramid(start), pyramid(end))
}

/// The first of some [triangles](triangle) to lose its area, as for [`toi::first_inversion`].
pub fn first_inversion<T: Scalar, P: Point<T>>(
    start: &[P],
    end: &[P],
    triangles: &[[u32; 3]],
) -> Result<Option<Inversion>, Error> {
    Error::check_count("end", end.len(), start.len())?;
    Error::check_elements("triangle", triangles, start.len())?;
    check_frame(&all_lifted(start), Some(Frame::Start))?;
    check_frame(&all_lifted(end), Some(Frame::End))?;
    let trajectories = |element: usize| -> [Trajectory; 4] {
        let [start, end] = [start, end]
            .each(|frame| pyramid(triangles[element].each(|vertex| frame[vertex as usize])));
        [0, 1, 2, 3].each(|point| trajectory(start[point], end[point]))
    };
    Ok(inversion::first(triangles.len(), trajectories))
}

fn lifted<T: Scalar>(point: impl Point<T>) -> [T; 3] {
    let [x, y] = point.into();
    [x, y, T::nearest(0.0)]
}

fn all_lifted<T: Scalar>(points: &[impl Point<T>]) -> alloc::vec::Vec<[T; 3]> {
    points.iter().map(|&point| lifted(point)).collect()
}

/// A tetrahedron whose volume is in proportion to a triangle's area.
fn pyramid<T: Scalar>(corners: [impl Point<T>; 3]) -> [Xyz; 4] {
    let [a, b, c] = corners.each(|corner| lifted(corner).each(Into::into));
    [a, b, c, [a[0], a[1], 1.0]]
}
