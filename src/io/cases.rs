//! The layout with a header and one query per row.

use super::QueryRecord;
use super::error::Fault;
use super::table::Row;
use super::text::{boolean, decimal, quote};
use crate::Kind;
use crate::rigid::Motion;

/// Where the header put each column.
struct Columns {
    names: Vec<String>,
    kind: usize,
    coordinates: Vec<usize>,
    /// Those of the pivot, the centres and the quaternions of each body, or none.
    motions: Vec<usize>,
    family: Option<usize>,
    gap: Option<usize>,
    parity: Option<usize>,
    toi: Option<usize>,
}

/// `X0 Start` names the same column as `x0_start`.
fn column_name(cell: &str) -> String {
    cell.to_lowercase().replace([' ', '-'], "_")
}

pub(super) fn is_header(row: &Row) -> bool {
    let is_known = |name: String| name == "kind" || name == "x0_start";
    row.width() > 2 && row.cells.iter().map(column_name).any(is_known)
}

pub(super) fn parse(
    header: &Row,
    rows: impl Iterator<Item = Result<Row, Fault>>,
) -> Result<Vec<QueryRecord>, Fault> {
    let columns = Columns::new(header).map_err(|cause| header.fault(cause))?;
    let query = |row: Row| columns.query(&row).map_err(|cause| row.fault(cause));
    rows.map(|row| query(row?)).collect()
}

impl Columns {
    fn new(header: &Row) -> Result<Self, String> {
        let cells = header.cells.iter().take(header.width());
        let names: Vec<_> = cells.map(column_name).collect();
        let optional = |name: &str| {
            let mut places = (0..names.len()).filter(|&i| names[i] == name);
            match (places.next(), places.next()) {
                (place, None) => Ok(place),
                _ => Err(format!("the header has two columns named `{name}`")),
            }
        };
        let required = |name: &str| {
            optional(name)?.ok_or_else(|| format!("the header has no column named `{name}`"))
        };
        let is_rigid = optional("x0_start")?.is_none()
            && names
                .iter()
                .any(|name| name.starts_with("a_q0") || name.starts_with("a_c0"));
        let parts = [
            ("pivot", "xyz"),
            ("c0", "xyz"),
            ("c1", "xyz"),
            ("q0", "xyzw"),
            ("q1", "xyzw"),
        ];
        let of_body = |body: char| {
            parts.into_iter().flat_map(move |(part, axes)| {
                axes.chars()
                    .map(move |axis| format!("{body}_{part}_{axis}"))
            })
        };
        let motions = ['a', 'b']
            .into_iter()
            .filter(|_| is_rigid)
            .flat_map(of_body);
        let coordinate = |i: usize| {
            let (axis, point) = (["x", "y", "z"][i % 3], i / 3 % 4);
            let frame = if is_rigid {
                ""
            } else {
                ["_start", "_end"][i / 12]
            };
            required(&format!("{axis}{point}{frame}"))
        };
        Ok(Self {
            kind: required("kind")?,
            coordinates: (0..24).map(coordinate).collect::<Result<_, _>>()?,
            motions: motions
                .map(|name| required(&name))
                .collect::<Result<_, _>>()?,
            family: optional("family")?,
            gap: optional("gap")?,
            parity: optional("parity")?,
            toi: optional("toi")?,
            names,
        })
    }

    fn query(&self, row: &Row) -> Result<QueryRecord, String> {
        let expected = self.names.len();
        if row.cells.len() < expected || row.width() > expected {
            let found = row.width();
            return Err(format!(
                "the row has {found} columns, but the header has {expected}"
            ));
        }
        let filled = |column: Option<usize>| column.filter(|&i| !row.cells[i].is_empty());

        let kind = self.cell(row, self.kind, kind)?;
        let mut frames = [[[0.0; 3]; 4]; 2];
        let coordinates = frames.as_flattened_mut().as_flattened_mut();
        for (coordinate, &column) in coordinates.iter_mut().zip(&self.coordinates) {
            *coordinate = self.cell(row, column, decimal::<f64>)?;
        }
        let last = kind.point_count() - 1;
        let repeats_last = |points: &[[f64; 3]; 4]| points[last..].iter().all(|p| *p == points[3]);
        if !frames.iter().all(repeats_last) {
            return Err(format!(
                "a `{kind}` query must repeat point {last} in the columns after it"
            ));
        }

        let gap = filled(self.gap).map_or(Ok(0.0), |i| self.cell(row, i, gap))?;
        let parity = filled(self.parity).map(|i| self.cell(row, i, boolean));
        let toi = self.toi.map(|i| self.cell(row, i, time)).transpose()?;
        Ok(QueryRecord {
            kind,
            start: frames[0],
            end: frames[1],
            motions: self.motions(row)?,
            gap,
            family: self.family.map_or("", |i| &row.cells[i]).to_owned(),
            line: row.line,
            touch: toi.filter(|_| gap == 0.0).map(|time| time.is_some()),
            parity: parity.transpose()?,
            toi,
        })
    }

    fn motions(&self, row: &Row) -> Result<Option<Box<[Motion; 2]>>, String> {
        let numbers = self
            .motions
            .iter()
            .map(|&column| self.cell(row, column, decimal::<f64>));
        let numbers: Vec<f64> = numbers.collect::<Result<_, _>>()?;
        let motion = |body: &str, numbers: &[f64; 17]| {
            let [pivot, c0, c1] = [0, 3, 6].map(|first| [0, 1, 2].map(|i| numbers[first + i]));
            let [q0, q1] = [9, 13].map(|first| [0, 1, 2, 3].map(|i| numbers[first + i]));
            let motion = Motion::new(c0, q0, c1, q1).and_then(|motion| motion.pivot(pivot));
            motion.map_err(|error| format!("body {body}: {error}"))
        };
        match numbers.as_chunks().0 {
            [_, _]
                if self
                    .parity
                    .is_some_and(|column| !row.cells[column].is_empty()) =>
            {
                Err("a query between rigid bodies has no parity".to_owned())
            }
            [a, b] => Ok(Some(Box::new([motion("a", a)?, motion("b", b)?]))),
            _ => Ok(None),
        }
    }

    fn cell<T>(
        &self,
        row: &Row,
        column: usize,
        parse: fn(&str) -> Result<T, String>,
    ) -> Result<T, String> {
        parse(&row.cells[column]).map_err(|cause| format!("{}: {cause}", self.names[column]))
    }
}

fn kind(text: &str) -> Result<Kind, String> {
    match text.to_ascii_lowercase().as_str() {
        "vf" => Ok(Kind::VertexFace),
        "ee" => Ok(Kind::EdgeEdge),
        "ve" => Ok(Kind::VertexEdge),
        "vv" => Ok(Kind::VertexVertex),
        _ => Err(format!("{} is not vf, ee, ve or vv", quote(text))),
    }
}

fn gap(text: &str) -> Result<f64, String> {
    match decimal::<f64>(text)? {
        gap @ 0.0.. => Ok(gap),
        _ => Err(format!("{} is negative", quote(text))),
    }
}

fn time(text: &str) -> Result<Option<f64>, String> {
    if text.is_empty() {
        return Ok(None);
    }
    match decimal::<f64>(text) {
        Ok(time @ 0.0..=1.0) => Ok(Some(time)),
        Ok(_) => Err(format!("{} is not between 0 and 1", quote(text))),
        Err(cause) => Err(format!("{cause} (an empty cell means never)")),
    }
}
