//! Whether two frames have the same faces.

use super::listing::{Listing, sides};
use super::{MeshFile, flips};

/// How a later frame's faces and lines compare with those of the first.
#[derive(Clone, Debug)]
pub(super) enum Match {
    Identical,
    /// The same, but in another order or winding, from other corners, or cut into triangles.
    Relisted {
        /// The quads that start at their next corner, and so have the other diagonal in their fan.
        turned_quads: usize,
    },
    /// The same, but for this many edges that are flipped between two triangles.
    Flipped(usize),
    /// With the difference, in words.
    Different(String),
}

/// `triangulated` is the mesh that `first` was made into. Unless `allows_flips`, a flipped edge is a
/// difference like any other.
pub(super) fn compare(
    first: &Listing,
    triangulated: &MeshFile,
    later: &Listing,
    allows_flips: bool,
) -> Match {
    if first.is_soup != later.is_soup {
        return Match::Different("only one is STL, which does not number its vertices".to_owned());
    }
    let is_identical = first.edges == later.edges && first.faces().eq(later.faces());
    if first.is_soup && !is_identical {
        let counts = count_difference("facets", first.faces().len(), later.faces().len());
        return Match::Different(counts.unwrap_or("their facets differ in size".to_owned()));
    }
    if let Some(counts) = count_difference("vertices", first.positions.len(), later.positions.len())
    {
        return Match::Different(counts);
    }
    if is_identical {
        return Match::Identical;
    }
    let fans = [first, later].map(MeshFile::of_fans);
    if as_set(&first.edges) == as_set(&later.edges) && have_same_polygons(first, later) {
        let turned_quads = flips::between(fans[0].triangles(), fans[1].triangles()).count;
        return Match::Relisted { turned_quads };
    }
    // One of the files may have been triangulated when it was saved.
    let [first_fans, later] = &fans;
    let difference = |first: &MeshFile| {
        list_difference("triangle", first.triangles(), later.triangles())
            .or_else(|| list_difference("edge", first.edges(), later.edges()))
    };
    let Some(cause) = difference(triangulated).and_then(|_| difference(first_fans)) else {
        return Match::Relisted { turned_quads: 0 };
    };
    if allows_flips && as_set(triangulated.edges()) == as_set(later.edges()) {
        let flips = flips::between(triangulated.triangles(), later.triangles());
        if flips.is_only_difference {
            return Match::Flipped(flips.count);
        }
    }
    Match::Different(cause)
}

/// The elements in ascending order, each with its vertices in ascending order.
fn as_set<const N: usize>(elements: &[[u32; N]]) -> Vec<[u32; N]> {
    let mut set = elements.to_vec();
    set.iter_mut().for_each(|element| element.sort_unstable());
    set.sort_unstable();
    set
}

/// A polygon is known by the set of its sides, which neither its winding nor its first corner changes.
fn have_same_polygons(first: &Listing, later: &Listing) -> bool {
    let polygons = |listing: &Listing| {
        let side_set = |face| as_set(&Vec::from_iter(sides(face)));
        let mut polygons = Vec::from_iter(listing.faces().map(side_set));
        polygons.sort_unstable();
        polygons
    };
    first.corners.len() == later.corners.len() && polygons(first) == polygons(later)
}

fn count_difference(things: &str, first: usize, later: usize) -> Option<String> {
    (first != later).then(|| format!("they have {first} and {later} {things}"))
}

fn list_difference<const N: usize>(
    element: &str,
    first: &[[u32; N]],
    later: &[[u32; N]],
) -> Option<String> {
    count_difference(&format!("{element}s"), first.len(), later.len()).or_else(|| {
        let sets = [first, later].map(as_set);
        let is_in_both = |element: &[u32; N]| {
            let element = as_set(&[*element])[0];
            sets.iter().all(|set| set.binary_search(&element).is_ok())
        };
        if sets[0] == sets[1] {
            return None;
        }
        // If each is in both, they differ in how often one is listed.
        let mut pairs = first.iter().zip(later);
        let index = (pairs
            .clone()
            .position(|(a, b)| !is_in_both(a) || !is_in_both(b)))
        .or_else(|| pairs.position(|(a, b)| a != b))?;
        let (before, after) = (first[index], later[index]);
        Some(format!(
            "{element} {index} is {before:?} in one and {after:?} in the other, counting from 0"
        ))
    })
}
