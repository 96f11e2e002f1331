//! The filter for still cells against the exact intersection test.

use fearless_simd::dispatch;
use rand::Rng;
use rand::seq::SliceRandom;

use crate::number::UNIT_ROUNDOFF;
use crate::point::{Xyz, trajectory};
use crate::simplex::separate::{
    AREA_ERROR, VOLUME_ERROR, are_separate, area_beside, height, normal,
};
use crate::simplex::simplices_intersect;
use crate::testing::{Tallied, Tally, levels, pick, seeded};

/// Whether the filter parts the cells on every level. If it does on any, they must not intersect.
fn is_soundly_parted(points: [Xyz; 6], first: &[u32], second: &[u32]) -> bool {
    let trajectories = points.map(|point| trajectory(point, point));
    let [a, b] = [first, second].map(|cell| [0, 1, 2].map(|i| cell[i.min(cell.len() - 1)]));
    let pairs = [0, 1, 2].map(|i| [&trajectories[a[i] as usize], &trajectories[b[i] as usize]]);
    let parts = |level| dispatch!(level, simd => are_separate(simd, a, b, pairs));
    let answers: Vec<bool> = levels().into_iter().map(parts).collect();
    if answers.contains(&true) {
        let intersect = simplices_intersect(first, second, |vertex| points[vertex as usize]);
        assert!(!intersect, "{points:?} {first:?} {second:?}");
    }
    !answers.contains(&false)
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
