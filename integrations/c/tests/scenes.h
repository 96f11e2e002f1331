// Scenes, contact sets and reports.
#pragma once

#include "meshes.h"

static const uint32_t FACE[] = {0, 1, 2};
static const double ORIGIN[] = {0, 0, 0}, UP[] = {0, 0, 1}, UPRIGHT[] = {0, 0, 0, 1};

static exact_ccd_points packed(const double *data, size_t count) { return exact_ccd_points_f64(data, count, 0); }
static exact_ccd_mut_points into(double *data, size_t count) { return exact_ccd_mut_points_f64(data, count, 0); }

static exact_ccd_body *new_body(exact_ccd_body_type type, const double *points, size_t count) {
    exact_ccd_body *body;
    OK(exact_ccd_body_new(type, packed(points, count), FACE, count == 3, &body));
    return body;
}

static exact_ccd_body *new_ground(size_t scalar_size) {
    exact_ccd_body *body;
    OK(exact_ccd_body_new_half_space(scalar_size, ORIGIN, UP, &body));
    return body;
}

static exact_ccd_body_id insert(exact_ccd_scene *scene, exact_ccd_body *body) {
    exact_ccd_body_id id;
    OK(exact_ccd_scene_insert(scene, body, &id));
    exact_ccd_body_free(body);
    return id;
}

static exact_ccd_body *new_bead(double radius) {
    exact_ccd_body *body = new_body(EXACT_CCD_DEFORMABLE, ABOVE, 1);
    OK(exact_ccd_body_set_radius(body, radius));
    return body;
}

// The particle and the triangle of check.h, as two bodies.
typedef struct {
    exact_ccd_scene *scene;
    exact_ccd_body_id floor, bead;
} fall;

static fall new_fall(exact_ccd_body *bead) {
    fall made;
    OK(exact_ccd_scene_new(sizeof(double), &made.scene));
    made.floor = insert(made.scene, new_body(EXACT_CCD_FIXED, ABOVE + 3, 3));
    made.bead = insert(made.scene, bead);
    OK(exact_ccd_scene_set_target(made.scene, made.bead, packed(BELOW, 1)));
    return made;
}

static double height_of(const exact_ccd_scene *scene, exact_ccd_body_id bead) {
    double point[3];
    OK(exact_ccd_scene_positions(scene, bead, into(point, 1)));
    return point[2];
}

static double first_time(exact_ccd_scene *scene) {
    exact_ccd_scene_impact first;
    OK(exact_ccd_scene_first_impact(scene, &first, NULL));
    CHECK((first.time == INFINITY) == (first.pair.bodies[0] == EXACT_CCD_NO_BODY));
    return first.time;
}

static exact_ccd_scene_options scene_defaults(void) {
    exact_ccd_scene_options options;
    OK(exact_ccd_scene_options_init(&options, sizeof options));
    return options;
}

static bool is_the_fall(exact_ccd_scene_pair pair, fall of) {
    return pair.bodies[0] == of.bead && pair.bodies[1] == of.floor && pair.kind == EXACT_CCD_VERTEX_FACE &&
           pair.vertices[0] == 0 && pair.vertices[3] == 2 && pair.triangle == 0;
}

static void each_query_names_the_bodies_and_their_own_indices(void) {
    const fall f = new_fall(new_bead(0.5));
    exact_ccd_scene_impact impact;
    exact_ccd_contact contact;
    exact_ccd_scene_contact_point point;
    exact_ccd_scene_pair pair;
    size_t count;
    bool answer;
    OK(exact_ccd_scene_keep_candidates(f.scene, 1, 1e-9));
    OK(exact_ccd_scene_first_impact(f.scene, &impact, &contact));
    CHECK(is_the_fall(impact.pair, f) && impact.time == 0.125 && contact.points[0][2] == 0.5);
    OK(exact_ccd_scene_drop_candidates(f.scene));
    contact.distance = 0;
    FAILS(BUFFER_TOO_SMALL, "needs it for 1", exact_ccd_scene_impacts(f.scene, &impact, &contact, 0, &count));
    CHECK(count == 1 && contact.distance == 0);
    OK(exact_ccd_scene_impacts(f.scene, &impact, &contact, 1, &count));
    CHECK(is_the_fall(impact.pair, f) && contact.distance == 0.5);
    OK(exact_ccd_scene_contacts(f.scene, 0, true, &point, 1, &count));
    CHECK(is_the_fall(point.pair, f) && point.features[1].triangle == 0 && point.distance == 1 && point.gap == 0.5);
    OK(exact_ccd_scene_close_pairs(f.scene, 0.5, false, &pair, 1, &count));
    CHECK(count == 1 && is_the_fall(pair, f));
    OK(exact_ccd_scene_close_pairs(f.scene, 0.5, true, NULL, 0, &count));
    OK(exact_ccd_scene_is_clear(f.scene, &answer));
    CHECK(count == 0 && !answer);
    OK(exact_ccd_scene_set_result_limit(f.scene, 0));
    FAILS(TOO_MANY_RESULTS, "limit of 0", exact_ccd_scene_impacts(f.scene, NULL, NULL, 0, &count));
    exact_ccd_scene_free(f.scene);
}

static void a_step_is_taken_as_it_is_or_drawn_back(void) {
    const fall f = new_fall(new_bead(0)), resting = new_fall(new_bead(1));
    exact_ccd_scene *clones[3];
    exact_ccd_scene_options options = scene_defaults();
    exact_ccd_scene_impact impact;
    double time, share;
    size_t count;
    options.step_fraction = 0.5;
    for (int i = 0; i < 3; i++) OK(exact_ccd_scene_clone(f.scene, clones + i));
    OK(exact_ccd_scene_safe_step(clones[1], &options, &time, &impact));
    OK(exact_ccd_scene_local_step(clones[2], &options));
    OK(exact_ccd_scene_local_shares(clones[2], f.bead, &share, 1, &count));
    CHECK(time == 0.125 && is_the_fall(impact.pair, f) && count == 1 && share == 0.125);
    for (int i = 0; i < 3; i++) {
        OK(exact_ccd_scene_advance(clones[i]));
        CHECK(height_of(clones[i], f.bead) == (i ? 0.5 : -3));
        exact_ccd_scene_free(clones[i]);
    }
    CHECK(height_of(f.scene, f.bead) == 1);
    options.approach = 0.5;
    OK(exact_ccd_scene_safe_step(resting.scene, &options, &time, NULL));
    OK(exact_ccd_scene_safe_step(resting.scene, NULL, &share, NULL));
    CHECK(time == 0.0625 && share == 0);
    exact_ccd_scene_free(f.scene);
    exact_ccd_scene_free(resting.scene);
}

// Where a bead ends that is thrown at the floor with a sideways motion of 1.
static double landing(exact_ccd_body *bead, bool cores_only, int axis) {
    const fall f = new_fall(bead);
    double point[] = {2, 1, -3};
    exact_ccd_scene_options options = scene_defaults();
    options.cores_only = cores_only;
    OK(exact_ccd_scene_set_target(f.scene, f.bead, packed(point, 1)));
    OK(exact_ccd_scene_resolve(f.scene, &options, NULL));
    OK(exact_ccd_scene_positions(f.scene, f.bead, into(point, 1)));
    exact_ccd_scene_free(f.scene);
    return point[axis];
}

static void settings_change_where_a_bead_lands(void) {
    const float quarter = 0.25f, nine = 9, zero = 0;
    const exact_ccd_groups meets_nothing = {1, 0};
    exact_ccd_body *bead;
#define WITH(setting, ...) (bead = new_bead(0.5), OK(exact_ccd_body_set_##setting(bead, __VA_ARGS__)), bead)
    CHECK(landing(new_bead(0.5), false, 0) == 2 && landing(new_bead(0.5), true, 2) < 0.25);
    CHECK(fabs(landing(WITH(radii, exact_ccd_f32(&quarter, 1, 1)), false, 2) - 0.25) < 0.01);
    CHECK(landing(WITH(friction, 9), false, 0) < 1.5);
    CHECK(landing(WITH(vertex_friction, exact_ccd_f32(&nine, 1, 1)), false, 0) < 1.5);
    CHECK(landing(WITH(core, 0.25), true, 2) > 0.25);
    CHECK(landing(WITH(skin, 0.25), true, 2) > 0.7);
    CHECK(landing(WITH(inverse_mass, 0), false, 2) == -3);
    CHECK(landing(WITH(inverse_masses, exact_ccd_f32(&zero, 1, 1)), false, 2) == -3);
    CHECK(landing(WITH(groups, meets_nothing), false, 2) == -3);
    CHECK(landing(WITH(obstacle_collision, false), false, 2) == -3);
}

static void a_rope_has_its_rest_shape_and_its_self_collision(void) {
    const double points[] = {0, 0, 0, 1, 0, 0, 2, 0, 0, 3, 0, 0}, longer[] = {0, 0, 0, 9, 0, 0, 18, 0, 0, 27, 0, 0};
    const uint32_t edges[] = {0, 1, 1, 2, 2, 3};
    exact_ccd_body *rope = new_body(EXACT_CCD_DEFORMABLE, points, 4);
    exact_ccd_scene *scene;
    exact_ccd_body_id id;
    OK(exact_ccd_scene_new(sizeof(double), &scene));
    OK(exact_ccd_body_add_edges(rope, edges, 3));
    OK(exact_ccd_body_set_radius(rope, 1));
    OK(exact_ccd_scene_insert(scene, rope, &id));
    CHECK(first_time(scene) == INFINITY);
    OK(exact_ccd_body_set_rest(rope, packed(longer, 4)));
    OK(exact_ccd_scene_replace(scene, id, rope));
    CHECK(first_time(scene) == 0);
    OK(exact_ccd_body_set_self_collision(rope, false));
    OK(exact_ccd_scene_replace(scene, id, rope));
    CHECK(first_time(scene) == INFINITY);
    exact_ccd_body *clone;
    OK(exact_ccd_body_clone(rope, &clone));
    OK(exact_ccd_body_set_max_stretch(clone, 0.5));
    FAILS(INVALID_ARGUMENT, "max_stretch is 0.5", exact_ccd_scene_replace(scene, id, clone));
    OK(exact_ccd_scene_replace(scene, id, rope));
    exact_ccd_body_free(clone);
    exact_ccd_body_free(rope);
    exact_ccd_scene_free(scene);
}

static void a_rigid_body_is_swept_along_its_arc_and_turned_by_an_impulse(void) {
    const double tip[] = {2, 0, 0}, pivot[] = {1, 0, 0}, over[] = {0, 1, 0, 0}, tensor[] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    double centre[] = {0, 0, 0.75}, rotation[4];
    exact_ccd_body *body = new_body(EXACT_CCD_RIGID, tip, 1);
    exact_ccd_scene *scene;
    exact_ccd_scene_impact first;
    exact_ccd_contact contact;
    OK(exact_ccd_scene_new(sizeof(double), &scene));
    OK(exact_ccd_body_set_pose(body, centre, UPRIGHT));
    OK(exact_ccd_body_set_pivot(body, pivot));
    OK(exact_ccd_body_set_inverse_mass(body, 1));
    OK(exact_ccd_body_set_inverse_inertia(body, tensor));
    const exact_ccd_body_id ground = insert(scene, new_ground(sizeof(double))), rod = insert(scene, body);
    // The tip is level with the centre before and after this half turn.
    OK(exact_ccd_scene_set_target_pose(scene, rod, centre, over));
    OK(exact_ccd_scene_first_impact(scene, &first, &contact));
    CHECK(first.pair.kind == EXACT_CCD_VERTEX_PLANE && first.pair.bodies[1] == ground);
    CHECK(fabs(contact.points[0][0] - sqrt(1 - 0.75 * 0.75)) < 1e-9);

    centre[2] = 0.25;
    OK(exact_ccd_scene_teleport_pose(scene, rod, centre, UPRIGHT));
    centre[2] = -0.25;
    OK(exact_ccd_scene_set_target_pose(scene, rod, centre, UPRIGHT));
    OK(exact_ccd_scene_resolve(scene, NULL, NULL));
    OK(exact_ccd_scene_pose(scene, rod, centre, rotation));
    CHECK(centre[2] > -0.25 && rotation[1] < 0);
    exact_ccd_scene_free(scene);
}

static void a_pinch_is_let_go_and_its_report_outlives_the_bodies(void) {
    const double high[] = {0, 0, 2, 4, 0, 2, 0, 4, 2}, low[] = {0, 0, -1, 4, 0, -1, 0, 4, -1};
    const fall f = new_fall(new_bead(0));
    exact_ccd_report *report;
    exact_ccd_scene_impulse impulses[8];
    exact_ccd_scene_pair pair;
    exact_ccd_stats stats;
    size_t count;
    OK(exact_ccd_report_new(&report));
    OK(exact_ccd_report_let_go(report, NULL, 0, &count));
    OK(exact_ccd_scene_resolve(f.scene, NULL, report));
    OK(exact_ccd_report_impulses(report, impulses, 8, &count));
    CHECK(count == 1 && is_the_fall(impulses[0].pair, f));
    CHECK(fabs(impulses[0].impulse[2] - 3 - height_of(f.scene, f.bead)) < 1e-9);

    OK(exact_ccd_scene_teleport(f.scene, f.bead, packed(ABOVE, 1)));
    const exact_ccd_body_id press = insert(f.scene, new_body(EXACT_CCD_SCRIPTED, high, 3));
    OK(exact_ccd_scene_set_target(f.scene, press, packed(low, 3)));
    OK(exact_ccd_scene_resolve(f.scene, NULL, report));
    CHECK(height_of(f.scene, f.bead) > 0);
    OK(exact_ccd_scene_remove(f.scene, press));
    insert(f.scene, new_bead(0));
    exact_ccd_scene_free(f.scene);
    OK(exact_ccd_report_let_go(report, &pair, 1, &count));
    OK(exact_ccd_report_stats(report, &stats, sizeof stats));
    CHECK(count == 1 && pair.bodies[0] == f.bead && pair.bodies[1] == press && stats.sweeps > 1);
    exact_ccd_report_free(report);
}

static void a_budget_holds_a_scene_back(void) {
    sheets *two = new_sheets();
    exact_ccd_body *body;
    exact_ccd_report *report;
    exact_ccd_stats stats;
    OK(exact_ccd_body_new(EXACT_CCD_DEFORMABLE, packed(two->start, VERTICES), two->triangles, TRIANGLES, &body));
    OK(exact_ccd_report_new(&report));
    for (int budget = 0; budget < 3; budget++) {
        exact_ccd_scene_options options = scene_defaults();
        exact_ccd_scene *scene;
        exact_ccd_body_id id;
        if (budget == 1) options.max_work = 1;
        if (budget == 2) options.max_sweeps = 1;
        OK(exact_ccd_scene_new(sizeof(double), &scene));
        OK(exact_ccd_scene_insert(scene, body, &id));
        OK(exact_ccd_scene_set_target(scene, id, packed(crumpled(two), VERTICES)));
        OK(exact_ccd_scene_resolve(scene, &options, report));
        OK(exact_ccd_report_stats(report, &stats, sizeof stats));
        CHECK((stats.held_back > 0) == (budget > 0));
        exact_ccd_scene_free(scene);
    }
    exact_ccd_report_free(report);
    exact_ccd_body_free(body);
    free_sheets(two);
}

static void a_tangled_start_is_reported_and_pushed_apart(void) {
    double tent[] = {1, 1, -0.125, 2, 1, 1, 1, 2, 1};
    exact_ccd_scene *scene;
    exact_ccd_report *report;
    exact_ccd_scene_intersection found, reported;
    exact_ccd_scene_contact_point contacts[16];
    exact_ccd_push pushes[3];
    size_t count, all;
    bool is_tangled;
    OK(exact_ccd_scene_new(sizeof(double), &scene));
    OK(exact_ccd_report_new(&report));
    const exact_ccd_body_id floor = insert(scene, new_body(EXACT_CCD_FIXED, ABOVE + 3, 3));
    const exact_ccd_body_id cloth = insert(scene, new_body(EXACT_CCD_DEFORMABLE, tent, 3));
    OK(exact_ccd_scene_intersections(scene, &found, 1, &count));
    CHECK(count == 1 && found.bodies[0] == floor && found.bodies[1] == cloth && found.elements[1].vertices[2] == 2);
    OK(exact_ccd_scene_contacts(scene, 0.25, false, contacts, 16, &all));
    OK(exact_ccd_scene_contacts(scene, 0.25, true, contacts, 16, &count));
    CHECK(count < all);
    OK(exact_ccd_scene_resolve(scene, NULL, report));
    OK(exact_ccd_report_tangles(report, &reported, 1, &count));
    CHECK(count == 1 && memcmp(&found, &reported, sizeof found) == 0);
    OK(exact_ccd_report_pushes(report, pushes, 3, &count));
    OK(exact_ccd_scene_positions(scene, cloth, into(tent, 3)));
    CHECK(count > 0 && pushes[0].body == cloth && pushes[0].vertex == 0);
    CHECK(tent[2] > -0.125 && fabs(tent[2] + 0.125 - pushes[0].displacement[2]) < 1e-9);
    for (int step = 0; step < 10; step++) OK(exact_ccd_scene_resolve(scene, NULL, NULL));
    OK(exact_ccd_scene_is_tangled(scene, &is_tangled));
    CHECK(!is_tangled);
    exact_ccd_report_free(report);
    exact_ccd_scene_free(scene);
}

static void probes_see_the_bodies_where_they_are(void) {
    const double corners[] = {8, 8, 8, 9, 8, 8, 8, 9, 8, 8, 8, 9}, over[] = {1, 1, 2}, under[] = {1, 1, -2};
    const double inside[] = {8.125, 8.125, 8.125};
    const uint32_t tetrahedron[] = {0, 1, 2, 3};
    const exact_ccd_groups first = {1, 1}, second = {2, 0xFFFFFFFF};
    const fall f = new_fall(new_bead(0.25));
    exact_ccd_body *body = new_body(EXACT_CCD_FIXED, corners, 4);
    OK(exact_ccd_body_add_tetrahedra(body, tetrahedron, 1));
    OK(exact_ccd_body_set_solid(body));
    exact_ccd_body_id rock = insert(f.scene, body), id;
    exact_ccd_triangle faces[4];
    exact_ccd_surface_point hit;
    double value;
    size_t count;
    OK(exact_ccd_scene_triangles(f.scene, rock, faces, 4, &count));
    OK(exact_ccd_scene_set_groups(f.scene, f.bead, second));
    OK(exact_ccd_scene_cast(f.scene, over, under, 0, NULL, &value, &hit));
    CHECK(count == 4 && value == 0.1875 && hit.body == f.bead && hit.element.triangle == EXACT_CCD_ABSENT);
    OK(exact_ccd_scene_cast(f.scene, over, under, 1, &first, &value, &hit));
    CHECK(value == 0.25 && hit.body == f.floor && hit.weights[0] == 0.5 && hit.normal[2] == 1);
    OK(exact_ccd_scene_nearest_point(f.scene, over, INFINITY, NULL, &value, &hit));
    CHECK(value == 0.75 && hit.position[2] == 1.25);
    OK(exact_ccd_scene_nearest_point(f.scene, over, 0.5, NULL, &value, &hit));
    CHECK(value == INFINITY && hit.body == EXACT_CCD_NO_BODY);
    OK(exact_ccd_scene_solid_at(f.scene, inside, NULL, &id));
    CHECK(id == rock);
    OK(exact_ccd_scene_solid_at(f.scene, over, NULL, &id));
    CHECK(id == EXACT_CCD_NO_BODY);
    exact_ccd_scene_free(f.scene);
}

static bool spares_the_bead(const exact_ccd_scene_pair *pair, void *context) {
    const fall *f = (const fall *)context;
    FAILS(BUSY, "using the scene", exact_ccd_scene_advance(f->scene));
    return pair->bodies[0] != f->bead;
}

static void a_filter_knows_the_bodies_that_came_after_it(void) {
    fall f = new_fall(new_bead(0));
    OK(exact_ccd_scene_set_filter(f.scene, spares_the_bead, &f));
    CHECK(first_time(f.scene) == INFINITY);
    OK(exact_ccd_scene_remove(f.scene, f.bead));
    f.bead = insert(f.scene, new_bead(0));
    OK(exact_ccd_scene_set_target(f.scene, f.bead, packed(BELOW, 1)));
    CHECK(first_time(f.scene) == INFINITY);
    OK(exact_ccd_scene_set_filter(f.scene, NULL, NULL));
    CHECK(first_time(f.scene) == 0.25);
    exact_ccd_scene_free(f.scene);
}

static void a_contact_set_writes_only_the_positions_of_strided_records(void) {
    // The bead is the second record, and the first belongs to no body.
    struct {
        float tag, x[3], before[3];
    } records[2] = {{3, {7, 7, 7}, {7, 7, 7}}, {3, {0, 0, 2}, {0, 0, 1}}};
    const exact_ccd_points x = exact_ccd_points_f32(records[0].x, 2, sizeof *records);
    const exact_ccd_mut_points in_place = exact_ccd_mut_points_f32(records[0].x, 2, sizeof *records);
    const exact_ccd_points before = exact_ccd_points_f32(records[0].before, 2, sizeof *records);
    float *own = records[1].x;
    exact_ccd_scene *scene;
    exact_ccd_contact_set *set, *clone;
    exact_ccd_body *body;
    exact_ccd_contact_row row;
    exact_ccd_correction correction;
    size_t count;
    bool solve_again;
    OK(exact_ccd_scene_new(sizeof(float), &scene));
    OK(exact_ccd_contact_set_new(&set));
    OK(exact_ccd_body_new(EXACT_CCD_DEFORMABLE, exact_ccd_points_f32(records[1].before, 1, 0), NULL, 0, &body));
    OK(exact_ccd_body_set_radius(body, 0.25));
    OK(exact_ccd_body_set_friction(body, 0.5));
    const exact_ccd_body_id ground = insert(scene, new_ground(sizeof(float))), bead = insert(scene, body);
    FAILS(INVALID_ARGUMENT, "place", exact_ccd_contact_set_update(set, scene));
    OK(exact_ccd_contact_set_place(set, scene, bead, 1));
    OK(exact_ccd_contact_set_set_targets(set, scene, x));
    OK(exact_ccd_contact_set_clone(set, &clone));
    OK(exact_ccd_contact_set_set_margin(clone, scene, ground, 1));
    OK(exact_ccd_contact_set_update(clone, scene));
    OK(exact_ccd_contact_set_rows(clone, &row, 1, &count));
    CHECK(count == 1 && row.pair.bodies[0] == bead && row.pair.bodies[1] == ground && row.indices[0] == 1);
    CHECK(row.weights[0] == 1 && row.normal[2] == 1 && row.least[1] == 0.25 && row.friction == 0.5);
    exact_ccd_contact_set_free(clone);

    OK(exact_ccd_contact_set_update(set, scene));
    OK(exact_ccd_contact_set_rows(set, NULL, 0, &count));
    own[0] = 1, own[2] = -0.75f;
    OK(exact_ccd_contact_set_extend(set, scene, x, &solve_again));
    OK(exact_ccd_contact_set_project(set, in_place, before, 1));
    CHECK(solve_again && own[0] == 0.5f && own[2] == 0.25f);
    FAILS(WRONG_LENGTH, "positions",
          exact_ccd_contact_set_project(set, exact_ccd_mut_points_f32(own, 1, 0), before, 1));

    own[2] = -1;
    OK(exact_ccd_contact_set_resolve(set, scene, in_place, NULL, NULL));
    OK(exact_ccd_contact_set_corrections(set, &correction, 1, &count));
    CHECK(own[2] > 0 && count == 1 && correction.index == 1 && fabs(correction.displacement[2] - 1 - own[2]) < 1e-6);
    CHECK(records[0].tag == 3 && records[1].tag == 3 && records[0].x[2] == 7 && records[1].before[2] == 1);
    exact_ccd_contact_set_free(set);
    exact_ccd_scene_free(scene);
}

static void mistakes_with_a_scene_are_errors_that_change_nothing(void) {
    const fall f = new_fall(new_bead(0)), other = new_fall(new_bead(0));
    const float floats[3] = {0};
    const double nan[] = {0, NAN, 0}, pinned = 0;
    double out[6] = {0};
    exact_ccd_scene_options options = {0, false, 0, 0, 0, 0};
    exact_ccd_scene *scene;
    exact_ccd_body *body = new_ground(sizeof(float));
    exact_ccd_body_id id, ids[2];
    size_t count;
#define TARGET(id, points) exact_ccd_scene_set_target(f.scene, id, points)
    FAILS(STALE_BODY, "names no body", TARGET(other.bead, packed(ABOVE, 1)));
    FAILS(STALE_BODY, "names no body", TARGET(EXACT_CCD_NO_BODY, packed(ABOVE, 1)));
    FAILS(INVALID_ARGUMENT, "fixed", TARGET(f.floor, packed(ABOVE, 3)));
    FAILS(WRONG_LENGTH, "target", TARGET(f.bead, packed(ABOVE, 2)));
    FAILS(WRONG_LENGTH, "target cannot have", TARGET(f.bead, packed(ABOVE, SIZE_MAX)));
    FAILS(NULL_POINTER, "target is NULL", TARGET(f.bead, packed(NULL, 1)));
    FAILS(NOT_FINITE, "point 0", TARGET(f.bead, packed(nan, 1)));
    FAILS(INVALID_ARGUMENT, "scalar_size of 4", TARGET(f.bead, exact_ccd_points_f32(floats, 1, 0)));
    FAILS(INVALID_ARGUMENT, "stride of 16", TARGET(f.bead, exact_ccd_points_f64(ABOVE, 1, 16)));
    FAILS(INVALID_ARGUMENT, "stride of 28", TARGET(f.bead, exact_ccd_points_f64(ABOVE, 1, 28)));
    FAILS(WRONG_LENGTH, "2 points", exact_ccd_scene_positions(f.scene, f.bead, into(out, 2)));
    FAILS(INVALID_ARGUMENT, "not rigid", exact_ccd_scene_pose(f.scene, f.bead, out, out));
    FAILS(INVALID_ARGUMENT, "precision", exact_ccd_scene_insert(f.scene, body, &id));
    FAILS(NULL_POINTER, "body is NULL", exact_ccd_scene_insert(f.scene, NULL, &id));
    FAILS(NULL_POINTER, "rotation is NULL", exact_ccd_body_set_pose(body, ORIGIN, NULL));
    FAILS(NULL_POINTER, "scene is NULL", exact_ccd_scene_resolve(NULL, NULL, NULL));
    FAILS(WRONG_LENGTH, "not initialised", exact_ccd_scene_resolve(f.scene, &options, NULL));
    FAILS(INVALID_ARGUMENT, "scalar_size of 2", exact_ccd_scene_new(2, &scene));
    exact_ccd_body_free(body);
    FAILS(INVALID_ARGUMENT, "body_type is 4", exact_ccd_body_new(4, packed(ABOVE, 1), NULL, 0, &body));
    FAILS(BAD_INDEX, "names vertex 1", exact_ccd_body_new(EXACT_CCD_FIXED, packed(ABOVE, 1), FACE, 1, &body));
    CHECK(first_time(f.scene) == 0.25 && out[0] == 0);

    OK(exact_ccd_scene_set_inverse_masses(f.scene, f.bead, exact_ccd_f64(&pinned, 1, 1)));
    OK(exact_ccd_scene_resolve(f.scene, NULL, NULL));
    CHECK(height_of(f.scene, f.bead) == -3);
    OK(exact_ccd_scene_remove(f.scene, f.bead));
    id = insert(f.scene, new_body(EXACT_CCD_DEFORMABLE, NULL, 0));
    OK(exact_ccd_scene_bodies(f.scene, ids, 2, &count));
    CHECK((uint32_t)id == (uint32_t)f.bead && ids[0] == f.floor && ids[1] == id);
    FAILS(STALE_BODY, "removed", exact_ccd_scene_remove(f.scene, f.bead));
    exact_ccd_scene_free(f.scene);
    exact_ccd_scene_free(other.scene);
}

static void test_scenes(void) {
    each_query_names_the_bodies_and_their_own_indices();
    a_step_is_taken_as_it_is_or_drawn_back();
    settings_change_where_a_bead_lands();
    a_rope_has_its_rest_shape_and_its_self_collision();
    a_rigid_body_is_swept_along_its_arc_and_turned_by_an_impulse();
    a_pinch_is_let_go_and_its_report_outlives_the_bodies();
    a_budget_holds_a_scene_back();
    a_tangled_start_is_reported_and_pushed_apart();
    probes_see_the_bodies_where_they_are();
    a_filter_knows_the_bodies_that_came_after_it();
    a_contact_set_writes_only_the_positions_of_strided_records();
    mistakes_with_a_scene_are_errors_that_change_nothing();
}
