//! Cuts a body's triangles into small connected patches, which stay compact however the mesh bends.

use std::collections::VecDeque;

use super::cell::Cell;
use super::cluster::{Cluster, MOST_PLAIN_VALENCE};
use super::survey::{Face, NONE, Survey};
use crate::array::Each;
use crate::broad::{Tags, WIDTH};
use crate::number::vector::per_axis;
use crate::simd::set_bits;

/// A connected piece with fewer triangles than this would waste a leaf.
const LEAST_PATCH: usize = 4;

/// Room for three neighbours of each member, and a power of two.
const MOST_MET: usize = 32;

/// Returns the patches, and the triangles of the pieces that are too small to be one.
pub(super) fn patches(survey: &Survey) -> (Vec<Cluster>, Vec<Cell>) {
    let mut grower = Grower::new(survey);
    let (mut clusters, mut scattered) = (Vec::with_capacity(survey.faces.len() / 7), Vec::new());
    // Starting each patch beside the earlier ones leaves few holes between them.
    let mut seeds = VecDeque::new();
    for first in 0..survey.faces.len() as u32 {
        let mut next = Some(first);
        while let Some(seed) = next {
            if grower.statuses[seed as usize].is_free {
                let mut members = [survey.faces[seed as usize].cell; WIDTH];
                let count = grower.grow(seed, &mut members, &mut seeds);
                let members = &members[..count];
                let is_inside = |&other: &u32| {
                    other == NONE || members.iter().any(|cell| cell.triangle == other)
                };
                let stays_inside = |cell: &Cell| {
                    survey.faces[cell.triangle as usize]
                        .across
                        .iter()
                        .all(is_inside)
                };
                if count < LEAST_PATCH && members.iter().all(stays_inside) {
                    scattered.extend(members);
                } else {
                    clusters.push(Cluster::new(count, grower.hub_of(seed), |lane| {
                        members[lane]
                    }));
                }
            }
            next = seeds.pop_front();
        }
    }
    (clusters, scattered)
}

#[derive(Clone, Copy)]
struct Status {
    /// It is in no patch, and not on the rim of the one that is growing.
    is_free: bool,
    /// How many of its neighbours are in no patch. Beside a crowded edge it is only about that.
    untaken_neighbours: i8,
}

/// Grows one patch at a time from a seed triangle.
struct Grower<'a> {
    survey: &'a Survey,
    statuses: Vec<Status>,
    /// The hub of each triangle, or empty if none has one.
    hubs: Vec<u32>,
    /// For each vertex, how many members have it.
    uses: Vec<u8>,
    /// The triangles that the patch has met, in that order.
    met: [Face; MOST_MET],
}

impl<'a> Grower<'a> {
    fn new(survey: &'a Survey) -> Self {
        let is_hub = |valence: u32| valence as usize > MOST_PLAIN_VALENCE;
        let hub_of = |Face { cell, .. }: &Face| {
            let [a, b, c] = cell
                .vertices
                .each(|vertex| (survey.valences[vertex as usize], vertex));
            let (valence, vertex) = a.max(b).max(c);
            if is_hub(valence) {
                vertex
            } else {
                Tags::NO_HUB
            }
        };
        let status = |Face { across, .. }: &Face| Status {
            is_free: true,
            untaken_neighbours: across.iter().map(|&other| i8::from(other != NONE)).sum(),
        };
        let blank = Face {
            cell: Cell::owning_all([0; 3], 0),
            across: [NONE; 3],
        };
        Self {
            survey,
            statuses: survey.faces.iter().map(status).collect(),
            hubs: match is_hub(survey.valences.iter().copied().fold(0, u32::max)) {
                true => survey.faces.iter().map(hub_of).collect(),
                false => Vec::new(),
            },
            met: [blank; MOST_MET],
            uses: vec![0; survey.valences.len()],
        }
    }

    #[inline(always)]
    fn hub_of(&self, triangle: u32) -> u32 {
        self.hubs
            .get(triangle as usize)
            .copied()
            .unwrap_or(Tags::NO_HUB)
    }

    /// Fills in a patch's members, and returns their number. Its free neighbours are added to `seeds`.
    fn grow(&mut self, seed: u32, members: &mut [Cell; WIDTH], seeds: &mut VecDeque<u32>) -> usize {
        let (faces, hub) = (&self.survey.faces[..], self.hub_of(seed));
        let statuses = &mut self.statuses[..faces.len()];
        // A bit for each triangle that the patch has met and that is still on its rim.
        let (mut met_count, mut rim) = (0, 0_u64);
        let (mut face, mut count) = (faces[seed as usize], 0);
        statuses[seed as usize].is_free = false;
        loop {
            members[count % WIDTH] = face.cell;
            count += 1;
            for vertex in face.cell.vertices {
                self.uses[vertex as usize] += 1;
            }
            for other in face.across {
                let Some(status) = statuses.get_mut(other as usize) else {
                    continue;
                };
                let is_new =
                    status.is_free & self.hubs.get(other as usize).is_none_or(|&own| own == hub);
                status.is_free ^= is_new;
                status.untaken_neighbours -= 1;
                self.met[met_count % MOST_MET] = faces[other as usize];
                rim |= u64::from(is_new) << met_count;
                met_count += usize::from(is_new);
            }
            if count == WIDTH || rim == 0 {
                break;
            }
            // Prefer a triangle whose vertices the patch already uses, which keeps the patch round, and
            // one with few untaken neighbours, which would otherwise be left over as a hole.
            let mut best = i32::MAX;
            for place in set_bits(rim) {
                let cell = &self.met[place % MOST_MET].cell;
                let [a, b, c] = per_axis!(i => i32::from(self.uses[cell.vertices[i] as usize]));
                let untaken = i32::from(statuses[cell.triangle as usize].untaken_neighbours);
                best = best.min((2 * untaken - (a + b + c)) * MOST_MET as i32 + place as i32);
            }
            let place = best as usize % MOST_MET;
            rim ^= 1 << place;
            face = self.met[place];
        }
        for place in set_bits(rim) {
            let triangle = self.met[place % MOST_MET].cell.triangle;
            statuses[triangle as usize].is_free = true;
            seeds.push_back(triangle);
        }
        for vertex in members[..count].iter().flat_map(|cell| cell.vertices) {
            self.uses[vertex as usize] = 0;
        }
        count
    }
}
