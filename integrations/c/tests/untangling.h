// Untangling a frame and an animation.
#pragma once

#include "scenes.h"

// A floor of doubles, and a tent of floats with a fourth number in each record. Its first corner is in the floor.
typedef struct {
    double floor[9];
    float tent[3][4], result[3][4];
    exact_ccd_layer layers[2];
} camp;

static void pitch(camp *c) {
    const float tent[3][4] = {{1, 1, -0.125f, 7}, {2, 1, 1, 7}, {1, 2, 1, 7}};
    memcpy(c->floor, ABOVE + 3, sizeof c->floor);
    memcpy(c->tent, tent, sizeof tent);
    memcpy(c->result, tent, sizeof tent);
    for (int i = 0; i < 2; i++) {
        OK(exact_ccd_layer_init(c->layers + i, sizeof *c->layers));
        c->layers[i].triangles = FACE;
        c->layers[i].triangle_count = 1;
    }
    c->layers[0].positions = packed(c->floor, 3);
    c->layers[0].untangled = into(c->floor, 3);
    c->layers[0].is_fixed = true;
    c->layers[1].positions = exact_ccd_points_f32(c->tent[0], 3, sizeof *c->tent);
    c->layers[1].untangled = exact_ccd_mut_points_f32(c->result[0], 3, sizeof *c->result);
}

static void layers_of_both_precisions_are_untangled_together(void) {
    camp c;
    bool is_clear;
    pitch(&c);
    OK(exact_ccd_untangle(c.layers, 2, 0.01, &is_clear));
    CHECK(is_clear && c.result[0][2] > 0.01 && c.result[0][3] == 7 && c.tent[0][2] == -0.125f);
    CHECK(memcmp(c.floor, ABOVE + 3, sizeof c.floor) == 0);

    // As a rod, its first two corners get out too.
    pitch(&c);
    c.layers[1].triangle_count = 0;
    c.layers[1].edges = FACE;
    c.layers[1].edge_count = 1;
    OK(exact_ccd_untangle(c.layers, 2, 0.01, &is_clear));
    CHECK(is_clear && c.result[0][2] > 0.01);
}

static void an_untangler_lists_what_is_left_and_tells_a_jump(void) {
    camp c;
    exact_ccd_untangler *untangler, *clone;
    exact_ccd_movement movements[2];
    exact_ccd_fault fault;
    size_t count;
    bool is_clear, is_jump;
    pitch(&c);
    OK(exact_ccd_untangler_new(0.25, &untangler));
    for (int frame = 0; frame < 2; frame++) {
        OK(exact_ccd_untangler_next_frame(untangler, c.layers, 2, &is_clear, &is_jump));
        OK(exact_ccd_untangler_movements(untangler, movements, 2, &count));
        CHECK(is_clear && !is_jump && movements[0].vertices == 0 && movements[1].largest > 0.375);
    }
    OK(exact_ccd_untangler_clone(untangler, &clone));
    OK(exact_ccd_untangler_next_frame(clone, c.layers, 1, &is_clear, &is_jump));
    CHECK(is_clear && is_jump);

    exact_ccd_untangler_free(untangler);
    OK(exact_ccd_untangler_new(0.25, &untangler));
    c.layers[1].fixed_vertices = FACE;
    c.layers[1].fixed_vertex_count = 3;
    OK(exact_ccd_untangler_next_frame(untangler, c.layers, 2, &is_clear, &is_jump));
    OK(exact_ccd_untangler_intersections(untangler, &fault, 1, &count));
    CHECK(!is_clear && count == 1 && fault.layers[1] == 1 && fault.elements[1].triangle == 0);
    OK(exact_ccd_untangler_close_pairs(untangler, &fault, 1, &count));
    CHECK(count == 1 && fault.elements[1].vertices[0] == 0 && fault.elements[1].triangle == EXACT_CCD_ABSENT);
    exact_ccd_untangler_free(untangler);
    exact_ccd_untangler_free(clone);
}

static void a_bad_layer_is_named_and_nothing_is_written(void) {
    camp c;
    exact_ccd_untangler *untangler;
    bool is_clear;
    pitch(&c);
    c.layers[0].is_fixed = false;
    FAILS(INVALID_ARGUMENT, "gap is -1", exact_ccd_untangler_new(-1, &untangler));
    FAILS(NULL_POINTER, "layers is NULL", exact_ccd_untangle(NULL, 1, 0, &is_clear));
    c.layers[1].untangled.count = 2;
    FAILS(WRONG_LENGTH, "layers[1]: untangled has 2 points", exact_ccd_untangle(c.layers, 2, 0, &is_clear));
    c.layers[1].untangled.count = 3;
    c.tent[2][0] = NAN;
    FAILS(NOT_FINITE, "layers[1]: point 2", exact_ccd_untangle(c.layers, 2, 0, &is_clear));
    c.layers[1].size = 0;
    FAILS(WRONG_LENGTH, "layers[1]: the size", exact_ccd_untangle(c.layers, 2, 0, &is_clear));
    CHECK(memcmp(c.floor, ABOVE + 3, sizeof c.floor) == 0);
}

static void test_untangling(void) {
    layers_of_both_precisions_are_untangled_together();
    an_untangler_lists_what_is_left_and_tells_a_jump();
    a_bad_layer_is_named_and_nothing_is_written();
}
