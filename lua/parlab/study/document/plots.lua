-- The plots of a report, as plain data: figures over p, and the stack of losses.
local axis = require "parlab.view.axis"
local curves = require "parlab.study.document.curves"
local facts = require "parlab.study.document.facts"
local palette = require "parlab.view.palette"
local roofline = require "parlab.study.document.roofline"
local text = require "parlab.base.text"

local plots = {}

local MOST_TICKS, MOST_BARS = 20, 12

---@param list parlab.Curve[]
---@param ahead boolean with room for the forecasts
---@return parlab.AxisStyle
local function processors(list, ahead)
  local counts = curves.counts(list, ahead)
  return {
    title = "processors",
    base = axis.is_geometric(counts) and 2 or nil,
    whole = true,
    include = { counts[1], counts[#counts] },
    ticks = #counts <= MOST_TICKS and counts or nil,
    label = text.count,
  }
end

---A value of a row or of a prediction, with the ends of its interval if it has one.
---@alias parlab.Reading fun(row: table): number?, number?, number?

---@param curve parlab.Curve
---@param rows table[]
---@param read parlab.Reading
---@param format fun(value: number): string
---@return parlab.ChartPoint[]
local function trace(curve, rows, read, format)
  local points = {}
  for _, row in ipairs(rows) do
    local y, low, high = read(row)
    points[#points + 1] = y
      and {
        x = row.p,
        y = y,
        low = low,
        high = high,
        hollow = row.oversubscribed or row.disturbed,
        tip = ("%s, p = %d: %s"):format(curve.label, row.p, format(y)),
      }
  end
  return points
end

---@class parlab.Quantity
---@field title string
---@field read parlab.Reading
---@field format fun(value: number): string
---@field ahead? boolean whether forecasts are drawn

---@param list parlab.Curve[]
---@param quantity parlab.Quantity
---@param x parlab.AxisStyle
---@param y parlab.AxisStyle
---@param ideal? fun(p: number): number
---@return parlab.Chart
local function over_p(list, quantity, x, y, ideal)
  local shown, lines, notes = curves.spread(list, palette.SIZE), {}, {}
  if ideal then
    local points = {}
    for i, p in ipairs(curves.spread(curves.counts(list, quantity.ahead), 200)) do
      points[i] = { x = p, y = ideal(p) }
    end
    lines[1] = { kind = "guide", label = "ideal", points = points }
  end
  local label, crowded = "forecast, 90% interval", false ---@type string?, boolean
  for i, curve in ipairs(shown) do
    if quantity.ahead and curve.forecast and #curve.forecast > 1 then
      local points = trace(curve, curve.forecast, quantity.read, quantity.format)
      lines[#lines + 1], label = { kind = "band", colour = i, label = label, points = points }, nil
    end
  end
  local disturbed = false
  for i, curve in ipairs(shown) do
    local points = trace(curve, curve.rows, quantity.read, quantity.format)
    lines[#lines + 1] = points[1] and { colour = i, label = curve.label, points = points }
    crowded = crowded or #curve.usable < #curve.rows
    disturbed = disturbed or curve.disturbed
  end
  notes[1] = #shown < #list and ("Showing %d of %d series."):format(#shown, #list) or nil
  if disturbed then
    table.insert(notes, crowded and "Hollow: oversubscribed or disturbed." or "Hollow: disturbed.")
  elseif crowded then
    table.insert(notes, "Hollow: oversubscribed.")
  end
  return {
    title = quantity.title,
    x = x,
    y = y,
    lines = lines,
    note = notes[1] and table.concat(notes, " "),
  }
end

---Reads a field that goes as one over the time, whose interval therefore follows from the time's.
---@param field string
---@return parlab.Reading
local function inverse_of_time(field)
  return function(row)
    return row[field], row[field] * (row.time / row.high), row[field] * (row.time / row.low)
  end
end

---@param list parlab.Curve[]
---@return parlab.Chart
function plots.time(list)
  local x, first = processors(list, true), list[1].rows[1]
  local weak, least, most = list[1].reference.weak, math.huge, 0
  for _, curve in ipairs(list) do
    for _, row in ipairs(curve.rows) do
      least, most = math.min(least, row.time), math.max(most, row.time)
    end
  end
  local log = x.base and not weak or most >= 10 * least
  local y = {
    title = "time",
    label = axis.seconds,
    base = log and 10 or nil,
    include = { not log and 0 or nil },
  }
  local function ideal(p)
    local time = first.time * first.efficiency * (weak and 1 or first.p / p)
    return math.max(time, list[1].shortest or 0)
  end
  return over_p(list, {
    title = "Time",
    format = text.seconds,
    ahead = true,
    read = function(row)
      return row.time, row.low, row.high
    end,
  }, x, y, #list == 1 and ideal or nil)
end

---Whether, on linear axes, the ideal line would press every curve into the lowest quarter.
---@param list parlab.Curve[]
---@return boolean
local function is_dwarfed(list)
  local best, ideal = 0, 0
  for _, curve in ipairs(list) do
    for _, row in ipairs(curve.rows) do
      best, ideal = math.max(best, row.speedup), math.max(ideal, row.p)
    end
  end
  return best < ideal / 4
end

---@param list parlab.Curve[]
---@return parlab.Chart
function plots.speedup(list)
  local x, weak = processors(list, true), list[1].reference.weak
  x.base = x.base or is_dwarfed(list) and 2 or nil
  local y = { title = "speedup", base = x.base, include = { not x.base and 0 or nil } }
  return over_p(
    list,
    {
      title = weak and #list == 1 and "Scaled speedup" or "Speedup",
      format = text.number,
      read = inverse_of_time("speedup"),
      ahead = true,
    },
    x,
    y,
    function(p)
      return curves.ideal_speedup(list, p)
    end
  )
end

---@param list parlab.Curve[]
---@return parlab.Chart
function plots.efficiency(list)
  local y = { title = "efficiency", label = axis.percent, include = { 0 } }
  return over_p(
    list,
    {
      title = "Efficiency",
      format = text.percent,
      read = inverse_of_time("efficiency"),
    },
    processors(list, false),
    y,
    function(p)
      return curves.ideal_speedup(list, p) / p
    end
  )
end

---@param list parlab.Curve[]
---@return parlab.Chart? figure if any curve has a second point
function plots.karp_flatt(list)
  -- The range keeps the rounding errors of perfect scaling from filling the plot.
  local y = { title = "serial fraction", include = { 0, 1e-5 } }
  local plot = over_p(list, {
    title = "Karp-Flatt",
    format = text.number,
    read = function(row)
      return row.karp_flatt
    end,
  }, processors(list, false), y)
  return plot.lines[1] and plot
end

---@param list parlab.Curve[]
---@return parlab.Chart? figure if any curve's flops and machine are known
function plots.roofline(list)
  local series = {}
  for i, curve in ipairs(list) do
    series[i] = { label = #list > 1 and curve.label or nil, rows = roofline.rows { curve } }
  end
  return roofline.figure(series)
end

local LOSS_COLOURS = { useful = 1, inflation = 2, serial = 3, imbalance = 4, overhead = 7 }

---@param list parlab.Curve[]
---@return parlab.Stack? stack if the losses of any parallel run are known
function plots.losses(list)
  local known, present = {}, {}
  for _, curve in ipairs(list) do
    for _, row in ipairs(curve.rows) do
      if row.losses and row.p > 1 and not row.disturbed then
        local label = (#list > 1 and curve.label .. ", " or "") .. "p = " .. row.p
        known[#known + 1] = { label = label, losses = row.losses }
        for name in pairs(row.losses) do
          present[name] = true
        end
      end
    end
  end
  local bars, parts = curves.spread(known, MOST_BARS), {}
  for _, name in ipairs(facts.LOSSES) do
    parts[#parts + 1] = present[name] and { label = name, colour = LOSS_COLOURS[name] }
  end
  for _, bar in ipairs(bars) do
    bar.shares = {}
    for i, part in ipairs(parts) do
      bar.shares[i] = math.max(0, bar.losses[part.label] or 0)
    end
    -- A bar has no room for a negative part: work that shrank is drawn at the size that it had.
    bar.shares[1] = bar.shares[1] + math.min(0, bar.losses.inflation)
  end
  return bars[1]
    and {
      title = "Where the processors' time went",
      parts = parts,
      bars = bars,
      note = #bars < #known and ("Showing %d of %d points."):format(#bars, #known) or nil,
    }
end

return plots
