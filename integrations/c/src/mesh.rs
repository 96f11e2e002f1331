//! Making a mesh, and its settings.

use std::sync::Mutex;

use ccd::mesh::{Groups, Mesh};
use ccd::planar;

use crate::arrays::{check_length, exact_ccd_array, in_precision, Points, Step};
use crate::handle::{self, lock, Handle};
use crate::pointers::{slice, List};
use crate::status::{exact_ccd_status, guard, Outcome};

/// A mesh's topology, with a tree and buffers that its queries reuse. Keep it from step to step.
///
/// Its pairs are every vertex with every triangle and every edge with every other, unless they share a vertex. A
/// vertex that nothing uses is a particle, and also meets loose edges and other particles.
pub struct exact_ccd_mesh(Mutex<State>);

#[derive(Clone)]
pub(crate) struct State {
    pub(crate) mesh: Mesh,
    pub(crate) dimension: usize,
}

impl Handle for exact_ccd_mesh {
    type State = State;

    fn name() -> &'static str {
        "mesh"
    }

    fn state(&self) -> &Mutex<State> {
        &self.0
    }
}

impl State {
    pub(crate) fn check(&self, name: &str, frame: exact_ccd_array) -> Outcome {
        check_length(name, frame.rows, "rows", &[self.mesh.vertex_count()])?;
        frame.check_columns(name, &[self.dimension])
    }

    /// A frame that may also have no rows.
    unsafe fn rest<'a>(&self, rest: exact_ccd_array) -> Outcome<Points<'a, f64>> {
        rest.check_columns("rest", &[self.dimension])?;
        if rest.rows > 0 {
            self.check("rest", rest)?;
        }
        rest.double_points("rest")
    }

    pub(crate) unsafe fn step<'a>(
        &self,
        start: exact_ccd_array,
        end: exact_ccd_array,
    ) -> Outcome<Step<'a>> {
        self.check("start", start)?;
        Step::new(start, end)
    }
}

unsafe fn create(
    name: &str,
    place: *mut *mut exact_ccd_mesh,
    make: impl FnOnce() -> Outcome<State>,
) -> exact_ccd_status {
    handle::create(name, place, || Ok(exact_ccd_mesh(Mutex::new(make()?))))
}

/// Makes a mesh in space from 3 indices for each triangle and 2 for each loose edge. It need not be manifold. An
/// edge that is listed twice, or that a triangle has too, counts once.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_new(
    vertex_count: usize,
    triangles: *const u32,
    triangle_count: usize,
    edges: *const u32,
    edge_count: usize,
    mesh: *mut *mut exact_ccd_mesh,
) -> exact_ccd_status {
    create("mesh", mesh, || {
        let triangles = slice("triangles", triangles.cast(), triangle_count)?;
        let edges = slice("edges", edges.cast(), edge_count)?;
        let mesh = Mesh::with_edges(vertex_count, triangles, edges)?;
        Ok(State { mesh, dimension: 3 })
    })
}

/// Makes a mesh of edges in a plane, whose positions have 2 columns. Its pairs are a vertex and an edge that does
/// not have it, or two particles. It has every query but the response.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_new_planar(
    vertex_count: usize,
    edges: *const u32,
    edge_count: usize,
    mesh: *mut *mut exact_ccd_mesh,
) -> exact_ccd_status {
    create("mesh", mesh, || {
        let edges = slice("edges", edges.cast(), edge_count)?;
        let mesh = planar::Mesh::new(vertex_count, edges)?.spatial().clone();
        Ok(State { mesh, dimension: 2 })
    })
}

/// Makes an independent mesh with the same topology and settings.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_clone(
    mesh: *const exact_ccd_mesh,
    clone: *mut *mut exact_ccd_mesh,
) -> exact_ccd_status {
    create("clone", clone, || Ok(lock(mesh)?.clone()))
}

/// Frees a mesh, or does nothing with NULL.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_free(mesh: *mut exact_ccd_mesh) {
    handle::free(mesh);
}

/// An edge of a mesh.
#[repr(C)]
pub struct exact_ccd_edge {
    /// The smaller is first.
    pub vertices: [u32; 2],
}

/// Lists every edge once, loose or not, in ascending order.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_edges(
    mesh: *const exact_ccd_mesh,
    items: *mut exact_ccd_edge,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    guard(|| {
        let (state, list) = (lock(mesh)?, List::new(items, capacity, count)?);
        list.fill(state.mesh.edges(), |&vertices| exact_ccd_edge { vertices })
    })
}

/// Leaves out the vertices that no triangle or edge uses, such as those inside a solid.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_drop_unused_vertices(
    mesh: *mut exact_ccd_mesh,
) -> exact_ccd_status {
    guard(|| {
        let mesh = &mut lock(mesh)?.mesh;
        *mesh = mesh.clone().without_unused_vertices();
        Ok(())
    })
}

/// Replaces the set of obstacle vertices. Pairs made of those alone are never tested.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_set_obstacles(
    mesh: *mut exact_ccd_mesh,
    vertices: *const u32,
    count: usize,
) -> exact_ccd_status {
    guard(|| {
        let vertices = slice("vertices", vertices, count)?.iter().copied();
        Ok(lock(mesh)?.mesh.set_obstacles(vertices)?)
    })
}

/// Gives each vertex a radius, in one column, or none any if there are no rows. An edge or a face has the largest
/// radius of its vertices, and a pair's gap gains its two radii.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_set_radii(
    mesh: *mut exact_ccd_mesh,
    radii: exact_ccd_array,
) -> exact_ccd_status {
    guard(|| Ok(lock(mesh)?.mesh.set_radii(&radii.numbers("radii")?)?))
}

/// Which of 32 groups a vertex or a body is in, and which it collides with. An edge or a face has those of all
/// its vertices. Two things collide only if each is in a group that the other collides with.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct exact_ccd_groups {
    /// A bit for each group that it is in.
    pub membership: u32,
    /// A bit for each group that it collides with.
    pub filter: u32,
}

impl From<exact_ccd_groups> for Groups {
    fn from(groups: exact_ccd_groups) -> Self {
        Self::new(groups.membership, groups.filter)
    }
}

/// Gives each vertex its groups, or all of them every group if `count` is 0. Groups save time, and a filter none.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_set_groups(
    mesh: *mut exact_ccd_mesh,
    groups: *const exact_ccd_groups,
    count: usize,
) -> exact_ccd_status {
    guard(|| {
        let given = slice("groups", groups, count)?.iter();
        let groups = Vec::from_iter(given.map(|&groups| Groups::from(groups)));
        Ok(lock(mesh)?.mesh.set_groups(&groups)?)
    })
}

/// Lets what is near along the edges, in these rest positions, collide only by touching. The mesh can then be
/// thicker than its edges are long. An array with no rows turns the rule off.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_set_neighbour_rule(
    mesh: *mut exact_ccd_mesh,
    rest: exact_ccd_array,
) -> exact_ccd_status {
    guard(|| {
        let state = &mut *lock(mesh)?;
        let rest = state.rest(rest)?;
        Ok(state.mesh.set_neighbour_rule(&rest)?)
    })
}

/// Gives the shape that a response's `max_stretch` is measured in, or none if the array has no rows.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_set_rest(
    mesh: *mut exact_ccd_mesh,
    rest: exact_ccd_array,
) -> exact_ccd_status {
    guard(|| {
        let state = &mut *lock(mesh)?;
        let rest = state.rest(rest)?;
        Ok(state.mesh.set_rest(&rest)?)
    })
}

/// Makes a query fail quickly when it would list more results than this. SIZE_MAX, the default, is no limit.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_set_result_limit(
    mesh: *mut exact_ccd_mesh,
    limit: usize,
) -> exact_ccd_status {
    guard(|| {
        lock(mesh)?
            .mesh
            .set_result_limit((limit < usize::MAX).then_some(limit));
        Ok(())
    })
}

/// Finds the pairs that can come within `distance` near a step, for later queries to reuse. No answer changes.
/// They cover positions within `slack` of the step, and are found again when positions leave that region.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_keep_candidates(
    mesh: *mut exact_ccd_mesh,
    start: exact_ccd_array,
    end: exact_ccd_array,
    distance: f64,
    slack: f64,
) -> exact_ccd_status {
    guard(|| {
        let state = &mut *lock(mesh)?;
        let (step, mesh) = (state.step(start, end)?, &mut state.mesh);
        Ok(in_precision!(step, |start, end| mesh
            .keep_candidates(start, end, distance, slack))?)
    })
}

/// Goes back to searching the tree for each query.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_drop_candidates(
    mesh: *mut exact_ccd_mesh,
) -> exact_ccd_status {
    guard(|| lock(mesh).map(|mut state| state.mesh.drop_candidates()))
}
