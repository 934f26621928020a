-- Simulated timings, and how often the CI gate fails on them. spec/bench/gate.lua uses it too.
local core = require "parlab.core"

local noise = {}

local function gauss()
  return math.sqrt(-2 * math.log(1 - math.random())) * math.cos(2 * math.pi * math.random())
end

function noise.normal(deviation)
  return function() return math.max(0.01, 1 + deviation * gauss()) end
end

function noise.lognormal(deviation)
  return function() return math.exp(deviation * gauss()) end
end

local function pareto(scale, shape)
  return function() return 1 + scale * ((1 - math.random()) ^ (-1 / shape) - 1) end
end

local function two_modes(slow_share, ratio, deviation)
  return function()
    local mode = math.random() < slow_share and ratio or 1
    return mode * (1 + deviation * gauss())
  end
end

noise.MODELS = {
  { name = "Normal, 2%", draw = noise.normal(0.02) },
  { name = "Normal, 5%", draw = noise.normal(0.05) },
  { name = "Normal, 15%", draw = noise.normal(0.15) },
  { name = "Log-normal, 20%", draw = noise.lognormal(0.2) },
  { name = "Pareto tail of index 1.5, scale 10%", draw = pareto(0.1, 1.5) },
  { name = "One run in ten takes 3 times as long", draw = two_modes(0.1, 3, 0.02) },
  { name = "Two modes of 1% noise, half slow", draw = two_modes(0.5, 1.25, 0.01) },
  { name = "Two modes of 5% noise, half slow", draw = two_modes(0.5, 1.25, 0.05) },
  { name = "Two modes of 2% noise, 20% slow", draw = two_modes(0.2, 1.25, 0.02) },
  { name = "Two modes of 2% noise, 70% slow", draw = two_modes(0.7, 1.25, 0.02) },
}

-- The samples of each point. Only the first point is slowed down.
function noise.runs(draw, runs, points, slowdown)
  local samples = {}
  for point = 1, points do
    local factor, times = point == 1 and slowdown or 1, {}
    for run = 1, runs do
      times[run] = factor * draw()
    end
    samples[point] = times
  end
  return samples
end

-- As `not pl.compare(old, new).passed`, without the cost of building two studies.
function noise.fails(old, new)
  for _, point in ipairs(core.stats.compare(old, new, 0.03)) do
    if point.verdict == "slower" or point.suspect then
      return true
    end
  end
  return false
end

-- `shape` is { old runs, new runs, points = }.
function noise.failure_rate(draw, shape, slowdown, trials)
  local failures = 0
  for _ = 1, trials do
    local old = noise.runs(draw, shape[1], shape.points, 1)
    if noise.fails(old, noise.runs(draw, shape[2], shape.points, slowdown)) then
      failures = failures + 1
    end
  end
  return failures / trials
end

return noise
