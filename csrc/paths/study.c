#include "paths/study.h"

#include <stdlib.h>

#include "paths/scan.h"

enum { CELLS_PER_POLL = 1 << 21, STEMS_PER_POLL = 1 << 20 };

typedef struct {
  kbp_study *study;
  const kbp_scorer *scorers;
  kbp_scan scan;
  kbp_parcel parcel;
  double bands_per_slack;
  /* The parcel's routes, without the gaps that tiles leave. */
  size_t count;
  int band[KBP_BLOCK_SLOTS];
  double values[1 + KBP_MAX_TARGETS][KBP_BLOCK_SLOTS];
  bool has_origin[1 + KBP_MAX_TARGETS];
} surveyor;

static void list_totals(surveyor *s) {
  s->count = 0;
  for (size_t run = 0; run < s->parcel.block.run_count; run++) {
    const kbp_stretch *stretch = &s->parcel.stretches[run];
    for (int32_t i = stretch->place.ending; i < stretch->end; i++, s->count++) {
      double slack = (double)(stretch->slack + stretch->endings->slack[i]);
      int band = (int)(slack * s->bands_per_slack);
      s->band[s->count] = band < KBP_STUDY_BANDS ? band : KBP_STUDY_BANDS - 1;
      s->values[0][s->count] = kbp_scan_total(&s->scan, slack);
    }
  }
}

static kbp_status list_scores(surveyor *s, const kbp_scorer *scorer,
                              double *scores) {
  const kbp_block *block = &s->parcel.block;
  kbp_status status = scorer->score(scorer->context, block, scores);
  size_t from = 0, to = 0;
  for (size_t run = 0; run < block->run_count && status == KBP_OK; run++) {
    size_t paths = block->runs[run].paths;
    memmove(scores + to, scores + from, paths * sizeof *scores);
    from += kbp_slots(paths);
    to += paths;
  }
  return status;
}

/* The first pass */

static void add_moments(surveyor *s, size_t first, size_t second) {
  kbp_moments m = s->study->moments[first][second];
  const double *origin = s->study->origin;
  for (size_t i = 0; i < s->count; i++) {
    double x = s->values[first][i] - origin[first];
    double y = s->values[second][i] - origin[second];
    if (isfinite(x) && isfinite(y))
      m = (kbp_moments){m.count + 1,  m.x + x,      m.y + y,
                        m.xx + x * x, m.yy + y * y, m.xy + x * y};
  }
  s->study->moments[first][second] = m;
}

static void add_extremes(const surveyor *s, kbp_target *target,
                         const double *scores) {
  double least = target->least, most = target->most;
  for (size_t i = 0; i < s->count; i++) {
    double score = scores[i], *best = &target->best[s->band[i]];
    *best = score > *best ? score : *best;
    if (isfinite(score)) {
      least = score < least ? score : least;
      most = score > most ? score : most;
    } else if (isnan(score)) {
      target->undefined++;
    }
  }
  target->least = least;
  target->most = most;
}

static void measure(surveyor *s) {
  kbp_study *study = s->study;
  for (size_t i = 0; i < s->count; i++) {
    double total = s->values[0][i], *last = &study->last_total[s->band[i]];
    *last = total < *last ? total : *last;
    study->routes[s->band[i]]++;
  }
  for (size_t v = 0; v <= study->target_count; v++) {
    for (size_t i = 0; i < s->count && !s->has_origin[v]; i++) {
      s->has_origin[v] = isfinite(s->values[v][i]);
      study->origin[v] = s->has_origin[v] ? s->values[v][i] : 0;
    }
    for (size_t earlier = 0; earlier < v; earlier++)
      add_moments(s, earlier, v);
    if (v > 0)
      add_extremes(s, &study->targets[v - 1], s->values[v]);
  }
}

/* The second pass */

static void tally(surveyor *s) {
  for (size_t v = 0; v < s->study->target_count; v++) {
    kbp_target *target = &s->study->targets[v];
    double least = target->least;
    double levels = KBP_STUDY_LEVELS / (target->most - least);
    for (size_t i = 0; i < s->count; i++) {
      double score = s->values[1 + v][i], level = (score - least) * levels;
      level = level > 0 ? level : 0; /* NaN too, where all scores are equal */
      level = level < KBP_STUDY_LEVELS - 1 ? level : KBP_STUDY_LEVELS - 1;
      if (isfinite(score))
        target->counts[s->band[i]][(int)level]++;
      else if (score > 0)
        target->unbounded[s->band[i]]++;
    }
  }
}

static kbp_status pass(surveyor *s, void (*add)(surveyor *), double done,
                       const kbp_poll *poll) {
  kbp_arena *arena = &s->scan.split.arena;
  _Atomic int64_t tickets = 0;
  kbp_cursor cursor;
  kbp_cursor_start(&cursor, &s->scan, &tickets, arena);
  if (arena->failed)
    return KBP_NOMEM;
  for (size_t cells = 0;
       kbp_parcel_fill(&s->parcel, &cursor, KBP_BLOCK_SLOTS);) {
    list_totals(s);
    for (size_t i = 0; i < s->study->target_count; i++) {
      kbp_status status = list_scores(s, &s->scorers[i], s->values[1 + i]);
      if (status != KBP_OK)
        return status;
    }
    add(s);
    done += (double)s->count;
    cells += s->count * s->scan.split.rows;
    if (cells > CELLS_PER_POLL &&
        !kbp_poll_proceed(poll, done, 2 * s->study->count))
      return KBP_STOPPED;
    cells %= CELLS_PER_POLL + 1;
  }
  return KBP_OK;
}

static kbp_status prepare(surveyor *s, const kbp_poll *poll) {
  for (;;) {
    int64_t stems = STEMS_PER_POLL;
    kbp_status status = kbp_scan_prepare(&s->scan, &stems);
    if (status != KBP_OK)
      return status == KBP_DONE ? KBP_OK : status;
    if (!kbp_poll_proceed(poll, 0, 2 * (double)s->scan.count))
      return KBP_STOPPED;
  }
}

static void lay_bands(surveyor *s) {
  kbp_study *study = s->study;
  const kbp_detours *map = &s->scan.split.map;
  double width = 1 + fmin((double)kbp_cutoff_bound(&s->scan.cutoff),
                          (double)kbp_detours_longest(map));
  s->bands_per_slack = KBP_STUDY_BANDS / width;
  study->count = (double)s->scan.count;
  study->first_total = kbp_scan_total(&s->scan, 0);
  study->band_width = map->trellis->gain_grain / s->bands_per_slack;
  for (size_t band = 0; band < KBP_STUDY_BANDS; band++)
    study->last_total[band] = INFINITY;
  for (size_t i = 0; i < study->target_count; i++) {
    kbp_target *target = &study->targets[i];
    target->least = INFINITY;
    target->most = -INFINITY;
    for (size_t band = 0; band < KBP_STUDY_BANDS; band++)
      target->best[band] = -INFINITY;
  }
}

static kbp_status survey(surveyor *s, const kbp_poll *poll) {
  kbp_status status = prepare(s, poll);
  if (status != KBP_OK)
    return status;
  kbp_parcel_start(&s->parcel, &s->scan, &s->scan.split.arena);
  lay_bands(s);
  status = pass(s, measure, 0, poll);
  return status == KBP_OK ? pass(s, tally, s->study->count, poll) : status;
}

kbp_status kbp_study_run(kbp_study *study, const kbp_trellis *trellis,
                         int64_t k, const kbp_scorer *scorers,
                         const kbp_poll *poll) {
  surveyor *s = kbp_alloc_zero(1, sizeof *s);
  if (!s)
    return KBP_NOMEM;
  s->study = study;
  s->scorers = scorers;
  bool positions = false;
  for (size_t i = 0; i < study->target_count; i++)
    positions |= scorers[i].needs_positions;
  kbp_scan_start(&s->scan, trellis, k, positions, 1);
  kbp_status status = survey(s, poll);
  kbp_scan_release(&s->scan);
  free(s);
  return status;
}
