-- Two real scaling studies, of parlab's own matrix product and of xz, and then a trace.
local pl = require "parlab"

local function show(study)
  print(study)
  local rows = study:rows()
  print("\nPrediction\n" .. tostring(study:predict(2 * rows[#rows].p)) .. "\n")
end

show(assert(pl.measure { kernel = "matmul", n = 2048, budget = 8 }))

-- xz gives each thread a block, so there must be several blocks for each processor.
local path, blocks = os.tmpname(), math.min(8 * pl.machine().processors, 64)
local file = assert(io.open(path, "w"))
for line = 1, blocks * 12000 do
  file:write(("%d,%d\n"):format(line, line * line % 1000003))
end
file:close()

local study, message = pl.measure {
  command = { "xz", "-T{p}", "--block-size=160KiB", "-kc", path },
  name = "xz -T{p}",
  budget = 12,
}
os.remove(path)
show(assert(study, message))

dofile(arg[0]:match("^(.-)[^/]*$") .. "trace_a_fix.lua")
