//! The groups of up to eight cells that make a leaf.

use std::cmp::Reverse;
use std::collections::VecDeque;

use super::cell::{Cell, Ownership};
use super::survey::{NONE, Survey};
use crate::array::Each;
use crate::broad::{Corners, Tags, WIDTH};

/// A vertex with more triangles than this is a *hub*, such as the centre of a fan. The boxes of its
/// triangles all overlap there. So they get leaves of their own, and a query can skip all pairs of
/// those leaves at once when the hub's star is clear.
pub(super) const MOST_PLAIN_VALENCE: usize = 24;

/// A connected piece with fewer triangles than this would waste a leaf.
const LEAST_PATCH: usize = 4;

/// The cells of one leaf, with an array for each field so that SIMD code can load it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cluster {
    pub(crate) corners: Corners,
    triangles: [u32; WIDTH],
    ownership: [Ownership; WIDTH],
    /// The hub that every cell has, or [`Tags::NO_HUB`].
    pub(crate) hub: u32,
    count: u8,
    /// The most vertices that one of the cells has.
    pub(super) most_vertices: u8,
}

impl Cluster {
    /// Holds `count` cells, from one to eight.
    pub(crate) fn new(count: usize, hub: u32, cell: impl Fn(usize) -> Cell) -> Self {
        let cells: [Cell; WIDTH] = core::array::from_fn(|lane| cell(lane.min(count - 1)));
        let sizes = cells.iter().map(|cell| cell.distinct_vertices().len());
        Self {
            corners: [0, 1, 2].each(|corner| cells.map(|cell| cell.vertices[corner])),
            triangles: cells.map(|cell| cell.triangle),
            ownership: cells.map(|cell| cell.ownership),
            hub,
            count: count as u8,
            most_vertices: sizes.fold(0, usize::max) as u8,
        }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.count.into()
    }

    #[inline(always)]
    pub(crate) fn cell(&self, lane: usize) -> Cell {
        let (lane, [a, b, c]) = (lane % WIDTH, &self.corners);
        Cell {
            vertices: [a[lane], b[lane], c[lane]],
            triangle: self.triangles[lane],
            ownership: self.ownership[lane],
        }
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = Cell> + Clone {
        (0..self.len()).map(|lane| self.cell(lane))
    }

    /// Every vertex, with repeats.
    #[inline(always)]
    pub(crate) fn vertices(&self) -> &[u32] {
        self.corners.as_flattened()
    }
}

/// Cuts the triangles into small connected patches, which stay compact however the mesh bends.
/// Returns the patches, and the triangles of the pieces that are too small to be one.
pub(super) fn patches(vertex_count: usize, survey: &Survey) -> (Vec<Cluster>, Vec<Cell>) {
    let hub_of = |cell: &Cell| {
        let valences = cell
            .vertices
            .each(|vertex| (survey.valence(vertex), vertex));
        let (valence, vertex) = valences[0].max(valences[1]).max(valences[2]);
        if valence > MOST_PLAIN_VALENCE {
            vertex
        } else {
            Tags::NO_HUB
        }
    };
    let mut grower = Grower {
        survey,
        hubs: survey.cells.iter().map(hub_of).collect(),
        is_taken: vec![false; survey.cells.len()],
        members: Vec::new(),
        uses: vec![0; vertex_count],
        rim: Vec::new(),
    };
    let (mut clusters, mut scattered) = (Vec::with_capacity(survey.cells.len() / 7), Vec::new());
    // Starting each patch beside the earlier ones leaves few holes between them.
    let mut seeds = VecDeque::new();
    for first in 0..survey.cells.len() as u32 {
        seeds.push_back(first);
        while let Some(seed) = seeds.pop_front() {
            if grower.is_taken[seed as usize] {
                continue;
            }
            grower.grow(seed);
            seeds.extend(&grower.rim);
            let (members, hub) = (&grower.members, grower.hubs[seed as usize]);
            let cell = |index: usize| survey.cells[members[index] as usize];
            let stays_inside = |&member: &u32| {
                let across = survey.across[member as usize];
                across
                    .iter()
                    .all(|other| *other == NONE || members.contains(other))
            };
            if members.len() < LEAST_PATCH && members.iter().all(stays_inside) {
                scattered.extend((0..members.len()).map(cell));
            } else {
                clusters.push(Cluster::new(members.len(), hub, cell));
            }
        }
    }
    (clusters, scattered)
}

/// Grows one patch at a time from a seed triangle.
struct Grower<'a> {
    survey: &'a Survey,
    hubs: Vec<u32>,
    is_taken: Vec<bool>,
    members: Vec<u32>,
    /// For each vertex, how many members have it.
    uses: Vec<u8>,
    /// The triangles that could join the patch, nearest to its seed first.
    rim: Vec<u32>,
}

impl Grower<'_> {
    fn grow(&mut self, seed: u32) {
        for member in self.members.drain(..) {
            for vertex in self.survey.cells[member as usize].vertices {
                self.uses[vertex as usize] = 0;
            }
        }
        self.rim.clear();
        self.take(seed);
        while self.members.len() < WIDTH {
            // Prefer a triangle whose vertices the patch already uses, which keeps the patch round,
            // and one with few free neighbours, which would otherwise be left over as a hole.
            let merit = |&place: &usize| {
                let triangle = self.rim[place] as usize;
                let [a, b, c] = self.survey.cells[triangle].vertices;
                let [x, y, z] = self.survey.across[triangle];
                let uses = self.uses[a as usize] + self.uses[b as usize] + self.uses[c as usize];
                let free = u8::from(self.is_untaken(x))
                    + u8::from(self.is_untaken(y))
                    + u8::from(self.is_untaken(z));
                Reverse(i16::from(uses) - 2 * i16::from(free))
            };
            let Some(place) = (0..self.rim.len()).min_by_key(merit) else {
                break;
            };
            let triangle = self.rim.remove(place);
            self.take(triangle);
        }
    }

    fn is_untaken(&self, triangle: u32) -> bool {
        self.is_taken.get(triangle as usize) == Some(&false)
    }

    fn take(&mut self, triangle: u32) {
        self.is_taken[triangle as usize] = true;
        self.members.push(triangle);
        for vertex in self.survey.cells[triangle as usize].vertices {
            self.uses[vertex as usize] += 1;
        }
        for other in self.survey.across[triangle as usize] {
            if self.is_untaken(other)
                && self.hubs[other as usize] == self.hubs[triangle as usize]
                && !self.rim.contains(&other)
            {
                self.rim.push(other);
            }
        }
    }
}
