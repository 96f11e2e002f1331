//! Finds the nearest triangle at each pixel of an orthographic view.

use glam::{DVec3, Mat3A, Vec2, Vec3A, Vec3Swizzles};

/// Maps space to pixels in x and y, and to depth, in the same unit, in z.
pub struct Projection {
    linear: Mat3A,
    offset: Vec3A,
}

impl Projection {
    /// Looks at `target` from the side that `towards_eye` points to, and shows `span` metres across.
    pub fn new(target: DVec3, towards_eye: DVec3, span: f64, [width, height]: [usize; 2]) -> Self {
        let forward = -towards_eye.normalize().as_vec3a();
        let right = forward.cross(Vec3A::Z).normalize();
        let axes = Mat3A::from_cols(right, forward.cross(right), forward);
        let linear = axes.transpose() * (width as f32 / span as f32);
        let centre = Vec3A::new(width as f32, height as f32, 0.0) / 2.0;
        Self {
            linear,
            offset: centre - linear * target.as_vec3a(),
        }
    }

    pub fn apply(&self, point: Vec3A) -> Vec3A {
        self.linear * point + self.offset
    }
}

/// A triangle after projection.
pub struct Footprint {
    corners: [Vec2; 3],
    depths: Vec3A,
    doubled_area: f32,
}

impl Footprint {
    fn new([a, b, c]: [Vec3A; 3]) -> Self {
        Self {
            corners: [a.xy(), b.xy(), c.xy()],
            depths: Vec3A::new(a.z, b.z, c.z),
            doubled_area: (b - a).xy().perp_dot((c - a).xy()),
        }
    }

    /// The barycentric coordinates of a pixel's centre.
    pub fn weights(&self, x: usize, y: usize) -> Vec3A {
        let centre = Vec2::new(x as f32, y as f32) + 0.5;
        let [a, b, c] = self.corners.map(|corner| corner - centre);
        Vec3A::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / self.doubled_area
    }

    /// In pixels.
    pub fn distance_to_side(&self, weights: Vec3A) -> f32 {
        let [a, b, c] = self.corners;
        let sides = Vec3A::new(b.distance(c), c.distance(a), a.distance(b));
        (weights * self.doubled_area.abs() / sides).min_element()
    }

    pub fn faces_the_eye(&self) -> bool {
        // Rows count downwards, which mirrors the winding.
        self.doubled_area < 0.0
    }
}

pub struct Raster {
    width: usize,
    height: usize,
    pub footprints: Vec<Footprint>,
    depths: Vec<f32>,
    triangles: Vec<u32>,
}

impl Raster {
    pub fn new(
        projection: &Projection,
        [width, height]: [usize; 2],
        positions: &[Vec3A],
        triangles: &[[u32; 3]],
    ) -> Self {
        let project = |vertex: u32| projection.apply(positions[vertex as usize]);
        let footprints = triangles.iter().map(|t| Footprint::new(t.map(project)));
        let mut raster = Self {
            width,
            height,
            footprints: footprints.collect(),
            depths: vec![f32::INFINITY; width * height],
            triangles: vec![0; width * height],
        };
        (0..triangles.len()).for_each(|triangle| raster.draw(triangle));
        raster
    }

    /// Infinite where there is nothing, and outside the view.
    pub fn depth(&self, x: usize, y: usize) -> f32 {
        if x < self.width && y < self.height {
            self.depths[y * self.width + x]
        } else {
            f32::INFINITY
        }
    }

    pub fn triangle(&self, x: usize, y: usize) -> Option<usize> {
        let is_covered = self.depth(x, y).is_finite();
        is_covered.then(|| self.triangles[y * self.width + x] as usize)
    }

    fn draw(&mut self, triangle: usize) {
        let footprint = &self.footprints[triangle];
        let [a, b, c] = footprint.corners;
        let (low, high) = (a.min(b).min(c), a.max(b).max(c).ceil());
        for y in low.y as usize..self.height.min(high.y as usize) {
            for x in low.x as usize..self.width.min(high.x as usize) {
                let weights = footprint.weights(x, y);
                let (depth, pixel) = (weights.dot(footprint.depths), y * self.width + x);
                if weights.cmpge(Vec3A::ZERO).all() && depth < self.depths[pixel] {
                    self.depths[pixel] = depth;
                    self.triangles[pixel] = triangle as u32;
                }
            }
        }
    }
}
