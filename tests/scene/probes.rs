//! Casts, nearest points and insides.

use crate::shapes::{Sheet, moved};
use ccd::scene::{Body, Element, Groups, Scene};
use glam::{DQuat, DVec3, dvec3};

const ALL: Groups = Groups::ALL;

fn assert_near(found: [f64; 3], expected: DVec3) {
    assert!(
        DVec3::from(found).distance(expected) < 1e-9,
        "{found:?} is not {expected}"
    );
}

#[test]
fn no_ray_leaves_a_closed_surface_through_a_seam() {
    let (ball, turn) = (Sheet::ball(DVec3::ZERO, 1.0), DQuat::from_rotation_x(0.7));
    let centre = dvec3(0.3, 1e3, -0.7);
    let placed = ball.clone().mapped(|point| centre + turn * point);
    for body in [placed.fixed(), ball.rigid().pose(centre, turn)] {
        let mut scene = Scene::new();
        scene.insert(body).unwrap();
        for &[a, b, _] in &placed.triangles {
            let [a, b] = [a, b].map(|vertex| placed.points[vertex as usize]);
            for aim in [a, a.lerp(b, 0.5), a.lerp(b, 0.1)] {
                let hit = scene.cast_ray(centre, centre + 2.0 * (aim - centre), ALL);
                let (share, point) = hit.unwrap().unwrap();
                assert!((share - 0.5).abs() < 1e-9);
                assert_near(point.position(), aim);
                assert!(DVec3::from(point.normal()).dot(aim - centre) < -0.9);
            }
        }
    }
}

#[test]
fn a_ray_that_passes_a_rim_by_one_bit_misses() {
    let mut scene = Scene::new();
    scene.insert(Sheet::floor().fixed()).unwrap();
    for (x, hits) in [(2.0, true), (2.0_f64.next_up(), false)] {
        let hit = scene.cast_ray([x, 0.3, 1.0], [x, 0.3, -1.0], ALL).unwrap();
        assert_eq!(hit.is_some(), hits);
    }
}

#[test]
fn a_hit_has_the_weights_of_the_triangle_as_it_was_given() {
    let mut scene = Scene::new();
    let corners = [DVec3::ZERO, DVec3::X, DVec3::Y];
    scene
        .insert(Body::fixed(&corners, &[[2, 0, 1]]).unwrap().radius(0.25))
        .unwrap();
    let hit = scene.cast_ball([0.125, 0.5, -2.0], [0.125, 0.5, 2.0], 0.75, ALL);
    let (share, point) = hit.unwrap().unwrap();
    assert_eq!((share, point.element()), (0.25, Element::Triangle(0)));
    assert_near(point.weights(), dvec3(0.5, 0.375, 0.125));
    assert_near(point.position(), dvec3(0.125, 0.5, -0.25));
    assert_near(point.normal(), -DVec3::Z);
}

#[test]
fn the_nearest_point_is_on_a_capsules_skin_or_a_half_spaces_plane() {
    let mut scene = Scene::new();
    let ground = scene
        .insert(Body::half_space(DVec3::ZERO, DVec3::Z).unwrap())
        .unwrap();
    let axis = Body::scripted(&[dvec3(0.0, 0.0, 2.0), dvec3(4.0, 0.0, 2.0)], &[]).unwrap();
    let limb = scene.insert(axis.edges(&[[0, 1]]).radius(0.5)).unwrap();
    for (height, distance, body, surface) in [
        (3.0, 0.5, limb, 2.5),
        (1.75, -0.25, limb, 1.5),
        (0.5, 0.5, ground, 0.0),
        (-7.0, -7.0, ground, 0.0),
    ] {
        let nearest = scene.nearest_point([1.0, 0.0, height], 0.5, ALL);
        let (found, point) = nearest.unwrap().unwrap();
        assert_eq!((found, point.body()), (distance, body));
        assert_near(point.position(), dvec3(1.0, 0.0, surface));
    }
    assert_eq!(scene.nearest_point([1.0, 0.0, 3.1], 0.5, ALL), Ok(None));
}

#[test]
fn only_solids_and_half_spaces_have_an_inside() {
    let (mut scene, cube) = (Scene::new(), Sheet::cube());
    let at = |x: f64| cube.clone().mapped(|point| point + DVec3::X * x);
    scene.insert(at(-3.0).fixed()).unwrap();
    let block = scene
        .insert(cube.fixed().solid().groups(Groups::new(1, !0)))
        .unwrap();
    let padded = scene
        .insert(at(3.0).scripted().solid().radius(0.25))
        .unwrap();
    let turn = DQuat::from_rotation_z(std::f64::consts::FRAC_PI_4);
    let turned = scene
        .insert(cube.rigid().solid().pose(6.0 * DVec3::X, turn))
        .unwrap();
    let ground = scene
        .insert(Body::half_space(-9.0 * DVec3::Z, DVec3::Z).unwrap())
        .unwrap();
    for (point, expected) in [
        ([-3.0, 0.0, 0.0], None),
        // A ray upwards from here goes through a seam, and from the next two along a side.
        ([0.0, 0.0, 0.0], Some(block)),
        ([0.5, 0.5, 0.0], Some(block)),
        ([0.5, 0.5, -1.0], None),
        ([0.5_f64.next_up(), 0.0, 0.0], None),
        ([3.75, 0.0, 0.0], Some(padded)),
        ([3.76, 0.0, 0.0], None),
        ([6.7, 0.0, 0.0], Some(turned)),
        ([6.45, 0.45, 0.0], None),
        ([0.0, 0.0, -9.0], Some(ground)),
    ] {
        assert_eq!(scene.solid_at(point, ALL), Ok(expected), "{point:?}");
    }
    assert_eq!(scene.solid_at(DVec3::ZERO, Groups::new(!0, 2)), Ok(None));
}

#[test]
fn a_cast_sees_positions_and_leaves_the_step_alone() {
    let (mut scene, cloth) = (Scene::new(), Sheet::cloth(1.0));
    scene.insert(Sheet::floor().fixed()).unwrap();
    let body = scene.insert(cloth.deformable().radius(0.125)).unwrap();
    scene
        .set_target(body, &moved(&cloth.points, -2.0 * DVec3::Z))
        .unwrap();
    let mut untouched = scene.clone();
    let height = |scene: &mut Scene<f64>| {
        let hit = scene.cast_ray(2.0 * DVec3::Z, DVec3::ZERO, ALL);
        hit.unwrap().unwrap().1.position()[2]
    };
    assert_eq!(height(&mut scene), 1.125);
    assert_eq!(scene.impacts(), untouched.impacts());
    let [work, expected] =
        [&mut scene, &mut untouched].map(|scene| scene.resolve().unwrap().stats().work);
    assert_eq!(work, expected);
    assert!((height(&mut scene) - 0.25).abs() < 0.01);
    assert_eq!(scene.positions(body), untouched.positions(body));
}

#[test]
fn the_largest_coordinates_give_answers() {
    let (mut scene, big) = (Scene::new(), f64::MAX);
    let corners = [[-big, -big, 0.0], [big, -big, 0.0], [0.0, big, 0.0]];
    scene
        .insert(Body::fixed(&corners, &[[0, 1, 2]]).unwrap())
        .unwrap();
    let hit = scene
        .cast_ray([big, 0.0, big], [-big, 0.0, -big], ALL)
        .unwrap();
    assert_eq!(hit.unwrap().0, 0.5);
    assert!(
        scene
            .nearest_point([big; 3], f64::INFINITY, ALL)
            .unwrap()
            .is_some()
    );
    assert_eq!(scene.solid_at([big; 3], ALL), Ok(None));
}

#[test]
fn bad_arguments_are_named() {
    let (mut scene, good, bad) = (Scene::<f32>::new(), [0.0; 3], [0.0, f32::NAN, 0.0]);
    for (error, name) in [
        (scene.cast_ray(bad, good, ALL).err(), "`from`"),
        (scene.cast_ray(good, bad, ALL).err(), "`to`"),
        (scene.cast_ball(good, good, -1.0, ALL).err(), "radius"),
        (scene.nearest_point(bad, 1.0, ALL).err(), "point"),
        (
            scene.nearest_point(good, f32::NAN, ALL).err(),
            "max_distance",
        ),
        (scene.solid_at(bad, ALL).err(), "point"),
    ] {
        assert!(error.unwrap().to_string().contains(name), "{name}");
    }
}
