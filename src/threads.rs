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

/// How many threads the loops here use.
#[cfg(feature = "std")]
pub(crate) fn count() -> usize {
    #[cfg(feature = "parallel")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "parallel"))]
    1
}

/// Replaces the contents of `output`. Threads share the cost of first touching its memory.
#[cfg(feature = "std")]
pub(crate) fn map_into<A: Sync, B: Send>(
    input: &[A],
    output: &mut Vec<B>,
    convert: impl Fn(&A) -> B + Send + Sync,
) {
    #[cfg(feature = "parallel")]
    if size_of::<B>() * input.len() > 1 << 19 && count() > 1 {
        return input
            .par_iter()
            .with_min_len((1 << 16) / size_of::<B>())
            .map(convert)
            .collect_into_vec(output);
    }
    output.clear();
    output.extend(input.iter().map(convert));
}

/// Sorts items whose keys all differ.
#[cfg(feature = "std")]
pub(crate) fn sort_by_key<T: Send, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K + Sync) {
    #[cfg(feature = "parallel")]
    if items.len() > 4096 && count() > 1 {
        return items.par_sort_unstable_by_key(key);
    }
    items.sort_unstable_by_key(key);
}
