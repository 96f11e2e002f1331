//! Many pair queries at once, with SIMD chosen at run time and, with the `parallel` feature, the
//! threads of the current rayon pool. The answers are those of the single calls.

use alloc::vec;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::Level;

use crate::pair::{self, Block, Motion, Stage};
use crate::point::{widen, widen_pair};
use crate::{Error, Frame, Kind, Point, Scalar, threads, toi};

/// A thread takes this many queries at a time.
const CHUNK: usize = 4096;

/// A list of queries, borrowed from the caller. Each method gives one answer per query, in order.
///
/// ```
/// use ccd::batch::Batch;
///
/// let start = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.25, 0.25, 1.0], [2.0, 2.0, 1.0]];
/// let end = [start[0], start[1], start[2], [0.25, 0.25, -1.0], [2.0, 2.0, -1.0]];
/// let batch = Batch::indexed(&start, &end, &[[3, 0, 1, 2], [4, 0, 1, 2]])?;
/// assert_eq!(batch.vertex_face(), [true, false]);
/// assert_eq!(batch.toi(ccd::Kind::VertexFace, 0.0)?, [Some(0.5), None]);
/// # Ok::<(), ccd::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a, T, P> {
    source: Source<'a, P>,
    pub(crate) level: Level,
    scalar: PhantomData<T>,
}

#[derive(Clone, Copy, Debug)]
enum Source<'a, P> {
    Points(&'a [([P; 4], [P; 4])]),
    Indexed {
        start: &'a [P],
        end: &'a [P],
        queries: &'a [[u32; 4]],
    },
}

impl<'a, T: Scalar, P: Point<T>> Batch<'a, T, P> {
    /// Queries given as `(start, end)`.
    pub fn new(queries: &'a [([P; 4], [P; 4])]) -> Self {
        Self::from_source(Source::Points(queries))
    }

    /// Queries given as four indices each, into the positions at the start and at the end.
    ///
    /// # Errors
    ///
    /// The arrays differ in length, or an index is out of range.
    pub fn indexed(start: &'a [P], end: &'a [P], queries: &'a [[u32; 4]]) -> Result<Self, Error> {
        Error::check_count("end", end.len(), start.len())?;
        Error::check_indices("query", queries, start.len())?;
        Ok(Self::from_source(Source::Indexed {
            start,
            end,
            queries,
        }))
    }

    fn from_source(source: Source<'a, P>) -> Self {
        Self {
            source,
            level: pair::best_level(),
            scalar: PhantomData,
        }
    }

    /// [`vertex_face`](crate::vertex_face) for each query.
    #[must_use]
    pub fn vertex_face(&self) -> Vec<bool> {
        self.answer(Kind::VertexFace, 0.0, &touches)
    }

    /// [`edge_edge`](crate::edge_edge) for each query.
    #[must_use]
    pub fn edge_edge(&self) -> Vec<bool> {
        self.answer(Kind::EdgeEdge, 0.0, &touches)
    }

    /// [`point_triangle`](crate::point_triangle) for each query.
    #[must_use]
    pub fn point_triangle(&self) -> Vec<bool> {
        self.answer(Kind::VertexFace, 0.0, &is_odd)
    }

    /// [`segment_segment`](crate::segment_segment) for each query.
    #[must_use]
    pub fn segment_segment(&self) -> Vec<bool> {
        self.answer(Kind::EdgeEdge, 0.0, &is_odd)
    }

    /// The [time of impact](crate::toi) of each query.
    ///
    /// # Errors
    ///
    /// A gap that is negative or not finite, or the first query with a point that is not finite.
    pub fn toi(&self, kind: Kind, gap: f64) -> Result<Vec<Option<f64>>, Error> {
        self.toi_until(kind, gap, 1.0)
    }

    /// [`toi::until`] for each query.
    ///
    /// # Errors
    ///
    /// As for [`toi`](Self::toi), or a bound that is negative or NaN.
    pub fn toi_until(&self, kind: Kind, gap: f64, bound: f64) -> Result<Vec<Option<f64>>, Error> {
        toi::check_gap_and_bound(gap, bound)?;
        let not_finite = AtomicBool::new(false);
        let times = self.answer(kind, gap, &|level, motion| {
            let (time, stage) = first_time(level, motion, gap, bound);
            if stage == Stage::NotFinite {
                not_finite.store(true, Ordering::Relaxed);
            }
            time
        });
        if not_finite.into_inner() {
            self.check_points(kind)?;
        }
        Ok(times)
    }

    fn len(&self) -> usize {
        match self.source {
            Source::Points(queries) => queries.len(),
            Source::Indexed { queries, .. } => queries.len(),
        }
    }

    #[inline(always)]
    fn query(&self, index: usize) -> ([P; 4], [P; 4]) {
        match self.source {
            Source::Points(queries) => queries[index],
            Source::Indexed {
                start,
                end,
                queries,
            } => {
                let [a, b, c, d] = queries[index];
                let gather = |points: &[P]| {
                    [
                        points[a as usize],
                        points[b as usize],
                        points[c as usize],
                        points[d as usize],
                    ]
                };
                (gather(start), gather(end))
            }
        }
    }

    fn check_points(&self, kind: Kind) -> Result<(), Error> {
        (0..self.len()).try_for_each(|query| {
            let (start, end) = self.query(query);
            let (start, end) = (
                &widen_pair(kind.padded(start)),
                &widen_pair(kind.padded(end)),
            );
            pair::check_points(Motion { kind, start, end }).map_err(|error| match error {
                Error::NonFinitePoint { point, frame } => Error::NonFiniteQuery {
                    query,
                    point,
                    frame: frame.unwrap_or(Frame::Start),
                },
                other => other,
            })
        })
    }

    /// Copies `count` queries from `first` on into the block.
    fn fill(&self, block: &mut Block, first: usize, count: usize) {
        let slots = 0..count.min(Block::CAPACITY);
        match self.source {
            Source::Points(queries) => {
                for (slot, (start, end)) in slots.zip(&queries[first..]) {
                    for point in 0..4 {
                        block.set(slot, point, widen(start[point]), widen(end[point]));
                    }
                }
            }
            Source::Indexed {
                start,
                end,
                queries,
            } => {
                for (slot, query) in slots.zip(&queries[first..]) {
                    for (point, &vertex) in query.iter().enumerate() {
                        block.set(
                            slot,
                            point,
                            widen(start[vertex as usize]),
                            widen(end[vertex as usize]),
                        );
                    }
                }
            }
        }
    }

    /// Queries that culling clears keep the default answer.
    fn answer<A: Clone + Default + Send>(
        &self,
        kind: Kind,
        gap: f64,
        settle: &(dyn Fn(Level, Motion) -> A + Sync),
    ) -> Vec<A> {
        let mut answers = vec![A::default(); self.len()];
        threads::for_each_chunk(&mut answers, CHUNK, |offset, answers| {
            let mut block = Block::new();
            for (index, answers) in answers.chunks_mut(Block::CAPACITY).enumerate() {
                self.fill(&mut block, offset + index * Block::CAPACITY, answers.len());
                block.repeat_last_point(kind);
                for slot in block.survivors(self.level, kind, gap, answers.len()) {
                    let [start, end] = &block.get(slot);
                    answers[slot] = settle(self.level, Motion { kind, start, end });
                }
            }
        });
        answers
    }
}

fn touches(level: Level, motion: Motion) -> bool {
    pair::touch(level, motion).0
}

fn is_odd(level: Level, motion: Motion) -> bool {
    pair::parity(level, motion).0
}

#[inline(never)]
fn first_time(level: Level, motion: Motion, gap: f64, bound: f64) -> (Option<f64>, Stage) {
    pair::first_time(level, motion, gap, bound)
}
