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
    if items.len() > size && rayon::current_num_threads() > 1 {
        return items.par_chunks_mut(size).enumerate().for_each(numbered);
    }
    items.chunks_mut(size).enumerate().for_each(numbered);
}
