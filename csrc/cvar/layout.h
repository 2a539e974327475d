/* The shape of a critic, worked out from a sample of steps.
 *
 * A critic's inputs are the step, the cost so far less eta, and the state. A
 * few of them span one grid. More are covered by a sum of small grids, each of
 * the cost and one other input, so that work grows with their number and not
 * as its power. */
#ifndef KBP_CVAR_LAYOUT_H
#define KBP_CVAR_LAYOUT_H

#include <stdbool.h>

#include "cvar/survey.h"

/* Inputs are numbered as the tape's columns from `step` on. */
enum { KBP_STEP_INPUT, KBP_COST_INPUT, KBP_STATE_INPUT };

enum { KBP_MAX_AXES = 8, KBP_MAX_SMOOTH_AXES = 4 };

/* An input x at step t lies (x - drift * t - low) * density nodes along its
 * axis, and is clamped to the ends. */
typedef struct {
  size_t input;
  size_t nodes; /* 1 if the input tells nothing that the step does not */
  double drift, low, density;
  bool whole; /* the nodes are its only values, so take the nearest */
} kbp_axis;

/* A grid, read by multilinear interpolation along its first `smooth` axes.
 * The first axis varies fastest. */
typedef struct {
  kbp_axis axes[KBP_MAX_AXES];
  size_t count, smooth;
  size_t first_node;
} kbp_grid;

typedef struct {
  kbp_axis *axes; /* one per input */
  kbp_grid *grids;
  size_t inputs, grid_count, nodes;
} kbp_layout;

/* Lays out grids that cover a survey of every input. With `state_only`, they
 * ignore the step and the cost. Free the layout even on failure. */
kbp_status kbp_layout_plan(kbp_layout *layout, const kbp_survey *survey,
                           double eta, bool state_only);

/* Whether `layout` resolves the survey nearly as well as `fresh`, the layout
 * planned for it. */
bool kbp_layout_suits(const kbp_layout *layout, const kbp_layout *fresh,
                      const kbp_survey *survey, double eta);

void kbp_layout_free(kbp_layout *layout);

#endif
