//! The local step: cuts a step short only for the vertices that would collide.

use super::edit::{Edit, mover_count};
use super::safe::{Blockers, StepPolicy};
use crate::array::Each;
use crate::body::{Detection, PrimitivePair, Rules};
use crate::pair_motion::Motion;
use crate::point::position;
use crate::query::Event;
use crate::traverse::Hit;
use crate::world::World;
use crate::{Error, Scalar, inversion};

/// A vertex that has been shortened in this many rounds, and collides again, stays at its start.
const MOST_CUTS: u8 = 4;

/// What is left of a step.
#[derive(Default)]
pub(crate) struct LocallyShortened {
    /// For each body, the share that each vertex takes. It is empty for a body with no target,
    /// and a rigid body has one for all.
    pub(crate) shares: Vec<Vec<f64>>,
    /// The pairs that collide though they stand still, in order.
    pub(crate) in_contact: Vec<PrimitivePair>,
    /// The tetrahedra that have no volume though they stand still.
    pub(crate) flat: Vec<usize>,
    pub(crate) first: Blockers,
}

/// How the movers of one body have been shortened.
#[derive(Default)]
struct Cuts {
    /// How many rounds have shortened each mover.
    counts: Vec<u8>,
    /// The factor by which this round shortens each, if it does.
    factors: Vec<Option<f64>>,
}

impl World {
    /// Each vertex of a pair that collides goes a fraction of the way to that impact. This bends the
    /// step, so what has changed is rounded to `T` and swept again, until all is clear. It ends, since
    /// every round cuts a vertex that moves, and none is cut more than a few times.
    ///
    /// The tetrahedra are of body 0. After an error the trajectories are as they were.
    pub(crate) fn shorten_locally<T: Scalar>(
        &mut self,
        detection: Detection,
        rules: &Rules,
        policy: StepPolicy,
        tetrahedra: &[[u32; 4]],
    ) -> Result<LocallyShortened, Error> {
        let (event, rules) = policy.apply(detection, rules);
        self.edited(|world, edit| {
            world.cut_until_clear::<T>(edit, event, rules, policy.fraction, tetrahedra)
        })
    }

    fn cut_until_clear<T: Scalar>(
        &mut self,
        edit: &mut Edit,
        event: Event,
        mut rules: Rules,
        fraction: f64,
        tetrahedra: &[[u32; 4]],
    ) -> Result<LocallyShortened, Error> {
        let (mut step, mut cuts) = (LocallyShortened::default(), Vec::<Cuts>::new());
        for (body, state) in self.bodies.each_with_target() {
            let count = mover_count(state);
            step.shares.resize_with(body as usize, Vec::new);
            step.shares.push(vec![1.0; count]);
            cuts.resize_with(body as usize, Cuts::default);
            cuts.push(Cuts {
                counts: vec![0; count],
                factors: vec![None; count],
            });
        }
        loop {
            let hits = self.all(event, &rules)?.to_vec();
            let inversions =
                inversion::all(tetrahedra.len(), |index| self.corners(tetrahedra[index], 1));
            if !rules.only_changed {
                step.first = Blockers {
                    hit: hits.iter().copied().min_by_key(Hit::order),
                    inversion: inversion::earliest(&inversions),
                };
            }
            let mut is_clear = true;
            // Shortens the points that move, and returns false if there are none.
            let mut cut = |points: [[u32; 2]; 4], time: f64| {
                let moving = points
                    .into_iter()
                    .filter_map(|[body, vertex]| Some((body, self.mover_of(body, vertex)?)));
                moving.fold(false, |_, (body, mover)| {
                    let body = &mut cuts[body as usize];
                    let factor = match body.counts[mover] {
                        0 => fraction * time,
                        1..MOST_CUTS => (fraction * time).min(0.5),
                        _ => 0.0,
                    };
                    body.factors[mover] = Some(body.factors[mover].unwrap_or(1.0).min(factor));
                    is_clear = false;
                    true
                })
            };
            for Hit { pair, time } in hits {
                if !cut(
                    [0, 1, 2, 3].each(|point| [pair.body_of(point), pair.indices.vertices[point]]),
                    time,
                ) {
                    step.in_contact.push(pair);
                }
            }
            step.flat.clear();
            for found in inversions {
                if !cut(
                    tetrahedra[found.element()].each(|vertex| [0, vertex]),
                    found.time(),
                ) {
                    step.flat.push(found.element());
                }
            }
            if is_clear {
                PrimitivePair::sort(&mut step.in_contact);
                return Ok(step);
            }
            for ((body, cuts), shares) in (0..).zip(&mut cuts).zip(&mut step.shares) {
                for (mover, share) in shares.iter_mut().enumerate() {
                    if let Some(factor) = cuts.factors[mover].take() {
                        *share *= factor;
                        cuts.counts[mover] += 1;
                        let own = edit.body(&self.bodies, body);
                        own.shorten::<T>(&self.bodies[body], mover, *share);
                    }
                }
            }
            edit.commit(&mut self.bodies);
            rules.only_changed = true;
        }
    }

    /// The index of the mover that a vertex belongs to, or `None` if it stands still.
    fn mover_of(&self, body: u32, vertex: u32) -> Option<usize> {
        let state = &self.bodies[body];
        let trajectory = &state.shape().trajectories[vertex as usize];
        match state.motion() {
            Some(Motion {
                centres,
                quaternions,
                ..
            }) => (centres[0] != centres[1] || quaternions[0] != quaternions[1]).then_some(0),
            None => (position(trajectory, 0) != position(trajectory, 1)).then_some(vertex as usize),
        }
    }
}
