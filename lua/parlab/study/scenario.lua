-- pl.scenario: a program described by formulas. The mathematics is in csrc/laws/scenario.c.
local check_list = require "parlab.base.check_list"
local core = require "parlab.core"
local object = require "parlab.base.object"
local options = require "parlab.base.options"
local record = require "parlab.study.record"
local text = require "parlab.base.text"

local check = core.check
local FN = "pl.scenario"

---@param formula string its type, as a function
---@return parlab.OptionType
local function term(formula)
  return {
    annotation = "number|" .. formula,
    check = function(fn, name, value)
      if type(value) == "number" then
        check.number(fn, name, value, "non_negative")
      elseif type(value) ~= "function" then
        check.expected(fn, name, value, "a function or a number")
      end
      return value
    end,
  }
end

local OF_N = term "fun(n: number): number"
local OF_N_AND_P = term "fun(n: number, p: number): number"
local OPTIONS = options.schema("parlab.ScenarioOptions", {
  { "serial", OF_N, "the work that one processor does; a function gets floats", default = 0 },
  { "parallel", OF_N, "the work that p processors share", default = 0 },
  { "overhead", OF_N_AND_P, "adds to the time", default = 0 },
  { "imbalance", OF_N_AND_P, "the largest share of @parallel over the mean, less 1", default = 0 },
  { "sequential", OF_N, "the best sequential program's time; default: @serial + @parallel" },
  { "memory", OF_N, "what the whole problem needs" },
})

---A program whose time is T(n, p) = serial(n) + parallel(n) / p × (1 + imbalance(n, p)) +
---overhead(n, p).
---@class parlab.Scenario: parlab.ScenarioOptions, parlab.core.scenario
local Scenario = setmetatable({}, { __index = core.scenario })

---A scenario's speedup at one problem size.
---@class parlab.AmdahlEffectRow
---@field n number
---@field speedup number
---@field efficiency number

local effect_kind = object.kind("amdahl_effect", {
  show = function(rows)
    local cells = { { "n", "speedup", "efficiency" } }
    for i, row in ipairs(rows) do
      cells[i + 1] = { text.count(row.n), text.number(row.speedup), text.percent(row.efficiency) }
    end
    return text.columns(cells)
  end,
})

---How the speedup on `p` processors rises with the problem size.
---```lua
---local s = pl.scenario { serial = 1, parallel = function(n) return n end }
---print(s:amdahl_effect(16, { 10, 100, 1000 }))
---```
---@param p integer
---@param sizes number[]
---@return parlab.AmdahlEffectRow[]
function Scenario:amdahl_effect(p, sizes)
  local fn, rows = "scenario:amdahl_effect", {}
  check.number(fn, "p", p, "count")
  for i, n in ipairs(check_list(fn, "sizes", sizes, record.check_size)) do
    ---@diagnostic disable-next-line: redundant-parameter
    local speedup = core.scenario.speedup(self, n, p, fn)
    rows[i] = { n = n, speedup = speedup, efficiency = speedup / p }
  end
  return effect_kind.new(rows)
end

---A plot over p: of the time, the speedup or the efficiency for each size `n`; or of the
---isoefficiency or the scalability function for each `efficiency`.
---```lua
---local sum = pl.scenario {
---  parallel = function(n) return n end,
---  overhead = function(n, p) return 2 * math.log(p, 2) end,
---}
---print(sum:plot("speedup", { n = { 100, 1000, 10000 } }))
---assert(sum:plot("isoefficiency", { efficiency = { 0.5, 0.8 } }):save("isoefficiency.svg"))
---```
---@param quantity "time"|"speedup"|"efficiency"|"isoefficiency"|"scalability"
---@param given? parlab.ScenarioPlotOptions
---@return parlab.Plot
function Scenario:plot(quantity, given)
  return require("parlab.study.formula_plots").scenario(self, quantity, given)
end

---@param value any
---@param call string
---@return string
local function show_term(value, call)
  return type(value) == "number" and text.count(value) or call
end

local kind = object.kind("scenario", {
  methods = Scenario,
  show = function(self)
    local uneven = " × (1 + " .. show_term(self.imbalance, "imbalance(n, p)") .. ")"
    return ("T(n, p) = %s + %s / p%s + %s%s"):format(
      show_term(self.serial, "serial(n)"),
      show_term(self.parallel, "parallel(n)"),
      self.imbalance == 0 and "" or uneven,
      show_term(self.overhead, "overhead(n, p)"),
      self.sequential and "\nT1(n) = " .. show_term(self.sequential, "sequential(n)") or ""
    )
  end,
})

---@param given parlab.ScenarioOptions
---@return parlab.Scenario
return function(given)
  local terms = OPTIONS:check(FN, given)
  if given == nil or given.parallel == nil and given.serial == nil then
    check.fail(FN, "there is no work: give parallel, serial or both")
  end
  return kind.new(terms)
end
