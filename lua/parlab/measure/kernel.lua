-- A kernel on threads as a workload.
local check = require("parlab.core").check
local kernel = require "parlab.kernel"
local new_timer = require "parlab.kernel.timer"
local tables = require "parlab.base.tables"

-- A sample repeats the kernel for this long, so that the clock and a sleeping pool hardly count.
local BATCH_SECONDS = 0.005

-- A baseline must be this much faster to displace the measured variant: less is noise.
local CLEAR_GAIN = 1.1

local measured = {}

measured.OPTIONS = { "dtype", "backend", "probe", "machine", "args" }
tables.append(measured.OPTIONS, tables.pluck(kernel.COMPILED_OPTIONS, 1))
tables.append(measured.OPTIONS, tables.pluck(kernel.study_options("threads", "opencl"), 1))

---@param fn string
---@param description parlab.KernelDescription
---@param dtype? parlab.Dtype
---@param options parlab.MeasureOptions
---@return parlab.KernelTimer
function measured.timer(fn, description, dtype, options)
  local timer
  if description.definition then
    timer = require("parlab.kernel.compiled.timer")(fn, description, options)
  elseif options.args ~= nil then
    check.fail(fn, ("the kernel %s has no option args"):format(description.name))
  end
  if options.n == nil and not description.default_n then
    check.fail(fn, ("the kernel %s has no default size, so give n"):format(description.name))
  end
  return timer --[[@as parlab.KernelTimer?]] or new_timer(fn, description, dtype)
end

---What the workloads of a kernel have in common, on any back end.
---@param fn string
---@param description parlab.KernelDescription
---@param settings table of each call
---@param dtype? parlab.Dtype
---@return table workload without `name`, `run` and `baseline`
function measured.describe(fn, description, settings, dtype)
  local facts = tables.update({ kernel = description.name, dtype = dtype }, settings)
  facts.source_hash, facts.range = description.source_hash, nil
  return {
    description = facts,
    traits = { dtype = dtype or description.dtype },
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
  if not second or timer.description.definition then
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
  local settings = check_settings(fn, description, options)
  local dtype = kernel.dtype(fn, description, options.dtype)
  local timer, baselines, repeats_of = measured.timer(fn, description, dtype, options), {}, {}

  local workload = measured.describe(fn, description, settings, dtype)
  workload.name = description.name
  if options.variant then
    workload.name = ("%s (%s)"):format(description.name, options.variant)
  end
  workload.traits.take_turns = settings.backend == "serial" or nil

  function workload.baseline(n, has_one)
    timer:arrays(n) -- if they do not fit in memory, the sweep ends before it starts
    local variant = fastest_variant(timer, n, settings, options.timeout)
    baselines[n] = sequential(settings, variant)
    if variant ~= settings.variant or not has_one then
      return ("the %s variant on one thread"):format(variant)
    end
  end

  function workload.run(trial)
    local repeats = repeats_of[trial]
    local how = { repeats = repeats, verify = not repeats }
    how.limit = options.timeout and options.timeout * (repeats or 1)
    local call_options = trial.baseline and baselines[trial.n] or settings
    local run, message = timer:run(trial.n, how, call_options, { p = trial.p })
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
