//! A safe step is clear after rounding, however little room there is.

use super::step::{Step, hit};
use crate::runner::{Random, drawn, for_all, seed};
use ccd::mesh::{Mesh, Options, SafeStep};
use ccd::{Scalar, toi};
use rand::{Rng, SeedableRng};
use std::cell::Cell;

fn widened<T: Scalar>(positions: &[[T; 3]]) -> Vec<[f64; 3]> {
    positions.iter().map(|p| p.map(T::into)).collect()
}

fn assert_step_is_safe<T: Scalar>(mut step: Step, narrow: fn(f64) -> T) {
    let [start, end] = [&mut step.start, &mut step.end].map(|frame| {
        let narrowed: Vec<[T; 3]> = frame.iter().map(|p| p.map(narrow)).collect();
        *frame = widened(&narrowed);
        narrowed
    });
    let first = step.hits().into_iter().min_by(|a, b| a.2.total_cmp(&b.2));
    let options = Options::new().gap(step.gap).step_fraction(0.99);
    match step.mesh().safe_step(&start, &end, options).unwrap() {
        SafeStep::Full { positions, .. } => {
            assert_eq!((first, widened(&positions)), (None, step.end));
        }
        SafeStep::Partial {
            time,
            positions,
            impact,
            ..
        } => {
            assert_eq!(Some(hit(&impact)), first);
            assert!((0.0..=0.99 * impact.time()).contains(&time));
            step.end = widened(&positions);
            assert_eq!(step.hits(), []);
        }
        SafeStep::InContact { pair, .. } => {
            step.end = step.start.clone();
            assert_eq!((pair.kind(), pair.vertices(), 0.0), step.hits()[0]);
        }
    }
}

#[test]
fn safe_step_is_clear_by_brute_force() {
    for_all(100, drawn(Step::any), |step| {
        assert_step_is_safe(step.clone(), |x| x);
        assert_step_is_safe(step, |x| x.clamp(-3e38, 3e38) as f32);
    });
}

#[test]
fn backing_off_gives_the_time_of_the_safe_step() {
    let partial_steps = Cell::new(0);
    for_all(300, drawn(Step::any), |step| {
        let (mut mesh, options) = (step.mesh(), Options::new().gap(step.gap).step_fraction(0.5));
        let safe = mesh.safe_step(&step.start, &step.end, options).unwrap();
        let mut first_impact = |end: &[[f64; 3]]| {
            let first = mesh.first_impact(&step.start, end, options)?;
            Ok(first.map(|impact| impact.time()))
        };
        if let Some(impact) = first_impact(&step.end).unwrap() {
            let time = toi::back_off(&step.start, &step.end, impact, 0.5, first_impact);
            assert_eq!(time, Ok(safe.time()));
            partial_steps.set(partial_steps.get() + usize::from(impact > 0.0));
        }
    });
    assert!(partial_steps.get() > 20);
}

#[test]
fn backing_off_is_clear_whether_f32_positions_are_computed_in_f32_or_in_f64() {
    let (random, mut shortened) = (&mut Random::seed_from_u64(seed()), 0);
    for _ in 0..4000 {
        let floor = random.random_range(0.5..1.0_f32);
        let (from, to) = (floor.next_up(), floor - random.random_range(0.1..3.0));
        let ground = toi::HalfSpace::new([0.0, 0.0, floor], [0.0, 0.0, 1.0]).unwrap();
        let (start, end) = ([[0.0, 0.0, from]], [[0.0, 0.0, to]]);
        let first_impact = |to: &[[f32; 3]]| toi::vertex_plane(start[0], to[0], &ground, 0.0);
        let impact = first_impact(&end).unwrap().unwrap();
        let time = toi::back_off(&start, &end, impact, 0.5, first_impact).unwrap();
        let in_f64 = f64::from(from) + time * (f64::from(to) - f64::from(from));
        assert!(time > 0.0 && in_f64 as f32 > floor && from + time as f32 * (to - from) > floor);
        shortened += usize::from(time < 0.5 * impact);
    }
    assert!(shortened > 100);
}

#[test]
fn backing_off_is_short_of_a_subnormal_impact_and_refuses_a_time_outside_the_step() {
    let back_off = |impact| toi::back_off(&[[0.0; 3]], &[[1.0; 3]], impact, 0.8, |_| Ok(None));
    assert_eq!(back_off(f64::from_bits(2)), Ok(f64::from_bits(1)));
    assert!(back_off(1.5).is_err() && back_off(f64::NAN).is_err());
}

#[test]
fn time_and_positions_tell_how_far_each_kind_of_step_went() {
    // A particle above a triangle, at this height.
    let frame = |z: f64| {
        [
            [0.0, 0.0, 0.0],
            [4.0, 0.0, 0.0],
            [0.0, 4.0, 0.0],
            [1.0, 1.0, z],
        ]
    };
    let mut mesh = Mesh::new(4, &[[0, 1, 2]]).unwrap();
    let mut fall = |from: f64, to: f64| {
        let options = Options::new().step_fraction(0.5);
        let step = mesh.safe_step(&frame(from), &frame(to), options).unwrap();
        (step.time(), step.positions().map(<[_]>::to_vec))
    };
    assert_eq!(fall(2.0, 1.0), (1.0, Some(frame(1.0).to_vec())));
    assert_eq!(fall(2.0, -2.0), (0.25, Some(frame(1.0).to_vec())));
    assert_eq!(fall(0.0, 1.0), (0.0, None));
}

/// Drives two bumpy sheets through each other, again and again, until ulps are all that parts them.
fn crush<T: Scalar>(narrow: fn(f64) -> T, ulp: f64) {
    let random = &mut Random::seed_from_u64(seed());
    let step = Step::sheets(3, random);
    let (mut mesh, upper) = (step.mesh(), step.start.len() / 2);
    let mut jitter = |size: f64| random.random_range(-size..size);
    let rough = |p: &[f64; 3]| p.map(|x| narrow(x + 1.0 + jitter(0.05)));
    let mut positions: Vec<[T; 3]> = step.start.iter().map(rough).collect();

    let (mut cut_short, mut moved) = (0, 0);
    for round in 0..1000 {
        // Pulling back now and then lets the sheets meet in new places.
        let push = if round % 50 == 49 { -0.01 } else { 0.3 };
        let target = |(vertex, &[x, y, z]): (usize, &[f64; 3])| {
            let towards = if vertex < upper { push } else { -push };
            [x, y, z + towards].map(|x| narrow(x + jitter(0.02 * push.abs())))
        };
        let before = widened(&positions);
        let end: Vec<[T; 3]> = before.iter().enumerate().map(target).collect();
        let next = match mesh.safe_step(&positions, &end, Options::new()).unwrap() {
            SafeStep::Full { positions, .. } => positions,
            SafeStep::Partial { positions, .. } => {
                cut_short += 1;
                positions
            }
            SafeStep::InContact { pair, .. } => {
                panic!("round {round} starts with {pair} in contact")
            }
        };
        assert_eq!(mesh.intersections(&next).unwrap(), [], "round {round}");
        assert_eq!(mesh.is_clear(&positions, &next, Options::new()), Ok(true));
        moved += usize::from(widened(&next) != before);
        positions = next;
        if round % 50 == 48 {
            let close = mesh.close_pairs(&positions, 32.0 * ulp, Options::new());
            assert!(!close.unwrap().is_empty(), "round {round} stops far short");
        }
    }
    assert!(cut_short > 900 && moved > 100, "{cut_short} {moved}");
}

#[test]
fn a_thousand_crushing_steps_leave_no_intersection_in_f32() {
    crush(|x| x as f32, f32::EPSILON.into());
}

#[test]
fn a_thousand_crushing_steps_leave_no_intersection_in_f64() {
    crush(|x| x, f64::EPSILON);
}
