//! Cuts a step short only for the vertices that would collide.

use super::collect::Event;
use super::impact::{Hit, Site};
use super::rules::{Detection, Rules};
use super::shorten::{Caution, between};
use super::world::World;
use crate::point::{Track, position};
use crate::{Error, Scalar};

/// A vertex that has been shortened in this many rounds, and collides again, stays at its start.
const MOST_CUTS: u8 = 4;

/// What is left of a step.
#[derive(Default)]
pub(crate) struct LocalStep {
    /// For each body, the share that each vertex takes. It is empty for a body with no target.
    pub(crate) shares: Vec<Vec<f64>>,
    /// The pairs that collide though they stand still, in order.
    pub(crate) in_contact: Vec<Site>,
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
    /// After an error the tracks are as they were.
    pub(crate) fn shorten_locally<T: Scalar>(
        &mut self,
        detection: Detection,
        rules: &Rules,
        caution: Caution,
    ) -> Result<LocalStep, Error> {
        let (event, rules) = caution.apply(detection, rules);
        self.save_targets();
        let step = self.cut_until_clear::<T>(event, rules, caution.fraction);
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
    ) -> Result<LocalStep, Error> {
        let (mut step, mut progress) = (LocalStep::default(), Vec::<Progress>::new());
        let mut first = 0;
        for (body, instance) in self.bodies.each_with_target() {
            let count = instance.part().tracks.len();
            step.shares.resize_with(body as usize, Vec::new);
            step.shares.push(vec![1.0; count]);
            progress.resize_with(body as usize, Progress::default);
            progress.push(Progress {
                first,
                cuts: vec![0; count],
                factors: vec![1.0; count],
                is_cut: vec![false; count],
            });
            first += count;
        }
        let moves = |track: &Track| position(track, 0) != position(track, 1);
        loop {
            let mut is_clear = true;
            for Hit { site, time } in self.all(event, &rules)?.to_vec() {
                let tracks = self.bodies.tracks(&site);
                if !tracks.iter().any(moves) {
                    step.in_contact.push(site);
                }
                for point in (0..4).filter(|&point| moves(&tracks[point])) {
                    let body = &mut progress[site.body_of(point) as usize];
                    let vertex = site.pair.vertices[point] as usize;
                    let factor = match body.cuts[vertex] {
                        0 => fraction * time,
                        1..MOST_CUTS => (fraction * time).min(0.5),
                        _ => 0.0,
                    };
                    body.factors[vertex] = body.factors[vertex].min(factor);
                    (body.is_cut[vertex], is_clear) = (true, false);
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
                let tracks = &mut instance.part_with_changes(&progress.is_cut).tracks;
                for (vertex, share) in step.shares[body as usize].iter_mut().enumerate() {
                    if core::mem::take(&mut progress.is_cut[vertex]) {
                        *share *= core::mem::replace(&mut progress.factors[vertex], 1.0);
                        progress.cuts[vertex] += 1;
                        let target = self.targets[progress.first + vertex];
                        for (couple, target) in tracks[vertex].iter_mut().zip(target) {
                            couple[1] = T::nearest(between(couple[0], target, *share)).into();
                        }
                    }
                }
            }
            rules.only_changed = true;
        }
    }
}
