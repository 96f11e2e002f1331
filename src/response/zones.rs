//! Impact zones: the groups of vertices that collisions connect.

use std::collections::HashMap;

use crate::mesh::Pair;

#[derive(Default)]
pub(super) struct Zones {
    /// A zone is named after one of its vertices.
    zone_of: HashMap<u32, u32>,
    members: HashMap<u32, Vec<u32>>,
}

impl Zones {
    /// Puts a pair's vertices in one zone. False if they were in one already.
    pub fn join(&mut self, pair: Pair) -> bool {
        let [first, others @ ..] = pair.vertices();
        let mut grew = false;
        for other in others {
            let mut zones = [self.enter(first), self.enter(other)];
            if zones[0] == zones[1] {
                continue;
            }
            zones.sort_by_key(|&zone| self.members(zone).len());
            let [smaller, larger] = zones;
            let moved = self.members.remove(&smaller).unwrap_or_default();
            self.zone_of.extend(moved.iter().map(|&v| (v, larger)));
            self.members.entry(larger).or_default().extend(moved);
            grew = true;
        }
        grew
    }

    /// The zone of a pair that was joined.
    pub fn of(&self, pair: Pair) -> u32 {
        self.zone_of[&pair.vertices()[0]]
    }

    pub fn members(&self, zone: u32) -> &[u32] {
        &self.members[&zone]
    }

    pub fn exists(&self, zone: u32) -> bool {
        self.members.contains_key(&zone)
    }

    pub fn count(&self) -> usize {
        self.members.len()
    }

    fn enter(&mut self, vertex: u32) -> u32 {
        *self.zone_of.entry(vertex).or_insert_with(|| {
            self.members.insert(vertex, vec![vertex]);
            vertex
        })
    }
}
