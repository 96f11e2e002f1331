//! A number that counts roundings, to recompute the error constants.

use crate::number::Ring;

/// A formula multiplied out: for each term, its set of symbols and the roundings it went through.
#[derive(Clone, Debug)]
pub(crate) struct Tally(Vec<(u32, u32)>);

impl Tally {
    /// An input that is at most `symbol` in size and has been rounded so many times.
    pub(crate) fn input(symbol: usize, roundings: u32) -> Self {
        Self(vec![(1 << symbol, roundings)])
    }

    /// The most roundings of one term.
    pub(crate) fn depth(&self) -> u32 {
        self.0.iter().map(|term| term.1).max().unwrap()
    }

    /// To first order the error is at most this, times `u`, times the sum of the distinct
    /// products of symbols.
    pub(crate) fn constant(&self) -> u32 {
        let total = |symbols| {
            let alike = self.0.iter().filter(|term| term.0 == symbols);
            alike.map(|term| term.1).sum()
        };
        self.0.iter().map(|term| total(term.0)).max().unwrap()
    }
}

impl Ring for Tally {
    fn plus(&self, other: &Self) -> Self {
        let terms = self.0.iter().chain(&other.0);
        Self(terms.map(|term| (term.0, term.1 + 1)).collect())
    }

    fn minus(&self, other: &Self) -> Self {
        self.plus(other)
    }

    fn times(&self, other: &Self) -> Self {
        let products = |a: (u32, u32)| other.0.iter().map(move |b| (a.0 | b.0, a.1 + b.1 + 1));
        Self(self.0.iter().copied().flat_map(products).collect())
    }

    fn negated(&self) -> Self {
        self.clone()
    }
}
