//! Random worlds for the response, with cloth, ropes, beads, dice, crushers, pins and floors.

use ccd::scene::{Body, BodyHandle, Report, ResolveOptions, Scene};
use glam::{DMat3, DQuat, DVec3, dvec3};
use rand::Rng;

use super::shapes::{Sheet, chain};
use crate::generate::pick;
use crate::runner::Random;
use crate::scene::spec::Real;

pub const MAX_STRETCH: f64 = 1.1;

/// What a world may have.
#[derive(Clone, Copy, Debug)]
pub struct Kinds {
    /// Crushers and pins.
    pub scripted: bool,
    /// Bodies that start in each other.
    pub tangled: bool,
    /// A displacement that all bodies have on top of their own. A floor is then scripted to go along.
    pub drift: DVec3,
    pub limits_stretch: bool,
}

impl Kinds {
    pub fn any(random: &mut Random) -> Self {
        Self {
            scripted: random.random_ratio(2, 3),
            tangled: random.random_ratio(1, 4),
            drift: pick(&[0.0, 0.0, 30.0], random) * any_vector(random),
            limits_stretch: random.random_ratio(1, 3),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Deformable,
    Die,
    Crusher,
    RigidCrusher,
    ScriptedFloor,
    FixedFloor,
}

pub struct Part {
    pub body: BodyHandle,
    pub role: Role,
    pub rest: Vec<DVec3>,
    pub edges: Vec<[u32; 2]>,
    pub radius: f64,
    pub inverse_masses: Vec<f64>,
    velocity: DVec3,
    spin: DVec3,
}

/// Where each part's vertices are in the world.
pub type Frame = Vec<Vec<DVec3>>;

pub struct Step<T> {
    pub start: Frame,
    pub asked: Frame,
    pub end: Frame,
    /// The scene as it was given to the response.
    pub before: Scene<T>,
    pub report: Report,
}

pub struct World<T> {
    pub scene: Scene<T>,
    /// The same bodies without their radii, at the start of the last step and with its ends as their targets.
    pub thin: Scene<T>,
    pub parts: Vec<Part>,
    kinds: Kinds,
    /// How far a vertex strays from its body's motion in a step.
    jitter: f64,
}

fn any_vector(random: &mut Random) -> DVec3 {
    2.0 * DVec3::from(random.random::<[f64; 3]>()) - 1.0
}

fn narrow<T: Real>(points: &[DVec3]) -> Vec<[T; 3]> {
    points
        .iter()
        .map(|point| point.to_array().map(T::round))
        .collect()
}

impl<T: Real> World<T> {
    /// The bodies are in a column, and head for the floor under it.
    pub fn any(kinds: Kinds, random: &mut Random) -> Self {
        let speed = pick(&[0.03, 0.1, 0.4], random);
        let mut world = Self {
            scene: Scene::new(),
            thin: Scene::new(),
            parts: Vec::new(),
            kinds,
            jitter: speed * pick(&[0.0, 0.1, 0.5], random),
        };
        if random.random() && (kinds.scripted || kinds.drift == DVec3::ZERO) {
            let is_still = kinds.drift == DVec3::ZERO;
            let role = if is_still {
                Role::FixedFloor
            } else {
                Role::ScriptedFloor
            };
            world.add(
                role,
                Sheet::new(2, 9.0, dvec3(-4.3, -4.6, 0.0)),
                0.0,
                random,
            );
        }
        let (count, mut top) = (random.random_range(2..5), 0.0);
        for level in 1..=count {
            let role = match random.random_range(0..4) {
                _ if kinds.scripted && level == count => {
                    pick(&[Role::Crusher, Role::RigidCrusher], random)
                }
                0 => Role::Die,
                _ => Role::Deformable,
            };
            let shape = match (role, random.random_range(0..5)) {
                (Role::Deformable, 0) => {
                    Sheet::particles(&Sheet::new(2, 0.4, dvec3(-0.2, -0.2, 0.0)).points)
                }
                (Role::Deformable, 1) => Sheet::particles(&Vec::from_iter(
                    (-4..4).map(|i| 0.12 * f64::from(i) * DVec3::X),
                )),
                (Role::Deformable, _) => Sheet::new(4, 1.0, dvec3(-0.5, -0.5, 0.0)),
                _ => Sheet::cube().mapped(|p| p * dvec3(0.5, 0.4, 0.2)),
            };
            let tilt = pick(&[0.0, 0.05, 0.4], random) * any_vector(random);
            let turn = DQuat::from_scaled_axis(tilt + random.random::<f64>() * DVec3::Z);
            let shape = shape.mapped(|p| turn * p);
            let half = shape.points.iter().map(|p| p.z.abs()).fold(0.0, f64::max);
            let room = if kinds.tangled {
                -half
            } else {
                pick(&[0.001, 0.03], random)
            };
            let centre = (0.3 * any_vector(random)).with_z(top + room + half);
            top = centre.z + half;
            world.add(
                role,
                shape.mapped(|p| p + centre),
                speed * f64::from(level),
                random,
            );
        }
        // Something far away is much faster, which must not excuse anything.
        let bullet = Sheet::particles(&[dvec3(500.0, 0.0, 900.0)]);
        world.add(Role::Deformable, bullet, -50.0, random);
        world
    }

    fn add(&mut self, role: Role, shape: Sheet, speed: f64, random: &mut Random) {
        let count = shape.points.len();
        let is_rigid = matches!(role, Role::Die | Role::RigidCrusher);
        let centre = f64::from(is_rigid) * shape.points.iter().sum::<DVec3>() / count as f64;
        let points = narrow::<T>(&shape.clone().mapped(|p| p - centre).points);
        let is_rope = count == 8 && shape.triangles.is_empty();
        let loose = if is_rope { chain(8) } else { Vec::new() };
        let weight = pick(&[1.0, 1.0, 1e3, 1e-3], random);
        let mut inverse_masses =
            vec![f64::from(matches!(role, Role::Deformable | Role::Die)) * weight; count];
        if role == Role::Deformable && count > 1 && self.kinds.scripted && random.random() {
            (inverse_masses[0], inverse_masses[count - 1]) = (0.0, 0.0);
        }
        let faces = &shape.triangles;
        let mut body = match role {
            Role::Deformable => Body::deformable(&points, faces)
                .unwrap()
                .edges(&loose)
                .inverse_masses(&inverse_masses),
            Role::Crusher | Role::ScriptedFloor => Body::scripted(&points, faces).unwrap(),
            Role::FixedFloor => Body::fixed(&points, faces).unwrap(),
            Role::Die | Role::RigidCrusher => {
                let inverse_inertia = (30.0 * weight * DMat3::IDENTITY).to_cols_array_2d();
                let body = Body::rigid(&points, faces)
                    .unwrap()
                    .inverse_mass(inverse_masses[0]);
                body.pose(
                    centre.to_array().map(T::round),
                    DQuat::IDENTITY.to_array().map(T::round),
                )
                .inverse_inertia(inverse_inertia.map(|row| row.map(T::round)))
            }
        };
        if role == Role::Deformable && self.kinds.limits_stretch {
            body = body.max_stretch(MAX_STRETCH);
        }
        if faces.len() == 12 && random.random() {
            body = body.solid();
        }
        let radius = pick(&[0.0, 0.002, 0.01], random);
        self.thin.insert(body.clone()).unwrap();
        let body = body.radius(radius).friction(pick(&[0.0, 0.5], random));
        let sides = faces.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        self.parts.push(Part {
            body: self.scene.insert(body).unwrap(),
            role,
            rest: Vec::from_iter(T::widen(&points).into_iter().map(DVec3::from)),
            edges: sides.chain(loose).collect(),
            radius,
            inverse_masses,
            velocity: speed * (0.3 * any_vector(random) - DVec3::Z),
            spin: speed.abs().min(0.5) * pick(&[0.0, 1.0], random) * any_vector(random),
        });
    }

    /// From now on, every body is asked to stay where it is.
    pub fn calm(&mut self) {
        (self.jitter, self.kinds.drift) = (0.0, DVec3::ZERO);
        for part in &mut self.parts {
            (part.velocity, part.spin) = (DVec3::ZERO, DVec3::ZERO);
        }
    }

    pub fn step(&mut self, options: ResolveOptions, random: &mut Random) -> Step<T> {
        let start = self.frame(&self.scene);
        for (part, points) in self.parts.iter().zip(&start) {
            let (shift, turn) = (
                part.velocity + self.kinds.drift,
                DQuat::from_scaled_axis(part.spin),
            );
            if let Ok((centre, rotation)) = self.scene.pose(part.body) {
                let centre = DVec3::from(centre.map(Into::into)) + shift;
                let rotation = turn * DQuat::from_array(rotation.map(Into::into));
                let (centre, rotation) = (
                    centre.to_array().map(T::round),
                    rotation.to_array().map(T::round),
                );
                self.scene
                    .set_target_pose(part.body, centre, rotation)
                    .unwrap();
            } else if part.role != Role::FixedFloor {
                let middle = points.iter().sum::<DVec3>() / points.len() as f64;
                let jitter = if part.role == Role::Deformable {
                    self.jitter
                } else {
                    0.0
                };
                let end = |&p: &DVec3| {
                    p + shift + (turn * (p - middle) - (p - middle)) + jitter * any_vector(random)
                };
                let ends = narrow::<T>(&Vec::from_iter(points.iter().map(end)));
                self.scene.set_target(part.body, &ends).unwrap();
            }
        }
        let before = self.scene.clone();
        let report = self.scene.resolve_with(options).unwrap();
        self.thin.advance();
        for (own, part) in Vec::from_iter(self.thin.bodies())
            .into_iter()
            .zip(&self.parts)
        {
            match self.scene.pose(part.body) {
                Ok((centre, rotation)) => self.thin.set_target_pose(own, centre, rotation).unwrap(),
                _ if part.role == Role::FixedFloor => {}
                _ => self
                    .thin
                    .set_target(own, self.scene.positions(part.body).unwrap())
                    .unwrap(),
            }
        }
        let mut advanced = before.clone();
        advanced.advance();
        Step {
            start,
            asked: self.frame(&advanced),
            end: self.frame(&self.scene),
            before,
            report,
        }
    }

    fn frame(&self, scene: &Scene<T>) -> Frame {
        let of_part = |part: &Part| {
            let (centre, rotation) = match scene.pose(part.body) {
                Ok((centre, rotation)) => (
                    centre.map(Into::into),
                    DQuat::from_array(rotation.map(Into::into)),
                ),
                Err(_) => ([0.0; 3], DQuat::IDENTITY),
            };
            let points = T::widen(scene.positions(part.body).unwrap()).into_iter();
            points
                .map(|p| DVec3::from(centre) + rotation.normalize() * DVec3::from(p))
                .collect()
        };
        self.parts.iter().map(of_part).collect()
    }
}
