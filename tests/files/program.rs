//! The `ccd` program on small files.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::query_files::{FALL, cases, fractions};
use crate::support::{Scratch, assert_holds};

const START: &str = "examples/data/start.obj";
const END: &str = "examples/data/end.obj";
const CLEAN: &str = "examples/data/clean.ply";

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ccd"));
    command.args(arguments);
    command
}

/// Standard output and standard error of a run that must end with `status`.
#[track_caller]
pub fn ccd(arguments: &[&str], status: i32) -> (String, String) {
    let output = command(arguments).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{out}{err}");
    (out, err)
}

#[track_caller]
pub fn sweep_json(arguments: &[&str], status: i32) -> Value {
    let (out, _) = ccd(&[&["sweep", "--json"], arguments].concat(), status);
    serde_json::from_str(&out).unwrap()
}

#[test]
fn the_shipped_queries_all_get_their_answers() {
    let (out, _) = ccd(&["queries", "tests/data"], 0);
    assert_holds(&out, "queries: 6700");
    assert_holds(&out, "0 misses, 0 false alarms");
    // The 1,800 between rigid bodies have times, and no parity.
    assert_holds(&out, "4900 checked, 0 wrong");
    assert_holds(&out, "6700 checked, 0 wrong");
}

#[test]
fn a_bad_rigid_query_is_located() {
    let (scratch, text) = (
        Scratch::new(),
        fs::read_to_string("tests/data/rigid.csv").unwrap(),
    );
    let [header, row] = [0, 1].map(|line| text.lines().nth(line).unwrap());
    let mut cells = Vec::from_iter(row.split(','));
    cells[46..].fill("0");
    for (content, cause) in [
        (
            format!("{header}\n{}", cells.join(",")),
            "body b: the largest component of the quaternion is 0.0",
        ),
        (
            format!("{}\n{row}", header.replace("b_q1_w", "w")),
            "no column named `b_q1_w`",
        ),
    ] {
        assert_holds(
            &ccd(&["queries", &scratch.write("rigid.csv", content)], 2).1,
            cause,
        );
    }
}

#[test]
fn each_kind_of_wrong_answer_is_counted_and_located() {
    let scratch = Scratch::new();
    let short_fall = FALL.replace("-3", "0.5");
    let rows = [
        format!("a,vf,0,1,0.25000000000000006,{FALL}"),
        format!("a,vf,0,0,0.25,{FALL}"),
        format!("a,vf,0,0,0.5,{short_fall}"),
    ];
    scratch.write("a.csv", cases(&rows.each_ref().map(String::as_str)));
    scratch.write("vertex-face/b.CSV", fractions(",0").repeat(2));
    let (out, _) = ccd(&["queries", &scratch.path("")], 1);
    for part in [
        "a.csv:2: toi is 0.25, but the file says 0.25000000000000006",
        "a.csv:3: parity is 1, but the file says 0",
        "a.csv:4: miss",
        "b.CSV:9: false alarm",
        "files: 2, queries: 5, touching: 4",
        "5 checked, 1 misses, 2 false alarms",
        "3 checked, 1 wrong",
        "3 checked, 2 wrong",
    ] {
        assert_holds(&out, part);
    }
}

#[test]
fn answers_are_written_and_not_read_back_as_queries() {
    let scratch = Scratch::new();
    let input = scratch.write("a.csv", cases(&[&format!("\"a,b\",vf,0.5,1,0.125,{FALL}")]));
    let answers = scratch.path("answers.csv");
    for _ in 0..2 {
        ccd(&["queries", &scratch.path(""), "--answers", &answers], 0);
        let expected = format!(
            "file,line,family,kind,gap,touch,parity,toi\n{input},2,\"a,b\",vf,0.5,1,1,0.125\n"
        );
        assert_eq!(fs::read_to_string(&answers).unwrap(), expected);
    }
}

#[test]
fn queries_without_answers_are_not_reported_as_right() {
    let scratch = Scratch::new();
    let (out, _) = ccd(&["queries", &scratch.write("vf.csv", fractions(""))], 0);
    assert_eq!(out.matches("no answers to check").count(), 3);
}

#[test]
fn sweep_finds_the_spike_going_through_the_sheet() {
    let scratch = Scratch::new();
    let impacts = scratch.path("impacts.csv");
    let all = sweep_json(&[START, END, "--impacts", &impacts], 1);
    assert_eq!(
        (&all["first"], &all["vertex_face"]),
        (&json!(0.25), &json!(2))
    );
    assert_eq!(
        all["first_pair"],
        json!({ "kind": "vf", "vertices": [9, 4, 5, 8] })
    );
    assert!(all["seconds"].as_f64().unwrap() > 0.0);

    let written = fs::read_to_string(&impacts).unwrap();
    assert!(written.starts_with("kind,v0,v1,v2,v3,toi\n"));
    assert_holds(&written, "\nvf,9,4,5,8,0.25\n");
    assert_eq!(all["edge_edge"], written.matches("\nee,").count());
    assert_holds(ccd(&["sweep", START, END], 1).0, "first impact: t = 0.25");
}

#[test]
fn sweep_with_a_gap_stops_earlier_and_first_gives_no_counts() {
    let first = sweep_json(&[START, END, "--first", "--gap", "0.125"], 1);
    assert_eq!(first["first"], 0.125);
    assert_eq!(first.get("vertex_face"), None);
}

#[test]
fn a_clear_step_has_no_first_impact() {
    let summary = sweep_json(&[CLEAN, CLEAN, "--threads", "1"], 0);
    assert_eq!(summary.get("first"), Some(&Value::Null));
    assert_eq!(
        (&summary["vertex_face"], &summary["edge_edge"]),
        (&json!(0), &json!(0))
    );

    let scratch = Scratch::new();
    let empty = scratch.write("empty.obj", "# no vertices\n");
    assert_holds(ccd(&["sweep", &empty, &empty], 0).0, "the step is clear");
}

#[test]
fn rods_that_cross_and_come_back_touch_with_even_parity() {
    // The volume is a multiple of (4t - 1)(4t - 3), and the rods meet at both roots.
    let scratch = Scratch::new();
    let rods = |points: &str| format!("v {}\nl 1 2\nl 3 4\n", points.replace(", ", "\nv "));
    let start = scratch.write("start.obj", rods("-8 0 8, 8 0 -8, -3 -1 0, -3 1 0"));
    let end = scratch.write("end.obj", rods("-8 0 -24, 8 0 24, 1 -1 0, 1 1 0"));
    assert_eq!(sweep_json(&[&start, &end], 1)["first"], 0.25);
    assert_eq!(sweep_json(&[&start, &end, "--parity"], 0)["edge_edge"], 0);
}

#[test]
fn frames_of_different_topology_are_refused() {
    let scratch = Scratch::new();
    let end = fs::read_to_string(END).unwrap();
    for (text, cause) in [
        (format!("{end}v 0 0 9"), "13 and 14 vertices"),
        (format!("{end}f 1 2 13"), "12 and 13 triangles"),
        (format!("{end}l 1 13"), "0 and 1 edges"),
    ] {
        let (_, err) = ccd(&["sweep", START, &scratch.write("end.obj", text)], 2);
        assert_holds(&err, "differ in topology");
        assert_holds(&err, cause);
    }
}

#[test]
fn check_lists_intersections_only_where_there_are_some() {
    assert_holds(ccd(&["check", CLEAN], 0).0, "self-intersections: 0 ");
    assert_holds(ccd(&["check", START], 0).0, "self-intersections: 0 ");
    let (out, _) = ccd(&["check", END], 1);
    assert_holds(&out, "triangle 6 [4, 5, 8] meets triangle 8 [9, 11, 10]");
    assert_holds(
        &out,
        &format!("self-intersections: {} ", out.lines().count() - 1),
    );
}

#[test]
fn bad_arguments_and_files_end_with_status_2_and_a_cause() {
    let scratch = Scratch::new();
    let bad_row = scratch.write("vf.csv", "1,3,0,1,0,1\n");
    let no_folder = scratch.path("missing/impacts.csv");
    let cases: [(&[&str], &str); 9] = [
        (&["queries", &bad_row], "vf.csv:1: the fraction"),
        (&["queries", "src"], "holds no .csv file"),
        (&["queries", "missing.csv"], "missing.csv: "),
        (&["check", "missing.ply"], "missing.ply: "),
        (&["sweep", START, END, "--gap", "-1e-3"], "gap is -0.001"),
        (&["sweep", START, END, "--gap", "nan"], "gap is NaN"),
        (&["sweep", START, END, "--gap", "1", "--parity"], "gap"),
        (&["sweep", START, END, "--threads", "0"], "--threads"),
        (
            &["sweep", START, END, "--impacts", &no_folder],
            "impacts.csv: ",
        ),
    ];
    for (arguments, cause) in cases {
        let (out, err) = ccd(arguments, 2);
        assert_eq!(out, "");
        assert_holds(err, cause);
    }
}

#[test]
fn an_output_never_replaces_an_input_or_a_foreign_file() {
    let scratch = Scratch::new();
    let queries = scratch.write("vf.csv", fractions(",1"));
    let start = scratch.write("start.obj", fs::read(START).unwrap());
    let reference = scratch.write("impacts.csv", "kind,v0,v1,v2,v3,parity,toi\n");
    let runs: [&[&str]; 3] = [
        &["queries", &queries, "--answers", &queries],
        &["sweep", &start, END, "--impacts", &start],
        &["sweep", &start, END, "--impacts", &reference],
    ];
    for arguments in runs {
        let content = || fs::read(arguments.last().unwrap()).unwrap();
        let before = content();
        assert_holds(ccd(arguments, 2).1, "will not overwrite");
        assert_eq!(content(), before);
    }
}

#[test]
fn replacing_an_earlier_output_is_announced() {
    let scratch = Scratch::new();
    let impacts = scratch.path("impacts.csv");
    assert_eq!(ccd(&["sweep", START, END, "--impacts", &impacts], 1).1, "");
    let (_, err) = ccd(&["sweep", START, START, "--impacts", &impacts], 0);
    assert_holds(err, "replaced the earlier");
    assert_eq!(fs::read_to_string(&impacts).unwrap().lines().count(), 1);
}

#[test]
fn a_closed_pipe_leaves_the_status_as_it_is() {
    for (arguments, status) in [
        (["check", END], 1),
        (["check", CLEAN], 0),
        (["check", "a"], 2),
    ] {
        let closed = || Stdio::from(std::io::pipe().unwrap().1);
        let outcome = command(&arguments)
            .stdout(closed())
            .stderr(closed())
            .status();
        assert_eq!(outcome.unwrap().code(), Some(status));
    }
}
