//! The step as the solver sees it: a displacement for each degree of freedom.
//!
//! A *degree of freedom*, or dof, is here a block of three: a vertex, the centre of a rigid body, or
//! its turn. They are numbered from 1, through the bodies that are not fixed, and a rigid body's turn
//! follows its centre. A displacement is a velocity with the step as the unit of time.

use nalgebra::Matrix3;

use super::spin::{Spin, Vector};
use crate::Scalar;
use crate::body::{Bodies, PrimitivePair};
use crate::point::{Trajectory, Xyz, narrow, position, trajectory, widen};
use crate::response::material::Materials;
use crate::step::Edit;

/// The dof that all vertices of fixed bodies share, so that a large level costs nothing here.
const FIXED: u32 = 0;

#[derive(Clone, Copy, Default)]
struct Dof {
    start: Xyz,
    /// Its end as it was last committed. A turn goes from zero to its rotation vector.
    end: Xyz,
    /// The end that the caller asked for.
    target: Xyz,
    inverse_mass: f64,
    body: u32,
    /// Its displacement has been set since the last commit.
    is_changed: bool,
    /// The next sweep of changes must look at its pairs, even if it stays as it is.
    is_marked: bool,
}

#[derive(Clone)]
pub(crate) struct Proposal {
    dofs: Vec<Dof>,
    displacements: Vec<Vector>,
    /// For each dof, whether scripted motion leaves no room for its thickness.
    is_squeezed: Vec<bool>,
    /// The first dof of each body.
    firsts: Vec<u32>,
    /// By the bodies' indices, as far as the last that is rigid.
    spins: Vec<Option<Spin>>,
    edit: Edit,
    /// Rounds to the caller's type.
    round: fn(Xyz) -> Xyz,
    /// The relative precision of that type.
    precision: f64,
    /// Something that is not free has a target away from its start.
    pub has_scripted_motion: bool,
}

impl Default for Proposal {
    fn default() -> Self {
        Self {
            dofs: Vec::new(),
            displacements: Vec::new(),
            is_squeezed: Vec::new(),
            firsts: Vec::new(),
            spins: Vec::new(),
            edit: Edit::default(),
            round: |point| point,
            precision: f64::EPSILON,
            has_scripted_motion: false,
        }
    }
}

impl Proposal {
    /// Starts from the bodies' step, whose positions are of type `T`.
    pub fn load<T: Scalar>(&mut self, bodies: &Bodies, materials: &dyn Materials) {
        self.round = |point| widen(narrow::<T, [T; 3]>(point));
        self.precision = T::PRECISION;
        self.edit.begin();
        self.read_step(bodies, materials);
        self.is_squeezed.clear();
        self.is_squeezed.resize(self.dofs.len(), false);
    }

    /// Gives the bodies back the targets that they came with.
    pub fn rollback(&mut self, bodies: &mut Bodies) {
        self.edit.rollback(bodies);
    }

    /// Starts again from those targets. What has been squeezed stays so.
    pub fn restart(&mut self, bodies: &mut Bodies, materials: &dyn Materials) {
        self.rollback(bodies);
        self.read_step(bodies, materials);
    }

    fn read_step(&mut self, bodies: &Bodies, materials: &dyn Materials) {
        self.dofs.clear();
        self.dofs.push(Dof::default());
        self.firsts.clear();
        self.spins.clear();
        for (body, state) in bodies
            .iter()
            .filter(|(_, state)| !state.settings.is_fixed())
        {
            self.firsts.resize(body as usize, FIXED);
            self.firsts.push(self.len());
            let dof = |[start, end]: [Xyz; 2], vertex: u32| Dof {
                start,
                end,
                target: end,
                inverse_mass: materials.inverse_mass(body, vertex),
                body,
                ..Dof::default()
            };
            if let Some(motion) = state.motion() {
                let spin = Spin::new(state, motion, materials.inverse_inertia(body));
                self.dofs.extend([
                    dof(motion.centres, 0),
                    dof([[0.0; 3], spin.asked_turn.into()], 0),
                ]);
                self.spins.resize(body as usize, None);
                self.spins.push(Some(spin));
            } else {
                let ends = state
                    .shape()
                    .trajectories
                    .iter()
                    .map(|own| [position(own, 0), position(own, 1)]);
                self.dofs
                    .extend(ends.zip(0..).map(|(ends, vertex)| dof(ends, vertex)));
            }
        }
        self.displacements.clear();
        self.displacements.extend(self.dofs.iter().map(Dof::travel));
        self.has_scripted_motion = (0..self.len()).any(|dof| self.is_scripted_to_move(dof));
    }

    /// The number of dofs.
    pub fn len(&self) -> u32 {
        self.dofs.len() as u32
    }

    /// The number of bodies that are not fixed.
    pub fn body_count(&self) -> usize {
        self.firsts.iter().filter(|&&first| first != FIXED).count()
    }

    /// The dof that moves a vertex. For a rigid body that is its centre.
    #[inline]
    pub fn dof(&self, body: u32, vertex: u32) -> u32 {
        match self.firsts.get(body as usize) {
            None | Some(&FIXED) => FIXED,
            Some(&first) if self.spin(body).is_some() => first,
            Some(first) => first + vertex,
        }
    }

    /// Those of a pair's four points.
    #[inline]
    pub fn dofs(&self, pair: &PrimitivePair) -> [u32; 4] {
        let at = |point: usize| self.dof(pair.body_of(point), pair.indices.vertices[point]);
        [at(0), at(1), at(2), at(3)]
    }

    /// The body and the vertex of a dof other than the fixed one.
    pub fn owner(&self, dof: u32) -> [u32; 2] {
        let body = self.dofs[dof as usize].body;
        [body, dof - self.firsts[body as usize]]
    }

    #[inline]
    fn spin(&self, body: u32) -> Option<&Spin> {
        self.spins.get(body as usize)?.as_ref()
    }

    /// The dof of a rigid body's turn, given that of its centre. `None` for any other body.
    pub fn turn_of(&self, centre: u32) -> Option<u32> {
        let body = self.dofs[centre as usize].body;
        (centre != FIXED && self.spin(body).is_some()).then(|| self.firsts[body as usize] + 1)
    }

    /// The rotation vector that a moment adds to a turn. It is zero unless the body is free.
    pub fn turn_by(&self, turn: u32, moment: Vector) -> Vector {
        let spin = self
            .spin(self.dofs[turn as usize].body)
            .filter(|_| self.is_free(turn));
        spin.map_or(Vector::zeros(), |spin| spin.inverse_inertia * moment)
    }

    /// A free rigid body's inertia over its mass, if impulses can turn it about every axis.
    pub fn inertia_per_mass(&self, turn: u32) -> Option<Matrix3<f64>> {
        let spin = self.spin(self.dofs[turn as usize].body)?;
        Some(
            (spin.inverse_inertia / self.inverse_mass(turn))
                .cholesky()?
                .inverse(),
        )
    }

    pub fn start(&self, dof: u32) -> Vector {
        self.dofs[dof as usize].start.into()
    }

    #[inline]
    pub fn displacement(&self, dof: u32) -> Vector {
        self.displacements[dof as usize]
    }

    /// The displacement that the caller asked for.
    #[inline]
    pub fn asked(&self, dof: u32) -> Vector {
        let Dof { start, target, .. } = self.dofs[dof as usize];
        Vector::from(target) - Vector::from(start)
    }

    /// The same for a vertex of any body.
    #[inline]
    pub fn asked_of_vertex(&self, body: u32, vertex: u32, bodies: &Bodies) -> Vector {
        match self.spin(body) {
            Some(spin) => spin.asked_of(bodies[body].shape().position(vertex, 0)),
            None => self.asked(self.dof(body, vertex)),
        }
    }

    /// How far a free vertex ends from its target, or any vertex of a rigid body, if that is beyond `limit`.
    #[inline]
    pub fn correction_beyond(&self, dof: u32, limit: f64, bodies: &Bodies) -> Option<f64> {
        let (body, shift) = (
            self.dofs[dof as usize].body,
            self.displacement(dof) - self.asked(dof),
        );
        let size = match self.spin(body) {
            None => shift.norm(),
            Some(spin) => spin.correction(shift, self.displacement(dof + 1), limit, &bodies[body]),
        };
        (size > limit).then_some(size)
    }

    /// Sends a free vertex or rigid body to its target.
    pub fn uncorrect(&mut self, dof: u32) {
        for dof in [Some(dof), self.turn_of(dof)].into_iter().flatten() {
            self.set_displacement(dof, self.asked(dof));
        }
    }

    /// The free vertices and centres whose displacements have been set since the last commit.
    pub fn changed(&self) -> impl Iterator<Item = u32> {
        (1..self.len()).filter(|&dof| self.is_changed(dof) && self.is_mover(dof))
    }

    /// Whether a dof is a vertex or a centre, and not a turn.
    pub fn is_mover(&self, dof: u32) -> bool {
        self.turn_of(dof) != Some(dof)
    }

    /// All free vertices and centres.
    pub fn free_movers(&self) -> impl Iterator<Item = u32> {
        (1..self.len()).filter(|&dof| self.is_free(dof) && self.is_mover(dof))
    }

    #[inline]
    pub fn is_changed(&self, dof: u32) -> bool {
        self.dofs[dof as usize].is_changed
    }

    pub fn displacements(&self) -> &[Vector] {
        &self.displacements
    }

    /// Goes back to some earlier [`displacements`](Self::displacements).
    pub fn restore(&mut self, displacements: &[Vector]) {
        for (dof, &displacement) in (0..).zip(displacements) {
            if self.is_free(dof) && self.displacement(dof) != displacement {
                self.set_displacement(dof, displacement);
            }
        }
    }

    /// The displacement that was last committed, and so last swept.
    pub fn committed(&self, dof: u32) -> Vector {
        self.dofs[dof as usize].travel()
    }

    #[inline]
    pub fn set_displacement(&mut self, dof: u32, displacement: Vector) {
        debug_assert!(
            self.is_free(dof),
            "what is pinned or scripted is never moved"
        );
        self.displacements[dof as usize] = displacement;
        self.dofs[dof as usize].is_changed = true;
    }

    #[inline]
    pub fn inverse_mass(&self, dof: u32) -> f64 {
        self.dofs[dof as usize].inverse_mass
    }

    #[inline]
    pub fn is_free(&self, dof: u32) -> bool {
        self.inverse_mass(dof) > 0.0
    }

    pub fn is_scripted_to_move(&self, dof: u32) -> bool {
        !self.is_free(dof) && self.asked(dof) != Vector::zeros()
    }

    /// Whether a pair can keep its thickness: something in it is free, and nothing is squeezed.
    #[inline]
    pub fn has_room(&self, dofs: [u32; 4]) -> bool {
        dofs.iter().any(|&dof| self.is_free(dof))
            && !dofs.iter().any(|&dof| self.is_squeezed[dof as usize])
    }

    /// Gives up a free dof's thickness for the rest of the step.
    pub fn squeeze(&mut self, dof: u32) {
        self.is_squeezed[dof as usize] = self.is_free(dof);
    }

    /// Has the next sweep of changes look at a dof's pairs, even if it stays as it is.
    pub fn mark(&mut self, dof: u32) {
        self.dofs[dof as usize].is_marked = dof != FIXED;
    }

    /// An upper bound on the error in a pair's distance, from rounding its free points to the
    /// caller's type and from measuring it.
    #[inline]
    pub fn rounding(&self, dofs: [u32; 4], trajectories: &[Trajectory; 4]) -> f64 {
        let of_point = |point: usize| {
            let coordinates = trajectories[point].as_flattened().iter();
            let largest = coordinates.fold(0.0, |largest: f64, x| largest.max(x.abs()));
            let is_free = self.is_free(dofs[point]);
            largest * (16.0 * f64::EPSILON + if is_free { 2.0 * self.precision } else { 0.0 })
        };
        (0..4).map(of_point).fold(0.0, f64::max)
    }

    /// A bound on what rounding to the caller's type does to a dof's end.
    pub fn rounding_of(&self, dof: u32) -> f64 {
        self.precision * (self.start(dof).amax() + self.displacement(dof).amax())
    }

    /// A straight pair's trajectories, with the changes since the last commit.
    pub fn trajectories(&self, pair: &PrimitivePair, bodies: &Bodies) -> [Trajectory; 4] {
        let mut trajectories = bodies.trajectories(pair);
        for (own, dof) in trajectories.iter_mut().zip(self.dofs(pair)) {
            if self.dofs[dof as usize].is_changed {
                *own = trajectory(position(own, 0), self.destination(dof as usize));
            }
        }
        trajectories
    }

    /// Rounds the displacements to end positions of the caller's type, and gives those to the bodies.
    /// The next sweep of changes looks at what has moved or was marked. Returns how many those are.
    pub fn commit(&mut self, bodies: &mut Bodies) -> usize {
        let mut count = 0;
        for index in 0..self.dofs.len() {
            let Dof {
                is_changed,
                is_marked,
                end: before,
                ..
            } = self.dofs[index];
            if !(is_changed || is_marked) {
                continue;
            }
            let end = if is_changed {
                self.destination(index)
            } else {
                before
            };
            self.dofs[index] = Dof {
                end,
                is_changed: false,
                is_marked: false,
                ..self.dofs[index]
            };
            self.displacements[index] = self.dofs[index].travel();

            let [body, vertex] = self.owner(index as u32);
            let motion = self.spin(body).map(|spin| {
                let centre = self.firsts[body as usize] as usize;
                let round = |x: f64| (self.round)([x; 3])[0];
                spin.motion(
                    self.dofs[centre].end,
                    self.dofs[centre + 1].end.into(),
                    round,
                )
            });
            let edit = self.edit.body(bodies, body);
            match motion {
                Some(motion) => edit.set_motion(motion),
                None => edit.set_point(vertex as usize, end),
            }
            if is_marked || end != before {
                edit.mark(if motion.is_some() { 0 } else { vertex as usize });
                count += 1;
            }
        }
        self.edit.commit(bodies);
        count
    }

    /// Where a dof's displacement takes it, in the caller's type.
    fn destination(&self, dof: usize) -> Xyz {
        let Dof { start, target, .. } = self.dofs[dof];
        // Adding the displacement back to the start might miss the target by a rounding.
        if self.displacements[dof] == self.asked(dof as u32) {
            return target;
        }
        let end = (self.round)((Vector::from(start) + self.displacements[dof]).into());
        // An impulse can overflow. Staying put is then as good a proposal as any.
        if end.iter().all(|x| x.is_finite()) {
            end
        } else {
            start
        }
    }
}

impl Dof {
    fn travel(&self) -> Vector {
        Vector::from(self.end) - Vector::from(self.start)
    }
}
