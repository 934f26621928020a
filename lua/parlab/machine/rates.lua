-- Looks up what p workers of a profile reach on some work.
local probe = require("parlab.core").probe

local rates = {}

---@class parlab.Rates
---@field peak number
---@field bandwidth number
---@field copy_bandwidth? number
---@field clock? number
---@field source string what holds the data: "memory", "L1" and so on

---A field of the teams at any p. The machine's own peak and bandwidth are those of its whole team.
---@param machine parlab.MachineData
---@param field string
---@param p integer
---@return number? rate
---@return integer[] teams that it is known for
local function rate_at(machine, field, p)
  local teams, values = {}, {}
  for _, team in ipairs(machine.teams or {}) do
    if team[field] and not (machine[field] and team.p == machine.processors) then
      table.insert(teams, team.p)
      table.insert(values, team[field])
    end
  end
  if machine[field] then
    table.insert(teams, machine.processors)
    table.insert(values, machine[field])
  end
  return teams[1] and probe.rate_at(teams, values, p), teams
end

---For what each core has of its own: outside the known teams, it goes with the cores.
---@param machine parlab.MachineData
---@param field string
---@param p integer
---@return number?
local function core_rate_at(machine, field, p)
  local rate, teams = rate_at(machine, field, p)
  local cores = machine.cores or machine.processors --[[@as integer]]
  local nearest = rate and math.max(teams[1], math.min(p, teams[#teams]))
  return nearest and rate * math.min(p, cores) / math.min(nearest, cores)
end

---The bytes that p workers have at one level, if they fill one cache's cores before the next's.
---@param machine parlab.MachineData
---@param cache parlab.Cache
---@param p integer
---@return number
function rates.capacity(machine, cache, p)
  local cores = machine.cores or machine.processors --[[@as integer]]
  local sharing = cache.cores or cache == machine.caches[#machine.caches] and cores or 1
  return cache.bytes * 1.0 * math.ceil(math.min(p, cores) / sharing)
end

---The rates of the nearest level that can hold the data, and whose bandwidth is known.
---@param machine parlab.MachineData
---@param p integer
---@param footprint number bytes
---@param dtype? any f32 has twice the peak, unless the profile gives its own
---@return parlab.Rates
function rates.at(machine, p, footprint, dtype)
  local peak, single = core_rate_at(machine, "peak", p), core_rate_at(machine, "peak_f32", p)
  if dtype == "f32" or not machine.peak then
    peak = single or (2 * peak)
  end
  local found = { peak = peak, clock = machine.clock, source = "memory" }
  for _, cache in ipairs(machine.caches or {}) do
    local bandwidth = core_rate_at(machine, "l" .. cache.level, p)
    if bandwidth and footprint <= rates.capacity(machine, cache, p) then
      found.bandwidth, found.source = bandwidth, "L" .. cache.level
      return found
    end
  end
  found.bandwidth = rate_at(machine, "bandwidth", p)
  found.copy_bandwidth = rate_at(machine, "copy_bandwidth", p)
  return found
end

---What a profile does not say about one worker is taken from another: what it gets from memory and,
---if asked for, the caches.
---@param machine parlab.MachineData is changed
---@param other parlab.MachineData
---@param caches boolean
function rates.fill_in(machine, other, caches)
  machine.teams = machine.teams or {}
  if not (machine.teams[1] and machine.teams[1].p == 1) then
    table.insert(machine.teams, 1, { p = 1 })
  end
  local one, theirs = machine.teams[1], rates.at(other, 1, math.huge)
  if not one.bandwidth and machine.processors > 1 then
    one.bandwidth = math.min(theirs.bandwidth, rates.at(machine, 1, math.huge).bandwidth)
    one.copy_bandwidth = one.copy_bandwidth
      or theirs.copy_bandwidth and theirs.copy_bandwidth * one.bandwidth / theirs.bandwidth
  end
  if caches and rates.at(machine, 1, 0).source == "memory" then
    machine.caches = other.caches
    for _, cache in ipairs(other.caches) do
      one["l" .. cache.level] = core_rate_at(other, "l" .. cache.level, 1)
    end
  end
end

---The cost of a region, from the largest team up to p that has one.
---@param machine parlab.MachineData
---@param p integer
---@return number
function rates.fork_join(machine, p)
  local seconds = 0
  for _, team in ipairs(machine.teams or {}) do
    if team.p <= p then
      seconds = team.fork_join or seconds
    end
  end
  return seconds
end

return rates
