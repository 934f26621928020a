-- What a task does when its graph runs: a command, a call of a kernel, or a Lua function.
local check_list = require "parlab.base.check_list"
local process = require "parlab.base.process"
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local handover = require "parlab.dag.handover"
local kernel = require "parlab.kernel"
local tables = require "parlab.base.tables"

local check = core.check

---A list of words is short for `{ command = words }`. A kernel's arguments are the list part, or
---are made at random from `n` and `dtype`; its options are the other keys. An argument or `out`
---may be a `pl.dag.result`.
---@class parlab.TaskRun
---@field command? string[]|string
---@field shell? boolean the command is one string for /bin/sh
---@field env? table<string, string|number>
---@field timeout? number seconds
---@field capture? boolean the end of its output is its result
---@field kernel? string|parlab.CompiledKernel|parlab.DeviceKernel
---@field n? integer
---@field dtype? parlab.Dtype

---It gets its parents' results by their names, and its own name.
---@alias parlab.TaskFunction fun(results: table<parlab.TaskName, any>, name: parlab.TaskName): any

local actions = {}

local COMMAND_OPTIONS = { "command", "shell", "env", "timeout", "capture" }
local check_timeout = fields.optional(fields.number "positive_or_huge")

---@param fn string
---@param given table
---@return table
local function check_command(fn, given)
  local named, words = {}, {}
  for key, value in pairs(given) do
    local is_word = math.type(key) and given.command == nil
    local part = is_word and words or named
    part[key] = value
  end
  named.command = named.command == nil and words or named.command
  local options = check.options(fn, named, COMMAND_OPTIONS)
  local settings = {}
  for name, value in pairs(process.check_variables(fn, options.env, {})) do
    settings[#settings + 1] = name .. "=" .. value
  end
  return {
    command = process.check_words(
      fn,
      "the command",
      options.command,
      check.flag(fn, "shell", options.shell)
    ),
    settings = settings,
    timeout = check_timeout(fn, "timeout", options.timeout),
    capture = check.flag(fn, "capture", options.capture),
  }
end

local function is_device_array(value)
  return getmetatable(value) == "parlab.device_array"
end

---The kernel checks its own arguments and options when the run is prepared.
---@param fn string
---@param given table
---@param cores integer
---@return table
local function check_kernel(fn, given, cores)
  local call = {
    kernel = kernel.find(fn, given.kernel),
    given_kernel = given.kernel,
    cores = cores,
    options = {},
    arguments = {},
    parents = handover.parents(fn, given),
  }
  for key, value in pairs(given) do
    if math.type(key) then
      call.arguments[key] = value
    elseif key == "n" or key == "dtype" then
      call[key] = value
    elseif key ~= "kernel" then
      call.options[key] = value
    end
  end
  call.arguments = check_list(fn, "the kernel's arguments", call.arguments, function(_, _, value)
    return value
  end)
  local description = call.kernel
  if description.parameters then
    if call.n or call.dtype or #call.arguments ~= #description.inputs then
      local wanted = table.concat(description.inputs, ", ")
      check.fail(fn, ("give the kernel %s its arguments (%s)"):format(description.name, wanted))
    end
  elseif call.n ~= nil and #call.arguments == 0 then
    call.n = check.number(fn, "n", call.n, "count")
  elseif
    call.n ~= nil
    or call.dtype ~= nil
    or #call.arguments ~= math.max(1, #description.inputs)
  then
    local wanted = description.inputs[1] and table.concat(description.inputs, ", ") or "n"
    local template = "give the kernel %s either its arguments (%s) or the option n"
    check.fail(fn, template:format(description.name, wanted))
  end
  return call
end

---A kernel that is an object, such as one from device:kernel, prepares its own task. The launch is
---checked then.
---@param fn string
---@param given table
---@return table
local function check_launch(fn, given)
  local metatable = getmetatable(given.kernel)
  if type(metatable) ~= "table" or not metatable.prepare_task then
    local expected = "a kernel's name, or one from pl.kernel or device:kernel"
    check.expected(fn, "kernel", given.kernel, expected)
  end
  local launch = tables.update({}, given)
  launch.kernel = nil
  return { kernel = given.kernel, launch = launch, parents = handover.parents(fn, given) }
end

---A checked copy of the option `run`.
---@param fn string
---@param given any
---@param cores? integer of the task
---@return parlab.TaskRun|parlab.TaskFunction
function actions.check(fn, given, cores)
  if type(given) == "function" then
    return given
  elseif type(given) ~= "table" or next(given) == nil then
    check.expected(
      fn,
      "run",
      given,
      'a function, a command such as { "gzip", "log" }, or a call such as { kernel = "pi", n = 9 }'
    )
  end
  if type(given.kernel) == "table" and not kernel.is_compiled(given.kernel) then
    return check_launch(fn, given)
  elseif given.kernel ~= nil then
    return check_kernel(fn, given, cores or 1)
  end
  return check_command(fn, given)
end

---@param run table|function from `actions.check`
---@return parlab.TaskName[]? parents whose results it takes
function actions.parents(run)
  return type(run) == "table" and run.parents or nil
end

---On a device p counts compute units, which are not the graph's workers.
---@param call table
---@param arguments any[]
---@return table
local function options_of(call, arguments)
  local is_on_device = call.options.backend == "opencl" or tables.find(arguments, is_device_array)
  return is_on_device and call.options or tables.update({ p = call.cores }, call.options)
end

---@param fn string
---@param run table whose arguments have its parents' results
---@param arrays table<parlab.TaskName, any> that the kernels which are prepared will fill
---@return table|function run without them
function actions.take_results(fn, run, arrays)
  local late = tables.find(run.parents, function(parent)
    return not arrays[parent]
  end)
  if late and run.launch then
    check.fail(fn, "an OpenCL kernel of your own takes only arrays whose size is known in advance")
  elseif late then
    return handover.late_call(run.given_kernel, run.arguments, options_of(run, run.arguments))
  end
  local filled = tables.update({}, run)
  for _, key in ipairs(run.launch and { "launch" } or { "arguments", "options" }) do
    filled[key] = handover.fill(run[key], arrays)
  end
  return filled
end

---@param run table|function
---@param action userdata that is prepared
---@return parlab.TaskData? result if it is an array, which has its final shape before the run
function actions.array_of(run, action)
  if type(run) ~= "table" or not run.kernel or not run.launch and run.kernel.shortens_result then
    return nil
  end
  local result = core.execution.result(action)
  return type(result) == "userdata" and result or nil --[[@as parlab.TaskData?]]
end

---@param fn string
---@param run table|function from `actions.check`
---@param inputs table random inputs that tasks share
---@return userdata
function actions.prepare(fn, run, inputs)
  if type(run) == "function" then
    return core.execution.lua()
  elseif run.launch then
    return getmetatable(run.kernel).prepare_task(fn, run.kernel, run.launch)
  elseif run.command then
    return core.execution.command(fn, run.command, run.settings, run)
  end
  local arguments = run.arguments
  if run.n then
    local key = ("%s %d %s"):format(run.kernel.name, run.n, run.dtype)
    if run.kernel.in_place or not inputs[key] then
      inputs[key] = kernel.inputs(fn, run.kernel, run.n, run.dtype)
    end
    arguments = inputs[key]
  end
  local options = options_of(run, arguments)
  return core.execution.kernel(fn, run.kernel.number, kernel.arguments(arguments, options))
end

---@param run table
---@param action userdata that has run
---@return any result
---@return string? failure
function actions.outcome(run, action)
  local value, failure = core.execution.result(action)
  if run.command and value then
    value.unobserved = false -- that spoils a timing, but not a task
    return run.capture and value.output or nil, process.failure_of(value, run.timeout)
  end
  return value, failure
end

return actions
