//! What can be wrong with a query's input.

use core::fmt;

/// One end of a time step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Frame {
    /// The positions at t = 0.
    Start,
    /// The positions at t = 1.
    End,
}

/// Input that has no answer. Indices count from 0.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A point holds a NaN or an infinity.
    #[non_exhaustive]
    NonFinitePoint {
        /// Its index in the array that was passed.
        point: usize,
        /// Which array, when the call takes two.
        frame: Option<Frame>,
    },
    /// A query of a batch holds a NaN or an infinity.
    #[non_exhaustive]
    NonFiniteQuery {
        /// Its index in the batch.
        query: usize,
        /// Which of its points.
        point: usize,
        /// At which end of the step.
        frame: Frame,
    },
    /// A vertex's rest position holds a NaN or an infinity.
    #[non_exhaustive]
    NonFiniteRestPosition {
        /// The vertex.
        vertex: usize,
    },
    /// A number is outside its range, such as a negative gap.
    #[non_exhaustive]
    InvalidParameter {
        /// The parameter, such as `"gap"`.
        name: &'static str,
        /// What was passed.
        value: f64,
        /// What is allowed, in words.
        expected: &'static str,
    },
    /// An array does not have one entry per vertex.
    #[non_exhaustive]
    LengthMismatch {
        /// The array, such as `"end"`.
        name: &'static str,
        /// Its length.
        found: usize,
        /// The number of vertices.
        expected: usize,
    },
    /// An element names a vertex that does not exist.
    #[non_exhaustive]
    IndexOutOfRange {
        /// The kind of element, such as `"triangle"`.
        element: &'static str,
        /// Its index in the list that was passed.
        index: usize,
        /// The vertex that it names.
        vertex: u32,
        /// The number of vertices.
        vertex_count: usize,
    },
    /// A face or an edge names one vertex twice.
    #[non_exhaustive]
    RepeatedVertex {
        /// The kind of element, such as `"triangle"`.
        element: &'static str,
        /// Its index in the list that was passed.
        index: usize,
        /// The vertex that it repeats.
        vertex: u32,
    },
    /// A surface that must be closed has an edge that an odd number of faces use.
    #[non_exhaustive]
    OpenSurface {
        /// The edge's vertices.
        edge: [u32; 2],
    },
    /// Two faces of a solid are wound against each other.
    #[non_exhaustive]
    MixedWinding {
        /// The vertices of the edge between them.
        edge: [u32; 2],
    },
    /// A query found more results than the caller allowed.
    #[non_exhaustive]
    TooManyResults {
        /// The most that were allowed.
        limit: usize,
    },
    /// A body is so much thicker than its edges are long that a vertex has too many neighbours.
    #[non_exhaustive]
    TooManyNeighbours {
        /// The vertex.
        vertex: u32,
        /// The most that a vertex may have.
        limit: usize,
    },
    /// A handle names a body that is not in the scene.
    #[non_exhaustive]
    StaleHandle {
        /// The handle's index.
        index: u32,
    },
    /// A fixed body was given a target.
    #[non_exhaustive]
    FixedBody {
        /// The index of its handle.
        index: u32,
    },
    /// A call does not suit a body, as when a rigid one is given positions for its target.
    #[non_exhaustive]
    WrongKindOfBody {
        /// The index of its handle.
        index: u32,
        /// What is the matter with it, in words.
        reason: &'static str,
    },
    /// An array is too short for the bodies that were placed in it.
    #[non_exhaustive]
    ArrayTooShort {
        /// The array, such as `"positions"`.
        name: &'static str,
        /// Its length.
        found: usize,
        /// Where the last body ends.
        needed: usize,
    },
    /// A body was given a setting that its kind does not have.
    #[non_exhaustive]
    UnsuitableSetting {
        /// The setting, such as `"pose"`.
        name: &'static str,
        /// The bodies that have it, in words.
        only_for: &'static str,
    },
}

impl Error {
    /// Accepts a finite length of 0 or more.
    #[inline]
    pub(crate) fn check_length(name: &'static str, value: f64) -> Result<(), Self> {
        let valid = (0.0..f64::INFINITY).contains(&value);
        Self::check_parameter(valid, name, value, "finite and not negative")
    }

    #[inline]
    pub(crate) fn check_parameter(
        valid: bool,
        name: &'static str,
        value: f64,
        expected: &'static str,
    ) -> Result<(), Self> {
        if valid {
            return Ok(());
        }
        Err(Self::InvalidParameter {
            name,
            value,
            expected,
        })
    }

    /// Accepts numbers that are all finite.
    pub(crate) fn check_coordinates(name: &'static str, values: &[f64]) -> Result<(), Self> {
        values
            .iter()
            .try_for_each(|&value| Self::check_parameter(value.is_finite(), name, value, "finite"))
    }

    /// Accepts finite numbers that are not all zero, and gives their largest magnitude.
    pub(crate) fn check_direction(name: &'static str, values: &[f64]) -> Result<f64, Self> {
        // In this order a NaN is the largest.
        let largest = values
            .iter()
            .map(|x| x.abs())
            .max_by(f64::total_cmp)
            .unwrap_or(0.0);
        let is_valid = largest > 0.0 && largest.is_finite();
        Self::check_parameter(is_valid, name, largest, "finite and not zero").map(|()| largest)
    }

    /// Accepts an array with one entry per vertex.
    pub(crate) fn check_count(
        name: &'static str,
        found: usize,
        expected: usize,
    ) -> Result<(), Self> {
        if found == expected {
            return Ok(());
        }
        Err(Self::LengthMismatch {
            name,
            found,
            expected,
        })
    }

    /// Accepts elements whose vertices all exist.
    pub(crate) fn check_indices<const N: usize>(
        element: &'static str,
        elements: &[[u32; N]],
        vertex_count: usize,
    ) -> Result<(), Self> {
        // Without an early exit this pass is vectorised.
        let limit = u32::try_from(vertex_count).unwrap_or(u32::MAX);
        if elements
            .as_flattened()
            .iter()
            .fold(true, |valid, &vertex| valid & (vertex < limit))
        {
            return Ok(());
        }
        for (index, vertices) in elements.iter().enumerate() {
            if let Some(&vertex) = vertices.iter().find(|&&v| v as usize >= vertex_count) {
                return Err(Self::IndexOutOfRange {
                    element,
                    index,
                    vertex,
                    vertex_count,
                });
            }
        }
        Ok(())
    }

    /// Accepts elements whose vertices all exist and differ.
    pub(crate) fn check_elements<const N: usize>(
        element: &'static str,
        elements: &[[u32; N]],
        vertex_count: usize,
    ) -> Result<(), Self> {
        Self::check_indices(element, elements, vertex_count)?;
        for (index, vertices) in elements.iter().enumerate() {
            if let Some(i) = (1..N).find(|&i| vertices[..i].contains(&vertices[i])) {
                let vertex = vertices[i];
                return Err(Self::RepeatedVertex {
                    element,
                    index,
                    vertex,
                });
            }
        }
        Ok(())
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Start => "start",
            Self::End => "end",
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NOT_FINITE: &str = "has a NaN or infinite coordinate";
        match self {
            Self::NonFinitePoint { point, frame: None } => write!(f, "point {point} {NOT_FINITE}"),
            Self::NonFinitePoint {
                point,
                frame: Some(frame),
            } => write!(f, "{frame} point {point} {NOT_FINITE}"),
            Self::NonFiniteQuery {
                query,
                point,
                frame,
            } => write!(f, "{frame} point {point} of query {query} {NOT_FINITE}"),
            Self::NonFiniteRestPosition { vertex } => {
                write!(f, "the rest position of vertex {vertex} {NOT_FINITE}")
            }
            Self::InvalidParameter {
                name,
                value,
                expected,
            } => write!(f, "{name} is {value:?}, but must be {expected}"),
            Self::LengthMismatch {
                name,
                found,
                expected,
            } => write!(
                f,
                "{name} has {found} entries, but there are {expected} vertices"
            ),
            Self::IndexOutOfRange {
                element,
                index,
                vertex,
                vertex_count,
            } => write!(
                f,
                "{element} {index} names vertex {vertex}, but there are {vertex_count} vertices"
            ),
            Self::RepeatedVertex {
                element,
                index,
                vertex,
            } => write!(f, "{element} {index} repeats vertex {vertex}"),
            Self::OpenSurface { edge: [a, b] } => write!(
                f,
                "the surface is not closed: an odd number of faces use the edge from vertex {a} to {b}"
            ),
            Self::MixedWinding { edge: [a, b] } => write!(
                f,
                "the faces on the edge from vertex {a} to {b} are wound against each other"
            ),
            Self::TooManyResults { limit } => {
                write!(f, "there are more results than the limit of {limit}")
            }
            Self::TooManyNeighbours { vertex, limit } => write!(
                f,
                "vertex {vertex} has more than {limit} neighbours within twice its gap: use a smaller radius or a coarser mesh"
            ),
            Self::StaleHandle { index } => write!(
                f,
                "body {index} is not in the scene: it was removed, or its handle is from another scene"
            ),
            Self::WrongKindOfBody { index, reason } => write!(f, "body {index} {reason}"),
            Self::ArrayTooShort {
                name,
                found,
                needed,
            } => write!(
                f,
                "{name} has {found} entries, but the bodies that were placed in it need {needed}"
            ),
            Self::UnsuitableSetting { name, only_for } => {
                write!(f, "`{name}` is only for {only_for}")
            }
            Self::FixedBody { index } => write!(
                f,
                "body {index} is fixed, so it takes no target: teleport it, or make it scripted"
            ),
        }
    }
}

impl core::error::Error for Error {}
