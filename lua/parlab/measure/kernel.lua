-- A kernel on threads as a workload.
local calls = require "parlab.measure.calls"
local check = require("parlab.core").check
local kernel = require "parlab.kernel"
local parameters = require "parlab.measure.parameters"
local positions = require "parlab.study.positions"
local tables = require "parlab.base.tables"

-- A sample repeats the kernel for this long, so that the clock and a sleeping pool hardly count.
local BATCH_SECONDS = 0.005

-- A baseline must be this much faster to displace the measured variant: less is noise.
local CLEAR_GAIN = 1.1

local measured = {}

measured.OPTIONS = { "dtype", "backend", "probe", "machine", "args" }
tables.append(measured.OPTIONS, tables.pluck(kernel.COMPILED_OPTIONS, 1))
tables.append(measured.OPTIONS, tables.pluck(kernel.study_options("threads", "opencl"), 1))

-- These only say how the work is done, so the settings of them share one baseline.
local HOW = tables.set { "backend", "chunk", "partition", "schedule", "variant" }

---What the workloads of a kernel have in common, on any back end.
---@param fn string
---@param description parlab.KernelDescription
---@param settings table of each call
---@param dtype? parlab.Dtype
---@param sweeps? table the values of the parameters
---@return table workload without `name`, `run` and `baseline`
function measured.describe(fn, description, settings, dtype, sweeps)
  local what = tables.update({ kernel = description.name, dtype = dtype }, settings)
  what.source_hash, what.range = description.source_hash, nil
  return {
    description = parameters.without(what, sweeps),
    traits = parameters.without({ dtype = dtype or description.dtype }, sweeps),
    default_n = description.default_n,
    work_exponent = description.work_exponent,
    check_size = function(_, name, n)
      return check.number(fn, name, n, "count")
    end,
  }
end

---@param fn string
---@param description parlab.KernelDescription
---@param options table
---@return table settings
local function check_settings(fn, description, options)
  local settings = kernel.settings(fn, description, "threads", options)
  local variant = description.variants[1]
  if settings.partition then
    check.string(fn, "partition", settings.partition) -- a ready-made one would be for one p
    variant = "partitioned"
  end
  settings.variant = check.choice(fn, "variant", settings.variant or variant, description.variants)
  settings.backend = options.backend
  return settings
end

---@param settings table
---@param variant string
---@return table settings of that variant on one thread
local function sequential(settings, variant)
  local changed = tables.update({}, settings)
  changed.p, changed.backend, changed.variant = 1, "serial", variant
  if variant ~= settings.variant then
    changed.partition = nil
  end
  return changed
end

---The first two variants compete with the measured one; the later ones are there to be slow. Each
---only gets as long as the best so far took, for a textbook variant can take minutes.
---@param timer parlab.KernelTimer
---@param n number
---@param settings table
---@param timeout? number
---@return string
local function fastest_variant(timer, n, settings, timeout)
  local first, second = table.unpack(timer.description.variants)
  if not second or timer.description.parameters then
    return first
  end
  local rivals, best, fastest = { first, second }, timeout or math.huge, first
  if settings.variant ~= first and settings.variant ~= second then
    table.insert(rivals, settings.variant)
  end
  for _, variant in ipairs(rivals) do
    local handicap = variant == settings.variant and 1 or CLEAR_GAIN
    for _ = 1, 3 do
      local run = timer:run(n, { limit = 2 * best }, sequential(settings, variant))
      if run and run.time * handicap < best then
        best, fastest = run.time * handicap, variant
      end
      if not run or run.time > 0.1 then
        break
      end
    end
  end
  return fastest
end

---@param fn string
---@param options parlab.MeasureOptions
---@return parlab.Workload
function measured.workload(fn, options)
  local description = kernel.find(fn, options.kernel)
  local sweeps = options.params or {} ---@type table<string, any>
  for _, backend in ipairs(sweeps.backend or {}) do
    if backend == "opencl" or backend == "mpi" then
      local template = "the back end %s needs a study of its own, since p counts no threads there"
      check.fail(fn, template:format(backend))
    end
    check.choice(fn, "params.backend", backend, { "pthreads", "openmp" })
  end
  local call_of, first = calls.of_sweep(fn, description, options, {
    backend = "threads",
    options = { "backend" },
    complete = function(call)
      call.settings = tables.update(check_settings(fn, description, call.options), call.rest)
      if options.params and not description.parameters then
        call.timer:run(1, {}, call.settings, { p = 1 }) -- it refuses options that clash
      end
    end,
  })
  local baselines, repeats_of = {}, {}

  local workload = measured.describe(fn, description, first.settings, first.timer.dtype, sweeps)
  -- The first setting's schedule may have had no use for it.
  workload.description.chunk = options.chunk and math.tointeger(options.chunk)
  workload.name = description.name
  if options.variant then
    workload.name = ("%s (%s)"):format(description.name, options.variant)
  end
  workload.traits.take_turns = options.backend == "serial" or nil

  function workload.changes_baseline(name)
    return not HOW[name]
  end

  function workload.baseline(n, has_one, params)
    local timer, settings = call_of(params).timer, call_of(params).settings
    timer:arrays(n) -- if they do not fit in memory, the sweep ends before it starts
    local variant = fastest_variant(timer, n, settings, options.timeout)
    baselines[positions.key { n = n, params = params }] = sequential(settings, variant)
    local is_shared = next(parameters.without(sweeps, params)) ~= nil
    if variant ~= settings.variant or not has_one or is_shared then
      return ("the %s variant on one thread"):format(variant)
    end
  end

  function workload.run(trial)
    local repeats, call = repeats_of[trial], call_of(trial.params)
    local how, settings = { repeats = repeats, verify = not repeats }, call.settings
    how.limit = options.timeout and options.timeout * (repeats or 1)
    local call_options = settings
    if trial.baseline then
      call_options = baselines[positions.key { n = trial.n, params = trial.params }]
    end
    local run, message = call.timer:run(trial.n, how, call_options, { p = trial.p })
    if not run then
      return nil, message, "point"
    end
    if settings.backend == "serial" then
      run.busy, run.serial, run.overhead = nil, nil, nil -- the workers took turns, and none waited
    end
    run.timed = repeats and repeats * run.time
    repeats_of[trial] = math.ceil(BATCH_SECONDS / run.time)
    return run
  end

  return workload
end

return measured
