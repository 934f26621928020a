-- A line plot as plain data, which chart.lua draws as SVG and sketch.lua in characters.
local axis = require "parlab.view.axis"

local figure = {}

---@class parlab.FigurePoint
---@field x number
---@field y number
---@field low? number with `high`, an error bar, or the edges of a band
---@field high? number
---@field hollow? boolean
---@field tip? string shown under the pointer

---@class parlab.FigureLine
---@field label? string its entry in the legend
---@field kind? "data"|"guide"|"band" default: data
---@field colour? integer a place in the palette, from 1; default: grey
---@field points parlab.FigurePoint[]

---@class parlab.Figure
---@field title string
---@field note? string a line of small print
---@field x parlab.AxisStyle
---@field y parlab.AxisStyle
---@field lines parlab.FigureLine[] later ones lie on top

---Axes that cover every point, with about so many ticks at the most.
---@param plot parlab.Figure
---@param x_ticks integer
---@param y_ticks integer
---@return parlab.Axis x
---@return parlab.Axis y
function figure.axes(plot, x_ticks, y_ticks)
  local xs, ys = {}, {}
  for _, line in ipairs(plot.lines) do
    for _, point in ipairs(line.points) do
      xs[#xs + 1] = point.x
      for _, y in ipairs { point.y, point.low, point.high } do
        ys[#ys + 1] = y
      end
    end
  end
  return axis.new(plot.x, xs, x_ticks), axis.new(plot.y, ys, y_ticks)
end

return figure
