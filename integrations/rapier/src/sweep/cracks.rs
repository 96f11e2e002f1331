//! Finds a start with no intersection for the copies that a tear has made.
//!
//! Drawing a copy into its own elements nearly always gives one. It fails where the body is folded flat
//! or a cell is inside out, and then other places near the crack are tried.

use ccd::scene::Element;
use rapier3d::data::Index;
use rapier3d::prelude::*;
use std::collections::BTreeSet;

use super::state::Sweep;
use crate::surface::Surface;

const MOST_TRIES: u32 = 48;

/// The multiples of these fill a cube evenly. They are the powers of 1/φ, where φ⁴ = φ + 1.
const SPREAD: Vector = Vector::new(0.819_172_5, 0.671_043_6, 0.549_700_5);

impl Sweep<'_, '_> {
    /// `reload` gives the scene the new start.
    pub(super) fn open_cracks(&mut self, reload: impl Fn(&mut Self)) {
        let has_copies = |own: &Surface| !self.motions.soft[&own.body.0].copies.is_empty();
        if !self.mirror.surfaces().any(has_copies) {
            return;
        }
        let mut count = 0.0;
        for attempt in 0..MOST_TRIES {
            let mut is_clear = true;
            for (body, particle) in self.tangled_particles() {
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
            reload(self);
        }
        // The crack runs through a tangle. The first places are then the best start for coming free.
        for tracks in self.motions.soft.values_mut() {
            for (&particle, &[_, drawn]) in &tracks.copies {
                tracks.start[particle] = drawn;
            }
        }
        reload(self);
    }

    /// Those of the elements that intersect anything at the start.
    fn tangled_particles(&mut self) -> BTreeSet<(Index, usize)> {
        let found = self.mirror.scene.intersections().unwrap_or_default();
        let elements = found
            .iter()
            .flat_map(|own| own.bodies().into_iter().zip(own.elements()));
        let mut particles = BTreeSet::new();
        for (body, element) in elements {
            let Some(surface) = &self.mirror.member(body).model.surface else {
                continue;
            };
            let vertices = match (element, self.mirror.scene.triangles(body)) {
                (Element::Triangle(index), Ok(triangles)) => triangles[index as usize],
                (Element::Edge([a, b]), _) => [a, b, b],
                _ => continue,
            };
            let terms = vertices
                .into_iter()
                .flat_map(|own| surface.anchors[own as usize].terms());
            particles.extend(terms.map(|(particle, _)| (surface.body.0, particle)));
        }
        particles
    }
}
