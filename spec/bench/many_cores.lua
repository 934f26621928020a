-- The structural efficiency of the tuned kernels on 16 and 64 processors: the share of their time
-- that the workers are busy, in the virtual time of a trace.
local pl = require "parlab"
local text = require "parlab.base.text"

local TARGET = 0.85

-- A kernel, a large size, and its options.
local CASES = {
  { "sum", 1 << 27 },
  { "dot", 1 << 26 },
  { "triad", 1 << 26 },
  { "scan", 1 << 27 },
  { "compact", 1 << 26 },
  { "histogram", 1 << 27 },
  { "sort", 1 << 25 },
  { "matmul", 4096 },
  { "floyd_warshall", 3072 },
  { "blur", 8192, "steps = 20" },
  { "jacobi", 8192, "steps = 20" },
  { "life", 8192, "steps = 100" },
  { "mandelbrot", 4096, 'schedule = "dynamic"' },
  { "pi", 1 << 29 },
  { "queens", 14 },
}

-- The first run starts the threads and touches the memory.
local SCRIPT = [[
  local timer = require "parlab.kernel.timer"("bench", require "parlab.kernel".find("bench", %q))
  local run, busy = nil, 0
  for _ = 1, 2 do run = assert(timer:run(%d, {}, { p = %d, %s })) end
  for _, seconds in ipairs(run.busy) do busy = busy + seconds end
  local file <close> = assert(io.open(%q, "w"))
  file:write(busy / (run.p * run.time))]]

local function efficiency(case, p)
  local path = os.tmpname()
  local script = SCRIPT:format(case[1], case[2], p, case[3] or "", path)
  assert(pl.trace { command = { arg[-1], "-e", script }, p = p })
  local file <close> = assert(io.open(path))
  os.remove(path)
  local found = file:read "n"
  return text.percent(found) .. (found >= TARGET and " met" or " MISSED")
end

return function(wanted)
  local cells = { { "kernel", "n", "p = 16", "p = 64" } }
  for _, case in ipairs(CASES) do
    if wanted("many cores " .. case[1]) then
      table.insert(cells, { case[1], tostring(case[2]), efficiency(case, 16), efficiency(case, 64) })
    end
  end
  if #cells > 1 then
    print(text.columns(cells, { true }))
  end
end
