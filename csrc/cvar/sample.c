#include "cvar/sample.h"

#include <stdlib.h>

#include "base/memory.h"

enum { STEPS_A_ROUND = 1 << 21 };

typedef struct {
  kbp_tape tape;
  kbp_status status;
} worker;

/* The episodes from `first` to `end`, played between two polls. */
typedef struct {
  const kbp_game *game;
  double *costs;
  size_t first, end, threads;
  worker *workers;
} round_of_play;

static void work(void *context, int index) {
  const round_of_play *round = context;
  worker *self = &round->workers[index];
  size_t piece = round->game->env->piece;
  for (size_t first = round->first + (size_t)index * piece;
       first < round->end && self->status == KBP_OK;
       first += round->threads * piece) {
    size_t count = round->end - first < piece ? round->end - first : piece;
    self->status =
        KBP_BEST(kbp_game_play)(round->game, first, count, &self->tape);
    if (self->status == KBP_OK)
      memcpy(round->costs + first, self->tape.total, count * sizeof(double));
  }
}

/* The last piece played tells how many steps the next ones will take. */
static void plan_round(round_of_play *round, size_t count) {
  size_t piece = round->game->env->piece, steps = round->workers->tape.rows;
  size_t pieces = steps ? STEPS_A_ROUND / steps + 1 : 1;
  size_t left = (count - round->end - 1) / piece + 1;
  pieces = pieces < left ? pieces : left;
  round->first = round->end;
  round->end = pieces < left ? round->first + pieces * piece : count;
  round->threads =
      (size_t)kbp_game_threads(round->game, pieces, pieces * steps);
}

static kbp_status play_rounds(round_of_play *round, size_t count,
                              const kbp_poll *poll) {
  while (round->end < count) {
    plan_round(round, count);
    kbp_platform_run((int)round->threads, work, round);
    for (size_t i = 0; i < round->threads; i++)
      if (round->workers[i].status != KBP_OK)
        return round->workers[i].status;
    if (!kbp_poll_proceed(poll, (double)round->end, (double)count))
      return KBP_STOPPED;
  }
  return KBP_OK;
}

kbp_status kbp_sample_costs(const kbp_game *game, double *costs, size_t count,
                            const kbp_poll *poll) {
  round_of_play round = {.game = game};
  round.costs = costs;
  round.workers = kbp_alloc_zero((size_t)game->threads, sizeof(worker));
  if (!round.workers)
    return KBP_NOMEM;
  kbp_status status = play_rounds(&round, count, poll);
  for (int i = 0; i < game->threads; i++)
    kbp_tape_free(&round.workers[i].tape);
  free(round.workers);
  return status;
}
