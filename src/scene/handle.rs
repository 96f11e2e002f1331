//! Names for bodies that stay unambiguous as bodies come and go.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::Error;

/// Names a body in the scene that gave it out, and in that scene's clones. Any other scene refuses it.
///
/// Once the body is removed the handle is stale, even if another body takes its index. Which scene it
/// is from plays no part in comparing, hashing or printing it, so those are the same in every run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyHandle {
    index: u32,
    generation: u32,
    origin: Origin,
}

/// The number of a scene, which its clones share. It depends on how many scenes the program has made, so
/// all origins compare and hash alike, and only [`Slots`] looks at the number.
#[derive(Clone, Copy)]
struct Origin(u32);

impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Origin {}

impl PartialOrd for Origin {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Origin {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl Hash for Origin {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl fmt::Debug for BodyHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BodyHandle")
            .field("index", &self.index)
            .field("generation", &self.generation)
            .finish()
    }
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
    origin: Origin,
}

impl<V> Slots<V> {
    pub(super) fn new() -> Self {
        static SCENES: AtomicU32 = AtomicU32::new(0);
        Self {
            slots: Vec::new(),
            free: Vec::new(),
            origin: Origin(SCENES.fetch_add(1, Relaxed)),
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
            origin: self.origin,
        }
    }

    /// Refuses a handle from another scene.
    pub(super) fn check_origin(
        &self,
        BodyHandle { index, origin, .. }: BodyHandle,
    ) -> Result<(), Error> {
        match origin.0 == self.origin.0 {
            true => Ok(()),
            false => Err(Error::StaleHandle { index }),
        }
    }

    pub(super) fn get(&self, handle: BodyHandle) -> Result<&V, Error> {
        self.check_origin(handle)?;
        match self.slots.get(handle.index as usize) {
            Some((current, Some(value))) if *current == handle.generation => Ok(value),
            _ => Err(Error::StaleHandle {
                index: handle.index,
            }),
        }
    }

    pub(super) fn get_mut(&mut self, handle: BodyHandle) -> Result<&mut V, Error> {
        self.get(handle)?;
        self.at_mut(handle.index).ok_or(Error::StaleHandle {
            index: handle.index,
        })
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
