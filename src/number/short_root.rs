//! Roots of [`Short`] polynomials in `(0, 1]`, which seldom need big integers.
//!
//! A root is enclosed to about 100 bits, which tells nearly every sign that is not zero. Most zeros
//! come at a root that is a fraction, where they are found in the same fixed width. Whatever is
//! left goes to [`Root`].
//!
//! The terms of a value at a fraction can be far longer than the width. But the enclosure has shown
//! that their sum is tiny, so the sum that has wrapped round is the true one.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::enclosure::{root_between, value_at};
use super::int::odd_part;
use super::{
    BOUND_MARGIN, Double, ExactPolynomial, ExactRoot, ROUNDS_ONCE, Ring, Root, Short, Sign, Signed,
    Wide, power_of_two,
};
use crate::array::Each;

/// One root of `polynomial`. Each way to hold it is computed when it is first needed.
pub(crate) struct ShortRoot<const N: usize, const TERMS: usize> {
    polynomial: Short<N, TERMS>,
    /// How many of its roots in `(0, 1]` come before this one.
    index: usize,
    place: Place,
    fraction: Option<Fraction<N>>,
    long: Option<Box<Root>>,
}

#[derive(Clone, Copy)]
enum Place {
    /// It is the only root between two times, and the polynomial changes there to this sign.
    Between([Double; 2], Sign),
    At(Double),
    /// Floats could not enclose it.
    Unknown,
}

/// Both parts may have wrapped round. The true denominator is positive, and at most `size`.
#[derive(Clone, Copy)]
struct Fraction<const N: usize> {
    numerator: Wide<N>,
    denominator: Wide<N>,
    size: f64,
}

impl<const N: usize> Fraction<N> {
    /// A time in `(0, 1]`, unless it is too small for its denominator to be a float.
    fn of_float(time: f64) -> Option<Self> {
        let (odd, exponent) = odd_part(time).filter(|&(_, exponent)| exponent > -1000)?;
        Some(Self {
            numerator: Wide::new(odd.into()),
            denominator: Wide::power_of_two(-exponent as u32),
            size: power_of_two(-exponent),
        })
    }

    /// The exact sign here of a polynomial whose magnitude here is at most `most`.
    ///
    /// Its value times the denominator to the degree is an integer. The terms of that may be far
    /// too long, but their sum is right if `most · size^degree < 2^BITS`, as it is for a tiny value.
    fn sign_of<const TERMS: usize>(&self, other: &Short<N, TERMS>, most: f64) -> Option<Sign> {
        let most =
            (other.terms().iter().skip(1)).fold(BOUND_MARGIN * most, |most, _| most * self.size);
        (most < power_of_two(Wide::<N>::BITS as i32))
            .then(|| other.at_fraction(&self.numerator, &self.denominator).sign())
    }
}

impl<const N: usize, const TERMS: usize> ShortRoot<N, TERMS> {
    fn new(polynomial: &Short<N, TERMS>, index: usize, place: Place) -> Self {
        Self {
            polynomial: *polynomial,
            index,
            place,
            fraction: None,
            long: None,
        }
    }

    /// The distinct roots in `(0, 1)`, in order. Where Descartes' rule leaves their number open,
    /// the roots of the derivative cut the step into monotonic pieces.
    fn inside(polynomial: &Short<N, TERMS>) -> Vec<Self> {
        let signs = polynomial.bernstein_signs();
        let [start, end] = [0.0, 1.0].each(Double::exactly);
        let mut roots = Vec::new();
        if let (1, Some(sign_after)) = (signs.count, signs.last) {
            let place = Place::Between([start, end], sign_after);
            return alloc::vec![Self::new(polynomial, 0, place)];
        } else if signs.count == 0 {
            return roots;
        }
        let [start_sign, end_sign] = polynomial.end_signs();
        let mut left = (Some(start), start_sign);
        let mut pass = |right: (Option<Double>, Sign), roots: &mut Vec<Self>| {
            if right.1.opposes(left.1) {
                let span = left.0.zip(right.0);
                let place =
                    span.map_or(Place::Unknown, |span| Place::Between(span.into(), right.1));
                roots.push(Self::new(polynomial, roots.len(), place));
            }
            left = right;
        };
        for mut turn in Self::inside(&polynomial.derivative()) {
            let sign = turn.sign_of(polynomial);
            pass((turn.enclosure(), sign), &mut roots);
            if sign == Sign::Zero {
                roots.push(turn);
            }
        }
        pass((Some(end), end_sign), &mut roots);
        roots
    }

    fn enclosure(&mut self) -> Option<Double> {
        if !ROUNDS_ONCE {
            return None;
        }
        if let Place::Between(span, sign_after) = &self.place {
            let mut terms = [Double::exactly(0.0); TERMS];
            let exact_terms = self.polynomial.terms();
            for (term, exact) in terms.iter_mut().zip(exact_terms) {
                *term = exact.to_double();
            }
            let root = root_between(&terms[..exact_terms.len()], span, *sign_after);
            self.place = root.map_or(Place::Unknown, Place::At);
        }
        match self.place {
            Place::At(time) => Some(time),
            _ => None,
        }
    }

    /// The root as a fraction, if it is a float or its polynomial is linear.
    fn fraction(&mut self, time: &Double) -> Option<Fraction<N>> {
        if self.fraction.is_none() {
            self.fraction = self.as_float(time).or_else(|| {
                let [constant, slope] = self.polynomial.terms() else {
                    return None;
                };
                // The root is positive, so the two have opposite signs.
                let (numerator, denominator) = match slope.sign() {
                    Sign::Positive => (constant.negated(), *slope),
                    _ => (*constant, slope.negated()),
                };
                Some(Fraction {
                    numerator,
                    denominator,
                    size: denominator.to_double().value(),
                })
            });
        }
        self.fraction
    }

    /// The float in the root's enclosure, if there is one and it is the root.
    fn as_float(&self, time: &Double) -> Option<Fraction<N>> {
        if time.low.abs() > time.error {
            return None;
        }
        let (fraction, polynomial) = (Fraction::of_float(time.high)?, &self.polynomial);
        let value = value_at(polynomial.terms(), &Double::exactly(time.high));
        (fraction.sign_of(polynomial, value.most())? == Sign::Zero).then_some(fraction)
    }

    /// The root rounded down, if that takes no big integers.
    fn quickly_rounded(&mut self) -> Option<f64> {
        let time = self.enclosure()?;
        if time.error == 0.0 {
            return Some(time.high);
        }
        time.round_down().or_else(|| {
            self.fraction = Some(self.as_float(&time)?);
            self.place = Place::At(Double::exactly(time.high));
            Some(time.high)
        })
    }

    #[cold]
    fn long(&mut self) -> &mut Root {
        self.long.get_or_insert_with(|| {
            Box::new(Root::all(&self.polynomial.to_polynomial()).swap_remove(self.index))
        })
    }
}

impl<const N: usize, const TERMS: usize> ExactRoot<Short<N, TERMS>> for ShortRoot<N, TERMS> {
    fn all(polynomial: &Short<N, TERMS>) -> Vec<Self> {
        if polynomial.terms().len() < 2 {
            return Vec::new();
        }
        let mut roots = Self::inside(polynomial);
        if polynomial.end_signs()[1] == Sign::Zero {
            let place = Place::At(Double::exactly(1.0));
            roots.push(Self::new(polynomial, roots.len(), place));
        }
        roots
    }

    fn sign_of(&mut self, other: &Short<N, TERMS>) -> Sign {
        if other.terms().len() < 2 {
            return other.sign_at_start();
        }
        if let Some(fraction) = &self.fraction
            && let Some(sign) =
                fraction.sign_of(other, TERMS as f64 * power_of_two(other.bits() as i32))
        {
            return sign;
        }
        let quick = self.enclosure().and_then(|time| {
            let value = value_at(other.terms(), &time);
            (value.try_sign()).or_else(|| self.fraction(&time)?.sign_of(other, value.most()))
        });
        quick.unwrap_or_else(|| self.long().sign_of(&other.to_polynomial()))
    }

    fn lower_bound(&mut self) -> f64 {
        self.quickly_rounded().unwrap_or(0.0)
    }

    fn round_down(&mut self) -> f64 {
        self.quickly_rounded()
            .unwrap_or_else(|| self.long().round_down())
    }
}

impl<const N: usize, const TERMS: usize> ExactPolynomial for Short<N, TERMS> {
    type Root = ShortRoot<N, TERMS>;

    #[inline]
    fn is_zero(&self) -> bool {
        self.terms().is_empty()
    }

    #[inline]
    fn sign_at_start(&self) -> Sign {
        self.terms().first().map_or(Sign::Zero, Wide::sign)
    }

    fn sign_at_end(&self) -> Sign {
        self.end_signs()[1]
    }
}
