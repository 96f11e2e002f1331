// A mistake is a status whose message names it, and it writes nothing.
#pragma once

#include "check.h"

static void null_pointers_are_errors(exact_ccd_mesh *mesh) {
    const exact_ccd_array start = xyz(ABOVE, 4), end = xyz(BELOW, 4), none = xyz(NULL, 4);
    const exact_ccd_array masses = exact_ccd_f64(ABOVE, 4, 1);
    const uint32_t query[] = {0, 1, 2, 3};
    const exact_ccd_motion still = {{0, 0, 0}, {0, 0, 0, 1}, {0, 0, 0}, {0, 0, 0, 1}, {0, 0, 0}};
    exact_ccd_mesh *made;
    exact_ccd_stats stats;
    double time = -1, positions[12];
    size_t count;
    bool answer;
#define IS_NULL(name, call) FAILS(NULL_POINTER, #name " is NULL", exact_ccd_##call)
    IS_NULL(start, toi(0, none, end, 0, 1, &time));
    IS_NULL(end, toi(0, start, none, 0, 1, &time));
    IS_NULL(time, toi(0, start, end, 0, 1, NULL));
    IS_NULL(touches, touches(0, start, end, 0, NULL));
    IS_NULL(collides, narrow_phase(0, start, end, 0, 1, NULL, &time));
    IS_NULL(toi, narrow_phase(0, start, end, 0, 1, &answer, NULL));
    IS_NULL(contact, contact_at(0, start, end, 0, NULL));
    IS_NULL(normal, plane_toi(ABOVE, BELOW, ABOVE, NULL, 0, &time));
    IS_NULL(elements, first_inversion(start, end, NULL, 1, &count, &time));
    IS_NULL(queries, batch_toi(0, start, end, NULL, 1, 0, 1, &time));
    IS_NULL(touches, batch_touches(0, start, end, query, 1, 0, NULL));
    IS_NULL(b, rigid_toi(0, start, &still, NULL, 0, 1, &time));
    IS_NULL(contact, rigid_contact_at(0, start, &still, &still, 0, NULL));
    IS_NULL(motion, rigid_plane_toi(ABOVE, NULL, ABOVE, ABOVE, 0, &time));
    IS_NULL(options, options_init(NULL, sizeof(exact_ccd_options)));
    IS_NULL(triangles, mesh_new(4, NULL, 1, NULL, 0, &made));
    IS_NULL(mesh, mesh_new(4, FLOOR, 1, NULL, 0, NULL));
    IS_NULL(edges, mesh_new_planar(4, NULL, 1, &made));
    IS_NULL(mesh, mesh_clone(NULL, &made));
    IS_NULL(clone, mesh_clone(mesh, NULL));
    IS_NULL(vertices, mesh_set_obstacles(mesh, NULL, 1));
    IS_NULL(radii, mesh_set_radii(mesh, exact_ccd_f32(NULL, 4, 1)));
    IS_NULL(groups, mesh_set_groups(mesh, NULL, 4));
    IS_NULL(rest, mesh_set_neighbour_rule(mesh, none));
    IS_NULL(mesh, mesh_is_clear(NULL, start, end, NULL, &answer));
    IS_NULL(impact, mesh_first_impact(mesh, start, end, NULL, NULL));
    IS_NULL(items, mesh_impacts(mesh, start, end, NULL, NULL, 1, &count));
    IS_NULL(count, mesh_contacts(mesh, start, end, 0, NULL, NULL, 0, NULL));
    IS_NULL(positions, mesh_is_tangled(mesh, none, &answer));
    IS_NULL(positions, mesh_safe_step(mesh, start, end, NULL, 0, NULL, NULL, 4, &time));
    IS_NULL(shares, mesh_local_step(mesh, start, end, NULL, 0, NULL, positions, 4, NULL));
    IS_NULL(positions, mesh_resolve(mesh, start, end, masses, NULL, NULL, NULL, 4));
    IS_NULL(response, response_new(NULL));
    IS_NULL(response, response_stats(NULL, &stats, sizeof stats));
    CHECK(time == -1);
    exact_ccd_mesh_free(NULL);
    exact_ccd_response_free(NULL);

    OK(exact_ccd_mesh_new(0, NULL, 0, NULL, 0, &made));
    OK(exact_ccd_mesh_safe_step(made, xyz(NULL, 0), xyz(NULL, 0), NULL, 0, NULL, NULL, 0, &time));
    OK(exact_ccd_batch_toi(0, xyz(NULL, 0), xyz(NULL, 0), NULL, 0, 0, 1, NULL));
    exact_ccd_mesh_free(made);
}

static void wrong_lengths_are_errors(exact_ccd_mesh *mesh) {
    const exact_ccd_array start = xyz(ABOVE, 4), end = xyz(BELOW, 4);
    exact_ccd_options options;
    exact_ccd_mesh *made;
    exact_ccd_edge edges[2] = {{{7, 7}}, {{7, 7}}};
    exact_ccd_impact impact;
    double time = -1, positions[9];
    size_t count;
    FAILS(WRONG_LENGTH, "start has 3 rows", exact_ccd_toi(0, xyz(ABOVE, 3), end, 0, 1, &time));
    FAILS(WRONG_LENGTH, "4 columns", exact_ccd_toi(0, exact_ccd_f64(ABOVE, 4, 4), end, 0, 1, &time));
    FAILS(WRONG_LENGTH, "end has 5 rows", exact_ccd_mesh_first_impact(mesh, start, xyz(BELOW, 5), NULL, &impact));
    FAILS(WRONG_LENGTH, "radii", exact_ccd_mesh_set_radii(mesh, exact_ccd_f64(ABOVE, 3, 1)));
    FAILS(WRONG_LENGTH, "triangles", exact_ccd_mesh_new(4, FLOOR, SIZE_MAX, NULL, 0, &made));
    FAILS(WRONG_LENGTH, "inverse_masses",
          exact_ccd_mesh_resolve(mesh, start, end, exact_ccd_f64(ABOVE, 3, 1), NULL, NULL, positions, 4));
    FAILS(WRONG_LENGTH, "size of options", exact_ccd_options_init(&options, sizeof options - 8));
    memset(&options, 0, sizeof options);
    FAILS(WRONG_LENGTH, "not initialised", exact_ccd_mesh_first_impact(mesh, start, end, &options, &impact));

    FAILS(BUFFER_TOO_SMALL, "positions", exact_ccd_mesh_safe_step(mesh, start, end, NULL, 0, NULL, positions, 3, &time));
    FAILS(BUFFER_TOO_SMALL, "needs it for 3", exact_ccd_mesh_edges(mesh, edges, 2, &count));
    CHECK(count == 3 && edges[0].vertices[0] == 7 && time == -1);
}

static void wrong_values_are_errors(exact_ccd_mesh *mesh) {
    const uint32_t query[] = {0, 1, 2, 3}, repeated[] = {0, 1, 1};
    const float floats[12] = {0};
    double broken[12], time;
    memcpy(broken, BELOW, sizeof broken);
    broken[7] = NAN;
    const exact_ccd_array start = xyz(ABOVE, 4), end = xyz(BELOW, 4), nan = xyz(broken, 4);
    exact_ccd_mesh *made;
    size_t count;
    bool answer;
    FAILS(NOT_FINITE, "end point 2", exact_ccd_touches(0, start, nan, 0, &answer));
    FAILS(NOT_FINITE, "end point 2 of query 0", exact_ccd_batch_touches(0, start, nan, query, 1, 0, &answer));
    FAILS(NOT_FINITE, "start point 2", exact_ccd_mesh_is_clear(mesh, nan, end, NULL, &answer));
    FAILS(BAD_INDEX, "names vertex 3", exact_ccd_mesh_new(3, FLOOR, 1, NULL, 0, &made));
    FAILS(BAD_INDEX, "repeats vertex 1", exact_ccd_mesh_new(3, repeated, 1, NULL, 0, &made));
    FAILS(INVALID_ARGUMENT, "below 2^31", exact_ccd_mesh_new(SIZE_MAX, NULL, 0, NULL, 0, &made));
    FAILS(INVALID_ARGUMENT, "kind is 4", exact_ccd_toi(4, start, end, 0, 1, &time));
    FAILS(INVALID_ARGUMENT, "detection is 2", exact_ccd_touches(0, start, end, 2, &answer));
    FAILS(INVALID_ARGUMENT, "precision", exact_ccd_toi(0, start, exact_ccd_f32(floats, 4, 3), 0, 1, &time));
    FAILS(INVALID_ARGUMENT, "min_distance is -1", exact_ccd_narrow_phase(0, start, end, -1, 1, &answer, &time));
    FAILS(INVALID_ARGUMENT, "tmax is NaN", exact_ccd_narrow_phase(0, start, end, 0, NAN, &answer, &time));
    OK(exact_ccd_mesh_set_result_limit(mesh, 0));
    FAILS(TOO_MANY_RESULTS, "limit of 0", exact_ccd_mesh_impacts(mesh, start, end, NULL, NULL, 0, &count));
}

static bool uses_its_mesh(const exact_ccd_pair *pair, void *mesh) {
    FAILS(BUSY, "using the mesh", exact_ccd_mesh_drop_candidates((exact_ccd_mesh *)mesh));
    return pair->kind != EXACT_CCD_VERTEX_FACE;
}

static void a_mesh_is_busy_during_its_query(exact_ccd_mesh *mesh) {
    exact_ccd_options options = defaults();
    bool is_clear;
    options.filter = uses_its_mesh;
    options.filter_context = mesh;
    OK(exact_ccd_mesh_is_clear(mesh, xyz(ABOVE, 4), xyz(BELOW, 4), &options, &is_clear));
    CHECK(is_clear);
}

static void test_misuse(void) {
    exact_ccd_mesh *mesh = floor_and_particle();
    null_pointers_are_errors(mesh);
    wrong_lengths_are_errors(mesh);
    a_mesh_is_busy_during_its_query(mesh);
    wrong_values_are_errors(mesh);
    exact_ccd_mesh_free(mesh);
}
