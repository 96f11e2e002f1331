//! Untangles the frames of an animation, each from the one before.

use core::fmt;

use super::layer::{Layer, Options};
use super::outcome::Untangled;
use super::outfit::Outfit;
use super::retreat::retreat;
use super::settle::Settler;
use super::tuning::{DRIFT, SNAGGED};
use crate::response::Vector;
use crate::{Error, Scalar};

/// Untangles an animation, frame by frame. It keeps only the last frame.
///
/// Each frame follows from the result before it, so things stay on their sides and nothing flickers. Where the input
/// goes right through something, following would drag cloth ever further away. That frame is then untangled afresh, and
/// is a [jump](Untangled::is_jump).
#[derive(Clone, Default)]
pub struct Untangler {
    options: Options,
    last: Option<LastFrame>,
}

/// Each layer's first vertex and triangle, the triangles, and the edges.
type Connectivity = (Vec<[u32; 2]>, Vec<[u32; 3]>, Vec<[u32; 2]>);

#[derive(Clone)]
struct LastFrame {
    topology: Connectivity,
    input: Vec<Vector>,
    output: Vec<Vector>,
    /// An offset that is known to be needed, since a fresh start did no better.
    trusted: f64,
}

/// Positions for a frame, and how good they are.
struct Solution {
    positions: Vec<Vector>,
    faults: usize,
    /// The largest distance from the input.
    offset: f64,
    is_strained: bool,
}

impl Solution {
    fn new(outfit: &Outfit, (positions, faults): (Vec<Vector>, usize)) -> Self {
        let offsets = positions
            .iter()
            .zip(&outfit.input)
            .map(|(own, input)| (own - input).norm());
        Self {
            faults,
            offset: offsets.fold(0.0, f64::max),
            is_strained: outfit.share_strained(&positions, SNAGGED[0]) > SNAGGED[1],
            positions,
        }
    }

    fn finished(
        outfit: &mut Outfit,
        positions: &[Vector],
        before: Option<&[Vector]>,
    ) -> Result<Self, Error> {
        let finished = Settler::new(outfit, positions.to_vec())?.finish(before)?;
        Ok(Self::new(outfit, finished))
    }

    fn afresh(outfit: &mut Outfit) -> Result<Self, Error> {
        outfit.place(&outfit.input.clone())?;
        if outfit.faults()?.is_empty() {
            return Ok(Self::new(outfit, (outfit.input.clone(), 0)));
        }
        let clear = retreat(outfit)?;
        let mut settler = Settler::new(outfit, clear)?;
        settler.settle()?;
        let finished = settler.finish(None)?;
        Ok(Self::new(outfit, finished))
    }

    fn following(outfit: &mut Outfit, last: &LastFrame) -> Result<Self, Error> {
        let mut settler = Settler::new(outfit, last.output.clone())?;
        settler.carry(&last.input)?;
        settler.settle()?;
        let finished = settler.finish(None)?;
        Ok(Self::new(outfit, finished))
    }

    /// Whether it is so much better than another that this is worth a jump.
    fn is_worth_a_jump_from(&self, other: &Self, outfit: &Outfit) -> bool {
        let has_drifted = other.offset > drift_limit(self.offset, outfit);
        (self.faults, self.is_strained, false) < (other.faults, other.is_strained, has_drifted)
    }
}

fn drift_limit(needed: f64, outfit: &Outfit) -> f64 {
    DRIFT[0] * needed + DRIFT[1] * outfit.size
}

impl Untangler {
    /// One that has seen no frame.
    pub fn new(options: Options) -> Self {
        Self {
            options,
            last: None,
        }
    }

    /// Untangles the next frame.
    ///
    /// # Errors
    ///
    /// As for [`untangle`](super::untangle). The frame then does not count.
    pub fn next_frame<T: Scalar>(&mut self, layers: &[Layer<T>]) -> Result<Untangled<T>, Error> {
        let outfit = &mut Outfit::new(layers, self.options.gap)?;
        let topology = (
            outfit.firsts.clone(),
            outfit.topology().triangles.clone(),
            outfit.topology().edges().to_vec(),
        );
        let (solution, trusted, is_jump) =
            match self.last.as_ref().filter(|last| last.topology == topology) {
                Some(last) => follow(outfit, last)?,
                None => {
                    let solution = Solution::afresh(outfit)?;
                    let trusted = solution.offset;
                    (solution, trusted, self.last.is_some())
                }
            };
        let outcome = outfit.outcome(&solution.positions, is_jump)?;
        self.last = Some(LastFrame {
            topology,
            input: outfit.input.clone(),
            output: solution.positions,
            trusted,
        });
        Ok(outcome)
    }
}

/// The solution, the offset to trust, and whether it is a jump.
fn follow(outfit: &mut Outfit, last: &LastFrame) -> Result<(Solution, f64, bool), Error> {
    // Following keeps the offset of what is fixed, so one that has only now been fixed could never get back.
    let is_stranded =
        |vertex: usize| !outfit.is_free[vertex] && last.output[vertex] != last.input[vertex];
    if (0..outfit.input.len()).any(is_stranded) {
        let fresh = Solution::afresh(outfit)?;
        let (trusted, is_clear) = (
            fresh.offset,
            outfit.is_clear_step(&last.output, &fresh.positions)?,
        );
        return Ok((fresh, trusted, !is_clear));
    }
    let mut best = match last.input == outfit.input {
        // Settling again would make a held pose creep.
        true => Solution::finished(outfit, &last.output, None)?,
        false => Solution::following(outfit, last)?,
    };
    let mut trusted = last.trusted.min(best.offset);
    if best.faults > 0 || best.is_strained || best.offset > drift_limit(trusted, outfit) {
        let fresh = Solution::afresh(outfit)?;
        trusted = fresh.offset;
        if fresh.is_worth_a_jump_from(&best, outfit) {
            best = fresh;
        }
    }
    let straight = Solution::finished(outfit, &best.positions, Some(&last.output))?;
    let is_jump = best.is_worth_a_jump_from(&straight, outfit);
    Ok((if is_jump { best } else { straight }, trusted, is_jump))
}

impl fmt::Debug for Untangler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Untangler")
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
