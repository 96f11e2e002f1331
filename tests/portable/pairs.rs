//! Touch, parity and time of single pairs and of batches.

use std::collections::BTreeMap;
use std::hint::black_box;

use ccd::batch::Batch;
use ccd::{Kind, toi};

type Points = [[f64; 3]; 4];

/// A row of `generated.csv`.
#[derive(Debug)]
struct Case {
    kind: Kind,
    gap: f64,
    start: Points,
    end: Points,
    parity: Option<bool>,
    time: Option<f64>,
}

impl Case {
    fn parse(row: &str) -> Self {
        let cells: Vec<&str> = row.split(',').collect();
        let [_family, kind, gap, parity, time, coordinates @ ..] = &cells[..] else {
            panic!("too few columns: {row}");
        };
        let number = |cell: &str| cell.parse::<f64>().expect(row);
        let points = |cells: &[&str]| -> Points {
            [0, 3, 6, 9].map(|x| [x, x + 1, x + 2].map(|column| number(cells[column])))
        };
        Self {
            kind: match *kind {
                "vf" => Kind::VertexFace,
                "ee" => Kind::EdgeEdge,
                "ve" => Kind::VertexEdge,
                "vv" => Kind::VertexVertex,
                _ => panic!("unknown kind: {row}"),
            },
            gap: number(gap),
            start: points(&coordinates[..12]),
            end: points(&coordinates[12..]),
            parity: (!parity.is_empty()).then(|| *parity == "1"),
            time: (!time.is_empty()).then(|| number(time)),
        }
    }

    fn assert_time(&self, time: Option<f64>) {
        let bits = |time: Option<f64>| time.map(f64::to_bits);
        assert!(bits(time) == bits(self.time), "time {time:?} for {self:?}");
    }

    /// Only for a gap of 0, because the touch and parity tests take no gap.
    fn assert_touch_and_parity(&self, touch: bool, parity: bool) {
        assert_eq!(touch, self.time.is_some(), "touch of {self:?}");
        assert_eq!(Some(parity), self.parity, "parity of {self:?}");
    }
}

const ROWS: usize = 4900;
/// The vertex-face and edge-edge rows with no gap.
const ROWS_WITH_TOUCH_AND_PARITY: usize = 3800;

fn cases() -> impl Iterator<Item = Case> {
    let rows = include_str!("../data/generated.csv").lines().skip(1);
    rows.map(Case::parse)
}

/// The x87 unit keeps extra bits between operations, which made this time one float too late.
#[cfg_attr(test, test)]
pub fn time_is_rounded_down_even_with_extended_precision() {
    let [a, b, c] = [[0.0, 0.0, 0.0], [1.1, 0.0, 0.1], [0.0, 1.3, 0.2]];
    // The compiler must not work the answer out in its own arithmetic.
    let start = black_box([[0.2, 0.3, 0.1], a, b, c]);
    let end = black_box([[0.2, 0.3, -0.4], a, b, c]);
    let time = toi::vertex_face(start, end, 0.0);
    assert_eq!(time, Ok(Some(0.07132867132867132)));
}

#[cfg_attr(test, test)]
pub fn single_calls_give_the_known_answers() {
    let (mut times, mut touches) = (0, 0);
    for case in cases() {
        let (start, end) = (case.start, case.end);
        case.assert_time(toi::until(case.kind, start, end, case.gap, 1.0).unwrap());
        times += 1;
        let (touch, parity) = match case.kind {
            _ if case.gap > 0.0 => continue,
            Kind::VertexFace => (
                ccd::vertex_face(start, end),
                ccd::point_triangle(start, end),
            ),
            Kind::EdgeEdge => (ccd::edge_edge(start, end), ccd::segment_segment(start, end)),
            Kind::VertexEdge | Kind::VertexVertex => continue,
        };
        case.assert_touch_and_parity(touch, parity);
        touches += 1;
    }
    assert_eq!((times, touches), (ROWS, ROWS_WITH_TOUCH_AND_PARITY));
}

#[cfg_attr(test, test)]
pub fn batches_give_the_known_answers() {
    // The queries of a batch share their kind and their gap.
    let mut groups = BTreeMap::<_, Vec<Case>>::new();
    for case in cases() {
        let key = (case.kind, case.gap.to_bits());
        groups.entry(key).or_default().push(case);
    }
    let (mut times, mut touches) = (0, 0);
    for group in groups.values() {
        let Case { kind, gap, .. } = group[0];
        let queries: Vec<_> = group.iter().map(|case| (case.start, case.end)).collect();
        let batch = Batch::new(&queries);
        for (case, time) in group.iter().zip(batch.toi(kind, gap).unwrap()) {
            case.assert_time(time);
            times += 1;
        }
        let (touch, parity) = match kind {
            _ if gap > 0.0 => continue,
            Kind::VertexFace => (batch.vertex_face(), batch.point_triangle()),
            Kind::EdgeEdge => (batch.edge_edge(), batch.segment_segment()),
            Kind::VertexEdge | Kind::VertexVertex => continue,
        };
        for ((case, touch), parity) in group.iter().zip(touch).zip(parity) {
            case.assert_touch_and_parity(touch, parity);
            touches += 1;
        }
    }
    assert_eq!((times, touches), (ROWS, ROWS_WITH_TOUCH_AND_PARITY));
}
