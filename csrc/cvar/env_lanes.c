/* The two synthetic environments. */
#include "cvar/env.h"

#include "cvar/elementary.h"
#include "cvar/noise.h"

static kbp_status start_at_zero(const kbp_env *env, const kbp_turn *turn) {
  const kbp_tape *tape = turn->tape;
  for (size_t input = 0; input < env->inputs; input++)
    memset(tape->state + input * tape->stride + turn->row, 0,
           turn->count * sizeof(double));
  return KBP_OK;
}

static kbp_status step_blackjack(const kbp_env *env, const kbp_turn *turn) {
  const double largest_card = 4, limit = 21, penalty = 30, last_step = 63;
  const kbp_tape tape = *turn->tape;
  size_t count = turn->count, end = turn->row + count;
  KBP_LEVEL(kbp_noise_uniform)(turn->noise, tape.cost + turn->row, count);
  for (size_t i = turn->row; i < end; i += KBP_LANES) {
    kbp_lanes hit = kbp_lanes_load(tape.action + i);
    kbp_lanes card = largest_card * kbp_lanes_load(tape.cost + i) * hit;
    kbp_lanes sum = kbp_lanes_load(tape.state + i);
    kbp_mask bust = sum + card > limit;
    kbp_mask late = kbp_lanes_load(tape.step + i) >= last_step;
    kbp_lanes cost = kbp_lanes_where(bust, penalty) - card;
    kbp_lanes risk = kbp_lanes_clamp(1 + (sum - limit) / largest_card, 0, 1);
    kbp_lanes expected = hit * (penalty * risk - largest_card / 2);
    kbp_lanes_store(tape.cost + i, cost);
    kbp_lanes_store(tape.surprise + i, cost - expected);
    kbp_lanes_store(tape.done + i, kbp_lanes_where(bust | late | (hit < 1), 1));
    kbp_lanes_store(tape.state + i + count, sum + card);
  }
  (void)env;
  return KBP_OK;
}

kbp_env KBP_LEVEL(kbp_env_blackjack)(void) {
  return (kbp_env){.reset = start_at_zero,
                   .step = step_blackjack,
                   .inputs = 1,
                   .actions = 2,
                   .piece = 256,
                   .state_only = true};
}

static kbp_status step_spread(const kbp_env *env, const kbp_turn *turn) {
  const double persistence = 0.8, fee = 0.1, last_step = 49;
  const kbp_tape tape = *turn->tape;
  double *spreads = tape.state, *held = tape.state + tape.stride;
  size_t count = turn->count, end = turn->row + count;
  KBP_LEVEL(kbp_noise_normal)(turn->noise, tape.cost + turn->row, count);
  for (size_t i = turn->row; i < end; i += KBP_LANES) {
    kbp_lanes position = kbp_lanes_load(tape.action + i) - 1;
    kbp_lanes news = kbp_lanes_load(tape.cost + i);
    kbp_lanes spread = kbp_lanes_load(spreads + i);
    kbp_lanes next = persistence * spread + news;
    kbp_lanes done =
        kbp_lanes_where(kbp_lanes_load(tape.step + i) >= last_step, 1);
    kbp_lanes traded = kbp_lanes_abs(position - kbp_lanes_load(held + i)) +
                       done * kbp_lanes_abs(position);
    kbp_lanes_store(tape.cost + i, fee * traded - position * (next - spread));
    kbp_lanes_store(tape.surprise + i, -position * news);
    kbp_lanes_store(tape.done + i, done);
    kbp_lanes_store(spreads + i + count, next);
    kbp_lanes_store(held + i + count, position);
  }
  (void)env;
  return KBP_OK;
}

kbp_env KBP_LEVEL(kbp_env_spread)(void) {
  return (kbp_env){.reset = start_at_zero,
                   .step = step_spread,
                   .inputs = 2,
                   .actions = 3,
                   .piece = 32};
}
