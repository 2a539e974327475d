/* What the saved format needs from C: bytes of matrices, checksums, files. */
#include "base/saved.h"

#include <errno.h>

#include "base/memory.h"
#include "base/platform.h"
#include "binding/binding.h"
#include "binding/module.h"

/* checksum(bytes, length): the CRC-32 of the first `length` bytes */
static int checksum(lua_State *L) {
  size_t size;
  const char *bytes = luaL_checklstring(L, 1, &size);
  size_t length = kbp_check_count(L, 2, "length", 0, size);
  lua_pushinteger(L, kbp_saved_checksum((const uint8_t *)bytes, length));
  return 1;
}

/* matrix_bytes(matrix) */
static int matrix_bytes(lua_State *L) {
  kbp_matrix m = kbp_check_matrix(L, 1, "cannot save: a userdata");
  if (m.rows > 0 && m.cols == 0)
    kbp_raise(L, "cannot save: a matrix has rows but no columns");
  size_t cells = m.rows * m.cols;
  luaL_Buffer buffer;
  char *bytes = luaL_buffinitsize(L, &buffer, cells * sizeof(double));
  kbp_saved_copy_doubles(bytes, m.data, cells);
  luaL_pushresultsize(&buffer, cells * sizeof(double));
  return 1;
}

/* bytes_matrix(bytes, position, rows, cols) */
static int bytes_matrix(lua_State *L) {
  size_t size;
  const char *bytes = luaL_checklstring(L, 1, &size);
  size_t at = kbp_check_count(L, 2, "position", 1, size + 1) - 1;
  size_t rows = kbp_check_count(L, 3, "rows", 0, UINT32_MAX);
  size_t cols = kbp_check_count(L, 4, "cols", rows > 0, UINT32_MAX);
  if (kbp_size_product(rows, cols) > (size - at) / sizeof(double))
    kbp_raise(L, "a matrix runs past the end");
  kbp_matrix m = kbp_push_matrix(L, rows, cols);
  kbp_saved_copy_doubles(m.data, bytes + at, rows * cols);
  return 1;
}

/* replace_file(path, contents), with the results of a function of `io` */
static int replace_file(lua_State *L) {
  size_t size;
  const char *path = luaL_checkstring(L, 1);
  const char *contents = luaL_checklstring(L, 2, &size);
  errno = kbp_platform_replace_file(path, contents, size);
  return luaL_fileresult(L, errno == 0, path);
}

void kbp_open_saved(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"checksum", checksum},
      {"matrix_bytes", matrix_bytes},
      {"bytes_matrix", bytes_matrix},
      {"replace_file", replace_file},
      {NULL, NULL},
  };
  luaL_setfuncs(L, functions, 0);
}
