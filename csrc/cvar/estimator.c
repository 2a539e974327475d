/* What an estimator learns: eta, the cost scale and the critic. */
#include "cvar/estimator.h"

#include "cvar/risk.h"

/* These count episodes in the tail; divide by q for episodes. */
#define CRITIC_MEMORY 320.0
#define PREDICTOR_MEMORY 80.0 /* short, as a stale one biases the gradient */
#define SCALE_MEMORY 12.0
#define VERDICT_SAMPLE 50.0

static bool learns_critic(const kbp_estimator *estimator) {
  return !estimator->consult && (kbp_estimator_predicts(estimator) ||
                                 kbp_estimator_controls(estimator));
}

/* The weight left to the past after so many more episodes. */
static double keep(const kbp_estimator *estimator, size_t episodes,
                   double memory) {
  return memory / (memory + estimator->q * (double)episodes);
}

/* Starts the critic afresh unless its layout still suits the survey. */
static kbp_status plan_critic(kbp_estimator *estimator) {
  kbp_critic *critic = &estimator->critic;
  kbp_survey *survey = &estimator->survey;
  bool hedges = kbp_estimator_controls(estimator) && survey->surprise > 0;
  kbp_layout fresh;
  kbp_status status =
      kbp_layout_plan(&fresh, survey, estimator->eta, estimator->state_only);
  bool suits = status != KBP_OK || (kbp_layout_suits(&critic->layout, &fresh,
                                                     survey, estimator->eta) &&
                                    (critic->surprise_size > 0 || !hedges));
  if (hedges)
    critic->surprise_size = survey->surprise / (double)survey->rows;
  kbp_survey_postpone(survey, estimator->seen);
  kbp_layout_free(suits ? &fresh : &critic->layout);
  if (suits)
    return status;
  critic->layout = fresh;
  estimator->pending = (kbp_tally){0};
  return kbp_critic_clear(critic);
}

static kbp_status start_critic(kbp_estimator *estimator, const kbp_tape *tape) {
  estimator->critic = (kbp_critic){
      .effects = kbp_estimator_controls(estimator) ? tape->shape.outputs : 0,
      .shards = estimator->shards};
  kbp_survey_free(&estimator->survey);
  estimator->survey.columns = KBP_STATE_INPUT + tape->shape.inputs;
  kbp_status status = kbp_survey_add(&estimator->survey, tape);
  return status == KBP_OK ? plan_critic(estimator) : status;
}

static void refit_critic(kbp_estimator *estimator) {
  double memory =
      kbp_estimator_predicts(estimator) ? PREDICTOR_MEMORY : CRITIC_MEMORY;
  KBP_BEST(kbp_critic_refit)
  (&estimator->critic, keep(estimator, estimator->pending.episodes, memory));
  estimator->pending = (kbp_tally){0};
}

kbp_status kbp_estimator_survey(kbp_estimator *estimator,
                                const kbp_tape *tape) {
  return estimator->critic.values ? kbp_survey_add(&estimator->survey, tape)
                                  : KBP_OK;
}

/* A step of stochastic gradient descent on q eta + E[Z]. It is in units of the
 * costs' distance from eta, so it is long when eta is far from them. Each
 * episode adds to it, up to a length that cannot overshoot. */
static void move_eta(kbp_estimator *estimator, const kbp_tally *batch) {
  const double gain_an_episode = 0.0125, most_gain = 0.1 / estimator->q;
  double count = (double)batch->episodes, gain = gain_an_episode * count;
  double past =
      estimator->seen ? keep(estimator, batch->episodes, SCALE_MEMORY) : 0;
  estimator->scale =
      past * estimator->scale + (1 - past) * batch->distance / count;
  estimator->eta += estimator->eta_rate * estimator->scale *
                    (gain < most_gain ? gain : most_gain) *
                    (batch->in_tail / count - estimator->q);
}

/* Until the first sample is complete, the verdict rests on what there is. */
static void judge_tail(kbp_estimator *estimator, const kbp_tally *batch) {
  kbp_tally *recent = &estimator->recent;
  kbp_tally_merge(recent, batch);
  double tail = estimator->q * (double)recent->episodes;
  if (tail >= VERDICT_SAMPLE || recent->episodes == estimator->seen)
    estimator->flat = estimator->kind != KBP_MEAN && recent->ties > 1 &&
                      (double)recent->ties >= tail;
  if (tail >= VERDICT_SAMPLE)
    *recent = (kbp_tally){0};
}

kbp_status kbp_estimator_learn(kbp_estimator *estimator,
                               const kbp_tally *batch) {
  move_eta(estimator, batch);
  estimator->seen += batch->episodes;
  judge_tail(estimator, batch);
  if (!estimator->critic.values)
    return KBP_OK;
  kbp_tally_merge(&estimator->pending, batch);
  const kbp_layout *layout = &estimator->critic.layout;
  if (estimator->pending.steps * layout->grid_count >= layout->nodes / 2)
    refit_critic(estimator);
  return kbp_survey_is_full(&estimator->survey) ? plan_critic(estimator)
                                                : KBP_OK;
}

kbp_status kbp_estimator_update(kbp_estimator *estimator, kbp_tape *tape) {
  kbp_status status = KBP_OK;
  tape->first_episode = estimator->seen;
  if (isnan(estimator->eta))
    estimator->eta = kbp_value_at_risk(tape->total, tape->episodes,
                                       estimator->q, tape->carry);
  if (learns_critic(estimator) && !estimator->critic.values)
    status = start_critic(estimator, tape);
  if (status == KBP_OK && estimator->critic.values)
    status = KBP_BEST(kbp_estimator_weigh)(estimator, tape, 0);
  if (status == KBP_OK)
    status = kbp_estimator_survey(estimator, tape);
  kbp_tally tally = kbp_tally_tape(tape, estimator->eta);
  if (status == KBP_OK)
    status = kbp_estimator_learn(estimator, &tally);
  if (status == KBP_OK && estimator->pending.episodes > 0)
    refit_critic(estimator);
  return status;
}

double kbp_estimator_trust(const kbp_estimator *estimator) {
  double nodes = (double)estimator->critic.layout.nodes;
  double tail = estimator->q * (double)estimator->seen;
  return kbp_estimator_predicts(estimator) && tail < nodes ? tail / nodes : 1;
}

void kbp_estimator_free(kbp_estimator *estimator) {
  kbp_survey_free(&estimator->survey);
  kbp_critic_free(&estimator->critic);
}
