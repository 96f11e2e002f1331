//! Pairs of rigid primitives, and half-spaces.

use crate::generate::{any_kind, any_query, grid_point, integer, pick};
use crate::oracle::{self, Turn};
use crate::query::Query;
use crate::runner::{Census, Random, for_seeds};
use ccd::Kind;
use ccd::rigid::{self, Motion, Pair, Primitive};
use ccd::toi::{self, HalfSpace};
use glam::DVec3;
use rand::Rng;

impl Turn {
    /// With small whole numbers, so that ties are common and the oracle is quick.
    pub fn on_a_grid(random: &mut Random) -> Self {
        let mut quaternion = || {
            let mut components = [(); 4].map(|()| integer(1, random));
            components[random.random_range(0..4)] = pick(&[-1.0, 1.0, 2.0], random);
            components
        };
        let quaternions = [quaternion(), quaternion()];
        Self {
            pivot: grid_point(1, random),
            centres: [grid_point(1, random), grid_point(1, random)],
            quaternions: [quaternions[0], pick(&quaternions, random)],
        }
    }

    pub fn any(random: &mut Random) -> Self {
        let turn = pick(&[0.0, 1e-6, 0.05, 0.5, 3.0], random);
        let mut draw = || random.random_range(-1.0..1.0);
        let q0 = [(); 4].map(|()| draw());
        Self {
            pivot: [(); 3].map(|()| 0.2 * draw()),
            centres: [(); 2].map(|()| [(); 3].map(|()| 0.5 * draw())),
            quaternions: [q0, q0.map(|x| x + turn * draw())],
        }
    }

    pub fn motion(&self) -> Motion {
        let ([c0, c1], [q0, q1]) = (self.centres, self.quaternions);
        Motion::new(c0, q0, c1, q1)
            .unwrap()
            .pivot(self.pivot)
            .unwrap()
    }
}

/// A primitive with a motion takes its local points from the query's start.
pub fn pair_of<'a>(query: &Query, motions: [Option<&'a Motion>; 2]) -> Pair<'a> {
    fn primitive<'a, const N: usize>(
        query: &Query,
        first: usize,
        motion: Option<&'a Motion>,
    ) -> Primitive<'a, N> {
        let [start, end] =
            [query.start, query.end].map(|points| std::array::from_fn(|i| points[first + i]));
        motion.map_or(Primitive::linear(start, end), |motion| {
            Primitive::rigid(start, motion)
        })
    }
    let [a, b] = motions;
    let vertex = primitive::<1>(query, 0, a);
    match query.kind {
        Kind::VertexFace => Pair::of(vertex, primitive::<3>(query, 1, b)),
        Kind::EdgeEdge => Pair::of(primitive::<2>(query, 0, a), primitive::<2>(query, 2, b)),
        Kind::VertexEdge => Pair::of(vertex, primitive::<2>(query, 1, b)),
        Kind::VertexVertex => Pair::of(vertex, primitive::<1>(query, 1, b)),
    }
    .unwrap()
}

/// At least one primitive is rigid.
fn any_case(
    random: &mut Random,
    turn: fn(&mut Random) -> Turn,
    point: fn(&mut Random) -> [f64; 3],
) -> (Query, [Option<Turn>; 2]) {
    let (kind, linear) = (any_kind(random), random.random_range(0..4));
    let turns = [0, 1].map(|side| (side != linear).then(|| turn(random)));
    let [mut start, mut end] = [(); 2].map(|()| [(); 4].map(|()| point(random)));
    for i in 0..4 {
        if i >= kind.point_count() {
            (start[i], end[i]) = (start[i - 1], end[i - 1]);
        } else if turns[usize::from(i > usize::from(kind == Kind::EdgeEdge))].is_some() {
            end[i] = start[i];
        }
    }
    (
        Query {
            kind,
            start,
            end,
            gap: pick(&[0.0, 0.0, 0.25, 0.5], random),
        },
        turns,
    )
}

#[test]
fn times_on_a_grid_are_the_oracles() {
    let census = Census::default();
    for_seeds(300, |random| {
        let (query, mut turns) = any_case(random, Turn::on_a_grid, |random| grid_point(1, random));
        // Bodies that are placed at random seldom meet. So in half of the cases, both start at the
        // origin and turn about it.
        if random.random() {
            for turn in turns.iter_mut().flatten() {
                (turn.pivot, turn.centres[0]) = ([0.0; 3], [0.0; 3]);
            }
        }
        let motions = turns.map(|turn| turn.map(|turn| turn.motion()));
        let time =
            pair_of(&query, motions.each_ref().map(Option::as_ref)).time_of_impact(query.gap);
        let expected = oracle::rigid_time_of_impact(&query, turns);
        assert_eq!(time, Ok(expected), "{query:?} {turns:?}");
        census.count("never", expected.is_none());
        census.count("at the start", expected == Some(0.0));
        census.count("touch", query.gap == 0.0 && expected > Some(0.0));
        census.count("approach", query.gap > 0.0 && expected > Some(0.0));
    });
    census.assert_each_occurred(5);
}

fn any_point(random: &mut Random) -> [f64; 3] {
    [(); 3].map(|()| random.random_range(-1.0..1.0))
}

/// The gap is moved to within a few roundings of grazing, where floats are most likely to be wrong.
#[test]
#[cfg(feature = "internals")]
fn floats_agree_with_the_exact_stage_up_to_the_gap_that_just_grazes() {
    use ccd::internals::{Stage, exact_rigid_time, rigid_time};
    let census = Census::default();
    for_seeds(150, |random| {
        let (query, turns) = any_case(random, Turn::any, any_point);
        let motions = turns.map(|turn| turn.map(|turn| turn.motion()));
        let pair = pair_of(&query, motions.each_ref().map(Option::as_ref));
        let check = |gap: f64| {
            let (time, stage) = rigid_time(&pair, gap);
            if stage != Stage::Exact {
                assert_eq!(
                    time,
                    exact_rigid_time(&pair, gap),
                    "{query:?} {turns:?} {gap}"
                );
            }
            census.count(
                "a time from floats",
                time > Some(0.0) && stage != Stage::Exact,
            );
            (time, stage)
        };
        let (mut misses, mut hits) = (0.0, 4.0);
        if check(query.gap).0.is_some() {
            return;
        }
        for _ in 0..60 {
            let gap = f64::midpoint(misses, hits);
            match rigid_time(&pair, gap) {
                (_, Stage::Exact) => break,
                (None, _) => misses = gap,
                (Some(_), _) => hits = gap,
            }
        }
        check(misses);
        check(hits);
        census.count("close to grazing", hits - misses < 1e-9);
    });
    census.assert_each_occurred(30);
}

#[test]
fn a_motion_that_does_not_turn_agrees_with_toi() {
    let census = Census::default();
    for_seeds(600, |random| {
        // The second primitive stands still, in a body whose quaternion changes only in length and sign.
        let mut query = any_query(random);
        let first = 1 + usize::from(query.kind == Kind::EdgeEdge);
        let start = query.start;
        query.end[first..].copy_from_slice(&start[first..]);
        query.gap *= pick(&[0.0, 1.0], random);
        let length = pick(&[1.0, 1.0, -1.0, 3.0], random);
        let still = Motion::new(
            [0.0; 3],
            [0.0, 0.0, 0.0, 1.0],
            [0.0; 3],
            [0.0, 0.0, 0.0, length],
        )
        .unwrap();
        let expected = query.time();
        assert_eq!(
            pair_of(&query, [None, Some(&still)]).time_of_impact(query.gap),
            Ok(expected),
            "{query:?}"
        );
        if first == 1 {
            let upright = [0.0, 0.0, 0.0, 1.0];
            let flight = Motion::new(start[0], upright, query.end[0], upright)
                .unwrap()
                .pivot(start[0])
                .unwrap();
            let pair = Pair::new(query.kind, start, &flight, &still).unwrap();
            assert_eq!(pair.time_of_impact(query.gap), Ok(expected), "{query:?}");
        }
        census.count("hits", expected > Some(0.0));
    });
    census.assert_each_occurred(30);
}

#[test]
fn a_contact_is_at_the_gap_and_its_normal_opposes_the_approach() {
    let census = Census::default();
    for_seeds(1200, |random| {
        let (query, turns) = any_case(random, Turn::any, any_point);
        let motions = turns.map(|turn| turn.map(|turn| turn.motion()));
        let pair = pair_of(&query, motions.each_ref().map(Option::as_ref));
        let Some(time) = pair
            .time_of_impact(query.gap)
            .unwrap()
            .filter(|&time| time > 1e-3)
        else {
            return;
        };
        assert_eq!(pair.until(query.gap, time), Ok(Some(time)));
        assert_eq!(pair.until(query.gap, time.next_down()), Ok(None));
        let [contact, before] = [time, time - 1e-7].map(|time| pair.contact(time).unwrap());
        let [first, second] = contact.points().map(DVec3::from);
        assert!(
            (first.distance(second) - query.gap).abs() < 1e-9,
            "{contact:?}"
        );
        assert!(
            DVec3::from(contact.normal()).dot(before.normal().into()) > 0.99,
            "{contact:?}"
        );
        census.count("touch", query.gap == 0.0);
        census.count("approach", query.gap > 0.0);
    });
    census.assert_each_occurred(20);
}

/// Inside a face that is large enough, and from its front, a plane is met when the face is.
#[test]
fn a_half_space_is_met_when_a_vast_face_on_its_plane_is() {
    let census = Census::default();
    for_seeds(400, |random| {
        let [point, u, v] = [(); 3].map(|()| DVec3::from(grid_point(2, random)));
        let normal = u.cross(v) * pick(&[1.0, -1.0, 0.5_f64.powi(600)], random);
        let Ok(half_space) = HalfSpace::new(point, normal) else {
            return assert_eq!(normal, DVec3::ZERO);
        };
        let [a, b, c] = [u, v, -u - v].map(|arm| (point + 4096.0 * arm).to_array());
        let (gap, motion) = (
            pick(&[0.0, 0.25, 1.0], random),
            pick(&[Turn::any, Turn::on_a_grid], random)(random).motion(),
        );
        let (start, end) = (
            grid_point(2, random),
            pick(&[any_point(random), grid_point(2, random)], random),
        );
        let query = Query {
            kind: Kind::VertexFace,
            start: [start, a, b, c],
            end: [end, a, b, c],
            gap,
        };
        for (motion, found) in [
            (None, toi::vertex_plane(start, end, &half_space, gap)),
            (
                Some(&motion),
                rigid::vertex_plane(start, &motion, &half_space, gap),
            ),
        ] {
            let from = DVec3::from(motion.map_or(start, |motion| motion.position(start, 0.0)));
            let is_inside = (from - point).dot(normal / normal.abs().max_element()) < -1e-9;
            let expected = if is_inside {
                Some(0.0)
            } else {
                pair_of(&query, [motion, None]).time_of_impact(gap).unwrap()
            };
            assert_eq!(found, Ok(expected), "{query:?} {motion:?}");
            census.count("inside", is_inside);
            census.count("later", expected > Some(0.0));
            census.count("never", expected.is_none());
        }
    });
    census.assert_each_occurred(30);
}

/// The plane need have no point that floats can hold. With all lengths times a coordinate of its normal, it has
/// one on that axis.
#[test]
fn a_plane_from_an_equation_is_met_when_the_same_plane_through_a_point_is() {
    let census = Census::default();
    for_seeds(400, |random| {
        let factor = pick(&[3.0, 5.0, 7.0], random);
        let normal = DVec3::new(factor, integer(3, random), integer(3, random));
        let (offset, gap) = (integer(9, random), pick(&[0.0, 0.25], random));
        let (size, length) = (
            pick(&[1.0, 0.5_f64.powi(600), 2.0_f64.powi(20)], random),
            pick(&[1.0, 0.5_f64.powi(200)], random),
        );
        let plane = HalfSpace::from_equation(normal * size, offset * length * size).unwrap();
        let scaled = HalfSpace::new([-offset, 0.0, 0.0], normal).unwrap();
        let [start, end] = [(); 2].map(|()| DVec3::from(grid_point(2, random)));
        let [q0, q1] = [[0.0, 0.0, 0.0, 1.0], [integer(2, random), 1.0, 0.0, 1.0]];
        let times = |plane: &HalfSpace, scale: f64| {
            let (from, to, gap) = (start * scale, end * scale, gap * scale);
            let motion = Motion::new(from, q0, to, q1).unwrap();
            let turning = rigid::vertex_plane(DVec3::Y * scale, &motion, plane, gap);
            [toi::vertex_plane(from, to, plane, gap), turning].map(Result::unwrap)
        };
        let found = times(&plane, length);
        assert_eq!(found, times(&scaled, factor), "{plane:?} {start} {end}");
        assert!((normal.dot(plane.point().into()) / length + offset).abs() < 1e-12);
        census.count("later", found[0] > Some(0.0));
        census.count("never", found[0].is_none());
        census.count("turning", found[1] > Some(0.0));
    });
    census.assert_each_occurred(30);
    let error = HalfSpace::from_equation([0.0, 0.0, 1.0], f64::NAN).unwrap_err();
    assert!(error.to_string().contains("offset is NaN"));
}

#[test]
fn bad_motions_and_planes_name_their_cause() {
    let (origin, upright) = ([0.0; 3], [0.0, 0.0, 0.0, 1.0]);
    let still = Motion::new(origin, upright, origin, upright).unwrap();
    let errors = [
        (
            "quaternion is 0.0",
            Motion::new(origin, [0.0; 4], origin, upright).err(),
        ),
        (
            "quaternion is NaN",
            Motion::new(origin, upright, origin, [1.0, f64::NAN, 0.0, 2.0]).err(),
        ),
        (
            "centre is inf",
            Motion::new(origin, upright, [f64::INFINITY; 3], upright).err(),
        ),
        ("pivot is NaN", still.pivot([f64::NAN; 3]).err()),
        (
            "point 1",
            rigid::vertex_vertex([origin, [f64::NAN; 3]], &still, &still, 0.0).err(),
        ),
        (
            "gap is -1",
            rigid::vertex_edge([origin; 3], &still, &still, -1.0).err(),
        ),
        ("normal is 0.0", HalfSpace::new(origin, origin).err()),
    ];
    for (cause, error) in errors {
        assert!(
            error
                .as_ref()
                .is_some_and(|error| error.to_string().contains(cause)),
            "{cause}: {error:?}"
        );
    }
}
