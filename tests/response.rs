//! The collision response: what it conserves, what it stops, and what it refuses.

#![cfg(feature = "std")]

use ccd::Kind;
use ccd::mesh::{self, Detection, Mesh};
use ccd::response::{Error, Memory, Options, Stats, resolve, resolve_with};
use glam::{DVec3, Vec3, dvec3};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const DETECTIONS: [Detection; 2] = [Detection::Touch, Detection::Parity];

#[derive(Default)]
struct Scene {
    start: Vec<DVec3>,
    end: Vec<DVec3>,
    inverse_masses: Vec<f64>,
    triangles: Vec<[u32; 3]>,
}

impl Scene {
    fn particle(mut self, at: DVec3, shift: DVec3, inverse_mass: f64) -> Self {
        self.start.push(at);
        self.end.push(at + shift);
        self.inverse_masses.push(inverse_mass);
        self
    }

    /// A level square of 4 × 4 vertices.
    fn sheet(mut self, centre: DVec3, side: f64, shift: DVec3, inverse_mass: f64) -> Self {
        for (row, column) in (0..16).map(|i| (i / 4, i % 4)) {
            let v = self.start.len() as u32;
            let offset = dvec3(f64::from(column) - 1.5, f64::from(row) - 1.5, 0.0) * side / 3.0;
            self = self.particle(centre + offset, shift, inverse_mass);
            if row > 0 && column > 0 {
                self.triangles
                    .extend([[v - 5, v - 4, v], [v - 5, v, v - 1]]);
            }
        }
        self
    }

    /// Five close sheets whose vertices, of unequal mass, fly in all directions.
    fn storm(seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut scene = (0..5).map(f64::from).fold(Self::default(), |scene, layer| {
            scene.sheet(dvec3(0.03, 0.05, 0.02) * layer, 1.0, DVec3::ZERO, 1.0)
        });
        let strength = [0.02, 0.1, 0.5, 3.0][seed as usize % 4];
        for (end, inverse_mass) in scene.end.iter_mut().zip(&mut scene.inverse_masses) {
            *end += DVec3::from([(); 3].map(|()| rng.random_range(-strength..strength)));
            *inverse_mass = rng.random_range(0.2..5.0);
        }
        scene
    }

    fn mesh(&self) -> Mesh {
        Mesh::new(self.start.len(), &self.triangles).unwrap()
    }

    /// Also confirms, on a mesh of its own, that the step is what the response promises.
    fn resolve(
        &self,
        options: Options,
        detection: Detection,
    ) -> Result<(Vec<DVec3>, Stats), Error> {
        let (start, weights) = (&self.start, &self.inverse_masses);
        let options = options.detection(detection);
        let step = resolve(&mut self.mesh(), start, &self.end, weights, options)?;
        let (mut mesh, end) = (self.mesh(), step.positions().to_vec());
        let sweep = mesh::Options::new().detection(detection);
        assert!(mesh.is_clear(start, &end, sweep).unwrap());
        assert!(mesh.is_clear(&end, &end, mesh::Options::new()).unwrap());
        assert_eq!(mesh.intersections(&end).unwrap(), []);
        Ok((end, step.stats()))
    }

    fn error(&self, options: Options) -> Error {
        self.resolve(options, Detection::Touch).unwrap_err()
    }

    fn masses_and_velocities(&self, end: &[DVec3]) -> impl Iterator<Item = (f64, DVec3)> {
        let masses = self.inverse_masses.iter().map(|inverse| inverse.recip());
        masses.zip(end.iter().zip(&self.start).map(|(end, start)| end - start))
    }

    fn momentum(&self, end: &[DVec3]) -> DVec3 {
        self.masses_and_velocities(end).map(|(m, v)| m * v).sum()
    }

    fn energy(&self, end: &[DVec3]) -> f64 {
        let states = self.masses_and_velocities(end);
        states.map(|(m, v)| m * v.length_squared() / 2.0).sum()
    }
}

fn ground() -> Scene {
    Scene::default().sheet(DVec3::ZERO, 6.0, DVec3::ZERO, 0.0)
}

#[test]
fn clear_step_is_returned_bit_for_bit() {
    let scene = ground().sheet(dvec3(0.1, 0.2, 1.0), 1.0, dvec3(0.3, 0.1, -0.7), 1.0);
    let (end, stats) = scene
        .resolve(Options::new().thickness(0.1), Detection::Touch)
        .unwrap();
    assert_eq!(end, scene.end);
    assert_eq!((stats.repulsions, stats.impulses, stats.sweeps), (0, 0, 1));
}

#[test]
fn every_stage_keeps_linear_momentum() {
    let mut total = Stats::default();
    for seed in 0..24 {
        let scene = Scene::storm(seed);
        let options = Options::new().thickness(0.025).friction(0.3);
        let (end, stats) = scene
            .resolve(options, DETECTIONS[seed as usize / 4 % 2])
            .unwrap();
        let lost = scene.momentum(&scene.end) - scene.momentum(&end);
        assert!(lost.length() < 1e-10, "seed {seed} loses {lost}");
        assert_eq!(stats.frozen_zones, 0, "seed {seed}");
        total += stats;
    }
    assert!(total.repulsions > 0 && total.impulses > 0, "{total:?}");
    assert!(
        total.projected_zones > 0 && total.rigid_zones > 0,
        "{total:?}"
    );
}

#[test]
fn zones_that_rounding_would_flatten_are_frozen_at_their_start() {
    // Two free triangles rise by 1, each with a particle just above it. Doubles near 1 cannot hold
    // that clearance, so even a rigid motion ends in contact.
    let mut scene = Scene::default();
    for (first, x) in [(0, 0.0), (4, 10.0)] {
        for offset in [DVec3::ZERO, DVec3::X, DVec3::Y, dvec3(0.25, 0.25, 1e-30)] {
            scene = scene.particle(DVec3::X * x + offset, DVec3::Z, 1.0);
        }
        scene.triangles.push([first, first + 1, first + 2]);
    }
    let scene = scene.particle(DVec3::X * 5.0, DVec3::Z, 1.0);
    let mut total = Stats::default();
    for detection in DETECTIONS {
        let (end, stats) = scene.resolve(Options::new(), detection).unwrap();
        assert_eq!((stats.rigid_zones, stats.frozen_zones), (2, 2));
        assert_eq!(end[..8], scene.start[..8]);
        // The particle in neither zone arrives, and its momentum is all that is left.
        assert_eq!(end[8], scene.end[8]);
        assert_eq!(scene.momentum(&end), DVec3::Z);
        total += stats;
    }
    assert_eq!(total.frozen_zones, 4);
}

#[test]
fn impulses_and_zones_add_no_kinetic_energy() {
    for seed in 100..124 {
        let scene = Scene::storm(seed);
        let options = Options::new().friction(0.4 * (seed % 3) as f64);
        let (end, stats) = scene
            .resolve(options, DETECTIONS[seed as usize / 4 % 2])
            .unwrap();
        assert!(stats.impulses > 0);
        assert!(scene.energy(&end) < scene.energy(&scene.end), "seed {seed}");
    }
}

#[test]
fn pinned_vertices_stay() {
    for seed in 200..212 {
        let mut scene = Scene::storm(seed);
        let pins = (0..scene.start.len()).step_by(7);
        for pin in pins.clone() {
            (scene.end[pin], scene.inverse_masses[pin]) = (scene.start[pin], 0.0);
        }
        let (end, _) = scene
            .resolve(Options::new().thickness(0.025), Detection::Parity)
            .unwrap();
        assert!(pins.into_iter().all(|pin| end[pin] == scene.start[pin]));
    }
}

#[test]
fn scripted_sheet_arrives_and_carries_a_free_one_ahead_of_it() {
    let scene = Scene::default()
        .sheet(DVec3::ZERO, 6.0, DVec3::Z, 0.0)
        .sheet(dvec3(0.7, 0.8, 0.1), 1.0, DVec3::ZERO, 1.0);
    let (end, _) = scene.resolve(Options::new(), Detection::Touch).unwrap();
    assert_eq!(end[..16], scene.end[..16]);
    assert!(end[16..].iter().all(|point| point.z > 1.0));
}

#[test]
fn bullet_does_not_tunnel_through_a_free_sheet() {
    for speed in [1e1, 1e3, 1e6, 1e12] {
        for detection in DETECTIONS {
            let scene = Scene::default()
                .sheet(DVec3::ZERO, 1.0, DVec3::ZERO, 1.0)
                .particle(dvec3(0.05, 0.1, 1.0), DVec3::NEG_Z * speed, 1.0);
            let (end, stats) = scene.resolve(Options::new(), detection).unwrap();
            assert!(stats.impulses > 0);
            assert!(end[..16].iter().any(|point| point.z < end[16].z));
        }
    }
}

#[test]
fn bullet_stops_above_pinned_sheets_even_if_it_would_cross_two() {
    for detection in DETECTIONS {
        let scene = ground()
            .sheet(DVec3::Z * 0.1, 6.0, DVec3::ZERO, 0.0)
            .particle(dvec3(0.05, 0.1, 1.0), dvec3(0.2, 0.1, -1e9), 1.0);
        let (end, _) = scene.resolve(Options::new(), detection).unwrap();
        assert!(end[32].z > 0.1);
    }
}

#[test]
fn resting_sheet_slides_and_is_slowed_by_coulombs_law() {
    let (push, weight) = (0.01, 0.004);
    for friction in [0.0, 0.5, 1.0, 5.0] {
        let shift = dvec3(push, 0.0, -weight);
        let scene = ground().sheet(dvec3(0.7, 0.8, 0.01), 1.0, shift, 1.0);
        let options = Options::new().thickness(0.01).friction(friction);
        let (end, stats) = scene.resolve(options, Detection::Parity).unwrap();
        assert!(stats.repulsions > 0 && stats.impulses == 0);
        let moved = (16..32).map(|v| end[v] - scene.start[v]).sum::<DVec3>() / 16.0;
        let expected = DVec3::X * (push - friction * weight).max(0.0);
        assert!(
            moved.distance(expected) < 0.02 * push,
            "{friction}: {moved}"
        );
    }
}

#[test]
fn friction_per_vertex_is_the_geometric_mean_of_the_two_sides() {
    let scene = ground().particle(dvec3(0.2, 0.5, 0.01), dvec3(0.01, 0.0, -0.004), 1.0);
    let mut friction = [0.25; 17];
    friction[16] = 4.0;
    let options = Options::new()
        .thickness(0.01)
        .friction_per_vertex(&friction);
    let (end, _) = scene.resolve(options, Detection::Touch).unwrap();
    assert!(end[16].distance(dvec3(0.206, 0.5, 0.01)) < 1e-12);
}

#[test]
fn repulsion_restores_the_thickness_and_goes_no_further() {
    let mut scene = ground().particle(dvec3(0.2, 0.5, 0.001), DVec3::ZERO, 1.0);
    for _ in 0..60 {
        let (end, _) = scene
            .resolve(Options::new().thickness(0.01), Detection::Touch)
            .unwrap();
        (scene.start, scene.end) = (end.clone(), end);
    }
    assert!((0.0099..=0.01).contains(&scene.end[16].z));
}

#[test]
fn particles_that_meet_head_on_move_on_together() {
    let scene = Scene::default()
        .particle(DVec3::ZERO, DVec3::X * 4.0, 1.0)
        .particle(DVec3::X, DVec3::ZERO, 1.0);
    let (end, stats) = scene.resolve(Options::new(), Detection::Touch).unwrap();
    assert_eq!(end, [DVec3::X * 2.0, DVec3::X * 3.0]);
    assert_eq!(stats.frozen_zones, 0);
}

#[test]
fn f32_steps_are_clear_after_rounding_with_sheets_a_few_ulps_apart() {
    // At this height one ulp is 0.004, a fifth of the distance between the sheets.
    let narrow = |point: &DVec3| (point + DVec3::Z * 40_000.0).as_vec3();
    for seed in 300..308 {
        let scene = Scene::storm(seed);
        let mut mesh = scene.mesh();
        let weights: Vec<f32> = scene.inverse_masses.iter().map(|&w| w as f32).collect();
        let mut start: Vec<Vec3> = scene.start.iter().map(narrow).collect();
        let target: Vec<Vec3> = scene.end.iter().map(narrow).collect();
        let detection = DETECTIONS[seed as usize / 4 % 2];
        for _ in 0..3 {
            let options = Options::new().detection(detection);
            let step = resolve(&mut mesh, &start, &target, &weights, options).unwrap();
            let sweep = mesh::Options::new().detection(detection);
            assert!(mesh.is_clear(&start, step.positions(), sweep).unwrap());
            assert_eq!(mesh.intersections(step.positions()).unwrap(), []);
            start = step.into_positions();
        }
    }
}

#[test]
fn crushed_particle_is_an_error_with_its_pairs_and_a_shorter_step_succeeds() {
    let press = |depth: f64| {
        let mut scene = ground()
            .sheet(DVec3::Z, 6.0, DVec3::NEG_Z * depth, 0.0)
            .particle(dvec3(0.2, 0.5, 0.5), DVec3::ZERO, 1.0);
        let mut mesh = scene.mesh();
        mesh.set_obstacles(0..32).unwrap();
        let weights = std::mem::take(&mut scene.inverse_masses);
        resolve(
            &mut mesh,
            &scene.start,
            &scene.end,
            &weights,
            Options::new(),
        )
    };
    let error = press(1.5).unwrap_err();
    assert!(matches!(error, Error::Unresolved { .. }));
    assert!(!error.pairs().is_empty());
    for pair in error.pairs() {
        assert_eq!((pair.kind(), pair.vertices()[0]), (Kind::VertexFace, 32));
    }
    assert!((0.0..0.25).contains(&press(0.75).unwrap().positions()[32].z));
}

#[test]
fn scripted_bodies_that_collide_are_an_error() {
    let scene = ground().particle(dvec3(0.2, 0.5, 1.0), DVec3::NEG_Z * 2.0, 0.0);
    let error = scene.error(Options::new());
    assert!(matches!(&error, Error::Unresolved { pairs, .. } if pairs.len() == 1));
}

#[test]
fn start_that_is_not_clear_is_named_as_such() {
    let touching = ground().particle(dvec3(0.2, 0.5, 0.0), DVec3::Z, 1.0);
    let error = touching.error(Options::new().check_start(false).thickness(0.1));
    assert!(matches!(error, Error::StartInContact { .. }));
    assert_eq!(error.pairs()[0].vertices()[0], 16);

    let mut pierced = ground().sheet(dvec3(0.7, 0.8, 0.1), 1.0, DVec3::ZERO, 1.0);
    (pierced.start[21].z, pierced.end[21].z) = (-0.1, -0.1);
    let error = pierced.error(Options::new());
    assert!(matches!(error, Error::TangledStart { .. }), "{error}");
}

#[test]
fn bad_input_names_its_cause() {
    let message = |spoil: fn(&mut Scene), options: Options| {
        let mut scene = ground();
        spoil(&mut scene);
        scene.error(options).to_string()
    };
    let plain = Options::new();
    assert!(message(|s| s.end[3].x = f64::NAN, plain).contains("end point 3"));
    assert!(message(|s| s.inverse_masses[5] = -1.0, plain).contains("inverse mass of vertex 5"));
    assert!(message(|s| s.inverse_masses.clear(), plain).contains("inverse_masses has 0"));
    assert!(message(|_| (), plain.friction_per_vertex(&[0.5])).contains("friction has 1"));
    assert!(message(|_| (), plain.thickness(-1.0)).contains("thickness"));
    assert!(message(|_| (), plain.friction(f64::NAN)).contains("friction"));
}

#[test]
fn extreme_scales_and_masses_still_give_a_certified_step() {
    for (scale, inverse_mass) in [(1e-200, 1.0), (1e200, 1.0), (1.0, 5e-324), (1.0, 1e308)] {
        let mut scene = ground().particle(dvec3(0.2, 0.5, 1.0), DVec3::NEG_Z * 3.0, inverse_mass);
        for point in scene.start.iter_mut().chain(&mut scene.end) {
            *point *= scale;
        }
        let (end, _) = scene
            .resolve(Options::new().friction(0.5), Detection::Touch)
            .unwrap();
        assert!(end[16].z > 0.0);
    }
}

#[test]
fn inverse_masses_keep_their_precision_beside_f32_positions() {
    // As an `f32` this inverse mass is 0, which would pin the particle on its way through the face.
    let masses = [0.0, 0.0, 0.0, 1e-60];
    let at = |z: f32| [[0., 0., 0.], [4., 0., 0.], [0., 4., 0.], [1., 1., z]];
    let (mesh, memory) = (&mut Mesh::new(4, &[[0, 1, 2]]).unwrap(), &mut Memory::new());
    let step = resolve_with(mesh, &at(1.0), &at(-1.0), &masses, Options::new(), memory);
    assert!(step.unwrap().positions()[3][2] > 0.0);
}

#[test]
fn a_saved_memory_loads_as_it_was_and_a_damaged_one_is_refused() {
    let at = |x: f64, z: f64| [[0., 0., 0.], [4., 0., 0.], [0., 4., 0.], [x, 1., z]];
    let (mesh, memory) = (&mut Mesh::new(4, &[[1, 2, 0]]).unwrap(), &mut Memory::new());
    let (masses, options) = (
        [0.0, 0.0, 0.0, 1.0],
        Options::new().thickness(0.1).friction(0.5),
    );
    let _ = resolve_with(
        mesh,
        &at(1.0, 0.1),
        &at(1.01, 0.09),
        &masses,
        options,
        memory,
    )
    .unwrap();
    let bytes = memory.to_bytes();
    assert!(!memory.is_empty());
    assert_eq!(Memory::from_bytes(&bytes).as_ref(), Ok(&*memory));

    let refusal = |bytes: &[u8]| Memory::from_bytes(bytes).unwrap_err().to_string();
    assert!(refusal(&[]).contains("length") && refusal(&bytes[1..]).contains("length"));
    for (word, value, cause) in [
        (0, 2.0, "format"),
        (3, 4.0, "index"),
        (15, f64::NAN, "impulse"),
    ] {
        let mut damaged = bytes.clone();
        damaged[8 * word..][..8].copy_from_slice(&value.to_le_bytes());
        assert!(refusal(&damaged).contains(cause));
    }
}
