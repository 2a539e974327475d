# Builds kbp into $(BUILD). `make demo` and `make test` are the entry points;
# docs/install.md lists every target and variable.

LUA        ?= lua5.4
LUA_INCDIR ?= /usr/include/lua5.4
LUA_LIBS   ?= -llua5.4
BUILD      ?= .build/release
CFLAGS     ?= -O2 -g
LIBFLAG    ?= -shared
JOBS       ?= $(shell getconf _NPROCESSORS_ONLN)

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib/lua/5.4
LUADIR ?= $(PREFIX)/share/lua/5.4

OPENBLAS_INCDIR ?= $(OPENBLAS_DIR:%=%/include)
OPENBLAS_LIBDIR ?= $(OPENBLAS_DIR:%=%/lib)
LAPACKE_INCDIR  ?= $(LAPACKE_DIR:%=%/include)
LAPACKE_LIBDIR  ?= $(LAPACKE_DIR:%=%/lib)

INCLUDES = $(addprefix -I,$(LUA_INCDIR) $(OPENBLAS_INCDIR) $(LAPACKE_INCDIR))
LIBDIRS  = $(foreach dir,$(OPENBLAS_LIBDIR) $(LAPACKE_LIBDIR), \
  -L$(dir) -Wl,-rpath,$(dir))

# Contraction stays off so that every vector level rounds alike.
KBP_CFLAGS = -std=c11 -D_POSIX_C_SOURCE=200809L -ffp-contract=off \
  -fno-math-errno -fPIC -fvisibility=hidden -pthread -Icsrc $(INCLUDES) \
  -Wall -Wextra -Wpedantic -Wshadow -Wvla -Wstrict-prototypes \
  -Wmissing-prototypes
# nodelete: OpenBLAS's threads must outlive a host's lua_close.
KBP_LIBS = -pthread -Wl,-z,nodelete $(LIBDIRS) -llapacke -lopenblas -lm

# A file named *_lanes.c is compiled once per vector level: see base/lanes.h.
SOURCES = $(wildcard csrc/*/*.c)
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o)
MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null)
VECTOR ?= $(if $(findstring x86_64,$(MACHINE)),avx512,plain)
LANES = $(filter %_lanes.c,$(SOURCES))
WIDE  = $(filter csrc/measure/% %/kernel_lanes.c %/vector_lanes.c,$(LANES))
AVX2_CFLAGS   = -mavx2 -mfma -DKBP_LEVEL_AVX2
AVX512_CFLAGS = -mavx512f -mavx512dq -mfma -DKBP_LEVEL_AVX512
ifneq ($(filter avx2 avx512,$(VECTOR)),)
  KBP_CFLAGS += -DKBP_HAVE_AVX2
  OBJECTS += $(LANES:%.c=$(BUILD)/%.avx2.o)
else ifneq ($(VECTOR),plain)
  $(error VECTOR must be avx512, avx2 or plain)
endif
ifeq ($(VECTOR),avx512)
  KBP_CFLAGS += -DKBP_HAVE_AVX512
  OBJECTS += $(WIDE:%.c=$(BUILD)/%.avx512.o)
endif
CORE = $(BUILD)/kbp/core.so
LOCALE = .build/locales/tr_TR

ROCKSPEC = $(wildcard kbp-*.rockspec)
LAUNCHER = lua/kbp/cli/kbp
MODULES  = $(shell cd lua && find kbp -name '*.lua')

export LUA_PATH_5_4  = $(CURDIR)/lua/?.lua;$(CURDIR)/lua/?/init.lua;;
export LUA_CPATH_5_4 = $(abspath $(BUILD))/?.so;;

MAKEFLAGS += --no-print-directory
JOBS_FLAG = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))
SETUP = CC='$(CC) $(INCLUDES)' LUA='$(LUA)' .ci/setup

.PHONY: build hosts demo test bench install uninstall dist clean always
.DELETE_ON_ERROR:

build:
	@$(MAKE) -s $(JOBS_FLAG) $(CORE)

$(CORE): $(OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(LIBFLAG) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(KBP_LIBS)

$(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(CC) $(KBP_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.avx2.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(CC) $(KBP_CFLAGS) $(CFLAGS) $(AVX2_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.avx512.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(CC) $(KBP_CFLAGS) $(CFLAGS) $(AVX512_CFLAGS) -MMD -MP -c -o $@ $<

# The C hosts of the specs and the examples, and the specs' comma locale.
hosts:
	@$(MAKE) -s $(JOBS_FLAG) $(CORE) $(BUILD)/host $(BUILD)/embed $(LOCALE)

$(BUILD)/host: $(patsubst %.c,$(BUILD)/%.o,$(wildcard spec/host/*.c))
$(BUILD)/embed: $(BUILD)/examples/embed.o
$(BUILD)/host $(BUILD)/embed:
	$(CC) $(CFLAGS) $(LDFLAGS) -rdynamic -pthread -o $@ $^ $(LUA_LIBS) -ldl -lm

# A sanitizer calls this file's realloc before it is ready to watch it.
$(BUILD)/spec/host/memory.o: private override CFLAGS += -fno-sanitize=all

$(LOCALE):
	@mkdir -p $(@D)
	localedef -i tr_TR -f ISO-8859-9 $@

# Rewritten only when the flags change, which then rebuilds everything.
FLAGS = $(CC) $(KBP_CFLAGS) $(CFLAGS) $(LDFLAGS) $(KBP_LIBS)
$(BUILD)/flags: always
	@mkdir -p $(@D)
	@echo '$(FLAGS)' | cmp -s - $@ || echo '$(FLAGS)' >$@

demo:
	@$(SETUP) build
	@$(MAKE) build
	$(LUA) $(LAUNCHER) run examples/data/ecb_rates.csv --report .build/demo

# SPEC narrows the run: make test SPEC=spec/paths
test:
	@$(SETUP) build test
	@$(MAKE) hosts
	$(LUA) "$$(command -v busted)" $(SPEC)

# ONLY narrows the run: make bench ONLY=search
bench: build
	$(LUA) spec/bench/main.lua $(ONLY)

install: build
	install -D $(CORE) '$(DESTDIR)$(LIBDIR)/kbp/core.so'
	@for module in $(MODULES); do \
	  install -D -m 644 lua/$$module '$(DESTDIR)$(LUADIR)'/$$module || exit; \
	done
	install -D $(LAUNCHER) '$(DESTDIR)$(BINDIR)/kbp'
	sed -i '1s|lua5.4|$(LUA)|' '$(DESTDIR)$(BINDIR)/kbp'

uninstall:
	rm -rf '$(DESTDIR)$(LIBDIR)/kbp' '$(DESTDIR)$(LUADIR)/kbp'
	rm -f '$(DESTDIR)$(BINDIR)/kbp'

# The source rock: a zip of the rockspec and an archive of the last commit.
RELEASE = $(ROCKSPEC:%-1.rockspec=%)
dist:
	rm -rf .build/dist && mkdir -p .build/dist
	git archive --prefix=$(RELEASE)/ -o .build/dist/$(RELEASE).tar.gz HEAD
	zip -qj .build/dist/$(RELEASE)-1.src.rock $(ROCKSPEC) .build/dist/*.tar.gz

clean:
	rm -rf .build

include .ci/checks.mk .ci/fuzz.mk
-include $(OBJECTS:.o=.d) $(wildcard $(BUILD)/spec/*/*.d)
