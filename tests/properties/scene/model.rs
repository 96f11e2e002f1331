//! A scene beside a plain record of what it should hold.

use super::pair::Pair;
use super::rules::Rules;
use super::spec::{Frame, Place, Real, Role, Spec, any_groups};
use crate::generate::pick;
use crate::mesh::step::sorted;
use crate::runner::{Census, Random};
use ccd::scene::{BodyHandle, Impact, Scene};
use rand::{Rng, seq::IteratorRandom};

#[derive(Clone, Debug)]
pub struct Model<T> {
    pub scene: Scene<T>,
    /// Each body is at the index of its handle.
    pub specs: Vec<Option<Spec>>,
    pub place: Place,
    has_filter: bool,
}

pub fn hit(impact: &Impact) -> (Pair, f64) {
    (impact.pair().into(), impact.time())
}

impl<T: Real> Model<T> {
    pub fn new(place: Place) -> Self {
        Self {
            scene: Scene::new(),
            specs: Vec::new(),
            place,
            has_filter: false,
        }
    }

    /// Up to four bodies, sometimes with a filter.
    pub fn any(random: &mut Random) -> Self {
        Self::any_at(Place::any::<T>(random), random)
    }

    pub fn any_at(place: Place, random: &mut Random) -> Self {
        let mut model = Self::new(place);
        for _ in 0..pick(&[0, 1, 2, 2, 2, 3, 3, 4], random) {
            model.insert(Spec::any::<T>(place, random));
        }
        model.set_filter(random.random_ratio(1, 4));
        model
    }

    pub fn any_margin(&self, random: &mut Random) -> f64 {
        pick(&[0.0, 0.125, 0.3], random) * self.place.scale
    }

    pub fn rules<'a>(&'a self, census: &'a Census) -> Rules<'a> {
        let mut rules = Rules::new(&self.specs, census);
        rules.has_filter = self.has_filter;
        rules
    }

    pub fn insert(&mut self, spec: Spec) {
        let body = self.scene.insert(spec.body()).unwrap();
        self.specs
            .resize(self.specs.len().max(body.index() as usize + 1), None);
        assert!(self.specs[body.index() as usize].is_none());
        self.record(body, spec);
    }

    /// Notes a new body, and gives it its target.
    fn record(&mut self, body: BodyHandle, mut spec: Spec) {
        let triangles = self.scene.triangles(body).unwrap();
        let (own, surface) = triangles.split_at(spec.step.triangles.len());
        let mut surface = Vec::from_iter(surface.iter().copied().map(sorted));
        surface.sort_unstable();
        assert_eq!((own, surface), (&spec.step.triangles[..], spec.surface()));
        spec.step.triangles = triangles.to_vec();
        if spec.step.end != spec.step.start {
            self.scene
                .set_target(body, &T::narrow(&spec.step.end))
                .unwrap();
        }
        self.specs[body.index() as usize] = Some(spec);
    }

    pub fn spec(&mut self, body: BodyHandle) -> &mut Spec {
        self.specs[body.index() as usize].as_mut().unwrap()
    }

    pub fn set_filter(&mut self, has_filter: bool) {
        self.has_filter = has_filter;
        match has_filter {
            true => self
                .scene
                .set_filter(|pair| Pair::from(pair).passes_filter()),
            false => self.scene.clear_filter(),
        }
    }

    pub fn advance(&mut self) {
        self.scene.advance();
        for spec in self.specs.iter_mut().flatten() {
            spec.step.start = spec.step.end.clone();
        }
    }

    /// Makes one change of any kind.
    pub fn change(&mut self, random: &mut Random) {
        let Some(body) = self.scene.bodies().choose(random) else {
            return self.insert(Spec::any::<T>(self.place, random));
        };
        match random.random_range(0..12) {
            0 | 1 => self.insert(Spec::any::<T>(self.place, random)),
            2 | 3 => {
                self.scene.remove(body).unwrap();
                self.specs[body.index() as usize] = None;
            }
            4 => {
                let spec = Spec::any::<T>(self.place, random);
                self.scene.replace(body, spec.body()).unwrap();
                self.record(body, spec);
            }
            5 | 6 => {
                let frame = self.any_frame(body, random);
                self.scene.teleport(body, &T::narrow(&frame)).unwrap();
                let step = &mut self.spec(body).step;
                (step.start, step.end) = (frame.clone(), frame);
            }
            7 => {
                let groups = any_groups(random);
                self.scene.set_groups(body, groups).unwrap();
                self.spec(body).groups = groups;
            }
            8 => self.set_filter(!self.has_filter),
            9 => self.advance(),
            _ if self.spec(body).role == Role::Fixed => {}
            _ => {
                let frame = self.any_frame(body, random);
                self.scene.set_target(body, &T::narrow(&frame)).unwrap();
                self.spec(body).step.end = frame;
            }
        }
    }

    pub fn any_frame(&mut self, body: BodyHandle, random: &mut Random) -> Frame {
        let mut step = self.spec(body).step.clone();
        step.scatter(random);
        self.place.put::<T>(&mut step, random);
        step.start
    }

    /// Compares the queries about the whole step with brute force, and returns the impacts.
    pub fn check_impacts(&mut self, census: &Census) -> Vec<(Pair, f64)> {
        let expected = self.rules(census).hits(0.0);
        let earliest = expected.iter().min_by(|a, b| a.1.total_cmp(&b.1));
        assert_eq!(self.scene.is_clear(), Ok(expected.is_empty()));
        let impacts = self.scene.impacts().unwrap();
        assert_same(&Vec::from_iter(impacts.iter().map(hit)), &expected);
        assert!(impacts.is_sorted_by_key(Impact::pair));
        let first = self.scene.first_impact().unwrap();
        assert_eq!(first.as_ref().map(hit).as_ref(), earliest);
        for pair in impacts.iter().map(Impact::pair) {
            let triangles = self.scene.triangles(pair.bodies()[1]).unwrap();
            assert_eq!(
                pair.face(),
                pair.triangle().map(|index| triangles[index as usize])
            );
        }
        expected
    }

    /// Compares the close pairs at the start (0) or at the targets (1), and returns their number.
    pub fn check_close_pairs(&mut self, frame: usize, margin: f64, census: &Census) -> usize {
        let found = match frame {
            0 => self.scene.close_pairs(margin),
            _ => self.scene.close_pairs_at_targets(margin),
        };
        let found = Vec::from_iter(found.unwrap().into_iter().map(Pair::from));
        assert_same(&found, &self.rules(census).close_pairs(frame, margin));
        found.len()
    }

    /// Compares the intersections, and returns their number.
    pub fn check_intersections(&mut self, census: &Census) -> usize {
        let expected = self.rules(census).intersections();
        assert_eq!(self.scene.is_tangled(), Ok(!expected.is_empty()));
        let found = self.scene.intersections().unwrap().into_iter();
        let found = found.map(|one| (one.bodies().map(BodyHandle::index), one.elements()));
        assert_same(&Vec::from_iter(found), &expected);
        expected.len()
    }
}

/// Like `assert_eq`, but shows only where two long lists part.
#[track_caller]
pub fn assert_same<V: PartialEq + std::fmt::Debug>(found: &[V], expected: &[V]) {
    for index in 0..found.len().max(expected.len()) {
        assert_eq!(found.get(index), expected.get(index), "at {index}");
    }
}
