-- The machine and the workload of a study, as names with values. Both may come from a file that
-- someone has edited, so nothing is assumed beyond what the record has checked.
local profile = require "parlab.machine.profile"
local text = require "parlab.base.text"

local setup = {}

---A value, or a list as the words of a command.
---@param value any
---@return string
local function describe(value)
  if type(value) ~= "table" then
    return text.scalar(value)
  end
  local words = {}
  for i, item in ipairs(value) do
    local word = text.scalar(item)
    words[i] = word:find("^%S+$") and word or '"' .. word .. '"'
  end
  return table.concat(words, " ")
end

---@param caches any
---@return string?
local function describe_caches(caches)
  local levels = {}
  for _, cache in ipairs(type(caches) == "table" and caches or {}) do
    if type(cache) == "table" and math.type(cache.level) and math.type(cache.bytes) then
      levels[#levels + 1] = ("L%s %s"):format(text.count(cache.level), text.bytes(cache.bytes))
    end
  end
  return levels[1] and table.concat(levels, ", ")
end

---@param caches parlab.Cache[]
---@return string?
local function describe_latencies(caches)
  local levels = {}
  for _, cache in ipairs(caches) do
    levels[#levels + 1] = cache.latency
      and ("L%d %s"):format(cache.level, text.seconds(cache.latency))
  end
  return levels[1] and table.concat(levels, ", ")
end

---@param unit string
---@return fun(value: number): string
local function in_unit(unit)
  return function(value)
    return text.rate(value, unit)
  end
end

local MACHINE = {
  { "cpu", "processor" },
  { "processors", "usable processors" },
  { "cores", "physical cores" },
  { "threads", "hardware threads" },
  { "packages", "sockets" },
  { "memory", "memory", text.bytes },
  { "caches", "caches", describe_caches },
  { "isa", "instruction set" },
  { "system", "system" },
}

local RATES = {
  { "clock", "clock", in_unit("Hz") },
  { "peak", "peak in f64", in_unit("flop/s") },
  { "peak_f32", "peak in f32", in_unit("flop/s") },
  { "theoretical_peak", "theoretical peak", in_unit("flop/s") },
  { "bandwidth", "memory bandwidth", in_unit("B/s") },
  { "caches", "cache latency", describe_latencies },
  { "latency", "memory latency", text.seconds },
  { "thread_creation", "starting a thread", text.seconds },
}

local TEAM_RATES = {
  { "peak", "peak", in_unit("flop/s") },
  { "l1", "L1", in_unit("B/s") },
  { "l2", "L2", in_unit("B/s") },
  { "l3", "L3", in_unit("B/s") },
  { "l4", "L4", in_unit("B/s") },
  { "bandwidth", "memory", in_unit("B/s") },
  { "copy_bandwidth", "copy", in_unit("B/s") },
}

local TEAM_COSTS = {
  { "fork_join", "fork-join", text.seconds },
  { "barrier", "barrier", text.seconds },
  { "lock", "lock", text.seconds },
  { "atomic", "atomic", text.seconds },
}

---@param machine parlab.MachineData
---@return string[][]
function setup.machine(machine)
  local terms = {}
  for _, fields in ipairs { MACHINE, profile.has_rates(machine) and RATES or nil } do
    for _, field in ipairs(fields) do
      local value = machine[field[1]] and (field[3] or describe)(machine[field[1]])
      terms[#terms + 1] = value and { field[2], text.printable(value) } or nil
    end
  end
  if machine.disturbed then
    table.insert(terms, { "beware", "it was busy during the probe, so its rates are too low" })
  end
  return terms
end

---@param teams parlab.Team[]
---@param fields table those that no team has are left out
---@return string?
local function team_table(teams, fields)
  local cells = { { "p" } }
  for i, team in ipairs(teams) do
    cells[i + 1] = { text.count(team.p) }
  end
  for _, field in ipairs(fields) do
    local column, filled = { field[2] }, false
    for i, team in ipairs(teams) do
      column[i + 1], filled =
        team[field[1]] and field[3](team[field[1]]) or "", filled or team[field[1]]
    end
    for i = 1, filled and #cells or 0 do
      table.insert(cells[i], column[i])
    end
  end
  return cells[1][2] and text.columns(cells)
end

---The text that `print(machine)` shows.
---@param machine parlab.MachineData
---@return string
function setup.describe(machine)
  local parts = { text.columns(setup.machine(machine), { true, true }) }
  for _, fields in ipairs { TEAM_RATES, TEAM_COSTS } do
    parts[#parts + 1] = team_table(machine.teams or {}, fields)
  end
  return table.concat(parts, "\n\n")
end

---@param study parlab.Study
---@return string[][]
function setup.terms(study)
  local terms, machine = {}, setup.machine(study.machine or {})
  for name, value in pairs(study.workload or {}) do
    terms[#terms + 1] = { text.scalar(name), describe(value) }
  end
  table.sort(terms, function(a, b)
    return a[1] < b[1]
  end)
  terms[#terms + 1] = study.created and { "measured", study.created }
  return table.move(machine, 1, #machine, #terms + 1, terms)
end

return setup
