//! Each stage against the answers in `tests/data/generated.csv`.

use super::{Case, cases};
use crate::Kind;
use crate::pair::{self, RootParity, Stage, cull};
use crate::polygon::exact;
use crate::predicates::Question;
use crate::simd::best_level;
use crate::testing::levels;

#[test]
fn integers_alone_give_the_known_answers() {
    for case in cases() {
        let (query, moving) = (case.query, case.query.moving());
        assert_eq!(
            exact::long_first_time(moving, query.gap),
            case.time,
            "{query:?}"
        );
        assert_eq!(RootParity(moving).exactly(), case.parity, "{query:?}");
        if query.gap == 0.0 {
            assert_eq!(
                exact::long_touches(moving),
                case.time.is_some(),
                "{query:?}"
            );
        }
    }
}

#[test]
fn filters_give_the_known_answers_on_every_level() {
    for level in levels() {
        for case in cases() {
            let (query, moving, gap) = (case.query, case.query.moving(), case.query.gap);
            let culled = cull(level, moving, gap);
            let time = |bound| pair::first_time(level, moving, culled, gap, bound).0;
            assert_eq!(time(1.0), case.time, "{query:?}");
            if let Some(known) = case.time {
                assert_eq!(time(known), case.time, "{query:?}");
                assert_eq!(time(0.3), (known <= 0.3).then_some(known), "{query:?}");
            }
            let culled = cull(level, moving, 0.0);
            let (odd, _) = pair::parity(level, moving, culled);
            assert_eq!(odd, case.parity, "{query:?}");
            if gap == 0.0 {
                let (touches, _) = pair::touch(level, moving, culled);
                assert_eq!(touches, case.time.is_some(), "{query:?}");
            }
        }
    }
}

#[test]
fn public_parity_calls_give_the_known_answers() {
    for Case { query, parity, .. } in cases() {
        let (start, end) = query.frames();
        let odd = match query.kind {
            Kind::EdgeEdge => crate::segment_segment(start, end),
            _ => crate::point_triangle(start, end),
        };
        assert_eq!(odd, parity, "{query:?}");
    }
}

#[test]
fn rays_on_intervals_give_the_known_parity_or_none() {
    for Case { query, parity, .. } in cases() {
        let odd = RootParity(query.moving()).on_intervals();
        assert_ne!(odd, Some(!parity), "{query:?}");
    }
}

#[test]
fn floats_settle_families_in_general_position() {
    let level = best_level();
    for family in ["uniform", "planar_float", "gap_uniform"] {
        let (mut count, mut given_up) = (0, 0);
        for Case { query, .. } in cases().filter(|case| case.family == family) {
            let (moving, gap) = (query.moving(), query.gap);
            let culled = cull(level, moving, gap);
            let mut stages = vec![pair::first_time(level, moving, culled, gap, 1.0).1];
            if gap == 0.0 {
                stages.push(pair::touch(level, moving, culled).1);
            }
            if gap == 0.0 && family != "planar_float" {
                stages.push(pair::parity(level, moving, culled).1);
            }
            if culled != pair::Culled::OutOfRange && query.trajectories[0][0][0].abs() > 1e-9 {
                count += 1;
                given_up += usize::from(stages.contains(&Stage::Exact));
            }
        }
        assert!(count >= 20, "{family}: {count}");
        assert!(given_up <= count / 20, "{family}: {given_up} of {count}");
    }
}
