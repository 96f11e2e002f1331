//! Real Rapier worlds, with controls in which Rapier alone fails.

mod audit;
mod bullets;
mod errors;
mod judge;
mod mirroring;
mod random;
mod shapes;
mod soft_bodies;
mod worlds;
