//! Which pairs the float stages take, and what they make of them.

use rand::Rng;

use crate::Kind;
use crate::number::power_of_two;
use crate::pair::Stage;
use crate::pair_motion::chord::Chords;
use crate::pair_motion::{HalfSpace, Motion, PairMotion};
use crate::point::{Xyz, trajectories};
use crate::polygon::MovingPair;
use crate::testing::apart::widest_gap;
use crate::testing::{Random, pick, seeded};

/// A pair motion that owns its parts.
#[derive(Clone, Copy, Debug)]
struct Case {
    kind: Kind,
    points: [Xyz; 4],
    motions: [Option<Motion>; 2],
    half_space: Option<HalfSpace>,
    gap: f64,
}

/// Multiples of 2⁻¹⁰. They keep the exact stage quick, and can be scaled to subnormals exactly.
fn on_a_grid<const N: usize>(random: &mut Random) -> [f64; N] {
    [(); N].map(|()| f64::from(random.random_range(-1024..=1024)) / 1024.0)
}

fn any_motion(random: &mut Random) -> Motion {
    let [pivot, c0, c1] = [(); 3].map(|()| on_a_grid(random).map(|x| 0.25 * x));
    Motion::of(pivot, [c0, c1], [on_a_grid(random), on_a_grid(random)])
}

impl Case {
    fn any_pair(random: &mut Random) -> Self {
        let kind = pick(
            &[Kind::VertexFace, Kind::EdgeEdge, Kind::VertexEdge],
            random,
        );
        Self {
            kind,
            points: kind.padded([(); 4].map(|()| on_a_grid(random))),
            motions: [(); 2].map(|()| Some(any_motion(random))),
            half_space: None,
            gap: pick(&[0.0, 0.125], random),
        }
    }

    fn any_vertex_and_plane(random: &mut Random) -> Self {
        let [vertex, point, normal] = [(); 3].map(|()| on_a_grid(random));
        Self {
            kind: Kind::VertexVertex,
            points: [vertex, point, point, point],
            motions: [Some(any_motion(random)), None],
            half_space: Some(HalfSpace::new(point, normal).unwrap()),
            gap: pick(&[0.0, 0.125], random),
        }
    }

    /// A vertex whose arc bulges towards a wall, and is nearest to it at about `time`.
    fn swinging_past_a_wall(time: f64) -> Self {
        let quaternion = |t: f64| [0.0, 0.0, 0.25 * (t - time), 1.0];
        Self {
            kind: Kind::VertexFace,
            points: [
                [1.0, 0.0, 0.0],
                [1.125, -4.0, -1.0],
                [1.125, 4.0, -1.0],
                [1.125, 0.0, 4.0],
            ],
            motions: [
                Some(Motion::of(
                    [0.0; 3],
                    [[0.0; 3]; 2],
                    [0.0, 1.0].map(quaternion),
                )),
                None,
            ],
            half_space: None,
            gap: 0.0,
        }
    }

    fn any(random: &mut Random) -> Self {
        pick(&[Self::any_pair, Self::any_vertex_and_plane], random)(random)
    }

    /// The same problem, with its lengths, quaternions and normal times these powers of two.
    fn scaled(self, [lengths, quaternions, normal]: [i32; 3]) -> Self {
        let length = |point: Xyz| point.map(|x| libm::scalbn(x, lengths));
        let motion = |motion: Motion| {
            let turn = (motion.quaternions).map(|q| q.map(|x| libm::scalbn(x, quaternions)));
            Motion::of(length(motion.pivot), motion.centres.map(length), turn)
        };
        let half_space = |half_space: HalfSpace| {
            let normal = half_space.normal().map(|x| libm::scalbn(x, normal));
            HalfSpace::new(length(half_space.point()), normal).unwrap()
        };
        Self {
            kind: self.kind,
            points: self.points.map(length),
            motions: self.motions.map(|own| own.map(motion)),
            half_space: self.half_space.map(half_space),
            gap: libm::scalbn(self.gap, lengths),
        }
    }

    fn ask<T>(&self, question: impl FnOnce(&PairMotion) -> T) -> T {
        question(&PairMotion {
            local: MovingPair {
                kind: self.kind,
                trajectories: &trajectories(&self.points, &self.points),
            },
            motions: self.motions.each_ref().map(Option::as_ref),
            half_space: self.half_space.as_ref(),
        })
    }

    fn time_and_stage(&self) -> (Option<f64>, Stage) {
        self.ask(|pair_motion| pair_motion.first_time_and_stage(self.gap, 1.0))
    }
}

/// The exact stage would give the same answers, so only this shows a search that gives up.
#[test]
fn pairs_in_general_position_need_no_integers() {
    let (random, mut impacts) = (&mut seeded(), 0);
    for _ in 0..1000 {
        let case = Case::any(random);
        let (time, stage) = case.time_and_stage();
        assert_eq!(stage, Stage::Roots, "{case:?}");
        impacts += usize::from(time > Some(0.0));
    }
    assert!(impacts > 100, "{impacts}");
}

#[test]
fn a_time_does_not_depend_on_the_size_of_lengths_quaternions_or_normals() {
    let random = &mut seeded();
    let cases = core::iter::repeat_with(|| Case::any(random));
    for case in cases
        .filter(|case| case.time_and_stage().0 > Some(0.0))
        .take(12)
    {
        let lengths = [-1060, -180, 90, 170, 1020].map(|exponent| [exponent, 0, 0]);
        let others = [[0, -600, 0], [0, 600, 0], [0, 0, -1060], [0, 0, 1020]];
        let (time, _) = case.time_and_stage();
        for exponents in lengths.into_iter().chain(others) {
            let (scaled_time, _) = case.scaled(exponents).time_and_stage();
            assert_eq!(scaled_time, time, "{case:?} {exponents:?}");
        }
    }
}

#[test]
fn one_input_out_of_range_keeps_a_pair_motion_from_the_float_stages() {
    let case = Case::any_vertex_and_plane(&mut seeded());
    let is_tame = |case: Case| case.ask(|pair_motion| pair_motion.is_tame(case.gap));
    assert!(is_tame(case.scaled([99, 4, 0])));
    assert!(!is_tame(case.scaled([110, 0, 0])));
    assert!(!is_tame(case.scaled([0, 20, 0])));
    assert!(!is_tame(Case { gap: 1e31, ..case }));
    for axis in 0..3 {
        for (exponent, expected) in [(-31, false), (-29, true), (29, true), (31, false)] {
            let mut normal = [0.0; 3];
            normal[axis] = -power_of_two(exponent);
            let half_space = Some(HalfSpace::new(case.points[1], normal).unwrap());
            assert_eq!(is_tame(Case { half_space, ..case }), expected, "{normal:?}");
        }
    }
}

#[test]
fn an_impact_among_lengths_that_are_out_of_range_is_left_to_integers() {
    let random = &mut seeded();
    let mut cases = core::iter::repeat_with(|| Case::any_vertex_and_plane(random));
    let case = cases.find(|case| case.time_and_stage().0 > Some(0.0));
    let (_, stage) = case.unwrap().scaled([110, 0, 0]).time_and_stage();
    assert_eq!(stage, Stage::Exact);
}

#[test]
#[cfg(feature = "std")]
fn chords_clear_a_turning_vertex_that_no_axis_parts_from_a_face() {
    let turn = [[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 0.05, 1.0]];
    let case = Case {
        kind: Kind::VertexFace,
        points: [[1.0; 3], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0], [0.0, 0.0, 4.0]],
        motions: [Some(Motion::of([0.0; 3], [[0.0; 3]; 2], turn)), None],
        half_space: None,
        gap: 0.0,
    };
    // The vertex starts 1/√3, or about 0.577, from the face, and drifts away from it.
    assert!(!case.ask(|pair_motion| pair_motion.may_come_within(0.57, 1.0)));
    assert!(case.ask(|pair_motion| pair_motion.may_come_within(0.58, 1.0)));
}

#[cfg(feature = "std")]
#[test]
fn no_piece_that_holds_the_first_contact_is_said_to_stay_beyond_the_gap() {
    let (random, mut earlier) = (&mut seeded(), 0);
    for _ in 0..1000 {
        let case = Case::any(random);
        let Some(time) = case.time_and_stage().0 else {
            continue;
        };
        let stays_beyond = |span| case.ask(|pair_motion| pair_motion.stays_beyond(case.gap, span));
        for length in [0.0, 1e-12, 1e-6, 1e-3, 0.1, 1.0] {
            let (before, after) = ((time - length).max(0.0), (time.next_up() + length).min(1.0));
            assert!(
                !stays_beyond([before, time.next_up()]) && !stays_beyond([time, after]),
                "{case:?}"
            );
        }
        earlier += usize::from(time > 2e-3 && stays_beyond([time - 2e-3, time - 1e-3]));
    }
    assert!(earlier > 100, "{earlier}");
}

/// Chords are nearly exact on short pieces, and their bound is where an arc bulges towards a wall.
#[test]
fn pieces_that_are_cleared_at_once_hold_no_contact_even_at_the_widest_gap() {
    let (random, mut cleared, mut close) = (&mut seeded(), 0, 0);
    for _ in 0..400 {
        let step = pick(&[0.25, 0.0625, power_of_two(-12)], random);
        let (cuts, pieces) = (
            [0.0, 1.0, 2.0, 3.0, 4.0].map(|cut| cut * step),
            random.random_range(1..=4),
        );
        let swinging = Case::swinging_past_a_wall(cuts[pieces] - 0.5 * step);
        let case = pick(&[swinging, Case::any(random), Case::any(random)], random);
        let open = 0b0101_0101 >> (2 * (4 - pieces));
        let is_clear = |gap| {
            case.ask(|pair_motion| Chords::new(pair_motion, gap).open_pieces(&cuts, open) == 0)
        };
        let Some(gap) = widest_gap(is_clear) else {
            continue;
        };
        let meets = |gap| {
            case.ask(|pair_motion| pair_motion.exact_first_time(gap, 1.0))
                .is_some_and(|time| time < cuts[pieces])
        };
        assert!(!meets(gap), "{case:?} at {gap:e} in {pieces} of {cuts:?}");
        cleared += 1;
        close += usize::from(meets(1.001 * gap));
    }
    assert!(cleared > 200 && close > 50, "{cleared} and {close}");
}
