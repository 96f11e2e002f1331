//! The character's cape and skirt: grids that hang from their first row.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Quat, Vec3A, dvec2, dvec3};

use crate::common::shapes::Shape;
use crate::rig::Rig;
use crate::stage::LinkPlan;

/// The compliances of links along the grid, across its squares, and over two edges.
const EDGE: [f32; 2] = [0.0; 2];
const SHEAR: [f32; 2] = [2e-6; 2];
const BEND: [f32; 2] = [1e-4; 2];

pub struct Garment {
    /// About the hips.
    pub shape: Shape,
    pub links: Vec<LinkPlan>,
    pub columns: usize,
    /// The rotation of the part of the figure that it hangs from.
    bearer: fn(&Rig) -> Quat,
}

impl Garment {
    /// Both have 1,120 vertices, or a quarter of that.
    pub fn cape_and_skirt(is_small: bool) -> [Self; 2] {
        let size = |full: [u32; 2]| full.map(|count| if is_small { count / 2 } else { count });
        let cape = |across: f64, down: f64| {
            dvec3(
                (across - 0.5) * (0.44 + 0.36 * down),
                0.13 + 0.42 * down,
                0.53 - 0.95 * down,
            )
        };
        let skirt = |round: f64, down: f64| {
            (DVec2::from_angle(-TAU * round) * (0.16 + 0.22 * down)).extend(0.12 - 0.5 * down)
        };
        [
            Self::grid(size([28, 40]), false, cape, |rig| rig.chest),
            Self::grid(size([56, 20]), true, skirt, |rig| rig.pelvis),
        ]
    }

    /// Where a vertex would be if the garment were stiff.
    pub fn worn(&self, rig: &Rig, vertex: usize) -> Vec3A {
        rig.hips + (self.bearer)(rig) * self.shape.positions[vertex].as_vec3a()
    }

    /// `place` gets the shares of the way across and down. A tube's last column joins its first.
    fn grid(
        [columns, rows]: [u32; 2],
        is_tube: bool,
        place: fn(f64, f64) -> DVec3,
        bearer: fn(&Rig) -> Quat,
    ) -> Self {
        let (mut shape, mut links) = (Shape::default(), Vec::new());
        let last = dvec2((columns - u32::from(!is_tube)).into(), (rows - 1).into());
        for (row, column) in (0..rows * columns).map(|vertex| (vertex / columns, vertex % columns))
        {
            let shares = dvec2(column.into(), row.into()) / last;
            shape.positions.push(place(shares.x, shares.y));
            shape.rest.push(shares.with_x((shares.x - 0.5).abs()));
            let vertex = |right: u32, down: u32| {
                let is_there = (is_tube || column + right < columns) && row + down < rows;
                is_there.then_some((row + down) * columns + (column + right) % columns)
            };
            let a = row * columns + column;
            for (right, down, compliance) in
                [(1, 0, EDGE), (0, 1, EDGE), (2, 0, BEND), (0, 2, BEND)]
            {
                links.extend(vertex(right, down).map(|other| ([a, other], compliance)));
            }
            if let [Some(b), Some(c), Some(d)] = [vertex(1, 0), vertex(1, 1), vertex(0, 1)] {
                links.extend([([a, c], SHEAR), ([b, d], SHEAR)]);
                // The diagonals alternate, and the front is the side away from the figure.
                shape.triangles.extend(match (row + column) % 2 {
                    0 => [[a, b, c], [a, c, d]],
                    _ => [[a, b, d], [b, c, d]],
                });
            }
        }
        links.sort_by(|a, b| a.1[1].total_cmp(&b.1[1]));
        Self {
            shape,
            links,
            columns: columns as usize,
            bearer,
        }
    }
}
