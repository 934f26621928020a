-- Timed runs of a kernel with parameters, as kernel/timer.lua has them for the others. Beside the
-- options of a call, a run's settings may have its scalars and sizes, and for one from pl.kernel
-- its constants and `flags`. Whatever those need is compiled and made outside the timing.
local compiled = require "parlab.kernel.compiled"
local core = require "parlab.core"
local inputs = require "parlab.kernel.compiled.inputs"
local kernel = require "parlab.kernel"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local check = core.check

---@class parlab.CompiledTimer
---@field fn string
---@field description parlab.KernelDescription
---@field args table|function
---@field variants table<string, parlab.KernelDescription> by their constants and flags
---@field returned table<string, table> what the function `args` gave
---@field made table<string, parlab.Array>
---@field workspace? userdata
local Timer = {}
Timer.__index = Timer

---Parts the settings into the options of the call, and the rest.
---@param settings table
---@return table options
---@return table params
function Timer:sort(settings)
  local description, options, params = self.description, {}, {}
  local known = tables.join(description.options.threads, description.options.opencl)
  local is_option = tables.set(tables.pluck(known, "name"))
  for name, value in pairs(settings) do
    local part = is_option[name] and options or params
    part[name] = value
  end
  return options, params
end

---@param params table
---@return parlab.KernelDescription?
---@return string? message why it does not compile
function Timer:variant(params)
  local definition, constants = self.description.definition, {}
  if not definition then
    return self.description
  end
  for name in pairs(definition.constants) do
    constants[name] = params[name]
  end
  local flags = text.words(check.string(self.fn, "flags", params.flags or ""))
  local key = tables.spell_out({ constants, flags }, 2)
  if not self.variants[key] then
    local changes = { constants = constants, flags = tables.join(definition.flags, flags) }
    local changed, message = compiled.change(self.fn, definition, changes)
    if not changed then
      return nil, message
    end
    self.variants[key] = compiled.describe(self.fn, changed)
  end
  return self.variants[key]
end

---@param args table|function
---@return boolean
local function takes_params(args)
  if type(args) ~= "function" then
    return false
  end
  local facts = debug and debug.getinfo(args, "u")
  return not facts or facts.nparams >= 2 or facts.isvararg
end

---@param n number
---@param params table
---@return table<string, any>
function Timer:given(n, params)
  local args = self.args
  if type(args) ~= "function" then
    return inputs.by_name(self.fn, self.description, args)
  end
  local key = tables.spell_out({ n, takes_params(args) and params }, 2)
  if not self.returned[key] then
    local values = { args(n, tables.update({}, params)) }
    self.returned[key] = type(values[1]) == "table" and values[1] or values
  end
  return inputs.by_name(self.fn, self.description, self.returned[key])
end

-- The arguments may depend on a run's settings, so there is nothing to make ahead.
function Timer.arrays() end

---@param n number
---@param how { repeats: integer?, limit: number? }
---@param ... table settings; a later table overrides an earlier one
---@return parlab.KernelRun? run the mean of the repeats
---@return string? message
function Timer:run(n, how, ...)
  local settings = {}
  for _, source in ipairs { ... } do
    tables.update(settings, source)
  end
  local options, params = self:sort(settings)
  local variant, problem = self:variant(params)
  if not variant then
    return nil, problem
  end
  local given = tables.update(self:given(n, params), params)
  local arguments = inputs.complete(self.fn, variant, given, n, self.made)
  if type(options.range) == "function" then
    options.range = options.range(n, params)
  elseif not (options.range or variant.has_arrays) then
    options.range = variant.rank == 2 and { n, n } or n
  end
  local run, message =
    core.trials.run(self.fn, variant.number, how, kernel.arguments(arguments, options))
  if run then
    self.workspace, run.workspace, run.out = run.workspace, nil, nil
    run.time = math.max(run.time, 1e-9)
  end
  return run, message
end

---The names that a run's settings may have, beside the options of a call.
---@return string[]? names nil for any, since the function `args` gets them
function Timer:param_names()
  local description = self.description
  local scalars = tables.filter(description.parameters, function(parameter)
    return parameter.rank == 0
  end)
  local names = tables.join(tables.pluck(scalars, "name"), description.sizes)
  if description.definition then
    names = tables.join({ "flags" }, tables.keys(description.definition.constants), names)
  end
  return not takes_params(self.args) and tables.distinct(names) or nil
end

---It also settles what the description cannot know without `args`: the default n, and its meaning.
---@param fn string
---@param description parlab.KernelDescription
---@param options { args: any, n: any, range: any }
---@return parlab.CompiledTimer
return function(fn, description, options)
  local args = options.args or {}
  if type(args) == "function" then
    description.default_n, description.work_exponent = nil, 0
  else
    local size = inputs.fixed_size(description, inputs.by_name(fn, description, args))
    if size and options.n ~= nil and options.n ~= size then
      check.fail(fn, "the arrays in args fix the size; to vary it, make args a function of n")
    elseif size then
      description.default_n, description.work_exponent = size, 0
    end
  end
  local source = description.definition or description.args
  local facts = tables.spell_out({ source, args, options.range }, 4)
  description.source_hash = ("%016x"):format(core.compiled.hash(facts))
  local self = { fn = fn, description = description, args = args, returned = {}, made = {} }
  self.variants = { [tables.spell_out({ {}, {} }, 2)] = description }
  return setmetatable(self, Timer)
end
