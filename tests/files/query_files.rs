use ccd::Kind;
use ccd::io::{Error, QueryRecord, read_queries};
use num_bigint::BigInt;
use num_rational::BigRational;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{Scratch, assert_holds, utf16_with_bom};

/// A vertex falls through a resting triangle at t = 0.25.
pub const FALL: &str = "1,1,1,0,0,0,4,0,0,0,4,0,1,1,-3,0,0,0,4,0,0,0,4,0";

pub fn cases(rows: &[&str]) -> String {
    let generated = include_str!("../data/generated.csv");
    let header = generated.lines().next().unwrap();
    format!("{header}\n{}\n", rows.join("\n"))
}

/// [`FALL`] as fractions, each row with the given ending.
pub fn fractions(ending: &str) -> String {
    let numbers: Vec<_> = FALL.split(',').collect();
    let row = |point: &[&str]| format!("{},1{ending}\n", point.join(",1,"));
    numbers.chunks(3).map(row).collect()
}

fn read(name: &str, content: impl AsRef<[u8]>) -> Result<Vec<QueryRecord>, Error> {
    read_queries(Scratch::new().write(name, content))
}

fn read_fraction(numerator: &BigInt, denominator: &BigInt) -> Result<f64, Error> {
    let text = format!("0,1,0,1,{numerator},{denominator}\n").repeat(8);
    Ok(read("vf.csv", text)?[0].end[3][2])
}

#[test]
fn a_case_holds_its_points_and_answers() {
    let rows = [
        format!("a,vf,0,1,0.25,{FALL}"),
        format!("b,ee,0.5,,,{FALL}"),
    ];
    let queries = read("a.csv", cases(&[&rows[0], "", &rows[1]])).unwrap();
    let [a, b] = &queries[..] else { panic!() };
    assert_eq!(
        (a.kind, a.family.as_str(), a.line),
        (Kind::VertexFace, "a", 2)
    );
    assert_eq!((a.start[2], a.end[0]), ([4.0, 0.0, 0.0], [1.0, 1.0, -3.0]));
    assert_eq!((a.touch, a.parity), (Some(true), Some(true)));
    assert_eq!(a.toi, Some(Some(0.25)));
    assert_eq!((b.kind, b.gap, b.line), (Kind::EdgeEdge, 0.5, 4));
    assert_eq!((b.touch, b.parity, b.toi), (None, None, Some(None)));
}

#[test]
fn columns_are_found_by_name_and_answers_are_optional() {
    let header = cases(&[]).replace("family,kind,gap,parity,toi", "note");
    let text = format!("{},Kind\nhello,{FALL},VF\n", header.trim());
    let query = &read("a.csv", text).unwrap()[0];
    assert_eq!((query.kind, query.end[0][2]), (Kind::VertexFace, -3.0));
    assert_eq!((query.gap, query.touch, query.toi), (0.0, None, None));
}

#[test]
fn spreadsheet_habits_do_not_change_a_query() {
    for text in [cases(&[&format!("a,vf,0,1,0.25,{FALL}")]), fractions(",1")] {
        let quoted = |line: &str| format!("\"{}\"\n", line.replace(',', "\",\""));
        let expected = read("vf.csv", &text).unwrap().remove(0);
        for bytes in [
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            text.replace(',', ";").into_bytes(),
            text.replace(',', " , ").into_bytes(),
            text.replace('\n', ",,\n,,,\n\n").into_bytes(),
            text.lines().map(quoted).collect::<String>().into_bytes(),
            format!("Queries, second run\n\n{text}").into_bytes(),
            utf16_with_bom(&text.replace(',', "\t")),
        ] {
            let mut queries = read("vf.csv", bytes).unwrap();
            queries[0].line = expected.line;
            queries[0].family.clone_from(&expected.family);
            assert_eq!(queries, std::slice::from_ref(&expected));
        }
    }
}

#[test]
fn a_bad_case_is_named_with_its_line_and_column() {
    for (start, cause) in [
        ("a,vx,0,1,0.25", "kind: \"vx\" is not vf, ee, ve or vv"),
        ("a,vf,-1,1,0.25", "gap: \"-1\" is negative"),
        ("a,vf,inf,1,0.25", "gap: \"inf\" is not a finite f64"),
        ("a,vf,0,2,0.25", "parity: \"2\" is not 0, 1"),
        ("a,vf,0,1,1.5", "toi: \"1.5\" is not between 0 and 1"),
        ("a,vf,0,1,\"0,25\"", "write a decimal point"),
        ("a,vf,0,1", "28 columns, but the header has 29"),
        ("a,vf,0,1,0,25", "30 columns, but the header has 29"),
        ("a,ve,0,1,0.25", "a `ve` query must repeat point 2"),
    ] {
        let error = read("a.csv", cases(&[&format!("{start},{FALL}")])).unwrap_err();
        assert_holds(&error, "a.csv:2: ");
        assert_holds(&error, cause);
    }
}

#[test]
fn a_bad_header_or_no_query_is_an_error() {
    for (text, cause) in [
        (cases(&[]), "holds no query"),
        ("hello\n".to_owned(), "holds no query"),
        (
            cases(&[]).replace("y2_end", "y"),
            "no column named `y2_end`",
        ),
        (cases(&[]).replace("gap", "toi"), "two columns named `toi`"),
        (
            format!("a,vf,0,1,0.25,{FALL}"),
            ":1: this row of 29 columns",
        ),
    ] {
        assert_holds(read("a.csv", text).unwrap_err(), cause);
    }
}

#[test]
fn the_path_gives_the_kind_of_fractions() {
    for (name, kind) in [
        ("spikes/vertex-face/data_0_0.csv", Kind::VertexFace),
        ("spikes/edge-edge/data_0_0.csv", Kind::EdgeEdge),
        ("edge-edge/spikes/227vf.csv", Kind::VertexFace),
        ("spikes/227ee.csv", Kind::EdgeEdge),
    ] {
        let query = &read(name, fractions(",1")).unwrap()[0];
        assert_eq!((query.kind, query.family.as_str()), (kind, "spikes"));
        assert_eq!((query.touch, query.end[0]), (Some(true), [1.0, 1.0, -3.0]));
    }
    let error = read("three.csv", fractions("")).unwrap_err();
    assert_holds(error, "the path does not give the kind");
}

#[test]
fn answers_come_from_the_json_beside_the_file() {
    let scratch = Scratch::new();
    let path = scratch.write("1vf.csv", fractions("").repeat(2));
    let answers = || read_queries(&path).map(|q| q.iter().map(|q| q.touch).collect::<Vec<_>>());
    assert_eq!(answers().unwrap(), [None, None]);
    scratch.write("1vf_mma_bool.json", "[true, false]");
    assert_eq!(answers().unwrap(), [Some(true), Some(false)]);

    scratch.write("1vf.csv", fractions(",1").repeat(2));
    assert_holds(
        answers().unwrap_err(),
        "another answer to its query on line 9",
    );
    scratch.write("1vf_mma_bool.json", "[true]");
    assert_holds(answers().unwrap_err(), "json: there are 1 answers for 2");
    scratch.write("1vf_mma_bool.json", "[true, ");
    assert_holds(answers().unwrap_err(), "expected a list of true and false");
}

#[test]
fn a_bad_row_of_fractions_is_named_with_its_line() {
    let long = format!("{},1,0,1,0,1,1", "9".repeat(5000));
    for (row, cause) in [
        ("1,3,0,1,0,1,1", "\"1\" / \"3\" is not exactly an f64"),
        ("9007199254740993,1,0,1,0,1,1", "not exactly an f64"),
        ("1,0,0,1,0,1,1", "zero denominator"),
        ("6.0048E+15,1,0,1,0,1,1", "not an integer written out"),
        ("1,1,0,1,0", "has 5 columns"),
        ("1,1,0,1,0,1,2", "column 7: \"2\""),
        ("1,1,0,1,0,1,1", "this query has 1 of its 8 rows"),
        (&long, "over 1000 digits"),
    ] {
        let error = read("vf.csv", fractions(",1") + row).unwrap_err();
        assert_holds(&error, "vf.csv:9: ");
        assert_holds(&error, cause);
    }
    let mixed = fractions(",1").replace("-3,1,1", "-3,1,0");
    assert_holds(
        read("vf.csv", mixed).unwrap_err(),
        ":5: the answer in column 7 differs",
    );
}

#[test]
fn a_bad_cell_in_the_first_row_is_not_taken_for_a_title() {
    for cell in ["n/a", ""] {
        let error = read("vf.csv", fractions("").replacen('1', cell, 1)).unwrap_err();
        assert_holds(error, &format!("vf.csv:1: {cell:?} is not an integer"));
    }
}

#[test]
fn integers_may_end_in_a_zero_fraction() {
    let text = fractions(",1").replace(',', ".00,").replace('\n', ".0\n");
    let query = &read("vf.csv", text).unwrap()[0];
    assert_eq!((query.end[0], query.touch), ([1.0, 1.0, -3.0], Some(true)));
}

#[test]
fn fractions_beyond_the_range_of_f64_are_errors() {
    let one = BigInt::from(1);
    assert_eq!(read_fraction(&one, &(&one << 1074)).unwrap(), 5e-324);
    assert!(read_fraction(&one, &(&one << 1075)).is_err());
    assert!(read_fraction(&(&one << 1024), &one).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_f64_is_read_from_its_unreduced_fraction(value: f64, factor in -9..9_i32) {
        let exact = BigRational::from_float(value).unwrap();
        let factor = 2 * factor + 1;
        let read = read_fraction(&(exact.numer() * factor), &(exact.denom() * factor));
        prop_assert_eq!(read.unwrap(), value);
    }
}
