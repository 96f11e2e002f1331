// A position-based cloth solver. A sheet falls on a beam, which turns and carries it away.
// It prints a line for each half second, and fails if the cloth ever passes through anything.

#include <exact_ccd.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 20, COUNT = SIDE * SIDE, SUBSTEPS = 10, FRAMES = 90 };
static const float DT = 1.0f / 60, GRAVITY = -9.81f, SPACING = 1.0f / (SIDE - 1);

// The library reads and writes the positions where they are, in the solver's own records.
static struct particle {
    float x[3], before[3], v[3];
} cloth[COUNT];
#define POINTS(field) exact_ccd_points_f32(cloth[0].field, COUNT, sizeof *cloth)
#define MUT_POINTS(field) exact_ccd_mut_points_f32(cloth[0].field, COUNT, sizeof *cloth)

static void must(exact_ccd_status status) {
    if (status == EXACT_CCD_OK) return;
    fprintf(stderr, "%s\n", exact_ccd_last_error());
    exit(EXIT_FAILURE);
}

static exact_ccd_body *new_cloth(void) {
    static uint32_t triangles[6 * COUNT];
    size_t corners = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        const uint32_t square[] = {i - SIDE - 1, i - SIDE, i, i - SIDE - 1, i, i - 1};
        for (int k = 0; k < 6 && i > SIDE && i % SIDE > 0; k++) triangles[corners++] = square[k];
        cloth[i].x[0] = i % SIDE * SPACING - 0.5f;
        cloth[i].x[1] = i / SIDE * SPACING - 0.5f;
        cloth[i].x[2] = 0.55f;
    }
    exact_ccd_body *body;
    must(exact_ccd_body_new(EXACT_CCD_DEFORMABLE, POINTS(x), triangles, corners / 3, &body));
    must(exact_ccd_body_set_radius(body, 0.004));
    must(exact_ccd_body_set_friction(body, 0.4));
    return body;
}

// A capsule, as the limb of a character is.
static exact_ccd_body *new_beam(const double centre[3], const double rotation[4]) {
    const float ends[] = {-0.6f, 0, 0, 0.6f, 0, 0};
    const uint32_t edge[] = {0, 1};
    exact_ccd_body *body;
    must(exact_ccd_body_new(EXACT_CCD_RIGID, exact_ccd_points_f32(ends, 2, 0), NULL, 0, &body));
    must(exact_ccd_body_add_edges(body, edge, 1));
    must(exact_ccd_body_set_radius(body, 0.08));
    must(exact_ccd_body_set_pose(body, centre, rotation));
    return body;
}

static exact_ccd_body_id insert(exact_ccd_scene *scene, exact_ccd_body *body) {
    exact_ccd_body_id id;
    must(exact_ccd_scene_insert(scene, body, &id));
    exact_ccd_body_free(body);
    return id;
}

static void keep_length(float a[3], float b[3]) {
    const float along[] = {b[0] - a[0], b[1] - a[1], b[2] - a[2]};
    const float share = (1 - SPACING / sqrtf(along[0] * along[0] + along[1] * along[1] + along[2] * along[2])) / 2;
    for (int k = 0; k < 3; k++) a[k] += share * along[k], b[k] -= share * along[k];
}

static void step(exact_ccd_scene *scene, exact_ccd_contact_set *contacts) {
    // 1. Find the contacts on the way to where inertia would take the cloth.
    static float predicted[COUNT][3];
    for (int i = 0; i < COUNT; i++) {
        for (int k = 0; k < 3; k++) predicted[i][k] = cloth[i].x[k] + (cloth[i].v[k] + (k == 2) * GRAVITY * DT) * DT;
    }
    must(exact_ccd_contact_set_set_targets(contacts, scene, exact_ccd_points_f32(predicted[0], COUNT, 0)));
    must(exact_ccd_contact_set_update(contacts, scene));

    // 2. Solve. The contacts give thickness and friction.
    const float h = DT / SUBSTEPS;
    for (int substep = 1; substep <= SUBSTEPS; substep++) {
        for (struct particle *p = cloth; p < cloth + COUNT; p++) {
            p->v[2] += GRAVITY * h;
            for (int k = 0; k < 3; k++) p->before[k] = p->x[k], p->x[k] += p->v[k] * h;
        }
        for (int i = 0; i < COUNT; i++) {
            if (i % SIDE > 0) keep_length(cloth[i - 1].x, cloth[i].x);
            if (i >= SIDE) keep_length(cloth[i - SIDE].x, cloth[i].x);
        }
        must(exact_ccd_contact_set_project(contacts, MUT_POINTS(x), POINTS(before), (double)substep / SUBSTEPS));
        for (struct particle *p = cloth; p < cloth + COUNT; p++) {
            for (int k = 0; k < 3; k++) p->v[k] = (p->x[k] - p->before[k]) / h;
        }
    }

    // 3. Stop whatever would still pass through something, and go on from there.
    static exact_ccd_correction corrections[COUNT];
    size_t count;
    must(exact_ccd_contact_set_resolve(contacts, scene, MUT_POINTS(x), NULL, NULL));
    must(exact_ccd_contact_set_corrections(contacts, corrections, COUNT, &count));
    for (const exact_ccd_correction *c = corrections; c < corrections + count; c++) {
        for (int k = 0; k < 3; k++) cloth[c->index].v[k] += (float)c->displacement[k] / DT;
    }
}

int main(void) {
    const double origin[] = {0, 0, 0}, up[] = {0, 0, 1};
    double centre[] = {0, 0, 0.4}, rotation[] = {0, 0, 0, 1};
    exact_ccd_scene *scene;
    exact_ccd_contact_set *contacts;
    exact_ccd_body *ground;
    must(exact_ccd_scene_new(sizeof(float), &scene));
    must(exact_ccd_contact_set_new(&contacts));
    must(exact_ccd_body_new_half_space(sizeof(float), origin, up, &ground));
    insert(scene, ground);
    const exact_ccd_body_id beam = insert(scene, new_beam(centre, rotation));
    must(exact_ccd_contact_set_place(contacts, scene, insert(scene, new_cloth()), 0));
    must(exact_ccd_contact_set_set_margin(contacts, scene, beam, SPACING / 2));

    bool is_tangled = false;
    for (int frame = 1; frame <= FRAMES && !is_tangled; frame++) {
        const double time = frame * DT;
        centre[1] = 0.2 * time * time;
        rotation[2] = sin(0.1 * time * time), rotation[3] = cos(0.1 * time * time);
        must(exact_ccd_scene_set_target_pose(scene, beam, centre, rotation));
        step(scene, contacts);
        must(exact_ccd_scene_is_tangled(scene, &is_tangled));
        const float *middle = cloth[COUNT / 2 + SIDE / 2].x;
        if (frame % 30 == 0) printf("%.1f s: the middle is at y = %.1f, z = %.1f\n", time, middle[1], middle[2]);
    }
    exact_ccd_contact_set_free(contacts);
    exact_ccd_scene_free(scene);
    return is_tangled ? EXIT_FAILURE : EXIT_SUCCESS;
}
