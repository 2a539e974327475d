#include "cvar/train.h"

#include "cvar/optimizer.h"

/* The share of a run over which a soft start fades. */
#define SOFT_SHARE 0.3

static kbp_batches plan(const kbp_game *game, kbp_estimator *estimator,
                        kbp_schedule schedule) {
  return (kbp_batches){.game = game,
                       .estimator = estimator,
                       .size = schedule.batch,
                       .planned = schedule.episodes,
                       .poll = schedule.poll};
}

/* Plays a batch, cut short if it would pass episode `end`. */
static kbp_status play_toward(kbp_batches *batches, size_t end) {
  size_t left = end - batches->played;
  return kbp_batches_next(batches, left < batches->size ? left : batches->size);
}

typedef struct {
  kbp_batches batches;
  kbp_optimizer optimizer;
  kbp_survey features;
  double rate, cost_unit;
  bool soft_start;

  kbp_matrix history;
  size_t recorded, steps;
  kbp_tally stretch; /* since the last row */
  double eta_sum;    /* over its episodes */
} trainer;

static void record(trainer *self) {
  double *row = kbp_matrix_row(self->history, self->recorded++);
  double count = (double)self->stretch.episodes;
  self->steps += self->stretch.steps;
  row[KBP_HISTORY_EPISODES] = (double)self->batches.played;
  row[KBP_HISTORY_STEPS] = (double)self->steps;
  row[KBP_HISTORY_MEAN] = self->stretch.cost / count;
  row[KBP_HISTORY_VAR] = self->eta_sum / count;
  row[KBP_HISTORY_CVAR] =
      (self->eta_sum + self->stretch.excess / self->batches.estimator->q) /
      count;
  memcpy(row + KBP_HISTORY_THETA, self->optimizer.average,
         self->optimizer.policy->parameters * sizeof *row);
  self->stretch = (kbp_tally){0};
  self->eta_sum = 0;
}

/* Notes the last batch, which was tallied at `eta`. */
static void note_batch(trainer *self, double eta) {
  const kbp_batches *batches = &self->batches;
  kbp_tally_merge(&self->stretch, &batches->tally);
  self->eta_sum += eta * (double)batches->tally.episodes;
  if (batches->played * self->history.rows >=
      batches->planned * (self->recorded + 1))
    record(self);
}

static void rescale(trainer *self) {
  kbp_optimizer_rescale(&self->optimizer, &self->features);
  kbp_survey_postpone(&self->features, self->batches.played);
}

/* The cost unit is the first scale that is not zero; until then, neither is
 * there a gradient. */
static void descend(trainer *self) {
  kbp_estimator *estimator = self->batches.estimator;
  double *gradient = self->batches.gradient;
  if (self->cost_unit == 0)
    self->cost_unit = estimator->scale;
  for (size_t i = 0; i < self->optimizer.policy->parameters; i++)
    gradient[i] = self->cost_unit > 0 ? gradient[i] / self->cost_unit : 0;
  self->optimizer.rate = self->rate * kbp_estimator_trust(estimator);
  double done = (double)self->batches.played / (double)self->batches.planned;
  if (self->soft_start)
    estimator->leak = estimator->q * fmax(0, 1 - done / SOFT_SHARE);
  kbp_optimizer_step(&self->optimizer, gradient, 1 - done);
  if (kbp_survey_is_full(&self->features))
    rescale(self);
}

static kbp_status run(trainer *self, size_t pilot) {
  kbp_batches *batches = &self->batches;
  kbp_status status = kbp_optimizer_start(&self->optimizer);
  if (status == KBP_OK)
    status = kbp_batches_start(batches, pilot);
  if (status != KBP_OK)
    return status;
  rescale(self);
  note_batch(self, batches->estimator->eta);
  while (batches->played < batches->planned) {
    double eta = batches->estimator->eta;
    status = play_toward(batches, batches->planned);
    if (status != KBP_OK)
      return status;
    descend(self);
    note_batch(self, eta);
  }
  return KBP_OK;
}

kbp_status kbp_train(const kbp_game *game, kbp_estimator *estimator,
                     kbp_schedule schedule, kbp_training training) {
  kbp_policy *policy = game->policy;
  kbp_matrix history = training.history;
  trainer self = {
      .batches = plan(game, estimator, schedule),
      .optimizer = {.policy = policy,
                    .lower = training.lower,
                    .upper = training.upper},
      .features = {.first = policy->first_feature, .columns = policy->features},
      .rate = training.rate,
      .soft_start = training.soft_start,
      .history = history};
  self.batches.features = policy->ties ? NULL : &self.features;
  memset(history.data, 0, history.rows * history.cols * sizeof(double));
  kbp_status status = run(&self, schedule.pilot);
  if (status == KBP_OK)
    memcpy(policy->theta, self.optimizer.average,
           policy->parameters * sizeof(double));
  kbp_batches_free(&self.batches);
  kbp_optimizer_free(&self.optimizer);
  kbp_survey_free(&self.features);
  return status;
}

/* Welford's running mean and sum of squared deviations. */
static kbp_status measure(kbp_batches *batches, double *mean,
                          double *variance) {
  size_t parameters = batches->game->policy->parameters, count = 0;
  memset(mean, 0, parameters * sizeof *mean);
  memset(variance, 0, parameters * sizeof *variance);
  while (batches->played < batches->planned) {
    kbp_status status = kbp_batches_next(batches, batches->size);
    if (status != KBP_OK)
      return status;
    count++;
    for (size_t i = 0; i < parameters; i++) {
      double gap = batches->gradient[i] - mean[i];
      mean[i] += gap / (double)count;
      variance[i] += gap * (batches->gradient[i] - mean[i]);
    }
  }
  for (size_t i = 0; i < parameters; i++)
    variance[i] *= (double)batches->size / (double)(count - 1);
  return KBP_OK;
}

kbp_status kbp_probe(const kbp_game *game, kbp_estimator *estimator,
                     kbp_schedule schedule, size_t warmup, double *mean,
                     double *variance) {
  kbp_batches batches = plan(game, estimator, schedule);
  kbp_status status = kbp_batches_start(&batches, schedule.pilot);
  while (status == KBP_OK && batches.played < warmup)
    status = play_toward(&batches, warmup);
  batches.frozen = true;
  if (status == KBP_OK)
    status = measure(&batches, mean, variance);
  kbp_batches_free(&batches);
  return status;
}
