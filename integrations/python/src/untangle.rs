//! Untangling.

use std::sync::Mutex;

use ccd::Error;
use ccd::untangle::{self, Options, Untangled};
use pyo3::prelude::*;

use crate::arrays::Array;
use crate::bytes::Bytes;
use crate::threads::{detached, in_turn};
use crate::{invalid, records};

/// The tuple `(points, triangles, edges, fixed_vertices, is_float32)`. The points are widened to `f64`, so
/// that layers of both precisions can be untangled together.
#[derive(FromPyObject)]
pub struct Layer(Array<f64>, Array<u32>, Array<u32>, Array<u32>, bool);

impl Layer {
    fn to_library(&self) -> Result<untangle::Layer<f64>, Error> {
        let Self(points, triangles, edges, fixed, is_f32) = self;
        let layer = untangle::Layer::new(points.rows::<3>(), triangles.rows())?;
        let layer = layer.edges(edges.rows()).fixed_vertices(fixed.flat());
        Ok(if *is_f32 {
            layer.stored_as_f32()
        } else {
            layer
        })
    }
}

/// The positions, and the number of moved vertices with the mean and the largest distance.
type LayerTuple = (Bytes, (usize, f64, f64));

/// The layers, the intersections, the close pairs, and whether the frame is a jump.
type UntangledTuple = (Vec<LayerTuple>, Bytes, Bytes, bool);

/// Python threads that share one take turns.
#[pyclass(frozen, module = "exact_ccd._native")]
pub struct Untangler(Mutex<untangle::Untangler>);

#[pymethods]
impl Untangler {
    #[new]
    fn new(py: Python<'_>, gap: f64) -> PyResult<Self> {
        let options = Options::new().gap(gap);
        // An empty frame checks the options now, and not only when the first frame comes.
        let _ = detached(py, || untangle::untangle::<f64>(&[], options))?;
        Ok(Self(Mutex::new(untangle::Untangler::new(options))))
    }

    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        in_turn(py, &self.0, "untangler", |untangler| {
            Ok(Self(Mutex::new(untangler.clone())))
        })
    }

    fn next_frame(&self, py: Python<'_>, layers: Vec<Layer>) -> PyResult<UntangledTuple> {
        let converted = py.detach(|| {
            let convert = |(index, layer): (usize, &Layer)| {
                (layer.to_library()).map_err(|error| invalid(format!("layers[{index}]: {error}")))
            };
            layers
                .iter()
                .enumerate()
                .map(convert)
                .collect::<PyResult<Vec<_>>>()
        })?;
        in_turn(py, &self.0, "untangler", |untangler| {
            Ok(tuple(&untangler.next_frame(&converted)?, &layers))
        })
    }
}

fn tuple(result: &Untangled<f64>, layers: &[Layer]) -> UntangledTuple {
    let of_layer = |layer| {
        let moved = result.movement(layer);
        (
            result.positions(layer).to_vec().into(),
            (moved.vertices, moved.mean, moved.largest),
        )
    };
    let triangles = Vec::from_iter(layers.iter().map(|layer| layer.1.rows()));
    (
        (0..layers.len()).map(of_layer).collect(),
        records::faults(result.intersections(), &triangles),
        records::faults(result.close_pairs(), &triangles),
        result.is_jump(),
    )
}
