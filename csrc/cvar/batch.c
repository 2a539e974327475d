#include "cvar/batch.h"

#include <stdlib.h>

#include "base/memory.h"

enum { SHARD_EPISODES = 256, STEPS_A_POLL = 1 << 16, LINE = 8 };

/* A worker's tape, and the outcome of the shard with the same number. */
typedef struct kbp_worker {
  kbp_tape tape;
  kbp_tally tally;
  kbp_status status;
} worker;

typedef struct {
  kbp_batches *batches;
  size_t count, shards, threads;
} job;

static size_t least(size_t a, size_t b) {
  return a < b ? a : b;
}

/* gcvar needs the whole batch's totals before it can weigh any step. */
static bool needs_one_tape(const kbp_batches *batches) {
  return batches->estimator->kind == KBP_GCVAR;
}

static size_t count_shards(const kbp_batches *batches) {
  if (needs_one_tape(batches) || batches->game->env->serial)
    return 1;
  return least((batches->size - 1) / SHARD_EPISODES + 1, KBP_MAX_SHARDS);
}

/* Each shard's gradient has cache lines of its own. */
static size_t gradient_stride(const kbp_batches *batches) {
  return (batches->game->policy->parameters / LINE + 1) * LINE;
}

static kbp_status play_piece(kbp_batches *batches, size_t shard, size_t first,
                             size_t count, kbp_tape *tape) {
  const kbp_game *game = batches->game;
  kbp_status status = KBP_BEST(kbp_game_play)(game, first, count, tape);
  if (status == KBP_OK)
    status = KBP_BEST(kbp_estimator_weigh)(
        batches->estimator, tape, batches->frozen ? KBP_NO_SHARD : (int)shard);
  if (status == KBP_OK && shard == 0 && !batches->frozen)
    status = kbp_estimator_survey(batches->estimator, tape);
  if (status == KBP_OK && shard == 0 && batches->features)
    status = kbp_survey_add(batches->features, tape);
  if (status != KBP_OK)
    return status;
  kbp_tally tally = kbp_tally_tape(tape, batches->estimator->eta);
  kbp_tally_merge(&batches->workers[shard].tally, &tally);
  KBP_BEST(kbp_policy_gradient)
  (game->policy, tape, batches->gradient + shard * gradient_stride(batches));
  return KBP_OK;
}

static void play_shard(const job *self, size_t shard, kbp_tape *tape) {
  kbp_batches *batches = self->batches;
  size_t piece =
      needs_one_tape(batches) ? self->count : batches->game->env->piece;
  size_t first = self->count * shard / self->shards;
  size_t end = self->count * (shard + 1) / self->shards;
  size_t stride = gradient_stride(batches);
  worker *outcome = &batches->workers[shard];
  memset(batches->gradient + shard * stride, 0, stride * sizeof(double));
  outcome->tally = (kbp_tally){0};
  outcome->status = KBP_OK;
  for (; first < end && outcome->status == KBP_OK; first += piece)
    outcome->status = play_piece(batches, shard, batches->played + first,
                                 least(piece, end - first), tape);
}

static void work(void *context, int index) {
  const job *self = context;
  kbp_tape *tape = &self->batches->workers[index].tape;
  for (size_t shard = (size_t)index; shard < self->shards;
       shard += self->threads)
    play_shard(self, shard, tape);
}

static kbp_status merge_shards(kbp_batches *batches, size_t shards) {
  size_t parameters = batches->game->policy->parameters;
  batches->tally = (kbp_tally){0};
  for (size_t shard = 0; shard < shards; shard++) {
    if (batches->workers[shard].status != KBP_OK)
      return batches->workers[shard].status;
    kbp_tally_merge(&batches->tally, &batches->workers[shard].tally);
    const double *part = batches->gradient + shard * gradient_stride(batches);
    for (size_t i = 0; shard > 0 && i < parameters; i++)
      batches->gradient[i] += part[i];
  }
  for (size_t i = 0; i < parameters; i++)
    batches->gradient[i] /= (double)batches->tally.episodes;
  return KBP_OK;
}

static kbp_status finish(kbp_batches *batches) {
  batches->played += batches->tally.episodes;
  batches->unpolled_steps += batches->tally.steps;
  if (batches->unpolled_steps < STEPS_A_POLL &&
      batches->played < batches->planned)
    return KBP_OK;
  batches->unpolled_steps = 0;
  return kbp_poll_proceed(batches->poll, (double)batches->played,
                          (double)batches->planned)
             ? KBP_OK
             : KBP_STOPPED;
}

kbp_status kbp_batches_start(kbp_batches *batches, size_t pilot) {
  kbp_estimator *estimator = batches->estimator;
  estimator->shards = batches->shards = count_shards(batches);
  estimator->state_only = batches->game->env->state_only;
  batches->workers = kbp_alloc_zero(batches->shards, sizeof(worker));
  batches->gradient =
      kbp_alloc(batches->shards * gradient_stride(batches), sizeof(double));
  if (!batches->workers || !batches->gradient)
    return KBP_NOMEM;
  kbp_tape *tape = &batches->workers->tape;
  kbp_status status = KBP_BEST(kbp_game_play)(batches->game, 0, pilot, tape);
  if (status == KBP_OK)
    status = kbp_estimator_update(estimator, tape);
  if (status == KBP_OK && batches->features)
    status = kbp_survey_add(batches->features, tape);
  if (status != KBP_OK)
    return status;
  batches->tally = kbp_tally_tape(tape, estimator->eta);
  return finish(batches);
}

kbp_status kbp_batches_next(kbp_batches *batches, size_t count) {
  job self = {batches, count, least(batches->shards, count), 1};
  if (self.shards > 1 && !batches->estimator->consult)
    self.threads = (size_t)kbp_game_threads(batches->game, self.shards,
                                            count * batches->tally.steps /
                                                batches->tally.episodes);
  kbp_platform_run((int)self.threads, work, &self);
  kbp_status status = merge_shards(batches, self.shards);
  if (status == KBP_OK && !batches->frozen)
    status = kbp_estimator_learn(batches->estimator, &batches->tally);
  return status == KBP_OK ? finish(batches) : status;
}

void kbp_batches_free(kbp_batches *batches) {
  for (size_t i = 0; batches->workers && i < batches->shards; i++)
    kbp_tape_free(&batches->workers[i].tape);
  free(batches->workers);
  free(batches->gradient);
}
