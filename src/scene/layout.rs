//! Where the bodies of a scene are in an engine's own array of positions.

use core::ops::Range;

use super::handle::BodyHandle;
use super::store::Scene;
use crate::{Error, Scalar};

#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    /// By each body's index, the body and where it begins. It may have been removed since.
    firsts: Vec<Option<(BodyHandle, usize)>>,
    /// The bodies that the scene had at the last [`Self::refresh`], in the order of their places.
    spans: Vec<(BodyHandle, Range<usize>)>,
}

impl Layout {
    pub(super) fn place(&mut self, body: BodyHandle, first: usize) {
        let index = body.index() as usize;
        self.firsts.resize(self.firsts.len().max(index + 1), None);
        self.firsts[index] = Some((body, first));
    }

    /// Where a body begins, if it was placed.
    pub(super) fn first(&self, body: BodyHandle) -> Option<usize> {
        let (placed, first) = (*self.firsts.get(body.index() as usize)?)?;
        (placed == body).then_some(first)
    }

    /// Measures the bodies again, since the scene may have replaced or removed some.
    pub(super) fn refresh<T: Scalar>(&mut self, scene: &Scene<T>) -> Result<(), Error> {
        self.spans.clear();
        let refuse = |body: BodyHandle, reason| {
            let index = body.index();
            Err(Error::WrongKindOfBody { index, reason })
        };
        for &(body, first) in self.firsts.iter().flatten() {
            scene.records.check_origin(body)?;
            if let Ok(positions) = scene.positions(body) {
                if !scene.world.bodies[body.index()].geometry.is_straight() {
                    return refuse(
                        body,
                        "is rigid or a half-space, so it has no positions to place",
                    );
                }
                match first.checked_add(positions.len()) {
                    Some(end) if u32::try_from(end).is_ok() => self.spans.push((body, first..end)),
                    _ => return refuse(body, "is placed beyond index 2^32"),
                }
            }
        }
        self.spans
            .sort_unstable_by_key(|(_, span)| (span.start, span.end));
        if let Some(two) = self
            .spans
            .windows(2)
            .find(|two| two[0].1.end > two[1].1.start)
        {
            return refuse(two[1].0, "is placed where another body's positions are");
        }
        let is_missing = |&body: &BodyHandle| {
            scene.world.bodies[body.index()].is_deformable() && self.first(body).is_none()
        };
        match scene.bodies().find(is_missing) {
            Some(body) => refuse(
                body,
                "is deformable, so `ContactSet::place` must say where it begins",
            ),
            None => Ok(()),
        }
    }

    pub(super) fn spans(&self) -> impl Iterator<Item = (BodyHandle, Range<usize>)> {
        self.spans.iter().cloned()
    }

    /// Where the last body ends.
    pub(super) fn len(&self) -> usize {
        self.spans.last().map_or(0, |(_, span)| span.end)
    }
}
