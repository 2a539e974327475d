/* The parts of the specs' C host. Each adds functions to the table on top of
 * the stack, which scripts know as `host`. */
#ifndef HOST_H
#define HOST_H

#include <lauxlib.h>
#include <lua.h>

/* Lua's allocator, with the failures that a script asks for. */
void *host_allocate(void *unused, void *block, size_t old_size, size_t size);

void host_open_memory(lua_State *L);
void host_open_process(lua_State *L);

#endif
