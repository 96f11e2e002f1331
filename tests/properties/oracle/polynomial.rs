//! Integer polynomials, and their real roots by Sturm's theorem.

use num_bigint::{BigInt, Sign};
use std::ops::{Add, Mul, Neg, Sub};

/// The number `numerator / 2^shift`.
#[derive(Clone, Debug)]
pub struct Dyadic {
    pub numerator: BigInt,
    pub shift: usize,
}

impl Dyadic {
    pub fn new(value: f64) -> Self {
        let ratio = num_rational::BigRational::from_float(value).expect("a finite number");
        Self {
            numerator: ratio.numer().clone(),
            shift: ratio.denom().bits() as usize - 1,
        }
    }

    /// The number times `2^shift`, which must make it an integer.
    pub fn scaled(&self, shift: usize) -> BigInt {
        &self.numerator << (shift - self.shift)
    }

    fn midpoint(&self, other: &Self) -> Self {
        let shift = self.shift.max(other.shift);
        Self {
            numerator: self.scaled(shift) + other.scaled(shift),
            shift: shift + 1,
        }
    }
}

/// Coefficients from the constant up, with no leading zero.
#[derive(Clone, Debug)]
pub struct Polynomial(Vec<BigInt>);

impl Polynomial {
    pub fn new(mut coefficients: Vec<BigInt>) -> Self {
        while coefficients.last() == Some(&BigInt::ZERO) {
            coefficients.pop();
        }
        Self(coefficients)
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn sign_at(&self, t: &Dyadic) -> Sign {
        let mut value = BigInt::ZERO;
        for (power, coefficient) in self.0.iter().rev().enumerate() {
            value = value * &t.numerator + (coefficient << (power * t.shift));
        }
        value.sign()
    }

    /// The sign a little after `t`. Using it lets a root lie on an interval's end.
    fn sign_after(&self, t: &Dyadic) -> Sign {
        match self.sign_at(t) {
            Sign::NoSign if !self.is_zero() => self.derivative().sign_after(t),
            sign => sign,
        }
    }

    fn derivative(&self) -> Self {
        let terms = self.0.iter().enumerate().skip(1);
        Self(terms.map(|(power, c)| c * power).collect())
    }

    /// The remainder of `multiplier · self`, and that positive multiplier.
    fn pseudo_remainder(&self, divisor: &Self) -> (Self, BigInt) {
        let (lead, lower) = divisor.0.split_last().unwrap();
        let size = BigInt::from(lead.magnitude().clone());
        let (mut rest, mut multiplier) = (self.0.clone(), BigInt::from(1));
        while rest.len() > lower.len() {
            let top = rest.pop().unwrap();
            let top = if *lead == size { top } else { -top };
            let offset = rest.len() - lower.len();
            rest.iter_mut().for_each(|c| *c *= &size);
            for (c, d) in rest[offset..].iter_mut().zip(lower) {
                *c -= &top * d;
            }
            multiplier *= &size;
        }
        (Self::new(rest), multiplier)
    }

    /// The distinct roots in (0, 1], in order. The zero polynomial has none.
    pub fn roots(&self) -> Vec<Root> {
        let chain = SturmChain::new(self, &self.derivative());
        let mut roots = Vec::new();
        let mut pending = vec![(Dyadic::new(0.0), Dyadic::new(1.0))];
        while let Some((low, high)) = pending.pop() {
            match chain.count(&low, &high) {
                0 => {}
                1 => roots.push(Root {
                    chain: chain.clone(),
                    rank: roots.len() as i32 + 1,
                    low,
                    high,
                }),
                _ => {
                    let middle = low.midpoint(&high);
                    pending.extend([(middle.clone(), high), (low, middle)]);
                }
            }
        }
        roots
    }
}

/// Two polynomials, then each negated remainder, up to positive factors.
#[derive(Clone)]
struct SturmChain(Vec<Polynomial>);

impl SturmChain {
    fn new(first: &Polynomial, second: &Polynomial) -> Self {
        let mut chain = vec![first.clone(), second.clone()];
        // Collins: each remainder is divisible by the multiplier of the step before.
        let mut divisor = BigInt::from(1);
        while !chain[chain.len() - 1].is_zero() {
            let (rest, multiplier) =
                chain[chain.len() - 2].pseudo_remainder(&chain[chain.len() - 1]);
            chain.push(Polynomial(rest.0.iter().map(|c| -c / &divisor).collect()));
            divisor = multiplier;
        }
        chain.pop();
        Self(chain)
    }

    /// For the chain of `f` and `f′g`: the sum of the signs of `g` at the roots of `f` in
    /// (low, high].
    fn count(&self, low: &Dyadic, high: &Dyadic) -> i32 {
        self.sign_changes(low) - self.sign_changes(high)
    }

    fn sign_changes(&self, t: &Dyadic) -> i32 {
        let signs: Vec<Sign> = self.0.iter().map(|p| p.sign_after(t)).collect();
        signs.windows(2).filter(|pair| pair[0] != pair[1]).count() as i32
    }
}

/// The only root of a polynomial in (low, high].
pub struct Root {
    chain: SturmChain,
    /// 1 for the first root after 0.
    rank: i32,
    low: Dyadic,
    high: Dyadic,
}

impl Root {
    pub fn sign_of(&self, other: &Polynomial) -> Sign {
        let own = &self.chain.0[0];
        let chain = SturmChain::new(own, &(&own.derivative() * other));
        BigInt::from(chain.count(&self.low, &self.high)).sign()
    }

    pub fn has_odd_multiplicity(&self) -> bool {
        let own = &self.chain.0[0];
        own.sign_after(&self.low) != own.sign_after(&self.high)
    }

    /// The largest float that is not above the root, by bisection on the bits.
    pub fn rounded_down(&self) -> f64 {
        let changes_at_zero = self.chain.sign_changes(&Dyadic::new(0.0));
        let is_above_root = |bits: u64| {
            let t = Dyadic::new(f64::from_bits(bits));
            let roots_up_to = changes_at_zero - self.chain.sign_changes(&t);
            let roots_at = i32::from(self.chain.0[0].sign_at(&t) == Sign::NoSign);
            roots_up_to - roots_at >= self.rank
        };
        let (mut low, mut high) = (0, 1.0_f64.to_bits() + 1);
        while high - low > 1 {
            let middle = low.midpoint(high);
            if is_above_root(middle) {
                high = middle;
            } else {
                low = middle;
            }
        }
        f64::from_bits(low)
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: Self) -> Polynomial {
        let mut sum = self.0.clone();
        sum.resize(sum.len().max(other.0.len()), BigInt::ZERO);
        sum.iter_mut().zip(&other.0).for_each(|(a, b)| *a += b);
        Polynomial::new(sum)
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        Polynomial(self.0.iter().map(|c| -c).collect())
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: Self) -> Polynomial {
        self + &-other
    }
}

impl Mul for &Polynomial {
    type Output = Polynomial;

    fn mul(self, other: Self) -> Polynomial {
        let mut product = vec![BigInt::ZERO; self.0.len() + other.0.len()];
        for (i, a) in self.0.iter().enumerate() {
            for (j, b) in other.0.iter().enumerate() {
                product[i + j] += a * b;
            }
        }
        Polynomial::new(product)
    }
}
