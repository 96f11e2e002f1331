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
//   The caller owns every buffer, and the library keeps no pointer past a call, but for the context of a scene's
//   filter. A pointer may be NULL if its length is 0, or where a comment says so. Any other NULL is an error. One
//   that is not NULL must be valid for its length, and a handle must not have been freed.
//   Output positions may overwrite input positions.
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
  // There are more results than the limit of the mesh or the scene.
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
  // An id names a body that was removed, or that is from another scene.
  EXACT_CCD_STALE_BODY = 13,
} exact_ccd_status;

// Triangles, loose edges and particles that share their vertices and their settings. A vertex that nothing uses is
// a particle. It keeps copies of what it is given.
//
// It only describes a body. Insert it into any scenes of its precision, as often as you like, and free it when you
// are done: they share one tree. exact_ccd_scene_insert reports a setting that is out of range or does not suit it.
//
// Here and in a scene, a single point, quaternion or tensor is given in doubles, and is rounded to that precision.
typedef struct exact_ccd_body exact_ccd_body;

// The contacts of a step, for a solver that keeps all its positions in one array. Keep it from step to step, with
// one scene, and place the bodies once. In each step:
//
// 1. Set the targets to where inertia would take things, and update.
// 2. Solve, and project in each substep. That gives thickness and friction.
// 3. Resolve, and add the corrections to your velocities. That gives the guarantee.
//
// So the contacts need not be exact: a rare one may be missing. What is not placed moves straight to its target in
// the scene. A rigid body with a mass gets its impulses from the response alone.
typedef struct exact_ccd_contact_set exact_ccd_contact_set;

// A mesh's topology, with a tree and buffers that its queries reuse. Keep it from step to step.
//
// Its pairs are every vertex with every triangle and every edge with every other, unless they share a vertex. A
// vertex that nothing uses is a particle, and also meets loose edges and other particles.
typedef struct exact_ccd_mesh exact_ccd_mesh;

// What the last response that it was passed to did. Its lists stay as they are when the scene changes.
typedef struct exact_ccd_report exact_ccd_report;

// What the last response did. The next one starts from its pushes, so piles come to rest sooner if one of these
// serves every step of a simulation.
typedef struct exact_ccd_response exact_ccd_response;

// Bodies that come and go, with positions of one precision.
//
// 1. Give each body that moves its target. The others stay where they are.
// 2. Ask what you like. Queries are about the step from the positions to the targets.
// 3. exact_ccd_scene_resolve changes the targets until the step is clear, and takes it. With a solver of your own,
//    use an exact_ccd_contact_set.
//
// Two bodies are tested if one is deformable or rigid and their groups agree.
typedef struct exact_ccd_scene exact_ccd_scene;

// Repairs meshes that intersect: one frame, or the frames of an animation, each from the one before. It also holds
// what was left in the last frame.
typedef struct exact_ccd_untangler exact_ccd_untangler;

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

// Which of 32 groups a vertex or a body is in, and which it collides with. An edge or a face has those of all
// its vertices. Two things collide only if each is in a group that the other collides with.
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

// Points in space, each three numbers in a row within a record of yours. Make it with exact_ccd_points_f64 or
// exact_ccd_points_f32.
typedef struct {
  // The x of the first point.
  const void *data;
  // How many points there are.
  size_t count;
  // The bytes from one point to the next, such as `sizeof(struct particle)`.
  size_t stride;
  // `sizeof(double)` or `sizeof(float)`.
  size_t scalar_size;
} exact_ccd_points;

// exact_ccd_points that the library writes to. It leaves the rest of each record alone. Make it with
// exact_ccd_mut_points_f64 or exact_ccd_mut_points_f32.
typedef struct {
  // The x of the first point.
  void *data;
  // How many points there are.
  size_t count;
  // The bytes from one point to the next.
  size_t stride;
  // `sizeof(double)` or `sizeof(float)`.
  size_t scalar_size;
} exact_ccd_mut_points;

// How a body moves: EXACT_CCD_FIXED, or one of the three after it.
typedef uint32_t exact_ccd_body_type;

// Names a body in the scene that gave it out, and in that scene's later clones. Any other scene refuses it, and so
// does its own once the body is removed.
//
// Its low 32 bits are a small index that no other body in the scene has, for use in your own arrays.
typedef uint64_t exact_ccd_body_id;

// A triangle of a body.
typedef struct {
  // In the order of its winding.
  uint32_t vertices[3];
} exact_ccd_triangle;

// Two primitives, of one body or of two. Lists of them are ordered by bodies, kind and vertices.
typedef struct {
  // That of the first primitive, and that of the second.
  exact_ccd_body_id bodies[2];
  // Which primitives these are.
  exact_ccd_kind kind;
  // As in exact_ccd_pair, each by its index in its own body.
  uint32_t vertices[4];
  // The index of a vertex-face pair's face in the second body, and otherwise EXACT_CCD_ABSENT.
  uint32_t triangle;
} exact_ccd_scene_pair;

// An exact_ccd_filter for the pairs of a scene.
typedef bool (*exact_ccd_scene_filter)(const exact_ccd_scene_pair *pair, void *context);

// A pair of a scene that collides during a step.
typedef struct {
  // If there is no impact, its bodies are EXACT_CCD_NO_BODY and its other numbers EXACT_CCD_ABSENT.
  exact_ccd_scene_pair pair;
  // The time of impact, or INFINITY if there is none.
  double time;
} exact_ccd_scene_impact;

// An exact_ccd_contact_point of a scene.
typedef struct {
  // The primitives.
  exact_ccd_scene_pair pair;
  // The vertex, edge or face of each primitive that its point is inside.
  exact_ccd_element features[2];
  // Those of the first primitive sum to 1, and those of the second to -1.
  double weights[4];
  // Of unit length, from the second primitive towards the first.
  double normal[3];
  // How far apart the points are along the normal, at the start of the step.
  double distance;
  // The distance to keep. It does not include the margin.
  double gap;
} exact_ccd_scene_contact_point;

// Two triangles, loose edges or particles of a scene that meet. A half-space counts as its vertex 0.
typedef struct {
  // The two bodies.
  exact_ccd_body_id bodies[2];
  // An element of each.
  exact_ccd_element elements[2];
} exact_ccd_scene_intersection;

// A point on a body's surface, which is its radius away from its elements. It is floating point.
typedef struct {
  // The body that it is on. If nothing was found it is EXACT_CCD_NO_BODY, and the vectors are 0.
  exact_ccd_body_id body;
  // Its triangle, loose edge or particle. That of a half-space is vertex 0.
  exact_ccd_element element;
  // A weight for each of the element's vertices, and 0 for the rest. They sum to 1.
  double weights[3];
  // Where it is in the world.
  double position[3];
  // Of unit length, on the side that the question came from.
  double normal[3];
} exact_ccd_surface_point;

// An exact_ccd_impulse of a scene.
typedef struct {
  // The primitives.
  exact_ccd_scene_pair pair;
  // Those of the first primitive sum to 1, and those of the second to -1.
  double weights[4];
  // Of unit length, from the second primitive towards the first.
  double normal[3];
  // Mass times displacement, with friction. Divide by the step's length for momentum.
  double impulse[3];
} exact_ccd_scene_impulse;

// The part of a vertex's or a rigid body's step that only took it out of a tangle, or out of another's thickness.
typedef struct {
  // The body that was pushed.
  exact_ccd_body_id body;
  // Its vertex. It is 0 for a rigid body, which is pushed as a whole.
  uint32_t vertex;
  // How far that vertex was pushed, or a rigid body's pivot.
  double displacement[3];
  // What was added to the rotation vector of a rigid body's step, in the world's frame.
  double turn[3];
} exact_ccd_push;

// The settings of a scene's step. Begin with exact_ccd_scene_options_init, or pass NULL for the defaults.
typedef struct {
  // Tells the library which fields there are, so that later versions can add more at the end.
  size_t size;
  // For a response: act only where bodies' cores would meet, and leave thickness to your solver. The default is
  // false, but a contact set's response is always so.
  bool cores_only;
  // For a response: what still collides after this many sweeps is held back. The default is SIZE_MAX.
  size_t max_sweeps;
  // For a response: the same for all its work, in plain sweeps of the step. Most steps take 1 to 3, and a pinch
  // between meshes about 25. The default is SIZE_MAX.
  size_t max_work;
  // For safe and local steps: the share of the time to an impact that is taken. The default is 0.8.
  double step_fraction;
  // For safe and local steps: pairs may approach to this share of their gap, so that resting things can slide.
  // With 0, the default, a pair within its gap stops the step.
  double approach;
} exact_ccd_scene_options;

// A constraint on your array `x`, for a solver of another kind: `dot(normal, sum of weights[i] * x[indices[i]]) >=
// least`. A body that is not in `x` has no weights, and its motion is part of the right side.
typedef struct {
  // The primitives.
  exact_ccd_scene_pair pair;
  // Where the pair's points are in your array. One that is not there has the index of another.
  size_t indices[4];
  // Those of the first primitive are positive, and those of the second negative.
  double weights[4];
  // Of unit length, from the second primitive towards the first.
  double normal[3];
  // The right side at the start and at the end of the step. It is linear in between.
  double least[2];
  // What a body that is not in `x` adds to the change of the sum in the whole step. Friction opposes the two.
  double outside_travel[3];
  // Coulomb's coefficient.
  double friction;
} exact_ccd_contact_row;

// How far the guard has moved a vertex from its target, without any push.
typedef struct {
  // The vertex's index in your array.
  size_t index;
  // Add this, over the length of the step, to its velocity.
  double displacement[3];
} exact_ccd_correction;

// One frame of a body, a garment or a head of hair. It may be open or closed, wound either way, and in many pieces.
// A vertex that nothing uses is a particle. Begin with exact_ccd_layer_init.
typedef struct {
  // Tells the library which fields there are, so that later versions can add more at the end.
  size_t size;
  // The input. Layers may differ in precision.
  exact_ccd_points positions;
  // Where the result is written: as many points, in the same precision. They may be the input itself.
  exact_ccd_mut_points untangled;
  // 3 indices for each triangle.
  const uint32_t *triangles;
  // How many triangles there are.
  size_t triangle_count;
  // 2 indices for each loose edge, such as a rod or a hair.
  const uint32_t *edges;
  // How many loose edges there are.
  size_t edge_count;
  // Vertices that stay where they are.
  const uint32_t *fixed_vertices;
  // How many of those there are.
  size_t fixed_vertex_count;
  // Whether all of it stays where it is. Where fixed things cross each other, that is left, and listed.
  bool is_fixed;
} exact_ccd_layer;

// Two elements that intersect or are too close.
typedef struct {
  // The layers, the inner one first.
  size_t layers[2];
  // An element of each, in that layer's own indices.
  exact_ccd_element elements[2];
} exact_ccd_fault;

// How far the vertices of a layer have moved from their input.
typedef struct {
  // How many have moved at all.
  size_t vertices;
  // The mean distance, over all the layer's vertices.
  double mean;
  // The largest distance.
  double largest;
} exact_ccd_movement;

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

// The type of a body that never moves, such as a level. A step costs only what comes near it.
#define EXACT_CCD_FIXED 0

// One that always reaches its target, such as an animated character.
#define EXACT_CCD_SCRIPTED 1

// One that moves by its pose, with its positions in a frame of its own. It always reaches its target, unless it has
// an inverse mass.
#define EXACT_CCD_RIGID 2

// One that collisions push, such as cloth, hair or a soft solid.
#define EXACT_CCD_DEFORMABLE 3

// The id of no body.
#define EXACT_CCD_NO_BODY 0

// The kind of a scene's pair whose points are `[vertex, 0, 0, 0]`: a vertex and a half-space.
#define EXACT_CCD_VERTEX_PLANE 4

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

// Describes points of doubles. It copies nothing. A stride of 0 means that they follow each other with no padding.
exact_ccd_points exact_ccd_points_f64(const double *data,
                                      size_t count,
                                      size_t stride);

// The same for floats.
exact_ccd_points exact_ccd_points_f32(const float *data, size_t count, size_t stride);

// exact_ccd_points_f64 for points that are written to.
exact_ccd_mut_points exact_ccd_mut_points_f64(double *data, size_t count, size_t stride);

// The same for floats.
exact_ccd_mut_points exact_ccd_mut_points_f32(float *data, size_t count, size_t stride);

// Makes a body in the precision of its positions, with 3 indices for each triangle.
exact_ccd_status exact_ccd_body_new(exact_ccd_body_type body_type,
                                    exact_ccd_points positions,
                                    const uint32_t *triangles,
                                    size_t triangle_count,
                                    exact_ccd_body **body);

// Makes a fixed body that is all behind a plane, such as the ground. The normal points out of it. `scalar_size` is
// as for exact_ccd_scene_new.
exact_ccd_status exact_ccd_body_new_half_space(size_t scalar_size,
                                               const double *point,
                                               const double *normal,
                                               exact_ccd_body **body);

// Makes an independent description that shares the tree, as for another thread or another pose.
exact_ccd_status exact_ccd_body_clone(const exact_ccd_body *body, exact_ccd_body **clone);

// Frees a body's description, or does nothing with NULL. No scene changes.
void exact_ccd_body_free(exact_ccd_body *body);

// Adds loose edges, such as those of a rope, with 2 indices each.
exact_ccd_status exact_ccd_body_add_edges(exact_ccd_body *body, const uint32_t *edges, size_t count);

// Adds a solid, with 4 indices for each tetrahedron. Only its surface collides, whose faces come after the body's
// own triangles.
exact_ccd_status exact_ccd_body_add_tetrahedra(exact_ccd_body *body,
                                               const uint32_t *tetrahedra,
                                               size_t count);

// Sets half the body's thickness, which is 0 by default. A pair collides at the sum of its two radii, but neighbours
// in one body only by touching.
exact_ccd_status exact_ccd_body_set_radius(exact_ccd_body *body,
                                           double radius);

// Gives each vertex a radius instead, in one column of either precision.
exact_ccd_status exact_ccd_body_set_radii(exact_ccd_body *body, exact_ccd_array radii);

// Sets the part of the radius that a response certifies. It is 0 by default, and at most the least radius.
exact_ccd_status exact_ccd_body_set_core(exact_ccd_body *body, double core);

// Makes all of the radius the core instead. What the guard has to stop is left this much further out.
exact_ccd_status exact_ccd_body_set_skin(exact_ccd_body *body, double depth);

// Says that the triangles enclose a volume, and are wound anticlockwise as seen from outside. A response then pushes
// out what is inside.
exact_ccd_status exact_ccd_body_set_solid(exact_ccd_body *body);

// Lets a correction pull its neighbours along, so that a deformable body's edges stay within about this multiple,
// such as 1.1, of their length at rest.
exact_ccd_status exact_ccd_body_set_max_stretch(exact_ccd_body *body,
                                                double ratio);

// Gives the shape in which neighbours and stretch are judged, if that is not the one that is inserted.
exact_ccd_status exact_ccd_body_set_rest(exact_ccd_body *body, exact_ccd_points rest);

// Sets Coulomb's coefficient. A contact uses the geometric mean of its two sides. A body that has none takes that of
// what it touches.
exact_ccd_status exact_ccd_body_set_friction(exact_ccd_body *body,
                                             double friction);

// Gives each vertex a coefficient instead, in one column of either precision.
exact_ccd_status exact_ccd_body_set_vertex_friction(exact_ccd_body *body, exact_ccd_array friction);

// Sets the inverse mass of each vertex of a deformable body, 1 by default, or of a whole rigid one, 0 by default.
exact_ccd_status exact_ccd_body_set_inverse_mass(exact_ccd_body *body,
                                                 double inverse_mass);

// Gives each vertex an inverse mass instead, in one column of either precision. One with 0 is pinned.
exact_ccd_status exact_ccd_body_set_inverse_masses(exact_ccd_body *body, exact_ccd_array inverse_masses);

// Says which other bodies it collides with. By default that is all of them.
exact_ccd_status exact_ccd_body_set_groups(exact_ccd_body *body, exact_ccd_groups groups);

// Says whether it collides with itself. By default only a deformable body does.
exact_ccd_status exact_ccd_body_set_self_collision(exact_ccd_body *body, bool collides);

// Says whether it collides with fixed and scripted bodies. By default deformable and rigid bodies do.
exact_ccd_status exact_ccd_body_set_obstacle_collision(exact_ccd_body *body, bool collides);

// Says where a rigid body's pivot starts, and the quaternion x, y, z, w that it is turned by.
exact_ccd_status exact_ccd_body_set_pose(exact_ccd_body *body, const double *centre, const double *rotation);

// Sets the point of a rigid body's frame that it turns about, which should be its centre of mass.
exact_ccd_status exact_ccd_body_set_pivot(exact_ccd_body *body, const double *pivot);

// Sets the 9 numbers of the inverse of a rigid body's inertia tensor, about its pivot and in its own frame.
exact_ccd_status exact_ccd_body_set_inverse_inertia(exact_ccd_body *body, const double *tensor);

// Makes a scene with no bodies. `scalar_size` is `sizeof(double)` or `sizeof(float)`, and all its bodies and
// positions have that precision.
exact_ccd_status exact_ccd_scene_new(size_t scalar_size, exact_ccd_scene **scene);

// Makes an independent scene that takes the same ids and gives the same bits. It shares the fixed bodies.
exact_ccd_status exact_ccd_scene_clone(const exact_ccd_scene *scene, exact_ccd_scene **clone);

// Frees a scene, or does nothing with NULL.
void exact_ccd_scene_free(exact_ccd_scene *scene);

// Adds a body as it is described now.
exact_ccd_status exact_ccd_scene_insert(exact_ccd_scene *scene,
                                        const exact_ccd_body *body,
                                        exact_ccd_body_id *id);

// Puts another body in the place of one, as after a tear or remeshing. The id stays valid. No setting and no target
// carries over, so give the new body its rest shape.
exact_ccd_status exact_ccd_scene_replace(exact_ccd_scene *scene,
                                         exact_ccd_body_id id,
                                         const exact_ccd_body *body);

// Takes a body out.
exact_ccd_status exact_ccd_scene_remove(exact_ccd_scene *scene, exact_ccd_body_id id);

// Lists the bodies, in the order of their indices.
exact_ccd_status exact_ccd_scene_bodies(const exact_ccd_scene *scene,
                                        exact_ccd_body_id *items,
                                        size_t capacity,
                                        size_t *count);

// Writes where a body is at the start of the step, to as many points as it has. A rigid body's are in its own frame.
exact_ccd_status exact_ccd_scene_positions(const exact_ccd_scene *scene,
                                           exact_ccd_body_id id,
                                           exact_ccd_mut_points positions);

// Lists a body's triangles, which results name by their index. The surface of its tetrahedra comes last.
exact_ccd_status exact_ccd_scene_triangles(const exact_ccd_scene *scene,
                                           exact_ccd_body_id id,
                                           exact_ccd_triangle *items,
                                           size_t capacity,
                                           size_t *count);

// Writes a rigid body's centre, 3 numbers, and its quaternion x, y, z, w, at the start of the step.
exact_ccd_status exact_ccd_scene_pose(const exact_ccd_scene *scene,
                                      exact_ccd_body_id id,
                                      double *centre,
                                      double *rotation);

// Says where a scripted or deformable body is to be at the end of the step.
exact_ccd_status exact_ccd_scene_set_target(exact_ccd_scene *scene,
                                            exact_ccd_body_id id,
                                            exact_ccd_points target);

// The same for a rigid body. It turns the shorter way round, and is swept along its arcs.
exact_ccd_status exact_ccd_scene_set_target_pose(exact_ccd_scene *scene,
                                                 exact_ccd_body_id id,
                                                 const double *centre,
                                                 const double *rotation);

// Moves a body without sweeping it, and clears its target. Its rest shape stays.
exact_ccd_status exact_ccd_scene_teleport(exact_ccd_scene *scene,
                                          exact_ccd_body_id id,
                                          exact_ccd_points positions);

// The same for a rigid body.
exact_ccd_status exact_ccd_scene_teleport_pose(exact_ccd_scene *scene,
                                               exact_ccd_body_id id,
                                               const double *centre,
                                               const double *rotation);

// Changes which other bodies a body collides with.
exact_ccd_status exact_ccd_scene_set_groups(exact_ccd_scene *scene,
                                            exact_ccd_body_id id,
                                            exact_ccd_groups groups);

// Changes a deformable body's inverse masses, as when a vertex is pinned or let go. They are one column of either
// precision.
exact_ccd_status exact_ccd_scene_set_inverse_masses(exact_ccd_scene *scene,
                                                    exact_ccd_body_id id,
                                                    exact_ccd_array inverse_masses);

// Keeps only the pairs for which `filter` is true, in every query and response, or all of them again with NULL.
// The scene and its clones keep `context`, so it must stay valid while they have this filter. Groups are much faster.
exact_ccd_status exact_ccd_scene_set_filter(exact_ccd_scene *scene,
                                            exact_ccd_scene_filter filter,
                                            void *context);

// Makes a query fail quickly when it would list more results than this. SIZE_MAX, the default, is no limit.
exact_ccd_status exact_ccd_scene_set_result_limit(exact_ccd_scene *scene, size_t limit);

// Whether the step has no impact. An edge that already passes through a face at the start is none:
// exact_ccd_scene_is_tangled finds that.
exact_ccd_status exact_ccd_scene_is_clear(exact_ccd_scene *scene, bool *is_clear);

// The earliest impact; among those at one time, the first in the order of pairs. If there is one, `contact` gets
// its closest points and its normal at that time. It may be NULL.
exact_ccd_status exact_ccd_scene_first_impact(exact_ccd_scene *scene,
                                              exact_ccd_scene_impact *impact,
                                              exact_ccd_contact *contact);

// Lists every pair that collides during the step, with its time. `contacts` may be NULL, or has the same capacity
// and gets the closest points and the normal of each.
exact_ccd_status exact_ccd_scene_impacts(exact_ccd_scene *scene,
                                         exact_ccd_scene_impact *items,
                                         exact_ccd_contact *contacts,
                                         size_t capacity,
                                         size_t *count);

// Lists constraints for a solver: the closest features that come within their gap plus `margin` during the step.
//
// `skip_let_go` leaves out the pairs that a response will let pass because the start is tangled there. A solver
// should, or it holds the tangle in place.
exact_ccd_status exact_ccd_scene_contacts(exact_ccd_scene *scene,
                                          double margin,
                                          bool skip_let_go,
                                          exact_ccd_scene_contact_point *items,
                                          size_t capacity,
                                          size_t *count);

// Lists the pairs that are within their gap plus `margin` at the start of the step, or `at_targets` at its end.
exact_ccd_status exact_ccd_scene_close_pairs(exact_ccd_scene *scene,
                                             double margin,
                                             bool at_targets,
                                             exact_ccd_scene_pair *items,
                                             size_t capacity,
                                             size_t *count);

// Lists the intersections at the start of the step. Touching counts, and radii do not.
exact_ccd_status exact_ccd_scene_intersections(exact_ccd_scene *scene,
                                               exact_ccd_scene_intersection *items,
                                               size_t capacity,
                                               size_t *count);

// Whether there is any intersection at the start of the step.
exact_ccd_status exact_ccd_scene_is_tangled(exact_ccd_scene *scene, bool *is_tangled);

// exact_ccd_mesh_keep_candidates for the present step, and pairs that come within their gap plus `margin`.
exact_ccd_status exact_ccd_scene_keep_candidates(exact_ccd_scene *scene, double margin, double slack);

// Goes back to searching the trees for each query.
exact_ccd_status exact_ccd_scene_drop_candidates(exact_ccd_scene *scene);

// The first thing that a ball meets as its centre goes between two points, or with a radius of 0 a ray. `*share` is
// how much of the way it has gone, or INFINITY for a miss.
//
// Whether it hits is exact, so it cannot slip between two triangles. It hits at 0 if it starts on a surface, within
// a radius, or in a half-space.
//
// This and the next two see the bodies where they are now, with their radii, whatever their targets and the filter.
// They see those whose groups agree with `groups`, or all if that is NULL.
exact_ccd_status exact_ccd_scene_cast(exact_ccd_scene *scene,
                                      const double *from,
                                      const double *to,
                                      double radius,
                                      const exact_ccd_groups *groups,
                                      double *share,
                                      exact_ccd_surface_point *hit);

// The nearest point of any surface, if that is at most `max_distance` away, which may be INFINITY. `*distance` is
// negative within a body's radius and in a half-space, and INFINITY if there is no such point.
exact_ccd_status exact_ccd_scene_nearest_point(exact_ccd_scene *scene,
                                               const double *point,
                                               double max_distance,
                                               const exact_ccd_groups *groups,
                                               double *distance,
                                               exact_ccd_surface_point *nearest);

// The first solid or half-space that a point is in, or EXACT_CCD_NO_BODY. Its surface and its radius count.
exact_ccd_status exact_ccd_scene_solid_at(exact_ccd_scene *scene,
                                          const double *point,
                                          const exact_ccd_groups *groups,
                                          exact_ccd_body_id *id);

// Makes a report whose lists are empty.
exact_ccd_status exact_ccd_report_new(exact_ccd_report **report);

// Frees a report, or does nothing with NULL.
void exact_ccd_report_free(exact_ccd_report *report);

// Lists the pairs that touched during the step, or whose cores did. Every other pair is certified. There are none
// unless the step started tangled, or something scripted or pinned left no way out.
exact_ccd_status exact_ccd_report_let_go(const exact_ccd_report *report,
                                         exact_ccd_scene_pair *items,
                                         size_t capacity,
                                         size_t *count);

// Lists the intersections that the step started with.
exact_ccd_status exact_ccd_report_tangles(const exact_ccd_report *report,
                                          exact_ccd_scene_intersection *items,
                                          size_t capacity,
                                          size_t *count);

// Lists what each contact did.
exact_ccd_status exact_ccd_report_impulses(const exact_ccd_report *report,
                                           exact_ccd_scene_impulse *items,
                                           size_t capacity,
                                           size_t *count);

// Lists the pushes. Leave them out of your velocities, or what starts in an overlap will fly out of it.
exact_ccd_status exact_ccd_report_pushes(const exact_ccd_report *report,
                                         exact_ccd_push *items,
                                         size_t capacity,
                                         size_t *count);

// Fills in the stats. Pass `sizeof(exact_ccd_stats)` as the size.
exact_ccd_status exact_ccd_report_stats(const exact_ccd_report *report, exact_ccd_stats *stats, size_t size);

// Sets the defaults. Pass `sizeof(exact_ccd_scene_options)` as the size.
exact_ccd_status exact_ccd_scene_options_init(exact_ccd_scene_options *options, size_t size);

// Changes the targets until the step is clear, and takes it. `options` and `report` may be NULL.
//
// Pairs land and rest at their gap, with friction. Scripted bodies and pinned vertices arrive exactly. In a pinch or
// from a tangled start it does not fail: it lets go of as little as it can, reports that, and pushes back what has
// gone through.
exact_ccd_status exact_ccd_scene_resolve(exact_ccd_scene *scene,
                                         const exact_ccd_scene_options *options,
                                         exact_ccd_report *report);

// Takes the step as it is: the targets become the positions.
exact_ccd_status exact_ccd_scene_advance(exact_ccd_scene *scene);

// Draws all targets back to `step_fraction` of the way to the first impact, if there is one. The step is then clear
// as it is rounded, and exact_ccd_scene_advance takes it.
//
// `*time` is the share that is left. It is 0, and the targets are cleared, when the step starts in contact. `impact`
// may be NULL, or gets what has cut the step short.
exact_ccd_status exact_ccd_scene_safe_step(exact_ccd_scene *scene,
                                           const exact_ccd_scene_options *options,
                                           double *time,
                                           exact_ccd_scene_impact *impact);

// Like exact_ccd_scene_safe_step, but draws back only the vertices that would collide. Those of a pair that starts
// in contact stay where they are.
exact_ccd_status exact_ccd_scene_local_step(exact_ccd_scene *scene,
                                            const exact_ccd_scene_options *options);

// Lists the share of its own step that the last exact_ccd_scene_local_step left each of a body's vertices. There
// are none for a body that had no target, and a rigid body has one for all.
exact_ccd_status exact_ccd_scene_local_shares(const exact_ccd_scene *scene,
                                              exact_ccd_body_id id,
                                              double *items,
                                              size_t capacity,
                                              size_t *count);

// Makes a set with no bodies placed and no contacts.
exact_ccd_status exact_ccd_contact_set_new(exact_ccd_contact_set **set);

// Makes an independent set with the same places, margins and contacts, as for a clone of its scene.
exact_ccd_status exact_ccd_contact_set_clone(const exact_ccd_contact_set *set, exact_ccd_contact_set **clone);

// Frees a set, or does nothing with NULL.
void exact_ccd_contact_set_free(exact_ccd_contact_set *set);

// Says that a body's vertices are in your array from index `first` on. Every deformable body needs a place. A
// scripted one may have one, and then takes its targets from the array too.
exact_ccd_status exact_ccd_contact_set_place(exact_ccd_contact_set *set,
                                             const exact_ccd_scene *scene,
                                             exact_ccd_body_id id,
                                             size_t first);

// Sets how far beyond their gap a body's contacts are looked for. A pair has the larger margin of its two bodies.
// The default is a deformable body's largest radius, and 0 for any other. A third of the cloth's edge suits a limb.
exact_ccd_status exact_ccd_contact_set_set_margin(exact_ccd_contact_set *set,
                                                  const exact_ccd_scene *scene,
                                                  exact_ccd_body_id id,
                                                  double margin);

// Sets the target of every placed body that is not fixed.
exact_ccd_status exact_ccd_contact_set_set_targets(exact_ccd_contact_set *set,
                                                   exact_ccd_scene *scene,
                                                   exact_ccd_points targets);

// Replaces the contacts with those on the way to the scene's targets.
exact_ccd_status exact_ccd_contact_set_update(exact_ccd_contact_set *set, exact_ccd_scene *scene);

// Takes a second look, from the solver's result. What was stopped hard, as by the floor, may now be in the way of
// something else. If `*solve_again` is true, solve the step again with the contacts that it has added.
exact_ccd_status exact_ccd_contact_set_extend(exact_ccd_contact_set *set,
                                              exact_ccd_scene *scene,
                                              exact_ccd_points solved,
                                              bool *solve_again);

// One pass over the contacts, which writes to `positions`. `before` has the positions at the start of this substep,
// and `share_of_step` is how much of the step has passed at its end, from 0 to 1.
exact_ccd_status exact_ccd_contact_set_project(exact_ccd_contact_set *set,
                                               exact_ccd_mut_points positions,
                                               exact_ccd_points before,
                                               double share_of_step);

// Lists the contacts. Those with moving obstacles come after the rest, and those with fixed ones last.
exact_ccd_status exact_ccd_contact_set_rows(const exact_ccd_contact_set *set,
                                            exact_ccd_contact_row *items,
                                            size_t capacity,
                                            size_t *count);

// Guards the solver's result, and takes the step. This is exact_ccd_scene_resolve for cores only. `positions` has
// the targets, and is written with the certified positions. `options` and `report` may be NULL.
exact_ccd_status exact_ccd_contact_set_resolve(exact_ccd_contact_set *set,
                                               exact_ccd_scene *scene,
                                               exact_ccd_mut_points positions,
                                               const exact_ccd_scene_options *options,
                                               exact_ccd_report *report);

// Lists the corrections of the set's last response. There is at most one for each vertex.
exact_ccd_status exact_ccd_contact_set_corrections(const exact_ccd_contact_set *set,
                                                   exact_ccd_correction *items,
                                                   size_t capacity,
                                                   size_t *count);

// Makes a layer empty. Pass `sizeof(exact_ccd_layer)` as the size.
exact_ccd_status exact_ccd_layer_init(exact_ccd_layer *layer, size_t size);

// Moves the vertices of one frame as little as it can, until nothing intersects and nothing but neighbours is
// within `gap`. List the layers innermost first: where two cross, the later one ends outside.
//
// `*is_clear` is exact, for the positions as they are written. If it is false they are the best that was found,
// and an untangler can list what is left.
exact_ccd_status exact_ccd_untangle(const exact_ccd_layer *layers,
                                    size_t layer_count,
                                    double gap,
                                    bool *is_clear);

// Makes an untangler that has seen no frame. `gap` is as for exact_ccd_untangle.
exact_ccd_status exact_ccd_untangler_new(double gap, exact_ccd_untangler **untangler);

// Makes an independent untangler that goes on from the same frame.
exact_ccd_status exact_ccd_untangler_clone(const exact_ccd_untangler *untangler, exact_ccd_untangler **clone);

// Frees an untangler, or does nothing with NULL.
void exact_ccd_untangler_free(exact_ccd_untangler *untangler);

// exact_ccd_untangle for the next frame. It follows from the last result, so things stay on their sides.
//
// `*is_jump` is whether anything touches on the straight way from that result, or the topology has changed. The
// first frame is no jump.
exact_ccd_status exact_ccd_untangler_next_frame(exact_ccd_untangler *untangler,
                                                const exact_ccd_layer *layers,
                                                size_t layer_count,
                                                bool *is_clear,
                                                bool *is_jump);

// Lists what still intersects in the last frame.
exact_ccd_status exact_ccd_untangler_intersections(const exact_ccd_untangler *untangler,
                                                   exact_ccd_fault *items,
                                                   size_t capacity,
                                                   size_t *count);

// Lists what is still within the gap in the last frame, and is not a pair of neighbours.
exact_ccd_status exact_ccd_untangler_close_pairs(const exact_ccd_untangler *untangler,
                                                 exact_ccd_fault *items,
                                                 size_t capacity,
                                                 size_t *count);

// Lists the movement of each layer of the last frame.
exact_ccd_status exact_ccd_untangler_movements(const exact_ccd_untangler *untangler,
                                               exact_ccd_movement *items,
                                               size_t capacity,
                                               size_t *count);

#ifdef __cplusplus
} // extern "C"
#endif // __cplusplus

#endif /* EXACT_CCD_H */
