-- The chart of a plot: axes that cover what can be drawn, and a line for each series.
local axis = require "parlab.view.axis"
local check = require("parlab.core").check
local points = require "parlab.view.plot.points"
local text = require "parlab.base.text"

local layout = {}

local KINDS = { line = "data", points = "scatter", dashed = "guide" }

---What the values along one axis have in common.
---@class parlab.Extent
---@field low number
---@field high number
---@field whole boolean
---@field powers_of_two boolean

---@return parlab.Extent
local function new_extent()
  return { low = math.huge, high = -math.huge, whole = true, powers_of_two = true }
end

---@param extent parlab.Extent
---@param value number
local function cover(extent, value)
  if value < extent.low then
    extent.low = value
  end
  if value > extent.high then
    extent.high = value
  end
  extent.whole = extent.whole and value % 1 == 0
  extent.powers_of_two = extent.powers_of_two and value > 0 and math.log(value, 2) % 1 == 0
end

---@param value number
---@param is_log any
---@return number
local function warp(value, is_log)
  return is_log and math.log(value) or value + 0.0
end

---Covers the points where the lines cross the ends of `x_range`.
---@param plot parlab.Plot
---@param series parlab.PlotSeries
---@param x parlab.Extent
---@param y parlab.Extent
local function cover_crossings(plot, series, x, y)
  local last_a, last_b
  for i = 1, #series.y do
    local a, b = series.x and series.x[i] or i, series.y[i]
    local has_place = points.is_drawable(a, plot.x_log) and points.is_drawable(b, plot.y_log)
    for _, edge in ipairs(has_place and last_a and plot.x_range or {}) do
      if math.min(a, last_a) < edge and edge < math.max(a, last_a) then
        local start = warp(last_a, plot.x_log)
        local share = (warp(edge, plot.x_log) - start) / (warp(a, plot.x_log) - start)
        cover(x, edge)
        cover(y, points.between(last_b, b, share, plot.y_log))
      end
    end
    last_a, last_b = has_place and a or nil, b
  end
end

---Refuses a plot with nothing to draw.
---@param fn string
---@param plot parlab.Plot
---@return parlab.Extent x
---@return parlab.Extent y of the points within the range of x
---@return integer left_out points without a place, apart from gaps
function layout.extents(fn, plot)
  local x, y, left_out = new_extent(), new_extent(), 0
  local from, to = table.unpack(plot.x_range or { -math.huge, math.huge })
  for _, series in ipairs(plot.series) do
    if plot.x_range and series.style ~= "points" then
      cover_crossings(plot, series, x, y)
    end
    for i = 1, #series.y do
      local a, b = series.x and series.x[i] or i, series.y[i]
      if not (points.is_drawable(a, plot.x_log) and points.is_drawable(b, plot.y_log)) then
        left_out = left_out + (a == a and b == b and 1 or 0)
      elseif a >= from and a <= to then
        cover(x, a)
        cover(y, b)
        if series.low then
          cover(y, points.is_drawable(series.low[i], plot.y_log) and series.low[i] or b)
          cover(y, points.is_drawable(series.high[i], plot.y_log) and series.high[i] or b)
        end
      end
    end
  end
  if x.low > x.high then
    local needs = (plot.x_log or plot.y_log) and "finite, and above 0 on a log axis" or "finite"
    local where = plot.x_range and " within x_range" or ""
    check.fail(fn, ("there is no point to draw%s: x and y must be %s"):format(where, needs))
  end
  return x, y, left_out
end

---@param extent parlab.Extent
---@param label? string
---@param log? boolean|integer
---@param range? number[]
---@return parlab.AxisStyle
local function axis_style(extent, label, log, range)
  local low, high = extent.low + 0.0, extent.high + 0.0
  local style = { title = label or "", range = range }
  style.base = log == true and (extent.powers_of_two and 2 or 10) or log or nil
  if not range and axis.can_span(low, high) then
    style.range = { low, high }
  elseif not range and log then
    style.range = { low / 2, high * 2 }
  elseif not range then
    local margin = axis.can_span(0, math.abs(high)) and math.abs(high) / 2 or 1
    style.range = { low - margin, high + margin }
  end
  style.whole = extent.whole and style.range[2] - style.range[1] >= 1
  return style
end

---@param plot parlab.Plot
---@param left_out integer
---@param is_thinned boolean
---@return string?
local function note(plot, left_out, is_thinned)
  if plot.note then
    return plot.note ~= "" and plot.note or nil
  end
  local notes = {}
  if left_out > 0 then
    local why = (plot.x_log or plot.y_log) and "infinite, or not above 0" or "infinite"
    table.insert(notes, ("Left out: %s (%s)."):format(text.plural(left_out, "point"), why))
  end
  if is_thinned then
    table.insert(notes, "Lines are thinned.")
  end
  return notes[1] and table.concat(notes, " ")
end

---Dashed lines are grey where there is one, and else take the colours after the others.
---@param all parlab.PlotSeries[]
---@return (integer|false)[] colours
---@return integer solid how many are not dashed
local function choose_colours(all)
  local colours, solid = {}, 0
  for i, series in ipairs(all) do
    if series.style ~= "dashed" then
      solid = solid + 1
      colours[i] = solid
    end
  end
  local last = solid
  for i in ipairs(all) do
    if not colours[i] then
      last = last + 1
      colours[i] = #all - solid > 1 and last
    end
  end
  return colours, solid
end

---@param fn string
---@param plot parlab.Plot checked
---@return parlab.Chart
function layout.chart(fn, plot)
  local x_extent, y_extent, left_out = layout.extents(fn, plot)
  local x = axis_style(x_extent, plot.x_label, plot.x_log, plot.x_range)
  local y = axis_style(y_extent, plot.y_label, plot.y_log, plot.y_range)
  local x_axis, y_axis = axis.new(x, {}, 8), axis.new(y, {}, 8)
  x.reach = not plot.x_range and 0.15 or nil
  y.reach = not plot.y_range and 1 or nil
  local colours, solid = choose_colours(plot.series)
  local lines, any_thinned = {}, false
  for i, series in ipairs(plot.series) do
    local phase = #plot.series > 1 and ((colours[i] or 1) - 0.5) / math.max(1, solid) % 1 or nil
    local shown, is_thinned = points.of(series, x_axis, y_axis, { x = x.base, y = y.base }, phase)
    local label = series.name or #plot.series > 1 and series.style ~= "dashed" and "series " .. i
    local colour = colours[i] or nil
    lines[i] = { label = label or nil, kind = KINDS[series.style], colour = colour, points = shown }
    any_thinned = any_thinned or is_thinned
  end
  return {
    standalone = true,
    title = plot.title,
    note = note(plot, left_out, any_thinned),
    x = x,
    y = y,
    lines = lines,
    width = plot.width,
    height = plot.height,
    columns = plot.columns,
    rows = plot.rows,
  }
end

return layout
