-- What `parlab dag` and `parlab build` share: the questions about a graph, and their answer.
local console = require "parlab.cli.console"
local core = require "parlab.core"
local flags = require "parlab.cli.flags"
local outputs = require "parlab.cli.outputs"
local problem = require "parlab.dag.problem"
local reader = require "parlab.dag.formats"
local sweep = require "parlab.dag.sweep"
local tasks = require "parlab.dag.tasks"

local questions = {}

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
  { "save", "path", "write .dot or .gv, with the critical path marked; or a build as .json" },
  { "trace", "path", "write the schedule for one p as .json, for Perfetto" },
  { "report", "path", "write an .html page, or the Gantt chart as .svg" },
  { "json", "flag", "print JSON, for programs" },
}

---@param command table
function questions.declare(command)
  flags.group(command, "Questions", QUESTIONS.list)
  local no_width, width = flags.declare(command, WIDTH)
  command:group("Analysis", no_width, width):mutex(no_width, width)
  flags.group(command, "Output", OUTPUT)
end

---Finds what mistakes it can before a large file is read, or a build is run.
---@param arguments table
---@param inputs parlab.NamedFile[]
---@return table options for `answers.find`
function questions.check(arguments, inputs)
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
  end
  local written = outputs.add_options({}, arguments, { "save", "trace", "report" })
  outputs.check(inputs, written)
  return options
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
  local report = require "parlab.dag.report"
  local trace = not arguments.trace or console.warn_unless(answer.shown:save(arguments.trace))
  local page = not arguments.report
    or console.warn_unless(report.answer(FN, arguments.report, answer))
  return trace and page
end

---@param graph parlab.Graph
---@param arguments table
---@return boolean written or not asked for
function questions.save(graph, arguments)
  return not arguments.save or console.warn_unless(graph:save(arguments.save))
end

---@param graph parlab.Graph
---@param options table from `questions.check`
---@return parlab.GraphAnswer
function questions.ask(graph, options)
  local changes = {}
  for i, word in ipairs(options.what_if) do
    changes[i] = parse_what_if(graph, word)
  end
  local answer = require("parlab.dag.answers").find(FN, graph, options, changes)
  if sweep.is_large(graph) then
    note_shortcuts(answer.notes, options)
  end
  return answer
end

---@param answer parlab.GraphAnswer
---@param arguments table
---@return boolean written all of its files
function questions.show(answer, arguments)
  local answers = require "parlab.dag.answers"
  local printed = arguments.json and answers.json(answer) or answers.text(answer)
  -- The files come first, since a reader such as `head` may end the process.
  local written = write_files(answer, arguments)
  console.print(printed)
  return written
end

return questions
