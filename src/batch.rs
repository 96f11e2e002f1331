//! Many pair queries at once, with SIMD chosen at run time and, with the `parallel` feature, the
//! threads of the current rayon pool. The answers are those of the single calls.

use alloc::vec;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::{Level, Simd, dispatch};

use crate::pair::{self, Block, Culled, Stage};
use crate::point::{Xyz, trajectories, widen_pair};
use crate::polygon::MovingPair;
use crate::simd::best_level;
use crate::{Error, Kind, Point, Scalar, threads, toi};

/// A thread takes this many queries at a time.
const CHUNK: usize = 4096;

/// How many queries ahead a slice is fetched into the cache.
const PREFETCH_DISTANCE: usize = 24;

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
            level: best_level(),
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
        let times = self.answer(kind, gap, &|level, moving, culled| {
            let (time, stage) = pair::first_time(level, moving, culled, gap, bound);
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

    fn check_points(&self, kind: Kind) -> Result<(), Error> {
        (0..self.len()).try_for_each(|query| {
            let [start, end] = self.source.query(kind, query);
            MovingPair {
                kind,
                trajectories: &trajectories(&start, &end),
            }
            .check_finite()
            .map_err(|error| match error {
                Error::NonFinitePoint {
                    point,
                    frame: Some(frame),
                } => Error::NonFiniteQuery {
                    query,
                    point,
                    frame,
                },
                other => other,
            })
        })
    }

    /// Queries that culling clears keep the default answer.
    fn answer<A: Clone + Default + Send>(
        &self,
        kind: Kind,
        gap: f64,
        settle: &(dyn Fn(Level, MovingPair, Culled) -> A + Sync),
    ) -> Vec<A> {
        let mut answers = vec![A::default(); self.len()];
        threads::for_each_chunk(&mut answers, CHUNK, |first, answers| {
            let (mut block, mut indices) = (Block::new(), [0; Block::CAPACITY]);
            let mut unread = first..first + answers.len();
            while !unread.is_empty() {
                let count = self.fill(kind, gap, &mut unread, &mut block, &mut indices);
                for (slot, moving, culled) in block.survivors(self.level, kind, gap, count) {
                    answers[indices[slot] - first] = settle(self.level, moving, culled);
                }
            }
        });
        answers
    }

    /// Fills the block with the next queries that no axis keeps apart, and returns their number.
    fn fill(
        &self,
        kind: Kind,
        gap: f64,
        unread: &mut Range<usize>,
        block: &mut Block,
        indices: &mut [usize; Block::CAPACITY],
    ) -> usize {
        // A loop for each kind, so that none is asked for inside it.
        dispatch!(self.level, simd => match kind {
            Kind::VertexFace => self.source.fill(simd, Kind::VertexFace, gap, unread, block, indices),
            Kind::EdgeEdge => self.source.fill(simd, Kind::EdgeEdge, gap, unread, block, indices),
            _ => self.source.fill(simd, kind, gap, unread, block, indices),
        })
    }
}

impl<P: Copy> Source<'_, P> {
    /// A query's start and end.
    #[inline(always)]
    fn query<T: Scalar>(self, kind: Kind, index: usize) -> [[Xyz; 4]; 2]
    where
        P: Point<T>,
    {
        match self {
            Self::Points(queries) => {
                let (start, end) = queries[index];
                [widen_pair(kind.padded(start)), widen_pair(kind.padded(end))]
            }
            Self::Indexed {
                start,
                end,
                queries,
            } => {
                let [a, b, c, d] = kind.padded(queries[index]);
                let (a, b, c, d) = (a as usize, b as usize, c as usize, d as usize);
                // Saying that the lengths are equal saves half of the bounds checks.
                let end = &end[..start.len()];
                [
                    widen_pair([start[a], start[b], start[c], start[d]]),
                    widen_pair([end[a], end[b], end[c], end[d]]),
                ]
            }
        }
    }

    #[inline(always)]
    fn fill<T: Scalar>(
        self,
        simd: impl Simd,
        kind: Kind,
        gap: f64,
        unread: &mut Range<usize>,
        block: &mut Block,
        indices: &mut [usize; Block::CAPACITY],
    ) -> usize
    where
        P: Point<T>,
    {
        let (mut next, mut count) = (unread.start, 0);
        // Listing first keeps the unpredictable outcome out of the branches.
        macro_rules! list {
            () => {
                while next < unread.end && count < Block::CAPACITY {
                    if let Self::Points(queries) = self
                        && let Some(later) = queries.get(next + PREFETCH_DISTANCE)
                    {
                        prefetch(later);
                    }
                    let [start, end] = self.query(kind, next);
                    indices[count] = next;
                    count += usize::from(!pair::axis::is_apart_on(simd, kind, &start, &end, gap));
                    next += 1;
                }
                for (slot, &index) in block.queries.iter_mut().zip(&indices[..count]) {
                    let [start, end] = self.query(kind, index);
                    *slot = trajectories(&start, &end);
                }
            };
        }
        // In each arm the compiler knows the source.
        match self {
            Self::Points(_) => {
                list!();
            }
            Self::Indexed { .. } => {
                list!();
            }
        }
        unread.start = next;
        count
    }
}

/// A long slice is limited by memory. This takes about an eighth off `touch batch` in the
/// `measure` benchmark.
#[inline(always)]
#[allow(
    unsafe_code,
    unused_unsafe,
    reason = "older compilers declare the intrinsic unsafe"
)]
fn prefetch<Q>(query: &Q) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    for offset in (0..size_of::<Q>()).step_by(64) {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

        let address = core::ptr::from_ref(query).cast::<i8>().wrapping_add(offset);
        // SAFETY: the build has SSE, and a prefetch is a hint that neither reads nor faults.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address) };
    }
    #[cfg(not(all(target_arch = "x86_64", target_feature = "sse")))]
    let _ = query;
}

fn touches(level: Level, moving: MovingPair, culled: Culled) -> bool {
    pair::touch(level, moving, culled).0
}

fn is_odd(level: Level, moving: MovingPair, culled: Culled) -> bool {
    pair::parity(level, moving, culled).0
}
