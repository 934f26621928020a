-- A kernel on an OpenCL device as a workload. p counts compute units, and the group size
-- is a parameter. Each run also times the kernel on the CPU.
local calls = require "parlab.measure.calls"
local core = require "parlab.core"
local counts = require "parlab.base.counts"
local devices = require "parlab.opencl.device"
local fields = require "parlab.base.fields"
local kernel = require "parlab.kernel"
local measured = require "parlab.measure.kernel"
local offload = require "parlab.study.offload"
local positions = require "parlab.study.positions"
local settings = require "parlab.study.settings"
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

---@param point parlab.Position
---@return parlab.Params?
local function without_group(point)
  return settings.part(point.params, function(name)
    return name ~= "group"
  end)
end

---@param trial parlab.CountedRuns
---@return parlab.OffloadRow
local function to_row(trial)
  local timed = tables.pluck(trial.runs, "call")
  local row = { n = trial.n, p = trial.p, group = timed[1].group, params = without_group(trial) }
  row.cpu = median(trial.runs, "cpu_time")
  for _, field in ipairs(offload.TIMES) do
    row[field] = median(timed, field)
  end
  return row
end

---With the option `group`, the study has the fastest size at each p and n; its device has them all.
---@param points parlab.Point[]
---@return parlab.Point[]
local function keep_fastest(points)
  local function time(point)
    return point.samples[1] and core.stats.summarize(point.samples).median or math.huge
  end
  local by_position = tables.group(points, function(point)
    return positions.key { p = point.p, n = point.n, params = without_group(point) }
  end)
  return tables.map(by_position, function(rivals)
    table.sort(rivals, function(a, b)
      return time(a) < time(b)
    end)
    rivals[1].params = without_group(rivals[1])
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
  local calls_of, first = calls.of_sweep(fn, description, options, {
    backend = "opencl",
    complete = function(call)
      if call.rest.flags then
        core.check.fail(fn, "flags are for the host's compiler, and change nothing on a device")
      end
      call.on_device = kernel.settings(fn, description, "opencl", call.options, HANDLED_HERE)
      call.on_cpu = kernel.settings(fn, description, "threads", call.options, ONLY_ON_DEVICE)
      tables.update(call.on_device, call.rest).backend = "opencl"
      tables.update(call.on_cpu, call.rest)
    end,
  })
  local repeats_of = {}
  local device, missing = devices.find(fn, options.device)

  ---The typical one of a batch of runs. The first call for a key checks the result, and builds and
  ---tunes the kernel, before any timing.
  ---@param trial parlab.Trial
  ---@param key string
  ---@param names string[]
  ---@param ... table the call's options
  ---@return table?
  ---@return string? message
  local function time(trial, key, names, ...)
    local runs, timer = {}, calls_of(trial.params).timer
    for i = repeats_of[key] and 1 or 0, repeats_of[key] or 1 do
      local how = { verify = i == 0, limit = i > 0 and options.timeout or nil }
      local run, message = timer:run(trial.n, how, ...)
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

  local workload =
    measured.describe(fn, description, first.on_device, first.timer.dtype, options.params)
  workload.name = ("%s on %s"):format(description.name, device and device.name)
  workload.baseline = function() end
  local groups = options.group or options.params and options.params.group
  if groups ~= nil then
    workload.params = tables.update({}, options.params)
    workload.params.group = counts.list(fn, "group", groups, fields.number "count")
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
    local own = calls_of(trial.params)
    local place = { device = part, group = trial.params and trial.params.group }
    local call, problem = time(trial, positions.key(trial), offload.TIMES, own.on_device, place)
    if not call then
      return nil, problem, "point"
    end
    local cpu_key = positions.key { n = trial.n, params = without_group(trial) }
    local on_cpu, cpu_problem = time(trial, cpu_key, { "time" }, own.on_cpu)
    if not on_cpu then
      return nil, cpu_problem, "point"
    end
    return { time = call.kernel, work = call.work, call = call, cpu_time = on_cpu.time }
  end

  function workload.conclude(found, trials)
    if options.group ~= nil then
      found.points = keep_fastest(found.points)
    end
    local timed = tables.filter(trials, function(trial)
      return #trial.runs > 0
    end)
    if device and timed[1] then
      if not (options.params and options.params.variant) then
        found.workload.variant = timed[1].runs[1].call.variant
      end
      found.machine.cores = nil
      found.device = { name = device.name, rows = tables.map(timed, to_row) }
    end
  end

  function workload.probe()
    return profile_of(device --[[@as parlab.Device]])
  end

  return workload
end
