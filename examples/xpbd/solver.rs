//! Position-based dynamics in small substeps, each with one pass over the constraints (Macklin et
//! al. 2019, "Small Steps in Physics Simulation"). It knows nothing of collision detection.

use glam::{Vec3A, vec3a};

const GRAVITY: Vec3A = vec3a(0.0, 0.0, -9.81);

/// Keeps two vertices at a distance.
pub struct Link {
    pub ends: [usize; 2],
    pub length: f32,
    /// The inverse of its stiffness, when it is too short and when it is too long.
    pub compliance: [f32; 2],
    /// How much the last [correction](Solver::accept) has lengthened it.
    pub excess: f32,
}

/// Keeps a vertex within a distance of a pin, so that hanging cloth cannot stretch (Kim et al. 2012,
/// "Long Range Attachments").
pub struct Tether {
    pub vertex: usize,
    pub pin: usize,
    pub length: f32,
}

/// The end of a step.
pub struct Solution {
    pub positions: Vec<Vec3A>,
    velocities: Vec<Vec3A>,
}

#[derive(Default)]
pub struct Solver {
    /// Twice as many make the links four times as stiff.
    pub substeps: u32,
    /// The rate at which air slows a vertex, per second.
    pub drag: f32,
    pub positions: Vec<Vec3A>,
    pub velocities: Vec<Vec3A>,
    /// How far each vertex went in the last step. It predicts better than the last substep does.
    pub travels: Vec<Vec3A>,
    /// A vertex with 0 follows its script.
    pub inverse_masses: Vec<f32>,
    pub links: Vec<Link>,
    pub tethers: Vec<Tether>,
}

impl Solver {
    /// Sorts the links into batches that share no vertex. In the order of a mesh's rows, one pass
    /// would hand each error on to the next link, and the cloth would blow up.
    pub fn add_links(&mut self, links: impl Iterator<Item = Link>) {
        let (mut taken, mut batches) = (vec![0_u64; self.positions.len()], Vec::new());
        for link in links {
            let batch = (taken[link.ends[0]] | taken[link.ends[1]])
                .trailing_ones()
                .min(63);
            link.ends.iter().for_each(|&end| taken[end] |= 1 << batch);
            batches.push((batch, link));
        }
        batches.sort_by_key(|&(batch, _)| batch);
        self.links.extend(batches.into_iter().map(|(_, link)| link));
    }

    pub fn predict(&self, dt: f32, scripted: &[Vec3A]) -> Vec<Vec3A> {
        let end = |vertex: usize| match self.inverse_masses[vertex] {
            0.0 => scripted[vertex],
            _ => self.positions[vertex] + self.travels[vertex] + GRAVITY * dt * dt,
        };
        (0..self.positions.len()).map(end).collect()
    }

    /// Each substep ends with a call of `collide`, which gets the positions, those before the substep,
    /// and the share of the step that has passed.
    pub fn solve<E>(
        &self,
        dt: f32,
        scripted: &[Vec3A],
        mut collide: impl FnMut(&mut [Vec3A], &[Vec3A], f32) -> Result<(), E>,
    ) -> Result<Solution, E> {
        let (substep, weights) = (dt / self.substeps as f32, &self.inverse_masses[..]);
        let (mut now, mut before) = (self.positions.clone(), self.positions.clone());
        let mut velocities = self.velocities.clone();
        for done in (1..=self.substeps).map(|count| count as f32 / self.substeps as f32) {
            before.copy_from_slice(&now);
            for (vertex, now) in now.iter_mut().enumerate() {
                let velocity = velocities[vertex] * (1.0 - self.drag * substep) + GRAVITY * substep;
                *now = match weights[vertex] {
                    0.0 => {
                        scripted[vertex]
                            + (self.positions[vertex] - scripted[vertex]) * (1.0 - done)
                    }
                    _ => *now + velocity * substep,
                };
            }
            for &Tether {
                vertex,
                pin,
                length,
            } in &self.tethers
            {
                let offset = now[vertex] - now[pin];
                if offset.length_squared() > length * length {
                    now[vertex] = now[pin] + offset * (length / offset.length());
                }
            }
            for link in &self.links {
                link.project(&mut now, weights, substep, done);
            }
            collide(&mut now, &before, done)?;
            for (velocity, (now, before)) in velocities.iter_mut().zip(now.iter().zip(&before)) {
                *velocity = (now - before) / substep;
            }
        }
        Ok(Solution {
            positions: now,
            velocities,
        })
    }

    /// Takes a step, to `ends` that may differ from the solution's. `corrections` are the differences
    /// that count as motion.
    pub fn accept(
        &mut self,
        dt: f32,
        solution: Solution,
        ends: Vec<Vec3A>,
        corrections: impl IntoIterator<Item = (usize, Vec3A)>,
    ) {
        let solved = solution.positions;
        self.velocities = solution.velocities;
        for (vertex, travel) in self.travels.iter_mut().enumerate() {
            *travel = solved[vertex] - self.positions[vertex];
        }
        for (vertex, correction) in corrections {
            self.velocities[vertex] += correction / dt;
            self.travels[vertex] += correction;
        }
        // A link gives this back over the whole of the next step. Doing so in one substep would fling
        // its ends away.
        for link in &mut self.links {
            let [a, b] = link.ends;
            link.excess = ends[a].distance(ends[b]) - solved[a].distance(solved[b]);
        }
        self.positions = ends;
    }
}

impl Link {
    fn project(&self, positions: &mut [Vec3A], inverse_masses: &[f32], substep: f32, done: f32) {
        let [a, b] = self.ends;
        let edge = positions[b] - positions[a];
        let strain = 1.0 - (self.length + self.excess * (1.0 - done)) / edge.length();
        let softness = self.compliance[usize::from(strain > 0.0)] / (substep * substep);
        let pull = strain / (inverse_masses[a] + inverse_masses[b] + softness);
        if pull.is_finite() {
            positions[a] += edge * (pull * inverse_masses[a]);
            positions[b] -= edge * (pull * inverse_masses[b]);
        }
    }
}
