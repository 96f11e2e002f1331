//! Draws an outfit back to its input, in steps that are all guarded, so that nothing crosses again.

use super::blend::Blend;
use super::outfit::Outfit;
use super::relax::{Aim, Contact, relax};
use super::tuning::{
    ELASTIC_STEPS, FADING_STEPS, FINISHING_STEPS, LEFT_ALONE, MARGIN, MOST_STEPS, MOST_SUBSTEPS,
    PROGRESS, SETTLED, TRAVEL,
};
use crate::Error;
use crate::array::Each;
use crate::body::PrimitivePair;
use crate::response::Vector;
use crate::scene::{ContactSet, ResolveOptions};

pub(super) struct Settler<'a> {
    outfit: &'a mut Outfit,
    /// What it draws the vertices to. That is the input, except on the way from one frame to the next.
    rest: Vec<Vector>,
    positions: Vec<Vector>,
    search: ContactSet,
    contacts: Vec<Contact>,
    /// The pairs that an exact query has found too close. The search gives only the closest pairs of each place,
    /// which are not always enough.
    faults: Vec<PrimitivePair>,
}

impl<'a> Settler<'a> {
    pub fn new(outfit: &'a mut Outfit, positions: Vec<Vector>) -> Result<Self, Error> {
        let mut search = ContactSet::new();
        search.place(outfit.body, 0);
        search.set_margin(outfit.body, (MARGIN * outfit.size).max(0.5 * outfit.gap))?;
        outfit.place(&positions)?;
        let rest = outfit.input.clone();
        Ok(Self {
            outfit,
            rest,
            positions,
            search,
            contacts: Vec::new(),
            faults: Vec::new(),
        })
    }

    /// Takes the positions, which were the result for an earlier input, along to the present one.
    pub fn carry(&mut self, earlier: &[Vector]) -> Result<(), Error> {
        let travels = earlier
            .iter()
            .zip(&self.outfit.input)
            .map(|(from, to)| (to - from).norm());
        let edges = travels.fold(0.0, f64::max) / self.outfit.size;
        let count = ((edges / TRAVEL).ceil() as usize).clamp(1, MOST_SUBSTEPS);
        self.rest = earlier.to_vec();
        for left in (0..count).rev() {
            let (offsets, share) = (self.offsets(), left as f64 / count as f64);
            let between = self
                .outfit
                .input
                .iter()
                .zip(earlier)
                .map(|(to, from)| to + (from - to) * share);
            self.rest = between.collect();
            self.step(offsets, Aim::Input(1.0), 2)?;
        }
        Ok(())
    }

    /// Pulls until that gains little, and then ever more gently, so that edges and contacts get their way.
    pub fn settle(&mut self) -> Result<(), Error> {
        self.go_on_while_falling(Aim::Input(1.0), 0.0, |own| {
            own.offsets().iter().map(Vector::norm).sum()
        })?;
        for left in (0..FADING_STEPS).rev() {
            if left < 2 {
                self.note_faults(&self.positions.clone())?;
            }
            let share = left as f64 / FADING_STEPS as f64;
            self.go_on(Aim::Input(share * share))?;
        }
        // Cloth that has far to go needs longer to draw in what lies around it.
        let [strain, share] = SETTLED;
        self.go_on_while_falling(Aim::Input(0.0), share, |own| {
            own.outfit.share_strained(&own.positions, strain)
        })
    }

    /// Gives rounded positions with as few faults as it can reach, and that number. With `before`, it also makes the
    /// straight step from there clear. If it cannot, the number is `usize::MAX`.
    pub fn finish(mut self, before: Option<&[Vector]>) -> Result<(Vec<Vector>, usize), Error> {
        let mut best = (self.outfit.rounded(&self.positions), usize::MAX);
        for step in 0..FINISHING_STEPS {
            let rounded = self.outfit.rounded(&self.positions);
            if let Some(before) = before
                && !self.outfit.is_clear_step(before, &rounded)?
            {
                self.outfit.place(before)?;
                self.step(self.offsets(), Aim::Input(0.0), 2)?;
                self.contacts.clear();
                continue;
            }
            let count = self.note_faults(&rounded)?;
            if count < best.1 {
                best = (rounded, count);
            }
            if count == 0 {
                break;
            }
            self.go_on(if step < ELASTIC_STEPS {
                Aim::Input(0.0)
            } else {
                Aim::Contacts
            })?;
        }
        Ok(best)
    }

    fn go_on_while_falling(
        &mut self,
        aim: Aim,
        enough: f64,
        measure: impl Fn(&Self) -> f64,
    ) -> Result<(), Error> {
        let mut last = f64::INFINITY;
        for _ in 0..MOST_STEPS {
            let now = measure(self);
            if !(now > enough && now < PROGRESS * last) {
                break;
            }
            last = now;
            self.go_on(aim)?;
        }
        Ok(())
    }

    /// Adds the faults of some positions, and counts them.
    fn note_faults(&mut self, positions: &[Vector]) -> Result<usize, Error> {
        self.outfit.place(positions)?;
        let found = self.outfit.faults()?;
        self.faults.extend(&found);
        PrimitivePair::sort(&mut self.faults);
        self.faults.dedup();
        self.outfit.place(&self.positions)?;
        Ok(found.len())
    }

    fn offsets(&self) -> Vec<Vector> {
        self.positions
            .iter()
            .zip(&self.rest)
            .map(|(position, rest)| position - rest)
            .collect()
    }

    /// One more step, whose contacts are looked for on the way that the last step's contacts allow.
    fn go_on(&mut self, aim: Aim) -> Result<(), Error> {
        let mut offsets = self.offsets();
        relax(self.outfit, &self.rest, &self.contacts, aim, &mut offsets);
        self.step(offsets, aim, 1)
    }

    /// Goes from what is placed towards some offsets, with this many rounds of finding contacts and solving.
    fn step(&mut self, mut offsets: Vec<Vector>, aim: Aim, rounds: usize) -> Result<(), Error> {
        self.outfit.scene.ignore_tangles();
        for _ in 0..rounds {
            self.aim_at(&offsets);
            self.find_contacts()?;
            relax(self.outfit, &self.rest, &self.contacts, aim, &mut offsets);
        }
        self.aim_at(&offsets);
        self.search
            .resolve(
                &mut self.outfit.scene,
                &mut self.positions,
                ResolveOptions::new(),
            )
            .map(drop)
    }

    /// A vertex whose sum overflows stays where it is.
    fn aim_at(&mut self, offsets: &[Vector]) {
        for ((position, rest), offset) in self.positions.iter_mut().zip(&self.rest).zip(offsets) {
            if (rest + offset).iter().all(|x| x.is_finite()) {
                *position = rest + offset;
            }
        }
    }

    fn find_contacts(&mut self) -> Result<(), Error> {
        self.search
            .set_targets(&mut self.outfit.scene, &self.positions)?;
        self.search.update(&mut self.outfit.scene)?;
        let outfit = &*self.outfit;
        let contact = |point: Blend<4>, normal: [f64; 3], is_fault: bool| {
            let clearance = outfit.clearance(point.vertices);
            let normal = Vector::from(normal);
            let at_rest = normal.dot(&point.of(&self.rest));
            // What is close in the input, but no fault, may stay so.
            let may_stay = !is_fault && at_rest > outfit.gap.max(LEFT_ALONE * clearance);
            let least = if may_stay {
                (clearance - at_rest).min(0.0)
            } else {
                clearance - at_rest
            };
            Contact {
                point,
                normal,
                least,
            }
        };
        // A row that starts on its wrong side is of a pair that goes round each other. It would hold them there.
        let found = self
            .search
            .rows()
            .iter()
            .filter(|row| row.least(0.0) >= 0.0)
            .map(|row| {
                let vertices = row.indices().each(|index| index as u32);
                contact(
                    Blend {
                        vertices,
                        weights: row.weights(),
                    },
                    row.normal(),
                    false,
                )
            });
        let faults = self.faults.iter().map(|pair| {
            let closest = outfit
                .bodies()
                .with_pair_motion(pair, |motion| motion.contact(0.0));
            contact(
                Blend {
                    vertices: pair.indices.vertices,
                    weights: closest.weights(),
                },
                closest.normal(),
                true,
            )
        });
        self.contacts = found.chain(faults).collect();
        Ok(())
    }
}
