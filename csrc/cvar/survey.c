#include "cvar/survey.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

enum { EPISODES = 128, ROWS_AN_EPISODE = KBP_SURVEY_ROWS / EPISODES };

static void add_row(kbp_survey *survey, const kbp_tape *tape, size_t row) {
  for (size_t i = 0; i < survey->columns; i++)
    kbp_survey_column(survey, i)[survey->rows] =
        tape->step[(survey->first + i) * tape->stride + row];
  survey->surprise += tape->surprise[row] * tape->surprise[row];
  survey->rows++;
}

/* Multiples of the golden ratio fall in step with no period in the tape. */
static size_t scatter(size_t index, size_t rows) {
  double turns = (double)index * 0.6180339887498949;
  return (size_t)((turns - floor(turns)) * (double)rows);
}

kbp_status kbp_survey_add(kbp_survey *survey, const kbp_tape *tape) {
  if (tape->first_episode < survey->due)
    return KBP_OK;
  if (!survey->numbers)
    survey->numbers =
        kbp_alloc(survey->columns * KBP_SURVEY_ROWS, sizeof(double));
  if (!survey->numbers)
    return KBP_NOMEM;
  size_t wanted = ROWS_AN_EPISODE * tape->episodes;
  if (wanted > KBP_SURVEY_ROWS - survey->rows)
    wanted = KBP_SURVEY_ROWS - survey->rows;
  for (size_t i = 0; i < wanted && i < tape->rows; i++)
    add_row(survey, tape,
            tape->rows <= wanted ? i : scatter(survey->rows, tape->rows));
  survey->episodes += tape->episodes;
  return KBP_OK;
}

bool kbp_survey_is_full(const kbp_survey *survey) {
  return survey->episodes >= EPISODES;
}

void kbp_survey_postpone(kbp_survey *survey, size_t episodes) {
  survey->rows = survey->episodes = 0;
  survey->surprise = 0;
  survey->due = 2 * episodes;
}

void kbp_survey_free(kbp_survey *survey) {
  free(survey->numbers);
  survey->numbers = NULL;
  kbp_survey_postpone(survey, 0);
}
