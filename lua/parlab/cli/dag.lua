-- parlab dag: analyses and schedules the task graph in a file. It never runs a task.
local console = require "parlab.cli.console"
local core = require "parlab.core"
local flags = require "parlab.cli.flags"
local ninja = require "parlab.cli.ninja"
local outputs = require "parlab.cli.outputs"
local reader = require "parlab.dag.formats"
local values = require "parlab.cli.values"

local dag = {}

---@param word string
---@return number[]?
---@return string? problem
local function numbers(word)
  local list = {}
  for item in (word .. ","):gmatch("([^,]*),") do
    if not tonumber(item) then
      return nil, ("'%s' is not a list of numbers, such as 1,1,2.5"):format(word)
    end
    list[#list + 1] = tonumber(item)
  end
  return list
end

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
  local no_width = command:flag("--no-width", "Leave out the exact width.")
  local width = command:flag("--width", "Find it even in a large graph.")
  local algorithms = table.concat(core.schedule.algorithms, ", ")
  command:group(
    "Questions",
    command
      :option("-p --p", "Workers: 2,4,8 or 1-8 or 1-64x2. One count also gives the Gantt chart.")
      :argname("LIST"),
    command
      :option("--algorithm", algorithms .. " (default: best, unless the graph is large).")
      :argname("NAME"),
    command:option("--effort", "Of the search (default: 1)."):argname("E"):convert(values.number),
    command:option("--seed", "Of the search (default: 1)."):argname("N"):convert(values.number),
    command:option("--speeds", "Each worker's, such as 1,1,2.5."):argname("LIST"):convert(numbers),
    command
      :option(
        "--what-if",
        "The gain if a task, or all with a label, ran so much faster (default: in no time)."
      )
      :argname("TASK[=SPEEDUP]")
      :count("*"),
    no_width,
    width
  )
  command:mutex(no_width, width)
  command:group(
    "Output",
    command:option("--save", "Write .dot or .gv, with the critical path marked."):argname("FILE"),
    command
      :option("--trace", "Write the schedule for one p as .json, for Perfetto.")
      :argname("FILE"),
    command:option("--report", "Write an .html page, or the Gantt chart as .svg."):argname("FILE"),
    command:flag("--json", "Print JSON, for programs.")
  )
  flags.group(command, "Reading", reader.OPTIONS)
end

local FN = "parlab.cli"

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
---@return integer[] counts of -p
local function check(arguments)
  local save, sweep = require "parlab.dag.formats.save", require "parlab.dag.document.sweep"
  local counts = arguments.p and require("parlab.dag.sweep").counts(FN, arguments.p) or {}
  sweep.check(FN, arguments, counts[#counts])
  if arguments.save then
    save.check(FN, "dot", arguments.save)
  end
  if arguments.report then
    require("parlab.dag.document").check(FN, arguments.report)
  end
  if arguments.trace then
    save.check(FN, "trace", arguments.trace)
  end
  if arguments.trace and #counts ~= 1 then
    console.misuse("--trace writes one schedule, so it needs one count, such as -p 4")
  elseif not arguments.file and core.machine.is_terminal(io.stdin) then
    console.misuse("name a file with a task graph, or pipe it in. See --help.")
  end
  local written = outputs.add_options({}, arguments, { "save", "trace", "report" })
  outputs.check(inputs_of(arguments), written)
  return counts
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

---A file that cannot be written does not keep the others from it.
---@param found parlab.GraphAnswers
---@param arguments table
---@return boolean written
local function write_files(found, arguments)
  local all = true
  local function note(written, problem)
    if not written then
      all = false
      console.warn(problem)
    end
  end
  if arguments.save then
    note(found.analysis.graph:save(arguments.save))
  end
  if arguments.trace then
    note(found.schedule:save(arguments.trace))
  end
  if arguments.report then
    local known = { analysis = found.analysis, rows = not found.single and found.rows or nil }
    note(
      require("parlab.dag.document").write(FN, found.schedule, arguments.report, arguments, known)
    )
  end
  return all
end

---@param arguments table
---@return integer
function dag.run(arguments)
  local counts, answers = check(arguments), require "parlab.cli.dag_answers"
  local found = answers.find(FN, load(arguments), counts, arguments)
  local printed = (arguments.json and answers.json or answers.text)(found)
  -- The files come first, since a reader such as `head` may end the process.
  local written = write_files(found, arguments)
  console.print(printed)
  return written and 0 or 1
end

return dag
