//! Steps that cannot be clear: pinches, and starts that touch or cross.

use ccd::mesh::Mesh;
use ccd::response::{self, Error, Options};
use ccd::scene::{Body, BodyHandle, Report, Scene};
use glam::{DVec3, dvec3};

use crate::flight::Flight;
use crate::shapes::{Sheet, moved, positions};

const DT: f64 = 1.0 / 60.0;

/// One step, in which every pair that touches must have been reported.
fn step(scene: &mut Scene<f64>, body: BodyHandle, flight: &mut Flight) -> Report {
    let (mut before, mut report) = (scene.clone(), None);
    flight.step(DT, |_, targets| {
        scene.set_target(body, targets).unwrap();
        report = Some(scene.resolve().unwrap());
        positions(scene, body)
    });
    let report = report.unwrap();
    before.set_target(body, &flight.points).unwrap();
    for impact in before.impacts().unwrap() {
        let pair = impact.pair();
        let [start, end] = [&before, &*scene].map(|scene| {
            pair.points()
                .map(|(body, vertex)| scene.positions(body).unwrap()[vertex as usize])
        });
        let touches = match pair.kind() {
            ccd::scene::PairKind::VertexFace => ccd::vertex_face(start, end),
            ccd::scene::PairKind::EdgeEdge => ccd::edge_edge(start, end),
            _ => false,
        };
        assert!(!touches || report.let_go().contains(&pair), "{pair:?}");
    }
    report
}

/// Gives the number of steps that it took.
fn come_free(scene: &mut Scene<f64>, body: BodyHandle, flight: &mut Flight) -> usize {
    assert!(scene.is_tangled().unwrap());
    let steps = (1..=60).find(|_| {
        step(scene, body, flight);
        !scene.is_tangled().unwrap()
    });
    for _ in 0..20 {
        assert_eq!(step(scene, body, flight).let_go(), []);
    }
    assert!(!scene.is_tangled().unwrap());
    steps.unwrap()
}

#[test]
fn obstacle_that_drags_a_free_face_through_another_obstacle_is_unresolved() {
    let start = [
        [0., 0., 0.],
        [1., 0., 0.],
        [0., 1., 0.],
        [0.2, 0.2, 0.01],
        [0.3, 0.2, 0.5],
        [0.2, 0.3, 0.5],
    ];
    let mut mesh = Mesh::new(6, &[[0, 1, 2], [3, 4, 5]]).unwrap();
    mesh.set_obstacles(0..4).unwrap();
    for (height, check_start) in [(-0.001, true), (-0.001, false), (0.0, true), (0.001, true)] {
        let mut end = start;
        end[3][2] = height;
        let options = Options::new().check_start(check_start);
        match response::resolve(&mut mesh, &start, &end, &[0., 0., 0., 0., 1., 1.], options) {
            Ok(step) => assert!(height > 0.0 && step.positions() == end),
            Err(error) => {
                assert!(height <= 0.0 && matches!(error, Error::Unresolved { .. }));
                assert_eq!(error.pairs()[0].vertices(), [3, 0, 1, 2]);
            }
        }
    }
}

#[test]
fn ball_pressed_into_the_floor_leaves_the_cloth_above_it_and_free_afterwards() {
    for (is_solid, radius) in [(true, 0.0015), (false, 0.0015), (true, 0.0), (false, 0.0)] {
        let (cloth, mut scene) = (
            Sheet::new(16, 0.4, dvec3(-0.21, -0.19, 0.003)),
            Scene::new(),
        );
        scene.insert(Sheet::floor().fixed()).unwrap();
        let sphere = Sheet::ball(dvec3(0.0, 0.0, 0.13), 0.1);
        let ball = if is_solid {
            sphere.scripted().solid()
        } else {
            sphere.scripted()
        };
        let ball = scene.insert(ball).unwrap();
        let body = scene
            .insert(cloth.deformable().radius(radius).friction(0.3))
            .unwrap();
        let (mut flight, mut has_let_go) = (Flight::new(&cloth, DVec3::ZERO), false);
        for frame in 1..=70 {
            // It goes down by 4 cm, stays, and is off the cloth again in frame 52.
            let depth = 0.002 * f64::from(frame.min(65 - frame).clamp(0, 20));
            scene
                .set_target(ball, &moved(&sphere.points, depth * DVec3::NEG_Z))
                .unwrap();
            let report = step(&mut scene, body, &mut flight);
            has_let_go |= !report.let_go().is_empty();
            assert!(
                report
                    .let_go()
                    .iter()
                    .all(|pair| pair.bodies().contains(&ball))
            );
            assert!(
                flight.points.iter().all(|point| point.z > 0.0),
                "frame {frame}"
            );
            assert!(
                frame < 62 || !scene.is_tangled().unwrap(),
                "{is_solid}, {radius}"
            );
        }
        assert!(has_let_go);
        let heights = flight.points.iter().map(|point| point.z);
        assert!(heights.fold(0.0, f64::max) < 0.01, "{is_solid}, {radius}");
    }
}

#[test]
fn cloth_authored_inside_a_ball_comes_out_and_stays_out() {
    for (is_solid, radius, depth) in [
        (true, 0.0015, 0.002),
        (false, 0.0015, 0.002),
        (true, 0.0, 0.002),
        (false, 0.0, 0.002),
        (true, 0.0015, 0.03),
        (false, 0.0015, 0.03),
    ] {
        let (cloth, mut scene) = (
            Sheet::new(20, 0.3, dvec3(-0.152, -0.147, 0.2 - depth)),
            Scene::new(),
        );
        let ball = Sheet::ball(DVec3::ZERO, 0.2).fixed();
        scene
            .insert(if is_solid { ball.solid() } else { ball })
            .unwrap();
        let body = scene
            .insert(cloth.deformable().radius(radius).friction(0.8))
            .unwrap();
        let mut flight = Flight::new(&cloth, DVec3::ZERO);
        let steps = come_free(&mut scene, body, &mut flight);
        assert!(steps <= 20, "{is_solid}, {radius}, {depth}: {steps}");
        assert!(flight.points[220].z > 0.19, "{is_solid}, {radius}, {depth}");
    }
}

#[test]
fn what_is_authored_on_the_floor_comes_off_it() {
    let cloth = Sheet::cloth(0.0);
    let hanging = cloth
        .clone()
        .mapped(|p| p + DVec3::Z * p.distance(cloth.points[0]) / 4.0);
    for shape in [
        &cloth,
        &hanging,
        &Sheet::particles(&[dvec3(0.3, 0.1, 0.0), DVec3::ZERO]),
    ] {
        for (radius, speed) in [(0.0, 0.0), (0.002, 0.0), (0.0, 1.0), (0.002, 1.0)] {
            let mut scene = Scene::new();
            scene.insert(Sheet::floor().fixed()).unwrap();
            let body = scene.insert(shape.deformable().radius(radius)).unwrap();
            let mut flight = Flight::new(shape, speed * DVec3::Z);
            assert_eq!(come_free(&mut scene, body, &mut flight), 1);
            assert!(flight.points.iter().all(|point| point.z > 0.0));
        }
    }
}

#[test]
fn fresh_tear_opens_and_is_guarded_afterwards() {
    let left = Sheet::new(4, 0.5, dvec3(-0.5, 0.0, 1.0));
    let torn = left.joined(&Sheet::new(4, 0.5, dvec3(0.0, 0.0, 1.0)));
    for (radius, speed) in [(0.0, 0.0), (0.002, 0.0), (0.0, 0.1), (0.002, 0.1)] {
        let mut scene = Scene::new();
        let body = scene.insert(left.deformable()).unwrap();
        scene
            .replace(body, torn.deformable().radius(radius))
            .unwrap();
        let mut flight = Flight::new(&torn, speed * DVec3::X);
        flight.velocities[..25].fill(speed * DVec3::NEG_X);
        assert!(come_free(&mut scene, body, &mut flight) <= 2);

        flight.velocities.fill(DVec3::NEG_X);
        flight.velocities[..25].fill(DVec3::X);
        for _ in 0..10 {
            assert_eq!(step(&mut scene, body, &mut flight).let_go(), []);
        }
    }
}

#[test]
fn sheet_that_pokes_through_another_is_drawn_back() {
    let lower = Sheet::new(12, 0.6, dvec3(-0.3, -0.3, 0.0));
    let dented = Sheet::new(12, 0.5, dvec3(-0.26, -0.24, 0.0));
    let dented = dented.mapped(|p| p + DVec3::Z * (0.5 * p.length_squared() - 0.004));
    let (both, mut scene) = (lower.joined(&dented), Scene::new());
    let body = scene.insert(both.deformable().radius(0.001)).unwrap();
    let mut flight = Flight::new(&both, DVec3::ZERO);
    flight.gravity = DVec3::ZERO;
    assert!(come_free(&mut scene, body, &mut flight) <= 10);
    assert!(flight.points[169 + 84].z > flight.points[84].z);
}

#[test]
fn solid_lets_out_what_is_inside_and_stops_what_is_outside_though_its_limbs_overlap() {
    let limbs = Sheet::ball(DVec3::ZERO, 1.0).joined(&Sheet::ball(0.5 * DVec3::X, 1.0));
    let start = [dvec3(0.25, 0.1, 0.2), dvec3(0.1, 0.2, 3.0)];
    let mut scene = Scene::new();
    scene.insert(limbs.fixed().solid()).unwrap();
    let body = scene
        .insert(Body::deformable(&start, &[]).unwrap())
        .unwrap();
    scene
        .set_target(body, &moved(&start, -3.0 * DVec3::Z))
        .unwrap();
    let report = scene.resolve().unwrap();
    let [inside, outside] = positions(&scene, body)[..] else {
        panic!()
    };
    assert!(
        inside.z == -2.8 && outside.length() > 0.95,
        "{inside}, {outside}"
    );
    assert!(report.let_go().iter().all(|pair| pair.vertices()[0] == 0));
}

#[test]
fn solid_must_be_closed() {
    let error = Scene::new()
        .insert(Sheet::floor().fixed().solid())
        .unwrap_err();
    assert!(error.to_string().contains("closed"), "{error}");
}

#[test]
fn cloth_that_a_post_goes_through_is_drawn_off_it_towards_its_pins() {
    let cloth = Sheet::new(16, 0.4, dvec3(-0.2, -0.21, 0.0))
        .mapped(|p| p.with_z(0.02 * (30.0 * p.x).sin()));
    let weights = Vec::from_iter((0..cloth.points.len()).map(|vertex| f64::from(vertex % 17 > 0)));
    let rod = Body::fixed(&[DVec3::NEG_Z, DVec3::Z], &[])
        .unwrap()
        .edges(&[[0, 1]]);
    let pillar = Sheet::ball(DVec3::ZERO, 1.0).mapped(|p| p * dvec3(0.04, 0.04, 1.0));
    for post in [
        rod.clone(),
        rod.radius(0.04),
        pillar.fixed(),
        pillar.fixed().solid(),
    ] {
        let mut scene = Scene::new();
        scene.insert(post).unwrap();
        let body = scene
            .insert(
                cloth
                    .deformable()
                    .radius(0.001)
                    .inverse_masses(&weights)
                    .max_stretch(1.1),
            )
            .unwrap();
        assert!(scene.is_tangled().unwrap());
        let steps = (1..=60).find(|_| {
            scene.set_target(body, &positions(&scene, body)).unwrap();
            assert!(!scene.resolve().unwrap().pushes().is_empty());
            !scene.is_tangled().unwrap()
        });
        assert!(steps.is_some() && positions(&scene, body)[8 * 17 + 16].x < 0.1);
    }
}
