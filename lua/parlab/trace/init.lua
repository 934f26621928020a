-- pl.trace: runs a command once in virtual time. The tracer itself is in csrc/trace.
local commands = require "parlab.base.command"
local core = require "parlab.core"
local options = require "parlab.base.options"
local process = require "parlab.base.process"
local record = require "parlab.trace.record"
local result = require "parlab.trace.result"

local trace = {}

local FN = "pl.trace"

---The most processors that a trace can stand for.
trace.MOST_PROCESSORS = 1024

---@type parlab.Option[]
trace.OPTIONS = {
  commands.OPTIONS.command,
  { "p", "count", "the processors to predict for, and the workers to run with" },
  { "n", "positive", "the problem size" },
  commands.OPTIONS.shell,
  commands.OPTIONS.p_counts,
  commands.OPTIONS.prepare,
  commands.OPTIONS.env,
  { "timeout", "time_limit", "end the program if it takes longer under the tracer" },
}

local SCHEMA = options.schema("parlab.TraceOptions", trace.OPTIONS)

---@class parlab.TraceHow
---@field pass_streams? boolean the program gets this process's input and output
---@field confine? integer run on only so many real processors

---@param command parlab.Command
---@param point parlab.CommandPoint
---@param how parlab.TraceHow
---@return parlab.RawTrace?
---@return string? message
local function run_once(command, point, how)
  local prepared, reason = command:run_prepare_step(point)
  if not prepared then
    return nil, reason
  end
  local arguments, settings = command:expand(command.words, point)
  return core.trace.run(arguments, settings, {
    p = point.p,
    timeout = command.timeout,
    confine = how.confine,
    pass_streams = how.pass_streams,
    whole_tree = true,
  })
end

---Traces a command that is already checked, at a p of at most `trace.MOST_PROCESSORS`. Unless `how`
---says otherwise, nothing is printed and the program's output is dropped.
---@param command parlab.Command
---@param point parlab.CommandPoint
---@param how? parlab.TraceHow
---@return parlab.Trace? trace nil if it is declined, or the program fails
---@return string? message
---@return parlab.ProcessOutcome? outcome if the program ran
function trace.command(command, point, how)
  how = how or {}
  local raw, message = run_once(command, point, how)
  if not raw then
    return nil, message
  elseif command:revise_p_counts(raw.outcome, point.p) then
    return trace.command(command, point, how)
  end
  local failure = process.failure_of(raw.outcome, command.timeout)
  if raw.method == "declined" and not raw.outcome.timed_out then
    return nil, "it cannot be traced: " .. raw.doubts[1].message, raw.outcome
  elseif failure then
    return nil, "the program failed: " .. failure, raw.outcome
  end
  return result.new(record.from_raw(raw, command, point)), nil, raw.outcome
end

---Checks the options of pl.trace.
---@param given parlab.TraceOptions
---@return parlab.Command
---@return parlab.CommandPoint
---@return parlab.TraceHow
function trace.check(given)
  given = SCHEMA:check(FN, given)
  if core.check.number(FN, "p", given.p, "count") > trace.MOST_PROCESSORS then
    core.check.expected(FN, "p", given.p, "at most " .. trace.MOST_PROCESSORS)
  end
  return commands.new(FN, given), { p = given.p, n = given.n }, {}
end

return trace
