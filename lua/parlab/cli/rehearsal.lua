-- Finds the mistakes that depend on a sweep's points before it is measured. The questions are put
-- to a study with those points and ideal times, so the rules are those that the real study meets.
local console = require "parlab.cli.console"
local core = require "parlab.core"
local curves = require "parlab.study.document.curves"
local kernel = require "parlab.measure.kernel"
local named_files = require "parlab.cli.named_files"
local new_trial = require "parlab.measure.trial"
local outputs = require "parlab.cli.outputs"
local plots = require "parlab.study.document.plots"
local questions = require "parlab.study.questions"
local positions = require "parlab.study.positions"
local ranks = require "parlab.measure.ranks"
local results = require "parlab.cli.results"
local studies = require "parlab.study"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local rehearsal = {}

local FN = "parlab.cli"

-- A kernel of this size takes no time, and shows whether it counts flops and bytes.
local TINY_N = 8

local PLOT_NEEDS = {
  settings = "a --param with several values",
  karp_flatt = "two processor counts or more",
  losses = "CPU times, at a count above 1 that is not oversubscribed",
  roofline = "a kernel that does flops",
}

---@param options parlab.MeasureOptions
---@return parlab.Work?
local function work_of(options)
  if not options.kernel or ranks.are_wanted(options) then
    return nil
  end
  local tiny = kernel.workload(FN, { kernel = options.kernel, dtype = options.dtype })
  local run = tiny.run(new_trial(tiny, { p = 1, n = TINY_N }), function() end)
  return run and run.work
end

---@param plan parlab.MeasurePlan
---@param work? parlab.Work
---@return parlab.Study
local function ideal_study(plan, work)
  local options, scaling = plan.options, plan.header.scaling
  local has_cpu_times = not options.time_from and options.backend ~= "opencl"
  local add, points = positions.collector()
  for _, planned in ipairs(plan.points) do
    local time = scaling == "weak" and 1 or 1 / planned.p
    local point = add(planned.p, planned.n, nil, planned.params)
    point.oversubscribed, point.samples, point.work = planned.oversubscribed, { time }, work
    point.cpu = has_cpu_times and { planned.p * time } or nil
  end
  local machine = options.machine or core.machine.describe()
  if options.probe then
    machine = { processors = machine.processors, peak = 1e9, bandwidth = 1e9 }
  end
  return studies.from_record(FN, { scaling = scaling, points = points, machine = machine })
end

---@param study parlab.Study
---@param size number
local function check_size(study, size)
  if study.scaling == "weak" or not study.points[1].n then
    console.misuse("--size picks one of the sizes of -n, under strong scaling")
  end
  local sizes = tables.distinct(tables.pluck(study.points, "n"))
  if not tables.set(sizes)[size] then
    local choices = text.list(tables.map(sizes, text.count), "or")
    console.misuse(("--size must be %s, got %s"):format(choices, text.count(size)))
  end
end

---Ends the command if the study could not give what the arguments ask for, or if an output is a
---file that the measured command names.
---@param plan parlab.MeasurePlan
---@param arguments table which have passed `results.check`
function rehearsal.check(plan, arguments)
  local options, points = plan.options, plan.points
  local written = outputs.add_options({}, arguments, { "save", "report" })
  if written[1] then
    outputs.check_distinct(named_files(options, points, written), written)
  end

  local needs_work = arguments.on or arguments.plot == "roofline"
  local study = ideal_study(plan, needs_work and work_of(options) or nil)
  if arguments.size then
    check_size(study, arguments.size)
  end
  questions.ask(FN, study, arguments.asked)
  local plot = arguments.plot
  if plot and not plots.figure(plot, curves.of({ study }, arguments.size, FN)) then
    console.misuse(("--plot %s needs %s"):format(plot, PLOT_NEEDS[plot]))
  end
  local least = arguments.min_efficiency
  local failure = least and results.efficiency_failure(study, least)
  if failure then
    console.misuse(failure)
  end
end

return rehearsal
