-- The probe against likwid-bench, and predictions on its profile against runs on two threads.
local core = require "parlab.core"
local pl = require "parlab"
local race = require "spec.bench.race"
local text = require "parlab.base.text"

local ROUNDS = math.tointeger(os.getenv("ROUNDS")) or 7
local P = 2

local function likwid(test, bytes, p, iterations, pattern)
  local isa = ({ avx512 = "_avx512", avx2 = "_avx", portable = "_sse" })[pl.machine().isa]
  test = test .. isa .. (test == "peakflops" and isa ~= "_sse" and "_fma" or "")
  local work = ("N:%dkB:%d"):format(bytes // 1000, p)
  local words = { "likwid-bench", "-t", test, "-w", work, "-i", tostring(iterations) }
  local outcome = assert(core.process.run(words, {}, { capture = true }))
  return 1e6 * assert(tonumber(outcome.output:match(pattern .. "/s:%s*(%S+)")), outcome.errors)
end

-- A field of a team, its p, and likwid's test with its bytes and iterations.
local FIGURES = {
  { "peak", 1, "peakflops", 16e3, 1000000 },
  { "peak", P, "peakflops", 32e3, 1000000 },
  { "l1", P, "load", 48 << 10, 5000000 },
  { "l2", P, "load", 1 << 20, 100000 },
  { "l3", P, "load", 6 << 20, 10000 },
  { "bandwidth", 1, "load", 512 << 20, 30 },
  { "bandwidth", P, "load", 512 << 20, 30 },
  { "copy_bandwidth", P, "copy_mem", 512 << 20, 30 },
}

local function verdict(ratios, tolerance)
  local summary = core.stats.summarize(ratios)
  return text.number(summary.median),
    text.number(summary.low) .. " to " .. text.number(summary.high),
    math.abs(summary.median - 1) <= tolerance and "met" or "MISSED"
end

local function against_likwid()
  local samples = {}
  for round = 1, ROUNDS do
    local machine = assert(pl.machine { probe = true, budget = 4 })
    for i, figure in ipairs(FIGURES) do
      local field, p, test, bytes, iterations = table.unpack(figure)
      local ours = machine.teams[p][field]
      local theirs = likwid(test, bytes, p, iterations, field == "peak" and "MFlops" or "MByte")
      samples[i] = samples[i] or { ours = {}, theirs = {}, ratios = {} }
      local own = samples[i]
      own.ours[round], own.theirs[round], own.ratios[round] = ours, theirs, ours / theirs
    end
  end
  local cells = { { "probe", "p", "parlab", "likwid", "ratio", "95% interval", "within 10%" } }
  for i, figure in ipairs(FIGURES) do
    local unit = figure[1] == "peak" and "flop/s" or "B/s"
    cells[i + 1] = {
      figure[1],
      tostring(figure[2]),
      text.rate(race.median(samples[i].ours), unit),
      text.rate(race.median(samples[i].theirs), unit),
      verdict(samples[i].ratios, 0.1),
    }
  end
  print(text.columns(cells, { true }))
end

local KERNELS = {
  { "sum of 64M f64", { kernel = "sum", n = 64 << 20 } },
  { "blur 4096², 1 step", { kernel = "blur", n = 4096 } },
  { "blur 4096², 20 steps", { kernel = "blur", n = 4096, steps = 20 } },
  { "matmul 2048", { kernel = "matmul", n = 2048 } },
}

-- The prediction reads only the study's run on one thread. The rounds are many and short, so that
-- the probe and the runs meet the same load on the machine.
local function predictions()
  local ratios = {}
  for round = 1, 3 * ROUNDS do
    local machine = assert(pl.machine { probe = true, budget = 2 })
    for i, kernel in ipairs(KERNELS) do
      local options = kernel[2]
      options.p, options.runs, options.progress = { 1, P }, 5, false
      local study = assert(pl.measure(options))
      ratios[i] = ratios[i] or {}
      ratios[i][round] = machine:predict(study, P).time / study:rows()[2].time
    end
  end
  local cells = { { "two threads", "predicted over measured", "95% interval", "within 15%" } }
  for i, kernel in ipairs(KERNELS) do
    cells[i + 1] = { kernel[1], verdict(ratios[i], 0.15) }
  end
  print(text.columns(cells, { true }))
end

return function(wanted)
  if wanted("probe against likwid") then
    against_likwid()
  end
  if wanted("times on a profile") then
    predictions()
  end
end
