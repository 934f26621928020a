-- The questions that can be asked of a study on the command line, and the printing of the answers.
local console = require "parlab.cli.console"
local document = require "parlab.study.document"
local flags = require "parlab.cli.flags"
local json = require "parlab.base.json"
local native = require "parlab.study.formats.native"
local outputs = require "parlab.cli.outputs"
local positions = require "parlab.study.positions"
local questions = require "parlab.study.questions"
local rescue = require "parlab.cli.rescue"
local roofline = require "parlab.study.roofline"
local schema = require("parlab.base.options").schema
local series = require "parlab.study.series"
local study_formats = require "parlab.study.formats"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local results = {}

local FN = "parlab.cli"

local OUTPUTS = {
  { "report", "path", "write an .html page, or one plot as .svg" },
  document.PLOT,
  {
    "min_efficiency",
    "fraction",
    "exit with 1 if a point that is not oversubscribed falls below this",
    argument = "E",
  },
  { "json", "flag", "print JSON, for programs" },
}

-- A report calls this n, but -n is taken.
local SIZE = { "size", "positive", "ask these of one problem size (default: the largest)" }

local SAVE =
  { "save", "path", "save the study as .json, .csv, .md or Extra-P .txt", repeats = true }

---@param command table
function results.declare_output(command)
  flags.group(command, "Output", OUTPUTS)
end

---@param command table
function results.declare_questions(command)
  flags.group(command, "Questions", tables.join(questions.OPTIONS, { SIZE, SAVE }))
end

---Finds what mistakes it can before a long measurement, which they would waste. It leaves the
---options of a report in `arguments.asked`.
---@param arguments table
---@param inputs? parlab.NamedFile[] besides the files of timings and the profile of --on
function results.check(arguments, inputs)
  local given = flags.pick(arguments, questions.OPTIONS)
  given.n = schema(nil, { SIZE }):check(FN, { size = arguments.size }).size
  given.plot = arguments.plot
  if arguments.plot and not arguments.report then
    console.misuse("--plot goes with --report FILE.svg")
  end
  arguments.asked = document.check(FN, arguments.report, given)
  if arguments.on then
    arguments.asked.on = console.check(require("parlab").load_machine(arguments.on))
  end
  for _, path in ipairs(arguments.save or {}) do
    study_formats:writer(FN, path)
  end
  inputs = outputs.add_options(inputs or {}, arguments, { "on" })
  tables.append(inputs, tables.map(arguments.files or {}, outputs.input))
  outputs.check(inputs, outputs.add_options({}, arguments, { "save", "report" }))
end

---A saved study with the answers added, so that the output can be loaded again.
---@param study parlab.Study
---@param asked parlab.ReportOptions
---@return table
local function with_answers(study, asked)
  local saved = tables.update(native.document(study), questions.ask(FN, study, asked))
  for _, fit in ipairs(saved.fits) do
    fit.scenario = nil
  end
  saved.rows = study:rows()
  saved.best = study.points[1].params and study:best { n = asked.n }
  saved.diagnosis = study:diagnose { n = asked.n, cores = asked.cores }
  local limits = roofline.rows(study, series.select(FN, study, asked.n))
  saved.roofline = limits[1] and limits
  return saved
end

---@param value table
function results.print_json(value)
  console.print(json.encode(value, native.ORDER))
end

---Why the study does not pass --min-efficiency, if it does not.
---@param study parlab.Study
---@param least number
---@return string?
function results.efficiency_failure(study, least)
  for _, point in ipairs(study.points) do
    if #point.samples == 0 and not point.oversubscribed then
      local template = "there is no timing at %s to hold against --min-efficiency"
      return template:format(positions.name(point))
    end
  end
  for _, one in ipairs(series.all(study)) do
    if one.disturbed then
      return "--min-efficiency cannot be judged, since other programs kept the machine busy"
    end
  end
  local worst, fewest, most = nil, nil, nil
  for _, row in ipairs(study:rows()) do
    if not row.oversubscribed then
      fewest, most = fewest or row.p, row.p
      if not worst or row.efficiency < worst.efficiency then
        worst = row
      end
    end
  end
  if fewest == most then
    return "--min-efficiency needs two processor counts that are not oversubscribed"
  elseif worst and worst.efficiency < least * (1 - 1e-12) then
    return text.format(
      "efficiency is %.4g%% at %s, below the required %.4g%%",
      100 * worst.efficiency,
      positions.name(worst),
      100 * least
    )
  end
end

---@param study parlab.Study
---@param least? number
---@return boolean
function results.holds_efficiency(study, least)
  local failure = least and results.efficiency_failure(study, least)
  if failure then
    console.warn(failure)
  end
  return not failure
end

---@param subject parlab.Study|parlab.Overlay|parlab.Comparison
---@param arguments table
---@return boolean written
function results.write_report(subject, arguments)
  if not arguments.report then
    return true
  end
  return console.warn_unless(subject:report(arguments.report, arguments.asked))
end

---Prints the studies and the answers, and writes the report.
---@param studies parlab.Study[]
---@param arguments table
---@return boolean written
local function present(studies, arguments)
  if arguments.json then
    local saved = {}
    for i, study in ipairs(studies) do
      saved[i] = with_answers(study, arguments.asked)
    end
    results.print_json(#studies == 1 and saved[1] or saved)
  else
    console.print(document.text(FN, studies, arguments.asked))
  end
  local subject = #studies == 1 and studies[1] or require("parlab.study.overlay")(studies)
  return results.write_report(subject, arguments)
end

---For studies that were read from files.
---@param studies parlab.Study[]
---@param arguments table
---@return boolean succeeded
function results.deliver(studies, arguments)
  local succeeded = true
  for _, path in ipairs(arguments.save) do
    succeeded = console.warn_unless(studies[1]:save(path)) and succeeded
  end
  succeeded = present(studies, arguments) and succeeded
  for _, study in ipairs(studies) do
    succeeded = results.holds_efficiency(study, arguments.min_efficiency) and succeeded
  end
  return succeeded
end

---For a study that was just measured: whatever fails, its samples are in some file afterwards.
---@param study parlab.Study
---@param arguments table
---@return boolean succeeded
function results.deliver_measured(study, arguments)
  local delivered = rescue.deliver(rescue.STUDY, study, arguments.save, function()
    return present({ study }, arguments)
  end)
  return results.holds_efficiency(study, arguments.min_efficiency) and delivered
end

return results
