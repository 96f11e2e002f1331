//! Culling of queries that have their own gaps and matter only up to a time.

use rand::Rng;

use crate::broad::Horizon;
use crate::pair::{Block, Culled};
use crate::testing::apart::{meets_by, near_pair, widest_gap};
use crate::testing::{levels, pick, seeded};

#[test]
fn culling_up_to_a_time_drops_only_pairs_that_stay_apart_until_then() {
    let (random, mut block) = (&mut seeded(), Block::new());
    let (mut close, mut meet_later) = (0, 0);
    for _ in 0..2000 {
        let inside = Horizon::new(random.random::<f64>() * pick(&[1.0, 1.0, 1e-6], random));
        let time = pick(&[0.0, inside.time(), inside.time(), 1.0], random);
        let (kind, trajectories) = near_pair(time, random);
        // The same query with other gaps shares its vector.
        let (count, others) = (5, pick(&[0.0, 1e-9], random));
        let slot = random.random_range(0..count);
        block.queries[..count].fill(trajectories);
        block.gaps.fill(others);
        let gaps = levels().into_iter().filter_map(|level| {
            widest_gap(|gap| {
                block.gaps[slot] = gap;
                let mut left = block.survivors_until(level, kind, gap.max(others), count, time);
                left.all(|(survivor, ..)| survivor != slot)
            })
        });
        if let Some(gap) = gaps.reduce(f64::max) {
            let meets = |gap, time| meets_by(kind, trajectories, gap, time);
            assert!(
                !meets(gap, time),
                "{kind} {trajectories:?} at {gap:e} by {time}"
            );
            close += usize::from(meets(gap * (1.0 + 1e-9), time));
            meet_later += usize::from(meets(gap, 1.0));
        }
    }
    assert!(close > 200 && meet_later > 200, "{close} and {meet_later}");
}

#[test]
fn a_pair_is_marked_as_within_its_gap_only_when_it_is() {
    let (random, mut block, mut close) = (&mut seeded(), Block::new(), 0);
    for case in 0..2000 {
        let (kind, trajectories) = near_pair(0.0, random);
        block.queries[0] = trajectories;
        let time = [0.0, 1.0][case % 2];
        for level in levels() {
            let unmarked = widest_gap(|gap| {
                block.gaps[0] = gap;
                let mut left = block.survivors_until(level, kind, gap, 1, time);
                left.all(|(.., culled)| culled != Culled::Within)
            });
            let gap = unmarked.expect("no pair is within 0 by a margin").next_up();
            if gap.is_finite() {
                let meets = |gap| meets_by(kind, trajectories, gap, 0.0);
                assert!(meets(gap), "{kind} {trajectories:?} at {gap:e}");
                close += usize::from(!meets(gap * (1.0 - 1e-9)));
            }
        }
    }
    assert!(close > 500 * levels().len(), "{close}");
}
