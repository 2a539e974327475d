/* Columns of seconds and of prices, as the price reader combines them. */
#include "binding/tracks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/platform.h"
#include "binding/module.h"
#include "series/join.h"

kbp_matrix kbp_check_rows(lua_State *L, int index, size_t count) {
  kbp_matrix rows = kbp_check_vector(L, index, "rows");
  for (size_t i = 0; i < rows.cols; i++)
    if (!(rows.data[i] >= 1 && rows.data[i] <= (double)count))
      kbp_raise(L, "rows[%I] is out of range", (lua_Integer)i + 1);
  return rows;
}

int kbp_threads_for_cells(size_t cells) {
  enum { CELLS_A_THREAD = 1 << 16 };
  size_t wanted = cells / CELLS_A_THREAD;
  size_t cores = wanted > 1 ? (size_t)kbp_platform_cores() : 1;
  return (int)(wanted > 1 && wanted < cores ? wanted : cores);
}

/* column(array): a matrix of one column. */
static int column_of(lua_State *L) {
  kbp_matrix values = kbp_check_vector(L, 1, "array");
  double *copy = kbp_push_matrix(L, values.cols, 1).data;
  memcpy(copy, values.data, values.cols * sizeof *copy);
  return 1;
}

/* take(column, rows) */
static int take(lua_State *L) {
  kbp_matrix column = kbp_check_vector(L, 1, "column");
  kbp_matrix rows = kbp_check_rows(L, 2, column.cols);
  double *taken = kbp_push_matrix(L, rows.cols, 1).data;
  for (size_t i = 0; i < rows.cols; i++)
    taken[i] = column.data[(size_t)rows.data[i] - 1];
  return 1;
}

/* add_seconds(seconds, more), where `more` is a column or one number. */
static int add_seconds(lua_State *L) {
  kbp_matrix seconds = kbp_check_vector(L, 1, "seconds");
  double constant = lua_tonumber(L, 2);
  bool varies = !lua_isnumber(L, 2);
  kbp_matrix more = varies ? kbp_check_vector(L, 2, "more") : seconds;
  luaL_argcheck(L, more.cols == seconds.cols, 2, "lengths differ");
  double *sums = kbp_push_matrix(L, seconds.cols, 1).data;
  for (size_t i = 0; i < seconds.cols; i++)
    sums[i] = seconds.data[i] + (varies ? more.data[i] : constant);
  return 1;
}

/* A matrix of one column that a table holds, and so keeps alive. */
static kbp_matrix check_held(lua_State *L, int table, size_t position) {
  lua_rawgeti(L, table, (lua_Integer)position + 1);
  luaL_argcheck(L, lua_isuserdata(L, -1), table, "must hold matrices");
  kbp_matrix column = kbp_check_vector(L, -1, "column");
  lua_pop(L, 1);
  return column;
}

static bool ascends(kbp_matrix seconds) {
  size_t row = 1;
  while (row < seconds.cols && seconds.data[row] > seconds.data[row - 1])
    row++;
  return row == seconds.cols &&
         isfinite(seconds.data[row - 1] - seconds.data[0]);
}

/* distinct_dates(columns): every date that is in any of them, ascending. */
static int distinct_dates(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  size_t columns = lua_rawlen(L, 1), count = 0, filled = 0;
  if (columns == 1 && ascends(check_held(L, 1, 0))) {
    lua_rawgeti(L, 1, 1);
    return 1;
  }
  for (size_t i = 0; i < columns; i++)
    count += check_held(L, 1, i).cols;
  kbp_matrix all = kbp_push_matrix(L, count, 1);
  for (size_t i = 0; i < columns; i++) {
    kbp_matrix column = check_held(L, 1, i);
    luaL_argcheck(L, column.cols <= count - filled, 1, "changed while in use");
    memcpy(all.data + filled, column.data, column.cols * sizeof(double));
    filled += column.cols;
  }
  kbp_check_finite(L, (kbp_matrix){1, filled, all.data}, "seconds");
  double *scratch = kbp_alloc(filled, sizeof *scratch);
  kbp_check_status(L, scratch ? KBP_OK : KBP_NOMEM);
  size_t kept = kbp_join_distinct(all.data, filled, scratch);
  free(scratch);
  if (kept < count)
    memcpy(kbp_push_matrix(L, kept, 1).data, all.data, kept * sizeof(double));
  return 1;
}

static kbp_track *push_tracks(lua_State *L, size_t count) {
  kbp_track *tracks = lua_newuserdatauv(L, count * sizeof *tracks, 0);
  for (size_t i = 0; i < count; i++) {
    kbp_matrix seconds = check_held(L, 2, i), values = check_held(L, 3, i);
    luaL_argcheck(L, seconds.cols == values.cols, 3, "lengths differ");
    tracks[i] = (kbp_track){seconds.data, values.data, seconds.cols, 0};
  }
  return tracks;
}

static int push_conflict(lua_State *L, kbp_join_conflict conflict) {
  lua_pushnil(L);
  lua_pushinteger(L, (lua_Integer)conflict.track + 1);
  lua_pushinteger(L, (lua_Integer)conflict.row + 1);
  lua_pushinteger(L, (lua_Integer)conflict.other_row + 1);
  return 4;
}

/* join(axis, seconds, values), the last two with a column for each asset.
 * Returns the common dates, their prices and each asset's number of prices; or
 * nil, an asset and two of its rows that conflict. */
static int join(lua_State *L) {
  kbp_matrix axis = kbp_check_vector(L, 1, "axis");
  luaL_argcheck(L, axis.cols > 0, 1, "is empty");
  luaL_checktype(L, 2, LUA_TTABLE);
  luaL_checktype(L, 3, LUA_TTABLE);
  kbp_join job = {axis.data, NULL, axis.cols, NULL, lua_rawlen(L, 2)};
  job.tracks = push_tracks(L, job.track_count);
  size_t bytes = axis.cols * sizeof *job.slots, common = 0;
  job.slots = memset(lua_newuserdatauv(L, bytes, 0), 0, bytes);
  kbp_join_conflict conflict;
  if (!kbp_join_count(&job, &common, &conflict))
    return push_conflict(L, conflict);
  double *seconds = kbp_push_matrix(L, common, 1).data;
  kbp_join_fill(&job, seconds, kbp_push_matrix(L, common, job.track_count),
                kbp_threads_for_cells(common * job.track_count));
  lua_newtable(L);
  for (size_t i = 0; i < job.track_count; i++) {
    lua_pushinteger(L, (lua_Integer)job.tracks[i].priced);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 3;
}

void kbp_open_tracks(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"column", column_of},
      {"take", take},
      {"add_seconds", add_seconds},
      {"distinct_dates", distinct_dates},
      {"join", join},
      {NULL, NULL},
  };
  luaL_setfuncs(L, functions, 0);
}
