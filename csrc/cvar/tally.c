#include "cvar/tally.h"

#include <math.h>

static void note_worst(kbp_tally *tally, double cost, size_t ties) {
  double rounding = 1e-13 * fabs(cost);
  if (cost < tally->worst - rounding)
    return;
  if (cost > tally->worst + rounding) {
    tally->worst = cost;
    tally->ties = 0;
  }
  tally->ties += ties;
}

kbp_tally kbp_tally_tape(const kbp_tape *tape, double eta) {
  kbp_tally tally = {
      .episodes = tape->episodes, .steps = tape->rows, .worst = -INFINITY};
  size_t in_tail = 0;
  for (size_t i = 0; i < tape->episodes; i++) {
    double cost = tape->total[i], distance = fabs(cost - eta);
    tally.cost += cost;
    in_tail += cost >= eta;
    tally.excess += 0.5 * (distance + (cost - eta));
    tally.distance += distance;
    note_worst(&tally, cost, 1);
  }
  tally.in_tail = (double)in_tail;
  return tally;
}

void kbp_tally_merge(kbp_tally *tally, const kbp_tally *more) {
  if (tally->episodes == 0)
    tally->worst = -INFINITY;
  tally->episodes += more->episodes;
  tally->steps += more->steps;
  tally->cost += more->cost;
  tally->in_tail += more->in_tail;
  tally->excess += more->excess;
  tally->distance += more->distance;
  note_worst(tally, more->worst, more->ties);
}
