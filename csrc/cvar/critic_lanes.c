/* A narrow critic, of one channel, is read with a row in each lane; a wide one
 * with a channel in each.
 *
 * A narrow critic takes the two nodes along its first axis together. It keeps
 * their four sums at the lower one: both products, and then both squares. A
 * wide critic keeps a vector of products and then one of squares, for each
 * vector of its values. */
#include "cvar/critic.h"

#include "cvar/elementary.h"

/* The evidence that a node starts with, in steps. */
#define PRIOR 5.0

typedef int32_t indices __attribute__((vector_size(4 * KBP_LANES)));

KBP_INLINE kbp_lanes to_lanes(indices x) {
#ifdef KBP_LEVEL_AVX2
  return _mm256_cvtepi32_pd((__m128i)x); /* gcc would convert it in halves */
#else
  return __builtin_convertvector(x, kbp_lanes);
#endif
}

/* Moves each row's cell along an axis whose nodes are `apart`. On a smooth
 * axis, also writes how far `above` its cell's first node each row lies. */
KBP_INLINE void follow_axis(kbp_block *block, const kbp_axis *axis,
                            int32_t apart, bool is_first, double *above) {
  const double *step = block->tape->step + block->row;
  const double *input = step + axis->input * block->tape->stride;
  double drift = axis->drift, density = axis->density;
  double low = axis->low + (axis->input == KBP_COST_INPUT ? block->eta : 0);
  double top = (double)(int)axis->nodes - (above ? 1 + 0x1p-40 : 1);
  bool drifts = axis->input == KBP_COST_INPUT;
  low -= above ? 0 : 0.5;
  for (size_t i = 0, count = block->count; i < count; i += KBP_LANES) {
    kbp_lanes x = kbp_lanes_load(input + i) - low;
    if (drifts)
      x -= drift * kbp_lanes_load(step + i);
    x = kbp_lanes_clamp(x * density, 0, top);
    indices node = __builtin_convertvector(x, indices), sum;
    if (above)
      kbp_lanes_store(above + i, x - to_lanes(node));
    memcpy(&sum, block->node + i, sizeof sum);
    sum = is_first ? node : sum + apart * node;
    memcpy(block->node + i, &sum, sizeof sum);
  }
}

/* Shares each row among the corners along the smooth axes from `first` on. */
KBP_INLINE void share_corners(kbp_block *block, size_t first, size_t smooth) {
  for (size_t i = 0, count = block->count; i < count; i += KBP_LANES) {
    kbp_lanes share[KBP_MAX_CORNERS];
    size_t corners = 1;
    share[0] = kbp_lanes_fill(1);
    KBP_UNROLL
    for (size_t a = first; a < smooth; a++, corners *= 2) {
      kbp_lanes above = kbp_lanes_load(block->above[a] + i);
      KBP_UNROLL
      for (size_t k = 0; k < corners; k++) {
        share[k + corners] = share[k] * above;
        share[k] -= share[k + corners];
      }
    }
    KBP_UNROLL
    for (size_t k = 0; k < corners; k++)
      kbp_lanes_store(block->share[k] + i, share[k]);
  }
}

/* Finds each row's cell, and the corners along the smooth axes from `first`. */
static void find_cells(kbp_block *block, const kbp_grid *grid, size_t first) {
  size_t apart = 1, corners = 1;
  block->corner[0] = grid->first_node;
  if (grid->smooth == 0) {
    memset(block->node, 0, sizeof block->node);
    memset(block->above[0], 0, sizeof block->above[0]);
  }
  for (size_t a = 0; a < grid->count; apart *= grid->axes[a++].nodes) {
    const kbp_axis *axis = &grid->axes[a];
    if (a >= grid->smooth)
      follow_axis(block, axis, (int32_t)apart, false, NULL);
    else if (a == 0)
      follow_axis(block, axis, 1, true, block->above[0]);
    else
      follow_axis(block, axis, (int32_t)apart, false, block->above[a]);
    if (a >= first && a < grid->smooth) {
      for (size_t k = 0; k < corners; k++)
        block->corner[k + corners] = block->corner[k] + apart;
      corners *= 2;
    }
  }
}

/* Interpolates between the two values at each lane's node. */
KBP_INLINE kbp_lanes between(const double *values, const int32_t *node,
                             kbp_lanes above) {
  const double *places[KBP_LANES];
  KBP_UNROLL
  for (size_t lane = 0; lane < KBP_LANES; lane++)
    places[lane] = values + node[lane];
  kbp_pair ends = kbp_pair_load(places);
  return ends.first + above * (ends.second - ends.first);
}

KBP_INLINE void read_narrow(const kbp_block *block, size_t corners,
                            const double *values) {
  double *to = block->tape->value + block->row;
  const double *corner[KBP_MAX_CORNERS];
  KBP_UNROLL
  for (size_t k = 0; k < corners; k++)
    corner[k] = values + block->corner[k];
  for (size_t i = 0, count = block->count; i < count; i += KBP_LANES) {
    kbp_lanes sum = kbp_lanes_load(to + i);
    kbp_lanes above = kbp_lanes_load(block->above[0] + i);
    KBP_UNROLL
    for (size_t k = 0; k < corners; k++) {
      kbp_lanes value = between(corner[k], block->node + i, above);
      sum += corners > 1 ? value * kbp_lanes_load(block->share[k] + i) : value;
    }
    kbp_lanes_store(to + i, sum);
  }
}

KBP_INLINE void add_to(double *sum, kbp_lanes x) {
  kbp_lanes_store(sum, kbp_lanes_load(sum) + x);
}

/* Turns four vectors, with a row in each lane, into four numbers a row. */
KBP_INLINE void transpose(kbp_lanes x[4]) {
#ifdef KBP_LEVEL_AVX2
  kbp_lanes even = _mm256_unpacklo_pd(x[0], x[1]);
  kbp_lanes odd = _mm256_unpackhi_pd(x[0], x[1]);
  kbp_lanes even_end = _mm256_unpacklo_pd(x[2], x[3]);
  kbp_lanes odd_end = _mm256_unpackhi_pd(x[2], x[3]);
  x[0] = _mm256_insertf128_pd(even, _mm256_castpd256_pd128(even_end), 1);
  x[1] = _mm256_insertf128_pd(odd, _mm256_castpd256_pd128(odd_end), 1);
  x[2] = _mm256_permute2f128_pd(even, even_end, 0x31);
  x[3] = _mm256_permute2f128_pd(odd, odd_end, 0x31);
#else
  kbp_lanes rows[] = {{x[0][0], x[1][0]},
                      {x[2][0], x[3][0]},
                      {x[0][1], x[1][1]},
                      {x[2][1], x[3][1]}};
  memcpy(x, rows, sizeof rows);
#endif
}

/* Adds the first `rows` of the vector of rows at `i`. */
KBP_INLINE void gather_rows(const kbp_block *block, size_t i, size_t rows,
                            double *const *corner, size_t corners,
                            size_t twin) {
  enum { PARTS = 4 / KBP_LANES };
  kbp_lanes residual = kbp_lanes_load(block->residual + i);
  kbp_lanes above = kbp_lanes_load(block->above[0] + i);
  kbp_lanes news[] = {residual - residual * above, residual * above, 1 - above,
                      above};
  transpose(news);
  KBP_UNROLL
  for (size_t part = 0; part < 4; part++) {
    size_t row = i + part / PARTS;
    size_t at = 4 * (size_t)block->node[row] + part % PARTS * KBP_LANES +
                part / PARTS % 2 * twin;
    KBP_UNROLL
    for (size_t k = 0; k < corners; k++)
      if (part / PARTS < rows)
        add_to(corner[k] + at,
               corners > 1 ? news[part] * block->share[k][row] : news[part]);
  }
}

KBP_INLINE void gather_narrow(const kbp_block *block, size_t corners,
                              double *sums, size_t twin) {
  double *corner[KBP_MAX_CORNERS];
  KBP_UNROLL
  for (size_t k = 0; k < corners; k++)
    corner[k] = sums + 4 * block->corner[k];
  size_t left = block->count % KBP_LANES, whole = block->count - left;
  for (size_t i = 0; i < whole; i += KBP_LANES)
    gather_rows(block, i, KBP_LANES, corner, corners, twin);
  if (left > 0)
    gather_rows(block, whole, left, corner, corners, twin);
}

/* How many of the vector of channels from `first` are not padding. */
KBP_INLINE size_t lanes_in_use(const kbp_critic *critic, size_t first) {
  size_t left = critic->channels - first;
  return left < KBP_LANES ? left : KBP_LANES;
}

KBP_INLINE void read_wide(const kbp_critic *critic, const kbp_block *block,
                          size_t corners) {
  size_t width = critic->width, count = block->count;
  size_t stride = block->tape->stride, offset[KBP_MAX_CORNERS];
  KBP_UNROLL
  for (size_t k = 0; k < corners; k++)
    offset[k] = width * block->corner[k];
  for (size_t c = 0; c < critic->channels; c += KBP_LANES) {
    kbp_lanes sums[KBP_BLOCK_ROWS];
    for (size_t i = 0; i < count; i++) {
      const double *cell = critic->values + width * (size_t)block->node[i] + c;
      kbp_lanes sum = block->share[0][i] * kbp_lanes_load(cell + offset[0]);
      KBP_UNROLL
      for (size_t k = 1; k < corners; k++)
        sum += block->share[k][i] * kbp_lanes_load(cell + offset[k]);
      sums[i] = sum;
    }
    double *to = block->tape->value + c * stride + block->row;
    for (size_t lane = lanes_in_use(critic, c); lane-- > 0;)
      for (size_t i = 0; i < count; i++)
        to[lane * stride + i] += sums[i][lane];
  }
}

/* Writes each row's vector of regressors from channel `first`. */
KBP_INLINE void list_regressors(const kbp_critic *critic,
                                const kbp_block *block, size_t first,
                                kbp_lanes *to) {
  const double *column[KBP_LANES];
  double factor[KBP_LANES], one[KBP_LANES];
  for (size_t lane = 0, c = first; lane < KBP_LANES; lane++, c++) {
    bool is_shock = c > 0 && c < critic->channels;
    column[lane] = block->tape->shock + block->row +
                   (is_shock ? c - 1 : 0) * block->tape->stride;
    factor[lane] = is_shock;
    one[lane] = c == 0;
  }
  for (size_t i = 0, count = block->count; i < count; i++) {
    kbp_lanes x = {0};
    KBP_UNROLL
    for (size_t lane = 0; lane < KBP_LANES; lane++)
      x[lane] = column[lane][i];
    to[i] = x * kbp_lanes_load(factor) + kbp_lanes_load(one);
  }
}

KBP_INLINE void gather_wide(const kbp_critic *critic, const kbp_block *block,
                            size_t corners, double *sums) {
  size_t width = 2 * critic->width, offset[KBP_MAX_CORNERS];
  KBP_UNROLL
  for (size_t k = 0; k < corners; k++)
    offset[k] = width * block->corner[k];
  for (size_t c = 0; c < critic->channels; c += KBP_LANES) {
    kbp_lanes regressors[KBP_BLOCK_ROWS];
    list_regressors(critic, block, c, regressors);
    for (size_t i = 0, count = block->count; i < count; i++) {
      double *cell = sums + width * (size_t)block->node[i] + 2 * c;
      kbp_lanes product = regressors[i] * block->residual[i];
      kbp_lanes square = regressors[i] * regressors[i];
      KBP_UNROLL
      for (size_t k = 0; k < corners; k++) {
        double share = block->share[k][i];
        add_to(cell + offset[k], share * product);
        add_to(cell + offset[k] + KBP_LANES, share * square);
      }
    }
  }
}

/* A read if there are no sums, and otherwise a gather. */
KBP_INLINE void visit_grid(const kbp_critic *critic, kbp_block *block,
                           double *sums, bool located, size_t smooth) {
  size_t corners = (size_t)1 << smooth, pairs = (corners + 1) / 2;
  if (critic->width == 1) {
    if (!located && pairs > 1)
      share_corners(block, 1, smooth);
    if (sums)
      gather_narrow(block, pairs, sums, pairs == 1 ? critic->twin : 0);
    else
      read_narrow(block, pairs, critic->values);
  } else {
    if (!located)
      share_corners(block, 0, smooth);
    if (sums)
      gather_wide(critic, block, corners, sums);
    else
      read_wide(critic, block, corners);
  }
}

/* Each number of smooth axes gets a copy whose loops are unrolled. */
static void visit(const kbp_critic *critic, const kbp_grid *grid,
                  kbp_block *block, double *sums, bool located) {
  if (!located)
    find_cells(block, grid, critic->width == 1);
  if (grid->smooth == 0)
    visit_grid(critic, block, sums, located, 0);
  else if (grid->smooth == 1)
    visit_grid(critic, block, sums, located, 1);
  else if (grid->smooth == 2)
    visit_grid(critic, block, sums, located, 2);
  else if (grid->smooth == 3)
    visit_grid(critic, block, sums, located, 3);
  else
    visit_grid(critic, block, sums, located, KBP_MAX_SMOOTH_AXES);
}

void KBP_LEVEL(kbp_critic_read)(const kbp_critic *critic, kbp_block *block) {
  for (size_t g = critic->layout.grid_count; g-- > 0;)
    visit(critic, &critic->layout.grids[g], block, NULL, false);
}

void KBP_LEVEL(kbp_critic_gather)(const kbp_critic *critic, kbp_block *block,
                                  size_t shard) {
  double *sums = critic->sums + shard * critic->shard_size;
  for (size_t g = 0; g < critic->layout.grid_count; g++)
    visit(critic, &critic->layout.grids[g], block, sums, g == 0);
}

static void merge_shards(const kbp_critic *critic) {
  size_t size = critic->twin ? critic->twin : critic->shard_size;
  size_t parts = critic->shards * (critic->twin ? 2 : 1);
  double *total = critic->sums;
  for (size_t shard = 1; shard < parts; shard++) {
    double *part = total + shard * size;
    for (size_t i = 0; i < size; i += KBP_LANES) {
      add_to(total + i, kbp_lanes_load(part + i));
      kbp_lanes_store(part + i, (kbp_lanes){0});
    }
  }
}

/* Reads the sums of the vector of values at `i`. The four before the first
 * node's are padding, and zero. */
KBP_INLINE void load_sums(const double *sums, size_t i, bool narrow,
                          kbp_lanes *product, kbp_lanes *square) {
  *product = kbp_lanes_load(sums + 2 * i);
  *square = kbp_lanes_load(sums + 2 * i + KBP_LANES);
  if (!narrow)
    return;
  KBP_UNROLL
  for (size_t lane = 0; lane < KBP_LANES; lane++) {
    const double *own = sums + 4 * (i + lane), *below = own - 4;
    (*product)[lane] = own[0] + below[1];
    (*square)[lane] = own[2] + below[3];
  }
}

/* Grids overlap, and so do the shocks of a softmax: each would explain the
 * same residual. New evidence counts once for each in the step, which keeps
 * their sum from overshooting while there is little old evidence. */
KBP_INLINE void refit(const kbp_critic critic, double keep, bool narrow) {
  double overlap = (double)critic.layout.grid_count * (narrow ? 1 : 2) - 1;
  double prior[KBP_MAX_CHANNELS];
  size_t period = narrow ? KBP_LANES : critic.width;
  for (size_t i = 0; i < period; i++)
    prior[i] = PRIOR;
  if (critic.surprise_size > 0)
    prior[critic.channels - 1] *= critic.surprise_size;
  for (size_t node = 0; node < critic.cells; node += period)
    for (size_t i = node; i < node + period; i += KBP_LANES) {
      kbp_lanes product, square;
      load_sums(critic.sums, i, narrow, &product, &square);
      kbp_lanes evidence = keep * kbp_lanes_load(critic.evidence + i) + square;
      kbp_lanes inertia =
          evidence + overlap * square + kbp_lanes_load(prior + i - node);
      add_to(critic.values + i, product / inertia);
      /* The floor keeps unvisited nodes clear of subnormal numbers. */
      kbp_lanes_store(critic.evidence + i,
                      kbp_lanes_max(evidence, kbp_lanes_fill(1e-300)));
    }
}

void KBP_LEVEL(kbp_critic_refit)(kbp_critic *critic, double keep) {
  merge_shards(critic);
  if (critic->width == 1)
    refit(*critic, keep, true);
  else
    refit(*critic, keep, false);
  memset(critic->sums, 0, critic->shard_size * sizeof(double));
}
