//! Warm starting: what one step's contacts tell the next.

use super::solver::{Constraint, Proposal, Purpose, Vector};
use super::tuning::{STEADY, WARM_START};
use crate::body::PrimitivePair;
use crate::{Error, Kind};

/// A saved memory is little-endian `f64`s: this version, and then a record for each contact.
const FORMAT: f64 = 1.0;
/// Two bodies, the kind, four vertices, the triangle, its three ranks, and the normal and tangent impulses.
const RECORD: usize = 15;
const KINDS: [Kind; 4] = [
    Kind::VertexFace,
    Kind::EdgeEdge,
    Kind::VertexEdge,
    Kind::VertexVertex,
];

/// The pushes that held resting contacts in the last step. The next starts from them, so that a pile
/// settles over the steps, and friction holds.
///
/// It is only a first guess: a step is certified whatever the memory holds. Save it with your
/// positions if you need a replay to be the same bit for bit.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// Each pair with its normal and its tangent impulse, in the order of the pairs.
    impulses: Vec<(PrimitivePair, f64, Vector)>,
    /// The bodies whose impulses no longer count, by their indices. They are skipped and not taken out,
    /// since each removal would then read the whole list.
    is_forgotten: Vec<bool>,
}

impl PartialEq for Memory {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Memory {
    /// No contacts.
    pub const fn new() -> Self {
        Self {
            impulses: Vec::new(),
            is_forgotten: Vec::new(),
        }
    }

    /// How many contacts it holds.
    pub fn len(&self) -> usize {
        self.iter().count()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// Forgets them.
    pub fn clear(&mut self) {
        self.is_forgotten.clear();
        self.impulses.clear();
    }

    /// Follows a mesh whose vertices are numbered anew, as after remeshing. `new_index` gives `None` for
    /// one that is gone. A pile whose memory is cleared instead is stirred a little.
    pub fn renumber(&mut self, new_index: impl Fn(u32) -> Option<u32>) {
        self.impulses.retain_mut(|(pair, ..)| {
            let mut vertices = pair.indices.vertices.iter_mut();
            vertices.all(|vertex| new_index(*vertex).map(|new| *vertex = new).is_some())
        });
        self.impulses.sort_by_key(|(pair, ..)| key(pair));
    }

    /// Saves it, for a file or another process. The bytes are the same on every machine.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut numbers = vec![FORMAT];
        for (PrimitivePair { bodies, indices }, normal, tangent) in self.iter() {
            numbers.extend(bodies.map(f64::from));
            numbers.push(f64::from(indices.kind as u8));
            numbers.extend(indices.vertices.map(f64::from));
            numbers.push(indices.triangle.into());
            numbers.extend(indices.ranks.map(f64::from));
            numbers.extend([*normal, tangent.x, tangent.y, tangent.z]);
        }
        numbers.into_iter().flat_map(f64::to_le_bytes).collect()
    }

    /// Loads what [`to_bytes`](Self::to_bytes) has saved.
    ///
    /// # Errors
    ///
    /// The bytes are cut short, are of another format, or hold a number that no memory has.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (name, length) = ("the length of a saved memory", bytes.len());
        let is_whole = length % (8 * RECORD) == 8;
        Error::check_parameter(
            is_whole,
            name,
            length as f64,
            "8 more than a multiple of 120",
        )?;
        let words = bytes.as_chunks().0.iter();
        let numbers = Vec::from_iter(words.map(|&word| f64::from_le_bytes(word)));
        Error::check_parameter(
            numbers[0] == FORMAT,
            "the format of a saved memory",
            numbers[0],
            "1",
        )?;
        let index = |value: f64, count: u32| {
            let is_valid = f64::from(value as u32) == value && value < count.into();
            Error::check_parameter(is_valid, "an index of a saved memory", value, "in range")
                .map(|()| value as u32)
        };
        let mut memory = Self::new();
        for record in numbers[1..].as_chunks::<RECORD>().0 {
            let [
                first,
                second,
                kind,
                a,
                b,
                c,
                d,
                triangle,
                r0,
                r1,
                r2,
                normal,
                x,
                y,
                z,
            ] = *record;
            Error::check_coordinates("an impulse of a saved memory", &[normal, x, y, z])?;
            let (any, rank) = (|value| index(value, u32::MAX), |value| index(value, 3));
            let (kind, vertices) = (
                KINDS[index(kind, 4)? as usize],
                [any(a)?, any(b)?, any(c)?, any(d)?],
            );
            let mut pair =
                PrimitivePair::new([any(first)?, any(second)?], kind, vertices, any(triangle)?);
            pair.indices.ranks = [rank(r0)?, rank(r1)?, rank(r2)?].map(|rank| rank as u8);
            memory.impulses.push((pair, normal, Vector::new(x, y, z)));
        }
        Ok(memory)
    }

    pub(crate) fn forget_body(&mut self, body: u32) {
        if !self.impulses.is_empty() {
            let count = self.is_forgotten.len().max(body as usize + 1);
            self.is_forgotten.resize(count, false);
            self.is_forgotten[body as usize] = true;
        }
    }

    fn iter(&self) -> impl Iterator<Item = &(PrimitivePair, f64, Vector)> {
        let is_forgotten = |&body: &u32| self.is_forgotten.get(body as usize) == Some(&true);
        self.impulses
            .iter()
            .filter(move |(pair, ..)| !pair.bodies.iter().any(is_forgotten))
    }

    /// Starts the constraints from their remembered impulses. They must be in the order of their
    /// pairs.
    pub(super) fn recall(&self, constraints: &mut [Constraint], proposal: &mut Proposal) {
        let mut impulses = self.iter().peekable();
        for constraint in constraints
            .iter_mut()
            .filter(|c| c.purpose == Purpose::Repulsion)
        {
            let (pair, normal) = (constraint.row.pair, constraint.row.normal);
            while impulses
                .next_if(|(other, ..)| key(other) < key(&pair))
                .is_some()
            {}
            if let Some((_, normal_impulse, tangent_impulse)) =
                impulses.next_if(|(other, ..)| key(other) == key(&pair))
            {
                // The normal may have turned since.
                let tangent_impulse = tangent_impulse - normal * tangent_impulse.dot(&normal);
                constraint.set(
                    WARM_START * normal_impulse,
                    WARM_START * tangent_impulse,
                    proposal,
                );
            }
        }
    }

    /// Keeps the impulses of the resting contacts that were met. One that was not met was fighting
    /// another, and would only grow.
    pub(super) fn remember(&mut self, constraints: &[Constraint], proposal: &Proposal) {
        let is_steady = |constraint: &&Constraint| {
            constraint.purpose == Purpose::Repulsion
                && constraint.is_pushing()
                && constraint.row.shortfall(proposal).abs() <= STEADY * constraint.row.scale
        };
        self.clear();
        let steady = constraints.iter().filter(is_steady);
        self.impulses
            .extend(steady.map(|c| (c.row.pair, c.normal_impulse, c.tangent_impulse)));
    }
}

/// Orders as the pairs do, but leaves out the index of a triangle, which remeshing changes.
fn key(pair: &PrimitivePair) -> (u64, u64, u64, bool) {
    let (bodies, first, last, _) = pair.order();
    (bodies, first, last, pair.bodies[0] > pair.bodies[1])
}
