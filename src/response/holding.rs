//! Grows and moves the rigid zones of an attempt, after a sweep.

use std::collections::HashMap;

use super::attempt::Attempt;
use super::phase::{Phase, ZoneMode};
use super::solver::Edges;
use super::zones::Setting;

impl Attempt<'_> {
    /// Grows the zones that are in trouble as far as the phase says, and gives them its mode.
    pub fn hold_whole(&mut self, phase: Phase) {
        let (rigid, proposal, bodies) = (
            &mut self.progress.rigid,
            &*self.proposal,
            &self.world.bodies,
        );
        let modes = match phase {
            Phase::HoldPieces => [ZoneMode::Follow, ZoneMode::Slide],
            Phase::HoldIslands => [ZoneMode::Follow, ZoneMode::Hang],
            Phase::Stop => [ZoneMode::Stand, ZoneMode::Ride],
            _ => return,
        };
        if phase == Phase::Stop {
            // A body that has touched nothing has no island yet, and its pins may move.
            for (body, _) in bodies.iter() {
                self.islands.touch([body; 2], [0.0; 2], proposal, bodies);
            }
        }
        if phase == Phase::HoldIslands {
            let island = |dof: u32| self.islands.index_of(dof, proposal);
            let troubled = rigid
                .in_trouble()
                .filter_map(|dof| Some((island(dof)?, dof)));
            let troubled = HashMap::<usize, u32>::from_iter(troubled);
            for dof in proposal.free_movers() {
                if let Some(&other) = island(dof).and_then(|island| troubled.get(&island)) {
                    rigid.join(&[other, dof], proposal);
                }
            }
        }
        // Where nothing is scripted to move, nothing may be let go. What stands still may be run into by anything
        // else, so only stopping all such islands is sure to be clear.
        let is_undriven = |&dof: &u32| !self.islands.is_driven(dof, proposal);
        if phase == Phase::Stop && rigid.in_trouble().any(|dof| is_undriven(&dof)) {
            rigid.join(
                &Vec::from_iter(proposal.free_movers().filter(is_undriven)),
                proposal,
            );
            self.progress.has_stopped_all = true;
        }
        rigid.take_whole_pieces(modes, bodies, proposal);
        self.progress.held.extend(rigid.in_trouble());
        self.progress
            .released
            .retain(|&dof| rigid.index_of(dof).is_none());
    }

    /// Moves the zones that have grown or collided, and lets them plough.
    pub fn move_zones(&mut self) {
        let progress = &mut *self.progress;
        let setting = &mut Setting {
            proposal: self.proposal,
            islands: self.islands,
            bodies: &self.world.bodies,
            may_let_go: self.plan.may_let_go,
        };
        let lost = progress.rigid.move_all(setting);
        progress.let_go.extend(&lost);
        progress.lost.extend(lost);
        while progress.rigid.plough(setting.bodies, setting.proposal) {
            progress.rigid.move_all(setting);
        }
        if !progress.rigid.is_empty() {
            self.solver.retire(|dofs| progress.rigid.has_any(dofs));
        }
        let released = progress.rigid.take_released();
        released
            .iter()
            .for_each(|&dof| self.proposal.uncorrect(dof));
        progress.released.extend(released);
    }

    /// Grows zones over the snagged edges until there is none. Returns whether that has changed anything.
    pub fn take_snags(&mut self) -> bool {
        let mut has_changed = false;
        while self.solver.stretch.is_on() && !self.islands.is_unlimited {
            let (bodies, rigid) = (&self.world.bodies, &mut self.progress.rigid);
            let edges = Edges {
                bodies,
                materials: self.plan.materials,
                is_held: &|dof| rigid.index_of(dof).is_some(),
            };
            self.solver.stretch.update(self.proposal, edges);
            if !rigid.take_snags(
                &self.solver.stretch.rows,
                self.proposal,
                self.islands,
                bodies,
                &self.progress.released,
            ) {
                break;
            }
            (has_changed, self.islands.has_limited) = (true, true);
            self.move_zones();
        }
        has_changed
    }
}
