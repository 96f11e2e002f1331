//! Thick ropes, solids and tears.

use crate::shapes::{Sheet, chain, moved};
use ccd::scene::{Body, BodyHandle, Scene};
use glam::{DVec3, dvec3};

/// A rope of 1 cm segments that turns by `bend` radians at each vertex, and rises by `rise`.
fn rope_points(bend: f64, rise: f64) -> Vec<DVec3> {
    let segment = |i: u32| {
        let (sin, cos) = (bend * f64::from(i)).sin_cos();
        dvec3(0.01 * cos, 0.01 * sin, rise)
    };
    (0..60).map(|count| (0..count).map(segment).sum()).collect()
}

/// A straight rope that is 2 cm thick.
fn rope() -> (Scene<f64>, BodyHandle) {
    let body = Body::deformable(&rope_points(0.0, 0.0), &[]).unwrap();
    let mut scene = Scene::new();
    let rope = scene.insert(body.edges(&chain(60)).radius(0.01)).unwrap();
    (scene, rope)
}

#[test]
fn a_rope_thicker_than_its_segments_is_clear_as_it_moves_and_bends() {
    let (mut scene, rope) = rope();
    assert_eq!(scene.impacts().unwrap(), []);
    for step in (1..=10).map(f64::from) {
        let target = moved(
            &rope_points(0.008 * step, 0.0),
            dvec3(0.3, -0.1, 0.7) * step,
        );
        scene.set_target(rope, &target).unwrap();
        assert_eq!(scene.impacts().unwrap(), []);
        assert_eq!(scene.contacts(0.005).unwrap(), []);
        scene.resolve().unwrap();
        assert_eq!(moved(scene.positions(rope).unwrap(), DVec3::ZERO), target);
    }
}

#[test]
fn a_path_of_exactly_twice_the_gap_makes_neighbours_at_every_scale() {
    let edges = [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5]];
    for segment in [f64::from_bits(16), f64::MIN_POSITIVE, 1.0, 2_f64.powi(990)] {
        let line = |step: f64| Vec::from_iter((0..6).map(|i| DVec3::X * step * f64::from(i)));
        // The rope is squeezed until all of it is within its gap. At rest its end segments are three apart.
        let is_clear = |radius: f64| {
            let rope = Body::deformable(&line(segment / 4.0), &[]).unwrap();
            let rope = rope.edges(&edges).rest(&line(segment)).radius(radius);
            let mut scene = Scene::<f64>::new();
            scene.insert(rope).unwrap();
            scene.is_clear().unwrap()
        };
        assert!(is_clear(0.75 * segment), "{segment:e}");
        assert!(!is_clear((0.75 * segment).next_down()), "{segment:e}");
    }
}

#[test]
fn a_thick_rope_collides_where_it_loops() {
    // A turn takes 42 segments. It starts 4 cm above the last and ends 1 cm above it.
    let (mut scene, rope) = rope();
    scene.teleport(rope, &rope_points(0.15, 0.001)).unwrap();
    assert!(scene.is_clear().unwrap());
    scene.set_target(rope, &rope_points(0.15, 0.00025)).unwrap();
    let impacts = scene.impacts().unwrap();
    assert!(impacts.len() > 17);
    for impact in impacts {
        let [a, _, b, _] = impact.pair().vertices();
        assert!(
            (38..46).contains(&(b - a)) && impact.time() > 0.6,
            "{impact:?}"
        );
    }
}

#[test]
fn a_solid_has_only_its_outward_faces_and_its_inner_vertex_meets_nothing() {
    let points = [DVec3::splat(0.2), DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z];
    let tetrahedra = [[0, 1, 2, 3], [0, 1, 2, 4], [4, 3, 1, 0], [2, 0, 3, 4]];
    let mut scene = Scene::new();
    let solid = Body::deformable(&points, &[])
        .unwrap()
        .tetrahedra(&tetrahedra);
    let solid = scene.insert(solid).unwrap();
    assert_eq!(scene.triangles(solid).unwrap().len(), 4);
    for face in scene.triangles(solid).unwrap() {
        let [a, b, c] = face.map(|vertex| points[vertex as usize]);
        assert!((b - a).cross(c - a).dot(a - points[0]) > 0.0);
    }
    scene
        .insert(Body::fixed(&points[..1], &[]).unwrap())
        .unwrap();
    assert!(scene.is_clear().unwrap() && !scene.is_tangled().unwrap());
}

#[test]
fn a_particle_falls_through_a_tear() {
    let (mut floor, mut scene) = (Sheet::floor(), Scene::new());
    let cloth = scene.insert(floor.deformable()).unwrap();
    let particle = Body::deformable(&[[0.7, 0.2, 1.0]], &[]).unwrap();
    let particle = scene.insert(particle).unwrap();
    scene.set_target(particle, &[[0.7, 0.2, -1.0]]).unwrap();
    let hit = scene.first_impact().unwrap().unwrap().pair();
    floor.triangles.remove(hit.triangle().unwrap() as usize);
    scene.replace(cloth, floor.deformable()).unwrap();
    assert!(scene.contains(cloth) && scene.is_clear().unwrap());
}

#[test]
fn a_solid_with_inverted_tetrahedra_keeps_the_surface_of_its_rest_shape() {
    let rest = Sheet::cube().points;
    let tetrahedra = [
        [0, 1, 3, 7],
        [0, 3, 2, 7],
        [0, 2, 6, 7],
        [0, 6, 4, 7],
        [0, 4, 5, 7],
        [0, 5, 1, 7],
    ];
    let mut dented = rest.clone();
    dented[1] = glam::dvec3(-0.1, 0.2, 0.0);
    let body = |points: &[DVec3]| Body::deformable(points, &[]).unwrap().solid();

    let mut scene = Scene::new();
    let solid = scene.insert(body(&rest).tetrahedra(&tetrahedra)).unwrap();
    let surface = scene.triangles(solid).unwrap().to_vec();
    assert!(
        scene
            .replace(solid, body(&dented).tetrahedra(&tetrahedra))
            .is_err()
    );
    for with in [
        body(&dented).tetrahedra(&tetrahedra).rest(&rest),
        body(&dented).rest(&rest).tetrahedra(&tetrahedra),
    ] {
        scene.replace(solid, with).unwrap();
        assert_eq!(scene.triangles(solid).unwrap(), surface);
    }
}

#[test]
fn the_memory_of_a_removed_body_is_gone_and_does_not_pass_to_the_next_in_its_place() {
    let mut scene = Scene::new();
    scene.insert(Sheet::floor().fixed()).unwrap();
    let bead = |x: f64| Sheet::particles(&[glam::dvec3(x, 0.3, 0.01)]);
    let drop_in = |scene: &mut Scene<f64>, x: f64| {
        let body = scene.insert(bead(x).deformable().radius(0.01)).unwrap();
        scene
            .set_target(body, &[bead(x).points[0] - 0.002 * DVec3::Z])
            .unwrap();
        body
    };
    let beads = [0.1, 0.6, 0.8].map(|x| drop_in(&mut scene, x));
    scene.resolve().unwrap();
    assert_eq!(scene.memory().len(), 3);

    scene.remove(beads[1]).unwrap();
    assert_eq!(scene.memory().len(), 2);
    let without = scene.memory().clone();
    assert_eq!(drop_in(&mut scene, 0.6).index(), beads[1].index());
    assert_eq!(*scene.memory(), without);
    scene.resolve().unwrap();
    assert!(!scene.memory().is_empty() && *scene.memory() != without);

    Vec::from_iter(scene.bodies())
        .into_iter()
        .for_each(|body| scene.remove(body).unwrap());
    assert!(scene.memory().is_empty() && *scene.memory() == ccd::response::Memory::new());
}
