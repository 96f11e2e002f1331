//! The public benchmarks' layout: one point per row, as three fractions.

use std::path::Path;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::float::FloatCore;
use num_traits::{ToPrimitive, Zero};

use super::QueryRecord;
use super::error::{Error, Fault};
use super::table::Row;
use super::text::{boolean, decode, quote, read_bytes};
use crate::Kind;

/// In lowest terms an `f64` needs at most 324 digits. The limit keeps parsing time linear.
const MAX_DIGITS: usize = 1000;

/// Whether the row is meant as fractions, even if one of its cells is malformed.
pub(super) fn is_data(row: &Row) -> bool {
    row.width() <= 8 && 2 * row.number_count() > row.width()
}

pub(super) fn parse(
    path: &Path,
    rows: impl Iterator<Item = Result<Row, Fault>>,
) -> Result<Vec<QueryRecord>, Fault> {
    let path = std::path::absolute(path).map_err(Fault::new)?;
    let (kind, family) = (kind_of(&path), family_of(&path));
    let mut queries = Vec::new();
    let mut points = Vec::with_capacity(8);
    let (mut line, mut touch) = (0, None);
    for row in rows {
        let row = row?;
        let (point, answer) = parse_row(&row).map_err(|cause| row.fault(cause))?;
        if points.is_empty() {
            (line, touch) = (row.line, answer);
        } else if answer != touch {
            return Err(row.fault(format!(
                "the answer in column 7 differs from that on line {line}, where the query starts"
            )));
        }
        points.push(point);
        if let ([start, end], []) = points.as_chunks::<4>() {
            queries.push(QueryRecord {
                kind: kind.ok_or_else(unknown_kind)?,
                start: *start,
                end: *end,
                motions: None,
                gap: 0.0,
                family: family.clone(),
                line,
                touch,
                parity: None,
                toi: None,
            });
            points.clear();
        }
    }
    if !points.is_empty() {
        let count = points.len();
        let cause = format!("the file is truncated: this query has {count} of its 8 rows");
        return Err(Fault::on_line(line, cause));
    }
    Ok(queries)
}

fn parse_row(row: &Row) -> Result<([f64; 3], Option<bool>), String> {
    let answer = match row.width() {
        6 => None,
        7 => Some(boolean(&row.cells[6]).map_err(|cause| format!("column 7: {cause}"))?),
        width => {
            return Err(format!(
                "the row has {width} columns, but needs 6 (three fractions) or 7 (with the answer)"
            ));
        }
    };
    let coordinate = |axis: usize| fraction(&row.cells[2 * axis], &row.cells[2 * axis + 1]);
    Ok(([coordinate(0)?, coordinate(1)?, coordinate(2)?], answer))
}

fn integer(text: &str) -> Result<BigInt, String> {
    if text.len() > MAX_DIGITS {
        return Err(format!("{} has over {MAX_DIGITS} digits", quote(text)));
    }
    // `2.0` has all its digits. `6.0048E+15` is what a spreadsheet leaves after rounding.
    let digits = match text.split_once('.') {
        Some((whole, zeros)) if zeros.bytes().all(|digit| digit == b'0') => whole,
        _ => text,
    };
    let invalid = |_| format!("{} is not an integer written out in digits", quote(text));
    digits.parse().map_err(invalid)
}

fn fraction(numerator: &str, denominator: &str) -> Result<f64, String> {
    let shown = || format!("{} / {}", quote(numerator), quote(denominator));
    let (numerator, denominator) = (integer(numerator)?, integer(denominator)?);
    if denominator.is_zero() {
        return Err(format!("the fraction {} has a zero denominator", shown()));
    }
    let nearest = BigRational::new_raw(numerator.clone(), denominator.clone()).to_f64();
    let is_exact = |&value: &f64| {
        let (mantissa, exponent, sign) = FloatCore::integer_decode(value);
        let product = &denominator * mantissa * sign;
        value.is_finite() && product << exponent.max(0) == &numerator << (-exponent).max(0)
    };
    (nearest.filter(is_exact))
        .ok_or_else(|| format!("the fraction {} is not exactly an f64", shown()))
}

/// The kind that the file's name gives, or else the nearest folder's.
fn kind_of(path: &Path) -> Option<Kind> {
    let stem = path.file_stem()?.to_string_lossy().to_lowercase();
    // Whole runs of letters only, so that `three.csv` is not edge-edge.
    let suffix = match stem.rsplit(|c: char| !c.is_alphabetic()).next() {
        Some("vf") => Some(Kind::VertexFace),
        Some("ee") => Some(Kind::EdgeEdge),
        _ => None,
    };
    let mut names = path.iter().rev();
    suffix.or_else(|| names.find_map(|name| kind_spelled_in(&name.to_string_lossy())))
}

fn kind_spelled_in(name: &str) -> Option<Kind> {
    let name = name.to_lowercase().replace('_', "-");
    match (name.contains("vertex-face"), name.contains("edge-edge")) {
        (true, false) => Some(Kind::VertexFace),
        (false, true) => Some(Kind::EdgeEdge),
        _ => None,
    }
}

fn unknown_kind() -> Fault {
    Fault::new(
        "the path does not give the kind of query: put the file in a folder named vertex-face or \
         edge-edge, or end its name in _vf.csv or _ee.csv",
    )
}

fn family_of(path: &Path) -> String {
    let mut folders = path.iter().rev().skip(1).map(|name| name.to_string_lossy());
    let scene = folders.find(|name| kind_spelled_in(name).is_none());
    scene.unwrap_or_default().into_owned()
}

/// Takes the answers from `NAME_mma_bool.json`, if that exists.
pub(super) fn add_answers_beside(csv: &Path, queries: &mut [QueryRecord]) -> Result<(), Error> {
    let mut name = csv.file_stem().unwrap_or_default().to_owned();
    name.push("_mma_bool.json");
    let path = csv.with_file_name(name);
    // A broken link counts as present, so that it is reported.
    if path.symlink_metadata().is_err() {
        return Ok(());
    }
    add_answers(&path, queries).map_err(|fault| fault.in_file(&path))
}

fn add_answers(path: &Path, queries: &mut [QueryRecord]) -> Result<(), Fault> {
    let answers: Vec<bool> = serde_json::from_str(&decode(&read_bytes(path)?))
        .map_err(|error| Fault::new(format!("expected a list of true and false: {error}")))?;
    if answers.len() != queries.len() {
        let (answers, queries) = (answers.len(), queries.len());
        let cause = format!("there are {answers} answers for {queries} queries");
        return Err(Fault::new(cause));
    }
    for (query, answer) in queries.iter_mut().zip(answers) {
        if *query.touch.get_or_insert(answer) != answer {
            let line = query.line;
            let cause = format!("the CSV file gives another answer to its query on line {line}");
            return Err(Fault::new(cause));
        }
    }
    Ok(())
}
