//! Loops that use rayon's threads when the `parallel` feature is on and the work is large enough.

#[cfg(feature = "parallel")]
use rayon::prelude::*;

/// Calls `work` with the index of each chunk's first item and the chunk.
pub(crate) fn for_each_chunk<T: Send>(
    items: &mut [T],
    size: usize,
    work: impl Fn(usize, &mut [T]) + Sync,
) {
    let numbered = |(index, chunk): (usize, &mut [T])| work(index * size, chunk);
    #[cfg(feature = "parallel")]
    if items.len() > size && count() > 1 {
        return items.par_chunks_mut(size).enumerate().for_each(numbered);
    }
    items.chunks_mut(size).enumerate().for_each(numbered);
}

/// The same for two slices of one length.
#[cfg(feature = "std")]
pub(crate) fn for_each_chunk_of_both<A: Send, B: Send>(
    (first, second): (&mut [A], &mut [B]),
    size: usize,
    work: impl Fn(usize, &mut [A], &mut [B]) + Sync,
) {
    let numbered = |(index, (a, b)): (usize, (&mut [A], &mut [B]))| work(index * size, a, b);
    #[cfg(feature = "parallel")]
    if first.len() > size && count() > 1 {
        let both = first.par_chunks_mut(size).zip(second.par_chunks_mut(size));
        return both.enumerate().for_each(numbered);
    }
    let both = first.chunks_mut(size).zip(second.chunks_mut(size));
    both.enumerate().for_each(numbered);
}

/// Combines what `measure` makes of each chunk and the index of its first item. The order of
/// combining is not fixed.
pub(crate) fn reduce_chunks<T: Sync, R: Send>(
    items: &[T],
    size: usize,
    measure: impl Fn(usize, &[T]) -> R + Send + Sync,
    combine: impl Fn(R, R) -> R + Send + Sync,
) -> Option<R> {
    let numbered = |(index, chunk): (usize, &[T])| measure(index * size, chunk);
    #[cfg(feature = "parallel")]
    if items.len() > size && count() > 1 {
        return items
            .par_chunks(size)
            .enumerate()
            .map(numbered)
            .reduce_with(combine);
    }
    items.chunks(size).enumerate().map(numbered).reduce(combine)
}

/// How many threads the loops here use.
#[cfg(feature = "std")]
pub(crate) fn count() -> usize {
    #[cfg(feature = "parallel")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "parallel"))]
    1
}

/// Replaces the contents of `output` with `length` items.
#[cfg(feature = "std")]
pub(crate) fn fill<T: Send>(
    output: &mut Vec<T>,
    length: usize,
    item: impl Fn(usize) -> T + Send + Sync,
) {
    output.clear();
    extend(output, length, item);
}

/// Appends `length` items. Threads share the cost of first touching their memory.
#[cfg(feature = "std")]
pub(crate) fn extend<T: Send>(
    output: &mut Vec<T>,
    length: usize,
    item: impl Fn(usize) -> T + Send + Sync,
) {
    #[cfg(feature = "parallel")]
    if size_of::<T>() * length > 1 << 17 && count() > 1 {
        let indices = (0..length).into_par_iter();
        let indices = indices.with_min_len((1 << 15) / size_of::<T>());
        return output.par_extend(indices.map(item));
    }
    output.extend((0..length).map(item));
}

/// Sorts items whose keys all differ.
#[cfg(feature = "std")]
pub(crate) fn sort_by_key<T: Send, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K + Sync) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

/// Sorts items of which no two compare as equal.
#[cfg(feature = "std")]
pub(crate) fn sort_by<T: Send>(
    items: &mut [T],
    compare: impl Fn(&T, &T) -> core::cmp::Ordering + Sync,
) {
    #[cfg(feature = "parallel")]
    if items.len() > 4096 && count() > 1 {
        return items.par_sort_unstable_by(compare);
    }
    items.sort_unstable_by(compare);
}
