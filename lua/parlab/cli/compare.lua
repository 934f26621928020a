-- parlab compare: tells a real change between two studies from noise.
local console = require "parlab.cli.console"
local flags = require "parlab.cli.flags"
local groups = require "parlab.measure.options"
local input = require "parlab.cli.input"
local measure = require "parlab.measure"
local measuring = require "parlab.cli.measuring"
local new_plan = require "parlab.measure.plan"
local pl = require "parlab"
local rehearsal = require "parlab.cli.rehearsal"
local rescue = require "parlab.cli.rescue"
local results = require "parlab.cli.results"
local tables = require "parlab.base.tables"

local compare = {}

local FN = "pl.interleave"

-- The reader has flags of its own for the others.
local NOT_MEASURING = tables.set { "p", "n", "scaling", "name", "time_from", "shell", "baseline" }
local MEASURING = tables.filter(tables.join(groups.SWEEP, groups.COMMAND), function(option)
  return not NOT_MEASURING[option[1]]
end)
table.insert(MEASURING, measuring.PARAM)

---@param command table
function compare.declare(command)
  command
    :summary("Tell a real change between two studies from noise.")
    :description(
      "Tells a real change between two studies from noise. --min-efficiency applies to the new one."
    )
    :usage(
      "Usage: parlab compare [options] OLD NEW\n"
        .. "       parlab compare [options] --measure 'OLD COMMAND' 'NEW COMMAND'"
    )
    :epilog("Example: parlab compare main.json branch.json --fail-if-slower")
  command
    :argument("files", "Two files that `parlab analyze` reads; or one, with --series twice.")
    :args("1-2")
    :argname("FILE")
  flags.declare(command, require("parlab.study.compare").SCHEMA.list)
  command:flag(
    "--fail-if-slower",
    "Exit with 1 if any point really got slower, may be much slower, or cannot be judged."
  )
  results.declare_output(command)
  input.declare(command)
  command:group(
    "Measuring two commands, where -p and -n are lists as for `parlab scale`",
    command:flag("--measure", "OLD and NEW are shell commands, to be run in turn."),
    command:option("--save", "Save the old study; again, the new."):argname("FILE"):count("*"),
    flags.declare(command, MEASURING)
  )
end

---@param arguments table
---@return parlab.Study[]
local function load_both(arguments)
  local given = flags.pick(arguments, MEASURING)
  given.save, given.env, given.param = arguments.save[1], arguments.env[1], arguments.param[1]
  local name = next(given)
  if name then
    console.misuse(flags.name(name) .. " goes with --measure")
  end
  if #arguments.files * math.max(1, #arguments.series) ~= 2 then
    console.misuse("compare takes two files, or one file and two series. See --help.")
  end
  return input.select(input.load_all(arguments.files, arguments), arguments)
end

---@param arguments table
---@return parlab.Study[]
local function measure_both(arguments)
  if #arguments.files ~= 2 then
    console.misuse("--measure takes two commands, each in quotes. See --help.")
  elseif #arguments.save ~= 0 and #arguments.save ~= 2 then
    console.misuse("give --save twice: for the old study, and for the new")
  elseif arguments.select[1] then
    console.misuse("--select goes with files; with --measure, give the values to --param")
  end
  local plans = {}
  for i, line in ipairs(arguments.files) do
    local options = measuring.options(arguments)
    options.command, options.shell = line, true
    options.save = measuring.files_among { arguments.save[i] }
    plans[i] = console.check(new_plan(FN, options))
    rehearsal.check(plans[i], arguments)
  end
  local studies, problem, moved = measure.run(FN, plans)
  studies = console.check(studies, problem)
  measuring.keep_earlier_results(arguments, moved or {}, studies[1].interrupted)
  return studies
end

---Prints the comparison, and writes its report.
---@param comparison parlab.Comparison
---@param arguments table
---@return boolean written
local function present(comparison, arguments)
  for i, study in ipairs(comparison.studies) do
    for _, note in ipairs(study.notes) do
      console.warn((i == 1 and "old: " or "new: ") .. note)
    end
  end
  if #comparison.rows == 0 then
    console.fail(comparison.summary)
  elseif arguments.json then
    results.print_json {
      verdict = comparison.verdict,
      summary = comparison.summary,
      passed = comparison.passed,
      rows = comparison.rows,
    }
  else
    console.print(tostring(comparison))
  end
  return results.write_report(comparison, arguments)
end

---Whatever fails, the samples of both studies are in some file afterwards.
---@param comparison parlab.Comparison
---@param arguments table
---@return boolean succeeded
local function deliver_measured(comparison, arguments)
  local old, new = table.unpack(comparison.studies)
  return rescue.deliver(rescue.STUDY, old, { arguments.save[1] }, function()
    return rescue.deliver(rescue.STUDY, new, { arguments.save[2] }, function()
      return present(comparison, arguments)
    end)
  end)
end

---@param arguments table
---@return integer?
function compare.run(arguments)
  results.check(arguments)
  local old, new = table.unpack((arguments.measure and measure_both or load_both)(arguments))
  local comparison = pl.compare(old, new, { threshold = arguments.threshold })
  local delivered = (arguments.measure and deliver_measured or present)(comparison, arguments)
  if arguments.measure and new.interrupted then
    console.fail("interrupted")
  end
  local efficient = results.holds_efficiency(new, arguments.min_efficiency)
  local refused = arguments.fail_if_slower and not comparison.passed
  if refused and comparison.verdict == "unknown" then
    console.warn("undecided: " .. comparison.summary)
  elseif refused then
    console.warn("the new study is slower")
  end
  return delivered and efficient and not refused and 0 or 1
end

return compare
