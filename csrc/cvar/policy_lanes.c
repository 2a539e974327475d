#include "cvar/policy.h"

#include "cvar/elementary.h"
#include "cvar/noise.h"

/* Logits are drawn in to this distance from the first. No probability moves by
 * more than 1e-43, and their products stay clear of slow subnormal numbers. */
#define WIDEST_GAP 100.0

#define UNROLL_OUTPUTS _Pragma("GCC unroll 3")

void KBP_LEVEL(kbp_policy_refresh)(kbp_policy *policy) {
  size_t count = policy->ties ? kbp_policy_count_weights(policy) : 0;
  for (size_t i = 0; i < count; i++) {
    double weight = policy->ties[i];
    for (size_t k = 0; k < policy->parameters; k++)
      weight += policy->theta[k] * policy->ties[(k + 1) * count + i];
    policy->tied[i] = weight;
  }
}

kbp_status KBP_LEVEL(kbp_policy_derive_size)(const kbp_policy *policy,
                                             const kbp_turn *turn) {
  double *size = turn->tape->derived + turn->row;
  const double *last = size - turn->tape->stride;
  for (size_t i = 0, count = turn->count; i < count; i += KBP_LANES)
    kbp_lanes_store(size + i, kbp_lanes_abs(kbp_lanes_load(last + i)));
  (void)policy;
  return KBP_OK;
}

/* A turn's part of a group of columns. */
typedef struct {
  double *first;
  size_t columns, stride, count;
} group;

KBP_INLINE kbp_lanes get(group g, size_t column, size_t row) {
  return kbp_lanes_load(g.first + column * g.stride + row);
}

KBP_INLINE void set(group g, size_t column, size_t row, kbp_lanes x) {
  kbp_lanes_store(g.first + column * g.stride + row, x);
}

KBP_INLINE group part_of(const kbp_turn *turn, double *column, size_t columns) {
  return (group){column + turn->row, columns, turn->tape->stride, turn->count};
}

/* Writes one vector of rows' outputs. */
KBP_INLINE void combine(const double *weights, group features, size_t row,
                        size_t outputs, kbp_lanes *sums) {
  size_t size = features.columns + 1;
  UNROLL_OUTPUTS
  for (size_t a = 0; a < outputs; a++)
    sums[a] = kbp_lanes_fill(weights[a * size]);
  for (size_t f = 1; f < size; f++) {
    kbp_lanes feature = get(features, f - 1, row);
    UNROLL_OUTPUTS
    for (size_t a = 0; a < outputs; a++)
      sums[a] += weights[a * size + f] * feature;
  }
}

static const double *weights_of(const kbp_policy *policy) {
  return policy->ties ? policy->tied : policy->theta;
}

KBP_INLINE group features_of(const kbp_policy *policy, const kbp_turn *turn) {
  return part_of(turn, kbp_policy_features(policy, turn->tape),
                 policy->features);
}

static void find_means(const kbp_policy *policy, const kbp_turn *turn) {
  group to = part_of(turn, turn->tape->shock, policy->shape.outputs);
  group features = features_of(policy, turn);
  for (size_t i = 0; i < to.count; i += KBP_LANES) {
    kbp_lanes means[KBP_MAX_OUTPUTS];
    combine(weights_of(policy), features, i, to.columns, means);
    for (size_t a = 0; a < to.columns; a++)
      set(to, a, i, means[a]);
  }
}

/* Writes the odds of each action but the first against the first. The
 * exponentials have a loop of their own, so that more of them overlap. */
KBP_INLINE void find_odds(const kbp_policy *policy, const kbp_turn *turn,
                          group to) {
  const double *weights = weights_of(policy);
  group features = features_of(policy, turn);
  for (size_t i = 0; i < to.count; i += KBP_LANES) {
    kbp_lanes logits[KBP_MAX_OUTPUTS];
    combine(weights, features, i, to.columns, logits);
    kbp_lanes first = logits[0];
    UNROLL_OUTPUTS
    for (size_t a = 1; a < to.columns; a++)
      first = kbp_lanes_max(first, logits[a] - WIDEST_GAP);
    UNROLL_OUTPUTS
    for (size_t a = 1; a < to.columns; a++)
      set(to, a, i,
          kbp_lanes_clamp(logits[a] - first, -WIDEST_GAP, WIDEST_GAP));
  }
  for (size_t a = 1; a < to.columns; a++)
    for (size_t i = 0; i < to.count; i += KBP_LANES)
      set(to, a, i, kbp_lanes_quick_exp(get(to, a, i)));
}

KBP_INLINE kbp_lanes sum_odds(group odds, size_t row) {
  kbp_lanes sum = kbp_lanes_fill(1);
  UNROLL_OUTPUTS
  for (size_t a = 1; a < odds.columns; a++)
    sum += get(odds, a, row);
  return sum;
}

static void find_probabilities(const kbp_policy *policy, const kbp_turn *turn) {
  group to = part_of(turn, turn->tape->shock, policy->shape.outputs);
  find_odds(policy, turn, to);
  for (size_t i = 0; i < to.count; i += KBP_LANES) {
    kbp_lanes first = 1 / sum_odds(to, i);
    for (size_t a = 0; a < to.columns; a++)
      set(to, a, i, a ? first * get(to, a, i) : first);
  }
}

/* The action is the number of running sums of odds that a draw has passed. */
KBP_INLINE void draw_discrete(const kbp_policy *policy, const kbp_turn *turn,
                              size_t outputs) {
  group shock = part_of(turn, turn->tape->shock, outputs);
  group action = part_of(turn, turn->tape->action, 1);
  KBP_LEVEL(kbp_noise_uniform)(turn->noise, action.first, action.count);
  find_odds(policy, turn, shock);
  for (size_t i = 0; i < shock.count; i += KBP_LANES) {
    kbp_lanes sum = sum_odds(shock, i), first = 1 / sum;
    kbp_lanes left = get(action, 0, i) * sum, taken = {0};
    kbp_lanes reached = kbp_lanes_fill(1);
    UNROLL_OUTPUTS
    for (size_t a = 0; a < outputs; a++) {
      kbp_lanes odds = a ? get(shock, a, i) : kbp_lanes_fill(1), passed = {0};
      if (a + 1 < outputs) {
        left -= odds;
        passed = kbp_lanes_where(left >= 0, 1);
        taken += passed;
      }
      set(shock, a, i, reached - passed - odds * first);
      reached = passed;
    }
    set(action, 0, i, taken);
  }
}

static void draw_continuous(const kbp_policy *policy, const kbp_turn *turn) {
  group shock = part_of(turn, turn->tape->shock, policy->shape.outputs);
  group action = part_of(turn, turn->tape->action, shock.columns);
  find_means(policy, turn);
  for (size_t a = 0; a < shock.columns; a++) {
    double deviation = exp(kbp_policy_log_deviations(policy)[a]);
    KBP_LEVEL(kbp_noise_normal)
    (turn->noise, action.first + a * action.stride, action.count);
    for (size_t i = 0; i < shock.count; i += KBP_LANES) {
      kbp_lanes draw = get(action, a, i);
      kbp_lanes control = get(shock, a, i) + deviation * draw;
      set(action, a, i,
          kbp_lanes_clamp(control, policy->low[a], policy->high[a]));
      set(shock, a, i, draw);
    }
  }
}

static kbp_status derive(const kbp_policy *policy, const kbp_turn *turn) {
  return policy->derive ? policy->derive(policy, turn) : KBP_OK;
}

kbp_status KBP_LEVEL(kbp_policy_describe)(const kbp_policy *policy,
                                          const kbp_turn *turn) {
  kbp_status status = derive(policy, turn);
  if (status == KBP_OK && policy->kind == KBP_SOFTMAX)
    find_probabilities(policy, turn);
  else if (status == KBP_OK)
    find_means(policy, turn);
  return status;
}

/* The commonest numbers of actions get copies whose loops are unrolled. */
kbp_status KBP_LEVEL(kbp_policy_act)(const kbp_policy *policy,
                                     const kbp_turn *turn) {
  kbp_status status = derive(policy, turn);
  if (status != KBP_OK || policy->kind == KBP_RULE)
    return status;
  if (policy->kind == KBP_GAUSSIAN)
    draw_continuous(policy, turn);
  else if (policy->shape.outputs == 2)
    draw_discrete(policy, turn, 2);
  else if (policy->shape.outputs == 3)
    draw_discrete(policy, turn, 3);
  else
    draw_discrete(policy, turn, policy->shape.outputs);
  return KBP_OK;
}

/* Replaces a softmax's effects by their expected product with the score of
 * each logit: its probability times its effect less the mean effect. */
static void expect_effects(const kbp_turn *all, size_t outputs) {
  group shock = part_of(all, all->tape->shock, outputs);
  group effect = part_of(all, all->tape->effect, outputs);
  const double *action = all->tape->action;
  for (size_t i = 0; i < shock.count; i += KBP_LANES) {
    kbp_lanes chance[KBP_MAX_OUTPUTS], mean = {0};
    kbp_lanes taken = kbp_lanes_load(action + i);
    for (size_t a = 0; a < outputs; a++, taken -= 1) {
      chance[a] = kbp_lanes_where(taken == 0, 1) - get(shock, a, i);
      mean += chance[a] * get(effect, a, i);
    }
    for (size_t a = 0; a < outputs; a++)
      set(effect, a, i, chance[a] * (get(effect, a, i) - mean));
  }
}

/* Writes to an effect the gradient in its output. The score of a logit is its
 * shock, and that of a Gaussian's mean is its shock over the deviation. */
static void find_slope(const kbp_tape *tape, size_t output) {
  const double *shock = tape->shock + output * tape->stride;
  const double *weight = tape->weight;
  double *effect = tape->effect + output * tape->stride;
  bool has_effects = tape->has_effects;
  for (size_t i = 0, rows = tape->rows; i < rows; i += KBP_LANES) {
    kbp_lanes slope = kbp_lanes_load(weight + i) * kbp_lanes_load(shock + i);
    kbp_lanes_store(effect + i,
                    has_effects ? slope + kbp_lanes_load(effect + i) : slope);
  }
  kbp_tape_pad(tape, effect, 1);
}

/* The sum of x times y, or of x if y is NULL, over padded columns. It adds in
 * the same order at every vector level. */
KBP_INLINE double dot(const double *x, const double *y, size_t rows) {
  enum { VECTORS = KBP_TAPE_PADDING / KBP_LANES };
  kbp_lanes sums[VECTORS] = {0};
  for (size_t i = 0; i < rows; i += KBP_TAPE_PADDING) {
    KBP_UNROLL
    for (size_t v = 0; v < VECTORS; v++) {
      kbp_lanes term = kbp_lanes_load(x + i + v * KBP_LANES);
      sums[v] += y ? term * kbp_lanes_load(y + i + v * KBP_LANES) : term;
    }
  }
  KBP_UNROLL
  for (size_t v = KBP_MAX_LANES / KBP_LANES; v < VECTORS; v++)
    sums[v % (KBP_MAX_LANES / KBP_LANES)] += sums[v];
  double sum = 0;
  KBP_UNROLL
  for (size_t lane = 0; lane < KBP_MAX_LANES; lane++)
    sum += sums[lane / KBP_LANES][lane % KBP_LANES];
  return sum;
}

/* Writes the gradient in one output's weights. */
static void sum_slope(const kbp_policy *policy, const kbp_tape *tape,
                      size_t output, double *to) {
  const double *features = kbp_policy_features(policy, tape);
  const double *slope = tape->effect + output * tape->stride;
  find_slope(tape, output);
  to[0] = dot(slope, NULL, tape->rows);
  for (size_t f = 0; f < policy->features; f++)
    to[f + 1] = dot(slope, features + f * tape->stride, tape->rows);
}

/* Passes the gradient in one output's weights on to theta. */
static void add_to_theta(const kbp_policy *policy, size_t output,
                         const double *slopes, double *gradient) {
  size_t size = policy->features + 1, count = kbp_policy_count_weights(policy);
  for (size_t f = 0, weight = output * size; f < size; f++, weight++) {
    for (size_t k = 0; policy->ties && k < policy->parameters; k++)
      gradient[k] += policy->ties[(k + 1) * count + weight] * slopes[f];
    if (!policy->ties)
      gradient[weight] += slopes[f];
  }
}

/* The slopes of the logits sum to zero, which gives the last one's. */
static void add_softmax(const kbp_policy *policy, kbp_tape *tape,
                        double *gradient) {
  double slopes[KBP_MAX_FEATURES + 1], last[KBP_MAX_FEATURES + 1];
  size_t outputs = policy->shape.outputs, size = policy->features + 1;
  if (tape->has_effects)
    expect_effects(&(kbp_turn){.tape = tape, .count = tape->rows}, outputs);
  memset(last, 0, size * sizeof *last);
  for (size_t a = 0; a + 1 < outputs; a++) {
    sum_slope(policy, tape, a, slopes);
    add_to_theta(policy, a, slopes, gradient);
    for (size_t f = 0; f < size; f++)
      last[f] -= slopes[f];
  }
  add_to_theta(policy, outputs - 1, last, gradient);
}

/* The score of a log deviation is the shock squared, less 1. */
static void add_gaussian(const kbp_policy *policy, const kbp_tape *tape,
                         size_t a, double *gradient) {
  double slopes[KBP_MAX_FEATURES + 1], spread = 0;
  double precision = exp(-kbp_policy_log_deviations(policy)[a]);
  const double *shock = tape->shock + a * tape->stride;
  sum_slope(policy, tape, a, slopes);
  for (size_t f = 0; f <= policy->features; f++)
    slopes[f] *= precision;
  add_to_theta(policy, a, slopes, gradient);
  for (size_t i = 0; i < tape->rows; i++)
    spread += tape->weight[i] * (shock[i] * shock[i] - 1);
  gradient[kbp_policy_count_weights(policy) + a] += spread;
}

void KBP_LEVEL(kbp_policy_gradient)(const kbp_policy *policy, kbp_tape *tape,
                                    double *gradient) {
  kbp_tape_pad(tape, kbp_policy_features(policy, tape), policy->features);
  if (policy->kind == KBP_SOFTMAX)
    add_softmax(policy, tape, gradient);
  else
    for (size_t a = 0; a < policy->shape.outputs; a++)
      add_gaussian(policy, tape, a, gradient);
}
