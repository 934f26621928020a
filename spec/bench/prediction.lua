-- The forecast's error on published series. For a series whose largest p is P, it sees the points
-- up to P / reach (at least four) and predicts the rest.
--
-- The constants were chosen on these same series, so the honest figure is leave-one-repository-out:
-- each repository is scored with the constants that do best on all the others.
local core = require "parlab.core"
local pl = require "parlab"
local race = require "spec.bench.race"
local text = require "parlab.base.text"

local FOLDER = (os.getenv("PARLAB_DATA") or "../shared/data") .. "/scaling/"
local REACHES = { 2, 4 }

local function grid(base, choices)
  local tunings = { base }
  for _, choice in ipairs(choices) do
    local extended = {}
    for _, tuning in ipairs(tunings) do
      for _, value in ipairs(choice[2]) do
        extended[#extended + 1] = setmetatable({ [choice[1]] = value }, { __index = tuning })
      end
    end
    tunings = extended
  end
  return tunings
end

local CONSTANTS = { { "recency", { 0, 1, 2, 3 } }, { "tolerance", { 0.005, 0.01, 0.02, 0.03 } } }
local MODELS_TOO = {
  {
    "trends",
    {
      { "amdahl" },
      { "usl" },
      { "power" },
      { "boundary" },
      { "amdahl", "power" },
      { "amdahl", "boundary", "power" },
      { "amdahl", "log", "power" },
      { "amdahl", "sqrt", "power" },
      { "amdahl", "boundary", "log", "power" },
      { "amdahl", "boundary", "usl", "power" },
      { "amdahl", "boundary", "log", "sqrt", "power" },
    },
  },
  table.unpack(CONSTANTS),
}
local WIDTHS = {
  { "faster", { 0.1, 0.15, 0.2, 0.25 } },
  { "slower", { 0.3, 0.35, 0.4, 0.45, 0.5 } },
  { "disagreement", { 0, 1, 1.5, 2 } },
}

local function load_cases()
  local cases = {}
  for line in io.lines(FOLDER .. "sources.csv") do
    local name, repository = line:match("^([^,]+),([^,]+/[^,]+),")
    local rows = name and assert(pl.load(FOLDER .. "series.csv", { series = name })):rows()
    for _, reach in ipairs(rows and REACHES or {}) do
      local seen, unseen = { p = {}, time = {}, error = {} }, {}
      for i, row in ipairs(rows) do
        if row.p <= rows[#rows].p / reach then
          seen.p[i], seen.time[i], seen.error[i] = row.p, row.time, 0
        else
          unseen[#unseen + 1] = row
        end
      end
      cases[#cases + 1] = #seen.p >= 4
          and { repository = repository, reach = reach, seen = seen, unseen = unseen }
        or nil
    end
  end
  return cases
end

local function score(case, tuning)
  local result = { error = 0, held = 0, widths = {} }
  for i, row in ipairs(case.unseen) do
    local found = core.forecast.predict(case.seen, row.p, tuning)
    result.error = result.error + math.abs(found.time / row.time - 1) / #case.unseen
    result.held = result.held + (found.low <= row.time and row.time <= found.high and 1 or 0)
    result.widths[i] = found.high / found.low
  end
  return result
end

--- `tuning_of` gives the tuning to score a case with, or nil to leave the case out.
local function totals(cases, reach, tuning_of)
  local series, error, held, held_by_series, widths = 0, 0, 0, 0, {}
  for _, case in ipairs(cases) do
    local tuning = case.reach == reach and tuning_of(case)
    if tuning then
      local result = score(case, tuning)
      series, error, held = series + 1, error + result.error, held + result.held
      held_by_series = held_by_series + result.held / #case.unseen
      table.move(result.widths, 1, #result.widths, #widths + 1, widths)
    end
  end
  return {
    series = series,
    error = error / series,
    held = held / #widths,
    held_by_series = held_by_series / series,
    width = race.median(widths),
  }
end

local function best_without(cases, repository, tunings, loss)
  local best, least = nil, math.huge
  for _, tuning in ipairs(tunings) do
    local sum = 0
    for _, reach in ipairs(REACHES) do
      sum = sum
        + loss(
          totals(cases, reach, function(case)
            return case.repository ~= repository and tuning
          end),
          reach
        )
    end
    if sum < least then
      best, least = tuning, sum
    end
  end
  return best
end

-- The curve and the interval depend on each other, so they are chosen in turns, from a plain start.
local function tune_without(cases, repository, curves)
  local function miscoverage(total)
    return (total.held - 0.9) ^ 2 + (total.held_by_series - 0.9) ^ 2
  end
  local tuning =
    { trends = curves == MODELS_TOO and { "amdahl" } or nil, recency = 1, tolerance = 0 }
  tuning = best_without(cases, repository, grid(tuning, WIDTHS), miscoverage)
  tuning = best_without(cases, repository, grid(tuning, curves), function(total, reach)
    return total.error / reach
  end)
  return best_without(cases, repository, grid(tuning, WIDTHS), miscoverage)
end

local function left_out(cases, curves)
  local tuned = {}
  return function(case)
    tuned[case.repository] = tuned[case.repository] or tune_without(cases, case.repository, curves)
    return tuned[case.repository]
  end
end

local function percent(fraction)
  return text.format("%.1f%%", 100 * fraction)
end

local function seconds_for_one()
  local study, times = assert(pl.load(FOLDER .. "series.csv", { series = "lprq-arc" })), {}
  for i = 1, 101 do
    local start = pl.clock()
    study:predict(64)
    times[i] = pl.clock() - start
  end
  return race.median(times)
end

local prediction = {}

--- The totals for each reach, with the constants that parlab has.
function prediction.shipped()
  local cases, scores = load_cases(), {}
  for _, reach in ipairs(REACHES) do
    scores[reach] = totals(cases, reach, function()
      return {}
    end)
  end
  return scores
end

function prediction.run(wanted)
  if not wanted("prediction") then
    return
  elseif not io.open(FOLDER .. "series.csv") then
    return print("prediction: set PARLAB_DATA to the folder that holds scaling/series.csv")
  end
  local cases, shipped = load_cases(), {}
  local cells =
    { { "prediction", "reach", "series", "mean error", "points held", "by series", "high/low" } }
  for _, method in ipairs {
    {
      "as shipped",
      function()
        return shipped
      end,
    },
    { "constants left out", left_out(cases, CONSTANTS) },
    { "models left out too", left_out(cases, MODELS_TOO) },
  } do
    for _, reach in ipairs(REACHES) do
      local total = totals(cases, reach, method[2])
      cells[#cells + 1] = {
        method[1],
        tostring(reach),
        tostring(total.series),
        percent(total.error),
        percent(total.held),
        percent(total.held_by_series),
        text.number(total.width),
      }
    end
  end
  print(text.columns(cells, { true }))
  local all = tune_without(cases, nil, MODELS_TOO)
  print(
    text.format(
      "Best on all series: %s; recency %g, tolerance %g; interval %g, %g, %g",
      table.concat(all.trends, " + "),
      all.recency,
      all.tolerance,
      all.faster,
      all.slower,
      all.disagreement
    )
  )
  print("One prediction from 36 points: " .. text.seconds(seconds_for_one()))
end

return prediction
