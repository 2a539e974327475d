#include "cvar/play.h"

#include "cvar/noise.h"

/* Starts the next rows from the turn's, and says whether any episode ended. */
static bool carry_over(const kbp_turn *turn) {
  const kbp_tape tape = *turn->tape;
  size_t count = turn->count, end = turn->row + count;
  kbp_lanes step = kbp_lanes_fill(tape.step[turn->row] + 1);
  unsigned ended = 0, latest = 0;
  for (size_t i = turn->row; i < end; i += KBP_LANES) {
    kbp_lanes cost = kbp_lanes_load(tape.cost + i);
    kbp_lanes_store(tape.paid + i + count,
                    kbp_lanes_load(tape.paid + i) + cost);
    kbp_lanes_store(tape.episode + i + count, kbp_lanes_load(tape.episode + i));
    kbp_lanes_store(tape.step + i + count, step);
    ended |= latest;
    latest = kbp_mask_bits(kbp_lanes_load(tape.done + i) != 0);
  }
  unsigned in_use = (2U << (count - 1) % KBP_LANES) - 1;
  return ended || latest & in_use;
}

/* Records the totals of the episodes that ended, and fills their next rows
 * from the end of the list. Returns how many are left. */
static size_t retire(const kbp_turn *turn) {
  enum { BLOCK = 64 };
  const kbp_tape tape = *turn->tape;
  size_t next = turn->row + turn->count, left = turn->count;
  for (size_t block = (left - 1) / BLOCK + 1; block-- > 0;) {
    size_t first = block * BLOCK, size = turn->count - first;
    size = size < BLOCK ? size : BLOCK;
    uint64_t ended = 0;
    for (size_t i = 0; i < size; i += KBP_LANES) {
      kbp_lanes done = kbp_lanes_load(tape.done + turn->row + first + i);
      ended |= (uint64_t)kbp_mask_bits(done != 0) << i;
    }
    for (ended &= UINT64_MAX >> (BLOCK - size) % BLOCK; ended;) {
      unsigned highest = 63 - (unsigned)__builtin_clzll(ended);
      size_t gap = next + first + highest, last = next + --left;
      ended ^= UINT64_C(1) << highest;
      tape.total[(ptrdiff_t)tape.episode[gap]] = tape.paid[gap];
      tape.episode[gap] = tape.episode[last];
      tape.paid[gap] = tape.paid[last];
      for (double *input = tape.state; input < tape.derived;
           input += tape.stride)
        input[gap] = input[last];
    }
  }
  return left;
}

static kbp_status begin(const kbp_env *env, const kbp_turn *turn,
                        size_t episode) {
  kbp_tape *tape = turn->tape;
  kbp_status status = kbp_tape_reserve(tape, turn->row + turn->count);
  if (status != KBP_OK)
    return status;
  kbp_lanes number =
      kbp_lanes_load((const double[]){0, 1, 2, 3}) + (int)episode;
  for (size_t i = turn->row; i < turn->row + turn->count; i += KBP_LANES) {
    kbp_lanes_store(tape->episode + i, number);
    kbp_lanes_store(tape->step + i, (kbp_lanes){0});
    kbp_lanes_store(tape->paid + i, (kbp_lanes){0});
    number += (double)KBP_LANES;
  }
  return env->reset(env, turn);
}

static kbp_status take_turn(const kbp_game *game, kbp_turn *turn) {
  size_t next = turn->row + turn->count;
  kbp_status status = kbp_tape_reserve(turn->tape, next + turn->count);
  if (status == KBP_OK)
    status = KBP_LEVEL(kbp_policy_act)(game->policy, turn);
  if (status == KBP_OK)
    status = game->env->step(game->env, turn);
  if (status != KBP_OK)
    return status;
  if (carry_over(turn))
    turn->count = retire(turn);
  turn->tape->rows = turn->row = next;
  return KBP_OK;
}

kbp_status KBP_LEVEL(kbp_game_play)(const kbp_game *game, size_t first,
                                    size_t count, kbp_tape *tape) {
  size_t together = game->env->serial ? 1 : count;
  kbp_noise noise;
  KBP_LEVEL(kbp_noise_start)(&noise, game->seed, first);
  tape->shape = game->policy->shape;
  kbp_status status = kbp_tape_restart(tape, first, count);
  for (size_t i = 0; i < count && status == KBP_OK; i += together) {
    kbp_turn turn = {tape, tape->rows, together, &noise};
    status = begin(game->env, &turn, i);
    while (turn.count > 0 && status == KBP_OK)
      status = take_turn(game, &turn);
  }
  return status;
}
