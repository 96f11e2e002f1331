// Pair queries, against the known answers of generated.csv and rigid.csv.
#pragma once

#include "check.h"

enum { LINEAR_COUNT = 4900, RIGID_COUNT = 1800 };

typedef struct {
    exact_ccd_kind kind;
    // The columns after the kind. One that is empty is INFINITY.
    double numbers[48];
} row;

static row *read_rows(const char *folder, const char *name, size_t count) {
    char line[4096];
    snprintf(line, sizeof line, "%s/%s", folder, name);
    FILE *file = fopen(line, "r");
    CHECK(file && fgets(line, sizeof line, file));
    row *rows = (row *)calloc(count, sizeof *rows);
    for (row *next = rows; next < rows + count; next++) {
        CHECK(fgets(line, sizeof line, file));
        const char *kinds = "vf ee ve vv", *field = strchr(line, ',') + 1, kind[] = {field[0], field[1], 0};
        next->kind = (exact_ccd_kind)(strstr(kinds, kind) - kinds) / 3;
        for (int column = 0; (field = strchr(field, ',')); column++) {
            next->numbers[column] = *++field == ',' ? INFINITY : strtod(field, NULL);
        }
    }
    CHECK(!fgets(line, sizeof line, file));
    fclose(file);
    return rows;
}

static void narrow_phase_is_short_of_the_impact(const row *query) {
    const double gap = query->numbers[0], impact = query->numbers[2];
    const double *start = query->numbers + 3, *end = start + 12;
    bool collides;
    double toi, time, moved[12];
    OK(exact_ccd_narrow_phase(query->kind, xyz(start, 4), xyz(end, 4), gap, 1, &collides, &toi));
    CHECK(collides == (impact <= 1));
    if (!collides || impact == 0) {
        CHECK(toi == impact);
        return;
    }
    CHECK(toi < impact && toi <= 0.5 * impact);
    // Near the least double there may be no time between 0 and the impact.
    CHECK(toi > 0 || impact < 1e-320);
    for (int i = 0; i < 12; i++) {
        const double travel = end[i] - start[i];
        moved[i] = isfinite(travel) ? start[i] + toi * travel : (1 - toi) * start[i] + toi * end[i];
    }
    OK(exact_ccd_toi(query->kind, xyz(start, 4), xyz(moved, 4), gap, 1, &time));
    CHECK(time == INFINITY);

    OK(exact_ccd_narrow_phase(query->kind, xyz(start, 4), xyz(end, 4), gap, impact, &collides, &time));
    CHECK(collides && time == toi);
    OK(exact_ccd_narrow_phase(query->kind, xyz(start, 4), xyz(end, 4), gap, impact / 2, &collides, &time));
    CHECK(!collides);
}

static void pair_has_its_known_answer(const row *query) {
    const double gap = query->numbers[0], parity = query->numbers[1], impact = query->numbers[2];
    const exact_ccd_array start = xyz(query->numbers + 3, 4), end = xyz(query->numbers + 15, 4);
    bool touches;
    double time;
    OK(exact_ccd_toi(query->kind, start, end, gap, 1, &time));
    CHECK(time == impact);
    OK(exact_ccd_touches(query->kind, start, end, EXACT_CCD_TOUCH, &touches));
    CHECK(gap > 0 || touches == (impact <= 1));
    if (query->kind <= EXACT_CCD_EDGE_EDGE) {
        OK(exact_ccd_touches(query->kind, start, end, EXACT_CCD_PARITY, &touches));
        CHECK(touches == (parity == 1));
    }
    narrow_phase_is_short_of_the_impact(query);
}

static void batch_has_the_known_answers(const row *rows, exact_ccd_kind kind) {
    static double start[12 * LINEAR_COUNT], end[12 * LINEAR_COUNT], times[LINEAR_COUNT];
    static uint32_t queries[4 * LINEAR_COUNT];
    static bool touches[LINEAR_COUNT], is_odd[LINEAR_COUNT];
    size_t count = 0;
    for (uint32_t i = 0; i < LINEAR_COUNT; i++) {
        memcpy(start + 12 * i, rows[i].numbers + 3, sizeof(double[12]));
        memcpy(end + 12 * i, rows[i].numbers + 15, sizeof(double[12]));
        if (rows[i].kind == kind && rows[i].numbers[0] == 0) {
            for (uint32_t point = 0; point < 4; point++) queries[4 * count + point] = 4 * i + point;
            count++;
        }
    }
    CHECK(count > 0);
    const exact_ccd_array from = xyz(start, 4 * LINEAR_COUNT), to = xyz(end, 4 * LINEAR_COUNT);
    const bool has_parity = kind <= EXACT_CCD_EDGE_EDGE;
    OK(exact_ccd_batch_toi(kind, from, to, queries, count, 0, 1, times));
    OK(exact_ccd_batch_touches(kind, from, to, queries, count, EXACT_CCD_TOUCH, touches));
    CHECK(has_parity == !exact_ccd_batch_touches(kind, from, to, queries, count, EXACT_CCD_PARITY, is_odd));
    for (size_t i = 0; i < count; i++) {
        const double *known = rows[queries[4 * i] / 4].numbers;
        CHECK(times[i] == known[2] && touches[i] == (known[2] <= 1));
        CHECK(!has_parity || is_odd[i] == (known[1] == 1));
    }
}

// The file has the pivot, the two centres and the two quaternions.
static exact_ccd_motion motion_at(const double *numbers) {
    exact_ccd_motion motion;
    memcpy(motion.pivot, numbers, sizeof motion.pivot);
    memcpy(motion.c0, numbers + 3, sizeof motion.c0);
    memcpy(motion.c1, numbers + 6, sizeof motion.c1);
    memcpy(motion.q0, numbers + 9, sizeof motion.q0);
    memcpy(motion.q1, numbers + 13, sizeof motion.q1);
    return motion;
}

static void rigid_pair_has_its_known_answer(const row *query) {
    const exact_ccd_motion a = motion_at(query->numbers + 14), b = motion_at(query->numbers + 31);
    double time;
    OK(exact_ccd_rigid_toi(query->kind, xyz(query->numbers + 2, 4), &a, &b, query->numbers[0], 1, &time));
    CHECK(time == query->numbers[1]);
}

static void planes_contacts_and_inversions_have_their_answers(void) {
    const double origin[] = {0, 0, 0}, up[] = {0, 0, 2};
    const exact_ccd_motion still = {{0, 0, 0}, {0, 0, 0, 1}, {0, 0, 0}, {0, 0, 0, 1}, {0, 0, 0}};
    exact_ccd_motion fall = still;
    fall.c1[2] = -4;
    double time;
    OK(exact_ccd_plane_toi(ABOVE, BELOW, origin, up, 0.5, &time));
    CHECK(time == 0.125);
    OK(exact_ccd_rigid_plane_toi(ABOVE, &fall, origin, up, 0, &time));
    CHECK(time == 0.25);

    exact_ccd_contact linear, rigid;
    OK(exact_ccd_contact_at(EXACT_CCD_VERTEX_FACE, xyz(ABOVE, 4), xyz(BELOW, 4), 0.125, &linear));
    CHECK(linear.distance == 0.5 && linear.normal[2] == 1 && linear.weights[1] == -0.5 && linear.points[1][0] == 1);
    OK(exact_ccd_rigid_contact_at(EXACT_CCD_VERTEX_FACE, xyz(ABOVE, 4), &fall, &still, 0.125, &rigid));
    CHECK(rigid.distance == 0.5 && rigid.normal[2] == 1);

    const uint32_t corners[] = {0, 1, 2, 3};
    size_t element;
    OK(exact_ccd_first_inversion(xyz(ABOVE, 4), xyz(BELOW, 4), corners, 1, &element, &time));
    CHECK(element == 0 && time == 0.25);
    OK(exact_ccd_first_inversion(xyz(ABOVE, 4), xyz(ABOVE, 4), corners, 1, &element, &time));
    CHECK(element == EXACT_CCD_ABSENT && time == INFINITY);
}

static void pairs_in_a_plane_may_be_floats(void) {
    const float from[] = {1, 0, 0, -1, 0, 1}, to[] = {-3, 0, 0, -1, 0, 1};
    const exact_ccd_array start = exact_ccd_f32(from, 3, 2), end = exact_ccd_f32(to, 3, 2);
    const uint32_t corners[] = {0, 1, 2};
    bool collides;
    double time;
    size_t element;
    OK(exact_ccd_toi(EXACT_CCD_VERTEX_EDGE, start, end, 0, 1, &time));
    CHECK(time == 0.25);
    OK(exact_ccd_narrow_phase(EXACT_CCD_VERTEX_EDGE, start, end, 0.5, 1, &collides, &time));
    CHECK(collides && time == 0.0625);
    OK(exact_ccd_first_inversion(start, end, corners, 1, &element, &time));
    CHECK(element == 0 && time == 0.25);
}

// A particle and a level triangle, each at its height.
static void particle_over(double floor, double height, double points[12]) {
    const double all[] = {1, 1, height, 0, 0, floor, 4, 0, floor, 0, 4, floor};
    memcpy(points, all, sizeof all);
}

// The loop of ipc-toolkit's compute_collision_free_stepsize, for particles over a floor. It is 1 for a free step.
static double toolkit_step(double floor, const double from[2], const double to[2]) {
    double earliest = 1, start[12], end[12], toi;
    for (int i = 0; i < 2; i++) {
        bool collides;
        particle_over(floor, from[i], start);
        particle_over(floor, to[i], end);
        OK(exact_ccd_narrow_phase(EXACT_CCD_VERTEX_FACE, xyz(start, 4), xyz(end, 4), 0, earliest, &collides, &toi));
        if (collides && toi < earliest) earliest = toi;
    }
    return earliest;
}

static void a_caller_that_lowers_tmax_ends_above_the_floor(void) {
    // The first particle's half is the second one's whole time of impact, give or take a rounding.
    for (int f = 0; f <= 20; f++) {
        for (int h = 1; h <= 20; h++) {
            const double floor = f / 10.0, from[] = {(10 * f + 2 * h) / 100.0, (10 * f + h) / 100.0};
            const double to[] = {from[0] - 1, from[1] - 1}, size = toolkit_step(floor, from, to);
            CHECK(size > 0 && from[1] + size * (to[1] - from[1]) > floor);
        }
    }
}

static void the_recipes_last_test_catches_what_no_pair_can_see(void) {
    // The step is clear, but 3 + ((0.1 + 0.2) - 3) is below the floor.
    const double floor = 0.3, from[] = {3, 3}, to[] = {0.1 + 0.2, 1};
    double size = toolkit_step(floor, from, to), moved[2];
    CHECK(size == 1);
    for (;; size /= 2) {
        for (int i = 0; i < 2; i++) moved[i] = from[i] + size * (to[i] - from[i]);
        if (toolkit_step(floor, from, moved) == 1) break;
    }
    CHECK(size == 0.5 && moved[0] > floor);
}

// All but the linear pairs one by one, which the two programs run in different ways.
static void test_pairs(const char *folder, const row *linear) {
    for (exact_ccd_kind kind = 0; kind < 4; kind++) batch_has_the_known_answers(linear, kind);
    row *rigid = read_rows(folder, "rigid.csv", RIGID_COUNT);
    for (size_t i = 0; i < RIGID_COUNT; i++) rigid_pair_has_its_known_answer(rigid + i);
    free(rigid);
    planes_contacts_and_inversions_have_their_answers();
    pairs_in_a_plane_may_be_floats();
    a_caller_that_lowers_tmax_ends_above_the_floor();
    the_recipes_last_test_catches_what_no_pair_can_see();
}
