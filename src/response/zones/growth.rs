//! The ways in which zones grow along edges, with no sweep. A sweep would find only the next few vertices.

use std::collections::HashSet;

use super::crush::is_crushed;
use super::rigid::RigidZone;
use super::sets::Zones;
use crate::body::Bodies;
use crate::response::islands::Islands;
use crate::response::phase::ZoneMode;
use crate::response::solver::{Proposal, StretchRow, Vector};
use crate::response::tuning::LARGE_PATCH;

impl Zones<RigidZone> {
    /// Lets each large zone take in the vertices that it would run over, as a snowplough does. True if any
    /// zone has grown.
    pub fn plough(&mut self, bodies: &Bodies, proposal: &Proposal) -> bool {
        let large = self.iter().filter(|zone| zone.members.len() >= LARGE_PATCH);
        let members = large.flat_map(|zone| &zone.members);
        let front = members
            .map(|&dof| (dof, proposal.displacement(dof)))
            .collect();
        self.flood(
            front,
            bodies,
            proposal,
            &mut |_, [dof, next], displacement| {
                let edge = proposal.start(next) - proposal.start(dof);
                proposal.is_free(next)
                    && bodies[proposal.owner(dof)[0]].settings.collides_with_itself
                    && is_crushed(edge, proposal.displacement(next) - displacement)
            },
        )
    }

    /// Lets each zone that is in trouble take in all that edges join to it. It gets the first of two modes, or
    /// the second if it has a pin that moves.
    pub fn take_whole_pieces(
        &mut self,
        modes: [ZoneMode; 2],
        bodies: &Bodies,
        proposal: &Proposal,
    ) {
        let front = self
            .in_trouble()
            .map(|dof| (dof, Vector::zeros()))
            .collect();
        self.flood(front, bodies, proposal, &mut |zone, [_, next], _| {
            if !proposal.is_free(next) {
                zone.add_anchor(proposal.owner(next), true, bodies);
            }
            proposal.is_free(next)
        });
        for zone in self.iter_mut().filter(|zone| zone.is_in_trouble()) {
            let mut pins = zone.state.anchors.iter().filter(|anchor| anchor.is_pin);
            let has_moving_pin = pins.any(|pin| pin.sample.displacement != Vector::zeros());
            zone.set_mode(modes[usize::from(has_moving_pin)]);
        }
    }

    /// Puts the ends of each snagged edge into one zone, in which it keeps its length. True if any zone has
    /// changed.
    ///
    /// A zone that reaches a pin in this way hangs from it. If that is not enough, its pins are pulling apart,
    /// and it is released. So is what a released vertex pulls on.
    pub fn take_snags(
        &mut self,
        rows: &[StretchRow],
        proposal: &Proposal,
        islands: &Islands,
        bodies: &Bodies,
        released: &HashSet<u32>,
    ) -> bool {
        let mut has_changed = false;
        for row in rows.iter().filter(|row| row.is_snagged(proposal)) {
            let Some(zone) = self.join(&row.dofs, proposal) else {
                continue;
            };
            if row.dofs.iter().any(|dof| released.contains(dof)) {
                zone.set_mode(ZoneMode::Release);
            } else if let Some(&pin) = row.dofs.iter().find(|&&dof| !proposal.is_free(dof)) {
                let owner = proposal.owner(pin);
                let is_known = zone
                    .state
                    .anchors
                    .iter()
                    .any(|own| own.is_pin && own.owner == owner);
                if !is_known {
                    zone.state.add_anchor(owner, true, bodies);
                    zone.has_grown = true;
                }
                if zone.state.mode < ZoneMode::Hang {
                    zone.set_mode(ZoneMode::Hang);
                } else if !zone.has_grown
                    && zone.state.mode < ZoneMode::Release
                    && islands.is_driven(pin, proposal)
                {
                    zone.set_mode(ZoneMode::Release);
                }
            } else if !zone.has_grown && zone.state.mode == ZoneMode::Turn {
                // A zone with a rigid body in it widens a little as it turns.
                zone.set_mode(ZoneMode::Slide);
            }
            has_changed |= zone.has_grown;
        }
        has_changed
    }

    /// Walks outwards along the edges from some members, each with a displacement that it hands on. `takes`
    /// is asked about each edge that leaves a zone. True if any zone has grown.
    fn flood(
        &mut self,
        mut front: Vec<(u32, Vector)>,
        bodies: &Bodies,
        proposal: &Proposal,
        takes: &mut dyn FnMut(&mut RigidZone, [u32; 2], Vector) -> bool,
    ) -> bool {
        let mut has_grown = false;
        while let Some((dof, displacement)) = front.pop() {
            if proposal.turn_of(dof).is_some() {
                continue;
            }
            let [body, vertex] = proposal.owner(dof);
            for &next in bodies[body].shape().topology.adjacent().get(vertex) {
                let next = proposal.dof(body, next);
                if self.index_of(next) != self.index_of(dof)
                    && self
                        .state_of(dof)
                        .is_some_and(|zone| takes(zone, [dof, next], displacement))
                {
                    // All of a zone that is taken in has edges that lead further.
                    front.extend(self.members_with(next).map(|member| (member, displacement)));
                    self.join(&[dof, next], proposal);
                    has_grown = true;
                }
            }
        }
        has_grown
    }
}
