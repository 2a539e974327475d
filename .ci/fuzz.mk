# `make fuzz`: libFuzzer on the price reader and the model loader, under
# AddressSanitizer and UBSan. Each corpus grows from run to run, and an input
# that fails is left beside it. Leaks are sought at the end alone, as Lua frees
# later than the input that allocated.

.PHONY: fuzz

FUZZ_TARGETS ?= prices saved
FUZZ_SECONDS ?= 60

FUZZ = $(CURDIR)/.build/fuzz
FUZZ_CFLAGS = -O1 -g -fno-omit-frame-pointer -fno-sanitize-recover=all \
  -fsanitize=fuzzer-no-link,address,undefined,float-cast-overflow

fuzz: export OPENBLAS_NUM_THREADS = 1
fuzz: export ASAN_OPTIONS = allocator_may_return_null=1 malloc_context_size=4
fuzz: build
	@$(MAKE) -s $(JOBS_FLAG) $(FUZZ)/fuzzer CC=clang BUILD=$(FUZZ) \
	  CFLAGS='$(FUZZ_CFLAGS)'
	@for target in $(FUZZ_TARGETS); do \
	  mkdir -p $(FUZZ)/$$target && \
	  $(LUA) spec/fuzz/seed.lua $$target $(FUZZ)/$$target && \
	  KBP_FUZZ_TARGET=spec.fuzz.$$target $(FUZZ)/fuzzer $(FUZZ)/$$target \
	    -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=10 \
	    -detect_leaks=0 -verbosity=0 -print_final_stats=1 \
	    -artifact_prefix=$(FUZZ)/$$target- || exit; \
	done

$(BUILD)/fuzzer: $(BUILD)/spec/fuzz/driver.o $(OBJECTS)
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LUA_LIBS) $(KBP_LIBS)
