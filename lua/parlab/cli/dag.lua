-- parlab dag: analyses and schedules the task graph in a file. It never runs a task.
local console = require "parlab.cli.console"
local core = require "parlab.core"
local flags = require "parlab.cli.flags"
local ninja = require "parlab.cli.ninja"
local outputs = require "parlab.cli.outputs"
local problem = require "parlab.dag.problem"
local reader = require "parlab.dag.formats"
local sweep = require "parlab.dag.sweep"
local tasks = require "parlab.dag.tasks"

local dag = {}

local FN = "parlab.cli"

local QUESTIONS = require("parlab.base.options").schema(nil, {
  { "p", "counts", "workers: 2,4,8 or 1-8 or 1-64x2. One count also gives the Gantt chart" },
  { "algorithm", core.schedule.algorithms, "the scheduler (best, unless the graph is large)" },
}, problem.OPTIONS, {
  {
    "what_if",
    { annotation = "string[]", argument = "TASK[=SPEEDUP]" },
    "the gain if a task, or all with a label, ran so much faster (default: in no time)",
    repeats = true,
  },
})

local WIDTH = {
  { "no_width", "flag", "leave out the exact width" },
  { "width", "flag", "find it even in a large graph" },
}

local OUTPUT = {
  { "save", "path", "write .dot or .gv, with the critical path marked" },
  { "trace", "path", "write the schedule for one p as .json, for Perfetto" },
  { "report", "path", "write an .html page, or the Gantt chart as .svg" },
  { "json", "flag", "print JSON, for programs" },
}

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
      'DOT, WfFormat, STG, CSV, or a build folder of ninja. None or "-" is standard input.'
    )
    :args("?")
    :argname("FILE")
  flags.group(command, "Questions", QUESTIONS.list)
  local no_width, width = flags.declare(command, WIDTH)
  command:group("Analysis", no_width, width):mutex(no_width, width)
  flags.group(command, "Output", OUTPUT)
  flags.group(command, "Reading", reader.OPTIONS)
end

---@param arguments table
---@return parlab.NamedFile[]
local function inputs_of(arguments)
  local path = arguments.file or "-"
  local inputs = outputs.add_options({ outputs.input(path) }, arguments, { "costs", "log" })
  if path ~= "-" then
    local build = ninja.find(path)
    local folder = build and build.folder or path:match("^.*/") or ""
    table.insert(inputs, outputs.input(folder .. "build.ninja"))
    table.insert(inputs, outputs.input(folder .. ".ninja_log"))
  end
  return inputs
end

---Finds what mistakes it can before a large file is read.
---@param arguments table
---@return table options for `answers.find`
local function check(arguments)
  local options = QUESTIONS:check(FN, flags.pick(arguments, QUESTIONS.list))
  local counts = sweep.distinct(options.p or {})
  problem.check(FN, options, counts[#counts])
  if arguments.width or arguments.no_width then
    options.width = arguments.width or false
  end
  if arguments.save then
    reader.FORMATS:writer(FN, arguments.save)
  end
  if arguments.report then
    require("parlab.view").check_path(FN, arguments.report)
  end
  if arguments.trace then
    require("parlab.dag.timeline.perfetto"):writer(FN, arguments.trace)
  end
  if arguments.trace and #counts ~= 1 then
    console.misuse("--trace writes one schedule, so it needs one count, such as -p 4")
  elseif not arguments.file and core.machine.is_terminal(io.stdin) then
    console.misuse("name a file with a task graph, or pipe it in. See --help.")
  end
  local written = outputs.add_options({}, arguments, { "save", "trace", "report" })
  outputs.check(inputs_of(arguments), written)
  return options
end

---@param arguments table
---@return parlab.Graph
local function load(arguments)
  local from_file = require("parlab.dag.graph").from_file
  local path, options = arguments.file or "-", flags.pick(arguments, reader.OPTIONS)
  local build = path ~= "-" and ninja.find(path)
  if build then
    options.log = options.log or build.log
    local listing, message = reader.bytes(FN, ninja.graph(build), path, options, flags.name)
    console.check(listing, message).name = build.name
    return console.check(from_file(path, listing))
  elseif path ~= "-" then
    return console.check(from_file(path, reader.file(FN, path, options, flags.name)))
  end
  local label = "standard input"
  local bytes = console.check(require("parlab.base.files").read_all(io.stdin, label))
  return console.check(from_file(label, reader.bytes(FN, bytes, label, options, flags.name)))
end

---A name may itself hold "=", so it is tried whole first.
---@param graph parlab.Graph
---@param word string TASK or TASK=SPEEDUP
---@return { task: string, speedup: number? }
local function parse_what_if(graph, word)
  local task, speedup = word:match("^(.*)=(.*)$")
  if not task or tasks.numbers(graph)[word] then
    return { task = word }
  elseif not tonumber(speedup) then
    console.misuse(("the speedup in --what-if %s is not a number"):format(word))
  end
  return { task = task, speedup = tonumber(speedup) }
end

---@param notes string[]
---@param options table
local function note_shortcuts(notes, options)
  if options.width == nil then
    table.insert(notes, "The graph is large, so its width is left out: --width finds it.")
  end
  if not (options.algorithm or options.effort) then
    table.insert(notes, "No search was made for shorter schedules: --algorithm best makes one.")
  end
end

---A file that cannot be written does not keep the others from it.
---@param answer parlab.GraphAnswer
---@param arguments table
---@return boolean written
local function write_files(answer, arguments)
  local all = true
  local function note(written, message)
    if not written then
      all = false
      console.warn(message)
    end
  end
  if arguments.save then
    note(answer.shown.graph:save(arguments.save))
  end
  if arguments.trace then
    note(answer.shown:save(arguments.trace))
  end
  if arguments.report then
    note(require("parlab.dag.report").answer(FN, arguments.report, answer))
  end
  return all
end

---@param arguments table
---@return integer
function dag.run(arguments)
  local options = check(arguments)
  local graph, changes = load(arguments), {}
  for i, word in ipairs(options.what_if) do
    changes[i] = parse_what_if(graph, word)
  end
  local answers = require "parlab.dag.answers"
  local answer = answers.find(FN, graph, options, changes)
  if sweep.is_large(graph) then
    note_shortcuts(answer.notes, options)
  end
  local printed = arguments.json and answers.json(answer) or answers.text(answer)
  -- The files come first, since a reader such as `head` may end the process.
  local written = write_files(answer, arguments)
  console.print(printed)
  return written and 0 or 1
end

return dag
