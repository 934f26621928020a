-- The questions that can be asked of a study on the command line, and the printing of the answers.
local check = require("parlab.core").check
local console = require "parlab.cli.console"
local counts = require "parlab.base.counts"
local json = require "parlab.base.json"
local native = require "parlab.study.formats.native"
local outputs = require "parlab.cli.outputs"
local record = require "parlab.study.record"
local report = require "parlab.study.document"
local rescue = require "parlab.cli.rescue"
local roofline = require "parlab.study.roofline"
local save = require "parlab.study.formats.save"
local series = require "parlab.study.series"
local text = require "parlab.base.text"
local values = require "parlab.cli.values"

local results = {}

local FN = "parlab.cli"

---@param command table
function results.declare_output(command)
  command:group(
    "Output",
    command:option("--report", "Write an .html page, or one plot as .svg."):argname("FILE"),
    command
      :option(
        "--plot",
        "The plot of an .svg: time, speedup, efficiency, karp_flatt, losses or roofline."
      )
      :argname("NAME"),
    command
      :option(
        "--min-efficiency",
        "Exit with 1 if a point that is not oversubscribed falls below this."
      )
      :argname("E")
      :convert(values.fraction),
    command:flag("--json", "Print JSON, for programs.")
  )
end

---@param command table
function results.declare_questions(command)
  command:group(
    "Questions",
    command
      :option("--predict", "Predict the time on so many processors, such as 64 or 64,128.")
      :argname("P"),
    command:option("--on", "Predict a kernel on the machine of this profile."):argname("FILE"),
    command:flag("--plan", "Say how many processors to use, and which count to measure next."),
    command
      :option("--efficiency", "Plan for this efficiency (default: 0.7).")
      :argname("E")
      :convert(values.fraction),
    command
      :option("--deadline", "Plan for this time, such as 90 or 2h.")
      :argname("TIME")
      :convert(values.seconds),
    command
      :option("--max-p", "Plan for at most so many processors.")
      :argname("P")
      :convert(values.number),
    command
      :option("--fit", "Fit a model, such as amdahl or usl, or the best one with `best`.")
      :argname("MODEL")
      :count("*"),
    command
      :option("--size", "Ask these of one problem size (default: the largest).")
      :argname("N")
      :convert(values.number),
    command
      :option("--save", "Save the study as .json, .csv, .md or Extra-P .txt.")
      :argname("FILE")
      :count("*")
  )
end

---Finds what mistakes it can before a long measurement, which they would waste.
---@param arguments table
---@param inputs? parlab.NamedFile[] besides the files of timings and the profile of --on
function results.check(arguments, inputs)
  arguments.predict = arguments.predict
    and counts.list(FN, "predict", arguments.predict, record.check_p)
  if arguments.on and not arguments.predict then
    console.misuse("--on goes with --predict")
  end
  arguments.target = arguments.on and console.check(require("parlab").load_machine(arguments.on))
  for name, domain in pairs { max_p = "count", efficiency = "efficiency", size = "positive" } do
    if arguments[name] then
      check.number(FN, name, arguments[name], domain --[[@as any]])
    end
  end
  for _, model in ipairs(arguments.fit or {}) do
    check.choice(
      FN,
      "model",
      model,
      { "best", "sized", table.unpack(require("parlab.core").models.names) }
    )
  end
  for _, path in ipairs(arguments.save or {}) do
    save.format(FN, path)
  end
  if arguments.report then
    report.check(FN, arguments.report, { plot = arguments.plot })
  elseif arguments.plot then
    console.misuse("--plot goes with --report FILE.svg")
  end
  inputs = outputs.add_options(inputs or {}, arguments, { "on" })
  for _, path in ipairs(arguments.files or {}) do
    table.insert(inputs, outputs.input(path))
  end
  outputs.check(inputs, outputs.add_options({}, arguments, { "save", "report" }))
end

---@param study parlab.Study
---@param arguments table
---@return table answers
function results.ask(study, arguments)
  local n, answers = arguments.size, { predictions = {}, fits = {} }
  for i, p in ipairs(arguments.predict or {}) do
    answers.predictions[i] = arguments.target and arguments.target:predict(study, p, { n = n })
      or study:predict(p, { n = n })
  end
  for i, model in ipairs(arguments.fit or {}) do
    answers.fits[i] =
      study:fit { model = model ~= "best" and model or nil, n = model ~= "sized" and n or nil }
  end
  if arguments.plan or arguments.efficiency or arguments.deadline or arguments.max_p then
    answers.plan = study:plan {
      efficiency = arguments.efficiency,
      deadline = arguments.deadline,
      max_p = arguments.max_p,
      n = n,
    }
  end
  return answers
end

---@param answers table
---@return string[] paragraphs
local function describe(answers)
  local lines, reasons, paragraphs = {}, {}, {}
  for i, prediction in ipairs(answers.predictions) do
    lines[i] = tostring(prediction)
    -- A reason for guessing is given once.
    lines[i] = reasons[prediction.reason] and lines[i]:gsub("\nThis is a guess%..*", "") or lines[i]
    reasons[prediction.reason or false] = true
  end
  paragraphs[1] = lines[1] and "Prediction\n" .. table.concat(lines, "\n")
  for _, fit in ipairs(answers.fits) do
    paragraphs[#paragraphs + 1] = tostring(fit)
  end
  paragraphs[#paragraphs + 1] = answers.plan and tostring(answers.plan)
  return paragraphs
end

---A saved study with the answers added, so that the output can be loaded again.
---@param study parlab.Study
---@param arguments table
---@return table
function results.document(study, arguments)
  local document = native.document(study)
  for name, answer in pairs(results.ask(study, arguments)) do
    document[name] = answer
  end
  for _, fit in ipairs(document.fits) do
    fit.scenario = nil
  end
  document.rows, document.diagnosis = study:rows(), study:diagnose { n = arguments.size }
  local limits = roofline.rows(study, series.select(FN, study, arguments.size))
  document.roofline = limits[1] and limits
  return document
end

---@param document table
function results.print_json(document)
  console.print(json.encode(document, native.ORDER))
end

---Why the study does not pass --min-efficiency, if it does not.
---@param study parlab.Study
---@param least number
---@return string?
function results.efficiency_failure(study, least)
  for _, point in ipairs(study.points) do
    if #point.samples == 0 and not point.oversubscribed then
      return ("there is no timing at p = %d to hold against --min-efficiency"):format(point.p)
    end
  end
  for _, one in ipairs(series.all(study)) do
    if one.disturbed then
      return "--min-efficiency cannot be judged, since other programs kept the machine busy"
    end
  end
  local worst, counts_seen = nil, {}
  for _, row in ipairs(study:rows()) do
    if not row.oversubscribed then
      worst = worst and worst.efficiency <= row.efficiency and worst or row
      counts_seen[row.p] = true
    end
  end
  if not next(counts_seen, (next(counts_seen))) then
    return "--min-efficiency needs two processor counts that are not oversubscribed"
  elseif worst and worst.efficiency < least * (1 - 1e-12) then
    return text.format(
      "efficiency is %.4g%% at p = %d, below the required %.4g%%",
      100 * worst.efficiency,
      worst.p,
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
  local furthest = arguments.predict and math.max(table.unpack(arguments.predict))
  local written, problem = subject:report(
    arguments.report,
    { plot = arguments.plot, predict = furthest, n = arguments.size }
  )
  if not written then
    console.warn(problem --[[@as string]])
  end
  return written or false
end

---Prints the studies and the answers, and writes the report.
---@param studies parlab.Study[]
---@param arguments table
---@return boolean written
local function present(studies, arguments)
  local subject = #studies == 1 and studies[1] or require("parlab.study.overlay")(studies)
  if arguments.json then
    local documents = {}
    for i, study in ipairs(studies) do
      documents[i] = results.document(study, arguments)
    end
    results.print_json(#studies == 1 and documents[1] or documents)
  else
    console.print(
      #studies == 1 and require("parlab.study.document.terminal").study(studies[1], arguments.size)
        or tostring(subject)
    )
    for i, name in ipairs(require("parlab.study.document.curves").names(studies)) do
      local paragraphs = describe(results.ask(studies[i], arguments))
      if paragraphs[1] then
        console.print(
          "\n" .. (#studies > 1 and name .. "\n" or "") .. table.concat(paragraphs, "\n\n")
        )
      end
    end
  end
  return results.write_report(subject, arguments)
end

---For studies that were read from files.
---@param studies parlab.Study[]
---@param arguments table
---@return boolean succeeded
function results.deliver(studies, arguments)
  local succeeded = true
  for _, path in ipairs(arguments.save) do
    local saved, problem = studies[1]:save(path)
    if not saved then
      succeeded = false
      console.warn(problem --[[@as string]])
    end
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
  local delivered = rescue.study(study, arguments.save, function()
    return present({ study }, arguments)
  end)
  return results.holds_efficiency(study, arguments.min_efficiency) and delivered
end

return results
