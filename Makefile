# Builds kbp into $(BUILD). `make demo` and `make test` are the entry points.

LUA        ?= lua5.4
LUA_INCDIR ?= /usr/include/lua5.4
BUILD      ?= .build/release
CFLAGS     ?= -O2 -g
LIBFLAG    ?= -shared

# Contraction stays off so that every vector level rounds alike.
KBP_CFLAGS = -std=c11 -D_POSIX_C_SOURCE=200809L -ffp-contract=off \
  -fno-math-errno -fPIC -fvisibility=hidden -pthread -Icsrc -I$(LUA_INCDIR) \
  -Wall -Wextra -Wpedantic -Wshadow -Wvla -Wstrict-prototypes \
  -Wmissing-prototypes
# nodelete: OpenBLAS's threads must outlive a host's lua_close.
KBP_LIBS = -pthread -Wl,-z,nodelete -llapacke -lopenblas -lm

# A file named *_lanes.c is compiled once per vector level: see base/lanes.h.
SOURCES = $(wildcard csrc/*/*.c)
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o)
VECTOR ?= $(if $(findstring x86_64,$(shell $(CC) -dumpmachine)),avx2,plain)
ifeq ($(VECTOR),avx2)
  KBP_CFLAGS += -DKBP_HAVE_AVX2
  OBJECTS += $(patsubst %.c,$(BUILD)/%.avx2.o,$(filter %_lanes.c,$(SOURCES)))
endif
CORE = $(BUILD)/kbp/core.so

export LUA_PATH_5_4  = $(CURDIR)/lua/?.lua;$(CURDIR)/lua/?/init.lua;;
export LUA_CPATH_5_4 = $(abspath $(BUILD))/?.so;;

.PHONY: build test bench format clean

build: $(CORE)

$(CORE): $(OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(LIBFLAG) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(KBP_LIBS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(KBP_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.avx2.o: %.c
	@mkdir -p $(@D)
	$(CC) $(KBP_CFLAGS) $(CFLAGS) -mavx2 -mfma -DKBP_LEVEL_AVX2 -MMD -MP -c -o $@ $<

# SPEC narrows the run: make test SPEC=spec/paths
test: build
	$(LUA) "$$(command -v busted)" $(SPEC)

# ONLY narrows the run: make bench ONLY=search
bench: build
	$(LUA) spec/bench/main.lua $(ONLY)

format:
	clang-format -i $$(find csrc spec examples -name '*.[ch]')
	stylua lua spec examples

clean:
	rm -rf .build

-include $(OBJECTS:.o=.d)
