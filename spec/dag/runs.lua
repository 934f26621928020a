-- Real runs of graphs, in plain Lua so that they also run under ThreadSanitizer.
local pl = require "parlab"
local reference = require "spec.dag.reference"

local function stand_ins(p)
  for _, g in ipairs {
    pl.dag.wavefront { n = 40, cost = 0 },
    pl.dag.random { n = 600, seed = p },
    pl.dag.fork_join { n = 3, stages = 5, cost = 100 },
  } do
    reference.validate(reference.model_of(g), assert(g:run { p = p, scale = 2e-6 }))
  end
end

local function with_resources(p)
  local roll = reference.dice(p)
  local model = reference.model(roll, 80, p, {})
  reference.add_needs(model, roll, p, { cores = true, pools = true, memory = true })
  local run = reference.graph(model):run { p = p, memory = model.memory, scale = 2e-6 }
  reference.validate(model, assert(run))
end

local function kernels(p)
  local a, b, g = pl.array { 3, 1, 2 }, pl.zeros(3), pl.dag.new()
  g:task("sort", { run = { kernel = "sort", a } })
  g:task("scan", { after = "sort", run = { kernel = "scan", a, out = b, p = 2 } })
  g:task("sum", { after = "scan", run = { kernel = "sum", b } })
  for i = 1, 6 do
    g:task(i, { run = { kernel = "matmul", n = 30 } })
      :task(-i, { run = { kernel = "sort", n = 5000 } })
  end
  local results = assert(g:run { p = p }).results
  assert(results.sum == 1 + 3 + 6 and results.scan == b)
  assert(results[1]:get(30, 30) == results[6]:get(30, 30) and results[-1] ~= results[-2])
end

return function()
  for _, p in ipairs { 1, 2, 3, 9 } do
    stand_ins(p)
    with_resources(p)
    kernels(p)
  end
end
