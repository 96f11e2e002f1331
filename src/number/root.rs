//! Real roots of integer polynomials in `[0, 1]`: isolation, signs at a root, rounding.

use alloc::vec;
use alloc::vec::Vec;

use super::polynomial::SignChanges;
use super::{ExactPolynomial, ExactRoot, Grid, Int, Polynomial, Ring, Sign};
use crate::array::Each;

/// An algebraic number: `low / 2^shift` when `low` equals `high`, and otherwise the only root of
/// `polynomial` from there to `high / 2^shift`, which is simple and at neither end.
#[derive(Clone, Debug)]
pub(crate) struct Root {
    polynomial: Polynomial,
    low: Int,
    high: Int,
    shift: usize,
    /// The polynomial's sign at `high`.
    sign_after: Sign,
    /// How many bits the next refinement tries to gain.
    gain: usize,
}

impl Root {
    const LEAST_GAIN: usize = 4;

    /// Ends taken from other roots can be thousands of bits finer than the interval. Polynomials
    /// are evaluated at times that are only this many bits finer than they need to be.
    const SPARE_BITS: usize = 32;

    /// The time 0 or 1.
    fn at(time: Int) -> Self {
        Self::between(
            Polynomial::new(Vec::new()),
            (&time, 0),
            (&time, 0),
            Sign::Zero,
        )
    }

    fn between(
        polynomial: Polynomial,
        low: (&Int, usize),
        high: (&Int, usize),
        sign_after: Sign,
    ) -> Self {
        let shift = low.1.max(high.1);
        Self {
            polynomial,
            low: low.0.shifted_left(shift - low.1),
            high: high.0.shifted_left(shift - high.1),
            shift,
            sign_after,
            gain: Self::LEAST_GAIN,
        }
    }

    /// The distinct roots in `(0, 1)`, in order, in intervals that do not overlap.
    ///
    /// The roots of the derivative cut the interval into monotonic pieces. Unlike bisection, this
    /// takes no longer when roots are thousands of bits apart.
    fn inside(polynomial: Polynomial) -> Vec<Self> {
        let polynomial = polynomial.without_end_roots();
        match polynomial.root_bound() {
            0 => return Vec::new(),
            1 => {
                let sign_after = -polynomial.coefficient(0).sign();
                return vec![Self::between(
                    polynomial,
                    (&Int::ZERO, 0),
                    (&Int::ONE, 0),
                    sign_after,
                )];
            }
            _ => {}
        }
        let mut roots = Vec::new();
        let mut left = Self::at(Int::ZERO);
        let mut left_sign = left.sign_of(&polynomial);
        let turns = Self::inside(polynomial.derivative());
        for mut right in turns.into_iter().chain([Self::at(Int::ONE)]) {
            let right_sign = right.sign_of(&polynomial);
            if right_sign == Sign::Zero {
                roots.push(right.clone());
            } else if right_sign.opposes(left_sign) {
                while polynomial.sign_at(&left.high, left.shift) != left_sign {
                    left.refine();
                }
                while polynomial.sign_at(&right.low, right.shift) != right_sign {
                    right.refine();
                }
                let (low, high) = ((&left.high, left.shift), (&right.low, right.shift));
                roots.push(Self::between(polynomial.clone(), low, high, right_sign));
            }
            (left, left_sign) = (right, right_sign);
        }
        roots
    }

    fn width(&self) -> Int {
        self.high.minus(&self.low)
    }

    /// The root of a linear polynomial, as a numerator and a denominator.
    fn fraction(&self) -> Option<(Int, Int)> {
        let part = |power| self.polynomial.coefficient(power).abs();
        (self.polynomial.degree() == 1).then(|| (part(0), part(1)))
    }

    fn sign_throughout(&self, other: &Polynomial, width_bits: usize) -> Option<Sign> {
        match width_bits.saturating_sub(Self::SPARE_BITS) {
            0 => other.sign_between(&self.low, &self.high, self.shift),
            dropped => other.sign_between(
                &self.low.shifted_right(dropped),
                &self.high.shifted_right(dropped).plus(&Int::ONE),
                self.shift - dropped,
            ),
        }
    }

    /// Sturm's theorem: the sign changes that the negated remainders of `polynomial` and `other`
    /// lose over the interval are the sign of `other` times that of the slope, at the root.
    /// Dividing by the subresultant factors keeps the integers short.
    fn sign_by_remainders(&self, other: &Polynomial) -> Sign {
        let (mut at_low, mut at_high) = (SignChanges::default(), SignChanges::default());
        at_low.push(-self.sign_after);
        at_high.push(self.sign_after);
        let mut dividend = self.polynomial.clone();
        let mut divisor = other.pseudo_remainder(&dividend);
        let (mut leading, mut subresultant) = (Int::ONE, Int::ONE);
        loop {
            at_low.push(divisor.sign_at(&self.low, self.shift));
            at_high.push(divisor.sign_at(&self.high, self.shift));
            if divisor.degree() == 0 {
                break;
            }
            let drop = dividend.degree() - divisor.degree();
            let mut remainder = dividend.pseudo_remainder(&divisor).negated();
            if remainder.degree() > 0 {
                remainder = remainder.over(&leading.times(&subresultant.power(drop)));
                leading = divisor.leading().abs();
                subresultant = leading.power(drop).over(&subresultant.power(drop - 1));
            }
            (dividend, divisor) = (divisor, remainder);
        }
        Sign::of((at_low.count as i8 - at_high.count as i8) * self.sign_after as i8)
    }

    /// Shrinks the interval: by half for certain, and by `gain` bits when a guess at the root is
    /// good. The gain doubles after a good guess and halves after a bad one.
    ///
    /// Only exact signs move the ends, so a bad guess costs time and nothing else.
    fn refine(&mut self) {
        // With one more bit after the point, the sum of the old ends is the middle.
        let middle = self.low.plus(&self.high);
        self.rescale(1);
        let width_bits = self.width().bits();
        let dropped = width_bits.saturating_sub(Self::SPARE_BITS);
        let middle = middle.shifted_right(dropped);
        let taylor: [Int; 3] = self.polynomial.taylor(&middle, self.shift - dropped);
        self.keep_side(middle.shifted_left(dropped), taylor[0].sign());

        let needed_bits = self.gain + 2 * (width_bits - dropped) + Self::SPARE_BITS;
        let Some((numerator, denominator)) = schroeder_step(taylor, needed_bits) else {
            return;
        };
        // The ends need enough bits to tell apart times that are `gain` bits closer together.
        let extra = (self.gain + 2).saturating_sub(width_bits);
        self.rescale(extra);
        let step = numerator.shifted_left(dropped + extra).over(&denominator);
        let guess = middle.shifted_left(dropped + extra).minus(&step);
        let radius = Int::ONE.shifted_left(width_bits + extra - self.gain - 2);
        self.gain = if self.close_in_on(guess, &radius) {
            self.gain * 2
        } else {
            (self.gain / 2).max(Self::LEAST_GAIN)
        };
    }

    /// Cuts the interval at `radius` on each side of a guess. True if the root was between them.
    fn close_in_on(&mut self, mut guess: Int, radius: &Int) -> bool {
        if guess.is_below(&self.low) {
            guess = self.low.clone();
        } else if self.high.is_below(&guess) {
            guess = self.high.clone();
        }
        let dropped = radius.bits().saturating_sub(Self::SPARE_BITS);
        for cut in [guess.minus(radius), guess.plus(radius)] {
            let coarse = cut.shifted_right(dropped);
            let cut = coarse.shifted_left(dropped);
            if self.low.is_below(&cut) && cut.is_below(&self.high) {
                let sign = self.polynomial.sign_at(&coarse, self.shift - dropped);
                self.keep_side(cut, sign);
            }
        }
        !radius.shifted_left(1).is_below(&self.width())
    }

    /// Gives the ends more bits after the point, without moving them.
    fn rescale(&mut self, bits: usize) {
        self.low = self.low.shifted_left(bits);
        self.high = self.high.shifted_left(bits);
        self.shift += bits;
    }

    /// Keeps the side of `cut` that has the root, given the polynomial's sign there. A zero makes
    /// the cut the root.
    fn keep_side(&mut self, cut: Int, sign: Sign) {
        if sign != self.sign_after {
            self.low = cut.clone();
        }
        if sign != -self.sign_after {
            self.high = cut;
        }
    }
}

impl ExactRoot<Polynomial> for Root {
    fn all(polynomial: &Polynomial) -> Vec<Self> {
        let mut roots = Self::inside(polynomial.clone());
        if !polynomial.is_zero() && polynomial.sign_at(&Int::ONE, 0) == Sign::Zero {
            roots.push(Self::at(Int::ONE));
        }
        roots
    }

    fn sign_of(&mut self, other: &Polynomial) -> Sign {
        // Remainders always decide, but grow long at high degrees. There a narrower interval is
        // cheaper for every sign but zero.
        let worthwhile_bits = if self.polynomial.degree() > 3 {
            2 * other.bits()
        } else {
            0
        };
        loop {
            let width = self.width();
            if width.is_zero() || other.degree() == 0 {
                return other.sign_at(&self.low, self.shift);
            }
            if let Some((numerator, denominator)) = self.fraction() {
                return other.sign_at_fraction(&numerator, &denominator);
            }
            if let Some(sign) = self.sign_throughout(other, width.bits()) {
                return sign;
            }
            let missing_bits = (worthwhile_bits + width.bits()).saturating_sub(self.shift + 1);
            if missing_bits == 0 {
                return self.sign_by_remainders(other);
            }
            self.gain = self.gain.min(missing_bits.max(Self::LEAST_GAIN));
            self.refine();
        }
    }

    fn lower_bound(&mut self) -> f64 {
        self.low.round_down(self.shift)
    }

    fn round_down(&mut self) -> f64 {
        if let Some((numerator, denominator)) = self.fraction() {
            let shift = 54 + denominator.bits() - numerator.bits();
            return numerator
                .shifted_left(shift)
                .over(&denominator)
                .round_down(shift);
        }
        loop {
            let (below, above) = (self.lower_bound(), self.high.round_down(self.shift));
            match above.to_bits() - below.to_bits() {
                0 => return below,
                1 => {
                    let grid = Grid::holding([above]);
                    let sign = self
                        .polynomial
                        .sign_at(&grid.integer(above), -grid.exponent as usize);
                    return if sign == self.sign_after {
                        below
                    } else {
                        above
                    };
                }
                _ => self.refine(),
            }
        }
    }
}

impl ExactPolynomial for Polynomial {
    type Root = Root;

    fn is_zero(&self) -> bool {
        self.leading().is_zero()
    }

    fn sign_at_start(&self) -> Sign {
        self.sign_at(&Int::ZERO, 0)
    }

    fn sign_at_end(&self) -> Sign {
        self.sign_at(&Int::ONE, 0)
    }
}

/// Schröder's step `f·f′ / (f′² − f·f″)` as a fraction, from the Taylor coefficients `f`, `f′` and
/// `f″/2`. Unlike Newton's, it converges quadratically even towards a cluster of roots.
///
/// It is only a guess, so the coefficients are cut down until the slope has `needed_bits`.
fn schroeder_step(taylor: [Int; 3], needed_bits: usize) -> Option<(Int, Int)> {
    let surplus = taylor[1].bits().saturating_sub(needed_bits);
    let [value, slope, half_bend] = taylor.each(|term| term.shifted_right(surplus));
    let denominator = slope
        .times(&slope)
        .minus(&value.times(&half_bend).shifted_left(1));
    (!denominator.is_zero()).then(|| (value.times(&slope), denominator))
}
