-- Launches the benchmarks that need two MPI ranks.
local sandbox = require "spec.mpi.sandbox"
local support = require "spec.support"

local PARTS = { "mpi ping-pong", "mpi jacobi", "mpi others" }

return function(wanted)
  for _, name in ipairs(PARTS) do
    if wanted(name) then
      local folder = os.tmpname()
      assert(os.remove(folder) and os.execute("mkdir " .. folder))
      io.flush()
      -- Unbound, so that one rank's threads can have both cores while the other sleeps.
      local launcher = "timeout 600 mpirun -n 2 --bind-to none "
        .. support.LUA
        .. " .parlab/spec/bench/mpi_ranks.lua "
      local ran = os.execute(sandbox.enter(folder) .. launcher .. name:match("%S+$"))
      os.execute("rm -r " .. folder)
      assert(ran, name .. " has failed")
    end
  end
end
