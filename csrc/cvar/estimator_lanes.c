/* The weights of each estimator. One backward pass, a block of rows at a time,
 * reads the critic, weighs the steps and gathers their residuals. It carries a
 * few numbers per episode, so episodes may be interleaved in any way. */
#include "cvar/estimator.h"

#include "cvar/elementary.h"
#include "cvar/risk.h"

/* With Q the chance of the tail and Y the cost so far less eta, a step's
 * weight is made of the costs times Q after their steps, and of a correction:
 * the rise in Q times Y, as an action changes the chance that past costs count.
 */
typedef struct {
  double later;      /* 1 if later steps' costs count, and otherwise 0 */
  double correction; /* likewise */
} recipe;

/* What the backward pass knows of each episode is a pair of numbers. The first
 * is Q after the step, negated if the episode is in the tail. The second is the
 * costs to go times Q; or Z less the variates to go. */
enum { CHANCE, REST };

KBP_INLINE double *carry_at(const kbp_tape *tape, size_t row) {
  return tape->carry + KBP_TAPE_CARRIES * (ptrdiff_t)tape->episode[row];
}

/* Without an eta, or by its own choice, an estimator takes the batch's. */
static double choose_eta(const kbp_estimator *estimator, const kbp_tape *tape) {
  if (estimator->kind != KBP_GCVAR && !isnan(estimator->eta))
    return estimator->eta;
  return kbp_value_at_risk(tape->total, tape->episodes, estimator->q,
                           tape->carry);
}

/* For the mean, and at q = 1, every episode counts as being in the tail. */
static void start_carries(const kbp_estimator *estimator, const kbp_tape tape,
                          double eta) {
  bool neutral = estimator->kind == KBP_MEAN || estimator->q == 1;
  double edge = neutral ? -INFINITY : eta;
  double leak = estimator->kind == KBP_DR ? estimator->leak : 0;
  double counts = !kbp_estimator_predicts(estimator);
  for (size_t i = 0; i < tape.episodes; i++) {
    double in_tail =
        kbp_lanes_where(kbp_lanes_fill(tape.total[i]) >= edge, 1)[0];
    double *carry = tape.carry + KBP_TAPE_CARRIES * i;
    carry[CHANCE] = 0 - in_tail; /* and never -0 */
    carry[REST] =
        counts * (in_tail + leak * (1 - in_tail)) * (tape.total[i] - eta);
  }
}

/* A learned critic adds to these. */
static void start_channels(const kbp_estimator *estimator,
                           const kbp_block *block) {
  const kbp_tape *tape = block->tape;
  size_t channels = tape->has_effects ? tape->shape.outputs + 2 : 1;
  kbp_lanes start = kbp_lanes_fill(tape->has_effects ? 0 : estimator->q);
  for (size_t c = 0; c < channels; c++) {
    double *column = tape->value + c * tape->stride + block->row;
    for (size_t i = 0, count = block->count; i < count; i += KBP_LANES)
      kbp_lanes_store(column + i, start);
  }
}

/* Z, less the value, less the control variates of this step and those after
 * it. These are each effect times its shock, and the hedge times the surprise:
 * of mean zero, whatever the critic. */
static void weigh_controlled(const kbp_tape tape, kbp_block *block) {
  size_t first = block->row, end = first + block->count;
  for (size_t i = first; i < end; i += KBP_LANES) {
    kbp_lanes variates = {0};
    for (size_t a = 0; a <= tape.shape.outputs; a++)
      variates += kbp_lanes_load(tape.effect + a * tape.stride + i) *
                  kbp_lanes_load(tape.shock + a * tape.stride + i);
    kbp_lanes_store(block->residual + i - first, variates);
  }
  for (size_t i = end; i-- > first;) {
    double *residual = &block->residual[i - first];
    double rest = carry_at(&tape, i)[REST] -= *residual;
    tape.weight[i] = *residual = rest - tape.value[i];
  }
}

/* A block's part of the columns that a predictor needs. */
typedef struct {
  const double *episode, *paid, *cost, *value;
  double *weight, *residual, *carry;
  double eta;
} columns;

/* A whole vector of numbers, or else one in every lane. */
KBP_INLINE kbp_lanes get(const double *from, bool whole) {
  return whole ? kbp_lanes_load(from) : kbp_lanes_fill(*from);
}

KBP_INLINE void set(double *to, kbp_lanes x, bool whole) {
  if (whole)
    kbp_lanes_store(to, x);
  else
    *to = x[0];
}

/* Weighs row i; or a whole vector of rows, each of another episode. */
KBP_INLINE void weigh_predicted_at(columns at, size_t i, recipe use,
                                   bool whole) {
  double *carry[KBP_LANES];
  KBP_UNROLL
  for (size_t lane = 0; lane < KBP_LANES; lane++)
    carry[lane] =
        at.carry + KBP_TAPE_CARRIES * (ptrdiff_t)at.episode[i + whole * lane];
  kbp_pair carried = kbp_pair_load((const double *const *)carry);
  kbp_mask sign = (kbp_mask)carried.first & INT64_MIN;
  kbp_lanes in_tail = 0.5 - (kbp_lanes)(sign | (kbp_mask)kbp_lanes_fill(0.5));
  kbp_lanes value = get(at.value + i, whole);
  kbp_lanes before = kbp_lanes_clamp(value, 0, 1),
            after = kbp_lanes_abs(carried.first);
  kbp_lanes past = use.correction * (get(at.paid + i, whole) - at.eta);
  kbp_lanes rest = carried.second + after * get(at.cost + i, whole);
  set(at.weight + i, rest + (after - before) * past, whole);
  set(at.residual + i, in_tail - value, whole);
  carried = (kbp_pair){(kbp_lanes)(sign | (kbp_mask)before), use.later * rest};
  kbp_pair_store(carry, carried, whole ? KBP_LANES : 1);
}

KBP_INLINE bool are_distinct(kbp_lanes x) {
#ifdef KBP_LEVEL_AVX2
  return !kbp_mask_bits((x == (kbp_lanes){x[1], x[2], x[3], x[0]}) |
                        (x == (kbp_lanes){x[2], x[3], x[0], x[1]}));
#else
  return x[0] != x[1];
#endif
}

KBP_INLINE void weigh_predicted(kbp_block *block, recipe use) {
  const kbp_tape *tape = block->tape;
  size_t row = block->row;
  columns at = {tape->episode + row, tape->paid + row,   tape->cost + row,
                tape->value + row,   tape->weight + row, block->residual,
                tape->carry,         block->eta};
  for (size_t left = block->count; left > 0;)
    if (left >= KBP_LANES &&
        are_distinct(kbp_lanes_load(at.episode + left - KBP_LANES)))
      weigh_predicted_at(at, left -= KBP_LANES, use, true);
    else
      weigh_predicted_at(at, --left, use, false);
}

static void weigh_block(const kbp_estimator *estimator, kbp_block *block,
                        recipe use, int shard) {
  const kbp_critic *critic = &estimator->critic;
  if (!estimator->consult)
    start_channels(estimator, block);
  if (critic->values)
    KBP_LEVEL(kbp_critic_read)(critic, block);
  if (block->tape->has_effects)
    weigh_controlled(*block->tape, block);
  else if (use.later == 1 && use.correction == 1) /* pcvar: the products fold */
    weigh_predicted(block, (recipe){1, 1});
  else
    weigh_predicted(block, use);
  if (critic->values && shard != KBP_NO_SHARD)
    KBP_LEVEL(kbp_critic_gather)(critic, block, (size_t)shard);
}

static kbp_status weigh(const kbp_estimator *estimator, kbp_tape *tape,
                        recipe use, int shard) {
  kbp_block block; /* too large to clear on every call */
  block.tape = tape;
  block.eta = choose_eta(estimator, tape);
  start_carries(estimator, *tape, block.eta);
  tape->has_effects = kbp_estimator_controls(estimator);
  if (!tape->has_effects && !kbp_estimator_predicts(estimator)) {
    for (size_t i = 0; i < tape->rows; i++)
      tape->weight[i] = carry_at(tape, i)[REST];
    return KBP_OK;
  }
  kbp_status status = estimator->consult
                          ? estimator->consult(estimator, tape, block.eta)
                          : KBP_OK;
  for (size_t end = tape->rows; end > 0 && status == KBP_OK; end = block.row) {
    block.row = (end - 1) / KBP_BLOCK_ROWS * KBP_BLOCK_ROWS;
    block.count = end - block.row;
    weigh_block(estimator, &block, use, shard);
  }
  return status;
}

kbp_status KBP_LEVEL(kbp_estimator_weigh)(const kbp_estimator *estimator,
                                          kbp_tape *tape, int shard) {
  recipe use = {.later = 1, .correction = estimator->kind == KBP_PCVAR};
  return weigh(estimator, tape, use, shard);
}

kbp_status KBP_LEVEL(kbp_estimator_reweight)(const kbp_estimator *estimator,
                                             kbp_tape *tape, bool pathwise) {
  recipe use = {.later = 0, .correction = !pathwise};
  return weigh(estimator, tape, use, KBP_NO_SHARD);
}
