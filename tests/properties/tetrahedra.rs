//! Inversions of tetrahedra, and the steps that stop short of them.

use crate::generate::{any_family, pick, query};
use crate::oracle;
use crate::runner::{Census, Random, for_seeds, on_threads};
use ccd::mesh::{Mesh, Options};
use ccd::{Kind, toi};
use glam::Vec3;
use rand::Rng;

#[test]
fn a_tetrahedrons_time_is_the_oracles() {
    let census = Census::default();
    for_seeds(1500, |random| {
        let query = query(any_family(random), Kind::VertexFace, random);
        let expected = oracle::first_flat_time(&query);
        assert_eq!(
            toi::tetrahedron(query.start, query.end),
            Ok(expected),
            "{query:?}"
        );
        let first = toi::first_inversion(&query.start, &query.end, &[[0, 1, 2, 3]]).unwrap();
        assert_eq!(first.map(|first| first.time()), expected, "{query:?}");
        census.count("never", expected.is_none());
        census.count("flat", expected == Some(0.0));
        census.count("later", expected > Some(0.0));
    });
    census.assert_each_occurred(100);
}

/// A block of cubes with six tetrahedra each, whose vertices are shaken.
fn block(cells: u32, strength: f32, random: &mut Random) -> (Vec<Vec3>, Vec<Vec3>, Vec<[u32; 4]>) {
    let (side, mut tetrahedra) = (cells + 1, Vec::new());
    let strides = [1, side, side * side];
    let start = Vec::from_iter(
        (0..side.pow(3))
            .map(|v| Vec3::from(strides.map(|stride| (v / stride % side) as f32)) + 500.0),
    );
    for corner in
        (0..side.pow(3)).filter(|v| strides.iter().all(|stride| v / stride % side < cells))
    {
        for [a, b, c] in [
            [0, 1, 2],
            [0, 2, 1],
            [1, 0, 2],
            [1, 2, 0],
            [2, 0, 1],
            [2, 1, 0],
        ]
        .map(|order| order.map(|axis| strides[axis]))
        {
            tetrahedra.push([0, a, a + b, a + b + c].map(|offset| corner + offset));
        }
    }
    let end = start
        .iter()
        .map(|point| point + (Vec3::from(random.random::<[f32; 3]>()) - 0.5) * strength)
        .collect();
    (start, end, tetrahedra)
}

#[test]
fn the_first_inversion_of_a_list_is_the_least_of_its_members() {
    for_seeds(4, |random| {
        let (start, end, tetrahedra) = block(12, pick(&[0.7, 2.0], random), random);
        let time = |corners: &[u32; 4]| {
            let [start, end] =
                [&start, &end].map(|frame| corners.map(|vertex| frame[vertex as usize]));
            toi::tetrahedron(start, end).unwrap()
        };
        let times = tetrahedra
            .iter()
            .enumerate()
            .filter_map(|(index, corners)| Some((index, time(corners)?)));
        let expected = times.min_by(|a, b| a.1.total_cmp(&b.1));
        for threads in [1, 3] {
            let first =
                on_threads(threads, || toi::first_inversion(&start, &end, &tetrahedra)).unwrap();
            assert_eq!(first.map(|first| (first.element(), first.time())), expected);
        }
    });
}

#[test]
fn steps_of_a_solid_neither_collide_nor_invert_after_rounding() {
    let census = Census::default();
    for_seeds(30, |random| {
        let (mut start, mut end, tetrahedra) = block(4, pick(&[0.1, 1.0, 3.0], random), random);
        // A floor just below, which the block's vertices meet as particles.
        let floor = [[0.0, 0.0], [2000.0, 0.0], [0.0, 2000.0]]
            .map(|[x, y]| Vec3::new(x, y, pick(&[499.9, 490.0], random)));
        start.extend(floor);
        end.extend(floor);
        let (mut mesh, options) = (Mesh::new(128, &[[125, 126, 127]]).unwrap(), Options::new());
        let inversion = toi::first_inversion(&start, &end, &tetrahedra).unwrap();
        let impact = mesh.first_impact(&start, &end, options).unwrap();
        let safe = mesh
            .safe_step_of_solid(&start, &end, &tetrahedra, options)
            .unwrap();
        let local = mesh
            .local_step_of_solid(&start, &end, &tetrahedra, options)
            .unwrap();
        for step in [&safe, &local] {
            assert_eq!((step.inversion(), step.impact()), (inversion, impact));
            assert_eq!(
                toi::first_inversion(&start, step.positions(), &tetrahedra),
                Ok(None)
            );
            assert_eq!(mesh.is_clear(&start, step.positions(), options), Ok(true));
            assert_eq!(
                step.positions() == end,
                inversion.is_none() && impact.is_none()
            );
        }
        assert!(safe.time() > 0.0 && local.shares().iter().sum::<f64>() >= 128.0 * safe.time());
        census.count("inverts", inversion.is_some());
        census.count("is clear", safe.time() == 1.0);
    });
    census.assert_each_occurred(2);
}

#[test]
fn a_flat_tetrahedron_holds_its_vertices_and_is_named() {
    let start = [
        [0., 0., 0.],
        [1., 0., 0.],
        [0., 1., 0.],
        [1., 1., 0.],
        [0., 0., 1.],
    ];
    let (end, tetrahedra) = (
        start.map(|[x, y, z]| [x + 0.25, y, z]),
        [[0, 1, 2, 4], [0, 1, 2, 3]],
    );
    let mut mesh = Mesh::new(5, &[]).unwrap();
    let safe = mesh
        .safe_step_of_solid(&start, &end, &tetrahedra, Options::new())
        .unwrap();
    assert_eq!((safe.flat(), safe.positions()), (&[1][..], &start[..]));
    let local = mesh
        .local_step_of_solid(&start, &end, &tetrahedra, Options::new())
        .unwrap();
    assert_eq!(
        (local.flat(), local.shares()),
        (&[1][..], &[0.0, 0.0, 0.0, 0.0, 1.0][..])
    );
    let error = mesh
        .safe_step_of_solid(&start, &end, &[[0, 1, 2, 5]], Options::new())
        .unwrap_err();
    assert!(
        error.to_string().contains("tetrahedron 0 names vertex 5"),
        "{error}"
    );
}
