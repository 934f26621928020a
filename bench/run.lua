-- make bench [ONLY=word]: the benchmarks whose name contains the word.
local only = arg[1] or ""

local function wanted(name)
  return name:find(only, 1, true) ~= nil
end

print(require("parlab").machine().cpu .. "\n" .. require("peers").openblas())
require("bench.kernels")(wanted)
require("bench.parallel")(wanted)
require("bench.mpi")(wanted)
require("bench.machine")(wanted)
require("bench.opencl")(wanted)
require("bench.graphs")(wanted)
require("bench.schedules")(wanted)
require("bench.prediction").run(wanted)
require("bench.gate")(wanted)
