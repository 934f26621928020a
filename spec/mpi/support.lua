-- Real ranks for the specs.
local sandbox = require "spec.mpi.sandbox"
local support = require "spec.support"

local mpi = {}

-- The specs have more ranks than a small machine has cores, so they must not spin.
local CROWDED = "OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none"
  .. " MPIR_CVAR_CH4_PROGRESS_THROTTLE=1 MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT=64"
local TIME_OUT = " timeout -k 5 120 "

--- Where MPI is absent its specs are pending, but in CI they fail.
mpi.is_expected = os.getenv("CI") ~= nil
  or support.lua("assert(require('parlab.mpi').available())").code == 0

--- The start of a shell command that may use MPI, and runs in this folder.
function mpi.prefix(dir)
  return sandbox.enter(dir.path) .. CROWDED .. TIME_OUT
end

--- Goes after that for a job that is to abort. It drops Open MPI's banner, which the mpirun of 4.1
--- reads after it has freed it.
mpi.NO_BANNER = "env OMPI_MCA_orte_execute_quiet=1 "

--- The start of one that runs p ranks.
function mpi.mpirun(dir, p, before)
  return mpi.prefix(dir) .. (before or "") .. ("mpirun -n %d "):format(p)
end

--- Runs Lua code that has `pl`, `mpi` and `world` on p ranks. Returns { out, err, code }.
function mpi.run(p, code, before)
  local dir <close> = support.folder()
  return support.lua(
    "local mpi = require 'parlab.mpi' local world = mpi.world()\n" .. code,
    mpi.mpirun(dir, p, before)
  )
end

return mpi
