-- pl.merge: one study from several of the same workload.
local core = require "parlab.core"
local positions = require "parlab.study.positions"
local rates = require "parlab.study.rates"
local record = require "parlab.study.record"
local settings = require "parlab.study.settings"
local studies = require "parlab.study"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local check = core.check

local merge = {}

local FN = "pl.merge"
local OF_THE_BETTER = { "p", "n", "params", "oversubscribed", "disturbed", "memory_bound", "work" }

---@param value any of a workload
---@return string
function merge.describe(value)
  if value == nil then
    return "not set"
  elseif type(value) ~= "table" then
    return text.scalar(value)
  end
  return table.concat(tables.map(value, text.scalar), " ")
end

---@param a any
---@param b any
---@return boolean
local function is_same(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then
    return a == b
  end
  for i = 1, math.max(#a, #b) do
    if a[i] ~= b[i] then
      return false
    end
  end
  return true
end

---@param a table
---@param b table
---@return string?
local function workload_difference(a, b)
  local names = {}
  for name in pairs(tables.update(tables.update({}, a), b)) do
    table.insert(names, tostring(name))
  end
  table.sort(names)
  for _, name in ipairs(names) do
    local first, second = a[name], b[name]
    if name == "env_hash" and first ~= second then
      return "their variables have different values"
    elseif name == "source_hash" and first ~= second then
      return "their kernels differ in their source, their scalars or their range"
    elseif not is_same(first, second) then
      local template = "%s is %s in one, and %s in the other"
      return text.printable(template:format(name, merge.describe(first), merge.describe(second)))
    end
  end
end

---What p counts makes no difference until some run has more than one processor.
---@param study table whose sweep may be still to come
---@return boolean
function merge.has_parallel_runs(study)
  for _, point in ipairs(study.points or {}) do
    if point.p > 1 and #point.samples > 0 then
      return true
    end
  end
  return study.points == nil
end

---@param study table
---@return string?
local function counted(study)
  return merge.has_parallel_runs(study) and study.traits and study.traits.p_counts or nil
end

---@param point parlab.Position
---@return string
local function parameters(point)
  return point.params and text.printable(text.list(settings.names(point))) or "none"
end

---@param a parlab.Position
---@param b parlab.Position
---@return string? difference unless they have the same parameters
function merge.parameter_difference(a, b)
  if parameters(a) ~= parameters(b) then
    local template = "the parameters are %s in one, and %s in the other"
    return template:format(parameters(a), parameters(b))
  end
end

---Why two studies are not of one workload on one kind of machine, as far as they say.
---@param a table
---@param b table
---@return string?
function merge.difference(a, b)
  local cpu_a, cpu_b = (a.machine or {}).cpu, (b.machine or {}).cpu
  local difference = a.workload and b.workload and workload_difference(a.workload, b.workload)
  if difference then
    return difference
  elseif counted(a) and counted(b) and counted(a) ~= counted(b) then
    return ("p counts %s in one, and %s in the other"):format(counted(a), counted(b))
  elseif a.scaling ~= b.scaling then
    return "one is strong scaling, and the other weak"
  elseif cpu_a and cpu_b and cpu_a ~= cpu_b and not (a.device or b.device) then
    return text.printable(("one ran on %s, and the other on %s"):format(cpu_a, cpu_b))
  end
end

---The samples of both, and each of these lists that both have.
---@param a? table
---@param b? table
---@param names string[]
---@return table?
local function pool(a, b, names)
  local parts = tables.filter({ a or { samples = {} }, b }, record.has_samples)
  if #parts == 0 then
    return nil
  end
  local pooled = {}
  for _, name in ipairs { "samples", table.unpack(names) } do
    local first, second = parts[1][name], parts[2] == nil and {} or parts[2][name]
    pooled[name] = first and second and tables.join(first, second)
  end
  return pooled
end

---How far a point's samples can be trusted. Only equals are pooled.
---@param point table
---@return integer
local function quality(point)
  if #point.samples == 0 then
    return 0
  end
  return (point.oversubscribed and 1 or 3) + (point.disturbed and 0 or 1)
end

---@param a parlab.Point
---@param b parlab.Point
---@return parlab.Point
local function merge_points(a, b)
  local best, rest = a, b
  if quality(b) > quality(a) then
    best, rest = b, a
  end
  local are_equal = quality(a) == quality(b)
  local point = pool(best, are_equal and rest or nil, record.PER_SAMPLE) or { samples = {} }
  for _, name in ipairs(OF_THE_BETTER) do
    point[name] = best[name]
  end
  point.set_aside = pool(a.set_aside, b.set_aside, record.DISTURBANCE)
  if not are_equal then
    point.set_aside = pool(point.set_aside, rest, record.DISTURBANCE)
  end
  if a.failures or b.failures then
    point.failures, point.failure = (a.failures or 0) + (b.failures or 0), b.failure or a.failure
  end
  return point
end

---@param a parlab.Baseline
---@param b parlab.Baseline
---@return parlab.Baseline
local function merge_baselines(a, b)
  if quality(a) > quality(b) then
    return a
  elseif quality(b) > quality(a) then
    return b
  elseif a.name ~= b.name then -- a baseline is the fastest sequential program
    local summarize = core.stats.summarize
    return summarize(a.samples).median <= summarize(b.samples).median and a or b
  end
  local samples = tables.join(a.samples, b.samples)
  return { n = a.n, params = a.params, name = a.name, samples = samples, disturbed = a.disturbed }
end

---@generic T
---@param a T[]
---@param b T[]
---@param key_of fun(item: T): any
---@param combine fun(first: T, second: T): T
---@return T[]
local function join(a, b, key_of, combine)
  local joined, place_of = {}, {}
  for _, item in ipairs(tables.join(a, b)) do
    local key = key_of(item)
    local place = place_of[key] or #joined + 1
    place_of[key] = place
    joined[place] = joined[place] and combine(joined[place], item) or item
  end
  return joined
end

---@param row parlab.OffloadRow
---@return string
local function device_position(row)
  return positions.key(row) .. row.group
end

---@generic T
---@param item T
---@return T
local function first(item)
  return item
end

---The one with measured rates, or else the one with more processors.
---@param a? parlab.MachineData
---@param b? parlab.MachineData
---@return parlab.MachineData?
local function choose_machine(a, b)
  if not (a and b) then
    return a or b
  elseif (a.peak ~= nil) ~= (b.peak ~= nil) then
    return a.peak and a or b
  end
  return (a.processors or 0) > (b.processors or 0) and a or b
end

---What identifies a measured run. Round times, which were typed or printed, may be equal by chance.
---@param runs table
---@param i integer
---@return string?
local function fingerprint(runs, i)
  local time, waited = runs.samples[i], runs.waited and runs.waited[i] or 0
  local is_round = ("%.6g"):format(time) == ("%.15g"):format(time)
  return (waited > 0 or not is_round) and ("%a %a"):format(time, waited) or nil
end

---@param runs table a point, a baseline, or what a point has set aside; it is changed
---@param known table<string, boolean> fingerprints, to which those of the other runs are added
local function drop_known_runs(runs, known)
  local is_new = tables.map(runs.samples, function(_, i)
    return not known[fingerprint(runs, i)]
  end)
  for _, name in ipairs { "samples", table.unpack(record.PER_SAMPLE) } do
    runs[name] = runs[name] and tables.filter(runs[name], function(_, i)
      return is_new[i]
    end)
  end
  for i in ipairs(runs.samples) do
    known[fingerprint(runs, i) or ""] = true
  end
  if runs.set_aside then
    drop_known_runs(runs.set_aside, known)
  end
end

---Joins two records without checking them. Where only one can have its way, it is `b`, the later.
---@param a parlab.Record
---@param b parlab.Record
---@return parlab.Record
function merge.records(a, b)
  local position, device = positions.key, b.device or a.device
  if a.device and b.device then
    local rows = join(b.device.rows, a.device.rows, device_position, first)
    device = { name = b.device.name, rows = rows }
  end
  return {
    name = b.name or a.name,
    scaling = b.scaling,
    points = join(a.points, b.points, position, merge_points),
    baselines = join(a.baselines, b.baselines, position, merge_baselines),
    notes = join(a.notes, b.notes, first, first),
    machine = choose_machine(a.machine, b.machine),
    workload = b.workload or a.workload,
    traits = merge.has_parallel_runs(b) and b.traits or a.traits or b.traits,
    sweep = b.sweep or a.sweep,
    device = device,
    tracing = b.tracing or a.tracing,
    created = a.created or b.created,
    interrupted = b.interrupted,
  }
end

---@param ... any studies, or one list of them
---@return parlab.Study
function merge.studies(...)
  local given = { ... }
  if select("#", ...) == 1 and type(given[1]) == "table" and not studies.is(given[1]) then
    given = given[1]
  end
  local list = studies.check_all(FN, given)
  -- A resumed study holds the runs of the one before it, which must not count twice.
  local known = {}
  for _, copy in ipairs(list) do
    for _, runs in ipairs(tables.join(copy.points, copy.baselines)) do
      drop_known_runs(runs, known)
    end
  end
  local merged = list[1] ---@type parlab.Record
  for i = 2, #list do
    local difference = merge.parameter_difference(merged.points[1], list[i].points[1])
      or merge.difference(merged, list[i])
    local origin = rates.origin(list[i])
    if origin ~= rates.origin(merged) then
      difference = ("one gives %ss, and the other %ss"):format(rates.origin(merged), origin)
    elseif origin == "speedup" then
      difference = "speedups may be against different times"
    end
    if difference then
      check.fail(FN, ("study %d does not go with those before it: %s"):format(i, difference))
    end
    merged = merge.records(merged, list[i])
    merged.name = list[1].name or merged.name
  end
  return studies.from_record(FN, merged)
end

return merge
