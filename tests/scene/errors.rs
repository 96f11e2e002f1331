//! Each error names its cause, and leaves things as they were.

use crate::shapes::{Sheet, chain, moved};
use ccd::Error;
use ccd::mesh::{Mesh, Options};
use ccd::scene::{Body, BodyHandle, Groups, Scene, StepOptions};
use glam::DVec3;
use std::fmt::Debug;
use std::hash::BuildHasher;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A cloth of 49 vertices that falls through a floor, with kept candidates.
fn falling() -> (Scene<f64>, [BodyHandle; 2]) {
    let (mut scene, cloth) = (Scene::new(), Sheet::cloth(1.0));
    let bodies = [Sheet::floor().fixed(), cloth.deformable().radius(0.01)];
    let bodies = bodies.map(|body| scene.insert(body).unwrap());
    scene
        .set_target(bodies[1], &moved(&cloth.points, -2.0 * DVec3::Z))
        .unwrap();
    scene.keep_candidates(0.01, 0.001).unwrap();
    (scene, bodies)
}

/// All that a caller can see of a scene, now and after two more changes.
fn state(scene: &Scene<f64>) -> String {
    let mut scene = scene.clone();
    scene.set_result_limit(None);
    let answers = (
        scene.impacts(),
        scene.contacts(0.01),
        scene.candidate_builds(),
    );
    let is_resolved = scene.resolve().is_ok();
    let next = scene.insert(Sheet::floor().fixed());
    let positions = Vec::from_iter(scene.bodies().map(|body| scene.positions(body)));
    format!("{:?}", (answers, is_resolved, next, positions))
}

#[track_caller]
fn assert_refused<R: Debug>(
    scene: &mut Scene<f64>,
    cause: &str,
    call: impl FnOnce(&mut Scene<f64>) -> Result<R, Error>,
) {
    let before = state(scene);
    let message = call(scene).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
    assert!(state(scene) == before, "the scene changed");
}

#[test]
fn a_stale_handle_is_refused_even_when_its_index_is_taken_again() {
    let (scene, [_, stale]) = &mut falling();
    let (stale, cloth) = (*stale, Sheet::cloth(1.0));
    let pair = scene.first_impact().unwrap().unwrap().pair();
    scene.remove(stale).unwrap();
    for _ in 0..2 {
        let cause = "body 1 is not in the scene";
        assert!(!scene.contains(stale));
        assert_refused(scene, cause, |s| s.remove(stale));
        assert_refused(scene, cause, |s| s.replace(stale, cloth.deformable()));
        assert_refused(scene, cause, |s| s.teleport(stale, &cloth.points));
        assert_refused(scene, cause, |s| s.set_target(stale, &cloth.points));
        assert_refused(scene, cause, |s| s.set_groups(stale, Groups::new(0, 0)));
        assert_refused(scene, cause, |s| s.set_inverse_masses(stale, &[0.0; 49]));
        assert_refused(scene, cause, |s| s.positions(stale).map(drop));
        assert_refused(scene, cause, |s| s.triangles(stale).map(drop));
        assert_refused(scene, cause, |s| s.contact(pair, 0.5));
        scene.insert(cloth.fixed()).unwrap();
    }
    assert!(scene.bodies().any(|body| body.index() == stale.index()));
}

#[test]
fn bad_positions_and_numbers_are_refused() {
    let (mut scene, [floor, cloth]) = falling();
    let (scene, mut points) = (&mut scene, Sheet::cloth(5.0).points);
    let pair = scene.first_impact().unwrap().unwrap().pair();
    assert_refused(scene, "target has 3 entries", |s| {
        s.set_target(cloth, &points[..3])
    });
    assert_refused(scene, "positions has 3 entries", |s| {
        s.teleport(cloth, &points[..3])
    });
    points[48].y = f64::NAN;
    assert_refused(scene, "point 48", |s| s.set_target(cloth, &points));
    assert_refused(scene, "point 48", |s| s.teleport(cloth, &points));
    assert_refused(scene, "body 0 is fixed", |s| {
        s.set_target(floor, &points[..25])
    });
    assert_refused(scene, "inverse mass has 1", |s| {
        s.set_inverse_masses(cloth, &[0.0])
    });
    assert_refused(scene, "not deformable", |s| {
        s.set_inverse_masses(floor, &[1.0; 25])
    });
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        assert_refused(scene, "inverse mass is", |s| {
            s.set_inverse_masses(cloth, &[bad; 49])
        });
        assert_refused(scene, "margin is", |s| s.contacts(bad));
        assert_refused(scene, "margin is", |s| s.close_pairs(bad));
        assert_refused(scene, "margin is", |s| s.close_pairs_at_targets(bad));
        assert_refused(scene, "margin is", |s| s.keep_candidates(bad, 0.0));
        assert_refused(scene, "slack is", |s| s.keep_candidates(0.0, bad));
        let options = ccd::scene::StepOptions::new();
        assert_refused(scene, "fraction is", |s| {
            s.safe_step(options.step_fraction(bad))
        });
        assert_refused(scene, "approach is", |s| {
            s.local_step(options.approach(bad))
        });
        assert_refused(scene, "t is", |s| s.contact(pair, bad));
    }
}

#[test]
fn a_bad_setting_is_refused_by_insert_and_by_replace() {
    let (mut scene, [_, cloth]) = falling();
    let body = || Sheet::cloth(3.0).deformable();
    let thread = Body::deformable(&[DVec3::Z; 4100], &[])
        .unwrap()
        .edges(&chain(4100));
    let cases = [
        ("radius is -1.0", body().radius(-1.0)),
        ("radius is NaN", body().radii(&[f64::NAN; 49])),
        ("radii has 2 entries", body().radii(&[0.1; 2])),
        ("friction is inf", body().friction(f64::INFINITY)),
        ("friction has 1", body().friction_per_vertex(&[0.1])),
        ("inverse mass is -2.0", body().inverse_mass(-2.0)),
        ("inverse mass has 0", body().inverse_masses::<f64>(&[])),
        ("not deformable", Sheet::floor().fixed().inverse_mass(1.0)),
        ("rest has 1", body().rest(&[DVec3::ZERO])),
        ("rest position", body().rest(&[DVec3::NAN; 49])),
        ("edge 1", body().edges(&[[0, 1], [2, 49]])),
        ("edge 0", body().edges(&[[2, 2]])),
        ("tetrahedron 0", body().tetrahedra(&[[0, 1, 2, 49]])),
        ("tetrahedron 0", body().tetrahedra(&[[0, 1, 2, 1]])),
        ("more than 4096 neighbours", thread.radius(1.0)),
    ];
    for (cause, body) in cases {
        assert_refused(&mut scene, cause, |s| s.insert(body.clone()));
        assert_refused(&mut scene, cause, |s| s.replace(cloth, body));
    }
}

#[test]
fn a_collapsing_body_stops_at_the_result_limit() {
    let (mut scene, [_, cloth]) = falling();
    scene.set_result_limit(Some(1000));
    let cause = "limit of 1000";
    assert_refused(&mut scene, cause, |s| s.keep_candidates(5.0, 0.0));
    scene.set_target(cloth, &[DVec3::Z; 49]).unwrap();
    assert_refused(&mut scene, cause, Scene::impacts);
    assert_refused(&mut scene, cause, |s| s.close_pairs_at_targets(0.0));
    scene.advance();
    assert_refused(&mut scene, cause, Scene::intersections);
    assert_refused(&mut scene, cause, |s| s.contacts(0.0));
    // These list nothing, however many candidates there are.
    assert_eq!(
        (scene.is_clear(), scene.is_tangled()),
        (Ok(false), Ok(true))
    );
    assert!(scene.first_impact().unwrap().is_some());
}

#[test]
fn as_many_results_as_the_limit_are_allowed() {
    let (mut scene, _) = falling();
    let impacts = scene.impacts().unwrap();
    scene.set_result_limit(Some(impacts.len()));
    assert_eq!(scene.impacts().as_ref(), Ok(&impacts));
    scene.set_result_limit(Some(impacts.len() - 1));
    assert_refused(&mut scene, "limit", Scene::impacts);
}

#[test]
fn a_mesh_refuses_bad_settings_and_keeps_its_old_ones() {
    let points = [DVec3::ZERO, DVec3::X];
    let mut mesh = Mesh::new(2, &[]).unwrap();
    mesh.set_radii(&[0.5, 0.5]).unwrap();
    let cases = [
        ("radii has 1", mesh.set_radii(&[0.0])),
        ("radius is -1.0", mesh.set_radii(&[0.0, -1.0])),
        ("groups has 3", mesh.set_groups(&[Groups::new(0, 0); 3])),
        ("rest has 1", mesh.set_neighbour_rule(&points[..1])),
        (
            "rest position",
            mesh.set_neighbour_rule(&[DVec3::ZERO, DVec3::NAN]),
        ),
        (
            "distance is",
            mesh.keep_candidates(&points, &points, -1.0, 0.0),
        ),
        (
            "margin is",
            mesh.contacts(&points, &points, f64::NAN, Options::new())
                .map(drop),
        ),
    ];
    for (cause, result) in cases {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(
        mesh.close_pairs(&points, 0.0, Options::new())
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn a_handle_from_another_scene_is_refused_though_it_compares_equal() {
    let ((mut scene, own), (mut other, foreign)) = (falling(), falling());
    let hasher = std::hash::RandomState::new();
    assert!(own == foreign && own.cmp(&foreign).is_eq());
    assert_eq!(hasher.hash_one(own), hasher.hash_one(foreign));
    assert_eq!(
        format!("{:?}", foreign[1]),
        "BodyHandle { index: 1, generation: 0 }"
    );

    let (scene, cause) = (&mut scene, "from another scene");
    let (pair, cloth) = (
        other.first_impact().unwrap().unwrap().pair(),
        Sheet::cloth(1.0),
    );
    assert!(!scene.contains(foreign[1]));
    assert_refused(scene, cause, |s| s.remove(foreign[1]));
    assert_refused(scene, cause, |s| s.replace(foreign[1], cloth.deformable()));
    assert_refused(scene, cause, |s| s.set_target(foreign[1], &cloth.points));
    assert_refused(scene, cause, |s| s.contact(pair, 0.5));
    assert_refused(scene, cause, |s| s.is_let_go(pair));

    // A clone that replays an insertion takes the handle that the original gave out for it.
    let mut clone = scene.clone();
    let later = scene.insert(cloth.fixed()).unwrap();
    clone.insert(cloth.fixed()).unwrap();
    assert_eq!(
        [clone.remove(own[1]), clone.remove(later)],
        [Ok(()), Ok(())]
    );
}

#[test]
fn a_filter_that_panics_at_any_point_of_a_call_leaves_the_scene_as_it_was() {
    type Call = fn(&mut Scene<f64>) -> Result<(), Error>;
    let calls: [Call; 5] = [
        |scene| scene.close_pairs_at_targets(1.1).map(drop),
        |scene| scene.contacts(0.1).map(drop),
        |scene| {
            scene
                .safe_step(StepOptions::new().step_fraction(1.0 - 1e-16))
                .map(drop)
        },
        |scene| {
            scene
                .local_step(StepOptions::new().step_fraction(1.0 - 1e-16))
                .map(drop)
        },
        |scene| scene.resolve().map(drop),
    ];
    let (mut scene, _) = falling();
    scene.drop_candidates();
    let cube = Sheet::cube()
        .rigid()
        .pose([1.4, 1.3, 1.0], [0.0, 0.0, 0.0, 1.0])
        .inverse_mass(1.0);
    let cube = scene.insert(cube.radius(0.01)).unwrap();
    scene
        .set_target_pose(cube, [1.4, 1.3, 0.2], [0.1, 0.0, 0.0, 1.0])
        .unwrap();
    let before = state(&scene);
    for (index, call) in calls.into_iter().enumerate() {
        // Gives how often the filter was asked, and whether it panicked.
        let run = |scene: &mut Scene<f64>, fatal: usize| {
            let count = Arc::new(AtomicUsize::new(0));
            let own = count.clone();
            scene.set_filter(move |_| {
                if own.fetch_add(1, Relaxed) == fatal {
                    // This prints nothing, unlike `panic!`.
                    resume_unwind(Box::new(()));
                }
                true
            });
            let has_panicked = catch_unwind(AssertUnwindSafe(|| call(scene).unwrap())).is_err();
            scene.clear_filter();
            (count.load(Relaxed), has_panicked)
        };
        let (count, _) = run(&mut scene.clone(), usize::MAX);
        for fatal in [0, count / 2, count - 1] {
            assert!(run(&mut scene, fatal).1, "call {index} at {fatal}");
            assert!(state(&scene) == before, "call {index} at {fatal}");
        }
    }
}
