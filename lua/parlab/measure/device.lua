-- A built-in kernel on an OpenCL device as a workload. p counts compute units. Each run also times
-- every group size that was asked for, and the kernel on the CPU.
local choice = require "parlab.opencl.choice"
local core = require "parlab.core"
local counts = require "parlab.base.counts"
local kernel = require "parlab.measure.kernel"
local offload = require "parlab.study.offload"

local check, trials = core.check, core.trials

local BATCH_SECONDS = 0.005

---@param runs table[]
---@param field string
---@return number
local function median(runs, field)
  local values = {}
  for i, run in ipairs(runs) do
    values[i] = run[field]
  end
  return core.stats.summarize(values).median
end

---@param runs table[]
---@param fields string[]
---@return table run the first, with the medians of these fields
local function typical(runs, fields)
  local found = kernel.merge(runs[1], {})
  for _, field in ipairs(fields) do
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

---@param fn string
---@param description parlab.KernelDescription
---@param options table
---@return table shared the options that say what to compute
local function check_settings(fn, description, options)
  local own, shared = { dtype = #description.inputs > 0 }, {}
  for name in ("backend variant timeout probe device group copy"):gmatch("%S+") do
    own[name] = true
  end
  for _, name in ipairs(description.options) do
    own[name], shared[name] = true, options[name]
  end
  for _, name in ipairs(kernel.OPTIONS) do
    if options[name] ~= nil and not own[name] then
      check.fail(fn, ("the kernel %s has no option %s on a device"):format(description.name, name))
    end
  end
  return shared
end

---The trial's rows, one for each group size. Its runs get the times of the fastest.
---@param trial parlab.Trial
---@param rows table[]
local function add_rows(trial, rows)
  local best, best_index, cpu = nil, nil, median(trial.runs, "cpu_time")
  for index in ipairs(trial.runs[1]["by_group"]) do
    local runs = {}
    for i, run in ipairs(trial.runs) do
      runs[i] = run["by_group"][index]
    end
    local run = typical(runs, offload.TIMES)
    local row = { n = trial.n, p = trial.p, group = run.group, cpu = cpu }
    for _, field in ipairs(offload.TIMES) do
      row[field] = run[field]
    end
    rows[#rows + 1] = row
    if not best or row.kernel < best.kernel then
      best, best_index = row, index
    end
  end
  for _, run in ipairs(trial.runs) do
    run.time, run.work = run["by_group"][best_index].kernel, run["by_group"][best_index].work
  end
end

---The device as a machine whose processors are its compute units, for the roofline.
---@param device parlab.Device
---@return parlab.MachineData?
---@return string? message
local function profile_of(device)
  local rates, message = device:probe()
  return rates and {
    cpu = device.name,
    processors = device.units,
    memory = device.memory,
    peak = rates.peak,
    peak_f32 = rates.peak_f32,
    bandwidth = rates.bandwidth,
    teams = { { p = device.units, copy_bandwidth = rates.copy_bandwidth } },
  },
    message
end

---@param fn string
---@param options parlab.MeasureOptions
---@return parlab.Workload
return function(fn, options)
  local index = kernel.number(fn, options.kernel)
  local description = trials.kernels[index]
  local shared = check_settings(fn, description, options)
  local dtype = kernel.check_dtype(fn, description, options.dtype)
  local groups = options.group == nil and { false }
    or counts.list(fn, "group", options.group, function(_, name, group)
      return check.number(fn, name, group, "count")
    end)
  local device, missing = choice.find(fn, options.device)
  local on_device =
    kernel.merge(shared, { backend = "opencl", variant = options.variant, copy = options.copy })
  if not description.default_n then
    check.fail(fn, "the back end opencl does not have this kernel")
  end
  local takes_out = kernel.takes_out(description)
  local kept, repeats_of = {}, {}

  ---The typical one of a batch of runs. The first call for a key checks the result, and builds and
  ---tunes the kernel, before any timing.
  ---@param n number
  ---@param settings table
  ---@param key string
  ---@param fields string[]
  ---@return table?
  ---@return string? message
  local function time(n, settings, key, fields)
    kept[n] = kept[n] or { inputs = kernel.make_inputs(fn, index, n, dtype) }
    local arguments, runs = { table.unpack(kept[n].inputs) }, {}
    arguments[#arguments + 1] = settings
    for i = repeats_of[key] and 1 or 0, repeats_of[key] or 1 do
      settings.out = kept[n].out
      local how = { verify = i == 0, limit = i > 0 and options.timeout or nil }
      local run, message = trials.run(index, how, table.unpack(arguments))
      if not run then
        return nil, message
      end
      kept[n].out, kept.workspace, run.out = takes_out and run.out or nil, run.workspace, nil
      run.kernel = run.kernel and math.max(run.kernel, 1e-9)
      runs[i] = run
    end
    local run = typical(runs, fields)
    repeats_of[key] = math.ceil(BATCH_SECONDS / math.max(run.time, 2e-5))
    return run
  end

  local workload = {
    name = ("%s on %s"):format(description.name, device and device.name),
    description = kernel.merge(on_device, {
      kernel = description.name,
      dtype = #description.inputs > 0 and dtype or nil,
      device = device and device.name,
    }),
    traits = { dtype = dtype },
    default_n = (options.scaling == "weak" or description.work_exponent == 0)
        and description.default_n
      or default_sizes(description),
    default_p = device and not device.partitionable and device.units or nil,
    processors = device and device.units,
    work_exponent = description.work_exponent,
    check_size = function(_, name, n)
      return check.number(fn, name, n, "count")
    end,
    baseline = function() end,
  }

  function workload.run(trial)
    if not device then
      return nil, missing, "fatal"
    elseif trial.p > device.units then
      return nil, ("%s has only %d compute units"):format(device.name, device.units), "point"
    end
    local part, message = device:partition(trial.p)
    local n = trial.n --[[@as number]]
    local run = { time = math.huge, by_group = {} }
    for i, group in ipairs(groups) do
      local settings = kernel.merge(on_device, { device = part, group = group or nil })
      local one
      if part then
        one, message = time(n, settings, ("%d %d %d"):format(n, trial.p, i), offload.TIMES)
      end
      if not one then
        return nil, message, "point"
      end
      run.by_group[i], run.time = one, math.min(run.time, one.kernel)
    end
    local on_cpu, problem = time(n, kernel.merge(shared, {}), tostring(n), { "time" })
    run.cpu_time = on_cpu and math.max(on_cpu.time, 1e-9)
    return on_cpu and run, problem, "point"
  end

  function workload.conclude(found, finished)
    local rows, first = {}, nil
    for _, trial in ipairs(finished) do
      if trial.runs[1] then
        add_rows(trial, rows)
        first = first or trial.runs[1]["by_group"][1]
      end
    end
    if not (device and first) then
      return
    end
    found.workload.variant, found.machine.cores = first.variant, nil
    found.device = { name = device.name, rows = rows }
  end

  function workload.probe()
    return profile_of(device --[[@as parlab.Device]])
  end

  return workload
end
