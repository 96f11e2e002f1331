//! Two dimensions, against the oracle and brute force.

use crate::generate::{integer, pick};
use crate::oracle;
use crate::query::Query;
use crate::runner::{Census, Random, for_seeds};
use ccd::mesh::Options;
use ccd::{Kind, planar};
use glam::{DVec2, Vec2};
use rand::Rng;

fn any_point(is_on_grid: bool, random: &mut Random) -> DVec2 {
    DVec2::from([(); 2].map(|()| {
        if is_on_grid {
            integer(3, random)
        } else {
            random.random_range(-3.0..3.0)
        }
    }))
}

#[test]
fn pairs_and_triangles_have_the_oracles_times() {
    let census = Census::default();
    for_seeds(500, |random| {
        let (is_on_grid, gap) = (random.random(), pick(&[0.0, 0.5], random));
        let [start, end] = [(); 2].map(|()| [(); 3].map(|()| any_point(is_on_grid, random)));
        let lifted = |order: [usize; 4]| {
            let [start, end] =
                [start, end].map(|points| order.map(|i| points[i].extend(0.0).to_array()));
            Query {
                kind: Kind::VertexFace,
                start,
                end,
                gap,
            }
        };
        let with_edge = oracle::time_of_impact(&lifted([0, 1, 2, 2]));
        assert_eq!(planar::vertex_edge(start, end, gap), Ok(with_edge));
        let with_vertex = oracle::time_of_impact(&lifted([0, 1, 1, 1]));
        assert_eq!(
            planar::vertex_vertex([start[0], start[1]], [end[0], end[1]], gap),
            Ok(with_vertex)
        );
        let mut pyramid = lifted([0, 1, 2, 2]);
        (pyramid.start[3], pyramid.end[3]) = ([0.0, 0.0, 3.0], [1.0, 2.0, 5.0]);
        let flat = oracle::first_flat_time(&pyramid);
        assert_eq!(planar::triangle(start, end), Ok(flat));
        let first = planar::first_inversion(&start, &end, &[[2, 0, 1]]).unwrap();
        assert_eq!(first.map(|first| first.time()), flat);
        census.count("edge", with_edge > Some(0.0));
        census.count("vertex", with_vertex > Some(0.0));
        census.count("triangle", flat > Some(0.0));
    });
    census.assert_each_occurred(20);
}

#[test]
fn a_meshs_impacts_are_those_of_every_vertex_and_edge() {
    let census = Census::default();
    for_seeds(80, |random| {
        let (count, is_on_grid, gap) = (
            pick(&[3, 8, 60], random),
            random.random(),
            pick(&[0.0, 0.125], random),
        );
        let spread = |v: u32| DVec2::new(f64::from(v % 8), f64::from(v / 8));
        let [start, end] = [(); 2].map(|()| {
            Vec::from_iter((0..count).map(|v| {
                (spread(v) + any_point(is_on_grid, random) / 8.0 * pick(&[1.0, 1.0, 4.0], random))
                    .as_vec2()
            }))
        });
        let edges = Vec::from_iter(
            (0..count)
                .flat_map(|v| [[v, v + 1], [v, v + 8]])
                .filter(|edge| edge[1] < count && random.random()),
        );
        let at = |frame: &[Vec2], vertex: u32| frame[vertex as usize];
        let mut expected = Vec::new();
        for (vertex, &[a, b]) in
            (0..count).flat_map(|vertex| edges.iter().map(move |edge| (vertex, edge)))
        {
            let [from, to] = [&start, &end].map(|frame| [vertex, a, b].map(|v| at(frame, v)));
            let time = planar::vertex_edge(from, to, gap)
                .unwrap()
                .filter(|_| vertex != a && vertex != b);
            expected.extend(time.map(|time| (Kind::VertexEdge, [vertex, a, b, b], time)));
        }
        let particles =
            Vec::from_iter((0..count).filter(|vertex| !edges.as_flattened().contains(vertex)));
        for (&a, &b) in particles
            .iter()
            .flat_map(|a| particles.iter().map(move |b| (a, b)))
            .filter(|(a, b)| a < b)
        {
            let [from, to] = [&start, &end].map(|frame| [a, b].map(|v| at(frame, v)));
            expected.extend(
                planar::vertex_vertex(from, to, gap)
                    .unwrap()
                    .map(|time| (Kind::VertexVertex, [a, b, b, b], time)),
            );
        }

        let (mut mesh, options) = (
            planar::Mesh::new(count as usize, &edges).unwrap(),
            Options::new().gap(gap),
        );
        let plain = |impact: &ccd::mesh::Impact| {
            (
                impact.pair().kind(),
                impact.pair().vertices(),
                impact.time(),
            )
        };
        assert_eq!(
            Vec::from_iter(
                mesh.impacts(&start, &end, options)
                    .unwrap()
                    .iter()
                    .map(plain)
            ),
            expected
        );
        let first = expected.iter().copied().min_by(|a, b| a.2.total_cmp(&b.2));
        assert_eq!(
            mesh.first_impact(&start, &end, options)
                .unwrap()
                .as_ref()
                .map(plain),
            first
        );
        if let Some(reached) = mesh.safe_step(&start, &end, options).unwrap().positions() {
            assert_eq!(mesh.is_clear(&start, reached, options), Ok(true));
            assert!(
                mesh.is_tangled(&start).unwrap() || mesh.intersections(reached).unwrap().is_empty()
            );
        }
        census.count("later", first.is_some_and(|first| first.2 > 0.0));
        census.count("clear", first.is_none());
    });
    census.assert_each_occurred(5);
}

#[test]
fn nalgebras_points_and_vectors_convert() {
    let wall = |x: f32| [[x, 0.0], [0.0, -1.0], [0.0, 1.0]];
    let [start, end] = [1.0, -1.0].map(|x| wall(x).map(nalgebra::Point2::from));
    assert_eq!(planar::vertex_edge(start, end, 0.0), Ok(Some(0.5)));
    assert_eq!(
        planar::triangle(start.map(|p| p.coords), end.map(|p| p.coords)),
        Ok(Some(0.5))
    );
}
