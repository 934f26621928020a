-- parlab dag: analyses and schedules the task graph in a file. It never runs a task.
local console = require "parlab.cli.console"
local core = require "parlab.core"
local flags = require "parlab.cli.flags"
local outputs = require "parlab.cli.outputs"
local questions = require "parlab.cli.graph_questions"
local reader = require "parlab.dag.formats"

local dag = {}

local FN = "parlab.cli"

---@param command table
function dag.declare(command)
  command
    :summary("Analyse and schedule a task graph.")
    :description(
      "Says how fast a task graph can go on p workers, what holds it back, and how to order it. "
        .. "No task is run."
    )
    :usage("Usage: parlab dag [options] [FILE]")
    :epilog("Example: parlab dag workflow.json -p 2,4,8 --report workflow.html")
  command
    :argument(
      "file",
      "DOT, Mermaid, WfFormat, STG, CSV, a page of Nextflow or cargo, a recorded build, or a "
        .. 'build folder of ninja. None or "-" is standard input.'
    )
    :args("?")
    :argname("FILE")
  questions.declare(command)
  flags.group(command, "Reading", reader.OPTIONS)
end

---@param arguments table
---@return parlab.NamedFile[]
local function inputs_of(arguments)
  local path = arguments.file or "-"
  local inputs = outputs.add_options({ outputs.input(path) }, arguments, { "costs", "log" })
  if path ~= "-" then
    local manifest = require("parlab.dag.formats.ninja").find_manifest(path)
    local folder = (manifest or path):match("^.*/") or ""
    table.insert(inputs, outputs.input(folder .. "build.ninja"))
    table.insert(inputs, outputs.input(folder .. ".ninja_log"))
  end
  return inputs
end

---@param arguments table
---@return parlab.Graph
local function load(arguments)
  local from_file = require("parlab.dag.graph").from_file
  local path, options = arguments.file or "-", flags.pick(arguments, reader.OPTIONS)
  if path ~= "-" then
    return console.check(from_file(path, reader.file(FN, path, options, flags.name)))
  end
  local label = "standard input"
  local bytes = console.check(require("parlab.base.files").read_all(io.stdin, label))
  return console.check(from_file(label, reader.bytes(FN, bytes, label, options, flags.name)))
end

---@param arguments table
---@return integer
function dag.run(arguments)
  local options = questions.check(arguments, inputs_of(arguments))
  if not arguments.file and core.machine.is_terminal(io.stdin) then
    console.misuse("name a file with a task graph, or pipe it in. See --help.")
  end
  local graph = load(arguments)
  local answer = questions.ask(graph, options)
  local saved = questions.save(graph, arguments)
  return questions.show(answer, arguments) and saved and 0 or 1
end

return dag
