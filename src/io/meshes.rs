//! Chooses the reader of a mesh.

use std::path::Path;

use super::error::{Error, Fault};
use super::listing::Listing;
use super::weld::Twins;
use super::{MeshFile, obj, off, ply, polygons, stl, text};

type Parser = fn(&[u8], &mut Listing) -> Result<(), Fault>;

/// Reads a `.ply`, `.obj`, `.off` or `.stl` file, with every polygon as a fan.
///
/// The triangles do not depend on the positions, so frames that are read apart agree, unless they
/// are STL. But the fan of a concave polygon covers more than the polygon. For files that other
/// people made, prefer [`read_triangulated`] or an [`Animation`](super::Animation).
///
/// # Errors
///
/// The file is unreadable, has another extension, or is truncated or malformed. This call also
/// refuses a face with fewer than three vertices, a face or an edge that repeats an index, and PLY
/// strips that carry other lists than their vertices.
pub fn read_mesh(path: impl AsRef<Path>) -> Result<MeshFile, Error> {
    let listing = read_listing(path.as_ref(), true)?;
    Ok(MeshFile::of_fans(&welded_if_soup(listing)))
}

/// Reads a `.ply`, `.obj`, `.off` or `.stl` file, with triangles that cover each polygon exactly.
///
/// A polygon keeps its fan if the fan's triangles all face one way. Any other is triangulated by its
/// shape, bridged holes included. Of a face that repeats a vertex, or has only one or two, what is
/// left is kept. The triangles depend on the positions, so read the frames of a moving mesh as an
/// [`Animation`](super::Animation).
///
/// ```
/// let mesh = ccd::io::read_triangulated("tests/files/samples/keyhole.obj")?;
/// assert_eq!(mesh.triangles().len(), 8);
/// # Ok::<(), ccd::io::Error>(())
/// ```
///
/// # Errors
///
/// The file is unreadable, has another extension, or is truncated or malformed. A polygon that does
/// not keep its fan has more than 10,000 corners.
pub fn read_triangulated(path: impl AsRef<Path>) -> Result<MeshFile, Error> {
    let path = path.as_ref();
    let listing = welded_if_soup(read_listing(path, false)?);
    polygons::triangulate(&listing).map_err(|fault| fault.in_file(path))
}

/// Whether the path ends in an extension that the mesh readers know, in either case.
pub fn is_mesh_name(path: impl AsRef<Path>) -> bool {
    parser(path.as_ref()).is_some()
}

fn parser(path: &Path) -> Option<Parser> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "ply" => Some(ply::parse),
        "obj" => Some(obj::parse),
        "off" => Some(off::parse),
        "stl" => Some(stl::parse),
        _ => None,
    }
}

pub(super) fn read_listing(path: &Path, is_strict: bool) -> Result<Listing, Error> {
    let mut listing = Listing::new(is_strict);
    read_into(path, &mut listing)?;
    Ok(listing)
}

/// Fills an empty listing, and returns the file's bytes.
pub(super) fn read_into(path: &Path, listing: &mut Listing) -> Result<Vec<u8>, Error> {
    parser(path)
        .ok_or_else(|| Fault::new("a mesh's name must end in .stl, .off, .ply or .obj"))
        .and_then(|parse| {
            let bytes = text::read_bytes(path)?;
            parse(&bytes, listing).map(|()| bytes)
        })
        .map_err(|fault| fault.in_file(path))
}

fn welded_if_soup(listing: Listing) -> Listing {
    match listing.is_soup {
        true => Twins::of(&listing.positions).index(listing),
        false => listing,
    }
}
