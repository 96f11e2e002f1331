//! The elastic forces of cloth, each with a positive semidefinite stand-in for its Hessian.

use glam::{DMat2, DVec2, DVec3, Mat3A, Vec3A};

/// A material, in SI units.
#[derive(Clone, Copy)]
pub struct Fabric {
    /// Mass per area.
    pub density: f64,
    pub stretch: f64,
    pub shear: f64,
    pub bending: f64,
    /// At rest the sheet lies on a cylinder. This points round it, with its curvature as length.
    pub rest_curvature: DVec2,
    /// Viscosity as a multiple of the stiffness, in seconds.
    pub damping: f64,
    /// The rate at which the air takes velocity away.
    pub drag: f64,
}

impl Fabric {
    /// Where a point of the sheet lies when nothing loads it.
    pub fn rest_shape(&self, rest: DVec2) -> DVec3 {
        let Some(round) = self.rest_curvature.try_normalize() else {
            return rest.extend(0.0);
        };
        let (radius, arc) = (self.rest_curvature.length_recip(), rest.dot(round));
        let (sine, cosine) = (arc / radius).sin_cos();
        (rest + round * (radius * sine - arc)).extend(radius * (1.0 - cosine))
    }
}

/// An element's forces on its vertices, and the blocks of its stiffness matrix.
pub struct Load<const N: usize> {
    pub forces: [Vec3A; N],
    pub stiffness: [[Mat3A; N]; N],
}

/// A linear triangle that resists stretch along the warp and the weft, and shear between them
/// (Baraff and Witkin 1998).
pub struct Membrane {
    /// How each vertex contributes to the warp and weft vectors.
    gradients: [DVec2; 3],
    stretch: f32,
    shear: f32,
}

impl Membrane {
    pub fn new([a, b, c]: [DVec2; 3], fabric: &Fabric) -> Self {
        let edges = DMat2::from_cols(b - a, c - a);
        let (inverse, area) = (edges.inverse(), edges.determinant().abs() / 2.0);
        let (second, third) = (inverse.row(0), inverse.row(1));
        Self {
            gradients: [-second - third, second, third],
            stretch: (fabric.stretch * area) as f32,
            shear: (fabric.shear * area) as f32,
        }
    }

    pub fn load(&self, points: [DVec3; 3]) -> Load<3> {
        let thread =
            |axis: usize| -> DVec3 { (0..3).map(|i| points[i] * self.gradients[i][axis]).sum() };
        let (warp, weft) = (thread(0), thread(1));
        let shear_stress = self.shear * warp.dot(weft) as f32;
        let (warp_stress, warp_stiffness) = self.tension(warp, shear_stress);
        let (weft_stress, weft_stiffness) = self.tension(weft, shear_stress);

        let (warp, weft) = (warp.as_vec3a(), weft.as_vec3a());
        let g = self.gradients.map(|gradient| gradient.as_vec2());
        let shearing = g.map(|g| weft * g.x + warp * g.y);
        let force =
            |i: usize| -(warp_stress * g[i].x + weft_stress * g[i].y + shearing[i] * shear_stress);
        let block = |i: usize, j: usize| {
            warp_stiffness * (g[i].x * g[j].x)
                + weft_stiffness * (g[i].y * g[j].y)
                + outer(shearing[i] * self.shear, shearing[j])
        };
        Load::from_fn(force, block)
    }

    /// The stress along one thread and its derivative. The terms that turn negative under
    /// compression enter by their size, which keeps buckling from overshooting.
    fn tension(&self, thread: DVec3, shear_stress: f32) -> (Vec3A, Mat3A) {
        let length = thread.length().max(1e-6);
        let direction = (thread / length).as_vec3a();
        let sideways = self.stretch * (1.0 - length.recip()).abs().min(1.0) as f32;
        let stiffness = outer(direction * (self.stretch - sideways), direction)
            + Mat3A::IDENTITY * (sideways + shear_stress.abs());
        (direction * self.stretch * (length - 1.0) as f32, stiffness)
    }
}

/// Two triangles `[a, b, c]` and `[b, a, d]` that resist a change of the angle between them
/// (Grinspun, Hirani, Desbrun and Schröder 2003).
pub struct Hinge {
    rest_angle: f64,
    stiffness: f64,
    /// Floors for the triangles' squared normals, so that a crushed one exerts no huge force.
    least_normals: [f64; 2],
}

impl Hinge {
    pub fn new(rest: [DVec2; 4], fabric: &Fabric) -> Self {
        let [a, b, c, d] = rest;
        let doubled_areas = [c, d].map(|tip| (b - a).perp_dot(tip - a).abs());
        let area = (doubled_areas[0] + doubled_areas[1]) / 2.0;
        Self {
            rest_angle: dihedral_angle(rest.map(|point| fabric.rest_shape(point))),
            stiffness: fabric.bending * a.distance_squared(b) / area,
            least_normals: doubled_areas.map(|normal| (normal / 4.0).powi(2)),
        }
    }

    pub fn load(&self, points: [DVec3; 4]) -> Load<4> {
        let [a, b, c, d] = points;
        let edge = b - a;
        let length = edge.length();
        let lever =
            |normal: DVec3, least: f64| normal * length / normal.length_squared().max(least);
        let at_c = lever(edge.cross(c - a), self.least_normals[0]);
        let at_d = lever((d - a).cross(edge), self.least_normals[1]);
        let along = |tip: DVec3| (tip - a).dot(edge) / (length * length);
        let at_b = -(at_c * along(c) + at_d * along(d));
        let gradient = [-(at_b + at_c + at_d), at_b, at_c, at_d].map(|g| g.as_vec3a());

        let torque = (self.stiffness * (dihedral_angle(points) - self.rest_angle)) as f32;
        Load::from_fn(
            |i| gradient[i] * -torque,
            |i, j| outer(gradient[i] * self.stiffness as f32, gradient[j]),
        )
    }
}

impl<const N: usize> Load<N> {
    fn from_fn(force: impl Fn(usize) -> Vec3A, block: impl Fn(usize, usize) -> Mat3A) -> Self {
        Self {
            forces: std::array::from_fn(force),
            stiffness: std::array::from_fn(|i| std::array::from_fn(|j| block(i, j))),
        }
    }
}

/// Zero when flat, and positive when the tips rise along their normals.
fn dihedral_angle([a, b, c, d]: [DVec3; 4]) -> f64 {
    let edge = b - a;
    let (first, second) = (edge.cross(c - a), (d - a).cross(edge));
    f64::atan2(first.dot(d - a) * edge.length(), first.dot(second))
}

fn outer(a: Vec3A, b: Vec3A) -> Mat3A {
    Mat3A::from_cols(a * b.x, a * b.y, a * b.z)
}

#[cfg(test)]
mod tests {
    use glam::{dvec2, dvec3};

    use super::*;
    use crate::scenes::COTTON;

    const REST: [DVec2; 4] = [
        dvec2(0.0, 0.0),
        dvec2(1.0, 0.1),
        dvec2(0.3, 0.9),
        dvec2(0.6, -0.8),
    ];
    const DEFORMED: [DVec3; 4] = [
        dvec3(0.1, 0.0, 0.0),
        dvec3(1.2, 0.2, -0.1),
        dvec3(0.4, 0.7, 0.5),
        dvec3(0.5, -0.7, 0.3),
    ];

    fn assert_forces_descend<const N: usize>(
        points: [DVec3; N],
        forces: [Vec3A; N],
        energy: impl Fn([DVec3; N]) -> f64,
    ) {
        for (vertex, force) in forces.into_iter().enumerate() {
            for axis in 0..3 {
                let nudged = |by: f64| {
                    let mut points = points;
                    points[vertex][axis] += by;
                    energy(points)
                };
                let slope = (nudged(1e-6) - nudged(-1e-6)) / 2e-6;
                assert!((force[axis] + slope as f32).abs() < 1e-4 * force.length());
            }
        }
    }

    #[test]
    fn membrane_force_is_the_slope_of_stretch_and_shear_energy() {
        let membrane = Membrane::new([DVec2::ZERO, DVec2::X, DVec2::Y], &COTTON);
        let points = [DEFORMED[0], DEFORMED[1], DEFORMED[2]];
        assert_forces_descend(points, membrane.load(points).forces, |[a, b, c]| {
            let stretch = (a.distance(b) - 1.0).powi(2) + (a.distance(c) - 1.0).powi(2);
            (COTTON.stretch * stretch + COTTON.shear * (b - a).dot(c - a).powi(2)) / 4.0
        });
    }

    #[test]
    fn hinge_force_is_the_slope_of_bending_energy() {
        let hinge = Hinge::new(REST, &COTTON);
        assert_forces_descend(DEFORMED, hinge.load(DEFORMED).forces, |points| {
            hinge.stiffness * dihedral_angle(points).powi(2) / 2.0
        });
    }

    #[test]
    fn curved_hinge_is_at_rest_on_its_cylinder_and_not_when_flat() {
        let fabric = Fabric {
            rest_curvature: dvec2(0.2, 0.7),
            ..COTTON
        };
        let tip_force = |points| Hinge::new(REST, &fabric).load(points).forces[2];
        assert_eq!(tip_force(REST.map(|p| fabric.rest_shape(p))), Vec3A::ZERO);
        assert!(tip_force(REST.map(|p| p.extend(0.0))).z > 0.0);
    }
}
