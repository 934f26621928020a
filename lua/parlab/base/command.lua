-- A user's command, which is run at some point: its placeholders, its variables, what p counts in
-- it, and the step that prepares it. pl.measure and pl.trace both run theirs through this.
local core = require "parlab.core"
local launchers = require "parlab.base.launchers"
local placeholders = require "parlab.base.placeholders"
local process = require "parlab.base.process"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local command = {}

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

---The type of an option that is a second command.
---@type parlab.OptionType
command.STEP = { annotation = "string[]|string|function", argument = "TEXT", syntax = "shell" }

---The options that `command.new` reads, for the schemas of its callers.
---@type table<string, parlab.Option>
command.OPTIONS = {
  command = {
    "command",
    { annotation = "string[]|string" },
    "its words, in which {p}, {n} and the parameters are filled in",
  },
  shell = { "shell", "flag", "the command is a line for /bin/sh" },
  keep_braces = { "keep_braces", "flag", "a {name} that nothing fills is text, and no mistake" },
  p_counts = {
    "p_counts",
    { "threads", "processes" },
    "what p counts, if the command does not show it",
  },
  prepare = { "prepare", command.STEP, "what runs before each run, untimed" },
  env = {
    "env",
    { annotation = "table<string, string|number|false>", argument = "NAME=VALUE" },
    "variables to set; placeholders are filled in",
    repeats = true,
  },
}

---@class parlab.CommandPoint
---@field p integer
---@field n? number
---@field params? table<string, any>

---@class parlab.Command
---@field name string as the user wrote it
---@field words string[]
---@field baseline? string[]
---@field prepare? string[]|function
---@field timeout? number
---@field p_counts parlab.Counted
---@field package is_p_counts_given boolean
---@field package env table<string, string|false>
local Command = {}
Command.__index = Command

---@param given any
---@param words string[]
---@return string
function command.title(given, words)
  return type(given) == "string" and given or table.concat(words, " ")
end

---@param fn string
---@param options table those of `command.OPTIONS`, and `n`, `params`, `timeout` and `baseline`
---@return parlab.Command
function command.new(fn, options)
  local self, shell = setmetatable({ timeout = options.timeout }, Command), options.shell or false
  self.words = process.check_words(fn, "command", options.command, shell)
  self.name = command.title(options.command, self.words)
  if options.baseline ~= nil then
    self.baseline = process.check_words(fn, "baseline", options.baseline, shell)
  end
  self.prepare = options.prepare
  if self.prepare ~= nil and type(self.prepare) ~= "function" then
    self.prepare = process.check_words(fn, "prepare", self.prepare, shell)
  end
  self.env = process.check_variables(fn, options.env, {})
  for name in pairs(options.env or {}) do
    self.env[name] = self.env[name] or false
  end
  local known, swept = placeholders.known(options), options.params or {}
  for label, words in pairs { command = self.words, baseline = self.baseline } do
    placeholders.check(fn, "the " .. label, words, known, options.keep_braces)
  end
  placeholders.check(fn, "the prepare step", self:prepare_words(), known, options.keep_braces)
  placeholders.check_variables(fn, self.env, known, options.keep_braces)
  self.is_p_counts_given = options.p_counts ~= nil or swept.ranks ~= nil
  self.p_counts = options.p_counts
    or swept.ranks and swept.threads and "processes"
    or launchers.p_counts(self.words, options.env)
  return self
end

---@package
---@return string[]
function Command:prepare_words()
  return type(self.prepare) == "table" and self.prepare or {} --[[@as table]]
end

---Whether a parameter can change a run of these words.
---@param words string[] the command's own or its baseline's
---@param name string
---@return boolean
function Command:uses(words, name)
  return type(self.prepare) == "function"
    or name == "threads" and self.p_counts == "processes" and words == self.words
    or placeholders.names(words, self:prepare_words(), self.env)[name] ~= nil
end

---@param words string[] the command's own, its baseline's or those of its prepare step
---@param point parlab.CommandPoint
---@return string[] arguments
---@return string[] settings each NAME=VALUE
function Command:expand(words, point)
  local variables, values = { PARLAB_P = "{p}" }, placeholders.values(point)
  local in_each_process = math.type(values.threads) and "{threads}" or "1"
  for _, name in ipairs(THREAD_VARIABLES) do
    variables[name] = self.p_counts == "threads" and "{p}" or in_each_process
  end
  for name, value in pairs(self.env) do
    variables[name] = value or nil
  end
  local settings = { point.n and "PARLAB_N=" .. text.count(point.n) }
  for name, value in pairs(variables) do
    table.insert(settings, name .. "=" .. placeholders.fill(value, values))
  end
  return placeholders.fill_words(words, values), settings
end

---@param words string[] as for `expand`
---@param point parlab.CommandPoint
---@param how table as for `core.process.run`, without the timeout
---@return parlab.ProcessOutcome?
---@return string? reason
---@return "fatal"|"point"|"run"? severity
function Command:run(words, point, how)
  local arguments, settings = self:expand(words, point)
  how.timeout = self.timeout
  local outcome, message = core.process.run(arguments, settings, how)
  if not outcome then
    -- A program whose name depends on the point may well exist at the others.
    return nil, message, arguments[1] == words[1] and "fatal" or "point"
  end
  if how.capture then
    outcome.abandoned = nil -- the program states its time, so what it left behind does not matter
  end
  local failure = process.failure_of(outcome, self.timeout)
  if failure then
    return nil, failure, (outcome.timed_out or outcome.abandoned) and "point" or "run"
  end
  return outcome
end

---@param point parlab.CommandPoint
---@return true? prepared
---@return string? reason
---@return "fatal"|"point"|"run"? severity
function Command:run_prepare_step(point)
  local prepare = self.prepare
  if type(prepare) == "function" then
    prepare(point.p, point.n, point.params and tables.update({}, point.params))
  elseif prepare then
    local outcome, reason, severity = self:run(prepare, point, {})
    if not outcome then
      return nil, "the prepare step failed: " .. reason, severity
    end
  end
  return true
end

---A script may start p processes without any sign of it in the command. If a run shows that, p
---counts processes from now on, and the run is worthless.
---@param outcome parlab.ProcessOutcome
---@param p integer
---@return boolean changed
function Command:revise_p_counts(outcome, p)
  -- Two copies of a program may be a pipeline, so they only count if the command is told p.
  local fewest_copies = placeholders.names(self.words).p and 2 or 3
  local is_guess = not self.is_p_counts_given and self.p_counts == "threads"
  if is_guess and p >= fewest_copies and outcome.copies == p then
    self.p_counts = "processes"
    return true
  end
  return false
end

return command
