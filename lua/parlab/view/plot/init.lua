-- pl.plot: any curves, in the terminal or in a file.
local axis = require "parlab.view.axis"
local chart = require "parlab.view.chart"
local check = require("parlab.core").check
local check_list = require "parlab.base.check_list"
local convert = require "parlab.view.convert"
local fields = require "parlab.base.fields"
local formats = require "parlab.base.formats"
local layout = require "parlab.view.plot.layout"
local object = require "parlab.base.object"
local options = require "parlab.base.options"
local points = require "parlab.view.plot.points"
local series = require "parlab.view.plot.series"
local svg = require "parlab.view.svg"
local tables = require "parlab.base.tables"

local plot = {}

---@param least integer
---@param most integer
---@return parlab.OptionType
local function between(least, most)
  return {
    annotation = "integer",
    check = function(fn, name, value)
      local whole = math.type(value) and math.tointeger(value)
      if not (whole and whole >= least and whole <= most) then
        check.expected(fn, name, value, ("a whole number from %d to %d"):format(least, most))
      end
      return whole
    end,
  }
end

local LABEL = { annotation = "string", check = series.check_label }

local LOG = {
  annotation = "boolean|2|10",
  check = function(fn, name, value)
    if type(value) ~= "boolean" and value ~= 2 and value ~= 10 then
      check.expected(fn, name, value, "true, false, or the base 2 or 10")
    end
    return math.type(value) and math.tointeger(value) or value
  end,
}

local RANGE = {
  annotation = "number[]",
  check = function(fn, name, value)
    local ends = check_list(fn, name, value, fields.number "finite")
    local are_two = #ends == 2 and points.is_drawable(ends[1]) and points.is_drawable(ends[2])
    if not (are_two and axis.can_span(ends[1], ends[2])) then
      check.fail(fn, name .. " must be two numbers, the lower one first")
    end
    return ends
  end,
}

---The options that say how a plot looks, which whatever plots itself takes too.
---@type parlab.Option[]
plot.LOOKS = {
  { "title", LABEL, "above the plot" },
  { "x_label", LABEL, "below the horizontal axis" },
  { "y_label", LABEL, "beside the vertical axis" },
  { "note", LABEL, 'below the plot, in place of the remark on points left out; "" for none' },
  { "x_log", LOG, "a logarithmic axis; true takes base 2 for powers of two, and else 10" },
  { "y_log", LOG, "likewise" },
  { "x_range", RANGE, "the ends of the axis; default: those of the points" },
  { "y_range", RANGE, "likewise" },
  { "width", between(240, 4000), "of the picture, in pixels of 1/96 inch; default: 460" },
  { "height", between(200, 4000), "likewise; default: what the width and the legend ask for" },
  { "columns", between(40, 1000), "of the text in a terminal; default: 80" },
  { "rows", between(4, 1000), "of its plotting area; default: about 15" },
  { "dpi", between(24, 1200), "the dots for each inch of a PNG file", default = 300 },
}

local VALUES = "number[]|parlab.Array"
local OPTIONS = options.schema("parlab.PlotOptions", {
  { "series", { annotation = "parlab.PlotSeries[]" }, "the curves" },
  { "x", { annotation = VALUES .. "|string", check = series.check_x }, "for series without one" },
  { "y", { annotation = VALUES .. "|function" }, "of a single curve, in place of @series" },
}, plot.LOOKS)

---@param fn string
---@param given any
---@return parlab.Plot with its values in `series`
local function check_plot(fn, given)
  local checked = OPTIONS:check(fn, given)
  for _, name in ipairs { "x", "y" } do
    local range = checked[name .. "_range"]
    if range and not points.is_drawable(range[1], checked[name .. "_log"]) then
      check.fail(fn, ("%s_range must be above 0 on a log axis"):format(name))
    end
  end
  checked.series = series.check_all(fn, checked)
  checked.x, checked.y = nil, nil
  return checked
end

---Curves on two axes. It prints as text. Its fields are its options, and may be changed.
---@class parlab.Plot: parlab.PlotOptions
---@field series parlab.PlotSeries[] with copies of the values; functions have been sampled
local Plot = {}

local kind = object.kind("plot", {
  methods = Plot,
  check = function(fn, _, self)
    return check_plot(fn, tables.update({}, self))
  end,
  show = function(self)
    return chart.text(layout.chart("tostring", self))
  end,
})

---@param checked parlab.Plot
---@param fn string
---@return string
local function as_svg(checked, fn)
  return svg.document(chart.svg(layout.chart(fn, checked)))
end

---@param name "pdf"|"png"
---@return parlab.Format
local function converted(name)
  local function write(checked, fn)
    return convert(as_svg(checked, fn), name, checked.dpi)
  end
  return { name = name, extensions = { "." .. name }, write = write }
end

local FORMATS = formats.registry {
  { name = "svg", extensions = { ".svg" }, write = as_svg },
  converted "pdf",
  converted "png",
}

---The contents of an SVG file.
---```lua
---print(pl.plot({ y = { 1, 4, 9 } }):svg():sub(1, 4)) --> <svg
---```
---@return string
function Plot:svg()
  local fn = "plot:svg"
  return as_svg(kind.self(fn, self), fn)
end

---Writes an SVG file; or a PDF or a PNG file, for which it runs `rsvg-convert`.
---```lua
---assert(pl.plot({ x = { 1, 2, 4 }, y = { 1, 1.9, 3.4 } }):save("speedup.svg"))
---```
---@param path string that ends in .svg, .pdf or .png
---@return true? saved
---@return string? message
function Plot:save(path)
  local fn = "plot:save"
  return FORMATS:save(fn, kind.self(fn, self), path)
end

---@param fn string the function to blame
---@param given parlab.PlotOptions
---@return parlab.Plot
function plot.new(fn, given)
  local checked = check_plot(fn, given)
  layout.extents(fn, checked)
  return kind.new(checked)
end

return plot
