-- parlab scale: measures a command or a kernel.
local console = require "parlab.cli.console"
local core = require "parlab.core"
local files = require "parlab.base.files"
local flags = require "parlab.cli.flags"
local groups = require "parlab.measure.options"
local measure = require "parlab.measure"
local measuring = require "parlab.cli.measuring"
local new_plan = require "parlab.measure.plan"
local outputs = require "parlab.cli.outputs"
local positions = require "parlab.study.positions"
local rehearsal = require "parlab.cli.rehearsal"
local results = require "parlab.cli.results"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local scale = {}

local FN = "pl.measure"

---@param command table
function scale.declare(command)
  command
    :summary("Measure how a command or a kernel scales.")
    :description(
      "Measures how a command or a kernel scales. {p}, {n} and each --param's {NAME} are "
        .. "replaced in the command, and OMP_NUM_THREADS and its kin are set to p, or to 1 where p "
        .. "counts processes."
    )
    :usage(
      "Usage: parlab scale [options] -- COMMAND...\n       parlab scale [options] --kernel NAME\n"
        .. "       parlab scale [options] --script FILE\n"
        .. "       parlab scale [options] --resume FILE"
    )
    :epilog("Example: parlab scale -p 1,2,4 -- xz -T{p} -kc big.tar")
  command:argument("command", "The program and its arguments."):args("*"):argname("COMMAND")
  command
    :option(
      "--resume",
      "Continue the sweep in this .json file, or in that of --save; -p, -n and --param add points."
    )
    :args("?")
    :argname("FILE")
  command:flag("--no-trace", "Predict from the timings alone, without tracing the command.")
  flags.group(command, "Sweep", tables.join(groups.SWEEP, { measuring.PARAM }))
  flags.group(command, "Commands", groups.COMMAND)
  flags.group(command, "Kernels", groups.KERNEL)
  flags.group(command, "MPI ranks", groups.RANKS)
  results.declare_questions(command)
  results.declare_output(command)
end

---@param paths string[]
---@return string?
local function first_json(paths)
  return tables.find(paths, function(path)
    return text.extension(path) == "json"
  end)
end

---The file to resume. Unless another is to be saved as JSON, the longer sweep goes back into it.
---@param arguments table
---@return string? path nil if there is no sweep yet
local function file_to_resume(arguments)
  local named, saved = arguments.resume[1], first_json(arguments.save)
  if named and text.extension(named) ~= "json" then
    console.misuse(("--resume takes a study that was saved as .json, got '%s'"):format(named))
  elseif named then
    if not saved then
      table.insert(arguments.save, 1, named)
    end
    return named
  elseif not saved then
    console.misuse("--resume needs a .json file, after it or after --save")
  end
  -- So a batch job can be submitted again and again with the same line.
  if files.is_absent(saved --[[@as string]]) then
    console.warn(("%s does not exist yet, so the sweep starts afresh"):format(saved))
    return nil
  end
  return saved
end

---@param arguments table
---@param resumed? string
---@return parlab.MeasureOptions
local function measure_options(arguments, resumed)
  local options, words = measuring.options(arguments), arguments.command
  local has_kernel = options.kernel ~= nil or options.script ~= nil
  if #words > 0 and has_kernel or #words == 0 and not (has_kernel or resumed) then
    console.misuse("give either a command after --, or --kernel. See --help.")
  elseif #words > 0 then
    options.command = options.shell and table.concat(words, " ") or words
  end
  options.save, options.resume = measuring.files_among(arguments.save), resumed
  return options
end

-- Each trace takes about as long as a run on one processor.
local MOST_TRACES = 4

---By default a command is traced at the largest counts that the questions ask about.
---@param plan parlab.MeasurePlan
---@param arguments table
local function choose_traces(plan, arguments)
  if arguments.no_trace or not plan.workload.command then
    return
  end
  plan.options.trace_n = arguments.asked.n
  local counts = { arguments.asked.max_p }
  for _, p in ipairs(arguments.asked.predict or {}) do
    table.insert(counts, p)
  end
  table.sort(counts)
  if #counts > 0 then
    plan.trace = table.move(counts, math.max(1, #counts - MOST_TRACES + 1), #counts, 1, {})
  end
end

---@param arguments table
---@param resumed? string
local function check_outputs(arguments, resumed)
  local inputs = outputs.add_options({}, arguments, { "machine", "script" })
  local saved = first_json(arguments.save)
  if resumed and core.text.file_identity(resumed) ~= core.text.file_identity(saved or "") then
    table.insert(inputs, outputs.input(resumed))
  end
  results.check(arguments, inputs)
end

---@param arguments table
---@return integer?
function scale.run(arguments)
  local resumed = arguments.resume and file_to_resume(arguments)
  check_outputs(arguments, resumed)
  if arguments.plot == "roofline" and not (arguments.probe or arguments.machine) then
    console.misuse("--plot roofline needs --probe or --machine")
  end
  local plan = console.check(new_plan(FN, measure_options(arguments, resumed)))
  choose_traces(plan, arguments)
  rehearsal.check(plan, arguments)
  local studies, problem, moved = measure.run(FN, { plan })
  if not studies then
    local word = not arguments.shell and #arguments.command == 1 and arguments.command[1]
    return console.fail(
      problem .. (word and word:find(" ") and ". A command in one string needs --shell" or "")
    )
  end
  local study = studies[1]
  measuring.keep_earlier_results(arguments, moved or {}, study.interrupted)
  local succeeded = results.deliver_measured(study, arguments)
  if study.interrupted then
    console.fail("interrupted")
  end
  for _, point in ipairs(study.points) do
    if #point.samples == 0 then
      succeeded = false
      console.warn("every run failed at " .. positions.name(point))
    end
  end
  if plan.options.baseline and #study.baselines == 0 then
    console.fail("every run of the baseline failed")
  end
  return succeeded and 0 or 1
end

return scale
