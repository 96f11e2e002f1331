//! The first root of one feature that is a contact, certified in floats.
//!
//! The feature's value is a polynomial in time. The search cuts the step into pieces, earliest
//! first, until on each piece the value has one sign, and so no root, or is monotonic, and so has
//! at most one. Such a root is enclosed in a small span, and is a contact if the origin projects
//! into the feature throughout that span.
//!
//! A value with a gap carries a running error bound, and is built again from the inputs on a piece where
//! that has grown too coarse. A side that stays in an axis plane with the origin is searched by its area,
//! which settles queries in 2D and the exact edge hits of axis-aligned meshes.

use fearless_simd::Level;

use super::dispatch::{self, Verdict, cull_span};
use crate::number::{Bernstein, Curve, Sign, Signed, UNIT_ROUNDOFF, power_of_two};
use crate::polygon::Feature;
use crate::polygon::{MovingPair, Polygon};

/// A span that holds exactly one root of a feature's value, which is a contact.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bracket {
    pub(super) feature: Feature,
    pub(super) earliest: f64,
    pub(super) latest: f64,
    /// A time between those, near the root.
    pub(super) guess: f64,
    /// The value's derivative is within `slope_error` of this, all through the span.
    pub(super) slope: f64,
    pub(super) slope_error: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Found {
    Nothing,
    Root(Bracket),
    /// Floats cannot tell what happens from some time on, before which there is no contact. They
    /// may show that the value has at most one root from then until `alone_until`.
    Unknown {
        alone_until: Option<f64>,
    },
}

/// These limits hand a query to the exact stage; they never decide it.
const MOST_PIECES: u32 = 160;
pub(super) const MOST_DEPTH: u32 = 34;
/// A value that is all rounding noise is worth only this many halvings.
const MOST_DEPTH_IN_NOISE: u32 = 2;

/// The first cut is off centre, so that no cut falls on a round time such as 1/2.
pub(super) const FIRST_CUT: f64 = 31.0 / 64.0;

/// Rounds a time up to eight significant bits, and to at least 2⁻⁶⁰. With [`FIRST_CUT`] and
/// [`MOST_DEPTH`] halvings after it, every cut is then exact.
pub(crate) fn coarse_ceiling(time: f64) -> f64 {
    const DROPPED: u64 = (1 << 45) - 1;
    f64::from_bits((time.max(power_of_two(-60)).to_bits() + DROPPED) & !DROPPED)
}

/// A search through a pair that is in range for the float stages.
pub(super) struct Search<'a> {
    level: Level,
    moving: &'a MovingPair<'a>,
    gap: f64,
    feature: Feature,
    /// Roots after this do not matter.
    latest: f64,
    pieces: u32,
    /// The value was positive at the start and had no root before the one that was found. So the
    /// face's whole plane, or a side's whole line, was beyond the gap until then.
    pub(super) stayed_positive: bool,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        level: Level,
        moving: &'a MovingPair,
        gap: f64,
        feature: Feature,
        latest: f64,
    ) -> Self {
        Self {
            level,
            moving,
            gap,
            feature,
            latest,
            pieces: 0,
            stayed_positive: false,
        }
    }

    /// Searches a span whose ends have few bits, as [`coarse_ceiling`] and halving give them. The
    /// caller has shown that there is no contact before it, and with a gap none at t = 0.
    pub(super) fn run(&mut self, span: [f64; 2]) -> Found {
        match self.feature {
            Feature::Plane | Feature::Volume => self.descend(
                span,
                &mut dispatch::volume(self.level, self.moving, span),
                0,
            ),
            Feature::FlatSide { .. } | Feature::Corner(_) => self.begin::<3>(span),
            Feature::Side(_) => self.begin::<5>(span),
            Feature::Face => self.begin::<7>(span),
        }
    }

    #[inline(always)]
    fn polygon(&self, span: [f64; 2]) -> Polygon<Curve> {
        self.moving.polygon(
            #[inline(always)]
            |_, start, end| Curve::line(start[0] - start[1], end[0] - end[1], span),
        )
    }

    #[inline(never)]
    fn value<const N: usize>(&self, span: [f64; 2]) -> Bernstein<N> {
        let (polygon, gap) = (
            self.polygon(span),
            Curve::line(self.gap, self.gap, [0.0; 2]),
        );
        // Naming the features of each degree leaves one formula in each instance.
        match (N, self.feature) {
            (3, Feature::Corner(index)) => Feature::Corner(index).value(&polygon, &gap).bernstein(),
            (3, Feature::FlatSide { side, axis }) => Feature::FlatSide { side, axis }
                .value(&polygon, &gap)
                .bernstein(),

            (5, Feature::Side(index)) => Feature::Side(index).value(&polygon, &gap).bernstein(),
            (7, _) => Feature::Face.value(&polygon, &gap).bernstein(),
            _ => unreachable!("`run` picks the degree"),
        }
    }

    /// Whether a root in the span would be a contact.
    fn verdict(&self, span: [f64; 2]) -> Verdict {
        match self.feature {
            Feature::Plane => cull_span(self.level, self.moving, 0.0, span),
            Feature::Corner(_) | Feature::Volume => Verdict::Inside,
            _ => self.verdict_of_conditions(span),
        }
    }

    #[inline(never)]
    fn verdict_of_conditions(&self, span: [f64; 2]) -> Verdict {
        let mut verdict = Verdict::Inside;
        self.feature.all_conditions(
            &self.polygon(span),
            #[inline(always)]
            |condition| {
                match condition.try_sign() {
                    Some(Sign::Positive) => {}
                    Some(_) => verdict = Verdict::Outside,
                    None => verdict = Verdict::Unknown,
                }
                verdict != Verdict::Outside
            },
        );
        verdict
    }

    fn begin<const N: usize>(&mut self, span: [f64; 2]) -> Found {
        let mut value = self.value::<N>(span);
        self.stayed_positive = value.end_signs()[0] == Some(Sign::Positive);
        self.descend(span, &mut value, 0)
    }

    /// Searches one piece, on which `value` is the polynomial, after `depth` cuts.
    fn descend<const N: usize>(
        &mut self,
        span: [f64; 2],
        value: &mut Bernstein<N>,
        depth: u32,
    ) -> Found {
        if value.sign().is_some() || span[0] > self.latest {
            return Found::Nothing;
        }
        self.pieces += 1;
        if self.gap > 0.0 && depth > 0 && value.unknown_signs() > 0 {
            // A sum of squares is far more accurate when built from the small values nearby.
            *value = self.value(span);
            if value.sign().is_some() {
                return Found::Nothing;
            }
        }
        if let Some(found) = self.single_root(span, value) {
            return found;
        }
        let unknown_signs = value.unknown_signs();
        if unknown_signs > 0 && self.verdict(span) == Verdict::Outside {
            self.stayed_positive = false;
            return Found::Nothing;
        }
        let most_depth = if unknown_signs == N {
            MOST_DEPTH_IN_NOISE
        } else {
            MOST_DEPTH
        };
        if depth >= most_depth || self.pieces > MOST_PIECES {
            return Found::Unknown { alone_until: None };
        }
        let fraction = if depth == 0 { FIRST_CUT } else { 0.5 };
        let cut = span[0] + fraction * (span[1] - span[0]);
        let [before, after] = &mut value.split(fraction);
        match self.descend([span[0], cut], before, depth + 1) {
            Found::Nothing => self.descend([cut, span[1]], after, depth + 1),
            found => found,
        }
    }

    /// Settles a span where the value is monotonic, or gives `None` when cutting it may help.
    #[inline(always)]
    fn single_root<const N: usize>(
        &mut self,
        span: [f64; 2],
        value: &Bernstein<N>,
    ) -> Option<Found> {
        let estimate = value.estimate_root()?;
        let length = span[1] - span[0];
        let guess = span[0] + estimate.root * length;
        // The guess rounds twice and each end once; none is above the span's end.
        let radius = estimate.radius * length + 4.0 * UNIT_ROUNDOFF * span[1];
        let (earliest, latest) = ((guess - radius).max(span[0]), (guess + radius).min(span[1]));
        if earliest > self.latest {
            return Some(Found::Nothing);
        }
        let crosses = matches!(value.end_signs(), [Some(first), Some(last)] if first != last);
        match self.verdict([earliest, latest]) {
            Verdict::Outside => {
                self.stayed_positive = false;
                Some(Found::Nothing)
            }
            Verdict::Inside if crosses => {
                let (feature, slope) = (self.feature, estimate.slope / length);
                // The span reaches less than two radii from where the slope was taken.
                let slope_error =
                    (estimate.slope_error + estimate.bend * 2.0 * radius / length) / length;
                Some(Found::Root(Bracket {
                    feature,
                    earliest,
                    latest,
                    guess,
                    slope,
                    slope_error,
                }))
            }
            _ if radius > 1e-7 * length && self.pieces < MOST_PIECES / 4 => None,
            _ => Some(Found::Unknown {
                alone_until: Some(span[1]),
            }),
        }
    }
}
