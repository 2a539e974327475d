/* kbp.grid: a price file's cells, for the reader in lua/kbp/data. */
#include "series/grid.h"

#include <string.h>

#include "binding/binding.h"
#include "binding/module.h"
#include "binding/tracks.h"
#include "series/column.h"

#define GRID "kbp.grid"

static kbp_grid *check_grid(lua_State *L) {
  return luaL_checkudata(L, 1, GRID);
}

/* A row or a column from 1, returned from 0. It may lie outside the grid. */
static size_t check_place(lua_State *L, int index) {
  return (size_t)luaL_checkinteger(L, index) - 1;
}

/* Returns true, or nil, the name of a limit or "encoding", and the line. */
static int push_outcome(lua_State *L, const kbp_grid *grid, kbp_status status) {
  static const char *const limits[] = {"bytes", "line", "columns"};
  if (status != KBP_TOO_LARGE && status != KBP_INVALID) {
    kbp_check_status(L, status);
    lua_pushboolean(L, true);
    return 1;
  }
  lua_pushnil(L);
  lua_pushstring(L, status == KBP_INVALID ? "encoding" : limits[grid->limit]);
  lua_pushinteger(L, (lua_Integer)grid->fault_line);
  return 3;
}

static int grid_append(lua_State *L) {
  kbp_grid *grid = check_grid(L);
  size_t length = 0;
  const char *text = luaL_checklstring(L, 2, &length);
  return push_outcome(L, grid, kbp_grid_append(grid, text, length));
}

static int grid_decode(lua_State *L) {
  kbp_grid *grid = check_grid(L);
  return push_outcome(L, grid, kbp_grid_decode(grid, luaL_checkstring(L, 2)));
}

static int grid_split(lua_State *L) {
  kbp_grid *grid = check_grid(L);
  char delimiter = luaL_checkstring(L, 2)[0];
  luaL_argcheck(L, !strchr("\n\r \"", delimiter), 2, "not a delimiter");
  size_t most = (size_t)luaL_optinteger(L, 3, LUA_MAXINTEGER);
  return push_outcome(L, grid, kbp_grid_split(grid, delimiter, most));
}

static int grid_length(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)check_grid(L)->row_count);
  return 1;
}

static kbp_grid_row check_row(lua_State *L) {
  const kbp_grid *grid = check_grid(L);
  size_t row = check_place(L, 2);
  return row < grid->row_count ? grid->rows[row] : (kbp_grid_row){0};
}

static int grid_width(lua_State *L) {
  lua_pushinteger(L, check_row(L).cells);
  return 1;
}

static int grid_line(lua_State *L) {
  lua_pushinteger(L, check_row(L).line);
  return 1;
}

static int grid_lines(lua_State *L) {
  const kbp_grid *grid = check_grid(L);
  kbp_matrix lines = kbp_push_matrix(L, grid->row_count, 1);
  for (size_t row = 0; row < lines.rows && row < grid->row_count; row++)
    lines.data[row] = grid->rows[row].line;
  return 1;
}

static kbp_cell check_cell(lua_State *L) {
  const kbp_grid *grid = check_grid(L);
  return kbp_grid_cell(grid, check_place(L, 2), check_place(L, 3));
}

static int grid_cell(lua_State *L) {
  kbp_cell cell = check_cell(L);
  lua_pushlstring(L, cell.text, cell.length);
  return 1;
}

static void push_shape(lua_State *L, const kbp_shape *shape) {
  lua_pushlstring(L, (const char *)shape->words, shape->length);
}

static int grid_shape(lua_State *L) {
  kbp_shape shape;
  kbp_shape_of(check_cell(L), &shape);
  push_shape(L, &shape);
  return 1;
}

static int grid_find_odd(lua_State *L) {
  const kbp_grid *grid = check_grid(L);
  size_t row = kbp_grid_find_odd(grid, check_place(L, 2), check_place(L, 3),
                                 (size_t)luaL_checkinteger(L, 4),
                                 (size_t)luaL_checkinteger(L, 5));
  if (row >= grid->row_count)
    return 0;
  lua_pushinteger(L, (lua_Integer)row + 1);
  return 1;
}

/* keep(first, last [, unwanted]): drops all other rows, and those listed. */
static int grid_keep(lua_State *L) {
  kbp_grid *grid = check_grid(L);
  size_t first = check_place(L, 2), last = check_place(L, 3), kept = 0;
  kbp_matrix unwanted = {0};
  if (!lua_isnoneornil(L, 4))
    unwanted = kbp_check_vector(L, 4, "unwanted");
  for (size_t row = first, next = 0; row <= last && row < grid->row_count;
       row++) {
    if (next < unwanted.cols && unwanted.data[next] == (double)row + 1)
      next++;
    else
      grid->rows[kept++] = grid->rows[row];
  }
  grid->row_count = kept;
  return 0;
}

/* With the tables of grid_groups at 3 and 4, pushes the array of a text. */
static void push_group(lua_State *L, kbp_cell cell) {
  lua_pushlstring(L, cell.text, cell.length);
  lua_pushvalue(L, -1);
  if (lua_rawget(L, 4) == LUA_TNIL) {
    lua_pop(L, 1);
    lua_pushvalue(L, -1);
    lua_rawseti(L, 3, (lua_Integer)lua_rawlen(L, 3) + 1);
    lua_newtable(L);
    lua_pushvalue(L, -2);
    lua_pushvalue(L, -2);
    lua_rawset(L, 4);
  }
  lua_remove(L, -2);
}

/* groups(column): its texts in order of appearance, and the rows of each. */
static int grid_groups(lua_State *L) {
  const kbp_grid *grid = check_grid(L);
  size_t column = check_place(L, 2);
  lua_settop(L, 2);
  lua_newtable(L);
  lua_newtable(L);
  for (size_t row = 0; row < grid->row_count; row++) {
    push_group(L, kbp_grid_cell(grid, row, column));
    lua_pushinteger(L, (lua_Integer)row + 1);
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    lua_pop(L, 1);
  }
  return 2;
}

/* Asks the function at 3 for the form of the scan's shape. */
static bool ask_for_form(lua_State *L, kbp_column *scan) {
  lua_pushvalue(L, 3);
  push_shape(L, &scan->shape);
  lua_pushinteger(L, (lua_Integer)kbp_column_row(scan) + 1);
  lua_call(L, 2, 1);
  size_t length = 0;
  const char *letters = lua_tolstring(L, -1, &length);
  bool fits = letters && (length == 0 || length == scan->shape.length);
  if (fits)
    kbp_column_learn(scan, letters, length);
  lua_pop(L, 1);
  return fits;
}

/* Arguments: column, form_of(shape, row), and rows or nil. Returns the values,
 * or nil and the first row with no form or no possible value. */
static int scan_column(lua_State *L, kbp_column_job job) {
  const kbp_grid *grid = check_grid(L);
  job.column = check_place(L, 2);
  job.count = grid->row_count;
  if (!lua_isnoneornil(L, 4)) {
    kbp_matrix rows = kbp_check_rows(L, 4, grid->row_count);
    job.rows = rows.data;
    job.count = rows.cols;
  }
  job.values = kbp_push_matrix(L, job.count, 1).data;
  kbp_column scan;
  kbp_column_start(&scan, job);
  kbp_status status = kbp_column_resume(&scan, grid);
  while (status == KBP_OK && ask_for_form(L, &scan))
    status = kbp_column_resume(&scan, grid);
  if (status == KBP_DONE)
    return 1;
  lua_pushnil(L);
  lua_pushinteger(L, (lua_Integer)kbp_column_row(&scan) + 1);
  return 2;
}

static int grid_numbers(lua_State *L) {
  return scan_column(L, (kbp_column_job){0});
}

/* The fifth argument is the latest year that two digits can mean. */
static int grid_dates(lua_State *L) {
  int year = (int)kbp_check_count(L, 5, "the latest year", 100, 9999);
  return scan_column(L,
                     (kbp_column_job){.as_dates = true, .latest_year = year});
}

/* A closed grid is an empty one. */
static int grid_close(lua_State *L) {
  kbp_grid_free(check_grid(L));
  return 0;
}

static int new_grid(lua_State *L) {
  kbp_push_object(L, GRID, sizeof(kbp_grid), 0);
  return 1;
}

static void set_limit(lua_State *L, const char *name, lua_Integer limit) {
  lua_pushinteger(L, limit);
  lua_setfield(L, -2, name);
}

void kbp_open_grid(lua_State *L) {
  static const luaL_Reg entries[] = {
      {"append", grid_append},
      {"decode", grid_decode},
      {"split", grid_split},
      {"width", grid_width},
      {"line", grid_line},
      {"lines", grid_lines},
      {"cell", grid_cell},
      {"shape", grid_shape},
      {"find_odd", grid_find_odd},
      {"keep", grid_keep},
      {"groups", grid_groups},
      {"numbers", grid_numbers},
      {"dates", grid_dates},
      {"__len", grid_length},
      {"__close", grid_close},
      {"__gc", grid_close},
      {NULL, NULL},
  };
  kbp_define_type(L, GRID, entries);
  lua_pushcfunction(L, new_grid);
  lua_setfield(L, -2, "grid");
  lua_newtable(L);
  set_limit(L, "bytes", KBP_GRID_MAX_BYTES);
  set_limit(L, "line", KBP_GRID_MAX_LINE);
  set_limit(L, "columns", KBP_GRID_MAX_COLUMNS);
  lua_setfield(L, -2, "grid_limits");
}
