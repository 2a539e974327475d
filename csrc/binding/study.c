/* The engines behind `diagnose`. */
#include "paths/study.h"

#include "binding/module.h"
#include "binding/paths.h"
#include "binding/utility.h"
#include "measure/density.h"
#include "paths/scan.h"

static void push_target(lua_State *L, const kbp_target *target) {
  lua_newtable(L);
  kbp_set_array(L, "best", target->best, KBP_STUDY_BANDS);
  kbp_set_array(L, "unbounded", target->unbounded, KBP_STUDY_BANDS);
  kbp_set_number(L, "least", target->least);
  kbp_set_number(L, "most", target->most);
  kbp_set_number(L, "undefined", target->undefined);
  kbp_matrix counts = kbp_push_matrix(L, KBP_STUDY_BANDS, KBP_STUDY_LEVELS);
  memcpy(counts.data, target->counts, sizeof target->counts);
  lua_setfield(L, -2, "counts");
}

/* Means, and centred sums of squares and products. */
static void push_moments(lua_State *L, const kbp_study *study, size_t first,
                         size_t second) {
  kbp_moments m = study->moments[first][second];
  double count = fmax(m.count, 1);
  lua_newtable(L);
  kbp_set_number(L, "count", m.count);
  kbp_set_number(L, "x", study->origin[first] + m.x / count);
  kbp_set_number(L, "y", study->origin[second] + m.y / count);
  kbp_set_number(L, "xx", fmax(m.xx - m.x * m.x / count, 0));
  kbp_set_number(L, "yy", fmax(m.yy - m.y * m.y / count, 0));
  kbp_set_number(L, "xy", m.xy - m.x * m.y / count);
}

static void push_study(lua_State *L, const kbp_study *study) {
  lua_newtable(L);
  kbp_set_number(L, "first_total", study->first_total);
  kbp_set_number(L, "band_width", study->band_width);
  kbp_set_array(L, "routes", study->routes, KBP_STUDY_BANDS);
  kbp_set_array(L, "last_total", study->last_total, KBP_STUDY_BANDS);
  for (size_t v = 1; v <= study->target_count; v++) {
    push_target(L, &study->targets[v - 1]);
    lua_newtable(L);
    for (size_t earlier = 0; earlier < v; earlier++) {
      push_moments(L, study, earlier, v);
      lua_rawseti(L, -2, (lua_Integer)earlier);
    }
    lua_setfield(L, -2, "against");
    lua_rawseti(L, -2, (lua_Integer)v);
  }
}

/* study(trellis, k, progress, utility...) */
static int run_study(lua_State *L) {
  enum { FIRST_UTILITY = 4 };
  int count = lua_gettop(L) - FIRST_UTILITY + 1;
  if (count < 1 || count > KBP_MAX_TARGETS)
    kbp_raise(L, "diagnose takes 1 to %d utilities", KBP_MAX_TARGETS);
  size_t steps = kbp_check_trellis(L, 1)->trellis.ledger.steps;
  size_t k = kbp_check_count(L, 2, "k", 1, KBP_MAX_K);
  kbp_lua_scorer lua[KBP_MAX_TARGETS];
  kbp_scorer scorers[KBP_MAX_TARGETS];
  for (int i = 0; i < count; i++)
    scorers[i] = *kbp_push_scorer(&lua[i], L, FIRST_UTILITY + i, steps);
  size_t size = sizeof(kbp_study) + count * sizeof(kbp_target);
  kbp_study *study = memset(lua_newuserdatauv(L, size, 0), 0, size);
  study->target_count = count;
  kbp_lua_poll poller;
  const kbp_poll *poll = kbp_lua_poll_start(&poller, L, 3);
  kbp_lua_trellis *t = kbp_use_trellis(L, 1);
  kbp_end_use(L, t,
              kbp_study_run(study, &t->trellis, (int64_t)k, scorers, poll));
  push_study(L, study);
  return 1;
}

/* density(counts, row bandwidth, column bandwidth, rows, columns) */
static int density(lua_State *L) {
  kbp_matrix counts = kbp_check_matrix(L, 1, "counts");
  double row_bandwidth = luaL_checknumber(L, 2);
  double col_bandwidth = luaL_checknumber(L, 3);
  size_t rows = kbp_check_count(L, 4, "rows", 1, counts.rows);
  size_t cols = kbp_check_count(L, 5, "columns", 1, counts.cols);
  size_t room = counts.rows * cols + counts.rows + counts.cols;
  double *scratch = kbp_push_matrix(L, 1, room).data;
  kbp_density_smooth(counts, row_bandwidth, col_bandwidth,
                     kbp_push_matrix(L, rows, cols), scratch);
  return 1;
}

static int normal_cdf(lua_State *L) {
  lua_pushnumber(L, erfc(-luaL_checknumber(L, 1) / sqrt(2)) / 2);
  return 1;
}

void kbp_open_study(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"study", run_study},
      {"density", density},
      {"normal_cdf", normal_cdf},
      {NULL, NULL},
  };
  luaL_setfuncs(L, functions, 0);
}
