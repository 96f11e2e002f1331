//! Disjoint sets of free degrees of freedom, which grow and merge as collisions connect them.

use crate::response::solver::Proposal;

const NO_ZONE: u32 = u32::MAX;

/// The data that a zone has besides its members, and how that of two zones is combined.
pub(crate) trait Merge: Default {
    fn merge(&mut self, other: Self);
}

impl Merge for () {
    fn merge(&mut self, (): Self) {}
}

#[derive(Clone, Default)]
pub(crate) struct Zone<T> {
    /// Empty once it has become part of another.
    pub members: Vec<u32>,
    /// It has gained members since it was last moved.
    pub has_grown: bool,
    pub state: T,
}

#[derive(Clone, Default)]
pub(crate) struct Zones<T> {
    zone_of: Vec<u32>,
    zones: Vec<Zone<T>>,
}

impl<T: Merge> Zones<T> {
    /// Puts the free ones among some degrees of freedom into one zone, merging the zones that they
    /// are in. Returns that zone, or `None` if none of them is free.
    pub fn join(&mut self, dofs: &[u32], proposal: &Proposal) -> Option<&mut Zone<T>> {
        self.zone_of.resize(proposal.len() as usize, NO_ZONE);
        let free = || dofs.iter().copied().filter(|&dof| proposal.is_free(dof));
        free().next()?;
        // The others are merged into the largest, so that no member is moved often.
        let zones = free().filter_map(|dof| self.index_of(dof));
        let largest = zones.max_by_key(|&zone| self.zones[zone].members.len());
        let largest = largest.unwrap_or_else(|| {
            self.zones.push(Zone::default());
            self.zones.len() - 1
        });
        for dof in free() {
            let first_new = self.zones[largest].members.len();
            match self.index_of(dof) {
                Some(zone) if zone == largest => continue,
                Some(zone) => {
                    let other = core::mem::take(&mut self.zones[zone]);
                    self.zones[largest].members.extend(other.members);
                    self.zones[largest].state.merge(other.state);
                }
                None => self.zones[largest].members.push(dof),
            }
            self.zones[largest].has_grown = true;
            for &member in &self.zones[largest].members[first_new..] {
                self.zone_of[member as usize] = largest as u32;
            }
        }
        Some(&mut self.zones[largest])
    }

    pub fn index_of(&self, dof: u32) -> Option<usize> {
        let zone = self.zone_of.get(dof as usize);
        zone.filter(|&&zone| zone != NO_ZONE)
            .map(|&zone| zone as usize)
    }

    /// Ends the zones that pass a test, and returns their members.
    pub fn dissolve(&mut self, is_ended: impl Fn(&Zone<T>) -> bool) -> Vec<u32> {
        let ended = self.zones.iter_mut().filter(|zone| is_ended(zone));
        let members = Vec::from_iter(ended.flat_map(|zone| core::mem::take(zone).members));
        members
            .iter()
            .for_each(|&dof| self.zone_of[dof as usize] = NO_ZONE);
        members
    }

    pub fn zone_with(&self, dof: u32) -> Option<&Zone<T>> {
        Some(&self.zones[self.index_of(dof)?])
    }

    pub fn state_of(&mut self, dof: u32) -> Option<&mut T> {
        let zone = self.index_of(dof)?;
        Some(&mut self.zones[zone].state)
    }

    /// The members of a dof's zone, or that dof alone if it is in none.
    pub fn members_with(&self, dof: u32) -> impl Iterator<Item = u32> {
        let members = self.zone_with(dof).map(|zone| &zone.members);
        let alone = members.is_none().then_some(dof);
        members.into_iter().flatten().copied().chain(alone)
    }

    pub fn has_any(&self, dofs: [u32; 4]) -> bool {
        dofs.iter().any(|&dof| self.index_of(dof).is_some())
    }

    pub fn is_empty(&self) -> bool {
        self.zones.is_empty()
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
