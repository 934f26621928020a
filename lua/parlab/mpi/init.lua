-- parlab.mpi: messages, collectives and kernels across the ranks of an MPI job. This file loads
-- without MPI, so that a script can ask whether there is any.
require "parlab.base.supported"
local core = require "parlab.core"

local check = core.check

---Messages, collectives and kernels across the ranks of an MPI job: `require "parlab.mpi"`.
local mpi = {}

local NOT_BUILT = "parlab was built without MPI. Install it (on Debian or Ubuntu: apt-get install "
  .. "libopenmpi-dev), then build and install parlab again"

---Whether parlab was built with MPI, and can load it. This does not start MPI.
---```lua
---print(require("parlab.mpi").available())
---```
---@return true? available
---@return string? message why not
function mpi.available()
  local loaded, problem = pcall(require, "parlab.mpi_core")
  if loaded then
    return true
  end
  local path = package.searchpath("parlab.mpi_core", package.cpath)
  if not path then
    return nil, NOT_BUILT
  end
  local _, reason = package.loadlib(path, "luaopen_parlab_mpi_core")
  return nil, "MPI cannot be loaded: " .. (reason or tostring(problem))
end

-- A launcher's own variable comes before Slurm's, since mpirun starts its helpers through srun.
local LAUNCHED_RANKS = { "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS" }

---Under a launcher that it does not understand, MPI makes each process a job of its own.
---@param size integer
local function check_launcher(size)
  if size > 1 or not os then
    return
  end
  for _, name in ipairs(LAUNCHED_RANKS) do
    local launched = tonumber(os.getenv(name) or "")
    if launched and launched > 1 then
      local template = "the launcher started %s processes (%s), but MPI made each a job of one "
        .. "rank. Use the mpirun of parlab's MPI, or srun with --mpi=pmix (Open MPI) or "
        .. "--mpi=pmi2 (MPICH)"
      check.fail("mpi.world", template:format(launched, name))
    elseif launched then
      return
    end
  end
end

---@type parlab.Communicator?
local world

---All the ranks of this job; one, if no launcher started it. The first call starts MPI unless the
---host has, and every rank must make it.
---```lua
---local world = require("parlab.mpi").world()
---print(("rank %d of %d"):format(world.rank, world.size))
---```
---@return parlab.Communicator
function mpi.world()
  -- One worker would get MPI, by chance, and might shut the script's own thread out of it.
  if select(2, core.parallel.worker()) > 1 then
    check.fail("mpi.world", "the workers of a parallel call cannot use MPI")
  elseif not world then
    local available, message = mpi.available()
    if not available then
      check.fail("mpi.world", message --[[@as string]])
    end
    local started = require("parlab.mpi.communicator")("mpi.world")
    check_launcher(started.size)
    world = started
  end
  return world --[[@as parlab.Communicator]]
end

---Calls `main` with the world, and returns its results. An error in it ends the whole job, with
---the message, the traceback and the rank. A host that catches errors needs this; under the `lua`
---interpreter any error that is not caught ends the job.
---```lua
---print(require("parlab.mpi").run(function(world)
---  return world:allreduce(1, "sum")
---end))
---```
---@param main fun(world: parlab.Communicator): ...
---@return any ...
function mpi.run(main)
  if type(main) ~= "function" then
    check.expected("mpi.run", "main", main, "a function of the world")
  end
  local everyone = mpi.world()
  ---@param problem any
  local function end_job(problem)
    everyone:abort(debug and debug.traceback(tostring(problem), 2) or tostring(problem))
  end
  local results = table.pack(xpcall(main, end_job, everyone))
  if not results[1] then
    end_job(results[2]) -- Lua calls no handler when memory runs out
  end
  return table.unpack(results, 2, results.n)
end

---The kernels on distributed arrays.
---@type parlab.mpi.kernels
mpi.kernels = require "parlab.mpi.kernels"

return mpi
