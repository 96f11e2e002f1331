//! Operations on very short arrays, with far less code than the standard library's.

/// `array::map` for the lengths that geometry has.
///
/// The standard one expands to half a dozen functions for each closure. This crate has hundreds of
/// such closures, so it would add a tenth to the code that the compiler must optimise.
pub(crate) trait Each<T, const N: usize> {
    fn each<U>(self, convert: impl FnMut(T) -> U) -> [U; N];
}

macro_rules! each_of {
    ($length:literal: $($item:ident),*) => {
        impl<T> Each<T, $length> for [T; $length] {
            #[inline(always)]
            fn each<U>(self, mut convert: impl FnMut(T) -> U) -> [U; $length] {
                let [$($item),*] = self;
                [$(convert($item)),*]
            }
        }
    };
}
each_of!(2: a, b);
each_of!(3: a, b, c);
each_of!(4: a, b, c, d);

/// An insertion sort, for lists of a few dozen items at most.
#[cfg(feature = "std")]
pub(crate) fn sort_few<T>(items: &mut [T], is_before: impl Fn(&T, &T) -> bool) {
    for mut place in 1..items.len() {
        while place > 0 && is_before(&items[place], &items[place - 1]) {
            items.swap(place, place - 1);
            place -= 1;
        }
    }
}
