//! Follows the curves along which surfaces cross, and finds the way in which each curve shrinks.
//!
//! A curve divides each of its two surfaces into a right side and a wrong one (Baraff, Witkin and Kass 2003). When
//! a surface moves along its normal, the curve travels over the *other* surface. So each surface is to move towards
//! the other's wrong side, and that side shrinks until the curve is gone. The evidence for it is, in this order:
//!
//! 1. The caller knows the outside of one surface, as of a solid or an inner layer.
//! 2. The curve cuts off a part with no pins, or else a smaller part. This tells the foot from the hip.
//! 3. The curve bends round the wrong side, so that it gets shorter (Volino and Magnenat-Thalmann 2006).
//! 4. The two surfaces part, and do not move side by side.

use std::collections::{HashMap, HashSet};

use crate::array::Each;
use crate::body::{Bodies, Element};
use crate::query::ElementPair;
use crate::response::Vector;

/// The way out of one intersection.
#[derive(Clone, Copy)]
pub(crate) struct Escape {
    pub bodies: [u32; 2],
    /// The vertices of each element, the last repeated if there are fewer than three.
    pub corners: [[u32; 3]; 2],
    /// A unit vector, along which the first element is to move relative to the second.
    pub direction: Vector,
}

/// What the caller knows.
#[derive(Clone, Copy)]
pub(crate) struct Hints<'a> {
    /// For two elements, each with its body: the multiple of its normal along which each is to move, or 0.
    pub sides: &'a dyn Fn([Name; 2]) -> [f64; 2],
    /// For a body and one of its vertices.
    pub is_pinned: &'a dyn Fn(u32, u32) -> bool,
}

type Name = (u32, Element);

/// One of two elements that intersect.
#[derive(Clone, Copy)]
struct Facet {
    body: u32,
    element: Element,
    corners: [u32; 3],
    points: [Vector; 3],
    /// −1 if it is wound against the first facet on its side of the curve, and otherwise 1.
    winding: f64,
    /// A unit vector, turned by `winding`. It is zero for anything that has no area.
    normal: Vector,
}

impl Facet {
    fn new(bodies: &Bodies, (body, element): (u32, Element), winding: f64) -> Self {
        let corners = bodies[body].shape().topology.corners(element);
        let points @ [a, b, c] = corners.each(|vertex| Vector::from(bodies[body].start(vertex)));
        let normal = unit(unit(b - a).cross(&unit(c - a))) * winding;
        Self {
            body,
            element,
            corners,
            points,
            winding,
            normal,
        }
    }

    fn name(&self) -> (u32, Element) {
        (self.body, self.element)
    }

    /// The triangles that share an edge with it, each with its winding.
    fn beside(&self, bodies: &Bodies) -> impl Iterator<Item = ((u32, Element), f64)> {
        let topology = &bodies[self.body].shape().topology;
        let own = match self.element {
            Element::Triangle(index) => Some(index),
            _ => None,
        };
        let others = own
            .into_iter()
            .flat_map(|index| topology.triangles_beside(index));
        others.map(|(index, sign)| ((self.body, Element::Triangle(index)), sign * self.winding))
    }

    /// Where its edges pass through the plane of another facet.
    fn piercings(&self, other: &Self) -> impl Iterator<Item = Piercing> {
        let heights = self
            .points
            .each(|point| other.normal.dot(&(point - other.points[0])));
        [[0, 1], [1, 2], [2, 0]]
            .into_iter()
            .filter_map(move |[a, b]| {
                let [below, above] = if heights[a] < heights[b] {
                    [a, b]
                } else {
                    [b, a]
                };
                let share = heights[below] / (heights[below] - heights[above]);
                (heights[below] < 0.0 && heights[above] >= 0.0).then(|| Piercing {
                    ends: [self.corners[below], self.corners[above]],
                    point: self.points[below].lerp(&self.points[above], share),
                })
            })
    }

    /// Whether a point of its plane is in it.
    fn contains(&self, point: Vector) -> bool {
        let [a, b, c] = self.points.each(|corner| unit(corner - point));
        let turns = [a.cross(&b), b.cross(&c), c.cross(&a)];
        turns
            .iter()
            .all(|turn| turn.dot(&self.normal) * self.winding >= -1e-9)
    }
}

/// Where an edge passes through a facet.
#[derive(Clone, Copy)]
struct Piercing {
    /// The end behind the facet, and the one in front.
    ends: [u32; 2],
    point: Vector,
}

/// A piece of a curve.
struct Segment {
    facets: [Facet; 2],
    /// Those of each facet's edges through the other facet.
    piercings: [Vec<Piercing>; 2],
}

impl Segment {
    fn new(facets: [Facet; 2]) -> Self {
        let piercings = [0, 1].each(|side| {
            let other = &facets[1 - side];
            facets[side]
                .piercings(other)
                .filter(|own| other.contains(own.point))
                .collect()
        });
        Self { facets, piercings }
    }

    /// Its middle, and the vector from one end to the other.
    fn line(&self) -> (Vector, Vector) {
        let mut points = self
            .piercings
            .iter()
            .flatten()
            .map(|piercing| piercing.point);
        let first = points.next().unwrap_or(self.facets[0].points[0]);
        let last = points.next_back().unwrap_or(first);
        (first.lerp(&last, 0.5), last - first)
    }
}

pub(crate) fn unit(vector: Vector) -> Vector {
    (vector / vector.amax())
        .try_normalize(0.0)
        .filter(|unit| unit.x.is_finite())
        .unwrap_or_default()
}

/// The way out of each intersection, curve by curve.
pub(crate) fn escapes(bodies: &Bodies, intersections: &[ElementPair], hints: Hints) -> Vec<Escape> {
    let names = |pair: &ElementPair| [0, 1].each(|side| (pair.bodies[side], pair.elements[side]));
    let mut waiting = HashSet::<_>::from_iter(intersections.iter().map(names));
    let mut escapes = Vec::with_capacity(intersections.len());
    for first in intersections.iter().map(names) {
        if !waiting.remove(&first) {
            continue;
        }
        let mut segments = vec![Segment::new(
            first.each(|name| Facet::new(bodies, name, 1.0)),
        )];
        let mut visited = 0;
        while let Some(&Segment { facets, .. }) = segments.get(visited) {
            visited += 1;
            for side in 0..2 {
                for (name, winding) in facets[side].beside(bodies) {
                    let other = facets[1 - side].name();
                    if waiting.remove(&[name.min(other), name.max(other)]) {
                        let mut next = facets;
                        next[side] = Facet::new(bodies, name, winding);
                        segments.push(Segment::new(next));
                    }
                }
            }
        }
        let signs = Curve {
            bodies,
            segments: &segments,
            hints,
        }
        .signs();
        escapes.extend(segments.iter().map(|Segment { facets: [a, b], .. }| {
            let mut direction = unit(a.normal * signs[0] - b.normal * signs[1]);
            if a.normal == Vector::zeros() || b.normal == Vector::zeros() {
                // A rod through the very middle of a ball has to start sliding off to some side.
                direction = unit(direction * 4.0 + Vector::new(0.36, 0.48, 0.8) * direction.norm());
            }
            let across = || {
                let [a, b] = [a, b].each(|facet| unit(facet.points[1] - facet.points[0]));
                let slant = Vector::new(0.36, 0.48, 0.8);
                let tries = [
                    a.cross(&b),
                    a.cross(&slant),
                    b.cross(&slant),
                    slant,
                    Vector::x(),
                ];
                tries
                    .into_iter()
                    .map(unit)
                    .find(|own| *own != Vector::zeros())
                    .unwrap_or(slant)
            };
            Escape {
                bodies: [a.body, b.body],
                corners: [a.corners, b.corners],
                direction: if direction == Vector::zeros() {
                    across()
                } else {
                    direction
                },
            }
        }));
    }
    escapes
}

struct Curve<'a> {
    bodies: &'a Bodies,
    segments: &'a [Segment],
    hints: Hints<'a>,
}

impl Curve<'_> {
    /// The multiple of its normal along which each side is to move.
    fn signs(&self) -> [f64; 2] {
        let (mut votes, mut alignment) = ([0.0; 2], 0.0);
        for Segment { facets, .. } in self.segments {
            let sides = (self.hints.sides)(facets.each_ref().each(Facet::name));
            (0..2).for_each(|side| votes[side] += sides[side] * facets[side].winding);
            alignment += facets[0].normal.dot(&facets[1].normal) / self.segments.len() as f64;
        }
        let parting = |other: f64| -other * alignment.signum();
        // Surfaces that are nearly parallel have to part, so the stronger evidence decides for both.
        let is_shallow = alignment.abs() > 0.5;
        let mut evidence = votes.each(|vote| {
            if vote == 0.0 {
                0.0
            } else {
                8.0 * vote.signum()
            }
        });
        for side in 0..2 {
            if votes[side] == 0.0 && !(is_shallow && votes[1 - side] != 0.0) {
                evidence[side] = self.lesser_side(1 - side) + self.bend(side);
            }
        }
        if is_shallow || evidence.iter().any(|own| own.abs() < 0.5) {
            let first = evidence[0] + parting(evidence[1]);
            evidence = if first.abs() > 0.3 {
                [first, parting(first)]
            } else {
                [parting(-1.0), -1.0]
            };
        }
        evidence.each(f64::signum)
    }

    /// From 1 if the curve, as a line on the other surface, bends round what is in front of this side, to −1 if it
    /// bends round what is behind.
    fn bend(&self, side: usize) -> f64 {
        let lines = Vec::from_iter(self.segments.iter().map(Segment::line));
        let length: f64 = lines.iter().map(|(_, along)| along.norm()).sum();
        let centre: Vector = lines
            .iter()
            .map(|(middle, along)| middle * (along.norm() / length))
            .sum();
        let (mut inwards, mut most) = (0.0, 0.01 * length);
        for (Segment { facets, .. }, (middle, along)) in self.segments.iter().zip(lines) {
            let [own, other] = [facets[side].normal, facets[1 - side].normal];
            let forwards = unit(own - other * own.dot(&other));
            inwards += forwards.dot(&(centre - middle)) * (along.norm() / length);
            most += along.cross(&(centre - middle)).norm() / length;
        }
        if length > 0.0 { inwards / most } else { 0.0 }
    }

    /// Positive if the wrong part of this side's surface is in front of the other surface, and negative if it is
    /// behind. Two floods start from the curve and take turns, so the cost is that of the smaller part.
    fn lesser_side(&self, side: usize) -> f64 {
        let body = self.segments[0].facets[side].body;
        let adjacent = self.bodies[body].shape().topology.adjacent();
        let (mut part_of, mut parts, mut cut) =
            (HashMap::new(), [Vec::new(), Vec::new()], HashSet::new());
        for piercing in self
            .segments
            .iter()
            .flat_map(|segment| &segment.piercings[side])
        {
            let [a, b] = piercing.ends;
            cut.extend([[a, b], [b, a]]);
            for (part, vertex) in piercing.ends.into_iter().enumerate() {
                part_of.entry(vertex).or_insert_with(|| {
                    parts[part].push(vertex);
                    part
                });
            }
        }
        let (patience, mut have_met) = (32 * part_of.len(), false);
        for turn in 0.. {
            let is_done = parts.each_ref().each(|part| turn >= part.len());
            if is_done[0] != is_done[1] {
                let smaller = &parts[usize::from(is_done[1])];
                let pins = smaller
                    .iter()
                    .filter(|&&vertex| (self.hints.is_pinned)(body, vertex))
                    .count();
                // The part of a cloth that it hangs from is right, however small. All of an obstacle is pinned.
                let weight = match (have_met, 0 < pins && pins < smaller.len()) {
                    (true, _) => 0.6,
                    (false, true) => -4.0,
                    (false, false) => 2.0,
                };
                return if is_done[1] { weight } else { -weight };
            }
            // A curve that ends within the surface does not divide it.
            if is_done[0] || (have_met && turn > patience) {
                break;
            }
            for (part, vertices) in parts.iter_mut().enumerate() {
                let vertex = vertices[turn];
                for &next in adjacent.get(vertex) {
                    let found = *part_of.entry(next).or_insert_with(|| {
                        vertices.push(next);
                        part
                    });
                    have_met |= found != part && !cut.contains(&[vertex, next]);
                }
            }
        }
        0.0
    }
}
