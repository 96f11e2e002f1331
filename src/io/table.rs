//! The rows of a CSV file, however a spreadsheet saved it.

use std::io::Read;

use csv::{ReaderBuilder, StringRecord, Trim};

use super::error::Fault;

/// A row of fractions, the narrowest that a query file has.
const FEWEST_COLUMNS: usize = 6;

/// An empty row that is put after the text. It joins the row above only if a quote is still open.
const CLOSING_ROW: &str = "\n\"\"\n";

pub(super) struct Row {
    pub line: usize,
    pub cells: StringRecord,
}

impl Row {
    /// The number of cells up to the last that is not empty.
    pub fn width(&self) -> usize {
        let trailing = self.cells.iter().rev().take_while(|cell| cell.is_empty());
        self.cells.len() - trailing.count()
    }

    pub fn fault(&self, cause: impl ToString) -> Fault {
        Fault::on_line(self.line, cause)
    }

    /// How many cells read as numbers. In a title or a header none does.
    pub fn number_count(&self) -> usize {
        let is_number = |cell: &&str| cell.parse::<f64>().is_ok();
        self.cells.iter().filter(is_number).count()
    }
}

/// The rows that are not empty, with their cells trimmed.
pub(super) fn rows(text: &str) -> impl Iterator<Item = Result<Row, Fault>> {
    let separator = separator(text);
    let mut reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text.as_bytes().chain(CLOSING_ROW.as_bytes()));
    let mut next_row = move || {
        let mut cells = StringRecord::new();
        if !reader.read_record(&mut cells).map_err(Fault::new)? {
            return Ok(None);
        }
        // The position is that of the blank lines before the record, if there are any.
        let (line, byte) = cells.position().map_or((1, 0), |p| (p.line(), p.byte()));
        let rest = text.as_bytes().iter().skip(byte as usize);
        let blank_lines = rest.take_while(|&&byte| byte == b'\n').count();
        let line = line as usize + blank_lines;
        let row = Row { line, cells };

        let starts_in_text = byte as usize + blank_lines < text.len();
        let is_open = starts_in_text && reader.position().byte() as usize > text.len() + 1;
        // A second stray quote closes the first, and the rows between them become one cell.
        let holds_rows = |cell: &str| {
            cell.contains('\n') && (cell.lines()).any(|l| numbers(l, separator) >= FEWEST_COLUMNS)
        };
        if is_open || row.cells.iter().any(holds_rows) {
            return Err(row.fault("this row opens a quote (\") and does not close it"));
        }
        Ok(Some(row))
    };
    std::iter::from_fn(move || next_row().transpose())
        .filter(|row| !row.as_ref().is_ok_and(|row| row.width() == 0))
}

/// How many numbers the line holds if it is split at `separator`. A decimal comma counts, so that
/// it is later refused as what it is.
fn numbers(line: &str, separator: u8) -> usize {
    let is_number = |cell: &&str| {
        let cell = cell.trim().trim_matches('"').replace(',', ".");
        cell.parse::<f64>().is_ok()
    };
    line.split(char::from(separator)).filter(is_number).count()
}

/// The separator that finds the most numbers at the top of the table. A title may hold any of them.
fn separator(text: &str) -> u8 {
    const LINES_TO_JUDGE_BY: usize = 64;
    let score = |&separator: &u8| {
        let is_wide = |line: &&str| line.split(char::from(separator)).count() >= FEWEST_COLUMNS;
        let lines = text.lines().filter(is_wide);
        let counts = lines.map(|line| numbers(line, separator));
        let total: usize = counts.filter(|&n| n > 0).take(LINES_TO_JUDGE_BY).sum();
        // With no number anywhere, the header alone tells.
        (total, text.lines().any(|line| is_wide(&line)))
    };
    // The last of equals wins.
    b"|;\t,".iter().copied().max_by_key(score).unwrap_or(b',')
}
