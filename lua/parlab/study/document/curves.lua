-- The series of one study or several, each with a label that tells it from the others.
local predict = require "parlab.study.predict"
local series = require "parlab.study.series"
local text = require "parlab.base.text"

local curves = {}

---@class parlab.Curve: parlab.Series
---@field study parlab.Study
---@field label string
---@field forecast? parlab.Prediction[] by rising p, from the last measured one

---What to call each study: its name, numbered where names repeat.
---@param studies parlab.Study[]
---@return string[]
function curves.names(studies)
  local uses, names = {}, {}
  for _, study in ipairs(studies) do
    uses[study.name or ""] = (uses[study.name or ""] or 0) + 1
  end
  for i, study in ipairs(studies) do
    local name = text.printable(study.name or "")
    if not name:find("[^ ]") then
      names[i] = "study " .. i
    else
      names[i] = uses[study.name] > 1 and ("%s (%d)"):format(name, i) or name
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
    local all = n ~= nil and fn and { series.select(fn, study, n) } or series.all(study)
    for _, one in ipairs(all) do
      local parts = { #studies > 1 and names[i] or nil }
      parts[#parts + 1] = not (n and fn) and one.label or nil
      ---@cast one parlab.Curve
      one.study, one.label = study, #parts > 0 and table.concat(parts, ", ") or curves.origin(study)
      found[#found + 1] = one
    end
  end
  return found
end

---At most `most` items, evenly spaced, with the first and the last among them.
---@generic T
---@param items T[]
---@param most integer at least 2
---@return T[]
function curves.spread(items, most)
  local count, chosen = math.min(#items, most), {}
  for i = 1, count do
    chosen[i] = items[1 + math.floor((i - 1) * (#items - 1) / math.max(1, count - 1) + 0.5)]
  end
  return chosen
end

---@param list parlab.Curve[]
---@param study parlab.Study
---@return parlab.Curve[]
function curves.owned(list, study)
  local own = {}
  for _, curve in ipairs(list) do
    own[#own + 1] = curve.study == study and curve or nil
  end
  return own
end

---Every p of any curve, rising.
---@param list parlab.Curve[]
---@param ahead? boolean with those of the forecasts
---@return integer[]
function curves.counts(list, ahead)
  local seen, counts = {}, {}
  for _, curve in ipairs(list) do
    for _, rows in ipairs { curve.rows, ahead and curve.forecast or nil } do
      for _, row in ipairs(rows) do
        counts[#counts + 1] = not seen[row.p] and row.p or nil
        seen[row.p] = true
      end
    end
  end
  table.sort(counts)
  return counts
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
  for _, curve in ipairs(goal and list or {}) do
    local p, forecast = curves.last_p(curve), {}
    while p < goal do
      forecast[#forecast + 1], p = predict.series(curve, p), 2 * p
    end
    forecast[#forecast + 1] = predict.series(curve, goal --[[@as integer]])
    curve.forecast = forecast
  end
end

return curves
