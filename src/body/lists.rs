//! A short list for each vertex, all in one array.

#[derive(Clone)]
pub(crate) struct Lists<T> {
    /// Where each list begins, and where the last ends.
    starts: Vec<usize>,
    items: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    /// No lists yet, with room for this many lists and items.
    pub(crate) fn with_capacity(lists: usize, items: usize) -> Self {
        let mut starts = Vec::with_capacity(lists + 1);
        starts.push(0);
        let items = Vec::with_capacity(items);
        Self { starts, items }
    }

    /// Sorts items into `count` lists. Each list keeps the order in which its items came.
    pub(crate) fn of(
        count: usize,
        entries: impl DoubleEndedIterator<Item = (u32, T)> + Clone,
    ) -> Self {
        let mut starts = vec![0; count + 1];
        entries
            .clone()
            .for_each(|(list, _)| starts[list as usize] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut items = vec![T::default(); total];
        entries.rev().for_each(|(list, item)| {
            starts[list as usize] -= 1;
            items[starts[list as usize]] = item;
        });
        Self { starts, items }
    }

    /// The same for three entries from each of some things, given with its index.
    pub(crate) fn of_each<A>(
        count: usize,
        things: &[A],
        entries: impl Fn(usize, &A) -> [(u32, T); 3] + Copy,
    ) -> Self {
        let things = things.iter().enumerate();
        Self::of(
            count,
            things.flat_map(move |(index, thing)| entries(index, thing)),
        )
    }

    /// Adds the next list, which `write` appends to the items. It is left empty if that returns false.
    #[inline(always)]
    pub(crate) fn try_push(&mut self, write: impl FnOnce(&mut Vec<T>) -> bool) {
        let start = self.items.len();
        if !write(&mut self.items) {
            self.items.truncate(start);
        }
        self.starts.push(self.items.len());
    }

    /// Adds the next list.
    pub(crate) fn push(&mut self, list: &[T]) {
        self.items.extend_from_slice(list);
        self.starts.push(self.items.len());
    }

    #[inline(always)]
    pub(crate) fn get(&self, list: u32) -> &[T] {
        &self.items[self.places(list)]
    }

    /// Where a list is among the [`items`](Self::items).
    #[inline(always)]
    pub(crate) fn places(&self, list: u32) -> core::ops::Range<usize> {
        self.starts[list as usize]..self.starts[list as usize + 1]
    }

    /// One list after another.
    #[inline(always)]
    pub(crate) fn items(&self) -> &[T] {
        &self.items
    }
}
