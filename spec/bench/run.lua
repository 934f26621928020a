-- make bench [ONLY=word]: the benchmarks whose name contains the word.
local only = arg[1] or ""

local function wanted(name)
  return name:find(only, 1, true) ~= nil
end

print(require("parlab").machine().cpu .. "\n" .. require("peers").openblas())
require("spec.bench.kernels")(wanted)
require("spec.bench.matmul").run(wanted)
require("spec.bench.sorts")(wanted)
require("spec.bench.many_cores")(wanted)
require("spec.bench.experiments")(wanted)
require("spec.bench.arrays")(wanted)
require("spec.bench.parallel")(wanted)
require("spec.bench.mapreduce")(wanted)
require("spec.bench.mpi")(wanted)
require("spec.bench.machine")(wanted)
require("spec.bench.opencl")(wanted)
require("spec.bench.graphs")(wanted)
require("spec.bench.schedules")(wanted)
require("spec.bench.prediction").run(wanted)
require("spec.bench.gate")(wanted)
require("spec.bench.trace")(wanted)
require("spec.bench.builds")(wanted)
