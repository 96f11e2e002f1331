//! Rigid bodies and half-spaces in a response.

use allocation_counter::measure;
use ccd::scene::{Body, BodyHandle, Report, Scene};
use glam::{DMat3, DQuat, DVec3, dvec3};

use crate::flight::Flight;
use crate::shapes::{Sheet, moved, positions};

const DT: f64 = 1.0 / 60.0;

fn ground() -> Body<f64> {
    Body::half_space(DVec3::ZERO, DVec3::Z).unwrap()
}

/// A unit cube of mass 1, and its velocities.
struct Die {
    body: BodyHandle,
    velocity: DVec3,
    spin: DVec3,
}

impl Die {
    fn new(scene: &mut Scene<f64>, centre: DVec3, turn: DVec3, radius: f64, friction: f64) -> Self {
        let body = Sheet::cube()
            .rigid()
            .pose(centre, DQuat::from_scaled_axis(turn))
            .radius(radius)
            .friction(friction);
        let body = body
            .inverse_mass(1.0)
            .inverse_inertia((6.0 * DMat3::IDENTITY).to_cols_array_2d());
        Self {
            body: scene.insert(body).unwrap(),
            velocity: DVec3::ZERO,
            spin: DVec3::ZERO,
        }
    }

    fn pose(&self, scene: &Scene<f64>) -> (DVec3, DQuat) {
        let (centre, rotation) = scene.pose(self.body).unwrap();
        (centre.into(), DQuat::from_array(rotation).normalize())
    }
}

fn step(scene: &mut Scene<f64>, dice: &mut [Die], gravity: f64) -> Report {
    let before = Vec::from_iter(dice.iter().map(|die| die.pose(scene)));
    for (die, (centre, rotation)) in dice.iter().zip(&before) {
        let target = centre + (die.velocity - DVec3::Z * gravity * DT) * DT;
        scene
            .set_target_pose(
                die.body,
                target,
                DQuat::from_scaled_axis(die.spin * DT) * *rotation,
            )
            .unwrap();
    }
    let report = scene.resolve().unwrap();
    for (die, (centre, rotation)) in dice.iter_mut().zip(before) {
        let now = die.pose(scene);
        (die.velocity, die.spin) = (
            (now.0 - centre) / DT,
            (now.1 * rotation.inverse()).to_scaled_axis() / DT,
        );
    }
    report
}

#[test]
fn tumbling_die_comes_to_rest_on_a_face() {
    for (floor, radius) in [
        (ground(), 0.01),
        (Sheet::new(8, 40.0, dvec3(-20.3, -20.1, 0.0)).fixed(), 0.01),
        (ground(), 0.0),
    ] {
        let mut scene = Scene::new();
        scene.insert(floor).unwrap();
        let mut die = [Die::new(
            &mut scene,
            2.0 * DVec3::Z,
            dvec3(0.4, 0.7, 0.1),
            radius,
            0.5,
        )];
        (die[0].velocity, die[0].spin) = (dvec3(1.0, 0.0, -20.0), dvec3(3.0, 9.0, 2.0));
        for _ in 0..240 {
            assert_eq!(step(&mut scene, &mut die, 9.81).let_go(), []);
        }
        let (centre, _) = die[0].pose(&scene);
        assert!(
            (centre.z - 0.5 - radius).abs() < 0.002,
            "{radius}: {centre}"
        );
        assert!(
            die[0].velocity.length() + die[0].spin.length() < 0.01,
            "{radius}"
        );
    }
}

#[test]
fn stack_of_dice_stands() {
    let mut scene = Scene::new();
    scene.insert(ground()).unwrap();
    let place = |level: f64| dvec3(0.05 * level, 0.0, 0.52 + 1.03 * level);
    let mut dice = [0.0, 1.0, 2.0, 3.0]
        .map(|level| Die::new(&mut scene, place(level), 0.3 * level * DVec3::Z, 0.005, 0.5));
    for _ in 0..120 {
        assert_eq!(step(&mut scene, &mut dice, 9.81).let_go(), []);
    }
    let (top, _) = dice[3].pose(&scene);
    assert!(top.distance(dvec3(0.15, 0.0, 3.535)) < 0.005, "{top}");
}

#[test]
fn dice_that_meet_off_centre_turn_and_keep_their_momentum() {
    let mut scene = Scene::new();
    let mut dice = [dvec3(-2.0, 0.0, 0.0), dvec3(0.0, 0.8, 0.1)]
        .map(|centre| Die::new(&mut scene, centre, DVec3::ZERO, 0.001, 0.0));
    dice[0].velocity = 6.0 * DVec3::X;
    for _ in 0..20 {
        assert_eq!(step(&mut scene, &mut dice, 0.0).let_go(), []);
    }
    assert!((dice[0].velocity + dice[1].velocity).distance(6.0 * DVec3::X) < 1e-9);
    let angular: DVec3 = dice
        .iter()
        .map(|die| die.pose(&scene).0.cross(die.velocity) + die.spin / 6.0)
        .sum();
    assert!(
        dice[1].spin.z > 1.0 && angular.length() < 0.1,
        "{}, {angular}",
        dice[1].spin
    );
}

#[test]
fn dice_in_a_rigid_zone_keep_turning_and_keep_their_angular_momentum() {
    // A row of heavy and light dice, which no solve settles, turns as a whole while it is squeezed together.
    let (mut scene, spin) = (Scene::new(), 6.0 * DVec3::Z);
    let mut dice = Vec::from_iter((-4..=4).map(|place| {
        let centre = 1.01 * f64::from(place) * DVec3::X;
        let weight = if place % 2 == 0 { 1.0 } else { 1e6 };
        let body = Sheet::cube()
            .rigid()
            .pose(centre, DQuat::IDENTITY)
            .inverse_mass(weight);
        let body = body.inverse_inertia((6.0 * weight * DMat3::IDENTITY).to_cols_array_2d());
        Die {
            body: scene.insert(body).unwrap(),
            velocity: spin.cross(centre) - 3.0 * centre,
            spin,
        }
    }));
    let momentum = |dice: &[Die]| -> f64 {
        let heavy = (-4..=4).zip(dice).step_by(2);
        heavy
            .map(|(place, die)| 1.01 * f64::from(place) * die.velocity.y + die.spin.z / 6.0)
            .sum()
    };
    let before = momentum(&dice);
    let report = step(&mut scene, &mut dice, 0.0);
    assert!(report.stats().rigid_zones > 0 && report.let_go().is_empty());
    for die in &dice {
        assert!(die.spin.distance(spin) < 1.0, "{}", die.spin);
    }
    assert!((momentum(&dice) / before - 1.0).abs() < 0.01);
}

#[test]
fn scripted_blade_reaches_its_pose_and_sweeps_beads_ahead_of_it() {
    for (angle, radius) in [(0.3, 0.01), (0.8, 0.01), (0.8, 0.0), (1.5, 0.01)] {
        let mut scene = Scene::new();
        let blade = Sheet::new(1, 2.0, dvec3(0.0, -1.0, 0.0)).mapped(|p| dvec3(p.x, 0.0, p.y));
        let blade = scene.insert(blade.rigid()).unwrap();
        let beads = [0.2, 0.5, 0.8]
            .map(|share| DQuat::from_rotation_z(share * angle) * dvec3(1.0, 0.0, share / 2.0));
        let beads = scene
            .insert(Sheet::particles(&beads).deformable().radius(radius))
            .unwrap();
        let turn = DQuat::from_rotation_z(angle);
        scene.set_target_pose(blade, DVec3::ZERO, turn).unwrap();
        assert_eq!(scene.impacts().unwrap().len(), 3);
        assert_eq!(scene.resolve().unwrap().let_go(), [], "{angle}, {radius}");
        assert_eq!(scene.pose(blade).unwrap().1, turn.to_array());
        for bead in positions(&scene, beads)
            .into_iter()
            .map(|bead| turn.inverse() * bead)
        {
            assert!(
                bead.y > 0.0 && bead.length() < 2.5,
                "{angle}, {radius}: {bead}"
            );
        }
    }
}

#[test]
fn die_is_caught_by_a_pinned_cloth() {
    let (cloth, mut scene) = (Sheet::new(10, 3.0, dvec3(-1.5, -1.5, 0.0)), Scene::new());
    let is_inner = |point: &DVec3| point.abs().max_element() < 1.49;
    let weights = Vec::from_iter(cloth.points.iter().map(|point| f64::from(is_inner(point))));
    let body = scene
        .insert(cloth.deformable().radius(0.01).inverse_masses(&weights))
        .unwrap();
    let mut die = [Die::new(
        &mut scene,
        DVec3::Z,
        dvec3(0.2, 0.3, 0.0),
        0.0,
        0.5,
    )];
    die[0].velocity.z = -100.0;
    assert_eq!(step(&mut scene, &mut die, 0.0).let_go(), []);
    let given: f64 = positions(&scene, body)
        .iter()
        .map(|point| point.z / DT)
        .sum();
    assert!(
        given < -10.0 && (given + die[0].velocity.z + 100.0).abs() < 1e-6,
        "{given}"
    );
}

#[test]
fn cloth_lands_on_a_half_space_slides_and_comes_out_of_it() {
    for height in [0.3, 0.0, -0.05] {
        let (cloth, mut scene) = (Sheet::cloth(height), Scene::new());
        let body = scene.insert(cloth.deformable().radius(0.003)).unwrap();
        scene.insert(ground()).unwrap();
        let mut flight = Flight::new(&cloth, DVec3::X);
        for _ in 0..120 {
            flight.step(DT, |_, targets| {
                scene.set_target(body, targets).unwrap();
                scene.resolve().unwrap();
                positions(&scene, body)
            });
        }
        for (end, expected) in flight
            .points
            .iter()
            .zip(moved(&cloth.points, dvec3(2.0, 0.0, 0.003 - height)))
        {
            assert!(end.distance(expected) < 3e-4, "{height}: {end}");
        }
    }
}

#[test]
fn die_authored_inside_the_ground_comes_out() {
    for floor in [ground(), Sheet::floor().fixed()] {
        let mut scene = Scene::new();
        scene.insert(floor).unwrap();
        let mut die = [Die::new(
            &mut scene,
            0.49 * DVec3::Z,
            0.2 * DVec3::Z,
            0.002,
            0.5,
        )];
        for _ in 0..60 {
            step(&mut scene, &mut die, 9.81);
        }
        assert!(!scene.is_tangled().unwrap());
        assert!(
            (die[0].pose(&scene).0.z - 0.502).abs() < 0.001,
            "{:?}",
            die[0].pose(&scene)
        );
    }
}

#[test]
fn instances_share_one_tree_and_a_step_does_not_read_it_all() {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    pool.install(|| {
        let (plate, mut scene) = (
            Sheet::new(100, 1.0, DVec3::ZERO).rigid().inverse_mass(1.0),
            Scene::new(),
        );
        scene.insert(plate.clone()).unwrap();
        let cost = measure(|| {
            let body = scene
                .insert(
                    plate
                        .clone()
                        .pose(dvec3(0.995, 0.995, 0.1), DQuat::IDENTITY),
                )
                .unwrap();
            scene
                .set_target_pose(
                    body,
                    dvec3(0.995, 0.995, -0.1),
                    DQuat::from_rotation_z(0.01),
                )
                .unwrap();
            assert!(!scene.resolve().unwrap().impulses().is_empty());
        });
        // That is less than a single `f64` for each of the plate's vertices.
        assert!(cost.bytes_max < 80_000, "{cost:?}");
    });
}

#[test]
fn calls_and_settings_that_do_not_suit_a_body_are_refused() {
    let (cube, mut scene) = (Sheet::cube(), Scene::new());
    let [rigid, plain, ground] =
        [cube.rigid(), cube.deformable(), ground()].map(|body| scene.insert(body).unwrap());
    let errors = [
        ("is rigid", scene.set_target(rigid, &cube.points).err()),
        ("is rigid", scene.teleport(rigid, &cube.points).err()),
        (
            "is a half-space",
            scene.teleport(ground, &[DVec3::ZERO]).err(),
        ),
        (
            "not rigid",
            scene
                .set_target_pose(plain, DVec3::ZERO, DQuat::IDENTITY)
                .err(),
        ),
        (
            "quaternion",
            scene.teleport_pose(rigid, DVec3::ZERO, [0.0; 4]).err(),
        ),
        (
            "`inverse_masses`",
            scene.set_inverse_masses(rigid, &[1.0; 8]).err(),
        ),
        (
            "`pose`",
            scene
                .insert(cube.fixed().pose(DVec3::ZERO, DQuat::IDENTITY))
                .err(),
        ),
        (
            "`self_collision`",
            scene.insert(cube.rigid().self_collision(true)).err(),
        ),
        (
            "inverse inertia",
            scene
                .insert(cube.rigid().inverse_inertia([[-1.0; 3]; 3]))
                .err(),
        ),
    ];
    for (cause, error) in errors {
        assert!(
            error
                .as_ref()
                .is_some_and(|error| error.to_string().contains(cause)),
            "{cause}: {error:?}"
        );
    }
    assert_eq!(scene.pose(rigid), Ok(([0.0; 3], [0.0, 0.0, 0.0, 1.0])));
}

#[test]
fn only_an_inertia_that_a_body_can_have_is_accepted() {
    let insert = |tensor: DMat3| {
        let body = Sheet::cube()
            .rigid()
            .inverse_inertia(tensor.to_cols_array_2d());
        Scene::new().insert(body).map_err(|error| error.to_string())
    };
    let skew = DMat3::from_cols(dvec3(1.0, 0.5, 0.0), DVec3::Y, DVec3::Z);
    let indefinite = DMat3::from_cols(dvec3(1.0, 5.0, 0.0), dvec3(5.0, 1.0, 0.0), DVec3::Z);
    // This body turns about one slanted axis only, so rounding decides two eigenvalues' signs.
    let turn = glam::Mat3::from_axis_angle(glam::vec3(0.6, 0.0, 0.8), 1.0);
    let hinged = (turn * glam::Mat3::from_diagonal(glam::Vec3::X) * turn.transpose()).as_dmat3();
    for scale in [1e-200, 1.0, 1e200] {
        assert!(insert(scale * skew).unwrap_err().contains("transpose"));
        assert!(
            insert(scale * indefinite)
                .unwrap_err()
                .contains("eigenvalue")
        );
        insert(scale * hinged).unwrap();
    }
}

/// Big integers allocate, and nothing else in a warm step does so often.
fn allocations(work: impl FnOnce() + Send) -> u64 {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    pool.unwrap().install(|| measure(work).count_total)
}

#[test]
fn dice_that_are_stacked_inside_their_gap_part_without_big_integers() {
    let (mut scene, start) = (Scene::new(), 1e-6);
    scene.insert(ground()).unwrap();
    let place = |level: f64| (0.5 + start + (1.0 + start) * level) * DVec3::Z;
    let mut dice =
        [0.0, 1.0].map(|level| Die::new(&mut scene, place(level), DVec3::ZERO, 0.01, 0.5));
    let count = allocations(|| {
        for _ in 0..60 {
            let report = step(&mut scene, &mut dice, 9.81);
            assert!(report.let_go().is_empty() && report.stats().rigid_zones == 0);
        }
    });
    assert!(count < 5000, "{count}");
    let top = dice[1].pose(&scene).0;
    assert!(top.distance(1.53 * DVec3::Z) < 0.003, "{top}");
}

#[test]
fn cloth_under_a_turning_cube_keeps_nearly_all_its_distance_without_big_integers() {
    let (mut scene, radius) = (Scene::new(), 0.02);
    scene.insert(ground()).unwrap();
    let cloth = Sheet::new(7, 0.7, dvec3(-0.34, -0.33, 0.015));
    let body = scene
        .insert(cloth.deformable().radius(radius).friction(0.3))
        .unwrap();
    let centre = 0.53 * DVec3::Z;
    let cube = scene
        .insert(
            Sheet::cube()
                .rigid()
                .pose(centre, DQuat::IDENTITY)
                .radius(radius),
        )
        .unwrap();
    // There is room for neither thickness.
    let room = |point: &DVec3| [point.z.min(0.01), (0.03 - point.z).min(0.02)];
    let count = allocations(|| {
        for turns in 1..10 {
            let before = positions(&scene, body);
            scene
                .set_target_pose(
                    cube,
                    centre,
                    DQuat::from_rotation_z(0.01 * f64::from(turns)),
                )
                .unwrap();
            scene
                .set_target(body, &moved(&before, -0.003 * DVec3::Z))
                .unwrap();
            assert_eq!(scene.resolve().unwrap().let_go(), []);
            for (before, after) in before
                .iter()
                .map(room)
                .zip(positions(&scene, body).iter().map(room))
            {
                assert!(
                    (0..2).all(|side| after[side] > 0.937 * before[side]),
                    "{before:?} to {after:?}"
                );
            }
        }
    });
    assert!(count < 5000, "{count}");
}
