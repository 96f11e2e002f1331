// What the tests share. They are both C and C++, so that main.c and main.cpp run the same ones.
#pragma once

#include <exact_ccd.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == EXACT_CCD_OK)
// The call fails with this status, and the message has these words.
#define FAILS(status, words, call) CHECK((call) == EXACT_CCD_##status && strstr(exact_ccd_last_error(), words))

static void check(bool holds, const char *condition, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: not so: %s\nlast error: %s\n", file, line, condition, exact_ccd_last_error());
        exit(EXIT_FAILURE);
    }
}

static exact_ccd_array xyz(const double *data, size_t rows) { return exact_ccd_f64(data, rows, 3); }

static exact_ccd_options defaults(void) {
    exact_ccd_options options;
    OK(exact_ccd_options_init(&options, sizeof options));
    return options;
}

// A particle falls through a triangle, and meets it at t = 0.25.
static const uint32_t FLOOR[] = {1, 2, 3};
static const double ABOVE[] = {1, 1, 1, 0, 0, 0, 4, 0, 0, 0, 4, 0};
static const double BELOW[] = {1, 1, -3, 0, 0, 0, 4, 0, 0, 0, 4, 0};

static exact_ccd_mesh *floor_and_particle(void) {
    exact_ccd_mesh *mesh;
    OK(exact_ccd_mesh_new(4, FLOOR, 1, NULL, 0, &mesh));
    return mesh;
}
