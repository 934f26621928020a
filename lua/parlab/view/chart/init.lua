-- The line chart, as SVG and in characters.
local axis = require "parlab.view.axis"
local characters = require "parlab.view.chart.characters"
local drawing = require "parlab.view.chart.drawing"
local tables = require "parlab.base.tables"

local chart = {}

---@class parlab.ChartPoint
---@field x number
---@field y number
---@field low? number with `high`, an error bar, or the edges of a band
---@field high? number
---@field hollow? boolean
---@field tip? string shown under the pointer
---@field after_gap? boolean no line joins it to the point before
---@field is_cut? boolean it is no data, but where the line crosses the frame
---@field marked? boolean whether it gets a marker; default: on a line of a few points

---@class parlab.ChartLine
---@field label? string its entry in the legend
---@field kind? "data"|"scatter"|"guide"|"band" default: data
---@field colour? integer a place in the palette, from 1; default: grey
---@field points parlab.ChartPoint[]

---@class parlab.Chart
---@field title? string
---@field note? string a line of small print
---@field x parlab.AxisStyle
---@field y parlab.AxisStyle
---@field lines parlab.ChartLine[] later ones lie on top
---@field standalone? boolean it is no part of a report: it has a frame, and explains its own marks
---@field width? integer of the whole drawing, in pixels
---@field height? integer
---@field columns? integer of a standalone chart's text
---@field rows? integer of its plotting area

---@param plot parlab.Chart
---@return number[] xs
---@return number[] ys
local function coordinates(plot)
  local xs, ys = {}, {}
  for _, line in ipairs(plot.lines) do
    for _, point in ipairs(line.points) do
      table.insert(xs, point.x)
      tables.append(ys, { point.y, point.low, point.high })
    end
  end
  return xs, ys
end

---@param plot parlab.Chart
---@return parlab.Drawing
function chart.svg(plot)
  local xs, ys = coordinates(plot)
  local across, down = drawing.room_for_ticks(plot)
  return drawing.draw(plot, axis.new(plot.x, xs, across), axis.new(plot.y, ys, down))
end

---@param plot parlab.Chart
---@return string
function chart.text(plot)
  local xs, ys = coordinates(plot)
  local down = math.min(7, math.max(2, (plot.rows or math.huge) // 2))
  return characters.draw(plot, axis.new(plot.x, xs, 8), axis.new(plot.y, ys, down))
end

return chart
