//! Files of pair queries, with the answers that they expect.

use std::path::Path;

use super::error::{Error, Fault};
use super::{QueryRecord, cases, fractions, table, text};

/// Reads a CSV file of queries in either of two layouts.
///
/// - **Fractions**, as in the public CCD benchmarks: eight rows of `xn,xd,yn,yd,zn,zd` per query.
///   The answer is in a seventh column or in `NAME_mma_bool.json` beside the file. The path gives
///   the kind: `vertex-face/`, `edge-edge/`, `…vf.csv` or `…ee.csv`.
/// - **Cases**: a header, then one query per row. The columns are `kind`, the 24 coordinates
///   `x0_start` to `z3_end`, and optionally `family`, `gap`, `parity` and `toi`. Queries between
///   rigid bodies have `x0` to `z3` and the [motions](QueryRecord::motions) in place of the coordinates.
///
/// ```
/// let queries = ccd::io::read_queries("tests/data/generated.csv")?;
/// assert_eq!(queries[0].kind, ccd::Kind::VertexFace);
/// # Ok::<(), ccd::io::Error>(())
/// ```
///
/// # Errors
///
/// The file is unreadable, holds no query or has a malformed row. A fraction that is not exactly
/// an `f64` is an error too.
pub fn read_queries(path: impl AsRef<Path>) -> Result<Vec<QueryRecord>, Error> {
    let path = path.as_ref();
    let mut queries = parse(path).map_err(|fault| fault.in_file(path))?;
    fractions::add_answers_beside(path, &mut queries)?;
    Ok(queries)
}

fn parse(path: &Path) -> Result<Vec<QueryRecord>, Fault> {
    let bytes = text::read_bytes(path)?;
    let text = text::decode(&bytes);
    let mut rows = table::rows(&text);
    let mut queries = Vec::new();
    while let Some(row) = rows.next().transpose()? {
        if cases::is_header(&row) {
            queries = cases::parse(&row, rows)?;
            break;
        }
        if fractions::is_data(&row) {
            queries = fractions::parse(path, [Ok(row)].into_iter().chain(rows))?;
            break;
        }
        // What is left must be a title.
        if row.width() > 2 && row.number_count() > 0 {
            return Err(row.fault(format!(
                "this row of {} columns is neither 6 integers (three fractions) nor a header \
                 with `kind` and `x0_start` to `z3_end`",
                row.width()
            )));
        }
    }
    if queries.is_empty() {
        return Err(Fault::new(
            "the file holds no query: expected rows of three fractions, \
             or rows under a header with `kind` and `x0_start` to `z3_end`",
        ));
    }
    Ok(queries)
}
