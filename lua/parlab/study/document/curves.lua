-- The series of one study or several, each with a label that tells it from the others.
local predict = require "parlab.study.predict"
local roofline = require "parlab.study.roofline"
local series = require "parlab.study.series"
local settings = require "parlab.study.settings"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local curves = {}

---@class parlab.Curve: parlab.Series
---@field study parlab.Study
---@field label string
---@field forecast? parlab.Prediction[] by rising p, from the last measured one

---@param study parlab.Study
---@return string? name unless it is blank
function curves.name(study)
  return study.name and study.name:find("[^ ]") and text.printable(study.name)
end

---What to call each study: its name, numbered where names repeat.
---@param studies parlab.Study[]
---@return string[]
function curves.names(studies)
  local uses, names = {}, {}
  for i, study in ipairs(studies) do
    names[i] = curves.name(study) or ("study " .. i)
    uses[names[i]] = (uses[names[i]] or 0) + 1
  end
  for i, name in ipairs(names) do
    if uses[name] > 1 then
      names[i] = ("%s (%d)"):format(name, i)
    end
  end
  return names
end

---How a legend says where a study's times come from.
---@param study parlab.Study
---@return string
function curves.origin(study)
  return study.traits and study.traits.schedules and "scheduled" or "measured"
end

---@param studies parlab.Study[]
---@param n? number only the series of this size
---@param fn? string the function to blame if a study lacks that size
---@return parlab.Curve[]
function curves.of(studies, n, fn)
  local names, found = curves.names(studies), {}
  for i, study in ipairs(studies) do
    local size = n and series.select(fn --[[@as string]], study, n).n
    local own = tables.filter(series.all(study), function(one)
      return not size or one.n == size
    end) --[[@as parlab.Curve[] ]]
    for _, curve in ipairs(own) do
      local parts = { #studies > 1 and names[i] or nil }
      if #own > 1 then
        table.insert(parts, curve.label)
      end
      curve.study = study
      curve.label = parts[1] and table.concat(parts, ", ") or curves.origin(study)
      table.insert(found, curve)
    end
  end
  return found
end

---Every p of any curve, rising.
---@param list parlab.Curve[]
---@param ahead? boolean with those of the forecasts
---@return integer[]
function curves.counts(list, ahead)
  local rows = {}
  for _, curve in ipairs(list) do
    tables.append(rows, curve.rows)
    tables.append(rows, ahead and curve.forecast or {})
  end
  return tables.keys(tables.set(tables.pluck(rows, "p")))
end

---The points of every curve against the machine's limits, where those are known.
---@param list parlab.Curve[]
---@return parlab.RooflineRow[]
function curves.roofline(list)
  local all = {}
  for _, curve in ipairs(list) do
    tables.append(all, roofline.rows(curve.study, curve))
  end
  return all
end

---The ideal speedup: p, as far as the span of a lone graph allows.
---@param list parlab.Curve[]
---@param p number
---@return number
function curves.ideal_speedup(list, p)
  local first, span = list[1].rows[1], list[1].shortest
  if #list > 1 or not span then
    return p
  end
  return math.min(p, first.speedup * first.time / span)
end

---The largest p that a forecast can build on.
---@param curve parlab.Curve
---@return integer
function curves.last_p(curve)
  return (curve.usable[#curve.usable] or curve.rows[#curve.rows]).p
end

-- Forecasts are scored up to four times the largest measured p.
local DEFAULT_REACH, LARGEST_P = 4, (1 << 31) - 1

---Predicts each doubling of p from the end of each curve up to `goal`. Without a goal, only a lone
---curve gets a forecast: several bands would hide each other.
---@param list parlab.Curve[]
---@param goal? integer
function curves.add_forecasts(list, goal)
  if not goal and #list == 1 and #list[1].usable > 1 then
    goal = math.min(DEFAULT_REACH * curves.last_p(list[1]), LARGEST_P)
  end
  if not goal then
    return
  end
  for _, curve in ipairs(list) do
    local p, forecast = curves.last_p(curve), {}
    while p < goal do
      table.insert(forecast, predict.series(curve, p))
      p = 2 * p
    end
    table.insert(forecast, predict.series(curve, goal))
    curve.forecast = forecast
  end
end

---Whether they only hold settings against each other, at one p, and so have no scaling to show.
---@param list parlab.Curve[]
---@return boolean
function curves.are_settings_only(list)
  local study = list[1].study
  return list[#list].study == study
    and settings.varying(study.points)[1] ~= nil
    and #tables.distinct(tables.pluck(study.points, "p")) == 1
end

return curves
