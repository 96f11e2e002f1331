//! Every impact, the first, any, and close pairs.

use super::step::{Hit, Step, hit};
use crate::runner::{Random, drawn, for_all};
use ccd::mesh::{Detection, Mesh, Options, Pair};
use ccd::{Kind, Point, Scalar};
use rand::Rng;
use std::cell::RefCell;
use std::collections::BTreeSet;

fn assert_finds<T: Scalar, P: Point<T>>(
    mesh: &mut Mesh,
    [start, end]: [&[P]; 2],
    options: Options,
    expected: &[Hit],
) {
    let impacts = mesh.impacts(start, end, options).unwrap();
    assert_eq!(impacts.iter().map(hit).collect::<Vec<_>>(), expected);
    let first = mesh.first_impact(start, end, options).unwrap();
    let earliest = expected.iter().min_by(|a, b| a.2.total_cmp(&b.2));
    assert_eq!(first.as_ref().map(hit).as_ref(), earliest);
    assert_eq!(mesh.is_clear(start, end, options), Ok(expected.is_empty()));
}

fn assert_step_finds(mesh: &mut Mesh, step: &Step, options: Options, expected: &[Hit]) {
    let frames = [&step.start[..], &step.end];
    assert_finds(mesh, frames, options.gap(step.gap), expected);
}

#[test]
fn impacts_equal_brute_force() {
    for_all(400, drawn(Step::any), |step| {
        let mut mesh = step.mesh();
        assert!(mesh.edges().iter().eq(&step.all_edges()));
        assert_step_finds(&mut mesh, &step, Options::new(), &step.hits());
    });
}

#[test]
fn a_pair_gives_its_face_as_the_mesh_was_given_it() {
    // The orders in which a face listed its smallest, middle and largest vertex.
    let orders = RefCell::new(BTreeSet::new());
    for_all(100, drawn(Step::soup), |step| {
        let options = Options::new().gap(step.gap);
        for impact in step
            .mesh()
            .impacts(&step.start, &step.end, options)
            .unwrap()
        {
            let pair = impact.pair();
            let given = pair.triangle().map(|index| step.triangles[index as usize]);
            assert_eq!(pair.face(), given);
            assert_eq!(given.is_some(), pair.kind() == Kind::VertexFace);
            (orders.borrow_mut()).extend(given.map(|[a, b, c]| [a < b, b < c, c < a]));
        }
    });
    assert_eq!(orders.borrow().len(), 6);
}

#[test]
fn impacts_of_a_deep_tree_equal_brute_force() {
    let steps = drawn(|random| Step::sheets(7, random).placed(random));
    for_all(10, steps, |step| {
        assert_step_finds(&mut step.mesh(), &step, Options::new(), &step.hits());
    });
}

#[test]
fn impacts_of_a_large_mesh_do_not_depend_on_threads() {
    let steps = drawn(|random| Step::sheets(40, random));
    for_all(1, steps, |mut step| {
        // Slide half a cell while falling through, so that no contact is degenerate.
        let upper = step.start.len() / 2;
        for (from, to) in step.start.iter().zip(&mut step.end).skip(upper) {
            *to = [from[0] + 0.37, from[1] + 0.21, -0.4];
        }
        let on_threads = |count: usize| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build();
            pool.unwrap().install(|| {
                let (mut mesh, options) = (step.mesh(), Options::new());
                let all = mesh.impacts(&step.start, &step.end, options);
                (all, mesh.first_impact(&step.start, &step.end, options))
            })
        };
        let alone = on_threads(1);
        assert!(alone.0.as_ref().unwrap().len() > upper);
        assert!(alone == on_threads(3));
    });
}

#[test]
fn parity_keeps_the_impacts_with_odd_parity() {
    for_all(150, drawn(Step::any), |mut step| {
        step.gap = 0.0;
        let mut expected = step.hits();
        expected.retain(|&(kind, vertices, _)| step.query(kind, vertices).parity());
        let options = Options::new().detection(Detection::Parity);
        assert_step_finds(&mut step.mesh(), &step, options, &expected);
    });
}

#[test]
fn filter_drops_exactly_the_pairs_that_it_refuses() {
    let keeps = |[a, b, c, d]: [u32; 4]| (a + 2 * b + 4 * c + 3 * d).is_multiple_of(5);
    for_all(100, drawn(Step::any), |step| {
        let mut expected = step.hits();
        expected.retain(|&(_, vertices, _)| keeps(vertices));
        let filter = |pair: Pair| keeps(pair.vertices());
        let options = Options::new().filter(&filter);
        assert_step_finds(&mut step.mesh(), &step, options, &expected);
    });
}

#[test]
fn close_pairs_equal_brute_force() {
    for_all(200, drawn(Step::any), |mut step| {
        step.end = step.start.clone();
        let close = (step.mesh()).close_pairs(&step.start, step.gap, Options::new());
        let as_hit = |pair: Pair| (pair.kind(), pair.vertices(), 0.0);
        let found: Vec<Hit> = close.unwrap().into_iter().map(as_hit).collect();
        assert_eq!(found, step.hits());
    });
}

#[test]
fn f32_positions_give_the_impacts_of_their_exact_values() {
    let narrow = |p: &[f64; 3]| glam::Vec3::from(p.map(|x| x.clamp(-3e38, 3e38) as f32));
    let steps = drawn(Step::any);
    for_all(60, steps, |mut step| {
        let [start, end] = [&mut step.start, &mut step.end].map(|frame| {
            let narrowed: Vec<glam::Vec3> = frame.iter().map(narrow).collect();
            *frame = narrowed.iter().map(|p| p.as_dvec3().into()).collect();
            narrowed
        });
        let options = Options::new().gap(step.gap);
        assert_finds(&mut step.mesh(), [&start, &end], options, &step.hits());
    });
}

#[test]
fn one_mesh_serves_unlike_steps_and_queries_in_turn() {
    let steps = drawn(|random: &mut Random| {
        let mut step = match random.random() {
            true => Step::soup(random),
            false => Step::sheets(2, random),
        };
        [(); 4].map(|()| {
            let placed = step.clone().placed(random);
            step.scatter(random);
            placed
        })
    });
    for_all(25, steps, |steps| {
        let mut mesh = steps[0].mesh();
        for step in &steps {
            mesh.set_obstacles(step.obstacles.iter().copied()).unwrap();
            assert_step_finds(&mut mesh, step, Options::new(), &step.hits());
            let fresh = step.mesh().intersections(&step.end);
            assert_eq!(mesh.intersections(&step.end), fresh);
        }
    });
}
