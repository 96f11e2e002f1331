//! What the SIMD kernels share: the CPU's level, and vectors of couples.

use core::ops::{Add, Mul, Neg, Sub};

use fearless_simd::Level;
use fearless_simd::prelude::*;

/// The best level of this CPU. Without `std` it is the one that the build targets.
#[inline(always)]
pub(crate) fn best_level() -> Level {
    Level::try_detect().unwrap_or(Level::baseline())
}

/// `fearless_simd::dispatch!` for kernels that only add, multiply and compare `f64`s. SSE4.2 has
/// nothing for those that SSE2 lacks, so on x86-64 they are compiled for three levels and not four.
macro_rules! dispatch_f64 {
    ($level:expr, $simd:ident => $kernel:expr) => {{
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(target_feature = "avx2")))]
        let result = {
            use fearless_simd::{Level, Simd};
            match $level {
                Level::Avx512($simd) => $simd.vectorize(#[inline(always)] || $kernel),
                Level::Avx2($simd) => $simd.vectorize(#[inline(always)] || $kernel),
                level => {
                    let $simd = level.as_sse2().expect("the build has SSE2");
                    // Inlined, this arm would give the other two its large stack frame.
                    $crate::simd::outlined(
                        #[inline(always)]
                        || $kernel,
                    )
                }
            }
        };
        #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2", not(target_feature = "avx2"))))]
        let result = fearless_simd::dispatch!($level, $simd => $kernel);
        result
    }};
}
pub(crate) use dispatch_f64;

#[allow(dead_code, reason = "only some targets' `dispatch_f64` uses it")]
#[inline(never)]
pub(crate) fn outlined<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// The positions of the ones, from the lowest.
#[cfg(feature = "std")]
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// A bit for each couple of a vector. Couple `i` has bit `2i`, and the odd bits are 0.
pub(crate) type CoupleMask = u64;

/// A vector whose lanes are taken in twos, such as a value at the start and at the end of a step.
///
/// The kernels use these operations and no others. So the tests can run the kernels themselves on
/// a type that counts roundings. `S` is the SIMD level.
pub(crate) trait Couples<S>:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
    /// A vector of the same type with this value in every couple.
    fn couple(self, value: [f64; 2]) -> Self;

    /// Exchanges the two lanes of each couple.
    fn swapped(self) -> Self;

    fn magnitude(self) -> Self;

    fn or_smaller(self, other: Self) -> Self;

    fn or_larger(self, other: Self) -> Self;

    /// `self · factor + term`, which may round once or twice.
    fn times_plus(self, factor: Self, term: Self) -> Self;

    /// `self · factor − term`, which may round once or twice.
    fn times_minus(self, factor: Self, term: Self) -> Self;

    fn over(self, divisor: Self) -> Self;

    /// The couples that are above `other` in both lanes.
    fn exceeds(self, other: Self) -> CoupleMask;

    /// A vector of the same type with this value in every lane.
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        self.couple([value; 2])
    }

    /// The sum of each couple, in both of its lanes.
    #[inline(always)]
    fn total(self) -> Self {
        self + self.swapped()
    }

    /// The smaller of each couple, in both of its lanes.
    #[inline(always)]
    fn least(self) -> Self {
        self.or_smaller(self.swapped())
    }

    /// The larger of each couple, in both of its lanes.
    #[inline(always)]
    fn most(self) -> Self {
        self.or_larger(self.swapped())
    }
}

impl<S: Simd, V: SimdFloat<S, Element = f64>> Couples<S> for V {
    #[inline(always)]
    fn couple(self, value: [f64; 2]) -> Self {
        V::from_fn(
            self.token(),
            #[inline(always)]
            |lane| value[lane % 2],
        )
    }

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        V::splat(self.token(), value)
    }

    #[inline(always)]
    fn swapped(self) -> Self {
        self.slide_within_blocks::<1>(self)
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn or_smaller(self, other: Self) -> Self {
        self.min(other)
    }

    #[inline(always)]
    fn or_larger(self, other: Self) -> Self {
        self.max(other)
    }

    #[inline(always)]
    fn times_plus(self, factor: Self, term: Self) -> Self {
        self.mul_add(factor, term)
    }

    #[inline(always)]
    fn times_minus(self, factor: Self, term: Self) -> Self {
        self.mul_sub(factor, term)
    }

    #[inline(always)]
    fn over(self, divisor: Self) -> Self {
        self / divisor
    }

    #[inline(always)]
    fn exceeds(self, other: Self) -> CoupleMask {
        const FIRST_OF_EACH_COUPLE: u64 = 0b0101_0101;
        let lanes = self.simd_gt(other).to_bitmask();
        lanes & (lanes >> 1) & FIRST_OF_EACH_COUPLE
    }
}

/// One component of `a × b`.
#[inline(always)]
pub(crate) fn cross_along<S, V: Couples<S>>(a: &[V; 3], b: &[V; 3], axis: usize) -> V {
    let (i, j) = ((axis + 1) % 3, (axis + 2) % 3);
    a[i].times_minus(b[j], a[j] * b[i])
}

#[inline(always)]
pub(crate) fn dot<S, V: Couples<S>>(a: &[V; 3], b: &[V; 3]) -> V {
    a[2].times_plus(b[2], a[1].times_plus(b[1], a[0] * b[0]))
}
