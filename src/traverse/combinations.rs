//! The fifteen pairs of primitives between two cells, as tables of bits.
//!
//! The first cell's vertices are numbered 0, 1, 2 and the second's 3, 4, 5. A *combination* is one
//! pair, and a set of them is a `u16`:
//!
//! ```text
//! bit    0 1 2          3 4 5          6 + 3i + j                    15
//! pair   vertex 0 1 2   vertex 3 4 5   edge i of the first cell      both cells are loose, so
//!        and face 345   and face 012   and edge j of the second      other kinds of pair apply
//! ```
//!
//! A *link* joins a vertex of the first cell to one of the second. The corners of a combination's
//! polygon are links, so what is known of the nine links settles all fifteen combinations:
//!
//! ```text
//!            vertex 3  4  5
//! vertex 0     link 0  1  2
//! vertex 1          3  4  5
//! vertex 2          6  7  8
//! ```

use crate::Kind;
use crate::body::{CELL_EDGES, Ownership};

const COUNT: usize = 15;
const FIRST_VERTICES: usize = 0;
const SECOND_VERTICES: usize = 3;
const EDGES: usize = 6;

/// The vertex-face combinations.
pub(super) const WITH_FACE: u16 = (1 << EDGES) - 1;

#[inline(always)]
const fn kind(combination: usize) -> Kind {
    Kind::of_shape(combination >= EDGES)
}

/// Which cell, 0 or 1, has the face of a vertex-face combination.
#[inline(always)]
pub(super) const fn cell_with_face(combination: usize) -> usize {
    (combination < SECOND_VERTICES) as usize
}

/// The four vertices of each combination, in the order of its [`kind`].
pub(super) const MEMBERS: [[usize; 4]; 16] = {
    let mut members = [[0; 4]; 16];
    let mut index = 0;
    while index < 9 {
        let (i, j) = (index / 3, index % 3);
        let ([a, b], [c, d]) = (CELL_EDGES[i], CELL_EDGES[j]);
        members[FIRST_VERTICES + i] = [i, 3, 4, 5];
        members[SECOND_VERTICES + j] = [3 + j, 0, 1, 2];
        members[EDGES + 3 * i + j] = [a, b, 3 + c, 3 + d];
        index += 1;
    }
    members
};

/// `LINKS[corner][combination]` is the link at that corner. A triangle's fourth is its first again.
const LINKS: [[u8; 16]; 4] = {
    let mut links = [[0; 16]; 4];
    let mut index = 0;
    while index < 4 * COUNT {
        let (corner, combination) = (index / COUNT, index % COUNT);
        let corners = kind(combination).corners();
        let [a, b] = corners[corner % corners.len()];
        let (a, b) = (MEMBERS[combination][a], MEMBERS[combination][b]);
        let (first, second) = if a < b { (a, b) } else { (b, a) };
        links[corner][combination] = (3 * first + (second - 3)) as u8;
        index += 1;
    }
    links
};

/// Given the set of links that join a vertex to itself, the combinations that share no vertex.
pub(super) static DISJOINT: [u16; 1 << 9] = {
    let mut disjoint = [0; 1 << 9];
    let mut index = 0;
    while index < disjoint.len() * COUNT {
        let (shared, i) = (index / COUNT, index % COUNT);
        let links = 1 << LINKS[0][i] | 1 << LINKS[1][i] | 1 << LINKS[2][i] | 1 << LINKS[3][i];
        disjoint[shared] |= ((shared & links == 0) as u16) << i;
        index += 1;
    }
    disjoint
};

/// The bit for two cells that are both loose edges or particles. Only those can make vertex-edge
/// and vertex-vertex pairs.
pub(super) const LOOSE: u16 = 1 << COUNT;

/// The combinations whose first primitive the first cell owns, and whose second the second
/// does.
#[inline(always)]
pub(super) fn owned_by(first: Ownership, second: Ownership) -> u16 {
    /// For each ownership, the combinations in which such a cell owns its own primitive: when
    /// it is the first of the two cells, and when it is the second.
    static HALVES: [[u16; 2]; 1 << 7] = {
        let mut halves = [[0; 2]; 1 << 7];
        let mut index = 0;
        while index < halves.len() * 9 {
            let (ownership, own, other) = (index / 9, index / 3 % 3, index % 3);
            let vertex = (ownership >> own & 1) as u16;
            let edge = (ownership >> (Ownership::EDGES + own) & 1) as u16;
            let face = (ownership >> Ownership::FACE & 1) as u16;
            let [first, second] = &mut halves[ownership];
            *first |= vertex << (FIRST_VERTICES + own) | face << (SECOND_VERTICES + other);
            *second |= vertex << (SECOND_VERTICES + own) | face << (FIRST_VERTICES + other);
            *first |= edge << (EDGES + 3 * own + other) | ((1 - face) * LOOSE);
            *second |= edge << (EDGES + 3 * other + own) | ((1 - face) * LOOSE);
            index += 1;
        }
        halves
    };
    HALVES[usize::from(first.0) % HALVES.len()][0] & HALVES[usize::from(second.0) % HALVES.len()][1]
}
