# parlab.mpi_core, which is built against the MPI of the mpicc on the PATH, or else the one that
# pkg-config knows. docs/installing.md lists the variables that choose another.
MPI_RECORD = $(BUILD)/mpi_flags.mk

# `sudo make install` has another PATH, and must install what was built.
ifeq ($(MAKECMDGOALS) $(origin MPICC) $(origin MPI_PACKAGE),install undefined undefined)
$(eval $(file <$(MPI_RECORD)))
endif

ifeq ($(origin MPI_PACKAGE),undefined)
MPICC ?= mpicc
MPICC_COMMAND := $(shell $(MPICC) -show 2>/dev/null)
ifeq ($(MPICC_COMMAND)$(origin MPICC),command line)
$(error `$(MPICC) -show` has failed)
endif
endif

ifneq ($(MPICC_COMMAND),)
# Only its flags are taken, since the rest of parlab is compiled by CC.
MPICC_FLAGS = $(wordlist 2,$(words $(MPICC_COMMAND)),$(MPICC_COMMAND))
MPI_CFLAGS ?= $(filter -I% -D%,$(MPICC_FLAGS))
# Without the run path, the loader may take the system's library of the same name.
MPI_RUN_PATH = $(patsubst -L%,-Xlinker -rpath=%,$(filter -L%,$(MPICC_FLAGS)))
MPI_LIBS ?= $(filter-out -I% -D%,$(MPICC_FLAGS)) $(MPI_RUN_PATH)
else
MPI_PACKAGE ?= $(shell for name in mpi-c ompi-c mpich; do \
	pkg-config --exists $$name 2>/dev/null && echo $$name && break; done)
MPI_CFLAGS ?= $(if $(MPI_PACKAGE),$(shell pkg-config --cflags $(MPI_PACKAGE)))
MPI_LIBS ?= $(if $(MPI_PACKAGE),$(shell pkg-config --libs $(MPI_PACKAGE)))
endif

MPI_INCLUDES := $(patsubst -I%,-isystem %,$(MPI_CFLAGS))
MPI_OBJECTS = $(MPI_SOURCES:%.c=$(BUILD)/%.o)
MODULES += $(if $(MPI_LIBS),$(BUILD)/lib/parlab/mpi_core.so)
.DEFAULT_GOAL = all

$(MPI_OBJECTS): LANGUAGE += $(MPI_INCLUDES)

# The record changes only when the flags do, and then all that uses MPI is built again.
$(MPI_OBJECTS) $(BUILD)/lib/mpi_peer.so: $(MPI_RECORD)
$(MPI_RECORD): FORCE
	@mkdir -p $(@D)
	@flags=$$(printf '%s ?= %s\n' MPI_CFLAGS '$(strip $(MPI_CFLAGS))' \
		MPI_LIBS '$(strip $(MPI_LIBS))'); \
		[ "$$flags" = "$$(cat $@ 2>/dev/null)" ] || printf '%s\n' "$$flags" >$@
FORCE:

$(BUILD)/lib/parlab/mpi_core.so: $(MPI_OBJECTS) $(CORE)
	@mkdir -p $(@D)
	$(CC) $(SHARED) $^ $(MPI_LIBS) -lm -o $@

# The peer of the ping-pong benchmark.
$(BUILD)/lib/mpi_peer.so: spec/bench/mpi_peer.c csrc/include/parlab.h Makefile
	$(COMPILE) $(MPI_INCLUDES) $(SHARED) -O3 -march=native $< $(MPI_LIBS) -o $@

-include $(MPI_OBJECTS:.o=.d)
