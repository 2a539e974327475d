/* Validation of many lambdas at once. Each fold trains on the first rows and
 * is scored on later ones, so the folds share one growing factor. */
#ifndef KBP_LEARN_TUNE_H
#define KBP_LEARN_TUNE_H

#include "learn/model.h"

enum { KBP_MAX_FOLDS = 100 };

/* Trains on the rows before `trained`; scores those from `first` to `end`. */
typedef struct {
  size_t trained, first, end;
} kbp_fold;

typedef struct {
  kbp_examples examples;
  kbp_fold folds[KBP_MAX_FOLDS]; /* by rising `trained` */
  size_t fold_count;
  const double *lambdas;
  size_t lambda_count;
  double *errors; /* the result, one per lambda */
} kbp_tuning;

/* Writes each lambda's weighted mean squared error, which is infinite where
 * its matrix is singular. Returns KBP_INVALID if a fold trains on no weight or
 * none scores any; otherwise as kbp_model_fit. */
kbp_status kbp_tune(kbp_model_settings settings, kbp_tuning tuning,
                    const kbp_poll *poll);

#endif
