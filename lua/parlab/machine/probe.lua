-- Measures this machine's rates and costs. The probes take turns, and each gives its median.
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local new_meter = require "parlab.machine.meter"
local rates = require "parlab.machine.rates"
local tables = require "parlab.base.tables"

local ROUNDS = 5

-- Warming up and filling memory take about as long again as the timed runs.
local TIMED_SHARE = 0.5

-- As in STREAM, the data must be four times the caches. The floor is for virtual machines, whose
-- caches may be larger than they say.
local BEYOND_THE_CACHES, LEAST_MEMORY = 4, 512 << 20

-- A multiply-add is two flops, and a core is taken to start two in each cycle.
local FLOPS_PER_CYCLE = 4

---@class parlab.ProbeStep
---@field owner table gets the result
---@field field string
---@field name string of the probe
---@field p integer
---@field bytes? integer
---@field clean number[] its samples that no other program disturbed
---@field disturbed number[]

---Doublings up to the processors, and the cores.
---@param machine parlab.MachineData
---@return integer[]
local function team_sizes(machine)
  local sizes, most = {}, math.min(machine.processors --[[@as integer]], 4096)
  for p = 1, most do
    if p & (p - 1) == 0 or p == machine.cores or p == most then
      table.insert(sizes, p)
    end
  end
  return sizes
end

---Bytes that p workers find in this cache and not in the one before, if there is such a size.
---Others use a shared cache too, so only a little of it is counted on.
---@param machine parlab.MachineData
---@param index integer
---@param p integer
---@return integer?
local function bytes_in_cache(machine, index, p)
  local cache, nearer = machine.caches[index], machine.caches[index - 1]
  local bytes = rates.capacity(machine, cache, p) / 2
  local too_few = nearer and rates.capacity(machine, nearer, p) or 0
  if nearer and (cache.cores or 1) > (nearer.cores or 1) then
    bytes = math.min(bytes, 3 * too_few)
  end
  return bytes >= 2 * too_few and math.ceil(bytes) or nil
end

---@param machine parlab.MachineData
---@param p integer
---@return integer
local function bytes_in_memory(machine, p)
  local cached = 0.0
  for _, cache in ipairs(machine.caches) do
    cached = cached + rates.capacity(machine, cache, p)
  end
  local least = math.min(LEAST_MEMORY, (machine.memory or math.huge) / 8)
  return math.ceil(math.max(least, BEYOND_THE_CACHES * cached))
end

---@param machine parlab.MachineData gets its empty teams
---@return parlab.ProbeStep[]
local function plan(machine)
  local steps = {}
  local function add(owner, field, name, p, bytes)
    local step = { owner = owner, field = field, name = name, p = p, bytes = bytes }
    step.clean, step.disturbed = {}, {}
    table.insert(steps, step)
  end
  add(machine, "clock", "clock", 1)
  add(machine, "thread_creation", "thread", 1)
  add(machine, "latency", "latency", 1, bytes_in_memory(machine, 1))
  machine.teams = {}
  for i, p in ipairs(team_sizes(machine)) do
    local team = { p = p }
    machine.teams[i] = team
    add(team, "peak", "peak", p)
    for index, cache in ipairs(machine.caches) do
      local bytes = bytes_in_cache(machine, index, p)
      if bytes then
        add(team, "l" .. cache.level, "reading", p, bytes)
      end
      if bytes and p == 1 then
        add(cache, "latency", "latency", p, bytes)
      end
    end
    add(team, "bandwidth", "reading", p, bytes_in_memory(machine, p))
    add(team, "copy_bandwidth", "copying", p, bytes_in_memory(machine, p))
    add(team, "lock", "lock", p)
    add(team, "atomic", "atomic", p)
    if p > 1 then
      add(team, "fork_join", "fork_join", p)
      add(team, "barrier", "barrier", p)
    end
  end
  return steps
end

---@param steps parlab.ProbeStep[]
---@param seconds number for each
---@param meter parlab.Meter
local function sample_each(steps, seconds, meter)
  for _, step in ipairs(steps) do
    meter:start()
    local how = { p = step.p, bytes = step.bytes, seconds = seconds }
    local sample = errors.must(core.probe.sample(step.name, how))
    table.insert(meter:stop({ time = seconds }, step.p) and step.disturbed or step.clean, sample)
  end
end

---@param steps parlab.ProbeStep[]
---@return parlab.ProbeStep[]
local function without_clean_sample(steps)
  return tables.filter(steps, function(step)
    return #step.clean == 0
  end)
end

---@param steps parlab.ProbeStep[]
---@param budget number seconds
local function sample_in_rounds(steps, budget)
  local start, meter = core.machine.clock(), new_meter()
  local seconds = math.min(0.2, TIMED_SHARE * budget / ROUNDS / #steps)
  for round = 1, ROUNDS do
    sample_each(steps, seconds, meter)
    if (core.machine.clock() - start) * (round + 1) / round > budget then
      break
    end
  end
  -- One more try comes whatever the budget, lest a moment's load spoil the profile.
  repeat
    local lacking = without_clean_sample(steps)
    sample_each(lacking, seconds, meter)
  until #lacking == 0 or core.machine.clock() - start > budget
end

---@param budget number seconds
---@return parlab.MachineData?
---@return string? message
return function(budget)
  local machine = core.machine.describe()
  local steps = plan(machine)
  local _, problem = errors.attempt("cannot probe this machine", sample_in_rounds, steps, budget)
  if problem then
    return nil, problem
  end
  machine.disturbed = #without_clean_sample(steps) > 0 or nil
  for _, step in ipairs(steps) do
    local samples = step.clean[1] and step.clean or step.disturbed
    local summary = core.stats.summarize(samples)
    -- The clock varies, and a limit needs its highest.
    step.owner[step.field] = step.name == "clock" and summary.high or summary.median
  end
  local whole = machine.teams[#machine.teams]
  machine.peak, machine.bandwidth = whole.peak, whole.bandwidth
  machine.theoretical_peak = core.laws.peak_flops {
    cores = math.min(machine.cores or whole.p, whole.p),
    vector_width = core.probe.lanes(),
    flops_per_cycle = FLOPS_PER_CYCLE,
    clock = machine.clock,
  }
  return machine
end
