-- The series of a plot as users give them: lists, arrays or functions.
local check = require("parlab.core").check
local check_list = require "parlab.base.check_list"
local counts = require "parlab.base.counts"
local errors = require "parlab.base.errors"
local fields = require "parlab.base.fields"
local points = require "parlab.view.plot.points"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local series = {}

local MOST_SERIES, SAMPLES = 1000, 257
local KEYS, STYLES = { "name", "x", "y", "low", "high", "style" }, { "line", "points", "dashed" }

---@alias parlab.PlotValues number[]|parlab.Array

---One curve of a plot.
---@class parlab.PlotSeries
---@field name? string its entry in the legend
---@field x? parlab.PlotValues|string also text such as "1-64x2"; default: the plot's, or 1, 2, 3
---@field y parlab.PlotValues|fun(x: number): number? NaN, or nil from a function, leaves a gap
---@field low? parlab.PlotValues|fun(x: number): number? with `high`, error bars or a band
---@field high? parlab.PlotValues|fun(x: number): number?
---@field style? "line"|"points"|"dashed" default: line

---A copy of a list or of an array.
---@type parlab.Checker
local function check_values(fn, name, given)
  if getmetatable(given) ~= "parlab.array" then
    if type(given) ~= "table" then
      check.expected(fn, name, given, "a list of numbers or an array")
    end
    return check_list(fn, name, given, fields.real)
  elseif type(given.shape) == "table" and math.min(table.unpack(given.shape)) > 1 then
    check.fail(fn, name .. " is a matrix: give one of its rows or columns")
  end
  return given:copy()
end

---@type parlab.Checker
function series.check_x(fn, name, given)
  if type(given) == "string" then
    return counts.list(fn, name, given, function(_, _, value)
      return math.tointeger(value) or value
    end)
  end
  return check_values(fn, name, given)
end

---A number may stand for its text, as where a loop names its series by n.
---@type parlab.Checker
function series.check_label(fn, name, given)
  return type(given) == "number" and text.count(given) or fields.text(fn, name, given)
end

---@param fn string
---@param name string
---@param given any
---@return parlab.PlotSeries with its functions still to be sampled
local function check_one(fn, name, given)
  if type(given) ~= "table" or given[1] ~= nil then
    check.expected(fn, name, given, "a table such as { x = { 1, 2 }, y = { 3, 4 } }")
  end
  check.options(fn, given, KEYS)
  local one = {
    name = fields.optional(series.check_label)(fn, name .. ".name", given.name),
    x = fields.optional(series.check_x)(fn, name .. ".x", given.x),
    style = check.choice(fn, name .. ".style", given.style or "line", STYLES),
  }
  for _, key in ipairs((given.low or given.high) and { "y", "low", "high" } or { "y" }) do
    local values = given[key]
    one[key] = type(values) == "function" and values or check_values(fn, name .. "." .. key, values)
  end
  return one
end

---@param fn string
---@param name string
---@param f function
---@param xs parlab.PlotValues
---@return number[]
local function sample(fn, name, f, xs)
  local values = {}
  for i = 1, #xs do
    local succeeded, value = errors.catch(f, xs[i])
    if not succeeded and value.kind ~= "interrupt" and type(value.value) == "string" then
      check.fail(fn, ("%s(%s) failed: %s"):format(name, text.count(xs[i]), value.value))
    elseif not succeeded then
      errors.raise(value)
    elseif value ~= nil and not math.type(value) then
      check.expected(fn, ("%s(%s)"):format(name, text.count(xs[i])), value, "a number or nil")
    end
    values[i] = value or (0 / 0)
  end
  return values
end

---Enough values for a smooth curve, evenly spaced on an axis.
---@param low number
---@param high number
---@param is_log any
---@return number[]
function series.spaced(low, high, is_log)
  local xs = {}
  for i = 1, SAMPLES do
    xs[i] = points.between(low, high, (i - 1) / (SAMPLES - 1), is_log)
  end
  return xs
end

---Where a function without an x is sampled: evenly over `x_range`, or else over the other series.
---@param plot table
---@param all parlab.PlotSeries[]
---@return number[]? xs if there is such a range
local function default_samples(plot, all)
  local low, high = table.unpack(plot.x_range or { math.huge, -math.huge })
  for _, one in ipairs(plot.x_range and {} or all) do
    for i = 1, #(one.x or type(one.y) ~= "function" and one.y or {}) do
      local x = one.x and one.x[i] or i
      if points.is_drawable(x, plot.x_log) then
        low, high = math.min(low, x), math.max(high, x)
      end
    end
  end
  if low >= high then
    return low == high and { low } or nil
  end
  return series.spaced(low, high, plot.x_log)
end

---@param fn string
---@param prefix string of the names of its fields
---@param one parlab.PlotSeries
local function complete(fn, prefix, one)
  for _, key in ipairs { "y", "low", "high" } do
    if type(one[key]) == "function" then
      if not one.x then
        check.fail(fn, ("%s%s is a function, so give x or x_range"):format(prefix, key))
      end
      one[key] = sample(fn, prefix .. key, one[key], one.x --[[@as number[] ]])
    end
    local other = one.x and "x" or "y"
    if one[key] and #one[key] ~= #one[other] then
      local problem = "%s%s has %s, but %s has %d"
      local values = text.plural(#one[key], "value")
      check.fail(fn, problem:format(prefix, key, values, other, #one[other]))
    end
  end
end

---The series of a plot, each with its own values.
---@param fn string
---@param plot table its options, checked but for `series` and `y`
---@return parlab.PlotSeries[]
function series.check_all(fn, plot)
  if (plot.series == nil) == (plot.y == nil) then
    check.fail(fn, "give either series, a list of curves, or y, the values of one")
  elseif type(plot.series) == "table" and plot.series.y ~= nil then
    check.fail(fn, "series must be a list of curves: put another pair of braces around it")
  elseif type(plot.series) == "table" and (#plot.series == 0 or #plot.series > MOST_SERIES) then
    check.fail(fn, ("series must have from 1 to %d curves"):format(MOST_SERIES))
  end
  local all
  if plot.series ~= nil then
    all = check_list(fn, "series", plot.series, check_one)
  else
    local y = type(plot.y) == "function" and plot.y or check_values(fn, "y", plot.y)
    all = { { y = y, style = "line" } }
  end
  local functions = tables.filter(all, function(one)
    one.x = one.x or plot.x
    return not one.x and type(one.y) == "function"
  end)
  local samples = functions[1] and default_samples(plot, all)
  for _, one in ipairs(functions) do
    one.x = samples
  end
  for i, one in ipairs(all) do
    complete(fn, plot.series and ("series[%d]."):format(i) or "", one)
  end
  return all
end

return series
