#include "paths/anneal.h"

#include "paths/propose.h"

enum {
  WALKERS = KBP_TILE,
  CYCLES = 3,           /* of heating and cooling */
  CULLS_PER_CYCLE = 24, /* times that the worst walker copies the best */
  TRIES_PER_SCORE = 4,  /* proposals, as many turn out to be known already */
  MOST_MEMORIES = 1 << 20,
  POLL_WORK = 1 << 20,
};

/* Temperatures are fractions of the typical loss of a proposal, so that the
 * utility's scale does not matter. */
#define HOTTEST 0.3
#define COLDEST 0.01

typedef struct {
  uint64_t hash;
  double score;
} memory;

typedef struct {
  const kbp_annealing *job;
  kbp_proposer proposer;
  kbp_candidate walkers[WALKERS], trials[WALKERS], best;
  memory *memories; /* the scores of recent routes */
  size_t memory_mask;
  kbp_block block;
  kbp_run run;
  double *tile;
  int64_t evaluations, tries;
  double temperature;
  double log_loss[2]; /* running means: of the score, and of the gain */
  double losses[2];
} annealer;

static bool beats(const kbp_candidate *a, const kbp_candidate *b) {
  if (isnan(a->score) != isnan(b->score))
    return isnan(b->score);
  if (a->score == b->score || isnan(a->score))
    return a->gain > b->gain;
  return a->score > b->score;
}

static void swap(kbp_candidate *a, kbp_candidate *b) {
  kbp_candidate held = *a;
  *a = *b;
  *b = held;
}

/* Scoring */

static bool recall(const annealer *a, kbp_candidate *c) {
  const memory *known = &a->memories[c->hash & a->memory_mask];
  c->score = known->score;
  return known->hash == c->hash;
}

static kbp_status score(annealer *a, kbp_candidate **candidates, size_t count) {
  for (size_t i = 0; i < count; i++)
    for (size_t row = 0; row < a->block.rows; row++)
      a->tile[row * KBP_TILE + i] = candidates[i]->rows[row];
  a->run.paths = count;
  double scores[KBP_TILE];
  const kbp_scorer *scorer = a->job->scorer;
  kbp_status status = scorer->score(scorer->context, &a->block, scores);
  for (size_t i = 0; i < count && status == KBP_OK; i++) {
    kbp_candidate *c = candidates[i];
    c->score = scores[i];
    a->memories[c->hash & a->memory_mask] = (memory){c->hash, c->score};
    if (a->evaluations++ == 0 || beats(c, &a->best))
      kbp_candidate_copy(&a->best, &a->proposer, c);
  }
  return status;
}

/* Walking */

/* Metropolis's rule. Among equal scores, such as +inf, it works on the gain. */
static bool accepts(annealer *a, const kbp_candidate *walker,
                    const kbp_candidate *trial) {
  if (!beats(walker, trial))
    return true;
  bool level = walker->score == trial->score || isnan(walker->score);
  double loss =
      level ? walker->gain - trial->gain : walker->score - trial->score;
  if (!isfinite(loss))
    return false;
  a->losses[level] = fmin(a->losses[level] + 1, 500);
  a->log_loss[level] += (log(loss) - a->log_loss[level]) / a->losses[level];
  double chance = 1 - kbp_random_uniform(&a->proposer.random);
  return loss < -log(chance) * a->temperature * exp(a->log_loss[level]);
}

static void judge(annealer *a, size_t i) {
  if (accepts(a, &a->walkers[i], &a->trials[i]))
    swap(&a->walkers[i], &a->trials[i]);
}

/* Walks on through known routes, and stops at a trial that needs scoring. */
static bool find_trial(annealer *a, size_t i) {
  for (int attempt = 0; attempt < TRIES_PER_SCORE; attempt++) {
    a->tries++;
    kbp_candidate_copy(&a->trials[i], &a->proposer, &a->walkers[i]);
    kbp_propose(&a->proposer, &a->trials[i]);
    if (!recall(a, &a->trials[i]))
      return true;
    judge(a, i);
  }
  return false;
}

static kbp_status step_walkers(annealer *a) {
  kbp_candidate *pending[WALKERS];
  size_t count = 0;
  for (size_t i = 0; i < WALKERS; i++)
    if (a->evaluations + (int64_t)count < a->job->budget && find_trial(a, i))
      pending[count++] = &a->trials[i];
  kbp_status status = count > 0 ? score(a, pending, count) : KBP_OK;
  for (size_t i = 0; i < count && status == KBP_OK; i++)
    judge(a, pending[i] - a->trials);
  return status;
}

static kbp_candidate *extreme_walker(annealer *a, bool best) {
  kbp_candidate *found = a->walkers;
  for (kbp_candidate *c = a->walkers + 1; c < a->walkers + WALKERS; c++)
    if (best ? beats(c, found) : beats(found, c))
      found = c;
  return found;
}

/* The walkers start as the best seeds. */
static kbp_status sow(annealer *a) {
  const kbp_annealing *job = a->job;
  kbp_candidate *seed = a->trials;
  for (size_t i = 0; i < job->seed_count && a->evaluations < job->budget; i++) {
    kbp_candidate_set(seed, &a->proposer, job->seeds[i]);
    if (recall(a, seed))
      continue;
    kbp_status status = score(a, &seed, 1);
    if (status != KBP_OK)
      return status;
    for (size_t j = 0; i == 0 && j < WALKERS; j++)
      kbp_candidate_copy(&a->walkers[j], &a->proposer, seed);
    kbp_candidate *worst = extreme_walker(a, false);
    if (beats(seed, worst))
      swap(seed, worst);
  }
  return KBP_OK;
}

static double progress_of(const annealer *a) {
  double spent =
      fmax((double)a->evaluations, (double)a->tries / TRIES_PER_SCORE);
  return spent / (double)a->job->budget;
}

/* Late in a cycle, the best route of all rejoins the walkers. */
static kbp_status run(annealer *a) {
  kbp_status status = sow(a);
  int culls = 0;
  for (double done; status == KBP_OK && (done = progress_of(a)) < 1;) {
    double phase = fmod(done * CYCLES, 1);
    a->temperature = HOTTEST * pow(COLDEST / HOTTEST, phase);
    if (done * CYCLES * CULLS_PER_CYCLE > culls + 1) {
      culls++;
      kbp_candidate *worst = extreme_walker(a, false);
      kbp_candidate *best = phase > 0.8 ? &a->best : extreme_walker(a, true);
      if (best != worst)
        kbp_candidate_copy(worst, &a->proposer, best);
    }
    status = step_walkers(a);
    size_t *work = &a->proposer.rerouter.work;
    *work += WALKERS * (a->block.rows + a->job->trellis->depth);
    if (status == KBP_OK && *work > POLL_WORK) {
      *work = 0;
      double budget = (double)a->job->budget;
      if (!kbp_poll_proceed(a->job->poll, done * budget, budget))
        status = KBP_STOPPED;
    }
  }
  return status;
}

static kbp_status start(annealer *a, kbp_arena *arena) {
  const kbp_annealing *job = a->job;
  kbp_proposer_start(&a->proposer, job->trellis, job->scorer->needs_positions,
                     job->random_seed, arena);
  for (size_t i = 0; i < WALKERS; i++) {
    kbp_candidate_start(&a->walkers[i], &a->proposer, arena);
    kbp_candidate_start(&a->trials[i], &a->proposer, arena);
  }
  kbp_candidate_start(&a->best, &a->proposer, arena);
  size_t rows = a->proposer.rows, memories = 64;
  while (memories < MOST_MEMORIES && (int64_t)memories < job->budget)
    memories *= 2;
  a->memory_mask = memories - 1;
  a->memories = kbp_arena_zero(arena, memories, sizeof(memory));
  a->tile = kbp_arena_zero(arena, rows * KBP_TILE, sizeof(double));
  a->run = (kbp_run){kbp_arena_zero(arena, rows, sizeof(double)), a->tile, 0};
  kbp_ledger ledger = job->trellis->ledger;
  size_t scratch = kbp_block_scratch(ledger.steps);
  a->block = (kbp_block){
      ledger, rows, &a->run, 1, kbp_arena_alloc(arena, scratch, sizeof(double)),
      NULL};
  return arena->failed ? KBP_NOMEM : KBP_OK;
}

kbp_status kbp_anneal(const kbp_annealing *job, kbp_annealed *result) {
  kbp_arena arena = {0};
  annealer a = {.job = job};
  kbp_status status = start(&a, &arena);
  if (status == KBP_OK)
    status = run(&a);
  if (status == KBP_OK) {
    memcpy(result->route, a.best.route, job->trellis->depth * sizeof(int32_t));
    result->score = a.best.score;
    result->evaluations = a.evaluations;
  }
  kbp_arena_release(&arena);
  return status;
}
