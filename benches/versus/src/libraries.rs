//! Today's library and the release behind one interface.

use crate::Result;
use crate::step::Step;

#[derive(Clone, Copy, PartialEq)]
pub enum Query {
    FirstImpact,
    SafeStep,
    AllImpacts,
}

impl Query {
    pub const ALL: [Self; 3] = [Self::FirstImpact, Self::SafeStep, Self::AllImpacts];

    pub fn name(self) -> &'static str {
        match self {
            Self::FirstImpact => "first impact",
            Self::SafeStep => "safe step",
            Self::AllImpacts => "all impacts",
        }
    }
}

/// A result in types that belong to neither library. Floats are held as their bits.
#[derive(Default, PartialEq)]
pub struct Answer {
    /// The kind, the vertices, the triangle and the time of each.
    pub impacts: Vec<(u8, [u32; 4], Option<u32>, u64)>,
    /// The time and the positions of a safe step that does not start in contact.
    reached: Option<(u64, Vec<[u64; 3]>)>,
}

/// A result that has yet to be converted, so that the conversion need not be timed.
pub type Pending = Box<dyn FnOnce() -> Answer>;

/// Either library's `Mesh`.
pub trait Mesh {
    fn ask(&mut self, query: Query, step: &Step) -> Pending;
}

pub struct Library {
    pub name: &'static str,
    /// The topology, with no tree built yet.
    pub mesh: fn(&Step) -> Box<dyn Mesh>,
}

/// The two libraries have the same API in different types, so one text serves both.
macro_rules! library {
    ($name:literal, $library:ident) => {
        use super::{Answer, Library, Mesh, Pending, Query, Step};
        use $library::mesh::{self, Impact, Options, Pair, SafeStep};

        fn listed(impacts: impl IntoIterator<Item = (Pair, f64)>) -> Answer {
            let plain = |(pair, time): (Pair, f64)| {
                let kind = pair.kind() as u8;
                (kind, pair.vertices(), pair.triangle(), time.to_bits())
            };
            Answer {
                impacts: impacts.into_iter().map(plain).collect(),
                reached: None,
            }
        }

        fn timed(impact: Impact) -> (Pair, f64) {
            (impact.pair(), impact.time())
        }

        fn of_safe_step(step: SafeStep<[f64; 3]>) -> Answer {
            let (time, positions, impact) = match step {
                SafeStep::Full { positions, .. } => (1.0, positions, None),
                SafeStep::Partial {
                    time,
                    positions,
                    impact,
                    ..
                } => (time, positions, Some(impact)),
                SafeStep::InContact { pair, .. } => return listed([(pair, 0.0)]),
            };
            let positions = positions.iter().map(|point| point.map(f64::to_bits));
            Answer {
                reached: Some((time.to_bits(), positions.collect())),
                ..listed(impact.map(timed))
            }
        }

        impl Mesh for mesh::Mesh {
            fn ask(&mut self, query: Query, step: &Step) -> Pending {
                let (start, end, options) = (&step.start, &step.end, Options::new().gap(step.gap));
                match query {
                    Query::FirstImpact => {
                        let first = self.first_impact(start, end, options).unwrap();
                        Box::new(move || listed(first.map(timed)))
                    }
                    Query::SafeStep => {
                        let step = self.safe_step(start, end, options).unwrap();
                        Box::new(move || of_safe_step(step))
                    }
                    Query::AllImpacts => {
                        let all = self.impacts(start, end, options).unwrap();
                        Box::new(move || listed(all.into_iter().map(timed)))
                    }
                }
            }
        }

        pub const LIBRARY: Library = Library {
            name: $name,
            mesh: |step| {
                let mesh = mesh::Mesh::with_edges(step.start.len(), &step.triangles, &step.edges);
                Box::new(mesh.unwrap())
            },
        };
    };
}

mod today {
    library!("today", ccd);
}

mod release {
    library!("release", released);
}

pub const LIBRARIES: [Library; 2] = [today::LIBRARY, release::LIBRARY];

/// The answer of both libraries, or an error that names `subject` and `metric` if they differ.
pub fn agreed<T: PartialEq>([today, release]: [T; 2], subject: &str, metric: &str) -> Result<T> {
    if today != release {
        return Err(format!("{subject}, {metric}: today's answer is not the release's").into());
    }
    Ok(today)
}
