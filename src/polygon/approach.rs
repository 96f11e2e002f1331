//! When a moving polygon first comes within a gap of the origin, by exact polynomials.

use super::feature::Feature;
use super::shape::Polygon;
use crate::number::{ExactPolynomial, ExactRoot, Sign};

/// A search for the first contact of a polygon that starts beyond the gap.
///
/// All its times are rounded down. That keeps order, so roots of different polynomials are never
/// compared, and each feature may use integers of its own width.
pub(super) struct Approach {
    /// The earliest contact so far.
    pub(super) first: Option<f64>,
    /// No contact comes before this.
    earliest: f64,
    /// Contacts after this do not matter.
    latest: f64,
}

impl Approach {
    pub(super) fn until(bound: f64) -> Self {
        Self {
            first: None,
            earliest: 0.0,
            latest: bound.min(1.0),
        }
    }

    /// Whether another feature could still change the answer.
    pub(super) fn is_open(&self) -> bool {
        self.earliest <= self.latest
    }

    #[inline(always)]
    pub(super) fn search<P: ExactPolynomial>(
        &mut self,
        features: impl IntoIterator<Item = Feature>,
        polygon: &Polygon<P>,
        gap: &P,
    ) {
        for feature in features {
            if self.is_open() {
                self.search_feature(feature, polygon, gap);
            }
        }
    }

    #[inline(never)]
    fn search_feature<P: ExactPolynomial>(
        &mut self,
        feature: Feature,
        polygon: &Polygon<P>,
        gap: &P,
    ) {
        let value = feature.value(polygon, gap);
        let mut roots = P::Root::all(&value);
        // No other feature is closer than the plane that holds it. Where a corner lands on the
        // plane, this often shows that the corner's time is the answer.
        if feature == Feature::Face && value.sign_at_start() == Sign::Positive {
            self.earliest = roots
                .first_mut()
                .map_or(f64::INFINITY, P::Root::lower_bound);
        }
        for root in &mut roots {
            if root.lower_bound() > self.latest {
                return;
            }
            if feature.all_conditions(polygon, |condition| {
                root.sign_of(&condition) == Sign::Positive
            }) {
                let time = root.round_down();
                if time <= self.latest {
                    (self.first, self.latest) = (Some(time), time.next_down());
                }
                return;
            }
        }
    }
}
