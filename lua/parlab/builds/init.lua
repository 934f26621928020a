-- pl.build: runs a build once, and makes a graph of it. The recorder itself is in csrc/recorder.
local assemble = require "parlab.builds.assemble"
local commands = require "parlab.base.command"
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local events = require "parlab.builds.events"
local files = require "parlab.base.files"
local flatten = require "parlab.dag.builds.flatten"
local formats = require "parlab.dag.formats"
local graph = require "parlab.dag.graph"
local process = require "parlab.base.process"
local tables = require "parlab.base.tables"

local build = {}

local FN = "pl.build"

---@type parlab.Option[]
build.OPTIONS = {
  { "command", { annotation = "string[]|string" }, "its words, such as make and -j4" },
  commands.OPTIONS.shell,
  { "env", commands.OPTIONS.env[2], "variables to set", repeats = true },
  { "timeout", "time_limit", "end the build if it takes longer" },
  { "name", "string", "the graph's, in place of the command" },
}

local SCHEMA = require("parlab.base.options").schema("parlab.BuildOptions", build.OPTIONS)

local NO_TOOL = "the command ran neither GNU Make 4 nor ninja, or one that cannot be recorded: a "
  .. "static one, or a make built without support for loading objects"

---@param variables table<string, string>
---@param log string
---@param library string
---@return string[] settings each NAME=VALUE
local function settings_for(variables, log, library)
  local others, settings = variables.LD_PRELOAD or os and os.getenv("LD_PRELOAD"), {}
  variables.LD_PRELOAD = others and others ~= "" and others .. ":" .. library or library
  variables.PARLAB_BUILD_LOG, variables.PARLAB_BUILD_STEP = log, ""
  for name, value in pairs(variables) do
    table.insert(settings, name .. "=" .. value)
  end
  return settings
end

---@param words string[]
---@param variables table<string, string>
---@param how table as for `core.process.run`
---@return parlab.ProcessOutcome
---@return parlab.RecordedCommand root
local function run_recorded(words, variables, how)
  local found = package and package.searchpath("parlab.preload_build", package.cpath)
    or errors.fail("the recorder, parlab/preload_build.so, is not on package.cpath")
  local recorder <close>, log, library = core.builds.open_recorder(found)
  errors.must(recorder, log)
  local outcome = errors.must(core.process.run(words, settings_for(variables, log, library), how))
  local file <close> = errors.must(files.open(log))
  local root = events.read(file)
  root.start, root.cpu = (root.finish or outcome.time) - outcome.time, outcome.cpu
  return outcome, root
end

---A script may hide that its build failed.
---@param root parlab.RecordedCommand
---@param name string
---@return parlab.Graph?
---@return string? message
local function to_graph(root, name)
  local last = root.runs[#root.runs] or errors.fail(NO_TOOL)
  if last.status ~= 0 then
    errors.fail("the build is not analysed, since %s failed", last.tool)
  end
  local recorded = assemble(name, root)
  if recorded.notes[1] and not recorded.runs[1] then
    errors.fail("%s", recorded.notes[1])
  end
  local draft = flatten("a recorded build", recorded)
  draft.in_seconds = true
  return graph.from_file(name, formats.listing(draft))
end

---@param given parlab.BuildOptions
---@param streams? { pass_streams: boolean?, output_to_errors: boolean? } without them, the build
---has no input and its output is dropped
---@return parlab.Graph? graph
---@return string? message
---@return integer? status the build's own, if it failed
function build.record(given, streams)
  given = SCHEMA:check(FN, given)
  local words = process.check_words(FN, "command", given.command, given.shell or false)
  local variables = process.check_variables(FN, given.env, {})
  local how = tables.update({ timeout = given.timeout }, streams)
  local outcome, root = errors.attempt(nil, run_recorded, words, variables, how)
  if not outcome then
    return nil, root
  end
  outcome.abandoned, outcome.unobserved = nil, nil -- the steps have timed themselves
  local failure = process.failure_of(outcome, given.timeout)
  if failure then
    local status = not outcome.timed_out and outcome.status or nil
    return nil, "the build is not analysed, since it failed: " .. failure, status
  end
  return errors.attempt(nil, to_graph, root, given.name or commands.title(given.command, words))
end

return build
