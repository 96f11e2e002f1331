//! Vectors of three numbers of any [`Ring`].

use super::Ring;

pub(crate) type Vector<R> = [R; 3];

/// Like `array::from_fn`, but always inlined, so that constant degrees fold.
macro_rules! per_axis {
    ($axis:ident => $value:expr) => {
        [
            {
                let $axis: usize = 0;
                $value
            },
            {
                let $axis: usize = 1;
                $value
            },
            {
                let $axis: usize = 2;
                $value
            },
        ]
    };
}
pub(crate) use per_axis;

/// The two axes of the projection along `axis`, in right-handed order.
#[inline(always)]
pub(crate) const fn other_axes(axis: usize) -> (usize, usize) {
    ((axis + 1) % 3, (axis + 2) % 3)
}

#[inline(always)]
pub(crate) fn sum<R: Ring>(a: &Vector<R>, b: &Vector<R>) -> Vector<R> {
    R::formula(
        #[inline(always)]
        || per_axis!(k => a[k].plus(&b[k])),
    )
}

#[inline(always)]
pub(crate) fn difference<R: Ring>(a: &Vector<R>, b: &Vector<R>) -> Vector<R> {
    R::formula(
        #[inline(always)]
        || per_axis!(k => a[k].minus(&b[k])),
    )
}

#[inline(always)]
pub(crate) fn negated<R: Ring>(a: &Vector<R>) -> Vector<R> {
    R::formula(
        #[inline(always)]
        || per_axis!(k => a[k].negated()),
    )
}

#[inline(always)]
pub(crate) fn scaled<R: Ring>(a: &Vector<R>, factor: &R) -> Vector<R> {
    R::formula(
        #[inline(always)]
        || per_axis!(k => a[k].times(factor)),
    )
}

#[inline(always)]
pub(crate) fn dot<R: Ring>(a: &Vector<R>, b: &Vector<R>) -> R {
    R::formula(
        #[inline(always)]
        || {
            a[0].times(&b[0])
                .plus(&a[1].times(&b[1]))
                .plus(&a[2].times(&b[2]))
        },
    )
}

/// One component of `a × b`.
#[inline(always)]
pub(crate) fn cross_along<R: Ring>(a: &Vector<R>, b: &Vector<R>, axis: usize) -> R {
    R::formula(
        #[inline(always)]
        || {
            let (i, j) = other_axes(axis);
            a[i].times(&b[j]).minus(&a[j].times(&b[i]))
        },
    )
}

#[inline(always)]
pub(crate) fn cross<R: Ring>(a: &Vector<R>, b: &Vector<R>) -> Vector<R> {
    R::formula(
        #[inline(always)]
        || per_axis!(k => cross_along(a, b, k)),
    )
}

#[inline(always)]
pub(crate) fn determinant<R: Ring>(a: &Vector<R>, b: &Vector<R>, c: &Vector<R>) -> R {
    dot(a, &cross(b, c))
}
