//! The rows of a CSV file, however a spreadsheet saved it.

use csv::{ReaderBuilder, StringRecord, Trim};

use super::error::Fault;

/// A row of fractions, the narrowest that a query file has.
const FEWEST_COLUMNS: usize = 6;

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
    let reader = ReaderBuilder::new()
        .delimiter(delimiter(text))
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text.as_bytes());
    let rows = reader.into_records().map(|record| {
        let cells = record.map_err(Fault::new)?;
        // The position is that of the blank lines before the record, if there are any.
        let (line, byte) = cells.position().map_or((1, 0), |p| (p.line(), p.byte()));
        let rest = text.as_bytes().iter().skip(byte as usize);
        let line = line as usize + rest.take_while(|&&byte| byte == b'\n').count();
        Ok(Row { line, cells })
    });
    rows.filter(|row| !row.as_ref().is_ok_and(|row| row.width() == 0))
}

/// The separator of the first line that is wide enough to belong to the table.
fn delimiter(text: &str) -> u8 {
    let of_line = |line: &str| {
        let is_used = |&separator: &u8| line.split(char::from(separator)).count() >= FEWEST_COLUMNS;
        // The comma comes last, as it may be a decimal mark beside one of the others.
        b"\t;|,".iter().copied().find(is_used)
    };
    text.lines().find_map(of_line).unwrap_or(b',')
}
