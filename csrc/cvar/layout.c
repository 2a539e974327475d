#include "cvar/layout.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

enum {
  MOST_GRID_NODES = 4096,
  COST_NODES = 11,
  STEP_NODES = 6,
  FEW_VALUES = 8, /* an input with no more than these keeps them all */
};

/* An axis reaches this many standard deviations either side of the mean. */
#define REACH 3.0
/* Variation under this share of an input's size is rounding residue. */
#define RESIDUE 1e-12

/* What an input does in the survey, from step `from` on. */
typedef struct {
  double mean, deviation, least, most;
  double slope; /* on the step */
  bool whole;
} summary;

static summary summarise(const kbp_survey *survey, size_t input, double drift,
                         double from) {
  const double *x = kbp_survey_column(survey, input);
  const double *t = kbp_survey_column(survey, KBP_STEP_INPUT);
  summary s = {.least = INFINITY, .most = -INFINITY, .whole = true};
  double count = 0, mean_step = 0, xx = 0, xt = 0, tt = 0;
  for (size_t i = 0; i < survey->rows; i++) {
    if (t[i] < from)
      continue;
    double value = x[i] - drift * t[i];
    count++;
    s.mean += value;
    mean_step += t[i];
    s.least = value < s.least ? value : s.least;
    s.most = value > s.most ? value : s.most;
    s.whole = s.whole && value == floor(value);
  }
  if (count == 0)
    return (summary){0};
  s.mean /= count;
  mean_step /= count;
  for (size_t i = 0; i < survey->rows; i++) {
    if (t[i] < from)
      continue;
    double value = x[i] - drift * t[i] - s.mean, step = t[i] - mean_step;
    xx += value * value;
    xt += value * step;
    tt += step * step;
  }
  s.deviation = sqrt(xx / count);
  s.slope = tt > 0 ? xt / tt : 0;
  return s;
}

/* Whether an input is more than a linear function of the step. */
static bool tells_more(const kbp_survey *survey, size_t input, double from) {
  summary raw = summarise(survey, input, 0, from);
  double size = fmax(fabs(raw.least), fabs(raw.most));
  return summarise(survey, input, raw.slope, from).deviation > RESIDUE * size;
}

/* Spreads up to `nodes` over the bulk of a summary. */
static void span(kbp_axis *axis, summary s, size_t nodes) {
  double values = s.most - s.least + 1;
  axis->whole = s.whole && values <= fmax((double)nodes, FEW_VALUES);
  if (axis->whole) {
    axis->nodes = (size_t)values;
    axis->low = s.least;
    axis->density = 1;
  } else {
    axis->low = fmax(s.least, s.mean - REACH * s.deviation);
    double width = fmin(s.most, s.mean + REACH * s.deviation) - axis->low;
    axis->nodes = width > 0 ? nodes : 1;
    axis->density = width > 0 ? (double)(nodes - 1) / width : 0;
  }
}

/* The drift takes out what every step costs, and the first step, at which
 * nothing is paid yet, is left out. So a constant added to every step, or to
 * the first or the last, moves the axis and nothing else. */
static void span_cost(kbp_axis *axis, const kbp_survey *survey, double eta) {
  axis->drift = summarise(survey, KBP_COST_INPUT, 0, 1).slope;
  summary s = summarise(survey, KBP_COST_INPUT, axis->drift, 1);
  s.whole = false;
  span(axis, s, COST_NODES);
  axis->low -= eta;
}

/* Fewer nodes an axis as there are more axes to share a grid. */
static size_t state_nodes(size_t axes, bool one_grid) {
  static const size_t by_axes[] = {24, 24, 16, 9, 5};
  enum { LAST = sizeof by_axes / sizeof *by_axes - 1 };
  return one_grid ? by_axes[axes < LAST ? axes : LAST] : by_axes[LAST - 1];
}

/* Marks each axis worth having by giving it two nodes, and counts them. */
static size_t choose_axes(kbp_layout *layout, const kbp_survey *survey,
                          bool state_only) {
  size_t count = 0;
  for (size_t input = 0; input < layout->inputs; input++) {
    bool wanted;
    if (state_only)
      wanted = input >= KBP_STATE_INPUT;
    else if (input == KBP_STEP_INPUT)
      wanted = summarise(survey, input, 0, 0).deviation > 0;
    else
      wanted = tells_more(survey, input, input == KBP_COST_INPUT);
    layout->axes[input] = (kbp_axis){.input = input, .nodes = wanted ? 2 : 1};
    count += wanted;
  }
  return count;
}

static void span_axes(kbp_layout *layout, const kbp_survey *survey, double eta,
                      size_t nodes) {
  for (size_t input = 0; input < layout->inputs; input++) {
    kbp_axis *axis = &layout->axes[input];
    if (axis->nodes > 1 && input == KBP_COST_INPUT)
      span_cost(axis, survey, eta);
    else if (axis->nodes > 1)
      span(axis, summarise(survey, input, 0, 0),
           input == KBP_STEP_INPUT ? STEP_NODES : nodes);
  }
}

static bool fits_one_grid(const kbp_layout *layout) {
  size_t count = 0, smooth = 0, nodes = 1;
  for (size_t input = 0; input < layout->inputs; input++) {
    const kbp_axis *axis = &layout->axes[input];
    count += axis->nodes > 1;
    smooth += axis->nodes > 1 && !axis->whole;
    nodes = kbp_size_product(nodes, axis->nodes);
  }
  return count <= KBP_MAX_AXES && smooth <= KBP_MAX_SMOOTH_AXES &&
         nodes <= MOST_GRID_NODES;
}

/* Adds the grid of those axes that have more than one node. */
static void add_grid(kbp_layout *layout, const kbp_axis *axes, size_t count) {
  kbp_grid *grid = &layout->grids[layout->grid_count++];
  *grid = (kbp_grid){.first_node = layout->nodes};
  size_t nodes = 1;
  for (size_t i = 0; i < count; i++) {
    nodes *= axes[i].nodes;
    if (axes[i].nodes > 1 && !axes[i].whole)
      grid->axes[grid->count++] = axes[i];
  }
  grid->smooth = grid->count;
  for (size_t i = 0; i < count; i++)
    if (axes[i].nodes > 1 && axes[i].whole)
      grid->axes[grid->count++] = axes[i];
  layout->nodes += nodes;
}

static void add_planes(kbp_layout *layout) {
  for (size_t input = 0; input < layout->inputs; input++) {
    kbp_axis plane[] = {layout->axes[KBP_COST_INPUT], layout->axes[input]};
    if (input != KBP_COST_INPUT && plane[1].nodes > 1)
      add_grid(layout, plane, 2);
  }
}

kbp_status kbp_layout_plan(kbp_layout *layout, const kbp_survey *survey,
                           double eta, bool state_only) {
  *layout = (kbp_layout){.axes = kbp_alloc(survey->columns, sizeof(kbp_axis)),
                         .grids = kbp_alloc(survey->columns, sizeof(kbp_grid)),
                         .inputs = survey->columns};
  if (!layout->axes || !layout->grids)
    return KBP_NOMEM;
  size_t axes = choose_axes(layout, survey, state_only);
  span_axes(layout, survey, eta, state_nodes(axes, true));
  if (fits_one_grid(layout)) {
    add_grid(layout, layout->axes, layout->inputs);
  } else {
    span_axes(layout, survey, eta, state_nodes(axes, false));
    add_planes(layout);
  }
  return KBP_OK;
}

/* An axis will do while few steps fall off its ends and the rest do not crowd
 * into a corner of it. */
static bool axis_suits(const kbp_axis *axis, const kbp_axis *fresh,
                       const kbp_survey *survey, double eta) {
  const double most_outside = 0.05, most_crowding = 4;
  if (fresh->nodes == 1 || axis->nodes == 1)
    return fresh->nodes == 1;
  const double *x = kbp_survey_column(survey, axis->input);
  const double *t = kbp_survey_column(survey, KBP_STEP_INPUT);
  bool is_cost = axis->input == KBP_COST_INPUT;
  double low = axis->low + (is_cost ? eta : 0), outside = 0;
  for (size_t i = 0; i < survey->rows; i++) {
    double place = (x[i] - axis->drift * t[i] - low) * axis->density;
    if (!is_cost || t[i] > 0)
      outside += place < -0.5 || place > (double)axis->nodes - 0.5;
  }
  return outside <= most_outside * (double)survey->rows &&
         (fresh->whole ||
          (!axis->whole && fresh->density <= most_crowding * axis->density));
}

bool kbp_layout_suits(const kbp_layout *layout, const kbp_layout *fresh,
                      const kbp_survey *survey, double eta) {
  for (size_t input = 0; input < layout->inputs; input++)
    if (!axis_suits(&layout->axes[input], &fresh->axes[input], survey, eta))
      return false;
  return layout->inputs > 0;
}

void kbp_layout_free(kbp_layout *layout) {
  free(layout->axes);
  free(layout->grids);
  *layout = (kbp_layout){0};
}
