//! The response in a scene.

use std::sync::Arc;

use super::report::{Push, Report};
use super::results::Pair;
use super::store::Scene;
use crate::body::{Bodies, Detection, Gaps, PrimitivePair, Rules};
use crate::response::{Budget, Failure, Memory, Plan};
use crate::tangle::Tangles;
use crate::{Error, Kind, Scalar};

/// The settings of [`Scene::resolve_with`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct ResolveOptions {
    cores_only: bool,
    budget: Budget,
}

impl ResolveOptions {
    /// Those of [`Scene::resolve`].
    pub const fn new() -> Self {
        Self {
            cores_only: false,
            budget: Budget::NONE,
        }
    }

    /// Acts only where [cores](super::Body::core) would meet, and leaves thickness to your solver.
    /// This is the guard after a solver that uses [contacts](Scene::contacts), and costs far less.
    pub const fn cores_only(self, cores_only: bool) -> Self {
        Self { cores_only, ..self }
    }

    /// Limits the sweeps of a violent step. What still collides after this many is
    /// [held back](crate::response::Stats::held_back), which takes at most 12 more. There is no limit by default.
    pub const fn max_sweeps(mut self, max_sweeps: usize) -> Self {
        self.budget.sweeps = max_sweeps;
        self
    }

    /// Limits all the [work](crate::response::Stats::work) of a violent step, in plain sweeps of that step. What
    /// still collides after that is [held back](crate::response::Stats::held_back). No clock takes part, so the
    /// result is the same on every machine. There is no limit by default.
    pub const fn max_work(mut self, plain_sweeps: usize) -> Self {
        self.budget.work = plain_sweeps;
        self
    }
}

impl Default for ResolveOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Scalar> Scene<T> {
    /// Changes the targets until the step is clear, and [takes it](Self::advance).
    ///
    /// This is the [response](crate::response), with each pair's gap as its thickness. Scripted
    /// bodies and pinned vertices arrive exactly at their targets. It gives positions even
    /// [when the step cannot be clear](super#when-a-step-cannot-be-clear).
    ///
    /// # Errors
    ///
    /// Only when a sweep exceeds the [limit on results](Self::set_result_limit).
    pub fn resolve(&mut self) -> Result<Report, Error> {
        self.resolve_with(ResolveOptions::new())
    }

    /// [`resolve`](Self::resolve), with other settings.
    pub fn resolve_with(&mut self, options: ResolveOptions) -> Result<Report, Error> {
        self.find_tangles()?;
        let Self {
            world,
            records,
            filter,
            tangles,
            memory,
            workspace,
            lists,
            deep_tangles,
        } = self;
        let (records, tangles) = (&*records, &*tangles.get_or_insert_default());
        let wanted = filter
            .as_ref()
            .map(|filter| |pair: PrimitivePair| filter(records.pair(pair)));
        let guarded = (wanted.is_some() || !tangles.is_empty()).then_some(|pair: PrimitivePair| {
            !tangles.lets_go(&pair) && wanted.is_none_or(|wanted| wanted(pair))
        });
        let plan = Plan {
            materials: records,
            rules: Self::RULES.filtered(&guarded),
            detection: Detection::Touch,
            cores_only: options.cores_only,
            budget: options.budget,
            memory,
            may_let_go: true,
            depenetration: &|bodies| tangles.depenetration(bodies).collect(),
        };
        let audit = (!tangles.is_empty()).then(|| Self::RULES.filtered(&wanted));
        let (stats, mut let_go) =
            workspace
                .resolve::<T>(world, &plan, audit)
                .map_err(|failure| match failure {
                    Failure::Input(error) => error,
                    _ => unreachable!("a plan that may let go has no other failure"),
                })?;
        if tangles.is_empty()
            && let_go
                .iter()
                .all(|pair| is_collapsed_tip(pair, &world.bodies))
        {
            let_go.clear();
        }
        tangles.deep().clone_into(deep_tangles);
        let is_clear = tangles.is_empty() && let_go.is_empty();

        if Arc::get_mut(lists).is_none() {
            *lists = Arc::default();
        }
        let own = Arc::make_mut(lists);
        own.let_go = let_go.into_iter().map(|pair| records.pair(pair)).collect();
        own.tangles = tangles
            .intersections
            .iter()
            .map(|found| records.intersection(found))
            .collect();
        own.impulses.clear();
        let impulses = workspace.impulses();
        own.impulses
            .extend(impulses.map(|impulse| impulse.map_pair(|pair| records.pair(pair))));
        own.pushes.clear();
        workspace.remember(memory);
        workspace.pushes(
            &world.bodies,
            options.budget,
            |[body, vertex], displacement, turn| {
                own.pushes.push(Push {
                    body: records.handle(body),
                    vertex,
                    displacement: displacement.into(),
                    turn: turn.into(),
                });
            },
        );
        self.advance();
        self.tangles = is_clear.then(Tangles::default);
        Ok(Report {
            stats,
            lists: self.lists.clone(),
        })
    }

    /// Whether [`resolve`](Self::resolve) will let a pair pass, because the positions are tangled
    /// there. Queries still report such a pair. A solver should leave its contact out, or it would
    /// hold the tangle in place.
    ///
    /// # Errors
    ///
    /// The pair is from another scene, or there are more intersections than the
    /// [limit on results](Self::set_result_limit).
    pub fn is_let_go(&mut self, pair: Pair) -> Result<bool, Error> {
        pair.bodies()
            .into_iter()
            .try_for_each(|body| self.records.check_origin(body))?;
        let tangles = self.find_tangles()?;
        Ok(!tangles.is_empty() && tangles.lets_go(&pair.primitives()))
    }

    /// What the last [`resolve`](Self::resolve) tells the next. A clone of the scene has it too.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// The same, to clear it or to put back one that you saved.
    pub fn memory_mut(&mut self) -> &mut Memory {
        &mut self.memory
    }

    const RULES: Rules<'static> = Rules::new(Gaps::new(0.0, 0.0));

    /// Has the next step guard the intersections that it starts with as they are, and push nothing out.
    pub(crate) fn ignore_tangles(&mut self) {
        self.tangles = Some(Tangles::default());
    }

    pub(super) fn find_tangles(&mut self) -> Result<&Tangles, Error> {
        if self.tangles.is_none() {
            let earlier = self.deep_tangles.clone();
            self.tangles = Some(self.query(0.0, |world, rules, records| {
                Tangles::find(world, rules, records, T::PRECISION, &earlier)
            })?);
        }
        Ok(self.tangles.get_or_insert_default())
    }
}

/// Whether a pair is the end of a rope and its second segment, while the first has no length throughout
/// the step. They touch only at the joint, which is no tangle.
fn is_collapsed_tip(pair: &PrimitivePair, bodies: &Bodies) -> bool {
    let ([body, other], [tip, a, b, _]) = (pair.bodies, pair.indices.vertices);
    let state = &bodies[body];
    let adjacent = state.shape().topology.adjacent();
    let is_joint = |&end: &u32| {
        adjacent.get(tip) == [end]
            && adjacent.get(end).len() == 2
            && state.trajectory(end) == state.trajectory(tip)
    };
    pair.indices.kind == Kind::VertexEdge && body == other && [a, b].iter().any(is_joint)
}
