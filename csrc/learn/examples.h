/* Training rows. */
#ifndef KBP_LEARN_EXAMPLES_H
#define KBP_LEARN_EXAMPLES_H

#include "base/matrix.h"
#include "base/status.h"

/* Inputs, targets and weights are at most this large, and kernel values at
 * most its square, so that no sum of squares overflows. */
#define KBP_MAX_MAGNITUDE 1e50

/* A lighter row counts for nothing: lambda over its weight could overflow. */
#define KBP_MIN_WEIGHT 1e-200

/* A view: a row of `y`, and a weight, for each row of `x`. */
typedef struct {
  kbp_matrix x, y;
  double *weights; /* NULL where all are 1 */
} kbp_examples;

static inline double kbp_examples_weight(kbp_examples examples, size_t row) {
  return examples.weights ? examples.weights[row] : 1;
}

kbp_examples kbp_examples_slice(kbp_examples examples, size_t first,
                                size_t end);

/* The `index`th part of `size` rows, which may be short or empty. */
kbp_examples kbp_examples_part(kbp_examples examples, size_t index,
                               size_t size);

/* How many of the rows before `end` have weight. */
size_t kbp_examples_weighty(kbp_examples examples, size_t end);

/* Examples that own their arrays. Start with zeros. */
typedef struct {
  kbp_examples view;
  size_t x_capacity, y_capacity, weight_capacity;
} kbp_example_store;

/* Copies in the rows that have weight; on failure, none. */
kbp_status kbp_example_store_add(kbp_example_store *store, kbp_examples more);

/* Forgets all but the first `rows`. */
void kbp_example_store_cut(kbp_example_store *store, size_t rows);

void kbp_example_store_free(kbp_example_store *store);

/* Leaves the rows without weight out of `*examples`. If there are any, it
 * then views the empty `store`, which the caller frees. */
kbp_status kbp_examples_prune(kbp_examples *examples, kbp_example_store *store);

#endif
