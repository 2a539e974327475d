/* A sample of recent steps, from which ranges and scales are learned.
 *
 * A policy that improves visits other states, so the sample is taken afresh
 * each time that the number of episodes has doubled. */
#ifndef KBP_CVAR_SURVEY_H
#define KBP_CVAR_SURVEY_H

#include <stdbool.h>

#include "cvar/tape.h"

enum { KBP_SURVEY_ROWS = 2048 };

typedef struct {
  size_t first, columns; /* which of the tape's, counted from `step` */
  double *numbers;
  size_t rows, episodes;
  double surprise; /* the sum of its squares */
  size_t due;      /* episodes before this one are ignored */
} kbp_survey;

static inline double *kbp_survey_column(const kbp_survey *survey,
                                        size_t column) {
  return survey->numbers + column * KBP_SURVEY_ROWS;
}

/* Adds a sample of the tape's rows, if one is due. */
kbp_status kbp_survey_add(kbp_survey *survey, const kbp_tape *tape);

bool kbp_survey_is_full(const kbp_survey *survey);

/* Empties a survey that has been used after so many episodes. */
void kbp_survey_postpone(kbp_survey *survey, size_t episodes);

void kbp_survey_free(kbp_survey *survey);

#endif
