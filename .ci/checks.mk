# The contributor's targets: format, lint, sanitize, races, coverage and levels.

.PHONY: format lint lint-c lint-lua sanitize races coverage levels

# FILES narrows `format` and `lint`: make lint FILES='csrc/learn lua/kbp/learn'
FILES    ?= csrc lua spec examples .ci
C_FILES   = $(shell find $(FILES) -name '*.[ch]')
LUA_FILES = $(shell find $(FILES) -name '*.lua' -o -path $(LAUNCHER))
ANNOTATED = $(filter lua/%,$(LUA_FILES))

format:
	$(if $(C_FILES),clang-format -i $(C_FILES))
	$(if $(LUA_FILES),stylua $(LUA_FILES))

lint:
	@$(MAKE) -s -k $(JOBS_FLAG) --output-sync lint-lua lint-c

lint-c: $(addprefix lint/,$(filter %.c,$(C_FILES)))
	$(if $(C_FILES),clang-format --dry-run -Werror $(C_FILES))

# gcc's warnings need a full build, so .ci/run makes its own with -Werror.
STRICT = clang $(KBP_CFLAGS) -Werror -fsyntax-only
lint/%.c: always
	$(STRICT) $*.c
	$(if $(filter %/$*.avx2.o,$(OBJECTS)),$(STRICT) $(AVX2_CFLAGS) $*.c)
	$(if $(filter %/$*.avx512.o,$(OBJECTS)),$(STRICT) $(AVX512_CFLAGS) $*.c)
	clang-tidy --quiet $*.c -- $(KBP_CFLAGS) -fno-caret-diagnostics \
	  -Xclang -analyzer-config -Xclang max-nodes=25000

lint-lua:
	$(if $(LUA_FILES),stylua --check $(LUA_FILES))
	$(if $(LUA_FILES),luacheck -q $(LUA_FILES))
	$(if $(ANNOTATED),$(LUA) .ci/annotations.lua $(ANNOTATED))

# The runtime goes into a copy of the interpreter, as LD_PRELOAD would reach
# shells and browsers too. Reports go to files, so that a fault in a child
# process cannot pass for the failure that a spec expects of it.
SANITIZE = $(CURDIR)/.build/sanitize
sanitize: export KBP_SANITIZED = 1
sanitize: export ASAN_OPTIONS = \
  detect_leaks=1 handle_abort=1 allocator_may_return_null=1 \
  log_path=$(SANITIZE)/report
sanitize: export UBSAN_OPTIONS = print_stacktrace=1 abort_on_error=1
sanitize:
	@mkdir -p $(SANITIZE) && rm -f $(SANITIZE)/report.*
	@patchelf --add-needed "$$(gcc -print-file-name=libasan.so)" \
	  --output $(SANITIZE)/lua "$$(command -v $(LUA))"
	@$(MAKE) test CC=gcc BUILD=$(SANITIZE) LUA=$(SANITIZE)/lua \
	  CFLAGS='-O1 -g1 -fno-omit-frame-pointer -fno-sanitize-recover=all \
	    -fsanitize=address,undefined,float-cast-overflow'; \
	status=$$?; \
	for report in $$(grep -lsE 'ERROR|CHECK' $(SANITIZE)/report.*); do \
	  cat $$report; status=1; \
	done; exit $$status

# ThreadSanitizer cannot see how OpenBLAS's own threads wait for each other.
races: export OPENBLAS_NUM_THREADS = 1
races:
	@$(MAKE) test SPEC='--tags=threads spec/boundary' CC=gcc VECTOR=plain \
	  BUILD=$(CURDIR)/.build/races CFLAGS='-O1 -g1 -fsanitize=thread'

# Examples assert too little to count. Atomic counters would be far slower.
COVERAGE = $(CURDIR)/.build/coverage
LEAST_COVERAGE = 90
coverage: export KBP_LINE_LOG = $(COVERAGE)/lines.log
coverage: $(COVERAGE)/linelog.so
	@find $(COVERAGE) -name '*.gcda' -delete && rm -f $(KBP_LINE_LOG)
	@LUA_INIT_5_4='package.loadlib("$<", "luaopen_linelog")()' \
	  $(MAKE) test CC=gcc BUILD=$(COVERAGE) VECTOR=$(VECTOR:avx512=avx2) \
	    CFLAGS='-O1 --coverage -fprofile-update=single' \
	    SPEC='--exclude-tags=boundary,examples $(SPEC)'
	@gcov --stdout $$(find $(COVERAGE) -name '*.gcno') 2>/dev/null \
	  | $(LUA) .ci/coverage.lua $(LEAST_COVERAGE) $(KBP_LINE_LOG) \
	    $(addprefix lua/,$(filter-out kbp/meta/%,$(MODULES)))

$(COVERAGE)/linelog.so: .ci/linelog.c
	@mkdir -p $(@D)
	@$(CC) $(KBP_CFLAGS) -O2 $(LIBFLAG) -Wl,-z,nodelete -o $@ $<

# The specs of the vector code at its plain level and under the other compiler,
# and the answers of each narrower level against the usual one's.
PLAIN = $(CURDIR)/.build/plain
AVX2  = $(CURDIR)/.build/avx2
levels: build
	@$(MAKE) test CC=clang VECTOR=plain BUILD=$(PLAIN) \
	  SPEC='$(wildcard $(addprefix spec/,paths measure learn cvar))'
	@$(LUA) .ci/answers.lua >$(PLAIN)/answers
	@LUA_CPATH_5_4='$(PLAIN)/?.so;;' $(LUA) .ci/answers.lua $(PLAIN)/answers
ifeq ($(VECTOR),avx512)
	@$(MAKE) build VECTOR=avx2 BUILD=$(AVX2) CFLAGS=-O1
	@LUA_CPATH_5_4='$(AVX2)/?.so;;' $(LUA) .ci/answers.lua $(PLAIN)/answers
endif
