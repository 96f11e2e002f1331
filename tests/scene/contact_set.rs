//! A contact set, behind the simplest of solvers.

use crate::shapes::{Sheet, moved};
use ccd::Error;
use ccd::scene::{Body, BodyHandle, ContactSet, ResolveOptions, Scene};
use glam::{DQuat, DVec3, dvec3};

const DT: f64 = 1.0 / 60.0;

/// Vertices that nothing holds together.
#[derive(Default)]
pub struct Engine {
    pub scene: Scene<f64>,
    pub contacts: ContactSet,
    pub positions: Vec<DVec3>,
    velocities: Vec<DVec3>,
}

impl Engine {
    pub fn add(&mut self, body: Body<f64>, points: &[DVec3], velocity: DVec3) -> BodyHandle {
        let body = self.scene.insert(body).unwrap();
        self.contacts.place(body, self.positions.len());
        self.positions.extend(points);
        self.velocities.resize(self.positions.len(), velocity);
        body
    }

    /// Finds the contacts on the way to some targets, and gives them after one projection.
    pub fn projected(&mut self, mut targets: Vec<DVec3>) -> Vec<DVec3> {
        self.contacts
            .set_targets(&mut self.scene, &targets)
            .unwrap();
        self.contacts.update(&mut self.scene).unwrap();
        self.contacts
            .project(&mut targets, &self.positions, 1.0)
            .unwrap();
        targets
    }

    /// Returns how many vertices the guard has had to correct.
    fn step(&mut self) -> usize {
        let fall = |(x, v): (&DVec3, &DVec3)| x + (v - 9.81 * DT * DVec3::Z) * DT;
        let mut ends = self.projected(
            self.positions
                .iter()
                .zip(&self.velocities)
                .map(fall)
                .collect(),
        );
        let report = self
            .contacts
            .resolve(&mut self.scene, &mut ends, ResolveOptions::new());
        assert!(report.unwrap().let_go().is_empty());
        self.velocities = Vec::from_iter(
            ends.iter()
                .zip(&self.positions)
                .map(|(end, x)| (end - x) / DT),
        );
        self.positions = ends;
        self.contacts.corrections::<f64, DVec3>().count()
    }
}

fn floors() -> [Body<f64>; 4] {
    let floor = Sheet::floor();
    let half_space = Body::half_space(DVec3::ZERO, DVec3::Z).unwrap();
    [floor.fixed(), floor.scripted(), floor.rigid(), half_space]
}

#[test]
fn cloth_slides_as_far_as_friction_says_on_every_kind_of_floor() {
    for floor in floors() {
        let (mut engine, cloth) = (Engine::default(), Sheet::cloth(0.01));
        engine.scene.insert(floor.friction(0.25)).unwrap();
        engine.add(
            cloth.deformable().radius(0.01).friction(0.25),
            &cloth.points,
            2.0 * DVec3::X,
        );
        assert_eq!((0..80).map(|_| engine.step()).sum::<usize>(), 0);
        for (end, start) in engine.positions.iter().zip(&cloth.points) {
            // v² / 2μg, less half a step's way.
            let slide = 4.0 / (2.0 * 0.25 * 9.81) - DT;
            assert!(end.distance(start + slide * DVec3::X) < 2e-3, "{end}");
        }
    }
}

#[test]
fn each_vertex_of_a_level_cloth_has_an_exact_contact_with_a_half_space() {
    let (mut scene, cloth, [.., half_space]) = (Scene::new(), Sheet::cloth(0.01), floors());
    scene.insert(half_space).unwrap();
    scene.insert(cloth.deformable()).unwrap();
    assert_eq!(scene.contacts(0.02).unwrap().len(), cloth.points.len());
}

#[test]
fn a_rigid_body_that_is_not_in_the_array_carries_what_lies_on_it() {
    let (mut engine, bead) = (Engine::default(), [dvec3(0.3, 0.2, 0.1)]);
    let tray = engine
        .scene
        .insert(Sheet::floor().rigid().friction(1.0))
        .unwrap();
    let velocity = dvec3(0.5, 0.0, 0.25);
    engine.add(
        Sheet::particles(&bead)
            .deformable()
            .radius(0.1)
            .friction(1.0),
        &bead,
        velocity,
    );
    for step in 1..=60 {
        let centre = velocity * DT * f64::from(step);
        engine
            .scene
            .set_target_pose(tray, centre, DQuat::IDENTITY)
            .unwrap();
        assert_eq!(engine.step(), 0);
    }
    assert!(engine.positions[0].distance(bead[0] + velocity) < 1e-6);
}

#[test]
fn a_push_is_shared_by_inverse_mass() {
    let (mut engine, points) = (Engine::default(), [DVec3::ZERO, DVec3::X]);
    let beads = Sheet::particles(&points).deformable().radius(0.25);
    engine.add(beads.inverse_masses(&[1.0, 3.0]), &points, DVec3::ZERO);
    let ends = engine.projected(vec![0.9 * DVec3::X, DVec3::X]);
    assert!(
        (ends[0].x - 0.8).abs() < 1e-6 && (ends[1].x - 1.3).abs() < 1e-6,
        "{ends:?}"
    );

    let [row] = engine.contacts.rows() else {
        panic!("there is one contact")
    };
    let terms = row.indices().into_iter().zip(row.weights());
    let between: DVec3 = terms.map(|(index, weight)| weight * ends[index]).sum();
    assert!((between.dot(row.normal().into()) - row.least(1.0)).abs() < 1e-12);
}

#[test]
fn a_pair_has_the_larger_margin_of_its_bodies() {
    let (mut engine, layers) = (
        Engine::default(),
        Sheet::cloth(0.05).joined(&Sheet::cloth(0.1)),
    );
    let floor = engine.scene.insert(Sheet::floor().fixed()).unwrap();
    let cloth = engine.add(
        layers.deformable().radius(0.001),
        &layers.points,
        DVec3::ZERO,
    );
    let mut counts = |body, margin: f64| {
        engine.contacts.set_margin(body, margin).unwrap();
        engine.contacts.update(&mut engine.scene).unwrap();
        let rows = engine.contacts.rows().iter();
        let on_floor = rows
            .clone()
            .filter(|row| row.pair().bodies().contains(&floor))
            .count();
        [on_floor > 0, rows.len() > on_floor]
    };
    assert_eq!(counts(floor, 0.04), [false, false]);
    assert_eq!(counts(floor, 0.06), [true, false]);
    assert_eq!(counts(floor, 0.0), [false, false]);
    assert_eq!(counts(cloth, 0.06), [true, true]);
}

#[test]
fn a_second_look_finds_the_sheet_that_the_floor_has_stopped() {
    let mut engine = Engine::default();
    let lower = Sheet::cloth(0.02);
    let upper = Sheet::cloth(0.05).mapped(|point| point * dvec3(0.5, 0.5, 1.0));
    engine.scene.insert(Sheet::floor().fixed()).unwrap();
    for sheet in [&lower, &upper] {
        engine.add(sheet.deformable().radius(0.005), &sheet.points, DVec3::ZERO);
    }
    // They fall together, so at first neither is in the other's way.
    let solved = engine.projected(moved(&engine.positions, -0.1 * DVec3::Z));
    let first = engine.contacts.rows().len();
    assert_eq!(engine.contacts.extend(&mut engine.scene, &solved), Ok(true));
    assert!(engine.contacts.rows().len() > first);
    assert_eq!(
        engine.contacts.extend(&mut engine.scene, &solved),
        Ok(false)
    );
}

#[test]
fn what_is_let_go_gets_no_row() {
    let mut engine = Engine::default();
    let crossing = Sheet::cloth(0.0).mapped(|point| dvec3(point.x, 0.13, point.y + 0.1));
    engine.scene.insert(Sheet::floor().fixed()).unwrap();
    engine.add(
        crossing.deformable().radius(0.05),
        &crossing.points,
        DVec3::ZERO,
    );
    engine.contacts.update(&mut engine.scene).unwrap();
    let scene = &mut engine.scene;
    let contacts = scene.contacts(0.05).unwrap();
    assert!(
        contacts
            .iter()
            .any(|contact| scene.is_let_go(contact.pair()).unwrap())
    );
    assert!(
        engine
            .contacts
            .rows()
            .iter()
            .all(|row| !scene.is_let_go(row.pair()).unwrap())
    );
}

/// Two crumpled sheets that fall on a ball.
fn pile() -> Engine {
    let mut engine = Engine::default();
    engine
        .scene
        .insert(Sheet::ball(DVec3::ZERO, 0.3).fixed().solid())
        .unwrap();
    for (height, angle) in [(0.33, 0.1), (0.37, 0.5)] {
        let wave = |point: DVec3| {
            point + 0.01 * (17.0 * point.x).sin() * (13.0 * point.y).cos() * DVec3::Z
        };
        let sheet = Sheet::new(40, 1.0, dvec3(-0.5, -0.5, height));
        let sheet = sheet.mapped(|point| DQuat::from_rotation_z(angle) * wave(point));
        let body = sheet.deformable().radius(0.003).friction(0.3);
        engine.add(body, &sheet.points, -3.0 * height * DVec3::Z);
    }
    engine
}

#[test]
fn the_rows_are_nearly_those_of_the_exact_contacts() {
    let mut engine = pile();
    // Where nothing moves, both take their normals at the same time.
    for body in Vec::from_iter(engine.scene.bodies()) {
        engine.contacts.set_margin(body, 0.04).unwrap();
    }
    engine.contacts.update(&mut engine.scene).unwrap();
    let (exact, rows) = (engine.scene.contacts(0.04).unwrap(), engine.contacts.rows());
    let has_row = |contact: &&ccd::scene::ContactPoint| {
        let agrees = |normal: [f64; 3]| DVec3::from(normal).dot(contact.normal().into()) > 0.99;
        rows.iter()
            .any(|row| row.pair() == contact.pair() && agrees(row.normal()))
    };
    let shared = exact.iter().filter(has_row).count();
    let counts = [shared, exact.len(), rows.len()];
    assert!(
        shared > 1000 && 100 * shared > 95 * exact.len().max(rows.len()),
        "{counts:?}"
    );
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    let [one, three] = [1, 3].map(|count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build();
        pool.unwrap().install(|| {
            let mut engine = pile();
            for _ in 0..4 {
                engine.step();
            }
            (engine.positions, engine.contacts.rows().to_vec())
        })
    });
    assert!(one == three && one.1.len() > 100);
}

#[test]
fn a_removed_body_needs_no_call_and_its_successor_a_place() {
    let (mut engine, cloth) = (Engine::default(), Sheet::cloth(0.5));
    let first = engine.add(cloth.deformable(), &cloth.points, DVec3::ZERO);
    engine.scene.remove(first).unwrap();
    engine
        .contacts
        .set_targets::<f64, DVec3>(&mut engine.scene, &[])
        .unwrap();
    engine.scene.insert(cloth.deformable()).unwrap();
    let error = engine.contacts.update(&mut engine.scene).unwrap_err();
    assert!(error.to_string().contains("ContactSet::place"), "{error}");
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    let (mut engine, cloth) = (Engine::default(), Sheet::cloth(0.005));
    let floor = engine.scene.insert(Sheet::floor().rigid()).unwrap();
    let lower = engine.add(cloth.deformable().radius(0.01), &cloth.points, DVec3::ZERO);
    let above = Sheet::cloth(1.0);
    let upper = engine.add(above.deformable(), &above.points, DVec3::ZERO);
    let Engine {
        scene,
        contacts,
        positions,
        ..
    } = &mut engine;
    contacts.update(scene).unwrap();
    let impacts = scene.impacts();

    let mut targets = moved(positions, -DVec3::Z);
    let is_short = |result| matches!(result, Err(Error::ArrayTooShort { .. }));
    assert!(is_short(contacts.set_targets(scene, &targets[1..])));
    assert!(is_short(contacts.project(
        &mut targets[1..],
        positions,
        1.0
    )));
    assert!(is_short(contacts.project(
        &mut targets,
        &positions[1..],
        1.0
    )));
    targets[60].y = f64::NAN;
    let error = contacts
        .resolve(scene, &mut targets, ResolveOptions::new())
        .unwrap_err();
    assert!(
        matches!(error, Error::NonFinitePoint { point: 60, .. }),
        "{error}"
    );
    assert_eq!(scene.impacts(), impacts);

    let names = |result: Result<(), Error>, word| {
        assert!(result.unwrap_err().to_string().contains(word), "{word}")
    };
    names(
        contacts.project(&mut targets, positions, 1.5),
        "share_of_step",
    );
    names(contacts.set_margin(lower, -1.0), "margin");
    for (body, first, word) in [
        (upper, 3, "another body"),
        (upper, usize::MAX, "beyond"),
        (floor, 500, "rigid"),
    ] {
        let mut misplaced = contacts.clone();
        misplaced.place(body, first);
        names(misplaced.update(scene), word);
    }
    assert!(contacts.update(&mut Scene::<f64>::new()).is_err());
}
