//! A body's shape: its topology, its positions during the step, and the tree that is fitted to them.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::dispatch;

use super::cluster::Cluster;
use super::rules::{CHANGED, EDGE, FACE, FREE, Groups};
use super::topology::Topology;
use crate::array::Each;
use crate::broad::{Cells, Node, Order, Tags, Tree};
use crate::number::vector::per_axis;
use crate::point::{Trajectory, Xyz, check_frame, position, trajectory};
use crate::simd::best_level;
use crate::{Error, Frame, Point, Scalar, threads};

const LEAVES_PER_JOB: usize = 128;

/// A triangle is a sliver when it is this many times longer than it is wide.
const SLIVER: f64 = 16.0;

/// Scenes and their clones share a shape until one of them changes it.
#[derive(Clone)]
pub(crate) struct Shape {
    pub(crate) topology: Topology,
    pub(crate) trajectories: Vec<Trajectory>,
    /// The radius of each vertex, or empty if all are 0.
    pub(crate) radii: Vec<f64>,
    /// The membership and the filter of each vertex, or empty if all are in every group.
    pub(crate) groups: Vec<[u32; 2]>,
    /// False for each vertex that is an obstacle, or empty if none is.
    pub(crate) is_free: Vec<bool>,
    pub(crate) tree: Tree,
    /// The rounded corners of each leaf's cells.
    pub(crate) cells: Vec<Cells>,
    scattered_order: Order,
    scattered_size_when_grouped: f64,
}

impl Shape {
    pub(crate) fn new(topology: Topology) -> Self {
        Self {
            topology,
            trajectories: Vec::new(),
            radii: Vec::new(),
            groups: Vec::new(),
            is_free: Vec::new(),
            tree: Tree::default(),
            cells: Vec::new(),
            scattered_order: Order::default(),
            scattered_size_when_grouped: 0.0,
        }
    }

    /// Leaves out some of the vertices that nothing uses.
    pub(crate) fn drop_particles(&mut self, is_dropped: impl Fn(u32) -> bool) {
        self.topology
            .scattered
            .retain(|cell| cell.distinct_vertices().len() > 1 || !is_dropped(cell.vertices[0]));
        self.cells.clear();
    }

    /// Replaces the trajectories.
    pub(crate) fn load_step<T: Scalar, P: Point<T>>(
        &mut self,
        start: &[P],
        end: &[P],
    ) -> Result<(), Error> {
        Error::check_count("start", start.len(), self.topology.vertex_count)?;
        Error::check_count("end", end.len(), self.topology.vertex_count)?;
        self.load([(start, Some(Frame::Start)), (end, Some(Frame::End))])
    }

    /// Replaces the trajectories with ones that stay at these positions.
    pub(crate) fn load_frame<T: Scalar, P: Point<T>>(
        &mut self,
        positions: &[P],
    ) -> Result<(), Error> {
        Error::check_count("positions", positions.len(), self.topology.vertex_count)?;
        self.load([(positions, None); 2])
    }

    fn load<T: Scalar, P: Point<T>>(
        &mut self,
        frames: [(&[P], Option<Frame>); 2],
    ) -> Result<(), Error> {
        let [(start, _), (end, _)] = frames;
        frames
            .iter()
            .try_for_each(|&(points, frame)| check_frame(points, frame))?;
        threads::fill(&mut self.trajectories, start.len(), |vertex| {
            trajectory(start[vertex], end[vertex])
        });
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn position(&self, vertex: u32, frame: usize) -> Xyz {
        position(&self.trajectories[vertex as usize], frame)
    }

    /// The largest of some vertices' own radii.
    #[inline(always)]
    pub(crate) fn radius_of(&self, vertices: &[u32]) -> f64 {
        if self.radii.is_empty() {
            return 0.0;
        }
        vertices
            .iter()
            .map(|&vertex| self.radii[vertex as usize])
            .fold(0.0, f64::max)
    }

    /// The groups that any of some vertices is in, and those that any collides with.
    #[inline(always)]
    pub(super) fn groups_of(&self, vertices: &[u32]) -> [u32; 2] {
        if self.groups.is_empty() {
            return Groups::ALL.0;
        }
        let groups = vertices.iter().map(|&vertex| self.groups[vertex as usize]);
        groups.fold([0; 2], |[a, b], [c, d]| [a | c, b | d])
    }

    /// Whether any of some vertices is not an obstacle.
    #[inline(always)]
    pub(crate) fn has_free(&self, vertices: &[u32]) -> bool {
        self.is_free.is_empty() || is_any_flagged(vertices, &self.is_free)
    }

    /// Which of [`FREE`] and [`CHANGED`] any of some vertices has.
    #[inline(always)]
    pub(super) fn flags_of(&self, vertices: &[u32], changed: &[bool]) -> u8 {
        let is_changed = !changed.is_empty() && is_any_flagged(vertices, changed);
        (u8::from(self.has_free(vertices)) * FREE) | (u8::from(is_changed) * CHANGED)
    }

    /// Fits the tree to the trajectories.
    ///
    /// `changed` has a flag for each vertex, or is empty. Leaves with a flagged vertex are tagged
    /// [`CHANGED`]. `skips_unchanged` promises that only flagged vertices have moved since the last
    /// fit, so the other leaves keep their boxes.
    pub(crate) fn fit(&mut self, changed: &[bool], skips_unchanged: bool) {
        let is_new = self.cells.is_empty();
        let mut thin_count = if is_new {
            0
        } else {
            self.fit_leaves(changed, skips_unchanged)
        };
        let patch_count = self.topology.patch_count;
        if is_new
            || Tree::has_drifted(
                &self.tree.leaves()[patch_count..],
                self.scattered_size_when_grouped,
            )
        {
            self.group_scattered();
            thin_count = self.fit_leaves(changed, false);
            self.scattered_size_when_grouped = Tree::mean_size(&self.tree.leaves()[patch_count..]);
        }
        let (clusters, trajectories) = (&self.topology.clusters, &self.trajectories);
        self.tree
            .fit(|leaf| match trajectories.get(leaf.tags.hub as usize) {
                None => leaf.centre(0),
                // Sorting a fan's leaves by points next to its hub puts them all in one branch.
                Some(hub) => per_axis!(k => 0.999 * hub[k][0] + 0.001 * leaf.centre(0)[k]),
            });
        // The boxes of thin, slanted leaves may all overlap. Capsules part them, and pay for
        // themselves once the pairs of thin leaves far outnumber the leaves.
        if thin_count * thin_count > 32 * clusters.len().max(32) {
            let points = |leaf: usize| {
                let vertices = clusters[leaf].cells().flat_map(|cell| cell.vertices);
                vertices.map(|vertex| &trajectories[vertex as usize])
            };
            self.tree.fit_capsules(points);
        }
    }

    fn group_scattered(&mut self) {
        let Topology {
            clusters,
            patch_count,
            scattered,
            ..
        } = &mut self.topology;
        let (order, trajectories) = (&mut self.scattered_order, &self.trajectories);
        let centre = |cell: usize| {
            let [a, b, c] = scattered[cell]
                .vertices
                .each(|vertex| &trajectories[vertex as usize]);
            // This is the middle of an edge too, whose second end is repeated.
            per_axis!(k => 0.5 * a[k][0] + 0.25 * b[k][0] + 0.25 * c[k][0])
        };
        clusters.truncate(*patch_count);
        order.group(scattered.len(), centre);
        let order = &*order;
        let of_group = |group: usize| {
            let places = order.places(group);
            Cluster::new(places.len(), Tags::NO_HUB, |lane| {
                scattered[order.item(places.start + lane)]
            })
        };
        clusters.resize(*patch_count + order.group_count(), Cluster::default());
        threads::for_each_chunk(
            &mut clusters[*patch_count..],
            LEAVES_PER_JOB,
            |first, clusters| {
                clusters
                    .iter_mut()
                    .zip(first..)
                    .for_each(|(cluster, group)| *cluster = of_group(group));
            },
        );
        self.tree.reset(clusters.len());
        threads::fill_with_copies(&mut self.cells, clusters.len(), &Cells::BLANK);
    }

    /// Returns the number of leaves that look long and thin.
    fn fit_leaves(&mut self, changed: &[bool], skips_unchanged: bool) -> usize {
        let (mut tree, mut cells) = (
            core::mem::take(&mut self.tree),
            core::mem::take(&mut self.cells),
        );
        let thin_count = AtomicUsize::new(0);
        threads::for_each_chunk_of_both(
            (tree.leaves_mut(), &mut cells),
            LEAVES_PER_JOB,
            |first, nodes, cells| {
                let leaves = nodes
                    .iter_mut()
                    .zip(cells)
                    .zip(&self.topology.clusters[first..]);
                let mut thin = 0;
                dispatch!(best_level(), simd => for ((node, cells), cluster) in leaves {
                    self.tag(node, cluster, changed);
                    if !skips_unchanged || node.tags.flags & CHANGED != 0 {
                        cells.fit(simd, node, &cluster.corners, &self.trajectories);
                    }
                    thin += usize::from(self.looks_thin(cluster, node));
                });
                thin_count.fetch_add(thin, Relaxed);
            },
        );
        (self.tree, self.cells) = (tree, cells);
        thin_count.into_inner()
    }

    #[inline(always)]
    fn tag(&self, node: &mut Node, cluster: &Cluster, changed: &[bool]) {
        let vertices = cluster.vertices();
        let shapes = match cluster.most_vertices {
            3 => FACE | EDGE,
            2 => EDGE,
            _ => 0,
        };
        node.radius = self.radius_of(vertices);
        node.tags = Tags {
            groups: self.groups_of(vertices),
            flags: self.flags_of(vertices, changed) | shapes,
            min_id: cluster.range[0],
            hub: cluster.hub,
        };
    }

    /// Whether a leaf's first cell is an edge or a sliver that spans most of the leaf.
    #[inline(always)]
    fn looks_thin(&self, cluster: &Cluster, node: &Node) -> bool {
        let [a, b, c] = per_axis!(corner => self.position(cluster.corners[corner][0], 0));
        let (u, v) = (per_axis!(k => b[k] - a[k]), per_axis!(k => c[k] - a[k]));
        let size = |[x, y, z]: Xyz| x.abs() + y.abs() + z.abs();
        let length = size(u).max(size(v));
        let area =
            size(per_axis!(k => u[(k + 1) % 3] * v[(k + 2) % 3] - u[(k + 2) % 3] * v[(k + 1) % 3]));
        (SLIVER * area < length * length) & (2.0 * length > node.size(0))
    }
}

#[inline(always)]
fn is_any_flagged(vertices: &[u32], flags: &[bool]) -> bool {
    let flagged = vertices.iter().map(|&vertex| flags[vertex as usize]);
    flagged.fold(false, |any, flag| any | flag)
}
