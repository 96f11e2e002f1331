//! Exact integers, and the grid that turns floats into them.

use alloc::borrow::Cow;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::{Ring, Sign, Signed, power_of_two};
use crate::array::Each;

/// An integer that stays off the heap while it fits 128 bits, as most of a flat, gridded or
/// single-precision query does.
#[derive(Clone, Debug)]
pub(crate) enum Int {
    Small(i128),
    Big(BigInt),
}

impl From<BigInt> for Int {
    #[inline]
    fn from(value: BigInt) -> Self {
        value.to_i128().map_or(Self::Big(value), Self::Small)
    }
}

/// Applies an operator to a big integer and another integer, converting neither.
macro_rules! promoted {
    ($a:expr, $operator:tt, $b:expr) => {
        Int::from(match ($a, $b) {
            (Int::Small(a), Int::Small(b)) => BigInt::from(*a) $operator *b,
            (Int::Small(a), Int::Big(b)) => *a $operator b,
            (Int::Big(a), Int::Small(b)) => a $operator *b,
            (Int::Big(a), Int::Big(b)) => a $operator b,
        })
    };
}

impl Int {
    pub(crate) const ZERO: Self = Self::Small(0);
    pub(crate) const ONE: Self = Self::Small(1);

    pub(super) fn big(&self) -> Cow<'_, BigInt> {
        match self {
            Self::Small(value) => Cow::Owned(BigInt::from(*value)),
            Self::Big(value) => Cow::Borrowed(value),
        }
    }

    #[inline]
    pub(crate) fn sign(&self) -> Sign {
        match self {
            Self::Small(value) => Sign::of(*value),
            Self::Big(value) if value.sign() == num_bigint::Sign::Minus => Sign::Negative,
            Self::Big(_) => Sign::Positive,
        }
    }

    #[inline]
    pub(crate) fn is_zero(&self) -> bool {
        matches!(self, Self::Small(0))
    }

    pub(super) fn is_below(&self, other: &Self) -> bool {
        self.minus(other).sign() == Sign::Negative
    }

    pub(super) fn abs(&self) -> Self {
        if self.sign() == Sign::Negative {
            self.negated()
        } else {
            self.clone()
        }
    }

    /// The length of the magnitude.
    pub(crate) fn bits(&self) -> usize {
        match self {
            Self::Small(value) => 128 - value.unsigned_abs().leading_zeros() as usize,
            Self::Big(value) => value.bits() as usize,
        }
    }

    #[inline]
    pub(super) fn shifted_left(&self, bits: usize) -> Self {
        match self {
            Self::Small(0) => Self::ZERO,
            Self::Small(value) if self.bits() + bits < 128 => Self::Small(value << bits),
            Self::Small(value) => Self::from(BigInt::from(*value) << bits),
            Self::Big(value) => Self::from(value << bits),
        }
    }

    #[inline(never)]
    fn long_sum(&self, other: &Self) -> Self {
        promoted!(self, +, other)
    }

    #[inline(never)]
    fn long_difference(&self, other: &Self) -> Self {
        promoted!(self, -, other)
    }

    #[inline(never)]
    fn long_product(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Small(0), _) | (_, Self::Small(0)) => Self::ZERO,
            (Self::Small(a), Self::Small(b)) if self.bits() + other.bits() < 128 => {
                Self::Small(a * b)
            }
            _ => promoted!(self, *, other),
        }
    }

    /// Adds in place, which spares a big integer a new allocation.
    #[inline(always)]
    pub(super) fn add(&mut self, other: Self) {
        if let (Self::Small(a), Self::Small(b)) = (&mut *self, &other)
            && let Some(sum) = a.checked_add(*b)
        {
            *a = sum;
        } else {
            self.add_long(other);
        }
    }

    #[inline(never)]
    fn add_long(&mut self, other: Self) {
        *self = Self::from(match (core::mem::replace(self, Self::ZERO), other) {
            (Self::Small(a), Self::Small(b)) => BigInt::from(a) + b,
            (Self::Small(a), Self::Big(b)) | (Self::Big(b), Self::Small(a)) => b + a,
            (Self::Big(a), Self::Big(b)) => a + b,
        });
    }

    /// Rounds down.
    pub(super) fn shifted_right(&self, bits: usize) -> Self {
        match self {
            Self::Small(value) => Self::Small(value >> bits.min(127)),
            Self::Big(value) => Self::from(value >> bits),
        }
    }

    /// Rounds towards zero. The divisor is not zero.
    pub(super) fn over(&self, divisor: &Self) -> Self {
        match (self, divisor) {
            (_, Self::Small(1)) => self.clone(),
            (Self::Small(a), Self::Small(b)) if *b != -1 => Self::Small(a / b),
            _ => Self::from(&*self.big() / &*divisor.big()),
        }
    }

    pub(super) fn power(&self, exponent: usize) -> Self {
        (0..exponent).fold(Self::ONE, |product, _| product.times(self))
    }

    /// The largest float at or below `self / 2^shift`, a number in `[0, 1]`.
    pub(super) fn round_down(&self, shift: usize) -> f64 {
        let dropped = self
            .bits()
            .saturating_sub(53)
            .max(shift.saturating_sub(1074));
        let Self::Small(mantissa) = self.shifted_right(dropped) else {
            unreachable!("53 bits fit a small integer")
        };
        if mantissa == 0 {
            return 0.0;
        }
        // Put together from bits, since rounding a root must end even if subnormals are flushed.
        let (mantissa, above_least) = (mantissa as u64, (1074 + dropped - shift) as u64);
        let raised = u64::from(mantissa.leading_zeros() - 11).min(above_least);
        f64::from_bits(((above_least - raised) << 52) + (mantissa << raised))
    }
}

impl Ring for Int {
    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        if let (Self::Small(a), Self::Small(b)) = (self, other)
            && let Some(sum) = a.checked_add(*b)
        {
            return Self::Small(sum);
        }
        self.long_sum(other)
    }

    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        if let (Self::Small(a), Self::Small(b)) = (self, other)
            && let Some(difference) = a.checked_sub(*b)
        {
            return Self::Small(difference);
        }
        self.long_difference(other)
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        if let (Self::Small(a), Self::Small(b)) = (self, other)
            && let (Ok(a), Ok(b)) = (i64::try_from(*a), i64::try_from(*b))
        {
            return Self::Small(i128::from(a) * i128::from(b));
        }
        self.long_product(other)
    }

    #[inline]
    fn negated(&self) -> Self {
        Self::ZERO.minus(self)
    }
}

impl Signed for Int {
    #[inline]
    fn try_sign(&self) -> Option<Sign> {
        Some(self.sign())
    }

    fn as_integer(&self) -> Option<&Int> {
        Some(self)
    }
}

/// The coarsest grid of spacing `2^exponent` that holds some finite floats.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub(super) exponent: i32,
}

/// A float that is not zero, as an odd integer and a power of two.
#[inline]
pub(super) fn odd_part(value: f64) -> Option<(i64, i32)> {
    let bits = value.to_bits();
    let (biased, fraction) = ((bits >> 52) as i32 & 0x7ff, bits as i64 & ((1 << 52) - 1));
    let mantissa = if biased == 0 {
        fraction
    } else {
        fraction + (1 << 52)
    };
    (mantissa != 0).then(|| {
        let zeros = mantissa.trailing_zeros();
        let odd = mantissa >> zeros;
        (
            if value.is_sign_negative() { -odd } else { odd },
            biased.max(1) - 1075 + zeros as i32,
        )
    })
}

impl Grid {
    #[inline]
    pub(crate) fn holding(values: impl IntoIterator<Item = f64>) -> Self {
        // The place of the lowest bit that is set, counted from that of a subnormal.
        let lowest_bit = |value: f64| {
            let bits = value.abs().to_bits();
            let place = ((bits >> 52) as u32).max(1) - 1 + (bits | 1 << 52).trailing_zeros();
            if bits == 0 { u32::MAX } else { place }
        };
        let least = values.into_iter().map(lowest_bit).fold(u32::MAX, u32::min);
        Self {
            exponent: if least == u32::MAX {
                0
            } else {
                least as i32 - 1074
            },
        }
    }

    /// A grid for each axis. Stretching an axis changes no incidence and no orientation, and
    /// keeps the integers short when one axis holds tiny values.
    pub(crate) fn per_axis<'a>(points: impl Iterator<Item = &'a [f64; 3]> + Clone) -> [Self; 3] {
        [0, 1, 2].each(|axis| Self::holding(points.clone().map(|point| point[axis])))
    }

    /// One of the grid's values, in units of the spacing.
    #[inline]
    pub(crate) fn integer(self, value: f64) -> Int {
        odd_part(value).map_or(Int::ZERO, |(odd, exponent)| {
            Int::Small(odd.into()).shifted_left((exponent - self.exponent) as usize)
        })
    }

    /// How many bits a length has in units of the spacing, or more. The length is positive and not
    /// subnormal. Infinity and NaN get more bits than any width has.
    #[inline]
    pub(crate) fn bits(self, length: f64) -> u32 {
        if length.is_finite() {
            ((length.to_bits() >> 52) as i32 - 1022 - self.exponent).max(0) as u32
        } else {
            u32::MAX
        }
    }

    /// [`integer`](Self::integer) modulo 2¹²⁸.
    #[inline(always)]
    pub(crate) fn wrapped(self, value: f64) -> i128 {
        #[inline(never)]
        fn from_bits(value: f64, spacing: i32) -> i128 {
            odd_part(value).map_or(0, |(odd, exponent)| {
                i128::from(odd).unbounded_shl((exponent - spacing) as u32)
            })
        }
        if self.exponent.abs() <= 1022 {
            // The product is a whole number, so it is exact unless it overflows.
            let scaled = value * power_of_two(-self.exponent);
            if scaled.abs() < power_of_two(63) {
                return (scaled as i64).into();
            }
        }
        from_bits(value, self.exponent)
    }

    #[inline]
    pub(crate) fn difference(self, a: f64, b: f64) -> Int {
        self.integer(a).minus(&self.integer(b))
    }
}
