-- The tuned sort on one thread and on two, against the better of vqsort and NumPy on one.
local core = require "parlab.core"
local peers = require "peers"
local pl = require "parlab"
local race = require "spec.bench.race"
local text = require "parlab.base.text"

local PYTHON = os.getenv("PYTHON") or "/usr/bin/python3"
local ROUNDS = math.tointeger(os.getenv("ROUNDS")) or 7
local COUNT, TARGETS = 10000000, { 0.95, 1.7 }

local INPUTS = {
  random = function(dtype)
    return pl.random(COUNT, dtype, 1)
  end,
  ["100 values"] = function(dtype)
    local keys, values = pl.zeros(COUNT, dtype), pl.random(100, dtype, 1):totable()
    math.randomseed(1)
    for i = 1, COUNT do
      keys[i] = values[math.random(100)]
    end
    return keys
  end,
  sorted = function(dtype)
    return pl.kernels.sort(pl.random(COUNT, dtype, 1))
  end,
}

local function time_sort(input, keys, sort, how)
  keys:assign(input)
  local start = pl.clock()
  sort(keys, how)
  return pl.clock() - start
end

local function time_numpy(path)
  local words = { PYTHON, "spec/bench/sort_peer.py", path }
  local outcome = assert(core.process.run(words, {}, { capture = true }))
  local version, seconds = outcome.output:match "(%S+) (%S+)"
  return assert(tonumber(seconds), outcome.errors), "NumPy " .. version
end

local function row(name, input, path)
  local ours, theirs = input:copy(), input:copy()
  local times, numpy = { {}, {}, vqsort = {}, numpy = {} }, nil
  assert(input:save(path))
  for round = 1, ROUNDS do
    times.numpy[round], numpy = time_numpy(path)
    times[1][round] = time_sort(input, ours, pl.kernels.sort, { p = 1 })
    times.vqsort[round] = time_sort(input, theirs, peers.sort, 0)
    times[2][round] = time_sort(input, ours, pl.kernels.sort, { p = 2 })
  end
  for i = 1, COUNT, 997 do
    assert(ours[i] == theirs[i], "the results differ")
  end
  local best, peer = times.vqsort, "vqsort"
  if race.median(times.numpy) < race.median(best) then
    best, peer = times.numpy, numpy
  end
  local cells = { name, peer, text.seconds(race.median(best)) }
  for p, target in ipairs(TARGETS) do
    local ratios = {}
    for round, time in ipairs(times[p]) do
      ratios[round] = best[round] / time
    end
    local ratio = race.median(ratios)
    table.insert(cells, text.number(ratio) .. (ratio >= target and " met" or " MISSED"))
  end
  return cells
end

return function(wanted)
  local stem = os.tmpname()
  local cells = { { "work", "better peer", "its time", "one thread (0.95)", "two (1.7)" } }
  for _, dtype in ipairs { "f64", "i64", "f32", "i32" } do
    for _, kind in ipairs { "random", "100 values", "sorted" } do
      local name = ("sort of 10M %s, %s"):format(dtype, kind)
      if wanted(name) then
        table.insert(cells, row(name, INPUTS[kind](dtype), stem .. ".npy"))
      end
    end
  end
  os.remove(stem)
  os.remove(stem .. ".npy")
  if #cells > 1 then
    print(text.columns(cells, { true, true }))
  end
end
