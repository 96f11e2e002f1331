// Mesh queries and the response.
#pragma once

#include "check.h"

// Two level sheets. The upper one, which is shifted, falls from z = 1 to z = -3.
enum { SIDE = 24, SHEET = SIDE * SIDE, VERTICES = 2 * SHEET, TRIANGLES = 4 * (SIDE - 1) * (SIDE - 1) };

typedef struct {
    exact_ccd_mesh *mesh;
    double start[3 * VERTICES], end[3 * VERTICES];
    uint32_t triangles[3 * TRIANGLES];
} sheets;

static sheets *new_sheets(void) {
    sheets *made = (sheets *)malloc(sizeof *made);
    uint32_t *next = made->triangles;
    for (uint32_t v = 0; v < VERTICES; v++) {
        const uint32_t upper = v / SHEET, x = v % SIDE, y = v % SHEET / SIDE;
        const double point[] = {x + 0.25 * upper, y + 0.5 * upper, 1.0 * upper};
        memcpy(made->start + 3 * v, point, sizeof point);
        memcpy(made->end + 3 * v, point, sizeof point);
        made->end[3 * v + 2] *= -3;
        if (x > 0 && y > 0) {
            const uint32_t square[] = {v - SIDE - 1, v - SIDE, v, v - SIDE - 1, v, v - 1};
            memcpy(next, square, sizeof square);
            next += 6;
        }
    }
    OK(exact_ccd_mesh_new(VERTICES, made->triangles, TRIANGLES, NULL, 0, &made->mesh));
    return made;
}

static void free_sheets(sheets *scene) {
    exact_ccd_mesh_free(scene->mesh);
    free(scene);
}

static bool only_edges(const exact_ccd_pair *pair, void *context) {
    return pair->kind == *(const exact_ccd_kind *)context;
}

static void sheets_meet_at_a_quarter(exact_ccd_mesh *mesh, const sheets *scene) {
    const exact_ccd_array start = xyz(scene->start, VERTICES), end = xyz(scene->end, VERTICES);
    size_t count, vertex_faces = 0;
    FAILS(BUFFER_TOO_SMALL, "room for 0", exact_ccd_mesh_impacts(mesh, start, end, NULL, NULL, 0, &count));
    exact_ccd_impact first, *all = (exact_ccd_impact *)malloc(count * sizeof *all);
    OK(exact_ccd_mesh_impacts(mesh, start, end, NULL, all, count, &count));
    for (size_t i = 0; i < count; i++) {
        CHECK(all[i].time == 0.25 && (all[i].pair.kind == EXACT_CCD_VERTEX_FACE) == (all[i].pair.triangle < TRIANGLES));
        vertex_faces += all[i].pair.kind == EXACT_CCD_VERTEX_FACE;
    }
    // Each sheet has one row and one column of vertices beyond the other.
    CHECK(vertex_faces == 2 * (SIDE - 1) * (SIDE - 1) && count > vertex_faces);
    OK(exact_ccd_mesh_first_impact(mesh, start, end, NULL, &first));
    CHECK(memcmp(&first, all, sizeof first) == 0);

    exact_ccd_kind wanted = EXACT_CCD_EDGE_EDGE;
    exact_ccd_options options = defaults();
    options.filter = only_edges;
    options.filter_context = &wanted;
    OK(exact_ccd_mesh_first_impact(mesh, start, end, &options, &first));
    CHECK(memcmp(&first, all + vertex_faces, sizeof first) == 0);
    OK(exact_ccd_mesh_first_impact(mesh, start, start, NULL, &first));
    CHECK(first.time == INFINITY && first.pair.kind == EXACT_CCD_ABSENT);
    free(all);
}

static void floats_land_on_a_pinned_sheet_in_place(const sheets *scene) {
    static float from[3 * VERTICES], to[3 * VERTICES];
    static double masses[VERTICES];
    for (int i = 0; i < 3 * VERTICES; i++) {
        from[i] = (float)scene->start[i];
        to[i] = (float)scene->end[i];
        masses[i / 3] = i / 3 >= SHEET;
    }
    const exact_ccd_array start = exact_ccd_f32(from, VERTICES, 3), end = exact_ccd_f32(to, VERTICES, 3);
    exact_ccd_options options = defaults();
    options.gap = 0.125;
    exact_ccd_response *response;
    exact_ccd_stats stats;
    bool is_clear;
    OK(exact_ccd_response_new(&response));
    OK(exact_ccd_mesh_resolve(scene->mesh, start, end, exact_ccd_f64(masses, VERTICES, 1), &options, response, to,
                              VERTICES));
    OK(exact_ccd_mesh_is_clear(scene->mesh, start, end, NULL, &is_clear));
    CHECK(is_clear && to[2] == 0 && to[3 * SHEET + 2] > 0.0625 && to[3 * SHEET + 2] < 0.25);
    OK(exact_ccd_response_stats(response, &stats, sizeof stats));
    CHECK(stats.sweeps > 0 && stats.repulsions + stats.impulses > 0);
    exact_ccd_response_free(response);
}

static void response_tells_its_impulses_and_conflicts(void) {
    exact_ccd_mesh *mesh = floor_and_particle();
    const float free_particle[] = {1, 0, 0, 0}, pinned[] = {0, 0, 0, 0};
    const exact_ccd_array start = xyz(ABOVE, 4), end = xyz(BELOW, 4), masses = exact_ccd_f32(free_particle, 4, 1);
    double positions[12], received = 0, sliding[12];
    exact_ccd_response *response;
    exact_ccd_impulse impulses[8];
    exact_ccd_pair conflict;
    size_t count;
    OK(exact_ccd_response_new(&response));
    OK(exact_ccd_mesh_resolve(mesh, start, end, masses, NULL, response, positions, 4));
    OK(exact_ccd_response_impulses(response, impulses, 8, &count));
    for (size_t i = 0; i < count; i++) received += impulses[i].weights[0] * impulses[i].impulse[2];
    CHECK(positions[2] > 0 && fabs(BELOW[2] + received - positions[2]) < 1e-9);

    FAILS(UNRESOLVED, "vertex 0 and face",
          exact_ccd_mesh_resolve(mesh, start, end, exact_ccd_f32(pinned, 4, 1), NULL, response, positions, 4));
    OK(exact_ccd_response_conflicts(response, &conflict, 1, &count));
    CHECK(count == 1 && conflict.vertices[0] == 0 && conflict.triangle == 0);

    const double rough[] = {9, 9, 9, 9};
    exact_ccd_options options = defaults();
    options.gap = 0.125;
    memcpy(sliding, BELOW, sizeof sliding);
    sliding[0] = 2;
    OK(exact_ccd_mesh_resolve(mesh, start, xyz(sliding, 4), masses, &options, NULL, positions, 4));
    CHECK(positions[0] == 2);
    options.vertex_friction = rough;
    options.vertex_friction_count = 4;
    OK(exact_ccd_mesh_resolve(mesh, start, xyz(sliding, 4), masses, &options, NULL, positions, 4));
    CHECK(positions[0] < 1.5);

    positions[2] = 0;
    FAILS(TANGLED_START, "intersect", exact_ccd_mesh_resolve(mesh, xyz(positions, 4), end, masses, NULL, NULL, sliding, 4));
    options.check_start = false;
    FAILS(START_IN_CONTACT, "in contact",
          exact_ccd_mesh_resolve(mesh, xyz(positions, 4), end, masses, &options, NULL, sliding, 4));
    exact_ccd_response_free(response);
    exact_ccd_mesh_free(mesh);
}

static void steps_contacts_and_intersections_have_their_answers(void) {
    exact_ccd_mesh *mesh = floor_and_particle();
    const exact_ccd_array start = xyz(ABOVE, 4), end = xyz(BELOW, 4);
    exact_ccd_options options = defaults();
    double positions[12], shares[4], time;
    size_t count;
    bool is_tangled;
    options.step_fraction = 0.5;
    OK(exact_ccd_mesh_safe_step(mesh, start, end, NULL, 0, &options, positions, 4, &time));
    CHECK(time == 0.125 && positions[2] == 0.5);
    options.gap = 1;
    OK(exact_ccd_mesh_safe_step(mesh, start, end, NULL, 0, &options, positions, 4, &time));
    CHECK(time == 0 && positions[2] == 1);
    options.approach = 0.5;
    OK(exact_ccd_mesh_local_step(mesh, start, end, NULL, 0, &options, positions, 4, shares));
    CHECK(shares[0] == 0.0625 && positions[2] == 0.75);

    exact_ccd_contact_point contact;
    OK(exact_ccd_mesh_contacts(mesh, start, end, 0.25, &options, &contact, 1, &count));
    CHECK(count == 1 && contact.distance == 1 && contact.gap == 1 && contact.normal[2] == 1);
    CHECK(contact.features[0].vertices[1] == EXACT_CCD_ABSENT && contact.features[1].triangle == 0);
    exact_ccd_pair pair;
    OK(exact_ccd_mesh_close_pairs(mesh, start, 1, NULL, &pair, 1, &count));
    CHECK(count == 1 && pair.vertices[3] == 3);
    exact_ccd_edge edges[3];
    OK(exact_ccd_mesh_edges(mesh, edges, 3, &count));
    CHECK(count == 3 && edges[1].vertices[0] == 1 && edges[1].vertices[1] == 3);

    exact_ccd_intersection meeting;
    positions[2] = 0;
    OK(exact_ccd_mesh_is_tangled(mesh, start, &is_tangled));
    CHECK(!is_tangled);
    OK(exact_ccd_mesh_intersections(mesh, xyz(positions, 4), &meeting, 1, &count));
    CHECK(count == 1 && meeting.elements[0].vertices[2] == 3 && meeting.elements[1].vertices[0] == 0);

    const uint32_t tetrahedron[] = {0, 1, 2, 3};
    OK(exact_ccd_mesh_drop_unused_vertices(mesh));
    OK(exact_ccd_mesh_safe_step(mesh, start, end, NULL, 0, NULL, positions, 4, &time));
    CHECK(time == 1 && positions[2] == -3);
    OK(exact_ccd_mesh_safe_step(mesh, start, end, tetrahedron, 1, NULL, positions, 4, &time));
    CHECK(time == 0.2);
    exact_ccd_mesh_free(mesh);
}

static double fall_time(exact_ccd_mesh *mesh) {
    exact_ccd_impact first;
    OK(exact_ccd_mesh_first_impact(mesh, xyz(ABOVE, 4), xyz(BELOW, 4), NULL, &first));
    return first.time;
}

static void settings_change_the_answer_and_a_clone_keeps_its_own(void) {
    exact_ccd_mesh *mesh = floor_and_particle(), *clone;
    const float radii[] = {0.5, 0, 0, 0};
    const uint32_t all[] = {0, 1, 2, 3};
    const exact_ccd_groups apart[] = {{1, 1}, {2, 2}, {2, 2}, {2, 2}};
    OK(exact_ccd_mesh_set_radii(mesh, exact_ccd_f32(radii, 4, 1)));
    OK(exact_ccd_mesh_keep_candidates(mesh, xyz(ABOVE, 4), xyz(BELOW, 4), 0, 0.25));
    OK(exact_ccd_mesh_clone(mesh, &clone));
    OK(exact_ccd_mesh_drop_candidates(mesh));
    OK(exact_ccd_mesh_set_obstacles(mesh, all, 4));
    CHECK(fall_time(mesh) == INFINITY && fall_time(clone) == 0.125);
    OK(exact_ccd_mesh_set_groups(clone, apart, 4));
    CHECK(fall_time(clone) == INFINITY);
    exact_ccd_mesh_free(clone);
    exact_ccd_mesh_free(mesh);
}

static void a_rope_in_a_plane_can_be_thick_and_stops_short_of_itself(void) {
    const uint32_t edges[] = {0, 1, 1, 2};
    const double from[] = {-2, 0, 2, 0, 0, 1}, to[] = {-2, 0, 2, 0, 0, -3};
    const exact_ccd_array start = exact_ccd_f64(from, 3, 2), end = exact_ccd_f64(to, 3, 2);
    exact_ccd_options options = defaults();
    exact_ccd_mesh *mesh;
    double positions[6], time;
    bool is_clear;
    OK(exact_ccd_mesh_new_planar(3, edges, 2, &mesh));
    OK(exact_ccd_mesh_safe_step(mesh, start, end, NULL, 0, NULL, positions, 3, &time));
    CHECK(time == 0.2 && positions[2] == 2 && positions[5] == 1 - 0.2 * 4);
    options.gap = 2;
    OK(exact_ccd_mesh_is_clear(mesh, start, start, &options, &is_clear));
    CHECK(!is_clear);
    OK(exact_ccd_mesh_set_neighbour_rule(mesh, start));
    OK(exact_ccd_mesh_is_clear(mesh, start, start, &options, &is_clear));
    CHECK(is_clear);
    FAILS(WRONG_LENGTH, "3 columns", exact_ccd_mesh_is_tangled(mesh, xyz(ABOVE, 3), &is_clear));
    FAILS(INVALID_ARGUMENT, "plane",
          exact_ccd_mesh_resolve(mesh, start, end, exact_ccd_f64(from, 3, 1), NULL, NULL, positions, 3));
    exact_ccd_mesh_free(mesh);
}

static const double *crumpled(const sheets *scene) {
    static double end[3 * VERTICES];
    for (int i = 0; i < 3 * VERTICES; i++) end[i] = scene->end[i] + (i * 7919 % 101 - 50) / 40.0;
    return end;
}

static void a_budget_holds_a_step_back(const sheets *scene) {
    static double masses[VERTICES], positions[3 * VERTICES];
    const double *end = crumpled(scene);
    for (int i = 0; i < VERTICES; i++) masses[i] = 1;
    const exact_ccd_array start = xyz(scene->start, VERTICES), weights = exact_ccd_f64(masses, VERTICES, 1);
    exact_ccd_response *response;
    exact_ccd_stats stats[3];
    OK(exact_ccd_response_new(&response));
    for (int budget = 0; budget < 3; budget++) {
        exact_ccd_options options = defaults();
        bool is_clear;
        if (budget == 1) options.max_work = 1;
        if (budget == 2) options.max_sweeps = 1;
        OK(exact_ccd_mesh_resolve(scene->mesh, start, xyz(end, VERTICES), weights, &options, response, positions,
                                  VERTICES));
        OK(exact_ccd_mesh_is_clear(scene->mesh, start, xyz(positions, VERTICES), NULL, &is_clear));
        OK(exact_ccd_response_stats(response, stats + budget, sizeof *stats));
        CHECK(is_clear && stats[budget].work > 0 && (stats[budget].held_back > 0) == (budget > 0));
    }
    exact_ccd_response_free(response);
}

static void a_stretch_limit_pulls_the_rest_of_a_rope_along(void) {
    // One end of a rope lands on the floor, and the other falls past its rim.
    const uint32_t rope[] = {0, 4};
    const double from[] = {1, 1, 1, 0, 0, 0, 4, 0, 0, 0, 4, 0, -3, 1, 1}, masses[] = {1, 0, 0, 0, 1};
    double to[15], unlimited[15], limited[15];
    memcpy(to, from, sizeof to);
    to[2] = to[14] = -9;
    const exact_ccd_array start = xyz(from, 5), end = xyz(to, 5), weights = exact_ccd_f64(masses, 5, 1);
    const exact_ccd_kind only_vertices = EXACT_CCD_VERTEX_FACE;
    exact_ccd_options options = defaults();
    options.filter = only_edges;
    options.filter_context = (void *)&only_vertices;
    exact_ccd_mesh *mesh;
    OK(exact_ccd_mesh_new(5, FLOOR, 1, rope, 1, &mesh));
    OK(exact_ccd_mesh_resolve(mesh, start, end, weights, &options, NULL, unlimited, 5));
    options.max_stretch = 1.1;
    FAILS(INVALID_ARGUMENT, "rest", exact_ccd_mesh_resolve(mesh, start, end, weights, &options, NULL, limited, 5));
    OK(exact_ccd_mesh_set_rest(mesh, start));
    OK(exact_ccd_mesh_resolve(mesh, start, end, weights, &options, NULL, limited, 5));
    CHECK(unlimited[2] - unlimited[14] > 8 && limited[2] - limited[14] < 4 * 1.1 * 4 / 3);
    exact_ccd_mesh_free(mesh);
}

// The first released header had no field from `max_work` on, and none from `work` on.
static void structs_of_the_first_release_are_neither_read_nor_written_beyond_their_end(void) {
    const size_t options_size = offsetof(exact_ccd_options, max_work), stats_size = offsetof(exact_ccd_stats, work);
    const double masses[] = {1, 0, 0, 0};
    exact_ccd_options options;
    exact_ccd_stats stats;
    exact_ccd_response *response;
    exact_ccd_mesh *mesh = floor_and_particle();
    double positions[12];
    options.max_stretch = -1;
    stats.work = 77;
    OK(exact_ccd_options_init(&options, options_size));
    OK(exact_ccd_response_new(&response));
    OK(exact_ccd_mesh_resolve(mesh, xyz(ABOVE, 4), xyz(BELOW, 4), exact_ccd_f64(masses, 4, 1), &options, response,
                              positions, 4));
    OK(exact_ccd_response_stats(response, &stats, stats_size));
    CHECK(options.size == options_size && options.max_stretch == -1 && stats.work == 77 && stats.sweeps > 0);
    exact_ccd_response_free(response);
    exact_ccd_mesh_free(mesh);
}

static void test_meshes(void) {
    sheets *scene = new_sheets();
    sheets_meet_at_a_quarter(scene->mesh, scene);
    floats_land_on_a_pinned_sheet_in_place(scene);
    a_budget_holds_a_step_back(scene);
    free_sheets(scene);
    a_stretch_limit_pulls_the_rest_of_a_rope_along();
    structs_of_the_first_release_are_neither_read_nor_written_beyond_their_end();
    response_tells_its_impulses_and_conflicts();
    steps_contacts_and_intersections_have_their_answers();
    settings_change_the_answer_and_a_clone_keeps_its_own();
    a_rope_in_a_plane_can_be_thick_and_stops_short_of_itself();
}
