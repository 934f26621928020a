-- A kernel on an OpenCL device as a workload. p counts compute units, and the group size
-- is a parameter. Each run also times the kernel on the CPU.
local core = require "parlab.core"
local counts = require "parlab.base.counts"
local devices = require "parlab.opencl.device"
local fields = require "parlab.base.fields"
local kernel = require "parlab.kernel"
local measured = require "parlab.measure.kernel"
local offload = require "parlab.study.offload"
local positions = require "parlab.study.positions"
local tables = require "parlab.base.tables"

local BATCH_SECONDS = 0.005

local HANDLED_HERE = { device = true, group = true }
local ONLY_ON_DEVICE = { device = true, group = true, copy = true, variant = true }

---@param runs table[]
---@param field string
---@return number
local function median(runs, field)
  return core.stats.summarize(tables.pluck(runs, field)).median
end

---@param runs table[]
---@param names string[]
---@return table run the first, with the medians of these
local function typical(runs, names)
  local found = { work = runs[1].work, group = runs[1].group, variant = runs[1].variant }
  for _, field in ipairs(names) do
    found[field] = median(runs, field)
  end
  return found
end

---Sizes whose work grows sixteenfold, up to the kernel's default.
---@param description parlab.KernelDescription
---@return integer[]
local function default_sizes(description)
  local sizes = {}
  for i = 1, 4 do
    sizes[i] = math.ceil(description.default_n / 16 ^ ((4 - i) / description.work_exponent))
  end
  return sizes
end

---@param trial parlab.CountedRuns
---@return parlab.OffloadRow
local function to_row(trial)
  local calls = tables.pluck(trial.runs, "call")
  local row = { n = trial.n, p = trial.p, group = calls[1].group }
  row.cpu = median(trial.runs, "cpu_time")
  for _, field in ipairs(offload.TIMES) do
    row[field] = median(calls, field)
  end
  return row
end

---The study has the fastest group size at each p and n, and its device's rows have them all.
---@param points parlab.Point[]
---@return parlab.Point[]
local function keep_fastest(points)
  local function time(point)
    return point.samples[1] and core.stats.summarize(point.samples).median or math.huge
  end
  local by_position = tables.group(points, function(point)
    return positions.key { p = point.p, n = point.n }
  end)
  return tables.map(by_position, function(rivals)
    table.sort(rivals, function(a, b)
      return time(a) < time(b)
    end)
    rivals[1].params = nil
    return rivals[1]
  end)
end

---The device as a machine whose processors are its compute units, for the roofline.
---@param device parlab.Device
---@return parlab.MachineData?
---@return string? message
local function profile_of(device)
  local rates, message = device:probe()
  if not rates then
    return nil, message
  end
  return {
    cpu = device.name,
    processors = device.units,
    memory = device.memory,
    peak = rates.peak,
    peak_f32 = rates.peak_f32,
    bandwidth = rates.bandwidth,
    teams = { { p = device.units, copy_bandwidth = rates.copy_bandwidth } },
  }
end

---@param fn string
---@param options parlab.MeasureOptions
---@return parlab.Workload
return function(fn, options)
  local description = kernel.find(fn, options.kernel, "opencl")
  local on_device = kernel.settings(fn, description, "opencl", options, HANDLED_HERE)
  local dtype = kernel.dtype(fn, description, options.dtype)
  on_device.backend = "opencl"
  local device, missing = devices.find(fn, options.device)
  local shared = kernel.settings(fn, description, "threads", options, ONLY_ON_DEVICE)
  local timer, repeats_of = measured.timer(fn, description, dtype, options), {}

  ---The typical one of a batch of runs. The first call for a key checks the result, and builds and
  ---tunes the kernel, before any timing.
  ---@param n number
  ---@param key string
  ---@param names string[]
  ---@param ... table the call's options
  ---@return table?
  ---@return string? message
  local function time(n, key, names, ...)
    local runs = {}
    for i = repeats_of[key] and 1 or 0, repeats_of[key] or 1 do
      local how = { verify = i == 0, limit = i > 0 and options.timeout or nil }
      local run, message = timer:run(n, how, ...)
      if not run then
        return nil, message
      end
      run.kernel = run.kernel and math.max(run.kernel, 1e-9)
      runs[i] = run
    end
    local run = typical(runs, names)
    repeats_of[key] = math.ceil(BATCH_SECONDS / math.max(run.time, 2e-5))
    return run
  end

  local workload = measured.describe(fn, description, on_device, dtype)
  workload.name = ("%s on %s"):format(description.name, device and device.name)
  workload.baseline = function() end
  if options.group ~= nil then
    workload.params = { group = counts.list(fn, "group", options.group, fields.number "count") }
  end
  if options.scaling ~= "weak" and description.work_exponent ~= 0 then
    workload.default_n = default_sizes(description)
  end
  if device then
    workload.description.device, workload.processors = device.name, device.units
    workload.default_p = not device.partitionable and device.units or nil
  end

  function workload.run(trial)
    if not device then
      return nil, missing, "fatal"
    elseif trial.p > device.units then
      return nil, ("%s has only %d compute units"):format(device.name, device.units), "point"
    end
    local part, message = device:partition(trial.p)
    if not part then
      return nil, message, "point"
    end
    local n = trial.n --[[@as number]]
    local settings = { device = part, group = trial.params and trial.params.group }
    local call, problem = time(n, positions.key(trial), offload.TIMES, on_device, settings)
    if not call then
      return nil, problem, "point"
    end
    local on_cpu, cpu_problem = time(n, tostring(n), { "time" }, shared)
    if not on_cpu then
      return nil, cpu_problem, "point"
    end
    return { time = call.kernel, work = call.work, call = call, cpu_time = on_cpu.time }
  end

  function workload.conclude(found, trials)
    found.points = keep_fastest(found.points)
    local timed = tables.filter(trials, function(trial)
      return #trial.runs > 0
    end)
    if device and timed[1] then
      found.workload.variant = timed[1].runs[1].call.variant
      found.machine.cores = nil
      found.device = { name = device.name, rows = tables.map(timed, to_row) }
    end
  end

  function workload.probe()
    return profile_of(device --[[@as parlab.Device]])
  end

  return workload
end
