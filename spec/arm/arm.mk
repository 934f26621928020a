# Read after the Makefile by .ci/arm, so that the kernels are compiled with their usual flags.
ARM_FOLDERS = base kernels partition team
ARM_OBJECTS = $(filter-out %/topology.o,$(filter $(ARM_FOLDERS:%=$(BUILD)/csrc/%/%),$(CORE_OBJECTS)))

$(BUILD)/kernels.a: $(ARM_OBJECTS)
	rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/check: $(BUILD)/spec/arm/check.o $(BUILD)/spec/arm/topology.o $(BUILD)/kernels.a
	$(CC) -static -pthread $^ -lm -o $@

-include $(BUILD)/spec/arm/check.d

# The rest needs Lua and hwloc to link, so it is only parsed, with this machine's headers for them.
.PHONY: parse
parse:
	$(COMPILE) $(INTERPRETER) -idirafter /usr/include/$(shell gcc -print-multiarch) -fsyntax-only \
		$(filter-out $(ARM_OBJECTS:$(BUILD)/%.o=%.c),$(CORE_SOURCES)) $(RECORDER_SOURCES)
