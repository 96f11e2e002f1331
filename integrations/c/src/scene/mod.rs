//! Scenes, their bodies and their contact sets.

// The header has the modules in this order, which the blank lines keep.
pub mod body;

pub mod ids;

pub mod results;

pub mod store;

pub mod queries;

pub mod probes;

pub mod report;

pub mod step;

pub mod contact_set;

/// Something of `f32` or of `f64`.
#[derive(Clone)]
pub(crate) enum Either<S, D> {
    Single(S),
    Double(D),
}

/// Evaluates the body with what an [`Either`] holds, and with its scalar type under a name if one is given.
macro_rules! either {
    ($either:expr, |$inner:ident $(: $scalar:ident)?| $body:expr) => {
        match $either {
            $crate::scene::Either::Single($inner) => {
                $(type $scalar = f32;)?
                $body
            }
            $crate::scene::Either::Double($inner) => {
                $(type $scalar = f64;)?
                $body
            }
        }
    };
}
pub(crate) use either;
