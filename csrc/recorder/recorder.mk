# The library that is preloaded into a build. It takes the flags of the tracer's, for its reasons.
RECORDER_SOURCES = $(wildcard csrc/recorder/*.c)
MODULES += $(BUILD)/lib/parlab/preload_build.so

$(BUILD)/lib/parlab/preload_build.so: $(wildcard csrc/recorder/*)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(TRACE_FLAGS) -shared -pthread -Wl,-z,now,-Bsymbolic $(RECORDER_SOURCES) \
		-ldl -o $@
