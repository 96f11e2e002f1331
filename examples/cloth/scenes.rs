//! The scenes. Lengths are in metres, times in seconds, and z is up.

use std::f64::consts::FRAC_PI_2;

use clap::ValueEnum;
use glam::{DQuat, DVec2, DVec3, dvec2, dvec3};

use crate::adapt::Refinement;
use crate::common::frame::{CHALK, Colour, DYES, STEEL};
use crate::common::render::Camera;
use crate::common::shapes;
use crate::elements::Fabric;
use crate::world::{Body, Role, World};

pub const COTTON: Fabric = Fabric {
    density: 0.2,
    stretch: 400.0,
    shear: 40.0,
    bending: 4e-5,
    rest_curvature: DVec2::ZERO,
    damping: 0.003,
    drag: 3.0,
};

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Name {
    /// A strip, curved at rest, falls on the ground and folds onto itself
    Strip,
    /// A sheet falls on a spinning ball and is wound up by friction, with remeshing
    Ball,
    /// Four sheets fall on one another over a log, with remeshing
    Layers,
    /// Six sheets are flung at a post so hard that they need impact zones
    Crash,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Size {
    /// Coarse meshes, for a quick look
    Small,
    /// A minute or two on two cores
    Default,
    /// The paper's strip of 40 × 400 vertices, and finer remeshing in the other scenes
    Paper,
}

impl Size {
    fn pick<T>(self, small: T, default: T, paper: T) -> T {
        match self {
            Self::Small => small,
            Self::Default => default,
            Self::Paper => paper,
        }
    }
}

pub struct Scene {
    pub world: World,
    pub fabric: Fabric,
    pub thickness: f64,
    pub refinement: Option<Refinement>,
    /// Long enough to come to rest.
    pub seconds: f64,
    pub camera: Camera,
}

impl Scene {
    pub fn new(name: Name, size: Size) -> Self {
        match name {
            Name::Strip => strip(size),
            Name::Ball => ball(size),
            Name::Layers => layers(size),
            Name::Crash => crash(size),
        }
    }
}

fn strip(size: Size) -> Scene {
    let fabric = Fabric {
        rest_curvature: dvec2(1.0, 0.0),
        bending: 1.2e-3,
        drag: 5.0,
        ..COTTON
    };
    let extent = dvec2(0.3, 3.0);
    let upright = DQuat::from_rotation_x(FRAC_PI_2 - 0.02) * DQuat::from_rotation_z(0.01);
    let place = |rest| upright * fabric.rest_shape(rest) + DVec3::Z * (extent.y / 2.0 + 0.03);
    let grid = size.pick([8, 80], [20, 200], [40, 400]);
    let mut world = ground(1.0);
    world.add(shapes::sheet(extent, grid, place), cloth(DYES[0], 0.05));
    Scene {
        world,
        fabric,
        thickness: 0.003,
        refinement: None,
        seconds: 6.0,
        camera: Camera::new(dvec3(0.0, 0.0, 0.16), dvec3(1.0, -0.7, 0.5), 1.1),
    }
}

fn ball(size: Size) -> Scene {
    const RADIUS: f64 = 0.2;
    let centre = DVec3::Z * (RADIUS + 0.03);
    let mut world = ground(0.6);
    let ball = Body {
        role: Role::Spinning {
            rate: 4.0,
            from: 0.5,
            until: 2.6,
        },
        friction: 4.5,
        colour: STEEL,
        checker: Some(0.25),
    };
    world.add(
        shapes::capsule(RADIUS, 0.0, 10, |point| point + centre),
        ball,
    );
    let place = |rest: DVec2| (rest + dvec2(0.02, 0.01)).extend(centre.z + RADIUS + 0.05);
    let refinement = refinement(size.pick(0.04, 0.018, 0.012));
    let sheet = refinement.coarse_sheet(DVec2::splat(1.4), place);
    world.add(sheet, cloth(DYES[3], 0.1));
    Scene {
        world,
        fabric: COTTON,
        thickness: 0.003,
        refinement: Some(refinement),
        seconds: 4.0,
        camera: Camera::new(dvec3(0.0, 0.0, 0.16), dvec3(0.5, -1.0, 0.65), 1.5),
    }
}

fn layers(size: Size) -> Scene {
    const RADIUS: f64 = 0.09;
    const HEIGHT: f64 = 0.24;
    let mut world = ground(1.0);
    let log = Body {
        role: Role::Fixed,
        friction: 1.0,
        colour: STEEL,
        checker: None,
    };
    let lay_down = |point| DQuat::from_rotation_y(FRAC_PI_2) * point + DVec3::Z * HEIGHT;
    world.add(shapes::capsule(RADIUS, 0.3, 10, lay_down), log);
    let refinement = refinement(size.pick(0.045, 0.024, 0.014));
    for (layer, dye) in (0..).map(f64::from).zip(DYES) {
        let turn = DVec2::from_angle(0.2 + 0.6 * layer);
        let height = HEIGHT + RADIUS + 0.05 + 0.12 * layer;
        let extent = DVec2::splat(1.0 - 0.12 * layer);
        let sheet = refinement.coarse_sheet(extent, |rest| turn.rotate(rest).extend(height));
        world.add(sheet, cloth(dye, 0.1));
    }
    Scene {
        world,
        fabric: COTTON,
        thickness: 0.004,
        refinement: Some(refinement),
        seconds: 3.0,
        camera: Camera::new(dvec3(0.0, 0.0, 0.2), dvec3(0.8, -1.0, 0.7), 1.45),
    }
}

fn crash(size: Size) -> Scene {
    const SPEED: f64 = 60.0;
    let mut world = ground(1.0);
    let post = Body {
        role: Role::Fixed,
        friction: 1.0,
        colour: STEEL,
        checker: None,
    };
    world.add(
        shapes::capsule(0.06, 0.8, 5, |point| point + DVec3::Z * 0.47),
        post,
    );
    let first = world.vertices.len();
    for (layer, &dye) in (0..6).map(f64::from).zip(DYES.iter().cycle()) {
        let place = |rest: DVec2| {
            let turned = DVec2::from_angle(0.3 * layer).rotate(rest);
            dvec3(0.01 * layer + turned.x, 0.3 + 0.01 * layer, 0.5 + turned.y)
        };
        world.add(
            shapes::sheet(DVec2::splat(0.6), [size.pick(10, 24, 40); 2], place),
            cloth(dye, 0.1),
        );
    }
    for vertex in &mut world.vertices[first..] {
        vertex.velocity = DVec3::NEG_Y * SPEED;
    }
    Scene {
        world,
        fabric: Fabric {
            drag: 6.0,
            ..COTTON
        },
        thickness: 0.003,
        refinement: None,
        seconds: 3.0,
        camera: Camera::new(dvec3(0.0, 0.0, 0.35), dvec3(1.0, 0.6, 0.5), 1.7),
    }
}

fn refinement(shortest_edge: f64) -> Refinement {
    Refinement {
        shortest_edge,
        longest_edge: 0.08,
    }
}

fn ground(friction: f64) -> World {
    let mut world = World::default();
    let plane = shapes::sheet(DVec2::splat(8.0), [2, 2], |rest| rest.extend(0.0));
    let body = Body {
        role: Role::Fixed,
        friction,
        colour: CHALK,
        checker: None,
    };
    world.add(plane, body);
    world
}

fn cloth(colour: Colour, checker: f64) -> Body {
    Body {
        role: Role::Cloth,
        friction: 0.6,
        colour,
        checker: Some(checker),
    }
}
