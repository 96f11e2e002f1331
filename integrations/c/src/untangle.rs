//! Untangling.

use std::sync::Mutex;

use ccd::untangle::{self, Fault, Layer, Movement, Options, Untangler};

use crate::growing::{self, Growing};
use crate::handle::{self, lock, Handle};
use crate::pointers::{read, slice, List, Output};
use crate::points::{exact_ccd_mut_points, exact_ccd_points, Real};
use crate::results::exact_ccd_element;
use crate::status::{exact_ccd_status, guard, guard_serial, Failure, Outcome};

/// One frame of a body, a garment or a head of hair. It may be open or closed, wound either way, and in many pieces.
/// A vertex that nothing uses is a particle. Begin with exact_ccd_layer_init.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct exact_ccd_layer {
    /// Tells the library which fields there are, so that later versions can add more at the end.
    pub size: usize,
    /// The input. Layers may differ in precision.
    pub positions: exact_ccd_points,
    /// Where the result is written: as many points, in the same precision. They may be the input itself.
    pub untangled: exact_ccd_mut_points,
    /// 3 indices for each triangle.
    pub triangles: *const u32,
    /// How many triangles there are.
    pub triangle_count: usize,
    /// 2 indices for each loose edge, such as a rod or a hair.
    pub edges: *const u32,
    /// How many loose edges there are.
    pub edge_count: usize,
    /// Vertices that stay where they are.
    pub fixed_vertices: *const u32,
    /// How many of those there are.
    pub fixed_vertex_count: usize,
    /// Whether all of it stays where it is. Where fixed things cross each other, that is left, and listed.
    pub is_fixed: bool,
}

impl Growing for exact_ccd_layer {
    fn name() -> &'static str {
        "layer"
    }
}

/// Makes a layer empty. Pass `sizeof(exact_ccd_layer)` as the size.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_layer_init(
    layer: *mut exact_ccd_layer,
    size: usize,
) -> exact_ccd_status {
    guard_serial(|| growing::write(layer, size, exact_ccd_layer::empty(size)))
}

impl exact_ccd_layer {
    fn empty(size: usize) -> Self {
        let none = std::ptr::null();
        Self {
            size,
            positions: exact_ccd_points::of::<f64>(std::ptr::null(), 0, 0),
            untangled: exact_ccd_mut_points::of::<f64>(std::ptr::null_mut(), 0, 0),
            triangles: none,
            triangle_count: 0,
            edges: none,
            edge_count: 0,
            fixed_vertices: none,
            fixed_vertex_count: 0,
            is_fixed: false,
        }
    }

    /// The layers of an array, which are as far apart as the caller's own header says.
    unsafe fn all(layers: *const Self, count: usize) -> Outcome<Vec<Self>> {
        let stride = if count == 0 {
            0
        } else {
            read("layers", layers.cast::<usize>())?
        };
        let layer = |index: usize| growing::read(layers.byte_add(index * stride), Self::empty(0));
        (0..count)
            .map(|index| layer(index).map_err(in_layer(index)))
            .collect()
    }

    unsafe fn faces<'a>(&self) -> Outcome<&'a [[u32; 3]]> {
        slice("triangles", self.triangles.cast(), self.triangle_count)
    }

    /// The points are widened to `f64`, so that layers of both precisions can be untangled together.
    unsafe fn to_library(self) -> Outcome<Layer<f64>> {
        let mut layer = match self.positions.is_single("positions")? {
            true => Layer::new(&self.widened::<f32>()?, self.faces()?)?.stored_as_f32(),
            false => Layer::new(&self.widened::<f64>()?, self.faces()?)?,
        };
        if self.is_fixed {
            layer = layer.fixed();
        }
        let fixed = slice(
            "fixed_vertices",
            self.fixed_vertices,
            self.fixed_vertex_count,
        )?;
        Ok(layer
            .edges(slice("edges", self.edges.cast(), self.edge_count)?)
            .fixed_vertices(fixed))
    }

    /// It also checks the place for the result, so that nothing can fail once one layer has been written.
    unsafe fn widened<T: Real>(&self) -> Outcome<Vec<[f64; 3]>> {
        let points = self.positions.read::<T>("positions")?;
        self.untangled
            .typed::<T>("untangled")?
            .check_count("untangled", points.len())?;
        Ok(points.iter().map(|point| point.map(T::into)).collect())
    }

    unsafe fn write<T: Real>(&self, points: &[[f64; 3]]) -> Outcome {
        let narrowed = points.iter().map(|point| point.map(T::nearest_to));
        self.untangled
            .typed("untangled")
            .map(|place| place.write(narrowed))
    }
}

fn in_layer(index: usize) -> impl Fn(Failure) -> Failure {
    move |failure| failure.within(format_args!("layers[{index}]"))
}

/// Repairs meshes that intersect: one frame, or the frames of an animation, each from the one before. It also holds
/// what was left in the last frame.
pub struct exact_ccd_untangler(Mutex<Progress>);

#[derive(Clone)]
pub(crate) struct Progress {
    untangler: Untangler,
    movements: Vec<Movement>,
    intersections: Vec<exact_ccd_fault>,
    close_pairs: Vec<exact_ccd_fault>,
}

impl Handle for exact_ccd_untangler {
    type State = Progress;

    fn name() -> &'static str {
        "untangler"
    }

    fn state(&self) -> &Mutex<Progress> {
        &self.0
    }
}

/// Moves the vertices of one frame as little as it can, until nothing intersects and nothing but neighbours is
/// within `gap`. List the layers innermost first: where two cross, the later one ends outside.
///
/// `*is_clear` is exact, for the positions as they are written. If it is false they are the best that was found,
/// and an untangler can list what is left.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_untangle(
    layers: *const exact_ccd_layer,
    layer_count: usize,
    gap: f64,
    is_clear: *mut bool,
) -> exact_ccd_status {
    guard(|| {
        let is_clear = Output::new("is_clear", is_clear)?;
        is_clear.set(
            Progress::new(gap)?
                .next_frame(layers, layer_count)?
                .is_clear(),
        )
    })
}

/// Makes an untangler that has seen no frame. `gap` is as for exact_ccd_untangle.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_untangler_new(
    gap: f64,
    untangler: *mut *mut exact_ccd_untangler,
) -> exact_ccd_status {
    handle::create("untangler", untangler, || {
        Ok(exact_ccd_untangler(Mutex::new(Progress::new(gap)?)))
    })
}

/// Makes an independent untangler that goes on from the same frame.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_untangler_clone(
    untangler: *const exact_ccd_untangler,
    clone: *mut *mut exact_ccd_untangler,
) -> exact_ccd_status {
    handle::create("clone", clone, || {
        Ok(exact_ccd_untangler(Mutex::new(lock(untangler)?.clone())))
    })
}

/// Frees an untangler, or does nothing with NULL.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_untangler_free(untangler: *mut exact_ccd_untangler) {
    handle::free(untangler);
}

/// exact_ccd_untangle for the next frame. It follows from the last result, so things stay on their sides.
///
/// `*is_jump` is whether anything touches on the straight way from that result, or the topology has changed. The
/// first frame is no jump.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_untangler_next_frame(
    untangler: *mut exact_ccd_untangler,
    layers: *const exact_ccd_layer,
    layer_count: usize,
    is_clear: *mut bool,
    is_jump: *mut bool,
) -> exact_ccd_status {
    guard(|| {
        let (is_clear, is_jump) = (
            Output::new("is_clear", is_clear)?,
            Output::new("is_jump", is_jump)?,
        );
        let result = lock(untangler)?.next_frame(layers, layer_count)?;
        is_clear.set(result.is_clear())?;
        is_jump.set(result.is_jump())
    })
}

impl Progress {
    fn new(gap: f64) -> Outcome<Self> {
        let options = Options::new().gap(gap);
        // An empty frame checks the options now, and not only when the first frame comes.
        let _ = untangle::untangle::<f64>(&[], options)?;
        Ok(Self {
            untangler: Untangler::new(options),
            movements: Vec::new(),
            intersections: Vec::new(),
            close_pairs: Vec::new(),
        })
    }

    unsafe fn next_frame(
        &mut self,
        layers: *const exact_ccd_layer,
        count: usize,
    ) -> Outcome<untangle::Untangled<f64>> {
        let given = exact_ccd_layer::all(layers, count)?;
        let converted = (0..count).map(|index| given[index].to_library().map_err(in_layer(index)));
        let result = self
            .untangler
            .next_frame(&converted.collect::<Outcome<Vec<_>>>()?)?;

        let triangles = given
            .iter()
            .map(|layer| layer.faces())
            .collect::<Outcome<Vec<_>>>()?;
        let of = |fault: &Fault| exact_ccd_fault {
            layers: fault.layers(),
            elements: [0, 1].map(|side| {
                exact_ccd_element::of(fault.elements()[side], triangles[fault.layers()[side]])
            }),
        };
        self.intersections = result.intersections().iter().map(of).collect();
        self.close_pairs = result.close_pairs().iter().map(of).collect();
        self.movements = (0..count).map(|layer| result.movement(layer)).collect();
        for (index, layer) in given.iter().enumerate() {
            match layer.positions.is_single("positions")? {
                true => layer.write::<f32>(result.positions(index))?,
                false => layer.write::<f64>(result.positions(index))?,
            }
        }
        Ok(result)
    }
}

/// Two elements that intersect or are too close.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct exact_ccd_fault {
    /// The layers, the inner one first.
    pub layers: [usize; 2],
    /// An element of each, in that layer's own indices.
    pub elements: [exact_ccd_element; 2],
}

/// Lists what still intersects in the last frame.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_untangler_intersections(
    untangler: *const exact_ccd_untangler,
    items: *mut exact_ccd_fault,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    guard_serial(|| {
        List::new(items, capacity, count)?.fill(&lock(untangler)?.intersections, |&own| own)
    })
}

/// Lists what is still within the gap in the last frame, and is not a pair of neighbours.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_untangler_close_pairs(
    untangler: *const exact_ccd_untangler,
    items: *mut exact_ccd_fault,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    guard_serial(|| {
        List::new(items, capacity, count)?.fill(&lock(untangler)?.close_pairs, |&own| own)
    })
}

/// How far the vertices of a layer have moved from their input.
#[repr(C)]
pub struct exact_ccd_movement {
    /// How many have moved at all.
    pub vertices: usize,
    /// The mean distance, over all the layer's vertices.
    pub mean: f64,
    /// The largest distance.
    pub largest: f64,
}

/// Lists the movement of each layer of the last frame.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_untangler_movements(
    untangler: *const exact_ccd_untangler,
    items: *mut exact_ccd_movement,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    let of = |moved: &Movement| exact_ccd_movement {
        vertices: moved.vertices,
        mean: moved.mean,
        largest: moved.largest,
    };
    guard_serial(|| List::new(items, capacity, count)?.fill(&lock(untangler)?.movements, of))
}
