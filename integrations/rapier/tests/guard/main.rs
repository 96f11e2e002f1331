//! Real Rapier worlds, with controls in which Rapier alone fails.

mod audit;
mod bullets;
mod errors;
mod events;
mod judge;
mod mirroring;
mod outcomes;
mod random;
mod shapes;
mod soft_bodies;
mod worlds;
