# make            build into build/; installs nothing
# make demo       real scaling studies, and a trace
# make test       the specs (SPEC=file for one)
# make bench      parlab against its peers (ONLY=word for some; PARLAB_ISA=avx2 limits both)
# make lint       the linters and the type checker
# make reference  docs/reference.md, from the doc comments and the schemas of options
# make static     build/lib/libparlab.a, for a host that links everything
# make install    PREFIX=dir, DESTDIR=dir
#
# LUA=interpreter builds for another Lua, and LUA_CFLAGS=-Idir names its headers.
# demo, test and bench first install the Debian or Ubuntu packages that they lack.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LUADIR ?= $(PREFIX)/share/lua/$(LUA_VERSION)
LIBDIR ?= $(PREFIX)/lib/lua/$(LUA_VERSION)
INCDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
PKGCONFIGDIR ?= $(PREFIX)/lib/pkgconfig
# Where the installed command looks for its modules. LuaRocks moves them after `make install`.
RUN_LUADIR ?= $(LUADIR)
RUN_LIBDIR ?= $(LIBDIR)

BUILD ?= build
LUA ?= lua5.4
CFLAGS ?= -O2 -g
# Asked at its first use, since Lua may have yet to be installed.
LUA_VERSION = $(eval LUA_VERSION := $(shell $(LUA) -e 'print(_VERSION:sub(5))'))$(LUA_VERSION)
LUA_CFLAGS ?= $(shell pkg-config --cflags lua$(LUA_VERSION))
JOBS ?= $(shell nproc)

WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
LUA_INCLUDES = $(patsubst -I%,-isystem %,$(LUA_CFLAGS))
LANGUAGE = -std=c11 -D_GNU_SOURCE -Icsrc -Icsrc/include $(LUA_INCLUDES)
INTERPRETER = '-DPL_INTERPRETER="$(LUA)"'
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) -fPIC -fno-plt -fno-semantic-interposition -pthread \
	$(CPPFLAGS) $(CFLAGS)
# nodelete: lua_close must not unmap code that a thread or a fork handler may still run.
SHARED = -shared -pthread -Wl,-z,nodelete,-Bsymbolic $(CFLAGS) $(LDFLAGS)

# A file named *.simd.c is compiled once for each instruction set (see csrc/base/simd.h).
MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null)
X86_ISAS = $(if $(findstring x86_64,$(MACHINE)),avx2 avx512)
ISAS := portable $(if $(PORTABLE),,$(X86_ISAS))
LANGUAGE += $(if $(PORTABLE),-DPL_PORTABLE_ONLY)
SIMD_LEVEL = -O3
SIMD_FLAGS = $(SIMD_LEVEL) -ffp-contract=fast -fopenmp-simd
# For Arm, gcc moves loads forward until the kernels spill. Clang has no such pass.
ISA_FLAGS_portable = $(if $(findstring aarch64,$(MACHINE)),-fno-schedule-insns \
	-Wno-ignored-optimization-argument)
ISA_FLAGS_avx2 = -mavx2 -mfma -mbmi2 -mpopcnt
ISA_FLAGS_avx512 = $(ISA_FLAGS_avx2) -mavx512f -mavx512dq -mavx512bw -mavx512vl \
	-mprefer-vector-width=512

EDITOR_SOURCE = csrc/bind/editor.c
PRELOAD_SOURCE = csrc/bind/preload.c
SOURCES := $(sort $(shell find csrc -name '*.c' ! -path $(EDITOR_SOURCE) ! -path $(PRELOAD_SOURCE) \
	! -path 'csrc/trace/*' ! -path 'csrc/recorder/*' ! -name message_costs.c) csrc/trace/board.c)
SIMD_SOURCES = $(filter %.simd.c,$(SOURCES))
OPENMP_SOURCES = $(filter %/openmp.c,$(SOURCES))
OPENCL_SOURCES = $(filter csrc/opencl/% csrc/bind/opencl/%,$(SOURCES))
MPI_SOURCES = $(filter csrc/mpi/% csrc/bind/mpi/%,$(SOURCES))
CORE_SOURCES = $(filter-out $(SIMD_SOURCES) $(OPENMP_SOURCES) $(OPENCL_SOURCES) $(MPI_SOURCES),$(SOURCES))
OPENMP_OBJECTS = $(OPENMP_SOURCES:%.c=$(BUILD)/%.o)
CORE_OBJECTS = $(CORE_SOURCES:%.c=$(BUILD)/%.o) \
	$(foreach isa,$(ISAS),$(SIMD_SOURCES:%.simd.c=$(BUILD)/%.$(isa).o))
CORE = $(BUILD)/lib/parlab/core.so
MODULES = $(CORE) $(BUILD)/lib/parlab/openmp.so

# The OpenCL back end is built where its headers and loader are found. OPENCL= leaves it out.
OPENCL ?= $(shell echo 'int main(void) { return !clFinish; }' | $(CC) $(CPPFLAGS) $(LDFLAGS) -w \
	-include CL/cl.h -x c - -lOpenCL -o /dev/null 2>/dev/null && echo yes)
OPENCL_OBJECTS = $(OPENCL_SOURCES:%.c=$(BUILD)/%.o)
OPENCL_MODULE := $(if $(OPENCL),$(BUILD)/lib/parlab/opencl_core.so)
MODULES += $(OPENCL_MODULE)

# The line editor of `parlab repl` is built where libedit is found.
EDITOR_LIBS := $(shell pkg-config --libs libedit 2>/dev/null)
MODULES += $(if $(EDITOR_LIBS),$(BUILD)/lib/parlab/editor.so)

include csrc/mpi/mpi.mk
include csrc/trace/trace.mk
include csrc/recorder/recorder.mk

.PHONY: all static install demo test specs bench lint reference surface clean
.DELETE_ON_ERROR:

all: $(MODULES) $(BUILD)/bin/parlab

# A record changes only when its CHOICE does, and then what depends on it is built again.
$(BUILD)/%.choice: FORCE
	@mkdir -p $(@D)
	@[ '$(CHOICE)' = "$$(cat $@ 2>/dev/null)" ] || echo '$(CHOICE)' >$@

$(BUILD)/lua.choice: CHOICE = $(LUA) $(LUA_CFLAGS)
LUA_SOURCES = $(filter csrc/lua/% csrc/workers/% csrc/bind/%,$(SOURCES)) $(EDITOR_SOURCE)
LUA_OBJECTS = $(LUA_SOURCES:%.c=$(BUILD)/%.o)
$(LUA_OBJECTS) $(BUILD)/preload.o $(BUILD)/bin/parlab: $(BUILD)/lua.choice
# Lua's folder may hold another iconv.h or hwloc.h than those of the libraries that are linked.
$(filter-out $(LUA_OBJECTS),$(CORE_OBJECTS)): LUA_INCLUDES =
$(BUILD)/csrc/bind/core.o: LANGUAGE += $(INTERPRETER)

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

define simd_rule
$$(BUILD)/%.$(1).o: %.simd.c Makefile
	@mkdir -p $$(@D)
	$$(COMPILE) $$(SIMD_FLAGS) $$(ISA_FLAGS_$(1)) -DPL_ISA=$(1) -MMD -MP -c $$< -o $$@
endef
$(foreach isa,$(ISAS),$(eval $(call simd_rule,$(isa))))

$(ISAS:%=$(BUILD)/csrc/kernels/mandelbrot/row.%.o): SIMD_FLAGS += -ffp-contract=off
$(ISAS:%=$(BUILD)/csrc/kernels/elementwise/blocks.%.o): SIMD_FLAGS += -fno-math-errno -fno-trapping-math
# Its loops are unrolled by hand: -O3 would only make copies of them.
$(ISAS:%=$(BUILD)/csrc/kernels/matmul/tiles.%.o): SIMD_FLAGS += -O2
$(BUILD)/csrc/kernels/mandelbrot/mandelbrot.o: LANGUAGE += -ffp-contract=off
$(OPENMP_OBJECTS): LANGUAGE += -fopenmp

# The back ends are linked against it. By this name each finds it in its own folder, wherever that
# is installed and however the host has loaded it.
$(CORE): $(CORE_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(SHARED) '-Wl,-soname,$$ORIGIN/core.so' $^ -lhwloc -lm -o $@

$(BUILD)/lib/parlab/openmp.so: $(OPENMP_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(SHARED) -fopenmp $^ -o $@

$(BUILD)/lib/parlab/editor.so: $(EDITOR_SOURCE:%.c=$(BUILD)/%.o)
	@mkdir -p $(@D)
	$(CC) $(SHARED) $^ $(EDITOR_LIBS) -o $@

LUA_MODULES = $(sort $(shell find lua -name '*.lua' ! -path 'lua/parlab/meta/*'))
module_name = $(subst /,.,$(patsubst %/init,%,$(1:lua/%.lua=%)))
module_row = X($(subst .,_,$(call module_name,$(1))),"$(call module_name,$(1))","$(1)")

$(BUILD)/preload.o: $(PRELOAD_SOURCE) $(LUA_MODULES) Makefile
	@mkdir -p $(@D)
	@$(COMPILE) '-DPL_LUA_MODULES(X)=$(foreach file,$(LUA_MODULES),$(call module_row,$(file)))' \
		-c $< -o $@

# Several objects share a name, so the archive is made afresh and appended to.
$(BUILD)/lib/libparlab.a: $(CORE_OBJECTS) $(BUILD)/preload.o
	@mkdir -p $(@D)
	rm -f $@ && $(AR) qcs $@ $^

static: $(BUILD)/lib/libparlab.a

# It embeds the .cl files.
$(BUILD)/lib/parlab/opencl_core.so: $(OPENCL_OBJECTS) $(CORE)
	@mkdir -p $(@D)
	$(CC) $(SHARED) $^ -lOpenCL -lm -o $@
$(filter $(BUILD)/csrc/opencl/kernels/%,$(OPENCL_OBJECTS)): $(wildcard csrc/opencl/kernels/*.cl)

# $(call launcher,LUADIR,LIBDIR,FILE) writes the `parlab` command.
launcher = { echo "\#!$$(command -v $(LUA))"; \
	echo 'package.path = [[$(1)/?.lua;$(1)/?/init.lua;]] .. package.path'; \
	echo 'package.cpath = [[$(2)/?.so;]] .. package.cpath'; \
	echo 'os.exit(require("parlab.cli").main(arg), true)'; } > "$(3)" && chmod 755 "$(3)"

$(BUILD)/bin/parlab: Makefile
	@mkdir -p $(@D)
	@$(call launcher,$(CURDIR)/lua,$(abspath $(BUILD))/lib,$@)

install: all
	install -d "$(DESTDIR)$(BINDIR)" "$(DESTDIR)$(LIBDIR)/parlab" "$(DESTDIR)$(INCDIR)"
	install -m 755 $(MODULES) "$(DESTDIR)$(LIBDIR)/parlab"
	install -m 644 csrc/include/parlab.h "$(DESTDIR)$(INCDIR)"
	for file in $(patsubst lua/%,%,$(shell find lua -name '*.lua')); do \
		install -D -m 644 "lua/$$file" "$(DESTDIR)$(LUADIR)/$$file" || exit; done
	@$(call launcher,$(RUN_LUADIR),$(RUN_LIBDIR),$(DESTDIR)$(BINDIR)/parlab)
	install -D -m 644 -t "$(DESTDIR)$(LUADIR)/parlab/help/pages" docs/*.md
	@$(call install_output,$(PKGCONFIGDIR)/parlab.pc,$(PKG_CONFIG_FILE))
	@$(if $(HAS_ARGPARSE),$(INSTALL_COMMAND_FILES),echo "No man page or completions: $(LUA) lacks argparse.")

# $(call install_output,FILE,COMMAND)
install_output = install -d "$$(dirname "$(DESTDIR)$(1)")" && $(2) >"$(DESTDIR)$(1)" && chmod 644 "$(DESTDIR)$(1)"
HAS_ARGPARSE = $(shell $(LUA) -e 'require "argparse"' 2>/dev/null && echo yes)
INSTALL_COMMAND_FILES = $(call install_output,$(DATADIR)/man/man1/parlab.1,$(BUILD)/bin/parlab --man) && \
	$(call install_completion,bash,bash-completion/completions/parlab) && \
	$(call install_completion,zsh,zsh/site-functions/_parlab) && \
	$(call install_completion,fish,fish/vendor_completions.d/parlab.fish)
install_completion = $(call install_output,$(DATADIR)/$(2),$(BUILD)/bin/parlab --completion $(1))

# Its path is relative, since a packed rock moves. It requires Lua's package if parlab was built on that.
REQUIRED_LUA = $(if $(filter $(LUA_CFLAGS),$(shell pkg-config --cflags lua$(LUA_VERSION) 2>/dev/null)),lua$(LUA_VERSION))
PKG_CONFIG_FILE = printf '%s\n' \
	"includedir=\$${pcfiledir}/$$(realpath -ms --relative-to="$(PKGCONFIGDIR)" "$(INCDIR)")" \
	'lua_version=$(LUA_VERSION)' '' 'Name: parlab' 'Description: parlab.h, for programs that embed Lua' \
	"Version: $$(sed -n 's/.*define PARLAB_VERSION "\(.*\)"/\1/p' csrc/include/parlab.h)" \
	'Requires: $(REQUIRED_LUA)' 'Cflags: -I$${includedir} $(if $(REQUIRED_LUA),,$(LUA_CFLAGS))'

IN_TREE = LUA_PATH_$(subst .,_,$(LUA_VERSION))='$(CURDIR)/lua/?.lua;$(CURDIR)/lua/?/init.lua;;' \
	LUA_CPATH_$(subst .,_,$(LUA_VERSION))='$(abspath $(BUILD))/lib/?.so;;' PARLAB_BUILD='$(abspath $(BUILD))'
QUIET_MAKE = $(MAKE) --no-print-directory -s -j$(JOBS)

packages-%:
	@.ci/packages $*

demo: packages-demo
	@echo "Building parlab..." && $(QUIET_MAKE) all
	@$(IN_TREE) $(LUA) examples/demo.lua

test: packages-test
	@$(QUIET_MAKE) specs

# SPEC_ENV is for the sanitizers, whose run time must be loaded before the interpreter. All builds
# share a cache, since PoCL compiles slowly.
specs: all
	@$(IN_TREE) XDG_CACHE_HOME='$(CURDIR)/build/cache' LUA='$(LUA)' JOBS=$(JOBS) \
		SPEC_ENV='$(SPEC_ENV)' SPEC_FLAGS='$(SPEC_FLAGS)' spec/run $(or $(SPEC),spec)

SCHEMA_MODULES = $(foreach file,$(shell grep -rl 'schema."parlab' lua),$(call module_name,$(file)))

reference: all
	@$(IN_TREE) $(LUA) -l core=parlab.core -l types=parlab.help.option_types \
		-e 'assert(core.text.write_file("lua/parlab/meta/options.lua", types "$(SCHEMA_MODULES)"))'
	@$(IN_TREE) $(LUA) -l core=parlab.core -l reference=parlab.help.reference \
		-e 'assert(core.text.write_file("docs/reference.md", reference()))'

surface: all
	@$(IN_TREE) $(LUA) -e 'require("spec.release.surface").record()'

ifeq ($(PARLAB_ISA),avx2)
PEER_ARCH = -march=native -mno-avx512f
PEER_ENV = OPENBLAS_CORETYPE=Haswell NPY_DISABLE_CPU_FEATURES='X86_V4 AVX512_ICL AVX512_SPR'
else
PEER_ARCH = -march=native
# OpenBLAS falls back to AVX2 on processors that are newer than itself, which would flatter us.
PEER_ENV = $(shell grep -qw avx512vl /proc/cpuinfo && echo OPENBLAS_CORETYPE=SkylakeX)
endif
$(BUILD)/peers.choice: CHOICE = $(PEER_ARCH)

bench: packages-bench
	@$(QUIET_MAKE) all $(addprefix $(BUILD)/lib/,peers.so blas_peer.so experiments_peer.so opencl_peers.so mpi_peer.so)
	@$(IN_TREE) $(PEER_ENV) $(LUA) spec/bench/run.lua "$(ONLY)"

# The peers get every advantage that the compiler can give them on this machine.
$(BUILD)/lib/peers.so: $(wildcard spec/bench/peers*) csrc/include/parlab.h Makefile $(BUILD)/peers.choice
	$(CXX) -std=c++17 -O3 $(PEER_ARCH) -fPIC -Icsrc/include -c spec/bench/peers_cxx.cpp -o $(BUILD)/peers_cxx.o
	$(COMPILE) -O3 $(PEER_ARCH) -ffp-contract=fast -fopenmp $(SHARED) -O3 \
		spec/bench/peers.c $(BUILD)/peers_cxx.o \
		$$(pkg-config --cflags --libs openblas tbb libhwy-contrib) -lhwy -lstdc++ -o $@

$(BUILD)/lib/blas_peer.so: spec/bench/blas_peer.c csrc/include/parlab.h Makefile
	$(COMPILE) $(SHARED) $< -o $@

$(BUILD)/lib/experiments_peer.so: spec/bench/experiments_peer.c csrc/include/parlab.h Makefile
	$(COMPILE) -std=gnu11 -march=native -fopenmp $(SHARED) -O3 $< -o $@

$(BUILD)/lib/opencl_peers.so: spec/bench/opencl_peers.c csrc/include/parlab.h Makefile
	$(COMPILE) $(SHARED) $< -lclblast -lOpenCL -o $@

# The steps that clang-tidy follows in a function. Its own 225000 takes CI past 20 minutes.
ANALYZER_NODES ?= 20000
C_FILES = $(shell find csrc spec examples -name '*.[ch]' -o -name '*.cpp')
LUALS ?= lua-language-server

lint:
	luacheck --quiet --no-color .
	$(LUALS) --check . --checklevel=Warning --logpath=$(BUILD)/luals
	clang-format --dry-run --Werror $(C_FILES)
	printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P$(JOBS) -I{} \
		clang-tidy --quiet {} -- $(LANGUAGE) $(MPI_INCLUDES) $(WARNINGS) -fopenmp -DPL_ISA=portable \
		$(INTERPRETER) -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES)

clean:
	rm -rf $(BUILD)

-include $(CORE_OBJECTS:.o=.d) $(OPENMP_OBJECTS:.o=.d)
-include $(OPENCL_OBJECTS:.o=.d)
