//! Intersections, grouped into regions.

use serde_json::json;

use crate::cleaning::check_json;
use crate::program::ccd;
use crate::support::{Scratch, assert_holds, obj};

/// One large triangle of a floor, crossed by single triangles and by one quad.
fn fins(triangle_count: u32) -> String {
    let floor = [[-99., -99., 0.], [99., -99., 0.], [0., 99., 0.]];
    let mut text = obj(&floor, "f 1 2 3");
    for y in (0..triangle_count).map(f64::from) {
        text += &obj(&[[0., y, -1.], [1., y, 1.], [0., y, 1.]], "f -1 -2 -3");
    }
    let quad = [[4., 2., -1.], [8., 3., -1.], [8., 3., 1.], [4., 2., 1.]];
    text + &obj(&quad, "f -1 -2 -3 -4")
}

#[test]
fn each_curve_of_intersection_is_a_region_with_its_place_and_size() {
    let scratch = Scratch::new();
    let regions = json!([
        { "pairs": 2, "centre": [6.0, 2.5, 0.0], "size": [4.0, 1.0, 0.0] },
        { "pairs": 1, "centre": [0.5, 0.0, 0.0], "size": [1.0, 0.0, 0.0] },
    ]);
    assert_eq!(
        check_json(&[&scratch.write("a.obj", fins(1))], 1)["regions"],
        regions
    );
}

#[test]
fn the_largest_regions_are_printed_and_the_rest_counted() {
    let scratch = Scratch::new();
    let (out, err) = ccd(&["check", &scratch.write("a.obj", fins(12))], 1);
    let largest = "2 pairs at (6, 2.5, 0), size 4 x 1 x 0\n";
    assert_holds(&out, &format!("regions: 13, the largest: {largest}"));
    assert_eq!(out.lines().count(), 14 + 1);
    assert_holds(
        &err,
        &format!("largest first:\n  {largest}  1 pair at (0.5, 0, 0)"),
    );
    assert_holds(&err, "and 3 more, with 3 pairs");
}
