-- An outside program as a workload.
local core = require "parlab.core"
local groups = require "parlab.measure.options"
local launchers = require "parlab.measure.launchers"
local process = require "parlab.base.process"
local quantity = require "parlab.base.quantity"
local record = require "parlab.study.record"
local resume = require "parlab.measure.resume"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local check = core.check

local command = {}

command.OPTIONS = tables.pluck(groups.COMMAND, 1)

local THREAD_VARIABLES = {
  "OMP_NUM_THREADS",
  "OPENBLAS_NUM_THREADS",
  "MKL_NUM_THREADS",
  "BLIS_NUM_THREADS",
  "NUMEXPR_NUM_THREADS",
  "NUMBA_NUM_THREADS",
  "RAYON_NUM_THREADS",
  "JULIA_NUM_THREADS",
  "POLARS_MAX_THREADS",
  "CILK_NWORKERS",
  "GOMAXPROCS",
}

---@param fn string
---@param given any
---@param p_counts parlab.Counted
---@return table<string, string> variables
local function check_environment(fn, given, p_counts)
  local variables = { PARLAB_P = "{p}" }
  for _, name in ipairs(THREAD_VARIABLES) do
    variables[name] = p_counts == "threads" and "{p}" or "1"
  end
  return process.check_variables(fn, given, variables)
end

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

---@param list table<any, string>
---@param name "p"|"n"
---@return boolean
local function has_placeholder(list, name)
  for _, word in pairs(list) do
    if (" " .. word):find("[^$]{" .. name .. "}") then
      return true
    end
  end
  return false
end

---@param fn string
---@param options parlab.MeasureOptions
---@return { command: string[], baseline: string[]?, prepare: string[]? }
local function check_commands(fn, options)
  local shell, words = options.shell or false, {}
  words.command = process.check_words(fn, "command", options.command, shell)
  if options.baseline ~= nil then
    words.baseline = process.check_words(fn, "baseline", options.baseline, shell)
  end
  if options.prepare ~= nil and type(options.prepare) ~= "function" then
    words.prepare = process.check_words(fn, "prepare", options.prepare, shell)
  end
  local variables = process.check_variables(fn, options.env, {})
  for _, list in pairs { variables, words.command, words.baseline, words.prepare } do
    if options.n == nil and has_placeholder(list, "n") then
      check.fail(fn, "the command has {n}, but no n was given")
    end
  end
  return words
end

---@param template string[]
---@param variables table<string, string>
---@param trial parlab.Trial
---@param how table as for `process.run`
---@return parlab.ProcessOutcome?
---@return string? reason
---@return parlab.Severity?
local function execute(template, variables, trial, how)
  local arguments, settings = {}, { trial.n and "PARLAB_N=" .. text.count(trial.n) }
  for i, word in ipairs(template) do
    arguments[i] = process.substitute(word, trial)
  end
  for name, value in pairs(variables) do
    table.insert(settings, name .. "=" .. process.substitute(value, trial))
  end
  local outcome, message = core.process.run(arguments, settings, how)
  if not outcome then
    -- A program whose name depends on the point may well exist at the others.
    return nil, message, arguments[1] == template[1] and "fatal" or "point"
  end
  if how.capture then
    outcome.abandoned = nil -- the program states its time, so what it left behind does not matter
  end
  local failure = process.failure_of(outcome, how.timeout)
  if failure then
    return nil, failure, (outcome.timed_out or outcome.abandoned) and "point" or "run"
  end
  return outcome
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

---@param given any
---@param list string[]
---@return string
local function title(given, list)
  return type(given) == "string" and given or table.concat(list, " ")
end

---@param fn string
---@param options parlab.MeasureOptions
---@return parlab.Workload
function command.workload(fn, options)
  local words, confine = check_commands(fn, options), options.confine
  local prepare, time_from, timeout = options.prepare, options.time_from, options.timeout
  if time_from ~= nil and type(time_from) ~= "function" then
    check.string(fn, "time_from", time_from)
  end
  local p_counts = options.p_counts or launchers.p_counts(words.command, options.env)
  local description = {
    command = words.command,
    prepare = type(prepare) == "function" and resume.FUNCTION or words.prepare,
    baseline = words.baseline,
    confine = confine or nil,
    time_from = type(time_from) == "function" and resume.FUNCTION or time_from,
  }
  description.env, description.env_hash = describe_environment(options.env)
  local variables = check_environment(fn, options.env, p_counts)
  local traits = { p_counts = p_counts }
  -- Two copies of a program may be a pipeline, so they only count if the command is told p.
  local fewest_copies = has_placeholder(words.command, "p") and 2 or 3

  local workload = {
    name = title(options.command, words.command),
    description = description,
    traits = traits,
    confines = confine,
    work_exponent = 1,
    check_size = record.check_size,
    baseline = function()
      return words.baseline and title(options.baseline, words.baseline)
    end,
  }

  ---A script may start p processes without any sign of it in the command.
  ---@param outcome parlab.ProcessOutcome
  ---@param trial parlab.Trial
  ---@return boolean
  local function turned_out_processes(outcome, trial)
    return not options.p_counts
      and traits.p_counts == "threads"
      and trial.p >= fewest_copies
      and outcome.copies == trial.p
  end

  function workload.run(trial, start_timing)
    if type(prepare) == "function" then
      prepare(trial.p, trial.n)
    elseif prepare then
      local prepared, reason, severity =
        execute(words.prepare, variables, trial, { timeout = timeout })
      if not prepared then
        return nil, "the prepare step failed: " .. reason, severity
      end
    end
    start_timing()
    local template = trial.baseline and words.baseline or words.command
    local outcome, reason, severity = execute(template, variables, trial, {
      timeout = timeout,
      confine = confine and trial.p or nil,
      capture = time_from ~= nil,
      whole_tree = true,
    })
    if not outcome then
      return nil, reason, severity
    elseif turned_out_processes(outcome, trial) then
      traits.p_counts = "processes"
      variables = check_environment(fn, options.env, "processes")
      return nil, nil, "start_over"
    end
    local run, problem = to_run(outcome, time_from)
    return run, problem, "run"
  end

  return workload
end

return command
