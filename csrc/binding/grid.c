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

static int grid_is_quoted(lua_State *L) {
  kbp_cell cell = check_cell(L);
  lua_pushboolean(L, cell.length > 0 && cell.text[cell.length] == '"');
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

typedef struct {
  kbp_cell text;
  size_t count;
  uint32_t follower; /* the group of the row below its last */
  double *rows;
} group;

/* The group of a text, from 0. The tables of grid_groups are at 3 and 4. */
static uint32_t look_up_group(lua_State *L, kbp_cell cell) {
  lua_pushlstring(L, cell.text, cell.length);
  lua_pushvalue(L, -1);
  bool is_new = lua_rawget(L, 4) == LUA_TNIL;
  lua_Integer place =
      is_new ? (lua_Integer)lua_rawlen(L, 3) : lua_tointeger(L, -1);
  lua_pop(L, 1);
  if (is_new) {
    lua_pushvalue(L, -1);
    lua_rawseti(L, 3, place + 1);
    lua_pushinteger(L, place);
    lua_rawset(L, 4);
  } else {
    lua_pop(L, 1);
  }
  return (uint32_t)place;
}

static bool same_text(kbp_cell a, kbp_cell b) {
  return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

/* groups(column): its texts in order of appearance, and the rows of each. The
 * symbols of a long table come in a cycle or in runs, so the one that followed
 * last time is tried first. Room for a group a row is only touched if used. */
static int grid_groups(lua_State *L) {
  const kbp_grid *grid = check_grid(L);
  size_t column = check_place(L, 2), count = grid->row_count, found = 0;
  lua_settop(L, 2);
  lua_newtable(L);
  lua_newtable(L);
  uint32_t *places = lua_newuserdatauv(L, count * sizeof *places, 0);
  group *groups = lua_newuserdatauv(L, count * sizeof *groups, 0);
  for (size_t row = 0, last = 0; row < count; last = places[row++]) {
    kbp_cell cell = kbp_grid_cell(grid, row, column);
    uint32_t place = row > 0 ? groups[last].follower : 0;
    if (row == 0 || !same_text(cell, groups[place].text))
      place = look_up_group(L, cell);
    if (place == found)
      groups[found++] = (group){.text = cell};
    groups[place].count++;
    groups[last].follower = places[row] = place;
  }
  for (size_t place = 0; place < found; place++) {
    lua_rawgeti(L, 3, (lua_Integer)place + 1);
    groups[place].rows = kbp_push_matrix(L, groups[place].count, 1).data;
    lua_rawset(L, 4);
  }
  for (size_t row = 0; row < count; row++)
    *groups[places[row]].rows++ = (double)row + 1;
  lua_settop(L, 4);
  return 2;
}

/* Asks the function at 3 for the form of the scan's shape. */
static bool ask_for_form(lua_State *L, kbp_column *scan) {
  lua_pushvalue(L, 3);
  push_shape(L, &scan->shape);
  lua_pushinteger(L, (lua_Integer)scan->row + 1);
  lua_call(L, 2, 1);
  size_t length = 0;
  const char *letters = lua_tolstring(L, -1, &length);
  bool fits = letters && (length == 0 || length == scan->shape.length);
  if (fits)
    kbp_column_learn(scan, letters, length);
  lua_pop(L, 1);
  return fits;
}

/* Pushes the job's columns, and then an array of a matrix for each. */
static void push_targets(lua_State *L, kbp_column_job *job) {
  luaL_checktype(L, 2, LUA_TTABLE);
  job->width = lua_rawlen(L, 2);
  kbp_column_target *columns =
      lua_newuserdatauv(L, job->width * sizeof *columns, 0);
  lua_newtable(L);
  for (size_t i = 0; i < job->width; i++) {
    lua_rawgeti(L, 2, (lua_Integer)i + 1);
    columns[i].number = check_place(L, -1);
    lua_pop(L, 1);
    columns[i].values = kbp_push_matrix(L, job->count, 1).data;
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  job->columns = columns;
}

/* Arguments: columns, form_of(shape, row), and rows or nil. Returns the values
 * of each, or nil and the first row with no form or no possible value. */
static int scan_columns(lua_State *L, kbp_column_job job) {
  job.grid = check_grid(L);
  job.count = job.grid->row_count;
  if (!lua_isnoneornil(L, 4)) {
    kbp_matrix rows = kbp_check_rows(L, 4, job.count);
    job.rows = rows.data;
    job.count = rows.cols;
  }
  push_targets(L, &job);
  job.threads = kbp_threads_for_cells(job.count * job.width);
  kbp_column scan;
  kbp_column_start(&scan, job);
  kbp_status status = kbp_column_resume(&scan);
  while (status == KBP_OK && ask_for_form(L, &scan))
    status = kbp_column_resume(&scan);
  if (status == KBP_DONE)
    return 1;
  lua_pushnil(L);
  lua_pushinteger(L, (lua_Integer)scan.row + 1);
  return 2;
}

static int grid_numbers(lua_State *L) {
  return scan_columns(L, (kbp_column_job){0});
}

/* The fifth argument is the latest year that two digits can mean. */
static int grid_dates(lua_State *L) {
  int year = (int)kbp_check_count(L, 5, "the latest year", 100, 9999);
  return scan_columns(L,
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
      {"append", grid_append},   {"decode", grid_decode},
      {"split", grid_split},     {"width", grid_width},
      {"line", grid_line},       {"lines", grid_lines},
      {"cell", grid_cell},       {"is_quoted", grid_is_quoted},
      {"shape", grid_shape},     {"find_odd", grid_find_odd},
      {"keep", grid_keep},       {"groups", grid_groups},
      {"numbers", grid_numbers}, {"dates", grid_dates},
      {"__len", grid_length},    {"__close", grid_close},
      {"__gc", grid_close},      {NULL, NULL},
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
