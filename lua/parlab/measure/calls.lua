-- The call of a kernel at each setting of a sweep. A parameter is one of the call's options; or,
-- for a kernel from pl.kernel, a constant, a scalar, a size, `flags`, or whatever its `args` reads.
local check = require("parlab.core").check
local errors = require "parlab.base.errors"
local kernel = require "parlab.kernel"
local new_timer = require "parlab.kernel.timer"
local parameters = require "parlab.measure.parameters"
local settings = require "parlab.study.settings"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

---@class parlab.SweptCall
---@field options table the sweep's, with the parameters that are options
---@field rest table the other parameters
---@field timer parlab.KernelTimer

local calls = {}

local TAKES_CHUNK = tables.set { "block_cyclic", "dynamic", "guided", "static" }

---@param description parlab.KernelDescription
---@param backend parlab.Backend
---@return string[] names of the options that may be swept
local function option_names(description, backend)
  local studied = tables.join(kernel.study_options(backend), kernel.COMPILED_OPTIONS)
  local is_studied = tables.set(tables.pluck(studied, 1))
  local names = tables.filter(tables.pluck(description.options[backend], "name"), function(name)
    return is_studied[name] and name ~= "device"
  end)
  if description.inputs[1] and not description.parameters then
    table.insert(names, "dtype")
  end
  return names
end

---The settings share a timer, and so their inputs, unless their types differ.
---@param fn string
---@param description parlab.KernelDescription
---@param options table
---@return fun(dtype: any): parlab.KernelTimer
---@return string[] names of the parameters that the timer takes beside options
local function timers(fn, description, options)
  if description.parameters then
    kernel.dtype(fn, description, options.dtype)
    local timer = require("parlab.kernel.compiled.timer")(fn, description, options)
    return function()
      return timer --[[@as parlab.KernelTimer]]
    end, timer:param_names() or tables.keys(options.params or {})
  elseif options.args ~= nil then
    check.fail(fn, ("the kernel %s has no option args"):format(description.name))
  end
  local by_dtype = {}
  return function(given)
    local dtype = kernel.dtype(fn, description, given)
    by_dtype[dtype or ""] = by_dtype[dtype or ""] or new_timer(fn, description, dtype)
    return by_dtype[dtype or ""]
  end, {}
end

---Refuses a parameter that would change nothing, or that is also given as an option.
---@param fn string
---@param description parlab.KernelDescription
---@param options table
---@param is_option table<string, true>
---@param others string[] that may be swept too
local function check_names(fn, description, options, is_option, others)
  local known = tables.update(tables.set(others), is_option)
  for _, name in ipairs(tables.keys(options.params or {})) do
    if not known[name] then
      local template = "the kernel %s has no parameter %s; it has %s"
      check.fail(fn, template:format(description.name, name, text.list(tables.keys(known))))
    elseif is_option[name] and options[name] ~= nil then
      errors.misuse(fn, "%s is given both by itself and as a parameter", errors.option(name))
    end
  end
end

---@class parlab.CallRules
---@field backend parlab.Backend
---@field options? string[] that may be swept, beside the kernel's own
---@field others? string[] parameters that the workload handles itself
---@field complete fun(call: table) checks a call's options, and adds what the workload needs

---Every setting is checked now, so that none is refused after hours of measuring.
---@param fn string
---@param description parlab.KernelDescription
---@param options table of the sweep
---@param rules parlab.CallRules
---@return fun(params: parlab.Params?): table call_of a parlab.SweptCall, as completed
---@return table first the call at the first setting
function calls.of_sweep(fn, description, options, rules)
  local timer_of, timer_names = timers(fn, description, options)
  local is_option = tables.set(tables.join(option_names(description, rules.backend), rules.options))
  check_names(fn, description, options, is_option, tables.join(timer_names, rules.others))
  if options.n == nil and not description.default_n then
    check.fail(fn, ("the kernel %s has no default size, so give n"):format(description.name))
  end

  local function new_call(params)
    local own, rest = tables.update({}, options), {}
    for name, value in pairs(params or {}) do
      if is_option[name] then
        own[name] = type(value) == "string" and tonumber(value) or value
      else
        rest[name] = value
      end
    end
    if options.params and options.params.schedule and not TAKES_CHUNK[own.schedule] then
      own.chunk = nil -- it is for the other schedules of the sweep
    end
    local call = { options = own, rest = rest, timer = timer_of(own.dtype) }
    rules.complete(call)
    return call
  end

  local made = {}
  local function call_of(params)
    local key = settings.text(params)
    made[key] = made[key] or new_call(params)
    return made[key]
  end
  return call_of, tables.map(parameters.combinations(options.params), call_of)[1]
end

return calls
