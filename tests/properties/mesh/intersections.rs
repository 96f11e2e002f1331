//! The intersections of one frame, against the oracle.

use super::scene::Scene;
use crate::oracle::simplices_meet;
use crate::runner::{drawn, for_all};
use ccd::mesh::{Element, Options};
use std::cell::Cell;

fn assert_equals_the_oracle(scene: &Scene) {
    let triangles = (0..).zip(&scene.triangles);
    let triangles = triangles.map(|(index, face)| (Element::Triangle(index), face.to_vec()));
    let edges = (scene.loose_edges().into_iter()).map(|e| (Element::Edge(e), e.to_vec()));
    let particles = (scene.particles().into_iter()).map(|v| (Element::Vertex(v), vec![v]));
    let elements: Vec<(Element, Vec<u32>)> = triangles.chain(edges).chain(particles).collect();

    let mut expected = Vec::new();
    for (index, (first, a)) in elements.iter().enumerate() {
        for (second, b) in &elements[index + 1..] {
            let is_skipped = scene.are_all_obstacles(a) && scene.are_all_obstacles(b);
            if !is_skipped && simplices_meet(a, b, &scene.start) {
                expected.push([*first, *second]);
            }
        }
    }
    let found = scene.mesh().intersections(&scene.start).unwrap();
    let found: Vec<[Element; 2]> = found.iter().map(|pair| pair.elements()).collect();
    assert_eq!(found, expected);
}

#[test]
fn intersections_equal_the_oracle() {
    let scenes = drawn(|random| Scene::soup(random).placed(random));
    for_all(500, scenes, |scene| {
        assert_equals_the_oracle(&scene);
    });
}

#[test]
fn neighbours_on_a_tiny_grid_equal_the_oracle() {
    // Five vertices among nine places: folded, overlapping and collapsed neighbours abound.
    let scenes = drawn(|random| {
        let point = |[x, y, _]: [f64; 3]| [x, y, x + y];
        Scene {
            triangles: vec![[0, 1, 2], [1, 0, 3], [0, 3, 4], [2, 1, 0]],
            edges: vec![[2, 4], [1, 4]],
            start: (0..5)
                .map(|_| point(crate::generate::grid_point(1, random)))
                .collect(),
            ..Scene::default()
        }
    });
    for_all(500, scenes, |scene| {
        assert_equals_the_oracle(&scene);
    });
}

#[test]
fn sheets_that_cross_or_coincide_equal_the_oracle() {
    let scenes = drawn(|random| {
        let mut scene = Scene::sheets(2, random).placed(random);
        scene.start = scene.end.clone();
        scene
    });
    for_all(20, scenes, |scene| {
        assert_equals_the_oracle(&scene);
    });
}

#[test]
fn a_clear_step_makes_no_new_intersection() {
    let clear_steps = Cell::new(0);
    for_all(1500, drawn(Scene::soup), |scene| {
        let mut mesh = scene.mesh();
        if mesh.is_clear(&scene.start, &scene.end, Options::new()) == Ok(true) {
            let before = mesh.intersections(&scene.start).unwrap();
            for intersection in mesh.intersections(&scene.end).unwrap() {
                // A triangle that is listed twice needs no impact to gain an area.
                let is_a_repeat = matches!(intersection.elements(),
                    [Element::Triangle(a), Element::Triangle(b)] if scene.triangles[a as usize]
                        .iter().all(|v| scene.triangles[b as usize].contains(v)));
                assert!(is_a_repeat || before.contains(&intersection));
            }
            clear_steps.set(clear_steps.get() + 1);
        }
    });
    assert!(clear_steps.get() > 100);
}
