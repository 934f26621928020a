-- Arithmetic on arrays against NumPy, and tiled Cholesky against OpenBLAS, on two threads.
local core = require "parlab.core"
local peers = require "peers"
local pl = require "parlab"
local race = require "spec.bench.race"

local PYTHON = os.getenv("PYTHON") or "/usr/bin/python3"
local ROUNDS = math.tointeger(os.getenv("ROUNDS")) or 7
local P, SIDE, TILE = 2, 4096, 256

local function expression()
  local length, calls = 1 << 24, 8
  local x, y = pl.random(length, "f64", 1), pl.random(length, "f64", 2)
  local words = { PYTHON, "spec/bench/array_peers.py", tostring(length), tostring(calls) }
  local ours, theirs, ratios, result = {}, {}, {}, nil
  for round = 1, ROUNDS do
    local outcome = assert(core.process.run(words, {}, { capture = true }))
    theirs[round] = assert(tonumber(outcome.output), outcome.errors)
    for _ = 1, 2 do -- as in the peer, the first loop is not timed
      local start = pl.clock()
      for _ = 1, calls do
        result = 2 * x - y / 3
      end
      ours[round] = (pl.clock() - start) / calls
    end
    assert(result[round] == 2 * x[round] - y[round] / 3, "the result is wrong")
    ratios[round] = theirs[round] / ours[round]
  end
  return race.median(ours), race.median(theirs), core.stats.summarize(ratios)
end

--- A matrix, its graph, with measured costs, and what restores the matrix.
local function prepare_cholesky()
  local original = dofile("examples/cholesky/matrix.lua")(SIDE)
  local a = original:copy()
  local function restore()
    a:assign(original)
  end
  local graph = dofile("examples/cholesky/graph.lua")(a, TILE)
  assert(graph:run { p = P }) -- this one checks the subscripts
  restore()
  local costed = graph:with_costs(assert(graph:run { p = 1 }))
  return a, costed, restore
end

local function cholesky()
  local a, graph, restore = prepare_cholesky()
  local last_column = a:column(SIDE):copy()
  restore()
  peers.cholesky(a, P)
  assert(pl.kernels.max((a:column(SIDE) - last_column):abs()) < 1e-11, "the results differ")
  return race.run(function()
    assert(graph:run { p = P })
  end, function()
    peers.cholesky(a, P)
  end, 1, restore)
end

--- Each run is predicted from the costs of the run before it, which had one worker or two.
local function predictions()
  local _, graph, restore = prepare_cholesky()
  local function run_after(earlier)
    restore()
    return assert(graph:with_costs(earlier):run { p = P })
  end
  local errors = { {}, {} }
  for round = 1, 2 * ROUNDS + 1 do
    restore()
    local run = assert(graph:run { p = 1 })
    for workers = 1, 2 do
      run = run_after(run)
      errors[workers][round] = 100 * (run.predicted / run.makespan - 1)
    end
  end
  for workers, percents in ipairs(errors) do
    local off = core.stats.summarize(percents)
    local line = "Cholesky's makespan, predicted from p = %d: %+.1f%% (%+.1f to %+.1f), 10%% %s"
    local verdict = math.abs(off.median) <= 10 and "met" or "MISSED"
    print(line:format(workers, off.median, off.low, off.high, verdict))
  end
end

local RACES = {
  { name = "expression 2 * x - y / 3, 16M f64", peer = "NumPy", target = 1.5, run = expression },
  { name = "cholesky, n = 4096", peer = "OpenBLAS", target = 0.7, run = cholesky },
}

return function(wanted)
  race.report(RACES, wanted)
  if wanted "cholesky's makespan" then
    predictions()
  end
end
