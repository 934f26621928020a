-- The forecast's error on published series. For a series whose largest p is P, it sees the points
-- up to P / reach (at least four) and predicts the rest.
--
-- Each repository is scored with constants that were fitted to the others alone.
local core = require "parlab.core"
local pl = require "parlab"
local race = require "spec.bench.race"
local reader = require "parlab.base.table.reader"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local FOLDER = (os.getenv("PARLAB_DATA") or "../shared/data") .. "/"
local REACHES = { 2, 4, 8 }

local function steps(first, step, count)
  local values = {}
  for i = 1, count do
    values[i] = first + (i - 1) * step
  end
  return values
end

-- The candidates for pl_tuning in csrc/stats/forecast.h: the curve's, and then the interval's.
local CURVE = {
  damping = steps(0.84, 0.04, 5),
  erratic = { 0.015, 0.03, 0.06, 0.12, 0.24 },
  tolerance = { 0.0025, 0.005, 0.01, 0.02, 0.04 },
}
local INTERVAL = {
  faster = steps(0.02, 0.02, 25),
  slower = steps(0.1, 0.03, 60),
  roughness = steps(0, 0.1, 12),
}

-- What a miss costs against the interval's width in log time. It sets the share that is held.
local MISS = { strong = 7.4, weak = 30 }

local function rows_of(path)
  local rows = {}
  for line in io.lines(FOLDER .. path) do
    table.insert(rows, reader.split(line, ","))
  end
  return table.move(rows, 2, #rows, 1, {})
end

local function add_cases(cases, folder, file, weak)
  local repository_of, points_of, names = {}, {}, {}
  for _, row in ipairs(rows_of(folder .. "/sources.csv")) do
    repository_of[row[1]] = row[2]
  end
  for _, row in ipairs(rows_of(folder .. "/" .. file)) do
    if not points_of[row[1]] then
      points_of[row[1]] = {}
      table.insert(names, row[1])
    end
    table.insert(points_of[row[1]], { p = tonumber(row[2]), time = tonumber(row[3]) })
  end
  for _, name in ipairs(names) do
    local points = points_of[name]
    for _, reach in ipairs(REACHES) do
      local seen, unseen = { p = {}, time = {}, error = {}, weak = weak }, { p = {}, time = {} }
      for i, point in ipairs(points) do
        if point.p <= points[#points].p / reach then
          seen.p[i], seen.time[i], seen.error[i] = point.p, point.time, 0
        else
          table.insert(unseen.p, point.p)
          table.insert(unseen.time, point.time)
        end
      end
      if #seen.p >= 4 then
        local case = { repository = repository_of[name], folder = folder, reach = reach }
        case.seen, case.unseen = seen, unseen
        table.insert(cases, case)
      end
    end
  end
  return cases
end

--- Means over the unseen points. `missed` is a smooth `1 - held`, which gives a steadier fit.
local function score(case, tuning)
  local count, last_p = #case.unseen.p, case.seen.p[#case.seen.p]
  local result = { case = case, error = 0, held = 0, missed = 0, width = 0, widths = {} }
  for i, found in ipairs(core.forecast.predict_with(case.seen, case.unseen.p, tuning)) do
    local p, time = case.unseen.p[i], case.unseen.time[i]
    local edge = time < found.time and found.low or found.high
    local outwards = math.log(time / found.time) / math.log(edge / found.time)
    local doublings = math.max(math.log(p / last_p, 2), 0.5)
    result.widths[i] = found.high / found.low
    result.error = result.error + math.abs(found.time / time - 1) / count
    result.held = result.held + (outwards <= 1 and 1 or 0) / count
    result.missed = result.missed + (1 - 1 / (1 + outwards ^ 8)) / count
    result.width = result.width + math.log(result.widths[i]) / math.sqrt(doublings) / count
  end
  return result
end

local function scores(cases, tuning)
  return tables.map(cases, function(case) return score(case, tuning) end)
end

local function mean(results, measure)
  local sum = 0
  for _, result in ipairs(results) do
    sum = sum + measure(result)
  end
  return sum / #results
end

local function mean_of(results, field)
  return mean(results, function(result) return result[field] end)
end

local function where(results, field, value)
  return tables.filter(results, function(result) return result.case[field] == value end)
end

--- From the middle candidates, it steps one constant at a time while the loss falls.
local function descend(base, choices, loss)
  local at, names = {}, tables.keys(choices)
  local function tuning()
    local chosen = tables.update({}, base)
    for name, index in pairs(at) do
      chosen[name] = choices[name][index]
    end
    return chosen
  end
  for name, values in pairs(choices) do
    at[name] = (#values + 1) // 2
  end
  local least = loss(tuning())
  repeat
    local before = least
    for _, name in ipairs(names) do
      for _, step in ipairs { -1, 1 } do
        while choices[name][at[name] + step] do
          at[name] = at[name] + step
          local value = loss(tuning())
          if value >= least then
            at[name] = at[name] - step
            break
          end
          least = value
        end
      end
    end
  until least == before
  return tuning()
end

local function describe(tuning)
  local constants = tables.map(tables.keys(tuning), function(name)
    return text.format("%s %g", name, tuning[name])
  end)
  return table.concat(constants, ", ")
end

--- Gives the function that fits the constants without a repository.
local function fitter(cases, miss)
  local known = {}
  return function(repository)
    local function loss_by(measure)
      return function(tuning)
        local key = describe(tuning)
        known[key] = known[key] or scores(cases, tuning)
        local others = tables.filter(known[key], function(result)
          return result.case.repository ~= repository
        end)
        return mean(others, measure)
      end
    end
    -- One series that is missed tenfold must not decide a constant.
    local curve = descend({}, CURVE, loss_by(function(one) return math.min(one.error, 2) end))
    return descend(curve, INTERVAL, loss_by(function(one) return one.width + miss * one.missed end))
  end
end

local function held_out(cases, fit_without)
  local results = {}
  for _, repository in ipairs(tables.distinct(tables.pluck(cases, "repository"))) do
    local own = tables.filter(cases, function(case) return case.repository == repository end)
    tables.append(results, scores(own, fit_without(repository)))
  end
  return results
end

local function summary(results, folder, reach)
  local chosen, widths = where(where(results, "folder", folder), "reach", reach), {}
  for _, result in ipairs(chosen) do
    tables.append(widths, result.widths)
  end
  return {
    series = #chosen,
    error = mean_of(chosen, "error"),
    held = mean_of(chosen, "held"),
    width = race.median(widths),
  }
end

local function add_rows(cells, title, results, folder)
  for _, reach in ipairs(REACHES) do
    local total = summary(results, folder, reach)
    table.insert(cells, {
      title,
      tostring(reach),
      tostring(total.series),
      text.format("%.1f%%", 100 * total.error),
      text.format("%.1f%%", 100 * total.held),
      text.number(total.width),
    })
  end
end

local function report(scaling, cases)
  local fit_without = fitter(cases, MISS[scaling])
  local results = held_out(cases, fit_without)
  local cells = { { scaling .. " scaling", "reach", "series", "mean error", "inside", "high/low" } }
  for _, folder in ipairs(tables.distinct(tables.pluck(cases, "folder"))) do
    add_rows(cells, folder .. ", held out", results, folder)
    add_rows(cells, folder .. ", as shipped", scores(cases), folder)
  end
  print(text.columns(cells, { true }))
  print("Fitted to all: " .. describe(fit_without(nil)) .. "\n")
end

local function seconds_for_one()
  local path = FOLDER .. "scaling/series.csv"
  local study, times = assert(pl.load(path, { series = "lprq-arc" })), {}
  for i = 1, 101 do
    local start = pl.clock()
    study:predict(64)
    times[i] = pl.clock() - start
  end
  return race.median(times)
end

local prediction = {}

--- The totals for each reach on the corpus, with the constants that parlab has.
function prediction.shipped(scaling)
  local results = scores(add_cases({}, "corpus", scaling .. ".csv", scaling == "weak"))
  local totals = {}
  for _, reach in ipairs(REACHES) do
    totals[reach] = summary(results, "corpus", reach)
  end
  return totals
end

function prediction.run(wanted)
  if not wanted("prediction") then
    return
  elseif not io.open(FOLDER .. "corpus/strong.csv") then
    return print("prediction: set PARLAB_DATA to the folder that holds corpus/ and scaling/")
  end
  local strong = add_cases({}, "corpus", "strong.csv", false)
  report("strong", add_cases(strong, "scaling", "series.csv", false))
  report("weak", add_cases({}, "corpus", "weak.csv", true))
  print("One prediction from 36 points: " .. text.seconds(seconds_for_one()))
end

return prediction
