//! A small shaded renderer: smooth normals, one light with shadows, and a wireframe on request.

use std::collections::BTreeSet;

use glam::{DVec3, Vec2, Vec3A};
use rayon::prelude::*;

use super::frame::{Colour, Frame};
use super::raster::{Projection, Raster};

/// The back of every sheet.
const LINING: Colour = [252, 234, 204];
const BACKGROUND: Colour = [255; 3];
/// Samples per pixel in each direction.
const SAMPLES: usize = 2;
const SHADOW_MAP_SIDE: usize = 768;

#[derive(Clone, Copy)]
pub struct Camera {
    target: DVec3,
    towards_eye: DVec3,
    span: f64,
}

impl Camera {
    /// An orthographic view, `span` metres wide.
    pub fn new(target: DVec3, towards_eye: DVec3, span: f64) -> Self {
        Self {
            target,
            towards_eye: towards_eye.normalize(),
            span,
        }
    }
}

pub struct Renderer {
    pub camera: Camera,
    pub size: [usize; 2],
}

/// Every pixel is one of these, darkened, or a blend at an outline.
pub fn base_colours(frame: &Frame) -> Vec<Colour> {
    let colours = frame.looks.iter().map(|look| look.colour);
    Vec::from_iter(BTreeSet::from_iter(colours.chain([LINING, BACKGROUND])))
}

impl Renderer {
    /// The pixels, row by row from the top.
    pub fn render(&self, frame: &Frame) -> Vec<Colour> {
        let frame = &frame.fleshed_out();
        let shader = Shader::new(self, frame);
        let [width, height] = self.size;
        let pixel = |index: usize| {
            let (x, y) = (index % width * SAMPLES, index / width * SAMPLES);
            let samples = 0..SAMPLES * SAMPLES;
            let colours = samples.map(|i| shader.colour(x + i % SAMPLES, y + i / SAMPLES));
            let mean = colours.sum::<Vec3A>() / (SAMPLES * SAMPLES) as f32;
            mean.to_array().map(|channel| (channel + 0.5) as u8)
        };
        (0..width * height).into_par_iter().map(pixel).collect()
    }
}

struct Shader<'a> {
    frame: &'a Frame,
    positions: Vec<Vec3A>,
    normals: Vec<Vec3A>,
    view: Raster,
    towards_eye: Vec3A,
    towards_light: Vec3A,
    light: Projection,
    shadow_map: Raster,
    /// The side of one of its pixels, in metres.
    shadow_texel: f32,
}

impl<'a> Shader<'a> {
    fn new(renderer: &Renderer, frame: &'a Frame) -> Self {
        let shape = &frame.shape;
        let positions: Vec<Vec3A> = shape.positions.iter().map(|p| p.as_vec3a()).collect();
        let mut normals = vec![Vec3A::ZERO; positions.len()];
        for triangle in &shape.triangles {
            let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
            for &vertex in triangle {
                normals[vertex as usize] += (b - a).cross(c - a);
            }
        }
        normals.iter_mut().for_each(|n| *n = n.normalize_or_zero());

        let camera = renderer.camera;
        let size = renderer.size.map(|pixels| pixels * SAMPLES);
        let eye = Projection::new(camera.target, camera.towards_eye, camera.span, size);
        let left = camera.towards_eye.cross(DVec3::Z);
        let towards_light = (camera.towards_eye * 0.6 + left * 0.8 + DVec3::Z).normalize();
        let (map_span, map_size) = (camera.span * 1.6, [SHADOW_MAP_SIDE; 2]);
        let light = Projection::new(camera.target, towards_light, map_span, map_size);
        Self {
            frame,
            view: Raster::new(&eye, size, &positions, &shape.triangles),
            shadow_map: Raster::new(&light, map_size, &positions, &shape.triangles),
            shadow_texel: map_span as f32 / SHADOW_MAP_SIDE as f32,
            towards_eye: camera.towards_eye.as_vec3a(),
            towards_light: towards_light.as_vec3a(),
            light,
            positions,
            normals,
        }
    }

    fn colour(&self, x: usize, y: usize) -> Vec3A {
        let Some(index) = self.view.triangle(x, y) else {
            return BACKGROUND.map(f32::from).into();
        };
        let (triangle, footprint) = (
            self.frame.shape.triangles[index],
            &self.view.footprints[index],
        );
        let weights = footprint.weights(x, y);
        let blend = |values: &[Vec3A]| -> Vec3A {
            let term = |i: usize| values[triangle[i] as usize] * weights[i];
            term(0) + term(1) + term(2)
        };
        let look = self.frame.looks[triangle[0] as usize];
        let normal = blend(&self.normals).normalize_or_zero();
        let (colour, normal) = if footprint.faces_the_eye() {
            (look.colour, normal)
        } else {
            (LINING, -normal)
        };

        let mut brightness = self.lighting(blend(&self.positions), normal);
        if look.has_wireframe {
            brightness *= (0.45 + 0.5 * footprint.distance_to_side(weights)).min(1.0);
        } else if let Some(side) = look.checker {
            let corner =
                |i: usize| self.frame.shape.rest[triangle[i] as usize].as_vec2() * weights[i];
            let square = ((0..3).map(corner).sum::<Vec2>() / side as f32).floor();
            if square.element_sum() as i32 % 2 != 0 {
                brightness *= 0.88;
            }
        }
        Vec3A::from(colour.map(f32::from)) * brightness
    }

    /// From 0 to 1, with the display's gamma.
    fn lighting(&self, point: Vec3A, normal: Vec3A) -> f32 {
        let sky = 0.14 + 0.09 * normal.z;
        let fill = 0.24 * normal.dot(self.towards_eye).max(0.0);
        let key = 0.68 * normal.dot(self.towards_light).max(0.0);
        (sky + fill + key * self.exposure(point, normal))
            .min(1.0)
            .sqrt()
    }

    /// The share of the shadow map's nearby pixels in which the light reaches a point.
    fn exposure(&self, point: Vec3A, normal: Vec3A) -> f32 {
        // Lifted off the surface, which would otherwise shadow itself.
        let seen = self.light.apply(point + normal * (2.5 * self.shadow_texel));
        let corner = seen.truncate() - 1.5;
        if corner.min_element() < 0.0 {
            return 1.0;
        }
        let tent = |fraction: f32| [1.0 - fraction, 1.0, 1.0, fraction];
        let (left, top) = (corner.x as usize, corner.y as usize);
        let (across, down) = (tent(corner.x - left as f32), tent(corner.y - top as f32));
        let mut lit = 0.0;
        for (j, row_weight) in down.into_iter().enumerate() {
            for (i, column_weight) in across.into_iter().enumerate() {
                if seen.z < self.shadow_map.depth(left + i, top + j) + 1.0 {
                    lit += row_weight * column_weight;
                }
            }
        }
        lit / 9.0
    }
}
