-- parlab build: records a build of make or ninja, and answers as `parlab dag` does.
local assignments = require "parlab.cli.assignments"
local build = require "parlab.builds"
local console = require "parlab.cli.console"
local errors = require "parlab.base.errors"
local flags = require "parlab.cli.flags"
local named_files = require "parlab.cli.named_files"
local questions = require "parlab.cli.graph_questions"

local subcommand = {}

---@param command table
function subcommand.declare(command)
  command
    :summary("Record a build of make or ninja, and analyse it.")
    :description(
      "Runs a build once, unchanged, and says how long it takes on p cores, which step holds it "
        .. "back, and how many cores are worth having. The build keeps its input, its output and "
        .. "its exit status. Clean it first: only the steps that run are recorded."
    )
    :usage("Usage: parlab build [options] -- COMMAND...")
    :epilog("Example: parlab build -p 32 --save build.json -- make -j4")
  command:argument("command", "make, ninja, or what runs them."):args("*"):argname("COMMAND")
  flags.group(command, "The run", build.OPTIONS)
  questions.declare(command)
end

---A build may have been long, so a question that it cannot answer does not cost the others.
---@param graph parlab.Graph
---@param options table
---@return parlab.GraphAnswer
---@return boolean is_whole
local function ask(graph, options)
  local answered, answer = errors.catch(questions.ask, graph, options)
  if answered then
    return answer, true
  elseif answer.kind ~= "misuse" then
    errors.raise(answer)
  end
  console.warn(console.describe(answer))
  return questions.ask(graph, { p = options.p, what_if = {} }), false
end

---@param arguments table
---@return integer
function subcommand.run(arguments)
  local run, words = flags.pick(arguments, build.OPTIONS), arguments.command
  if not words[1] then
    console.misuse("give the build's command after --, as in: parlab build -p 32 -- make")
  end
  run.command = run.shell and table.concat(words, " ") or words
  run.env = assignments.variables(arguments.env)
  local options = questions.check(arguments, named_files(run, { { p = 1 } }, {}))
  local streams = { pass_streams = true, output_to_errors = arguments.json }
  local graph, message, status = build.record(run, streams)
  if not graph then
    error { status = status or 1, message = message }
  end
  -- An earlier recording is worth more than that of a build that was up to date.
  if #graph.names == 0 and (arguments.save or arguments.trace or arguments.report) then
    console.warn "nothing was built, so no file is written"
    arguments.save, arguments.trace, arguments.report = nil, nil, nil
  end
  local saved = questions.save(graph, arguments)
  local answer, is_whole = ask(graph, options)
  local written = questions.show(answer, arguments)
  return not (saved and written) and 1 or is_whole and 0 or 2
end

return subcommand
