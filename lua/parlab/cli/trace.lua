-- parlab trace: runs a command once in virtual time, or shows a trace that was saved.
local assignments = require "parlab.cli.assignments"
local console = require "parlab.cli.console"
local document = require "parlab.trace.document"
local errors = require "parlab.base.errors"
local flags = require "parlab.cli.flags"
local json = require "parlab.base.json"
local named_files = require "parlab.cli.named_files"
local network = require "parlab.trace.network"
local outputs = require "parlab.cli.outputs"
local perfetto = require "parlab.dag.timeline.perfetto"
local pl = require "parlab"
local record = require "parlab.trace.record"
local timeline_of = require "parlab.trace.timeline"
local tracer = require "parlab.trace"
local view = require "parlab.view"

local trace = {}

local FN = "pl.trace"

---@param command table
function trace.declare(command)
  command
    :summary("Find a program's time on p processors, and its losses.")
    :description(
      "Runs a command once with p workers, on the processors at hand, and tells its time on p free "
        .. "ones and the lines that lose the most. {p} and {n} are replaced as by `parlab scale`. "
        .. "The program keeps its input, its output and its exit status, so the answer goes to "
        .. "standard error."
    )
    :usage(
      "Usage: parlab trace -p N [options] -- COMMAND...\n       parlab trace --load FILE [options]"
    )
    :epilog("Example: parlab trace -p 64 -- ./solver {p}")
  command:argument("command", "The program and its arguments."):args("*"):argname("COMMAND")
  command:option("--load", "Show a trace that was saved, in place of a command."):argname("FILE")
  flags.group(command, "The run", tracer.OPTIONS)
  flags.group(command, "The network between MPI ranks", network.FLAGS)
  command:group(
    "Answers",
    command
      :option("--what-if", "The time if a place or a function were so much faster, or took none.")
      :argname("PLACE[=SPEEDUP]")
      :count("*"),
    command:option("--save", "Write the trace as .json, for --load."):argname("FILE"),
    command:option("--trace", "Write only its timeline as .json, for Perfetto."):argname("FILE"),
    command:option("--report", "Write an .html page, or the Gantt chart as .svg."):argname("FILE"),
    command:flag("--json", "Print JSON; the program's own output then goes to standard error.")
  )
end

---@param word string
---@return parlab.TraceWhatIfOptions
local function parse_question(word)
  local place, number = word:match("^(.+)=([^=]+)$")
  if not place or place:find("operator%p*$") then -- as in C++'s operator+=(int)
    return { place = word }
  end
  local speedup = tonumber(number)
  if not (speedup and speedup > 0) then
    console.misuse(("the speedup in --what-if %s is not a number above 0"):format(word))
  end
  return { place = place, speedup = speedup }
end

---@param arguments table
---@param options table
local function check_outputs(arguments, options)
  for _, path in pairs { arguments.save, arguments.trace } do
    perfetto:writer(FN, path)
  end
  if arguments.report then
    view.check_path(FN, arguments.report)
  end
  local written = outputs.add_options({}, arguments, { "save", "trace", "report" })
  outputs.check(outputs.add_options({}, arguments, { "load" }), written)
  if options.p then
    outputs.check_distinct(named_files(options, { options }, written), written)
  end
end

---@param arguments table
---@return table options those of pl.trace that the flags give
local function run_options(arguments)
  local options, words = flags.pick(arguments, tracer.OPTIONS), arguments.command
  options.env = assignments.variables(arguments.env)
  options.network = network.from_flags(FN, flags.pick(arguments, network.FLAGS))
  if #words > 0 then
    options.command = options.shell and table.concat(words, " ") or words
  end
  return options
end

---@param options table
---@param is_json boolean
---@return parlab.Trace
local function run_program(options, is_json)
  if not options.p then
    console.misuse("say for how many processors, as in -p 64")
  end
  local command, point, how = tracer.check(options)
  how.pass_streams, how.output_to_errors = true, is_json
  local result, message, status = tracer.command(command, point, how)
  if result then
    return result
  elseif not status and #command.words == 1 and command.words[1]:find(" ") then
    console.fail(message .. ". A command in one string needs --shell")
  end
  error { status = status or 1, message = message }
end

---@param result parlab.Trace
---@param answers parlab.TraceWhatIf[]
---@return string
local function to_json(result, answers)
  local fields = { what_if = answers }
  for _, name in ipairs(record.SUMMARY) do
    fields[name] = result[name]
  end
  return json.encode(fields, record.ORDER)
end

---A run may have been long, so each file is written even if another fails.
---@param result parlab.Trace
---@param answers parlab.TraceWhatIf[]
---@param arguments table
---@return boolean succeeded
local function write_files(result, answers, arguments)
  local succeeded = true
  local function note(written, message)
    if not written then
      succeeded = false
      console.warn(message)
    end
  end
  if arguments.save then
    note(result:save(arguments.save))
  end
  if arguments.trace then
    note(perfetto:save(FN, timeline_of(result), arguments.trace))
  end
  if arguments.report then
    note(view.write(arguments.report, document.of(result, answers)))
  end
  return succeeded
end

---@param arguments table
---@return integer?
function trace.run(arguments)
  local options, questions = run_options(arguments), {}
  if arguments.load and next(options) then
    console.misuse("--load shows a trace as it was made, so it takes no command and no -p")
  elseif not (arguments.load or options.command) then
    console.misuse("give either a command after --, or --load. See --help.")
  end
  for i, word in ipairs(arguments.what_if) do
    questions[i] = parse_question(word)
  end
  check_outputs(arguments, options)
  local result = arguments.load and console.check(pl.load_trace(arguments.load))
    or run_program(options, arguments.json)

  -- Places are known only now, and a mistyped one must not cost the trace.
  local answers, status = {}, 0
  for _, question in ipairs(questions) do
    local answered, answer = errors.catch(result.what_if, result, question)
    if answered then
      table.insert(answers, answer)
    elseif answer.kind == "misuse" then
      console.warn(console.describe(answer))
      status = 2
    else
      errors.raise(answer)
    end
  end
  if not write_files(result, answers, arguments) then
    status = 1
  end
  if arguments.json then
    console.print(to_json(result, answers))
  elseif arguments.load then
    console.print(view.text(document.of(result, answers)))
  else
    io.stderr:write(view.text(document.of(result, answers)), "\n")
  end
  return status
end

return trace
