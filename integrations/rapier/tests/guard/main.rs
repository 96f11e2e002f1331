//! Real Rapier worlds, with controls in which Rapier alone fails.

mod audit;
mod bullets;
mod errors;
mod mirroring;
mod shapes;
mod soft_bodies;
mod worlds;
