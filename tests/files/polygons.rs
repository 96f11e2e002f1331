//! Triangulation.

use std::f64::consts::TAU;

use ccd::io::{Error, MeshFile};
use ccd::mesh::{Mesh, Options};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{assert_holds, obj, triangulated_from};

type Flat = [f64; 2];

fn face(
    positions: &[[f64; 3]],
    corners: impl IntoIterator<Item = usize>,
) -> Result<MeshFile, Error> {
    let words: String = corners.into_iter().map(|c| format!(" {}", c + 1)).collect();
    triangulated_from("a.obj", obj(positions, &format!("f{words}")))
}

fn level(points: &[Flat]) -> Vec<[f64; 3]> {
    points.iter().map(|&[x, y]| [x, y, 0.0]).collect()
}

fn twice_the_area(points: &[Flat], corners: &[usize]) -> f64 {
    let sides = corners.iter().zip(corners.iter().cycle().skip(1));
    let term =
        |(&a, &b): (&usize, &usize)| points[a][0] * points[b][1] - points[a][1] * points[b][0];
    sides.map(term).sum()
}

/// From every first corner, in both windings and in several planes: the triangles have the polygon's
/// winding and area, use every vertex, and neither intersect nor touch.
#[track_caller]
fn assert_is_covered(points: &[Flat], corners: &[usize], triangle_count: usize) {
    let planes: [fn(Flat) -> [f64; 3]; 4] = [
        |[x, y]| [x, y, 5.0],
        |[x, y]| [x + y, 2.0 * x - y, 3.0 * y],
        |[x, y]| [0.0, y * 2_f64.powi(1000), x * 2_f64.powi(1000)],
        |[x, y]| [x * 5e-324, 0.0, y * 5e-324],
    ];
    let mut corners = corners.to_vec();
    for turn in 0..2 * corners.len() {
        corners.rotate_left(1);
        if turn == corners.len() {
            corners.reverse();
        }
        for plane in planes {
            let positions = Vec::from_iter(points.iter().copied().map(plane));
            let file = face(&positions, corners.iter().copied()).unwrap();
            let area = twice_the_area(points, &corners);
            let part = |t: &[u32; 3]| twice_the_area(points, &t.map(|v| v as usize));
            assert!(
                file.triangles().iter().all(|t| part(t) * area > 0.0),
                "{points:?} {file:?}"
            );
            assert_eq!(file.triangles().iter().map(part).sum::<f64>(), area);
            assert_eq!(
                (file.triangles().len(), file.edges().len()),
                (triangle_count, 0)
            );
            let mut mesh = Mesh::new(points.len(), file.triangles()).unwrap();
            assert!(!file.used_vertices().contains(&false));
            assert!(!mesh.is_tangled(&positions).unwrap());
            assert!(
                mesh.is_clear(&positions, &positions, Options::new())
                    .unwrap()
            );
        }
    }
}

#[test]
fn concave_and_collinear_corners_are_covered_exactly() {
    let dart: &[Flat] = &[[0., 0.], [2., 1.], [4., 0.], [2., 4.]];
    let ell = &[[3., 0.], [3., 1.], [1., 1.], [1., 3.], [0., 3.], [0., 0.]];
    let split_sides = &[
        [0., 0.],
        [1., 0.],
        [2., 0.],
        [3., 0.],
        [3., 2.],
        [0., 2.],
        [0., 1.],
    ];
    for points in [dart, ell, split_sides] {
        assert_is_covered(points, &Vec::from_iter(0..points.len()), points.len() - 2);
    }
}

#[test]
fn random_skylines_are_covered_exactly() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..12 {
        let mut height = || f64::from(random.random_range(1..4));
        let points = Vec::from_iter((0..12).map(|i| match i < 6 {
            true => [f64::from(i), -height()],
            false => [f64::from(11 - i), height()],
        }));
        assert_is_covered(&points, &Vec::from_iter(0..12), 10);
    }
}

const FRAME: [Flat; 12] = [
    [0., 0.],
    [9., 0.],
    [9., 6.],
    [0., 6.],
    [2., 2.],
    [2., 4.],
    [4., 4.],
    [4., 2.],
    [6., 2.],
    [6., 4.],
    [8., 4.],
    [8., 2.],
];

#[test]
fn bridged_holes_stay_open() {
    assert_is_covered(&FRAME[..8], &[0, 1, 2, 3, 0, 4, 5, 6, 7, 4], 8);
    let chained = [0, 1, 2, 3, 0, 4, 5, 6, 7, 8, 9, 10, 11, 8, 7, 4];
    assert_is_covered(&FRAME, &chained, 14);
    let across_a_hole = [0, 1, 2, 3, 0, 4, 5, 6, 7, 4, 0, 9, 10, 11, 8, 9, 0];
    assert_is_covered(&FRAME, &across_a_hole, 14);
}

#[test]
fn corners_in_one_place_all_stay_in_the_mesh() {
    // A bridge with vertices of its own on each side is a slit, which a later frame may open.
    let slit = level(&[0, 1, 2, 3, 0, 4, 5, 6, 7, 4].map(|corner| FRAME[corner]));
    let file = face(&slit, 0..10).unwrap();
    let mut opened = slit.clone();
    (opened[4][1], opened[5][1]) = (0.5, 2.5);
    let mut mesh = Mesh::new(10, file.triangles()).unwrap();
    assert_eq!(file.triangles().len(), 8);
    assert!(!mesh.is_tangled(&opened).unwrap());

    let dart = level(&[[0., 0.], [2., 1.], [4., 0.], [4., 0.], [2., 4.]]);
    let file = face(&dart, 0..5).unwrap();
    assert_eq!(
        (file.triangles().len(), file.used_vertices()),
        (3, vec![true; 5])
    );
}

#[test]
fn a_fan_that_faces_one_way_is_kept() {
    let dart = level(&[[2., 1.], [4., 0.], [2., 4.], [0., 0.]]);
    let folded = vec![[0., 0., 0.], [1., -1., 5.], [2., 0., 0.], [1., 1., 5.]];
    let pole = level(&[[0., 0.], [1., 0.], [1., 1.], [1., 1.]]);
    let sliver = level(&[[0., 0.], [1., -1e-9], [2., 0.], [1., 1.]]);
    for positions in [dart, folded, pole, sliver] {
        let file = face(&positions, 0..4).unwrap();
        assert_eq!(file.triangles(), [[0, 1, 2], [0, 2, 3]]);
        assert_eq!(file.crossed_polygons(), 0);
    }
}

#[test]
fn corners_that_rounding_has_put_out_of_line_invent_nothing() {
    // Two sides of a box, with a vertex in the middle of the edge between them.
    let shape = [
        [0., 0., 0.],
        [1., 0., 0.],
        [2., 0., 0.],
        [2., 2., 0.],
        [0., 2., 0.],
        [2., 0., 2.],
        [0., 0., 2.],
    ];
    let turned = |angle: f64| {
        let turn = glam::DQuat::from_scaled_axis(glam::dvec3(0.3, 0.5, 0.8) * angle);
        let rounded = |point: glam::DVec3| ((point * 1e6).round() / 1e6).to_array();
        shape.map(|point| rounded(turn * glam::DVec3::from(point)))
    };
    for step in 1..40 {
        let [start, end] = [0.0, 0.01].map(|more| turned(0.1 * f64::from(step) + more));
        let file = triangulated_from("a.obj", obj(&start, "f 1 5 4 3 2\nf 1 2 3 6 7")).unwrap();
        let mut mesh = Mesh::new(7, file.triangles()).unwrap();
        assert!(!mesh.is_tangled(&start).unwrap(), "{step}");
        assert!(
            mesh.is_clear(&start, &end, Options::new()).unwrap(),
            "{step}"
        );
    }
}

#[test]
fn a_warped_concave_polygon_is_cut_at_its_notch() {
    let dart = [[0., 0., 0.], [2., 1., 0.3], [4., 0., -0.2], [2., 4., 0.1]];
    let file = face(&dart, 0..4).unwrap();
    assert_eq!(file.triangles().len(), 2);
    assert!((file.triangles().iter()).all(|t| t.contains(&1) && t.contains(&3)));
}

#[test]
fn a_polygon_with_no_inside_is_a_fan_and_is_counted() {
    let bow_tie = [[0., 0.], [3., 3.], [3., 0.], [0., 1.]];
    let line = [[0., 0.], [1., 0.], [2., 0.], [3., 0.]];
    for points in [bow_tie, line] {
        let file = face(&level(&points), 0..4).unwrap();
        assert_eq!(file.triangles(), [[0, 1, 2], [0, 2, 3]]);
        assert_eq!(file.crossed_polygons(), 1);
    }
}

#[test]
fn what_is_left_of_a_repeating_face_is_kept() {
    let positions = level(&[[0., 0.], [2., 0.], [2., 2.], [5., 5.], [0., 2.]]);
    for (corners, triangles, edges, used) in [
        (&[1, 1, 1][..], 0, 0, 1),
        (&[1, 1, 2], 0, 1, 2),
        (&[1, 2, 2, 1], 0, 1, 2),
        (&[0, 1, 2, 2], 1, 0, 3),
        (&[0, 1, 2, 4, 0], 2, 0, 4),
        (&[0, 1, 2, 1], 0, 2, 3),
        (&[0, 1, 2, 3, 2, 4], 2, 1, 5),
    ] {
        let file = face(&positions, corners.iter().copied()).unwrap();
        let used_count = file.used_vertices().iter().filter(|&&used| used).count();
        let found = (file.triangles().len(), file.edges().len(), used_count);
        assert_eq!(found, (triangles, edges, used), "{corners:?}");
        assert_eq!((file.repeating_faces(), file.crossed_polygons()), (1, 0));
    }
}

#[test]
fn only_polygons_that_lose_their_fan_have_a_limit() {
    let star = |count: usize, spike: f64| {
        let corner = |place: usize| {
            let (sin, cos) = (TAU * place as f64 / count as f64).sin_cos();
            [cos, sin, 0.0].map(|x| x * (1.0 + spike * (place % 2) as f64))
        };
        face(&Vec::from_iter((0..count).map(corner)), 0..count)
    };
    assert_eq!(star(100_000, 0.0).unwrap().triangles().len(), 99_998);
    let at_limit = star(10_000, 1.0).unwrap();
    assert_eq!(
        (at_limit.triangles().len(), at_limit.crossed_polygons()),
        (9_998, 0)
    );
    assert_holds(
        star(100_000, 1.0).unwrap_err(),
        "up to 10000 corners, but this has 100000",
    );
}
