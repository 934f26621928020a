-- A Lua function as a workload.
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local record = require "parlab.study.record"
local tables = require "parlab.base.tables"

local check, machine = core.check, core.machine

local SIGINT = 2

local lua_function = {}

lua_function.OPTIONS = { "prepare", "baseline" }

---@param fn string
---@param options parlab.MeasureOptions
---@return parlab.Workload
function lua_function.workload(fn, options)
  for _, name in ipairs { "fn", "prepare", "baseline" } do
    if options[name] ~= nil and type(options[name]) ~= "function" then
      check.expected(fn, name, options[name], "a function of p and n")
    end
  end
  local prepare = options.prepare --[[@as function?]]

  local workload = {
    name = "Lua function",
    description = { fn = "Lua" },
    work_exponent = 1,
    check_size = record.check_size,
    baseline = function()
      return options.baseline and "the baseline function"
    end,
  }

  function workload.run(trial, start_timing)
    local body = trial.baseline and options.baseline or options.fn --[[@as function]]
    local params = trial.params and tables.update({}, trial.params)
    local prepared = params
    if prepare then
      prepared = prepare(trial.p, trial.n, params)
    end
    start_timing()
    core.trials.record(math.tointeger(trial.p) or 1)
    local cpu_start, start = machine.cpu_clock(), machine.clock()
    local returned, result, reason, code = errors.catch(body, trial.p, trial.n, prepared, params)
    local time, cpu = machine.clock() - start, machine.cpu_clock() - cpu_start
    local run = core.trials.add_recording { time = math.max(time, 1e-9), cpu = cpu }
    run.timed = run.time
    if not returned and result.kind == "interrupt" then
      errors.raise(result)
    elseif not returned then
      return nil, tostring(result), "run"
    elseif result or type(reason) ~= "string" then
      return run
    elseif reason == "signal" and code == SIGINT or reason == "exit" and code == 128 + SIGINT then
      errors.interrupt() -- os.execute keeps Ctrl-C from us, and tells of it this way
    end
    return nil, math.type(code) and reason .. " " .. code or reason, "run"
  end

  return workload
end

return lua_function
