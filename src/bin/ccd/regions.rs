//! Pairs of elements, grouped into the places that a person would point at.

use std::cmp::Reverse;
use std::collections::HashMap;

use ccd::mesh::Element;
use serde_json::{Value, json};

use crate::assembly::Assembly;

/// How many regions are listed in text.
const MOST_LISTED: usize = 10;

/// The lowest and the highest coordinate on each axis.
type Bounds = [[f64; 2]; 3];

struct Region {
    pair_count: usize,
    bounds: Bounds,
    files: Option<[String; 2]>,
}

/// The one with the most pairs comes first.
pub struct Regions(Vec<Region>);

impl Regions {
    /// Two pairs are in one region if they are neighbours on both sides: each element of one shares a
    /// vertex with an element of the other. So a region follows one curve of intersection, and two
    /// feet in one large triangle of a floor are two regions.
    pub fn of(frame: &Assembly, pairs: &[[Element; 2]]) -> Self {
        let mut parents = Vec::from_iter(0..pairs.len());
        let mut pair_with_vertices = HashMap::new();
        for (index, pair) in pairs.iter().enumerate() {
            let [first, second] = pair.map(|element| frame.vertices(element));
            for key in first
                .iter()
                .flat_map(|&a| second.iter().map(move |&b| [a.min(b), a.max(b)]))
            {
                let neighbour = *pair_with_vertices.entry(key).or_insert(index);
                let [a, b] = [index, neighbour].map(|pair| root(&mut parents, pair));
                parents[a.max(b)] = a.min(b);
            }
        }

        let mut regions = Vec::new();
        let mut places = HashMap::new();
        for (index, &pair) in pairs.iter().enumerate() {
            let bounds = meeting_place(frame, pair);
            let place = *places.entry(root(&mut parents, index)).or_insert_with(|| {
                let mut parts = pair.map(|element| frame.part_of(element));
                parts.sort_unstable();
                regions.push(Region {
                    pair_count: 0,
                    bounds,
                    files: frame.file_names(parts),
                });
                regions.len() - 1
            });
            regions[place].pair_count += 1;
            regions[place].bounds = union(regions[place].bounds, bounds);
        }
        regions.sort_by_key(|region| Reverse(region.pair_count));
        Self(regions)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The end of a line that has just counted the pairs.
    pub fn summary(&self) -> String {
        self.0.first().map_or(String::new(), |largest| {
            format!(
                "; regions: {}, the largest: {}",
                self.count(),
                largest.text()
            )
        })
    }

    /// An indented line for each of the largest, each after a line break.
    pub fn list(&self) -> String {
        let (listed, rest) = self.0.split_at(self.count().min(MOST_LISTED));
        let mut text = String::from_iter(listed.iter().map(|r| format!("\n  {}", r.text())));
        if !rest.is_empty() {
            let pair_count = pairs(rest.iter().map(|region| region.pair_count).sum());
            text += &format!("\n  and {} more, with {pair_count}", rest.len());
        }
        text
    }

    pub fn json(&self) -> Value {
        let object = |region: &Region| {
            let (centre, size) = (region.centre(), region.size());
            let mut object = json!({ "pairs": region.pair_count, "centre": centre, "size": size });
            if let Some(files) = &region.files {
                object["files"] = json!(files);
            }
            object
        };
        self.0.iter().map(object).collect()
    }
}

impl Region {
    fn centre(&self) -> [f64; 3] {
        self.bounds.map(|[low, high]| low.midpoint(high))
    }

    fn size(&self) -> [f64; 3] {
        self.bounds.map(|[low, high]| high - low)
    }

    fn text(&self) -> String {
        let centre = self.centre().map(|x| rounded(x, 5)).join(", ");
        let size = self.size().map(|x| rounded(x, 3)).join(" x ");
        let files = self
            .files
            .iter()
            .map(|files| within_or_between(files) + " ");
        let files = String::from_iter(files);
        format!(
            "{} {files}at ({centre}), size {size}",
            pairs(self.pair_count)
        )
    }
}

pub fn within_or_between([first, second]: &[String; 2]) -> String {
    match first == second {
        true => format!("within {first}"),
        false => format!("between {first} and {second}"),
    }
}

fn pairs(count: usize) -> String {
    format!("{count} pair{}", if count == 1 { "" } else { "s" })
}

/// The number with so many significant digits.
pub fn rounded(number: f64, digits: usize) -> String {
    let short = format!("{number:.*e}", digits - 1)
        .parse()
        .unwrap_or(number);
    format!("{short:?}").trim_end_matches(".0").to_owned()
}

/// The first pair of a region, in a union-find forest with path halving.
fn root(parents: &mut [usize], mut pair: usize) -> usize {
    while parents[pair] != pair {
        parents[pair] = parents[parents[pair]];
        pair = parents[pair];
    }
    pair
}

/// The overlap of the two elements' boxes, which holds all that they share. On an axis where the
/// boxes are apart, it is the space between them.
fn meeting_place(frame: &Assembly, pair: [Element; 2]) -> Bounds {
    let [first, second] = pair.map(|element| {
        let corners = frame.vertices(element).into_iter();
        let points = corners.map(|vertex| frame.positions[vertex as usize].map(|x| [x, x]));
        points.fold([[f64::INFINITY, f64::NEG_INFINITY]; 3], union)
    });
    [0, 1, 2].map(|axis| {
        let low = first[axis][0].max(second[axis][0]);
        let high = first[axis][1].min(second[axis][1]);
        [low.min(high), low.max(high)]
    })
}

fn union(a: Bounds, b: Bounds) -> Bounds {
    [0, 1, 2].map(|axis| [a[axis][0].min(b[axis][0]), a[axis][1].max(b[axis][1])])
}
