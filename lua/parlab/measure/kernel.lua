-- A built-in kernel as a workload. Its inputs are made, and its result checked, outside the timing.
local core = require "parlab.core"

local check, trials = core.check, core.trials

-- A sample repeats the kernel for this long, so that the clock and a sleeping pool hardly count.
local BATCH_SECONDS = 0.005

-- A baseline must be this much faster to displace the measured variant: less is noise.
local CLEAR_GAIN = 1.1

local kernel = {}

kernel.OPTIONS =
  { "dtype", "variant", "backend", "pin", "timeout", "probe", "machine", "device", "group", "copy" }

-- These are for the measuring, whatever the kernel.
local GENERAL = { timeout = true, probe = true, machine = true }

local known = { out = true }
for _, description in ipairs(trials.kernels) do
  for _, option in ipairs(description.options) do
    kernel.OPTIONS[#kernel.OPTIONS + 1], known[option] = not known[option] and option or nil, true
  end
end

---@param fn string
---@param description parlab.KernelDescription
---@param options table
---@return table settings those options that each call of the kernel gets
local function settings_of(fn, description, options)
  local own, settings = { variant = true, backend = true, pin = true }, {}
  for _, name in ipairs(description.options) do
    own[name] = true
  end
  for _, name in ipairs(kernel.OPTIONS) do
    local general = GENERAL[name] or name == "dtype" and #description.inputs > 0
    if options[name] ~= nil and not own[name] and not general then
      check.fail(fn, ("the kernel %s has no option %s"):format(description.name, name))
    end
    if own[name] then
      settings[name] = options[name]
    end
  end
  local variant = options.variant or options.partition and "partitioned" or description.variants[1]
  settings.variant = check.choice(fn, "variant", variant, description.variants)
  if options.partition ~= nil then
    check.string(fn, "partition", options.partition) -- a ready-made one would be for one p
  end
  return settings
end

---@param fn string
---@param name any
---@return integer index in `trials.kernels`
function kernel.number(fn, name)
  local names = {} -- a host may add to them at any time
  for index, description in ipairs(trials.kernels) do
    if description.name == name then
      return index
    end
    names[index] = description.name
  end
  return check.choice(fn, "kernel", name, names) --[[@as any]]
end

---Typical arguments of size n.
---@param fn string
---@param index integer
---@param n number
---@param dtype? parlab.Dtype
---@return table arguments
function kernel.make_inputs(fn, index, n, dtype)
  local description = trials.kernels[index]
  local inputs = { n } ---@type any[]
  dtype = dtype or description.dtype
  for i = 1, #description.inputs do
    local made, array = pcall(core.arrays.random, description.rank == 2 and { n, n } or n, dtype, i)
    inputs[i] = made and array or check.fail(fn, (tostring(array):gsub("^pl%.random: ", "")))
    trials.shape(index, inputs[i])
  end
  return inputs
end

---@param base table
---@param changes table
---@return table
local function merge(base, changes)
  local merged = {}
  for _, source in ipairs { base, changes } do
    for name, value in pairs(source) do
      merged[name] = value
    end
  end
  return merged
end

kernel.merge = merge

---@param fn string
---@param description parlab.KernelDescription
---@param given any
---@return parlab.Dtype
function kernel.check_dtype(fn, description, given)
  return check.choice(fn, "dtype", given or description.dtype, { "f64", "f32", "i64", "i32", "u8" })
end

---@param description parlab.KernelDescription
---@return boolean
function kernel.takes_out(description)
  return (" " .. table.concat(description.options, " ") .. " "):find(" out ") ~= nil
end

---@param fn string
---@param options parlab.MeasureOptions
---@return parlab.Workload
function kernel.workload(fn, options)
  local index = kernel.number(fn, options.kernel)
  local description = trials.kernels[index]
  local settings = settings_of(fn, description, options)
  if options.n == nil and not description.default_n then
    check.fail(fn, ("the kernel %s has no default size, so give n"):format(description.name))
  end
  local dtype = kernel.check_dtype(fn, description, options.dtype)
  local kept, repeats_of = {}, {}
  local takes_out = kernel.takes_out(description)

  ---@param n number
  ---@param changes table to the settings
  ---@param how table
  ---@return parlab.KernelRun?
  ---@return string? message
  local function time(n, changes, how)
    kept[n] = kept[n] or { inputs = kernel.make_inputs(fn, index, n, dtype) }
    local arguments = { table.unpack(kept[n].inputs) }
    local merged = merge(settings, changes)
    merged.out, how.fresh = kept[n].out, not kept[n].out
    merged.partition = merged.variant == settings.variant and merged.partition or nil
    arguments[#arguments + 1] = merged
    local run, message = trials.run(index, how, table.unpack(arguments))
    if run then
      kept[n].out, kept.workspace = takes_out and run.out or nil, run.workspace
      run.out = nil
    end
    return run, message
  end

  ---Each rival only gets as long as the best so far took, for a textbook variant can take minutes.
  ---@param n number
  ---@return string
  local function fastest_variant(n)
    local best, fastest = options.timeout or math.huge, description.variants[1]
    -- The later variants are there to be slow.
    local rivals = { fastest, description.variants[2] }
    rivals[3] = settings.variant ~= rivals[1] and settings.variant ~= rivals[2] and settings.variant
      or nil
    for _, variant in ipairs(rivals[2] and rivals or {}) do
      local handicap = variant == settings.variant and 1 or CLEAR_GAIN
      for _ = 1, 3 do
        local run = time(n, { p = 1, backend = "serial", variant = variant }, { limit = 2 * best })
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

  local workload = {
    name = description.name .. (options.variant and (" (%s)"):format(options.variant) or ""),
    description = merge(
      settings,
      { kernel = description.name, dtype = #description.inputs > 0 and dtype or nil }
    ),
    traits = { dtype = dtype, take_turns = settings.backend == "serial" or nil },
    default_n = description.default_n,
    work_exponent = description.work_exponent,
    check_size = function(_, name, n)
      return check.number(fn, name, n, "count")
    end,
  }

  function workload.baseline(n, has_one)
    ---@cast n number
    local variant = fastest_variant(n)
    kept[n] = kept[n] or { inputs = kernel.make_inputs(fn, index, n, dtype) }
    kept[n].baseline = variant
    if variant ~= settings.variant or not has_one then
      return ("the %s variant on one thread"):format(variant)
    end
  end

  function workload.run(trial)
    local n = trial.n --[[@as number]]
    local repeats = repeats_of[trial]
    local run, message = time(
      n,
      trial.baseline and { p = 1, backend = "serial", variant = kept[n].baseline }
        or { p = trial.p },
      {
        repeats = repeats,
        verify = not repeats,
        limit = options.timeout and options.timeout * (repeats or 1),
      }
    )
    if not run then
      return nil, message, "point"
    end
    run.time = math.max(run.time, 1e-9)
    if settings.backend == "serial" then
      run.busy, run.serial, run.overhead = nil, nil, nil -- the workers took turns, and none waited
    end
    run.timed = repeats and repeats * run.time
    repeats_of[trial] = math.ceil(BATCH_SECONDS / run.time)
    return run
  end

  return workload
end

return kernel
