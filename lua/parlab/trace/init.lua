-- pl.trace: runs a command once in virtual time. The tracer itself is in csrc/trace.
local commands = require "parlab.base.command"
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local network = require "parlab.trace.network"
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
  commands.OPTIONS.keep_braces,
  commands.OPTIONS.p_counts,
  commands.OPTIONS.prepare,
  commands.OPTIONS.env,
  { "timeout", "time_limit", "end the program if it takes longer under the tracer" },
  { "name", "string", "the trace's, in place of the command" },
  {
    "network",
    { annotation = "parlab.Network" },
    "between MPI ranks; default: a fat tree with a latency of 1 µs, and 12.5 GB/s",
  },
}

local SCHEMA = options.schema("parlab.TraceOptions", trace.OPTIONS)

local MANY_COPIES = "it started p processes, and each was told to use p threads. For one thread in "
  .. "each, give --p-counts processes"

---@class parlab.TraceHow
---@field pass_streams? boolean the program gets this process's input and output
---@field output_to_errors? boolean and then its standard output goes to standard error
---@field network? parlab.Network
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
  network.add_settings(settings, how.network)
  return core.trace.run(arguments, settings, {
    p = point.p,
    timeout = command.timeout,
    confine = how.confine,
    pass_streams = how.pass_streams,
    output_to_errors = how.output_to_errors,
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
---@return integer? status the program's own, if it failed
function trace.command(command, point, how)
  how = how or {}
  local raw, message = run_once(command, point, how)
  if not raw then
    return nil, message
  end
  if command:revise_p_counts(raw.outcome, point.p) then
    if not how.pass_streams then
      return trace.command(command, point, how)
    end
    -- A second run would repeat the output, and find the input gone.
    table.insert(raw.doubts, { kind = "p_counts", message = MANY_COPIES })
    command.p_counts = "threads"
  end
  local outcome = raw.outcome
  local failure = process.failure_of(outcome, command.timeout)
  if outcome.timed_out then
    return nil, "the program " .. failure
  elseif raw.method == "declined" then
    return nil, "it cannot be traced: " .. raw.doubts[1].message
  elseif failure then
    return nil, "the program failed: " .. failure, outcome.status ~= 0 and outcome.status or nil
  end
  return result.new(record.from_raw(raw, command, point))
end

---Checks the options of pl.trace.
---@param given parlab.TraceOptions
---@return parlab.Command
---@return parlab.CommandPoint
---@return parlab.TraceHow
function trace.check(given)
  given = SCHEMA:check(FN, given)
  fields.count_up_to(trace.MOST_PROCESSORS)(FN, "p", given.p)
  local command = commands.new(FN, given)
  command.name = given.name or command.name
  local how = { network = network.check(FN, given.network, given.p) }
  return command, { p = given.p, n = given.n }, how
end

return trace
