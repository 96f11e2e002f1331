//! The collision code of an engine's step: contacts for its solver, and the guard after it.

use nalgebra::Vector3;

use super::contact_row::ContactRow;
use super::handle::BodyHandle;
use super::layout::Layout;
use super::report::Report;
use super::resolve::ResolveOptions;
use super::store::Scene;
use crate::array::Each;
use crate::body::{Bodies, Rules};
use crate::point::{Xyz, check_frame, narrow, position, widen};
use crate::{Error, Frame, Point, Scalar};

/// A second look pays when more than one in this many vertices has strayed.
const FEW_STRAYS: usize = 8;

/// The contacts of a step, ready for a solver that keeps all its positions in one array. Keep it from
/// step to step.
///
/// ```
/// use ccd::scene::{Body, ContactSet, ResolveOptions, Scene};
/// use glam::Vec3;
///
/// let mut x = vec![Vec3::Z, Vec3::Z + Vec3::X, Vec3::Z + Vec3::Y];
/// let mut scene = Scene::<f32>::new();
/// scene.insert(Body::half_space(Vec3::ZERO, Vec3::Z)?)?;
/// let cloth = scene.insert(Body::deformable(&x, &[[0, 1, 2]])?.radius(0.01).friction(0.5))?;
/// let mut contacts = ContactSet::new();
/// contacts.place(cloth, 0);
///
/// let (dt, mut v) = (1.0 / 60.0, vec![Vec3::X; 3]);
/// for _ in 0..120 {
///     let before = x.clone();
///     for (x, v) in x.iter_mut().zip(&v) {
///         *x += (*v - 9.81 * dt * Vec3::Z) * dt;
///     }
///     contacts.set_targets(&mut scene, &x)?;
///     contacts.update(&mut scene)?;
///
///     // Your own constraints go here, in as many substeps as you like.
///     contacts.project(&mut x, &before, 1.0)?;
///     v = x.iter().zip(&before).map(|(x, before)| (x - before) / dt).collect();
///
///     contacts.resolve(&mut scene, &mut x, ResolveOptions::new())?;
///     for (index, correction) in contacts.corrections::<f32, Vec3>() {
///         v[index] += correction / dt;
///     }
/// }
/// assert!((x[0].z - 0.01).abs() < 1e-6 && v[0].length() < 1e-4);
/// # Ok::<(), ccd::Error>(())
/// ```
///
/// The contacts give thickness and friction, and [`resolve`](Self::resolve) gives the guarantee. So
/// they need not be exact. They are chosen in `f32`, at a fraction of the cost of
/// [`Scene::contacts`], and a rare one may be missing. The same calls still give the same bits.
///
/// Your array is in the scene's frame. Masses and friction are the bodies' own. What is not
/// [placed](Self::place) in the array moves straight to its target, and nothing pushes it back. A rigid
/// body with a mass gets its impulses from `resolve` alone.
///
/// # Errors
///
/// A call fails if a deformable body has no place, if two places overlap, or if an array is too short.
/// Targets must be finite.
#[derive(Clone, Debug, Default)]
pub struct ContactSet {
    layout: Layout,
    /// Those that the caller has set, by each body's index.
    chosen_margins: Vec<Option<(BodyHandle, f64)>>,
    /// That of every body, by its index.
    margins: Vec<f64>,
    rows: Vec<ContactRow>,
    /// The length of array that the rows need.
    needed: usize,
    /// How many rows there are with no obstacle, with a moving one, and with a fixed one.
    counts: [usize; 3],
    /// The rows of one look, in those three groups.
    fresh: [Vec<ContactRow>; 3],
    /// The shares of the step at which the present substep began, and at which it ends.
    substep: [f64; 2],
    has_strayed: Vec<bool>,
    corrections: Vec<(usize, Xyz)>,
}

impl ContactSet {
    /// A set with no bodies placed and no contacts.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says that a body's vertices are in your array from index `first` on. Every deformable body needs
    /// a place. A scripted one may have one, and then takes its targets from the array too.
    ///
    /// Call it again when a body has moved in the array. One that is removed from the scene needs no call.
    pub fn place(&mut self, body: BodyHandle, first: usize) {
        self.layout.place(body, first);
    }

    /// Sets how far beyond their gap a body's contacts are looked for. It allows for the solver's taking
    /// vertices elsewhere than their targets.
    ///
    /// A pair has the larger margin of its two bodies. So a wide one on a limb does not make the cloth's
    /// contacts with itself dearer. The default is a deformable body's largest [radius](super::Body::radius),
    /// and 0 for any other. It fails if the margin is negative or not finite.
    pub fn set_margin(&mut self, body: BodyHandle, margin: impl Into<f64>) -> Result<(), Error> {
        let (index, margin) = (body.index() as usize, margin.into());
        Error::check_length("margin", margin)?;
        let margins = &mut self.chosen_margins;
        margins.resize(margins.len().max(index + 1), None);
        margins[index] = Some((body, margin));
        Ok(())
    }

    /// [Sets the target](Scene::set_target) of every placed body that is not fixed.
    pub fn set_targets<T: Scalar, P: Point<T>>(
        &mut self,
        scene: &mut Scene<T>,
        targets: &[P],
    ) -> Result<(), Error> {
        self.check_targets(scene, targets)?;
        self.load_targets(scene, targets)
    }

    /// Replaces the contacts with those on the way to the scene's targets. It leaves out the pairs that
    /// are [let go](Scene::is_let_go), which would hold a tangle in place.
    pub fn update<T: Scalar>(&mut self, scene: &mut Scene<T>) -> Result<(), Error> {
        self.layout.refresh(scene)?;
        self.look(scene, false)?;
        self.rows.clear();
        (self.counts, self.needed) = ([0; 3], 0);
        self.merge();
        Ok(())
    }

    /// Takes a second look, once the solver has given its result. Returns true if it has added a contact
    /// that this result violates, and you should then solve the step again.
    ///
    /// What was stopped hard, as by the floor, may now be in the way of something else. It looks only
    /// if many vertices have strayed from their targets by more than their thickness and margin, and
    /// only at those. The targets are then the solver's result.
    pub fn extend<T: Scalar, P: Point<T>>(
        &mut self,
        scene: &mut Scene<T>,
        solved: &[P],
    ) -> Result<bool, Error> {
        self.check_targets(scene, solved)?;
        self.list_margins(scene);
        self.has_strayed.clear();
        let (mut free, mut strays) = (0, 0);
        for (body, span) in self.layout.spans() {
            let state = &scene.world.bodies[body.index()];
            let leeway = 2.0 * state.largest_radius() + self.margins[body.index() as usize];
            let targets = state.shape().trajectories.iter();
            self.has_strayed.resize(span.start, false);
            self.has_strayed
                .extend(targets.zip(&solved[span.clone()]).map(|(target, &solved)| {
                    let detour = Vector3::from(widen(solved)) - Vector3::from(position(target, 1));
                    state.settings.is_dynamic() && detour.norm_squared() > leeway * leeway
                }));
            if state.settings.is_dynamic() {
                free += span.len();
                strays += self.has_strayed[span].iter().filter(|&&has| has).count();
            }
        }
        self.load_targets(scene, solved)?;
        if FEW_STRAYS * strays <= free {
            return Ok(false);
        }
        for (body, span) in self.layout.spans() {
            if self.has_strayed[span.clone()].contains(&true) {
                let state = scene.world.bodies.moving(body.index());
                state.shape_with_changes(&self.has_strayed[span]);
            }
        }
        self.look(scene, true)?;
        let mut rows = self.fresh.iter().flatten();
        let is_violated = rows.any(|row| row.depth(solved, 1.0) > 0.0);
        self.merge();
        Ok(is_violated)
    }

    /// One pass over the contacts, for each substep or iteration of a position-based solver. It gives
    /// thickness and friction, and obstacles have the last word.
    ///
    /// `share_of_step` is how much of the step has passed at the end of this substep, from 0 to 1, and
    /// `before` has the positions at its start. A share below the last one begins the step again.
    pub fn project<T: Scalar, P: Point<T> + From<[T; 3]>>(
        &mut self,
        positions: &mut [P],
        before: &[P],
        share_of_step: impl Into<f64>,
    ) -> Result<(), Error> {
        let share = share_of_step.into();
        let is_valid = (0.0..=1.0).contains(&share);
        Error::check_parameter(is_valid, "share_of_step", share, "between 0 and 1")?;
        check_array("positions", positions.len(), self.needed)?;
        check_array("before", before.len(), self.needed)?;
        let [earlier, last] = self.substep;
        self.substep = match share.total_cmp(&last) {
            core::cmp::Ordering::Less => [0.0, share],
            core::cmp::Ordering::Equal => [earlier, share],
            core::cmp::Ordering::Greater => [last, share],
        };
        for row in &self.rows {
            row.project(positions, before, self.substep);
        }
        Ok(())
    }

    /// The contacts, for a solver of another kind. Those with moving obstacles come after the rest, and
    /// those with fixed ones last.
    pub fn rows(&self) -> &[ContactRow] {
        &self.rows
    }

    /// Guards the solver's result, and takes the step. This is [`Scene::resolve_with`] for
    /// [cores only](ResolveOptions::cores_only), since the contacts have given the thickness.
    ///
    /// `positions` has the targets, and is left with the certified positions.
    pub fn resolve<T: Scalar, P: Point<T> + From<[T; 3]>>(
        &mut self,
        scene: &mut Scene<T>,
        positions: &mut [P],
        options: ResolveOptions,
    ) -> Result<Report, Error> {
        self.set_targets(scene, positions)?;
        let report = scene.resolve_with(options.cores_only(true))?;
        self.corrections.clear();
        for (body, span) in self.layout.spans() {
            if !scene.world.bodies[body.index()].settings.is_dynamic() {
                continue;
            }
            let pushes = report.pushes().iter().filter(|push| push.body() == body);
            let mut pushes = pushes.peekable();
            for ((vertex, index), &end) in (0..).zip(span).zip(scene.positions(body)?) {
                let push = pushes.next_if(|push| push.vertex() == vertex);
                let moved = Vector3::from(widen(end)) - Vector3::from(widen(positions[index]));
                let correction =
                    push.map_or(moved, |push| moved - Vector3::from(push.displacement()));
                if correction != Vector3::zeros() {
                    self.corrections.push((index, correction.into()));
                }
                positions[index] = end.into();
            }
        }
        Ok(report)
    }

    /// How far the last [`resolve`](Self::resolve) has moved each vertex from its target, by its index in
    /// your array. Add that, over the length of the step, to its velocity. [Pushes](Report::pushes) out of
    /// tangles are left out, since they are no motion.
    pub fn corrections<T: Scalar, P: From<[T; 3]>>(&self) -> impl Iterator<Item = (usize, P)> {
        let corrections = self.corrections.iter();
        corrections.map(|&(index, correction)| (index, narrow(correction)))
    }

    fn check_targets<T: Scalar, P: Point<T>>(
        &mut self,
        scene: &Scene<T>,
        targets: &[P],
    ) -> Result<(), Error> {
        self.layout.refresh(scene)?;
        check_array("targets", targets.len(), self.layout.len())?;
        self.layout.spans().try_for_each(|(_, span)| {
            check_frame(&targets[span.clone()], Some(Frame::End)).map_err(|error| match error {
                Error::NonFinitePoint { point, frame } => Error::NonFinitePoint {
                    point: span.start + point,
                    frame,
                },
                other => other,
            })
        })
    }

    fn load_targets<T: Scalar, P: Point<T>>(
        &self,
        scene: &mut Scene<T>,
        targets: &[P],
    ) -> Result<(), Error> {
        self.layout.spans().try_for_each(|(body, span)| {
            let (state, targets) = (&scene.world.bodies[body.index()], &targets[span]);
            let mut ends = targets.iter().zip(&state.shape().trajectories);
            // A body that is given no target costs next to nothing.
            let stays = !state.has_target && ends.all(|(&end, own)| widen(end) == position(own, 0));
            match stays || state.settings.is_fixed() {
                true => Ok(()),
                false => scene.set_target(body, targets),
            }
        })
    }

    fn list_margins<T: Scalar>(&mut self, scene: &Scene<T>) {
        self.margins.clear();
        for body in scene.bodies() {
            let (index, state) = (body.index() as usize, &scene.world.bodies[body.index()]);
            let margin = match self.chosen_margins.get(index) {
                Some(&Some((chosen, margin))) if chosen == body => margin,
                _ if state.is_deformable() => state.largest_radius(),
                _ => 0.0,
            };
            self.margins.resize(index, 0.0);
            self.margins.push(margin);
        }
    }

    /// Finds contacts, and leaves their rows in `fresh`.
    fn look<T: Scalar>(&mut self, scene: &mut Scene<T>, only_changed: bool) -> Result<(), Error> {
        self.list_margins(scene);
        scene.find_tangles()?;
        let (widest, margins) = (
            self.margins.iter().copied().fold(0.0, f64::max),
            &self.margins[..],
        );
        scene.query_with_tangles(widest, |world, rules, records, tangles| {
            let rules = Rules {
                margins,
                only_changed,
                ..*rules
            };
            let (bodies, raw_contacts) = world.estimated_contacts(&rules)?;
            self.fresh.iter_mut().for_each(Vec::clear);
            // Vertices come first. Once they are held, most rows of edges are met and need no push.
            for contact in raw_contacts.iter().rev().map(|raw| &raw.point) {
                if tangles
                    .is_none_or(|tangles| tangles.is_empty() || !tangles.lets_go(&contact.pair))
                {
                    let row = ContactRow::new(
                        contact,
                        records.pair(contact.pair),
                        (bodies, records),
                        &self.layout,
                    );
                    self.fresh[group(bodies, contact.pair.bodies)].extend(row);
                }
            }
            Ok(())
        })
    }

    /// Puts the fresh rows after the others of their groups.
    fn merge(&mut self) {
        let mut end = 0;
        for (count, fresh) in self.counts.iter_mut().zip(&self.fresh) {
            end += *count;
            self.rows.splice(end..end, fresh.iter().copied());
            (*count, end) = (*count + fresh.len(), end + fresh.len());
        }
        (self.substep, self.needed) = ([0.0; 2], self.needed.max(self.layout.len()));
    }
}

/// 0 for a pair with no obstacle, 1 for one with a moving obstacle, and 2 for one with a fixed one.
fn group(bodies: &Bodies, owners: [u32; 2]) -> usize {
    let [first, second] = owners.each(|body| {
        let settings = &bodies[body].settings;
        usize::from(!settings.is_dynamic()) + usize::from(settings.is_fixed())
    });
    first.max(second)
}

fn check_array(name: &'static str, found: usize, needed: usize) -> Result<(), Error> {
    match found < needed {
        true => Err(Error::ArrayTooShort {
            name,
            found,
            needed,
        }),
        false => Ok(()),
    }
}
