// exact-ccd: exact continuous collision detection for deforming triangle meshes.
//
// Vertices move on straight lines from `start` (t = 0) to `end` (t = 1). For every finite input the answer is
// the one that real arithmetic gives. A time is exact and then rounded down, and INFINITY if there is none.
//
// Errors
//   A function that can fail returns a status, and exact_ccd_last_error names the cause. It then changes no
//   handle and writes to no output, except where its comment says so. Nothing unwinds out of the library.
//   Running out of memory aborts the process.
//
// Pointers
//   The caller owns every buffer, and the library keeps no pointer past a call. A pointer may be NULL if its
//   length is 0, or where a comment says so. Any other NULL is an error. One that is not NULL must be valid for
//   its length, and a handle must not have been freed. Output positions may overwrite input positions.
//
// Lists
//   A function that lists results takes `items`, `capacity` and `count`. If they do not all fit it sets `*count`,
//   writes no item and returns EXACT_CCD_BUFFER_TOO_SMALL. Then call it again with more room.
//
// Threads
//   A function that takes no handle may be called from any number of threads at once. A handle may go from thread
//   to thread, but serves one call at a time: another gets EXACT_CCD_BUSY and does not wait. Give each thread a
//   clone. Do not free a handle, or write to an input, while a call uses it.
//   Large batches and meshes use a pool with a thread for each core, or as many as the environment variable
//   RAYON_NUM_THREADS says. Answers do not depend on it. The pool lasts as long as the process, so after such a
//   call do not unload the library. A child of `fork` gets a pool of its own, and a copy of each handle. One that
//   another thread was using at the fork stays busy in the child.
//
// Floating point
//   The CPU must round to nearest and keep subnormal numbers, which linking with -ffast-math can turn off.

#ifndef EXACT_CCD_H
#define EXACT_CCD_H

// Generated from src/ by `cbindgen src/lib.rs --config cbindgen.toml`. Do not edit.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Stands for a vertex or a triangle that is not there.
#define EXACT_CCD_ABSENT 4294967295

// How a call went. Later versions may add codes.
typedef enum {
  // It succeeded.
  EXACT_CCD_OK = 0,
  // A pointer is NULL where that is not allowed.
  EXACT_CCD_NULL_POINTER = 1,
  // An array has the wrong number of rows or columns.
  EXACT_CCD_WRONG_LENGTH = 2,
  // A coordinate is a NaN or an infinity.
  EXACT_CCD_NOT_FINITE = 3,
  // An index is out of range, or an element repeats one.
  EXACT_CCD_BAD_INDEX = 4,
  // Any other argument is outside its range, as a negative gap is.
  EXACT_CCD_INVALID_ARGUMENT = 5,
  // The results do not fit.
  EXACT_CCD_BUFFER_TOO_SMALL = 6,
  // There are more results than the mesh's limit.
  EXACT_CCD_TOO_MANY_RESULTS = 7,
  // Another call is using the handle.
  EXACT_CCD_BUSY = 8,
  // The start positions of a response intersect.
  EXACT_CCD_TANGLED_START = 9,
  // Primitives touch at the start of a response.
  EXACT_CCD_START_IN_CONTACT = 10,
  // Scripted motion leaves a response no way out.
  EXACT_CCD_UNRESOLVED = 11,
  // A bug in this library. The call's handles can then only be freed.
  EXACT_CCD_INTERNAL_ERROR = 12,
} exact_ccd_status;

// A mesh's topology, with a tree and buffers that its queries reuse. Keep it from step to step.
//
// Its pairs are every vertex with every triangle and every edge with every other, unless they share a vertex. A
// vertex that nothing uses is a particle, and also meets loose edges and other particles.
typedef struct exact_ccd_mesh exact_ccd_mesh;

// What the last response did. The next one starts from its pushes, so piles come to rest sooner if one of these
// serves every step of a simulation.
typedef struct exact_ccd_response exact_ccd_response;

// Rows of numbers, one row after another with no padding. Make it with exact_ccd_f64 or exact_ccd_f32.
//
// A point is a row of 3 coordinates, or of 2 in a plane. The start and the end of a step have the same shape
// and precision.
typedef struct {
  // The first number.
  const void *data;
  // How many points there are.
  size_t rows;
  // How many numbers each has.
  size_t columns;
  // `sizeof(double)` or `sizeof(float)`.
  size_t scalar_size;
} exact_ccd_array;

// Which two primitives a query's points describe: EXACT_CCD_VERTEX_FACE, or one of the three after it.
typedef uint32_t exact_ccd_kind;

// Which test decides that a pair collides: EXACT_CCD_TOUCH or EXACT_CCD_PARITY.
typedef uint32_t exact_ccd_detection;

// The closest points of two primitives at one time, in floating point. In a plane, z is 0.
typedef struct {
  // The point on the first primitive, and the one on the second.
  double points[2][3];
  // With these, the pair's vertices sum to the first point minus the second.
  double weights[4];
  // Of unit length, from the second primitive towards the first, or to the side that it came from.
  double normal[3];
  // The distance between the two points.
  double distance;
} exact_ccd_contact;

// A rigid body's way from one pose to the next. A local point `x` is at `c(t) + R(q(t)) (x - pivot)`, with `c`
// and `q` linear in time. The body turns the shorter way round.
typedef struct {
  // The centre at the start.
  double c0[3];
  // The quaternion at the start, as x, y, z, w. It need not have length 1.
  double q0[4];
  // The centre at the end.
  double c1[3];
  // The quaternion at the end.
  double q1[4];
  // The local point that the body turns about.
  double pivot[3];
} exact_ccd_motion;

// Two primitives of a mesh. Lists of pairs are ordered by kind and then by vertices.
typedef struct {
  // Which primitives these are.
  exact_ccd_kind kind;
  // In the order of the kind, the last repeated when there are fewer than four. Those of a face or an edge
  // ascend, and of two edges or two vertices the smaller is first.
  uint32_t vertices[4];
  // The index of a vertex-face pair's face, and otherwise EXACT_CCD_ABSENT.
  uint32_t triangle;
} exact_ccd_pair;

// Whether a pair counts. It is called from several threads at once, and only for pairs that come close. It must
// always give a pair the same answer, and must return: it may not throw or `longjmp`.
typedef bool (*exact_ccd_filter)(const exact_ccd_pair *pair, void *context);

// The settings of a mesh query. Begin with exact_ccd_options_init, or pass NULL for the defaults.
typedef struct {
  // Tells the library which fields there are, so that later versions can add more at the end.
  size_t size;
  // Pairs collide when they are at most this far apart, beyond their radii. A response rests things at this
  // distance. Neighbours in one surface count too, so keep it below the height of the smallest triangle, or
  // call exact_ccd_mesh_set_neighbour_rule. The default is 0.
  double gap;
  // The default is EXACT_CCD_TOUCH.
  exact_ccd_detection detection;
  // The default is NULL, with which every pair counts.
  exact_ccd_filter filter;
  // What the filter is passed.
  void *filter_context;
  // For safe and local steps: the share of the time to an impact that is taken. The default is 0.8.
  double step_fraction;
  // For safe and local steps: pairs may approach to this share of their gap, so that resting things can slide.
  // With 0, the default, a pair within its gap stops the step.
  double approach;
  // For a response: Coulomb's coefficient. The default is 0.
  double friction;
  // For a response: a coefficient for each vertex, in place of `friction`. The default is NULL.
  const double *vertex_friction;
  // How many of those there are.
  size_t vertex_friction_count;
  // For a response: whether to look for intersections at the start. The result of the previous step has none.
  // The default is true.
  bool check_start;
  // For a response: what still collides after this many sweeps is held back. The default is SIZE_MAX.
  size_t max_sweeps;
  // For a response: the same for all its work, in plain sweeps of the step. Most steps take 1 to 3. The default
  // is SIZE_MAX.
  size_t max_work;
  // For a response: a correction pulls its neighbours along, so that edges stay within about this multiple, such
  // as 1.1, of their length in the shape given to exact_ccd_mesh_set_rest. With 0, the default, there is no limit.
  double max_stretch;
} exact_ccd_options;

// An edge of a mesh.
typedef struct {
  // The smaller is first.
  uint32_t vertices[2];
} exact_ccd_edge;

// Which of 32 groups a vertex is in, and which it collides with. An edge or a face has those of all its vertices.
// Two things collide only if each is in a group that the other collides with.
typedef struct {
  // A bit for each group that it is in.
  uint32_t membership;
  // A bit for each group that it collides with.
  uint32_t filter;
} exact_ccd_groups;

// A pair that collides during a step.
typedef struct {
  // If there is no impact, every number in it is EXACT_CCD_ABSENT.
  exact_ccd_pair pair;
  // The time of impact, or INFINITY if there is none.
  double time;
} exact_ccd_impact;

// A triangle, an edge or a vertex of a mesh.
typedef struct {
  // Its vertices, padded with EXACT_CCD_ABSENT.
  uint32_t vertices[3];
  // Its index if it is a triangle, and otherwise EXACT_CCD_ABSENT.
  uint32_t triangle;
} exact_ccd_element;

// A constraint for a solver: `dot(normal, sum of weights[i] * x[pair.vertices[i]]) >= gap`.
typedef struct {
  // The primitives.
  exact_ccd_pair pair;
  // The vertex, edge or face of each primitive that its point is inside.
  exact_ccd_element features[2];
  // Those of the first primitive sum to 1, and those of the second to -1.
  double weights[4];
  // Of unit length, from the second primitive towards the first.
  double normal[3];
  // The constraint's left side at the start of the step.
  double distance;
  // The distance to keep. It does not include the margin.
  double gap;
} exact_ccd_contact_point;

// Two triangles, loose edges or particles that meet, other than in the vertices and edges that they share.
typedef struct {
  // The two that meet.
  exact_ccd_element elements[2];
} exact_ccd_intersection;

// What one contact did: `pair.vertices[i]` received `weights[i] * impulse`, even if it was pinned.
typedef struct {
  // The primitives.
  exact_ccd_pair pair;
  // Those of the first primitive sum to 1, and those of the second to -1.
  double weights[4];
  // Of unit length, from the second primitive towards the first.
  double normal[3];
  // Mass times displacement, with friction. Divide by the step's length for momentum.
  double impulse[3];
} exact_ccd_impulse;

// What each stage of a response did. Later versions may add fields at the end.
typedef struct {
  // Pairs within the gap that pushed on each other.
  size_t repulsions;
  // Inelastic impulses, over all rounds.
  size_t impulses;
  // Groups of vertices that needed constraints after the rounds with friction.
  size_t projected_zones;
  // Impact zones that had to move rigidly.
  size_t rigid_zones;
  // Rigid zones that lost their own motion, and were carried along by what they touch.
  size_t frozen_zones;
  // Vertices that were given a stiffer motion because the budget was spent.
  size_t held_back;
  // Continuous collision queries.
  size_t sweeps;
  // The time spent finding pairs.
  double detection_seconds;
  // All that the step did, as a multiple of one plain sweep of it. It is counted, not timed.
  size_t work;
  // 1 if something had to stay where it stood, as nothing else was sure to be clear, and otherwise 0.
  size_t forced_stops;
} exact_ccd_stats;

// The kind of pair whose points are `[vertex, f0, f1, f2]`.
#define EXACT_CCD_VERTEX_FACE 0

// `[a0, a1, b0, b1]`.
#define EXACT_CCD_EDGE_EDGE 1

// `[vertex, e0, e1]`.
#define EXACT_CCD_VERTEX_EDGE 2

// `[a, b]`.
#define EXACT_CCD_VERTEX_VERTEX 3

// The detection that finds every contact.
#define EXACT_CCD_TOUCH 0

// The detection that ignores a vertex which passes through and comes back. It takes no gap. With a mesh's radii, a
// pair counts only if its bare primitives cross, and its time is when it first comes within the radii. So it keeps
// no thickness.
#define EXACT_CCD_PARITY 1

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The cause of this thread's last failure, or "" if there was none. It is valid until the next one.
const char *exact_ccd_last_error(void);

// The library's version, such as "0.1.0".
const char *exact_ccd_version(void);

// Describes an array of `rows * columns` doubles. It copies nothing.
exact_ccd_array exact_ccd_f64(const double *data, size_t rows, size_t columns);

// The same for floats.
exact_ccd_array exact_ccd_f32(const float *data, size_t rows, size_t columns);

// Whether a pair touches at any time of the step, or by EXACT_CCD_PARITY whether it crosses an odd number of
// times. Only the kinds with four points have a parity.
//
// Here and below, a pair's arrays have a row for each point of its kind, or 4 rows of which the rest are not
// read.
exact_ccd_status exact_ccd_touches(exact_ccd_kind kind,
                                   exact_ccd_array start,
                                   exact_ccd_array end,
                                   exact_ccd_detection detection,
                                   bool *touches);

// The first time at which a pair is at most `gap` apart, if that is at most `bound`. A bound of 1 asks about
// the whole step. The time is 0 for a pair that starts within the gap.
exact_ccd_status exact_ccd_toi(exact_ccd_kind kind,
                               exact_ccd_array start,
                               exact_ccd_array end,
                               double gap,
                               double bound,
                               double *time);

// What a `NarrowPhaseCCD` of ipc-toolkit must return: a time that its caller can move to as it is.
//
// `*collides` is whether the pair comes within `min_distance` at or before `tmax`. If so, `*toi` is half the time
// of impact, or less if the positions `start + toi * (end - start)` would collide once each operation is rounded
// to double. It is above 0 unless the pair starts within `min_distance`, or the time is too small for a double.
// If not, `*toi` is INFINITY.
//
// With a `tmax` of 1, `*collides` is exact. A caller with a lower one may move to `tmax` itself. So an impact
// before twice `tmax` counts too if the rounded positions at `tmax` collide, and `*toi` is then at most half of that.
//
// A caller that lowers `tmax` to the least `*toi` so far ends short of every impact, though by how much depends
// on the order of the pairs. To be rid of that, pass 1 and compare `*toi` with `tmax` yourself. Either way, a pair
// that stays within a few roundings of contact can collide at a time that another pair has set. Only a test of
// the step to the rounded positions rules that out.
exact_ccd_status exact_ccd_narrow_phase(exact_ccd_kind kind,
                                        exact_ccd_array start,
                                        exact_ccd_array end,
                                        double min_distance,
                                        double tmax,
                                        bool *collides,
                                        double *toi);

// The closest points and the normal of a pair at a time `t` between 0 and 1.
exact_ccd_status exact_ccd_contact_at(exact_ccd_kind kind,
                                      exact_ccd_array start,
                                      exact_ccd_array end,
                                      double t,
                                      exact_ccd_contact *contact);

// The time of impact of a vertex and all that is behind a plane, whose normal points out of that. Each input
// has 3 numbers.
exact_ccd_status exact_ccd_plane_toi(const double *start,
                                     const double *end,
                                     const double *point,
                                     const double *normal,
                                     double gap,
                                     double *time);

// The first time at which one of some tetrahedra has no volume, and its index, or EXACT_CCD_ABSENT. Each has 4
// indices in `elements`. In a plane they are triangles that lose their area, with 3 each.
exact_ccd_status exact_ccd_first_inversion(exact_ccd_array start,
                                           exact_ccd_array end,
                                           const uint32_t *elements,
                                           size_t element_count,
                                           size_t *element,
                                           double *time);

// exact_ccd_touches for many pairs of one kind, on SIMD and threads. `queries` has 4 indices into `start` and
// `end` for each pair, the last repeated when its kind has fewer points. `touches` has an entry for each pair.
exact_ccd_status exact_ccd_batch_touches(exact_ccd_kind kind,
                                         exact_ccd_array start,
                                         exact_ccd_array end,
                                         const uint32_t *queries,
                                         size_t query_count,
                                         exact_ccd_detection detection,
                                         bool *touches);

// exact_ccd_toi for many pairs, given as for exact_ccd_batch_touches. `times` has an entry for each pair.
exact_ccd_status exact_ccd_batch_toi(exact_ccd_kind kind,
                                     exact_ccd_array start,
                                     exact_ccd_array end,
                                     const uint32_t *queries,
                                     size_t query_count,
                                     double gap,
                                     double bound,
                                     double *times);

// exact_ccd_toi along the arcs of rigid bodies. The points are local: those of the first primitive to body `a`,
// and those of the second to `b`.
exact_ccd_status exact_ccd_rigid_toi(exact_ccd_kind kind,
                                     exact_ccd_array points,
                                     const exact_ccd_motion *a,
                                     const exact_ccd_motion *b,
                                     double gap,
                                     double bound,
                                     double *time);

// exact_ccd_contact_at for such a pair, in the world's frame.
exact_ccd_status exact_ccd_rigid_contact_at(exact_ccd_kind kind,
                                            exact_ccd_array points,
                                            const exact_ccd_motion *a,
                                            const exact_ccd_motion *b,
                                            double t,
                                            exact_ccd_contact *contact);

// exact_ccd_plane_toi for a local vertex of a rigid body.
exact_ccd_status exact_ccd_rigid_plane_toi(const double *vertex,
                                           const exact_ccd_motion *motion,
                                           const double *point,
                                           const double *normal,
                                           double gap,
                                           double *time);

// Sets the defaults. Pass `sizeof(exact_ccd_options)` as the size.
exact_ccd_status exact_ccd_options_init(exact_ccd_options *options, size_t size);

// Makes a mesh in space from 3 indices for each triangle and 2 for each loose edge. It need not be manifold. An
// edge that is listed twice, or that a triangle has too, counts once.
exact_ccd_status exact_ccd_mesh_new(size_t vertex_count,
                                    const uint32_t *triangles,
                                    size_t triangle_count,
                                    const uint32_t *edges,
                                    size_t edge_count,
                                    exact_ccd_mesh **mesh);

// Makes a mesh of edges in a plane, whose positions have 2 columns. Its pairs are a vertex and an edge that does
// not have it, or two particles. It has every query but the response.
exact_ccd_status exact_ccd_mesh_new_planar(size_t vertex_count,
                                           const uint32_t *edges,
                                           size_t edge_count,
                                           exact_ccd_mesh **mesh);

// Makes an independent mesh with the same topology and settings.
exact_ccd_status exact_ccd_mesh_clone(const exact_ccd_mesh *mesh, exact_ccd_mesh **clone);

// Frees a mesh, or does nothing with NULL.
void exact_ccd_mesh_free(exact_ccd_mesh *mesh);

// Lists every edge once, loose or not, in ascending order.
exact_ccd_status exact_ccd_mesh_edges(const exact_ccd_mesh *mesh,
                                      exact_ccd_edge *items,
                                      size_t capacity,
                                      size_t *count);

// Leaves out the vertices that no triangle or edge uses, such as those inside a solid.
exact_ccd_status exact_ccd_mesh_drop_unused_vertices(exact_ccd_mesh *mesh);

// Replaces the set of obstacle vertices. Pairs made of those alone are never tested.
exact_ccd_status exact_ccd_mesh_set_obstacles(exact_ccd_mesh *mesh, const uint32_t *vertices, size_t count);

// Gives each vertex a radius, in one column, or none any if there are no rows. An edge or a face has the largest
// radius of its vertices, and a pair's gap gains its two radii.
exact_ccd_status exact_ccd_mesh_set_radii(exact_ccd_mesh *mesh,
                                          exact_ccd_array radii);

// Gives each vertex its groups, or all of them every group if `count` is 0. Groups save time, and a filter none.
exact_ccd_status exact_ccd_mesh_set_groups(exact_ccd_mesh *mesh,
                                           const exact_ccd_groups *groups,
                                           size_t count);

// Lets what is near along the edges, in these rest positions, collide only by touching. The mesh can then be
// thicker than its edges are long. An array with no rows turns the rule off.
exact_ccd_status exact_ccd_mesh_set_neighbour_rule(exact_ccd_mesh *mesh, exact_ccd_array rest);

// Gives the shape that a response's `max_stretch` is measured in, or none if the array has no rows.
exact_ccd_status exact_ccd_mesh_set_rest(exact_ccd_mesh *mesh, exact_ccd_array rest);

// Makes a query fail quickly when it would list more results than this. SIZE_MAX, the default, is no limit.
exact_ccd_status exact_ccd_mesh_set_result_limit(exact_ccd_mesh *mesh, size_t limit);

// Finds the pairs that can come within `distance` near a step, for later queries to reuse. No answer changes.
// They cover positions within `slack` of the step, and are found again when positions leave that region.
exact_ccd_status exact_ccd_mesh_keep_candidates(exact_ccd_mesh *mesh,
                                                exact_ccd_array start,
                                                exact_ccd_array end,
                                                double distance,
                                                double slack);

// Goes back to searching the tree for each query.
exact_ccd_status exact_ccd_mesh_drop_candidates(exact_ccd_mesh *mesh);

// The earliest impact of a step; among those at one time, the first in the order of pairs.
//
// Here and below, positions have a row for each vertex, and `options` may be NULL.
exact_ccd_status exact_ccd_mesh_first_impact(exact_ccd_mesh *mesh,
                                             exact_ccd_array start,
                                             exact_ccd_array end,
                                             const exact_ccd_options *options,
                                             exact_ccd_impact *impact);

// Whether a step has no impact. An edge that already passes through a face at the start is none:
// exact_ccd_mesh_is_tangled finds that.
exact_ccd_status exact_ccd_mesh_is_clear(exact_ccd_mesh *mesh,
                                         exact_ccd_array start,
                                         exact_ccd_array end,
                                         const exact_ccd_options *options,
                                         bool *is_clear);

// Lists every pair that collides during a step, with its time.
exact_ccd_status exact_ccd_mesh_impacts(exact_ccd_mesh *mesh,
                                        exact_ccd_array start,
                                        exact_ccd_array end,
                                        const exact_ccd_options *options,
                                        exact_ccd_impact *items,
                                        size_t capacity,
                                        size_t *count);

// Lists constraints for a solver: the closest features that come within their gap plus `margin` during a step.
// From a start with no intersection, every impact has one, or a neighbour's that is as close.
exact_ccd_status exact_ccd_mesh_contacts(exact_ccd_mesh *mesh,
                                         exact_ccd_array start,
                                         exact_ccd_array end,
                                         double margin,
                                         const exact_ccd_options *options,
                                         exact_ccd_contact_point *items,
                                         size_t capacity,
                                         size_t *count);

// Lists the pairs of one frame that are at most `distance` apart, beyond their radii. Of the options only the
// filter applies.
exact_ccd_status exact_ccd_mesh_close_pairs(exact_ccd_mesh *mesh,
                                            exact_ccd_array positions,
                                            double distance,
                                            const exact_ccd_options *options,
                                            exact_ccd_pair *items,
                                            size_t capacity,
                                            size_t *count);

// Lists the self-intersections of one frame. Touching counts, and so does coplanar overlap.
exact_ccd_status exact_ccd_mesh_intersections(exact_ccd_mesh *mesh,
                                              exact_ccd_array positions,
                                              exact_ccd_intersection *items,
                                              size_t capacity,
                                              size_t *count);

// Whether a frame has any intersection.
exact_ccd_status exact_ccd_mesh_is_tangled(exact_ccd_mesh *mesh, exact_ccd_array positions, bool *is_tangled);

// Goes `step_fraction` of the way to the first impact, or all the way if there is none. `*time` is the share
// that was taken. It is 0, and the positions are those of the start, when the step starts in contact.
//
// `positions` has room for `capacity` rows, in the precision and with the columns of `start`. They are clear as
// they are rounded. If there are `tetrahedra`, with 4 indices each, it also stops short of inverting one.
exact_ccd_status exact_ccd_mesh_safe_step(exact_ccd_mesh *mesh,
                                          exact_ccd_array start,
                                          exact_ccd_array end,
                                          const uint32_t *tetrahedra,
                                          size_t tetrahedron_count,
                                          const exact_ccd_options *options,
                                          void *positions,
                                          size_t capacity,
                                          double *time);

// Like exact_ccd_mesh_safe_step, but shortens the step only for the vertices that would collide. `shares` has
// room for `capacity` numbers, and gets the share of its own step that each vertex takes.
exact_ccd_status exact_ccd_mesh_local_step(exact_ccd_mesh *mesh,
                                           exact_ccd_array start,
                                           exact_ccd_array end,
                                           const uint32_t *tetrahedra,
                                           size_t tetrahedron_count,
                                           const exact_ccd_options *options,
                                           void *positions,
                                           size_t capacity,
                                           double *shares);

// Changes the proposed positions `end` until the step from `start` is free of collisions, which the exact test
// certifies on `positions` as they are rounded. Those are as for exact_ccd_mesh_safe_step.
//
// `inverse_masses` has one column, of either precision. A vertex with 0 is pinned or scripted, and arrives where
// `end` says. `response` may be NULL. If no step is found, only its conflicts change.
exact_ccd_status exact_ccd_mesh_resolve(exact_ccd_mesh *mesh,
                                        exact_ccd_array start,
                                        exact_ccd_array end,
                                        exact_ccd_array inverse_masses,
                                        const exact_ccd_options *options,
                                        exact_ccd_response *response,
                                        void *positions,
                                        size_t capacity);

// Makes a response that remembers nothing. After the vertices are renumbered, make a new one.
exact_ccd_status exact_ccd_response_new(exact_ccd_response **response);

// Frees a response, or does nothing with NULL.
void exact_ccd_response_free(exact_ccd_response *response);

// Lists what each contact did.
exact_ccd_status exact_ccd_response_impulses(const exact_ccd_response *response,
                                             exact_ccd_impulse *items,
                                             size_t capacity,
                                             size_t *count);

// Lists the pairs that were the cause of EXACT_CCD_START_IN_CONTACT or EXACT_CCD_UNRESOLVED.
exact_ccd_status exact_ccd_response_conflicts(const exact_ccd_response *response,
                                              exact_ccd_pair *items,
                                              size_t capacity,
                                              size_t *count);

// Fills in the stats. Pass `sizeof(exact_ccd_stats)` as the size.
exact_ccd_status exact_ccd_response_stats(const exact_ccd_response *response,
                                          exact_ccd_stats *stats,
                                          size_t size);

#ifdef __cplusplus
} // extern "C"
#endif // __cplusplus

#endif /* EXACT_CCD_H */
