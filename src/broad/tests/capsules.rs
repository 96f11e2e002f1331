//! Capsules hold what they are fitted to, and part only what stays apart.

use glam::{DMat3, DVec3};

use super::leaf;
use crate::Kind;
use crate::broad::capsule::Capsule;
use crate::point::Trajectory;
use crate::simd::best_level;
use crate::testing::apart::{in_cube, meets_by, moving, resize, turn, widest_gap};
use crate::testing::{Random, pick, seeded};

/// The ends of two rods that lie side by side along `along`.
fn bundle(turn: DMat3, centre: DVec3, along: DVec3, random: &mut Random) -> [Trajectory; 4] {
    let width = pick(&[0.0, 1e-15, 1e-3, 0.05], random);
    let motion = in_cube(random) * pick(&[0.0, 0.0, 0.3], random);
    [-1.0, 1.0, -0.9, 0.8].map(|share| {
        let start = centre + share * along + width * in_cube(random);
        moving(turn * start, turn * (motion + width * in_cube(random)))
    })
}

fn around(points: &[Trajectory]) -> Capsule {
    Capsule::around(points.iter().map(|point| (point, 0.0)))
}

/// Whether a point is inside at both ends of the step.
fn holds(capsule: &Capsule, point: Trajectory) -> bool {
    let [a, b] = capsule.ends;
    capsule.radius == f64::INFINITY
        || [0, 1].into_iter().all(|frame| {
            let frozen = [point, a, b, b].map(|trajectory| trajectory.map(|ends| [ends[frame]; 2]));
            meets_by(Kind::VertexEdge, frozen, capsule.radius, 0.0)
        })
}

#[test]
fn capsules_of_points_of_capsules_and_of_boxes_hold_their_points() {
    let (random, mut thin, mut overflows) = (&mut seeded(), 0, 0);
    for _ in 0..300 {
        let (turn, shift) = (turn(random), in_cube(random) * pick(&[0.0, 0.1], random));
        let mut bundles = [DVec3::ZERO, shift].map(|centre| bundle(turn, centre, DVec3::X, random));
        resize(bundles.as_flattened_mut(), random);
        let children = bundles.map(|points| around(&points));
        let parent = Capsule::around(children.iter().flat_map(Capsule::balls));
        let ball = Capsule::ball(&leaf(best_level(), &bundles.as_flattened().repeat(3)).0);
        for (child, points) in children.iter().zip(bundles) {
            for capsule in [child, &parent, &ball] {
                let holds_all = points.iter().all(|&point| holds(capsule, point));
                assert!(holds_all, "{capsule:?} around {points:?}");
            }
        }
        thin += usize::from(parent.is_thin);
        overflows += usize::from(parent.radius.is_infinite());
    }
    assert!(thin > 100 && overflows > 0, "{thin} and {overflows}");
}

#[test]
fn capsules_part_only_rods_that_stay_apart() {
    let (random, mut parted, mut close) = (&mut seeded(), 0, 0);
    for _ in 0..500 {
        let (turn, height) = (turn(random), pick(&[1e-12, 0.01, 0.3], random));
        let along = pick(&[DVec3::X, DVec3::Y, DVec3::Y], random);
        let mut bundles = [(DVec3::ZERO, DVec3::X), (height * DVec3::Z, along)]
            .map(|(centre, along)| bundle(turn, centre, along, random));
        resize(bundles.as_flattened_mut(), random);
        let [first, second] = bundles.map(|points| around(&points));
        let Some(reach) = widest_gap(|reach| first.stays_beyond(&second, reach)) else {
            continue;
        };
        let [a, b] = bundles;
        let rods = [[0, 0], [0, 2], [2, 0], [2, 2]].map(|[i, j]| [a[i], a[i + 1], b[j], b[j + 1]]);
        let meet = |gap| (rods.iter()).any(|&rods| meets_by(Kind::EdgeEdge, rods, gap, 1.0));
        assert!(!meet(reach), "{bundles:?} at {reach:e}");
        parted += 1;
        close += usize::from(meet(1.01 * reach));
    }
    assert!(parted > 100 && close > 15, "{parted} and {close}");
}
