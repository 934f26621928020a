-- pl.scenario: a program described by formulas. The mathematics is in csrc/laws/scenario.c.
local check_list = require "parlab.base.check_list"
local core = require "parlab.core"
local record = require "parlab.study.record"
local text = require "parlab.base.text"

local check = core.check
local FN, TERMS = "pl.scenario", { "serial", "parallel", "overhead", "memory" }

---T(n, p) = serial(n) + parallel(n) / p + overhead(n, p). The functions get floats.
---@class parlab.ScenarioOptions
---@field serial? number|fun(n: number): number default: 0
---@field parallel number|fun(n: number): number
---@field overhead? number|fun(n: number, p: number): number default: 0
---@field memory? number|fun(n: number): number what the whole problem needs

---A program whose time is T(n, p) = serial(n) + parallel(n) / p + overhead(n, p).
---@class parlab.Scenario: parlab.ScenarioOptions, parlab.core.scenario
local Scenario = setmetatable({}, { __index = core.scenario })

---A scenario's speedup at one problem size.
---@class parlab.AmdahlEffectRow
---@field n number
---@field speedup number
---@field efficiency number

local effect_metatable = { __name = "parlab.amdahl_effect" }

---@param rows parlab.AmdahlEffectRow[]
---@return string
function effect_metatable.__tostring(rows)
  local cells = { { "n", "speedup", "efficiency" } }
  for i, row in ipairs(rows) do
    cells[i + 1] = { text.count(row.n), text.number(row.speedup), text.percent(row.efficiency) }
  end
  return text.columns(cells)
end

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
    local known, speedup = pcall(core.scenario.speedup, self, n, p)
    if not known then
      error(type(speedup) == "string" and speedup:gsub("^scenario:speedup", fn) or speedup, 0)
    end
    rows[i] = { n = n, speedup = speedup, efficiency = speedup / p }
  end
  return setmetatable(rows, effect_metatable)
end

local metatable = { __name = "parlab.scenario", __index = Scenario }

---@param self parlab.Scenario
---@return string
function metatable.__tostring(self)
  ---@param term any
  ---@param call string
  ---@return string
  local function show(term, call)
    return type(term) == "number" and text.count(term) or call
  end
  return ("T(n, p) = %s + %s / p + %s"):format(
    show(self.serial, "serial(n)"),
    show(self.parallel, "parallel(n)"),
    show(self.overhead, "overhead(n, p)")
  )
end

---@param options parlab.ScenarioOptions
---@return parlab.Scenario
return function(options)
  options = check.options(FN, options, TERMS)
  if options.parallel == nil and options.serial == nil then
    check.fail(FN, "there is no work: give parallel, serial or both")
  end
  local scenario = {}
  for name, term in pairs(options) do
    if type(term) == "number" then
      check.number(FN, name, term, "non_negative")
    elseif type(term) ~= "function" then
      check.expected(FN, name, term, "a function or a number")
    end
    scenario[name] = term
  end
  for _, name in ipairs { "serial", "parallel", "overhead" } do
    scenario[name] = scenario[name] or 0
  end
  return setmetatable(scenario, metatable)
end
