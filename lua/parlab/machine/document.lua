-- A machine's description and rates, as a document. A study's machine may come from a file that
-- someone has edited, and the record checks its caches only if it has rates.
local profile = require "parlab.machine.profile"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local view = require "parlab.view"

local document = {}

---@param field string of a cache
---@param format fun(value: number): string
---@return fun(caches: any): string?
local function for_each_level(field, format)
  return function(caches)
    local levels = {}
    for _, cache in ipairs(type(caches) == "table" and caches or {}) do
      if type(cache) == "table" and math.type(cache.level) and math.type(cache[field]) then
        table.insert(levels, ("L%s %s"):format(text.count(cache.level), format(cache[field])))
      end
    end
    return levels[1] and table.concat(levels, ", ")
  end
end

---@param unit string
---@return fun(value: number): string
local function in_unit(unit)
  return function(value)
    return text.rate(value, unit)
  end
end

local DESCRIPTION = {
  { "processor", "cpu" },
  { "usable processors", "processors" },
  { "physical cores", "cores" },
  { "hardware threads", "threads" },
  { "sockets", "packages" },
  { "memory", "memory", text.bytes },
  { "caches", "caches", for_each_level("bytes", text.bytes) },
  { "instruction set", "isa" },
  { "system", "system" },
}

local RATES = {
  { "clock", "clock", in_unit("Hz") },
  { "peak in f64", "peak", in_unit("flop/s") },
  { "peak in f32", "peak_f32", in_unit("flop/s") },
  { "theoretical peak", "theoretical_peak", in_unit("flop/s") },
  { "memory bandwidth", "bandwidth", in_unit("B/s") },
  { "cache latency", "caches", for_each_level("latency", text.seconds) },
  { "memory latency", "latency", text.seconds },
  { "starting a thread", "thread_creation", text.seconds },
}

local TEAM_RATES = {
  { "p", "p" },
  { "peak", "peak", in_unit("flop/s") },
  { "L1", "l1", in_unit("B/s") },
  { "L2", "l2", in_unit("B/s") },
  { "L3", "l3", in_unit("B/s") },
  { "L4", "l4", in_unit("B/s") },
  { "memory", "bandwidth", in_unit("B/s") },
  { "copy", "copy_bandwidth", in_unit("B/s") },
}

local TEAM_COSTS = {
  { "p", "p" },
  { "fork-join", "fork_join", text.seconds },
  { "barrier", "barrier", text.seconds },
  { "lock", "lock", text.seconds },
  { "atomic", "atomic", text.seconds },
}

---@param machine parlab.MachineData
---@return string[][] terms each a name and a value
function document.terms(machine)
  local shown_fields = DESCRIPTION
  if profile.has_rates(machine) then
    shown_fields = tables.join(DESCRIPTION, RATES)
  end
  local terms = tables.map(shown_fields, function(field)
    local value, format = machine[field[2]], field[3] or text.scalar
    local shown = value and format(value)
    return shown and { field[1], shown } or nil
  end)
  if machine.disturbed then
    table.insert(terms, { "beware", "it was busy during the probe, so its rates are too low" })
  end
  return terms
end

---@param machine parlab.MachineData
---@return string
function document.text(machine)
  local blocks = { view.terms(document.terms(machine)) }
  for _, columns in ipairs { TEAM_RATES, TEAM_COSTS } do
    local teams = view.tabulate(machine.teams or {}, columns)
    if teams and #teams.heads > 1 then
      table.insert(blocks, teams)
    end
  end
  return view.text(blocks)
end

return document
