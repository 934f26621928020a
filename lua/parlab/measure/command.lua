-- An outside program as a workload.
local commands = require "parlab.base.command"
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local groups = require "parlab.measure.options"
local quantity = require "parlab.base.quantity"
local record = require "parlab.study.record"
local resume = require "parlab.measure.resume"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local check = core.check

local command = {}

command.OPTIONS = tables.pluck(groups.COMMAND, 1)

---A variable may hold a secret, so a study keeps only the names and a hash (FNV-1a) of the values.
---That is enough to tell two workloads apart.
---@param env? table<string, string|number|false> already checked
---@return string[]? names
---@return string? hash
local function describe_environment(env)
  if not env or not next(env) then
    return nil
  end
  local names, hash = tables.keys(env), 0xcbf29ce484222325
  for _, name in ipairs(names) do
    local setting = name .. "=" .. text.scalar(env[name]) .. "\0"
    for i = 1, #setting do
      hash = (hash ~ setting:byte(i)) * 0x100000001b3
    end
  end
  return names, ("%08x"):format(hash >> 32)
end

---What follows the last such label; or else, if it is a pattern, what its last match captured.
---@param output string
---@param marker string
---@return string?
local function find_time(output, marker)
  local found
  for rest in output:gmatch(marker:gsub("%p", "%%%0") .. "([^\r\n]*)") do
    found = rest
  end
  if not found and marker:find("(", 1, true) then
    -- A label need not be a well-formed pattern.
    pcall(function()
      for caught in output:gmatch(marker) do
        found = tostring(caught)
      end
    end)
  end
  return found
end

---@param outcome parlab.ProcessOutcome
---@param time_from string|function
---@return number? seconds
---@return string? reason
local function reported_time(outcome, time_from)
  local seconds
  if type(time_from) == "function" then
    seconds = time_from(outcome.output, outcome.errors)
  else
    local found = find_time(outcome.output, time_from) or find_time(outcome.errors, time_from)
    if not found then
      return nil, ('its output has nothing that matches "%s"'):format(time_from)
    end
    seconds = quantity.leading_time(found)
    if not seconds then
      return nil, ('its output gives "%s", which is not clearly a time'):format(found:sub(1, 80))
    end
  end
  if
    not (math.type(seconds) and seconds >= record.SHORTEST_TIME and seconds <= record.LONGEST_TIME)
  then
    return nil, ("its output gives a time of %s"):format(seconds)
  end
  return seconds
end

---@param outcome parlab.ProcessOutcome
---@param time_from? string|function
---@return parlab.Run?
---@return string? reason
local function to_run(outcome, time_from)
  local run = { time = outcome.time, memory = outcome.memory, waits = outcome.waits }
  if not time_from then
    run.cpu = outcome.cpu
    return run
  end
  -- The CPU time is the whole program's, and cannot be held against the time of a part.
  local seconds, problem = core.text.in_c_locale(reported_time, outcome, time_from)
  run.time = seconds
  return seconds and run, problem
end

---@param fn string
---@param options parlab.MeasureOptions
---@return parlab.Workload
function command.workload(fn, options)
  local program, confine, time_from = commands.new(fn, options), options.confine, options.time_from
  if time_from ~= nil and type(time_from) ~= "function" then
    check.string(fn, "time_from", time_from)
  end
  for _, name in ipairs(tables.keys(options.params or {})) do
    if not program:uses(program.words, name) then
      local template = "nothing uses the parameter %s: put {%s} in the command, @prepare or @env"
      errors.misuse(fn, template, name, name)
    end
  end
  local description = {
    command = program.words,
    prepare = type(program.prepare) == "function" and resume.FUNCTION or program.prepare,
    baseline = program.baseline,
    confine = confine or nil,
    time_from = type(time_from) == "function" and resume.FUNCTION or time_from,
  }
  description.env, description.env_hash = describe_environment(options.env)
  local traits = { p_counts = program.p_counts }

  local workload = {
    name = program.name,
    description = description,
    traits = traits,
    command = program,
    confines = confine,
    work_exponent = 1,
    check_size = record.check_size,
    baseline = function()
      return program.baseline and commands.title(options.baseline, program.baseline)
    end,
    changes_baseline = function(name)
      return program:uses(program.baseline or {}, name)
    end,
  }

  function workload.run(trial, start_timing)
    local prepared, why, how_bad = program:run_prepare_step(trial)
    if not prepared then
      return nil, why, how_bad
    end
    start_timing()
    local words = trial.baseline and program.baseline or program.words
    local outcome, reason, severity = program:run(words, trial, {
      confine = confine and trial:cores() or nil,
      capture = time_from ~= nil,
      whole_tree = true,
    })
    if not outcome then
      return nil, reason, severity
    elseif program:revise_p_counts(outcome, trial.p) then
      traits.p_counts = program.p_counts
      return nil, nil, "start_over"
    end
    local run, problem = to_run(outcome, time_from)
    return run, problem, "run"
  end

  return workload
end

return command
