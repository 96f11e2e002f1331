//! Impact zones: the groups of free vertices that collisions connect.

use super::proposal::Proposal;

const NO_ZONE: u32 = u32::MAX;

/// What a zone knows beside its members.
pub(super) trait Merge: Default {
    fn merge(&mut self, other: Self);
}

impl Merge for () {
    fn merge(&mut self, (): Self) {}
}

#[derive(Default)]
pub(super) struct Zone<T> {
    /// Empty once it has become part of another.
    pub members: Vec<u32>,
    pub has_grown: bool,
    pub state: T,
}

#[derive(Default)]
pub(super) struct Zones<T> {
    zone_of: Vec<u32>,
    zones: Vec<Zone<T>>,
}

impl<T: Merge> Zones<T> {
    /// Puts the free ones of some vertices in one zone, and gives that if there are any.
    pub fn join(&mut self, vertices: &[u32], proposal: &Proposal) -> Option<&mut Zone<T>> {
        self.zone_of.resize(proposal.len() as usize, NO_ZONE);
        let free = || {
            vertices
                .iter()
                .copied()
                .filter(|&vertex| proposal.is_free(vertex))
        };
        free().next()?;
        let zones = free().filter_map(|vertex| self.index_of(vertex));
        let largest = zones.max_by_key(|&zone| self.zones[zone].members.len());
        let largest = largest.unwrap_or_else(|| {
            self.zones.push(Zone::default());
            self.zones.len() - 1
        });
        for vertex in free() {
            let first_new = self.zones[largest].members.len();
            match self.index_of(vertex) {
                Some(zone) if zone == largest => continue,
                Some(zone) => {
                    let other = core::mem::take(&mut self.zones[zone]);
                    self.zones[largest].members.extend(other.members);
                    self.zones[largest].state.merge(other.state);
                }
                None => self.zones[largest].members.push(vertex),
            }
            self.zones[largest].has_grown = true;
            for &member in &self.zones[largest].members[first_new..] {
                self.zone_of[member as usize] = largest as u32;
            }
        }
        Some(&mut self.zones[largest])
    }

    pub fn index_of(&self, vertex: u32) -> Option<usize> {
        let zone = self.zone_of.get(vertex as usize);
        zone.filter(|&&zone| zone != NO_ZONE)
            .map(|&zone| zone as usize)
    }

    pub fn has_any(&self, vertices: [u32; 4]) -> bool {
        vertices
            .iter()
            .any(|&vertex| self.index_of(vertex).is_some())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Zone<T>> {
        self.zones.iter().filter(|zone| !zone.members.is_empty())
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Zone<T>> {
        self.zones
            .iter_mut()
            .filter(|zone| !zone.members.is_empty())
    }
}
