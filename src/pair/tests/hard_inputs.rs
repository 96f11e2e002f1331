//! Inputs that span the whole range of `f64`, and so make the longest integers.

use rand::Rng;

use super::{KINDS, Query};
use crate::Kind;
use crate::number::power_of_two;
use crate::pair::RootParity;
use crate::polygon::exact;
use crate::predicates::Question;
use crate::testing::{pick, seeded};
use crate::toi;

/// Found by a search for slow queries. Their roots lie in clusters within clusters.
#[rustfmt::skip]
const SLOW_VERTEX_FACE: [f64; 24] = [
    -6.154418524846987e307, 8.98846567431158e307, 2.725342882026728e307,
    -6.862863196720701e-13, -5.916650737396183e307, -4.856754442860712e-308,
    -1.0600138789184673e308, -6.154418524846987e307, 3.483572466840761e-308,
    -6.862863196720701e-13, 8.98846567431158e307, -6.862863196720701e-13,
    2.704736463321414e-308, -8.347328310737564e-308, -8.347328310737564e-308,
    3.483572466840761e-308, -1.0, -8.347328310737564e-308,
    1.3926297049250786e-308, -8.347328310737564e-308, 2.704736463321414e-308,
    -2.1933106751396226e92, -6.862863196720701e-13, 0.0,
];
#[rustfmt::skip]
const SLOW_EDGE_EDGE: [f64; 24] = [
    1.0, -0.0, 2.2250738585072014e-308,
    1.131424663029023, -2.2250738585072014e-308, -1.0,
    -1.0683077191757744, 5.05580468224396e307, 7.420378560912648e307,
    0.0, -1.9281708243115159, 5.132218142832645e307,
    2.247116418577895e307, -0.0, 9.410169282236171e307,
    -1.131424663029023, -5.6127760905724545e205, -1.1887260805026338,
    2.2250738585072014e-308, 1.147184139436156e-309, -1.3854417369469776,
    4.450147717014403e-308, -1.9281708243115159, -1.131424663029023,
];

#[test]
fn near_misses_with_nested_clusters_of_roots_are_misses() {
    for query in [
        Query::new(Kind::VertexFace, &SLOW_VERTEX_FACE, 3.483572466840761e-308),
        Query::new(Kind::EdgeEdge, &SLOW_EDGE_EDGE, 5.308725873041667e-308),
    ] {
        let (start, end) = query.frames();
        assert_eq!(toi::until(query.kind, start, end, query.gap, 1.0), Ok(None));
    }
}

/// The first primitive has a vertex that passes through one of the second at t = 1/2.
#[test]
fn corners_that_meet_among_huge_and_subnormal_coordinates_touch() {
    let random = &mut seeded();
    for kind in [KINDS[0], KINDS[1]].repeat(3) {
        let mut x = [(); 24]
            .map(|()| random.random_range(-1.0..1.0) * pick(&[f64::MAX, 1.0, 1e-308], random));
        for k in 0..3 {
            (x[12 + k], x[21 + k]) = (-x[k], -x[9 + k]);
        }
        let query = Query::new(kind, &x, 0.0);
        assert!(exact::long_touches(query.moving()) && RootParity(query.moving()).exactly());
        let [touching, near] = [0.0, 5e-324].map(|gap| exact::long_first_time(query.moving(), gap));
        assert!(near.is_some() && near <= touching && touching <= Some(0.5));
    }
}

/// The vertex falls from 3 to −1 gaps above a triangle that shears in its own plane.
#[test]
fn subnormal_fall_onto_a_huge_triangle_has_its_exact_time() {
    let (gap, far) = (power_of_two(-1022) / 1024.0, f64::MAX);
    let frame = |z: f64, shear: f64| {
        let [a, b, c] = [[-far, shear], [far, -0.7 * far], [3.0 * shear, 0.9 * far]];
        [
            [0.0, 1e300, z],
            [a[0], a[1], 0.0],
            [b[0], b[1], 0.0],
            [c[0], c[1], 0.0],
        ]
    };
    let (start, end) = (frame(3.0 * gap, 5e-324), frame(-gap, -0.3 * far));
    assert_eq!(toi::vertex_face(start, end, gap), Ok(Some(0.5)));
    assert_eq!(toi::vertex_face(start, end, 0.0), Ok(Some(0.75)));
}
