/* What the bindings of models share. */
#ifndef KBP_BINDING_LEARN_H
#define KBP_BINDING_LEARN_H

#include "binding/binding.h"
#include "learn/model.h"

/* Reads the table of settings at `index`, whose values Lua has checked. */
kbp_model_settings kbp_check_model_settings(lua_State *L, int index);

/* Where a kernel written in Lua is, for one call from Lua. */
typedef struct {
  lua_State *L;
  int function;
} kbp_lua_kernel;

/* Pushes the `kernel` of the settings at `index`, and lets `kernel` call it. */
void kbp_lua_kernel_start(kbp_lua_kernel *self, lua_State *L, int index,
                          kbp_kernel *kernel);

/* Whether the value at `index` is a flat array of numbers. */
bool kbp_is_flat(lua_State *L, int index);

/* Inputs: rows, or one flat row. Raises unless there are `inputs` columns;
 * zero stands for any number. */
kbp_matrix kbp_check_inputs(lua_State *L, int index, size_t inputs);

/* X, Y and the weights or nil, from `index` on. They must suit `model`, or
 * without one have a row that has weight. */
kbp_examples kbp_check_examples(lua_State *L, int index,
                                const kbp_model *model);

/* As kbp_check_status, with the messages of models. */
void kbp_check_model_status(lua_State *L, kbp_status status);

#endif
