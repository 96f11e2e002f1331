//! The frames of a moving mesh, each read against the first.

use std::borrow::Cow;
use std::path::PathBuf;

use super::animation_frame::{AnimationFrame, Cleaned};
use super::error::{Error, Fault};
use super::listing::Listing;
use super::matching::{Match, compare};
use super::meshes::read_listing;
use super::weld::Twins;
use super::{MeshFile, polygons};

const SHUFFLED: &str =
    "their facets join at other corners, and STL has no indices to match them by";

/// An iterator that reads mesh files as the frames of one animation, in the order given.
///
/// The first frame is [triangulated](super::read_triangulated), and later ones get its triangles,
/// even if their faces differ in winding, first corner or order. A frame with other faces has a
/// [topology change](AnimationFrame::topology_change), and is the first of a new *run* of frames.
/// Memory does not grow with the number of frames, beyond their paths. An error is the last item.
///
/// ```
/// use ccd::io::Animation;
/// use ccd::mesh::{Mesh, Options};
///
/// let mut frames = Animation::new(["examples/data/start.obj", "examples/data/end.obj"]);
/// let (start, end) = (frames.next().unwrap()?, frames.next().unwrap()?);
/// assert_eq!(end.topology_change(), None);
///
/// let (start, end) = (start.mesh(), end.mesh());
/// let mut mesh = Mesh::with_edges(start.positions().len(), start.triangles(), start.edges())?;
/// let first = mesh.first_impact(start.positions(), end.positions(), Options::new())?;
/// assert_eq!(first.unwrap().time(), 0.25);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct Animation {
    paths: Vec<PathBuf>,
    next: usize,
    welds: bool,
    drops_unused: bool,
    triangulates_each: bool,
    allows_flips: bool,
    run: Option<Run>,
    /// The next frame, if looking ahead has read it already.
    ahead: Option<Result<Listing, Error>>,
}

/// Frames in a row that have the same faces.
#[derive(Debug)]
struct Run {
    faces: Faces,
    /// What to weld, if anything.
    twins: Option<Twins>,
    /// The frame that ends the run because it lists its STL facets in another way.
    shuffled_frame: Option<usize>,
}

/// The frame that later ones are compared with: the first of its run, or the last that flipped an edge.
#[derive(Clone, Debug)]
struct Faces {
    listing: Listing,
    triangulated: MeshFile,
}

impl Animation {
    /// Nothing is read until the first frame is asked for.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self {
            paths: paths.into_iter().map(Into::into).collect(),
            next: 0,
            welds: false,
            drops_unused: false,
            triangulates_each: false,
            allows_flips: false,
            run: None,
            ahead: None,
        }
    }

    /// Joins the vertices that have exactly the same position in every frame of their run. STL files
    /// are always welded. To find those vertices, the frames of a run are read twice.
    pub fn weld(self, welds: bool) -> Self {
        Self { welds, ..self }
    }

    /// Leaves out the vertices that are not [used](MeshFile::used_vertices).
    pub fn drop_unused(self, drops_unused: bool) -> Self {
        Self {
            drops_unused,
            ..self
        }
    }

    /// Triangulates every frame by its own faces and positions. That suits queries on single frames,
    /// since a polygon may change its shape. It does not suit sweeps.
    pub fn triangulate_each(self, triangulates_each: bool) -> Self {
        Self {
            triangulates_each,
            ..self
        }
    }

    /// Takes it for no topology change if a frame only [flips edges](AnimationFrame::flipped_edges)
    /// between pairs of triangles. Such a frame has its own triangles, and passes them on to later
    /// ones. Sweep the step that leads to it with those of the frame before.
    pub fn allow_flips(self, allows_flips: bool) -> Self {
        Self {
            allows_flips,
            ..self
        }
    }

    fn read(&mut self, index: usize) -> Result<AnimationFrame, Error> {
        let path = self.paths[index].clone();
        let mut listing = (self.ahead.take()).unwrap_or_else(|| read_listing(&path, false))?;
        let unknown_statements = std::mem::take(&mut listing.unknown_statements);
        let to_previous = match &self.run {
            None => Match::Identical,
            Some(run) if run.shuffled_frame == Some(index) => Match::Different(SHUFFLED.to_owned()),
            Some(run) => run.faces.compare(&listing, self.allows_flips),
        };
        let triangulate = |listing: &Listing| {
            polygons::triangulate(listing).map_err(|fault| fault.in_file(&path))
        };
        let (run, file) = match (self.run.take(), &to_previous) {
            (Some(run), Match::Identical | Match::Relisted { .. }) => {
                let listing = run.indexed(listing);
                let file = match self.triangulates_each {
                    true => triangulate(&listing)?,
                    false => run.faces.triangulated.moved_to(listing.positions),
                };
                (run, file)
            }
            (Some(run), Match::Flipped(_)) => {
                let faces = Faces::of(listing).map_err(|fault| fault.in_file(&path))?;
                let file = faces.triangulated.clone();
                (Run { faces, ..run }, file)
            }
            _ => {
                let is_soup = listing.is_soup;
                let mut run = Run {
                    faces: Faces::of(listing).map_err(|fault| fault.in_file(&path))?,
                    twins: None,
                    shuffled_frame: None,
                };
                if self.welds || is_soup {
                    self.find_twins(&mut run, index);
                }
                if is_soup {
                    run.faces.triangulated = triangulate(&run.indexed(run.faces.listing.clone()))?;
                }
                let file = run.faces.triangulated.clone();
                (run, file)
            }
        };
        // The twins of an STL file are its corners, which `file` has joined already.
        let (corner_twins, twins) = match run.faces.listing.is_soup {
            true => (run.twins.as_ref(), None),
            false => (None, run.twins.as_ref()),
        };
        let is_cleaned = twins.is_some() || self.drops_unused;
        let frame = AnimationFrame {
            cleaned: is_cleaned.then(|| Cleaned::new(&file, twins, self.drops_unused)),
            is_welded: run.twins.is_some(),
            corner_vertices: corner_twins.map(|twins| twins.groups.clone()),
            unknown_statements,
            path,
            file,
            to_previous,
        };
        self.run = Some(run);
        Ok(frame)
    }

    /// Reads on to the end of the run that starts at the frame `first`. An error ends the run too,
    /// and is reported when its frame's turn comes.
    fn find_twins(&mut self, run: &mut Run, first: usize) {
        let mut twins = Twins::of(&run.faces.listing.positions);
        let mut faces = Cow::Borrowed(&run.faces);
        for index in first + 1..self.paths.len() {
            if twins.group_count == twins.groups.len() {
                break;
            }
            let outcome = read_listing(&self.paths[index], false);
            let is_in_run = |later: &&Listing| match faces.compare(later, self.allows_flips) {
                Match::Different(_) => false,
                Match::Flipped(_) => Faces::of(Listing::clone(later))
                    .map(|flipped| faces = Cow::Owned(flipped))
                    .is_ok(),
                _ => true,
            };
            let refined = outcome.as_ref().ok().filter(is_in_run).map(|later| {
                let refined = twins.refined(&later.positions);
                (
                    later.is_soup && twins.are_shuffled_in(later, &refined),
                    refined,
                )
            });
            self.ahead.get_or_insert(outcome);
            match refined {
                Some((false, refined)) => twins = refined,
                Some((true, _)) => {
                    run.shuffled_frame = Some(index);
                    break;
                }
                None => break,
            }
        }
        run.twins = Some(twins);
    }
}

impl Faces {
    fn of(listing: Listing) -> Result<Self, Fault> {
        Ok(Self {
            triangulated: polygons::triangulate(&listing)?,
            listing,
        })
    }

    fn compare(&self, later: &Listing, allows_flips: bool) -> Match {
        compare(&self.listing, &self.triangulated, later, allows_flips)
    }
}

impl Run {
    /// A frame of this run, with indices even if its file has none.
    fn indexed(&self, listing: Listing) -> Listing {
        match &self.twins {
            Some(twins) if listing.is_soup => twins.index(listing),
            _ => listing,
        }
    }
}

impl Iterator for Animation {
    type Item = Result<AnimationFrame, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let frame = (self.next < self.paths.len()).then(|| self.read(self.next))?;
        self.next = frame.as_ref().map_or(self.paths.len(), |_| self.next + 1);
        Some(frame)
    }
}
