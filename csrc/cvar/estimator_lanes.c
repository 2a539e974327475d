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

/* What the backward pass knows of an episode. */
typedef struct {
  double in_tail; /* 1 or 0 */
  double chance;  /* Q after the step */
  double rest;    /* costs to go times Q; or Z less the variates to go */
} carry;

_Static_assert(sizeof(carry) == KBP_TAPE_CARRIES * sizeof(double), "");

KBP_INLINE carry *carry_at(const kbp_tape *tape, size_t row) {
  return (carry *)tape->carry + (ptrdiff_t)tape->episode[row];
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
  double counts = !kbp_estimator_predicts(estimator);
  for (size_t i = 0; i < tape.episodes; i++) {
    double in_tail =
        kbp_lanes_where(kbp_lanes_fill(tape.total[i]) >= edge, 1)[0];
    ((carry *)tape.carry)[i] =
        (carry){in_tail, in_tail, counts * in_tail * (tape.total[i] - eta)};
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
    kbp_lanes_store(tape.weight + i, variates);
  }
  for (size_t i = end; i-- > first;) {
    double rest = carry_at(&tape, i)->rest -= tape.weight[i];
    tape.weight[i] = block->residual[i - first] = rest - tape.value[i];
  }
}

/* Only what depends on an episode's later rows is left to the scalar loop. */
KBP_INLINE void weigh_predicted(const kbp_tape tape, kbp_block *block,
                                recipe use) {
  _Alignas(64) double before[KBP_BLOCK_ROWS], past[KBP_BLOCK_ROWS];
  const double *value = tape.value + block->row, *cost = tape.cost + block->row;
  double *weight = tape.weight + block->row, eta = block->eta;
  size_t first = block->row, count = block->count;
  for (size_t i = 0; i < count; i += KBP_LANES) {
    kbp_lanes paid = kbp_lanes_load(tape.paid + first + i);
    kbp_lanes_store(before + i,
                    kbp_lanes_clamp(kbp_lanes_load(value + i), 0, 1));
    kbp_lanes_store(past + i, use.correction * (paid - eta));
  }
  _Pragma("GCC unroll 4") for (size_t i = count; i-- > 0;) {
    carry *episode = carry_at(&tape, first + i);
    double after = episode->chance, rest = episode->rest + after * cost[i];
    weight[i] = rest + (after - before[i]) * past[i];
    block->residual[i] = episode->in_tail - value[i];
    episode->chance = before[i];
    episode->rest = use.later * rest;
  }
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
  else if (use.later == 1) /* the usual case, with the product folded away */
    weigh_predicted(*block->tape, block, (recipe){1, use.correction});
  else
    weigh_predicted(*block->tape, block, use);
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
      tape->weight[i] = carry_at(tape, i)->rest;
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
