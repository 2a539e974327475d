/* Allocators that fail on demand. The core's are replaced by symbol: this
 * program's aligned_alloc, realloc and pthread_create come before libc's. */
#define _GNU_SOURCE /* NOLINT: the name is glibc's, for RTLD_NEXT */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "host.h"

#pragma GCC visibility push(default)

typedef enum { LUA, CORE, NEITHER } allocator;

/* The requests to `target` are counted from 1; `first` to `last` fail. */
static _Atomic allocator target = NEITHER;
static _Atomic lua_Integer requests, first, last;

static bool next_fails(void) {
  lua_Integer request = ++requests;
  return request >= first && request <= last;
}

/* Other callers, such as a sanitizer's runtime, may not survive a failure. */
static bool fails_for(const void *caller) {
  Dl_info library;
  return target == CORE && dladdr(caller, &library) &&
         strstr(library.dli_fname, "kbp/core.so") && next_fails();
}

#define CORE_FAILS() fails_for(__builtin_return_address(0))

/* Copies to `function` the address that `name` would otherwise have had. */
static void find_original(void *function, const char *name) {
  void *address = dlsym(RTLD_NEXT, name);
  memcpy(function, &address, sizeof address);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *realloc(void *block, size_t size) {
  static __typeof__(realloc) *original; /* found before any thread starts */
  if (!original)
    find_original(&original, "realloc");
  return CORE_FAILS() ? NULL : original(block, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
  return CORE_FAILS() ? NULL : memalign(alignment, size);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                   void *(*run)(void *), void *argument) {
  __typeof__(pthread_create) *original;
  find_original(&original, "pthread_create");
  return CORE_FAILS() ? EAGAIN : original(thread, attributes, run, argument);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

#pragma GCC visibility pop

void *host_allocate(void *unused, void *block, size_t old_size, size_t size) {
  (void)unused;
  if (size == 0) {
    free(block);
    return NULL;
  }
  bool grows = !block || size > old_size;
  return grows && target == LUA && next_fails() ? NULL : realloc(block, size);
}

/* starve("lua" or "core", first, last, fn, ...)
 *   -> the number of requests, and what pcall(fn, ...) gives */
static int starve(lua_State *L) {
  static const char *const names[] = {"lua", "core", NULL};
  requests = 0;
  first = luaL_checkinteger(L, 2);
  last = luaL_checkinteger(L, 3);
  target = luaL_checkoption(L, 1, NULL, names);
  int status = lua_pcall(L, lua_gettop(L) - 4, LUA_MULTRET, 0);
  target = NEITHER;
  lua_pushinteger(L, requests);
  lua_replace(L, 2);
  lua_pushboolean(L, status == LUA_OK);
  lua_replace(L, 3);
  return lua_gettop(L) - 1;
}

/* heap() -> the bytes that malloc has handed out */
static int heap(lua_State *L) {
  struct mallinfo2 info = mallinfo2();
  lua_pushinteger(L, (lua_Integer)info.uordblks + (lua_Integer)info.hblkhd);
  return 1;
}

/* cap(bytes): limits the address space */
static int cap(lua_State *L) {
  rlim_t bytes = (rlim_t)luaL_checkinteger(L, 1);
  const struct rlimit limit = {bytes, bytes};
  return luaL_fileresult(L, setrlimit(RLIMIT_AS, &limit) == 0, NULL);
}

void host_open_memory(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"starve", starve}, {"heap", heap}, {"cap", cap}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
