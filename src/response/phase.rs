//! What the response tries, and in which order. `docs/simulation.md` has the same order as a table.
//!
//! [`Phase::next`] takes a whole step from one fall-back to the next. Within the phases that make
//! constraints, each pair goes through the [`ConstraintKind`]s. Within those that move impact zones,
//! each zone goes through the [`ZoneMode`]s.

use super::tuning::{HOLDING_ROUNDS, IMPULSE_ROUNDS, MOST_SLIDES, PROJECTION_ROUNDS};

/// Where the response of a step is. Every phase between the start and the end is one *round*: a sweep,
/// and then a correction of the violations that it finds. Rounds are counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// Begins from the targets, with crushed patches, resting contacts and depenetration.
    Start(Try),
    /// Each violation gets a constraint, with friction.
    Impulses(usize),
    /// The same without friction, and with less of the thickness.
    Projection(usize),
    /// Each violation joins an impact zone, which moves rigidly.
    RigidZones,
    /// This is the budget's last sweep or a later one, so what still collides stays at its start.
    Hold(usize),
    /// Even that keeps causing new collisions, so everything that is free stays at its start.
    HoldAll,
    /// The step is certified, but for the pairs that it has let go.
    Done,
    /// Some pairs cannot be kept clear, and the caller does not allow letting go.
    Refused,
}

/// How much thickness an attempt keeps. Thickness must never be the cause of a failure, so an attempt
/// that ends badly is repeated with less.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Try {
    /// All that the caller asks for.
    First,
    /// None for the vertices that the first attempt found to have no room for it.
    Squeezed,
    /// None at all.
    CoresOnly,
}

/// How a phase has ended.
#[derive(Clone, Copy, Debug)]
pub(crate) enum PhaseResult {
    /// The step has been changed, and must be swept.
    Changed,
    /// The attempt is over.
    Ended {
        /// A pair cannot be kept clear, and letting go is forbidden.
        is_stuck: bool,
        /// It was the first, and froze a zone after thickness had got in the way.
        froze_for_thickness: bool,
        /// It kept some thickness.
        had_thickness: bool,
    },
}

impl Phase {
    /// The order of the fall-backs. It gives up friction and thickness first, then free motion, and only
    /// then the guarantee.
    pub fn next(self, outcome: PhaseResult, sweeps_left: usize) -> Self {
        if let PhaseResult::Ended {
            is_stuck,
            froze_for_thickness,
            had_thickness,
        } = outcome
        {
            return match sweeps_left {
                1.. if froze_for_thickness => Self::Start(Try::Squeezed),
                1.. if is_stuck && had_thickness => Self::Start(Try::CoresOnly),
                _ if is_stuck => Self::Refused,
                _ => Self::Done,
            };
        }
        match self {
            Self::Done | Self::Refused => self,
            Self::Hold(round) if round < HOLDING_ROUNDS => Self::Hold(round + 1),
            Self::Hold(_) | Self::HoldAll => Self::HoldAll,
            // What the last sweep of the budget finds can only be held back.
            _ if sweeps_left <= 1 => Self::Hold(1),
            Self::Start(_) => Self::Impulses(1),
            Self::Impulses(round) if round < IMPULSE_ROUNDS => Self::Impulses(round + 1),
            Self::Impulses(_) => Self::Projection(1),
            Self::Projection(round) if round < PROJECTION_ROUNDS => Self::Projection(round + 1),
            Self::Projection(_) | Self::RigidZones => Self::RigidZones,
        }
    }

    pub fn makes_constraints(self) -> bool {
        matches!(self, Self::Impulses(_) | Self::Projection(_))
    }

    pub fn holds_back(self) -> bool {
        matches!(self, Self::Hold(_) | Self::HoldAll)
    }

    /// Whether the constraints around a violation lower their right-hand sides. Without that, pairs that
    /// push each other out of one overlap and into another would never settle.
    ///
    /// With `cores_only` nothing is pushed out of overlaps. So if there are skins to keep, no row is
    /// loosened before the projection.
    pub fn loosens_rows(self, keeps_skins: impl FnOnce() -> bool) -> bool {
        match self {
            Self::Impulses(round) => round > 1 && !keeps_skins(),
            Self::Projection(_) => true,
            _ => false,
        }
    }
}

/// What is done about a pair, each time that it is a violation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ConstraintKind {
    /// Nothing yet. A neighbouring pair is closer, and stopping that one may be enough.
    Deferred,
    /// One row stops the two points that meet. The pair can still turn, and so meet elsewhere.
    Stop,
    /// A row for each pair of vertices keeps the primitives on two sides of a plane.
    Separate,
}

impl ConstraintKind {
    pub fn next(last: Option<Self>, is_local_minimum: bool, is_straight: bool) -> Self {
        match last {
            None if !is_local_minimum => Self::Deferred,
            None | Some(Self::Deferred) => Self::Stop,
            // No one plane keeps a turning body clear for a whole step, so it is stopped wherever it meets.
            Some(_) if !is_straight => Self::Stop,
            Some(Self::Stop | Self::Separate) => Self::Separate,
        }
    }
}

/// How a rigid impact zone moves. It takes the next mode each time that it collides without growing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ZoneMode {
    /// With its own linear and angular momentum. If it has met an obstacle, it slides already.
    #[default]
    Turn,
    /// Along the obstacles that it meets, after this many changes of direction. It does not turn, because
    /// straight paths to a turned pose bring its parts closer together on the way.
    Slide(u8),
    /// With the scripted vertices that it meets.
    Follow,
    /// Not at all.
    Freeze,
    /// Not at all, because the sweeps are spent.
    Hold,
}

/// What a zone has run into.
pub(crate) struct ZoneTrouble {
    /// It has met an obstacle in a new way.
    pub has_new_support: bool,
    /// Some of its violations are of thickness alone.
    pub is_thick: bool,
    /// It has met vertices that it cannot move.
    pub has_anchors: bool,
    /// Some of those are scripted to move.
    pub has_moving_anchors: bool,
}

/// What a zone does about that.
pub(crate) enum ZoneFallback {
    Move(ZoneMode),
    /// It keeps its mode, and its vertices give up their thickness.
    Squeeze,
    /// No motion keeps its pairs clear.
    LetGo,
}

impl ZoneMode {
    pub fn next(self, trouble: &ZoneTrouble) -> ZoneFallback {
        // Following obstacles that stand still keeps every distance, and so all thickness too.
        let can_rest = self < Self::Follow && trouble.has_anchors && !trouble.has_moving_anchors;
        match self {
            Self::Turn => ZoneFallback::Move(Self::Slide(0)),
            Self::Slide(tries) if trouble.has_new_support && tries < MOST_SLIDES => {
                ZoneFallback::Move(Self::Slide(tries + 1))
            }
            _ if trouble.is_thick && !can_rest => ZoneFallback::Squeeze,
            Self::Slide(_) if trouble.has_anchors => ZoneFallback::Move(Self::Follow),
            Self::Slide(_) | Self::Follow => ZoneFallback::Move(Self::Freeze),
            Self::Freeze | Self::Hold => ZoneFallback::LetGo,
        }
    }
}
