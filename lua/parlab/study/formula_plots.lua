-- Plots of the laws and of scenarios: a curve for each combination of their parameters' values.
local axis = require "parlab.view.axis"
local core = require "parlab.core"
local counts = require "parlab.base.counts"
local fields = require "parlab.base.fields"
local options = require "parlab.base.options"
local plot = require "parlab.view.plot"
local series = require "parlab.view.plot.series"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local check, laws = core.check, core.laws

local formula_plots = {}

local MOST_CURVES = 64

---The type of a parameter that takes one value or several.
---@param domain parlab.Domain
---@return parlab.OptionType
local function several(domain)
  return {
    annotation = "number|number[]",
    check = function(fn, name, value)
      return counts.list(fn, name, value, fields.number(domain))
    end,
  }
end

local P = { "p", "counts", "the processor counts; default: the powers of two up to 1024" }

local SCENARIO = options.schema("parlab.ScenarioPlotOptions", {
  { "n", several "positive", "the sizes, for time, speedup and efficiency" },
  { "efficiency", several "efficiency", "for the other two; default: 0.5 and 0.8" },
  P,
}, plot.LOOKS)

local LAW = options.schema("parlab.LawPlotOptions", {
  { "serial", several "fraction", "for amdahl, gustafson and sun_ni" },
  { "growth", options.callback "fun(p: integer): number", "of the parallel work, for sun_ni" },
  { "contention", several "fraction", "for usl" },
  { "coherency", several "non_negative", "for usl" },
  { "peak", several "positive", "in flop/s, for roofline" },
  { "bandwidth", several "positive", "in bytes/s, for roofline" },
  P,
}, plot.LOOKS)

---@class parlab.Formula
---@field parameters string[] each value of these gets a curve
---@field needs? string another option
---@field y_label string
---@field ideal? fun(p: integer): number
---@field of? fun(values: table, x: number): number

---@param p integer
---@return integer
local function linear(p)
  return p
end

---@type table<string, parlab.Formula>
local QUANTITIES = {
  time = { parameters = { "n" }, y_label = "time" },
  speedup = { parameters = { "n" }, y_label = "speedup", ideal = linear },
  efficiency = { parameters = { "n" }, y_label = "efficiency" },
  isoefficiency = { parameters = { "efficiency" }, y_label = "problem size n" },
  scalability = { parameters = { "efficiency" }, y_label = "memory for each processor" },
}

---@type table<string, parlab.Formula>
local LAWS = {
  amdahl = {
    parameters = { "serial" },
    y_label = "speedup",
    ideal = linear,
    of = function(values, p)
      return laws.amdahl(values.serial, p)
    end,
  },
  gustafson = {
    parameters = { "serial" },
    y_label = "scaled speedup",
    ideal = linear,
    of = function(values, p)
      return laws.gustafson(values.serial, p)
    end,
  },
  sun_ni = {
    parameters = { "serial" },
    needs = "growth",
    y_label = "scaled speedup",
    ideal = linear,
    of = function(values, p)
      local name = ("growth(%d)"):format(p)
      local growth = check.number("pl.laws.plot", name, values.growth(p), "positive")
      return laws.sun_ni(values.serial, p, growth)
    end,
  },
  usl = {
    parameters = { "contention", "coherency" },
    y_label = "speedup",
    ideal = linear,
    of = function(values, p)
      return laws.usl(values.contention, values.coherency, p)
    end,
  },
  roofline = {
    parameters = { "peak", "bandwidth" },
    y_label = "Gflop/s",
    of = function(values, intensity)
      local roofs = { peak = values.peak, bandwidth = values.bandwidth, intensity = intensity }
      return laws.roofline(roofs) / 1e9
    end,
  },
}

local UNITS = { peak = "flop/s", bandwidth = "B/s" }

---@param name string
---@param value number
---@return string
local function describe(name, value)
  if UNITS[name] then
    return text.rate(value, UNITS[name])
  end
  return name .. " = " .. (name == "n" and text.count(value) or axis.number(value))
end

---Takes the formula's own options out of `given`, which leaves those of the plot's looks.
---@param fn string
---@param name string of the formula
---@param formula parlab.Formula
---@param given table
---@return table[] combinations each with a `name`
local function take_combinations(fn, name, formula, given)
  local function take(option)
    local value = given[option] or check.fail(fn, ("%s needs the option %s"):format(name, option))
    given[option] = nil
    return value
  end
  local combinations = { formula.needs and { [formula.needs] = take(formula.needs) } or {} }
  for _, parameter in ipairs(formula.parameters) do
    local values, longer = take(parameter), {}
    if #values * #combinations > MOST_CURVES then
      check.fail(fn, ("that would be more than %d curves"):format(MOST_CURVES))
    end
    for _, shorter in ipairs(combinations) do
      for _, value in ipairs(values) do
        local label = (shorter.name and shorter.name .. ", " or "") .. describe(parameter, value)
        local added = { [parameter] = value, name = label }
        table.insert(longer, tables.update(tables.update({}, shorter), added))
      end
    end
    combinations = longer
  end
  local is_look = tables.set(tables.pluck(plot.LOOKS, 1))
  for _, option in ipairs(tables.keys(given)) do
    if not is_look[option] then
      check.fail(fn, ("%s does not take the option %s"):format(name, option))
    end
  end
  return combinations
end

---@param combinations table[]
---@param xs number[]
---@param of fun(values: table, x: number): number
---@return parlab.PlotSeries[]
local function curves(combinations, xs, of)
  return tables.map(combinations, function(values)
    local ys = tables.map(xs, function(x)
      return of(values, x)
    end)
    return { name = values.name, x = xs, y = ys }
  end)
end

---@param all parlab.PlotSeries[]
---@return number least
---@return number most of the finite values
local function span(all)
  local least, most = math.huge, 0
  for _, one in ipairs(all) do
    for _, y in ipairs(one.y --[[@as number[] ]]) do
      if y < math.huge then
        least, most = math.min(least, y), math.max(most, y)
      end
    end
  end
  return least, most
end

---@param fn string
---@param name string
---@param formula parlab.Formula
---@param given table checked options
---@param of fun(values: table, p: integer): number
---@return parlab.Plot
local function over_p(fn, name, formula, given, of)
  local ps = tables.keys(tables.set(given.p or counts.default(1024)))
  given.p = nil
  local all = curves(take_combinations(fn, name, formula, given), ps, of)
  local least, most = span(all)
  if least == math.huge and formula.parameters[1] == "efficiency" then
    check.fail(fn, "there is no curve: no problem size holds that efficiency")
  end
  local is_log = #ps > 1 and axis.is_geometric(ps)
  local chosen = { series = all, x_label = "processors", y_label = formula.y_label }
  chosen.x_log = is_log and 2
  if formula.ideal then
    table.insert(all, { name = "ideal", x = ps, y = formula.ideal, style = "dashed" })
    chosen.y_log = is_log and least > 0 and 2
  elseif name ~= "efficiency" and least > 0 and most >= 100 * least then
    chosen.y_log = 10
  end
  tables.update(chosen, given)
  -- A linear axis starts at 0, and the ideal line leaves it rather than flatten the curves.
  if not (chosen.y_log or chosen.y_range) and axis.can_span(0, most) and most < 1e299 then
    chosen.y_range = { 0, name == "efficiency" and math.max(1, most) or 1.15 * most }
  end
  return plot.new(fn, chosen)
end

---Each roof has a point at its corner.
---@param fn string
---@param given table checked options
---@return parlab.Plot
local function roofline(fn, given)
  local combinations = take_combinations(fn, "roofline", LAWS.roofline, given)
  local ridges = tables.map(combinations, function(values)
    return check.number(fn, "peak / bandwidth", values.peak / values.bandwidth, "positive")
  end)
  table.sort(ridges)
  local ends = given.x_range or { ridges[1] / 100, ridges[#ridges] * 20 }
  check.number(fn, "the start of x_range", ends[1], "positive")
  local intensities = tables.join(ridges, series.spaced(ends[1], ends[2], true))
  table.sort(intensities)
  local chosen = { x_label = "flops for each byte", y_label = "Gflop/s", x_log = 10, y_log = 10 }
  chosen.series = curves(combinations, intensities, LAWS.roofline.of)
  return plot.new(fn, tables.update(chosen, given))
end

---@param law any
---@param given any
---@return parlab.Plot
function formula_plots.law(law, given)
  local fn = "pl.laws.plot"
  local formula = LAWS[check.choice(fn, "law", law, tables.keys(LAWS))]
  given = LAW:check(fn, given)
  if law == "roofline" then
    return roofline(fn, given)
  end
  return over_p(fn, law, formula, given, formula.of)
end

---@param scenario parlab.Scenario
---@param quantity any
---@param given any
---@return parlab.Plot
function formula_plots.scenario(scenario, quantity, given)
  local fn = "scenario:plot"
  local formula = QUANTITIES[check.choice(fn, "quantity", quantity, tables.keys(QUANTITIES))]
  local method = core.scenario[quantity]
  given = SCENARIO:check(fn, given)
  if formula.parameters[1] == "n" then
    return over_p(fn, quantity, formula, given, function(values, p)
      return method(scenario, values.n, p, fn)
    end)
  end
  -- One processor is efficient at any size, which says nothing of how the size must grow.
  given.p = given.p or { table.unpack(counts.default(1024), 2) }
  given.efficiency = given.efficiency or { 0.5, 0.8 }
  return over_p(fn, quantity, formula, given, function(values, p)
    return method(scenario, p, values.efficiency, fn)
  end)
end

return formula_plots
