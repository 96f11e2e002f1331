//! The step that the stages work on.

use nalgebra::Vector3;

use super::friction;
use super::spin::Spin;
use crate::Scalar;
use crate::point::{Track, Xyz, narrow, position, track, widen};
use crate::sweep::{Bodies, Site, World};

pub(super) type Vector = Vector3<f64>;

/// The number that all vertices of fixed bodies share, so that a large level costs nothing here.
const FIXED: u32 = 0;

/// How a vertex answers a contact.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Material {
    pub inverse_mass: f64,
    /// `None` takes the coefficient of whatever it touches.
    pub friction: Option<f64>,
}

/// Gives the material of a body's vertex.
pub(crate) type Materials<'a> = &'a dyn Fn(u32, u32) -> Material;

/// Coulomb's coefficient at a contact.
pub(super) fn friction_at(materials: Materials, site: &Site, weights: [f64; 4]) -> f64 {
    let of = |point: usize| materials(site.body_of(point), site.pair.vertices[point]).friction;
    friction::between([of(0), of(1), of(2), of(3)], weights)
}

#[derive(Clone, Copy, Default)]
struct Vertex {
    start: Xyz,
    /// Its end as it came, and as the world has it now.
    target: Xyz,
    end: Xyz,
    inverse_mass: f64,
    body: u32,
    /// Its displacement is newer than its end.
    is_changed: bool,
    /// Scripted motion leaves no room for its thickness.
    is_squeezed: bool,
}

/// The stages change displacements, which are velocities with the step as the unit of time.
/// [`Proposal::commit`] turns them into end positions of the caller's precision.
///
/// Vertices are numbered from 1 through the moving bodies in order. All of a rigid body's have the
/// number of its centre, and the next is for its turn.
#[derive(Clone)]
pub(super) struct Proposal {
    vertices: Vec<Vertex>,
    displacements: Vec<Vector>,
    /// The number of each body's first vertex.
    firsts: Vec<u32>,
    /// For each body, as far as the last that is rigid.
    spins: Vec<Option<Spin>>,
    /// The vertices whose pairs the next sweep of changes looks at.
    suspects: Vec<bool>,
    round: fn(Xyz) -> Xyz,
    precision: f64,
    pub has_scripted_motion: bool,
}

impl Default for Proposal {
    fn default() -> Self {
        Self {
            vertices: Vec::new(),
            displacements: Vec::new(),
            firsts: Vec::new(),
            spins: Vec::new(),
            suspects: Vec::new(),
            round: |point| point,
            precision: f64::EPSILON,
            has_scripted_motion: false,
        }
    }
}

impl Proposal {
    /// Starts again from a world's step, whose positions are of type `T`.
    pub fn load<T: Scalar>(&mut self, bodies: &Bodies, materials: Materials) {
        self.round = |point| widen(narrow::<T, [T; 3]>(point));
        self.precision = T::PRECISION;
        self.vertices.clear();
        self.vertices.push(Vertex::default());
        self.firsts.clear();
        self.spins.clear();
        for (body, instance) in bodies.iter().filter(|(_, body)| !body.settings.is_fixed) {
            self.firsts.resize(body as usize, FIXED);
            self.firsts.push(self.len());
            let mut tracks = &instance.part().tracks[..];
            let of_rigid: [Track; 2];
            if let Some(rigid) = &instance.rigid {
                let (spin, [from, to]) = (Spin::new(rigid), rigid.motion.centres);
                of_rigid = [track(from, to), track([0.0; 3], spin.turn().into())];
                tracks = &of_rigid;
                self.spins.resize(body as usize, None);
                self.spins.push(Some(spin));
            }
            let tracks = tracks.iter().zip(0..);
            self.vertices.extend(tracks.map(|(track, vertex)| Vertex {
                start: position(track, 0),
                target: position(track, 1),
                end: position(track, 1),
                inverse_mass:
                    materials(body, if instance.rigid.is_some() { 0 } else { vertex }).inverse_mass,
                body,
                ..Vertex::default()
            }));
        }
        self.displacements.clear();
        let travel = |vertex: &Vertex| Vector::from(vertex.end) - Vector::from(vertex.start);
        self.displacements.extend(self.vertices.iter().map(travel));
        let is_scripted =
            |vertex: &Vertex| vertex.inverse_mass == 0.0 && vertex.end != vertex.start;
        self.has_scripted_motion = self.vertices.iter().any(is_scripted);
        self.suspects.clear();
        self.suspects.resize(self.vertices.len(), false);
    }

    pub fn len(&self) -> u32 {
        self.vertices.len() as u32
    }

    #[inline]
    pub fn number(&self, body: u32, vertex: u32) -> u32 {
        match self.firsts.get(body as usize) {
            None | Some(&FIXED) => FIXED,
            Some(&first) if self.spin(body).is_some() => first,
            Some(first) => first + vertex,
        }
    }

    #[inline]
    fn spin(&self, body: u32) -> Option<&Spin> {
        self.spins.get(body as usize)?.as_ref()
    }

    /// The number of a rigid body's turn, given that of its centre.
    pub fn turn_of(&self, centre: u32) -> Option<u32> {
        let body = self.vertices[centre as usize].body;
        (centre != FIXED && self.spin(body).is_some()).then(|| self.firsts[body as usize] + 1)
    }

    /// How far a moment turns a free rigid body.
    pub fn turn_by(&self, turn: u32, moment: Vector) -> Vector {
        let spin = self
            .spin(self.vertices[turn as usize].body)
            .filter(|_| self.is_free(turn));
        spin.map_or(Vector::zeros(), |spin| spin.inverse_inertia * moment)
    }

    /// The displacement that the world has.
    pub fn committed(&self, vertex: u32) -> Vector {
        let Vertex { start, end, .. } = self.vertices[vertex as usize];
        Vector::from(end) - Vector::from(start)
    }

    #[inline]
    pub fn numbers(&self, site: &Site) -> [u32; 4] {
        let at = |point: usize| self.number(site.body_of(point), site.pair.vertices[point]);
        [at(0), at(1), at(2), at(3)]
    }

    /// The body and the index in it. This and the next are only for a vertex of a moving body.
    pub fn owner(&self, vertex: u32) -> [u32; 2] {
        let body = self.vertices[vertex as usize].body;
        [body, vertex - self.firsts[body as usize]]
    }

    pub fn origin(&self, vertex: u32) -> Vector {
        self.vertices[vertex as usize].start.into()
    }

    #[inline]
    pub fn displacement(&self, vertex: u32) -> Vector {
        self.displacements[vertex as usize]
    }

    #[inline]
    pub fn inverse_mass(&self, vertex: u32) -> f64 {
        self.vertices[vertex as usize].inverse_mass
    }

    #[inline]
    pub fn is_free(&self, vertex: u32) -> bool {
        self.inverse_mass(vertex) > 0.0
    }

    /// Whether a pair is asked to keep its thickness.
    #[inline]
    pub fn has_room(&self, vertices: [u32; 4]) -> bool {
        let is_squeezed = |&vertex: &u32| self.vertices[vertex as usize].is_squeezed;
        vertices.iter().any(|&vertex| self.is_free(vertex)) && !vertices.iter().any(is_squeezed)
    }

    /// Gives up a free vertex's thickness for the rest of the step.
    pub fn squeeze(&mut self, vertex: u32) {
        self.vertices[vertex as usize].is_squeezed = self.is_free(vertex);
    }

    pub fn has_squeezed(&self) -> bool {
        self.vertices.iter().any(|vertex| vertex.is_squeezed)
    }

    /// Only for a free vertex.
    #[inline]
    pub fn set_displacement(&mut self, vertex: u32, displacement: Vector) {
        self.displacements[vertex as usize] = displacement;
        self.vertices[vertex as usize].is_changed = true;
    }

    /// Has the next sweep of changes look at a vertex's pairs, even if it stays as it is.
    pub fn suspect(&mut self, vertex: u32) {
        self.suspects[vertex as usize] = true;
    }

    /// More than a pair's distance can change by when its free vertices are rounded, and than the
    /// error in measuring that distance.
    #[inline]
    pub fn rounding(&self, vertices: [u32; 4], tracks: &[Track; 4]) -> f64 {
        let of_point = |point: usize| {
            let coordinates = tracks[point].as_flattened().iter();
            let largest = coordinates.fold(0.0, |largest: f64, x| largest.max(x.abs()));
            let is_free = self.is_free(vertices[point]);
            largest * (16.0 * f64::EPSILON + if is_free { 2.0 * self.precision } else { 0.0 })
        };
        (0..4).map(of_point).fold(0.0, f64::max)
    }

    /// A straight site's tracks, with the changes since the last commit.
    pub fn tracks(&self, site: &Site, bodies: &Bodies) -> [Track; 4] {
        let mut tracks = bodies.tracks(site);
        for (own, number) in tracks.iter_mut().zip(self.numbers(site)) {
            if self.vertices[number as usize].is_changed {
                *own = track(position(own, 0), self.destination(number as usize));
            }
        }
        tracks
    }

    /// Gives the world the new end positions, and marks the vertices that the next sweep of changes
    /// has to look at.
    pub fn commit(&mut self, world: &mut World) {
        for number in 0..self.vertices.len() {
            if core::mem::take(&mut self.vertices[number].is_changed) {
                let (end, vertex) = (self.destination(number), &mut self.vertices[number]);
                self.suspects[number] |= end != vertex.end;
                vertex.end = end;
                self.displacements[number] = Vector::from(end) - Vector::from(vertex.start);
            }
        }
        for (body, instance) in world.bodies.each_moving() {
            let (first, spin) = (self.firsts[body as usize] as usize, self.spin(body));
            let flags =
                &self.suspects[first..first + spin.map_or(instance.part().tracks.len(), |_| 2)];
            if !flags.contains(&true) {
                instance.forget_changes();
                continue;
            }
            if let Some(spin) = spin {
                let (centre, turn) = (self.vertices[first], self.vertices[first + 1]);
                let turn = (turn.end != turn.target).then_some(turn.end.into());
                instance.set_motion(
                    spin.motion(centre.end, turn, |x| (self.round)([x; 3])[0]),
                    true,
                );
                continue;
            }
            instance.has_target = true;
            let tracks = &mut instance.part_with_changes(flags).tracks;
            for (track, vertex) in tracks.iter_mut().zip(&self.vertices[first..]) {
                (0..3).for_each(|axis| track[axis][1] = vertex.end[axis]);
            }
        }
        self.suspects.fill(false);
    }

    /// Gives the world back the targets that it came with. Squeezed vertices stay so.
    pub fn revert(&mut self, world: &mut World) {
        for (number, vertex) in self.vertices.iter_mut().enumerate() {
            self.suspects[number] = vertex.end != vertex.target;
            (vertex.end, vertex.is_changed) = (vertex.target, false);
            self.displacements[number] = Vector::from(vertex.end) - Vector::from(vertex.start);
        }
        self.commit(world);
    }

    fn destination(&self, vertex: usize) -> Xyz {
        let start = self.vertices[vertex].start;
        let end = (self.round)((Vector::from(start) + self.displacements[vertex]).into());
        // An impulse can overflow. Staying put is then as good a proposal as any.
        if end.iter().all(|x| x.is_finite()) {
            end
        } else {
            start
        }
    }
}
