//! What a scene allocates.

use crate::shapes::{Sheet, moved};
use allocation_counter::measure;
use ccd::scene::Scene;
use glam::{DVec3, dvec3};

/// Allocations are counted for one thread, so all the work must happen on it.
fn on_one_thread(work: impl FnOnce() + Send) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    pool.unwrap().install(work);
}

#[test]
fn scenes_share_a_fixed_body() {
    on_one_thread(|| {
        let level = Sheet::new(100, 40.0, dvec3(-20.0, -20.0, 0.0)).fixed();
        let cloth = Sheet::new(1, 0.2, dvec3(0.13, 0.07, 1.0));
        let play = |scene: &mut Scene<f64>| {
            let body = scene.insert(cloth.deformable().radius(0.01)).unwrap();
            scene
                .set_target(body, &moved(&cloth.points, -2.0 * DVec3::Z))
                .unwrap();
            assert!(!scene.contacts(0.01).unwrap().is_empty());
            scene.resolve().unwrap();
            scene.remove(body).unwrap();
        };
        let [mut first, mut second] = [Scene::new(), Scene::new()];
        let [built, shared] = [&mut first, &mut second].map(|scene| {
            measure(|| {
                scene.insert(level.clone().friction(0.5)).unwrap();
                play(scene);
            })
        });
        let cloned = measure(|| play(&mut first.clone()));
        let bytes = [built, shared, cloned].map(|measured| measured.bytes_total);
        // That is less than a single `f64` for each of the level's vertices.
        assert!(
            bytes[0] > 2_000_000 && bytes[1].max(bytes[2]) < 80_000,
            "{bytes:?}"
        );
    });
}

#[test]
fn a_warm_step_with_buffers_allocates_nothing() {
    on_one_thread(|| {
        for keeps_candidates in [false, true] {
            let (mut scene, cloth) = (Scene::new(), Sheet::cloth(0.37));
            scene.insert(Sheet::floor().fixed()).unwrap();
            let body = scene.insert(cloth.deformable().radius(0.011)).unwrap();
            let frames = [
                moved(&cloth.points, dvec3(0.013, 0.007, -0.71)),
                cloth.points,
            ];
            let (mut impacts, mut contacts, mut close, mut crossings) = Default::default();
            let mut there_and_back = || {
                for target in &frames {
                    scene.set_target(body, target).unwrap();
                    if keeps_candidates {
                        scene.keep_candidates(0.02, 0.001).unwrap();
                    }
                    scene.impacts_into(&mut impacts).unwrap();
                    scene.contacts_into(0.02, &mut contacts).unwrap();
                    scene.close_pairs_into(0.02, &mut close).unwrap();
                    scene.close_pairs_at_targets_into(0.02, &mut close).unwrap();
                    scene.intersections_into(&mut crossings).unwrap();
                    assert!(!impacts.is_empty() && !contacts.is_empty());
                    assert!(!scene.is_clear().unwrap());
                    scene.advance();
                }
            };
            assert!(measure(&mut there_and_back).count_total > 0);
            there_and_back();
            assert_eq!(measure(there_and_back).count_total, 0);
        }
    });
}

#[test]
fn resolving_a_cloth_that_rests_on_a_floor_allocates_nothing() {
    on_one_thread(|| {
        let (mut scene, cloth) = (Scene::new(), Sheet::cloth(0.0099));
        scene.insert(Sheet::floor().fixed()).unwrap();
        let body = scene
            .insert(cloth.deformable().radius(0.01).friction(0.3))
            .unwrap();
        let target = moved(&cloth.points, -0.001 * DVec3::Z);
        let mut step = || {
            scene.set_target(body, &target).unwrap();
            assert!(scene.resolve().unwrap().stats().repulsions > 0);
        };
        (0..20).for_each(|_| step());
        assert_eq!(measure(step).count_total, 0);
    });
}
