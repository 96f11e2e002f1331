//! The last stage: first contact in integer arithmetic, for every finite input.

use alloc::vec;
use alloc::vec::Vec;
use core::cell::OnceCell;

use super::feature::{Feature, StartsWithin};
use super::shape::{MovingPair, Polygon};
use crate::number::vector::{Vector, cross_along};
use crate::number::{Grid, Int, Polynomial, Root, Sign};
use crate::predicates::{Ask, Question, holds_origin};

/// Whether the primitives incidence.
pub(crate) fn touches(moving: MovingPair) -> bool {
    ever_holds_origin(&on_grids(moving, moving.grids()))
}

/// Whether a moving polygon holds the origin at some time.
pub(crate) fn ever_holds_origin(polygon: &Polygon<Polynomial>) -> bool {
    let incidence = Incidence::new(polygon);
    // Resting contact is common, and the ends need no roots.
    incidence.holds_at_end(Int::ZERO)
        || incidence.holds_at_end(Int::ONE)
        || incidence.first_roots().next().is_some()
}

/// The first time at which the distance is at most `gap`, rounded down.
pub(crate) fn first_time(moving: MovingPair, gap: f64) -> Option<f64> {
    if gap > 0.0 {
        return first_time_within(moving, gap);
    }
    let polygon = on_grids(moving, moving.grids());
    let incidence = Incidence::new(&polygon);
    if incidence.holds_at_end(Int::ZERO) {
        return Some(0.0);
    }
    // Rounding down keeps order, so roots of different polynomials are never compared.
    incidence
        .first_roots()
        .map(|mut root| root.round_down())
        .reduce(f64::min)
}

fn on_grids(moving: MovingPair, grids: [Grid; 3]) -> Polygon<Polynomial> {
    moving.polygon(|axis, start, end| {
        let grid = grids[axis];
        Polynomial::line(
            grid.difference(start[0], start[1]),
            &grid.difference(end[0], end[1]),
        )
    })
}

fn first_time_within(moving: MovingPair, gap: f64) -> Option<f64> {
    let start = StartsWithin { moving, gap };
    let grids = start.grids();
    if start.on_integers(grids) {
        return Some(0.0);
    }
    let (polygon, gap) = (on_grids(moving, grids), grids[0].integer(gap));
    let gap = Polynomial::new(vec![gap]);
    let mut first: Option<f64> = None;
    for feature in Feature::with_gap(moving.kind) {
        let value = feature.value(&polygon, &gap);
        let mut roots: Vec<_> = Root::all(&value).into_iter().enumerate().collect();
        let mut stayed_positive = roots.is_empty();
        roots.retain(|(_, root)| first.is_none_or(|time| root.lower_bound() < time));
        if !roots.is_empty() {
            feature.all_conditions(&polygon, |condition| {
                roots.retain_mut(|(_, root)| root.sign_of(&condition) == Sign::Positive);
                !roots.is_empty()
            });
        }
        if let Some((roots_before, root)) = roots.first_mut() {
            stayed_positive = *roots_before == 0;
            let time = root.round_down();
            first = Some(first.map_or(time, |first| first.min(time)));
        }
        // No other feature is closer than the plane that holds it.
        if feature == Feature::Face
            && stayed_positive
            && Root::at(Int::ZERO).sign_of(&value) == Sign::Positive
        {
            break;
        }
    }
    first
}

/// The polynomials of a query with no gap, the areas computed when first needed.
struct Incidence<'a> {
    polygon: &'a Polygon<Polynomial>,
    volume: Polynomial,
    corners: Vec<Vector<Polynomial>>,
    areas: [[OnceCell<Polynomial>; 3]; 4],
}

impl<'a> Incidence<'a> {
    fn new(polygon: &'a Polygon<Polynomial>) -> Self {
        Self {
            polygon,
            volume: if polygon.kind.has_interior() {
                polygon.volume()
            } else {
                Polynomial::new(Vec::new())
            },
            corners: (0..polygon.kind.corner_count())
                .map(|index| polygon.corner(index))
                .collect(),
            areas: Default::default(),
        }
    }

    fn area(&self, corner: usize, axis: usize) -> &Polynomial {
        let next = &self.corners[(corner + 1) % self.corners.len()];
        self.areas[corner][axis].get_or_init(|| cross_along(&self.corners[corner], next, axis))
    }

    fn holds_at_end(&self, time: Int) -> bool {
        let mut time = Root::at(time);
        time.sign_of(&self.volume) == Sign::Zero && self.holds_at(&mut time)
    }

    /// For a time at which the volume is zero.
    fn holds_at(&self, time: &mut Root) -> bool {
        holds_origin(self.corners.len(), |ask| {
            time.sign_of(match ask {
                Ask::Area { corner, axis } => self.area(corner, axis),
                Ask::Coordinate { corner, axis } => &self.corners[corner][axis],
            })
        })
    }

    /// Polynomials, none zero at all times, of which a first contact after t = 0 is a root.
    ///
    /// While the volume is zero the origin can enter only through a side, where that side's area
    /// is zero. Through a side that is always in line with it, it can enter only at a corner.
    fn candidates(&self) -> Vec<&Polynomial> {
        if !self.volume.is_zero() {
            return vec![&self.volume];
        }
        let count = self.corners.len();
        let mut candidates = Vec::new();
        for side in 0..self.polygon.kind.side_count().max(1) {
            match (0..3)
                .map(|axis| self.area(side, axis))
                .find(|area| !area.is_zero())
            {
                Some(area) => candidates.push(area),
                None => {
                    let ends = [side, (side + 1) % count].map(|corner| &self.corners[corner]);
                    candidates.extend(
                        ends.iter()
                            .filter_map(|end| end.iter().find(|x| !x.is_zero())),
                    );
                }
            }
        }
        candidates
    }

    /// For each candidate, its first root that is a contact.
    fn first_roots(&self) -> impl Iterator<Item = Root> {
        self.candidates().into_iter().filter_map(|candidate| {
            let mut roots = Root::all(candidate).into_iter();
            roots.find_map(|mut root| self.holds_at(&mut root).then_some(root))
        })
    }
}
