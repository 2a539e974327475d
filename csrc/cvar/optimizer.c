#include "cvar/optimizer.h"

#include <stdlib.h>

#include "base/memory.h"

#define EPSILON 1e-8
/* After k steps the rate is divided by the root of 1 + k / RATE_STEPS. */
#define RATE_STEPS 50.0
/* Step k counts in the average as k to this power. */
#define AVERAGE_POWER 3.0

kbp_status kbp_optimizer_start(kbp_optimizer *optimizer) {
  const kbp_policy *policy = optimizer->policy;
  size_t count = policy->parameters;
  size_t size = policy->ties ? 0 : policy->features + 1;
  double *block = kbp_alloc_zero(3 * count + size * size, sizeof *block);
  if (!block)
    return KBP_NOMEM;
  optimizer->average = memcpy(block, policy->theta, count * sizeof *block);
  optimizer->square = block + count;
  optimizer->travel = block + 2 * count;
  optimizer->basis = size ? block + 3 * count : NULL;
  return KBP_OK;
}

static double dot(const double *x, const double *y, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i++)
    sum += x[i] * y[i];
  return sum;
}

static void add_multiple(double *to, double factor, const double *x,
                         size_t count) {
  for (size_t i = 0; i < count; i++)
    to[i] += factor * x[i];
}

static double largest_size(const double *x, size_t count) {
  double most = 0;
  for (size_t i = 0; i < count; i++)
    most = fabs(x[i]) > most ? fabs(x[i]) : most;
  return most;
}

static void centre(double *x, size_t count, double *intercept) {
  double mean = 0;
  for (size_t i = 0; i < count; i++)
    mean += x[i] / (double)count;
  for (size_t i = 0; i < count; i++)
    x[i] -= mean;
  *intercept = -mean;
}

static double deviation(const double *centred, size_t count) {
  return sqrt(dot(centred, centred, count) / (double)count);
}

/* What is left of a feature has unit deviation, unless that would make a rare
 * value huge, or more than double the `whole` feature: what two features share
 * under one policy they need not under the next. Where nothing is left, the
 * feature's own size is the unit. */
static void scale(double *x, size_t count, double size, double whole,
                  double *row, size_t length) {
  const double residue = 1e-11, reach = 3;
  double most = largest_size(x, count), unit = size > 0 ? size : 1;
  bool is_new = most > residue * size;
  if (is_new)
    unit = fmax(fmax(deviation(x, count), most / reach), whole / 2);
  for (size_t i = 0; i < count; i++)
    x[i] = is_new ? x[i] / unit : 0;
  for (size_t i = 0; i < length; i++)
    row[i] /= unit;
}

/* Modified Gram-Schmidt, against no more features than the rows can tell. */
void kbp_optimizer_rescale(kbp_optimizer *optimizer, const kbp_survey *survey) {
  size_t size = survey->columns + 1, rows = survey->rows;
  if (!optimizer->basis)
    return;
  memset(optimizer->basis, 0, size * size * sizeof(double));
  optimizer->basis[0] = 1;
  for (size_t j = 1; j < size; j++) {
    double *x = kbp_survey_column(survey, j - 1);
    double *row = optimizer->basis + j * size, largest = largest_size(x, rows);
    row[j] = 1;
    centre(x, rows, row);
    double whole = deviation(x, rows);
    for (size_t i = 1; i < j && i <= rows / 4; i++) {
      const double *earlier = kbp_survey_column(survey, i - 1);
      double norm = dot(earlier, earlier, rows);
      double overlap = norm > 0 ? dot(x, earlier, rows) / norm : 0;
      add_multiple(x, -overlap, earlier, rows);
      add_multiple(row, -overlap, optimizer->basis + i * size, i + 1);
    }
    scale(x, rows, largest, whole, row, j + 1);
  }
}

/* A Gaussian's mean moves in the geometric mean of its deviation and a quarter
 * of its range: finely once the deviation is small, yet fast enough to arrive.
 */
static double output_unit(const kbp_policy *policy, size_t output) {
  if (policy->kind != KBP_GAUSSIAN)
    return 1;
  double deviation = exp(kbp_policy_log_deviations(policy)[output]);
  return sqrt(deviation * (policy->high[output] - policy->low[output]) / 4);
}

/* The basis is triangular, so both changes of coordinates work in place. */
static void to_unit_features(const kbp_optimizer *optimizer, double *gradient) {
  const kbp_policy *policy = optimizer->policy;
  size_t size = policy->features + 1;
  for (size_t a = 0; a < policy->shape.outputs; a++, gradient += size)
    for (size_t j = size; j-- > 0;)
      gradient[j] = dot(optimizer->basis + j * size, gradient, j + 1);
}

static void to_features(const kbp_optimizer *optimizer, double *move) {
  const kbp_policy *policy = optimizer->policy;
  size_t size = policy->features + 1;
  for (size_t a = 0; a < policy->shape.outputs; a++, move += size) {
    double unit = output_unit(policy, a);
    for (size_t j = 0; j < size; j++) {
      double length = unit * move[j];
      move[j] = 0;
      add_multiple(move, length, optimizer->basis + j * size, j + 1);
    }
  }
}

/* Replaces the gradient by a move. The memory of its square grows with the run:
 * a short one would cut a rare, large gradient down to size, and forget it. */
static void normalise(kbp_optimizer *optimizer, double *gradient) {
  double steps = (double)optimizer->steps;
  double rate = optimizer->rate / sqrt(1 + steps / RATE_STEPS);
  double memory = fmin(steps + 1, 100 + steps / 10);
  for (size_t i = 0; i < optimizer->policy->parameters; i++) {
    double *square = &optimizer->square[i];
    *square += (gradient[i] * gradient[i] - *square) / memory;
    gradient[i] *= -rate / (sqrt(*square) + EPSILON);
  }
}

static double clamp(double x, double low, double high) {
  return x < low ? low : x > high ? high : x;
}

/* A policy that is sure of itself stops trying other actions, and cannot be
 * turned back by a disaster that it has not met yet. So each weight stays
 * within 1 of its start at first, within 4 at half time, and is free at last.
 */
static void keep_on_leash(kbp_optimizer *optimizer, double *move, double left) {
  double leash = 1 / (left * left + EPSILON);
  for (size_t i = 0; i < kbp_policy_count_weights(optimizer->policy); i++) {
    double *travel = &optimizer->travel[i];
    move[i] = clamp(move[i], -leash - *travel, leash - *travel);
    *travel += move[i];
  }
}

void kbp_optimizer_step(kbp_optimizer *optimizer, double *gradient,
                        double left) {
  kbp_policy *policy = optimizer->policy;
  if (optimizer->basis)
    to_unit_features(optimizer, gradient);
  normalise(optimizer, gradient);
  if (optimizer->basis) {
    keep_on_leash(optimizer, gradient, left);
    to_features(optimizer, gradient);
  }
  double share =
      (AVERAGE_POWER + 1) / (AVERAGE_POWER + (double)++optimizer->steps);
  for (size_t i = 0; i < policy->parameters; i++) {
    policy->theta[i] = clamp(policy->theta[i] + gradient[i],
                             optimizer->lower[i], optimizer->upper[i]);
    optimizer->average[i] += share * (policy->theta[i] - optimizer->average[i]);
  }
  KBP_BEST(kbp_policy_refresh)(policy);
}

void kbp_optimizer_free(kbp_optimizer *optimizer) {
  free(optimizer->average);
  optimizer->average = NULL;
}
