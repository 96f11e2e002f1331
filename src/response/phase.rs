//! What the response tries, and in which order. `docs/simulation.md` has the same order as a table.
//!
//! [`Phase::next`] takes a whole step from one fall-back to the next. Within the phases that make
//! constraints, each pair goes through the [`ConstraintKind`]s. Within those that move impact zones,
//! each zone goes through the [`ZoneMode`]s.

use super::tuning::{HOLDING_ROUNDS, IMPULSE_ROUNDS, PROJECTION_ROUNDS};

/// Where the response of a step is. Every phase between the start and the end is one *round*: a sweep,
/// and then a correction of the violations that it finds. Rounds are counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// Begins from the targets, with crushed patches, resting contacts and depenetration.
    Start,
    /// Each violation gets a constraint, with friction.
    Impulses(usize),
    /// The same without friction and with less of the thickness, by planes that keep each pair apart for good.
    Projection(usize),
    /// Each violation joins an impact zone, which moves rigidly.
    RigidZones,
    /// A few more rounds of projection, when the budget is spent.
    Hold(usize),
    /// What still collides rides with its pins or with what it touches, and so does all that edges join to it. A
    /// zone that is only a part of a cloth would need many sweeps to grow, and would tear the edges round it.
    HoldPieces,
    /// The same for whole islands.
    HoldIslands,
    /// What still collides stays where it stands, or slides along what is fixed if its pins move on.
    Stop,
    /// One more sweep, which lets go of what it finds.
    LetGo,
    /// The attempt has failed, so it is made again with no thickness in the islands that are to blame.
    /// A mesh also gives up the limits on corrections and on stretch.
    Retry,
    /// The step is certified, but for the pairs that it has let go.
    Done,
}

/// How a phase has ended.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PhaseResult {
    /// The step has been changed, and must be swept.
    pub has_changed: bool,
    /// The attempt has let go of something that another might keep clear.
    pub wants_retry: bool,
    /// Something is scripted to move, few violations are left, and the rounds have cost little.
    pub is_nearly_clear: bool,
    pub has_spent_budget: bool,
    /// Holding back has used up its own allowance of work.
    pub has_overspent: bool,
}

impl Phase {
    /// The order of the fall-backs. It gives up friction and thickness first, then free motion, and only
    /// then the guarantee.
    pub fn next(self, result: PhaseResult) -> Self {
        match self {
            _ if !result.has_changed && result.wants_retry && !result.has_spent_budget => {
                Self::Retry
            }
            _ if !result.has_changed => Self::Done,
            Self::LetGo | Self::Done => Self::Done,
            Self::Stop => Self::LetGo,
            Self::HoldIslands => Self::Stop,
            Self::HoldPieces => Self::HoldIslands,
            Self::Hold(HOLDING_ROUNDS) => Self::HoldPieces,
            _ if result.has_overspent => Self::HoldPieces,
            Self::Hold(round) => Self::Hold(round + 1),
            _ if result.has_spent_budget => Self::Hold(1),
            Self::Start | Self::Retry => Self::Impulses(1),
            Self::Impulses(round) if round < IMPULSE_ROUNDS => Self::Impulses(round + 1),
            Self::Impulses(_) => Self::Projection(1),
            Self::Projection(round) if round < PROJECTION_ROUNDS || result.is_nearly_clear => {
                Self::Projection(round + 1)
            }
            Self::Projection(_) | Self::RigidZones => Self::RigidZones,
        }
    }

    pub fn makes_constraints(self) -> bool {
        matches!(
            self,
            Self::Impulses(_) | Self::Projection(_) | Self::Hold(_)
        )
    }

    pub fn holds_back(self) -> bool {
        matches!(
            self,
            Self::Hold(_) | Self::HoldPieces | Self::HoldIslands | Self::Stop
        )
    }

    /// Whether the constraints around a violation lower their right-hand sides. Without that, pairs that
    /// push each other out of one overlap and into another would never settle.
    pub fn loosens_rows(self) -> bool {
        self != Self::Impulses(1)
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
    /// `suits_plane` is false for a pair with a rigid body or with scripted motion. A plane would have cloth keep
    /// ahead of a limb that only passes by, and none holds a turning body for a whole step. Such a pair is stopped
    /// wherever it meets.
    pub fn next(
        last: Option<Self>,
        phase: Phase,
        is_local_minimum: bool,
        suits_plane: bool,
    ) -> Self {
        let is_first_try = matches!(
            (last, phase),
            (None | Some(Self::Deferred), Phase::Impulses(_))
        );
        match last {
            None if !is_local_minimum => Self::Deferred,
            Some(Self::Separate) => Self::Separate,
            _ if is_first_try || !suits_plane => Self::Stop,
            _ => Self::Separate,
        }
    }
}

/// How a rigid impact zone moves. It takes the next mode when it collides without growing, and when the
/// motion would be too large a correction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ZoneMode {
    /// With its own linear and angular momentum, and along the obstacles that it meets.
    #[default]
    Turn,
    /// The same without turning. Straight paths to a turned pose bring its parts closer together on the way.
    Slide,
    /// With the obstacles that it has met, if those move as one.
    Follow,
    /// It is pinched, so it goes on along one of those obstacles, a fixed one if it can, and lets the
    /// others through.
    Ride,
    /// With its pins, since it is as far from them as it can be.
    Hang,
    /// Not at all. Only that is sure to keep it clear of itself after rounding, and of what is fixed.
    Stand,
    /// It is snagged, so it is dissolved. Its vertices go to their targets, and only fixed bodies can stop them.
    Release,
}

/// What a zone has run into.
#[derive(Clone, Copy, Default)]
pub(crate) struct ZoneTrouble {
    /// It is keeping some thickness.
    pub is_thick: bool,
    /// It has met vertices that it cannot move, and they all have the same displacement.
    pub can_rest: bool,
    /// It collides only with things that are scripted, and so may let go of them.
    pub may_let_go: bool,
    /// Something that it touches, directly or not, is scripted to move.
    pub has_scripted_motion: bool,
}

/// What a zone does about that.
pub(crate) enum ZoneFallback {
    Move(ZoneMode),
    /// Its vertices give up their thickness, and it starts again.
    Squeeze,
    /// It keeps its motion, and its pairs are not kept clear.
    LetGo,
}

impl ZoneMode {
    pub fn next(self, trouble: ZoneTrouble) -> ZoneFallback {
        match self {
            Self::Turn => ZoneFallback::Move(Self::Slide),
            // Following obstacles that move as one keeps every distance, and so all thickness too.
            Self::Slide if trouble.can_rest => ZoneFallback::Move(Self::Follow),
            _ if trouble.is_thick => ZoneFallback::Squeeze,
            Self::Slide => ZoneFallback::Move(Self::Follow),
            Self::Follow => ZoneFallback::Move(Self::Ride),
            Self::Hang if trouble.has_scripted_motion => ZoneFallback::Move(Self::Release),
            Self::Hang => ZoneFallback::Move(Self::Stand),
            Self::Ride if !trouble.may_let_go => ZoneFallback::Move(Self::Stand),
            Self::Ride | Self::Stand | Self::Release => ZoneFallback::LetGo,
        }
    }
}
