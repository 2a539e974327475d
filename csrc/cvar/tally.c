#include "cvar/tally.h"

#include <math.h>

static double rounding(double cost) {
  return 1e-13 * fabs(cost);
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
    tally.worst = tally.worst > cost ? tally.worst : cost;
  }
  tally.in_tail = (double)in_tail;
  double edge = tally.worst - rounding(tally.worst);
  for (size_t i = 0; i < tape->episodes; i++)
    tally.ties += tape->total[i] >= edge;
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
  if (more->worst > tally->worst + rounding(more->worst)) {
    tally->worst = more->worst;
    tally->ties = more->ties;
  } else if (more->worst >= tally->worst - rounding(more->worst)) {
    tally->ties += more->ties;
  }
}
