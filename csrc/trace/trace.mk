# The library that is preloaded into a traced program. It needs x86-64 and glibc 2.35; without it,
# a trace samples /proc. TRACE= leaves it out.
TRACE_PROBE = int main(void) { return !_dl_find_object + REG_RIP + PR_SYS_DISPATCH_ON; }
TRACE ?= $(shell echo '$(TRACE_PROBE)' | \
	$(CC) -D_GNU_SOURCE -w -include dlfcn.h -include ucontext.h -include sys/prctl.h -x c - \
	-o /dev/null 2>/dev/null && echo yes)
TRACE_SOURCES = $(wildcard csrc/trace/*.c)
TRACE_OBJECTS = $(TRACE_SOURCES:csrc/trace/%.c=$(BUILD)/preloaded/%.o)
MODULES += $(if $(TRACE),$(BUILD)/lib/parlab/preload_trace.so)

# CFLAGS are left out: a sanitizer's run time has no place in someone else's program.
TRACE_FLAGS = -O2 -g -fPIC -fno-plt -fvisibility=hidden -fasynchronous-unwind-tables \
	-U_FORTIFY_SOURCE

$(BUILD)/preloaded/%.o: csrc/trace/%.c csrc/trace/trace.mk
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(TRACE_FLAGS) -MMD -MP -c $< -o $@

# An unwinder of its own shares no lock with the program's.
$(BUILD)/lib/parlab/preload_trace.so: $(TRACE_OBJECTS)
	@mkdir -p $(@D)
	$(CC) -shared -static-libgcc -Wl,-z,now,-z,initfirst,-z,defs,--exclude-libs,ALL $^ -o $@

-include $(TRACE_OBJECTS:.o=.d)
