//! Names for bodies that stay unambiguous as bodies come and go.

use core::fmt;

use crate::Error;

/// Names a body in the scene that gave it out, and in that scene's clones.
///
/// Once the body is removed the handle is stale, even if another body takes its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyHandle {
    index: u32,
    generation: u32,
}

impl BodyHandle {
    /// A small number that no other body in the scene has, for use in your own arrays.
    pub fn index(self) -> u32 {
        self.index
    }
}

impl fmt::Display for BodyHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "body {}", self.index)
    }
}

/// Values with handles.
#[derive(Clone)]
pub(super) struct Slots<V> {
    /// Each with the number of times that it has been emptied.
    slots: Vec<(u32, Option<V>)>,
    free: Vec<u32>,
}

impl<V> Slots<V> {
    pub(super) const fn new() -> Self {
        Self {
            slots: Vec::new(),
            free: Vec::new(),
        }
    }

    pub(super) fn insert(&mut self, value: V) -> BodyHandle {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push((0, None));
            self.slots.len() as u32 - 1
        });
        self.slots[index as usize].1 = Some(value);
        self.handle(index)
    }

    pub(super) fn remove(&mut self, handle: BodyHandle) -> Result<(), Error> {
        self.get(handle)?;
        let generation = handle.generation.checked_add(1);
        self.slots[handle.index as usize] = (generation.unwrap_or(u32::MAX), None);
        // A slot whose generations have run out is never used again.
        self.free.extend(generation.map(|_| handle.index));
        Ok(())
    }

    /// The handle of the value that is now at an index.
    pub(super) fn handle(&self, index: u32) -> BodyHandle {
        BodyHandle {
            index,
            generation: self.slots[index as usize].0,
        }
    }

    pub(super) fn get(&self, BodyHandle { index, generation }: BodyHandle) -> Result<&V, Error> {
        match self.slots.get(index as usize) {
            Some((current, Some(value))) if *current == generation => Ok(value),
            _ => Err(Error::StaleHandle { index }),
        }
    }

    pub(super) fn get_mut(
        &mut self,
        BodyHandle { index, generation }: BodyHandle,
    ) -> Result<&mut V, Error> {
        match self.slots.get_mut(index as usize) {
            Some((current, Some(value))) if *current == generation => Ok(value),
            _ => Err(Error::StaleHandle { index }),
        }
    }

    /// The value at an index, if there is one.
    pub(super) fn at(&self, index: u32) -> Option<&V> {
        self.slots[index as usize].1.as_ref()
    }

    pub(super) fn at_mut(&mut self, index: u32) -> Option<&mut V> {
        self.slots[index as usize].1.as_mut()
    }

    pub(super) fn handles(&self) -> impl Iterator<Item = BodyHandle> {
        let indices = 0..self.slots.len() as u32;
        indices
            .filter(|&index| self.at(index).is_some())
            .map(|index| self.handle(index))
    }
}
