// Usage: timed FOLDER STRIDE. The C side of integrations/python/benches/scene_overhead.py, which starts it and takes
// turns with it. It makes the calls of that crate's examples/timed_scene.rs, with its points STRIDE bytes apart.

#define _POSIX_C_SOURCE 199309L
#include <time.h>

#include "../tests/check.h"

enum { SUBSTEPS = 8, MOST_RESULTS = 1 << 19 };

static size_t stride, count;
static exact_ccd_scene *still, *solved, *resolved;
static exact_ccd_contact_set *contacts;
static exact_ccd_report *report;
static exact_ccd_body_id ids[2];
static void *results;

static void *read_file(const char *folder, const char *name, size_t *size) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    void *bytes = malloc(*size = ftell(file));
    rewind(file);
    CHECK(fread(bytes, 1, *size, file) == *size && fclose(file) == 0);
    return bytes;
}

static float *point(char *frame, size_t index) { return (float *)(frame + index * stride); }
static exact_ccd_points whole(char *frame) { return exact_ccd_points_f32(point(frame, 0), 2 * count, stride); }
static exact_ccd_points half(char *frame, int k) {
    return exact_ccd_points_f32(point(frame, k * count), count, stride);
}
static exact_ccd_mut_points from(char *frame, size_t first) {
    return exact_ccd_mut_points_f32(point(frame, first), 2 * count - first, stride);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

static size_t run(const char *call, char *x, char *rest, char *through) {
    exact_ccd_stats stats;
    size_t size = 0;
    if (!strcmp(call, "recipe")) {
        OK(exact_ccd_contact_set_set_targets(contacts, solved, whole(x)));
        OK(exact_ccd_contact_set_update(contacts, solved));
        for (double i = 1; i <= SUBSTEPS; i++) {
            OK(exact_ccd_contact_set_project(contacts, from(x, 0), whole(rest), i / SUBSTEPS));
        }
        OK(exact_ccd_contact_set_resolve(contacts, solved, from(x, 0), NULL, report));
        OK(exact_ccd_contact_set_corrections(contacts, results, MOST_RESULTS, &size));
        OK(exact_ccd_report_stats(report, &stats, sizeof stats));
        return stats.sweeps + size;
    }
    if (!strcmp(call, "resolve")) {
        for (int k = 0; k < 2; k++) OK(exact_ccd_scene_set_target(resolved, ids[k], half(x, k)));
        OK(exact_ccd_scene_resolve(resolved, NULL, report));
        OK(exact_ccd_scene_positions(resolved, ids[1], from(x, count)));
        OK(exact_ccd_report_stats(report, &stats, sizeof stats));
        return stats.repulsions;
    }
    if (!strcmp(call, "casts")) {
        for (size_t i = count; i < 2 * count; i++) {
            const float *a = point(rest, i), *b = point(through, i);
            const double above[] = {a[0] + 0.01f, a[1] + 0.005f, 1}, to[] = {b[0], b[1], b[2]};
            double share;
            OK(exact_ccd_scene_cast(still, above, to, 0, NULL, &share, results));
            size += share <= 1;
        }
        return size;
    }
    OK(exact_ccd_scene_set_target(still, ids[1], half(through, 1)));
    if (!strcmp(call, "first_impact")) {
        exact_ccd_scene_impact first;
        OK(exact_ccd_scene_first_impact(still, &first, NULL));
        return first.time <= 1;
    }
    OK(strcmp(call, "impacts") ? exact_ccd_scene_contacts(still, 0, false, results, MOST_RESULTS, &size)
                               : exact_ccd_scene_impacts(still, results, NULL, MOST_RESULTS, &size));
    return size;
}

int main(int argument_count, char **arguments) {
    CHECK(argument_count == 3 && (stride = atoi(arguments[2])) >= 12);
    size_t size, triangle_size;
    const float *packed = read_file(arguments[1], "frames", &size);
    const uint32_t *triangles = read_file(arguments[1], "triangles", &triangle_size);
    count = size / 12 / 8;
    const size_t frame = 2 * count * stride;
    char *frames = calloc(5, frame), *x = frames + 4 * frame, call[32];
    for (size_t i = 0; i < 8 * count; i++) memcpy(point(frames, i), packed + 3 * i, 12);
    results = malloc(MOST_RESULTS * sizeof(exact_ccd_scene_contact_point));

    OK(exact_ccd_scene_new(sizeof(float), &still));
    OK(exact_ccd_contact_set_new(&contacts));
    OK(exact_ccd_report_new(&report));
    for (int k = 0; k < 2; k++) {
        exact_ccd_body *body;
        const exact_ccd_body_type type = k ? EXACT_CCD_DEFORMABLE : EXACT_CCD_SCRIPTED;
        OK(exact_ccd_body_new(type, half(frames, k), triangles, triangle_size / 12, &body));
        if (k) OK(exact_ccd_body_set_radius(body, 0.004) || exact_ccd_body_set_friction(body, 0.3));
        OK(exact_ccd_scene_insert(still, body, ids + k));
        OK(exact_ccd_contact_set_place(contacts, still, ids[k], k * count));
        exact_ccd_body_free(body);
    }
    OK(exact_ccd_scene_clone(still, &solved) || exact_ccd_scene_clone(still, &resolved));

    for (int round = 0; scanf("%31s", call) == 1; round++) {
        memcpy(x, frames + (1 + round % 2) * frame, frame);
        const double began = now();
        size = run(call, x, frames, frames + 3 * frame);
        printf("%.9f %zu\n", now() - began, size);
        fflush(stdout);
    }
}
