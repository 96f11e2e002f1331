//! Cuts a step short only for the vertices that would collide.

use super::collect::Event;
use super::impact::{Hit, Site};
use super::rules::{Detection, Rules};
use super::shorten::{Caution, Obstacles, ended, target_count};
use super::world::World;
use crate::course::Motion;
use crate::point::{between, position};
use crate::{Error, Scalar, inversion};

/// A vertex that has been shortened in this many rounds, and collides again, stays at its start.
const MOST_CUTS: u8 = 4;

/// What is left of a step.
#[derive(Default)]
pub(crate) struct LocalStep {
    /// For each body, the share that each vertex takes. It is empty for a body with no target,
    /// and a rigid body has one for all.
    pub(crate) shares: Vec<Vec<f64>>,
    /// The pairs that collide though they stand still, in order.
    pub(crate) in_contact: Vec<Site>,
    /// The same for tetrahedra with no volume.
    pub(crate) flat: Vec<usize>,
    pub(crate) first: Obstacles,
}

/// A body with a target.
#[derive(Default)]
struct Progress {
    /// Where its targets begin among the world's.
    first: usize,
    cuts: Vec<u8>,
    /// The factor by which this round shortens each vertex, and whether that is below 1.
    factors: Vec<f64>,
    is_cut: Vec<bool>,
}

impl World {
    /// Each vertex of a pair that collides goes a fraction of the way to that impact. This bends the
    /// step, so what has changed is rounded to `T` and swept again, until all is clear. It ends, since
    /// every round cuts a vertex that moves, and none is cut more than a few times.
    ///
    /// The tetrahedra are of body 0. After an error the tracks are as they were.
    pub(crate) fn shorten_locally<T: Scalar>(
        &mut self,
        detection: Detection,
        rules: &Rules,
        caution: Caution,
        tetrahedra: &[[u32; 4]],
    ) -> Result<LocalStep, Error> {
        let (event, rules) = caution.apply(detection, rules);
        self.save_targets();
        let step = self.cut_until_clear::<T>(event, rules, caution.fraction, tetrahedra);
        if step.is_err() {
            self.end_tracks(|_, target| target);
        }
        step
    }

    fn cut_until_clear<T: Scalar>(
        &mut self,
        event: Event,
        mut rules: Rules,
        fraction: f64,
        tetrahedra: &[[u32; 4]],
    ) -> Result<LocalStep, Error> {
        let (mut step, mut progress) = (LocalStep::default(), Vec::<Progress>::new());
        let mut first = 0;
        for (body, instance) in self.bodies.each_with_target() {
            let count = instance
                .motion()
                .map_or(instance.part().tracks.len(), |_| 1);
            step.shares.resize_with(body as usize, Vec::new);
            step.shares.push(vec![1.0; count]);
            progress.resize_with(body as usize, Progress::default);
            progress.push(Progress {
                first,
                cuts: vec![0; count],
                factors: vec![1.0; count],
                is_cut: vec![false; count],
            });
            first += target_count(instance);
        }
        loop {
            let hits = self.all(event, &rules)?.to_vec();
            let inversions =
                inversion::all(tetrahedra.len(), |index| self.corners(tetrahedra[index], 1));
            if !rules.only_changed {
                step.first = Obstacles {
                    hit: hits.iter().copied().min_by_key(Hit::order),
                    inversion: inversion::earliest(&inversions),
                };
            }
            let mut is_clear = true;
            // False if none of the points moves.
            let mut cut = |points: [[u32; 2]; 4], time: f64| {
                let moving = points
                    .into_iter()
                    .filter_map(|[body, vertex]| Some((body, self.moving_unit(body, vertex)?)));
                moving.fold(false, |_, (body, unit)| {
                    let body = &mut progress[body as usize];
                    let factor = match body.cuts[unit] {
                        0 => fraction * time,
                        1..MOST_CUTS => (fraction * time).min(0.5),
                        _ => 0.0,
                    };
                    body.factors[unit] = body.factors[unit].min(factor);
                    (body.is_cut[unit], is_clear) = (true, false);
                    true
                })
            };
            for Hit { site, time } in hits {
                if !cut(
                    [0, 1, 2, 3].map(|point| [site.body_of(point), site.pair.vertices[point]]),
                    time,
                ) {
                    step.in_contact.push(site);
                }
            }
            step.flat.clear();
            for found in inversions {
                if !cut(
                    tetrahedra[found.element()].map(|vertex| [0, vertex]),
                    found.time(),
                ) {
                    step.flat.push(found.element());
                }
            }
            if is_clear {
                step.in_contact.sort_unstable_by_key(Site::order);
                return Ok(step);
            }
            for (body, instance) in self.bodies.each_moving() {
                let progress = progress.get_mut(body as usize);
                let Some(progress) = progress.filter(|body| body.is_cut.contains(&true)) else {
                    instance.forget_changes();
                    continue;
                };
                let (shares, targets) = (
                    &mut step.shares[body as usize],
                    &self.targets[progress.first..],
                );
                let end = |share: f64| move |from, to| T::nearest(between(from, to, share)).into();
                for unit in (0..shares.len()).filter(|&unit| progress.is_cut[unit]) {
                    shares[unit] *= core::mem::replace(&mut progress.factors[unit], 1.0);
                    progress.cuts[unit] += 1;
                }
                if let Some(motion) = instance.motion() {
                    instance.set_motion(ended(motion, targets, end(shares[0])), true);
                } else {
                    let tracks = &mut instance.part_with_changes(&progress.is_cut).tracks;
                    for vertex in (0..shares.len()).filter(|&vertex| progress.is_cut[vertex]) {
                        for (couple, target) in tracks[vertex].iter_mut().zip(targets[vertex]) {
                            couple[1] = end(shares[vertex])(couple[0], target);
                        }
                    }
                }
                progress.is_cut.fill(false);
            }
            rules.only_changed = true;
        }
    }

    /// Which of its body's shares a vertex has, unless it stands still.
    fn moving_unit(&self, body: u32, vertex: u32) -> Option<usize> {
        let instance = &self.bodies[body];
        let track = &instance.part().tracks[vertex as usize];
        match instance.motion() {
            Some(Motion {
                centres,
                quaternions,
                ..
            }) => (centres[0] != centres[1] || quaternions[0] != quaternions[1]).then_some(0),
            None => (position(track, 0) != position(track, 1)).then_some(vertex as usize),
        }
    }
}
