//! Integers of a fixed width, which need no allocation and no check for overflow.

use num_bigint::BigInt;

use super::{Double, ERROR_FLOOR, Int, Ring, Sign, Signed, power_of_two};

/// An integer modulo `2^(64·N)`, in two's complement, with its lowest limb first.
///
/// Sums and products wrap round. So the result of a formula is right whenever that result
/// [fits](Self::BITS), however large the values on the way to it are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wide<const N: usize>([u64; N]);

impl<const N: usize> Wide<N> {
    /// An integer fits when its magnitude is below 2 to this power.
    pub(crate) const BITS: u32 = 64 * N as u32 - 1;

    pub(super) const ZERO: Self = Self([0; N]);

    #[inline(always)]
    pub(crate) fn new(value: i128) -> Self {
        Wide([value as u64, (value >> 64) as u64]).resized()
    }

    pub(super) fn power_of_two(exponent: u32) -> Self {
        let mut power = Self::ZERO;
        if let Some(limb) = power.0.get_mut(exponent as usize / 64) {
            *limb = 1 << (exponent % 64);
        }
        power
    }

    /// The same integer in another width, if it fits both.
    #[inline(always)]
    pub(super) fn resized<const M: usize>(&self) -> Wide<M> {
        Wide(core::array::from_fn(|index| self.limb(index)))
    }

    /// Above the last limb, every bit is a copy of the sign bit.
    #[inline(always)]
    fn limb(&self, index: usize) -> u64 {
        let above = (self.0[N - 1] as i64 >> 63) as u64;
        if index < N { self.0[index] } else { above }
    }

    #[inline(always)]
    pub(super) fn is_zero(&self) -> bool {
        self.0.iter().fold(0, |any, limb| any | limb) == 0
    }

    #[inline(always)]
    pub(super) fn sign(&self) -> Sign {
        if self.limb(N) != 0 {
            Sign::Negative
        } else if self.is_zero() {
            Sign::Zero
        } else {
            Sign::Positive
        }
    }

    /// The least `b` with `−2^b ≤ self < 2^b`.
    #[inline(always)]
    pub(super) fn bits(&self) -> u32 {
        let above = self.limb(N);
        let top = (1..N).rfind(|&index| self.0[index] != above).unwrap_or(0);
        64 * (top as u32 + 1) - (self.0[top] ^ above).leading_zeros()
    }

    pub(super) fn to_int(self) -> Int {
        let bytes = self.0.map(u64::to_le_bytes);
        BigInt::from_signed_bytes_le(bytes.as_flattened()).into()
    }

    /// The leading 106 bits. Dropping the `d` bits below them loses less than `2^d`.
    #[inline]
    pub(super) fn to_double(self) -> Double {
        const {
            assert!(
                Self::BITS < 900,
                "products must stay in the range of floats"
            )
        };
        let dropped = self.bits().saturating_sub(106);
        let from_bit = |bit: u32| {
            let index = bit as usize / 64;
            let limbs = u128::from(self.limb(index + 1)) << 64 | u128::from(self.limb(index));
            (limbs >> (bit % 64)) as i64
        };
        // Each half has 53 bits, and so is a float. The upper one has the sign.
        let (upper, lower) = (from_bit(dropped + 53), from_bit(dropped) & ((1 << 53) - 1));
        let unit = power_of_two(dropped as i32);
        Double {
            error: if dropped > 0 { unit } else { ERROR_FLOOR },
            ..Double::difference(upper as f64 * power_of_two(53) * unit, -lower as f64 * unit)
        }
    }

    #[inline(always)]
    fn sum(&self, other: [u64; N], mut carry: bool) -> Self {
        let mut sum = self.0;
        for (limb, other) in sum.iter_mut().zip(other) {
            let (partial, first) = limb.overflowing_add(other);
            let (total, second) = partial.overflowing_add(u64::from(carry));
            (*limb, carry) = (total, first | second);
        }
        Self(sum)
    }

    /// `self + a·b`, by long multiplication.
    #[inline(always)]
    pub(super) fn plus_product(&self, a: &Self, b: &Self) -> Self {
        let mut sum = self.0;
        for i in 0..N {
            let mut carry = 0;
            for j in 0..N - i {
                let product = u128::from(a.0[i]) * u128::from(b.0[j]);
                let column = product + u128::from(sum[i + j]) + u128::from(carry);
                (sum[i + j], carry) = (column as u64, (column >> 64) as u64);
            }
        }
        Self(sum)
    }
}

impl<const N: usize> Ring for Wide<N> {
    #[inline]
    fn plus(&self, other: &Self) -> Self {
        self.sum(other.0, false)
    }

    /// In two's complement, `−b` is one more than `b` with its bits inverted.
    #[inline]
    fn minus(&self, other: &Self) -> Self {
        self.sum(other.0.map(|limb| !limb), true)
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        // A long product is a lot of code once it is unrolled, so it is kept in one place.
        match N {
            ..=3 => Self::ZERO.plus_product(self, other),
            _ => Self::formula(|| Self::ZERO.plus_product(self, other)),
        }
    }

    #[inline]
    fn negated(&self) -> Self {
        Self::ZERO.minus(self)
    }
}

impl<const N: usize> Signed for Wide<N> {
    #[inline]
    fn try_sign(&self) -> Option<Sign> {
        Some(self.sign())
    }
}
