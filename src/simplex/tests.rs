//! The filter for still cells against the exact intersection test.

use fearless_simd::dispatch;
use rand::Rng;
use rand::seq::SliceRandom;

use crate::number::UNIT_ROUNDOFF;
use crate::point::{Xyz, trajectory};
use crate::simplex::separate::{AREA_ERROR, VOLUME_ERROR, area_beside, height, normal, triage};
use crate::simplex::simplices_intersect;
use crate::testing::{Tallied, Tally, levels, pick, seeded};

/// Whether the filter parts the cells on every level. Whatever it says on any must be so.
fn is_soundly_parted(points: [Xyz; 6], first: &[u32], second: &[u32]) -> bool {
    sound_answer(points, first, second) == Some(false)
}

fn sound_answer(points: [Xyz; 6], first: &[u32], second: &[u32]) -> Option<bool> {
    let trajectories = points.map(|point| trajectory(point, point));
    let [a, b] = [first, second].map(|cell| [0, 1, 2].map(|i| cell[i.min(cell.len() - 1)]));
    let pairs = [0, 1, 2].map(|i| [&trajectories[a[i] as usize], &trajectories[b[i] as usize]]);
    let answer = |level| dispatch!(level, simd => triage(simd, a, b, pairs));
    let answers = Vec::from_iter(levels().into_iter().map(answer));
    let intersect = simplices_intersect(first, second, |vertex| points[vertex as usize]);
    assert!(
        !answers.contains(&Some(!intersect)),
        "{points:?} {first:?} {second:?}"
    );
    (!answers.contains(&None)).then_some(intersect)
}

#[test]
fn triangles_in_general_position_are_all_decided() {
    let (random, mut counts) = (&mut seeded(), [0; 2]);
    for _ in 0..4000 {
        let points = [(); 6].map(|()| [(); 3].map(|()| random.random()));
        counts[usize::from(sound_answer(points, &[0, 1, 2], &[3, 4, 5]).unwrap())] += 1;
    }
    assert!(counts.iter().all(|&count| count > 500));
}

/// Two triangles reach through each other's planes, and an edge of each passes the other within rounding.
#[test]
fn triangles_whose_edges_nearly_meet_are_decided_only_when_that_is_sure() {
    let (random, mut undecided) = (&mut seeded(), 0);
    for _ in 0..4000 {
        let unit = libm::scalbn(1.0, pick(&[0, 0, 0, 0, 0, 0, 341, -350, -530], random));
        let [meeting, along, across, tip, other_tip]: [Xyz; 5] =
            [(); 5].map(|()| [(); 3].map(|()| random.random_range(-1.0..1.0)));
        let end = |way: Xyz, share: f64| [0, 1, 2].map(|k| meeting[k] + share * way[k]);
        let points = [
            end(along, 0.9),
            end(along, -0.7),
            tip,
            end(across, 0.8),
            end(across, -0.6),
            other_tip,
        ];
        let mut first = [0, 1, 2];
        first.shuffle(random);
        undecided += usize::from(
            sound_answer(points.map(|own| own.map(|x| x * unit)), &first, &[3, 4, 5]).is_none(),
        );
    }
    assert!(undecided > 1000);
}

#[test]
fn cells_on_a_grid_are_parted_only_when_they_do_not_intersect() {
    let random = &mut seeded();
    let mut parted = 0;
    for _ in 0..4000 {
        let height = pick(&[0.0, 1.0], random);
        let points = [(); 6]
            .map(|()| [1.0, 1.0, height].map(|unit| unit * f64::from(random.random_range(-2..=2))));
        let mut second = [0, 1, 2, 3, 4, 5];
        second.shuffle(random);
        let [a, b] = [(); 2].map(|()| pick(&[1, 2, 3, 3, 3, 3], random));
        parted += usize::from(is_soundly_parted(points, &[0, 1, 2][..a], &second[..b]));
    }
    assert!(parted > 1000);
}

/// A vertex of the second triangle is within rounding of the first one's face, or of its edge when
/// both are flat.
#[test]
fn cells_within_rounding_of_each_other_are_parted_only_when_they_do_not_intersect() {
    let random = &mut seeded();
    for _ in 0..6000 {
        let is_flat = random.random();
        let unit = libm::scalbn(1.0, pick(&[0, 0, 0, 0, 0, 0, 341, -350, -530], random));
        let [a, b, c] = [[-1.0, -1.0, 1.0], [1.0, 1.0, 1.0], [1.0, -1.0, -1.0]]
            .map(|corner| corner.map(|x| x * random.random_range(0.52..0.6)));
        let towards_c = if is_flat { 0.0 } else { random.random() };
        let towards_b = (1.0 - towards_c) * random.random::<f64>();
        let near = [0, 1, 2].map(|k| a[k] + towards_b * (b[k] - a[k]) + towards_c * (c[k] - a[k]));
        let points = [a, b, c, near, [-0.5, 0.5, -0.5], [-0.4, 0.5, -0.5]]
            .map(|[x, y, z]| [x, y, if is_flat { 0.0 } else { z }].map(|x| x * unit));
        let mut first = [0, 1, 2];
        first.shuffle(random);
        is_soundly_parted(points, &first, &[3, 4, 5]);
    }
}

#[test]
fn error_constants_cover_the_roundings_of_their_formulas() {
    // The bounds are in terms of the extents, so each difference counts as one rounded input.
    let [origin, point] = [
        [Tally::ZERO; 3],
        [0, 1, 2].map(|axis| Tally::input(axis, 0)),
    ];
    let along = [point[0] - origin[0], point[1] - origin[1]];
    let normal = normal::<Tallied, _>(&[origin, point, point]);
    for (bound, tally) in [
        (VOLUME_ERROR, height::<Tallied, _>(&normal, &origin, &point)),
        (
            AREA_ERROR,
            area_beside::<Tallied, _>(along, [Tally::ZERO; 2], [point[0], point[1]]),
        ),
    ] {
        // One `u` is left for higher orders.
        let needed = f64::from(tally.factor() + 1) * UNIT_ROUNDOFF;
        assert!(needed <= bound && bound < 2.0 * needed);
    }
}
