/* kbp.matrix: an immutable table of doubles, held inside its userdata. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "binding/binding.h"
#include "binding/module.h"

#define MATRIX "kbp.matrix"
#define MAX_CELLS ((size_t)1 << 30)

typedef struct {
  size_t rows, cols;
  double data[];
} matrix;

static kbp_matrix view(matrix *m) {
  return (kbp_matrix){m->rows, m->cols, m->data};
}

kbp_matrix kbp_push_matrix(lua_State *L, size_t rows, size_t cols) {
  size_t cells = kbp_size_product(rows, cols);
  if (cells > MAX_CELLS)
    kbp_raise(L, "a matrix of %I by %I is past the limit of %I numbers",
              (lua_Integer)rows, (lua_Integer)cols, (lua_Integer)MAX_CELLS);
  matrix *m = lua_newuserdatauv(L, sizeof *m + cells * sizeof(double), 0);
  m->rows = rows;
  m->cols = cols;
  luaL_setmetatable(L, MATRIX);
  return view(m);
}

/* Copies the array at `index`. Returns the first position, from 1, that holds
 * no number, with its value pushed; or 0. */
static lua_Integer copy_numbers(lua_State *L, int index, double *to,
                                size_t count) {
  for (lua_Integer i = 1; i <= (lua_Integer)count; i++) {
    if (lua_rawgeti(L, index, i) != LUA_TNUMBER)
      return i;
    to[i - 1] = lua_tonumber(L, -1);
    lua_pop(L, 1);
  }
  return 0;
}

/* Pushes a row of the table at `index`, and returns its length. */
static size_t push_row(lua_State *L, int index, lua_Integer row,
                       const char *name) {
  if (lua_rawgeti(L, index, row) != LUA_TTABLE)
    kbp_raise(L, "%s: row %I must be an array of numbers, got %s", name, row,
              kbp_push_shown(L, -1));
  return lua_rawlen(L, -1);
}

static kbp_matrix convert_rows(lua_State *L, int index, const char *name) {
  size_t rows = lua_rawlen(L, index), cols = 0;
  if (rows > 0) {
    cols = push_row(L, index, 1, name);
    lua_pop(L, 1);
  }
  kbp_matrix m = kbp_push_matrix(L, rows, cols);
  for (lua_Integer row = 1; row <= (lua_Integer)rows; row++) {
    size_t length = push_row(L, index, row, name);
    if (length != cols)
      kbp_raise(L, "%s: row %I has %I values but row 1 has %I", name, row,
                (lua_Integer)length, (lua_Integer)cols);
    lua_Integer bad = copy_numbers(L, -1, kbp_matrix_row(m, row - 1), cols);
    if (bad)
      kbp_raise(L, "%s: row %I, column %I must be a number, got %s", name, row,
                bad, kbp_push_shown(L, -1));
    lua_pop(L, 1);
  }
  lua_replace(L, index);
  return m;
}

/* The matrix at `index`, or that of the series there; otherwise NULL. */
static matrix *to_matrix(lua_State *L, int index) {
  if (lua_istable(L, index)) {
    lua_pushliteral(L, "values");
    lua_rawget(L, index);
    if (luaL_testudata(L, -1, MATRIX))
      lua_copy(L, -1, index);
    lua_pop(L, 1);
  }
  return luaL_testudata(L, index, MATRIX);
}

kbp_matrix kbp_check_matrix(lua_State *L, int index, const char *name) {
  index = lua_absindex(L, index);
  matrix *m = to_matrix(L, index);
  if (m)
    return view(m);
  if (!lua_istable(L, index))
    kbp_raise(L, "%s must be a matrix or an array of rows, got %s", name,
              kbp_push_shown(L, index));
  return convert_rows(L, index, name);
}

kbp_matrix kbp_check_vector(lua_State *L, int index, const char *name) {
  index = lua_absindex(L, index);
  matrix *m = to_matrix(L, index);
  if (m && (m->rows == 1 || m->cols == 1))
    return (kbp_matrix){1, m->rows * m->cols, m->data};
  if (!lua_istable(L, index))
    kbp_raise(L, "%s must be an array of numbers, got %s", name,
              m ? "a matrix of several columns" : kbp_push_shown(L, index));
  kbp_matrix vector = kbp_push_matrix(L, 1, lua_rawlen(L, index));
  lua_Integer bad = copy_numbers(L, index, vector.data, vector.cols);
  if (bad)
    kbp_raise(L, "%s[%I] must be a number, got %s", name, bad,
              kbp_push_shown(L, -1));
  lua_replace(L, index);
  return vector;
}

void kbp_check_finite(lua_State *L, kbp_matrix m, const char *name) {
  size_t at = kbp_first_not_finite(m.data, m.rows * m.cols);
  if (at == m.rows * m.cols)
    return;
  const char *what = isnan(m.data[at]) ? "NaN" : "infinite";
  if (m.rows == 1)
    kbp_raise(L, "%s[%I] is %s", name, (lua_Integer)at + 1, what);
  kbp_raise(L, "%s: row %I, column %I is %s", name,
            (lua_Integer)(at / m.cols) + 1, (lua_Integer)(at % m.cols) + 1,
            what);
}

static kbp_matrix check_self(lua_State *L) {
  return view(luaL_checkudata(L, 1, MATRIX));
}

/* A position from 1 to `count`, returned from 0. */
static size_t check_position(lua_State *L, int index, const char *name,
                             size_t count) {
  return kbp_check_count(L, index, name, 1, count) - 1;
}

static int matrix_get(lua_State *L) {
  kbp_matrix m = check_self(L);
  const double *row = kbp_matrix_row(m, check_position(L, 2, "row", m.rows));
  lua_pushnumber(L, row[check_position(L, 3, "column", m.cols)]);
  return 1;
}

static int matrix_row(lua_State *L) {
  kbp_matrix m = check_self(L);
  size_t row = check_position(L, 2, "row", m.rows);
  kbp_push_array(L, kbp_matrix_row(m, row), m.cols);
  return 1;
}

static int matrix_column(lua_State *L) {
  kbp_matrix m = check_self(L);
  size_t col = check_position(L, 2, "column", m.cols);
  lua_createtable(L, (int)m.rows, 0);
  for (size_t row = 0; row < m.rows; row++) {
    lua_pushnumber(L, kbp_matrix_row(m, row)[col]);
    lua_rawseti(L, -2, (lua_Integer)row + 1);
  }
  return 1;
}

static int matrix_totable(lua_State *L) {
  kbp_matrix m = check_self(L);
  lua_createtable(L, (int)m.rows, 0);
  for (size_t row = 0; row < m.rows; row++) {
    kbp_push_array(L, kbp_matrix_row(m, row), m.cols);
    lua_rawseti(L, -2, (lua_Integer)row + 1);
  }
  return 1;
}

static int matrix_slice(lua_State *L) {
  kbp_matrix m = check_self(L);
  size_t first = check_position(L, 2, "first", m.rows);
  size_t end = lua_isnoneornil(L, 3)
                   ? m.rows
                   : kbp_check_count(L, 3, "last", first + 1, m.rows);
  kbp_matrix part = kbp_push_matrix(L, end - first, m.cols);
  memcpy(part.data, kbp_matrix_row(m, first),
         part.rows * part.cols * sizeof(double));
  return 1;
}

static int matrix_select(lua_State *L) {
  kbp_matrix m = check_self(L);
  luaL_checktype(L, 2, LUA_TTABLE);
  kbp_matrix part = kbp_push_matrix(L, m.rows, lua_rawlen(L, 2));
  for (size_t to = 0; to < part.cols; to++) {
    lua_rawgeti(L, 2, (lua_Integer)to + 1);
    size_t from = check_position(L, -1, "column", m.cols);
    lua_pop(L, 1);
    for (size_t row = 0; row < m.rows; row++)
      kbp_matrix_row(part, row)[to] = kbp_matrix_row(m, row)[from];
  }
  return 1;
}

static int matrix_index(lua_State *L) {
  kbp_matrix m = check_self(L);
  lua_settop(L, 2);
  const char *key = lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : "";
  if (strcmp(key, "rows") == 0)
    lua_pushinteger(L, (lua_Integer)m.rows);
  else if (strcmp(key, "cols") == 0)
    lua_pushinteger(L, (lua_Integer)m.cols);
  else
    lua_rawget(L, lua_upvalueindex(1));
  return 1;
}

static int matrix_tostring(lua_State *L) {
  kbp_matrix m = check_self(L);
  lua_pushfstring(L, MATRIX " (%I by %I)", (lua_Integer)m.rows,
                  (lua_Integer)m.cols);
  return 1;
}

/* matrix(rows [, name]) */
static int new_matrix(lua_State *L) {
  lua_settop(L, 2);
  kbp_check_matrix(L, 1, luaL_optstring(L, 2, MATRIX));
  lua_settop(L, 1);
  return 1;
}

void kbp_open_matrix(lua_State *L) {
  static const luaL_Reg entries[] = {
      {"get", matrix_get},
      {"row", matrix_row},
      {"column", matrix_column},
      {"totable", matrix_totable},
      {"slice", matrix_slice},
      {"select", matrix_select},
      {"__index", matrix_index},
      {"__tostring", matrix_tostring},
      {NULL, NULL},
  };
  kbp_define_type(L, MATRIX, entries);
  lua_pushcfunction(L, new_matrix);
  lua_setfield(L, -2, "matrix");
}
