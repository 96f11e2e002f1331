//! Loops that use rayon's threads when the `parallel` feature is on and the work is large enough.
//!
//! Rayon's parallel iterators are compiled anew for every closure, which makes for a slow build. So
//! most of these loops halve their work themselves, and hand the halves to a single instance of
//! rayon's `join`.

#[cfg(feature = "parallel")]
use rayon::prelude::*;

#[cfg(feature = "std")]
use crate::array::sort_few;

/// Runs both, on two threads if one is idle.
#[cfg(feature = "std")]
#[inline(never)]
fn join(first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
    #[cfg(feature = "parallel")]
    rayon::join(first, second);
    #[cfg(not(feature = "parallel"))]
    {
        first();
        second();
    }
}

/// Where to halve a list between two of its chunks, if it has several and there are threads for them.
#[cfg(feature = "parallel")]
fn middle(length: usize, size: usize) -> Option<usize> {
    (length > size && count() > 1).then(|| length.div_ceil(size) / 2 * size)
}

/// Calls `work` with the index of each chunk's first item and the chunk.
pub(crate) fn for_each_chunk<T: Send>(
    items: &mut [T],
    size: usize,
    work: impl Fn(usize, &mut [T]) + Sync,
) {
    // A list of nothing takes no memory.
    let nothing = &mut alloc::vec![(); items.len()];
    for_each_chunk_of_both((items, nothing), size, |first, items, _| work(first, items));
}

/// The same for two slices of one length.
pub(crate) fn for_each_chunk_of_both<A: Send, B: Send>(
    both: (&mut [A], &mut [B]),
    size: usize,
    work: impl Fn(usize, &mut [A], &mut [B]) + Sync,
) {
    type Work<'a, A, B> = dyn Fn(usize, &mut [A], &mut [B]) + Sync + 'a;
    fn run<A: Send, B: Send>(
        first: usize,
        (a, b): (&mut [A], &mut [B]),
        size: usize,
        work: &Work<A, B>,
    ) {
        #[cfg(feature = "parallel")]
        if let Some(middle) = middle(a.len(), size) {
            let ((a0, a1), (b0, b1)) = (a.split_at_mut(middle), b.split_at_mut(middle));
            return join(&mut || run(first, (a0, b0), size, work), &mut || {
                run(first + middle, (a1, b1), size, work)
            });
        }
        let mut from = 0;
        while from < a.len() {
            let to = a.len().min(from + size);
            work(first + from, &mut a[from..to], &mut b[from..to]);
            from = to;
        }
    }
    run(0, both, size, &work);
}

/// Combines what `measure` makes of each chunk and the index of its first item. The order of
/// combining is not fixed.
pub(crate) fn reduce_chunks<T: Sync, R: Send>(
    items: &[T],
    size: usize,
    measure: impl Fn(usize, &[T]) -> R + Sync,
    combine: impl Fn(R, R) -> R + Sync,
) -> Option<R> {
    fn run<T: Sync, R: Send>(
        first: usize,
        items: &[T],
        size: usize,
        measure: &(impl Fn(usize, &[T]) -> R + Sync),
        combine: &(impl Fn(R, R) -> R + Sync),
    ) -> Option<R> {
        #[cfg(feature = "parallel")]
        if let Some(middle) = middle(items.len(), size) {
            let (mut low, mut high) = (None, None);
            join(
                &mut || low = run(first, &items[..middle], size, measure, combine),
                &mut || high = run(first + middle, &items[middle..], size, measure, combine),
            );
            return Some(combine(low?, high?));
        }
        let mut total = None;
        for (index, chunk) in items.chunks(size).enumerate() {
            let own = measure(first + index * size, chunk);
            total = Some(match total {
                Some(total) => combine(total, own),
                None => own,
            });
        }
        total
    }
    run(0, items, size, &measure, &combine)
}

/// How many threads the loops here use.
#[cfg(feature = "std")]
pub(crate) fn count() -> usize {
    #[cfg(feature = "parallel")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "parallel"))]
    1
}

/// The same for copies of one item.
#[cfg(feature = "std")]
pub(crate) fn fill_with_copies<T: Copy + Send + Sync>(
    output: &mut Vec<T>,
    length: usize,
    item: &T,
) {
    fill(output, length, |_| *item);
}

/// Replaces the contents of `output` with `length` items. Threads share the cost of first touching
/// their memory.
#[cfg(feature = "std")]
pub(crate) fn fill<T: Send>(
    output: &mut Vec<T>,
    length: usize,
    item: impl Fn(usize) -> T + Send + Sync,
) {
    output.clear();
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
    /// Splits the items near their median until there is a part for each thread.
    fn run<T: Send>(
        items: &mut [T],
        threads: usize,
        compare: &(impl Fn(&T, &T) -> core::cmp::Ordering + Sync),
    ) {
        if threads > 1 && items.len() > 4096 {
            let middle = partition(items, compare);
            let (low, high) = items.split_at_mut(middle);
            let threads = threads.div_ceil(2);
            return join(&mut || run(low, threads, compare), &mut || {
                run(high, threads, compare)
            });
        }
        items.sort_unstable_by(compare);
    }
    run(items, count(), &compare);
}

/// Moves the items that are less than the median of a sample to the front, and returns their number.
/// `select_nth_unstable` would do, but it is as much code again as the sort.
#[cfg(feature = "std")]
fn partition<T>(items: &mut [T], compare: &impl Fn(&T, &T) -> core::cmp::Ordering) -> usize {
    const SAMPLE: usize = 63;
    let is_less = |a: &T, b: &T| compare(a, b).is_lt();
    let (stride, last) = (items.len() / SAMPLE, items.len() - 1);
    (0..SAMPLE).for_each(|index| items.swap(index, index * stride));
    sort_few(&mut items[..SAMPLE], is_less);
    items.swap(SAMPLE / 2, last);
    let mut count = 0;
    for index in 0..last {
        // Swapping every item spares a branch that no CPU could predict.
        let is_low = is_less(&items[index], &items[last]);
        items.swap(index, count);
        count += usize::from(is_low);
    }
    count
}

#[cfg(all(test, feature = "parallel"))]
mod tests {
    use rand::seq::SliceRandom;

    use super::*;

    fn on_threads(count: usize, work: impl FnOnce() + Send) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build();
        pool.unwrap().install(work);
    }

    #[test]
    fn sorts_agree_on_any_number_of_threads() {
        let sorted = Vec::from_iter(0..30_000);
        let (mut shuffled, reversed) = (sorted.clone(), Vec::from_iter((0..30_000).rev()));
        shuffled.shuffle(&mut crate::testing::seeded());
        for threads in [1, 2, 5] {
            for mut items in [sorted.clone(), reversed.clone(), shuffled.clone()] {
                on_threads(threads, || sort_by_key(&mut items, |&item| item));
                assert_eq!(items, sorted);
            }
        }
    }

    #[test]
    fn each_item_is_in_one_chunk_that_knows_its_place() {
        for (threads, length) in [(1, 100), (3, 0), (3, 7), (3, 8), (3, 100)] {
            on_threads(threads, || {
                let mut items = vec![0; length];
                for_each_chunk(&mut items, 7, |first, chunk| {
                    assert!(first % 7 == 0 && chunk.len() <= 7);
                    chunk
                        .iter_mut()
                        .zip(first..)
                        .for_each(|(item, place)| *item += place + 1);
                });
                assert_eq!(items, Vec::from_iter(1..=length));
                let count = |first: usize, chunk: &[usize]| {
                    chunk.len() * usize::from(chunk[0] == first + 1)
                };
                assert_eq!(
                    reduce_chunks(&items, 7, count, |a, b| a + b),
                    (length > 0).then_some(length)
                );
            });
        }
    }
}
