-- How often the CI gate fails on simulated timings: the tables of docs/studies.md.
local noise = require "spec.study.noise"

local TRIALS = 10000
local RUNS = { { 3, 3 }, { 4, 4 }, { 5, 5 }, { 10, 10 }, { 30, 30 }, { 3, 30 }, { 30, 3 } }
local POINTS = { 1, 2, 4, 8 }

local function rate(draw, runs, points, slowdown)
  return noise.failure_rate(draw, { runs[1], runs[2], points = points }, slowdown, TRIALS)
end

local function print_row(name, rates)
  local cells = { name }
  for i, share in ipairs(rates) do
    cells[i + 1] = ("%.1f%%"):format(100 * share)
  end
  print("| " .. table.concat(cells, " | ") .. " |")
end

local function false_alarms()
  print("\nFalse alarms at 3, 4, 5, 10, 30, 3 and 30, 30 and 3 runs; the worst of 1 to 8 points")
  for _, model in ipairs(noise.MODELS) do
    local worst = {}
    for i, runs in ipairs(RUNS) do
      for _, points in ipairs(POINTS) do
        worst[i] = math.max(worst[i] or 0, rate(model.draw, runs, points, 1))
      end
    end
    print_row(model.name, worst)
  end
end

local function detections(deviation, runs)
  local rates = {}
  for i, points in ipairs(POINTS) do
    rates[i] = rate(noise.normal(deviation), { runs, runs }, points, 1.1)
  end
  print_row(("%g%% noise, %d runs"):format(100 * deviation, runs), rates)
end

return function(wanted)
  if wanted "gate" then
    math.randomseed(1)
    print("\nA slowdown of 10% is caught at one point of 1, 2, 4 and 8")
    detections(0.05, 10)
    detections(0.02, 3)
    false_alarms()
  end
end
