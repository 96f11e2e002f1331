//! Things that start in contact leave it gently, and the push can be told from motion.

use ccd::scene::{Body, Scene};
use glam::{DMat3, DQuat, DVec3, dvec3};

use crate::shapes::{Sheet, chain, moved, positions};

const DT: f64 = 1.0 / 60.0;

/// Steps a stack of unit cubes that starts with no room between them. Returns the highest upward speed of the top
/// one, and how far it ends from its start.
fn settle(
    count: u32,
    shape: impl Fn(Body<f64>) -> Body<f64>,
    twist: f64,
    subtracts_pushes: bool,
) -> (f64, DVec3) {
    let mut scene = Scene::new();
    scene
        .insert(Body::half_space(DVec3::ZERO, DVec3::Z).unwrap())
        .unwrap();
    let mut cubes = Vec::from_iter((0..count).map(f64::from).map(|level| {
        let body = Sheet::cube().rigid().pose(
            (0.5 + level) * DVec3::Z,
            DQuat::from_rotation_z(twist * level),
        );
        let body = body
            .inverse_mass(1.0)
            .inverse_inertia((6.0 * DMat3::IDENTITY).to_cols_array_2d());
        (
            scene.insert(shape(body.friction(0.5))).unwrap(),
            DVec3::ZERO,
            DVec3::ZERO,
        )
    }));
    let pose = |scene: &Scene<f64>, body| {
        let (centre, rotation) = scene.pose(body).unwrap();
        (DVec3::from(centre), DQuat::from_array(rotation).normalize())
    };
    let mut fastest = 0.0_f64;
    for _ in 0..40 {
        let before = Vec::from_iter(cubes.iter().map(|cube| pose(&scene, cube.0)));
        for (&(body, travel, turn), &(centre, rotation)) in cubes.iter().zip(&before) {
            let target = centre + travel - 9.81 * DT * DT * DVec3::Z;
            scene
                .set_target_pose(body, target, DQuat::from_scaled_axis(turn) * rotation)
                .unwrap();
        }
        let report = scene.resolve().unwrap();
        for ((body, travel, turn), (centre, rotation)) in cubes.iter_mut().zip(before) {
            let now = pose(&scene, *body);
            (*travel, *turn) = (
                now.0 - centre,
                (now.1 * rotation.inverse()).to_scaled_axis(),
            );
            for push in report
                .pushes()
                .iter()
                .filter(|push| subtracts_pushes && push.body() == *body)
            {
                *travel -= DVec3::from(push.displacement());
                *turn -= DVec3::from(push.turn());
            }
        }
        fastest = fastest.max(cubes[cubes.len() - 1].1.z / DT);
    }
    assert!(!scene.is_tangled().unwrap());
    let top = pose(&scene, cubes[cubes.len() - 1].0).0;
    (fastest, top - (f64::from(count) - 0.5) * DVec3::Z)
}

#[test]
fn cubes_that_are_stacked_exactly_touching_stay_stacked() {
    for twist in [0.0, 0.5] {
        for shape in [|body| body, Body::solid] {
            let (fastest, shift) = settle(10, shape, twist, false);
            assert!(
                fastest < 0.2 && shift.length() < 0.02,
                "{twist}: {fastest}, {shift}"
            );
        }
    }
}

#[test]
fn stack_that_starts_inside_its_thickness_gains_no_speed_once_the_pushes_are_subtracted() {
    let thick = |body: Body<f64>| body.solid().radius(0.01);
    let [(plain, _), (fastest, shift)] =
        [false, true].map(|subtracts| settle(5, thick, 0.0, subtracts));
    assert!(plain > 0.4 && fastest < 0.01, "{plain}, {fastest}");
    assert!(shift.distance(0.09 * DVec3::Z) < 0.005, "{shift}");
}

#[test]
fn crates_that_overlap_with_their_sides_flush_come_apart() {
    for (radius, offset) in [0.0, 0.02]
        .into_iter()
        .flat_map(|radius| [0.5, 0.8, 0.95].map(|offset| (radius, offset)))
    {
        let body = Sheet::cube()
            .rigid()
            .solid()
            .radius(radius)
            .inverse_mass(1.0);
        let (body, mut scene) = (
            body.inverse_inertia((6.0 * DMat3::IDENTITY).to_cols_array_2d()),
            Scene::new(),
        );
        let crates = [0.0, offset].map(|x| {
            scene
                .insert(body.clone().pose(x * DVec3::X, DQuat::IDENTITY))
                .unwrap()
        });
        (0..30).for_each(|_| drop(scene.resolve().unwrap()));
        let [first, second] = crates.map(|body| DVec3::from(scene.pose(body).unwrap().0));
        assert!(
            !scene.is_tangled().unwrap() && first.distance(second) < 1.2,
            "{radius}, {offset}: {first}, {second}"
        );
    }
}

#[test]
fn bead_that_slides_and_falls_in_the_floor_s_thickness_is_pushed_only_upwards() {
    let (start, mut scene) = ([dvec3(0.3, 0.1, 0.02), dvec3(0.3, 0.9, 0.5)], Scene::new());
    scene.insert(Sheet::floor().fixed()).unwrap();
    let body = scene
        .insert(Body::deformable(&start, &[]).unwrap().radius(0.1))
        .unwrap();
    scene
        .set_target(body, &moved(&start, dvec3(0.05, 0.0, -1.0)))
        .unwrap();
    let report = scene.resolve().unwrap();
    // The other bead has landed, which is no push.
    let [push] = report.pushes() else {
        panic!("{:?}", report.pushes())
    };
    assert_eq!(
        (push.body(), push.vertex(), push.turn()),
        (body, 0, [0.0; 3])
    );
    assert!(DVec3::from(push.displacement()).distance(0.008 * DVec3::Z) < 1e-12);
    assert!(positions(&scene, body)[0].distance(dvec3(0.35, 0.1, 0.028)) < 1e-12);
}

#[test]
fn particles_in_one_place_part_and_keep_their_way_if_they_are_parting_already() {
    for radius in [0.0, 0.1] {
        let mut scene = Scene::new();
        let body = scene
            .insert(
                Sheet::particles(&[DVec3::ONE; 2])
                    .deformable()
                    .radius(radius),
            )
            .unwrap();
        for direction in [DVec3::X, DVec3::NEG_X] {
            let (mut scene, targets) = (
                scene.clone(),
                [DVec3::ONE + direction, DVec3::ONE - direction],
            );
            scene.set_target(body, &targets).unwrap();
            scene.resolve().unwrap();
            assert_eq!(positions(&scene, body), targets);
        }
        scene.resolve().unwrap();
        assert!(!scene.is_tangled().unwrap());
        (0..100).for_each(|_| assert_eq!(scene.resolve().unwrap().let_go(), []));
        let ends = positions(&scene, body);
        assert!((ends[0].distance(ends[1]) - 2.0 * radius).abs() < 1e-4);
    }
}

#[test]
fn rope_with_a_segment_of_no_length_lets_go_exactly_when_it_is_tangled() {
    for (repeated, radius) in (0..4).flat_map(|repeated| [(repeated, 0.0), (repeated, 0.01)]) {
        let place = |vertex: u32| f64::from(vertex - u32::from(vertex > repeated)) * DVec3::X;
        let rope = Body::deformable(&Vec::from_iter((0..5).map(place)), &[]).unwrap();
        let mut scene = Scene::new();
        let body = scene.insert(rope.edges(&chain(5)).radius(radius)).unwrap();
        for step in 0..3 {
            let is_tangled = scene.is_tangled().unwrap();
            // In the middle, the segments on its two sides touch, until they have been pushed apart.
            assert_eq!(is_tangled, step == 0 && (1..3).contains(&repeated));
            scene
                .set_target(body, &moved(&positions(&scene, body), DVec3::NEG_Z))
                .unwrap();
            assert_eq!(!scene.resolve().unwrap().let_go().is_empty(), is_tangled);
        }
    }
}
