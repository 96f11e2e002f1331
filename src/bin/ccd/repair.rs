//! Untangles one frame, writes it, and checks the files as they are written.

use std::path::PathBuf;
use std::time::Instant;

use ccd::io::Rewriter;
use ccd::mesh::{self, Element};
use ccd::untangle::{Fault, Layer, Movement, Options, Untangled, Untangler, untangle};

use crate::assembly::{Assembly, Topology};
use crate::fixing::Fixed;
use crate::notes::Notes;
use crate::parts::{Cleaning, Parts};
use crate::picture::{Colour, Picture};
use crate::regions::Regions;
use crate::still::Still;
use crate::{Result, destination};

/// How often an output is untangled again, if its polygons get other triangles each time.
const MOST_RETOUCHES: usize = 5;

/// What lasts from frame to frame.
pub struct Repairer {
    options: Options,
    untangler: Untangler,
    fixed: Vec<Fixed>,
    /// The frames of each layer.
    pub outputs: Vec<Vec<PathBuf>>,
    cleaning: Cleaning,
    pub picture: Picture,
    topology: Topology,
    /// The positions that were written for the frame before.
    previous: Option<Vec<[f64; 3]>>,
}

/// One frame as it has been written.
pub struct Repair {
    /// The intersections of the output, as `ccd check --together` finds them.
    pub left: Still,
    pub close_pair_count: usize,
    pub close_regions: Regions,
    pub intersections_before: usize,
    /// For each layer.
    pub movements: Vec<Movement>,
    pub is_jump: bool,
    pub seconds: f64,
}

impl Repair {
    pub fn is_clear(&self) -> bool {
        self.left.count() == 0 && self.close_pair_count == 0
    }
}

impl Repairer {
    pub fn new(
        options: Options,
        fixed: Vec<Fixed>,
        outputs: Vec<Vec<PathBuf>>,
        cleaning: Cleaning,
        picture: Picture,
    ) -> Self {
        Self {
            options,
            untangler: Untangler::new(options),
            fixed,
            outputs,
            cleaning,
            picture,
            topology: Topology::default(),
            previous: None,
        }
    }

    /// Also notes what caused the findings, and draws what is left if it is the first.
    pub fn repair(&mut self, index: usize, input: &Assembly, notes: &mut Notes) -> Result<Repair> {
        let parts = input.parts().iter().zip(&self.fixed);
        let rewriters =
            parts.map(|(part, fixed)| (!fixed.is_whole).then(|| Rewriter::of_frame(part)));
        let rewriters: Vec<_> = rewriters
            .map(Option::transpose)
            .collect::<std::result::Result<_, _>>()?;
        let before = Still::find(input, &mut self.topology)?;
        before.explain(notes);
        if notes.has_seams() {
            notes.add("without --weld, the two sides of a seam are moved apart".to_owned());
        }

        let clock = Instant::now();
        let mut start = input.clone();
        let mut result = self
            .untangler
            .next_frame(&self.layers(input, &start, &rewriters)?)?;
        let is_jump = result.is_jump();
        let mut left = self.write(index, input, &rewriters, &result)?;
        // A polygon's triangles depend on its shape, so the output may be read with other triangles
        // than were certified. If those intersect, the output itself is untangled. The untangler is
        // not told, since it would take the other triangles for a new topology.
        for _ in 0..MOST_RETOUCHES {
            let has_same_vertices = left.frame().positions.len() == input.positions.len();
            if left.count() <= result.intersections().len() || !has_same_vertices {
                break;
            }
            start = left.frame().clone();
            result = untangle(&self.layers(input, &start, &rewriters)?, self.options)?;
            left = self.write(index, input, &rewriters, &result)?;
        }
        let seconds = clock.elapsed().as_secs_f64();

        let layers = 0..input.parts().len();
        // This is the output, in the numbering and with the triangles of `result`.
        let mut certified = start;
        certified.names.clone_from(&left.frame().names);
        certified.positions = Vec::from_iter(
            layers
                .clone()
                .flat_map(|layer| result.positions(layer))
                .copied(),
        );
        let close_pairs = close_pairs(&result, &certified, &left);
        self.draw(&left, &certified, &close_pairs, notes)?;
        let is_fixed = |layer: &usize| self.fixed[*layer].is_whole;
        let mut faults = result.intersections().iter().chain(result.close_pairs());
        if faults.any(|fault| fault.layers().iter().all(is_fixed)) {
            notes.add(
                "some of what is left lies within or between fixed layers, which cannot move"
                    .to_owned(),
            );
        }

        // The untangler has judged the step without the retouches, so it is swept again as written.
        let is_jump = match self.previous.replace(certified.positions.clone()) {
            Some(previous) if !is_jump => !(self.topology.of(input)?).is_clear(
                &previous,
                &certified.positions,
                mesh::Options::new(),
            )?,
            _ => is_jump,
        };
        let moved = |layer: usize| {
            movement(
                input.parts()[layer].mesh().positions(),
                result.positions(layer),
            )
        };
        Ok(Repair {
            close_pair_count: close_pairs.len(),
            close_regions: Regions::of(&certified, &close_pairs),
            intersections_before: before.count(),
            movements: layers.map(moved).collect(),
            left,
            is_jump,
            seconds,
        })
    }

    fn draw(
        &mut self,
        left: &Still,
        certified: &Assembly,
        close_pairs: &[[Element; 2]],
        notes: &mut Notes,
    ) -> Result<()> {
        if left.count() == 0 && close_pairs.is_empty() {
            return Ok(());
        }
        // If the output is read with other vertices or more triangles, the indices of the close pairs mean nothing
        // in it.
        let output = left.frame();
        let is_same_mesh = output.positions == certified.positions
            && output.triangles.len() == certified.triangles.len();
        let close = close_pairs.as_flattened().iter().filter(|_| is_same_mesh);
        let marks = left
            .marks()
            .chain(close.map(|&element| (element, Colour::Lesser)));
        self.picture.draw([output, output], 0.0, marks, notes)
    }

    /// The meshes of `start`, which has the same vertices as `input`.
    fn layers(
        &self,
        input: &Assembly,
        start: &Assembly,
        rewriters: &[Option<Rewriter>],
    ) -> Result<Vec<Layer<f64>>> {
        let layer = |(index, rewriter): (usize, &Option<Rewriter>)| {
            let (frame, mesh) = (&input.parts()[index], start.parts()[index].mesh());
            let layer = Layer::new(mesh.positions(), mesh.triangles())?;
            let layer = layer
                .edges(mesh.edges())
                .fixed_vertices(&self.fixed[index].vertices(frame)?);
            Ok(match rewriter {
                None => layer.fixed(),
                Some(rewriter) if rewriter.stores_f32() => layer.stored_as_f32(),
                Some(_) => layer,
            })
        };
        rewriters.iter().enumerate().map(layer).collect()
    }

    /// Writes the frame's files, reads them back and checks them.
    fn write(
        &mut self,
        index: usize,
        input: &Assembly,
        rewriters: &[Option<Rewriter>],
        result: &Untangled<f64>,
    ) -> Result<Still> {
        let mut files = Vec::new();
        for (layer, outputs) in self.outputs.iter().enumerate() {
            match (outputs.get(index), &rewriters[layer]) {
                (Some(output), Some(rewriter)) => {
                    destination::write(output, &rewriter.with_positions(result.positions(layer))?)?;
                }
                (Some(output), None) => destination::copy(input.parts()[layer].path(), output)?,
                // A layer that stands still was written with the first frame.
                (None, _) => {}
            }
            files.push(vec![outputs.get(index).unwrap_or(&outputs[0]).clone()]);
        }
        let written = Parts {
            files,
            names_files: true,
            cleaning: self.cleaning,
        };
        let output = written.read(|animation| animation).next();
        Still::find(&output.ok_or("there is no frame")??, &mut self.topology)
    }
}

/// A result knows only the movement of its own attempt, so this measures from the input.
fn movement(input: &[[f64; 3]], output: &[[f64; 3]]) -> Movement {
    let mut movement = Movement::default();
    for (from, to) in input.iter().zip(output).filter(|(from, to)| from != to) {
        let [x, y, z] = [0, 1, 2].map(|axis| to[axis] - from[axis]);
        let distance = libm::hypot(libm::hypot(x, y), z);
        movement.vertices += 1;
        movement.mean += distance / input.len() as f64;
        movement.largest = movement.largest.max(distance);
    }
    movement
}

/// The pairs that are within the gap, in the numbering of `certified`.
///
/// Reading one frame back welds all that coincides in it, and so can hide two vertices that only meet in
/// this frame. If it hides all intersections, they are counted here, so that the frame is not called clear.
fn close_pairs(result: &Untangled<f64>, certified: &Assembly, left: &Still) -> Vec<[Element; 2]> {
    let hidden = result.intersections().iter().filter(|_| left.count() == 0);
    let pair = |fault: &Fault| {
        [0, 1].map(|side| certified.element_of(fault.layers()[side], fault.elements()[side]))
    };
    result
        .close_pairs()
        .iter()
        .chain(hidden)
        .map(pair)
        .collect()
}
