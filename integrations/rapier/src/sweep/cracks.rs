//! Finds a start with no intersection for the copies that a tear has made.
//!
//! Drawing a copy into its own elements nearly always gives one. It fails where the body is folded flat
//! or a cell is inside out, and then other places near the crack are tried.

use rapier3d::data::Index;
use std::collections::BTreeSet;

use super::step::Step;
use crate::mirror::Mirror;
use crate::model::SPREAD;
use crate::surface::Surface;

const MOST_TRIES: u32 = 48;

impl Step<'_, '_> {
    /// `reload` gives the scene the new start.
    pub(super) fn open_cracks(
        &mut self,
        mirror: &mut Mirror,
        reload: impl Fn(&mut Self, &mut Mirror),
    ) {
        let has_copies = |own: &Surface| !self.motions.soft[&own.body.0].copies.is_empty();
        if !mirror.surfaces().any(has_copies) {
            return;
        }
        let mut count = 0.0;
        for attempt in 0..MOST_TRIES {
            let mut is_clear = true;
            for (body, particle) in Self::tangled_particles(mirror) {
                let tracks = self.motions.soft.get_mut(&body).expect("it was loaded");
                if let Some(&[place, drawn]) = tracks.copies.get(&particle) {
                    (count, is_clear) = (count + 1.0, false);
                    let reach = place.distance(drawn) / (1 << (2 * (attempt % 3))) as f32;
                    tracks.start[particle] =
                        place + ((SPREAD * count).fract() - 0.5) * (4.0 * reach);
                }
            }
            if is_clear {
                return;
            }
            reload(self, mirror);
        }
        // The crack runs through a tangle. The first places are then the best start for coming free.
        for tracks in self.motions.soft.values_mut() {
            for (&particle, &[_, drawn]) in &tracks.copies {
                tracks.start[particle] = drawn;
            }
        }
        reload(self, mirror);
    }

    /// Those of the elements that intersect anything at the start.
    fn tangled_particles(mirror: &mut Mirror) -> BTreeSet<(Index, usize)> {
        let found = mirror.scene.intersections().unwrap_or_default();
        let elements = found
            .iter()
            .flat_map(|own| own.bodies().into_iter().zip(own.elements()));
        let mut particles = BTreeSet::new();
        for (body, element) in elements {
            let Some(surface) = &mirror.member(body).model.surface else {
                continue;
            };
            let terms = mirror
                .corners(body, element)
                .into_iter()
                .flat_map(|own| surface.anchors[own as usize].terms());
            particles.extend(terms.map(|(particle, _)| (surface.body.0, particle)));
        }
        particles
    }
}
