//! Slow, simple and exact answers, in big integers and rationals. Nothing here calls the library.

mod orientation;
mod pair;
mod polynomial;
mod simplices;

pub use orientation::orientation;
pub use pair::{
    Roots, Turn, first_flat_time, is_within_gap, parity, rigid_time_of_impact, roots,
    time_of_impact, touch,
};
pub use simplices::{plane_separates, simplices_meet};

use crate::query::Query;
use crate::runner::effort;
use ccd::Kind;
use rayon::prelude::*;

#[test]
fn oracle_reproduces_the_generated_cases() {
    let rows = include_str!("../../data/generated.csv").lines().skip(1);
    // One family takes four fifths of the time, so a short run samples it.
    let (mut slow, mut rows): (Vec<_>, Vec<_>) = rows.partition(|r| r.starts_with("mixed_exp"));
    slow.truncate(10 * effort() as usize);
    rows.append(&mut slow);
    assert!(rows.len() > 1000);
    rows.par_iter().for_each(|row| {
        let fields: Vec<&str> = row.split(',').collect();
        let number = |index: usize| fields[index].parse::<f64>().unwrap();
        let points =
            |first: usize| [0, 3, 6, 9].map(|i| [0, 1, 2].map(|axis| number(first + i + axis)));
        let query = Query {
            kind: match fields[1] {
                "ee" => Kind::EdgeEdge,
                _ => Kind::VertexFace,
            },
            start: points(5),
            end: points(17),
            gap: number(2),
        };
        let time = (!fields[4].is_empty()).then(|| number(4));
        assert_eq!(time_of_impact(&query), time, "{row}");
        assert_eq!(parity(&query), fields[3] == "1", "{row}");
        if query.gap == 0.0 {
            assert_eq!(touch(&query), time.is_some(), "{row}");
        }
    });
}
