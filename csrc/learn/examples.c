#include "learn/examples.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "learn/vector.h"

kbp_examples kbp_examples_slice(kbp_examples examples, size_t first,
                                size_t end) {
  return (kbp_examples){kbp_row_range(examples.x, first, end),
                        kbp_row_range(examples.y, first, end),
                        examples.weights ? examples.weights + first : NULL};
}

kbp_examples kbp_examples_part(kbp_examples examples, size_t index,
                               size_t size) {
  size_t rows = examples.x.rows;
  return kbp_examples_slice(examples, kbp_least(index * size, rows),
                            kbp_least((index + 1) * size, rows));
}

static bool has_weight(kbp_examples examples, size_t row) {
  return kbp_examples_weight(examples, row) >= KBP_MIN_WEIGHT;
}

size_t kbp_examples_weighty(kbp_examples examples, size_t end) {
  if (!examples.weights)
    return end;
  size_t count = 0;
  for (size_t row = 0; row < end; row++)
    count += has_weight(examples, row);
  return count;
}

static bool reserve(double **data, size_t *capacity, size_t rows, size_t cols) {
  double *moved = kbp_grow(*data, capacity, rows, cols * sizeof(double));
  if (moved)
    *data = moved;
  return moved != NULL;
}

static void push_row(kbp_matrix *to, kbp_matrix from, size_t row) {
  to->cols = from.cols;
  memcpy(kbp_matrix_row(*to, to->rows++), kbp_matrix_row(from, row),
         from.cols * sizeof(double));
}

kbp_status kbp_example_store_add(kbp_example_store *store, kbp_examples more) {
  kbp_examples *view = &store->view;
  size_t rows = view->x.rows + more.x.rows;
  if (!reserve(&view->x.data, &store->x_capacity, rows, more.x.cols) ||
      !reserve(&view->y.data, &store->y_capacity, rows, more.y.cols) ||
      !reserve(&view->weights, &store->weight_capacity, rows, 1))
    return KBP_NOMEM;
  for (size_t row = 0; row < more.x.rows; row++) {
    if (!has_weight(more, row))
      continue;
    view->weights[view->x.rows] = kbp_examples_weight(more, row);
    push_row(&view->x, more.x, row);
    push_row(&view->y, more.y, row);
  }
  return KBP_OK;
}

void kbp_example_store_cut(kbp_example_store *store, size_t rows) {
  store->view.x.rows = store->view.y.rows = rows;
}

void kbp_example_store_free(kbp_example_store *store) {
  free(store->view.x.data);
  free(store->view.y.data);
  free(store->view.weights);
  *store = (kbp_example_store){0};
}

kbp_status kbp_examples_prune(kbp_examples *examples,
                              kbp_example_store *store) {
  size_t rows = examples->x.rows;
  if (kbp_examples_weighty(*examples, rows) == rows)
    return KBP_OK;
  kbp_status status = kbp_example_store_add(store, *examples);
  *examples = store->view;
  return status;
}
