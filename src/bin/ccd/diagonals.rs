//! Tells a flipped diagonal from a quad that is only listed from another corner.
//!
//! Starting a quad at its next corner is how a file flips the quad's diagonal. An exporter that
//! lists faces in its own way changes them throughout. So when a few quads are turned and all else
//! is as it was, the flip may be meant, and the two-file form of `sweep` does not guess.

use std::path::Path;

use ccd::io::read_mesh;

/// The first triangle that differs, in words, if the files differ only by a few flipped diagonals.
pub fn flipped(start: &Path, end: &Path) -> Option<String> {
    // A pipe cannot be read again.
    let fans = |path: &Path| path.is_file().then(|| read_mesh(path).ok())?;
    let (start, end) = (fans(start)?, fans(end)?);
    let (before, after) = (start.triangles(), end.triangles());
    let (mut kept_quads, mut flipped_quads, mut index) = (0, 0, 0);
    while index < before.len() {
        index += match (&before[index..], after.get(index..)?) {
            (&[[a, b, c], [p, q, d], ..], &[first, second, ..]) if [p, q] == [a, c] => {
                match [first, second] {
                    same if same == [[a, b, c], [a, c, d]] => kept_quads += 1,
                    next if next == [[b, c, d], [b, d, a]] => flipped_quads += 1,
                    _ => return None,
                }
                2
            }
            ([first, ..], [second, ..]) if first == second => 1,
            _ => return None,
        };
    }
    let index = before.iter().zip(after).position(|(a, b)| a != b)?;
    let (before, after) = (before[index], after[index]);
    (flipped_quads < kept_quads).then(|| {
        format!(
            "triangle {index} is {before:?} in one and {after:?} in the other, counting from 0. \
             Its quad starts at the next corner, which flips the diagonal: if that is not meant, \
             --animation gives both frames the triangles of the first"
        )
    })
}
